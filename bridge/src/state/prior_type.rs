//! The prior type: the shape that the outputs had when they were written, as compact JSON.

use std::collections::HashMap;

use causeway_shim::{Usage, Value, json};
use parking_lot::Mutex;

use crate::{
    go_bridge::snake_case,
    shape::{Field, Shape},
    values::{json_text, members},
};

pub(crate) fn write(shape: &Shape, value: &Value) -> String {
    json_text(&describe(shape, &[value]))
}

/// Describes as much of `shape` as any of `values` has.
fn describe(shape: &Shape, values: &[&Value]) -> Value {
    let of = |kind: &str, argument| Value::List(vec![kind.into(), argument]);
    let elements = || {
        let all = values
            .iter()
            .flat_map(|value| value.elements().iter().chain(members(value).map(|(_, v)| v)));
        describe(shape.element(0), &all.collect::<Vec<_>>())
    };
    match shape {
        Shape::String => "string".into(),
        Shape::Number => "number".into(),
        Shape::Exact => "exact".into(),
        Shape::Bool => "bool".into(),
        Shape::Dynamic => "dynamic".into(),
        Shape::List(_) => of("list", elements()),
        Shape::Set(_) => of("set", elements()),
        Shape::One(_) => of("one", elements()),
        Shape::Map(_) => of("map", elements()),
        Shape::Tuple(shapes) => {
            let at = |index: usize| {
                values
                    .iter()
                    .filter_map(|value| value.elements().get(index))
                    .collect::<Vec<_>>()
            };
            of(
                "tuple",
                Value::List(
                    shapes
                        .iter()
                        .enumerate()
                        .map(|(i, shape)| describe(shape, &at(i)))
                        .collect(),
                ),
            )
        }
        Shape::Object(_) if values.iter().any(|value| matches!(value, Value::Object(_))) => {
            let member = |field: &Field| {
                let ty = describe(
                    &field.shape,
                    &values.iter().map(|value| value.get(&field.name)).collect::<Vec<_>>(),
                );
                let is_usual = snake_case(&field.property) == field.name;
                let entry = if is_usual {
                    ty
                } else {
                    Value::List(vec!["as".into(), field.name.as_str().into(), ty])
                };
                (field.property.clone(), entry)
            };
            shape.fields().iter().map(member).collect()
        }
        Shape::Object(_) | Shape::Cut => "?".into(),
    }
}

/// The prior types lately read for one resource type. Its objects mostly have the same few.
#[derive(Default)]
pub(crate) struct PriorTypes(Mutex<HashMap<String, Shape>>);

impl PriorTypes {
    const MOST: usize = 32;

    /// [`read`], for a `known` that is always the same.
    pub(crate) fn read(&self, text: &str, known: &Shape) -> Option<Shape> {
        let mut recent = self.0.lock();
        if !recent.contains_key(text) {
            if recent.len() == Self::MOST {
                recent.clear();
            }
            recent.insert(text.to_owned(), read(text, known)?);
        }
        recent.get(text).cloned()
    }
}

/// Reads a prior type. Where it is cut off, it goes on as `known` does, so that an edit there can be obeyed.
pub(crate) fn read(text: &str, known: &Shape) -> Option<Shape> {
    shape(&json::parse(text).ok()?, known).filter(|shape| matches!(shape, Shape::Object(_)))
}

fn shape(description: &Value, known: &Shape) -> Option<Shape> {
    let element = |description| shape(description, known.element(0)).map(Box::new);
    Some(match description {
        Value::String(name) => match &**name {
            "string" => Shape::String,
            "number" => Shape::Number,
            "exact" => Shape::Exact,
            "bool" => Shape::Bool,
            "dynamic" => Shape::Dynamic,
            "?" if matches!(known, Shape::Object(_)) => known.clone(),
            "?" => Shape::Cut,
            _ => return None,
        },
        Value::Object(members) => Shape::object(
            members
                .iter()
                .map(|(property, member)| field(property, member, known))
                .collect::<Option<_>>()?,
        ),
        _ => match description.elements() {
            [Value::String(kind), argument] => match (&**kind, argument) {
                ("list", _) => Shape::List(element(argument)?),
                ("set", _) => Shape::Set(element(argument)?),
                ("one", _) => Shape::One(element(argument)?),
                ("map", _) => Shape::Map(element(argument)?),
                ("tuple", Value::List(all)) => Shape::Tuple(
                    all.iter()
                        .enumerate()
                        .map(|(index, each)| shape(each, known.element(index)))
                        .collect::<Option<_>>()?,
                ),
                _ => return None,
            },
            _ => return None,
        },
    })
}

fn field(property: &str, description: &Value, owner: &Shape) -> Option<Field> {
    let (name, description) = match description.elements() {
        [kind, Value::String(name), description] if *kind == "as".into() => (name.to_string(), description),
        _ => (snake_case(property), description),
    };
    let shape = shape(
        description,
        owner.by_name(&name).map_or(&Shape::Cut, |field| &field.shape),
    )?;
    Some(Field::new(name, property, shape, Usage::default()))
}
