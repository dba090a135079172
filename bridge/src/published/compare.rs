//! The differences between two schemas of one package. One is breaking if a program in any language could notice it.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use serde_json::Value as Json;

use super::schema::{Object, Owner, PublishedSchema, Spec, shortened};

/// The settings of each language that decide which names and types its SDK has.
const SDK_SETTINGS: [(&str, &str); 14] = [
    ("csharp", "namespaces"),
    ("csharp", "rootNamespace"),
    ("go", "importBasePath"),
    ("go", "moduleToPackage"),
    ("go", "generateResourceContainerTypes"),
    ("go", "generateExtraInputTypes"),
    ("go", "generics"),
    ("nodejs", "disableUnionOutputTypes"),
    ("java", "basePackage"),
    ("java", "packages"),
    ("nodejs", "packageName"),
    ("nodejs", "moduleToPackage"),
    ("python", "packageName"),
    ("python", "moduleNameOverrides"),
];

/// Those that only add to an SDK. With no `importBasePath`, no Go SDK can have been published.
const MAY_BE_ADDED: [&str; 3] = [
    "importBasePath",
    "generateExtraInputTypes",
    "generateResourceContainerTypes",
];

#[derive(Debug)]
pub(crate) struct Difference {
    /// Such as `resource random:Pet: input length`.
    place: String,
    change: String,
    pub(crate) is_breaking: bool,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.place, self.change)
    }
}

/// How programs use some properties.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Input,
    /// A function's inputs, which Go has as plain values too.
    Argument,
    Output,
    /// Those of a named type, which may be both.
    Member,
}

#[derive(Default)]
struct Differences(Vec<Difference>);

pub(crate) fn compare(old: &PublishedSchema, new: &PublishedSchema) -> Vec<Difference> {
    let mut found = Differences::default();
    for (language, key) in SDK_SETTINGS {
        let [was, is] = [old, new].map(|schema| schema.language.get(language).and_then(|all| all.get(key)));
        if was != is && (was.is_some() || !MAY_BE_ADDED.contains(&key)) {
            found.changed(&format!("language.{language}.{key}"), &spell(was), &spell(is), true);
        }
    }
    found.object("config", Role::Input, old.config.object(), new.config.object());
    found.owner("provider", &old.provider, &new.provider);
    found.owners("resource", &old.resources, &new.resources);
    found.owners("function", &old.functions, &new.functions);
    let [old_types, new_types] = [old, new].map(|schema| by_short_token(&schema.types));
    for (name, was) in &old_types {
        let place = format!("type {name}");
        match new_types.get(name) {
            Some(is) => found.named_type(&place, was.value, is.value),
            None => found.add(&place, "is gone", true),
        }
    }
    found.additions("type", &old_types, &new_types);
    found.0
}

struct Entry<'a, T> {
    token: &'a str,
    value: &'a T,
}

fn by_short_token<T>(all: &BTreeMap<String, T>) -> BTreeMap<String, Entry<'_, T>> {
    let entries = all
        .iter()
        .map(|(token, value)| (shortened(token), Entry { token, value }));
    entries.collect()
}

impl Differences {
    fn add(&mut self, place: &str, change: &str, is_breaking: bool) {
        self.0.push(Difference {
            place: place.to_owned(),
            change: change.to_owned(),
            is_breaking,
        });
    }

    fn changed(&mut self, place: &str, was: &str, is: &str, is_breaking: bool) {
        self.add(place, &format!("was {was}, and is now {is}"), is_breaking);
    }

    fn additions<T>(&mut self, kind: &str, old: &BTreeMap<String, T>, new: &BTreeMap<String, T>) {
        for name in new.keys().filter(|name| !old.contains_key(*name)) {
            self.add(&format!("{kind} {name}"), "is new", false);
        }
    }

    fn owners(&mut self, kind: &str, old: &BTreeMap<String, Owner>, new: &BTreeMap<String, Owner>) {
        let [old, mut new] = [old, new].map(by_short_token);
        new.retain(|name, entry| !entry.value.is_overlay || old.contains_key(name));
        for (name, was) in &old {
            let place = format!("{kind} {name}");
            let Some(is) = new.get(name) else {
                let heir = new
                    .iter()
                    .find(|(_, it)| it.value.aliases().any(|alias| alias == was.token));
                let change = heir.map_or("is gone".to_owned(), |(heir, _)| format!("is now named {heir}"));
                self.add(&place, &change, true);
                continue;
            };
            // A stack may have resources under any of these.
            let tokens = was.value.aliases().chain((kind == "resource").then_some(was.token));
            for token in tokens.filter(|token| *token != is.token && is.value.aliases().all(|it| it != *token)) {
                self.add(&place, &format!("no longer takes over what is stored as {token}"), true);
            }
            self.owner(&place, was.value, is.value);
        }
        self.additions(kind, &old, &new);
    }

