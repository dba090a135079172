//! Keeping secrets secret. Terraform's values carry no marks, so we find each secret again by its path or its text.

mod filter;
mod index;
mod spellings;

use std::{
    collections::{BTreeMap, HashSet},
    mem::take,
    sync::Arc,
};

use aho_corasick::AhoCorasick;
use causeway_shim::{Number, Type, Value};

pub(crate) use self::filter::HIDDEN;
use self::filter::Subject;
use crate::{
    asset::{Asset, Content},
    mapping::{META, Shape},
    property::Property,
};

/// A shorter secret would be found inside all sorts of text, so it counts only where it stands alone.
const SHORT: usize = 4;
/// This much of a long secret is enough to know a copy by.
const LONG: usize = 256;
/// Text of this length is unlikely to turn up in a message by chance.
const DISTINCT: usize = 8;
/// A provider's message is cut here. That is short of where a line of its log is cut, which may be within a secret.
const MAX_MESSAGE: usize = 60 << 10;

/// The texts of the secrets that an operation has seen, numbers and map keys among them.
#[derive(Clone, Default)]
pub(crate) struct Secrets {
    values: HashSet<Arc<str>>,
    keys: HashSet<Arc<str>>,
    /// Values that came without marks. Messages hide them, but they make no output secret.
    suspects: Vec<Arc<str>>,
    /// Values that are known not to be secret, which clears another request's suspects.
    open: Vec<Arc<str>>,
}

impl Secrets {
    /// Notes all in `property` that is secret, or that `shape` says is sensitive. From now on no message of this
    /// process shows it.
    pub(crate) fn learn(&mut self, property: &Property, shape: &Shape) {
        let found = Secrets::within(property, shape, false);
        // Most keys are common words.
        let keys = found.keys.iter().filter(|key| key.len() >= DISTINCT);
        filter::shared()
            .secrets
            .extend(found.values.iter().chain(keys).cloned());
        remember_meta(property);
        self.extend(&found);
    }

    /// Notes what `property` has in the open. Pulumi shows and stores that anyway.
    pub(crate) fn learn_open(&mut self, property: &Property) {
        match property {
            Property::Secret(_) => {}
            Property::String(text) if (DISTINCT..MAX_MESSAGE).contains(&text.len()) => self.open.push(text.clone()),
            _ => property.children().for_each(|child| self.learn_open(child)),
        }
    }

    /// Notes values of which nothing says whether they are secret.
    pub(crate) fn suspect(&mut self, property: &Property, shape: &Shape) {
        let found = Secrets::within(property, shape, true);
        let suspects: Vec<_> = found.texts().filter(|text| text.len() >= SHORT).collect();
        filter::shared().suspects.extend(suspects.iter().cloned());
        self.suspects.extend(suspects);
    }

    /// Notes settings that have come without their marks. They are suspects until [`clear_settings`].
    pub(crate) fn suspect_settings(&mut self, settings: &Property, shape: &Shape) {
        let found = Secrets::within(settings, shape, true);
        filter::shared().unmarked_settings.extend(found.texts());
        self.suspects.extend(found.texts());
    }

    fn within(property: &Property, shape: &Shape, is_secret: bool) -> Secrets {
        let mut found = Secrets::default();
        found.collect(property, shape, is_secret);
        found
    }

    fn texts(&self) -> impl Iterator<Item = Arc<str>> {
        self.values.iter().chain(&self.keys).cloned()
    }

    fn collect(&mut self, property: &Property, shape: &Shape, is_secret: bool) {
        let (is_secret, shape) = (is_secret || property.is_secret(), shape.flattened());
        if is_secret {
            self.values.extend(
                text(property.revealed())
                    .into_iter()
                    .flat_map(|text| [normalized(&text), text]),
            );
            Asset::of(property).into_iter().for_each(remember_asset);
        }
        for (index, item) in property.items().iter().enumerate() {
            self.collect(item, shape.element(index), is_secret);
        }
        for (key, member) in property.members() {
            let field = shape.by_property(key);
            if is_secret && !matches!(shape, Shape::Object(_)) {
                self.keys.extend([key.into(), normalized(&key.into())]);
            }
            // What bridges keep beside the outputs is secret, but is never copied or quoted.
            if field.is_some() || shape.fields().is_empty() || !key.starts_with("__") {
                self.collect(
                    member,
                    shape.member(key),
                    is_secret || field.is_some_and(|field| field.is_secret()),
                );
            }
        }
    }

    pub(crate) fn extend(&mut self, other: &Secrets) {
        self.values.extend(other.values.iter().cloned());
        self.keys.extend(other.keys.iter().cloned());
    }

