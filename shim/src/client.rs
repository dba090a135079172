//! One client for both plugin protocols. Their messages are the same; only the names of some calls differ.

use std::{sync::OnceLock, time::Instant};

use bytes::Bytes;
use causeway_proto::{
    tfplugin::{self as wire, attribute_path::step::Selector, diagnostic::Severity, *},
    tfplugin5, tfplugin6,
};

use crate::{
    call_span,
    codec::{json, msgpack},
    error::{Diagnostic, Error, Result},
    plan::take_unstorable,
    plugin::{Plugin, trace_call},
    schema::{Protocol, Schema},
    value::{Path, Step, Type, Value, ValueError},
};

/// What we tell a provider that we can do.
pub(crate) const CAPABILITIES: Option<wire::ClientCapabilities> = Some(wire::ClientCapabilities {
    deferral_allowed: true,
    write_only_attributes_allowed: true,
});

/// Core's limit. A provider's own is 256 MiB.
const MAX_MESSAGE: usize = i32::MAX as usize;

macro_rules! calls {
    ($($call:literal: $v6:ident / $v5:ident ($request:ident) -> $response:ty $(, unimplemented: $none:expr)?;)*) => {
        impl Plugin {$(
            pub(crate) async fn $v6(&self, request: $request) -> Result<$response> {
                let started = Instant::now();
                let span = call_span::begin($call, &request);
                let channel = self.channel.clone();
                let reply = match self.protocol {
                    Protocol::V5 => {
                        let client = tfplugin5::provider_client::ProviderClient::new(channel);
                        client.max_decoding_message_size(MAX_MESSAGE).$v5(request).await
                    }
                    Protocol::V6 => {
                        let client = tfplugin6::provider_client::ProviderClient::new(channel);
                        client.max_decoding_message_size(MAX_MESSAGE).$v6(request).await
                    }
                };
                call_span::end(span, &reply);
                trace_call($call, started, &reply);
                match reply {
                    Ok(reply) => Ok(reply.into_inner()),
                    $(Err(status) if status.code() == tonic::Code::Unimplemented => Ok($none),)?
                    Err(status) => Err(self.explain($call, status).await),
                }
            }
        )*}
    };
}

calls! {
    "GetProviderSchema": get_provider_schema / get_schema (Empty) -> SchemaResponse;
    "GetMetadata": get_metadata / get_metadata (Empty) -> Empty, unimplemented: Empty {};
    "ValidateProviderConfig": validate_provider_config / prepare_provider_config (ValidateProviderRequest) -> ValidateProviderResponse;
    "ConfigureProvider": configure_provider / configure (ConfigureRequest) -> Diagnostics;
    "ValidateResourceConfig": validate_resource_config / validate_resource_type_config (ValidateResourceRequest) -> Diagnostics;
    "ValidateDataResourceConfig": validate_data_resource_config / validate_data_source_config (ValidateDataSourceRequest) -> Diagnostics;
    "UpgradeResourceState": upgrade_resource_state / upgrade_resource_state (UpgradeRequest) -> UpgradeResponse;
    "ReadResource": read_resource / read_resource (ReadRequest) -> ReadResponse;
    "PlanResourceChange": plan_resource_change / plan_resource_change (PlanRequest) -> PlanResponse;
    "ApplyResourceChange": apply_resource_change / apply_resource_change (ApplyRequest) -> ApplyResponse;
    "ImportResourceState": import_resource_state / import_resource_state (ImportRequest) -> ImportResponse;
    "ReadDataSource": read_data_source / read_data_source (ReadDataSourceRequest) -> ReadDataSourceResponse;
    "GetResourceIdentitySchemas": get_resource_identity_schemas / get_resource_identity_schemas (Empty) -> IdentitySchemasResponse, unimplemented: Default::default();
    "UpgradeResourceIdentity": upgrade_resource_identity / upgrade_resource_identity (UpgradeIdentityRequest) -> UpgradeIdentityResponse;
    "MoveResourceState": move_resource_state / move_resource_state (MoveRequest) -> MoveResponse;
    "ValidateEphemeralResourceConfig": validate_ephemeral_resource_config / validate_ephemeral_resource_config (ValidateDataSourceRequest) -> Diagnostics;
    "OpenEphemeralResource": open_ephemeral_resource / open_ephemeral_resource (OpenRequest) -> OpenResponse;
    "RenewEphemeralResource": renew_ephemeral_resource / renew_ephemeral_resource (LeaseRequest) -> RenewResponse;
    "CloseEphemeralResource": close_ephemeral_resource / close_ephemeral_resource (LeaseRequest) -> Diagnostics;
    "CallFunction": call_function / call_function (CallRequest) -> CallResponse;
    "ValidateListResourceConfig": validate_list_resource_config / validate_list_resource_config (ValidateListRequest) -> Diagnostics;
    "ListResource": list_resource / list_resource (ListRequest) -> tonic::Streaming<ListEvent>;
    "ValidateActionConfig": validate_action_config / validate_action_config (ValidateActionRequest) -> Diagnostics;
    "PlanAction": plan_action / plan_action (ActionRequest) -> PlanActionResponse;
    "InvokeAction": invoke_action / invoke_action (ActionRequest) -> tonic::Streaming<ActionEvent>;
    "StopProvider": stop_provider / stop (Empty) -> Empty;
}

