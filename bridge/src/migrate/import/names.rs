//! What a program calls things.

use std::collections::{HashMap, HashSet};

use causeway_shim::statefile::{InstanceAddress, Key};
use heck::ToLowerCamelCase;

/// Names that modules give their one resource of a type.
const IDLE_NAMES: [&str; 3] = ["this", "main", "default"];
const MAX_LENGTH: usize = 120;

/// Gives out identifiers in lower camel case, which stay apart in a language that respells them.
pub(crate) struct Names {
    taken: HashSet<String>,
    clashes: HashMap<String, usize>,
}

impl Names {
    pub(crate) fn new<'a>(reserved: impl IntoIterator<Item = &'a str>) -> Names {
        let own = ["pulumi", "config", "nothing", "null", "true", "false"];
        Names {
            taken: own.into_iter().chain(reserved).map(plain).collect(),
            clashes: HashMap::new(),
        }
    }

    pub(crate) fn like(&mut self, words: &str) -> String {
        let base = identifier(words);
        let mut name = base.clone();
        while !self.taken.insert(plain(&name)) {
            let clashes = self.clashes.entry(plain(&base)).or_insert(1);
            *clashes += 1;
            name = format!("{base}V{clashes}");
        }
        name
    }

    pub(crate) fn is_taken(&self, name: &str) -> bool {
        self.taken.contains(&plain(name))
    }

    pub(crate) fn give_back(&mut self, name: &str) {
        self.taken.remove(&plain(name));
        // The numbers of its namesakes start again, so that they have no gap.
        self.clashes
            .remove(&plain(name.trim_end_matches(char::is_numeric).trim_end_matches('V')));
    }
}

/// The names that [`Names::like`] may give for `words`, in order.
pub(crate) fn spellings(words: &str) -> impl Iterator<Item = String> {
    let base = identifier(words);
    (1..).map(move |number| {
        if number == 1 {
            base.clone()
        } else {
            format!("{base}V{number}")
        }
    })
}

pub(crate) fn identifier(words: &str) -> String {
    let mut name = words
        .replace(|letter: char| !letter.is_ascii_alphanumeric(), " ")
        .to_lower_camel_case();
    name.truncate(MAX_LENGTH);
    if !name.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
        name.insert_str(0, "the");
    }
    name
}

/// The words of an address in the order of speech: `net private subnet 0` for `module.net.aws_subnet.private[0]`.
pub(crate) fn words_of(address: &InstanceAddress) -> String {
    let key = |key: Option<&Key>| match key {
        Some(Key::Index(index)) => index.to_string(),
        Some(Key::Name(name)) => name.clone(),
        None => String::new(),
    };
    let mut words: Vec<_> = address
        .module()
        .iter()
        .map(|call| format!("{} {}", call.name, key(call.key.as_ref())))
        .collect();
    words.push(resource_words(address.type_name(), address.name()));
    words.push(key(address.key()));
    words.join(" ")
}

pub(crate) fn resource_words(type_name: &str, name: &str) -> String {
    let kind = type_name.split_once('_').map_or(type_name, |(_, kind)| kind);
    if IDLE_NAMES.contains(&name) || name == kind {
        kind.to_owned()
    } else {
        format!("{name} {kind}")
    }
}

fn plain(name: &str) -> String {
    name.to_lowercase().replace(['_', '-'], "")
}
