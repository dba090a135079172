//! What this run has told us of each resource so far.
//!
//! The engine never says why it calls, and passes nothing from one call to the next. It checks and diffs a resource that
//! the program has, checks it a second time if it is replaced, and deletes last of all, unless the old object must go
//! first. Each of those is an event here, and what one leaves for a later request on the same resource is kept here.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, OnceLock},
};

use causeway_shim::{Object, Plan, Value};

use crate::{
    error::Error,
    footprint::Footprint,
    pulumi::{Packed, Property, PropertyPath, Urn},
    values::Digits,
};

#[derive(Default)]
pub(crate) struct Ledger {
    entries: HashMap<Urn, Entry>,
    /// A destroy checks nothing, and wants the objects gone even if its program reads them.
    has_checked: bool,
}

/// A run has one for each resource, so what is rare is boxed.
#[derive(Default)]
struct Entry {
    progress: Progress,
    /// The write-only inputs that Check took out.
    write_only: WriteOnlyValues,
    /// The object's long numbers, for the inputs of its replacement.
    long_numbers: Digits,
    /// Whether the object's record has this note, which its replacement inherits.
    create_before_destroy: bool,
    /// For the update that follows a diff.
    moved: Option<Box<Moved>>,
    /// Why the last diff had no plan to go by.
    deferral: Option<Box<Error>>,
    /// What Check returned for a resource that the engine showed no old inputs of, until its diff or its create.
    new_inputs: Option<Packed>,
}

/// An object that the provider has moved from another type.
pub(crate) struct Moved {
    /// As the move left it.
    pub(crate) prior: Value,
    /// As a read then found it.
    pub(crate) found: Object,
}

pub(crate) type WriteOnlyValues = BTreeMap<PropertyPath, Property>;

/// How far the run has come with one resource.
#[derive(Default)]
struct Progress {
    stage: Stage,
    /// An import or a `get` found the object in this run.
    is_found: bool,
    /// The engine is replacing an object that the resource has.
    is_replaced: bool,
    /// A read did not find the stored object.
    is_gone: bool,
    /// What a refresh found, until the Diff that belongs to it.
    refresh: Option<Refresh>,
    name: NameOrigin,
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Refresh {
    Unchanged,
    Drifted,
}

/// Where the value of an auto-named input comes from.
#[derive(Default)]
pub(crate) enum NameOrigin {
    /// From the user, or there is none.
    #[default]
    Given,
    /// It is the old object's. A replacement gets another, unless the stack's names have nothing random in them.
    Inherited { is_renewed: bool },
    /// It is new. Check has had the provider plan with it, and the create need not do so again.
    Generated { first_plan: Option<Box<FirstPlan>> },
}

pub(crate) struct FirstPlan {
    pub(crate) config: Value,
    pub(crate) plan: Plan,
}

/// A resource that the run leaves in the state.
pub(crate) struct Live {
    pub(crate) urn: Urn,
    pub(crate) id: String,
    pub(crate) outputs: Packed,
    /// There are none to apply again if the program only reads the object, or its create has failed.
    pub(crate) inputs: Option<Packed>,
    pub(crate) ignore_changes: Vec<String>,
    pub(crate) origin: ObjectOrigin,
    /// Not worked out until something is deleted, which most runs never do.
    pub(crate) footprint: OnceLock<Option<Footprint>>,
    /// Held by the one delete that watches over this object.
    pub(crate) turn: Arc<tokio::sync::Mutex<()>>,
}

/// How a live resource came by its object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ObjectOrigin {
    Stored,
    Created,
    Found,
}

/// The events.
impl Ledger {
    /// A refresh has read the object.
    pub(crate) fn refreshed(&mut self, urn: &Urn, refresh: Refresh) {
        self.progress_mut(urn).refresh = Some(refresh);
    }

    /// The engine checks a resource. Returns what is to be said of the order, if this shows that it is replaced.
    pub(crate) fn checked(&mut self, urn: &Urn) -> Option<String> {
        self.has_checked = true;
        let progress = self.progress_mut(urn);
        let was_read = matches!(&progress.stage, Stage::Live(live) if live.inputs.is_none());
        progress.is_replaced = !was_read && !matches!(progress.stage, Stage::Unseen);
        progress.is_found &= was_read;
        progress.stage = Stage::Checked;
        progress.refresh = None;
        progress.name = NameOrigin::Given;
        progress.order_note.take()
    }

    /// Check has filled in the auto-named input.
    pub(crate) fn named(&mut self, urn: &Urn, name: NameOrigin) {
        self.progress_mut(urn).name = name;
    }

