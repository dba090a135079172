//! State without our record: the Go bridge's, with its raw-state delta, or bare outputs.

use std::collections::{BTreeMap, BTreeSet};

use causeway_shim::{Type, Value};

use super::{inflect::singular, names::snake_case};
use crate::{
    error::Fault,
    pulumi::Property,
    shape::{DELTA, META, RECORD, Shape},
    values::{is_blank, literal, members},
};

const RESERVED: [&str; 4] = [META, DELTA, RECORD, "__defaults"];

/// The schema versions of a state and of the provider that is to read it.
#[derive(Clone, Copy)]
pub(crate) struct Versions {
    pub(crate) stored: i64,
    pub(crate) current: i64,
}

pub(crate) struct ForeignState {
    pub(crate) value: Value,
    /// There is one if the value is a guess.
    pub(crate) warning: Option<Fault>,
}

/// `shape` is that of the current schema.
pub(crate) fn read(outputs: &Property, id: Option<&str>, shape: &Shape, versions: Versions) -> ForeignState {
    let reader = Reader {
        is_current: versions.stored == versions.current,
    };
    let delta = outputs.get(DELTA);
    let mut value = reader.value(delta, outputs, shape);
    let has_text_id = shape
        .by_name("id")
        .is_some_and(|field| matches!(field.shape, Shape::String));
    if let (Value::Object(members), Some(id)) = (&mut value, id)
        && has_text_id
    {
        members.entry("id".to_owned()).or_insert_with(|| id.into());
    }
    let version = versions.stored;
    let warning = (delta.is_null() && version < versions.current).then(|| {
        Fault::new(format!(
            "the state is of schema version {version} and does not record the type that it had, so the provider was \
             given its outputs as they stand; check the result, then run `pulumi refresh` to store it"
        ))
    });
    ForeignState { value, warning }
}

/// Whether JSON is a dynamic value with its type, and not a map or object that happens to have such keys.
fn is_dynamic(raw: &Value, shape: &Shape) -> bool {
    let has_keys = members(raw).map(|(key, _)| key).eq(["type", "value"]);
    has_keys && !matches!(shape, Shape::Map(_)) && Type::from_description(raw.get("type")).is_ok()
}

/// Whether an output is what the Go bridge made of `raw`. On its way to the state it has lost its null members.
fn shows(output: &Property, raw: &Value) -> bool {
    match (output.revealed(), raw) {
        (Property::Array(items), Value::List(elements)) => {
            items.len() == elements.len() && items.iter().zip(elements).all(|(item, element)| shows(item, element))
        }
        (Property::Object(_), Value::Object(all)) => {
            output.members().all(|(key, _)| all.contains_key(key))
                && members(raw).all(|(key, member)| shows(output.get(key), member))
        }
        _ => literal(output) == *raw,
    }
}

struct Reader {
    /// Whether the provider's schema is still the one that the state was written under.
    is_current: bool,
}

impl Reader {
    /// Applies a node of the delta. Where it no longer fits the output, someone has edited that, and the edit wins.
    fn value(&self, node: &Property, output: &Property, shape: &Shape) -> Value {
        let (kind, details) = node.members().next().unwrap_or(("", &Property::Null));
        let element = |key: &str, output, index| self.value(details.get("el").get(key), output, shape.element(index));
        match (kind, output.revealed()) {
            ("obj", Property::Object(_)) => self.object(details, output, shape),
            ("map", Property::Object(_)) => output.members().map(|(key, v)| (key, element(key, v, 0))).collect(),
            ("arr", Property::Array(items)) => Value::List(
                items
                    .iter()
                    .enumerate()
                    .map(|(index, v)| element(&index.to_string(), v, index))
                    .collect(),
            ),
            ("plu", Property::Null) => Value::List(Vec::new()),
            ("plu", _) => Value::List(vec![self.value(details.get("i"), output, shape.element(0))]),
            ("num", Property::String(digits)) => digits.parse().map_or_else(|_| literal(output), Value::Number),
            ("replace", _) => match literal(details.get("raw")) {
                raw if output.is_null() && is_blank(&raw) => raw,
                raw if shows(output, &raw) => raw,
                // Core gives an unset dynamic value no type.
                raw if output.is_null() && *raw.get("type") == "dynamic".into() => Value::Null,
                raw if is_dynamic(&raw, shape) && shows(output, raw.get("value")) => raw,
                raw if is_dynamic(&raw, shape) => literal(output).convert(&Type::Dynamic).unwrap_or(raw),
                _ => self.guess(output, shape),
            },
            _ => self.guess(output, shape),
        }
    }

