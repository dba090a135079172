//! From a package's arguments or parameter to a provider that can be started, downloaded if need be.

mod pins;

use std::sync::Arc;

use causeway_proto::pulumi::log_request::Severity;
use causeway_shim::{Address, Constraint, Installer, Launch, Notice, Package, Platform};
use semver::Version;
use tokio::sync::mpsc;

use super::engine::Engine;
use crate::{
    error::{Error, Result},
    info::{ProviderInfo, Source},
    project::Project,
    provider_cache, pulumi_home, variable,
};

/// Which package is meant.
pub(super) enum Wanted {
    /// What follows the plugin's name in `pulumi package add`.
    Typed(Vec<String>),
    Known(Box<ProviderInfo>),
}

pub(super) async fn provider(wanted: Wanted, engine: &Arc<Engine>) -> Result<(ProviderInfo, Launch)> {
    let ((notices, mut heard), (answer, answered)) = (mpsc::unbounded_channel(), tokio::sync::oneshot::channel());
    // Not the runtime's own blocking pool, which would keep the plugin alive until a download ended.
    std::thread::Builder::new()
        .spawn(move || _ = answer.send(find(wanted, move |notice| _ = notices.send(notice))))
        .map_err(|error| Error::new(format!("cannot start a thread: {error}")))?;
    while let Some(notice) = heard.recv().await {
        match notice {
            Notice::Progress(text) => engine.log(Severity::Info, "", text).await,
            Notice::Warning(text) => engine.log(Severity::Warning, "", text).await,
        }
    }
    answered
        .await
        .map_err(|_| Error::new("Causeway failed to get the provider through a bug of its own; please report it"))?
}

fn find(wanted: Wanted, notify: impl Fn(Notice) + Clone + Send + 'static) -> Result<(ProviderInfo, Launch)> {
    // A local binary needs no home folder.
    let installer = provider_cache().map(|cache| {
        let installer = Installer::new(cache, notify.clone());
        match pulumi_home() {
            Some(home) => installer.remembering_in(home.join("causeway").join("checked")),
            None => installer,
        }
    });
    let installer = || installer.as_ref().map_err(|reason| Error::new(*reason));
    let (is_added, mut pins) = (matches!(wanted, Wanted::Typed(_)), Vec::new());
    // Pulumi records a manifest's path as typed, and `pulumi install` reads it from the project.
    let project = Project::current();
    let above = project.as_ref().map(|project| project.folder().to_owned());
    let folder = above
        .filter(|above| std::env::current_dir().is_ok_and(|here| here != *above))
        .unwrap_or_default();
    let mut info = match wanted {
        Wanted::Typed(words) => ProviderInfo::from_arguments_in(&folder, &words, |address, wanted| {
            let constraint: Constraint = wanted.map(str::parse).transpose()?.unwrap_or_default();
            let pinned = project
                .as_ref()
                .map(|project| pins::release(project, address, &constraint));
            match pinned.transpose()?.flatten() {
                Some(pinned) => {
                    pins = pinned.hashes;
                    Ok(pinned.version)
                }
                None => choose(installer()?, address, &constraint),
            }
        })?,
        Wanted::Known(info) => *info,
    };
    // A manifest's own pins are not to be widened.
    if info.hashes.is_empty() {
        info.hashes = pins;
    }
    let launch = match &info.source {
        Source::Local { path } => reattach_type(info.source.release().0)?.unwrap_or_else(|| Launch::binary(path)),
        Source::Remote { url, version } => {
            let address: Address = url.parse()?;
            if let Some(launch) = reattach(&address)? {
                launch
            } else if let Some(binary) = installer()?.dev_override(&address)? {
                let path = binary.display();
                notify(Notice::Warning(format!(
                    "{address} is {path}, as the CLI config's `dev_overrides` says"
                )));
                Launch::binary(binary)
            } else {
                let damaged = |_| {
                    Error::new(format!(
                        "the stored version of {address} is damaged; add the package again"
                    ))
                };
                let package = Package::new(address.clone(), version.parse().map_err(damaged)?, Platform::current());
                let mut installed = installer()?.install(&package, &info.hashes)?;
                if is_added && info.hashes.is_empty() && !installed.hashes.is_empty() {
                    info.hashes = installed.hashes;
                    // They are those of an earlier download, which another program may have replaced since.
                    installed = installer()?.install(&package, &info.hashes)?;
                }
                Launch::binary(installed.binary)
            }
        }
    };
    Ok((info, launch))
}

fn choose(installer: &Installer, address: &Address, constraint: &Constraint) -> Result<Version> {
    if reattach(address)?.is_none() && installer.dev_override(address)?.is_none() {
        return Ok(installer.choose(address, constraint)?);
    }
    // A provider under development need not have been released, so no registry is asked.
    let cached = installer.cached(address, constraint);
    Ok(cached
        .or_else(|| constraint.to_string().parse().ok())
        .unwrap_or(Version::new(0, 0, 0)))
}

fn reattach(address: &Address) -> Result<Option<Launch>> {
    Ok(variable("TF_REATTACH_PROVIDERS")
        .map(|providers| Launch::reattach(&providers, address))
        .transpose()?
        .flatten())
}

/// A binary has no address, so any provider of its type stands for it.
fn reattach_type(name: &str) -> Result<Option<Launch>> {
    let providers = variable("TF_REATTACH_PROVIDERS").and_then(|text| serde_json::from_str(&text).ok());
    let providers: serde_json::Map<_, _> = providers.unwrap_or_default();
    let mut addresses = providers
        .keys()
        .map(String::as_str)
        .chain([name])
        .filter_map(|key| key.parse::<Address>().ok());
    addresses
        .find(|address| address.name == name)
        .map_or(Ok(None), |address| reattach(&address))
}
