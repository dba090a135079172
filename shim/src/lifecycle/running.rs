//! What a provider shares with each of its resource types, data sources and functions.

use std::sync::OnceLock;

use causeway_proto::tfplugin as wire;

use crate::{catalog::Catalog, client::Codec, error::Result, plugin::Plugin, schema_cache::CacheKey};

/// A provider's process and its schemas. The process is killed when this is dropped.
pub(super) struct Running {
    pub(super) plugin: Plugin,
    /// The schema of the provider's own config.
    pub(super) config: Codec,
    pub(super) catalog: Catalog,
    pub(super) cache_key: Option<CacheKey>,
    /// The schemas, asked for again, if the catalog's file has become unreadable since the start.
    pub(super) refetched: OnceLock<Result<Catalog>>,
    /// A null, for a provider that takes metadata from the modules that use it.
    pub(super) meta: Option<wire::DynamicValue>,
    pub(super) capabilities: wire::ServerCapabilities,
}
