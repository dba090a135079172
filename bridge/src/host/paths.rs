//! The one spelling of a local file's name.

use std::path::{Component, Path};

/// The absolute path, with no `.`, `..` or link in it. Its end need not exist.
pub(crate) fn resolve_path(filename: &str) -> String {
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

#[test]
fn the_spellings_of_one_file_come_out_alike() {
    for spelling in ["./a.txt", "out/../a.txt", "././/a.txt"] {
        assert_eq!(resolve_path(spelling), resolve_path("a.txt"));
    }
    assert_ne!(resolve_path("out/a.txt"), resolve_path("a.txt"));
}
