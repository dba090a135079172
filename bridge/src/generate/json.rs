//! The JSON that the package schema and the converter's mapping are written in.

use std::{borrow::Cow, collections::BTreeMap};

use serde::Serialize;
use serde_json::{Map, Value as Json, value::RawValue};

/// Each entry is written out at once: a large provider has tens of thousands, which as trees would take gigabytes.
#[derive(Default, Serialize)]
#[serde(transparent)]
pub(crate) struct Section(BTreeMap<String, Box<RawValue>>);

impl Section {
    pub(crate) fn insert(&mut self, key: &str, entry: &impl Serialize) {
        self.0
            .extend(serde_json::value::to_raw_value(entry).map(|text| (key.to_owned(), text)));
    }

    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(|text| text.get())
    }
}

/// A provider's documentation. Pulumi would act on a shortcode in it.
pub(crate) fn documentation(description: &str) -> Option<Cow<'_, str>> {
    match description {
        "" => None,
        _ if description.contains("{{%") => Some(description.replace("{{%", "{{ %").into()),
        _ => Some(description.into()),
    }
}

/// An object without its null and empty members.
pub(crate) fn compact(mut json: Json) -> Json {
    let is_empty = |member: &Json| {
        member.is_null()
            || member.as_array().is_some_and(Vec::is_empty)
            || member.as_object().is_some_and(Map::is_empty)
    };
    if let Json::Object(members) = &mut json {
        members.retain(|_, member| !is_empty(member));
    }
    json
}
