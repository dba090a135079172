//! Which of a page's lists are about which of a type's objects.
//!
//! A generated page gives each list's path. On any other, a list is about an object that its lead or heading names and
//! that has its entries. One list then serves that object wherever it recurs.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use super::page::{Entry, List, Page, Standing};
use crate::shape::{Field, Shape};

/// A heading may spell a name as words, such as `Root Block Device`.
const MAX_NAME_WORDS: usize = 6;
/// Each place of an object weighs every list of its name, so this keeps the work in step with the type's size.
const MAX_LISTS_OF_NAME: usize = 64;

/// A name without what pages vary: case, separators and a plural's `s`.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key(String);

impl Key {
    fn of(name: &str) -> Key {
        let letters = name.chars().filter(char::is_ascii_alphanumeric);
        let mut key: String = letters.map(|c| c.to_ascii_lowercase()).collect();
        key.truncate(key.trim_end_matches('s').len());
        Key(key)
    }
}

/// By the key of a nested object, the names of the members that it has in any of its places.
type Members<'a> = HashMap<Key, HashSet<&'a str>>;

#[derive(Clone)]
struct Candidate<'a> {
    list: &'a List,
    /// The objects that its lead and headings name.
    named: Vec<Key>,
}

#[derive(Default)]
pub(super) struct Placing<'a> {
    /// The lists of the type's own properties.
    own: Vec<&'a List>,
    by_path: HashMap<&'a str, Vec<&'a List>>,
    by_name: HashMap<Key, Vec<Candidate<'a>>>,
    /// By their nearest heading, which a link may lead to.
    by_heading: HashMap<Key, Vec<&'a List>>,
}

impl<'a> Placing<'a> {
    pub(super) fn new(page: &'a Page, root: &Shape) -> Placing<'a> {
        let mut members = Members::new();
        collect_members(root, &mut members);
        let mut placing = Placing::default();
        for list in &page.lists {
            match &list.standing {
                Standing::At(path) => placing.by_path.entry(path).or_default().push(list),
                _ => placing.place(list, root, &members),
            }
        }
        placing
    }

    fn place(&mut self, list: &'a List, root: &Shape, members: &Members) {
        let heading = list.headings.last().map_or("", String::as_str);
        let fit = |key: &Key| {
            members
                .get(key)
                .map_or(0, |names| shared(list, |it| names.contains(it)))
        };
        let mut owners = objects_named(&list.lead, members);
        let of_heading = objects_named(heading, members);
        let best_fit = |keys: &[Key]| keys.iter().map(fit).max().unwrap_or(0);
        if list.standing != Standing::Nested && best_fit(&of_heading) > best_fit(&owners) {
            owners = of_heading;
        }
        let nested_fit = best_fit(&owners);
        let own_fit = shared(list, |name| root.by_name(name).is_some());
        let is_own = match list.standing {
            Standing::Opening => own_fit >= nested_fit,
            Standing::Unknown => own_fit > nested_fit && own_fit * 2 > list.entries.len(),
            Standing::Nested | Standing::At(_) => false,
        };
        if is_own {
            self.own.push(list);
        }
        if list.standing == Standing::Unknown && nested_fit == 0 {
            push_within_limit(self.by_heading.entry(Key::of(heading)).or_default(), list);
        }
        if nested_fit == 0 || is_own && own_fit > nested_fit {
            return;
        }
        let titles = list.headings.iter().chain([&list.lead]);
        let named: HashSet<_> = titles.flat_map(|title| objects_named(title, members)).collect();
        let named = Vec::from_iter(named);
        for owner in owners.into_iter().filter(|owner| fit(owner) == nested_fit) {
            let named = named.clone();
            push_within_limit(self.by_name.entry(owner).or_default(), Candidate { list, named });
        }
    }

    /// The lists about the object at `path`, the likeliest first. `entry` is what the page says of the object itself.
    pub(super) fn lists(&self, path: &[&str], object: &Shape, entry: Option<&Entry>) -> Vec<&'a List> {
        let Some(name) = path.last() else {
            return self.own.clone();
        };
        if let Some(lists) = self.by_path.get(path.join(".").as_str()) {
            return lists.clone();
        }
        let mut candidates: Vec<_> = self.by_name.get(&Key::of(name)).into_iter().flatten().collect();
        if candidates.len() > 1 {
            let keys: Vec<_> = path.iter().map(|name| Key::of(name)).collect();
            candidates.sort_by_cached_key(|Candidate { list, named }| {
                let fields = object.fields().iter();
                let fit = fields.filter(|field| list.entries.contains_key(&field.name)).count();
                let on_path = named.iter().filter(|key| keys.contains(key)).count();
                (Reverse(on_path), named.len() - on_path, Reverse(fit))
            });
        }
        let anchor = entry.and_then(|entry| entry.anchor.as_deref());
        let linked = anchor.and_then(|anchor| self.by_heading.get(&Key::of(anchor)));
        let named = candidates.into_iter().map(|candidate| candidate.list);
        named.chain(linked.into_iter().flatten().copied()).collect()
    }
}

/// What `lists` say of a field. One that is both an argument and an attribute is told of as the former.
pub(super) fn entry_of<'a>(field: &Field, lists: &[&'a List]) -> Option<&'a Entry> {
    let among = |of_outputs: bool| {
        let mut lists = lists.iter().filter(|list| list.is_of_outputs == of_outputs);
        lists.find_map(|list| list.entries.get(&field.name))
    };
    among(!field.is_input()).or_else(|| among(field.is_input()))
}

fn collect_members<'a>(object: &'a Shape, members: &mut Members<'a>) {
    for field in object.fields() {
        let nested = field.shape.innermost();
        if !nested.fields().is_empty() {
            let names = nested.fields().iter().map(|member| member.name.as_str());
            members.entry(Key::of(&field.name)).or_default().extend(names);
            collect_members(nested, members);
        }
    }
}

/// How many of a list's entries an object has.
fn shared(list: &List, has: impl Fn(&str) -> bool) -> usize {
    list.entries.keys().filter(|name| has(name)).count()
}

/// The nested objects that a text names. Of names that overlap, the longest counts.
fn objects_named(text: &str, members: &Members) -> Vec<Key> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let mut named = Vec::new();
    let mut rest = &words[..];
    while !rest.is_empty() {
        let lengths = (1..=rest.len().min(MAX_NAME_WORDS)).rev();
        let mut spellings = lengths.map(|length| (length, Key::of(&rest[..length].concat())));
        let found = spellings.find(|(_, key)| members.contains_key(key));
        rest = &rest[found.as_ref().map_or(1, |(length, _)| *length)..];
        named.extend(found.map(|(_, key)| key));
    }
    named
}

fn push_within_limit<T>(lists: &mut Vec<T>, list: T) {
    if lists.len() < MAX_LISTS_OF_NAME {
        lists.push(list);
    }
}
