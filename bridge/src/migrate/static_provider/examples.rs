//! A static provider's documentation, taken apart into a manifest's text and examples.

use crate::{
    generate::{CODE_END, CODE_START, EXAMPLES_HEADING},
    spec::{EXAMPLE_LANGUAGES, manifest::Example},
};

#[derive(Default)]
pub(super) struct Documentation {
    pub(super) text: String,
    pub(super) examples: Vec<Example>,
}

/// The Go bridge wraps each property's name in an element that lists its spellings. This leaves the name.
pub(super) fn without_spans(text: &str) -> String {
    let mut pieces = text.split("<span pulumi-lang-");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let content = piece.split_once("\">").map_or(piece, |(_, content)| content);
        plain += &content.replacen("</span>", "", 1);
    }
    plain.trim().to_owned()
}

pub(super) fn take_apart(description: &str) -> Documentation {
    let mut found = Documentation::default();
    let mut example = Example::default();
    let (mut is_in_section, mut is_in_chooser) = (false, false);
    let description = without_spans(description);
    // Code in another section joins the examples, under that section's heading.
    let mut heading = None;
    let mut lines = description.lines();
    while let Some(line) = lines.next() {
        let mut kept = format!("{line}\n");
        if let Some(language) = line.strip_prefix("```") {
            let code: Vec<_> = lines.by_ref().take_while(|line| line.trim_end() != "```").collect();
            let code = code.join("\n");
            if (is_in_section || is_in_chooser) && EXAMPLE_LANGUAGES.contains(&language) {
                if example.code.contains_key(language) {
                    found.finish(&mut example);
                }
                example.code.insert(language.to_owned(), code);
                continue;
            }
            kept = format!("{line}\n{code}\n```\n");
        } else if line == CODE_START || line == CODE_END {
            is_in_chooser = line == CODE_START;
            if !is_in_chooser {
                found.finish(&mut example);
            } else if !is_in_section {
                example.title = heading.map(String::from);
            }
            continue;
        } else if line.starts_with("{{%") {
            continue;
        } else if let Some(title) = line.strip_prefix("## ") {
            heading = Some(title);
            found.finish(&mut example);
            is_in_section = line.starts_with(EXAMPLES_HEADING);
            if is_in_section {
                continue;
            }
        } else if let Some(title) = line.strip_prefix("### ").filter(|_| is_in_section) {
            found.finish(&mut example);
            example.title = Some(title.to_owned());
            continue;
        }
        if is_in_section {
            *example.docs.get_or_insert_default() += &kept;
        } else {
            found.text += &kept;
        }
    }
    found.finish(&mut example);
    found.text = found.text.trim().to_owned();
    found
}

impl Documentation {
    fn finish(&mut self, example: &mut Example) {
        let mut example = std::mem::take(example);
        example.docs = example.docs.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
        if example != Example::default() {
            self.examples.push(example);
        }
    }
}
