//! Which of the properties that a resource holds a new release has renamed, retyped or removed.
//!
//! The stored values tell what the old release had, so that release need not be at hand.

use std::{collections::BTreeSet, fmt};

use serde::Serialize;

use crate::{
    go_bridge::{singular, snake_case},
    pulumi::Property,
    shape::{Field, Shape},
    values::{is_blank, literal},
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct PropertyChange {
    /// Its path, with `*` for any index or key.
    pub(crate) property: String,
    /// Whether the program sets it. Otherwise it is an output, which the program may read.
    pub(crate) input: bool,
    #[serde(flatten)]
    pub(crate) change: ReleaseChange,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "change", rename_all = "lowercase")]
pub(crate) enum ReleaseChange {
    Renamed {
        to: String,
    },
    Retyped {
        from: &'static str,
        to: &'static str,
    },
    /// For an input, this may be an output still.
    Gone,
}

impl fmt::Display for ReleaseChange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            ReleaseChange::Renamed { to } => write!(f, "renamed to {to}"),
            ReleaseChange::Retyped { from, to } => write!(f, "retyped from {from} to {to}"),
            ReleaseChange::Gone => f.write_str("gone"),
        }
    }
}

/// One place in a resource: as it was given, as it was stored, and as the new release has upgraded it.
#[derive(Clone, Copy)]
pub(crate) struct OldValues<'a> {
    pub(crate) input: &'a Property,
    pub(crate) output: &'a Property,
    pub(crate) upgraded: &'a Property,
}

impl<'a> OldValues<'a> {
    fn map(self, part: impl Fn(&'a Property) -> &'a Property) -> OldValues<'a> {
        OldValues {
            input: part(self.input),
            output: part(self.output),
            upgraded: part(self.upgraded),
        }
    }

    /// An input may be in another form than its type's, as a number in a string is.
    fn old(self) -> &'a Property {
        if self.output.is_null() { self.input } else { self.output }
    }
}

/// The changes to the inputs that are set, and to the outputs that are not blank, under the new `shape`.
pub(crate) fn property_changes(values: OldValues, shape: &Shape) -> BTreeSet<PropertyChange> {
    let mut found = BTreeSet::new();
    compare(values, shape, "", &mut found);
    found
}

fn compare(values: OldValues, shape: &Shape, path: &str, found: &mut BTreeSet<PropertyChange>) {
    let shape = shape.flattened();
    let note = |property: &str, of: OldValues, change| PropertyChange {
        property: property.to_owned(),
        input: !of.input.is_null(),
        change,
    };
    let is_plain = !matches!(values.old().revealed(), Property::Null | Property::Special(_));
    // A long number is stored as a string of its digits, before the upgrade and after it.
    let is_spelt_out = matches!(shape, Shape::Number) && values.upgraded.as_str().is_some();
    match kind(shape) {
        Some(to) if is_plain && !is_spelt_out && to != values.old().kind() => {
            found.insert(note(
                path,
                values,
                ReleaseChange::Retyped {
                    from: values.old().kind(),
                    to,
                },
            ));
            return;
        }
        Some(_) => {}
        None => return,
    }
    for at in 0..values.old().items().len() {
        compare(
            values.map(|all| all.item(at)),
            shape.element(at),
            &format!("{path}[*]"),
            found,
        );
    }
    let keys: BTreeSet<_> = values
        .input
        .members()
        .chain(values.output.members())
        .map(|(key, _)| key)
        .collect();
    for key in keys
        .into_iter()
        .filter(|key| !path.is_empty() || !(key.starts_with("__") || *key == "id"))
    {
        let member = values.map(|all| all.get(key));
        if let Shape::Map(element) = shape {
            compare(member, element, &format!("{path}[*]"), found);
        } else if !member.input.is_null() || !is_blank(&literal(member.output)) {
            let path = if path.is_empty() {
                key.to_owned()
            } else {
                format!("{path}.{key}")
            };
            match shape
                .by_property(key)
                .filter(|field| field.is_input() || member.input.is_null())
            {
                Some(field) => compare(member, &field.shape, &path, found),
                None => {
                    let renamed = successor(key, values, shape).map(|it| ReleaseChange::Renamed {
                        to: it.property.clone(),
                    });
                    found.insert(note(&path, member, renamed.unwrap_or(ReleaseChange::Gone)));
                }
            }
        }
    }
}

/// The property that has taken the place of `key`: the same attribute, which has gained or lost a plural, or the only
/// one that the upgrade has given its value.
fn successor<'a>(key: &str, owner: OldValues, shape: &'a Shape) -> Option<&'a Field> {
    let name = snake_case(key);
    let same = shape
        .by_name(&name)
        .or_else(|| shape.by_name(&singular(&name)))
        .filter(|field| field.property != key);
    let spelt = |value: &Property| match value.revealed() {
        Property::Number(number) => number.to_string().as_str().into(),
        Property::Bool(flag) => flag.to_string().as_str().into(),
        _ => literal(value),
    };
    let old = spelt(owner.output.get(key));
    let is_new = |field: &&Field| owner.output.get(&field.property).is_null();
    let mut candidates = shape
        .fields()
        .iter()
        .filter(|field| is_new(field) && spelt(owner.upgraded.get(&field.property)) == old);
    same.filter(is_new).or_else(|| {
        candidates
            .next()
            .filter(|_| !is_blank(&old) && candidates.next().is_none())
    })
}

/// What a value of this shape is, in the words of [`Property::kind`]. A dynamic one may be anything.
fn kind(shape: &Shape) -> Option<&'static str> {
    match shape {
        Shape::String | Shape::Exact => Some("a string"),
        Shape::Number => Some("a number"),
        Shape::Bool => Some("a bool"),
        Shape::List(_) | Shape::Set(_) | Shape::Tuple(_) => Some("a list"),
        Shape::One(_) | Shape::Map(_) | Shape::Object(_) => Some("an object"),
        Shape::Dynamic | Shape::Cut => None,
    }
}

#[test]
fn a_string_where_a_number_is_due_is_a_retype_unless_it_stays_one() {
    use crate::testing::{property, shape};

    for (stored, upgraded, expected) in [
        ("5", "5", ""),
        (r#""5""#, "5", "retyped from a string to a number"),
        (r#""9007199254740993""#, r#""9007199254740993""#, ""),
    ] {
        let [output, upgraded] = &[stored, upgraded].map(|size| property(&format!(r#"{{"size": {size}}}"#)));
        let found = property_changes(
            OldValues {
                input: &Property::Null,
                output,
                upgraded,
            },
            &shape(r#"{"size": "number"}"#),
        );
        assert_eq!(
            found.iter().map(|it| it.change.to_string()).collect::<String>(),
            expected
        );
    }
}
