//! Addresses, version constraints, platforms, checksum files and the names in an archive.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| causeway_shim::fuzzing::package_names(text));
