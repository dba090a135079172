//! Terraform core for one resource at a time.
//!
//! [`Provider::start`] runs any Terraform or OpenTofu provider that speaks plugin protocol 5 or 6. A [`Resource`]
//! then takes one object through its life, making the calls that core makes, with the values that core would send.
//! An [`Installer`] gets the provider from a registry or mirror. Nothing here knows of Pulumi.
//!
//! Calls, processes, caches and downloads are reported as [`tracing`] events at debug level. An event holds only
//! names, counts, durations and status codes: never a value, a provider's text, a token or more of a URL than its host.

#![warn(missing_docs)]

mod acquire;
mod call_span;
mod catalog;
mod client;
mod codec;
mod error;
#[cfg(fuzzing)]
pub mod fuzzing;
mod lifecycle;
#[cfg(test)]
mod notation;
mod plan;
mod plugin;
mod schema;
mod schema_cache;
pub mod statefile;
mod stored;
mod value;

// For `causeway-bridge`, which also puts programs in place and sends requests.
pub use acquire::{
    Address, Cached, Constraint, DocsCache, Installed, Installer, Locked, Notice, Package, PageFilter, PageKind,
    Platform, ProviderCache, fetch_docs,
};
#[doc(hidden)]
pub use acquire::{proxy_for, rename};
pub use codec::{json, msgpack};
pub use error::{Diagnostic, Error, Result};
pub use lifecycle::{
    Action, ActionType, Applied, DataSource, Ephemeral, Found, Function, Integers, Invocation, Lease, Listing, Plan,
    Provider, Resource, Validated,
};
pub use plugin::{Launch, LogLevel};
pub use schema::{Block, Kind, Member, Nested, Nesting, Parameter, Schema, Signature, Usage};
pub use schema_cache::SchemaCache;
pub use stored::{Object, RawState, Stored, StoredIdentity};
pub use value::{Number, Path, Step, Type, Value, ValueError, pair};

/// The release of core that we say we are. Providers branch on it; this is the one that the cross-tests run.
const CORE_VERSION: &str = "1.11.5";
