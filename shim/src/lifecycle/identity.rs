//! Identities on the wire. Unlike state, a null one is left out.

use causeway_proto::tfplugin as wire;

use crate::{
    client::{self, Codec},
    error::{Error, Result},
    plan::take_unstorable,
    value::{Path, Value, ValueError},
};

/// A resource type's identity schema, if it has one.
pub(super) struct IdentityCodec(pub(super) Option<Codec>);

impl IdentityCodec {
    pub(super) fn encode(&self, identity: &Value) -> Result<Option<wire::Identity>> {
        let codec = self.0.as_ref().filter(|_| !identity.is_null());
        codec
            .map(|codec| {
                Ok(wire::Identity {
                    identity_data: codec.encode(identity)?,
                })
            })
            .transpose()
    }

    /// A planned identity, which may hold unknowns.
    pub(super) fn decode_planned(&self, reply: Option<wire::Identity>) -> Result<Value> {
        let (Some(codec), Some(reply)) = (&self.0, reply) else {
            return Ok(Value::Null);
        };
        client::decode(&reply.identity_data, codec.ty()).map_err(invalid)
    }

    /// The identity of an object that exists.
    pub(super) fn decode(&self, reply: Option<wire::Identity>) -> Result<Value> {
        let mut identity = self.decode_planned(reply)?;
        take_unstorable(&mut identity)
            .pop()
            .map_or(Ok(identity), |fault| Err(invalid(fault)))
    }
}

/// The fault's path leads into the identity, and would be taken for one into the object.
fn invalid(fault: ValueError) -> Error {
    Error::provider_bug(
        "returned an invalid identity",
        [ValueError::at(&Path::default(), fault.to_string())],
    )
}
