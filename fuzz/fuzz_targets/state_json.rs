//! A type, then state JSON, which is read both with and without that type.

#![no_main]

use causeway_fuzz::{assert_stable, take_type};
use causeway_shim::json;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut input = input;
    let ty = take_type(&mut input);
    let Ok(text) = str::from_utf8(input) else { return };
    let Ok(untyped) = json::parse(text) else { return };
    let rewritten = json::encode(&untyped).expect("what came from JSON has a form in JSON");
    assert_eq!(json::parse(&rewritten).as_ref(), Ok(&untyped));

    if let Ok(value) = json::decode(text, &ty) {
        assert!(json::encode(&value).is_ok());
        assert_stable(&value, &ty);
    }
    // Config takes this way in, where dynamic values come without their types.
    if let Ok(value) = untyped.convert(&ty) {
        assert_stable(&value, &ty);
    }
});
