//! The one spelling of a local file's name.

use std::path::{Component, Path};

/// The absolute path of what is `filename` in `folder`, with no `.`, `..` or link in it. Its end need not exist.
pub(crate) fn resolve_path(folder: &Path, filename: &str) -> String {
    let mut resolved = std::env::current_dir().unwrap_or_default();
    for component in folder.join(filename).components() {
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
    let here = |filename| resolve_path(Path::new(""), filename);
    for spelling in ["./a.txt", "out/../a.txt", "././/a.txt"] {
        assert_eq!(here(spelling), here("a.txt"));
    }
    assert_ne!(here("out/a.txt"), here("a.txt"));
    assert_eq!(resolve_path(Path::new("out"), "a.txt"), here("out/a.txt"));
    assert_eq!(resolve_path(Path::new("out"), "/a.txt"), here("/a.txt"));
}
