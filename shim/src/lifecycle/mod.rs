//! The calls that core makes, in the order and with the values that it makes them.
//!
//! Every call that can draw a warning from the provider takes a list to add it to.

mod change;
mod data_source;
mod resource;

use std::{collections::BTreeMap, sync::Arc};

use bytes::Bytes;
use causeway_proto::tfplugin as wire;

pub use self::{
    change::{Action, Applied, Plan},
    data_source::DataSource,
    resource::Resource,
};
use crate::{
    client::{CAPABILITIES, Codec, sort_diagnostics},
    codec::msgpack,
    error::{Diagnostic, Error, Result},
    plugin::{Launch, Plugin},
    schema::{self, Schema},
    value::Value,
};

/// The release of core that we say we are. Providers branch on it; this is the one that the cross-tests run.
const CORE_VERSION: &str = "1.11.5";

/// A running provider. Clones share its process, which is killed when the last of them is dropped.
#[derive(Clone)]
pub struct Provider(Arc<Shared>);

struct Shared {
    plugin: Plugin,
    config: Codec,
    /// Still encoded: a large provider has thousands, and a run needs a few.
    resources: BTreeMap<String, Bytes>,
    data_sources: BTreeMap<String, Bytes>,
    /// A null, for a provider that takes metadata from the modules that use it.
    meta: Option<wire::DynamicValue>,
    plans_destroy: bool,
}

impl Provider {
    /// Starts a provider and fetches its schemas. Needs a multi-threaded Tokio runtime.
    pub async fn start(launch: Launch, warnings: &mut Vec<Diagnostic>) -> Result<Provider> {
        let plugin = Plugin::start(launch).await?;
        let fetched = async {
            let mut reply = plugin.get_provider_schema(wire::Empty {}).await?;
            sort_diagnostics(std::mem::take(&mut reply.diagnostics), warnings)?;
            Ok((decode(&plugin, &reply.provider)?, reply))
        };
        let (config, reply) = match fetched.await {
            Ok(fetched) => fetched,
            Err(error) => {
                plugin.shut_down().await;
                return Err(error);
            }
        };
        let null = wire::DynamicValue { msgpack: msgpack::encode(&Value::Null).into(), json: Bytes::new() };
        Ok(Provider(Arc::new(Shared {
            plugin,
            config,
            resources: reply.resource_schemas,
            data_sources: reply.data_source_schemas,
            meta: reply.provider_meta.map(|_| null),
            plans_destroy: reply.server_capabilities.is_some_and(|can| can.plan_destroy),
        })))
    }

    /// The schema of the provider's own config.
    pub fn schema(&self) -> &Schema {
        &self.0.config.schema
    }

    /// The names of its resource types, sorted.
    pub fn resource_types(&self) -> impl Iterator<Item = &str> {
        self.0.resources.keys().map(String::as_str)
    }

    /// The names of its data sources, sorted.
    pub fn data_source_types(&self) -> impl Iterator<Item = &str> {
        self.0.data_sources.keys().map(String::as_str)
    }

    /// Decodes a resource type's schema. Keep the result for as long as the type is in use.
    pub fn resource(&self, name: &str) -> Result<Resource> {
        Ok(Resource { provider: self.clone(), name: name.to_owned(), codec: self.codec(&self.0.resources, name)? })
    }

    /// Decodes a data source's schema.
    pub fn data_source(&self, name: &str) -> Result<DataSource> {
        Ok(DataSource { provider: self.clone(), name: name.to_owned(), codec: self.codec(&self.0.data_sources, name)? })
    }

    fn codec(&self, schemas: &BTreeMap<String, Bytes>, name: &str) -> Result<Codec> {
        decode(&self.0.plugin, schemas.get(name).ok_or_else(|| Error::UnknownType(name.to_owned()))?)
    }

    /// Checks the provider's own config, which may hold unknowns.
    pub async fn validate(&self, config: Value, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        let request = wire::ValidateProviderRequest { config: encode_config(&self.0.config, config)? };
        sort_diagnostics(self.0.plugin.validate_provider_config(request).await?.diagnostics, warnings)
    }

    /// Configures the provider. Do it once, before anything but validation.
    pub async fn configure(&self, config: Value, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        let request = wire::ConfigureRequest {
            terraform_version: CORE_VERSION.to_owned(),
            config: encode_config(&self.0.config, config)?,
            client_capabilities: CAPABILITIES,
        };
        sort_diagnostics(self.0.plugin.configure_provider(request).await?.diagnostics, warnings)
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

fn decode(plugin: &Plugin, schema: &Bytes) -> Result<Codec> {
    let schema = schema::decode(schema.clone(), plugin.protocol);
    schema.map(Codec::new).map_err(|error| Error::provider_bug("has an invalid schema", [error]))
}

fn encode_config(codec: &Codec, config: Value) -> Result<Option<wire::DynamicValue>> {
    codec.encode(&codec.schema.block.coerce(config)?)
}