    /// Check has taken these values out of the inputs.
    pub(crate) fn withheld(&mut self, urn: &Urn, values: WriteOnlyValues) {
        self.entry_mut(urn).write_only = values;
    }

    /// The resource's object has these long numbers.
    pub(crate) fn saw_long_numbers(&mut self, urn: &Urn, digits: Digits) {
        self.entry_mut(urn).long_numbers = digits;
    }

    /// The resource came from Terraform with `create_before_destroy`.
    pub(crate) fn saw_create_before_destroy(&mut self, urn: &Urn) {
        self.entry_mut(urn).create_before_destroy = true;
    }

    /// The engine diffs a resource. Only after a check does that mean that the program keeps it.
    pub(crate) fn diffed(&mut self, urn: &Urn, live: impl FnOnce() -> Live) {
        let progress = self.progress_mut(urn);
        progress.stage = match progress.stage {
            Stage::Checked => progress.live_stage(live()),
            _ => Stage::Probed,
        };
    }

    /// A diff has found that a replacement would have to delete first, for the reason in `note`.
    pub(crate) fn planned_delete_first(&mut self, urn: &Urn, note: String) {
        let progress = self.progress_mut(urn);
        if matches!(progress.stage, Stage::Live(_)) {
            progress.order_note = Some(note);
        }
    }

    /// A diff has read the object, and not found it.
    pub(crate) fn found_gone(&mut self, urn: &Urn) {
        self.progress_mut(urn).is_gone = true;
    }

    /// A read has found the object, just after the provider has moved its state from another type.
    pub(crate) fn read_after_move(&mut self, urn: &Urn, moved: Moved) {
        self.entry_mut(urn).moved = Some(Box::new(moved));
    }

    /// A diff has ended, with the provider's `deferral` or without one.
    pub(crate) fn diff_ended(&mut self, urn: &Urn, deferral: Option<Error>) {
        let entry = self.entry_mut(urn);
        entry.deferral = deferral.map(Box::new);
        entry.new_inputs = None;
    }

    /// Check has returned these inputs for a resource that is new, or that is replaced with no diff.
    pub(crate) fn checked_as_new(&mut self, urn: &Urn, inputs: Packed) {
        self.entry_mut(urn).new_inputs = Some(inputs);
    }

    /// A create, an update, an import or a `get` has given the resource an object.
    pub(crate) fn got_object(&mut self, live: Live) {
        let progress = self.progress_mut(&live.urn);
        progress.is_found = match live.origin {
            ObjectOrigin::Found => true,
            ObjectOrigin::Stored => progress.is_found,
            ObjectOrigin::Created => false,
        };
        progress.stage = progress.live_stage(live);
    }

    /// The very object that a resource has is being deleted. Its inputs may still be needed, to create the next.
    pub(crate) fn deleted(&mut self, urn: &Urn) {
        *self.progress_mut(urn) = Progress::default();
    }

    fn entry_mut(&mut self, urn: &Urn) -> &mut Entry {
        self.entries.entry(urn.clone()).or_default()
    }

    fn progress_mut(&mut self, urn: &Urn) -> &mut Progress {
        &mut self.entry_mut(urn).progress
    }
}

/// What follows from them.
impl Ledger {
    /// What the refresh found that a Diff may belong to. No later Diff does.
    pub(crate) fn take_refresh(&mut self, urn: &Urn) -> Option<Refresh> {
        self.entries.get_mut(urn)?.progress.refresh.take()
    }

    pub(crate) fn take_name(&mut self, urn: &Urn) -> NameOrigin {
        self.entries
            .get_mut(urn)
            .map(|entry| std::mem::take(&mut entry.progress.name))
            .unwrap_or_default()
    }

    pub(crate) fn take_moved(&mut self, urn: &Urn) -> Option<Moved> {
        self.entries.get_mut(urn)?.moved.take().map(|moved| *moved)
    }

    pub(crate) fn take_new_inputs(&mut self, urn: &Urn) -> Option<Packed> {
        self.entries.get_mut(urn)?.new_inputs.take()
    }

    pub(crate) fn deferral(&self, urn: &Urn) -> Option<Error> {
        self.entries.get(urn)?.deferral.as_deref().cloned()
    }

    pub(crate) fn write_only(&self, urn: &Urn) -> WriteOnlyValues {
        self.entries
            .get(urn)
            .map(|entry| entry.write_only.clone())
            .unwrap_or_default()
    }

