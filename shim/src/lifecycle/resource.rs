//! Getting hold of an object: from stored state, from the remote system, or by its ID.

use causeway_proto::tfplugin as wire;

use super::{Provider, encode_config};
use crate::{
    client::{CAPABILITIES, Codec, misfit, sort_diagnostics},
    codec::json,
    error::{Diagnostic, Error, Result},
    plan::{normalize, take_unstorable},
    schema::Schema,
    stored::{Object, RawState, Stored, restore_digits, strip_removed},
    value::{Path, Value, ValueError},
};

/// One of a provider's resource types.
pub struct Resource {
    pub(super) provider: Provider,
    pub(super) name: String,
    pub(super) codec: Codec,
}

impl Resource {
    /// Its name, such as `aws_s3_bucket`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its schema.
    pub fn schema(&self) -> &Schema {
        &self.codec.schema
    }

    /// Checks a config, which may hold unknowns. The provider need not be configured.
    pub async fn validate(&self, config: Value, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        let request = wire::ValidateResourceRequest {
            type_name: self.name.clone(),
            config: encode_config(&self.codec, config)?,
            client_capabilities: CAPABILITIES,
        };
        sort_diagnostics(self.provider.0.plugin.validate_resource_config(request).await?.diagnostics, warnings)
    }

    /// What to keep of an object until the next run.
    pub fn store(&self, object: &Object) -> Stored {
        // What cannot be sealed did not fit the schema when it came, and is kept just as it came.
        let value = self.codec.seal(&object.value).unwrap_or_else(|_| object.value.clone());
        Stored::new(RawState::Json(value), self.schema().version, object.private.clone())
    }

    /// Has the provider turn stored state into an object. This is the only way in, even if the schema is unchanged.
    pub async fn upgrade(&self, stored: Stored, warnings: &mut Vec<Diagnostic>) -> Result<Object> {
        let (Stored { mut state, version, private }, current) = (stored, self.schema().version);
        if version > current {
            return Err(Error::NewerState { stored: version, current });
        }
        let mut raw_state = wire::RawState::default();
        match &mut state {
            RawState::Flatmap(flatmap) => raw_state.flatmap = std::mem::take(flatmap),
            RawState::Json(value) => {
                // Across versions the upgrader must see the old shape untouched.
                if version == current {
                    strip_removed(value, &self.codec.ty);
                }
                raw_state.json = json::encode(value).map_err(|error| vec![error])?.into();
            }
        }
        let request = wire::UpgradeRequest { type_name: self.name.clone(), version, raw_state: Some(raw_state) };
        let reply = self.provider.0.plugin.upgrade_resource_state(request).await?;
        sort_diagnostics(reply.diagnostics, warnings)?;
        let mut value = self.codec.decode_sealed(&reply.upgraded_state).map_err(misfit)?;
        if let RawState::Json(raw) = &state {
            restore_digits(&mut value, raw);
            value.share(raw);
        }
        // Planning would take a null for an object that is yet to be made.
        let faults = if value.is_null() { vec![ValueError::new("it is null")] } else { take_unstorable(&mut value) };
        if !faults.is_empty() {
            return Err(Error::provider_bug("upgraded the state to an invalid one", faults));
        }
        Ok(Object { value: self.codec.unseal(value).map_err(misfit)?, private })
    }

    /// Reads the object from the remote system. `None` means that it is gone.
    pub async fn read(&self, prior: &Object, warnings: &mut Vec<Diagnostic>) -> Result<Option<Object>> {
        let request = wire::ReadRequest {
            type_name: self.name.clone(),
            current_state: self.codec.encode(&prior.value)?,
            private: prior.private.clone(),
            provider_meta: self.provider.0.meta.clone(),
            client_capabilities: CAPABILITIES,
        };
        let reply = self.provider.0.plugin.read_resource(request).await?;
        sort_diagnostics(reply.diagnostics, warnings)?;
        let mut value = self.codec.decode(&reply.new_state)?;
        if value == Value::Unknown {
            return Err(misfit(ValueError::new("it is unknown")));
        }
        // Core too stores an unknown from a read as null, without complaint.
        take_unstorable(&mut value);
        normalize(&self.schema().block, &mut value);
        Ok((!value.is_null()).then_some(Object { value, private: reply.private }))
    }

    /// Finds an existing object by an ID of the form that the provider documents. `None` means that there is none.
    pub async fn import(&self, id: &str, warnings: &mut Vec<Diagnostic>) -> Result<Option<Object>> {
        let request =
            wire::ImportRequest { type_name: self.name.clone(), id: id.to_owned(), client_capabilities: CAPABILITIES };
        let reply = self.provider.0.plugin.import_resource_state(request).await?;
        sort_diagnostics(reply.diagnostics, warnings)?;
        let (ours, others): (Vec<_>, Vec<_>) =
            reply.imported_resources.into_iter().partition(|stub| stub.type_name == self.name);
        warnings.extend(others.iter().map(|other| Diagnostic {
            summary: format!("the provider also found an object of type `{}`", other.type_name),
            detail: "it was not imported; import it by itself to manage it".to_owned(),
            path: Path::default(),
        }));
        let stub = match &ours[..] {
            [] => return Ok(None),
            [stub] => Object { value: self.codec.decode(&stub.state)?, private: stub.private.clone() },
            many => {
                let reason = format!("the ID stands for {} objects; import each by an ID of its own", many.len());
                return Err(vec![ValueError::new(reason)].into());
            }
        };
        if stub.value.is_null() { Ok(None) } else { self.read(&stub, warnings).await }
    }
}
