//! What a manifest says of a type, and of what lies within one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// How one resource type, data source, ephemeral resource type, function or action type is bridged.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Type {
    /// The last part of its token, such as `Bucket` or `getBucket`.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// Its module.
    #[serde(skip_serializing_if = "is_default")]
    pub module: Option<String>,
    /// Tokens that it had before. They keep working, and a resource stored under one is not replaced.
    #[serde(skip_serializing_if = "is_default")]
    pub aliases: Vec<String>,
    /// Aliases that SDKs still have a deprecated class or function for.
    #[serde(skip_serializing_if = "is_default")]
    pub sdk_aliases: Vec<String>,
    /// Documentation, in place of the provider's.
    #[serde(skip_serializing_if = "is_default")]
    pub docs: Option<String>,
    /// Programs that its documentation shows.
    #[serde(skip_serializing_if = "is_default")]
    pub examples: Vec<Example>,
    /// Its attributes and blocks, by dotted path.
    #[serde(skip_serializing_if = "is_default")]
    pub attributes: BTreeMap<String, Attribute>,
    /// A resource's Pulumi ID, as text with top-level attributes in braces: `{zone}/{name}`.
    #[serde(skip_serializing_if = "is_default")]
    pub id: Option<String>,
    /// Whether a resource is deleted before its replacement is created.
    #[serde(skip_serializing_if = "is_default")]
    pub delete_first: bool,
    /// How a resource's name is generated.
    #[serde(skip_serializing_if = "is_default")]
    pub auto_name: AutoName,
}

/// How one attribute or block is bridged.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Attribute {
    /// The property's name.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// Whether a list or set is shown as its one item. By default, only a block that is limited to one item is.
    #[serde(skip_serializing_if = "is_default")]
    pub flatten: Option<bool>,
    /// Whether it is secret. By default it is if the provider calls it sensitive.
    #[serde(skip_serializing_if = "is_default")]
    pub secret: Option<bool>,
    /// Whether the numbers in it are typed as strings, so that programs see every digit.
    #[serde(skip_serializing_if = "is_default")]
    pub exact: bool,
    /// Whether its numbers are typed as integers. By default they are if the package has `integers` and the provider says so.
    #[serde(skip_serializing_if = "is_default")]
    pub integer: Option<bool>,
    /// The name of the enum that programs can give for it, besides any plain value.
    #[serde(rename = "enum", skip_serializing_if = "is_default")]
    pub enum_name: Option<String>,
    /// Whether it is typed as that enum alone, as an output too.
    #[serde(skip_serializing_if = "is_default")]
    pub enum_only: bool,
    /// The string, number or bool that it gets where a program leaves it out.
    #[serde(skip_serializing_if = "is_default")]
    pub default: Option<serde_json::Value>,
    /// Whether SDKs ask for it. By default they do if the provider does.
    #[serde(skip_serializing_if = "is_default")]
    pub required: Option<bool>,
    /// Whether SDKs take its output always to be there. By default they do if it is required or computed.
    #[serde(skip_serializing_if = "is_default")]
    pub required_output: Option<bool>,
    /// The name of the type of its objects.
    #[serde(skip_serializing_if = "is_default")]
    pub type_name: Option<String>,
    /// The property's name in C#.
    #[serde(skip_serializing_if = "is_default")]
    pub csharp_name: Option<String>,
    /// Whether this top-level input of a resource, the path of a file, is typed as an asset or archive.
    #[serde(skip_serializing_if = "is_default")]
    pub asset: bool,
    /// Whether this top-level input of a resource is typed as an asset, whose text the provider gets.
    #[serde(skip_serializing_if = "is_default")]
    pub asset_content: bool,
    /// For a top-level setting that the stack leaves out: environment variables, of which the first set one is used.
    #[serde(skip_serializing_if = "is_default")]
    pub env: Vec<String>,
    /// Documentation, in place of the provider's.
    #[serde(skip_serializing_if = "is_default")]
    pub docs: Option<String>,
}

