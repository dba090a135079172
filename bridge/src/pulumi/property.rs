//! Pulumi's values, and the protobuf `Struct` in which they travel.

use std::{collections::BTreeMap, sync::Arc};

use causeway_proto::pulumi::{LazyList, LazyStruct, LazyValue, lazy_value::Kind as Lazy};
use prost::{Message, bytes::Bytes};
use prost_types::{ListValue, Struct, value::Kind};
use sha2::{Digest, Sha256};

/// The key that makes an object one of Pulumi's special values.
pub(crate) const SIGNATURE: &str = "4dabf18193072939515e22adb298388d";
pub(crate) const SECRET: &str = "1b47061264138c4ac30d75fd1eb44270";

/// The strings that stand for an unknown. We write the first.
pub(crate) const UNKNOWNS: [&str; 7] = [
    "04da6b54-80e4-46f7-96ec-b56ff0331ba9",
    "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
    "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
    "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
    "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
    "030794c1-ac77-496b-92df-f27374a8bd58",
    "e48ece36-62e2-4504-bad9-02848725956a",
];

/// Deeper than anything that we accept as an input or show as an output. It bounds all our recursion.
pub(super) const MAX_PROPERTY_DEPTH: usize = 1024;

/// A Pulumi value. A resource's inputs or outputs are one [`Property::Object`].
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Property {
    #[default]
    Null,
    Unknown,
    Bool(bool),
    Number(f64),
    String(Arc<str>),
    Array(Vec<Property>),
    Object(BTreeMap<String, Property>),
    Secret(Box<Property>),
    /// An asset, an archive or another special value, as it came.
    Special(Struct),
}

impl Property {
    pub(crate) fn empty_object() -> Property {
        Property::Object(BTreeMap::new())
    }

    /// Reads an encoded `Struct`. One that the engine left out is empty.
    pub(crate) fn decode(object: Bytes) -> Property {
        Property::decode_object(object, 0).unwrap_or_else(|| Property::Special(Struct::default()))
    }

    fn decode_object(bytes: Bytes, depth: usize) -> Option<Property> {
        let members = LazyStruct::decode(bytes.clone()).ok()?.fields;
        let member = |key: &str| {
            members
                .iter()
                .rfind(|member| member.key == key)
                .map(|member| member.value.clone())
        };
        Some(
            match member(SIGNATURE).map(|kind| Property::decode_value(kind, depth)) {
                None => members
                    .into_iter()
                    .map(|each| (each.key, Property::decode_value(each.value, depth)))
                    .collect(),
                Some(kind) if kind.as_str() == Some(SECRET) => {
                    Property::decode_value(member("value").unwrap_or_default(), depth).secret()
                }
                Some(_) => Property::Special(Struct::decode(bytes).ok()?),
            },
        )
    }

    fn decode_value(bytes: Bytes, depth: usize) -> Property {
        let decode = |value: LazyValue| match value.kind {
            _ if depth >= MAX_PROPERTY_DEPTH => None,
            None => Some(Property::Null),
            Some(Lazy::BoolValue(flag)) => Some(Property::Bool(flag)),
            Some(Lazy::NumberValue(number)) => Some(Property::Number(number)),
            Some(Lazy::StringValue(text)) => match str::from_utf8(&text).ok()? {
                text if UNKNOWNS.contains(&text) => Some(Property::Unknown),
                text => Some(text.into()),
            },
            Some(Lazy::StructValue(object)) => Property::decode_object(object, depth + 1),
            Some(Lazy::ListValue(list)) => {
                let items = LazyList::decode(list).ok()?.values.into_iter();
                Some(Property::Array(
                    items.map(|item| Property::decode_value(item, depth + 1)).collect(),
                ))
            }
        };
        // Whoever reads what is too deep or malformed refuses it, and can name the property.
        LazyValue::decode(bytes)
            .ok()
            .and_then(decode)
            .unwrap_or_else(|| Property::Special(Struct::default()))
    }

    /// Shares each string that `other` has in the same place. One string can be most of a request.
    pub(crate) fn share(&mut self, other: &Property) {
        match (self, other.revealed()) {
            (Property::String(text), Property::String(same)) if text == same => *text = same.clone(),
            (Property::Array(items), _) => items.iter_mut().zip(other.items()).for_each(|(a, b)| a.share(b)),
            (Property::Object(members), _) => members
                .iter_mut()
                .for_each(|(key, member)| member.share(other.get(key))),
            (Property::Secret(value), _) => value.share(other),
            _ => {}
        }
    }

    pub(crate) fn to_struct(&self) -> Struct {
        Struct {
            fields: self
                .members()
                .map(|(key, member)| (key.to_owned(), member.to_proto()))
                .collect(),
        }
    }

    fn to_proto(&self) -> prost_types::Value {
        let kind = match self {
            Property::Null => Kind::NullValue(0),
            Property::Unknown => Kind::StringValue(UNKNOWNS[0].into()),
            Property::Bool(flag) => Kind::BoolValue(*flag),
            Property::Number(number) => Kind::NumberValue(*number),
            Property::String(text) => Kind::StringValue(String::from(&**text)),
            Property::Array(items) => Kind::ListValue(ListValue {
                values: items.iter().map(Self::to_proto).collect(),
            }),
            Property::Object(_) => Kind::StructValue(self.to_struct()),
            Property::Secret(value) => {
                let fields = [
                    (SIGNATURE.to_owned(), SECRET.into()),
                    ("value".to_owned(), value.to_proto()),
                ];
                Kind::StructValue(Struct { fields: fields.into() })
            }
            Property::Special(object) => Kind::StructValue(object.clone()),
        };
        prost_types::Value { kind: Some(kind) }
    }

