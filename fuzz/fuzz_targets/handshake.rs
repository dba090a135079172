//! The first line that a provider prints.

#![no_main]

use causeway_shim::fuzzing::respell_handshake;

libfuzzer_sys::fuzz_target!(|line: &str| {
    match respell_handshake(line) {
        Ok(respelt) => {
            assert_eq!(
                line.trim().get(..4),
                respelt.get(..4),
                "the versions are not those that were announced"
            );
            assert_eq!(respell_handshake(&respelt), Ok(respelt));
        }
        // The user reads this, so a provider's garbage must neither flood nor steer the terminal.
        Err(reason) => assert!(reason.len() < 4096 && !reason.contains(char::is_control), "{reason:?}"),
    }
});
