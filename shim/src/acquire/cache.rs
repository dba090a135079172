//! The provider cache. A package enters and leaves it by one rename, under a lock, so it is whole or absent.

use std::{
    collections::BTreeSet,
    fs::TryLockError,
    io,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use fs_err as fs;
use semver::Version;
use serde::{Deserialize, Serialize};

use super::{
    Outcome,
    address::{Address, Package, Platform},
    contents::Hashes,
    folders::{self, names},
    renaming::rename,
};
use crate::error::{Error, Result};

const MAX_WAIT: Duration = Duration::from_secs(60 * 60);

/// A folder of unpacked providers, laid out as `HOST/NAMESPACE/TYPE/VERSION/OS_ARCH/`.
#[derive(Clone, Debug)]
pub struct ProviderCache(PathBuf);

/// A package in a [`ProviderCache`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cached {
    /// Which it is.
    pub package: Package,
    /// Its size in bytes.
    pub size: u64,
    /// False for what an install has left that was killed, or is still under way.
    pub complete: bool,
}

/// What was learnt of a package when it was installed. It lies beside the package, whose own hash it would change.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Receipt {
    /// The hashes of this package.
    pub(super) own: Hashes,
    /// Those of its release, for every platform that its origin had.
    pub(super) release: Hashes,
}

/// A package's place in the cache, which no other install or prune will touch until this is dropped.
pub(super) struct LockedEntry {
    folder: PathBuf,
    /// An empty folder to work in.
    pub(super) scratch: PathBuf,
    _lock: fs::File,
}

impl ProviderCache {
    /// The cache in this folder, which need not exist.
    pub fn new(folder: impl Into<PathBuf>) -> ProviderCache {
        ProviderCache(folder.into())
    }

    /// Its folder.
    pub fn root(&self) -> &Path {
        &self.0
    }

    /// Every package that it holds, for any platform, in order. Files that are no provider's are passed over.
    pub fn list(&self) -> Vec<Cached> {
        let deeper = |paths: Vec<String>, _| -> Vec<String> {
            let below = |path: &String| {
                names(&self.0.join(path))
                    .iter()
                    .map(|name| format!("{path}/{name}"))
                    .collect()
            };
            paths.iter().flat_map::<Vec<_>, _>(below).collect()
        };
        let package = |path: &String| {
            let (release, platform) = path.trim_end_matches(".partial").rsplit_once('/')?;
            let (address, version) = release.rsplit_once('/')?;
            let (host, rest) = address.split_once('/')?;
            let host = host.replace(folders::PORT_MARK, ":");
            Some(Package::new(
                format!("{host}/{rest}").parse().ok()?,
                version.parse().ok()?,
                platform.parse().ok()?,
            ))
        };
        let packages: BTreeSet<_> = (0..4).fold(names(&self.0), deeper).iter().filter_map(package).collect();
        let cached = |package: Package| {
            let (folder, complete) = (self.folder(&package), self.binary(&package).is_some());
            let partial = folder.with_extension("partial");
            (complete || partial.is_dir()).then(|| Cached {
                package,
                size: size(&folder) + size(&partial),
                complete,
            })
        };
        packages.into_iter().filter_map(cached).collect()
    }

    /// Removes a package, once any install of it has ended. Of a package that is a link, only the link goes.
    pub fn remove(&self, package: &Package) -> Result<()> {
        let remove = || -> Outcome<()> {
            let release = folders::of_provider(&self.0, &package.address).join(package.version.to_string());
            let real = fs::canonicalize(release)?;
            if !real.starts_with(fs::canonicalize(&self.0)?) {
                Err(format!(
                    "a link leads out of the cache, to {}; remove it there if you mean to",
                    dunce::simplified(&real).display()
                ))?;
            }
            let entry = self.lock(package, || {})?;
            if self.binary(package).is_some() {
                entry.remove_package()?;
            }
            Ok(())
        };
        remove().map_err(|reason| Error::Source(format!("cannot remove {package}: {reason}")))
    }

    pub(super) fn folder(&self, package: &Package) -> PathBuf {
        folders::of_provider(&self.0, &package.address)
            .join(package.version.to_string())
            .join(package.platform.to_string())
    }

    pub(super) fn binary(&self, package: &Package) -> Option<PathBuf> {
        folders::binary(&self.folder(package), &package.address)
    }

