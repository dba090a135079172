//! The secrets that one request knows of, and finding copies of them in outputs.

use std::{collections::HashSet, mem::take, sync::Arc};

use aho_corasick::AhoCorasick;
use causeway_shim::{Number, Type, Value};

use super::{
    filter::{self, OwnTexts, Redacted, Subject},
    lengths::{DISTINCT, LONG, MAX_MESSAGE, SHORT},
    marks::visit_children,
};
use crate::{
    pulumi::{Asset, Content, Property},
    shape::{META, Shape},
};

/// The texts of the secrets that a request has seen, numbers and map keys among them.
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
    pub(crate) fn register(&mut self, property: &Property, shape: &Shape) {
        let found = Secrets::within(property, shape, false);
        // Most keys are common words.
        let keys = found.keys.iter().filter(|key| key.len() >= DISTINCT);
        filter::shared()
            .secrets
            .extend(found.values.iter().chain(keys).cloned());
        hide_meta(property);
        self.extend(&found);
    }

    /// Notes what `property` has in the open. Pulumi shows and stores that anyway.
    pub(crate) fn register_open(&mut self, property: &Property) {
        match property {
            Property::Secret(_) => {}
            Property::String(text) if (DISTINCT..MAX_MESSAGE).contains(&text.len()) => self.open.push(text.clone()),
            _ => property.children().for_each(|child| self.register_open(child)),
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
            Asset::of(property).into_iter().for_each(hide_asset);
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

    /// Whether it would make no output secret.
    pub(crate) fn is_empty(&self) -> bool {
        self.values.is_empty() && self.keys.is_empty()
    }

    pub(crate) fn extend(&mut self, other: &Secrets) {
        self.values.extend(other.values.iter().cloned());
        self.keys.extend(other.keys.iter().cloned());
    }

    /// Makes each part of `outputs` secret that holds one of these secrets, unless `inputs` have it in the open.
    pub(crate) fn mark_copies(&self, outputs: &mut Property, shape: &Shape, inputs: &Property) {
        if self.is_empty() {
            return;
        }
        let long = self.values.iter().filter(|value| value.len() >= SHORT);
        let finder = AhoCorasick::new(long.map(|value| &value.as_bytes()[..value.len().min(LONG)]));
        let mut open = HashSet::new();
        open_texts(inputs, &mut open);
        let holds = |text: &str| self.values.contains(text) || finder.as_ref().map_or(true, |f| f.is_match(text));
        let is_secret =
            |text: &str, is_key| (holds(text) || (is_key && self.keys.contains(text))) && !open.contains(text);
        visit_children(outputs, shape, |child, shape| mark_texts(child, shape, &is_secret));
    }

    /// A provider's `message` about this operation, with `[secret]` in place of each secret of the process.
    pub(crate) fn redact(&self, message: &str) -> String {
        self.redacted(message).text
    }

    /// [`Secrets::redacted`] for what a provider has printed or logged, which may be about any operation.
    pub(crate) fn redacted_output(&self, output: &str) -> Redacted {
        self.filter(output, Subject::Process)
    }

    /// [`Secrets::redact`], for a caller that must know whether anything was hidden.
    pub(crate) fn redacted(&self, message: &str) -> Redacted {
        self.filter(message, Subject::Request)
    }

    fn filter(&self, message: &str, subject: Subject) -> Redacted {
        // The longer ones are found among those of the process.
        let short = self.texts().filter(|secret| secret.len() < DISTINCT);
        let own = OwnTexts {
            hidden: short.chain(self.suspects.iter().cloned()).collect(),
            open: &self.open,
        };
        filter::shared().redact(message, own, subject)
    }
}

/// Keeps the secret values of a resource or a config out of all messages, where no schema is at hand.
pub(crate) fn hide_in_messages(object: &Property) {
    for (_, member) in object.members().filter(|(key, _)| !key.starts_with("__")) {
        let found = Secrets::within(member, &Shape::Dynamic, false);
        filter::shared().secrets.extend(found.values);
    }
    hide_meta(object);
}

/// Keeps bytes that may hold a secret out of all messages, with the strings that they encode. They are not looked for
/// in outputs, which often have the same by right.
pub(crate) fn hide_bytes_in_messages(bytes: &[u8]) {
    if bytes.len() >= DISTINCT {
        filter::shared().secrets.extend([String::from_utf8_lossy(bytes).into()]);
    }
}

/// Ends the suspicion of all settings, once those that are secret have been registered.
pub(crate) fn clear_settings() {
    filter::shared().unmarked_settings = Default::default();
}

/// `__meta` is secret where it has the provider's private bytes.
fn hide_meta(outputs: &Property) {
    let meta = outputs.get(META);
    if meta.is_secret() {
        hide_bytes_in_messages(meta.as_str().unwrap_or_default().as_bytes());
    }
}

/// The text that an asset or archive has in itself. That of a file is registered when the file is lent.
fn hide_asset(asset: Asset) {
    match asset.content() {
        Content::Text(text) => hide_bytes_in_messages(text.as_bytes()),
        Content::Members(members) => members.into_values().flatten().for_each(hide_asset),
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
    visit_children(property, shape, |child, shape| mark_texts(child, shape, is_secret));
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::secrets::mark_paths;

    fn property(json: serde_json::Value) -> Property {
        crate::testing::property(&json.to_string())
    }

    fn secrets(inputs: &Property) -> Secrets {
        let mut secrets = Secrets::default();
        secrets.register(inputs, &Shape::Dynamic);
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
