//! `__meta`: the schema version and the private bytes, in the Go bridge's format.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Map, Value as Json};

use crate::pulumi::Property;

#[derive(Default)]
pub(crate) struct Meta {
    pub(crate) version: i64,
    pub(crate) private: Vec<u8>,
}

pub(crate) fn write(version: i64, private: &[u8]) -> Property {
    let mut meta = Map::new();
    if !private.is_empty() {
        meta.insert("private_state".into(), BASE64_STANDARD.encode(private).into());
    }
    if version != 0 {
        meta.insert("schema_version".into(), version.to_string().into());
    }
    match Property::from(Json::from(meta).to_string().as_str()) {
        meta if !private.is_empty() => meta.secret(),
        meta if version != 0 => meta,
        _ => Property::Null,
    }
}

pub(crate) fn read(meta: &Property) -> Result<Meta, &'static str> {
    if meta.is_null() {
        return Ok(Meta::default());
    }
    let text = meta.as_str().ok_or("it is no string")?;
    let members: Map<String, Json> = serde_json::from_str(text).map_err(|_| "it is no JSON object")?;
    let version = match members.get("schema_version") {
        None => Some(0),
        Some(version) => version.as_i64().or_else(|| version.as_str()?.parse().ok()),
    };
    let private = match members.get("private_state") {
        Some(encoded) => encoded
            .as_str()
            .and_then(|encoded| BASE64_STANDARD.decode(encoded).ok()),
        // Pulumi's static providers store the legacy SDK's private JSON itself.
        None if members.keys().any(|key| key != "schema_version") => Some(text.into()),
        None => Some(Vec::new()),
    };
    let version = version
        .filter(|version| *version >= 0)
        .ok_or("its `schema_version` is no version")?;
    Ok(Meta {
        version,
        private: private.ok_or("its `private_state` is not base64")?,
    })
}
