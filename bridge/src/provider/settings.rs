//! What it means for objects that two sets of a provider's settings differ.

use std::collections::BTreeMap;

use causeway_shim::Value;
use serde::{Deserialize, Serialize};

use crate::{
    convert::{is_blank, show},
    mapping::{Field, Shape},
    property::Property,
};

/// What a setting decides, and so how far apart two providers may be that differ in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Role {
    /// How the provider works, or what it adds to objects, and not where they are.
    Manner,
    /// Who it acts as, which may or may not be in another account.
    Credential,
    /// Anything else, such as a region.
    Scope,
    /// Which system it talks to.
    Server,
}

const MANNER: [&str; 16] = [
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

impl Role {
    fn of(field: &Field) -> Role {
        let has = |words: &[&str]| field.name.split('_').any(|word| words.contains(&word));
        if has(&MANNER) {
            Role::Manner
        } else if has(&SERVER) {
            Role::Server
        } else if field.is_secret() || has(&CREDENTIAL) {
            Role::Credential
        } else {
            Role::Scope
        }
    }
}

/// By Terraform name, a hash of each setting that has a value.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Settings(BTreeMap<String, Setting>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Setting {
    role: Role,
    fingerprint: String,
}

impl Settings {
    pub(super) fn of_config(config: &Value, shape: &Shape) -> Settings {
        Settings::of(shape, |field| {
            let value = config.get(&field.name);
            match value {
                _ if is_blank(value) => Property::Null,
                Value::String(text) => text.replace("localhost", "127.0.0.1").as_str().into(),
                _ => show(value, &field.shape),
            }
        })
    }

    pub(super) fn of_inputs(inputs: &Property, shape: &Shape) -> Settings {
        Settings::of(shape, |field| inputs.get(&field.property).clone())
    }

    fn of(shape: &Shape, value: impl Fn(&Field) -> Property) -> Settings {
        let setting = |field: &Field| {
            let value = Some(value(field)).filter(|value| !value.is_null())?;
            Some((
                field.name.clone(),
                Setting {
                    role: Role::of(field),
                    fingerprint: value.fingerprint(),
                },
            ))
        };
        Settings(shape.fields().iter().filter_map(setting).collect())
    }

    /// The settings in which the two differ, by Terraform name.
    pub(super) fn differences<'a>(&'a self, other: &'a Settings) -> BTreeMap<&'a str, Role> {
        let differs = |(name, _): &(&String, &Setting)| self.0.get(*name) != other.0.get(*name);
        let differing = self.0.iter().chain(&other.0).filter(differs);
        differing.map(|(name, setting)| (name.as_str(), setting.role)).collect()
    }

    /// One hash of all that can reach an object. It leaves credentials out, which may be new in every run.
    pub(super) fn fingerprint(&self) -> Option<String> {
        let lasting = self.0.iter().filter(|(_, setting)| setting.role != Role::Credential);
        let lasting: Property = lasting
            .map(|(name, setting)| (name, setting.fingerprint.as_str().into()))
            .collect();
        lasting.members().next().is_some().then(|| lasting.fingerprint())
    }
}
