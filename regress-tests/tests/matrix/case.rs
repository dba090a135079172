//! The cases, as the files in `cases/` give them. `docs/testing.md` describes the format.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use fs_err as fs;
use serde::Deserialize;
use serde_json::Value;

/// All the files of `cases/`, merged.
pub static CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::load);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Catalog {
    /// What PostgreSQL runs before anything is deployed.
    pub sql: String,
    pub supports: BTreeMap<String, Support>,
    pub cases: BTreeMap<String, Case>,
}

/// A resource that cases refer to.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Support {
    #[serde(rename = "type")]
    pub type_name: String,
    pub config: Value,
    /// If there are two, the route `dependency` replaces the support by going from one to the other.
    #[serde(default)]
    pub values: Vec<Value>,
}

/// A resource to replace: one row of the matrix.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    #[serde(skip)]
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: String,
    /// In Terraform's names. A change of `$value` forces a replacement, and one of `$note` only an update.
    pub config: Value,
    /// What `$value` stands for: at first, after the change, and in the third item of a list.
    pub values: Vec<Value>,
    pub twins: Twins,
    /// Whether objects of different values can exist together, though twins cannot.
    #[serde(default)]
    pub values_coexist: bool,
    pub probe: Probe,
}

/// What a second create with the same config does.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Twins {
    /// It fails.
    Collide,
    /// It succeeds, and there is still one object.
    Merge,
    /// It makes a second object.
    Coexist,
}

/// A question for the cloud, whose answer is the value of each of a case's objects that exists.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Probe {
    /// An expression for [`regress_tests::Moto::ask`].
    Aws(String),
    /// A query of one column.
    Sql(String),
    /// The contents of the files in this folder.
    Contents(String),
    /// The names of the files in this folder.
    Names(String),
}

impl Catalog {
    fn load() -> Self {
        let mut all = Self::default();
        for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/matrix/cases")).unwrap() {
            let path = entry.unwrap().path();
            let text = fs::read_to_string(&path).unwrap();
            let file: Self = serde_saphyr::from_str(&text).unwrap_or_else(|error| panic!("{path:?}: {error}"));
            all.sql += &file.sql;
            for (name, support) in file.supports {
                all.assert_unused(&name);
                all.supports.insert(name, support);
            }
            for (name, case) in file.cases {
                all.assert_unused(&name);
                all.cases.insert(name.clone(), Case { name, ..case });
            }
        }
        all
    }

    fn assert_unused(&self, name: &str) {
        assert!(
            !self.supports.contains_key(name) && !self.cases.contains_key(name),
            "`{name}` is defined twice"
        );
    }

    /// The cases with these names or types.
    pub fn select(&self, wanted: &[&str]) -> Vec<&Case> {
        let is_named = |case: &Case, word: &str| case.name == word || case.type_name == word;
        for word in wanted {
            assert!(
                self.cases.values().any(|case| is_named(case, word)),
                "no case has the name or type `{word}`"
            );
        }
        self.cases
            .values()
            .filter(|case| wanted.iter().any(|word| is_named(case, word)))
            .collect()
    }
}

impl Case {
    /// Whether the case has an input that can be updated in place.
    pub fn has_note(&self) -> bool {
        self.config.to_string().contains("$note")
    }
}

/// A config with its placeholders filled, and each `{$json: DOCUMENT}` as that document's text.
pub fn fill(template: &Value, value: &Value, note: &str) -> Value {
    match template {
        Value::String(text) if text == "$value" => value.clone(),
        Value::String(text) => text.replace("$value", &plain_text(value)).replace("$note", note).into(),
        Value::Array(items) => items.iter().map(|item| fill(item, value, note)).collect(),
        Value::Object(members) => match members.get("$json") {
            Some(document) => fill(document, value, note).to_string().into(),
            None => members
                .iter()
                .map(|(key, member)| (key.clone(), fill(member, value, note)))
                .collect(),
        },
        other => other.clone(),
    }
}

/// A string without its quotes, or any other value as JSON.
pub fn plain_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
