//! Bringing a package from its origin into the cache or a mirror, checked on the way.

use std::path::{Path, PathBuf};

use fs_err as fs;
use semver::Version;
use tracing::debug;

use super::{
    Notice, Outcome,
    address::{Address, Constraint, DEFAULT_HOST, Package},
    cache::{ProviderCache, Receipt},
    config::Origin,
    contents::{Contents, Hashes, archive_hash},
    file_hashes::FileHashes,
    folders, mirror,
    offer::{Location, Offer},
    origins::Origins,
    renaming::rename,
    settings,
    text::{is_hash, printable},
};
use crate::error::{Error, Result};

/// A release has two for each of a dozen platforms. All are stored with every stack.
const MAX_HASHES: usize = 200;

/// Gets providers from the registries and mirrors that the user's `.tofurc` or `.terraformrc` allows.
///
/// Its methods block, so async code must call them, and drop it, on another thread. *Pins* are hashes from an earlier
/// install, spelt as in `.terraform.lock.hcl`; if there are any, a package must have one of them.
pub struct Installer {
    cache: ProviderCache,
    origins: Origins,
    /// Where to record the hashes of packages if the cache is read-only.
    fallback_folder: Option<PathBuf>,
}

/// Whether the cache has a copy of a package, and whether that has one of the pinned hashes.
enum CacheStatus {
    Absent,
    /// It has one of them, or there are none.
    Matching,
    /// It has none of them.
    Mismatched,
    /// Its files have none of them, and nothing tells which archive they came from.
    Unverifiable,
}

/// A provider that is ready to run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Installed {
    /// Its binary.
    pub binary: PathBuf,
    /// The hashes to pin: its release's, for each platform that its origin had. None if another program cached it.
    pub hashes: Vec<String>,
    pub(crate) package: Package,
    /// The `h1:` hash of its files, if they have been read since they last changed.
    pub(crate) files_hash: Option<String>,
}

/// A package that has passed its checks.
struct Fetched {
    /// Its archive, or the folder that it was copied from.
    source: PathBuf,
    contents: Contents,
    receipt: Receipt,
}

impl Installer {
    /// Reads the CLI config. A fault in it is an error only for a provider that the cache lacks.
    pub fn new(cache: ProviderCache, notify: impl Fn(Notice) + Send + 'static) -> Installer {
        Installer {
            cache,
            origins: Origins::new(Box::new(notify)),
            fallback_folder: None,
        }
    }

    /// Names a folder in which to remember the packages that have been checked, for a cache that is read-only.
    #[must_use]
    pub fn remembering_in(self, folder: impl Into<PathBuf>) -> Installer {
        Installer {
            fallback_folder: Some(folder.into()),
            ..self
        }
    }

    /// The binary that the CLI config's `dev_overrides` puts in place of every release of a provider, if it does.
    pub fn dev_override(&self, address: &Address) -> Result<Option<PathBuf>> {
        let Some(folder) = self
            .origins
            .config()
            .ok()
            .and_then(|config| config.dev_overrides.get(address))
        else {
            return Ok(None);
        };
        folders::binary(folder, address).map(Some).ok_or_else(|| {
            let (folder, name) = (folder.display(), &address.name);
            Error::Source(format!(
                "the CLI config's `dev_overrides` sends {address} to {folder}, which has no terraform-provider-{name}; \
                 build it there, or remove the override"
            ))
        })
    }

    /// Whether the CLI config lets a provider come straight from the OpenTofu registry, and not only from mirrors.
    pub fn asks_default_registry(&self, address: &Address) -> bool {
        let is_direct = |config| settings::origins(config, address).contains(&Origin::Registry);
        address.host == DEFAULT_HOST && self.origins.config().is_ok_and(is_direct)
    }

    /// The newest release in the cache that fits, and runs on this machine.
    pub fn cached(&self, address: &Address, constraint: &Constraint) -> Option<Version> {
        self.cache
            .versions(address)
            .into_iter()
            .rfind(|version| constraint.allows(version))
    }

    /// The [cached](Self::cached) release, with no network call; or else the newest that fits of any origin's.
    pub fn choose(&self, address: &Address, constraint: &Constraint) -> Result<Version> {
        self.cached(address, constraint)
            .map_or_else(|| self.origins.newest(address, constraint), Ok)
            .map_err(|reason| {
                Error::Source(format!(
                    "cannot find {}: {reason}",
                    format!("{address} {constraint}").trim_end()
                ))
            })
    }

