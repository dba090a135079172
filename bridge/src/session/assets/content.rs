//! An asset's bytes, held to its hash. An archive becomes a zip file, the same to the byte for the same members.

use std::{
    collections::{BTreeMap, HashSet},
    fs::File,
    io::{self, BufReader, BufWriter, Read, Write},
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha256};
use url::Url;
use walkdir::WalkDir;
use zip::{DateTime, ZipArchive, ZipWriter, result::ZipError, write::SimpleFileOptions};

use super::tar_hash::{TarHash, clean};
use crate::{
    error::Result,
    pulumi::{ASSET_FOLDER, Asset, Content},
};

pub(super) enum ContentError {
    Io(io::Error),
    /// The content is not what the engine hashed.
    Changed,
    Remote,
    Malformed,
    /// The name of a member.
    Outside(String),
    /// The path of a link to a folder.
    Link(String),
}

impl ContentError {
    /// Whether the content that the engine hashed is no longer there.
    pub(super) fn is_outdated(&self) -> bool {
        match self {
            ContentError::Io(error) => error.kind() == io::ErrorKind::NotFound,
            other => matches!(other, ContentError::Changed),
        }
    }

    /// The cause and the remedy. What is wrong with a secret may name a part of it, so only its kind is told.
    pub(super) fn explain(&self, is_secret: bool) -> String {
        match self {
            ContentError::Io(error) => format!(
                "cannot copy this asset or archive to {ASSET_FOLDER} ({}); see that its files can be read, and that the \
                 program's folder, or the package's --working-dir, can be written to",
                if is_secret {
                    error.kind().to_string()
                } else {
                    error.to_string()
                }
            ),
            ContentError::Changed => {
                "this asset or archive has changed since Pulumi hashed it, so the provider would get \
                                 other content than the state records; run this again while nothing writes to it. If \
                                 `ignoreChanges` names it, take it out of that option or restore the earlier content"
                    .into()
            }
            ContentError::Remote => {
                "a remote asset or archive is not downloaded; save it, and give it as a file".into()
            }
            ContentError::Malformed => "an archive's members must be assets or archives; correct it".into(),
            ContentError::Outside(name) => format!(
                "the member `{}` names no file inside the archive; rename it",
                if is_secret { "[secret]" } else { name }
            ),
            ContentError::Link(path) => format!(
                "`{}` is a link to a folder, which Pulumi hashes as empty, so no change in it would be seen; give the \
                 folder's own path",
                if is_secret { "[secret]" } else { path }
            ),
        }
    }
}

impl From<io::Error> for ContentError {
    fn from(error: io::Error) -> Self {
        ContentError::Io(error)
    }
}

impl From<ZipError> for ContentError {
    fn from(error: ZipError) -> Self {
        ContentError::Io(error.into())
    }
}

/// Writes the content. If that fails, `to` may hold a part of it, or other content.
pub(super) fn write(asset: Asset, to: &mut File) -> Result<(), ContentError> {
    let found = copy_hashed(asset, Some(to))?;
    if has_hash(asset, &found) {
        Ok(())
    } else {
        Err(ContentError::Changed)
    }
}

/// The content of an asset that is no archive, or `None` if that is no text or is longer than `most` bytes.
pub(super) fn read_text(asset: Asset, most: u64) -> Result<Option<String>, ContentError> {
    let source: Box<dyn Read> = match locate(asset)? {
        Location::Text(text) => Box::new(text.as_bytes()),
        Location::File(path) => Box::new(fs_err::File::open(path)?),
        _ => return Ok(None),
    };
    let mut bytes = Vec::new();
    if source.take(most + 1).read_to_end(&mut bytes)? as u64 > most {
        return Ok(None);
    }
    if !has_hash(asset, &hex::encode(Sha256::digest(&bytes))) {
        return Err(ContentError::Changed);
    }
    Ok(String::from_utf8(bytes).ok())
}

fn has_hash(asset: Asset, found: &str) -> bool {
    if asset.hash().is_none_or(|hash| hash.eq_ignore_ascii_case(found)) {
        return true;
    }
    // Where our hash of the whole may not be Pulumi's, those of the members still tell whether anything has changed.
    let Content::Members(members) = asset.content() else {
        return false;
    };
    let is_intact =
        |member: Asset| member.hash().is_some() && copy_hashed(member, None).is_ok_and(|it| has_hash(member, &it));
    is_read_otherwise(asset) && members.into_values().all(|member| member.is_some_and(is_intact))
}

/// Whether Go may see other members in it than we do: in an odd zip file, such as one with a name twice, and on
/// Windows, where it respells the names in any archive file.
fn is_read_otherwise(asset: Asset) -> bool {
    match locate(asset) {
        Ok(Location::Members(members)) => members.into_values().flatten().any(is_read_otherwise),
        Ok(Location::Packed(_, format)) => cfg!(windows) || matches!(format, Format::Zip),
        _ => false,
    }
}

