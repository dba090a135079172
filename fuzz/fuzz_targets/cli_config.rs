//! A `.tofurc` or `.terraformrc`.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| causeway_shim::fuzzing::cli_config(file));
