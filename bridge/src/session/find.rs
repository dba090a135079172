//! From a package's arguments or parameter to a provider that can be started, downloaded if need be.

use std::{path::PathBuf, sync::Arc};

use causeway_shim::{Address, Installer, Launch, Notice, Package, Platform};
use semver::Version;
use tokio::sync::{mpsc, oneshot};

use super::reporter::{Reporter, Severity};
use crate::{
    error::{Error, Result},
    host::{Project, TypedPackage, own_folder, pins, provider_cache, variable},
    pulumi::Urn,
    spec::{Flags, PackageSpec, Source, WantedRelease, WantedSource},
};

/// Each lists providers that someone else runs: the Go bridge's variable, and Terraform's.
const REATTACH_VARIABLES: [&str; 2] = ["PULUMI_BRIDGE_REATTACH_PROVIDERS", "TF_REATTACH_PROVIDERS"];

/// Which package is meant.
pub(crate) enum WantedPackage {
    /// What follows the plugin's name in `pulumi package add`.
    Typed(Vec<String>),
    /// The same, read already.
    Read(Box<TypedPackage>),
    Known(Box<PackageSpec>),
}

pub(crate) struct FoundPackage {
    pub(crate) spec: PackageSpec,
    /// Those of a package that is being added.
    pub(crate) flags: Option<Flags>,
    pub(crate) launch: Launch,
}

pub(crate) async fn package(wanted: WantedPackage, reporter: &Arc<Reporter>) -> Result<FoundPackage> {
    let (notices, mut heard) = mpsc::unbounded_channel();
    let (answer, answered) = oneshot::channel();
    // Not the runtime's own blocking pool, which would keep the plugin alive until a download ended.
    std::thread::Builder::new()
        .spawn(move || _ = answer.send(Finder::new(notices).find(wanted)))
        .map_err(|error| Error::new(format!("cannot start a thread: {error}")))?;
    while let Some(notice) = heard.recv().await {
        match notice {
            Notice::Progress(text) => reporter.show(Severity::Info, &Urn::default(), text).await,
            Notice::Warning(text) => reporter.show(Severity::Warning, &Urn::default(), text).await,
        }
    }
    let bug = "Causeway failed to get the provider through a bug of its own; please report it";
    answered.await.map_err(|_| Error::new(bug))?
}

struct Finder {
    /// A local binary needs no home folder, so the lack of one fails only what asks for this.
    installer: Result<Installer>,
    notices: mpsc::UnboundedSender<Notice>,
}

impl Finder {
    fn new(notices: mpsc::UnboundedSender<Notice>) -> Finder {
        let sender = notices.clone();
        let installer = provider_cache().map_err(Error::new).map(|cache| {
            let installer = Installer::new(cache, move |notice| _ = sender.send(notice));
            match own_folder("checked") {
                Some(folder) => installer.remembering_in(folder),
                None => installer,
            }
        });
        Finder { installer, notices }
    }

    fn installer(&self) -> Result<&Installer> {
        self.installer.as_ref().map_err(Error::clone)
    }

    fn find(self, wanted: WantedPackage) -> Result<FoundPackage> {
        let (mut spec, flags) = match wanted {
            WantedPackage::Known(spec) => (*spec, None),
            WantedPackage::Typed(words) => {
                let typed = TypedPackage::read(&words, &manifest_folder(Project::current().as_ref()))?;
                return self.find(WantedPackage::Read(Box::new(typed)));
            }
            WantedPackage::Read(typed) => {
                let flags = typed.flags.clone();
                (self.resolve(*typed, Project::current().as_ref())?, Some(flags))
            }
        };
        let launch = match spec.source.clone() {
            Source::Local { path } => {
                reattach_type(spec.source.provider_type())?.unwrap_or_else(|| Launch::binary(path))
            }
            Source::Remote { url, version } => {
                self.release(&url.parse()?, &version, &mut spec.hashes, flags.is_some())?
            }
        };
        Ok(FoundPackage { spec, flags, launch })
    }

