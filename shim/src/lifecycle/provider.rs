//! A provider: starting it, configuring it, and finding its resource types, data sources and functions.

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use causeway_proto::tfplugin as wire;
use prost::Message;
use tokio::{
    runtime::{Handle, RuntimeFlavor},
    task::block_in_place,
};
use tracing::debug;

use super::{
    ActionType, DataSource, Ephemeral, Function, Listing, Resource, identity::IdentityCodec, running::Running,
};
use crate::{
    CORE_VERSION,
    catalog::{Catalog, Section},
    client::{self, CAPABILITIES, Codec, check_diagnostics},
    error::{Diagnostic, Error, Result},
    plugin::{Launch, Plugin},
    schema::{self, Schema, Signature},
    schema_cache::{CacheEntry, CacheKey},
    value::{Value, ValueError},
};

/// A running provider. Clones share its process, which is killed when the last of them is dropped.
#[derive(Clone)]
pub struct Provider(pub(super) Arc<Running>);

/// What the schema cache has for a binary.
struct Lookup {
    key: CacheKey,
    entry: CacheEntry,
    cached: Option<Catalog>,
}

impl Lookup {
    fn of(key: CacheKey, refreshes: bool) -> Lookup {
        let entry = key.schemas();
        let cached = if refreshes { None } else { Catalog::cached(&entry) };
        Lookup { key, entry, cached }
    }
}

impl Provider {
    /// Starts a provider and gets its schemas. Needs a multi-threaded Tokio runtime.
    pub async fn start(launch: Launch, warnings: &mut Vec<Diagnostic>) -> Result<Provider> {
        let key = launch.cache_key();
        let cache_key = key.clone();
        let refreshes = launch.refreshes;
        // The cache is read while the provider starts.
        let looked_up = tokio::task::spawn_blocking(move || key.map(|key| Lookup::of(key, refreshes)));
        let plugin = Plugin::start(launch.clone()).await?;
        let fetched = async {
            // If the binary has just been replaced, nothing tells which of the two is running.
            let is_unchanged = |lookup: &Lookup| launch.cache_key().as_ref() == Some(&lookup.key);
            let catalog = match looked_up.await.ok().flatten().filter(is_unchanged) {
                Some(Lookup {
                    cached: Some(cached), ..
                }) => {
                    debug!("schema cache hit");
                    cached.initialize_provider(&plugin).await?;
                    cached
                }
                Some(Lookup { key, entry, .. }) => {
                    debug!(refresh = refreshes, "schema cache miss");
                    let fresh = Catalog::fetch(&plugin).await?;
                    run_blocking(|| {
                        if refreshes {
                            key.forget_unless_hashed();
                        }
                        fresh.stored(&entry)
                    })
                }
                None => {
                    debug!("schema cache not used");
                    Catalog::fetch(&plugin).await?
                }
            };
            check_diagnostics(catalog.head.diagnostics.clone(), warnings)?;
            let config = schema::decode(catalog.head.provider.clone(), plugin.protocol).map_err(invalid_schema)?;
            Ok((Codec::new(config), catalog))
        };
        let (config, catalog) = match fetched.await {
            Ok(fetched) => fetched,
            Err(error) => {
                plugin.shut_down().await;
                return Err(error);
            }
        };
        let meta = catalog
            .head
            .provider_meta
            .as_ref()
            .map(|_| client::encode(&Value::Null));
        let capabilities = catalog.head.server_capabilities.unwrap_or_default();
        Ok(Provider(Arc::new(Running {
            plugin,
            config,
            catalog,
            cache_key,
            refetched: OnceLock::new(),
            meta,
            capabilities,
        })))
    }

    /// Why its schemas could not be kept in the [schema cache](Launch::schema_cache), if they could not.
    pub fn schema_cache_fault(&self) -> Option<&std::io::Error> {
        self.0.catalog.cache_fault.as_ref()
    }

    /// The schema of the provider's own config.
    pub fn schema(&self) -> &Schema {
        &self.0.config.schema
    }

    /// The names of its resource types, sorted.
    pub fn resource_types(&self) -> impl Iterator<Item = &str> {
        self.0.catalog.names(Section::Resources)
    }

    /// The names of its data sources, sorted.
    pub fn data_source_types(&self) -> impl Iterator<Item = &str> {
        self.0.catalog.names(Section::DataSources)
    }

    /// The names of its ephemeral resources, sorted.
    pub fn ephemeral_types(&self) -> impl Iterator<Item = &str> {
        self.0.catalog.names(Section::Ephemerals)
    }

    /// The names of its functions, sorted.
    pub fn function_names(&self) -> impl Iterator<Item = &str> {
        self.0.catalog.names(Section::Functions)
    }

    /// The names of its action types, sorted.
    pub fn action_types(&self) -> impl Iterator<Item = &str> {
        self.0.catalog.names(Section::Actions)
    }

    /// Decodes a resource type's schema. Keep the result for as long as the type is in use.
    pub fn resource(&self, name: &str) -> Result<Resource> {
        let codec = self.codec(Section::Resources, name)?;
        let has_write_only = codec.schema.block.has_write_only();
        Ok(Resource {
            provider: self.0.clone(),
            name: name.to_owned(),
            codec,
            identity: self.identity(name)?,
            has_write_only,
        })
    }

