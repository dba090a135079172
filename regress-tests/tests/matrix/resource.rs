//! A resource in Terraform's names, and its spelling in a Pulumi YAML program and in an OpenTofu config.

use std::collections::BTreeSet;

use serde_json::{Value, json};

/// A resource whose config may refer to another's attribute as `${NAME.ATTRIBUTE}`.
#[derive(Clone)]
pub struct Resource {
    pub name: String,
    pub type_name: String,
    pub config: Value,
}

impl Resource {
    pub fn new(name: &str, type_name: &str, config: Value) -> Self {
        Self {
            name: name.into(),
            type_name: type_name.into(),
            config,
        }
    }

    /// The name of its provider, such as `aws`.
    pub fn provider(&self) -> &str {
        self.type_name.split('_').next().unwrap()
    }

    /// Its address under OpenTofu.
    pub fn address(&self) -> String {
        format!("{}.{}", self.type_name, self.name)
    }

    /// The names of the resources that it refers to.
    pub fn references(&self) -> BTreeSet<String> {
        let config = self.config.to_string();
        let name = |reference: &str| reference.split('.').next().unwrap().to_string();
        config.split("${").skip(1).map(name).collect()
    }

    /// Its entry under `resources` in Pulumi YAML.
    pub fn for_pulumi(&self) -> Value {
        let short_name = self.type_name.strip_prefix(self.provider()).unwrap();
        let token = format!("{}:{}", self.provider(), camel_case(short_name));
        json!({"type": token, "properties": in_pulumi_names(&self.config)})
    }

    /// Its body in OpenTofu's JSON syntax. It may refer to any of `others`.
    pub fn for_tofu(&self, others: &[&Resource]) -> Value {
        let mut config = self.config.to_string();
        for other in others {
            config = config.replace(&format!("${{{}.", other.name), &format!("${{{}.", other.address()));
        }
        serde_json::from_str(&config).unwrap()
    }
}

/// Renames keys as Causeway does, for configs that keep to regular plurals, one-word map keys, and an object for a
/// block that is limited to one item.
pub fn in_pulumi_names(config: &Value) -> Value {
    let rename = |(key, value): (&String, &Value)| {
        let plural = if value.is_array() && !key.ends_with('s') {
            "s"
        } else {
            ""
        };
        (camel_case(key) + plural, in_pulumi_names(value))
    };
    match config {
        Value::Object(members) => members.iter().map(rename).collect(),
        Value::Array(items) => items.iter().map(in_pulumi_names).collect(),
        other => other.clone(),
    }
}

/// Drops each underscore, and puts the letter after it in upper case.
fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap().to_string();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}
