//! The hashes of a cached package's files. They are read once, and again only after one of them has changed.

use std::{
    io,
    path::{Path, PathBuf},
};

use fs_err as fs;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{
    address::Address,
    contents::{Contents, Hashes},
};

/// A package's folder, and the places for a note of its hashes.
pub(super) struct FileHashes {
    folder: PathBuf,
    notes: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
struct Note {
    /// The [stamp] of the files that had these hashes.
    stamp: String,
    hashes: Hashes,
}

impl FileHashes {
    /// The note lies beside the package or, if that cannot be written, in `fallback_folder`.
    pub(super) fn new(folder: PathBuf, fallback_folder: Option<&Path>) -> FileHashes {
        let mut notes = vec![folder.with_extension("checked")];
        notes.extend(fallback_folder.map(|fallback_folder| {
            fallback_folder.join(hex::encode(Sha256::digest(folder.as_os_str().as_encoded_bytes())))
        }));
        FileHashes { folder, notes }
    }

    /// The `h1:` hashes of the files as they are now, or none if they cannot be read. Calls `reading` before it reads.
    pub(super) fn hashes(&self, address: &Address, reading: impl FnOnce()) -> Hashes {
        let Ok(before) = stamp(&self.folder) else {
            return Hashes::new();
        };
        if let Some(hashes) = self.noted(&before) {
            return hashes;
        }
        reading();
        let Ok(contents) = Contents::read(&self.folder, address, None) else {
            return Hashes::new();
        };
        // Even a new hard link changes the stamp. The hashes are still those of what was read, but they are not kept.
        if stamp(&self.folder).is_ok_and(|after| after == before) {
            self.write(&Note {
                stamp: before,
                hashes: contents.hashes(),
            });
        }
        contents.hashes()
    }

    /// The `h1:` hash of the files as they are now, if it can be had without reading them.
    pub(super) fn known_hash(&self) -> Option<String> {
        self.noted(&stamp(&self.folder).ok()?)?.pop_first()
    }

    fn noted(&self, stamp: &str) -> Option<Hashes> {
        let read = |path| serde_json::from_slice::<Note>(&fs::read(path).ok()?).ok();
        let note = self.notes.iter().filter_map(read).find(|note| note.stamp == stamp)?;
        Some(note.hashes)
    }

    /// Notes the hashes of files that we have just put there.
    pub(super) fn note(&self, hashes: Hashes) {
        if let Ok(stamp) = stamp(&self.folder) {
            self.write(&Note { stamp, hashes });
        }
    }

    /// A note that is lost, or is read half written, only costs time.
    fn write(&self, note: &Note) {
        let write_to = |path: &PathBuf| -> io::Result<()> {
            fs::create_dir_all(path.parent().unwrap_or(path))?;
            fs::write(path, serde_json::to_vec(note)?)
        };
        _ = self.notes.iter().find(|path| write_to(path).is_ok());
    }
}

/// Changes whenever a file in `folder` does, and costs no read of what may be a gigabyte.
fn stamp(folder: &Path) -> io::Result<String> {
    let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut digest = Sha256::new();
    for entry in entries {
        let content = if entry.file_type()?.is_dir() {
            stamp(&entry.path())?
        } else {
            describe(&entry.path())?
        };
        digest.update(format!("{:?} {content}\n", entry.file_name()));
    }
    Ok(hex::encode(digest.finalize()))
}

/// Of a link, what it leads to. The device is left out, since its number may differ at each mount.
fn describe(file: &Path) -> io::Result<String> {
    let about = fs::metadata(file)?;
    #[cfg(unix)]
    let identity = {
        use std::os::unix::fs::MetadataExt;
        (about.ino(), about.ctime(), about.ctime_nsec())
    };
    #[cfg(not(unix))]
    let identity = about.created().ok();
    Ok(format!("{identity:?} {} {:?}", about.len(), about.modified()?))
}