    /// Chooses a release: the one that the project's SDK pins, or else the newest that fits.
    fn resolve(&self, typed: TypedPackage, project: Option<&Project>) -> Result<PackageSpec> {
        let TypedPackage {
            flags,
            manifest,
            source,
        } = typed;
        let wanted = match source {
            WantedSource::Binary(path) => return flags.to_spec(Source::Local { path }, manifest),
            WantedSource::Registry(wanted) => wanted,
        };
        let pinned = project
            .map(|project| pins::release(project, &wanted))
            .transpose()?
            .flatten();
        let Some(pinned) = pinned else {
            return flags.to_spec(wanted.at(&self.newest(&wanted)?), manifest);
        };
        let mut spec = flags.to_spec(wanted.at(&pinned.version), manifest)?;
        // A manifest's own pins are not to be widened.
        if spec.hashes.is_empty() {
            spec.hashes = pinned.hashes;
        }
        Ok(spec)
    }

    fn newest(&self, WantedRelease { address, constraint }: &WantedRelease) -> Result<Version> {
        let installer = self.installer()?;
        if reattach(address)?.is_none() && installer.dev_override(address)?.is_none() {
            return Ok(installer.choose(address, constraint)?);
        }
        // A provider under development need not have been released, so no registry is asked.
        let cached = installer.cached(address, constraint);
        Ok(cached
            .or_else(|| constraint.to_string().parse().ok())
            .unwrap_or(Version::new(0, 0, 0)))
    }

    /// Gets a release. A package that `is_added` with no `hashes` is given those of the download.
    fn release(&self, address: &Address, version: &str, hashes: &mut Vec<String>, is_added: bool) -> Result<Launch> {
        if let Some(launch) = reattach(address)? {
            return Ok(launch);
        }
        let installer = self.installer()?;
        if let Some(binary) = installer.dev_override(address)? {
            let warning = format!(
                "{address} is {}, as the CLI config's `dev_overrides` says",
                binary.display()
            );
            _ = self.notices.send(Notice::Warning(warning));
            return Ok(Launch::binary(binary));
        }
        let damaged = |_| {
            Error::new(format!(
                "the stored version of {address} is damaged; add the package again"
            ))
        };
        let package = Package::new(address.clone(), version.parse().map_err(damaged)?, Platform::current());
        let mut installed = installer.install(&package, hashes)?;
        if is_added && hashes.is_empty() && !installed.hashes.is_empty() {
            *hashes = installed.hashes;
            // They are those of an earlier download, which another program may have replaced since.
            installed = installer.install(&package, hashes)?;
        }
        Ok(Launch::installed(installed))
    }
}

/// Pulumi records a manifest's path as typed, and `pulumi install` reads it from the project. In the project's own
/// folder this is empty, so that messages give the path as typed.
fn manifest_folder(project: Option<&Project>) -> PathBuf {
    let folder = project.map(|project| project.folder().to_owned());
    folder
        .filter(|folder| std::env::current_dir().is_ok_and(|here| here != *folder))
        .unwrap_or_default()
}

fn reattach(address: &Address) -> Result<Option<Launch>> {
    for name in REATTACH_VARIABLES {
        let Some(providers) = variable(name) else { continue };
        let launch = Launch::reattach(&providers, address).map_err(|error| Error::new(format!("{name}: {error}")))?;
        if launch.is_some() {
            return Ok(launch);
        }
    }
    Ok(None)
}

/// A binary has no address, so any provider of its type stands for it.
fn reattach_type(name: &str) -> Result<Option<Launch>> {
    let listed = |name| serde_json::from_str::<serde_json::Map<_, _>>(&variable(name)?).ok();
    let providers: Vec<_> = REATTACH_VARIABLES.into_iter().filter_map(listed).flatten().collect();
    let mut addresses = providers
        .iter()
        .map(|(address, _)| address.as_str())
        .chain([name])
        .filter_map(|key| key.parse::<Address>().ok());
    addresses
        .find(|address| address.name == name)
        .map_or(Ok(None), |address| reattach(&address))
}
