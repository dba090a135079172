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
//!
//! The default feature `cli` is the `causeway` command, which a plugin does not need.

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
mod plugin;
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
pub use spec::{ProviderInfo, manifest};

const VERSION: &str = env!("CARGO_PKG_VERSION");
