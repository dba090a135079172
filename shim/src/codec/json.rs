//! JSON as a state file holds it: numbers of any length, and dynamic values as `{"value":V,"type":T}`.

use std::{collections::BTreeMap, io::Write, mem::take, sync::Arc};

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
    parse_raw(from_str(text)?, 0)
}

/// serde_json gives a number's own text only as a raw value, so this goes down one level at a time.
fn parse_raw(raw: &RawValue, depth: usize) -> Result<Value, ValueError> {
    if depth > MAX_DEPTH {
        return Err(ValueError::too_deep());
    }
    let text = raw.get();
    Ok(match text.as_bytes().first() {
        Some(b'n') => Value::Null,
        Some(b't' | b'f') => Value::Bool(from_str(text)?),
        Some(b'"') => Value::String(from_str::<String>(text)?.into()),
        Some(b'[') => {
            let elements = from_str::<Vec<&RawValue>>(text)?.into_iter();
            Value::List(elements.map(|element| parse_raw(element, depth + 1)).collect::<Result<_, _>>()?)
        }
        Some(b'{') => {
            let members = from_str::<BTreeMap<String, &RawValue>>(text)?.into_iter();
            members.map(|(name, member)| Ok((name, parse_raw(member, depth + 1)?))).collect::<Result<_, _>>()?
        }
        _ => Value::Number(text.parse()?),
    })
}

fn from_str<'a, T: serde::Deserialize<'a>>(text: &'a str) -> Result<T, ValueError> {
    serde_json::from_str(text).map_err(|error| ValueError::new(format!("invalid JSON: {error}")))
}