    fn object(&self, node: &Property, object: &Property, shape: &Shape) -> Value {
        let (shape, nodes) = (shape.flattened(), node.get("ps"));
        let is_ignored = |key: &&str| RESERVED.contains(key) || node.get("ignored").items().contains(&(*key).into());
        let keys: BTreeSet<_> = object.members().chain(nodes.members()).map(|(key, _)| key).collect();
        let mut members = BTreeMap::new();
        for key in keys.into_iter().filter(|key| !is_ignored(key)) {
            let snake = snake_case(key);
            // A block that has gained or lost a one-item limit has changed its number in Pulumi only.
            let guessed = shape
                .by_property(key)
                .or(shape.by_name(&snake))
                .or_else(|| shape.by_name(&singular(&snake)));
            // The delta lists each name that is not the property's own in snake case, but knows of no edit.
            let name = match node.get("renamed").get(key).as_str() {
                Some(renamed) => renamed,
                None if nodes.get(key).is_null() && (node.is_null() || self.is_current) => {
                    guessed.map_or(&snake, |field| &field.name)
                }
                None => &snake,
            };
            let field = shape.by_name(name).map_or(&Shape::Cut, |field| &field.shape);
            members.insert(name.to_owned(), self.value(nodes.get(key), object.get(key), field));
        }
        if node.is_null() && self.is_current {
            let is_block = |shape: &Shape| matches!(shape, Shape::One(item) if matches!(**item, Shape::Object(_)));
            for field in shape.fields().iter().filter(|field| is_block(&field.shape)) {
                members.entry(field.name.clone()).or_insert(Value::List(Vec::new()));
            }
        }
        Value::Object(members)
    }

    /// Reads an output by the current shape as far as that fits, and beyond it by the output's own form.
    fn guess(&self, output: &Property, shape: &Shape) -> Value {
        let holds_objects = matches!(shape.element(0), Shape::Object(_));
        match (output.revealed(), shape) {
            (_, Shape::Dynamic) if self.is_current => literal(output).convert(&Type::Dynamic).unwrap_or_default(),
            (Property::String(digits), Shape::Exact) if self.is_current => {
                digits.parse().map_or_else(|_| literal(output), Value::Number)
            }
            (Property::Object(_), Shape::One(element) | Shape::List(element) | Shape::Set(element))
                if holds_objects =>
            {
                Value::List(vec![self.guess(output, element)])
            }
            // A manifest may flatten a list of anything.
            (item, Shape::One(element)) if !holds_objects && !matches!(item, Property::Null | Property::Array(_)) => {
                Value::List(vec![self.guess(output, element)])
            }
            (Property::Object(_), Shape::Object(_)) => self.object(&Property::Null, output, shape),
            (Property::Object(_), Shape::Map(element)) => output
                .members()
                .map(|(key, member)| (key, self.guess(member, element)))
                .collect(),
            (Property::Array(items), Shape::Object(_)) => {
                Value::List(items.iter().map(|item| self.guess(item, shape)).collect())
            }
            (Property::Array(items), Shape::One(_) | Shape::List(_) | Shape::Set(_) | Shape::Tuple(_)) => Value::List(
                items
                    .iter()
                    .enumerate()
                    .map(|(i, item)| self.guess(item, shape.element(i)))
                    .collect(),
            ),
            _ => literal(output),
        }
    }
}
