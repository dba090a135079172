//! Pulumi's names for Terraform's. They are public API of every generated SDK, and the same as the Go bridge's.

mod inflect;
mod tokens;

pub(crate) use inflect::{plural, singular};
pub(crate) use tokens::{Invoked, Tokens};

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

fn with_first(word: &str, change: fn(&char) -> char) -> String {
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
