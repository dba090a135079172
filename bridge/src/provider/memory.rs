//! What one request leaves for a later one, mostly on the same URN, since the engine passes nothing along.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use causeway_proto::pulumi::list_response::Result as Listed;

use crate::{convert::Digits, path::PropertyPath, property::Property};

#[derive(Default)]
pub(super) struct Memory {
    /// An object's long numbers, for the inputs of its replacement.
    pub(super) digits: HashMap<String, Digits>,
    /// Whether a refresh found any change. The Diff that belongs to it only asks what to show as drift.
    pub(super) refreshed: HashMap<String, bool>,
    /// The write-only inputs that Check took out.
    pub(super) write_only: HashMap<String, BTreeMap<PropertyPath, Property>>,
    /// By its properties, the type that state with no record was written for, if that can be told.
    pub(super) earlier_types: HashMap<BTreeSet<String>, Option<String>>,
    /// By continuation token, what a List has yet to give.
    pub(super) pages: HashMap<String, std::vec::IntoIter<Listed>>,
    pub(super) pages_made: u64,
}
