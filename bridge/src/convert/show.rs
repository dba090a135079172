//! Values to properties. What Pulumi cannot carry, or does not fit its shape, is left out; the record keeps that.

use causeway_shim::Value;

use super::{digits::shown, members, positions};
use crate::{
    mapping::Shape,
    property::{Property, SIGNATURE, UNKNOWNS},
};

/// A value as Pulumi sees it, with its sensitive parts secret.
pub(crate) fn show(value: &Value, shape: &Shape) -> Property {
    show_in_order(value, shape, &Property::Null)
}

/// [`show`], with each set's elements in the order of the same set in `like`.
pub(crate) fn show_in_order(value: &Value, shape: &Shape, like: &Property) -> Property {
    match (value.inner(), shape) {
        (Value::Unknown, _) => Property::Unknown,
        (Value::Bool(flag), Shape::Bool | Shape::Dynamic) => Property::Bool(*flag),
        (Value::Number(number), Shape::Number | Shape::Dynamic) => Property::Number(shown(number)),
        (Value::Number(number), Shape::Exact) => number.to_string().as_str().into(),
        (Value::String(text), Shape::String | Shape::Dynamic) if !UNKNOWNS.contains(&&**text) => {
            Property::String(text.clone())
        }
        (_, Shape::One(element)) => {
            value.elements().first().map_or(Property::Null, |v| show_in_order(v, element, like))
        }
        (Value::List(elements) | Value::Set(elements), Shape::Set(element)) => {
            let mut placed: Vec<_> = positions(elements, element, like).into_iter().zip(elements).collect();
            placed.sort_by_key(|(position, _)| position.unwrap_or(usize::MAX));
            let item = |(position, value): (Option<usize>, _)| {
                show_in_order(value, element, like.item(position.unwrap_or(usize::MAX)))
            };
            Property::Array(placed.into_iter().map(item).collect())
        }
        (Value::List(elements) | Value::Set(elements), Shape::List(_) | Shape::Tuple(_) | Shape::Dynamic) => {
            let item = |(index, element)| show_in_order(element, shape.element(index), like.item(index));
            Property::Array(elements.iter().enumerate().map(item).collect())
        }
        (Value::Object(_), Shape::Object(_)) => {
            let members = shape.fields().iter().filter_map(|field| {
                match show_in_order(value.get(&field.name), &field.shape, like.get(&field.property)) {
                    Property::Null => None,
                    member => Some((&field.property, if field.is_secret() { member.secret() } else { member })),
                }
            });
            members.collect()
        }
        (Value::Object(_), Shape::Map(_) | Shape::Dynamic) => {
            let members = members(value).filter(|(key, _)| *key != SIGNATURE);
            members.map(|(key, member)| (key, show_in_order(member, shape.element(0), like.get(key)))).collect()
        }
        _ => Property::Null,
    }
}
