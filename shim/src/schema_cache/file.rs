//! One file of the schema cache. Whatever is wrong with it makes it a miss.
//!
//! A file is `[stamp][records][index][the index's offset][checksum of all before]`. It is written aside and renamed into
//! place, so starts need no lock, and on a local disk one that has the file open keeps its content though the folder be
//! deleted.

use std::{
    cmp::Reverse,
    fs::{self, File},
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use tempfile::NamedTempFile;

/// Above this size, the least recently used files are removed. The largest providers take tens of megabytes each.
const MAX_FOLDER: u64 = 512 << 20;
/// The index's offset, and the checksum.
const TRAILER: u64 = 8 + 4;

/// The place of one file, which need not exist.
pub(crate) struct CacheEntry {
    pub(super) folder: PathBuf,
    pub(super) name: String,
    /// A file that starts with another is of another binary.
    pub(super) stamp: [u8; 32],
}

impl CacheEntry {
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
        // It holds no secret, and another user may be the one who runs from an image that has it.
        let create = |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
        let file = tempfile::Builder::new().make_in(&self.folder, create)?;
        let mut out = Checksummed::new(BufWriter::new(file));
        out.write_all(&self.stamp)?;
        Ok(PartialFile(out))
    }

    /// Writes a file that is all index, if it can.
    pub(crate) fn write(&self, index: &[u8]) {
        let finished = self.begin().and_then(|file| file.finish(index));
        _ = finished.and_then(|finished| self.keep(finished));
    }

    /// Renames a finished file into place.
    pub(crate) fn keep(&self, finished: NamedTempFile) -> io::Result<File> {
        self.evict_oldest();
        let path = self.folder.join(&self.name);
        match finished.persist(&path) {
            Ok(file) => Ok(file),
            // Windows may refuse to replace a file that another start has just written, and holds open.
            Err(refused) if cfg!(windows) && path.is_file() => Ok(refused.file.into_file()),
            Err(refused) => Err(refused.error),
        }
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
