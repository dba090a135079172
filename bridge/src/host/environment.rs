//! Environment variables, and the folders that they name.

use std::path::PathBuf;

use causeway_shim::ProviderCache;

use crate::error::Result;

/// An environment variable. An empty one is unset.
pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Where Pulumi keeps its plugins.
pub(crate) fn pulumi_home() -> Option<PathBuf> {
    variable("PULUMI_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".pulumi")))
}

/// The provider cache, which we share with the Go bridge.
pub(crate) fn provider_cache() -> Result<ProviderCache, &'static str> {
    let folder = variable("PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR").map(PathBuf::from);
    let folder = folder.or_else(|| Some(pulumi_home()?.join("dynamic_tf_plugins")));
    folder
        .map(ProviderCache::new)
        .ok_or("there is no home folder; set PULUMI_HOME")
}