    fn owner(&mut self, place: &str, was: &Owner, is: &Owner) {
        let role = if was.outputs.is_some() {
            Role::Argument
        } else {
            Role::Input
        };
        self.object(&format!("{place}: input"), role, was.inputs(), is.inputs());
        if role == Role::Argument && was.inputs().properties.is_empty() && !is.inputs().properties.is_empty() {
            self.add(place, "now takes arguments", true);
        }
        // One that is no output either is reported as that.
        let is_lost = |name: &&String| !is.state_inputs.object().properties.contains_key(*name);
        let state = was.state_inputs.object().properties.keys();
        for name in state
            .filter(|name| is.outputs().properties.contains_key(*name))
            .filter(is_lost)
        {
            self.add(&format!("{place}: `get`"), &format!("no longer takes {name}"), true);
        }
        self.object(&format!("{place}: output"), Role::Output, was.outputs(), is.outputs());
        if was.multi_argument_inputs != is.multi_argument_inputs {
            self.add(place, "takes its arguments in another order", true);
        }
        if let (Some(was), Some(is)) = (&was.outputs, &is.outputs)
            && was.spelling() != is.spelling()
        {
            self.changed(&format!("{place}: the result"), &was.spelling(), &is.spelling(), true);
        }
        self.documentation(place, &was.description, &is.description);
        self.deprecation(place, &was.deprecation_message, &is.deprecation_message);
    }

    fn named_type(&mut self, place: &str, was: &Spec, is: &Spec) {
        if was.kind != is.kind {
            self.changed(place, &was.kind, &is.kind, true);
        }
        self.object(&format!("{place}:"), Role::Member, was.object(), is.object());
        let agrees = |key| {
            let [in_old, in_new] = [was, is].map(|it| it.required_in_node(key));
            let mut differing = in_old.symmetric_difference(&in_new);
            !differing.any(|name| was.object().properties.contains_key(name))
        };
        if was.object().required == is.object().required && !(agrees("requiredInputs") && agrees("requiredOutputs")) {
            self.add(place, "has other required properties in TypeScript", true);
        }
        for old in &was.values {
            match is.values.iter().find(|new| new.value == old.value) {
                None => self.add(place, &format!("no longer has the value {}", old.value), true),
                Some(new) if new.name != old.name => {
                    self.add(place, &format!("has another name for {}", old.value), true)
                }
                Some(_) => {}
            }
        }
        for new in is
            .values
            .iter()
            .filter(|new| was.values.iter().all(|old| old.value != new.value))
        {
            self.add(place, &format!("has the new value {}", new.value), false);
        }
    }

    fn object(&mut self, owner: &str, role: Role, old: Object, new: Object) {
        for (name, was) in old.properties {
            let place = format!("{owner} {name}");
            let Some(is) = new.properties.get(name) else {
                self.add(&place, "is gone", true);
                continue;
            };
            // Go gives what may be absent another type, so even an output that is now always there can break a program.
            match (old.required.contains(name), new.required.contains(name)) {
                (true, false) => self.add(&place, "is no longer required", role != Role::Input),
                (false, true) => self.add(&place, "is now required", true),
                _ => {}
            }
            self.property(&place, role, was, is);
        }
        for name in new.properties.keys().filter(|name| !old.properties.contains_key(*name)) {
            let is_demanded = role != Role::Output && new.required.contains(name);
            let change = if is_demanded { "is new, and required" } else { "is new" };
            self.add(&format!("{owner} {name}"), change, is_demanded);
        }
    }

    fn property(&mut self, place: &str, role: Role, was: &Spec, is: &Spec) {
        if was.spelling() != is.spelling() {
            let is_harmless = matches!(role, Role::Input | Role::Argument) && takes_all_of(was, is);
            self.changed(place, &was.spelling(), &is.spelling(), !is_harmless);
        }
        match (was.secret, is.secret) {
            (true, false) => self.add(place, "is no longer secret", true),
            (false, true) => self.add(place, "is now secret", false),
            _ => {}
        }
        if was.replace_on_changes != is.replace_on_changes {
            self.add(place, "has another `replaceOnChanges`", true);
        }
        if was.csharp_name() != is.csharp_name() {
            self.add(place, "has another name in C#", true);
        }
        if role != Role::Output {
            let [old_default, new_default] = [was, is].map(|it| spell(it.default_value()));
            if old_default != new_default {
                self.changed(&format!("{place}: the default"), &old_default, &new_default, true);
            }
            if was.environment() != is.environment() {
                let [old, new] = [was, is].map(|it| format!("[{}]", it.environment().join(", ")));
                self.changed(&format!("{place}: the list of variables"), &old, &new, true);
            }
        }
        self.documentation(place, &was.description, &is.description);
        self.deprecation(place, &was.deprecation_message, &is.deprecation_message);
    }

    fn documentation(&mut self, place: &str, was: &str, is: &str) {
        if !was.trim().is_empty() && is.trim().is_empty() {
            self.add(place, "has lost its documentation", false);
        }
    }

    fn deprecation(&mut self, place: &str, was: &Option<String>, is: &Option<String>) {
        match (was, is) {
            (None, Some(_)) => self.add(place, "is now deprecated", false),
            (Some(_), None) => self.add(place, "is no longer deprecated", false),
            _ => {}
        }
    }
}

/// Whether an input of the type `is` takes all that one of the type `was` did.
fn takes_all_of(was: &Spec, is: &Spec) -> bool {
    let [old, new] = [was, is].map(|it| BTreeSet::from_iter(it.alternatives().iter().map(Spec::spelling)));
    // To every SDK, an `Asset` is an asset or an archive.
    old.is_subset(&new) || (was.is_asset() && is.spelling() == "Asset")
}

/// Go writes 180.0 as 180, and TOML does not.
fn spell(value: Option<&Json>) -> String {
    match value {
        None => "unset".to_owned(),
        Some(value) => value.as_f64().map_or(value.to_string(), |number| number.to_string()),
    }
}
