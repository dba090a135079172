//! Whether deleting one object may harm another. A wrong "yes" costs a few reads, and a wrong "no" an object.

use std::collections::BTreeSet;

use super::evidence::{Footprint, Input, Values};
use crate::state::{SameObject, compare_identities};

/// How an object stands to one that is deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Relation {
    /// They may be one object, or share a part.
    Overlaps,
    /// It refers to the deleted one, and may go with it.
    Depends,
    Apart,
}

/// How `other` stands to an object that is deleted. `is_new` says whether this run has made `other`.
pub(crate) fn relation_to(deleted: &Footprint, other: &Footprint, is_new: bool) -> Relation {
    let overlaps = if deleted.words() == other.words() {
        overlaps(deleted, other)
    } else {
        is_same_under_another_type(deleted, other)
            || is_succeeded_by(deleted, other, is_new)
            || joins_same(deleted, other)
    };
    if overlaps {
        Relation::Overlaps
    } else if refers_to(other, deleted) {
        Relation::Depends
    } else {
        Relation::Apart
    }
}

/// Whether the two could be one object. A bucket's policy and its lifecycle have one ID, and cannot.
pub(crate) fn could_be_same(deleted: &Footprint, other: &Footprint) -> bool {
    deleted.words() == other.words() || is_same_under_another_type(deleted, other)
}

fn overlaps(deleted: &Footprint, other: &Footprint) -> bool {
    let identities = compare_identities(&deleted.identity, &other.identity);
    if identities == SameObject::Yes {
        return true;
    }
    let names_agree = deleted.names().all(|(path, name)| other.shares(path, name));
    let by_name = deleted.names().next().is_some();
    // Two regions may each have an object of one ID or name. A link's identity may be its made-up ID.
    if identities == SameObject::No && (by_name || deleted.is_made_of_inputs() || !deleted.is_link) {
        return false;
    }
    let has_checksum = deleted.id.is_some_and(|id| id.is_checksum);
    if has_id_of(deleted, other) && (names_agree || !has_checksum) {
        return true;
    }
    // To revoke a grant on a thing also revokes those on its parts.
    if deleted.words().noun() == "grant" && deleted.is_made_of_inputs() {
        let is_target = |input: &Input| input.is_key && matches!(input.values, Values::Many(_));
        return agrees(deleted, other, |input| input.is_reference || is_target(input));
    }
    if deleted.is_made_of_inputs() {
        return deleted.keys().all(|(path, key)| other.shares(path, key))
            && other.keys().all(|(path, key)| deleted.shares(path, key));
    }
    if by_name {
        return names_agree && agrees(deleted, other, |input| input.is_reference);
    }
    deleted.is_singleton() || (deleted.is_link && agrees(deleted, other, Input::tells_links_apart))
}

/// Whether the two share something at each input that both have and that `counts`.
fn agrees(deleted: &Footprint, other: &Footprint, counts: impl Fn(&Input) -> bool) -> bool {
    let is_known = |path: &str| {
        other
            .inputs
            .get(path)
            .is_some_and(|input| input.values != Values::Unknown)
    };
    let mut compared = deleted
        .inputs
        .iter()
        .filter(|(path, input)| counts(input) && is_known(path));
    compared.all(|(path, input)| other.shares(path, input))
}

fn has_id_of(deleted: &Footprint, other: &Footprint) -> bool {
    deleted
        .id
        .zip(other.id)
        .is_some_and(|(own, theirs)| own.text == theirs.text && !own.is_time)
}

/// Providers keep a type under an old and a new name, and either can import the object.
fn is_same_under_another_type(deleted: &Footprint, other: &Footprint) -> bool {
    let is_own = |footprint: &Footprint| footprint.handles.iter().any(|handle| handle.is_unique);
    // Each type may count its IDs by itself.
    let is_alike = deleted.words().noun() == other.words().noun()
        || (deleted.arn.is_some() && deleted.arn == other.arn)
        || deleted.names().any(|(path, name)| other.shares(path, name));
    has_id_of(deleted, other) && is_own(deleted) && is_own(other) && is_alike
}

/// Whether `other` is the same sort of thing in the same place, as a sensitive file at a plain one's path is.
fn is_succeeded_by(deleted: &Footprint, other: &Footprint, is_new: bool) -> bool {
    let locates = |input: &Input| input.is_key || input.is_name || input.is_reference;
    let is_shared = |(path, input): (&String, &Input)| {
        // Many that have long stood side by side have one parent.
        let counts = if is_new { locates(input) } else { input.is_name };
        counts && path != "region" && other.inputs.contains_key(path) && other.shares(path, input)
    };
    deleted.words().noun() == other.words().noun()
        && deleted.inputs.iter().any(is_shared)
        && agrees(deleted, other, locates)
}

/// Whether two links join two of the same things, as a group's list of members and a user's list of groups may.
fn joins_same(deleted: &Footprint, other: &Footprint) -> bool {
    let joined = |link: &Footprint| -> BTreeSet<_> {
        let references = link
            .inputs
            .iter()
            .filter(|(path, input)| input.is_reference && *path != "region");
        references.flat_map(|(_, input)| input.values.texts()).collect()
    };
    deleted.is_link && other.is_link && joined(deleted).intersection(&joined(other)).count() > 1
}

fn refers_to(child: &Footprint, parent: &Footprint) -> bool {
    let noun = parent.words().noun();
    let holds = |(path, input): (&String, &Input)| {
        let mut handles = parent
            .handles
            .iter()
            .filter(|handle| handle.is_unique || path.contains(noun));
        !input.is_name && handles.any(|handle| input.values.texts().any(|text| text == handle.text))
    };
    child.inputs.iter().any(holds)
}
