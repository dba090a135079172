//! What this run has told us of each resource so far, and which deletes are under way.
//!
//! The engine never says why it calls. It checks and diffs a resource that the program has, checks it a second time if
//! it is replaced, and deletes last of all, unless the old object must go first.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use causeway_shim::{Plan, Value};
use prost::bytes::Bytes;
use tokio::sync::watch;

use crate::footprint::{Footprint, Relation};

#[derive(Default)]
pub(super) struct Ledger {
    entries: HashMap<String, Entry>,
    /// A destroy checks nothing, and wants the objects gone even if its program reads them.
    has_checked: bool,
    deletes: Vec<Work>,
    creates: Vec<Work>,
}

#[derive(Default)]
struct Entry {
    stage: Stage,
    /// An import or a `get` found the object in this run.
    is_found: bool,
    /// The engine is replacing an object that the resource has.
    is_replaced: bool,
    /// A read did not find the stored object.
    is_gone: bool,
    name: Name,
    /// Why the old object would go first, to be said if the engine does replace it.
    order_note: Option<String>,
}

#[derive(Default)]
enum Stage {
    #[default]
    Unseen,
    /// Its inputs are checked, and a diff or a create follows.
    Checked,
    /// It was diffed with no check, to see whether it must be deleted ahead of something that it depends on.
    Probed,
    Live(Arc<Live>),
}

/// Where the value of an auto-named input comes from.
#[derive(Default)]
pub(super) enum Name {
    /// From the user, or there is none.
    #[default]
    Given,
    /// It is the old object's. A replacement gets another, unless the stack's names have nothing random in them.
    Inherited { is_renewed: bool },
    /// It is new. Check has had the provider plan with it, and the create need not do so again.
    Generated { first_plan: Option<Box<FirstPlan>> },
}

pub(super) struct FirstPlan {
    pub(super) config: Value,
    pub(super) plan: Plan,
}

