//! One object: as a run holds it, and as it is kept between runs.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use bytes::Bytes;

use crate::value::{Key, Number, Type, Value};

/// An object under the provider's current schema.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Object {
    /// Its attributes.
    pub value: Value,
    /// What the provider keeps with it. Treat it as a secret.
    pub private: Bytes,
    /// What names it in the remote system, or null.
    pub identity: Value,
}

impl Object {
    /// An object with no private bytes and no identity.
    pub fn new(value: Value) -> Object {
        Object {
            value,
            ..Object::default()
        }
    }
}

/// An object as core stores it, under whichever schema the provider had then.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stored {
    /// Its attributes.
    pub state: RawState,
    /// The version of the schema that they follow.
    pub version: i64,
    /// What the provider keeps with it. Treat it as a secret.
    pub private: Bytes,
    /// Its identity, if the provider gave it one.
    pub identity: Option<StoredIdentity>,
}

/// An identity as core stores it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredIdentity {
    /// The value whose JSON was stored.
    pub value: Value,
    /// The version of the identity schema that it follows.
    pub version: i64,
}

impl Stored {
    /// Puts the parts of a stored object together. It has no identity.
    pub fn new(state: RawState, version: i64, private: impl Into<Bytes>) -> Stored {
        Stored {
            state,
            version,
            private: private.into(),
            identity: None,
        }
    }
}

/// Stored attributes, which only the provider can interpret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RawState {
    /// The value whose JSON was stored. It need not fit any schema: [`json::parse`](crate::json::parse) gives one.
    Json(Value),
    /// The dotted keys of Terraform 0.11 and before.
    Flatmap(BTreeMap<String, String>),
}

/// Drops the attributes that `ty` no longer has. A provider may remove one without raising its schema version.
pub(crate) fn strip_removed(raw: &mut Value, ty: &Type) {
    if let (Value::Object(members), Type::Object(attributes)) = (&mut *raw, ty) {
        members.retain(|name, _| attributes.contains_key(name));
    }
    if !matches!(ty, Type::Dynamic | Type::Tuple(_)) {
        // The elements stay in their stored order, even if that is no longer a set's.
        if let Value::Set(elements) = raw {
            *raw = Value::List(std::mem::take(elements));
        }
        raw.edit(|key, child| ty.child(key).map_or((), |ty| strip_removed(child, ty)));
    }
}

/// Puts back the digits that an upgrade merely rounded away: SDKv2 reads all state through doubles.
pub(crate) fn restore_digits(upgraded: &mut Value, raw: &Value) {
    let mut at_risk = HashSet::new();
    leaves(raw, 0, &mut |_, leaf| match leaf {
        Value::Number(number) if !number.fits_f64() => _ = at_risk.insert(number.to_f64().to_bits()),
        _ => {}
    });
    if !at_risk.is_empty() {
        restore(upgraded, raw, &at_risk);
    }
}

fn restore(upgraded: &mut Value, raw: &Value, at_risk: &HashSet<u64>) {
    match (upgraded, raw.inner()) {
        (Value::Number(theirs), Value::Number(ours)) => {
            let double = ours.to_f64();
            if [Number::from_f64(double), Number::from_f64_bits(double)].contains(&Some(theirs.clone())) {
                *theirs = ours.clone();
            }
        }
        (Value::Dynamic(_, inner), parsed) => {
            restore(
                inner,
                if let Value::Dynamic(..) = raw {
                    parsed
                } else {
                    parsed.get("value")
                },
                at_risk,
            );
        }
        (set @ Value::Set(_), raw) => {
            // An element's partner is the only one with all the same leaves or, since an upgrader may have changed
            // others, the only one with the same numbers at risk.
            let tests: [&dyn Fn(&Value) -> bool; 2] = [
                &|leaf| !leaf.is_null(),
                &|leaf| matches!(leaf, Value::Number(number) if at_risk.contains(&number.to_f64().to_bits())),
            ];
            let indexes = tests.map(|counts| {
                let mut index = HashMap::new();
                for element in raw.elements() {
                    index
                        .entry(digest(element, counts))
                        .and_modify(|many| *many = None)
                        .or_insert(Some(element));
                }
                (counts, index)
            });
            set.edit(|_, element| {
                let mut partners = indexes
                    .iter()
                    .filter_map(|(counts, index)| *index.get(&digest(element, counts))?);
                if let Some(partner) = partners.next() {
                    restore(element, partner, at_risk);
                }
            });
        }
        (other, raw) => other.edit(|key, child| raw.child(key).map_or((), |raw| restore(child, raw, at_risk))),
    }
}