    /// Makes each part of `outputs` secret that holds one of these secrets, unless `inputs` have it in the open.
    pub(crate) fn mark_copies(&self, outputs: &mut Property, shape: &Shape, inputs: &Property) {
        if self.values.is_empty() && self.keys.is_empty() {
            return;
        }
        let long = self.values.iter().filter(|value| value.len() >= SHORT);
        let finder = AhoCorasick::new(long.map(|value| &value.as_bytes()[..value.len().min(LONG)]));
        let mut open = HashSet::new();
        open_texts(inputs, &mut open);
        let holds = |text: &str| self.values.contains(text) || finder.as_ref().map_or(true, |f| f.is_match(text));
        let is_secret =
            |text: &str, is_key| (holds(text) || (is_key && self.keys.contains(text))) && !open.contains(text);
        children(outputs, shape, |child, shape| mark_texts(child, shape, &is_secret));
    }

    /// A provider's `message` about this operation, with `[secret]` in place of each secret of the process.
    pub(crate) fn redact(&self, message: &str) -> String {
        filter::shared().redact(message, self, Subject::Request)
    }

    /// The same for what a provider has printed or logged, which may be about any operation.
    pub(crate) fn redact_output(&self, output: &str) -> String {
        filter::shared().redact(output, self, Subject::Process)
    }
}

/// Keeps the secret values of a resource or a config out of all messages, where no schema is at hand.
pub(crate) fn remember(object: &Property) {
    for (_, member) in object.members().filter(|(key, _)| !key.starts_with("__")) {
        let found = Secrets::within(member, &Shape::Dynamic, false);
        filter::shared().secrets.extend(found.values);
    }
    remember_meta(object);
}

/// Keeps bytes that may hold a secret out of all messages, with the strings that they encode. They are not looked for
/// in outputs, which often have the same by right.
pub(crate) fn remember_bytes(bytes: &[u8]) {
    if bytes.len() >= DISTINCT {
        filter::shared().secrets.extend([String::from_utf8_lossy(bytes).into()]);
    }
}

/// Ends the suspicion of all settings, once those that are secret have been learnt.
pub(crate) fn clear_settings() {
    filter::shared().unmarked_settings = Default::default();
}

/// `__meta` is secret where it has the provider's private bytes.
fn remember_meta(outputs: &Property) {
    let meta = outputs.get(META);
    if meta.is_secret() {
        remember_bytes(meta.as_str().unwrap_or_default().as_bytes());
    }
}

/// The text that an asset or archive has in itself. That of a file is learnt when the file is lent.
fn remember_asset(asset: Asset) {
    match asset.content() {
        Content::Text(text) => remember_bytes(text.as_bytes()),
        Content::Members(members) => members.into_values().flatten().for_each(remember_asset),
        Content::Path(_) | Content::Uri(_) | Content::Withheld => {}
    }
}

/// A string's or number's text, as a provider would copy or quote it.
fn text(property: &Property) -> Option<Arc<str>> {
    match property {
        Property::String(text) if !text.is_empty() => Some(text.clone()),
        Property::Number(double) => Some(Number::from_f64(*double)?.to_string().into()),
        Property::Special(_) => Some(Asset::of(property)?.path().into()),
        _ => None,
    }
}

/// A text as the provider gets it, in Unicode normal form C.
fn normalized(text: &Arc<str>) -> Arc<str> {
    match Value::String(text.clone()).convert(&Type::String) {
        Ok(Value::String(normal)) => normal,
        _ => text.clone(),
    }
}

fn open_texts(property: &Property, open: &mut HashSet<Arc<str>>) {
    if !property.is_secret() {
        open.extend(
            text(property)
                .into_iter()
                .chain(property.members().map(|(key, _)| key.into())),
        );
        property.children().for_each(|child| open_texts(child, open));
    }
}

fn mark_texts(property: &mut Property, shape: &Shape, is_secret: &impl Fn(&str, bool) -> bool) {
    let is_map = matches!(property, Property::Object(_)) && !matches!(shape.flattened(), Shape::Object(_));
    let has_secret_key = is_map && property.members().any(|(key, _)| is_secret(key, true));
    if has_secret_key || text(property).is_some_and(|text| is_secret(&text, false)) {
        *property = take(property).secret();
    }
    children(property, shape, |child, shape| mark_texts(child, shape, is_secret));
}

/// Visits the children of a property that is not secret.
fn children(property: &mut Property, shape: &Shape, mut visit: impl FnMut(&mut Property, &Shape)) {
    match property {
        Property::Array(items) => items
            .iter_mut()
            .enumerate()
            .for_each(|(at, item)| visit(item, shape.element(at))),
        Property::Object(members) => members
            .iter_mut()
            .for_each(|(key, member)| visit(member, shape.member(key))),
        _ => {}
    }
}

