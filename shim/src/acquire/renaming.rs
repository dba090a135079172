//! Renaming on Windows, which refuses while any program has the file open, or a file in the folder.

use std::{
    io,
    path::Path,
    time::{Duration, Instant},
};

/// A virus scanner opens each new program, and takes seconds over a large one.
const PATIENCE: Duration = Duration::from_secs(10);
/// Windows' code for a file that another program has open and does not share.
const SHARING_VIOLATION: i32 = 32;

/// Renames a file or a folder. On Windows it waits some seconds for other programs to let go.
pub fn rename(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    let (from, to) = (from.as_ref(), to.as_ref());
    let started = Instant::now();
    loop {
        // Not fs_err's, whose error hides the system's code.
        let Err(error) = std::fs::rename(from, to) else {
            return Ok(());
        };
        let may_be_in_use = cfg!(windows)
            && (error.kind() == io::ErrorKind::PermissionDenied || error.raw_os_error() == Some(SHARING_VIOLATION));
        if may_be_in_use && started.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(100));
            continue;
        }
        let remedy = if may_be_in_use {
            "; if either is in use, as by a running `pulumi`, let that end and try again"
        } else {
            ""
        };
        let message = format!("cannot rename {} to {}: {error}{remedy}", from.display(), to.display());
        return Err(io::Error::new(error.kind(), message));
    }
}

#[cfg(windows)]
#[test]
fn a_file_that_is_held_for_a_moment_is_renamed() {
    use std::os::windows::fs::OpenOptionsExt;
    let folder = tempfile::tempdir().unwrap();
    let (from, to) = (folder.path().join("from"), folder.path().join("to"));
    let mut unshared = std::fs::File::options();
    let held = unshared.write(true).create_new(true).share_mode(0).open(&from).unwrap();
    assert!(std::fs::rename(&from, &to).is_err());
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(300));
        drop(held);
    });
    rename(&from, &to).unwrap();
    assert!(to.is_file());
}
