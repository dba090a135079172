//! A manifest's text: reading it, and finding the line that a complaint is about.

use std::{fmt, sync::Arc};

use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

use crate::{error::Result, text::suggestion};

/// Room for the documentation of the largest provider.
pub(crate) const MAX_MANIFEST_SIZE: usize = 32 << 20;
/// How many flaws are worth looking for at one time.
pub(crate) const MAX_FLAWS: usize = 50;

/// What is wrong with a manifest: a line of text for each flaw.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The same text, since that is how a `main` shows the error that it returns.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl From<Error> for crate::error::Error {
    fn from(error: Error) -> Self {
        crate::error::Error::new(error.0)
    }
}

/// What is wrong with one entry.
#[derive(Clone)]
pub(crate) struct Flaw {
    /// The keys that lead to it. In a list of strings, an item is its own key.
    keys: Vec<String>,
    reason: String,
}

impl Flaw {
    pub(crate) fn new(keys: &[&str], reason: impl Into<String>) -> Flaw {
        Flaw {
            keys: keys.iter().map(|key| (*key).to_owned()).collect(),
            reason: reason.into(),
        }
    }
}

/// What a manifest was read from.
#[derive(Clone, Default)]
pub(super) struct Origin {
    file: Option<String>,
    text: Arc<str>,
}

impl Origin {
    pub(super) fn new(file: Option<String>, text: &str) -> Result<Origin, Error> {
        // A checkout on Windows must give the same documentation.
        let origin = Origin {
            file,
            text: text.replace("\r\n", "\n").into(),
        };
        if text.len() > MAX_MANIFEST_SIZE {
            return Err(Error(format!(
                "{} is larger than {} MiB; shorten it",
                origin.place(None),
                MAX_MANIFEST_SIZE >> 20
            )));
        }
        Ok(origin)
    }

    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        toml::from_str(&self.text).map_err(|error| {
            let place = self.place(error.span().map(|span| span.start));
            Error(format!("{place}: {}", explain(error.message())))
        })
    }

    /// A line for each flaw, in the order of the text.
    pub(super) fn describe(&self, flaws: &[Flaw]) -> Error {
        let root = DeTable::parse(&self.text)
            .ok()
            .map(|table| DeValue::Table(table.into_inner()));
        let offset_of = |flaw: &Flaw| root.as_ref().and_then(|root| find(root, &flaw.keys));
        let mut placed: Vec<_> = flaws
            .iter()
            .take(MAX_FLAWS)
            .map(|flaw| (offset_of(flaw), flaw))
            .collect();
        placed.sort_by_key(|(offset, _)| *offset);
        let line = |(offset, flaw): (_, &Flaw)| {
            let keys: Vec<_> = flaw.keys.iter().map(|key| spell_key(key)).collect();
            format!("{}: {}: {}", self.place(offset), keys.join("."), flaw.reason)
        };
        Error(placed.into_iter().map(line).collect::<Vec<_>>().join("\n"))
    }

    fn place(&self, offset: Option<usize>) -> String {
        let file = self.file.as_deref().unwrap_or("the manifest");
        let line = |offset| self.text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
        offset.map_or(file.to_owned(), |offset| format!("{file}, line {}", line(offset)))
    }
}

/// It is no part of what a manifest says.
impl PartialEq for Origin {
    fn eq(&self, _: &Origin) -> bool {
        true
    }
}

impl fmt::Debug for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.file.fmt(f)
    }
}

/// A key as TOML spells it.
fn spell_key(key: &str) -> String {
    let is_bare = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    if is_bare { key.to_owned() } else { format!("{key:?}") }
}

/// Puts serde's messages, such as "unknown field `a`, expected one of `b`, `c`", in a manifest's terms. The parser gives
/// nothing but their text.
fn explain(message: &str) -> String {
    // It would quote the value, which may be a secret that was taken for a default.
    if let Some((_, expected)) = message
        .strip_prefix("invalid type: ")
        .and_then(|it| it.rsplit_once(", expected "))
    {
        return format!(
            "write {} here",
            expected
                .replace("a sequence", "a list in brackets")
                .replace("usize", "a number")
        );
    }
    let Some((key, known)) = message
        .strip_prefix("unknown field `")
        .and_then(|it| it.rsplit_once("`, expected "))
    else {
        return message.to_owned();
    };
    match suggestion(key, known.split('`').skip(1).step_by(2)) {
        none if none.is_empty() && known.contains("`flatten`") => {
            format!("there is no key `{key}` here; write {known}, or put a nested attribute's dotted path in quotes")
        }
        none if none.is_empty() => format!("there is no key `{key}` here; write {known}"),
        near => format!("there is no key `{key}` here{near}"),
    }
}

/// Where the last of `keys` that the text has begins.
fn find(value: &DeValue, keys: &[String]) -> Option<usize> {
    let (key, rest) = keys.split_first()?;
    match value {
        DeValue::Table(table) => {
            let (name, member) = table.iter().find(|(name, _)| name.get_ref() == key)?;
            find(member.get_ref(), rest).or(Some(name.span().start))
        }
        DeValue::Array(items) => items
            .iter()
            .find(|item| item.get_ref().as_str() == Some(key))
            .map(|item| item.span().start),
        _ => None,
    }
}
