//! The one spelling of a local file's name. This is all that a footprint asks of the machine.

use std::path::{Component, Path};

/// The absolute path, with no `.`, `..` or link in it. Its end need not exist.
pub(super) fn resolve(filename: &str) -> String {
    let mut resolved = std::env::current_dir().unwrap_or_default();
    for component in Path::new(filename).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = resolved.pop(),
            name => resolved.push(name),
        }
        if resolved.is_symlink() {
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    resolved.to_string_lossy().into_owned()
}
