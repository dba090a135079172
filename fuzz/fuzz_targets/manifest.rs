//! A manifest, and a record of names.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| causeway_bridge::fuzzing::manifest(text));
