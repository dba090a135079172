//! One client for both plugin protocols. Their messages are the same; only the names of some calls differ.

use bytes::Bytes;
use causeway_proto::{
    tfplugin::{self as wire, attribute_path::step::Selector, diagnostic::Severity},
    tfplugin5, tfplugin6,
};

use crate::{
    codec::{json, msgpack},
    error::{Diagnostic, Error, Result},
    plugin::Plugin,
    schema::{Protocol, Schema},
    value::{Path, Step, Type, Value, ValueError},
};

/// What we tell a provider that we can do.
pub(crate) const CAPABILITIES: Option<wire::ClientCapabilities> =
    Some(wire::ClientCapabilities { write_only_attributes_allowed: true });

/// Core's limit. A provider's own is 256 MiB.
const MAX_MESSAGE: usize = i32::MAX as usize;

macro_rules! calls {
    ($($call:literal: $v6:ident / $v5:ident ($request:ident) -> $response:ident;)*) => {
        impl Plugin {$(
            pub(crate) async fn $v6(&self, request: wire::$request) -> Result<wire::$response> {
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
                match reply {
                    Ok(reply) => Ok(reply.into_inner()),
                    Err(status) => Err(self.explain($call, status).await),
                }
            }
        )*}
    };
}

calls! {
    "GetProviderSchema": get_provider_schema / get_schema (Empty) -> SchemaResponse;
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
    "StopProvider": stop_provider / stop (Empty) -> Empty;
}

/// Moves a reply's warnings to `warnings`, and fails if it has errors.
pub(crate) fn sort_diagnostics(all: Vec<wire::Diagnostic>, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    let mut errors = Vec::new();
    for each in all {
        let list = if each.severity() == Severity::Warning { &mut *warnings } else { &mut errors };
        let [summary, detail] = [each.summary, each.detail].map(|text| String::from_utf8_lossy(&text).into_owned());
        list.push(Diagnostic { summary, detail, path: each.attribute.map(path).unwrap_or_default() });
    }
    if errors.is_empty() { Ok(()) } else { Err(Error::Diagnostics(errors)) }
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
    pub(crate) ty: Type,
    has_sealed: bool,
    orders_sets: bool,
}

impl Codec {
    pub(crate) fn new(schema: Schema) -> Codec {
        let ty = schema.block.implied_type();
        Codec { orders_sets: ty.orders_sets(), ty, has_sealed: schema.block.has_sealed(), schema }
    }

    /// The object as a value of the schema's implied type.
    pub(crate) fn seal(&self, object: &Value) -> Result<Value> {
        let mut object = object.clone();
        if self.has_sealed {
            self.schema.block.seal(&mut object).map_err(|error| vec![error])?;
        }
        Ok(object)
    }

    pub(crate) fn unseal(&self, mut value: Value) -> Result<Value, ValueError> {
        if self.has_sealed {
            self.schema.block.unseal(&mut value)?;
        }
        Ok(value)
    }

    /// Even a null is sent: SDKv2 crashes on a value that is left out.
    pub(crate) fn encode(&self, object: &Value) -> Result<Option<wire::DynamicValue>> {
        let bytes = if self.has_sealed || self.orders_sets {
            let mut value = self.seal(object)?;
            value.order_sets(&self.ty);
            msgpack::encode(&value)
        } else {
            msgpack::encode(object)
        };
        Ok(Some(wire::DynamicValue { msgpack: bytes.into(), json: Bytes::new() }))
    }

    /// A reply's value, still sealed. One that is left out is null.
    pub(crate) fn decode_sealed(&self, reply: &Option<wire::DynamicValue>) -> Result<Value, ValueError> {
        match reply {
            Some(reply) if !reply.msgpack.is_empty() => msgpack::decode(&reply.msgpack, &self.ty),
            Some(reply) if !reply.json.is_empty() => json::decode(&String::from_utf8_lossy(&reply.json), &self.ty),
            _ => Ok(Value::Null),
        }
    }

    pub(crate) fn decode(&self, reply: &Option<wire::DynamicValue>) -> Result<Value> {
        self.decode_sealed(reply).and_then(|value| self.unseal(value)).map_err(misfit)
    }
}

pub(crate) fn misfit(error: ValueError) -> Error {
    Error::provider_bug("returned an object that does not fit its own schema", [error])
}

/// All that can be read of a reply that does not fit the schema.
pub(crate) fn salvage(reply: &Option<wire::DynamicValue>) -> Option<Value> {
    let reply = reply.as_ref()?;
    let value = msgpack::parse(&reply.msgpack).or_else(|_| json::parse(&String::from_utf8_lossy(&reply.json)));
    value.ok().filter(|value| matches!(value, Value::Object(_)))
}
