//! The one rule for whether two states name the same object.
//!
//! It goes by what the provider says. Where that is nothing, each caller has its own further evidence. A
//! caller with many objects narrows them down first: an import by their IDs, and discovery by their required members.

use causeway_shim::Value;

use crate::values::{members, scalar_text};

/// The Pulumi ID of an object that has none. It never reaches the provider.
pub(crate) const MISSING_ID: &str = "missing ID";

/// IDs that providers give to every object of a type.
const CONSTANT_IDS: [&str; 4] = ["none", "static", "-", MISSING_ID];

/// What names an object.
#[derive(Clone, Debug)]
pub(crate) struct ObjectName {
    /// There is none if every object of the type has the same.
    pub(crate) id: Option<String>,
    pub(crate) identity: Value,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SameObject {
    Yes,
    No,
    /// One of the two has neither an ID nor an identity that the other has too.
    Unknown,
}

impl ObjectName {
    pub(crate) fn new(id: Option<String>, identity: Value) -> ObjectName {
        ObjectName {
            id: id.filter(|id| !CONSTANT_IDS.contains(&id.as_str())),
            identity,
        }
    }

    pub(crate) fn of(object: &Value, identity: &Value) -> ObjectName {
        ObjectName::new(scalar_text(object.get("id")), identity.clone())
    }

    /// The identity decides where both have one, since two regions may each have an object of one ID.
    pub(crate) fn compare(&self, other: &ObjectName) -> SameObject {
        match (compare_identities(&self.identity, &other.identity), &self.id, &other.id) {
            (SameObject::Unknown, Some(own), Some(theirs)) if own == theirs => SameObject::Yes,
            (SameObject::Unknown, Some(_), Some(_)) => SameObject::No,
            (by_identity, ..) => by_identity,
        }
    }
}

pub(crate) fn compare_identities(a: &Value, b: &Value) -> SameObject {
    // A release, a setting or a query may leave out a member, such as the account, that another gives.
    let pairs = members(a).map(|(name, own)| (own, b.get(name)));
    let is_given = |member: &Value| !member.is_null() && *member != "".into();
    let shared: Vec<_> = pairs.filter(|(own, other)| is_given(own) && is_given(other)).collect();
    if shared.is_empty() || !a.is_wholly_known() || !b.is_wholly_known() {
        SameObject::Unknown
    } else if shared.iter().all(|(own, other)| own == other) {
        SameObject::Yes
    } else {
        SameObject::No
    }
}

#[test]
fn the_identity_decides_and_then_the_id() {
    use SameObject::{No, Unknown, Yes};
    let name =
        |(id, identity): (&str, &str)| ObjectName::new(Some(id.into()), causeway_shim::json::parse(identity).unwrap());
    let north = r#"{"name": "a", "region": "north"}"#;
    for (a, b, expected) in [
        (("a", "null"), ("a", "null"), Yes),
        (("a", "null"), ("b", "null"), No),
        (("a", north), ("a", r#"{"name": "a", "region": "south"}"#), No),
        (("a", north), ("made-up", north), Yes),
        (("a", north), ("b", r#"{"name": "a", "region": null}"#), Yes),
        (("a", north), ("b", r#"{"name": "a", "region": ""}"#), Yes),
        (
            ("a", r#"{"name": "a", "index": 0}"#),
            ("a", r#"{"name": "a", "index": 1}"#),
            No,
        ),
        (("a", north), ("a", "null"), Yes),
        (("none", "null"), ("none", "null"), Unknown),
        (("a", "null"), (MISSING_ID, north), Unknown),
    ] {
        assert_eq!(name(a).compare(&name(b)), expected, "{a:?} and {b:?}");
        assert_eq!(name(b).compare(&name(a)), expected, "{b:?} and {a:?}");
    }
}