/// Moves a reply's warnings to `warnings`, and fails if it has errors.
pub(crate) fn check_diagnostics(all: Vec<wire::Diagnostic>, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    let mut errors = Vec::new();
    for each in all {
        let list = if each.severity() == Severity::Warning {
            &mut *warnings
        } else {
            &mut errors
        };
        let [summary, detail] = [each.summary, each.detail].map(|text| String::from_utf8_lossy(&text).into_owned());
        list.push(Diagnostic {
            summary,
            detail,
            path: each.attribute.map(path).unwrap_or_default(),
        });
    }
    if errors.is_empty() {
        Ok(())
    } else {
        Err(Error::Diagnostics(errors))
    }
}

/// Fails if the provider has deferred its answer. The rest of such a reply is only a guess.
pub(crate) fn check_deferral(deferred: Option<wire::Deferred>) -> Result<()> {
    let Some(deferred) = deferred else { return Ok(()) };
    Err(Error::Deferred(match deferred.reason() {
        deferred::Reason::ResourceConfigUnknown => "a value that it was given is not known yet",
        deferred::Reason::ProviderConfigUnknown => "its own settings are not known yet",
        deferred::Reason::AbsentPrereq => "something that this needs does not exist yet",
        deferred::Reason::Unknown => "it gives no reason",
    }))
}

pub(crate) fn path(wire: wire::AttributePath) -> Path {
    let step = |step: wire::attribute_path::Step| match step.selector? {
        Selector::AttributeName(name) => Some(Step::Attribute(name)),
        Selector::ElementKeyString(key) => Some(Step::Key(key)),
        Selector::ElementKeyInt(index) => index.try_into().ok().map(Step::Index),
    };
    Path(wire.steps.into_iter().map_while(step).collect())
}

/// Takes objects of one schema to the wire and back.
pub(crate) struct Codec {
    pub(crate) schema: Schema,
    /// This is worked out on first use, since generating a package reads every schema and encodes nothing.
    wire_form: OnceLock<WireForm>,
}

struct WireForm {
    ty: Type,
    has_wrapped_blocks: bool,
    orders_sets: bool,
}

impl Codec {
    pub(crate) fn new(schema: Schema) -> Codec {
        Codec {
            schema,
            wire_form: OnceLock::new(),
        }
    }

    /// The schema's implied type.
    pub(crate) fn ty(&self) -> &Type {
        &self.wire_form().ty
    }

