//! The JSON that the package schema and the converter's mapping are written in.

use std::{borrow::Cow, collections::BTreeMap};

use causeway_shim::Usage;
use serde::Serialize;
use serde_json::{Map, Value as Json, value::RawValue};

/// Each entry is written out at once: a large provider has tens of thousands, which as trees would take gigabytes.
#[derive(Default, Serialize)]
#[serde(transparent)]
pub(crate) struct Section(BTreeMap<String, Box<RawValue>>);

impl Section {
    pub(crate) fn insert(&mut self, key: &str, entry: &impl Serialize) {
        self.0
            .extend(serde_json::value::to_raw_value(entry).map(|text| (key.to_owned(), text)));
    }

    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(|text| text.get())
    }
}

/// What a tool would act on in a comment, and what is written in its place.
const DIRECTIVES: [(&str, &str); 4] = [
    // Pulumi's shortcodes, and the mark by which its registry finds examples.
    ("{{%", "{{ %"),
    ("PulumiCodeChooser", "Pulumi code chooser"),
    // TypeScript leaves the member out of the SDK's declarations.
    ("@internal", "@ internal"),
    // Go's formatter makes a constraint on the whole file of it.
    ("+build", "+ build"),
];

const WRITE_ONLY: &str = "**Write-only:** it is sent to the provider, and never stored.";
const SENSITIVE: &str = "**Sensitive:** it is kept as a secret.";

/// A provider's text, made so that it stays text in a comment of any language.
///
/// Pulumi's generators escape `*/`, `"""`, Python's backslashes and XML themselves. To do so here would show twice.
pub(crate) fn documentation(description: &str) -> Option<Cow<'_, str>> {
    let mut text = Cow::from(description);
    // First, since what is taken out may have stood within a directive.
    if text.contains(is_unprintable) {
        text = printable(&text).into();
    }
    for (directive, harmless) in DIRECTIVES {
        if text.contains(directive) {
            text = text.replace(directive, harmless).into();
        }
    }
    if text.contains(r"\u") {
        text = without_unicode_escapes(&text).into();
    }
    Some(text).filter(|text| !text.is_empty())
}

/// A property's text, with what its declaration in an SDK does not show. That does show a deprecation.
pub(crate) fn with_marks(text: Option<Cow<'_, str>>, usage: Usage) -> Option<Cow<'_, str>> {
    let mark = match usage {
        Usage { write_only: true, .. } => WRITE_ONLY,
        Usage { sensitive: true, .. } => SENSITIVE,
        _ => return text,
    };
    Some(text.map_or(mark.into(), |text| format!("{}\n\n{mark}", text.trim_end()).into()))
}

/// Pulumi starts a new comment only after `\n`, and C# ends one at each of these.
fn is_other_line_end(c: char) -> bool {
    matches!(c, '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Go and Python refuse a NUL, and Go a byte order mark. A change of direction can make a comment look like code.
fn is_unprintable(c: char) -> bool {
    let is_invisible = matches!(c, '\u{feff}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    is_invisible || is_other_line_end(c) || c.is_control() && !matches!(c, '\n' | '\t')
}

fn printable(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace(is_other_line_end, "\n");
    text.replace(is_unprintable, "")
}

/// Java reads `\u` as a character even in a comment, unless that backslash is the second of a pair.
fn without_unicode_escapes(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let mut is_unpaired = false;
    for c in text.chars() {
        if c == 'u' && is_unpaired {
            escaped.push('\\');
        }
        is_unpaired = c == '\\' && !is_unpaired;
        escaped.push(c);
    }
    escaped
}

/// An object without its null and empty members.
pub(crate) fn compact(mut json: Json) -> Json {
    let is_empty = |member: &Json| {
        member.is_null()
            || member.as_array().is_some_and(Vec::is_empty)
            || member.as_object().is_some_and(Map::is_empty)
    };
    if let Json::Object(members) = &mut json {
        members.retain(|_, member| !is_empty(member));
    }
    json
}

#[test]
fn a_text_stays_text_in_any_comment() {
    for (text, expected) in [
        ("a */ \"\"\" <b> & \\n\n\tc", "a */ \"\"\" <b> & \\n\n\tc"),
        ("a\r\nb\rc\u{85}d\u{2028}e\u{2029}f", "a\nb\nc\nd\ne\nf"),
        ("a\0\u{feff}\u{1b}\u{202e}b", "ab"),
        (r"C:\users \u002a\u002f \\u \\\u", r"C:\\users \\u002a\\u002f \\u \\\\u"),
        ("\\\0u {{\0% ref %}}", r"\\u {{ % ref %}}"),
        ("<!--Start PulumiCodeChooser -->", "<!--Start Pulumi code chooser -->"),
        ("me@internal\n+build ignore", "me@ internal\n+ build ignore"),
    ] {
        assert_eq!(documentation(text).as_deref(), Some(expected));
    }
    assert_eq!(documentation("\0"), None);
}
