//! A stack's state, as `pulumi stack export` prints it and `pulumi stack import` takes it.

use std::collections::HashMap;

use anyhow::{Context, Result};
use causeway_shim::{Value, json};

use crate::{
    convert::{literal, members},
    info::ProviderInfo,
    project,
    property::{Property, SECRET, SIGNATURE},
};

pub(crate) const STACK: &str = "pulumi:pulumi:Stack";
pub(crate) const PROVIDERS: &str = "pulumi:providers:";

/// One resource of a state.
#[derive(Clone, Copy)]
pub(crate) struct Resource<'a>(&'a Value);

pub(crate) fn resources(state: &Value) -> impl Iterator<Item = Resource<'_>> {
    state.get("deployment").get("resources").elements().iter().map(Resource)
}

/// By a provider's [reference](Resource::reference), the resources that it manages, with their positions.
pub(crate) fn users(state: &Value) -> HashMap<&str, Vec<(usize, Resource<'_>)>> {
    let mut users = HashMap::<_, Vec<_>>::new();
    resources(state)
        .enumerate()
        .for_each(|it| users.entry(it.1.text("provider")).or_default().push(it));
    users
}

impl<'a> Resource<'a> {
    pub(crate) fn text(self, key: &str) -> &'a str {
        text(self.0.get(key))
    }

    pub(crate) fn texts(self, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.0.get(key).elements().iter().map(text)
    }

    pub(crate) fn is(self, key: &str) -> bool {
        *self.0.get(key) == Value::Bool(true)
    }

    pub(crate) fn urn(self) -> &'a str {
        self.text("urn")
    }

    /// Its name in the program.
    pub(crate) fn name(self) -> &'a str {
        name(self.urn())
    }

    /// The URNs of the resources that its inputs come from.
    pub(crate) fn sources(self) -> impl Iterator<Item = &'a str> {
        members(self.0.get("propertyDependencies"))
            .flat_map(|(_, urns)| urns.elements())
            .map(text)
    }

    /// Its `inputs` or `outputs`, from a state whose secrets are shown.
    pub(crate) fn properties(self, key: &str) -> Property {
        members(self.0.get(key))
            .map(|(name, member)| (name, to_property(member)))
            .collect()
    }

    /// How other resources name this provider.
    pub(crate) fn reference(self) -> String {
        format!("{}::{}", self.urn(), self.text("id"))
    }

    /// The URN of its provider.
    pub(crate) fn provider_urn(self) -> &'a str {
        self.text("provider").rsplit_once("::").map_or("", |(urn, _)| urn)
    }

    pub(crate) fn is_default_provider(self) -> bool {
        is_default_provider(self.name())
    }

    /// The package of this provider, if it is a bridged one.
    pub(crate) fn package(self) -> Result<Option<ProviderInfo>> {
        let [plugin, parameter] =
            ["name", "parameterization"].map(|key| text(self.0.get("inputs").get("__internal").get(key)));
        match self.text("type").starts_with(PROVIDERS) && !parameter.is_empty() {
            true => project::stored(plugin, parameter).with_context(|| format!("cannot use {}", self.urn())),
            false => Ok(None),
        }
    }

    /// This provider's settings, without what the engine keeps among them.
    pub(crate) fn settings(self) -> Property {
        let mut inputs = self.properties("inputs");
        ["__internal", "version", "pluginDownloadURL"]
            .into_iter()
            .for_each(|key| inputs.set(key, Property::Null));
        inputs
    }
}

/// The last part of `urn:pulumi:STACK::PROJECT::TYPES::NAME`.
pub(crate) fn name(urn: &str) -> &str {
    urn.splitn(4, "::").last().unwrap_or_default()
}

/// Whether the provider of this name is one that the engine made from the stack's config.
pub(crate) fn is_default_provider(name: &str) -> bool {
    name == "default" || name.starts_with("default_")
}

fn text(value: &Value) -> &str {
    if let Value::String(text) = value { text } else { "" }
}

fn to_property(value: &Value) -> Property {
    let object = || {
        members(value)
            .map(|(key, member)| (key, to_property(member)))
            .collect::<Property>()
    };
    match (value, text(value.get(SIGNATURE))) {
        (Value::Bool(flag), _) => Property::Bool(*flag),
        (Value::Number(number), _) => Property::Number(number.to_f64()),
        (Value::String(text), _) => Property::String(text.clone()),
        (Value::List(items), _) => Property::Array(items.iter().map(to_property).collect()),
        (Value::Object(_), "") => object(),
        // Whoever reads a secret that is still encrypted refuses it, and can name the property.
        (Value::Object(_), SECRET) => json::parse(text(value.get("plaintext")))
            .map_or(Property::Special(Default::default()), |held| to_property(&held))
            .secret(),
        (Value::Object(_), _) => Property::Special(object().to_struct().unwrap_or_default()),
        _ => Property::Null,
    }
}

/// A property with its secrets in plain text, which Pulumi encrypts as it imports them.
pub(crate) fn to_json(property: &Property) -> Value {
    match property {
        Property::Array(items) => Value::List(items.iter().map(to_json).collect()),
        Property::Object(members) => members.iter().map(|(key, member)| (key, to_json(member))).collect(),
        Property::Secret(held) => {
            let plain = json::encode(&to_json(held)).unwrap_or_default();
            Value::from_iter([(SIGNATURE, SECRET.into()), ("plaintext", plain.as_str().into())])
        }
        primitive => literal(primitive),
    }
}
