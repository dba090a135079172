//! Values to properties. What Pulumi cannot carry, or does not fit its shape, is left out; the record keeps that.

use causeway_shim::Value;

use super::{
    digits::{is_spelt_out, nearest_double},
    literal::members,
    set_order::positions,
};
use crate::{
    pulumi::{Property, SIGNATURE, UNKNOWNS},
    shape::Shape,
};

/// A value as Pulumi sees it, with its sensitive parts secret. Records hold hashes of this, so it can never change.
pub(crate) fn to_outputs(value: &Value, shape: &Shape) -> Property {
    Form::Outputs.convert(value, shape, &Property::Null)
}

/// [`to_outputs`] as the engine gets them. Each set's elements are in the order of the same set in `like`.
pub(crate) fn to_outputs_in_order(value: &Value, shape: &Shape, like: &Property) -> Property {
    Form::ForEngine.convert(value, shape, like)
}

/// A config as a program would give it.
pub(crate) fn to_inputs(config: &Value, shape: &Shape) -> Property {
    Form::Inputs.convert(config, shape, &Property::Null)
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// A whole number that a double cannot hold is its digits.
    Outputs,
    /// Besides, an empty one-item block is null. Pulumi HCL reads that as `[]`, and an absent one as null.
    ForEngine,
    /// Typed languages take no string for a number, so a long one is its nearest double, which stands for the object's own.
    Inputs,
}

impl Form {
    fn convert(self, value: &Value, shape: &Shape, like: &Property) -> Property {
        match (value.inner(), shape) {
            (Value::Unknown, _) => Property::Unknown,
            (Value::Bool(flag), Shape::Bool | Shape::Dynamic) => Property::Bool(*flag),
            (Value::Number(number), Shape::Exact) => number.to_string().as_str().into(),
            (Value::Number(number), Shape::Number | Shape::Dynamic) => {
                if self != Form::Inputs && is_spelt_out(number) {
                    number.to_string().as_str().into()
                } else {
                    Property::Number(nearest_double(number))
                }
            }
            (Value::String(text), Shape::String | Shape::Dynamic) if !UNKNOWNS.contains(&&**text) => {
                Property::String(text.clone())
            }
            (_, Shape::One(element)) => value
                .elements()
                .first()
                .map_or(Property::Null, |v| self.convert(v, element, like)),
            (Value::List(elements) | Value::Set(elements), Shape::Set(element)) => {
                let mut placed: Vec<_> = positions(elements, element, like).into_iter().zip(elements).collect();
                placed.sort_by_key(|(position, _)| position.unwrap_or(usize::MAX));
                let item = |(position, value): (Option<usize>, _)| {
                    self.convert(value, element, like.item(position.unwrap_or(usize::MAX)))
                };
                Property::Array(placed.into_iter().map(item).collect())
            }
            (Value::List(elements) | Value::Set(elements), Shape::List(_) | Shape::Tuple(_) | Shape::Dynamic) => {
                let item = |(index, element)| self.convert(element, shape.element(index), like.item(index));
                Property::Array(elements.iter().enumerate().map(item).collect())
            }
            (Value::Object(_), Shape::Object(_)) => {
                let members = shape.fields().iter().filter_map(|field| {
                    let given = value.get(&field.name);
                    let is_empty_list = matches!(given, Value::List(items) | Value::Set(items) if items.is_empty());
                    match self.convert(given, &field.shape, like.get(&field.property)) {
                        Property::Null if is_empty_list && self == Form::ForEngine => {
                            Some((&field.property, Property::Null))
                        }
                        Property::Null => None,
                        member => Some((
                            &field.property,
                            if field.is_secret() { member.secret() } else { member },
                        )),
                    }
                });
                members.collect()
            }
            (Value::Object(_), Shape::Map(_) | Shape::Dynamic) => {
                let members = members(value).filter(|(key, _)| *key != SIGNATURE);
                members
                    .map(|(key, member)| (key, self.convert(member, shape.element(0), like.get(key))))
                    .collect()
            }
            _ => Property::Null,
        }
    }
}
