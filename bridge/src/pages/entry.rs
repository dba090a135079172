//! One item of a list of arguments, such as ``* `size` - (Optional) How large it is.``

/// What the parentheses after a name say that an SDK's own declaration says too.
const DECLARED: &str = "optional required computed sensitive deprecated write-only read-only string number boolean \
                        bool int integer float dynamic object list set map block attributes";
const DECLARED_STARTS: [&str; 7] = [
    "list of ",
    "set of ",
    "map of ",
    "block ",
    "attributes ",
    "min: ",
    "max: ",
];

/// What a generated page puts after the text of a nested object.
const TO_NESTED_SCHEMA: &str = "(see below for nested schema)";
/// With `below`, each of these sends the reader down the page.
const POINTING_WORDS: [&str; 5] = ["see", "detailed", "documented", "defined", "described"];
const MAX_POINTER_WORDS: usize = 10;

const SEPARATORS: [char; 4] = ['-', '–', '—', ':'];

#[derive(Debug, PartialEq)]
pub(super) struct Item<'a> {
    /// The names before its own, if it is written as a path.
    pub(super) parents: Vec<&'a str>,
    pub(super) name: &'a str,
    pub(super) text: String,
}

impl Item<'_> {
    /// None for an item that does not start with a name.
    pub(super) fn read(markdown: &str) -> Option<Item<'_>> {
        let start = markdown.trim_start_matches(['*', '`', '[']);
        let (path, rest) = start.split_at(path_length(markdown, start));
        let rest = without_closing_marks(rest).trim_start();
        let is_marked = start.len() < markdown.len();
        if !is_marked && !rest.starts_with(SEPARATORS) && !rest.starts_with('(') {
            return None;
        }
        let mut parents: Vec<_> = path.split(['.', '[', ']']).filter(|part| is_name(part)).collect();
        let name = parents.pop()?;
        let text = without_pointers(&without_declaration(rest));
        Some(Item { parents, name, text })
    }
}

/// `start` is `markdown` without its opening marks. Only in code can a star or a bracket be part of a path.
fn path_length(markdown: &str, start: &str) -> usize {
    let is_code = markdown[..markdown.len() - start.len()].ends_with('`');
    let others = if is_code { "_.-#*[]" } else { "_." };
    let end = start.find(|c: char| !c.is_ascii_alphanumeric() && !others.contains(c));
    end.unwrap_or(start.len())
}

fn is_name(part: &str) -> bool {
    part.contains(|c: char| c.is_ascii_alphabetic())
}

fn without_closing_marks(rest: &str) -> &str {
    let rest = rest.trim_start_matches(['*', '`']);
    let after_link = rest.strip_prefix("](").and_then(|link| link.split_once(')'));
    after_link.map_or(rest, |(_, rest)| rest.trim_start_matches('*'))
}

/// Keeps of the opening parentheses only what they add, such as a default.
fn without_declaration(text: &str) -> String {
    let text = without_separator(text);
    let Some((inside, rest)) = parenthesised(text) else {
        return text.to_owned();
    };
    let rest = without_separator(rest.trim_start_matches('.'));
    let added: Vec<_> = inside.split(", ").filter(|part| !is_declared(part)).collect();
    match added[..] {
        [] => rest.to_owned(),
        _ => format!("({}) {rest}", added.join(", ")).trim_end().to_owned(),
    }
}

/// A dash that no space follows may be a minus.
fn without_separator(text: &str) -> &str {
    let text = text.trim_start();
    let rest = text.trim_start_matches(SEPARATORS);
    if rest.starts_with(|c: char| c.is_ascii_digit()) {
        text
    } else {
        rest.trim_start()
    }
}

/// What is in the parentheses that `text` starts with, and what follows them.
fn parenthesised(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('(')?;
    let mut depth = 0_usize;
    for (offset, c) in text.char_indices() {
        match c {
            ')' if depth == 0 => return Some((&text[..offset], &text[offset + 1..])),
            ')' => depth -= 1,
            '(' => depth += 1,
            _ => {}
        }
    }
    None
}

fn is_declared(part: &str) -> bool {
    let unlinked = part.split("](").next().unwrap_or(part);
    let part = unlinked.trim_matches(['*', '`', '[', ' ']).to_lowercase();
    DECLARED.split(' ').any(|word| word == part) || DECLARED_STARTS.iter().any(|start| part.starts_with(start))
}

/// Leaves out `See below.` and the like. The first sentence stays, since it may say what the thing is too.
fn without_pointers(text: &str) -> String {
    let text = text.replace(TO_NESTED_SCHEMA, "");
    let sentences = text.split_inclusive(". ").enumerate();
    let kept = sentences.filter(|(position, sentence)| *position == 0 || !is_pointer(sentence));
    let kept: String = kept.map(|(_, sentence)| sentence).collect();
    kept.trim_end().to_owned()
}

fn is_pointer(sentence: &str) -> bool {
    let sentence = sentence.to_lowercase();
    let words: Vec<_> = sentence.split_whitespace().map(|it| it.trim_end_matches('.')).collect();
    words.len() <= MAX_POINTER_WORDS
        && words.contains(&"below")
        && POINTING_WORDS.iter().any(|word| words.contains(word))
}
