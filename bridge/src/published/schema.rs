//! The parts of Pulumi's package schema that programs depend on.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Map, Value as Json};

use crate::pulumi::Token;

/// The largest that is published has about a fifth of this.
pub(crate) const MAX_SCHEMA_SIZE: u64 = 512 << 20;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct PublishedSchema {
    pub(crate) name: String,
    pub(crate) version: Option<String>,
    pub(crate) display_name: Option<String>,
    pub(crate) description: Option<String>,
    pub(crate) keywords: Vec<String>,
    pub(crate) publisher: Option<String>,
    pub(crate) homepage: Option<String>,
    pub(crate) repository: Option<String>,
    pub(crate) license: Option<String>,
    pub(crate) logo_url: Option<String>,
    #[serde(rename = "pluginDownloadURL")]
    pub(crate) download_url: Option<String>,
    /// A sentence that links to the Terraform provider's repository.
    pub(crate) attribution: String,
    pub(crate) language: BTreeMap<String, Map<String, Json>>,
    pub(crate) config: Config,
    pub(crate) provider: Owner,
    pub(crate) resources: BTreeMap<String, Owner>,
    pub(crate) functions: BTreeMap<String, Owner>,
    pub(crate) types: BTreeMap<String, Spec>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Config {
    variables: BTreeMap<String, Spec>,
    /// Despite its name, the variables that are required.
    defaults: BTreeSet<String>,
}

/// A resource or a function.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Owner {
    pub(crate) description: String,
    pub(crate) deprecation_message: Option<String>,
    /// No SDK has generated code for such a one.
    pub(crate) is_overlay: bool,
    pub(crate) multi_argument_inputs: Vec<String>,
    aliases: Vec<Alias>,
    // Those of a resource.
    input_properties: BTreeMap<String, Spec>,
    required_inputs: BTreeSet<String>,
    properties: BTreeMap<String, Spec>,
    required: BTreeSet<String>,
    pub(crate) state_inputs: Spec,
    // Those of a function.
    inputs: Option<Spec>,
    pub(crate) outputs: Option<Spec>,
}

#[derive(Deserialize)]
struct Alias {
    #[serde(rename = "type")]
    token: Option<String>,
}

/// A property, an element of one, or a named type.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Spec {
    #[serde(rename = "type")]
    pub(crate) kind: String,
    #[serde(rename = "$ref")]
    pub(crate) reference: String,
    pub(crate) items: Option<Box<Spec>>,
    additional_properties: Option<Box<Spec>>,
    one_of: Vec<Spec>,
    properties: BTreeMap<String, Spec>,
    required: BTreeSet<String>,
    #[serde(rename = "enum")]
    pub(crate) values: Vec<EnumValue>,
    pub(crate) description: String,
    pub(crate) deprecation_message: Option<String>,
    pub(crate) secret: bool,
    pub(crate) replace_on_changes: bool,
    default: Option<Json>,
    default_info: Json,
    language: Json,
}

#[derive(Deserialize)]
pub(crate) struct EnumValue {
    pub(crate) name: Option<String>,
    pub(crate) value: Json,
    pub(crate) description: Option<String>,
}

/// Some properties, and which of them are always there.
#[derive(Clone, Copy)]
pub(crate) struct Object<'a> {
    pub(crate) properties: &'a BTreeMap<String, Spec>,
    pub(crate) required: &'a BTreeSet<String>,
}

impl PublishedSchema {
    /// An error gives the cause, and the line of one in the JSON.
    pub(crate) fn parse(text: &str) -> Result<PublishedSchema, String> {
        let schema = serde_json::from_str::<PublishedSchema>(text.trim_start_matches('\u{feff}'));
        let schema = schema.map_err(|error| error.to_string())?;
        if schema.name.is_empty() {
            return Err("it has no `name`".to_owned());
        }
        Ok(schema)
    }

    /// The named type that `spec` refers to.
    pub(crate) fn named(&self, spec: &Spec) -> Option<&Spec> {
        self.types.get(spec.token()?)
    }
}

