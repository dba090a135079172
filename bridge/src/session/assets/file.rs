//! A file that only we can read, at a path that other runs in the same project may want too.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use crate::{error::Result, host::private_file};

/// The file goes when this is dropped.
pub(crate) struct Lent {
    path: PathBuf,
    content: Option<File>,
    _lock: File,
}

impl Lent {
    /// Makes a file at `path` for `write` to fill. Gives `None` while another process has one there.
    pub(super) fn new<E: From<io::Error>>(
        path: &Path,
        is_secret: bool,
        write: impl FnOnce(&mut File) -> Result<(), E>,
    ) -> Result<Option<Lent>, E> {
        let folder = path.parent().unwrap_or(path);
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder)?;
        let Some(lock) = try_lock(&path.with_added_extension("lock"))? else {
            return Ok(None);
        };
        let mut lent = Lent {
            path: path.into(),
            content: None,
            _lock: lock,
        };
        // A killed run may have left one.
        _ = fs::remove_file(path);
        let file = if is_secret {
            create_secret(path, folder)
        } else {
            private_file().create_new(true).open(path)
        };
        write(lent.content.insert(file?))?;
        // Only Linux needs it open. On Windows, many programs cannot read a file that is open to be written.
        if !cfg!(target_os = "linux") {
            lent.content = None;
        }
        Ok(Some(lent))
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        self.content = None;
        _ = fs::remove_file(&self.path);
        // On Windows the next holder could not tell that its lock is on a removed file, so the empty file stays.
        #[cfg(unix)]
        drop(fs::remove_file(self.path.with_added_extension("lock")));
    }
}

fn try_lock(path: &Path) -> io::Result<Option<File>> {
    loop {
        let file = private_file().create(true).open(path)?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => return Err(error),
        }
        // If its last holder has just removed this file, it locks nobody out.
        #[cfg(unix)]
        let is_removed = std::os::unix::fs::MetadataExt::nlink(&file.metadata()?) == 0;
        #[cfg(not(unix))]
        let is_removed = false;
        if !is_removed {
            return Ok(Some(file));
        }
    }
}

/// The file has no name but a link to our descriptor, so it ends with this process, even if that is killed.
#[cfg(target_os = "linux")]
fn create_secret(path: &Path, folder: &Path) -> io::Result<File> {
    use std::os::{fd::AsRawFd, unix::fs::PermissionsExt};
    let file = tempfile::tempfile_in(folder)?;
    file.set_permissions(fs::Permissions::from_mode(0o600))?;
    std::os::unix::fs::symlink(format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd()), path)?;
    Ok(file)
}

#[cfg(not(target_os = "linux"))]
fn create_secret(path: &Path, _: &Path) -> io::Result<File> {
    private_file().create_new(true).open(path)
}

#[test]
fn those_who_want_one_path_take_turns_and_leave_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = &folder.path().join("file");
    std::thread::scope(|scope| {
        for (text, is_secret) in [("a", false), ("b", true), ("c", false), ("d", true)] {
            scope.spawn(move || {
                for _ in 0..20 {
                    let lend = || Lent::new(path, is_secret, |file| io::Write::write_all(file, text.as_bytes()));
                    let _lent = std::iter::repeat_with(lend).find_map(Result::unwrap);
                    std::thread::yield_now();
                    assert_eq!(fs::read_to_string(path).unwrap(), text);
                }
            });
        }
    });
    let left = fs::read_dir(folder.path()).unwrap();
    let left: Vec<_> = left.map(|entry| entry.unwrap().file_name()).collect();
    let expected: &[&str] = if cfg!(windows) { &["file.lock"] } else { &[] };
    assert_eq!(left, expected);
}
