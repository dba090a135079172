//! Whether deleting one object may harm another. A wrong "yes" costs a few reads, and a wrong "no" an object.

use super::{Footprint, Input, Values, identities_agree, words::TypeWords};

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
        let overlaps = if self.type_name == other.type_name {
            self.overlaps(other)
        } else {
            self.is_same_under_another_type(other) || (is_new && self.is_succeeded_by(other))
        };
        if overlaps {
            Relation::Overlaps
        } else if other.refers_to(self) {
            Relation::Depends
        } else {
            Relation::Apart
        }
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
        if self.is_made_of_inputs() {
            return self.keys().all(|(path, key)| other.shares(path, key))
                && other.keys().all(|(path, key)| self.shares(path, key));
        }
        if by_name {
            return names_agree && self.agrees(other, |input| input.is_reference);
        }
        // With nothing to find it by, there is one such object in an account.
        let is_singleton = self.id.is_none() && self.is_bare;
        let could_differ =
            |input: &Input| input.is_reference || input.is_telling || matches!(input.values, Values::Many(_));
        is_singleton || (self.is_link && self.agrees(other, could_differ))
    }

    /// Whether the two share something at each input that both have and that `counts`.
    fn agrees(&self, other: &Footprint, counts: impl Fn(&Input) -> bool) -> bool {
        let is_known = |path: &str| other.inputs.get(path).is_some_and(|input| input.values != Values::Unknown);
        let mut compared = self.inputs.iter().filter(|(path, input)| counts(input) && is_known(path));
        compared.all(|(path, input)| other.shares(path, input))
    }

    fn has_id_of(&self, other: &Footprint) -> bool {
        self.id.zip(other.id).is_some_and(|(own, theirs)| own.text == theirs.text && !own.is_time)
    }

    /// Providers keep a type under an old and a new name, and either can import the object.
    fn is_same_under_another_type(&self, other: &Footprint) -> bool {
        let is_own = |footprint: &Footprint| footprint.handles.iter().any(|handle| handle.is_unique);
        self.has_id_of(other) && is_own(self) && is_own(other)
    }

    /// Whether `other` is the same sort of thing in the same place, as a sensitive file at a plain one's path is.
    fn is_succeeded_by(&self, other: &Footprint) -> bool {
        let locates = |input: &Input| input.is_key || input.is_name || input.is_reference;
        let is_shared = |(path, input): (&String, &Input)| {
            locates(input) && path != "region" && other.inputs.contains_key(path) && other.shares(path, input)
        };
        TypeWords::of(&self.type_name).noun() == TypeWords::of(&other.type_name).noun()
            && self.inputs.iter().any(is_shared)
            && self.agrees(other, locates)
    }

    fn refers_to(&self, parent: &Footprint) -> bool {
        let noun = TypeWords::of(&parent.type_name).noun();
        let holds = |(path, input): (&String, &Input)| {
            let mut handles = parent.handles.iter().filter(|handle| handle.is_unique || path.contains(noun));
            !input.is_name && handles.any(|handle| input.values.texts().any(|text| text == handle.text))
        };
        self.inputs.iter().any(holds)
    }
}
