//! What one request leaves for a later one on the same URN, since the engine passes nothing along.

use std::{
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use causeway_shim::Object;

use crate::convert::Digits;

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
