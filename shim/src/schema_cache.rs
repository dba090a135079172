//! The schema cache: a file for each provider binary and environment. Whatever is wrong with one makes it a miss.
//!
//! A file is `[schemas][index][the index's offset][checksum of all before]`, after a stamp of the binary that gave the
//! schemas. It is written aside and renamed into place, so starts need no lock, and on a local disk one that has the
//! file open keeps its content though the folder be deleted.

use std::{
    cmp::Reverse,
    ffi::OsString,
    fmt::Debug,
    fs::{self, File},
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

/// Files of another release of ours may lack what this one reads.
const FORMAT: &str = concat!("causeway schemas 2 ", env!("CARGO_PKG_VERSION"));
/// Above this size, the least recently used files are removed. The largest providers take tens of megabytes each.
const MAX_FOLDER: u64 = 512 << 20;
/// The index's offset, and the checksum.
const TRAILER: u64 = 8 + 4;

/// Where the schemas of one binary belong.
#[derive(Clone, PartialEq)]
pub(crate) struct CacheEntry {
    folder: PathBuf,
    /// `BINARY-ENVIRONMENT`, a hash of each.
    name: String,
    /// Changes whenever the binary does, and costs no read of what may be a gigabyte.
    stamp: [u8; 32],
}

impl CacheEntry {
    /// Gives `None` for a script, which may run anything.
    pub(crate) fn of(folder: &Path, binary: &Path) -> Option<CacheEntry> {
        let (real, mut start) = (binary.canonicalize().ok()?, [0; 4]);
        let mut file = File::open(&real).ok()?;
        file.read_exact(&mut start).ok()?;
        if !matches!(
            start,
            [0x7f, b'E', b'L', b'F'] | [b'M', b'Z', ..] | [0xcf, 0xfa, 0xed, 0xfe] | [0xca, 0xfe, 0xba, 0xbe]
        ) {
            return None;
        }
        // One binary may be several programs, by the name that it is run under.
        let program = short_hash((FORMAT, real, binary.file_name()));
        let name = format!("{program}-{}", short_hash(switches(std::env::vars_os())));
        let about = file.metadata().ok()?;
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            (about.dev(), about.ino(), about.ctime(), about.ctime_nsec())
        };
        #[cfg(not(unix))]
        let identity = about.created().ok()?;
        let stamp = Sha256::digest(format!("{:?}", (&name, identity, about.len(), about.modified().ok()?))).into();
        Some(CacheEntry {
            folder: folder.into(),
            name,
            stamp,
        })
    }

    /// Removes the binary's files, for every environment.
    pub(crate) fn clear(&self) {
        let program = self.name.split_inclusive('-').next().unwrap_or(&self.name);
        let files = self.folder.read_dir().into_iter().flatten().flatten();
        for file in files.filter(|file| file.file_name().as_encoded_bytes().starts_with(program.as_bytes())) {
            _ = fs::remove_file(file.path());
        }
    }

    /// The file and its index, if it is whole and of this very binary.
    pub(crate) fn open(&self) -> Option<(File, Vec<u8>)> {
        let (mut file, mut stamp) = (File::open(self.folder.join(&self.name)).ok()?, [0; 32]);
        file.read_exact(&mut stamp).ok().filter(|()| stamp == self.stamp)?;
        let end = file.seek(SeekFrom::End(-(TRAILER as i64))).ok()?;
        let (mut offset, mut expected) = ([0; 8], [0; 4]);
        file.read_exact(&mut offset)
            .and_then(|()| file.read_exact(&mut expected))
            .ok()?;

        // Checked now, since a schema found damaged in mid-run could only fail its request.
        let mut checksummed = Checksummed::new(io::sink());
        file.rewind().ok()?;
        io::copy(
            &mut io::BufReader::with_capacity(64 << 10, (&file).take(end + 8)),
            &mut checksummed,
        )
        .ok()?;
        let offset =
            (checksummed.sum.finalize() == u32::from_le_bytes(expected)).then_some(u64::from_le_bytes(offset))?;

        let mut index = vec![0; end.checked_sub(offset)?.try_into().ok()?];
        file.seek(SeekFrom::Start(offset))
            .and_then(|_| file.read_exact(&mut index))
            .ok()?;
        _ = file.set_modified(SystemTime::now());
        Some((file, index))
    }

    pub(crate) fn begin(&self) -> io::Result<PartialFile> {
        fs::create_dir_all(&self.folder)?;
        let mut out = Checksummed::new(BufWriter::new(NamedTempFile::new_in(&self.folder)?));
        out.write_all(&self.stamp)?;
        Ok(PartialFile(out))
    }

    /// Renames a finished file into place.
    pub(crate) fn keep(&self, finished: NamedTempFile) -> File {
        self.evict_oldest();
        finished
            .persist(self.folder.join(&self.name))
            .unwrap_or_else(|refused| refused.file.into_file())
    }

    /// Keeps the folder within its limit. In time this also removes what killed runs have left half written.
    fn evict_oldest(&self) {
        let describe = |entry: fs::DirEntry| {
            let about = entry.metadata().ok()?;
            Some((Reverse(about.modified().ok()?), about.len(), entry.path()))
        };
        let mut files: Vec<_> = self
            .folder
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(describe)
            .collect();
        files.sort();
        let mut total = 0;
        for (_, size, path) in files {
            total += size;
            if total > MAX_FOLDER {
                _ = fs::remove_file(path);
            }
        }
    }
}

