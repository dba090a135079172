//! Ephemeral resources: opened for one run, kept alive while it lasts, and never stored.

use std::{sync::Arc, time::SystemTime};

use bytes::Bytes;
use causeway_proto::tfplugin as wire;

use super::running::Running;
use crate::{
    client::{CAPABILITIES, Codec, check_deferral, check_diagnostics},
    error::{Diagnostic, Result},
    schema::Schema,
    value::Value,
};

/// One of a provider's ephemeral resources.
pub struct Ephemeral {
    pub(super) provider: Arc<Running>,
    pub(super) name: String,
    pub(super) codec: Codec,
}

/// An open ephemeral resource. Renew it in time, and close it when nothing needs its result any more.
#[must_use]
pub struct Lease {
    provider: Arc<Running>,
    name: String,
    private: Option<Bytes>,
    renew_at: Option<SystemTime>,
}

impl Ephemeral {
    /// Its schema.
    pub fn schema(&self) -> &Schema {
        &self.codec.schema
    }

    /// Checks a config.
    pub async fn validate(&self, config: Value, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        let request = wire::ValidateDataSourceRequest {
            type_name: self.name.clone(),
            config: self.codec.encode_config(config)?,
        };
        let reply = self.provider.plugin.validate_ephemeral_resource_config(request).await?;
        check_diagnostics(reply.diagnostics, warnings)
    }

    /// Opens it, for a config that is valid and wholly known. Treat the result as a secret, and never store it.
    pub async fn open(&self, config: Value, warnings: &mut Vec<Diagnostic>) -> Result<(Value, Lease)> {
        let config = self.codec.encode_config(config)?;
        let request = wire::OpenRequest {
            type_name: self.name.clone(),
            config,
            client_capabilities: CAPABILITIES,
        };
        let reply = self.provider.plugin.open_ephemeral_resource(request).await?;
        check_diagnostics(reply.diagnostics, warnings)?;
        check_deferral(reply.deferred)?;
        let renew_at = reply.renew_at.and_then(|time| time.try_into().ok());
        let lease = Lease {
            provider: self.provider.clone(),
            name: self.name.clone(),
            private: reply.private,
            renew_at,
        };
        match self.codec.decode_result(&reply.result) {
            Ok(result) => Ok((result, lease)),
            Err(error) => {
                _ = lease.close(warnings).await;
                Err(error)
            }
        }
    }
}

impl Lease {
    /// When to renew it, if ever.
    pub fn renew_at(&self) -> Option<SystemTime> {
        self.renew_at
    }

    /// Renews it. After a failure it is not due again, and must still be closed.
    pub async fn renew(&mut self, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        self.renew_at = None;
        let reply = self.provider.plugin.renew_ephemeral_resource(self.request()).await?;
        check_diagnostics(reply.diagnostics, warnings)?;
        (self.private, self.renew_at) = (reply.private, reply.renew_at.and_then(|time| time.try_into().ok()));
        Ok(())
    }

    /// Closes it, which may revoke what it gave.
    pub async fn close(self, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        check_diagnostics(
            self.provider
                .plugin
                .close_ephemeral_resource(self.request())
                .await?
                .diagnostics,
            warnings,
        )
    }

    fn request(&self) -> wire::LeaseRequest {
        wire::LeaseRequest {
            type_name: self.name.clone(),
            private: self.private.clone(),
        }
    }
}
