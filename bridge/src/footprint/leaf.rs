//! The inputs that could say where an object lies.

use std::path::Path;

use causeway_shim::{Schema, Value};

use crate::shape::{Field, Shape};

/// A resource type, as far as footprints need it.
#[derive(Clone, Copy)]
pub(crate) struct FootprintType<'a> {
    pub(crate) type_name: &'a str,
    pub(crate) shape: &'a Shape,
    pub(crate) identity: Option<&'a Schema>,
    /// Where the provider's relative paths start.
    pub(crate) folder: &'a Path,
    /// Gives the one spelling of a local file's name, in a folder.
    pub(crate) resolve_path: fn(&Path, &str) -> String,
}

/// An input as it is found in an object.
pub(super) struct Leaf<'a> {
    pub(super) path: String,
    pub(super) field: &'a Field,
    pub(super) value: &'a Value,
    /// The object that has the field.
    pub(super) owner: &'a Shape,
}

/// Finds the inputs that could address an object: strings, numbers and their lists, also within single blocks.
pub(super) fn collect_leaves<'a>(object: &'a Value, shape: &'a Shape, prefix: &str, leaves: &mut Vec<Leaf<'a>>) {
    // Every legacy resource has an `id` that only claims to be an input.
    let is_own_id = |field: &Field| prefix.is_empty() && field.name == "id" && field.usage.computed;
    let inputs = shape
        .fields()
        .iter()
        .filter(|field| field.is_input() && !is_own_id(field));
    for field in inputs.filter(|field| field.name != "timeouts") {
        let path = format!("{prefix}{}", field.name);
        let value = object.get(&field.name);
        match field.shape.flattened() {
            _ if value.is_null() => {}
            block @ Shape::Object(_) => {
                let only = value.elements().first().unwrap_or(value);
                collect_leaves(only, block, &format!("{path}."), leaves);
            }
            Shape::Bool | Shape::Map(_) | Shape::Dynamic => {}
            blocks if !blocks.innermost().fields().is_empty() => {}
            _ => leaves.push(Leaf {
                path,
                field,
                value,
                owner: shape,
            }),
        }
    }
}
