//! An asset's bytes. An archive becomes a zip file, the same to the byte for the same members.

use std::{
    collections::HashSet,
    fs::File,
    io::{self, BufReader, BufWriter, Read, Write},
    path::Path,
};

use walkdir::WalkDir;
use zip::{DateTime, ZipArchive, ZipWriter, result::ZipError, write::SimpleFileOptions};

use crate::asset::{Asset, Content, FOLDER};

pub(super) enum Failure {
    Io(io::Error),
    Remote,
    Malformed,
    /// The name of a member.
    Outside(String),
    /// The path of a link to a folder.
    Link(String),
}

impl Failure {
    /// The cause and the remedy. What is wrong with a secret may name a part of it, so only its kind is told.
    pub(super) fn explain(&self, is_secret: bool) -> String {
        match self {
            Failure::Io(error) => format!(
                "cannot copy this asset or archive to {FOLDER} ({}); see that its files can be read, and that the \
                 program's folder can be written to",
                if is_secret { error.kind().to_string() } else { error.to_string() }
            ),
            Failure::Remote => "a remote asset or archive is not downloaded; save it, and give it as a file".into(),
            Failure::Malformed => "an archive's members must be assets or archives; correct it".into(),
            Failure::Outside(name) => format!(
                "the member `{}` names no file inside the archive; rename it",
                if is_secret { "[secret]" } else { name }
            ),
            Failure::Link(path) => format!(
                "`{}` is a link to a folder, which Pulumi hashes as empty, so no change in it would be seen; give the \
                 folder's own path",
                if is_secret { "[secret]" } else { path }
            ),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Failure::Io(error)
    }
}

impl From<ZipError> for Failure {
    fn from(error: ZipError) -> Self {
        Failure::Io(error.into())
    }
}

pub(super) fn write(asset: Asset, to: &mut File) -> Result<(), Failure> {
    match source(asset)? {
        Content::Path(path) if !asset.is_archive() || is_zip(path) => _ = io::copy(&mut fs_err::File::open(path)?, to)?,
        Content::Text(text) if !asset.is_archive() => to.write_all(text.as_bytes())?,
        _ => {
            let mut packer = Packer { zip: ZipWriter::new(BufWriter::new(to)), names: HashSet::new() };
            packer.add("", asset)?;
            packer.zip.finish()?.flush()?;
        }
    }
    Ok(())
}

/// An asset's content, with a `file:` URI as its path.
fn source(asset: Asset<'_>) -> Result<Content<'_>, Failure> {
    match asset.content() {
        Content::Uri(uri) => uri.strip_prefix("file://").map(Content::Path).ok_or(Failure::Remote),
        content => Ok(content),
    }
}

fn is_zip(path: &str) -> bool {
    path.ends_with(".zip") || path.ends_with(".jar")
}

struct Packer<'a> {
    zip: ZipWriter<BufWriter<&'a mut File>>,
    names: HashSet<String>,
}

impl Packer<'_> {
    /// Adds an asset as the file `name`, or an archive as the folder `name`.
    fn add(&mut self, name: &str, asset: Asset) -> Result<(), Failure> {
        match source(asset)? {
            Content::Members(members) => members
                .into_iter()
                .try_for_each(|(key, member)| self.add(&join(name, key), member.ok_or(Failure::Malformed)?)),
            Content::Path(path) if asset.is_archive() => self.unpack(name, path),
            Content::Path(path) => self.file(name, path.as_ref()),
            Content::Text(_) if asset.is_archive() => Ok(()),
            Content::Text(text) => self.entry(name, 0, text.len() as u64, text.as_bytes()),
            Content::Uri(_) | Content::Withheld => Err(Failure::Malformed),
        }
    }

    /// Adds the files of a folder or of an archive file: those that Pulumi counts as its content.
    fn unpack(&mut self, folder: &str, path: &str) -> Result<(), Failure> {
        let open = || fs_err::File::open(path).map(BufReader::new);
        if is_zip(path) {
            let mut archive = ZipArchive::new(open()?)?;
            for index in 0..archive.len() {
                let member = archive.by_index(index)?;
                if !member.is_dir() {
                    let name = join(folder, &String::from_utf8_lossy(member.name_raw()));
                    self.entry(&name, member.unix_mode().unwrap_or(0), member.size(), member)?;
                }
            }
        } else if path.ends_with(".tar") {
            self.untar(folder, open()?)?;
        } else if path.ends_with(".tgz") || path.ends_with(".tar.gz") {
            self.untar(folder, flate2::bufread::MultiGzDecoder::new(open()?))?;
        } else {
            // Pulumi drops a final `/` or `/.` from a relative path, and so does not follow a link there either.
            let root = Path::new(path);
            let root = if root.is_relative() { root.components().as_path() } else { root };
            if root.is_symlink() {
                return Err(Failure::Link(path.into()));
            }
            let tree = WalkDir::new(path).min_depth(1).sort_by_file_name().into_iter();
            for found in tree.filter_entry(|found| found.file_name() != ".pulumi") {
                let file = found.map_err(io::Error::from)?.into_path();
                // This follows a link to a file.
                if file.is_file() {
                    let steps = file.strip_prefix(path).unwrap_or(&file).iter();
                    let name = steps.fold(folder.to_owned(), |name, step| join(&name, &step.to_string_lossy()));
                    self.file(&name, &file)?;
                }
            }
        }
        Ok(())
    }

    fn untar(&mut self, folder: &str, stream: impl Read) -> Result<(), Failure> {
        for member in tar::Archive::new(stream).entries()? {
            let member = member?;
            if member.header().entry_type().is_file() {
                let name = join(folder, &String::from_utf8_lossy(&member.path_bytes()));
                self.entry(&name, member.header().mode()?, member.size(), member)?;
            }
        }
        Ok(())
    }

    fn file(&mut self, name: &str, path: &Path) -> Result<(), Failure> {
        let file = fs_err::File::open(path)?;
        let metadata = file.metadata()?;
        #[cfg(unix)]
        let mode = std::os::unix::fs::MetadataExt::mode(&metadata);
        #[cfg(not(unix))]
        let mode = 0;
        self.entry(name, mode, metadata.len(), file)
    }

    /// Of two members with one name the first counts, as in the archive's hash. Of a mode, only whether it can run.
    fn entry(&mut self, name: &str, mode: u32, size: u64, mut content: impl Read) -> Result<(), Failure> {
        if name.is_empty() || name.split('/').any(|step| step == "..") {
            return Err(Failure::Outside(name.into()));
        }
        if self.names.insert(name.to_owned()) {
            let options = SimpleFileOptions::default().last_modified_time(DateTime::default());
            let options = options.unix_permissions(if mode & 0o100 == 0 { 0o644 } else { 0o755 });
            self.zip.start_file(name, options.large_file(size >= 1 << 31))?;
            io::copy(&mut content, &mut self.zip)?;
        }
        Ok(())
    }
}

fn join(folder: &str, name: &str) -> String {
    let steps = folder.split('/').chain(name.split('/'));
    steps.filter(|step| !["", "."].contains(step)).collect::<Vec<_>>().join("/")
}
