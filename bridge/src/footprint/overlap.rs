//! Whether deleting one object may harm another. A wrong "yes" costs a few reads, and a wrong "no" an object.

use std::collections::BTreeSet;

use super::{Footprint, Input, Values, identities_agree};

/// How an object stands to one that is deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Relation {
    /// They may be one object, or share a part.
    Overlaps,
    /// It refers to the deleted one, and may go with it.
    Depends,
    Apart,
}

impl Footprint {
    /// How `other` stands to this object, which is deleted. `is_new` says whether this run has made `other`.
    pub(crate) fn relation(&self, other: &Footprint, is_new: bool) -> Relation {
        let overlaps = if self.words() == other.words() {
            self.overlaps(other)
        } else {
            self.is_same_under_another_type(other) || self.is_succeeded_by(other, is_new) || self.joins_same(other)
        };
        if overlaps {
            Relation::Overlaps
        } else if other.refers_to(self) {
            Relation::Depends
        } else {
            Relation::Apart
        }
    }

    /// Whether the two could be one object. A bucket's policy and its lifecycle have one ID, and cannot.
    pub(crate) fn could_be(&self, other: &Footprint) -> bool {
        self.words() == other.words() || self.is_same_under_another_type(other)
    }

    fn overlaps(&self, other: &Footprint) -> bool {
        let identities = identities_agree(&self.identity, &other.identity);
        if identities == Some(true) {
            return true;
        }
        let names_agree = self.names().all(|(path, name)| other.shares(path, name));
        let by_name = self.names().next().is_some();
        // Two regions may each have an object of one ID or name. A link's identity may be its made-up ID.
        if identities == Some(false) && (by_name || self.is_made_of_inputs() || !self.is_link) {
            return false;
        }
        let has_checksum = self.id.is_some_and(|id| id.is_checksum);
        if self.has_id_of(other) && (names_agree || !has_checksum) {
            return true;
        }
        // To revoke a grant on a thing also revokes those on its parts.
        if self.words().noun() == "grant" && self.is_made_of_inputs() {
            let is_target = |input: &Input| input.is_key && matches!(input.values, Values::Many(_));
            return self.agrees(other, |input| input.is_reference || is_target(input));
        }
        if self.is_made_of_inputs() {
            return self.keys().all(|(path, key)| other.shares(path, key))
                && other.keys().all(|(path, key)| self.shares(path, key));
        }
        if by_name {
            return names_agree && self.agrees(other, |input| input.is_reference);
        }
        self.is_singleton() || (self.is_link && self.agrees(other, Input::tells_links_apart))
    }

    /// Whether the two share something at each input that both have and that `counts`.
    fn agrees(&self, other: &Footprint, counts: impl Fn(&Input) -> bool) -> bool {
        let is_known = |path: &str| {
            other
                .inputs
                .get(path)
                .is_some_and(|input| input.values != Values::Unknown)
        };
        let mut compared = self
            .inputs
            .iter()
            .filter(|(path, input)| counts(input) && is_known(path));
        compared.all(|(path, input)| other.shares(path, input))
    }

    fn has_id_of(&self, other: &Footprint) -> bool {
        self.id
            .zip(other.id)
            .is_some_and(|(own, theirs)| own.text == theirs.text && !own.is_time)
    }

    /// Providers keep a type under an old and a new name, and either can import the object.
    fn is_same_under_another_type(&self, other: &Footprint) -> bool {
        let is_own = |footprint: &Footprint| footprint.handles.iter().any(|handle| handle.is_unique);
        // Each type may count its IDs by itself.
        let is_alike = self.words().noun() == other.words().noun()
            || (self.arn.is_some() && self.arn == other.arn)
            || self.names().any(|(path, name)| other.shares(path, name));
        self.has_id_of(other) && is_own(self) && is_own(other) && is_alike
    }

    /// Whether `other` is the same sort of thing in the same place, as a sensitive file at a plain one's path is.
    fn is_succeeded_by(&self, other: &Footprint, is_new: bool) -> bool {
        let locates = |input: &Input| input.is_key || input.is_name || input.is_reference;
        let is_shared = |(path, input): (&String, &Input)| {
            // Many that have long stood side by side have one parent.
            let counts = if is_new { locates(input) } else { input.is_name };
            counts && path != "region" && other.inputs.contains_key(path) && other.shares(path, input)
        };
        self.words().noun() == other.words().noun() && self.inputs.iter().any(is_shared) && self.agrees(other, locates)
    }

    /// Whether two links join two of the same things, as a group's list of members and a user's list of groups may.
    fn joins_same(&self, other: &Footprint) -> bool {
        let joined = |link: &Footprint| -> BTreeSet<_> {
            let references = link
                .inputs
                .iter()
                .filter(|(path, input)| input.is_reference && *path != "region");
            references.flat_map(|(_, input)| input.values.texts()).collect()
        };
        self.is_link && other.is_link && joined(self).intersection(&joined(other)).count() > 1
    }

    fn refers_to(&self, parent: &Footprint) -> bool {
        let noun = parent.words().noun();
        let holds = |(path, input): (&String, &Input)| {
            let mut handles = parent
                .handles
                .iter()
                .filter(|handle| handle.is_unique || path.contains(noun));
            !input.is_name && handles.any(|handle| input.values.texts().any(|text| text == handle.text))
        };
        self.inputs.iter().any(holds)
    }
}
