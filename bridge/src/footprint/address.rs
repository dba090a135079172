//! Which inputs an identity or an ID is made of.

use std::{cmp::Reverse, collections::BTreeSet};

use causeway_shim::Value;

use super::{
    leaf::{FootprintType, Leaf},
    words::TypeWords,
};
use crate::values::scalar_text;

/// No provider makes a longer ID of inputs, and the search costs the ID's length for each of them.
const MAX_ID: usize = 16 << 10;

/// The members of an identity that come from the provider's settings.
const SCOPES: [&str; 3] = ["account_id", "project", "region"];

#[derive(Default)]
pub(crate) struct IdParts {
    /// The paths of the inputs that it is made of. There are none if the remote system has had a say in it.
    pub(crate) keys: BTreeSet<String>,
    /// In such an address, the input at its end. An ARN or a URL has the object's name there.
    pub(crate) last_part: Option<String>,
}

pub(crate) fn of(kind: FootprintType, value: &Value, identity: &Value, id: Option<&str>, leaves: &[Leaf]) -> IdParts {
    if is_one_revision(value) {
        return IdParts::default();
    }
    let words = TypeWords::of(kind.type_name);
    let members = kind.identity.into_iter().flat_map(|schema| &schema.block.members);
    // A route's destination is optional because it has several forms. A name may be taken in all regions at once.
    let is_own_input = |name: &str| !SCOPES.contains(&name) && leaves.iter().any(|leaf| leaf.path == name);
    let telling = members.filter(|(name, member)| member.usage.required || is_own_input(name));
    let by_identity: Vec<_> = telling
        .filter_map(|(name, _)| scalar_text(identity.get(name)))
        .collect();
    let by_identity = take_apart(&by_identity.join(" "), leaves, words);
    match id {
        _ if !by_identity.keys.is_empty() => by_identity,
        Some(id) => take_apart(id, leaves, words),
        None if by_identity.last_part.is_some() => by_identity,
        None => by_parents(value, leaves, words),
    }
}

/// Whether the object is one of several that share a name, as a task definition is.
fn is_one_revision(value: &Value) -> bool {
    let both = scalar_text(value.get("arn")).zip(scalar_text(value.get("revision")));
    both.is_some_and(|(arn, revision)| arn.ends_with(&format!(":{revision}")))
}

/// With no ID at all, the provider must find the object again by its name and by what it belongs to.
fn by_parents(value: &Value, leaves: &[Leaf], words: TypeWords) -> IdParts {
    let is_input = |name: &str| leaves.iter().any(|leaf| leaf.path == name);
    let own_id = format!("{}_id", words.noun());
    let has_handle = ["id", "arn", &own_id]
        .iter()
        .any(|name| !value.get(name).is_null() && !is_input(name));
    let is_key =
        |leaf: &&Leaf| words.is_own_name(leaf) || (leaf.field.usage.required && words.is_reference(&leaf.field.name));
    let keys = leaves.iter().filter(|leaf| !has_handle && is_key(leaf));
    IdParts {
        keys: keys.map(|leaf| leaf.path.clone()).collect(),
        last_part: None,
    }
}

/// One input's text that may be in an address.
struct Part<'a> {
    text: String,
    leaf: &'a Leaf<'a>,
}

/// Strikes each input out of `address`. What is left of one that is made of inputs is separators and fixed words.
fn take_apart(address: &str, leaves: &[Leaf], words: TypeWords) -> IdParts {
    if address.is_empty() || address.len() > MAX_ID {
        return IdParts::default();
    }
    let mut parts = Vec::new();
    // A prefix is in a generated name, and does not decide it.
    let is_fragment = |leaf: &&Leaf| leaf.path.ends_with("prefix") || leaf.path.ends_with("separator");
    for leaf in leaves.iter().filter(|leaf| !is_fragment(leaf)) {
        let texts = std::iter::once(leaf.value)
            .chain(leaf.value.elements())
            .filter_map(scalar_text);
        let fitting = texts.filter(|text| text.len() <= address.len() && text.contains(char::is_alphanumeric));
        parts.extend(fitting.map(|text| Part {
            text: text.to_lowercase(),
            leaf,
        }));
    }
    // Where two inputs have one text, it goes to the likelier.
    parts.sort_by_key(|part| {
        Reverse((
            part.text.len(),
            words.is_own_name(part.leaf),
            part.leaf.field.usage.required,
        ))
    });

    let mut rest = address.to_lowercase();
    let mut found = IdParts::default();
    let mut has_string = false;
    for Part { text, leaf } in parts {
        let Some(start) = find_word(&rest, &text) else { continue };
        let is_string = matches!(leaf.value, Value::String(_));
        if is_string && start + text.len() == rest.len() {
            found.last_part = Some(leaf.path.clone());
        }
        has_string |= !matches!(leaf.value, Value::Number(_));
        found.keys.insert(leaf.path.clone());
        rest.replace_range(start..start + text.len(), &" ".repeat(text.len()));
    }
    // What a remote system assigns has digits. And a number alone is in an ID by chance.
    if !has_string || rest.contains(|letter: char| letter.is_ascii_digit()) {
        found.keys.clear();
    } else {
        found.last_part = None;
    }
    found
}

/// Where `word` last stands in `text` with no letter or digit running on from it.
fn find_word(text: &str, word: &str) -> Option<usize> {
    let runs_on =
        |a: Option<char>, b: Option<char>| [a, b].iter().all(|letter| letter.is_some_and(char::is_alphanumeric));
    text.rmatch_indices(word).map(|(start, _)| start).find(|start| {
        let before = text[..*start].chars().next_back();
        let after = text[start + word.len()..].chars().next();
        !runs_on(before, word.chars().next()) && !runs_on(word.chars().next_back(), after)
    })
}
