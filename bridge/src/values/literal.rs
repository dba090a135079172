//! Values with no shape to go by.

use causeway_shim::{Number, Value, json};

use crate::pulumi::{Asset, Property};

/// The value that a property's own form suggests, with no type to go by.
pub(crate) fn literal(property: &Property) -> Value {
    match property {
        Property::Null => Value::Null,
        Property::Special(_) => Asset::of(property).map_or(Value::Null, |asset| asset.path().as_str().into()),
        Property::Unknown => Value::Unknown,
        Property::Bool(flag) => Value::Bool(*flag),
        Property::Number(double) => Number::from_f64(*double).map_or(Value::Null, Value::Number),
        Property::String(text) => Value::String(text.clone()),
        Property::Array(items) => Value::List(items.iter().map(literal).collect()),
        Property::Object(_) => property.members().map(|(key, member)| (key, literal(member))).collect(),
        Property::Secret(value) => literal(value),
    }
}

/// An object's attributes or a map's elements. Any other value has none.
pub(crate) fn members(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let members = if let Value::Object(members) = value.inner() {
        Some(members)
    } else {
        None
    };
    members
        .into_iter()
        .flatten()
        .map(|(key, member)| (key.as_str(), member))
}

/// Whether the legacy SDK could not tell this value from null.
pub(crate) fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::Number(number) => number.to_i64() == Some(0),
        Value::String(text) => text.is_empty(),
        Value::List(elements) | Value::Set(elements) => elements.is_empty(),
        Value::Object(members) => members.is_empty(),
        Value::Unknown | Value::Bool(true) | Value::Dynamic(..) => false,
    }
}

/// The text of a number, or of a string that is not empty.
pub(crate) fn scalar_text(value: &Value) -> Option<String> {
    match value.inner() {
        Value::String(text) if !text.is_empty() => Some(text.to_string()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// The JSON of a part of a stored object. The shim has made sure that none lacks one.
pub(crate) fn json_text(value: &Value) -> String {
    json::encode(value).unwrap_or_else(|_| "null".to_owned())
}
