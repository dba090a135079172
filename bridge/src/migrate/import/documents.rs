//! JSON within strings, which a program can write as a structure.

use crate::{
    pulumi::Property,
    values::{json_text, literal},
};

/// As `jsonencode` and Pulumi YAML do.
pub(crate) fn encode_json(value: &Property) -> String {
    let escaped = |text: String, letter: char| text.replace(letter, &format!("\\u{:04x}", u32::from(letter)));
    ['<', '>', '&', '\u{2028}', '\u{2029}']
        .into_iter()
        .fold(json_text(&literal(value)), escaped)
}

/// The JSON that `text` is, if `jsonencode` would write just that, and a program can hold all of it.
pub(crate) fn document(text: &str) -> Option<Property> {
    let parsed = serde_json::from_str::<serde_json::Value>(text)
        .ok()
        .filter(|_| text.starts_with(['{', '[']))?;
    let document = Property::from(parsed);
    let is_awkward = |part: &Property| match part {
        Property::Number(number) => number.fract() != 0.0 || number.abs() > 1e15,
        other => other.is_null() || other.is_secret(),
    };
    let is_exact = encode_json(&document) == text && !document.any(&is_awkward);
    (is_exact && document.children().next().is_some()).then_some(document)
}
