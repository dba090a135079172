//! Finding a provider's binary, and passing its log on.

use std::{io::Write, path::PathBuf, sync::Arc};

use causeway_proto::pulumi::log_request::Severity;
use causeway_shim::{Address, Constraint, Launch, LogLevel, ProviderCache};
use semver::Version;

use super::engine::Engine;
use crate::{
    error::{Error, Result},
    info::Source,
    pulumi_home, variable,
};

/// The newest release in the cache that fits. A provider that someone runs in a debugger need not be there.
pub(super) fn choose_version(address: &Address, constraint: Option<&str>) -> Result<Version> {
    let allowed: Constraint = constraint.map(str::parse).transpose()?.unwrap_or_default();
    match cache()?.versions(address).into_iter().find(|(version, _)| allowed.allows(version)) {
        Some((version, _)) => Ok(version),
        None if reattach(address)?.is_some() => {
            Ok(constraint.and_then(|c| c.parse().ok()).unwrap_or(Version::new(0, 0, 0)))
        }
        None => Err(not_cached(address, constraint)?),
    }
}

/// How to run a provider.
pub(super) fn launch(source: &Source, engine: &Arc<Engine>) -> Result<Launch> {
    let launch = match source {
        Source::Local { path } => reattach_type(source.release().0)?.unwrap_or_else(|| Launch::binary(path)),
        Source::Remote { url, version } => {
            let address = url.parse()?;
            let cached = cache()?.versions(&address).into_iter().find(|(cached, _)| cached.to_string() == *version);
            match reattach(&address)?.or(cached.map(|(_, binary)| Launch::binary(binary))) {
                Some(launch) => launch,
                None => return Err(not_cached(&address, Some(version))?),
            }
        }
    };
    let level = variable("TF_LOG_PROVIDER").or_else(|| variable("TF_LOG"));
    let Some(level) = level.filter(|level| !level.eq_ignore_ascii_case("off")) else { return Ok(launch) };
    // As in Terraform, any other word means everything.
    let (level, sink) = (level.parse().unwrap_or(LogLevel::Trace), sink(engine)?);
    Ok(launch.log(move |of_line, line| {
        if of_line >= level {
            sink(format!("[{}] {line}", format!("{of_line:?}").to_uppercase()));
        }
    }))
}

/// Where log lines go: to `TF_LOG_PATH`, or else to the engine.
fn sink(engine: &Arc<Engine>) -> Result<Box<dyn Fn(String) + Send + Sync>> {
    if let Some(path) = variable("TF_LOG_PATH") {
        let mut options = std::fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let unusable =
            |error| Error::new(format!("cannot write to TF_LOG_PATH ({path}): {error}; correct or unset it"));
        let file = options.create(true).append(true).open(&path).map_err(unusable)?;
        return Ok(Box::new(move |line| _ = (&file).write_all((line + "\n").as_bytes())));
    }
    // Lines that come faster than the engine takes them are dropped, so that the provider never waits.
    let ((lines, mut queue), engine) = (tokio::sync::mpsc::channel(1024), engine.clone());
    tokio::spawn(async move {
        while let Some(line) = queue.recv().await {
            engine.log(Severity::Info, "", line).await;
        }
    });
    Ok(Box::new(move |line| _ = lines.try_send(line)))
}

fn reattach(address: &Address) -> Result<Option<Launch>> {
    Ok(variable("TF_REATTACH_PROVIDERS").map(|providers| Launch::reattach(&providers, address)).transpose()?.flatten())
}

/// A binary has no address, so any provider of its type stands for it.
fn reattach_type(name: &str) -> Result<Option<Launch>> {
    let providers = variable("TF_REATTACH_PROVIDERS").and_then(|text| serde_json::from_str(&text).ok());
    let providers: serde_json::Map<_, _> = providers.unwrap_or_default();
    let mut addresses =
        providers.keys().map(String::as_str).chain([name]).filter_map(|key| key.parse::<Address>().ok());
    addresses.find(|address| address.name == name).map_or(Ok(None), |address| reattach(&address))
}

fn cache() -> Result<ProviderCache> {
    let folder = variable("PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR").map(PathBuf::from);
    let folder = folder.or_else(|| Some(pulumi_home()?.join("dynamic_tf_plugins")));
    folder.map(ProviderCache::new).ok_or_else(|| Error::new("there is no home folder; set PULUMI_HOME"))
}

fn not_cached(address: &Address, wanted: Option<&str>) -> Result<Error> {
    let cache = cache()?;
    let held: Vec<_> = cache.versions(address).iter().map(|(version, _)| version.to_string()).collect();
    let held = if held.is_empty() { String::new() } else { format!(", which has only {}", held.join(", ")) };
    let folder = cache.folder(address, wanted.filter(|wanted| wanted.parse::<Version>().is_ok()).unwrap_or("VERSION"));
    Ok(Error::new(format!(
        "{address}{} is not in the provider cache{held}; unpack the provider's archive into {}, or give the path of \
         its binary, starting with ./ or /",
        wanted.map(|wanted| format!(" {wanted}")).unwrap_or_default(),
        folder.display(),
    )))
}
