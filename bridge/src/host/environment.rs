//! Environment variables, and the folders that they name.

use std::path::PathBuf;

use causeway_shim::{DocsCache, ProviderCache, SchemaCache};

/// An environment variable. An empty one is unset.
pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Where Pulumi keeps its plugins.
pub(crate) fn pulumi_home() -> Option<PathBuf> {
    variable("PULUMI_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(account_home()?.join(".pulumi")))
}

/// Pulumi goes by the user database, which `HOME` need not agree with, as in some containers.
fn account_home() -> Option<PathBuf> {
    #[cfg(unix)]
    if let Ok(Some(user)) = nix::unistd::User::from_uid(nix::unistd::Uid::current()) {
        return Some(user.dir);
    }
    std::env::home_dir()
}

/// A folder of our own in Pulumi's home.
pub(crate) fn own_folder(name: &str) -> Option<PathBuf> {
    Some(pulumi_home()?.join("causeway").join(name))
}

pub(crate) fn schema_cache() -> Option<SchemaCache> {
    own_folder("schemas").map(SchemaCache::new)
}

pub(crate) fn docs_cache() -> Option<DocsCache> {
    own_folder("docs").map(DocsCache::new)
}

/// The provider cache, which we share with the Go bridge.
pub(crate) fn provider_cache() -> Result<ProviderCache, &'static str> {
    let folder = variable("PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR").map(PathBuf::from);
    let folder = folder.or_else(|| Some(pulumi_home()?.join("dynamic_tf_plugins")));
    folder
        .map(ProviderCache::new)
        .ok_or("there is no home folder; set PULUMI_HOME")
}
