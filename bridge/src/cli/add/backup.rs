//! Putting a project back as it was. `pulumi package add` deletes the SDK, which holds the pins, before it can fail.

use std::{
    fs::{File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use fs_err as fs;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::host::{Project, link_or_copy, own_folder, pins::sdk_spec, say};

/// What the language hosts edit to link an SDK, besides a .NET project's file.
const LINKING_FILES: &str = "package.json package-lock.json yarn.lock pnpm-lock.yaml pnpm-workspace.yaml bun.lock \
                             bun.lockb package.yaml requirements.txt pyproject.toml uv.lock poetry.lock go.mod go.sum";

/// A project that no other `causeway add` will change until this is dropped.
pub(super) struct LockedProject<'a> {
    pub(super) project: &'a Project,
    /// Where its SDK is kept meanwhile. The YAML host would find one that lay within the project.
    shelf: PathBuf,
    _lock: File,
}

/// The project's files as they were.
pub(super) struct Backup<'a> {
    locked: &'a LockedProject<'a>,
    package: String,
    files: Vec<SavedFile>,
    had_sdks: bool,
}

struct SavedFile {
    path: PathBuf,
    /// There is none if the file did not exist.
    contents: Option<Vec<u8>>,
}

impl<'a> LockedProject<'a> {
    /// Also restores an SDK that was lost when an earlier add was killed.
    pub(super) fn new(project: &'a Project) -> Result<LockedProject<'a>> {
        let adds = own_folder("adds").context("there is no home folder; set PULUMI_HOME")?;
        let id = Sha256::digest(fs::canonicalize(project.folder())?.as_os_str().as_encoded_bytes());
        let shelf = adds.join(hex::encode(&id[..12]));
        fs::create_dir_all(&adds)?;
        let lock: File = fs::File::create(shelf.with_extension("lock"))?.into();
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("another `causeway add` is changing this project; wait for it"),
            // A disk that has no locks is no reason to refuse.
            Ok(()) | Err(TryLockError::Error(_)) => {}
        }
        let locked = LockedProject {
            project,
            shelf,
            _lock: lock,
        };
        // If the project's file has changed, that add went on to its end, or the user has seen to it since.
        let is_unchanged = fs::read(locked.shelf.join("project")).ok() == Some(fs::read(project.file())?);
        if let Ok(package) = fs::read_to_string(locked.shelf.join("package"))
            && is_unchanged
            && locked.shelf.join("sdk").is_dir()
            && sdk_spec(project, &package).is_none()
        {
            locked.restore_sdk(&package)?;
            say(&format!(
                "Put sdks/{package} back as it was before an add that was killed"
            ));
        }
        remove_folder(&locked.shelf)?;
        Ok(locked)
    }

    pub(super) fn back_up(&self, package: &str) -> Result<Backup<'_>> {
        let folder = self.project.folder();
        let mut paths = vec![self.project.file().to_owned()];
        for name in LINKING_FILES.split(' ') {
            paths.push(folder.join(name));
            // The project may be a part of a workspace.
            let mut above = folder.ancestors().skip(1).map(|up| up.join(name));
            paths.extend(above.find(|path| File::open(path).is_ok()));
        }
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            let extension = path.extension().unwrap_or_default();
            if ["csproj", "fsproj", "vbproj"].iter().any(|it| extension == *it) {
                paths.push(path);
            }
        }
        let mut files = Vec::new();
        for path in paths {
            let contents = path.exists().then(|| fs::read(&path)).transpose()?;
            files.push(SavedFile { path, contents });
        }
        fs::create_dir_all(&self.shelf)?;
        link_tree(&self.sdk_folder(package), &self.shelf.join("sdk"))?;
        fs::copy(self.project.file(), self.shelf.join("project"))?;
        // Last, since it says that the copy is whole.
        fs::write(self.shelf.join("package"), package)?;
        Ok(Backup {
            locked: self,
            package: package.to_owned(),
            files,
            had_sdks: folder.join("sdks").exists(),
        })
    }

    fn sdk_folder(&self, package: &str) -> PathBuf {
        self.project.folder().join("sdks").join(package)
    }

    fn restore_sdk(&self, package: &str) -> io::Result<()> {
        remove_folder(&self.sdk_folder(package))?;
        link_tree(&self.shelf.join("sdk"), &self.sdk_folder(package))
    }
}

impl Backup<'_> {
    /// Returns whether a file of the language's package manager had changed, and so perhaps what that has installed.
    pub(super) fn restore(self) -> Result<bool> {
        let project = self.locked.project;
        self.locked.restore_sdk(&self.package)?;
        if !self.had_sdks {
            _ = fs::remove_dir(project.folder().join("sdks"));
        }
        let mut was_linked = false;
        for SavedFile { path, contents } in &self.files {
            if fs::read(path).ok() == *contents {
                continue;
            }
            match contents {
                Some(contents) => fs::write(path, contents)?,
                None => fs::remove_file(path)?,
            }
            was_linked |= path != project.file();
        }
        self.discard();
        Ok(was_linked)
    }

    /// What stays is removed by the next add.
    pub(super) fn discard(self) {
        _ = fs::remove_file(self.locked.shelf.join("package"));
        _ = remove_folder(&self.locked.shelf);
    }
}

/// Copies a folder, if it exists. Links will do, since Pulumi replaces an SDK's files and edits none.
fn link_tree(from: &Path, to: &Path) -> io::Result<()> {
    if !from.exists() {
        return Ok(());
    }
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        if entry.depth() == 0 || entry.file_type().is_dir() {
            fs::create_dir_all(copy)?;
        } else if entry.file_type().is_file() {
            link_or_copy(entry.path(), &copy)?;
        } else {
            // Only a package manager puts links there, and it makes them again.
            #[cfg(unix)]
            fs::os::unix::fs::symlink(fs::read_link(entry.path())?, copy)?;
        }
    }
    Ok(())
}

fn remove_folder(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}
