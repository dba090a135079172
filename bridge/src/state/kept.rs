//! The part of the record that derives from values, and so is always secret.
//!
//! Each entry is tied to the visible value that it belongs to, and lapses when that is edited.

use std::{collections::BTreeMap, sync::Arc};

use causeway_shim::{Type, Value, json};
use serde::{Deserialize, Serialize};

use crate::{
    pulumi::Property,
    shape::Shape,
    values::{Digits, json_text, literal, to_outputs, visit_leaves},
};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Kept {
    #[serde(skip_serializing_if = "Digits::is_empty")]
    pub(crate) digits: Digits,
    /// By place and fingerprint, the type of each dynamic value that its form does not imply.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    types: BTreeMap<String, BTreeMap<String, String>>,
    /// By name, each top-level attribute that the outputs cannot express: their fingerprint, and its JSON.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    raw: BTreeMap<String, (String, String)>,
}

impl Kept {
    pub(crate) fn of(value: &Value, shape: &Shape) -> Kept {
        let mut kept = Kept {
            digits: Digits::of(value, shape),
            ..Kept::default()
        };
        visit_leaves(value, shape, &mut Vec::new(), &mut |place, shape, leaf| {
            let Value::Dynamic(ty, _) = leaf else { return };
            let shown = to_outputs(leaf, shape);
            if !matches!(literal(&shown).convert(&Type::Dynamic), Ok(Value::Dynamic(implied, _)) if implied == *ty) {
                kept.types
                    .entry(place.join("."))
                    .or_default()
                    .insert(shown.fingerprint(), json_text(&ty.describe()));
            }
        });
        kept
    }

    pub(crate) fn keep_raw(&mut self, name: &str, shown: &Property, value: &Value) {
        self.raw
            .insert(name.to_owned(), (shown.fingerprint(), json_text(value)));
    }

    pub(crate) fn dynamic_type(&self, place: &[&str], shown: &Property) -> Option<Arc<Type>> {
        let text = self.types.get(&place.join("."))?.get(&shown.fingerprint())?;
        Some(Arc::new(Type::from_description(&json::parse(text).ok()?).ok()?))
    }

    pub(crate) fn raw(&self, name: &str, shown: &Property) -> Option<Value> {
        let (_, text) = self
            .raw
            .get(name)
            .filter(|(fingerprint, _)| *fingerprint == shown.fingerprint())?;
        json::parse(text).ok()
    }

    pub(crate) fn raw_names(&self) -> impl Iterator<Item = &str> {
        self.raw.keys().map(String::as_str)
    }

    pub(crate) fn to_property(&self) -> Property {
        let text = serde_json::to_string(self).ok().filter(|text| text != "{}");
        text.map_or(Property::Null, |text| Property::from(text.as_str()).secret())
    }

    pub(crate) fn from_property(property: &Property) -> Option<Kept> {
        let kept: Kept = if property.is_null() {
            Kept::default()
        } else {
            serde_json::from_str(property.as_str()?).ok()?
        };
        let is_type = |text: &String| json::parse(text).is_ok_and(|ty| Type::from_description(&ty).is_ok());
        let is_whole = kept.types.values().flat_map(BTreeMap::values).all(is_type)
            && kept.raw.values().all(|(_, text)| json::parse(text).is_ok());
        is_whole.then_some(kept)
    }
}
