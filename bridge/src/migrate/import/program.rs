//! The Pulumi YAML program that matches an import. Whatever a state holds stays text in it, and no secret is in it.

use std::collections::HashMap;

use causeway_shim::{Value, json};

use super::converted::Converted;
use crate::{
    migrate::identifiers::Identifiers,
    pulumi::{Property, Urn},
    values::literal,
};

/// The variable that holds the empty string. With it in front, a key is not taken for one of YAML's functions.
const NOTHING: &str = "nothing";
/// YAML allows no longer key without a `?` in front.
const MAX_KEY: usize = 1000;

pub(crate) struct Program {
    pub(crate) text: String,
    pub(crate) secrets: Option<ProgramSecrets>,
}

/// The one entry of the stack's config that a program takes its secrets from.
pub(crate) struct ProgramSecrets {
    pub(crate) key: String,
    pub(crate) json: String,
}

/// A YAML value, whose keys and scalars are written already.
enum Node {
    Scalar(String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

#[derive(Default)]
struct Writer {
    config_key: String,
    secret_names: Identifiers,
    secrets: Vec<(String, Value)>,
    needs_nothing: bool,
}

pub(crate) fn write(converted: &Converted) -> Program {
    // States of several configurations can go into one stack.
    let addresses = converted
        .file
        .instances
        .iter()
        .map(|instance| instance.address.to_string().as_str().into());
    let origin = Property::Array(addresses.chain([converted.file.lineage.as_str().into()]).collect()).fingerprint();
    let mut writer = Writer {
        config_key: format!("secrets_{}", &origin[..8]),
        ..Writer::default()
    };
    let mut names = Identifiers::default();
    for name in [&writer.config_key, NOTHING, "pulumi"] {
        names.reserve(name);
    }
    let mut keys = HashMap::new();
    let mut resources = Vec::new();
    for provider in converted.providers.iter().filter(|provider| !provider.is_default) {
        let (name, token) = (provider.urn.name(), provider.urn.token());
        let key = names.like(name);
        resources.push((
            key.clone(),
            writer.resource(&key, token, name, &provider.inputs, Vec::new()),
        ));
        keys.insert(&provider.urn, key);
    }
    let current = || {
        converted
            .file
            .instances
            .iter()
            .zip(&converted.resources)
            .filter(|(instance, _)| !instance.is_deposed)
    };
    keys.extend(current().map(|(_, it)| (&it.urn, names.like(it.urn.name()))));
    let reference = |urn: &Urn| keys.get(urn).map(|key| Node::Scalar(format!("${{{key}}}")));
    for (instance, resource) in current() {
        let needs: Vec<_> = converted.needs(instance).into_iter().filter_map(reference).collect();
        let set = |is_set: bool| is_set.then(|| Node::Scalar("true".into()));
        let options = [
            ("provider", reference(&converted.providers[resource.provider].urn)),
            ("dependsOn", (!needs.is_empty()).then_some(Node::List(needs))),
            // Terraform's order. Created first, the new object would collide with the old one's name.
            ("deleteBeforeReplace", set(!instance.create_before_destroy)),
            ("retainOnDelete", set(instance.skip_destroy)),
        ];
        let options = options
            .into_iter()
            .filter_map(|(key, option)| Some((key.into(), option?)))
            .collect();
        let (key, name) = (&keys[&resource.urn], resource.urn.name());
        resources.push((
            key.clone(),
            writer.resource(key, resource.urn.token(), name, &resource.inputs, options),
        ));
    }
    let outputs = writer.node(&converted.outputs, "output");
    let Writer {
        config_key,
        secrets,
        needs_nothing,
        ..
    } = writer;
    let declared = map([
        ("type", Node::Scalar("object".into())),
        ("secret", Node::Scalar("true".into())),
    ]);
    let sections = map([
        (
            "config",
            map((!secrets.is_empty()).then_some((config_key.as_str(), declared))),
        ),
        (
            "variables",
            map(needs_nothing.then(|| (NOTHING, Node::Scalar(quoted(""))))),
        ),
        ("resources", Node::Map(resources)),
        ("outputs", outputs),
    ]);
    let mut text = String::new();
    print(&sections, 0, &mut text);
    let json = (!secrets.is_empty()).then(|| json::encode(&secrets.into_iter().collect()).unwrap_or_default());
    Program {
        text: text.trim_start().to_owned() + "\n",
        secrets: json.map(|json| ProgramSecrets { key: config_key, json }),
    }
}

impl Writer {
    fn resource(
        &mut self,
        key: &str,
        token: &str,
        name: &str,
        inputs: &Property,
        options: Vec<(String, Node)>,
    ) -> Node {
        map([
            ("type", Node::Scalar(quoted(token))),
            ("name", Node::Scalar(quoted(name))),
            ("properties", self.node(inputs, key)),
            ("options", Node::Map(options)),
        ])
    }

    /// `place` gives a secret its name.
    fn node(&mut self, property: &Property, place: &str) -> Node {
        match property {
            Property::Secret(held) => {
                let name = self.secret_names.like(place);
                self.secrets.push((name.clone(), literal(held)));
                Node::Scalar(format!("${{{}.{name}}}", self.config_key))
            }
            Property::Array(items) => Node::List(items.iter().map(|item| self.node(item, place)).collect()),
            Property::Object(members) => {
                let member =
                    |(key, member): (&String, _)| (self.key(key), self.node(member, &format!("{place}_{key}")));
                Node::Map(members.iter().map(member).collect())
            }
            Property::String(text) => Node::Scalar(quoted(text)),
            Property::Bool(flag) => Node::Scalar(flag.to_string()),
            Property::Number(number) => Node::Scalar(number.to_string()),
            Property::Null | Property::Unknown | Property::Special(_) => Node::Scalar("null".into()),
        }
    }

    fn key(&mut self, key: &str) -> String {
        let lower = key.to_lowercase();
        if lower.starts_with("fn::") {
            self.needs_nothing = true;
            return format!("\"${{{NOTHING}}}{}", &quoted(key)[1..]);
        }
        let is_word =
            key.starts_with(|c: char| c.is_ascii_alphabetic()) && key.chars().all(|c| c.is_ascii_alphanumeric());
        if is_word && !["true", "false", "null"].contains(&lower.as_str()) {
            key.to_owned()
        } else {
            quoted(key)
        }
    }
}

/// An object of ours, without its empty members.
fn map<'a>(members: impl IntoIterator<Item = (&'a str, Node)>) -> Node {
    let filled = members
        .into_iter()
        .filter(|(_, node)| !matches!(node, Node::Map(members) if members.is_empty()));
    Node::Map(filled.map(|(key, node)| (key.to_owned(), node)).collect())
}

/// A string that YAML reads as one, and in which Pulumi finds no `${reference}`.
fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        match letter {
            '$' => quoted.push_str("$$"),
            '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(letter.escape_default()),
            '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
                quoted.push_str(&format!("\\u{:04x}", u32::from(letter)));
            }
            _ => quoted.push(letter),
        }
    }
    quoted + "\""
}

/// Writes what follows a key's colon or an item's dash.
fn print(node: &Node, depth: usize, out: &mut String) {
    let (line, follows_dash) = (format!("\n{}", "  ".repeat(depth)), out.ends_with('-'));
    match node {
        Node::Scalar(text) => *out += &format!(" {text}"),
        Node::List(items) if items.is_empty() => *out += " []",
        Node::Map(members) if members.is_empty() => *out += " {}",
        Node::List(items) => {
            for item in items {
                *out += &format!("{line}-");
                print(item, depth + 1, out);
            }
        }
        Node::Map(members) => {
            for (position, (key, member)) in members.iter().enumerate() {
                *out += if follows_dash && position == 0 { " " } else { &line };
                *out += &if key.len() > MAX_KEY {
                    format!("? {key}{line}:")
                } else {
                    format!("{key}:")
                };
                print(member, depth + 1, out);
            }
        }
    }
}
