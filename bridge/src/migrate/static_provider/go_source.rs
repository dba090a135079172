//! What a static provider's Go source gives away without being run: its literals, and where it has code.

use std::collections::{BTreeMap, BTreeSet};

/// The Go bridge's settings that no schema shows, and what stands for each.
const UNSEEN: [(&str, &str); 24] = [
    ("ComputeID", "give the type an `id`, or a `compute_id` hook"),
    ("PreCheckCallback", "write a `before_check` hook"),
    ("Transform", "write a `before_check` hook"),
    (
        "ComputeDefault",
        "give a `default`, or for a resource a `before_check` hook",
    ),
    ("From", "write a `before_check` hook, or give an `auto_name`"),
    (
        "PreStateUpgradeHook",
        "write a `before_upgrade` hook, if old stacks still need it",
    ),
    (
        "TransformFromState",
        "write a `before_upgrade` hook, if old stacks still need it",
    ),
    ("TransformOutputs", "write a `change_outputs` hook"),
    ("PreConfigureCallback", "write a `check_settings` hook"),
    ("PreConfigureCallbackWithLogger", "write a `check_settings` hook"),
    ("AutoName", "check the type's `auto_name`"),
    ("AutoNameTransform", "check the type's `auto_name`"),
    ("AutoNameWithCustomOptions", "check the type's `auto_name`"),
    ("DeleteBeforeReplace", "give the type `delete_first`"),
    (
        "AssetTranslation",
        "check that `asset` or `asset_content` is the right one",
    ),
    ("ForceNew", "nothing does this; the provider decides what is replaced"),
    (
        "ForcesProviderReplace",
        "nothing does this; no setting replaces a resource",
    ),
    ("ExtraConfig", "nothing does this"),
    ("ExtraResources", "nothing does this"),
    ("ExtraFunctions", "nothing does this"),
    ("MuxWith", "nothing does this"),
    ("Overlay", "copy its files into the generated SDK"),
    ("OverlayInfo", "copy its files into the generated SDK"),
    ("SchemaPostProcessor", "see what `schema diff` says"),
];

#[derive(Default)]
pub(crate) struct GoSource {
    /// For each key of a map, the strings in its value. Those under a further key are that key's.
    literals: BTreeMap<String, BTreeSet<String>>,
    /// By type and attribute, the `Name` that it is given. A setting's type is empty.
    names: BTreeMap<String, BTreeMap<String, String>>,
    /// The keys whose values have `DeleteBeforeReplace: true`.
    pub(super) delete_first: BTreeSet<String>,
    pub(super) autonaming: Option<Autonaming>,
    /// Whether the Go bridge's settings are in it at all.
    pub(crate) has_provider_info: bool,
    /// A line for each use of what no schema shows.
    pub(crate) unseen: Vec<String>,
}

/// The arguments of `SetAutonaming`, where they are literals.
pub(super) struct Autonaming {
    pub(super) max_length: Option<usize>,
    pub(super) separator: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Word<'a> {
    /// An identifier or a number.
    Name(&'a str),
    /// Without its quotes.
    Text(&'a str),
    Mark(char),
}

/// One that is open.
#[derive(Default)]
struct Bracket<'a> {
    /// The type that a call such as `RenameResourceWithAlias` is about. It counts as the key of all the arguments.
    subject: Option<&'a str>,
    /// The key of the map's entry that is being read.
    entry: Option<&'a str>,
}

impl GoSource {
    /// Whether the value of `key` has the string `literal`, as `"max_size": {Name: "limit"}` does.
    pub(super) fn relates(&self, key: &str, literal: &str) -> bool {
        self.literals.get(key).is_some_and(|all| all.contains(literal))
    }

    pub(super) fn chosen_name(&self, type_name: &str, attribute: &str) -> Option<&str> {
        Some(self.names.get(type_name)?.get(attribute)?)
    }

    pub(super) fn literals_of(&self, key: &str) -> impl Iterator<Item = &str> {
        self.literals.get(key).into_iter().flatten().map(String::as_str)
    }

