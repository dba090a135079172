//! A package's files, in an archive or a folder: their hashes, and a copy of them that stays in its own folder.
//!
//! Hashes are spelt as in OpenTofu's lock file. `zh:` is of the archive, and `h1:` of the names and contents of files.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, BufReader, Read, Write},
    path::{Path, PathBuf},
};

use base64::{Engine, engine::general_purpose::STANDARD};
use fs_err as fs;
use sha2::{Digest, Sha256};

use super::{
    Outcome,
    address::Address,
    folders,
    text::{enclosed, printable, suits_windows},
};

/// The largest provider, AWS's, is a quarter of each.
pub(super) const MAX_ARCHIVE: u64 = 1 << 30;
const MAX_UNPACKED: u64 = 4 << 30;
const MAX_FILES: usize = 10_000;

pub(super) type Hashes = BTreeSet<String>;

#[derive(Default)]
pub(super) struct Contents {
    /// Each file's SHA-256 by its name, and an archive's folders by names that end in `/`.
    digests: BTreeMap<String, String>,
    executable: Vec<String>,
    size: u64,
    copy: Option<PathBuf>,
}

/// An archive's `zh:` hash.
pub(super) fn archive_hash(path: &Path) -> Outcome<String> {
    if fs::metadata(path)?.len() > MAX_ARCHIVE {
        return Err(format!(
            "{} is larger than the limit of 1 GiB; check that it is a provider",
            path.display()
        )
        .into());
    }
    Ok(format!("zh:{}", copy_and_hash(fs::File::open(path)?, io::sink())?.0))
}

impl Contents {
    /// Reads the archive or folder at `path`, and copies its files into `copy`, none of them executable yet.
    pub(super) fn read(path: &Path, address: &Address, copy: Option<&Path>) -> Outcome<Contents> {
        let mut contents = Contents {
            copy: copy.map(Path::to_owned),
            ..Contents::default()
        };
        if path.is_dir() {
            contents.read_folder(path, "")
        } else {
            contents.read_archive(path)
        }?;
        let program = format!("terraform-provider-{}", address.name);
        let binary = contents
            .digests
            .keys()
            .find(|name| !name.contains('/') && folders::is_program(name, &program));
        // An archive that was made on Windows marks nothing as executable.
        let binary = binary.ok_or(format!("the package has no file named {program}; tell its publisher"))?;
        contents.executable.push(binary.clone());
        Ok(contents)
    }

