//! A stack's state, as `pulumi stack export` prints it and `pulumi stack import` takes it.
//!
//! Only the keys that we use are declared. All others are carried along, so that writing a state back loses nothing.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Not,
};

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value as Json, json, value::RawValue};

use super::{
    plugin_name::PluginName,
    property::{MAX_PROPERTY_DEPTH, Property, SECRET, SIGNATURE},
    urn::Urn,
};

/// The type of a stack's root resource.
pub(crate) const STACK_TYPE: &str = "pulumi:pulumi:Stack";
/// What the type of each provider resource starts with.
pub(crate) const PROVIDER_TYPES: &str = "pulumi:providers:";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StackState {
    #[serde(deserialize_with = "or_empty")]
    pub(crate) deployment: Deployment,
    #[serde(flatten)]
    others: Map<String, Json>,
}

/// A stack that has never been deployed may have null.
fn or_empty<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Deployment, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Deployment {
    /// A resource comes after all that it depends on.
    pub(crate) resources: Vec<StackResource>,
    #[serde(skip_serializing_if = "Json::is_null")]
    pub(crate) secrets_providers: Json,
    /// The operations whose outcome is unknown.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) pending_operations: Vec<Box<RawValue>>,
    #[serde(flatten)]
    others: Map<String, Json>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct StackResource {
    pub(crate) urn: Urn,
    #[serde(rename = "type")]
    pub(crate) token: String,
    /// Whether a provider manages it. Otherwise it is a component.
    pub(crate) custom: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) id: String,
    #[serde(skip_serializing_if = "StoredProperties::is_empty")]
    pub(crate) inputs: StoredProperties,
    #[serde(skip_serializing_if = "StoredProperties::is_empty")]
    pub(crate) outputs: StoredProperties,
    #[serde(skip_serializing_if = "Urn::is_empty")]
    pub(crate) parent: Urn,
    /// Its provider's [reference](StackResource::reference).
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) provider: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) dependencies: Vec<Urn>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) property_dependencies: BTreeMap<String, Option<Vec<Urn>>>,
    /// Whether it has been replaced, and awaits its delete.
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) delete: bool,
    /// Whether it has been deleted, and awaits its replacement.
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) pending_replacement: bool,
    /// Whether the program only reads it.
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) external: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) protect: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) taint: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) retain_on_delete: bool,
    #[serde(skip_serializing_if = "Urn::is_empty")]
    pub(crate) deleted_with: Urn,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) replace_with: Vec<Urn>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) replacement_trigger: Option<StoredProperty>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) replace_on_changes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) ignore_changes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) init_errors: Vec<String>,
    #[serde(flatten)]
    pub(crate) others: Map<String, Json>,
}

/// The plugin that runs a provider, and the parameter that makes it one package.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Parameterization {
    #[serde(rename = "name")]
    pub(crate) plugin: String,
    /// In base64.
    #[serde(rename = "parameterization")]
    pub(crate) parameter: String,
}

impl StackState {
    pub(crate) fn resources(&self) -> &[StackResource] {
        &self.deployment.resources
    }

    /// By a provider's [reference](StackResource::reference), the positions of the resources that it manages.
    pub(crate) fn positions_by_provider(&self) -> HashMap<&str, Vec<usize>> {
        let mut positions = HashMap::<_, Vec<_>>::new();
        for (position, resource) in self.resources().iter().enumerate() {
            positions.entry(resource.provider.as_str()).or_default().push(position);
        }
        positions
    }
}

impl StackResource {
    /// The resources that its inputs come from.
    pub(crate) fn sources(&self) -> impl Iterator<Item = &Urn> {
        self.property_dependencies.values().flatten().flatten()
    }

    /// How other resources name this provider.
    pub(crate) fn reference(&self) -> String {
        format!("{}::{}", self.urn, self.id)
    }

    pub(crate) fn provider_urn(&self) -> Urn {
        self.provider.rsplit_once("::").map_or("", |(urn, _)| urn).into()
    }

    /// Of a provider whose plugin takes a parameter.
    pub(crate) fn parameterization(&self) -> Option<Parameterization> {
        let internal: Parameterization = serde_json::from_value(self.inputs.json("__internal")).ok()?;
        (self.token.starts_with(PROVIDER_TYPES) && !internal.parameter.is_empty()).then_some(internal)
    }

    /// Of a provider whose plugin is a package of its own. The version is empty if the program asked for none.
    pub(crate) fn plugin(&self) -> Option<PluginName> {
        let name = self.token.strip_prefix(PROVIDER_TYPES)?;
        let is_built_in = name == "pulumi";
        if is_built_in || self.parameterization().is_some() {
            return None;
        }
        Some(PluginName {
            name: name.to_owned(),
            version: self.inputs.json("version").as_str().unwrap_or_default().to_owned(),
        })
    }

    /// A provider's settings, without what the engine keeps among them.
    pub(crate) fn settings(&self) -> Property {
        let mut inputs = self.inputs.read();
        for key in ["__internal", "version", "pluginDownloadURL"] {
            inputs.set(key, Property::Null);
        }
        inputs
    }
}

/// Whether the engine made this provider from the stack's config.
pub(crate) fn is_default_provider(urn: &Urn) -> bool {
    urn.name() == "default" || urn.name().starts_with("default_")
}

/// A resource's inputs or outputs. Each stays the text that it was, since its secrets may be encrypted.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct StoredProperties(BTreeMap<String, Box<RawValue>>);

