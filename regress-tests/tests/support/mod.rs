//! Many cases in one stack, since each `pulumi` command costs far more than a resource does.
//!
//! A [`Case`] is one fixture resource type with one resource. A [`Project`] runs a list of them, and each command
//! leaves a [`Scene`] for tests to read. [`Life`] is the sequence of commands that most cases need.

#![allow(dead_code, reason = "each test binary uses a part")]

mod case;
mod project;
mod scene;

pub use case::{BOTH, Case, FRAMEWORK, SDKV2, both};
pub use project::{Life, Project};
pub use scene::Scene;
use serde_json::{Value, json};

/// A number as the fixture logs it.
pub fn number(digits: impl ToString) -> Value {
    json!({"$number": digits.to_string()})
}

/// An unknown as the fixture logs it.
pub fn unknown() -> Value {
    json!({"$unknown": true})
}

/// Whether an output of a preview is unknown.
pub fn is_unknown(output: &Value) -> bool {
    output == "04da6b54-80e4-46f7-96ec-b56ff0331ba9"
}

/// Whether a value in stored state is encrypted.
pub fn is_secret(stored: &Value) -> bool {
    stored["ciphertext"].is_string()
}

/// Stored state without its ciphertexts, which differ each time that it is written.
pub fn masked(stored: &Value) -> Value {
    match stored {
        _ if is_secret(stored) => json!("[secret]"),
        Value::Array(items) => items.iter().map(masked).collect(),
        Value::Object(members) => members
            .iter()
            .map(|(key, member)| (key.clone(), masked(member)))
            .collect(),
        plain => plain.clone(),
    }
}

/// The items of an array in a fixed order, for comparing sets.
#[track_caller]
pub fn sorted(set: &Value) -> Vec<Value> {
    let mut items = set.as_array().unwrap_or_else(|| panic!("{set} is no array")).clone();
    items.sort_by_key(Value::to_string);
    items
}

/// The seconds in a Go duration of whole units, such as `5m` or `1h0m30s`.
#[track_caller]
pub fn seconds(duration: &Value) -> u64 {
    let text = duration.as_str().unwrap_or_else(|| panic!("{duration} is no duration"));
    let part = |part: &str| {
        let (count, unit) = part.split_at(part.len() - 1);
        count.parse::<u64>().unwrap() * 60_u64.pow("smh".find(unit).unwrap() as u32)
    };
    text.split_inclusive(char::is_alphabetic).map(part).sum()
}

/// Asserts that one of `messages` holds all of `facts`.
#[track_caller]
pub fn assert_one_says(messages: &[&str], facts: &[&str]) {
    let says_all = |message: &&str| facts.iter().all(|fact| message.contains(fact));
    assert!(
        messages.iter().any(says_all),
        "no message has all of {facts:?}: {messages:#?}"
    );
}
