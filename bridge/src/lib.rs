//! Runs any Terraform or OpenTofu provider under Pulumi.
//!
//! This crate holds the plugin `pulumi-resource-causeway` and the command `causeway`. As a library it makes the plugin
//! of one named package, whose `main` is a call to [`serve`]:
//!
//! ```no_run
//! use causeway::{ProviderInfo, manifest::{self, Manifest}};
//!
//! fn main() -> Result<std::process::ExitCode, manifest::Error> {
//!     let mut manifest = Manifest::default();
//!     manifest.provider.source = Some("hashicorp/random".into());
//!     manifest.provider.version = Some("3.9.0".into());
//!     manifest.resources.entry("random_pet".into()).or_default().name = Some("RandomPet".into());
//!     Ok(causeway::serve(ProviderInfo::new(manifest)?))
//! }
//! ```
//!
//! [`ProviderInfo::from_manifest`] reads the same from TOML. To drive a provider with no Pulumi, use `causeway-shim`.

#![warn(missing_docs)]

mod asset;
mod audit;
mod commands;
mod conversion;
mod convert;
mod diff;
mod error;
mod footprint;
#[cfg(fuzzing)]
pub mod fuzzing;
mod info;
pub mod manifest;
mod mapping;
mod moving;
mod names;
mod naming;
mod package;
mod path;
mod project;
mod property;
mod provider;
mod record;
mod schemas;
mod secrets;

use std::path::PathBuf;

pub use {commands::plugin::serve, info::ProviderInfo};

// For this crate's own binaries.
#[doc(hidden)]
pub use commands::{main as command_main, plugin::main as plugin_main};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Where Pulumi keeps its plugins.
fn pulumi_home() -> Option<PathBuf> {
    variable("PULUMI_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".pulumi")))
}

/// The provider cache, which we share with the Go bridge.
fn provider_cache() -> Result<causeway_shim::ProviderCache, &'static str> {
    let folder = variable("PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR").map(PathBuf::from);
    let folder = folder.or_else(|| Some(pulumi_home()?.join("dynamic_tf_plugins")));
    folder
        .map(causeway_shim::ProviderCache::new)
        .ok_or("there is no home folder; set PULUMI_HOME")
}

/// An environment variable. An empty one is unset.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
