//! Outputs that are out of date though their object is not. Where Diff finds no change, the engine keeps them.

use causeway_shim::Value;

use crate::{
    error::{Fault, Result},
    pulumi::{Property, PropertyPath},
    secrets::{mark_paths, mark_sensitive},
    session::ResourceType,
    shape::{Field, RECORD},
    state::record,
    steps::{Context, Prior, has_other_working_dir, hooks, id},
    values::{Blanks, as_seen, to_outputs},
};

/// What the engine has of a resource, and the inputs that it is to have.
#[derive(Clone, Copy)]
pub(crate) struct Compared<'a> {
    pub(crate) id: &'a str,
    pub(crate) old_inputs: &'a Property,
    pub(crate) old_outputs: &'a Property,
    pub(crate) new_inputs: &'a Property,
}

/// Why the stored outputs are not those that `prior`, the object that they stand for, would have now.
pub(crate) fn reasons(cx: &mut Context, prior: &Prior, compared: Compared) -> Result<Vec<String>> {
    if let Some(earlier) = &prior.moved_from {
        return Ok(vec![format!("moved from `{earlier}`")]);
    }
    let (value, outputs) = (&prior.object.value, compared.old_outputs);
    let mut reasons: Vec<_> = newly_secret(cx, compared)
        .iter()
        .map(|key| format!("{key} is now secret"))
        .collect();
    let fields = cx.ty.shape.fields().iter();
    let fresh = fields.map(|field| (&field.property, to_outputs(value.get(&field.name), &field.shape)));
    let mut fresh = fresh.collect();
    hooks::change_outputs(cx, value, &mut fresh)?;
    let outdated = cx
        .ty
        .shape
        .fields()
        .iter()
        .filter(|field| is_outdated(&cx.ty, field, value, fresh.get(&field.property), outputs));
    let outdated: Vec<_> = outdated.map(|field| field.property.as_str()).collect();
    if !outdated.is_empty() {
        reasons.push(format!("its state is out of date in {}", outdated.join(", ")));
    }
    if !prior.notes.has_stale_id && id::needs_new(cx, compared.id, outputs, value) {
        reasons.push("its ID has changed".to_owned());
    }
    if has_other_working_dir(cx, prior) {
        reasons.push("its package's `--working-dir` has changed".to_owned());
    }
    Ok(reasons)
}

/// Whether the `fresh` output that a program would now get differs from the stored one, as after an upgrade or a change of flags.
fn is_outdated(ty: &ResourceType, field: &Field, value: &Value, fresh: &Property, outputs: &Property) -> bool {
    let stored = outputs.get(&field.property);
    let is_foreign = outputs.get(RECORD).is_null();
    // Other bridges leave `id` out of the outputs, or put an asset there.
    if is_foreign && (field.name == "id" || stored.any(&|output| matches!(output, Property::Special(_)))) {
        return false;
    }
    let differs = |blanks| as_seen(stored, &field.shape, blanks) != as_seen(fresh, &field.shape, blanks);
    if stored == fresh || !differs(Blanks::Count) {
        return false;
    }
    differs(Blanks::AreNull) || record::is_of_other_schema(outputs, value, ty.for_record())
}

/// The outputs that are stored in the clear and must be secret from now on. Warns of each.
pub(crate) fn newly_secret(cx: &mut Context, compared: Compared) -> Vec<String> {
    let Compared {
        old_inputs,
        old_outputs: outputs,
        new_inputs,
        ..
    } = compared;
    let shape = &cx.ty.shape;
    let mut secrets = cx.session.setting_secrets();
    secrets.register(new_inputs, shape);
    if secrets.is_empty() && !shape.has_secret() && !new_inputs.any(&Property::is_secret) {
        return Vec::new();
    }
    let mut marked = outputs.clone();
    mark_paths(&mut marked, &[new_inputs]);
    mark_sensitive(&mut marked, shape);
    secrets.mark_copies(&mut marked, shape, new_inputs);
    let keys = shape.fields().iter().map(|field| &field.property);
    let keys: Vec<_> = keys
        .filter(|key| marked.get(key) != outputs.get(key))
        .cloned()
        .collect();

    // Merely switching from the Go bridge, which leaves copies of secrets in the open, must show no change.
    let is_switch = outputs.get(RECORD).is_null() && old_inputs == new_inputs;
    let reason = if is_switch {
        "this output holds a secret, and is stored in clear text; `pulumi refresh` encrypts it"
    } else {
        "this is secret from now on, but was stored in the clear. The stack's history keeps that value, and Pulumi may \
         print it once more as an old output, so change the secret"
    };
    for key in &keys {
        cx.report.warn(Fault::at(&PropertyPath::root(key), reason));
    }
    if is_switch { Vec::new() } else { keys }
}
