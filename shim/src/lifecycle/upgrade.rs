//! From stored state to an object, through the provider's own upgraders and movers.

use causeway_proto::tfplugin as wire;

use super::Resource;
use crate::{
    acquire::Address,
    client::{self, check_diagnostics, require_storable, schema_mismatch},
    codec::json,
    error::{Diagnostic, Error, Result},
    stored::{Object, RawState, Stored, StoredIdentity, restore_digits, strip_removed},
    value::{Value, ValueError},
};

impl Resource {
    /// What to keep of an object until the next run.
    pub fn store(&self, object: &Object) -> Stored {
        // What cannot be wrapped did not fit the schema when it came, and is kept just as it came.
        let value = self
            .codec
            .wrap_blocks(&object.value)
            .unwrap_or_else(|_| object.value.clone());
        let identity = self.identity_schema().filter(|_| !object.identity.is_null());
        let identity = identity.map(|schema| StoredIdentity {
            value: object.identity.clone(),
            version: schema.version,
        });
        Stored {
            identity,
            ..Stored::new(RawState::Json(value), self.schema().version, object.private.clone())
        }
    }

    /// Has the provider turn stored state into an object. This is the only way in, even if the schema is unchanged.
    pub async fn upgrade(&self, stored: Stored, warnings: &mut Vec<Diagnostic>) -> Result<Object> {
        let (
            Stored {
                mut state,
                version,
                private,
                identity,
            },
            current,
        ) = (stored, self.schema().version);
        if version > current {
            return Err(Error::NewerState {
                stored: version,
                current,
            });
        }
        // Across versions the upgrader must see the old shape untouched.
        if let (RawState::Json(value), true) = (&mut state, version == current) {
            strip_removed(value, self.codec.ty());
        }
        let request = wire::UpgradeRequest {
            type_name: self.name.clone(),
            version,
            raw_state: Some(raw(&state)?),
        };
        let reply = self.provider.plugin.upgrade_resource_state(request).await?;
        check_diagnostics(reply.diagnostics, warnings)?;
        let value = self.decode_upgraded(&reply.upgraded_state, &state, "upgraded the state to an invalid one")?;
        Ok(Object {
            value,
            private,
            identity: self.upgrade_identity(identity, warnings).await?,
        })
    }

    async fn upgrade_identity(&self, stored: Option<StoredIdentity>, warnings: &mut Vec<Diagnostic>) -> Result<Value> {
        // A release without identities has no use for one, and a refresh under a later release brings it back.
        let (Some(StoredIdentity { mut value, version }), Some(codec)) = (stored, &self.identity.0) else {
            return Ok(Value::Null);
        };
        let current = codec.schema.version;
        if version > current {
            return Err(Error::NewerIdentity {
                stored: version,
                current,
            });
        }
        if version == current {
            strip_removed(&mut value, codec.ty());
            let unfit = |fault| {
                vec![ValueError::new(format!(
                    "the stored identity does not fit its schema: {fault}"
                ))]
            };
            return Ok(json::encode(&value)
                .and_then(|text| json::decode(&text, codec.ty()))
                .map_err(unfit)?);
        }
        let raw_identity = Some(raw_json(&value)?);
        let request = wire::UpgradeIdentityRequest {
            type_name: self.name.clone(),
            version,
            raw_identity,
        };
        let reply = self.provider.plugin.upgrade_resource_identity(request).await?;
        check_diagnostics(reply.diagnostics, warnings)?;
        let mut upgraded = self.identity.decode(reply.upgraded_identity)?;
        restore_digits(&mut upgraded, &value);
        Ok(upgraded)
    }

    /// Has the provider turn the stored state of another type, perhaps another provider's, into an object of this one.
    pub async fn move_from(
        &self,
        source: &Address,
        type_name: &str,
        stored: Stored,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Object> {
        if !self.provider.capabilities.move_resource_state {
            return Err(Error::Unsupported(
                "the provider does not support moves between resource types".to_owned(),
            ));
        }
        let request = wire::MoveRequest {
            source_provider_address: source.to_string(),
            source_type_name: type_name.to_owned(),
            source_schema_version: stored.version,
            source_state: Some(raw(&stored.state)?),
            target_type_name: self.name.clone(),
            source_private: stored.private,
            source_identity: stored
                .identity
                .as_ref()
                .map(|identity| raw_json(&identity.value))
                .transpose()?,
            source_identity_schema_version: stored.identity.map_or(0, |identity| identity.version),
        };
        let reply = self.provider.plugin.move_resource_state(request).await?;
        check_diagnostics(reply.diagnostics, warnings)?;
        let value = self.decode_upgraded(&reply.target_state, &stored.state, "moved the state to an invalid one")?;
        Ok(Object {
            value,
            private: reply.target_private,
            identity: self.identity.decode(reply.target_identity)?,
        })
    }

    /// Decodes what an upgrade or a move has made of `state`. `what` names the step in an error.
    fn decode_upgraded(&self, reply: &Option<wire::DynamicValue>, state: &RawState, what: &str) -> Result<Value> {
        let mut value = client::decode(reply, self.codec.ty()).map_err(schema_mismatch)?;
        if let RawState::Json(raw) = state {
            restore_digits(&mut value, raw);
            value.share(raw);
        }
        // Planning would take a null for an object that is yet to be made.
        require_storable(&mut value, what)?;
        let mut value = self.codec.unwrap_blocks(value).map_err(schema_mismatch)?;
        self.take_write_only(&mut value);
        Ok(value)
    }
}

fn raw(state: &RawState) -> Result<wire::RawState> {
    match state {
        RawState::Json(value) => raw_json(value),
        RawState::Flatmap(flatmap) => Ok(wire::RawState {
            flatmap: flatmap.clone(),
            ..Default::default()
        }),
    }
}

fn raw_json(value: &Value) -> Result<wire::RawState> {
    Ok(wire::RawState {
        json: json::encode(value).map_err(|error| vec![error])?.into(),
        ..Default::default()
    })
}
