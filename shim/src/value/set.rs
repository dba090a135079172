//! The order of a set's elements.
//!
//! A set has no order, yet a provider sees one, in raw state most of all: an upgrader that turns a set into a list
//! keeps it. So ours is core's.

use std::{cmp::Ordering, fmt::Write};

use super::{Number, Value};

impl Value {
    /// Makes a set: sorted, and without duplicates. Elements that hold an unknown may yet differ, so they all stay.
    pub fn set(mut elements: Vec<Value>) -> Value {
        if elements.len() > 1 {
            let mut keyed: Vec<_> = elements.into_iter().map(|element| (sort_key(&element), element)).collect();
            keyed.sort_by(|(a_key, a), (b_key, b)| a_key.cmp(b_key).then_with(|| by_value(a, b)));
            elements = keyed.into_iter().map(|(_, element)| element).collect();
            elements.dedup_by(|a, b| a == b && a.is_wholly_known());
        }
        Value::Set(elements)
    }
}

fn by_value(a: &Value, b: &Value) -> Ordering {
    a.inner().cmp(b.inner()).then_with(|| a.cmp(b))
}

/// Primitives sort by value and all else by a sketch of itself. Unknowns follow, and nulls come last.
fn sort_key(element: &Value) -> (u8, String) {
    let mut text = String::new();
    match element.inner() {
        Value::Null => return (2, text),
        Value::Unknown => return (1, text),
        Value::Bool(_) | Value::Number(_) | Value::String(_) => {}
        _ => sketch(element, &mut text),
    }
    (0, text)
}

/// Text that sorts as cty's own does. An object's keys are the same in every element, so they change nothing.
///
/// cty opens a map with `{` and a tuple with `<`. With no type to tell them by, they sort as an object and a list do,
/// which differs only against an unknown and, for a map, against the end of a shorter list.
fn sketch(value: &Value, out: &mut String) {
    match value {
        Value::Null => out.push('~'),
        Value::Unknown => out.push('?'),
        Value::Bool(flag) => out.push(if *flag { 'T' } else { 'F' }),
        Value::Number(number) => out.push_str(&ten_digits(number)),
        Value::String(text) => _ = write!(out, "{text:?}"),
        Value::List(elements) | Value::Set(elements) => {
            out.push('[');
            for element in elements {
                sketch(element, out);
                out.push(';');
            }
            out.push(']');
        }
        Value::Object(members) => {
            out.push('<');
            for (key, member) in members {
                _ = write!(out, "{key:?}:");
                sketch(member, out);
                out.push(';');
            }
            out.push('>');
        }
        Value::Dynamic(_, value) => sketch(value, out),
    }
}

/// Go's `%.10g`.
fn ten_digits(number: &Number) -> String {
    let scientific = format!("{:.9e}", number.to_f64());
    let (digits, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    match exponent.parse().unwrap_or(0) {
        -4..10 => scientific.parse().unwrap_or(0.0_f64).to_string(),
        exponent => format!("{}e{exponent:+03}", digits.trim_end_matches('0').trim_end_matches('.')),
    }
}

#[cfg(test)]
mod tests {
    use crate::{Value, json};

    fn sorted(list: &str) -> String {
        json::encode(&Value::set(json::parse(list).unwrap().elements().to_vec())).unwrap()
    }

    #[test]
    fn primitives_sort_by_value_and_objects_by_their_text() {
        assert_eq!(sorted("[null,10,9,9.0]"), "[9,10,null]");
        assert_eq!(sorted(r#"[{"n":9},{"n":null},{"n":10},{"n":1}]"#), r#"[{"n":10},{"n":1},{"n":9},{"n":null}]"#);
        assert_eq!(sorted(r#"[[],["a"],["a","b"]]"#), r#"[["a","b"],["a"],[]]"#);
        assert_eq!(sorted(r#"[[],[{"n":1}]]"#), r#"[[{"n":1}],[]]"#);
    }

    #[test]
    fn unknowns_are_never_merged() {
        let element = Value::List(vec![Value::Unknown]);
        assert_eq!(Value::set(vec![element.clone(), element]).elements().len(), 2);
    }
}
