//! The paths of `ignoreChanges` and of diffs.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| causeway_bridge::fuzzing::property_path(text));