    /// Decodes a data source's schema.
    pub fn data_source(&self, name: &str) -> Result<DataSource> {
        let codec = self.codec(Section::DataSources, name)?;
        Ok(DataSource {
            provider: self.0.clone(),
            name: name.to_owned(),
            codec,
        })
    }

    /// Decodes an ephemeral resource's schema.
    pub fn ephemeral(&self, name: &str) -> Result<Ephemeral> {
        let codec = self.codec(Section::Ephemerals, name)?;
        Ok(Ephemeral {
            provider: self.0.clone(),
            name: name.to_owned(),
            codec,
        })
    }

    /// Decodes a function's signature.
    pub fn function(&self, name: &str) -> Result<Function> {
        let signature = Signature::decode(self.find(Section::Functions, name)?).map_err(invalid_schema)?;
        Ok(Function {
            provider: self.0.clone(),
            name: name.to_owned(),
            signature,
        })
    }

    /// Decodes an action type's schema.
    pub fn action(&self, name: &str) -> Result<ActionType> {
        let action = wire::ActionSchema::decode(self.find(Section::Actions, name)?);
        let action = action.map_err(|error| invalid_schema(ValueError::new(error.to_string())))?;
        Ok(ActionType {
            provider: self.0.clone(),
            name: name.to_owned(),
            codec: self.decode(action.schema)?,
        })
    }

    /// Decodes the schema of the query that finds a resource type's objects. `None` if the provider cannot list them.
    pub fn listing(&self, name: &str) -> Result<Option<Listing>> {
        let Some(schema) = self.encoded(Section::Listings, name)? else {
            return Ok(None);
        };
        let (provider, codec) = (self.0.clone(), self.decode(schema)?);
        Ok(Some(Listing {
            provider,
            name: name.to_owned(),
            codec,
            identity: self.identity(name)?,
        }))
    }

    fn encoded(&self, section: Section, name: &str) -> Result<Option<Bytes>> {
        let Running {
            catalog,
            refetched,
            plugin,
            ..
        } = &*self.0;
        catalog.get(section, name).or_else(|unreadable| {
            debug!(name, "schema cache unreadable");
            let runtime = multi_threaded().ok_or(unreadable)?;
            let fresh = block_in_place(|| refetched.get_or_init(|| runtime.block_on(Catalog::fetch(plugin))));
            fresh.as_ref().map_err(Error::clone)?.get(section, name)
        })
    }

    fn find(&self, section: Section, name: &str) -> Result<Bytes> {
        self.encoded(section, name)?
            .ok_or_else(|| Error::UnknownType(name.to_owned()))
    }

    fn codec(&self, section: Section, name: &str) -> Result<Codec> {
        self.decode(self.find(section, name)?)
    }

    fn decode(&self, schema: Bytes) -> Result<Codec> {
        schema::decode(schema, self.0.plugin.protocol)
            .map(Codec::new)
            .map_err(invalid_schema)
    }

    fn identity(&self, name: &str) -> Result<IdentityCodec> {
        let schema = self.encoded(Section::Identities, name)?.map(schema::decode_identity);
        Ok(IdentityCodec(
            schema.transpose().map_err(invalid_schema)?.map(Codec::new),
        ))
    }

    /// Checks the provider's own config, which may hold unknowns.
    pub async fn validate(&self, config: Value, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        let request = wire::ValidateProviderRequest {
            config: self.0.config.encode_config(config)?,
        };
        check_diagnostics(
            self.0.plugin.validate_provider_config(request).await?.diagnostics,
            warnings,
        )
    }

    /// Configures the provider. Do it once, before anything but validation.
    pub async fn configure(&self, config: Value, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        let request = wire::ConfigureRequest {
            terraform_version: CORE_VERSION.to_owned(),
            config: self.0.config.encode_config(config)?,
            client_capabilities: CAPABILITIES,
        };
        check_diagnostics(self.0.plugin.configure_provider(request).await?.diagnostics, warnings)
    }

    /// Asks the provider to cut short the calls now running. Keep waiting for them: their replies carry state.
    pub async fn stop(&self) -> Result<()> {
        self.0.plugin.stop_provider(wire::Empty {}).await.map(drop)
    }

    /// Ends the provider's process: by asking, and after two seconds by force.
    pub async fn shut_down(&self) {
        self.0.plugin.shut_down().await;
    }
}

/// The runtime that we are on, if it can go on while this thread blocks.
fn multi_threaded() -> Option<Handle> {
    Handle::try_current()
        .ok()
        .filter(|runtime| runtime.runtime_flavor() == RuntimeFlavor::MultiThread)
}

/// Runs `work`, which waits for a disk, without holding up other tasks.
fn run_blocking<T>(work: impl FnOnce() -> T) -> T {
    if multi_threaded().is_some() {
        block_in_place(work)
    } else {
        work()
    }
}

fn invalid_schema(error: ValueError) -> Error {
    Error::provider_bug("has an invalid schema", [error])
}
