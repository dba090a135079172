//! A plan as a detailed diff.
//!
//! The engine shows each path from the old *outputs* and the new *inputs*, and never sees a planned value. So paths
//! and indexes must fit those two, and a change that the inputs do not show is also put in words.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use causeway_shim::{Path, Value, json, pair};

use super::{
    literal::{is_blank, members},
    seen::{Blanks, as_seen},
    set_order::{could_be, positions},
};
use crate::{
    pulumi::{Property, PropertyPath, Segment, can_spell},
    shape::{Field, Shape},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ChangeKind {
    Add,
    Delete,
    Update,
}

/// Why a value differs, most telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    /// The inputs ask for it.
    User,
    /// The provider chose a value where the inputs have none.
    Provider,
    /// A computed value became unknown, or the legacy SDK blurred null and empty.
    Noise,
}

#[derive(Debug)]
pub(crate) struct Change {
    pub(crate) kind: ChangeKind,
    pub(crate) replaces: bool,
    /// Whether the engine has no input to show it by, as within an output for which there is none at all.
    pub(crate) is_beyond_inputs: bool,
    cause: Cause,
    /// Each key that it sets or removes, with the new value, as a hash.
    edits: Vec<u64>,
    /// What the provider plans here, in words.
    outcome: String,
}

impl Change {
    pub(crate) fn update(replaces: bool) -> Change {
        let (edits, outcome) = (Vec::new(), String::new());
        Change {
            kind: ChangeKind::Update,
            replaces,
            is_beyond_inputs: false,
            cause: Cause::User,
            edits,
            outcome,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Diff {
    pub(crate) changes: BTreeMap<PropertyPath, Change>,
    /// The changes that no input asked for, in words.
    pub(crate) by_provider: Vec<String>,
}

/// One place in the object, on every side.
#[derive(Clone, Copy)]
pub(crate) struct DiffSides<'a> {
    pub(crate) shape: &'a Shape,
    pub(crate) prior: &'a Value,
    pub(crate) planned: &'a Value,
    pub(crate) old_outputs: &'a Property,
    pub(crate) old_inputs: &'a Property,
    pub(crate) new_inputs: &'a Property,
}

/// Describes a plan that changes something. There is always at least one change.
pub(crate) fn detailed_diff(sides: DiffSides, replace_paths: &[Path]) -> Diff {
    let mut walk = Walk {
        replacing: !replace_paths.is_empty(),
        ..Walk::default()
    };
    walk.fields(sides);
    walk.demote_repeats();
    if walk.replacing {
        walk.add_suppressed(sides);
    }
    // The legacy SDK lists `id` with whatever really forces the replacement.
    let is_id = |path: &&Path| path.to_string() == "id";
    for path in replace_paths
        .iter()
        .filter(|path| replace_paths.len() == 1 || !is_id(path))
    {
        walk.mark_replacing(sides.shape.property_path(path));
    }
    let mut changes = walk.changes;
    let best = changes.values().map(|change| change.cause).min();
    let is_news = |change: &Change| change.cause == Cause::Provider || change.replaces || Some(change.cause) == best;
    let is_unshown = |change: &Change| change.cause != Cause::User || change.is_beyond_inputs;
    let by_provider = changes
        .iter()
        .filter(|(_, change)| is_unshown(change) && is_news(change));
    let by_provider = by_provider
        .map(|(path, change)| format!("{path} {}", change.outcome))
        .collect();
    changes.retain(|_, change| change.replaces || Some(change.cause) == best);
    if changes.is_empty() {
        // Only a dynamic value's type or a set's order differs.
        let differs = |field: &&Field| sides.prior.get(&field.name) != sides.planned.get(&field.name);
        let roots = sides
            .shape
            .fields()
            .iter()
            .filter(differs)
            .map(|field| PropertyPath::root(&field.property));
        changes.extend(roots.map(|root| (root, Change::update(false))));
    }
    Diff { changes, by_provider }
}

#[derive(Default)]
struct Walk {
    path: PropertyPath,
    changes: BTreeMap<PropertyPath, Change>,
    replacing: bool,
    /// Whether the path has led into an output that has no input.
    is_beyond_inputs: bool,
}

impl Walk {
    fn value(&mut self, sides: DiffSides) {
        let is_beyond = self.is_beyond_inputs;
        let leaves_inputs = sides.new_inputs.is_null() && !sides.old_outputs.is_null();
        if Self::descends(sides) {
            self.is_beyond_inputs |= leaves_inputs;
            self.members(sides);
            self.is_beyond_inputs = is_beyond;
        } else {
            self.record(sides, false);
        }
    }

    /// Whether two values that differ are compared part by part.
    fn descends(sides: DiffSides) -> bool {
        let DiffSides {
            shape, prior, planned, ..
        } = sides;
        let is_secret = sides.old_outputs.is_secret() || sides.new_inputs.is_secret();
        let spelt = || members(prior).chain(members(planned)).all(|(key, _)| can_spell(key));
        match (prior.inner(), planned.inner()) {
            _ if prior == planned => false,
            // A path into a secret would give its keys away.
            _ if is_secret => false,
            _ if is_gone(prior, sides.old_outputs) || is_gone(planned, sides.new_inputs) => false,
            (Value::Object(_), Value::Object(_)) => matches!(shape, Shape::Object(_)) || spelt(),
            (Value::List(old) | Value::Set(old), Value::List(new) | Value::Set(new)) => {
                !matches!(shape, Shape::One(_)) || (old.len() == 1 && new.len() == 1)
            }
            _ => false,
        }
    }

    fn members(&mut self, sides: DiffSides) {
        let DiffSides {
            shape, prior, planned, ..
        } = sides;
        match (shape, prior.inner(), prior.elements(), planned.elements()) {
            (Shape::Object(_), Value::Object(_), ..) => self.fields(sides),
            (_, Value::Object(_), ..) => {
                let keys: BTreeSet<_> = members(prior).chain(members(planned)).map(|(key, _)| key).collect();
                for key in keys {
                    self.under(key.into(), |walk| walk.value(sides.member(key, key, shape.element(0))));
                }
            }
            (Shape::One(shape), _, [prior], [planned]) => self.value(DiffSides {
                shape,
                prior,
                planned,
                ..sides
            }),
            (Shape::Set(_), ..) => self.set(sides),
            _ => self.list(sides),
        }
    }

    fn fields(&mut self, sides: DiffSides) {
        for field in sides.shape.fields() {
            let member = sides.member(&field.name, &field.property, &field.shape);
            self.under(field.property.as_str().into(), |walk| {
                if field.is_secret() {
                    walk.record(member, true)
                } else {
                    walk.value(member)
                }
            });
        }
    }

    fn list(&mut self, sides: DiffSides) {
        let (old, new) = (sides.prior.elements(), sides.planned.elements());
        // After an insertion or a removal the tail has moved, and has not changed.
        let moved = |(prior, planned): &(&Value, &Value)| {
            old.len() != new.len()
                && **planned != Value::Unknown
                && could_be(&without_blanks(planned), &without_blanks(prior))
        };
        let tail = old.iter().rev().zip(new.iter().rev()).take_while(moved).count();
        let (old, new) = (&old[..old.len() - tail], &new[..new.len() - tail]);
        for index in 0..old.len().max(new.len()) {
            self.element(
                sides,
                old.get(index).map(|prior| (index, prior)),
                new.get(index).map(|planned| (index, planned)),
            );
        }
    }

    fn set(&mut self, sides: DiffSides) {
        let (old, new, shape) = (sides.prior.elements(), sides.planned.elements(), sides.shape.element(0));
        let mut removed = indexed(old, positions(old, shape, sides.old_outputs));
        let mut added = indexed(new, positions(new, shape, sides.new_inputs));
        // An element is the same if it is equal or, failing that, differs only by what is unknown or blurred.
        for view in [Value::clone, without_blanks] {
            let [values, patterns] =
                [&removed, &added].map(|side| side.iter().map(|(_, v)| view(v)).collect::<Vec<_>>());
            let is_same = |pattern: usize, value: usize| {
                if patterns[pattern].is_wholly_known() {
                    return patterns[pattern] == values[value];
                }
                let has_unknown_input = sides.new_inputs.item(added[pattern].0).any(&is_unknown);
                !has_unknown_input && could_be(&patterns[pattern], &values[value])
            };
            let partners = pair(&patterns, &values, is_same);
            let mut left: Vec<_> = removed.into_iter().map(Some).collect();
            let mut partners = partners.into_iter();
            added.retain(|planned| {
                let prior = partners.next().flatten().and_then(|partner| left[partner].take());
                prior
                    .inspect(|prior| self.element(sides, Some(*prior), Some(*planned)))
                    .is_none()
            });
            removed = left.into_iter().flatten().collect();
        }
        let mut removed: BTreeMap<_, _> = removed.into_iter().collect();
        for (index, planned) in added {
            self.element(sides, removed.remove_entry(&index), Some((index, planned)));
        }
        for prior in removed {
            self.element(sides, Some(prior), None);
        }
    }

    /// Compares two elements, each with its index in the array that shows it.
    fn element(&mut self, of: DiffSides, prior: Option<(usize, &Value)>, planned: Option<(usize, &Value)>) {
        let [(old, prior_value), (new, planned_value)] =
            [prior, planned].map(|s| s.unwrap_or((usize::MAX, &Value::Null)));
        let index = if planned.is_some() { new } else { old };
        let sides = DiffSides {
            shape: of.shape.element(index),
            prior: prior_value,
            planned: planned_value,
            old_outputs: of.old_outputs.item(old),
            old_inputs: of.old_inputs.item(old),
            new_inputs: of.new_inputs.item(new),
        };
        self.under(Segment::Index(index), |walk| walk.value(sides));
    }

    fn record(&mut self, sides: DiffSides, is_sensitive: bool) {
        let DiffSides {
            prior,
            planned,
            old_inputs,
            new_inputs,
            ..
        } = sides;
        if prior == planned {
            return;
        }
        let kind = match (is_gone(prior, sides.old_outputs), is_gone(planned, new_inputs)) {
            (true, false) => ChangeKind::Add,
            (false, true) => ChangeKind::Delete,
            _ => ChangeKind::Update,
        };
        let cause = match planned {
            _ if is_blank(prior) && is_blank(planned) && old_inputs == new_inputs => Cause::Noise,
            _ if !old_inputs.is_null() || !new_inputs.is_null() => Cause::User,
            Value::Unknown => Cause::Noise,
            _ if kind != ChangeKind::Delete => Cause::Provider,
            // Drift is undone. But a replacement drops all that the provider had filled in.
            _ if self.replacing => Cause::Noise,
            _ => Cause::User,
        };
        let is_secret = is_sensitive || [sides.old_outputs, new_inputs].iter().any(|side| side.is_secret());
        // What only a read or an upgrade has brought up is on neither of the engine's sides.
        let is_unseen = kind == ChangeKind::Delete && sides.old_outputs.is_null() && old_inputs.is_null();
        let is_beyond_inputs = self.is_beyond_inputs || is_unseen;
        let outcome = match planned.inner() {
            _ if cause == Cause::User && !is_beyond_inputs => String::new(),
            Value::Unknown => "is computed anew".to_owned(),
            _ if kind == ChangeKind::Delete => "is removed".to_owned(),
            Value::Bool(_) | Value::Number(_) | Value::String(_) if !is_secret => {
                let text = json::encode(planned.inner()).ok().filter(|text| text.len() <= 200);
                text.map_or("changes".to_owned(), |text| format!("becomes {text}"))
            }
            _ => "changes".to_owned(),
        };
        // A moved element's noise may fall on the path of a real change.
        if self.changes.get(&self.path).is_none_or(|known| cause < known.cause) {
            let edits = self.edits(sides);
            self.changes.insert(
                self.path.clone(),
                Change {
                    kind,
                    replaces: false,
                    is_beyond_inputs,
                    cause,
                    edits,
                    outcome,
                },
            );
        }
    }

    /// See [`Change::edits`].
    fn edits(
        &self,
        DiffSides {
            shape, prior, planned, ..
        }: DiffSides,
    ) -> Vec<u64> {
        let edit = |key: &str, value: &Value| BuildHasherDefault::<DefaultHasher>::default().hash_one((key, value));
        match (shape, &self.path.0[..]) {
            (Shape::Map(_), _) => {
                let keys = members(prior).chain(members(planned)).map(|(key, _)| key);
                keys.filter(|key| prior.get(key) != planned.get(key))
                    .map(|key| edit(key, planned.get(key)))
                    .collect()
            }
            (_, [_, .., Segment::Key(key)]) => vec![edit(key, planned)],
            _ => Vec::new(),
        }
    }

    /// Takes for noise what the provider merely repeats of the user's own changes, as it does of `tags` in `tagsAll`.
    fn demote_repeats(&mut self) {
        let is_asked = |change: &Change| change.cause == Cause::User && !change.is_beyond_inputs;
        let mut asked = HashMap::new();
        for (path, change) in self.changes.iter().filter(|(_, change)| is_asked(change)) {
            asked.extend(change.edits.iter().map(|edit| (*edit, path.0.first().cloned())));
        }
        for (path, change) in self.changes.iter_mut().filter(|(_, change)| !is_asked(change)) {
            let is_echo = |edit| asked.get(edit).is_some_and(|root| root.as_ref() != path.0.first());
            if !change.edits.is_empty() && change.edits.iter().all(is_echo) {
                change.cause = Cause::Noise;
            }
        }
    }

    /// Adds the edits that the provider would not make to the old object. The new one is made with them.
    fn add_suppressed(&mut self, sides: DiffSides) {
        let is_shown = |root: &PropertyPath| {
            let mut within = self
                .changes
                .range(root.clone()..)
                .take_while(|(path, _)| path.0.starts_with(&root.0));
            within.any(|(_, change)| change.cause == Cause::User)
        };
        let is_edited = |field: &&Field| {
            let seen = |inputs: &Property| as_seen(inputs.get(&field.property), &field.shape, Blanks::AreNull);
            let (old, new) = (seen(sides.old_inputs), seen(sides.new_inputs));
            old != new && !old.is_null() && !new.is_null() && !sides.old_outputs.get(&field.property).is_null()
        };
        let roots = sides
            .shape
            .fields()
            .iter()
            .filter(is_edited)
            .map(|field| PropertyPath::root(&field.property));
        let roots: Vec<_> = roots.filter(|root| !is_shown(root)).collect();
        self.changes
            .extend(roots.into_iter().map(|root| (root, Change::update(false))));
    }

    /// Marks the changes at, within or around `path` as those that force a replacement.
    fn mark_replacing(&mut self, mut path: PropertyPath) {
        while let Some(root) = path.0.first().cloned() {
            let within = self
                .changes
                .range_mut(path.clone()..)
                .take_while(|(other, _)| other.0.starts_with(&path.0));
            let within: Vec<_> = within.map(|(_, change)| change).collect();
            if let Some(best) = within.iter().map(|change| change.cause).min() {
                return within
                    .into_iter()
                    .filter(|change| change.cause == best)
                    .for_each(|change| change.replaces = true);
            }
            path.0.pop();
            if path.0.is_empty() {
                self.changes.insert(PropertyPath(vec![root]), Change::update(true));
            }
        }
    }

    fn under(&mut self, segment: Segment, work: impl FnOnce(&mut Self)) {
        self.path.0.push(segment);
        work(self);
        self.path.0.pop();
    }
}

impl<'a> DiffSides<'a> {
    fn member(self, name: &str, key: &str, shape: &'a Shape) -> DiffSides<'a> {
        DiffSides {
            shape,
            prior: self.prior.get(name),
            planned: self.planned.get(name),
            old_outputs: self.old_outputs.get(key),
            old_inputs: self.old_inputs.get(key),
            new_inputs: self.new_inputs.get(key),
        }
    }
}

/// Whether a value is absent for the user. An empty collection of blocks is how Terraform leaves them out.
fn is_gone(value: &Value, shown: &Property) -> bool {
    value.is_null() || (is_blank(value) && shown.is_null())
}

fn is_unknown(property: &Property) -> bool {
    *property == Property::Unknown
}

/// Each element with its index. Those that no array shows come after the rest.
fn indexed(elements: &[Value], positions: Vec<Option<usize>>) -> Vec<(usize, &Value)> {
    let mut spare = positions.iter().flatten().max().map_or(0, |last| last + 1)..;
    positions
        .into_iter()
        .map(|position| position.or_else(|| spare.next()).unwrap_or_default())
        .zip(elements)
        .collect()
}

/// A value with null in place of all that the legacy SDK confuses with it.
fn without_blanks(value: &Value) -> Value {
    match value {
        _ if is_blank(value) => Value::Null,
        Value::List(elements) => Value::List(elements.iter().map(without_blanks).collect()),
        Value::Set(elements) => Value::set(elements.iter().map(without_blanks).collect()),
        Value::Object(members) => members
            .iter()
            .map(|(key, member)| (key, without_blanks(member)))
            .collect(),
        other => other.clone(),
    }
}