    pub(crate) fn long_numbers(&self, urn: &Urn) -> Digits {
        self.entries
            .get(urn)
            .map(|entry| entry.long_numbers.clone())
            .unwrap_or_default()
    }

    pub(crate) fn has_create_before_destroy(&self, urn: &Urn) -> bool {
        self.entries.get(urn).is_some_and(|entry| entry.create_before_destroy)
    }

    pub(crate) fn is_replaced(&self, urn: &Urn) -> bool {
        self.holds(urn, |progress| progress.is_replaced)
    }

    pub(crate) fn is_gone(&self, urn: &Urn) -> bool {
        self.holds(urn, |progress| progress.is_gone)
    }

    /// Whether the program still has this resource, so that a delete of it is half of a replacement.
    pub(crate) fn is_kept(&self, urn: &Urn) -> bool {
        self.holds(urn, |progress| !matches!(progress.stage, Stage::Unseen))
    }

    /// Whether a delete of this resource would come ahead of a create for it.
    pub(crate) fn awaits_create(&self, urn: &Urn) -> bool {
        self.holds(urn, |progress| matches!(progress.stage, Stage::Checked | Stage::Probed))
    }

    pub(crate) fn has_inherited_name(&self, urn: &Urn) -> bool {
        self.holds(urn, |progress| matches!(progress.name, NameOrigin::Inherited { .. }))
    }

    pub(crate) fn is_renamed_if_replaced(&self, urn: &Urn) -> bool {
        self.holds(urn, |progress| {
            matches!(progress.name, NameOrigin::Inherited { is_renewed: true })
        })
    }

    /// The resources whose objects must outlast a delete of `urn`, which `is_early` if it comes ahead of its create.
    pub(crate) fn live(&self, urn: &Urn, is_early: bool) -> Vec<Arc<Live>> {
        let all = self.entries.values().filter_map(|entry| match &entry.progress.stage {
            Stage::Live(live) => Some(live),
            _ => None,
        });
        // Another resource's `get` must not keep an object from being replaced or destroyed.
        let counts = |live: &&Arc<Live>| live.inputs.is_some() || live.urn == *urn || (self.has_checked && !is_early);
        all.filter(counts).cloned().collect()
    }

    fn holds(&self, urn: &Urn, test: fn(&Progress) -> bool) -> bool {
        self.entries.get(urn).is_some_and(|entry| test(&entry.progress))
    }
}

impl Progress {
    fn live_stage(&self, mut live: Live) -> Stage {
        if self.is_found {
            live.origin = ObjectOrigin::Found;
        }
        Stage::Live(Arc::new(live))
    }
}

impl Live {
    pub(crate) fn new(urn: &Urn, id: &str, outputs: &Property, origin: ObjectOrigin) -> Live {
        Live {
            urn: urn.clone(),
            id: id.to_owned(),
            outputs: Packed::of(outputs),
            inputs: None,
            ignore_changes: Vec::new(),
            origin,
            footprint: OnceLock::new(),
            turn: Arc::default(),
        }
    }