    /// The releases that can run on this machine.
    pub(super) fn versions(&self, address: &Address) -> BTreeSet<Version> {
        let named = names(&folders::of_provider(&self.0, address))
            .into_iter()
            .filter_map(|name| name.parse().ok());
        let package = |version: &Version| Package::new(address.clone(), version.clone(), Platform::current());
        named
            .filter(|version| self.binary(&package(version)).is_some())
            .collect()
    }

    /// It is empty for a package that another program put here.
    pub(super) fn receipt(&self, package: &Package) -> Receipt {
        let file = fs::read(self.folder(package).with_extension("hashes")).unwrap_or_default();
        serde_json::from_slice(&file).unwrap_or_default()
    }

    /// Calls `waiting` once if another process holds the lock.
    pub(super) fn lock(&self, package: &Package, waiting: impl FnOnce()) -> Outcome<LockedEntry> {
        let folder = self.folder(package);
        let unwritable = |error| format!("{error}; the provider cache must be writable");
        fs::create_dir_all(folder.parent().unwrap_or(&self.0)).map_err(unwritable)?;
        // The file is never removed, or two processes could each lock one of their own.
        let path = folder.with_extension("lock");
        // Windows locks no file that is open only to append.
        let lock = fs::OpenOptions::new()
            .create(true)
            .truncate(false)
            .write(true)
            .open(&path)
            .map_err(unwritable)?;
        let (start, mut waiting) = (Instant::now(), Some(waiting));
        loop {
            match lock.file().try_lock() {
                Ok(()) => break,
                Err(TryLockError::WouldBlock) if start.elapsed() < MAX_WAIT => waiting.take().map_or((), |say| say()),
                Err(TryLockError::WouldBlock) => Err(format!(
                    "another process has held {} for an hour; end that process",
                    path.display()
                ))?,
                Err(TryLockError::Error(error)) => Err(format!(
                    "cannot lock {}: {error}; keep the cache on a local disk",
                    path.display()
                ))?,
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        let scratch = folder.with_extension("partial");
        unless_absent(fs::remove_dir_all(&scratch))?;
        fs::create_dir(&scratch)?;
        Ok(LockedEntry {
            folder,
            scratch,
            _lock: lock,
        })
    }
}

impl LockedEntry {
    /// Makes `unpacked`, a folder within the scratch folder, the package.
    pub(super) fn fill(&self, unpacked: &Path, receipt: &Receipt) -> Outcome<()> {
        self.remove_package()?;
        fs::write(self.folder.with_extension("hashes"), serde_json::to_vec(receipt)?)?;
        Ok(rename(unpacked, &self.folder)?)
    }

    fn remove_package(&self) -> io::Result<()> {
        unless_absent(rename(&self.folder, self.scratch.join("old")))?;
        // If the record of hashes cannot be removed, its stamp keeps it from being used for other files.
        _ = fs::remove_file(self.folder.with_extension("checked"));
        unless_absent(fs::remove_file(self.folder.with_extension("hashes")))
    }
}

impl Drop for LockedEntry {
    fn drop(&mut self) {
        // What stays is removed by the next holder of the lock.
        _ = fs::remove_dir_all(&self.scratch);
    }
}

pub(super) fn unless_absent(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| {
        if error.kind() == io::ErrorKind::NotFound {
            Ok(())
        } else {
            Err(error)
        }
    })
}

/// What removing `path` would free: links are not followed.
pub(super) fn size(path: &Path) -> u64 {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => names(path).iter().map(|name| size(&path.join(name))).sum(),
        metadata => metadata.map_or(0, |metadata| metadata.len()),
    }
}

#[test]
fn a_package_from_a_host_with_a_port_is_installed_listed_and_removed() {
    let root = tempfile::tempdir().unwrap();
    let cache = ProviderCache::new(root.path());
    let address = "example.test:8443/our_team/thing".parse().unwrap();
    let package = Package::new(address, Version::new(1, 0, 0), Platform::current());

    let entry = cache.lock(&package, || {}).unwrap();
    let unpacked = entry.scratch.join("package");
    fs::create_dir(&unpacked).unwrap();
    fs::write(unpacked.join("terraform-provider-thing.exe"), "").unwrap();
    entry.fill(&unpacked, &Receipt::default()).unwrap();
    drop(entry);

    let listed: Vec<_> = cache.list().into_iter().map(|cached| cached.package).collect();
    assert_eq!(listed, std::slice::from_ref(&package));
    cache.remove(&package).unwrap();
    assert!(cache.list().is_empty());
}
