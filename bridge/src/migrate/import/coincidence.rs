//! Which equal values mean something, and which any two objects might have by chance.

use std::ops::Range;

use crate::state::ObjectName;

/// The last words of outputs that are made for one object alone.
pub(crate) const GENERATED: [&str; 26] = [
    "address",
    "arn",
    "b64",
    "base64",
    "dec",
    "dns",
    "endpoint",
    "fqdn",
    "hash",
    "hex",
    "id",
    "identifier",
    "input",
    "output",
    "ip",
    "link",
    "md5",
    "name",
    "openssh",
    "pem",
    "result",
    "rfc3339",
    "sha256",
    "std",
    "uri",
    "url",
];
/// Words of outputs that say where an object lies, which others do too.
const PLACES: [&str; 9] = [
    "account",
    "location",
    "organization",
    "owner",
    "partition",
    "project",
    "region",
    "subscription",
    "tenant",
];
/// Words of inputs that describe their own object.
pub(crate) const OWN_WORDS: [&str; 5] = ["name", "name_prefix", "tags", "labels", "description"];

/// The fewest letters in an output that is looked for within a longer text, and in one that is no mere word.
pub(crate) const SHORT: usize = 3;
pub(crate) const LONG: usize = 8;

/// Whether any two objects might have this text.
pub(crate) fn is_trivial(text: &str) -> bool {
    let is_small_number = text.len() < LONG && text.parse::<f64>().is_ok_and(f64::is_finite);
    let is_constant_id = ObjectName::new(Some(text.to_owned()), Default::default()).id.is_none();
    text.len() < SHORT || is_small_number || is_constant_id || ["true", "false"].contains(&text)
}

pub(crate) fn is_place(name: &str) -> bool {
    name.starts_with("availability_zone") || name.split('_').any(|word| PLACES.contains(&word))
}

/// Whether what is at `place` is no mere part of a longer word or, if it is a path, of a longer name.
pub(crate) fn stands_alone(text: &str, place: &Range<usize>, is_secret: bool) -> bool {
    let (before, found, after) = (&text[..place.start], &text[place.clone()], &text[place.end..]);
    let is_path = found.contains([':', '/']);
    let continues = |letter: char| letter.is_alphanumeric() || (is_path && "-_".contains(letter));
    let is_joined_before = found.starts_with(char::is_alphanumeric) && before.ends_with(char::is_alphanumeric);
    let is_joined_after = found.ends_with(char::is_alphanumeric) && after.starts_with(continues);
    (is_secret && found.len() >= LONG) || !(is_joined_before || is_joined_after)
}