impl Config {
    pub(crate) fn object(&self) -> Object<'_> {
        Object {
            properties: &self.variables,
            required: &self.defaults,
        }
    }
}

impl Owner {
    pub(crate) fn inputs(&self) -> Object<'_> {
        let of_resource = Object {
            properties: &self.input_properties,
            required: &self.required_inputs,
        };
        self.inputs.as_ref().map_or(of_resource, Spec::object)
    }

    pub(crate) fn outputs(&self) -> Object<'_> {
        let of_resource = Object {
            properties: &self.properties,
            required: &self.required,
        };
        self.outputs.as_ref().map_or(of_resource, Spec::object)
    }

    pub(crate) fn aliases(&self) -> impl Iterator<Item = &str> {
        self.aliases.iter().filter_map(|alias| alias.token.as_deref())
    }
}

impl Spec {
    pub(crate) fn object(&self) -> Object<'_> {
        Object {
            properties: &self.properties,
            required: &self.required,
        }
    }

    /// That of the named type that it refers to.
    pub(crate) fn token(&self) -> Option<&str> {
        self.reference.strip_prefix("#/types/")
    }

    /// What lies within any number of arrays and maps.
    pub(crate) fn innermost(&self) -> &Spec {
        let element = self.items.as_deref().or(self.additional_properties.as_deref());
        element.map_or(self, Spec::innermost)
    }

    /// The types of a union. Any other type is its own only one.
    pub(crate) fn alternatives(&self) -> &[Spec] {
        if self.one_of.is_empty() {
            std::slice::from_ref(self)
        } else {
            &self.one_of
        }
    }

    /// Whether it is an asset or an archive.
    pub(crate) fn is_asset(&self) -> bool {
        ["pulumi.json#/Asset", "pulumi.json#/Archive"].contains(&self.reference.as_str())
    }

    /// Its type in words. Two types are one to a program if they are spelt alike.
    pub(crate) fn spelling(&self) -> String {
        if !self.one_of.is_empty() {
            let all: BTreeSet<_> = self.one_of.iter().map(Spec::spelling).collect();
            return Vec::from_iter(all).join(" | ");
        }
        let element = |spec: &Option<Box<Spec>>| spec.as_ref().map_or("string".to_owned(), |it| it.spelling());
        match (self.token(), self.reference.rsplit('/').next(), self.kind.as_str()) {
            (Some(token), ..) => shortened(token),
            (_, Some(name), _) if !name.is_empty() => name.to_owned(),
            (.., "array") => format!("array<{}>", element(&self.items)),
            (.., "object") if self.properties.is_empty() => format!("map<{}>", element(&self.additional_properties)),
            (.., kind) => kind.to_owned(),
        }
    }

    /// What it is where a program leaves it out, be that the SDK's doing or the plugin's.
    pub(crate) fn default_value(&self) -> Option<&Json> {
        self.default.as_ref().or(self.language["causeway"].get("default"))
    }

    /// The variables that it is read from before that.
    pub(crate) fn environment(&self) -> Vec<&str> {
        let lists = [&self.default_info, &self.language["causeway"]].map(|it| it["environment"].as_array());
        lists.into_iter().flatten().flatten().filter_map(Json::as_str).collect()
    }

    pub(crate) fn csharp_name(&self) -> Option<&str> {
        self.language["csharp"]["name"].as_str()
    }

    /// What Node requires of a named object, where `key` is `requiredInputs` or `requiredOutputs`.
    pub(crate) fn required_in_node(&self, key: &str) -> BTreeSet<String> {
        match self.language["nodejs"][key].as_array() {
            Some(names) => names.iter().filter_map(Json::as_str).map(String::from).collect(),
            None => self.required.clone(),
        }
    }
}

/// A token without the name of its file in an SDK, which no program spells.
pub(super) fn shortened(token: &str) -> String {
    Token::parse(token).map_or(token.to_owned(), Token::shortened)
}
