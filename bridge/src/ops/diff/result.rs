//! What a diff tells the engine.

use std::collections::BTreeSet;

use crate::{pulumi::PropertyPath, values::ChangeKind};

pub(crate) struct Diffed {
    pub(crate) verdict: Verdict,
    /// The order, should the engine replace the object for whatever reason.
    pub(crate) delete_before_replace: bool,
}

pub(crate) enum Verdict {
    /// The engine is to compare by itself.
    Unknown,
    /// The object stays as it is, but its outputs are out of date. That takes an update that applies nothing.
    StoreOnly,
    /// The provider cannot plan yet. Only Update is told whether this is a preview, so the engine is to go on to that.
    Deferred,
    /// With none, nothing happens.
    Changes(Vec<PropertyDiff>),
    /// The same for a resource that has no outputs, so that the engine is to show the inputs.
    InputChanges(Vec<PropertyDiff>),
}

pub(crate) struct PropertyDiff {
    pub(crate) path: PropertyPath,
    pub(crate) kind: ChangeKind,
    pub(crate) replaces: bool,
    /// Whether the engine is to print it.
    pub(crate) is_shown: bool,
}

impl Diffed {
    pub(crate) fn of(verdict: Verdict) -> Diffed {
        Diffed {
            verdict,
            delete_before_replace: false,
        }
    }

    pub(crate) fn unchanged() -> Diffed {
        Diffed::of(Verdict::Changes(Vec::new()))
    }

    pub(crate) fn changes(&self) -> &[PropertyDiff] {
        if let Verdict::Changes(changes) | Verdict::InputChanges(changes) = &self.verdict {
            changes
        } else {
            &[]
        }
    }

    /// Whether the engine would update or replace.
    pub(crate) fn has_step(&self) -> bool {
        matches!(self.verdict, Verdict::StoreOnly | Verdict::Deferred) || !self.changes().is_empty()
    }

    /// The top-level properties that change.
    pub(crate) fn changed_properties(&self) -> Vec<String> {
        roots(self.changes().iter())
    }

    /// Those of them that force a replacement.
    pub(crate) fn replacing_properties(&self) -> Vec<String> {
        roots(self.changes().iter().filter(|change| change.replaces))
    }
}

fn roots<'a>(changes: impl Iterator<Item = &'a PropertyDiff>) -> Vec<String> {
    let roots: BTreeSet<_> = changes.filter_map(|change| change.path.root_key()).collect();
    roots.into_iter().map(String::from).collect()
}