/// Returns Pulumi's hash of the very bytes that were read for `to`, so that no change can come between the two.
fn copy_hashed(asset: Asset, to: Option<&mut File>) -> Result<String, ContentError> {
    let copy = |content: &mut dyn Read, to: Option<&mut File>| {
        let mut content = Hashed::new(content);
        to.map(|to| io::copy(&mut content, to)).transpose()?;
        Ok(content.finish()?)
    };
    match locate(asset)? {
        Location::Text(text) => copy(&mut text.as_bytes(), to),
        Location::File(path) | Location::Packed(path, Format::Zip) => copy(&mut fs_err::File::open(path)?, to),
        Location::Packed(path, format) => {
            let (mut file, mut packer) = (Hashed::new(fs_err::File::open(path)?), Packer::new(to));
            packer.untar(b"", &mut file, format)?;
            packer.finish()?;
            Ok(file.finish()?)
        }
        Location::Folder(_) | Location::Members(_) => {
            let mut packer = Packer::new(to);
            packer.add(b"", asset, true)?;
            packer.finish()
        }
    }
}

/// Where an asset's content is.
enum Location<'a> {
    Text(&'a str),
    File(PathBuf),
    /// An archive file.
    Packed(PathBuf, Format),
    Folder(PathBuf),
    Members(BTreeMap<&'a str, Option<Asset<'a>>>),
}

#[derive(Clone, Copy)]
enum Format {
    Zip,
    Tar,
    TarGzip,
}

const FORMATS: [(&str, Format); 5] = [
    (".zip", Format::Zip),
    (".jar", Format::Zip),
    (".tar", Format::Tar),
    (".tgz", Format::TarGzip),
    (".tar.gz", Format::TarGzip),
];

fn locate(asset: Asset<'_>) -> Result<Location<'_>, ContentError> {
    let path = match asset.content() {
        Content::Text(_) if asset.is_archive() => return Ok(Location::Members(BTreeMap::new())),
        Content::Text(text) => return Ok(Location::Text(text)),
        Content::Members(members) => return Ok(Location::Members(members)),
        Content::Withheld => return Err(ContentError::Malformed),
        Content::Path(path) => PathBuf::from(path),
        Content::Uri(uri) => {
            let url = Url::parse(uri).ok().filter(|url| url.scheme() == "file");
            url.and_then(|url| url.to_file_path().ok())
                .ok_or(ContentError::Remote)?
        }
    };
    let format = FORMATS
        .iter()
        .find(|(end, _)| path.as_os_str().as_encoded_bytes().ends_with(end.as_bytes()));
    Ok(match format {
        _ if !asset.is_archive() => Location::File(path),
        Some((_, format)) => Location::Packed(path, *format),
        None => Location::Folder(path),
    })
}

/// Takes an archive's files in Pulumi's order and under its names, which its hash depends on.
struct Packer<'a> {
    /// `None` if only the hash is wanted.
    zip: Option<ZipWriter<BufWriter<&'a mut File>>>,
    names: HashSet<String>,
    hash: TarHash,
}

