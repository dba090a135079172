//! Files that we write for the user.

use std::{
    fs::{File, OpenOptions},
    io::{self, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::Context as _;
use sha2::{Digest, Sha256};

use super::paths::real_path;

/// Options for a file that only the user can read. On Windows its folder decides that, as it does for Pulumi's files.
pub(crate) fn private_file() -> OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

/// Writes a new file that only the user can read.
pub(crate) fn write_private(path: &Path, text: &str) -> anyhow::Result<()> {
    let written = private_file().create_new(true).open(path).and_then(|mut file| {
        let written = file.write_all(text.as_bytes()).and_then(|()| file.sync_all());
        written.inspect_err(|_| _ = std::fs::remove_file(path))
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Writes a file in one step. Others can read it as they can any new file.
pub(crate) fn write_whole(path: &Path, contents: &[u8]) -> io::Result<()> {
    let folder = std::path::absolute(path)?.with_file_name("");
    let mut aside = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    aside.write_all(contents)?;
    let mut aside = aside.into_temp_path();
    causeway_shim::rename(&aside, path)?;
    aside.disable_cleanup(true);
    Ok(())
}

/// Whether no other process has raised `topic` today. A run has many, and so has a day.
pub(crate) fn is_first_today(topic: &str) -> bool {
    let since_epoch = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let day = since_epoch.as_secs() / (24 * 60 * 60);
    let mark = format!("causeway-{day}-{}", hex::encode(&Sha256::digest(topic)[..8]));
    let made = private_file().create_new(true).open(std::env::temp_dir().join(mark));
    !made.is_err_and(|error| error.kind() == io::ErrorKind::AlreadyExists)
}

/// A file in the folder of this process's binary.
pub(crate) fn beside_binary(path: &Path) -> io::Result<PathBuf> {
    Ok(real_path(std::env::current_exe()?)?.with_file_name("").join(path))
}

pub(crate) fn link_or_copy(from: &Path, to: &Path) -> io::Result<()> {
    fs_err::hard_link(from, to).or_else(|_| fs_err::copy(from, to).map(drop))
}
