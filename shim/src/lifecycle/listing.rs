//! List resources: the query that finds the existing objects of a type.

use std::{sync::Arc, time::Instant};

use causeway_proto::tfplugin as wire;
use tracing::debug;

use super::{identity::IdentityCodec, running::Running};
use crate::{
    client::{self, Codec, check_diagnostics},
    error::{Diagnostic, Result},
    schema::Schema,
    value::Value,
};

/// The protocol has no word for no limit: a provider may take 0 at its word, and may pass a limit on in 32 bits.
const NO_LIMIT: usize = i32::MAX as usize;

/// The query for one resource type.
pub struct Listing {
    pub(super) provider: Arc<Running>,
    pub(super) name: String,
    pub(super) codec: Codec,
    pub(super) identity: IdentityCodec,
}

/// An object that a query found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Found {
    /// What to import it by.
    pub identity: Value,
    /// What the provider calls it, for people.
    pub display_name: String,
}

impl Listing {
    /// The schema of the query.
    pub fn schema(&self) -> &Schema {
        &self.codec.schema
    }

    /// Checks a query that is wholly known, and runs it for at most `limit` objects.
    pub async fn list(
        &self,
        config: Value,
        limit: Option<usize>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<Found>> {
        let (plugin, config) = (&self.provider.plugin, self.codec.encode_config(config)?);
        let most = limit.unwrap_or(NO_LIMIT).min(NO_LIMIT);
        let request = wire::ValidateListRequest {
            type_name: self.name.clone(),
            config: config.clone(),
            include_resource_object: Some(client::encode(&Value::Null)),
            limit: Some(client::encode(
                &limit.map_or(Value::Null, |_| Value::Number((most as i64).into())),
            )),
        };
        check_diagnostics(
            plugin.validate_list_resource_config(request).await?.diagnostics,
            warnings,
        )?;
        let request = wire::ListRequest {
            type_name: self.name.clone(),
            config,
            limit: most as i64,
        };
        let started = Instant::now();
        let (mut events, mut found) = (plugin.list_resource(request).await?, Vec::new());
        while found.len() < most {
            let event = match events.message().await {
                Ok(Some(event)) => event,
                Ok(None) => break,
                Err(status) => {
                    debug!(code = ?status.code(), duration = ?started.elapsed(), "the provider's list broke off");
                    return Err(plugin.explain("ListResource", status).await);
                }
            };
            check_diagnostics(event.diagnostic, warnings)?;
            let identity = self.identity.decode(event.identity)?;
            found.extend((!identity.is_null()).then_some(Found {
                identity,
                display_name: event.display_name,
            }));
        }
        debug!(count = found.len(), duration = ?started.elapsed(), "read the provider's list");
        Ok(found)
    }
}
