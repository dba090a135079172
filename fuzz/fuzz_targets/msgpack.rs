//! A type, then a provider's msgpack.

#![no_main]

use causeway_fuzz::{assert_stable, take_type};
use causeway_shim::msgpack;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut input = input;
    let ty = take_type(&mut input);
    if let Ok(value) = msgpack::decode(input, &ty) {
        assert_stable(&value, &ty);
    }
});
