//! Data sources: read once, and never stored.

use std::sync::Arc;

use causeway_proto::tfplugin as wire;

use super::running::Running;
use crate::{
    client::{CAPABILITIES, Codec, check_deferral, check_diagnostics},
    error::{Diagnostic, Result},
    schema::Schema,
    value::Value,
};

/// One of a provider's data sources.
pub struct DataSource {
    pub(super) provider: Arc<Running>,
    pub(super) name: String,
    pub(super) codec: Codec,
}

impl DataSource {
    /// Its schema.
    pub fn schema(&self) -> &Schema {
        &self.codec.schema
    }

    /// Checks a config.
    pub async fn validate(&self, config: Value, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        let config = self.codec.encode_config(config)?;
        let request = wire::ValidateDataSourceRequest {
            type_name: self.name.clone(),
            config,
        };
        check_diagnostics(
            self.provider
                .plugin
                .validate_data_resource_config(request)
                .await?
                .diagnostics,
            warnings,
        )
    }

    /// Reads it, for a config that is valid and wholly known.
    pub async fn read(&self, config: Value, warnings: &mut Vec<Diagnostic>) -> Result<Value> {
        let request = wire::ReadDataSourceRequest {
            type_name: self.name.clone(),
            config: self.codec.encode_config(config)?,
            provider_meta: self.provider.meta.clone(),
            client_capabilities: CAPABILITIES,
        };
        let reply = self.provider.plugin.read_data_source(request).await?;
        check_diagnostics(reply.diagnostics, warnings)?;
        check_deferral(reply.deferred)?;
        self.codec.decode_result(&reply.state)
    }
}
