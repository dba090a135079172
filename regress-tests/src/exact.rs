//! JSON with numbers of any length. In a [`Value`], one that does not fit is `{"$number": "DIGITS"}`.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use serde_json::{Value, json};

/// Parses JSON. A number that would not print back the same becomes a `$number`.
#[track_caller]
pub fn parse(text: &str) -> Value {
    let text = text.trim();
    let parsed = if text.starts_with('{') {
        let members = serde_json::from_str::<BTreeMap<String, &RawValue>>(text);
        members.map(|members| {
            members
                .into_iter()
                .map(|(key, member)| (key, parse(member.get())))
                .collect()
        })
    } else if text.starts_with('[') {
        let items = serde_json::from_str::<Vec<&RawValue>>(text);
        items.map(|items| items.into_iter().map(|item| parse(item.get())).collect())
    } else {
        serde_json::from_str(text).map(|value| match &value {
            Value::Number(number) if number.to_string() != text => json!({"$number": text}),
            _ => value,
        })
    };
    parsed.unwrap_or_else(|error| panic!("bad JSON ({error}): {text}"))
}

/// Prints JSON, with each `$number` as bare digits.
pub fn print(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(print).collect::<Vec<_>>().join(",")),
        Value::Object(members) => match value["$number"].as_str() {
            Some(digits) => digits.into(),
            None => {
                let members = members
                    .iter()
                    .map(|(key, member)| format!("{}:{}", json!(key), print(member)));
                format!("{{{}}}", members.collect::<Vec<_>>().join(","))
            }
        },
        other => other.to_string(),
    }
}
