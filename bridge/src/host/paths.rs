//! The one spelling of a local file's name.

use std::{
    io,
    path::{Component, Path, PathBuf},
};

/// The absolute path of a file or folder that exists, with no link in it.
///
/// On Windows it starts with `\\?\` only if it must. Many programs refuse such a path, and it equals no usual one.
pub(crate) fn real_path(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    Ok(dunce::simplified(&fs_err::canonicalize(path)?).to_owned())
}

/// The absolute path of what is `filename` in `folder`, with no `.`, `..` or link in it. Its end need not exist.
pub(crate) fn resolve_path(folder: &Path, filename: &str) -> String {
    let whole = std::env::current_dir().unwrap_or_default().join(folder).join(filename);
    let mut resolved = PathBuf::new();
    for component in whole.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = resolved.pop(),
            name => resolved.push(name),
        }
        // On Windows a name that is no link may stand for another too, as `PROGRA~1` does.
        if matches!(component, Component::Normal(_)) && (cfg!(windows) || resolved.is_symlink()) {
            resolved = real_path(&resolved).unwrap_or(resolved);
        }
    }
    // A long path gains this start once its file exists.
    resolved.to_string_lossy().trim_start_matches(r"\\?\").to_owned()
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

#[test]
fn a_file_has_one_spelling_before_and_after_it_is_made() {
    let folder = tempfile::tempdir().unwrap();
    let before = resolve_path(folder.path(), "a.txt");
    std::fs::write(folder.path().join("a.txt"), "").unwrap();
    assert_eq!(resolve_path(folder.path(), "a.txt"), before);
    assert_eq!(real_path(folder.path().join("a.txt")).unwrap(), Path::new(&before));
}
