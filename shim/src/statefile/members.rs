//! Reading the members of a state file's JSON objects. As in core, a missing member counts as an empty one.

use std::collections::BTreeMap;

use crate::Value;

pub(super) fn text<'a>(object: &'a Value, key: &str) -> Result<&'a str, String> {
    match object.get(key) {
        Value::Null => Ok(""),
        Value::String(text) => Ok(text),
        other => Err(wrong_kind(key, other, "a string")),
    }
}

pub(super) fn flag(object: &Value, key: &str) -> Result<bool, String> {
    match object.get(key) {
        Value::Null => Ok(false),
        Value::Bool(flag) => Ok(*flag),
        other => Err(wrong_kind(key, other, "a bool")),
    }
}

pub(super) fn count(object: &Value, key: &str) -> Result<i64, String> {
    let count = match object.get(key) {
        Value::Null => Some(0),
        Value::Number(number) => number.to_i64(),
        Value::String(digits) => digits.parse().ok(),
        _ => None,
    };
    count
        .filter(|count| *count >= 0)
        .ok_or_else(|| format!("`{key}` is not a whole number from 0 up"))
}

pub(super) fn list<'a>(object: &'a Value, key: &str) -> Result<&'a [Value], String> {
    match object.get(key) {
        list @ (Value::Null | Value::List(_)) => Ok(list.elements()),
        other => Err(wrong_kind(key, other, "a list")),
    }
}

pub(super) fn texts<'a>(object: &'a Value, key: &str) -> Result<Vec<&'a str>, String> {
    list(object, key)?.iter().map(|item| string(key, item)).collect()
}

pub(super) fn map<'a>(object: &'a Value, key: &str) -> Result<&'a BTreeMap<String, Value>, String> {
    static EMPTY: BTreeMap<String, Value> = BTreeMap::new();
    match object.get(key) {
        Value::Null => Ok(&EMPTY),
        Value::Object(members) => Ok(members),
        other => Err(wrong_kind(key, other, "an object")),
    }
}

pub(super) fn flatmap(object: &Value, key: &str) -> Result<BTreeMap<String, String>, String> {
    map(object, key)?
        .iter()
        .map(|(name, value)| Ok((name.clone(), string(key, value)?.to_owned())))
        .collect()
}

pub(super) fn outputs(module: &Value) -> Result<BTreeMap<String, (Value, bool)>, String> {
    let output = |(name, output): (&String, &Value)| {
        Ok((name.clone(), (output.get("value").clone(), flag(output, "sensitive")?)))
    };
    map(module, "outputs")?.iter().map(output).collect()
}

fn string<'a>(key: &str, item: &'a Value) -> Result<&'a str, String> {
    if let Value::String(text) = item {
        Ok(text)
    } else {
        Err(format!("`{key}` holds {}, not a string", item.kind()))
    }
}

fn wrong_kind(key: &str, found: &Value, expected: &str) -> String {
    format!("`{key}` is {}, not {expected}", found.kind())
}