    pub(crate) fn add_file(&mut self, path: &str, text: &str) {
        let (words, lines): (Vec<_>, Vec<_>) = words_of(text).into_iter().unzip();
        let mut brackets = vec![Bracket::default()];
        for (index, line) in lines.into_iter().enumerate() {
            // Far enough for any entry of the Go bridge's, however deep a file's brackets are.
            let mut keys = brackets.iter().rev().take(32).filter_map(|it| it.entry.or(it.subject));
            let (key, outermost_key) = (keys.next(), keys.next_back());
            let is_renaming = matches!(words[..index].last(), Some(Word::Name(name)) if name.starts_with("Rename"));
            match words[index..] {
                [Word::Mark('('), Word::Text(subject), ..] if is_renaming => brackets.push(Bracket {
                    subject: Some(subject),
                    entry: None,
                }),
                [Word::Mark('{' | '(' | '['), ..] => brackets.push(Bracket::default()),
                [Word::Mark('}' | ')' | ']'), ..] if brackets.len() > 1 => _ = brackets.pop(),
                [Word::Mark(','), ..] => begin_entry(&mut brackets, None),
                [Word::Text(text), Word::Mark(':'), ..] => begin_entry(&mut brackets, Some(text)),
                [Word::Text(text), ..] => {
                    if let Some(key) = key {
                        self.literals.entry(key.to_owned()).or_default().insert(text.to_owned());
                    }
                }
                [
                    Word::Name("DeleteBeforeReplace"),
                    Word::Mark(':'),
                    Word::Name("true"),
                    ..,
                ] if key.is_some() => {
                    self.delete_first.extend(key.map(String::from));
                }
                [Word::Name("ProviderInfo"), Word::Mark('{'), ..] => self.has_provider_info = true,
                [Word::Name("Name"), Word::Mark(':'), Word::Text(name), ..] => {
                    let of_type = self.names.entry(outermost_key.unwrap_or_default().to_owned());
                    of_type
                        .or_default()
                        .extend(key.map(|key| (key.to_owned(), name.to_owned())));
                }
                [Word::Name("Config"), Word::Mark(':'), Word::Text(setting), ..] => {
                    let remedy = "nothing does this; programs must give the value";
                    self.unseen.push(format!(
                        "{path}:{line}: a default from the setting `{setting}`: {remedy}"
                    ));
                }
                // The Go bridge's is a pointer, so this is the Terraform provider's own.
                [
                    Word::Name("ForceNew"),
                    Word::Mark(':'),
                    Word::Name("true" | "false"),
                    ..,
                ] => {}
                [Word::Name("SetAutonaming"), Word::Mark('('), length, _, separator, ..] => {
                    let given = self.autonaming.insert(Autonaming::of(length, separator));
                    if given.max_length.is_none() || given.separator.is_none() {
                        self.unseen.push(format!(
                            "{path}:{line}: `SetAutonaming`: put its arguments in `auto_name`"
                        ));
                    }
                }
                [Word::Name(name), Word::Mark(':' | '(' | '{' | '='), ..] => {
                    if let Some((_, remedy)) = UNSEEN.iter().find(|(setting, _)| *setting == name) {
                        let owner = key.map(|key| format!(" of `{key}`")).unwrap_or_default();
                        self.unseen.push(format!("{path}:{line}: `{name}`{owner}: {remedy}"));
                    }
                }
                _ => {}
            }
        }
    }
}

impl Autonaming {
    fn of(length: Word, separator: Word) -> Autonaming {
        Autonaming {
            max_length: if let Word::Name(digits) = length {
                digits.parse().ok()
            } else {
                None
            },
            separator: if let Word::Text(text) = separator {
                Some(text.to_owned())
            } else {
                None
            },
        }
    }
}

fn begin_entry<'a>(brackets: &mut [Bracket<'a>], key: Option<&'a str>) {
    if let Some(innermost) = brackets.last_mut() {
        innermost.entry = key;
    }
}

/// Each word outside comments, with the number of its line.
fn words_of(text: &str) -> Vec<(Word<'_>, usize)> {
    let (mut words, mut rest, mut line) = (Vec::new(), text, 1);
    let is_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    while let Some(first) = rest.chars().next() {
        let through = |end: &str| rest[2..].find(end).map_or(rest.len(), |at| 2 + at + end.len());
        let length = match first {
            '/' if rest.starts_with("//") => through("\n"),
            '/' if rest.starts_with("/*") => through("*/"),
            '"' | '`' | '\'' => {
                let length = quoted_length(rest, first);
                words.push((Word::Text(rest[..length].trim_matches(first)), line));
                length
            }
            _ if is_name(first) => {
                let length = rest.find(|letter| !is_name(letter)).unwrap_or(rest.len());
                words.push((Word::Name(&rest[..length]), line));
                length
            }
            _ => {
                words.extend((!first.is_whitespace()).then_some((Word::Mark(first), line)));
                first.len_utf8()
            }
        };
        line += rest[..length].matches('\n').count();
        rest = &rest[length..];
    }
    words
}

fn quoted_length(text: &str, quote: char) -> usize {
    let mut letters = text.char_indices().skip(1);
    while let Some((at, letter)) = letters.next() {
        if letter == quote {
            return at + 1;
        }
        if letter == '\\' && quote != '`' {
            letters.next();
        }
    }
    text.len()
}
