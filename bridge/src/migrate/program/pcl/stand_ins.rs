//! Keeps a state's text away from Pulumi's generators.
//!
//! HCL normalizes Unicode, and the generators leave names and templates unescaped, or drop letters from them. So they
//! are given stand-ins such as `~7~`, and each text is escaped here and put into what they wrote. A tilde is in no
//! identifier, and in no code of theirs.

use std::fmt::Write;

use anyhow::{Context, Result, ensure};

use crate::migrate::program::Language;

const MARK: char = '~';

/// Where a text stands in a program.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    /// It is a whole string.
    String,
    /// It is a piece of a string that also holds references.
    Template,
    /// It is the module of the resource below it, or empty for the root. Only a change of module is shown.
    Comment,
}

#[derive(Default)]
pub(super) struct StandIns {
    texts: Vec<(Place, String)>,
}

impl StandIns {
    pub(super) fn hide(&mut self, place: Place, text: &str) -> String {
        self.texts.push((place, text.into()));
        format!("{MARK}{}{MARK}", self.texts.len() - 1)
    }

    /// Fails if a text was left out, or is not in the kind of place that its escapes are made for.
    pub(super) fn restore(&self, generated: &str, language: Language) -> Result<String> {
        let mut missing: Vec<_> = self.texts.iter().map(|(place, _)| *place != Place::Comment).collect();
        let mut restored = String::new();
        let mut module = "";
        'lines: for line in generated.split_inclusive('\n') {
            let mut rest = line;
            while let Some((code, marked)) = rest.split_once(MARK) {
                let unknown = || format!("it wrote a line that we do not know: {}", line.trim());
                let (number, after) = marked.split_once(MARK).with_context(unknown)?;
                let number: usize = number.parse().ok().with_context(unknown)?;
                let (place, text) = self.texts.get(number).with_context(unknown)?;
                let before = &line[..line.len() - rest.len() + code.len()];
                ensure!(fits(*place, before, after, language), unknown());
                if *place == Place::Comment {
                    if text != module {
                        let title = if text.is_empty() { "The root module" } else { text };
                        let gap = if restored.ends_with("\n\n") { "" } else { "\n" };
                        restored += &format!("{gap}{code}{}\n", escape(title, *place, false, language));
                    }
                    module = text;
                    continue 'lines;
                }
                restored += code;
                restored += &escape(text, *place, before.ends_with('\''), language);
                missing[number] = false;
                rest = after;
            }
            restored += rest;
        }
        let lost = missing.iter().filter(|is_missing| **is_missing).count();
        ensure!(lost == 0, "it left out {lost} of the program's strings");
        Ok(restored)
    }
}

/// Whether the code on either side of a stand-in, in its line, makes it that kind of place.
fn fits(place: Place, before: &str, after: &str, language: Language) -> bool {
    let is_within = |quote| before.ends_with(quote) && after.starts_with(quote);
    match (place, language) {
        (Place::String, Language::Python) => is_within('"') || is_within('\''),
        (Place::String, _) => is_within('"'),
        (Place::Template, Language::Python) => before.contains("f\""),
        (Place::Template, Language::TypeScript) => before.contains('`'),
        (Place::Template, Language::Go) => before.contains("Sprintf(\""),
        (Place::Template, Language::CSharp) => before.contains("$\""),
        (Place::Template, Language::Java) => before.contains("String.format(\""),
        (Place::Comment, _) => matches!(before.trim(), "#" | "//") && after.trim().is_empty(),
    }
}

fn escape(text: &str, place: Place, is_in_single_quotes: bool, language: Language) -> String {
    use Language::{CSharp, Go, Java, Python, TypeScript};
    let is_template = place == Place::Template;
    let mut escaped = String::new();
    for letter in text.chars() {
        match (letter, language) {
            ('\n', _) => escaped += "\\n",
            ('\r', _) => escaped += "\\r",
            ('\t', _) => escaped += "\\t",
            // In a comment too, where Java would read `\u000a` as the end of the line.
            ('\\', _) => escaped += "\\\\",
            ('"', _) if place != Place::Comment => escaped += "\\\"",
            ('\'', _) if is_in_single_quotes => escaped += "\\'",
            ('`' | '$', TypeScript) if is_template => escaped.extend(['\\', letter]),
            ('{' | '}', Python | CSharp) | ('%', Go | Java) if is_template => escaped.extend([letter, letter]),
            (' '..='~', _) => escaped.push(letter),
            // Java may read its source in any encoding.
            (_, Python | TypeScript | Go | CSharp) if letter.is_alphanumeric() => escaped.push(letter),
            ('\u{10000}'.., Python | Go) => _ = write!(escaped, "\\U{:08x}", u32::from(letter)),
            _ => {
                for unit in letter.encode_utf16(&mut [0; 2]) {
                    _ = write!(escaped, "\\u{unit:04x}");
                }
            }
        }
    }
    escaped
}