impl<'a> Packer<'a> {
    fn new(to: Option<&'a mut File>) -> Packer<'a> {
        let zip = to.map(|to| ZipWriter::new(BufWriter::new(to)));
        Packer {
            zip,
            names: HashSet::new(),
            hash: TarHash::default(),
        }
    }

    /// Returns the hash.
    fn finish(self) -> Result<String, ContentError> {
        if let Some(zip) = self.zip {
            zip.finish()?.flush()?;
        }
        Ok(self.hash.finish())
    }

    /// Adds an asset as the file `name`, or an archive as the folder `name`. `is_whole` says that it is no member.
    fn add(&mut self, name: &[u8], asset: Asset, is_whole: bool) -> Result<(), ContentError> {
        match locate(asset)? {
            Location::Members(members) => members.into_iter().try_for_each(|(key, member)| {
                // Pulumi tidies only the names that it joins.
                let name = if is_whole {
                    key.into()
                } else {
                    join(name, key.as_bytes())
                };
                self.add(&name, member.ok_or(ContentError::Malformed)?, false)
            }),
            Location::Packed(path, Format::Zip) => self.unzip(name, &path),
            Location::Packed(path, format) => self.untar(name, fs_err::File::open(path)?, format),
            Location::Folder(path) => self.folder(name, &path),
            Location::File(path) => self.file(name, &path),
            Location::Text(text) => self.entry(name, 0, text.len() as u64, text.as_bytes()),
        }
    }

    /// Adds the files that Pulumi counts as a folder's content.
    fn folder(&mut self, folder: &[u8], path: &Path) -> Result<(), ContentError> {
        // Pulumi drops a final `/` or `/.` from a relative path, and so does not follow a link there either.
        let root = if path.is_relative() {
            path.components().as_path()
        } else {
            path
        };
        if root.is_symlink() {
            return Err(ContentError::Link(path.display().to_string()));
        }
        let tree = WalkDir::new(path).min_depth(1).sort_by_file_name().into_iter();
        for found in tree.filter_entry(|found| found.file_name() != ".pulumi") {
            let file = found.map_err(io::Error::from)?.into_path();
            // This follows a link to a file.
            if file.is_file() {
                let steps = file.strip_prefix(path).unwrap_or(&file).iter();
                let name = steps.fold(folder.to_owned(), |name, step| join(&name, step.as_encoded_bytes()));
                self.file(&name, &file)?;
            }
        }
        Ok(())
    }

    fn unzip(&mut self, folder: &[u8], path: &Path) -> Result<(), ContentError> {
        let mut archive = ZipArchive::new(BufReader::new(fs_err::File::open(path)?))?;
        for index in 0..archive.len() {
            let member = archive.by_index(index)?;
            if !member.is_dir() {
                let name = join(folder, member.name_raw());
                self.entry(&name, member.unix_mode().unwrap_or(0), member.size(), member)?;
            }
        }
        Ok(())
    }

    fn untar(&mut self, folder: &[u8], file: impl Read, format: Format) -> Result<(), ContentError> {
        let file = BufReader::new(file);
        let stream: Box<dyn Read> = match format {
            Format::TarGzip => Box::new(flate2::bufread::MultiGzDecoder::new(file)),
            _ => Box::new(file),
        };
        for member in tar::Archive::new(stream).entries()? {
            let member = member?;
            if member.header().entry_type().is_file() {
                let name = join(folder, &member.path_bytes());
                self.entry(&name, member.header().mode()?, member.size(), member)?;
            }
        }
        Ok(())
    }

    fn file(&mut self, name: &[u8], path: &Path) -> Result<(), ContentError> {
        let file = fs_err::File::open(path)?;
        let metadata = file.metadata()?;
        #[cfg(unix)]
        let mode = std::os::unix::fs::MetadataExt::mode(&metadata);
        #[cfg(not(unix))]
        let mode = 0;
        self.entry(name, mode, metadata.len(), file)
    }

    /// Of two members with one name the first counts, as in the archive's hash. Of a mode, only whether it can run.
    fn entry(&mut self, spelt: &[u8], mode: u32, size: u64, content: impl Read) -> Result<(), ContentError> {
        let name = String::from_utf8_lossy(&clean(spelt))
            .trim_start_matches('/')
            .to_owned();
        if name.is_empty() || name.split('/').any(|step| step == "..") {
            return Err(ContentError::Outside(name));
        }
        if !self.hash.begin(spelt, size) {
            return Ok(());
        }
        let mut content = Tee {
            from: content,
            to: &mut self.hash,
        };
        match &mut self.zip {
            Some(zip) if self.names.insert(name.clone()) => {
                let options = SimpleFileOptions::default().last_modified_time(DateTime::default());
                let options = options.unix_permissions(if mode & 0o100 == 0 { 0o644 } else { 0o755 });
                zip.start_file(name, options.large_file(size >= 1 << 31))?;
                io::copy(&mut content, zip)?
            }
            _ => io::copy(&mut content, &mut io::sink())?,
        };
        Ok(())
    }
}

fn join(folder: &[u8], name: &[u8]) -> Vec<u8> {
    if folder.is_empty() {
        clean(name)
    } else {
        clean(&[folder, b"/", name].concat())
    }
}

/// A reader that also writes what it reads.
struct Tee<R, W> {
    from: R,
    to: W,
}

impl<R: Read, W: Write> Read for Tee<R, W> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.from.read(buffer)?;
        self.to.write_all(&buffer[..count]).map(|()| count)
    }
}

/// A reader that takes the SHA-256 of what it reads.
struct Hashed<R> {
    from: R,
    digest: Sha256,
}

impl<R: Read> Hashed<R> {
    fn new(from: R) -> Hashed<R> {
        Hashed {
            from,
            digest: Sha256::new(),
        }
    }

    /// The hash of all of it, read or not.
    fn finish(mut self) -> io::Result<String> {
        io::copy(&mut self, &mut io::sink())?;
        Ok(hex::encode(self.digest.finalize()))
    }
}

impl<R: Read> Read for Hashed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.from.read(buffer)?;
        self.digest.update(&buffer[..count]);
        Ok(count)
    }
}