    /// Puts a package in the cache. One that is there needs no network call, unless its pins cannot be checked.
    pub fn install(&self, package: &Package, pins: &[String]) -> Result<Installed> {
        let pins = pins.iter().cloned().collect();
        let install = || -> Outcome<Installed> {
            let root = self.cache.root().display();
            match self.cache_status(package, &pins) {
                CacheStatus::Absent => self.fill_cache(package, &pins)?,
                CacheStatus::Unverifiable => self.fill_cache(package, &pins).map_err(|reason| {
                    format!("the copy in {root} cannot be shown to be the pinned one, nor be fetched anew: {reason}")
                })?,
                CacheStatus::Matching | CacheStatus::Mismatched => {
                    debug!(%package, "provider cache hit");
                    if let Err(reason) = self.origins.config() {
                        (self.origins.notify)(Notice::Warning(reason.to_string()));
                    }
                }
            }
            // Another project may have fetched it, with other pins or none.
            if matches!(
                self.cache_status(package, &pins),
                CacheStatus::Mismatched | CacheStatus::Unverifiable
            ) {
                let remedy = "remove it with `causeway cache prune`, and it is fetched anew";
                Err(format!("the copy in {root} has none of the pinned hashes; {remedy}"))?;
            }
            let release = self.cache.receipt(package).release;
            let binary = self
                .cache
                .binary(package)
                .ok_or("it was removed from the cache meanwhile; try again")?;
            Ok(Installed {
                binary,
                hashes: release.into_iter().collect(),
                package: package.clone(),
                files_hash: self.file_hashes(package).known_hash(),
            })
        };
        install().map_err(|reason| Error::Source(format!("cannot install {package}: {reason}")))
    }

    /// Adds a package to the filesystem mirror in `root`, and returns its path there. One that is there is checked.
    pub fn mirror(&self, package: &Package, pins: &[String], root: &Path) -> Result<PathBuf> {
        let (pins, folder) = (
            pins.iter().cloned().collect(),
            folders::of_provider(root, &package.address),
        );
        let add = || -> Outcome<PathBuf> {
            fs::create_dir_all(root)?;
            let scratch = tempfile::Builder::new().prefix(".partial").tempdir_in(root)?;
            let present = mirror::folder_offer(root, package, false)?;
            let is_new = present.is_none();
            let offer = match present {
                Some(Offer {
                    location: Location::Path(path),
                    release,
                    ..
                }) if path.is_file() => Offer {
                    location: Location::Path(path),
                    expected: mirror::listed_hashes(root, package),
                    release,
                },
                Some(offer) => offer,
                None => self.origins.offer(package, false)?,
            };
            let is_unpacked = matches!(&offer.location, Location::Path(path) if path.is_dir());
            let staged = scratch.path().join("package");
            let copy = (is_new && is_unpacked).then_some(staged.as_path());
            let Fetched {
                source: mut path,
                contents,
                receipt,
            } = self.fetch(package, offer, &pins, scratch.path(), copy)?;
            if is_new {
                if is_unpacked {
                    contents.make_executable()?;
                    path = ProviderCache::new(root).folder(package);
                } else {
                    fs::hard_link(scratch.path().join("archive"), &staged)
                        .or_else(|_| fs::copy(&path, &staged).map(drop))?;
                    path = folder.join(package.archive_name());
                }
                fs::create_dir_all(path.parent().unwrap_or(root))?;
                rename(staged, &path)?;
            }
            if path == folder.join(package.archive_name()) {
                mirror::index(root, package, receipt.own, scratch.path())?;
            }
            Ok(path)
        };
        add().map_err(|reason| Error::Source(format!("cannot mirror {package}: {reason}")))
    }

    fn cache_status(&self, package: &Package, pins: &Hashes) -> CacheStatus {
        if self.cache.binary(package).is_none() {
            return CacheStatus::Absent;
        }
        if pins.is_empty() {
            return CacheStatus::Matching;
        }
        let reading = || (self.origins.notify)(Notice::Progress(format!("Checking {package} against its pins")));
        let mut own = self.file_hashes(package).hashes(&package.address, reading);
        // Only the receipt knows the archive's hash, and another program may have replaced the files that it is for.
        let receipt = self.cache.receipt(package);
        if !own.is_disjoint(&receipt.own) {
            own.extend(receipt.own);
        }
        let has_archive = |hashes: &Hashes| hashes.iter().any(|hash| hash.starts_with("zh:"));
        if has_any(&own, pins) {
            CacheStatus::Matching
        } else if own.is_empty() || has_archive(pins) && !has_archive(&own) {
            CacheStatus::Unverifiable
        } else {
            CacheStatus::Mismatched
        }
    }

    fn file_hashes(&self, package: &Package) -> FileHashes {
        FileHashes::new(self.cache.folder(package), self.fallback_folder.as_deref())
    }

