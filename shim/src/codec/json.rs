//! JSON as a state file holds it: numbers of any length, and dynamic values as `{"value":V,"type":T}`.

use std::{collections::BTreeMap, fmt::Display, io::Write, mem::take, sync::Arc};

use serde_json::value::RawValue;

use crate::value::{MAX_DEPTH, Type, Value, ValueError};

/// Writes a value as core stores it. JSON has no form for an unknown or an infinity.
pub fn encode(value: &Value) -> Result<String, ValueError> {
    let mut out = Vec::new();
    write(value, &mut out)?;
    String::from_utf8(out).map_err(|error| ValueError::new(error.to_string()))
}

fn write(value: &Value, out: &mut Vec<u8>) -> Result<(), ValueError> {
    // Writing to a vector cannot fail.
    match value {
        Value::Null => out.extend(b"null"),
        Value::Unknown => return Err(ValueError::new("an unknown value cannot be stored")),
        Value::Bool(flag) => _ = write!(out, "{flag}"),
        Value::Number(number) if number.is_finite() => _ = write!(out, "{number}"),
        Value::Number(_) => return Err(ValueError::new("an infinity cannot be stored")),
        Value::String(text) => {
            out.reserve(text.len() + 256);
            _ = serde_json::to_writer(out, &**text);
        }
        Value::List(_) | Value::Set(_) | Value::Object(_) => {
            let [open, close] = if let Value::Object(_) = value { *b"{}" } else { *b"[]" };
            out.push(open);
            for (position, (key, child)) in value.children().enumerate() {
                if position > 0 {
                    out.push(b',');
                }
                if let crate::value::Key::Name(name) = key {
                    _ = serde_json::to_writer(&mut *out, name);
                    out.push(b':');
                }
                write(child, out).map_err(|error| error.under(key))?;
            }
            out.push(close);
        }
        Value::Dynamic(ty, value) => {
            out.extend(br#"{"value":"#);
            write(value, out)?;
            out.extend(br#","type":"#);
            write(&ty.describe(), out)?;
            out.push(b'}');
        }
    }
    Ok(())
}

/// Reads a value of type `ty`.
pub fn decode(text: &str, ty: &Type) -> Result<Value, ValueError> {
    let mut value = parse(text)?;
    find_dynamic(&mut value, ty)?;
    value.convert(ty)
}

fn find_dynamic(value: &mut Value, ty: &Type) -> Result<(), ValueError> {
    match (&mut *value, ty) {
        (Value::Null, _) => {}
        (Value::Object(wrapper), Type::Dynamic) if wrapper.len() == 2 && wrapper.contains_key("value") => {
            let ty = Type::from_description(wrapper.get("type").unwrap_or(&Value::Null))?;
            let mut inner = wrapper.get_mut("value").map(take).unwrap_or_default();
            find_dynamic(&mut inner, &ty)?;
            *value = Value::Dynamic(Arc::new(ty), Box::new(inner));
        }
        (_, Type::Dynamic) => return Err(ValueError::new("a dynamic value is stored without its type")),
        _ => value.try_edit(|key, child| match ty.child(key) {
            Some(ty) => find_dynamic(child, ty).map_err(|error| error.under(key)),
            None => Ok(()),
        })?,
    }
    Ok(())
}

/// Reads any JSON with no type to go by, keeping every digit. Arrays are lists, and nothing is dynamic.
pub fn parse(text: &str) -> Result<Value, ValueError> {
    // serde_json would round the numbers, so it only checks the grammar and reads the strings.
    let valid: &RawValue = serde_json::from_str(text).map_err(invalid)?;
    next(&mut valid.get(), 0)
}

/// Whether `text` would be JSON if it went on.
pub(crate) fn is_truncated(text: &str) -> bool {
    serde_json::from_str::<&RawValue>(text).is_err_and(|error| error.is_eof())
}

/// Takes a value off the front of valid JSON.
fn next(rest: &mut &str, depth: usize) -> Result<Value, ValueError> {
    if depth > MAX_DEPTH {
        return Err(ValueError::too_deep());
    }
    if skip(rest, '[') {
        let mut elements = Vec::new();
        while !skip(rest, ']') {
            elements.push(next(rest, depth + 1)?);
        }
        Ok(Value::List(elements))
    } else if skip(rest, '{') {
        let mut members = BTreeMap::new();
        while !skip(rest, '}') {
            members.insert(string(rest)?, next(rest, depth + 1)?);
        }
        Ok(Value::Object(members))
    } else {
        primitive(rest)
    }
}

/// Passes separators, and then `bracket` if that is next.
fn skip(rest: &mut &str, bracket: char) -> bool {
    *rest = rest.trim_start_matches(is_separator);
    rest.strip_prefix(bracket).map(|after| *rest = after).is_some()
}

fn is_separator(c: char) -> bool {
    c == ',' || c == ':' || c.is_ascii_whitespace()
}

fn primitive(rest: &mut &str) -> Result<Value, ValueError> {
    if rest.starts_with('"') {
        return Ok(Value::String(string(rest)?.into()));
    }
    let word;
    (word, *rest) = rest.split_at(
        rest.find(|c| is_separator(c) || c == ']' || c == '}')
            .unwrap_or(rest.len()),
    );
    match word {
        "null" => Ok(Value::Null),
        "true" | "false" => Ok(Value::Bool(word == "true")),
        number => number.parse().map(Value::Number),
    }
}

fn string(rest: &mut &str) -> Result<String, ValueError> {
    let mut strings = serde_json::Deserializer::from_str(rest).into_iter();
    let string = strings
        .next()
        .ok_or_else(|| invalid("a string is missing"))?
        .map_err(invalid)?;
    *rest = &rest[strings.byte_offset()..];
    Ok(string)
}

fn invalid(cause: impl Display) -> ValueError {
    ValueError::new(format!("invalid JSON: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spacing_escapes_and_digits_are_read() {
        let text = " { \"a\\u0062\" :\t[ 1.50 , -2E+30,\"],\\\"\" ,{ } , [ ]],\r\n\"c\":true , \"d\":null} ";
        let expected = r#"{"ab":[1.5,-2000000000000000000000000000000,"],\"",{},[]],"c":true,"d":null}"#;
        assert_eq!(encode(&parse(text).unwrap()).unwrap(), expected);
    }

    #[test]
    fn what_is_not_json_is_refused() {
        for text in [
            "",
            "[1 2]",
            "[1,]",
            "[1:2]",
            r#"{"a"}"#,
            "{1:2}",
            "[",
            "1 1",
            "01",
            "+1",
            "nul",
            r#""\ud800""#,
        ] {
            assert!(parse(text).unwrap_err().reason.starts_with("invalid JSON"), "{text}");
        }
    }
}
