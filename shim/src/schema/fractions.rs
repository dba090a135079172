//! A config with a fraction in each of some numbers. The protocol has only "number", but both of HashiCorp's SDKs
//! refuse a fraction for an integer, and quote it.

use std::collections::BTreeMap;

use super::{Block, Kind, Member, Nesting};
use crate::{
    error::Diagnostic,
    value::{Number, Type, Value},
};

/// The first fraction. Each further one is greater by one, so that a refusal names its place even within a set.
const FIRST: f64 = 70_000.5;

/// What SDKv2 says before a fraction that it refuses, and what the framework says after one. To be quoted is not
/// enough: so is a float that is out of range, or that lies in the same element of a set.
const BEFORE_FRACTION: &str = "must be a whole number, got ";
const AFTER_FRACTION: &str = " is not an integer";

/// An attribute that holds numbers, by itself or in a collection.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Place {
    pub(crate) names: Vec<String>,
    /// Whether config may set it.
    pub(crate) is_input: bool,
}

/// The fractions that a config is to have within one object, by name.
#[derive(Default)]
struct Wanted<'a> {
    fraction: Option<Number>,
    members: BTreeMap<&'a str, Wanted<'a>>,
}

impl Block {
    pub(crate) fn number_places(&self) -> Vec<Place> {
        let root = Place {
            names: Vec::new(),
            is_input: true,
        };
        let mut places = Vec::new();
        self.add_places(&root, &mut places);
        places
    }

    /// At any depth.
    pub(crate) fn count_members(&self) -> usize {
        let nested = self.members.values().filter_map(Member::nested);
        self.members.len() + nested.map(|it| it.body.count_members()).sum::<usize>()
    }

    fn add_places(&self, owner: &Place, places: &mut Vec<Place>) {
        for (name, member) in &self.members {
            let mut place = owner.child(name);
            place.is_input &= member.is_input();
            match &member.kind {
                Kind::Plain(ty) => add_places_of_type(ty, place, places),
                Kind::Nested(nested) => nested.body.add_places(&place, places),
            }
        }
    }

    /// A config that sets the `places`, and may well be invalid besides.
    pub(crate) fn with_fractions(&self, places: &[&Place]) -> Value {
        let mut all = Wanted::default();
        for (index, place) in places.iter().enumerate() {
            let names = place.names.iter();
            let wanted = names.fold(&mut all, |owner, name| owner.members.entry(name).or_default());
            wanted.fraction = Number::from_f64(FIRST + index as f64);
        }
        let value = |name: &str, member: &Member| match all.members.get(name) {
            Some(wanted) => member.with_fractions(wanted),
            // An unknown satisfies an attribute that needs another, and conflicts with none. Within a block it would
            // keep SDKv2 from looking at that block at all.
            None if member.is_input() && member.block().is_none() => Value::Unknown,
            None => member.empty_value(),
        };
        let members = self.members.iter();
        members.map(|(name, member)| (name, value(name, member))).collect()
    }
}

impl Place {
    fn child(&self, name: &str) -> Place {
        let mut child = self.clone();
        child.names.push(name.to_owned());
        child
    }
}

fn add_places_of_type(ty: &Type, place: Place, places: &mut Vec<Place>) {
    match ty {
        Type::Number => places.push(place),
        Type::List(element) | Type::Set(element) | Type::Map(element) => add_places_of_type(element, place, places),
        Type::Object(members) => {
            for (name, ty) in members {
                add_places_of_type(ty, place.child(name), places);
            }
        }
        _ => {}
    }
}

impl Member {
    fn is_input(&self) -> bool {
        self.usage.required || self.usage.optional
    }

    fn with_fractions(&self, wanted: &Wanted) -> Value {
        match &self.kind {
            Kind::Plain(ty) => of_type(ty, wanted),
            Kind::Nested(nested) => {
                let value = |name: &str, member: &Member| match wanted.members.get(name) {
                    Some(wanted) => member.with_fractions(wanted),
                    None => member.empty_value(),
                };
                let members = nested.body.members.iter();
                let object = members.map(|(name, member)| (name, value(name, member))).collect();
                match nested.nesting {
                    Nesting::Single | Nesting::Group => object,
                    Nesting::List => Value::List(vec![object]),
                    Nesting::Set => Value::Set(vec![object]),
                    Nesting::Map => Value::from_iter([("key", object)]),
                }
            }
        }
    }
}

fn of_type(ty: &Type, wanted: &Wanted) -> Value {
    match ty {
        Type::Number => wanted.fraction.clone().map_or(Value::Null, Value::Number),
        Type::List(element) => Value::List(vec![of_type(element, wanted)]),
        Type::Set(element) => Value::Set(vec![of_type(element, wanted)]),
        Type::Map(element) => Value::from_iter([("key", of_type(element, wanted))]),
        Type::Object(members) => {
            let value = |name: &str, ty| wanted.members.get(name).map_or(Value::Null, |it| of_type(ty, it));
            members.iter().map(|(name, ty)| (name, value(name, ty))).collect()
        }
        _ => Value::Null,
    }
}

/// The index of the place whose fraction `error` refuses for not being whole, if it does.
pub(crate) fn refused_place(error: &Diagnostic) -> Option<usize> {
    let text = error.to_string();
    let is_in_number = |letter: char| letter.is_ascii_digit() || letter == '.';
    let quoted = match text.split_once(BEFORE_FRACTION) {
        Some((_, rest)) => rest.split(|letter| !is_in_number(letter)).next(),
        None => {
            let (start, _) = text.split_once(AFTER_FRACTION)?;
            let start = start.trim_end_matches([')', '"', '>']);
            start.rsplit(|letter| !is_in_number(letter)).next()
        }
    };
    let index = quoted?.parse::<f64>().ok()? - FIRST;
    (index >= 0.0 && index.fract() == 0.0).then_some(index as usize)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::Path;

    #[test]
    fn only_a_refusal_for_not_being_whole_names_a_place() {
        for (summary, detail, place) in [
            ("Attribute must be a whole number, got 70000.5", "", Some(0)),
            (
                "Int64 Error",
                "Value %!s(*big.Float=70012.5) is not an integer.",
                Some(12),
            ),
            (
                "Conversion",
                "At s3[0].\n\nError: Value %!s(*big.Float=70003.5) is not an integer.",
                Some(3),
            ),
            ("expected ratio to be in the range (0 - 1), got 70001.5", "", None),
            (
                "Set",
                r#"<"ratio": 70000.5>: Value tftypes.Number<"70001.5"> is not an integer."#,
                Some(1),
            ),
            ("Attribute must be a whole number, got 2.5", "", None),
        ] {
            let error = Diagnostic {
                summary: summary.into(),
                detail: detail.into(),
                path: Path::default(),
            };
            assert_eq!(refused_place(&error), place, "{error}");
        }
    }
}
