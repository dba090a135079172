//! Pulumi's names for Terraform's. They are public API of every generated SDK.

use super::inflect::{plural, singular};
use crate::shape::{Field, Shape};

/// Whose schema is mapped. Pulumi reserves other top-level names for each.
#[derive(Clone, Copy)]
pub(crate) enum Owner<'a> {
    Resource {
        package: &'a str,
        short_name: &'a str,
        auto_named: Option<&'a str>,
    },
    Provider {
        package: &'a str,
    },
    Other,
}

/// The Pulumi name of one of an object's fields, which are in the order of their Terraform names.
pub(crate) fn property_name(field: &Field, siblings: &[Field], owner: Owner) -> String {
    let is_own_id = matches!(field.shape, Shape::String) && !field.is_input();
    let candidates = match (field.name.as_str(), owner) {
        (
            "id",
            Owner::Resource {
                package,
                short_name: short,
                ..
            },
        ) if !is_own_id => {
            vec![
                format!("{short}_id"),
                format!("{package}_{short}_id"),
                "resource_id".into(),
                format!("{package}_id"),
            ]
        }
        ("urn", Owner::Resource { package, .. }) | ("version", Owner::Provider { package }) => {
            vec![format!("{package}_{}", field.name)]
        }
        ("pulumi", _) => vec!["pulumi_info".into()],
        (name, _) if matches!(field.shape, Shape::List(_) | Shape::Set(_)) => vec![plural(name), name.into()],
        (name, _) => vec![name.into()],
    };
    let mut candidates = candidates.into_iter().map(|candidate| candidate.replace('-', "_"));
    let is_sibling = |name: &String| siblings.binary_search_by_key(&name, |field| &field.name).is_ok();
    let free = candidates.find(|candidate| *candidate == field.name || !is_sibling(candidate));
    camel_case(&free.unwrap_or_else(|| format!("{}_", field.name)))
}

/// What a provider's type names start with, such as `aws`. If they do not agree, that is the package's name.
pub(crate) fn type_prefix<'a>(package: &'a str, resources: &[&'a str]) -> &'a str {
    let mut first_words = resources.iter().filter_map(|name| Some(name.split_once('_')?.0));
    first_words
        .next()
        .filter(|first| first_words.all(|word| word == *first))
        .unwrap_or(package)
}

/// A type's name without its prefix, such as `s3_bucket`.
pub(crate) fn short_name<'a>(type_name: &'a str, prefix: &str) -> &'a str {
    let short = type_name.strip_prefix(prefix).map(|rest| rest.trim_start_matches('_'));
    short.filter(|short| !short.is_empty()).unwrap_or(type_name)
}

pub(crate) fn pascal_case(name: &str) -> String {
    name.split(['_', '-']).map(capitalized).collect()
}

pub(crate) fn spell_first_digit(name: &str) -> String {
    const WORDS: [&str; 10] = [
        "Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine",
    ];
    match name.chars().next().and_then(|first| first.to_digit(10)) {
        Some(digit) => format!("{}{}", WORDS[digit as usize], capitalized(&name[1..])),
        None => name.to_owned(),
    }
}

/// The name of the type of the objects in `field`.
pub(crate) fn nested_name(owner: &str, field: &Field) -> String {
    if let Some(chosen) = &field.declared().type_name {
        return chosen.clone();
    }
    if owner.is_empty() {
        return field.property.clone();
    }
    let is_array = matches!(field.shape, Shape::List(_) | Shape::Set(_));
    let name = if is_array {
        singular(&field.property)
    } else {
        field.property.clone()
    };
    let (underscores, word) = name.split_at(name.len() - name.trim_start_matches('_').len());
    [owner, underscores, &capitalized(word)].concat()
}

/// The same within a provider's function, where a plural stays one.
pub(crate) fn nested_name_in_function(owner: &str, field: &Field) -> String {
    let chosen = field.declared().type_name.clone();
    chosen.unwrap_or_else(|| [owner, &capitalized(&field.property)].concat())
}

/// `ip_address` as `ipAddress`. Leading underscores stay, and so does one at the end.
pub(crate) fn camel_case(name: &str) -> String {
    let body = name.trim_start_matches('_');
    let mut words = body.split('_');
    let mut camel = format!(
        "{}{}",
        &name[..name.len() - body.len()],
        words.next().unwrap_or_default()
    );
    camel.extend(words.map(capitalized));
    camel + if body.ends_with('_') { "_" } else { "" }
}

/// `ipAddress` as `ip_address`. Records rely on it, so it can never change.
pub(crate) fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

pub(crate) fn capitalized(word: &str) -> String {
    with_first(word, char::to_ascii_uppercase)
}

pub(crate) fn with_first(word: &str, change: fn(&char) -> char) -> String {
    let mut letters = word.chars();
    letters.next().iter().map(change).chain(letters).collect()
}

#[test]
fn underscores_at_either_end_survive() {
    for (snake, camel) in [
        ("ip_address", "ipAddress"),
        ("__a_b__", "__aB_"),
        ("s3__key_2", "s3Key2"),
        ("_", "_"),
    ] {
        assert_eq!(camel_case(snake), camel);
    }
    assert_eq!(snake_case("IpV6Address"), "ip_v6_address");
}
