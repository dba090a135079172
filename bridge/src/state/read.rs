//! Outputs back to the stored value, by their prior type. People edit state, so the visible outputs win.

use std::collections::BTreeMap;

use causeway_shim::{Number, Type, Value};

use super::kept::Kept;
use crate::{
    error::{Error, Fault, Result},
    pulumi::{Property, Segment},
    shape::{DELTA, Field, META, RECORD, Shape},
    text::suggestion,
    values::literal,
};

/// The whole object.
pub(crate) fn state(outputs: &Property, prior: &Shape, kept: &Kept) -> Result<Value> {
    let mut faults = Vec::new();
    let mut state: BTreeMap<_, _> = kept
        .raw_names()
        .filter_map(|name| Some((name.to_owned(), kept.raw(name, &Property::Null)?)))
        .collect();
    for field in prior.fields() {
        let raw = kept.raw(&field.name, outputs.get(&field.property));
        match raw.map_or_else(|| attribute(outputs, field, kept), Ok) {
            Ok(value) => _ = state.insert(field.name.clone(), value),
            Err(fault) => faults.push(fault),
        }
    }
    for (key, _) in unknown_members(outputs, prior).filter(|(key, _)| ![RECORD, META, DELTA].contains(key)) {
        faults.push(misfit(&no_such_output(key, prior)).under(key));
    }
    if faults.is_empty() {
        Ok(Value::Object(state))
    } else {
        Err(Error::Ours(faults))
    }
}

/// One top-level attribute, as its output gives it.
pub(crate) fn attribute(outputs: &Property, field: &Field, kept: &Kept) -> Result<Value, Fault> {
    Reader {
        kept,
        place: Vec::new(),
    }
    .field(outputs, field)
}

struct Reader<'a> {
    kept: &'a Kept,
    place: Vec<&'a str>,
}

impl<'a> Reader<'a> {
    fn field(&mut self, object: &Property, field: &'a Field) -> Result<Value, Fault> {
        self.place.push(&field.name);
        let member = object.get(&field.property);
        let value = self
            .value(member, &field.shape)
            .map_err(|fault| fault.under(field.property.as_str()));
        self.place.pop();
        value
    }

    fn value(&mut self, property: &Property, shape: &'a Shape) -> Result<Value, Fault> {
        match (property.revealed(), shape) {
            (_, Shape::Dynamic) => {
                let value = self.untyped(property)?;
                let value = match self.kept.dynamic_type(&self.place, property) {
                    Some(ty) => Value::Dynamic(ty, Box::new(value)),
                    None => value,
                };
                value.convert(&Type::Dynamic).map_err(|error| misfit(&error.reason))
            }
            (Property::Null, Shape::One(_)) => Ok(Value::List(Vec::new())),
            (_, Shape::One(element)) => Ok(Value::List(vec![self.value(property, element)?])),
            (Property::Null, _)
            | (Property::Bool(_), Shape::Bool)
            | (Property::String(_), Shape::String)
            | (Property::Number(_), Shape::Number) => self.untyped(property),
            (Property::String(digits), Shape::Number | Shape::Exact) => digits
                .parse()
                .map(Value::Number)
                .map_err(|error: causeway_shim::ValueError| misfit(&error.reason)),
            (Property::Array(items), Shape::Tuple(shapes)) if items.len() != shapes.len() => Err(misfit(&format!(
                "expected {} items, found {}",
                shapes.len(),
                items.len()
            ))),
            (Property::Array(_), Shape::List(_) | Shape::Tuple(_)) => self
                .items(property, |this, index, item| this.value(item, shape.element(index)))
                .map(Value::List),
            (Property::Array(_), Shape::Set(element)) => self
                .items(property, |this, _, item| this.value(item, element))
                .map(Value::set),
            (Property::Object(_), Shape::Map(element)) => self.members(property, |this, v| this.value(v, element)),
            (Property::Object(_), Shape::Object(_)) => match unknown_members(property, shape).next() {
                Some((key, _)) => Err(misfit(&no_such_output(key, shape)).under(key)),
                None => shape
                    .fields()
                    .iter()
                    .map(|field| Ok((&field.name, self.field(property, field)?)))
                    .collect(),
            },
            (_, Shape::Cut) => Err(misfit("it was empty under a schema that the provider no longer has")),
            (found, _) => Err(misfit(&format!("expected {}, found {}", kind(shape), found.kind()))),
        }
    }

    /// A value in its own form, with the digits that were kept for it.
    fn untyped(&mut self, property: &Property) -> Result<Value, Fault> {
        match property.revealed() {
            Property::Number(double) => match self.kept.digits.find(&self.place, *double) {
                [] => Number::from_f64(*double)
                    .map(Value::Number)
                    .ok_or_else(|| misfit("it is no number")),
                [exact] => Ok(Value::Number(exact.clone())),
                _ => Err(misfit(
                    "several long numbers here look alike; write this one as a string of its digits",
                )),
            },
            Property::Array(_) => self
                .items(property, |this, _, item| this.untyped(item))
                .map(Value::List),
            Property::Object(_) => self.members(property, Self::untyped),
            found @ (Property::Unknown | Property::Special(_)) => Err(misfit(&format!("it is {}", found.kind()))),
            primitive => Ok(literal(primitive)),
        }
    }

    fn items(
        &mut self,
        array: &Property,
        read: impl Fn(&mut Self, usize, &Property) -> Result<Value, Fault>,
    ) -> Result<Vec<Value>, Fault> {
        let items = array.items().iter().enumerate();
        items
            .map(|(index, item)| read(self, index, item).map_err(|fault| fault.under(Segment::Index(index))))
            .collect()
    }

    fn members(
        &mut self,
        map: &Property,
        read: impl Fn(&mut Self, &Property) -> Result<Value, Fault>,
    ) -> Result<Value, Fault> {
        map.members()
            .map(|(key, member)| Ok((key, read(self, member).map_err(|fault| fault.under(key))?)))
            .collect()
    }
}

/// The members of `object` that `shape` lacks.
fn unknown_members<'a>(object: &'a Property, shape: &Shape) -> impl Iterator<Item = (&'a str, &'a Property)> {
    object
        .members()
        .filter(|(key, member)| !member.is_null() && shape.by_property(key).is_none())
}

fn no_such_output(key: &str, shape: &Shape) -> String {
    format!(
        "it had no such output{}",
        suggestion(key, shape.fields().iter().map(|field| field.property.as_str()))
    )
}

fn misfit(reason: &str) -> Fault {
    let remedy = "correct or undo the edit with `pulumi stack export` and `pulumi stack import`";
    Fault::new(format!(
        "this output in the stack's state does not fit the resource's type ({reason}); {remedy}"
    ))
}

fn kind(shape: &Shape) -> &'static str {
    match shape {
        Shape::String => "a string",
        Shape::Number => "a number",
        Shape::Exact => "a string of digits",
        Shape::Bool => "a bool",
        Shape::List(_) | Shape::Set(_) | Shape::Tuple(_) => "a list",
        _ => "an object",
    }
}