/// A file that is being written. Dropping it removes it.
pub(crate) struct PartialFile(Checksummed<BufWriter<NamedTempFile>>);

impl PartialFile {
    /// Returns the offset that `bytes` get.
    pub(crate) fn append(&mut self, bytes: &[u8]) -> io::Result<u64> {
        let offset = self.0.length;
        self.0.write_all(bytes).map(|()| offset)
    }

    pub(crate) fn finish(mut self, index: &[u8]) -> io::Result<NamedTempFile> {
        let offset = self.append(index)?;
        self.append(&offset.to_le_bytes())?;
        let Checksummed { mut out, sum, .. } = self.0;
        out.write_all(&sum.finalize().to_le_bytes())?;
        let file = out.into_inner()?;
        // A network disk may say only now that it is full.
        file.as_file().sync_data().map(|()| file)
    }
}

struct Checksummed<W> {
    out: W,
    sum: crc32fast::Hasher,
    length: u64,
}

impl<W> Checksummed<W> {
    fn new(out: W) -> Self {
        Checksummed {
            out,
            sum: crc32fast::Hasher::new(),
            length: 0,
        }
    }
}

impl<W: Write> Write for Checksummed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write(bytes)?;
        self.sum.update(&bytes[..written]);
        self.length += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

fn short_hash(key: impl Debug) -> String {
    hex::encode(&Sha256::digest(format!("{key:?}"))[..12])
}

/// What of the environment can change a schema: which variables are set, as SDKv2 makes a setting optional while its
/// variable is, and whether a switch is on, as for a provider's previews. Other values would be tokens that rotate.
fn switches(variables: impl Iterator<Item = (OsString, OsString)>) -> Vec<(OsString, Option<&'static str>)> {
    const WORDS: [&str; 11] = ["", "0", "1", "f", "t", "false", "true", "no", "yes", "off", "on"];
    // The engine sets others of its own for each kind of command.
    let variables = variables.filter(|(name, _)| !name.as_encoded_bytes().starts_with(b"PULUMI_"));
    let word = |value: OsString| WORDS.into_iter().find(|word| value.eq_ignore_ascii_case(word));
    let mut switches: Vec<_> = variables.map(|(name, value)| (name, word(value))).collect();
    switches.sort();
    switches
}
