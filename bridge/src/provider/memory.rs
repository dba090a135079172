//! What one request leaves for a later one, mostly on the same URN, since the engine passes nothing along.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use causeway_proto::pulumi::list_response::Result as Listed;
use causeway_shim::Object;

use super::identity::Likeness;
use crate::{convert::Digits, path::PropertyPath, property::Property};

#[derive(Default)]
pub(super) struct Memory {
    /// An object's long numbers, for the inputs of its replacement.
    pub(super) digits: HashMap<String, Digits>,
    /// Whether a refresh found any change. The engine's next Diff only asks what to show as drift.
    pub(super) refreshed: HashMap<String, bool>,
    /// The objects that were diffed and not deleted: a create for such a URN is a replacement.
    pub(super) existing: HashSet<Digest>,
    /// The objects whose generated names a replacement would not inherit.
    pub(super) renamed_if_replaced: HashSet<Digest>,
    /// Replacements whose old objects are yet to be deleted.
    pub(super) successors: HashMap<String, Object>,
    /// What an import found. The engine deletes what the URN stood for before, if that was imported by another text.
    pub(super) imported: HashMap<Digest, Likeness>,
    /// The write-only inputs that Check took out.
    pub(super) write_only: HashMap<String, BTreeMap<PropertyPath, Property>>,
    /// By continuation token, what a List has yet to give.
    pub(super) pages: HashMap<String, std::vec::IntoIter<Listed>>,
    pub(super) pages_made: u64,
}

/// Stands for a URN where there is one for every resource of the run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Digest(u64);

impl Digest {
    pub(super) fn of(text: &str) -> Digest {
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        Digest(hasher.finish())
    }
}
