//! Whether the new object of a replacement can be made while the old one exists.
//!
//! Providers are written for Terraform, which deletes first. So that is the order wherever the two may be one object
//! or may collide, and a doubt costs only the gap that Terraform has too.

use causeway_shim::{Object, Path, Step, Value};
use ipnet::IpNet;

use super::{
    evidence::{Footprint, Input, Values},
    leaf::FootprintType,
};
use crate::values::scalar_text;

/// A change that replaces an object, or that an option may turn into a replacement.
pub(crate) struct Replacement<'a> {
    pub(crate) prior: &'a Object,
    pub(crate) config: &'a Value,
    /// What the provider planned from `prior` and `config`.
    pub(crate) planned: &'a Value,
    pub(crate) replace_paths: &'a [Path],
    /// The input for which the new object would be given another generated name.
    pub(crate) renamed: Option<&'a str>,
}

/// Why the old object must go first. Inputs go by their dotted Terraform paths.
#[derive(Debug, PartialEq)]
pub(crate) enum Collision {
    /// The provider plans the old ID or identity for the new object.
    Planned,
    /// The ID or identity is made of these inputs, which stay the same at least in part.
    Keys(Vec<String>),
    Name(String),
    /// The new object would join the same things.
    Link,
    /// This input stays, and only one object can have it.
    Exclusive(String),
}

impl Replacement<'_> {
    pub(crate) fn collision(&self, kind: FootprintType) -> Option<Collision> {
        let sides = Sides {
            replacement: self,
            old: Footprint::of(kind, &self.prior.value, &self.prior.identity),
            new: Footprint::of(kind, self.planned, &Value::Null),
            given: Footprint::of(kind, self.config, &Value::Null),
        };
        sides.same_object().or_else(|| sides.exclusive())
    }
}

struct Sides<'a> {
    replacement: &'a Replacement<'a>,
    old: Footprint,
    new: Footprint,
    /// The config, which tells the user's inputs from those that the provider fills in.
    given: Footprint,
}

impl Sides<'_> {
    fn same_object(&self) -> Option<Collision> {
        let stays = |(path, input): (&String, &Input)| !self.changes(path, input);
        let stays_joined = || {
            let mut telling = self
                .old
                .inputs
                .iter()
                .filter(|(_, input)| input.tells_links_apart() && !input.is_name);
            telling.all(stays)
        };
        if self.old.words().has_idle_name() && stays_joined() {
            return Some(Collision::Link);
        }
        if self.old.keys().any(|(path, _)| self.is_given(path)) {
            let keys = self.old.keys().map(|(path, _)| path.clone());
            return self.old.keys().all(stays).then(|| Collision::Keys(keys.collect()));
        }
        if let Some((name, _)) = self.old.names().next() {
            return self.old.names().all(stays).then(|| Collision::Name(name.clone()));
        }
        let is_generated = self.old.is_made_of_inputs();
        (self.old.is_link && !is_generated && stays_joined()).then_some(Collision::Link)
    }

    fn exclusive(&self) -> Option<Collision> {
        let words = self.old.words();
        let given = || self.old.inputs.iter().filter(|(path, _)| self.is_given(path));
        let has_moved = given().any(|(path, input)| input.is_reference && self.changes(path, input));
        // A gateway or a volume is attached to one thing at a time. What many share has a name or an ARN instead.
        let ids = given().filter(|(path, _)| path.ends_with("_id")).count();
        let is_attached = |path: &str| words.noun() == "attachment" && ids > 1 && path.ends_with("_id");
        let is_taken = |(path, input): &(&String, &Input)| {
            // An address is free again in another network.
            let is_exclusive = words.is_exclusive(path) && (input.is_reference || !has_moved);
            (is_exclusive || is_attached(path)) && (!self.changes(path, input) || self.ranges_overlap(path))
        };
        given()
            .find(is_taken)
            .map(|(path, _)| Collision::Exclusive(path.clone()))
    }

    /// Whether the input is a range of addresses, and the new one has some of the old one's.
    fn ranges_overlap(&self, path: &str) -> bool {
        let ranges = |object: &Value| -> Vec<IpNet> {
            let value = object.get(path);
            let texts = std::iter::once(value).chain(value.elements()).filter_map(scalar_text);
            texts.filter_map(|text| text.parse().ok()).collect()
        };
        let (old, new) = (ranges(&self.replacement.prior.value), ranges(self.replacement.planned));
        old.iter()
            .any(|old| new.iter().any(|new| old.contains(new) || new.contains(old)))
    }

    fn is_given(&self, path: &str) -> bool {
        self.given.inputs.contains_key(path)
    }

    /// Whether the new object differs at an input in a way that makes it another object.
    fn changes(&self, path: &str, input: &Input) -> bool {
        let root = path.split('.').next().unwrap_or(path);
        if self.replacement.renamed == Some(path) || (input.is_name && !self.is_given(path)) {
            return true;
        }
        // What the provider can change in place does not say which object this is.
        let is_here = |path: &Path| matches!(path.first(), Some(Step::Attribute(name)) if name == root);
        let forces = self.replacement.replace_paths.iter().any(is_here);
        // The provider fills in the same again, such as a default namespace beside a name that changes.
        let is_unknown = self
            .new
            .inputs
            .get(path)
            .is_some_and(|new| new.values == Values::Unknown);
        let is_refilled = is_unknown && !self.is_given(path) && root != path;
        (forces || input.is_name) && !is_refilled && !self.new.shares(path, input)
    }
}
