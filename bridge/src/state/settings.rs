//! What it means for objects that two sets of a provider's settings differ.

use std::collections::BTreeMap;

use causeway_shim::Value;
use serde::{Deserialize, Serialize};

use crate::{
    pulumi::Property,
    shape::{Field, Shape},
    values::{is_blank, to_outputs},
};

/// What a setting decides, and so how far apart two providers may be that differ in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum SettingRole {
    /// How the provider works, or what it adds to objects, and not where they are.
    #[serde(rename = "Manner")]
    Behaviour,
    /// Who it acts as, which may or may not be in another account.
    Credential,
    /// Anything else, such as a region.
    Scope,
    /// Which system it talks to.
    Server,
}

const BEHAVIOUR: [&str; 16] = [
    "agent",
    "connections",
    "debug",
    "insecure",
    "labels",
    "proxy",
    "retries",
    "retry",
    "skip",
    "sslmode",
    "sslrootcert",
    "superuser",
    "tags",
    "timeout",
    "timeouts",
    "version",
];
const CREDENTIAL: [&str; 8] = [
    "credentials",
    "key",
    "password",
    "profile",
    "secret",
    "token",
    "user",
    "username",
];
const SERVER: [&str; 9] = [
    "address",
    "endpoint",
    "endpoints",
    "host",
    "hostname",
    "port",
    "server",
    "uri",
    "url",
];

impl SettingRole {
    fn of(field: &Field) -> SettingRole {
        let has = |words: &[&str]| field.name.split('_').any(|word| words.contains(&word));
        if has(&BEHAVIOUR) {
            SettingRole::Behaviour
        } else if has(&SERVER) {
            SettingRole::Server
        } else if field.is_secret() || has(&CREDENTIAL) {
            SettingRole::Credential
        } else {
            SettingRole::Scope
        }
    }
}

/// By Terraform name, a hash of each setting that has a value.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SettingHashes(BTreeMap<String, Setting>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Setting {
    role: SettingRole,
    fingerprint: String,
}

impl SettingHashes {
    pub(crate) fn of_config(config: &Value, shape: &Shape) -> SettingHashes {
        SettingHashes::of(shape, |field| {
            let value = config.get(&field.name);
            match value {
                _ if is_blank(value) => Property::Null,
                Value::String(text) => text.replace("localhost", "127.0.0.1").as_str().into(),
                _ => to_outputs(value, &field.shape),
            }
        })
    }

    pub(crate) fn of_inputs(inputs: &Property, shape: &Shape) -> SettingHashes {
        SettingHashes::of(shape, |field| inputs.get(&field.property).clone())
    }

    fn of(shape: &Shape, value: impl Fn(&Field) -> Property) -> SettingHashes {
        let setting = |field: &Field| {
            let value = Some(value(field)).filter(|value| !value.is_null())?;
            Some((
                field.name.clone(),
                Setting {
                    role: SettingRole::of(field),
                    fingerprint: value.fingerprint(),
                },
            ))
        };
        SettingHashes(shape.fields().iter().filter_map(setting).collect())
    }

    /// The settings in which the two differ, by Terraform name.
    pub(crate) fn differences<'a>(&'a self, other: &'a SettingHashes) -> BTreeMap<&'a str, SettingRole> {
        let differs = |(name, _): &(&String, &Setting)| self.0.get(*name) != other.0.get(*name);
        let differing = self.0.iter().chain(&other.0).filter(differs);
        differing.map(|(name, setting)| (name.as_str(), setting.role)).collect()
    }

    /// One hash of all that can reach an object. It leaves credentials out, which may be new in every run.
    pub(crate) fn fingerprint(&self) -> Option<String> {
        let lasting = self
            .0
            .iter()
            .filter(|(_, setting)| setting.role != SettingRole::Credential);
        let lasting: Property = lasting
            .map(|(name, setting)| (name, setting.fingerprint.as_str().into()))
            .collect();
        lasting.members().next().is_some().then(|| lasting.fingerprint())
    }
}

/// With another, every stored object would seem to have been made under other settings.
#[test]
fn the_fingerprint_of_settings_never_changes() {
    use crate::testing::{object, shape};
    let schema = r#"{"region": "string", "features list block one": {"on": "bool", "vault list block one": {}}}"#;
    let config = object(
        schema,
        r#"{"region": "north", "features": [{"on": true, "vault": []}]}"#,
    );
    let fingerprint = SettingHashes::of_config(&config, &shape(schema)).fingerprint();
    assert_eq!(fingerprint.as_deref(), Some("70c1ab860fa27a71b3bcafb2"));
}