    /// The same resource, as one that the program manages.
    pub(crate) fn managed(self, inputs: Packed, ignore_changes: &[String]) -> Live {
        Live {
            inputs: Some(inputs),
            ignore_changes: ignore_changes.to_vec(),
            ..self
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{ObjectOrigin::*, *};

    /// Plays the events on the resource `a`.
    fn after(events: &str) -> Ledger {
        let (mut ledger, a) = (Ledger::default(), &Urn::from("a"));
        let read = |origin| Live::new(a, "id", &Property::Null, origin);
        let managed = |origin| read(origin).managed(Packed::default(), &[]);
        for event in events.split_whitespace() {
            match event {
                "refresh" => ledger.refreshed(a, Refresh::Drifted),
                "check" => _ = ledger.checked(a),
                "check-another" => _ = ledger.checked(&"other".into()),
                "inherit" => ledger.named(a, NameOrigin::Inherited { is_renewed: false }),
                "inherit-random" => ledger.named(a, NameOrigin::Inherited { is_renewed: true }),
                "withhold" => ledger.withheld(a, [(PropertyPath::root("key"), "hush".into())].into()),
                "diff" => ledger.diffed(a, || managed(Stored)),
                "collide" => ledger.planned_delete_first(a, "why".into()),
                "miss" => ledger.found_gone(a),
                "create" => ledger.got_object(managed(Created)),
                "update" => ledger.got_object(managed(Stored)),
                "read" => ledger.got_object(read(Found)),
                "delete" => ledger.deleted(a),
                _ => panic!("{event}"),
            }
        }
        ledger
    }

    #[test]
    fn only_what_the_run_leaves_in_the_state_is_live() {
        for (events, expected) in [
            ("check diff", Some(Stored)),
            ("check diff update", Some(Stored)),
            ("check create", Some(Created)),
            // A replacement, before and after its create.
            ("check diff check", None),
            ("check diff check create", Some(Created)),
            // A dependent of something that is deleted first.
            ("diff", None),
            ("diff check diff", Some(Stored)),
            ("check diff delete", None),
            // An import.
            ("read check diff update", Some(Found)),
            ("read check create", Some(Created)),
            ("read check diff check diff", Some(Stored)),
            ("read check diff check create", Some(Created)),
            // A `get` in a destroy, and in an update.
            ("read", None),
            ("check-another read", Some(Found)),
        ] {
            let live = after(events).live(&"b".into(), false);
            assert_eq!(live.first().map(|live| live.origin), expected, "{events}");
        }
    }

    #[test]
    fn a_get_does_not_hold_up_the_replacement_of_another_resource() {
        let ledger = after("check-another read");
        assert!(ledger.live(&"b".into(), true).is_empty());
        assert_eq!(ledger.live(&"a".into(), true).len(), 1);
    }

    #[test]
    fn the_events_tell_what_the_engine_is_doing() {
        type Question = fn(&Ledger, &Urn) -> bool;
        let questions: [(&str, Question); 7] = [
            ("kept", Ledger::is_kept),
            ("replaced", Ledger::is_replaced),
            ("awaits-create", Ledger::awaits_create),
            ("gone", Ledger::is_gone),
            ("inherited", Ledger::has_inherited_name),
            ("renamed", Ledger::is_renamed_if_replaced),
            ("write-only", |ledger, urn| !ledger.write_only(urn).is_empty()),
        ];
        for (events, expected) in [
            ("", ""),
            ("refresh", ""),
            ("check", "kept awaits-create"),
            ("check diff", "kept"),
            ("check diff miss", "kept gone"),
            ("check diff check", "kept replaced awaits-create"),
            ("check diff check create", "kept replaced"),
            ("diff", "kept awaits-create"),
            ("read check", "kept awaits-create"),
            ("check inherit diff", "kept inherited"),
            ("check inherit-random diff", "kept inherited renamed"),
            ("check inherit-random diff check", "kept replaced awaits-create"),
            ("check withhold diff delete", "write-only"),
        ] {
            let ledger = after(events);
            let holding = questions.iter().filter(|(_, holds)| holds(&ledger, &"a".into()));
            assert_eq!(
                holding.map(|(name, _)| *name).collect::<Vec<_>>().join(" "),
                expected,
                "{events}"
            );
        }
    }

    #[test]
    fn a_refresh_answers_one_diff_and_none_that_follows_a_check() {
        let (mut ledger, a) = (after("refresh"), &"a".into());
        assert_eq!(
            [ledger.take_refresh(a), ledger.take_refresh(a)],
            [Some(Refresh::Drifted), None]
        );
        assert_eq!(after("refresh check").take_refresh(a), None);
    }

    #[test]
    fn the_order_is_told_only_once_the_engine_replaces() {
        assert_eq!(after("check diff collide").checked(&"a".into()).as_deref(), Some("why"));
        assert_eq!(after("diff collide").checked(&"a".into()), None);
        assert_eq!(after("check diff collide check").checked(&"a".into()), None);
    }

    #[test]
    fn long_numbers_outlast_a_delete_for_the_sake_of_the_replacement() {
        let (mut ledger, a) = (after("check diff"), &"a".into());
        ledger.saw_long_numbers(a, serde_json::from_str(r#"{"size": ["9007199254740993"]}"#).unwrap());
        ledger.deleted(a);
        assert_eq!(ledger.long_numbers(a).places().collect::<Vec<_>>(), ["size"]);
        assert!(ledger.long_numbers(&"b".into()).is_empty());
    }

    #[test]
    fn a_managed_resource_keeps_what_it_ignores_for_when_it_is_applied_again() {
        let read = Live::new(&"a".into(), "id", &Property::Null, Stored);
        assert_eq!(
            read.managed(Packed::default(), &["tags".into()]).ignore_changes,
            ["tags"]
        );
    }

    #[test]
    fn a_name_is_taken_once() {
        let (mut ledger, a) = (after("check inherit"), &"a".into());
        assert!(matches!(
            [ledger.take_name(a), ledger.take_name(a)],
            [NameOrigin::Inherited { .. }, NameOrigin::Given]
        ));
    }
}