    fn fill_cache(&self, package: &Package, pins: &Hashes) -> Outcome<()> {
        let shared = self.in_plugin_cache(package, pins)?;
        debug!(%package, in_plugin_cache = shared.is_some(), "provider cache miss");
        let waiting = format!("Waiting for another process that is installing {package}");
        let entry = self
            .cache
            .lock(package, || (self.origins.notify)(Notice::Progress(waiting)))?;
        if matches!(
            self.cache_status(package, pins),
            CacheStatus::Matching | CacheStatus::Mismatched
        ) {
            return Ok(());
        }
        let offer = shared.map_or_else(|| self.origins.offer(package, pins.is_empty()), Ok)?;
        let unpacked = entry.scratch.join("package");
        let fetched = self.fetch(package, offer, pins, &entry.scratch, Some(&unpacked))?;
        fetched.contents.make_executable()?;
        entry.fill(&unpacked, &fetched.receipt)?;
        self.file_hashes(package).note([fetched.contents.hash(false)].into());
        Ok(())
    }

    /// OpenTofu's cache is unsigned, so as in OpenTofu it serves only what a pin vouches for, unless told otherwise.
    fn in_plugin_cache(&self, package: &Package, pins: &Hashes) -> Outcome<Option<Offer>> {
        let Some((root, trusted)) = settings::plugin_cache(self.origins.config()?) else {
            return Ok(None);
        };
        let folder = ProviderCache::new(root).folder(package);
        let usable = if pins.is_empty() {
            trusted && folders::binary(&folder, &package.address).is_some()
        } else {
            Contents::read(&folder, &package.address, None).is_ok_and(|held| has_any(&held.hashes(), pins))
        };
        Ok(usable.then(|| Offer {
            location: Location::Path(folder),
            expected: Hashes::new(),
            release: Hashes::new(),
        }))
    }

    /// Downloads a package into `scratch` if need be, unpacks it into `copy` if given, and checks it.
    fn fetch(
        &self,
        package: &Package,
        offer: Offer,
        pins: &Hashes,
        scratch: &Path,
        copy: Option<&Path>,
    ) -> Outcome<Fetched> {
        let Offer {
            location,
            expected,
            release,
        } = offer;
        let (source, origin) = match location {
            Location::Path(path) => (path.clone(), path.display().to_string()),
            Location::Url(url) => {
                self.origins
                    .web()?
                    .download(&url, &scratch.join("archive"), &package.to_string())?;
                (scratch.join("archive"), super::client::redacted_url(&url))
            }
            Location::Blob(repository, digest) => {
                let (web, archive) = (self.origins.web()?, scratch.join("archive"));
                let mut mirror = self.origins.oci_mirror(&repository);
                mirror.download(&web, &digest, &archive, &package.to_string())?;
                (archive, format!("the archive in {repository}"))
            }
        };
        let check = |own: &Hashes, is_complete: bool| -> Outcome<()> {
            // The archive's hash alone settles it unless there is one of the files to try.
            let fails = |wanted: &Hashes| {
                !has_any(own, wanted) && (is_complete || wanted.iter().all(|hash| hash.starts_with("zh:")))
            };
            let list = |hashes: &Hashes| printable(&Vec::from_iter(hashes.iter().cloned()).join(", "));
            if fails(&expected) {
                let (own, expected) = (list(own), list(&expected));
                Err(format!(
                    "{origin} has the hash {own}, but is listed with {expected}; put the true archive there, or \
                     tell whoever serves it"
                ))?;
            } else if fails(pins) {
                Err(format!(
                    "{origin} has the hash {}, which is not among those pinned when the package was added. Either it \
                     has been altered, or this platform or form of it was not on offer then. Restore the true \
                     archive or, if you trust this one, delete the SDK in sdks/ that holds the pins and add the \
                     package again",
                    list(own)
                ))?;
            }
            Ok(())
        };
        let mut own = Hashes::new();
        if !source.is_dir() {
            own.insert(archive_hash(&source)?);
            check(&own, false)?;
        }
        let contents = Contents::read(&source, &package.address, copy)?;
        own.extend(contents.hashes());
        check(&own, true)?;
        let others = if pins.is_empty() { &release } else { pins };
        let release = others
            .iter()
            .filter(|hash| is_hash(hash))
            .take(MAX_HASHES)
            .chain(&own)
            .cloned()
            .collect();
        Ok(Fetched {
            source,
            contents,
            receipt: Receipt { own, release },
        })
    }
}

/// Whether a package has one of the `wanted` hashes, if any are wanted.
fn has_any(own: &Hashes, wanted: &Hashes) -> bool {
    wanted.is_empty() || !own.is_disjoint(wanted)
}
