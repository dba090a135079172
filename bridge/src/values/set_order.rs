//! Which element of a set is which item of a Pulumi array.
//!
//! The answer only decides the order of outputs and the indexes in a diff. No value depends on it.

use std::{cell::Cell, cmp::Reverse};

use causeway_shim::{Type, Value, pair};

use super::{
    digits::is_long,
    literal::{is_blank, literal, members},
};
use crate::{pulumi::Property, shape::Shape};

/// How many wrong partners each item may try, on average, before any will do. It keeps the time linear.
const TRIES: usize = 64;

/// For each element, the index of the item in `array` that it came from or is shown as.
pub(crate) fn positions(elements: &[Value], shape: &Shape, array: &Property) -> Vec<Option<usize>> {
    let mut positions = vec![None; elements.len()];
    let mut unplaced: Vec<_> = (0..array.items().len()).collect();
    if elements.len() > 1 || unplaced.len() > 1 {
        let mut items: Vec<_> = array
            .items()
            .iter()
            .map(|item| pattern(item, shape))
            .enumerate()
            .collect();
        // An item that says little would fit the element that belongs to one that says more.
        items.sort_by_cached_key(|(_, pattern)| Reverse(known_leaves(pattern)));
        let (indexes, patterns): (Vec<_>, Vec<_>) = items.into_iter().unzip();
        let tries = Cell::new(TRIES * patterns.len());
        let partners = pair(&patterns, elements, |item, element| {
            tries.replace(tries.get().saturating_sub(1)) == 0 || could_be(&patterns[item], &elements[element])
        });
        unplaced.clear();
        for (index, partner) in indexes.into_iter().zip(partners) {
            match partner {
                Some(element) => positions[element] = Some(index),
                None => unplaced.push(index),
            }
        }
        unplaced.sort_unstable();
    }
    // The provider has rewritten these, or the remote system has.
    for (position, index) in positions.iter_mut().filter(|position| position.is_none()).zip(unplaced) {
        *position = Some(index);
    }
    positions
}

/// Whether `value` has all that is known of `pattern`.
pub(crate) fn could_be(pattern: &Value, value: &Value) -> bool {
    let (items, elements) = (pattern.elements(), value.elements());
    match (pattern.inner(), value.inner()) {
        (Value::Unknown, _) => true,
        (Value::Object(_), Value::Object(_)) => members(pattern).all(|(key, member)| could_be(member, value.get(key))),
        _ if items.len() != elements.len() => false,
        (Value::List(_), Value::List(_)) => items
            .iter()
            .zip(elements)
            .all(|(item, element)| could_be(item, element)),
        (Value::Set(_), Value::Set(_)) => pair(items, elements, |item, element| {
            could_be(&items[item], &elements[element])
        })
        .iter()
        .all(Option::is_some),
        (pattern, value) => pattern == value,
    }
}

/// What an item tells of its element. All that a provider may have filled in or blurred is unknown.
fn pattern(item: &Property, shape: &Shape) -> Value {
    let items = || {
        item.items()
            .iter()
            .enumerate()
            .map(|(index, item)| pattern(item, shape.element(index)))
            .collect()
    };
    let primitive = |ty| literal(item).convert(&ty).unwrap_or_default();
    let value = match (item.revealed(), shape) {
        (_, Shape::One(element)) if !item.is_null() => Value::List(vec![pattern(item, element)]),
        (Property::Object(_), Shape::Object(_)) => shape
            .fields()
            .iter()
            .map(|field| (&field.name, pattern(item.get(&field.property), &field.shape)))
            .collect(),
        (_, Shape::Map(element)) => item
            .members()
            .map(|(key, member)| (key, pattern(member, element)))
            .collect(),
        (_, Shape::List(_) | Shape::Tuple(_)) => Value::List(items()),
        (_, Shape::Set(_)) => Value::set(items()),
        (Property::Number(double), _) if is_long(*double) => Value::Unknown,
        (_, Shape::String) => primitive(Type::String),
        (_, Shape::Number | Shape::Exact) => primitive(Type::Number),
        (_, Shape::Bool) => primitive(Type::Bool),
        _ => Value::Unknown,
    };
    if is_blank(&value) { Value::Unknown } else { value }
}

fn known_leaves(pattern: &Value) -> usize {
    match pattern {
        Value::Unknown => 0,
        Value::List(items) | Value::Set(items) => items.iter().map(known_leaves).sum(),
        Value::Object(members) => members.values().map(known_leaves).sum(),
        _ => 1,
    }
}
