//! Where a value stands among an object's inputs, and what the configuration has there.

use super::sources::Wanted;
use crate::{migrate::configuration::Trace, pulumi::Property, shape::Shape};

#[derive(Clone)]
pub(crate) struct Spot<'s> {
    /// The instance that has it.
    pub(crate) owner: Option<usize>,
    /// What gives its secrets their names, with `names`.
    pub(crate) label: &'s str,
    /// The Terraform names and the keys on the way to it.
    pub(crate) names: Vec<String>,
    pub(crate) shape: &'s Shape,
    pub(crate) trace: Option<Trace>,
    pub(crate) is_secret: bool,
    /// Whether it is within a JSON document whose keys may be shown.
    pub(crate) is_in_document: bool,
}

impl<'s> Spot<'s> {
    /// The top of an object that is not secret as a whole.
    pub(crate) fn new(owner: Option<usize>, label: &'s str, shape: &'s Shape, trace: Option<Trace>) -> Spot<'s> {
        Spot {
            owner,
            label,
            names: Vec::new(),
            shape,
            trace,
            is_secret: false,
            is_in_document: false,
        }
    }

    /// What a secret here is named after: its variable, or else its place.
    pub(crate) fn words(&self) -> String {
        match (self.trace.as_ref().map(Trace::without_null), &self.names[..]) {
            (Some(Trace::Variable(name)), _) => name.to_string(),
            (_, [first, .., last]) => format!("{} {first} {last}", self.label),
            (_, names) => format!("{} {}", self.label, names.concat()),
        }
    }

    /// Whether the configuration spells out each key within `value`.
    pub(crate) fn writes_keys_of(&self, value: &Property) -> bool {
        let has_key = |trace: &Trace, key: &str| {
            trace.any(&mut |part| matches!(part, Trace::Object(all) if all.contains_key(key)))
        };
        let has_other_key = |object: &Property| {
            object
                .members()
                .any(|(key, _)| !self.trace.as_ref().is_some_and(|trace| has_key(trace, key)))
        };
        !value.any(&has_other_key)
    }

    pub(crate) fn member(&self, key: &str) -> Spot<'s> {
        let field = self.shape.flattened().by_property(key);
        let name = field.map_or(key, |field| &field.name);
        let within = |trace: &Trace| match self.shape {
            Shape::One(_) => trace.element(self.shape, 0, 1).member(name),
            Shape::Object(_) => trace.as_single().member(name),
            _ => trace.member(name),
        };
        Spot {
            names: [&self.names[..], &[name.to_owned()]].concat(),
            shape: self.shape.member(key),
            trace: self.trace.as_ref().map(within),
            ..*self
        }
    }

    pub(crate) fn item(&self, index: usize, count: usize) -> Spot<'s> {
        Spot {
            names: self.names.clone(),
            shape: self.shape.element(index),
            trace: self.trace.as_ref().map(|trace| trace.element(self.shape, index, count)),
            ..*self
        }
    }

    /// Somewhere within a text that a function has made.
    pub(crate) fn encoded(&self) -> Spot<'s> {
        let trace = self.trace.clone().map(|trace| Trace::Derived([trace].into()));
        Spot {
            names: self.names.clone(),
            shape: &Shape::Dynamic,
            trace,
            ..*self
        }
    }

    pub(crate) fn wanted(&self) -> Wanted<'_> {
        Wanted {
            owner: self.owner,
            names: &self.names,
            trace: self.trace.as_ref(),
        }
    }
}
