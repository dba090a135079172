//! Proxy variables, a `.netrc`, a Docker config or an OCI manifest.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| causeway_shim::fuzzing::network_settings(file));