/// A hash of the leaves that count, by the names that lead to them, with numbers rounded and in any order.
fn digest(value: &Value, counts: &dyn Fn(&Value) -> bool) -> u64 {
    let mut sum = 0_u64;
    leaves(value, 0, &mut |place, leaf| match leaf {
        _ if !counts(leaf) => {}
        Value::Number(number) => sum = sum.wrapping_add(hash((place, number.to_f64().to_bits()))),
        _ => sum = sum.wrapping_add(hash((place, leaf))),
    });
    sum
}

fn leaves(value: &Value, place: u64, visit: &mut impl FnMut(u64, &Value)) {
    match value.inner() {
        Value::List(_) | Value::Set(_) | Value::Object(_) => value.children().for_each(|(key, child)| {
            leaves(
                child,
                if let Key::Name(name) = key {
                    hash((place, name))
                } else {
                    place
                },
                visit,
            );
        }),
        leaf => visit(place, leaf),
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json;

    fn ty(text: &str) -> Type {
        Type::from_description(&json::parse(text).unwrap()).unwrap()
    }

    fn restored(raw: &str, upgraded: &str, of: &str) -> String {
        let mut upgraded = json::decode(upgraded, &ty(of)).unwrap();
        restore_digits(&mut upgraded, &json::parse(raw).unwrap());
        json::encode(&upgraded).unwrap()
    }

    #[test]
    fn only_a_rounding_is_undone() {
        let raw = "[2961068737224365485,2961068737224365485,2961068737224365485,7]";
        let upgraded = "[2961068737224365600,2961068737224365568,2961068737224365486,8]";
        let expected = "[2961068737224365485,2961068737224365485,2961068737224365486,8]";
        assert_eq!(restored(raw, upgraded, r#"["list","number"]"#), expected);
    }

    #[test]
    fn a_set_element_needs_a_unique_partner() {
        let set = r#"["set",["object",{"id":"number","k":"string"}]]"#;
        let raw = r#"[{"id":2961068737224365485,"k":"a"},{"id":2961068737224365486,"k":"b"}]"#;
        let rounded = r#"[{"id":2961068737224365600,"k":"a"},{"id":2961068737224365600,"k":"b"}]"#;
        assert_eq!(restored(raw, rounded, set), raw);
        let rewritten = r#"[{"id":2961068737224365600,"k":"A"},{"id":2961068737224365600,"k":"B"}]"#;
        assert_eq!(restored(raw, rewritten, set), rewritten);
        let alone = restored(
            r#"[{"id":9007199254740993}]"#,
            r#"[{"id":9007199254740992,"k":"new"}]"#,
            set,
        );
        assert_eq!(alone, r#"[{"id":9007199254740993,"k":"new"}]"#);
    }

    #[test]
    fn removed_attributes_go_at_any_depth_but_not_from_dynamic_values() {
        let mut raw = json::parse(r#"{"gone":1,"any":{"value":1,"type":"number"},"rule":[{"a":1,"gone":2}]}"#).unwrap();
        strip_removed(
            &mut raw,
            &ty(r#"["object",{"any":"dynamic","rule":["set",["object",{"a":"number"}]]}]"#),
        );
        assert_eq!(
            json::encode(&raw).unwrap(),
            r#"{"any":{"type":"number","value":1},"rule":[{"a":1}]}"#
        );
    }
}