    /// This value as a secret.
    pub(crate) fn secret(self) -> Property {
        if self.is_secret() {
            self
        } else {
            Property::Secret(Box::new(self))
        }
    }

    pub(crate) fn is_secret(&self) -> bool {
        matches!(self, Property::Secret(_))
    }

    /// What a secret holds; any other value is itself. The accessors below all see through a secret.
    pub(crate) fn revealed(&self) -> &Property {
        if let Property::Secret(value) = self {
            value
        } else {
            self
        }
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self.revealed(), Property::Null)
    }

    pub(crate) fn has_members(&self) -> bool {
        self.members().next().is_some()
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        if let Property::String(text) = self.revealed() {
            Some(text)
        } else {
            None
        }
    }

    /// An object's member. Some SDKs drop nulls, so an absent member is the same as a null one.
    pub(crate) fn get(&self, key: &str) -> &Property {
        let member = if let Property::Object(members) = self.revealed() {
            members.get(key)
        } else {
            None
        };
        member.unwrap_or(&Property::Null)
    }

    pub(crate) fn item(&self, index: usize) -> &Property {
        self.items().get(index).unwrap_or(&Property::Null)
    }

    pub(crate) fn items(&self) -> &[Property] {
        if let Property::Array(items) = self.revealed() {
            items
        } else {
            &[]
        }
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = (&str, &Property)> {
        let members = if let Property::Object(members) = self.revealed() {
            Some(members)
        } else {
            None
        };
        members
            .into_iter()
            .flatten()
            .map(|(key, member)| (key.as_str(), member))
    }

    pub(crate) fn children(&self) -> impl Iterator<Item = &Property> {
        self.items().iter().chain(self.members().map(|(_, member)| member))
    }

    /// Sets a member of an object that is not secret, or removes it if `value` is null.
    pub(crate) fn set(&mut self, key: &str, value: Property) {
        match (self, value) {
            (Property::Object(members), Property::Null) => _ = members.remove(key),
            (Property::Object(members), value) => _ = members.insert(key.to_owned(), value),
            _ => {}
        }
    }

    /// Whether `test` holds for this value or anything in it.
    pub(crate) fn any(&self, test: &impl Fn(&Property) -> bool) -> bool {
        test(self) || (self.is_secret() && test(self.revealed())) || self.children().any(|child| child.any(test))
    }

    /// What kind of value this is, for a message that must not show the value.
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Property::Null => "null",
            Property::Unknown => "an unknown value",
            Property::Bool(_) => "a bool",
            Property::Number(_) => "a number",
            Property::String(_) => "a string",
            Property::Array(_) => "a list",
            Property::Object(_) => "an object",
            Property::Secret(value) => value.kind(),
            Property::Special(_) => "an asset or archive",
        }
    }

    /// A hash of the value, whichever parts of it are secret. Records store it, so it can never change.
    pub(crate) fn fingerprint(&self) -> String {
        let mut hasher = Sha256::new();
        self.feed(&mut hasher);
        hex::encode(&hasher.finalize()[..12])
    }

    fn feed(&self, hasher: &mut Sha256) {
        let text = |hasher: &mut Sha256, text: &str| {
            hasher.update(format!("s{}:", text.len()));
            hasher.update(text);
        };
        match self {
            Property::Null => hasher.update("~"),
            Property::Unknown | Property::Special(_) => hasher.update("?"),
            Property::Bool(flag) => hasher.update(if *flag { "t" } else { "f" }),
            Property::Number(number) => hasher.update(format!("n{:x};", (number + 0.0).to_bits())),
            Property::String(string) => text(hasher, string),
            Property::Array(items) => {
                hasher.update(format!("a{}:", items.len()));
                items.iter().for_each(|item| item.feed(hasher));
            }
            Property::Object(members) => {
                hasher.update(format!("o{}:", members.len()));
                for (key, member) in members {
                    text(hasher, key);
                    member.feed(hasher);
                }
            }
            Property::Secret(value) => value.feed(hasher),
        }
    }
}

/// An object in its encoded form, which takes a fraction of the memory.
#[derive(Clone, Default)]
pub(crate) struct Packed(Bytes);

impl Packed {
    pub(crate) fn of(object: &Property) -> Packed {
        Packed(object.to_struct().encode_to_vec().into())
    }

    pub(crate) fn unpack(&self) -> Property {
        Property::decode(self.0.clone())
    }

    /// In bytes.
    pub(crate) fn size(&self) -> usize {
        self.0.len()
    }
}

impl From<&str> for Property {
    fn from(text: &str) -> Self {
        Property::String(text.into())
    }
}

/// Reads JSON as Pulumi writes it, with secrets and unknowns in their special forms.
impl From<serde_json::Value> for Property {
    fn from(json: serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Property::Null,
            Json::Bool(flag) => Property::Bool(flag),
            Json::Number(number) => number.as_f64().map_or(Property::Null, Property::Number),
            Json::String(text) if UNKNOWNS.contains(&text.as_str()) => Property::Unknown,
            Json::String(text) => Property::String(text.into()),
            Json::Array(items) => Property::Array(items.into_iter().map(Property::from).collect()),
            Json::Object(mut members) if members.get(SIGNATURE).is_some_and(|kind| kind == SECRET) => {
                Property::from(members.remove("value").unwrap_or_default()).secret()
            }
            Json::Object(members) => members.into_iter().map(|(key, member)| (key, member.into())).collect(),
        }
    }
}

impl<K: Into<String>> FromIterator<(K, Property)> for Property {
    fn from_iter<I: IntoIterator<Item = (K, Property)>>(members: I) -> Self {
        Property::Object(members.into_iter().map(|(key, member)| (key.into(), member)).collect())
    }
}
