//! Runs any Terraform or OpenTofu provider under Pulumi.
//!
//! This crate makes the plugin of one named package, whose `main` is a call to [`serve`]. To drive a provider with no
//! Pulumi, use `causeway-shim`.
//!
//! The feature `cli` is the code of the `causeway` command, which a plugin does not need.

#![warn(missing_docs)]
// The build with the command finds what is unused. Without it, so is all that only the command calls.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
mod cli;
mod error;
mod footprint;
#[cfg(fuzzing)]
pub mod fuzzing;
mod generate;
mod go_bridge;
mod host;
#[cfg(feature = "cli")]
mod migrate;
mod model;
mod ops;
mod pages;
mod plugin;
mod published;
mod pulumi;
mod secrets;
mod server;
mod session;
mod shape;
mod spec;
mod state;
mod steps;
#[cfg(test)]
mod testing;
mod text;
mod values;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as command_main;
#[doc(hidden)]
pub use plugin::main as plugin_main;
pub use plugin::serve;
pub use spec::{ProviderInfo, hooks, manifest};

const VERSION: &str = env!("CARGO_PKG_VERSION");
