//! A provider's settings as they arrive: often as text, and in Pulumi's spelling or in Python's.

use super::python::{Respeller, setting_named};
use crate::{error::Fault, pulumi::Property, shape::Shape};

/// What the engine keeps among a provider's inputs for itself.
const ENGINE_KEYS: [&str; 2] = ["version", "pluginDownloadURL"];

/// The user's settings, under their Pulumi names.
pub(crate) struct GivenSettings {
    pub(crate) values: Property,
    /// The properties that were given in both spellings.
    pub(crate) faults: Vec<Fault>,
}

pub(crate) fn read_settings(inputs: &Property, shape: &Shape) -> GivenSettings {
    let own = inputs.members().filter(|(key, _)| !ENGINE_KEYS.contains(key));
    let decoded = own.map(|(key, input)| (key, decode(key, input, shape).unwrap_or_else(|| input.clone())));
    let mut respeller = Respeller::default();
    let values = respeller.respell(&decoded.collect(), shape);
    GivenSettings {
        values,
        faults: respeller.faults,
    }
}

/// Stack config and some SDKs send all but strings as JSON text. Gives `None` for an input that stays as it is.
fn decode(key: &str, input: &Property, shape: &Shape) -> Option<Property> {
    let decoded = match (&setting_named(shape, key)?.shape, input.as_str()?) {
        (Shape::String, _) | (Shape::Dynamic, "") => return None,
        // Python sends `null` for an output of None, and an unset variable often becomes empty text.
        (_, "null" | "") => Property::Null,
        // A number is converted from its text later, with all its digits.
        (Shape::Number | Shape::Exact, _) => return None,
        (Shape::Bool, text) => text.to_lowercase().as_str().into(),
        (_, text) => Property::from(serde_json::from_str::<serde_json::Value>(text).ok()?),
    };
    Some(if input.is_secret() { decoded.secret() } else { decoded })
}

/// Settings in the types that the package schema gives them. A stack's config has them all as text.
pub(crate) fn typed_settings(inputs: &Property, shape: &Shape) -> Property {
    let typed = |(key, setting): (&str, &Property)| {
        let typed = match (shape.member(key), setting.as_str()) {
            (Shape::Number, Some(text)) => text.parse().ok().map(Property::Number),
            (Shape::Bool, Some(text)) => Some(Property::Bool(["true", "1"].contains(&text))),
            _ => None,
        };
        let typed = typed.unwrap_or_else(|| setting.clone());
        (key.to_owned(), if setting.is_secret() { typed.secret() } else { typed })
    };
    read_settings(inputs, shape).values.members().map(typed).collect()
}