    fn wire_form(&self) -> &WireForm {
        self.wire_form.get_or_init(|| {
            let ty = self.schema.block.implied_type();
            WireForm {
                orders_sets: ty.orders_sets(),
                ty,
                has_wrapped_blocks: self.schema.block.has_wrapped_blocks(),
            }
        })
    }

    /// The object as a value of the schema's implied type.
    pub(crate) fn wrap_blocks(&self, object: &Value) -> Result<Value> {
        let mut object = object.clone();
        if self.wire_form().has_wrapped_blocks {
            self.schema
                .block
                .wrap_blocks(&mut object)
                .map_err(|error| vec![error])?;
        }
        Ok(object)
    }

    pub(crate) fn unwrap_blocks(&self, mut value: Value) -> Result<Value, ValueError> {
        if self.wire_form().has_wrapped_blocks {
            self.schema.block.unwrap_blocks(&mut value)?;
        }
        Ok(value)
    }

    /// Even a null is sent: SDKv2 crashes on a value that is left out.
    pub(crate) fn encode(&self, object: &Value) -> Result<Option<wire::DynamicValue>> {
        if !self.wire_form().has_wrapped_blocks && !self.wire_form().orders_sets {
            return Ok(Some(encode(object)));
        }
        let mut value = self.wrap_blocks(object)?;
        value.order_sets(self.ty());
        Ok(Some(encode(&value)))
    }

    /// What the user gave, as the config that core would send.
    pub(crate) fn encode_config(&self, config: Value) -> Result<Option<wire::DynamicValue>> {
        self.encode(&self.schema.block.coerce(config)?)
    }

    pub(crate) fn decode(&self, reply: &Option<wire::DynamicValue>) -> Result<Value> {
        decode(reply, self.ty())
            .and_then(|value| self.unwrap_blocks(value))
            .map_err(schema_mismatch)
    }

    /// The result of a data source or an ephemeral resource, which may be neither null nor unknown.
    pub(crate) fn decode_result(&self, reply: &Option<wire::DynamicValue>) -> Result<Value> {
        let mut result = self.decode(reply)?;
        require_storable(&mut result, "returned an invalid result").map(|()| result)
    }
}

pub(crate) fn encode(value: &Value) -> wire::DynamicValue {
    wire::DynamicValue {
        msgpack: msgpack::encode(value).into(),
        json: Bytes::new(),
    }
}

/// A reply's value, with its blocks still wrapped. A value that is left out is null.
pub(crate) fn decode(reply: &Option<wire::DynamicValue>, ty: &Type) -> Result<Value, ValueError> {
    match reply {
        Some(reply) if !reply.msgpack.is_empty() => msgpack::decode(&reply.msgpack, ty),
        Some(reply) if !reply.json.is_empty() => json::decode(&String::from_utf8_lossy(&reply.json), ty),
        _ => Ok(Value::Null),
    }
}

/// Reports a provider bug if `object` is null or holds anything that state cannot. `what` is what the provider did.
pub(crate) fn require_storable(object: &mut Value, what: &str) -> Result<()> {
    let faults = if object.is_null() {
        vec![ValueError::new("it is null")]
    } else {
        take_unstorable(object)
    };
    if faults.is_empty() {
        Ok(())
    } else {
        Err(Error::provider_bug(what, faults))
    }
}

pub(crate) fn schema_mismatch(error: ValueError) -> Error {
    Error::provider_bug("returned an object that does not fit its own schema", [error])
}

/// All that can be read of a reply that does not fit the schema.
pub(crate) fn decode_untyped(reply: &Option<wire::DynamicValue>) -> Option<Value> {
    let reply = reply.as_ref()?;
    let value = msgpack::parse(&reply.msgpack).or_else(|_| json::parse(&String::from_utf8_lossy(&reply.json)));
    value.ok().filter(|value| matches!(value, Value::Object(_)))
}
