//! Unicode normal form C, in which cty holds every string and key.

use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::{Value, ValueError};

pub(super) fn nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(text.nfc().collect())
    }
}

pub(super) fn nfc_shared(text: Arc<str>) -> Arc<str> {
    if let Cow::Owned(normal) = nfc(&text) {
        normal.into()
    } else {
        text
    }
}

pub(super) fn nfc_keys(members: BTreeMap<String, Value>) -> Result<BTreeMap<String, Value>, ValueError> {
    if members.keys().all(|key| key.is_ascii()) {
        return Ok(members);
    }
    let count = members.len();
    let members: BTreeMap<_, _> = members
        .into_iter()
        .map(|(key, value)| (nfc(&key).into_owned(), value))
        .collect();
    if members.len() < count {
        return Err(ValueError::new(
            "two keys are the same text, composed of different Unicode code points",
        ));
    }
    Ok(members)
}
