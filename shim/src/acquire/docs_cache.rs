//! The folder in which the registry's documentation is kept.

use std::path::{Path, PathBuf};

use semver::Version;

use super::{
    address::Address,
    cache::{size, unless_absent},
};
use crate::error::{Error, Result};

/// A folder of documentation, with a folder for each release that is laid out as a provider's own `docs`.
#[derive(Clone, Debug)]
pub struct DocsCache(PathBuf);

impl DocsCache {
    /// The cache in this folder, which need not exist.
    pub fn new(folder: impl Into<PathBuf>) -> DocsCache {
        DocsCache(folder.into())
    }

    /// Its folder.
    pub fn root(&self) -> &Path {
        &self.0
    }

    /// The folder of a release's pages. It lies right in the root, so no link on the way can lead a removal elsewhere.
    pub fn folder(&self, address: &Address, version: &Version) -> PathBuf {
        let host = address.host.replace(':', "_");
        self.0
            .join(format!("{host}+{}+{}+{version}", address.namespace, address.name))
    }

    /// The bytes that it holds of one release.
    pub fn size_of(&self, address: &Address, version: &Version) -> u64 {
        size(&self.folder(address, version))
    }

    /// The bytes that it holds in all.
    pub fn size(&self) -> u64 {
        self.releases().map(|folder| size(&folder)).sum()
    }

    /// Removes the pages of one release.
    pub fn remove(&self, address: &Address, version: &Version) -> Result<()> {
        remove_folder(&self.folder(address, version))
    }

    /// Removes the pages of every release.
    pub fn clear(&self) -> Result<()> {
        self.releases().try_for_each(|folder| remove_folder(&folder))
    }

    fn releases(&self) -> impl Iterator<Item = PathBuf> {
        let entries = self.0.read_dir().into_iter().flatten().flatten();
        let ours = entries.filter(|entry| entry.file_name().as_encoded_bytes().contains(&b'+'));
        ours.map(|entry| entry.path()).filter(|path| path.is_dir())
    }
}

fn remove_folder(folder: &Path) -> Result<()> {
    unless_absent(fs_err::remove_dir_all(folder)).map_err(|error| Error::Source(error.to_string()))
}
