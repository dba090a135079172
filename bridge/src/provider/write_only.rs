//! Write-only inputs. The engine stores what Check returns, so Check leaves a constant in their place, and we put
//! them back into the requests that follow.

use std::{collections::BTreeMap, mem::replace};

use causeway_shim::{Action, Plan, Value};
use prost::bytes::Bytes;

use super::{bridged::ResourceType, lock, operation::Operation};
use crate::{
    convert::show,
    error::{Error, Fault, Result},
    mapping::Shape,
    path::{PropertyPath, Segment},
    property::Property,
};

/// Stacks store this, so it can never change.
const WITHHELD: &str = "[write-only: not stored]";

impl Operation {
    /// Reads the inputs of a Check. `ignoreChanges` puts the constant back, and that must pass as any value would.
    pub(super) fn receive_unchecked(&mut self, inputs: Bytes) -> Property {
        self.receive_with(inputs, |_| None, Property::Unknown)
    }

    /// Reads checked inputs, with their write-only values. One that we do not have is null, as it is in state.
    pub(super) fn receive_checked(&mut self, inputs: Bytes) -> Property {
        let kept = lock(&self.bridged.memory)
            .write_only
            .get(&self.report.urn)
            .cloned()
            .unwrap_or_default();
        self.receive_with(inputs, |path| kept.get(path).cloned(), Property::Null)
    }

    fn receive_with(
        &mut self,
        inputs: Bytes,
        kept: impl Fn(&PropertyPath) -> Option<Property>,
        lost: Property,
    ) -> Property {
        let mut inputs = Property::decode(inputs);
        each_write_only(&self.ty, &mut inputs, |path, input| {
            if input.as_str() == Some(WITHHELD) {
                *input = kept(path).unwrap_or_else(|| {
                    self.missing.push(path.clone());
                    lost.clone()
                });
            }
        });
        self.report.learn(&inputs);
        inputs
    }

    /// Takes the write-only values out of checked inputs.
    pub(super) fn withhold(&self, inputs: &mut Property) {
        let mut withheld = BTreeMap::new();
        each_write_only(&self.ty, inputs, |path, input| {
            if self.missing.contains(path) {
                *input = WITHHELD.into();
            } else if *input.revealed() == Property::Unknown {
                // To a saved plan, only a bare unknown can become the constant.
                *input = Property::Unknown;
            } else {
                withheld.insert(path.clone(), replace(input, WITHHELD.into()));
            }
        });
        let kept = &mut lock(&self.bridged.memory).write_only;
        match withheld.is_empty() {
            true => kept.remove(&self.report.urn),
            false => kept.insert(self.report.urn.clone(), withheld),
        };
    }

    /// A provider may notice that a value is missing, but it has not changed, and is no reason to replace.
    pub(super) fn excuse_missing(&self, plan: &mut Plan, prior: &Value) {
        plan.replace_paths.retain(|path| {
            let path = self.ty.shape.property_path(path);
            !self.missing.iter().any(|missing| path.0.starts_with(&missing.0))
        });
        if plan.action == Action::Replace && plan.replace_paths.is_empty() {
            plan.action = if plan.planned == *prior {
                Action::NoOp
            } else {
                Action::Update
            };
        }
    }

    /// Lets an update from a prior to a planned value go on without the values that we lack, unless it would use one.
    pub(super) fn account_for_missing(&mut self, update: Option<(&Value, &Value)>) -> Result<()> {
        for path in &self.missing {
            let sides = update.map(|(prior, planned)| [prior, planned].map(|side| show(side, &self.ty.shape)));
            if sides.is_none_or(|[prior, planned]| companions(&prior, path) != companions(&planned, path)) {
                let reason = "the provider needs this write-only value now, and `ignoreChanges` hides it; take it, and \
                              whatever holds it, out of that option";
                return Err(Fault::at(path, reason).into());
            }
            let reason = "`ignoreChanges` hides this write-only value, so the provider gets none; a change to the \
                          value alone is ignored without that option";
            self.report.warn(Fault::at(path, reason));
        }
        Ok(())
    }

    /// The engine stores the arguments of a `get` as they are.
    pub(super) fn refuse_write_only(&self, arguments: &Property) -> Result<()> {
        let mut faults = Vec::new();
        each_write_only(&self.ty, &mut arguments.clone(), |path, _| {
            faults.push(Fault::at(
                path,
                "this is write-only, and a `get` would store it; leave it out",
            ));
        });
        if faults.is_empty() {
            Ok(())
        } else {
            Err(Error::Ours(faults))
        }
    }
}

/// The properties beside a write-only one that are named after it, such as its version. A change there makes it count.
fn companions<'a>(object: &'a Property, path: &PropertyPath) -> Vec<(&'a str, &'a Property)> {
    let Some((Segment::Key(key), within)) = path.0.split_last() else {
        return Vec::new();
    };
    let owner = within.iter().fold(object, |owner, segment| match segment {
        Segment::Key(key) => owner.get(key),
        Segment::Index(index) => owner.item(*index),
    });
    owner.members().filter(|(name, _)| name.starts_with(key)).collect()
}

/// Visits each write-only input that is set.
fn each_write_only(ty: &ResourceType, inputs: &mut Property, mut visit: impl FnMut(&PropertyPath, &mut Property)) {
    if ty.resource.has_write_only() {
        walk(inputs, &ty.shape, &mut PropertyPath::default(), &mut visit);
    }
}

fn walk(
    input: &mut Property,
    shape: &Shape,
    path: &mut PropertyPath,
    visit: &mut impl FnMut(&PropertyPath, &mut Property),
) {
    let mut under = |segment, child: &mut Property, shape, is_write_only: bool| {
        path.0.push(segment);
        match is_write_only {
            true if child.is_null() => {}
            true => visit(path, child),
            false => walk(child, shape, path, visit),
        }
        path.0.pop();
    };
    match input {
        _ if shape.innermost().fields().is_empty() => {}
        Property::Secret(value) => walk(value, shape, path, visit),
        Property::Array(items) => {
            items
                .iter_mut()
                .enumerate()
                .for_each(|(at, item)| under(Segment::Index(at), item, shape.element(at), false));
        }
        Property::Object(members) => {
            for (key, member) in members {
                let is_write_only = shape
                    .flattened()
                    .by_property(key)
                    .is_some_and(|field| field.usage.write_only);
                under(key.as_str().into(), member, shape.member(key), is_write_only);
            }
        }
        _ => {}
    }
}
