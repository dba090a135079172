//! Write-only inputs. The engine stores what Check returns, so Check leaves a constant in their place, and we put
//! them back into the requests that follow.

use std::mem::replace;

use causeway_shim::{Action, Plan, Value};

use super::context::Context;
use crate::{
    error::{Error, Fault, Result},
    pulumi::{Property, PropertyPath, Segment},
    session::{Report, ResourceType, Session, WriteOnlyValues},
    shape::Shape,
    values::to_outputs,
};

/// Stacks store this, so it can never change.
pub(crate) const WITHHELD: &str = "[write-only: not stored]";

/// A request's inputs, with their write-only values.
pub(crate) struct Inputs {
    pub(crate) values: Property,
    /// The write-only inputs that are set, but whose values this request does not have.
    missing: Vec<PropertyPath>,
}

/// The resource that a request is about.
pub(crate) struct Holder<'a> {
    session: &'a Session,
    /// That of its inputs. It is none if no input is write-only, which saves a walk.
    shape: Option<&'a Shape>,
    report: &'a mut Report,
}

impl<'a> Holder<'a> {
    pub(crate) fn of_action(session: &'a Session, shape: &'a Shape, report: &'a mut Report) -> Holder<'a> {
        Holder {
            session,
            shape: Some(shape),
            report,
        }
    }
}

impl<'a> From<&'a mut Context> for Holder<'a> {
    fn from(cx: &'a mut Context) -> Self {
        Holder {
            session: &cx.session,
            shape: shape_if_any(&cx.ty),
            report: &mut cx.report,
        }
    }
}

fn shape_if_any(ty: &ResourceType) -> Option<&Shape> {
    ty.resource.has_write_only().then_some(&ty.shape)
}

/// Takes the inputs of a Check. `ignoreChanges` puts the constant back, and that must pass as any value would.
pub(crate) fn receive_unchecked(holder: Holder, inputs: Property) -> Inputs {
    restore(holder, inputs, WriteOnlyValues::new(), Property::Unknown)
}

/// Takes inputs that Check has returned. A value that we do not have is null, as it is in state.
pub(crate) fn receive_checked(holder: Holder, inputs: Property) -> Inputs {
    let withheld = holder.session.ledger.lock().write_only(&holder.report.urn);
    restore(holder, inputs, withheld, Property::Null)
}

fn restore(holder: Holder, mut values: Property, mut withheld: WriteOnlyValues, if_missing: Property) -> Inputs {
    let mut missing = Vec::new();
    each_write_only(holder.shape, &mut values, |path, input| {
        if input.as_str() == Some(WITHHELD) {
            *input = withheld.remove(path).unwrap_or_else(|| {
                missing.push(path.clone());
                if_missing.clone()
            });
        }
    });
    holder.report.register(&values);
    Inputs { values, missing }
}

/// Takes the write-only values out of checked inputs, and keeps them for the requests that follow.
pub(crate) fn withhold(holder: Holder, inputs: Inputs) -> Property {
    let Inputs { mut values, missing } = inputs;
    let mut withheld = WriteOnlyValues::new();
    each_write_only(holder.shape, &mut values, |path, input| {
        if missing.contains(path) {
            *input = WITHHELD.into();
        } else if *input.revealed() == Property::Unknown {
            // To a saved plan, only a bare unknown can become the constant.
            *input = Property::Unknown;
        } else {
            withheld.insert(path.clone(), replace(input, WITHHELD.into()));
        }
    });
    holder.session.ledger.lock().withheld(&holder.report.urn, withheld);
    values
}

/// A provider may notice that a value is missing, but it has not changed, and is no reason to replace.
pub(crate) fn excuse_missing(plan: &mut Plan, prior: &Value, inputs: &Inputs, shape: &Shape) {
    plan.replace_paths.retain(|path| {
        let path = shape.property_path(path);
        !inputs.missing.iter().any(|missing| path.0.starts_with(&missing.0))
    });
    if plan.action == Action::Replace && plan.replace_paths.is_empty() {
        plan.action = if plan.planned == *prior {
            Action::NoOp
        } else {
            Action::Update
        };
    }
}

/// A create needs every value.
pub(crate) fn require_all(inputs: &Inputs) -> Result<()> {
    inputs.missing.first().map_or(Ok(()), |path| Err(needed(path)))
}

/// A replacement may delete first, so it must be refused before that if its create will lack a value. The engine checks
/// it again, with the values that `ignore_changes` hides.
pub(crate) fn require_for_replacement(inputs: &Inputs, ignore_changes: &[String]) -> Result<()> {
    let patterns: Vec<PropertyPath> = ignore_changes
        .iter()
        .filter_map(|pattern| pattern.parse().ok())
        .collect();
    let is_hidden = |path: &&PropertyPath| {
        patterns
            .iter()
            .any(|pattern| [Some("*"), path.root_key()].contains(&pattern.root_key()))
    };
    let lacking = inputs.missing.iter().find(|path| !is_hidden(path));
    lacking.map_or(Ok(()), |path| Err(needed(path)))
}

/// Lets an update from `prior` to `planned` go on without the values that we lack, unless it would use one.
pub(crate) fn require_used(cx: &mut Context, inputs: &Inputs, prior: &Value, planned: &Value) -> Result<()> {
    for path in &inputs.missing {
        let [prior, planned] = [prior, planned].map(|side| to_outputs(side, &cx.ty.shape));
        if companions(&prior, path) != companions(&planned, path) {
            return Err(needed(path));
        }
        let reason = "`ignoreChanges` hides this write-only value, so the provider gets none; a change to the value \
                      alone is ignored without that option";
        cx.report.warn(Fault::at(path, reason));
    }
    Ok(())
}

fn needed(path: &PropertyPath) -> Error {
    let reason = "the provider needs this write-only value now, and `ignoreChanges` hides it; take it, and whatever \
                  holds it, out of that option. If the program has the placeholder that an import wrote, set the real value";
    Fault::at(path, reason).into()
}

/// The engine stores the arguments of a `get` as they are.
pub(crate) fn refuse_in_get(ty: &ResourceType, arguments: &Property) -> Result<()> {
    let mut faults = Vec::new();
    each_write_only(shape_if_any(ty), &mut arguments.clone(), |path, _| {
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
fn each_write_only(shape: Option<&Shape>, inputs: &mut Property, mut visit: impl FnMut(&PropertyPath, &mut Property)) {
    if let Some(shape) = shape {
        walk(inputs, shape, &mut PropertyPath::default(), &mut visit);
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
        if !is_write_only {
            walk(child, shape, path, visit);
        } else if !child.is_null() {
            visit(path, child);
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
