//! A `.tf.json` file's blocks.

use std::fmt;

use anyhow::{Result, anyhow, ensure};
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

use super::{
    hcl,
    syntax::{self, Block, Entry, Expr, Lines, Place},
};

const MAX_DEPTH: usize = 128;

pub(crate) fn read(file: &str, text: &str) -> Result<Vec<Block>> {
    // Only the place of an error is told, since its message could quote a secret.
    let root: &RawValue =
        serde_json::from_str(text).map_err(|error| anyhow!("{file}:{}: this is not JSON", error.line()))?;
    let reader = Reader {
        text,
        lines: Lines::of(file, text),
    };
    let mut blocks = Vec::new();
    for (kind, content) in reader.members(root)? {
        let labels = match kind.as_str() {
            "resource" | "data" | "ephemeral" => 2,
            "variable" | "output" | "module" | "provider" => 1,
            "locals" | "terraform" => 0,
            _ => continue,
        };
        reader.add_blocks(kind, labels, content, &mut blocks)?;
    }
    Ok(blocks)
}

struct Reader<'a> {
    text: &'a str,
    lines: Lines,
}

/// Whether strings are templates. In a `variable` block they are not.
#[derive(Clone, Copy, PartialEq)]
enum Strings {
    Templates,
    Plain,
}

impl<'a> Reader<'a> {
    fn place(&self, json: &RawValue) -> Place {
        self.lines.place(json.get().as_ptr().addr() - self.text.as_ptr().addr())
    }

    /// At the level of each label and of the body, JSON may have one object or a list of them.
    fn add_blocks(&self, name: String, labels: usize, json: &'a RawValue, blocks: &mut Vec<Block>) -> Result<()> {
        let objects: Vec<&RawValue> = serde_json::from_str(json.get()).unwrap_or_else(|_| vec![json]);
        for object in objects.into_iter().filter(|object| object.get() != "null") {
            if labels > 0 {
                for (label, within) in self.members(object)? {
                    self.add_blocks(format!("{name}.{label}"), labels - 1, within, blocks)?;
                }
            } else {
                let strings = if name.starts_with("variable.") {
                    Strings::Plain
                } else {
                    Strings::Templates
                };
                let body = self.entries(object, strings, 0)?;
                blocks.push(Block {
                    name: name.clone(),
                    place: self.place(object),
                    body,
                });
            }
        }
        Ok(())
    }

    /// An object's members in their order, with any repeats, and without comments.
    fn members(&self, json: &'a RawValue) -> Result<Vec<(String, &'a RawValue)>> {
        let read = serde_json::from_str(json.get());
        let Members(mut members) = read.map_err(|_| anyhow!("{}: an object is needed here", self.place(json)))?;
        members.retain(|(key, _)| key != "//");
        Ok(members)
    }

    fn entries(&self, json: &'a RawValue, strings: Strings, depth: usize) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        let mut dynamic = Vec::new();
        for (key, member) in self.members(json)? {
            let (place, value) = (self.place(member), self.expression(member, strings, depth + 1)?);
            match dynamic_blocks(&value).filter(|_| key == "dynamic") {
                Some(blocks) => dynamic.extend(blocks),
                None => entries.push(Entry {
                    key: self.string(&key, strings, &place)?,
                    value,
                    place,
                }),
            }
        }
        for Entry { key, value, place } in dynamic {
            syntax::add_block(&mut entries, key.as_str().unwrap_or_default(), value, place);
        }
        Ok(entries)
    }

    fn expression(&self, json: &'a RawValue, strings: Strings, depth: usize) -> Result<Expr> {
        let (text, place) = (json.get(), self.place(json));
        ensure!(
            depth < MAX_DEPTH,
            "{place}: this is nested more than {MAX_DEPTH} levels deep"
        );
        if text.starts_with('{') {
            return Ok(Expr::Object(self.entries(json, strings, depth)?));
        }
        if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(text) {
            let items = items.into_iter().map(|item| self.expression(item, strings, depth + 1));
            return Ok(Expr::List(items.collect::<Result<_>>()?));
        }
        match causeway_shim::json::parse(text) {
            Ok(causeway_shim::Value::String(text)) => self.string(&text, strings, &place),
            Ok(scalar) => Ok(Expr::Literal(scalar)),
            Err(_) => Ok(Expr::Operation(Vec::new())),
        }
    }

    fn string(&self, text: &str, strings: Strings, place: &Place) -> Result<Expr> {
        match strings {
            Strings::Templates => hcl::template(text, place),
            Strings::Plain => Ok(Expr::text(text)),
        }
    }
}

/// The blocks under a key `dynamic`, unless that is only a key of some map.
fn dynamic_blocks(value: &Expr) -> Option<Vec<Entry>> {
    let mut blocks = Vec::new();
    for entry in value.entries() {
        for arguments in entry.value.items() {
            let value = syntax::dynamic(entry.key.as_str()?, arguments)?;
            blocks.push(Entry {
                key: entry.key.clone(),
                value,
                place: entry.place.clone(),
            });
        }
    }
    Some(blocks).filter(|blocks| !blocks.is_empty())
}

struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
