//! The order of a set's elements.
//!
//! A set has no order, yet a provider sees one, in raw state most of all: an upgrader that turns a set into a list
//! keeps it. So ours is core's.

use std::{cmp::Ordering, fmt::Write};

use super::{Key, Number, Type, Value};

impl Value {
    /// Makes a set: sorted, and without duplicates. Elements that hold an unknown may yet differ, so they all stay.
    pub fn set(mut elements: Vec<Value>) -> Value {
        sort(&mut elements, &Type::Dynamic);
        elements.dedup_by(|a, b| a == b && a.is_wholly_known());
        Value::Set(elements)
    }

    /// Puts each set in core's very order. Without the type, a map sorts as an object does and a tuple as a list.
    pub(crate) fn order_sets(&mut self, ty: &Type) {
        let part = |key: Key| ty.child(key).unwrap_or(&Type::Dynamic);
        match self {
            Value::Dynamic(own, value) => value.order_sets(own),
            Value::Object(members) => members
                .iter_mut()
                .for_each(|(name, v)| v.order_sets(part(Key::Name(name)))),
            Value::List(elements) | Value::Set(elements) => {
                elements
                    .iter_mut()
                    .enumerate()
                    .for_each(|(index, v)| v.order_sets(part(Key::Index(index))));
            }
            _ => {}
        }
        if let Value::Set(elements) = self {
            sort(elements, part(Key::Index(0)));
        }
    }
}

impl Type {
    /// Whether [`Value::order_sets`] can change a value of this type.
    pub(crate) fn orders_sets(&self) -> bool {
        fn within(ty: &Type, in_set: bool) -> bool {
            match ty {
                Type::Map(_) | Type::Tuple(_) | Type::Dynamic if in_set => true,
                Type::Set(element) => within(element, true),
                Type::List(element) | Type::Map(element) => within(element, in_set),
                Type::Tuple(elements) => elements.iter().any(|element| within(element, in_set)),
                Type::Object(attributes) => attributes.values().any(|attribute| within(attribute, in_set)),
                _ => false,
            }
        }
        within(self, false)
    }
}

fn sort(elements: &mut Vec<Value>, ty: &Type) {
    if elements.len() > 1 {
        let mut keyed: Vec<_> = elements
            .drain(..)
            .map(|element| (sort_key(&element, ty), element))
            .collect();
        keyed.sort_by(|(a_key, a), (b_key, b)| a_key.cmp(b_key).then_with(|| by_value(a, b)));
        elements.extend(keyed.into_iter().map(|(_, element)| element));
    }
}

fn by_value(a: &Value, b: &Value) -> Ordering {
    a.inner().cmp(b.inner()).then_with(|| a.cmp(b))
}

/// Primitives sort by value and all else by a text form. Unknowns follow, and nulls come last.
fn sort_key(element: &Value, ty: &Type) -> (u8, String) {
    let mut text = String::new();
    match element.inner() {
        Value::Null => return (2, text),
        Value::Unknown => return (1, text),
        Value::Bool(_) | Value::Number(_) | Value::String(_) => {}
        _ => write_sort_text(element, ty, &mut text),
    }
    (0, text)
}

/// Text that sorts as cty's own does. An object's keys are the same in every element, so they change nothing.
fn write_sort_text(value: &Value, ty: &Type, out: &mut String) {
    let [open, close] = match (value, ty) {
        (Value::Null, _) => return out.push('~'),
        (Value::Unknown, _) => return out.push('?'),
        (Value::Bool(flag), _) => return out.push(if *flag { 'T' } else { 'F' }),
        (Value::Number(number), _) => return out.push_str(&ten_digits(number)),
        (Value::String(text), _) => return write!(out, "{text:?}").unwrap_or_default(),
        (Value::Dynamic(own, value), _) => return write_sort_text(value, own, out),
        (_, Type::Map(_)) => ['{', '}'],
        (Value::Object(_), _) | (_, Type::Tuple(_)) => ['<', '>'],
        (Value::List(_) | Value::Set(_), _) => ['[', ']'],
    };
    out.push(open);
    for (key, child) in value.children() {
        if let Key::Name(name) = key {
            _ = write!(out, "{name:?}:");
        }
        write_sort_text(child, ty.child(key).unwrap_or(&Type::Dynamic), out);
        out.push(';');
    }
    out.push(close);
}

/// Go's `%.10g`.
fn ten_digits(number: &Number) -> String {
    if let Some(short) = number
        .to_i64()
        .filter(|integer| integer.unsigned_abs() < 10_000_000_000)
    {
        return short.to_string();
    }
    let scientific = format!("{:.9e}", number.to_f64());
    let (digits, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    match exponent.parse().unwrap_or(0) {
        -4..10 => scientific.parse().unwrap_or(0.0_f64).to_string(),
        exponent => format!("{}e{exponent:+03}", digits.trim_end_matches('0').trim_end_matches('.')),
    }
}

#[cfg(test)]
mod tests {
    use crate::{Type, Value, json};

    fn sorted(list: &str) -> String {
        json::encode(&Value::set(json::parse(list).unwrap().elements().to_vec())).unwrap()
    }

    #[test]
    fn primitives_sort_by_value_and_objects_by_their_text() {
        assert_eq!(sorted("[null,10,9,9.0]"), "[9,10,null]");
        assert_eq!(
            sorted(r#"[{"n":9},{"n":null},{"n":10},{"n":1}]"#),
            r#"[{"n":10},{"n":1},{"n":9},{"n":null}]"#
        );
        assert_eq!(sorted(r#"[[],["a"],["a","b"]]"#), r#"[["a","b"],["a"],[]]"#);
        assert_eq!(sorted(r#"[[],[{"n":1}]]"#), r#"[[{"n":1}],[]]"#);
    }

    #[test]
    fn an_unknown_sorts_after_an_object_and_before_a_map() {
        let (known, unknown) = (json::parse(r#"[{"a":1}]"#).unwrap(), Value::List(vec![Value::Unknown]));
        let mut set = Value::set(vec![unknown.clone(), known.clone()]);
        assert_eq!(set.elements(), [known.clone(), unknown.clone()]);
        let ty = Type::from_description(&json::parse(r#"["set",["list",["map","number"]]]"#).unwrap()).unwrap();
        assert!(ty.orders_sets());
        set.order_sets(&ty);
        assert_eq!(set.elements(), [unknown, known]);
    }

    #[test]
    fn numbers_sort_as_go_prints_them() {
        for (number, go) in [
            ("0", "0"),
            ("-9999999999", "-9999999999"),
            ("10000000000", "1e+10"),
            ("0.5", "0.5"),
        ] {
            assert_eq!(super::ten_digits(&number.parse().unwrap()), go);
        }
    }

    #[test]
    fn unknowns_are_never_merged() {
        let element = Value::List(vec![Value::Unknown]);
        assert_eq!(Value::set(vec![element.clone(), element]).elements().len(), 2);
    }
}