/// A resource that the run leaves in the state, in the encoded form that the engine gave or got.
pub(super) struct Live {
    pub(super) urn: String,
    pub(super) id: String,
    pub(super) outputs: Bytes,
    /// There are none to apply again if the program only reads the object, or its create has failed.
    pub(super) inputs: Option<Bytes>,
    pub(super) ignore_changes: Vec<String>,
    pub(super) origin: Origin,
    /// Not worked out until something is deleted, which most runs never do.
    pub(super) footprint: OnceLock<Option<Footprint>>,
    /// Held by the one delete that watches over this object.
    pub(super) turn: Arc<tokio::sync::Mutex<()>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Origin {
    Stored,
    Created,
    Found,
}

/// A create or a delete. It has ended once the [`Underway`] that came with it is dropped.
struct Work {
    urn: String,
    footprint: Arc<Footprint>,
    ended: watch::Receiver<()>,
}

pub(super) struct Underway(#[expect(dead_code, reason = "dropping it is the signal")] watch::Sender<()>);

/// Something that is under way, to wait for.
pub(super) struct Pending(watch::Receiver<()>);

impl Ledger {
    /// The engine checks a resource. Returns what is to be said of the order, if this shows that it is replaced.
    pub(super) fn checked(&mut self, urn: &str) -> Option<String> {
        self.has_checked = true;
        let entry = self.entry(urn);
        let was_read = matches!(&entry.stage, Stage::Live(live) if live.inputs.is_none());
        entry.is_replaced = !was_read && !matches!(entry.stage, Stage::Unseen);
        entry.is_found &= was_read;
        entry.stage = Stage::Checked;
        entry.name = Name::Given;
        entry.order_note.take()
    }

    pub(super) fn named(&mut self, urn: &str, name: Name) {
        self.entry(urn).name = name;
    }

    /// The engine diffs a resource. Only after a check does that mean that the program keeps it.
    pub(super) fn diffed(&mut self, urn: &str, live: impl FnOnce() -> Live) {
        let entry = self.entry(urn);
        entry.stage = match entry.stage {
            Stage::Checked => Stage::Live(entry.adopt(live())),
            _ => Stage::Probed,
        };
    }

    pub(super) fn ordered_delete_first(&mut self, urn: &str, note: String) {
        let entry = self.entry(urn);
        if matches!(entry.stage, Stage::Live(_)) {
            entry.order_note = Some(note);
        }
    }

    /// A create, an update, an import or a `get` has given the resource an object.
    pub(super) fn settled(&mut self, live: Live) {
        let entry = self.entry(&live.urn);
        entry.is_found = live.origin == Origin::Found || (entry.is_found && live.origin == Origin::Stored);
        entry.stage = Stage::Live(entry.adopt(live));
    }

    pub(super) fn found_gone(&mut self, urn: &str) {
        self.entry(urn).is_gone = true;
    }

    /// The very object that a resource has is being deleted.
    pub(super) fn forget(&mut self, urn: &str) {
        self.entries.remove(urn);
    }

    pub(super) fn is_replaced(&self, urn: &str) -> bool {
        self.entries.get(urn).is_some_and(|entry| entry.is_replaced)
    }

    pub(super) fn is_gone(&self, urn: &str) -> bool {
        self.entries.get(urn).is_some_and(|entry| entry.is_gone)
    }

    /// Whether the program still has this resource, so that a delete of it is half of a replacement.
    pub(super) fn is_kept(&self, urn: &str) -> bool {
        self.entries
            .get(urn)
            .is_some_and(|entry| !matches!(entry.stage, Stage::Unseen))
    }

    /// Whether a delete of this resource would come ahead of a create for it.
    pub(super) fn awaits_create(&self, urn: &str) -> bool {
        self.entries
            .get(urn)
            .is_some_and(|entry| matches!(entry.stage, Stage::Checked | Stage::Probed))
    }

    pub(super) fn has_inherited_name(&self, urn: &str) -> bool {
        self.entries
            .get(urn)
            .is_some_and(|entry| matches!(entry.name, Name::Inherited { .. }))
    }

    pub(super) fn is_renamed_if_replaced(&self, urn: &str) -> bool {
        self.entries
            .get(urn)
            .is_some_and(|entry| matches!(entry.name, Name::Inherited { is_renewed: true }))
    }

    pub(super) fn take_name(&mut self, urn: &str) -> Name {
        self.entries
            .get_mut(urn)
            .map(|entry| std::mem::take(&mut entry.name))
            .unwrap_or_default()
    }

    /// The resources whose objects must outlast a delete of `urn`.
    pub(super) fn live(&self, urn: &str, is_early: bool) -> Vec<Arc<Live>> {
        let all = self.entries.values().filter_map(|entry| match &entry.stage {
            Stage::Live(live) => Some(live),
            _ => None,
        });
        // Another resource's `get` must not keep an object from being replaced or destroyed.
        let counts = |live: &&Arc<Live>| live.inputs.is_some() || live.urn == urn || (self.has_checked && !is_early);
        all.filter(counts).cloned().collect()
    }

    /// Notes a delete. Returns the creates that it must wait for, in order to see what they make.
    pub(super) fn begin_delete(&mut self, urn: &str, footprint: Arc<Footprint>) -> (Underway, Vec<Pending>) {
        let overlaps = |create: &&Work| footprint.relation(&create.footprint, true) == Relation::Overlaps;
        let creates = self
            .creates
            .iter()
            .filter(|create| create.is_underway())
            .filter(overlaps);
        let creates = creates.map(Work::pending).collect();
        let (work, underway) = Work::begin(urn, footprint);
        self.deletes.push(work);
        (underway, creates)
    }

    /// Notes a create, unless it must first wait for a delete that could take its object too.
    pub(super) fn begin_create(&mut self, urn: &str, footprint: &Arc<Footprint>) -> Result<Underway, Pending> {
        let overlaps = |delete: &&Work| delete.footprint.relation(footprint, true) == Relation::Overlaps;
        if let Some(delete) = self.deletes.iter().filter(|delete| delete.is_underway()).find(overlaps) {
            return Err(delete.pending());
        }
        let (work, underway) = Work::begin(urn, footprint.clone());
        self.creates.retain(Work::is_underway);
        self.creates.push(work);
        Ok(underway)
    }

    /// The deletes of other resources, ended or not, that may have harmed an object.
    pub(super) fn deletes_around(&self, urn: &str, footprint: impl FnOnce() -> Footprint) -> Vec<Pending> {
        if self.deletes.is_empty() {
            return Vec::new();
        }
        let footprint = footprint();
        let harms =
            |delete: &&Work| delete.urn != urn && delete.footprint.relation(&footprint, false) != Relation::Apart;
        self.deletes.iter().filter(harms).map(Work::pending).collect()
    }

    fn entry(&mut self, urn: &str) -> &mut Entry {
        self.entries.entry(urn.to_owned()).or_default()
    }
}

impl Entry {
    fn adopt(&self, mut live: Live) -> Arc<Live> {
        if self.is_found {
            live.origin = Origin::Found;
        }
        Arc::new(live)
    }
}

impl Live {
    pub(super) fn new(urn: &str, id: &str, outputs: Bytes, origin: Origin) -> Live {
        Live {
            urn: urn.to_owned(),
            id: id.to_owned(),
            outputs: kept(outputs),
            inputs: None,
            ignore_changes: Vec::new(),
            origin,
            footprint: OnceLock::new(),
            turn: Arc::default(),
        }
    }

    /// The same resource, as one that the program manages.
    pub(super) fn managed(self, inputs: Bytes, ignore_changes: &[String]) -> Live {
        Live {
            inputs: Some(kept(inputs)),
            ignore_changes: ignore_changes.to_vec(),
            ..self
        }
    }
}

/// A part of a request would keep the whole of its buffer alive.
fn kept(bytes: Bytes) -> Bytes {
    Bytes::copy_from_slice(&bytes)
}

impl Work {
    fn begin(urn: &str, footprint: Arc<Footprint>) -> (Work, Underway) {
        let (sender, ended) = watch::channel(());
        (
            Work {
                urn: urn.to_owned(),
                footprint,
                ended,
            },
            Underway(sender),
        )
    }

    fn is_underway(&self) -> bool {
        self.ended.has_changed().is_ok()
    }

    fn pending(&self) -> Pending {
        Pending(self.ended.clone())
    }
}

impl Pending {
    pub(super) async fn ended(mut self) {
        _ = self.0.changed().await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn managed(urn: &str, origin: Origin) -> Live {
        Live::new(urn, "id", Bytes::new(), origin).managed(Bytes::new(), &[])
    }

    /// Plays the events on the resource `a`, and gives the origin of what a late delete of `b` must then spare.
    fn after(events: &str) -> Option<Origin> {
        let mut ledger = Ledger::default();
        for event in events.split(' ') {
            match event {
                "check" => _ = ledger.checked("a"),
                "diff" => ledger.diffed("a", || managed("a", Origin::Stored)),
                "create" => ledger.settled(managed("a", Origin::Created)),
                "update" => ledger.settled(managed("a", Origin::Stored)),
                "read" => ledger.settled(Live::new("a", "id", Bytes::new(), Origin::Found)),
                _ => _ = ledger.checked("other"),
            }
        }
        ledger.live("b", false).first().map(|live| live.origin)
    }

    #[test]
    fn only_what_the_run_leaves_in_the_state_is_live() {
        for (events, expected) in [
            ("check diff", Some(Origin::Stored)),
            ("check create", Some(Origin::Created)),
            // A replacement, before and after its create.
            ("check diff check", None),
            ("check diff check create", Some(Origin::Created)),
            // A dependent of something that is deleted first.
            ("diff", None),
            ("diff check diff", Some(Origin::Stored)),
            ("read check diff update", Some(Origin::Found)),
            ("read check diff check create", Some(Origin::Created)),
            // A `get` in a destroy, and in an update.
            ("read", None),
            ("check-another read", Some(Origin::Found)),
        ] {
            assert_eq!(after(events), expected, "{events}");
        }
    }

    #[test]
    fn the_order_is_told_only_once_the_engine_replaces() {
        let mut ledger = Ledger::default();
        assert_eq!(ledger.checked("a"), None);
        ledger.diffed("a", || managed("a", Origin::Stored));
        ledger.ordered_delete_first("a", "why".into());
        assert!(!ledger.is_replaced("a") && !ledger.awaits_create("a"));
        assert_eq!(ledger.checked("a").as_deref(), Some("why"));
        assert!(ledger.is_replaced("a") && ledger.awaits_create("a"));
    }
}
