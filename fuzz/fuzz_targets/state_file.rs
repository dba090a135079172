//! A `terraform.tfstate`, or a `.terraform.lock.hcl`.

#![no_main]

use causeway_shim::{Locked, statefile::StateFile};

/// The objects in the order of their addresses. Written out, a dependency on an instance is one on its resource.
fn objects(file: StateFile) -> Vec<String> {
    let mut instances = file.instances;
    for (position, instance) in instances.iter_mut().enumerate() {
        assert!(instance.dependencies.drain(..).all(|need| need < position));
    }
    let mut objects: Vec<_> = instances.iter().map(|instance| format!("{instance:?}")).collect();
    objects.sort();
    objects
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    _ = Locked::read(input);
    let Ok(file) = StateFile::read(input) else { return };
    let written = match file.write() {
        Ok(written) => written,
        Err(error) => return assert!(error.to_string().contains("different providers"), "{error}"),
    };
    match StateFile::read(written.as_bytes()) {
        Ok(again) => assert_eq!(objects(again), objects(file)),
        Err(error) => assert!(error.to_string().contains("cycle"), "{error}"),
    }
});