impl StoredProperties {
    /// Stores an object with its secrets in plain text, which Pulumi encrypts as it imports them.
    pub(crate) fn of(object: &Property) -> StoredProperties {
        let mut stored = StoredProperties::default();
        for (key, member) in object.members() {
            stored.set_json(key, &to_stored(member));
        }
        stored
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The object, from a state whose secrets are shown.
    pub(crate) fn read(&self) -> Property {
        self.0
            .iter()
            .map(|(key, member)| (key, from_stored(member, 0)))
            .collect()
    }

    /// One member as it is stored, or null.
    pub(crate) fn json(&self, key: &str) -> Json {
        self.0
            .get(key)
            .and_then(|member| serde_json::from_str(member.get()).ok())
            .unwrap_or_default()
    }

    pub(crate) fn set_json(&mut self, key: &str, member: &Json) {
        self.0
            .extend(serde_json::value::to_raw_value(member).map(|text| (key.to_owned(), text)));
    }

    /// Adds the members of `others` that this lacks.
    pub(crate) fn fill_from(&mut self, others: StoredProperties) {
        for (key, member) in others.0 {
            self.0.entry(key).or_insert(member);
        }
    }
}

impl PartialEq for StoredProperties {
    fn eq(&self, other: &Self) -> bool {
        self.0.keys().eq(other.0.keys())
            && self
                .0
                .values()
                .map(|it| it.get())
                .eq(other.0.values().map(|it| it.get()))
    }
}

/// One value as a stack stores it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct StoredProperty(Json);

impl StoredProperty {
    pub(crate) fn of(property: &Property) -> StoredProperty {
        StoredProperty(to_stored(property))
    }

    /// The value, from a state whose secrets are shown.
    pub(crate) fn read(&self) -> Property {
        serde_json::value::to_raw_value(&self.0).map_or(Property::Null, |stored| from_stored(&stored, 0))
    }
}

/// Reads one level at a time, which bounds the depth. What cannot be read, such as a secret that is still encrypted,
/// becomes a special value, so that whoever needs it refuses it and can name the property.
fn from_stored(stored: &RawValue, depth: usize) -> Property {
    let text = stored.get();
    let read = match text.as_bytes().first() {
        _ if depth >= MAX_PROPERTY_DEPTH => None,
        Some(b'{') => object_from_stored(text, depth + 1),
        Some(b'[') => {
            let items = serde_json::from_str::<Vec<&RawValue>>(text).ok();
            items.map(|items| Property::Array(items.into_iter().map(|item| from_stored(item, depth + 1)).collect()))
        }
        _ => serde_json::from_str::<Json>(text).ok().map(Property::from),
    };
    read.unwrap_or_else(|| Property::Special(Default::default()))
}

fn object_from_stored(text: &str, depth: usize) -> Option<Property> {
    let members: BTreeMap<String, &RawValue> = serde_json::from_str(text).ok()?;
    let object: Property = members
        .into_iter()
        .map(|(key, member)| (key, from_stored(member, depth)))
        .collect();
    match object.get(SIGNATURE).as_str() {
        None | Some("") => Some(object),
        Some(SECRET) => {
            let held = serde_json::from_str(object.get("plaintext").as_str().unwrap_or_default());
            Some(
                held.map_or(Property::Special(Default::default()), |held| from_stored(held, depth))
                    .secret(),
            )
        }
        Some(_) => Some(Property::Special(object.to_struct())),
    }
}

fn to_stored(property: &Property) -> Json {
    match property {
        Property::Bool(flag) => json!(flag),
        // As Go writes a whole number, with no fraction.
        Property::Number(number) => number.to_string().parse().unwrap_or_default(),
        Property::String(text) => json!(**text),
        Property::Array(items) => items.iter().map(to_stored).collect(),
        Property::Object(members) => members.iter().map(|(key, member)| (key, to_stored(member))).collect(),
        Property::Secret(held) => json!({SIGNATURE: SECRET, "plaintext": to_stored(held).to_string()}),
        Property::Null | Property::Unknown | Property::Special(_) => Json::Null,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_is_written_back_with_all_that_we_do_not_know() {
        let encrypted = json!({SIGNATURE: SECRET, "ciphertext": "v1:abc"});
        let resource = json!({
            "urn": "urn:pulumi:s::p::t::a", "type": "t", "custom": true, "created": "2026-01-01T00:00:00Z",
            "outputs": {"key": encrypted, "size": 1.5e300}, "propertyDependencies": {"key": null},
        });
        let state = json!({"version": 4, "features": ["x"], "deployment": {"manifest": {}, "resources": [resource]}});
        let read: StackState = serde_json::from_str(&state.to_string()).unwrap();
        assert_eq!(serde_json::to_value(&read).unwrap(), state);
    }

    #[test]
    fn a_stack_that_was_never_deployed_has_no_resources() {
        let read: StackState = serde_json::from_str(r#"{"version": 3, "deployment": null}"#).unwrap();
        assert!(read.resources().is_empty());
    }

    #[test]
    fn properties_come_back_with_their_secrets() {
        let inner = Property::from(json!({"list": [1, 0.5, true, null, "é\""]}));
        let object = Property::from_iter([("open", inner.clone()), ("hidden", inner.secret())]);
        let stored = StoredProperties::of(&object);
        assert_eq!(stored.json("open").to_string(), r#"{"list":[1,0.5,true,null,"é\""]}"#);
        assert_eq!(stored.read(), object);
    }
}
