//! Getting hold of an object: from the remote system, by its ID or by its identity.

use std::sync::Arc;

use causeway_proto::tfplugin as wire;

use super::{identity::IdentityCodec, running::Running};
use crate::{
    client::{CAPABILITIES, Codec, check_deferral, check_diagnostics, schema_mismatch},
    error::{Diagnostic, Error, Result},
    plan::{normalize, take_unstorable},
    schema::Schema,
    stored::Object,
    value::{Path, Value, ValueError},
};

/// One of a provider's resource types.
pub struct Resource {
    pub(super) provider: Arc<Running>,
    pub(super) name: String,
    pub(super) codec: Codec,
    pub(super) identity: IdentityCodec,
    pub(super) has_write_only: bool,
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

    /// The schema of its objects' identities, if they have any. What an import must give is required.
    pub fn identity_schema(&self) -> Option<&Schema> {
        self.identity.0.as_ref().map(|codec| &codec.schema)
    }

    /// Whether it has a write-only attribute, at any depth.
    pub fn has_write_only(&self) -> bool {
        self.has_write_only
    }

    /// No provider should return a write-only value, and none that does gets it into state.
    pub(super) fn take_write_only(&self, object: &mut Value) -> Vec<ValueError> {
        if self.has_write_only {
            self.schema().block.take_write_only(object)
        } else {
            Vec::new()
        }
    }

    /// Checks a config, which may hold unknowns. The provider need not be configured.
    pub async fn validate(&self, config: Value, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        let request = wire::ValidateResourceRequest {
            type_name: self.name.clone(),
            config: self.codec.encode_config(config)?,
            client_capabilities: CAPABILITIES,
        };
        check_diagnostics(
            self.provider
                .plugin
                .validate_resource_config(request)
                .await?
                .diagnostics,
            warnings,
        )
    }

    /// Reads the object from the remote system. `None` means that it is gone.
    pub async fn read(&self, prior: &Object, warnings: &mut Vec<Diagnostic>) -> Result<Option<Object>> {
        let request = wire::ReadRequest {
            type_name: self.name.clone(),
            current_state: self.codec.encode(&prior.value)?,
            private: prior.private.clone(),
            provider_meta: self.provider.meta.clone(),
            client_capabilities: CAPABILITIES,
            current_identity: self.identity.encode(&prior.identity)?,
        };
        let reply = self.provider.plugin.read_resource(request).await?;
        check_diagnostics(reply.diagnostics, warnings)?;
        check_deferral(reply.deferred)?;
        let mut value = self.codec.decode(&reply.new_state)?;
        if value == Value::Unknown {
            return Err(schema_mismatch(ValueError::new("it is unknown")));
        }
        // Core too stores an unknown from a read as null, without complaint.
        take_unstorable(&mut value);
        normalize(&self.schema().block, &mut value);
        self.take_write_only(&mut value);
        if value.is_null() {
            return Ok(None);
        }
        Ok(Some(Object {
            value,
            private: reply.private,
            identity: self.identity.decode(reply.new_identity)?,
        }))
    }

    /// Finds an existing object by an ID of the form that the provider documents. `None` means that there is none.
    pub async fn import(&self, id: &str, warnings: &mut Vec<Diagnostic>) -> Result<Option<Object>> {
        self.import_by(id, None, warnings).await
    }

    /// Finds an existing object by its identity. The paths in an error about the identity itself lead into that.
    pub async fn import_identity(&self, identity: Value, warnings: &mut Vec<Diagnostic>) -> Result<Option<Object>> {
        let lacking = || Error::Unsupported(format!("the provider gives `{}` no identity; import by ID", self.name));
        let identity_data = self.identity.0.as_ref().ok_or_else(lacking)?.encode_config(identity)?;
        self.import_by("", Some(wire::Identity { identity_data }), warnings)
            .await
    }

    async fn import_by(
        &self,
        id: &str,
        identity: Option<wire::Identity>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Option<Object>> {
        let (type_name, id) = (self.name.clone(), id.to_owned());
        let request = wire::ImportRequest {
            type_name,
            id,
            client_capabilities: CAPABILITIES,
            identity,
        };
        let reply = self.provider.plugin.import_resource_state(request).await?;
        check_diagnostics(reply.diagnostics, warnings)?;
        check_deferral(reply.deferred)?;
        let (ours, others): (Vec<_>, Vec<_>) = reply
            .imported_resources
            .into_iter()
            .partition(|stub| stub.type_name == self.name);
        warnings.extend(others.iter().map(|other| Diagnostic {
            summary: format!("the provider also found an object of type `{}`", other.type_name),
            detail: "it was not imported; import it by itself to manage it".to_owned(),
            path: Path::default(),
        }));
        let stub = match &ours[..] {
            [] => return Ok(None),
            [stub] => Object {
                value: self.codec.decode(&stub.state)?,
                private: stub.private.clone(),
                identity: self.identity.decode(stub.identity.clone())?,
            },
            many => {
                let reason = format!(
                    "the ID stands for {} objects; import each by an ID of its own",
                    many.len()
                );
                return Err(vec![ValueError::new(reason)].into());
            }
        };
        if stub.value.is_null() {
            Ok(None)
        } else {
            self.read(&stub, warnings).await
        }
    }
}