/// A type with a name for each of its values. The provider still judges what it is given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Enum {
    /// The type's name; by default its key in `enums`.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// Its values, which are all strings or all numbers.
    #[serde(skip_serializing_if = "is_default")]
    pub values: Vec<EnumValue>,
    /// Its module; by default `index`.
    #[serde(skip_serializing_if = "is_default")]
    pub module: Option<String>,
    /// Its documentation.
    #[serde(skip_serializing_if = "is_default")]
    pub docs: Option<String>,
}

/// One of an enum's values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as { value = \"a\" }")]
#[non_exhaustive]
pub struct EnumValue {
    /// What the provider gets.
    #[serde(skip_serializing_if = "is_default")]
    pub value: serde_json::Value,
    /// What programs call it. By default each SDK makes a name of the value.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// Its documentation.
    #[serde(skip_serializing_if = "is_default")]
    pub docs: Option<String>,
}

/// One program, in some languages.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Example {
    /// What it shows.
    #[serde(skip_serializing_if = "is_default")]
    pub title: Option<String>,
    /// What stands between the title and the code.
    #[serde(skip_serializing_if = "is_default")]
    pub docs: Option<String>,
    /// Its code, by language: `csharp`, `go`, `hcl`, `java`, `python`, `typescript` or `yaml`.
    #[serde(skip_serializing_if = "is_default")]
    pub code: BTreeMap<String, String>,
}

/// How a resource is named when its program gives no name: its name in Pulumi, a separator, and random digits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct AutoName {
    /// Whether a name is generated at all. By default it is.
    #[serde(skip_serializing_if = "is_default")]
    pub enabled: Option<bool>,
    /// The top-level string input that takes the name; by default `name`.
    #[serde(skip_serializing_if = "is_default")]
    pub attribute: Option<String>,
    /// By default `-`.
    #[serde(skip_serializing_if = "is_default")]
    pub separator: Option<String>,
    /// How many hexadecimal digits, from 1 to 64; by default 7.
    #[serde(skip_serializing_if = "is_default")]
    pub digits: Option<usize>,
    /// The longest name that the type takes, in bytes; by default 255.
    #[serde(skip_serializing_if = "is_default")]
    pub max_length: Option<usize>,
    /// Whether the name is put in lower case. By default it is not.
    #[serde(skip_serializing_if = "is_default")]
    pub lowercase: Option<bool>,
}

impl Enum {
    pub(super) fn undocumented(&self) -> Enum {
        let mut bare = self.clone();
        bare.docs = None;
        bare.values.iter_mut().for_each(|value| value.docs = None);
        bare
    }

    /// The type of its values, as a package schema spells it, if they have one.
    pub(crate) fn kind(&self) -> Option<&'static str> {
        let all = |test: fn(&serde_json::Value) -> bool| self.values.iter().all(|it| test(&it.value));
        if self.values.is_empty() {
            None
        } else if all(serde_json::Value::is_string) {
            Some("string")
        } else if all(serde_json::Value::is_i64) {
            Some("integer")
        } else {
            all(serde_json::Value::is_number).then_some("number")
        }
    }
}

impl AutoName {
    /// These settings, and where they are silent those of `defaults`.
    pub(crate) fn or(self, defaults: &AutoName) -> AutoName {
        AutoName {
            enabled: self
                .enabled
                .or((self != AutoName::default()).then_some(true))
                .or(defaults.enabled),
            attribute: self.attribute.or_else(|| defaults.attribute.clone()),
            separator: self.separator.or_else(|| defaults.separator.clone()),
            digits: self.digits.or(defaults.digits),
            max_length: self.max_length.or(defaults.max_length),
            lowercase: self.lowercase.or(defaults.lowercase),
        }
    }

    /// The attribute that is generated, in a type that has it.
    pub(crate) fn target(&self) -> Option<&str> {
        (self.enabled != Some(false)).then(|| self.attribute.as_deref().unwrap_or("name"))
    }
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
