//! Which of the cache's files are a binary's.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha256};

use super::{
    environment::{Mentions, switches},
    file::CacheEntry,
    folder::{SchemaCache, VARIABLES, prefix_of, short_hash},
};
use crate::acquire::Installed;

/// Files of another release of ours may lack what this one reads.
const FORMAT: &str = concat!("causeway schemas 4 ", env!("CARGO_PKG_VERSION"));

/// A binary as the cache knows it: by the hash of its package if there is one, and so on any machine; or else by its
/// place on this disk.
#[derive(Clone, PartialEq)]
pub(crate) struct CacheKey {
    cache: SchemaCache,
    binary: PathBuf,
    /// What the names of its files start with.
    prefix: String,
    /// Changes whenever the binary does, and costs no read of what may be a gigabyte.
    file_stamp: String,
    /// The provider's type, if the binary is known by its hash.
    hashed_type: Option<String>,
}

impl CacheKey {
    /// Gives `None` for a script, which may run anything.
    pub(crate) fn of(cache: &SchemaCache, binary: &Path, installed: Option<&Installed>) -> Option<CacheKey> {
        let real = binary.canonicalize().ok()?;
        let mut file = File::open(&real).ok()?;
        let mut start = [0; 4];
        file.read_exact(&mut start).ok()?;
        if !matches!(
            start,
            [0x7f, b'E', b'L', b'F'] | [b'M', b'Z', ..] | [0xcf, 0xfa, 0xed, 0xfe] | [0xca, 0xfe, 0xba, 0xbe]
        ) {
            return None;
        }
        let hashed = installed.filter(|installed| installed.files_hash.is_some());
        let build = match hashed {
            Some(installed) => short_hash((FORMAT, &installed.files_hash)),
            // One binary may be several programs, by the name that it is run under.
            None => short_hash((FORMAT, &real, binary.file_name())),
        };
        let owner = installed.map(|installed| prefix_of(&installed.package));
        Some(CacheKey {
            cache: cache.clone(),
            binary: real,
            prefix: format!("{}{build}-", owner.unwrap_or_default()),
            file_stamp: file_stamp(&file).ok()?,
            hashed_type: hashed.map(|installed| installed.package.address.name.clone()),
        })
    }

    /// The file of its schemas under our environment. The first time, this reads the binary.
    pub(crate) fn schemas(&self) -> CacheEntry {
        let mentions = self.mentions();
        let may_read = |name: &str| match (&mentions, &self.hashed_type) {
            (Some(mentions), Some(provider_type)) => mentions.may_read(name, provider_type),
            _ => true,
        };
        self.entry(&short_hash(switches(std::env::vars_os(), may_read)))
    }

    /// The file that says which of its numbers are integers.
    pub(crate) fn integers(&self) -> CacheEntry {
        self.entry("integers")
    }

    /// Removes the files of every environment, since the binary may launch another that has changed. A hash covers the
    /// whole package, so those stay.
    pub(crate) fn forget_unless_hashed(&self) {
        if self.hashed_type.is_none() {
            _ = self.cache.remove_files(&self.prefix);
        }
    }

    fn mentions(&self) -> Option<Mentions> {
        self.hashed_type.as_ref()?;
        let entry = self.entry(VARIABLES);
        if let Some((_, kept)) = entry.open() {
            return String::from_utf8(kept).ok().map(Mentions);
        }
        let mentions = Mentions::find(File::open(&self.binary).ok()?).ok()?;
        // If this fails, so does the writing of the schemas, which is reported.
        entry.write(mentions.0.as_bytes());
        Some(mentions)
    }

    fn entry(&self, suffix: &str) -> CacheEntry {
        let name = format!("{}{suffix}", self.prefix);
        let place = self.hashed_type.is_none().then_some(&self.file_stamp);
        CacheEntry {
            folder: self.cache.root().to_owned(),
            stamp: Sha256::digest(format!("{name} {place:?}")).into(),
            name,
        }
    }
}

fn file_stamp(file: &File) -> io::Result<String> {
    let about = file.metadata()?;
    #[cfg(unix)]
    let identity = {
        use std::os::unix::fs::MetadataExt;
        (about.dev(), about.ino(), about.ctime(), about.ctime_nsec())
    };
    #[cfg(not(unix))]
    let identity = about.created().ok();
    Ok(format!("{identity:?} {} {:?}", about.len(), about.modified()?))
}
