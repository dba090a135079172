//! The schema cache as a whole, as a person looks after it.

use std::{
    fmt::Debug,
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha256};

use crate::{
    acquire::Package,
    error::{Error, Result},
};

/// What ends the name of the file that lists the variables in a binary.
pub(super) const VARIABLES: &str = "variables";

/// A folder in which [`Launch::schema_cache`](crate::Launch::schema_cache) keeps schemas.
#[derive(Clone, Debug, PartialEq)]
pub struct SchemaCache(PathBuf);

impl SchemaCache {
    /// The cache in this folder, which need not exist.
    pub fn new(folder: impl Into<PathBuf>) -> SchemaCache {
        SchemaCache(folder.into())
    }

    /// Its folder.
    pub fn root(&self) -> &Path {
        &self.0
    }

    /// The bytes of schemas that it holds for one package, or with `None` in all.
    pub fn size(&self, package: Option<&Package>) -> u64 {
        let mut files = self.files(&package.map(prefix_of).unwrap_or_default());
        files.retain(|file| !file.to_string_lossy().ends_with(VARIABLES));
        files.iter().flat_map(|file| file.metadata()).map(|it| it.len()).sum()
    }

    /// Removes what it holds for one package, or with `None` everything. Running providers are not disturbed.
    pub fn remove(&self, package: Option<&Package>) -> Result<()> {
        self.remove_files(&package.map(prefix_of).unwrap_or_default())
    }

    pub(super) fn remove_files(&self, prefix: &str) -> Result<()> {
        for file in self.files(prefix) {
            match fs_err::remove_file(&file) {
                Err(error) if file.exists() => return Err(Error::Source(error.to_string())),
                _ => {}
            }
        }
        Ok(())
    }

    fn files(&self, prefix: &str) -> Vec<PathBuf> {
        let entries = self.0.read_dir().into_iter().flatten().flatten();
        entries
            .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()))
            .map(|entry| entry.path())
            .filter(|path| path.is_file())
            .collect()
    }
}

/// What the names of a package's files start with, whichever release of Causeway wrote them.
pub(super) fn prefix_of(package: &Package) -> String {
    short_hash(package.to_string()) + "-"
}

pub(super) fn short_hash(key: impl Debug) -> String {
    hex::encode(&Sha256::digest(format!("{key:?}"))[..12])
}
