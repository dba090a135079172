//! The paths of `ignoreChanges` and of diffs.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| causeway::fuzzing::manifest(text));
