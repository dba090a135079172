//! The forms in which a provider may quote a secret: escaped, encoded, line by line, or taken apart.

use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD},
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value as Json;

use super::lengths::{DISTINCT, MAX_MESSAGE, SHORT};

/// How many layers of JSON and base64 are taken off. The Framework's private state lies under five in `__meta`.
const MAX_LAYERS: usize = 6;

/// What Go escapes in the query, the path and the password of a URL.
const QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const PATH: &AsciiSet = &QUERY
    .remove(b'$')
    .remove(b'&')
    .remove(b'+')
    .remove(b'=')
    .remove(b':')
    .remove(b'@');
const PASSWORD: &AsciiSet = &QUERY
    .remove(b'$')
    .remove(b'&')
    .remove(b'+')
    .remove(b'=')
    .remove(b',')
    .remove(b';');

/// Each text that would give `secret` away, or a part of it. Some may repeat.
pub(super) fn of(secret: &str) -> Vec<String> {
    let mut forms = Vec::new();
    add(secret, MAX_LAYERS, &mut forms);
    forms
}

fn add(secret: &str, layers: usize, forms: &mut Vec<String>) {
    let start = start_of(secret);
    forms.extend(quoted(start));
    forms.extend(in_urls(start));
    forms.extend(in_base64(start.as_bytes()));
    for line in secret.lines().map(str::trim) {
        if line.len() >= SHORT && line.len() < secret.len() {
            forms.extend(quoted(start_of(line)));
        }
    }
    if layers > 0 {
        for part in parts(secret).iter().filter(|part| part.len() >= DISTINCT) {
            add(part, layers - 1, forms);
        }
    }
}

/// As much of a text as a message can hold.
fn start_of(text: &str) -> &str {
    &text[..text.ceil_char_boundary(MAX_MESSAGE + DISTINCT)]
}

/// A text as it is, in Go's quotes and in Go's JSON; and escaped twice, as where a log line holds a request's body.
fn quoted(text: &str) -> Vec<String> {
    let once = escaped(text);
    let for_html = once
        .replace('<', "\\u003c")
        .replace('>', "\\u003e")
        .replace('&', "\\u0026");
    let mut forms = vec![text.to_owned(), escaped(&once), escaped(&for_html), once, for_html];
    forms.dedup();
    forms
}

fn escaped(text: &str) -> String {
    let quoted = Json::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

fn in_urls(text: &str) -> [String; 4] {
    let [query, path, password] = [QUERY, PATH, PASSWORD].map(|set| utf8_percent_encode(text, set).to_string());
    [query.replace("%20", "+"), query, path, password]
}

/// The base64 of `bytes` alone, and within longer text such as `user:password`. That depends on where they start
/// among the groups of three.
fn in_base64(bytes: &[u8]) -> Vec<String> {
    let whole_groups = (0..3).filter_map(|skipped| {
        let rest = bytes.get(skipped..)?;
        Some(&rest[..rest.len() - rest.len() % 3])
    });
    let runs = whole_groups.chain([bytes]);
    let encoded = runs.flat_map(|run| [BASE64_STANDARD.encode(run), BASE64_URL_SAFE_NO_PAD.encode(run)]);
    encoded.filter(|form| form.len() >= DISTINCT).collect()
}

/// What a provider gets by decoding a secret: the strings of a JSON document, or the text under base64.
fn parts(secret: &str) -> Vec<String> {
    if let Ok(json) = serde_json::from_str(secret) {
        return strings(json);
    }
    let decoded = BASE64_STANDARD.decode(secret).ok();
    decoded
        .and_then(|bytes| String::from_utf8(bytes).ok())
        .into_iter()
        .collect()
}

fn strings(json: Json) -> Vec<String> {
    match json {
        Json::String(text) => vec![text],
        Json::Array(items) => items.into_iter().flat_map(strings).collect(),
        Json::Object(members) => members.into_values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
