//! Runs any Terraform or OpenTofu provider under Pulumi.
//!
//! This crate holds the plugin `pulumi-resource-causeway` and the command `causeway`. To drive a provider from Rust,
//! use `causeway-shim`.

mod asset;
mod commands;
mod conversion;
mod convert;
mod diff;
mod error;
#[cfg(fuzzing)]
pub mod fuzzing;
mod info;
mod mapping;
mod naming;
mod package;
mod path;
mod property;
mod provider;
mod record;
mod secrets;

use std::path::PathBuf;

// For this crate's own binaries.
#[doc(hidden)]
pub use {commands::main as command_main, provider::main as plugin_main};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Where Pulumi keeps its plugins.
fn pulumi_home() -> Option<PathBuf> {
    variable("PULUMI_HOME").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".pulumi")))
}

/// An environment variable. An empty one is unset.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