    fn read_archive(&mut self, path: &Path) -> Outcome<()> {
        let damaged = |error| {
            format!(
                "the package is not a sound zip archive ({error}); copy it to the mirror again, or tell its publisher"
            )
        };
        let mut archive = zip::ZipArchive::new(BufReader::new(fs::File::open(path)?)).map_err(damaged)?;
        if archive.len() > MAX_FILES
            || archive
                .decompressed_size()
                .is_some_and(|size| size > MAX_UNPACKED.into())
        {
            return Err(too_large());
        }
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(damaged)?;
            let spelt = entry.name().map_err(damaged)?.into_owned();
            let Some(name) = enclosed(&spelt).filter(|_| !entry.is_symlink()) else {
                let spelt = printable(&spelt);
                Err(format!(
                    "the archive's entry `{spelt}` is a link, or leads out of its folder; tell its publisher"
                ))?
            };
            if entry.is_dir() {
                self.digests
                    .insert(name + "/", copy_and_hash(io::empty(), io::sink())?.0);
            } else {
                self.add(
                    name,
                    entry.unix_mode().is_some_and(|mode| mode & 0o111 != 0),
                    entry.size(),
                    entry,
                )?;
            }
        }
        Ok(())
    }

    fn read_folder(&mut self, folder: &Path, prefix: &str) -> Outcome<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let (path, name) = (entry.path(), format!("{prefix}{}", entry.file_name().to_string_lossy()));
            let metadata = fs::metadata(&path)?;
            if entry.file_type()?.is_dir() {
                self.read_folder(&path, &(name + "/"))?;
            } else if metadata.is_file() && !name.contains('\n') {
                self.add(name, is_executable(&metadata), metadata.len(), fs::File::open(path)?)?;
            } else {
                return Err(format!("{} is not a plain file; take it out of the package", path.display()).into());
            }
        }
        Ok(())
    }

    fn add(&mut self, name: String, executable: bool, size: u64, file: impl Read) -> Outcome<()> {
        self.size = self.size.saturating_add(size);
        if self.size > MAX_UNPACKED || self.digests.len() >= MAX_FILES {
            return Err(too_large());
        }
        let file = file.take(size + 1);
        let copied = match &self.copy {
            Some(folder) => {
                let copy = create_file(folder, &name)?;
                copy_and_hash(file, &copy).and_then(|copied| copy.sync_all().map(|()| copied))
            }
            None => copy_and_hash(file, io::sink()),
        };
        let unreadable = |reason| format!("cannot unpack `{}`: {reason}", printable(&name));
        let (digest, length) = copied.map_err(|error| unreadable(error.to_string()))?;
        if length != size {
            return Err(
                unreadable("its size is not the one that the package states; tell its publisher".into()).into(),
            );
        }
        self.executable.extend(executable.then(|| name.clone()));
        self.digests.insert(name, digest);
        Ok(())
    }

    /// The `h1:` hash. There are two if the archive lists its folders, which OpenTofu counts there but not on disk.
    pub(super) fn hashes(&self) -> Hashes {
        [self.hash(false), self.hash(true)].into()
    }

    pub(super) fn hash(&self, with_folders: bool) -> String {
        let counted = self
            .digests
            .iter()
            .filter(|(name, _)| with_folders || !name.ends_with('/'));
        let list: String = counted.map(|(name, digest)| format!("{digest}  {name}\n")).collect();
        format!("h1:{}", STANDARD.encode(Sha256::digest(list)))
    }

    /// Lets the copy be run, once it has passed every check.
    pub(super) fn make_executable(&self) -> io::Result<()> {
        #[cfg(unix)]
        for path in self
            .executable
            .iter()
            .filter_map(|name| Some(self.copy.as_ref()?.join(name)))
        {
            use std::os::unix::fs::PermissionsExt;
            // For those whom the umask lets read it.
            let mode = fs::metadata(&path)?.permissions().mode();
            fs::set_permissions(path, std::fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))?;
        }
        Ok(())
    }
}

/// Makes the file `name` of a package that is being copied into `folder`.
fn create_file(folder: &Path, name: &str) -> Outcome<fs::File> {
    let unfit = |reason| format!("the package's file `{}` {reason}; tell its publisher", printable(name));
    if cfg!(windows) && !suits_windows(name) {
        return Err(unfit("has a name that Windows does not allow").into());
    }
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    fs::File::create_new(path).map_err(|error| match error.kind() {
        // As a rule, macOS and Windows tell no capitals from small letters.
        io::ErrorKind::AlreadyExists => unfit("has the name of another, as this disk compares names").into(),
        _ => error.into(),
    })
}

fn is_executable(metadata: &std::fs::Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::mode(metadata) & 0o111 != 0;
    #[cfg(not(unix))]
    metadata.is_file()
}

fn too_large() -> Box<dyn std::error::Error + Send + Sync> {
    format!("the package unpacks to more than the limit of 4 GiB or {MAX_FILES} files; tell its publisher").into()
}

/// Copies a stream, and returns its SHA-256 in hex and its length.
fn copy_and_hash(mut from: impl Read, mut to: impl Write) -> io::Result<(String, u64)> {
    let (mut digest, mut length, mut buffer) = (Sha256::new(), 0, vec![0; 64 << 10]);
    loop {
        let count = from.read(&mut buffer)?;
        if count == 0 {
            return Ok((hex::encode(digest.finalize()), length));
        }
        digest.update(&buffer[..count]);
        to.write_all(&buffer[..count])?;
        length += count as u64;
    }
}
