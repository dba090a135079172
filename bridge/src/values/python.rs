//! Python's spelling of settings. Its SDK sends a provider's settings as JSON text, and translates no key of a
//! dictionary on the way.

use std::collections::BTreeMap;

use crate::{
    error::Fault,
    pulumi::{Property, PropertyPath, Segment},
    shape::{Field, Shape},
};

/// The keywords of Python 2 and 3, after which Pulumi's generator puts an underscore.
const KEYWORDS: &str = "and as assert async await break class continue def del elif else except exec finally for from \
                        global if import in is lambda nonlocal not or pass print raise return try while with yield";

/// The field that `key` names, in Pulumi's spelling or else in Python's.
pub(crate) fn setting_named<'a>(shape: &'a Shape, key: &str) -> Option<&'a Field> {
    shape
        .by_property(key)
        .or_else(|| shape.fields().iter().find(|field| python_name(&field.property) == key))
}

/// Gives each property of some settings its Pulumi name. The keys of maps and of dynamic values are the user's own.
#[derive(Default)]
pub(crate) struct Respeller {
    path: PropertyPath,
    /// The properties that were given in both spellings.
    pub(crate) faults: Vec<Fault>,
}

impl Respeller {
    pub(crate) fn respell(&mut self, value: &Property, shape: &Shape) -> Property {
        match (value, shape.flattened()) {
            (Property::Secret(held), _) => self.respell(held, shape).secret(),
            (Property::Array(items), shape @ (Shape::List(_) | Shape::Set(_) | Shape::Tuple(_))) => {
                let item = |(index, item)| self.under(Segment::Index(index), item, shape.element(index));
                Property::Array(items.iter().enumerate().map(item).collect())
            }
            (Property::Object(_), Shape::Map(element)) => value
                .members()
                .map(|(key, member)| (key, self.under(key.into(), member, element)))
                .collect(),
            (Property::Object(_), shape @ Shape::Object(_)) => self.object(value, shape),
            _ => value.clone(),
        }
    }

    fn object(&mut self, object: &Property, shape: &Shape) -> Property {
        let mut members = BTreeMap::new();
        for (key, member) in object.members() {
            let Some(Field { property, shape, .. }) = setting_named(shape, key) else {
                members.insert(key.to_owned(), member.clone());
                continue;
            };
            if member.is_null() {
                continue;
            }
            let member = self.under(key.into(), member, shape);
            if members.insert(property.clone(), member).is_some() {
                let mut path = self.path.clone();
                path.0.push(property.as_str().into());
                let reason = format!(
                    "it is given twice, also as `{}`; remove one of the two",
                    python_name(property)
                );
                self.faults.push(Fault::at(&path, reason));
            }
        }
        Property::Object(members)
    }

    fn under(&mut self, segment: Segment, value: &Property, shape: &Shape) -> Property {
        self.path.0.push(segment);
        let respelt = self.respell(value, shape);
        self.path.0.pop();
        respelt
    }
}

/// What a generated Python SDK calls a property.
fn python_name(property: &str) -> String {
    // The generator's one exception among properties.
    if property == "openXJsonSerDe" {
        return "open_x_json_ser_de".to_owned();
    }
    let letters: Vec<_> = property
        .chars()
        .map(|letter| if letter.is_alphanumeric() { letter } else { '_' })
        .collect();
    let mut name = String::new();
    for (at, letter) in letters.iter().enumerate() {
        let starts_word = match at.checked_sub(1).map(|before| letters[before]) {
            // No name starts with a digit.
            None => letter.is_numeric(),
            Some(_) if !letter.is_uppercase() => false,
            Some(before) if !before.is_uppercase() => true,
            // The last capital of an acronym starts the next word, unless a digit or a plural's `s` follows.
            Some(_) => letters
                .get(at + 1)
                .is_some_and(|next| !next.is_uppercase() && !next.is_numeric() && *next != 's'),
        };
        if starts_word {
            name.push('_');
        }
        name.extend(letter.to_lowercase());
    }
    if KEYWORDS.split(' ').any(|keyword| keyword == name) {
        name.push('_');
    }
    name
}

#[test]
fn names_are_those_of_pulumis_generator() {
    for (property, expected) in [
        ("keyPrefixes", "key_prefixes"),
        ("lambda", "lambda_"),
        ("s3UsePathStyle", "s3_use_path_style"),
        ("ipv6", "ipv6"),
        ("SHA256Hash", "sha256_hash"),
        ("podCIDRSet", "pod_cidr_set"),
        ("podIPs", "pod_ips"),
        ("openXJsonSerDe", "open_x_json_ser_de"),
        ("3dModel", "_3d_model"),
    ] {
        assert_eq!(python_name(property), expected);
    }
}
