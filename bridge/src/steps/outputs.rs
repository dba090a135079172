//! From the provider's object to the outputs that the engine gets and stores.

use std::panic::{AssertUnwindSafe, catch_unwind};

use causeway_shim::{Object, Value, json};

use super::{context::Context, hooks, numbers};
use crate::{
    error::{Error, Fault, PartialState, Result},
    pulumi::{Packed, Property, PropertyPath},
    secrets::mark_paths,
    session::Report,
    shape::Shape,
    spec::manifest,
    state::{CurrentType, Notes, Status, record},
    values::{Digits, members, to_outputs_in_order},
};

/// The state of a failed apply travels in a header. Encoded, this stays below the 16 MiB that the engine takes.
const MAX_PARTIAL_STATE: usize = 8 << 20;

/// Fails if a program must not be handed the outputs of `value`. An object that exists is stored all the same.
pub(crate) fn check_outputs(cx: &mut Context, value: &Value) -> Result<()> {
    numbers::check(
        cx.ty.name(),
        value,
        &cx.ty.shape,
        cx.session.package.spec.manifest.integers,
        &mut cx.report,
    )?;
    hooks::check_outputs(cx, value)
}

/// The outputs of a preview. What is secret in `inputs` is so in them.
pub(crate) fn planned_outputs(cx: &mut Context, planned: &Value, inputs: &Property) -> Property {
    let digits = Digits::of(planned, &cx.ty.shape);
    numbers::warn_of_rounding(cx.ty.name(), &digits, &cx.ty.shape, &mut cx.report);
    marked_outputs(cx, planned, inputs, &Property::Null)
}

/// The outputs of a preview that the provider has answered with a `deferral`.
pub(crate) fn deferred_outputs(cx: &mut Context, deferral: Error) -> Property {
    cx.report.warn_of_deferral(cx.ty.name(), deferral);
    let shown = cx.ty.shape.fields().iter().filter(|field| !field.usage.write_only);
    shown.map(|field| (&field.property, Property::Unknown)).collect()
}

/// The outputs with the record that makes them state. This must not fail, since the object exists.
///
/// What is secret in `inputs`, or in the `earlier` outputs, is so in them.
pub(crate) fn stored_outputs(
    cx: &mut Context,
    object: &Object,
    notes: &Notes,
    inputs: &Property,
    earlier: &Property,
) -> Property {
    let ty = cx.ty.clone();
    let stored = ty.resource.store(object);
    let notes = Notes {
        provider: cx.session.package.unimplied_address(ty.name()).map(String::from),
        settings: cx.session.settings_fingerprint(),
        working_dir: cx.spec().working_dir.clone(),
        ..notes.clone()
    };
    let written = catch_unwind(AssertUnwindSafe(|| {
        let mut outputs = marked_outputs(cx, &object.value, inputs, earlier);
        let rounded = record::write(&mut outputs, &object.value, &stored, &notes, ty.for_record());
        numbers::warn_of_rounding(ty.name(), &rounded, &ty.shape, &mut cx.report);
        outputs
    }));
    written.unwrap_or_else(|_| {
        cx.report.warn(Fault::new(
            "a bug in Causeway hides this object's outputs; its state is stored whole",
        ));
        // Under a type with no fields, every attribute goes into the record as it is.
        let empty_type = CurrentType {
            shape: &Shape::object(Vec::new()),
            ..ty.for_record()
        };
        let mut outputs = Property::empty_object();
        record::write(&mut outputs, &object.value, &stored, &notes, empty_type);
        outputs
    })
}

/// What the engine is to store of `object` although the request fails. The largest attributes go until it fits.
pub(crate) fn partial_state(
    cx: &mut Context,
    id: String,
    mut object: Object,
    notes: &Notes,
    inputs: &Property,
) -> Option<PartialState> {
    loop {
        let outputs = stored_outputs(cx, &object, notes, inputs, &Property::Null);
        if Packed::of(&outputs).size() <= MAX_PARTIAL_STATE {
            return Some(PartialState { id, outputs });
        }
        // With none, an update leaves the prior state, which is better than a part of the new.
        if notes.status == Status::Stale {
            return None;
        }
        let Some(name) = drop_largest(&mut object.value) else {
            return Some(PartialState { id, outputs });
        };
        let reason = "this is too large to be stored with an error, and is left out of the state";
        let property = cx.ty.shape.by_name(&name).map_or(&name, |field| &field.property);
        cx.report.warn(Fault::at(&PropertyPath::root(property), reason));
    }
}

/// Makes the largest attribute other than `id` null, and returns its name.
fn drop_largest(object: &mut Value) -> Option<String> {
    let Value::Object(attributes) = object else { return None };
    let size = |value: &Value| json::encode(value).map_or(0, |text| text.len());
    let filled = attributes
        .iter_mut()
        .filter(|(name, value)| *name != "id" && !value.is_null());
    let (name, largest) = filled.max_by_key(|(_, value)| size(value))?;
    *largest = Value::Null;
    Some(name.clone())
}

fn marked_outputs(cx: &mut Context, value: &Value, inputs: &Property, earlier: &Property) -> Property {
    warn_of_hidden_items(value, &cx.ty.shape, &cx.ty.rules, &mut cx.report);
    let mut outputs = to_outputs_in_order(value, &cx.ty.shape, inputs);
    cx.report.register(&outputs);
    mark_paths(&mut outputs, &[inputs, earlier]);
    cx.report.secrets.mark_copies(&mut outputs, &cx.ty.shape, inputs);
    // `check_outputs` reports a failure.
    _ = hooks::change_outputs(cx, value, &mut outputs);
    outputs
}

/// The provider has not promised to keep to one item where the manifest flattens a list.
pub(crate) fn warn_of_hidden_items(value: &Value, shape: &Shape, rules: &manifest::Type, report: &mut Report) {
    if rules.attributes.values().any(|rule| rule.flatten == Some(true)) {
        let reason = "the manifest flattens a list here that has several items, and programs see or keep only the \
                      first; take `flatten` out of the manifest";
        for field in shape
            .fields()
            .iter()
            .filter(|field| hides_items(value.get(&field.name), &field.shape))
        {
            report.warn(Fault::at(&PropertyPath::root(&field.property), reason));
        }
    }
}

fn hides_items(value: &Value, shape: &Shape) -> bool {
    let member = |name| shape.by_name(name).map_or(shape.element(0), |field| &field.shape);
    (matches!(shape, Shape::One(_)) && value.elements().len() > 1)
        || value.elements().iter().any(|item| hides_items(item, shape.element(0)))
        || members(value).any(|(name, value)| hides_items(value, member(name)))
}
