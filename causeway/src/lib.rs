//! Runs any Terraform or OpenTofu provider under Pulumi.
//!
//! This crate holds the plugin `pulumi-resource-causeway` and the command `causeway`. As a library it makes the plugin
//! of one named package, whose `main` is a call to [`serve`]. To drive a provider with no Pulumi, use `causeway-shim`.
//!
//! The default feature `cli` is the `causeway` command, which a plugin does not need.

#[doc(inline)]
pub use causeway_bridge::{ProviderInfo, hooks, manifest, serve};
