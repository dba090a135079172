//! What the processes of a run tell one another about a delete. They may be of different releases of Causeway.

use std::path::PathBuf;

use causeway_shim::{RawState, Stored, Value, json};
use serde::{Deserialize, Serialize};

use crate::{
    pulumi::Urn,
    session::Live,
    state::{Notes, SettingHashes, record},
};

/// A delete that is about to be sent.
#[derive(Serialize, Deserialize)]
pub(crate) struct Deletion {
    pub(crate) urn: Urn,
    pub(crate) type_name: String,
    pub(crate) object: Snapshot,
    /// What tells the state that is deleted from an equal one that another create gave.
    pub(crate) creation: Option<String>,
    /// Whether the object is deleted ahead of its replacement.
    pub(crate) is_early: bool,
    /// Those of the provider that deletes it.
    pub(crate) settings: SettingHashes,
    /// Where that provider runs, unless it is the program's folder, which all the processes share.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) working_dir: Option<PathBuf>,
}

/// An object as core stores it, which a process on another release can read too.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    #[serde(with = "as_json")]
    pub(crate) value: Value,
    #[serde(with = "as_json")]
    pub(crate) identity: Value,
    pub(crate) version: i64,
}

/// Whose object the one to be deleted is.
#[derive(Serialize, Deserialize)]
pub(crate) enum Claim {
    /// That of its own resource, which has imported it again.
    Imported,
    /// That of its own resource, which has replaced it or now only reads it.
    Successor,
    Other {
        name: String,
    },
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Repairs {
    /// The names of the resources that were applied again.
    pub(crate) restored: Vec<String>,
    pub(crate) failures: Vec<String>,
}

impl Deletion {
    /// Whether this deletes the very state that `live` has, and not an older one of the same resource.
    pub(crate) fn is_of(&self, live: &Live) -> bool {
        let creation = self.creation.as_deref().filter(|creation| *creation != record::FOUND);
        creation.is_some() && Notes::of(&live.outputs.unpack()).creation.as_deref() == creation
    }
}

impl Snapshot {
    pub(crate) fn of(stored: &Stored) -> Snapshot {
        let value = match &stored.state {
            RawState::Json(value) => value.clone(),
            RawState::Flatmap(_) => Value::Null,
        };
        let identity = stored
            .identity
            .as_ref()
            .map(|identity| identity.value.clone())
            .unwrap_or_default();
        Snapshot {
            value,
            identity,
            version: stored.version,
        }
    }
}

/// A value as its JSON text, which keeps every digit.
mod as_json {
    use serde::{Deserialize, Deserializer, Serializer, de, ser};

    use super::{Value, json};

    pub(super) fn serialize<S: Serializer>(value: &Value, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&json::encode(value).map_err(ser::Error::custom)?)
    }

    pub(super) fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Value, D::Error> {
        json::parse(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

#[test]
fn a_deletion_is_told_as_other_releases_expect_it() {
    let setting = |role| serde_json::json!({"role": role, "fingerprint": "f"});
    let told = serde_json::json!({
        "urn": "u", "type_name": "t", "creation": "c", "is_early": false,
        "object": {"value": r#"{"n":9007199254740993}"#, "identity": "null", "version": 1},
        "settings": {"a": setting("Manner"), "b": setting("Credential"), "c": setting("Scope"), "d": setting("Server")},
    });
    let read: Deletion = serde_json::from_value(told.clone()).unwrap();
    assert_eq!(serde_json::to_value(read).unwrap(), told);
}