/// Makes each output secret whose path is secret in any of `sources`, whatever the provider has made of its value.
///
/// Items may have been reordered, so a secret in one item of an array counts for all of them.
pub(crate) fn mark_paths(outputs: &mut Property, sources: &[&Property]) {
    if sources.iter().any(|source| source.is_secret()) && !outputs.is_null() {
        *outputs = take(outputs).secret();
    }
    let holds_secret = |source: &&Property| source.any(&Property::is_secret);
    match outputs {
        Property::Array(items) => {
            // Merged, the sources stay few however many items there are.
            let mut merged = Property::Null;
            sources
                .iter()
                .flat_map(|source| source.items())
                .for_each(|item| merge(&mut merged, item));
            if holds_secret(&&merged) {
                items.iter_mut().for_each(|item| mark_paths(item, &[&merged]));
            }
        }
        Property::Object(members) => {
            for (key, member) in members {
                let sources: Vec<_> = sources
                    .iter()
                    .map(|source| source.get(key))
                    .filter(holds_secret)
                    .collect();
                if !sources.is_empty() {
                    mark_paths(member, &sources);
                }
            }
        }
        _ => {}
    }
}

/// Adds the paths of the secrets in `source` to `paths`, in which each array has one item.
fn merge(paths: &mut Property, source: &Property) {
    match (&mut *paths, source) {
        (Property::Secret(_), _) => {}
        (_, Property::Secret(_)) => *paths = Property::Null.secret(),
        (Property::Array(merged), Property::Array(items)) => items.iter().for_each(|item| merge(&mut merged[0], item)),
        (Property::Object(merged), Property::Object(members)) => {
            members
                .iter()
                .for_each(|(key, member)| merge(merged.entry(key.clone()).or_default(), member));
        }
        (Property::Null, Property::Array(_) | Property::Object(_)) => {
            let is_array = matches!(source, Property::Array(_));
            *paths = if is_array {
                Property::Array(vec![Property::Null])
            } else {
                Property::Object(BTreeMap::new())
            };
            merge(paths, source);
        }
        // The items of a dynamic value may differ in kind.
        _ if source.any(&Property::is_secret) => *paths = Property::Null.secret(),
        _ => {}
    }
}

/// Makes each input secret that `shape` says is sensitive.
pub(crate) fn mark_sensitive(inputs: &mut Property, shape: &Shape) {
    if let Property::Object(members) = inputs {
        for (key, member) in members.iter_mut().filter(|(_, member)| !member.is_null()) {
            if shape
                .flattened()
                .by_property(key)
                .is_some_and(|field| field.is_secret())
            {
                *member = take(member).secret();
            }
        }
    }
    children(inputs, shape, mark_sensitive);
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Reads JSON in which `{"!": V}` is a secret.
    fn property(json: serde_json::Value) -> Property {
        let secret = r#""4dabf18193072939515e22adb298388d":"1b47061264138c4ac30d75fd1eb44270","value""#;
        serde_json::from_str::<serde_json::Value>(&json.to_string().replace(r#""!""#, secret))
            .unwrap()
            .into()
    }

    fn secrets(inputs: &Property) -> Secrets {
        let mut secrets = Secrets::default();
        secrets.learn(inputs, &Shape::Dynamic);
        secrets
    }

    #[test]
    fn a_secret_is_found_wherever_it_is_copied() {
        let inputs = property(
            json!({"a": {"!": "hunter2"}, "b": {"!": "x"}, "c": {"!": {"key": 7}}, "d": "hunter2!", "e": {"!": "cafe\u{301}"}}),
        );
        let mut outputs =
            property(json!({"o": ["db://u:hunter2@h", "x", "xx", 7, 77, {"key": true}, "hunter2!", "café"]}));
        secrets(&inputs).mark_copies(&mut outputs, &Shape::Dynamic, &inputs);
        let marked: Vec<_> = outputs.get("o").items().iter().map(Property::is_secret).collect();
        assert_eq!(marked, [true, true, false, true, false, true, false, true]);
    }

    #[test]
    fn a_secret_path_holds_for_every_item() {
        let mut outputs = property(json!({"rules": [{"on": true, "n": 1}, {"on": false}], "on": true}));
        mark_paths(
            &mut outputs,
            &[&property(json!({"rules": [{"n": 2}, {"on": {"!": true}}]}))],
        );
        assert_eq!(
            outputs,
            property(json!({"rules": [{"on": {"!": true}, "n": 1}, {"on": {"!": false}}], "on": true}))
        );
    }
}
