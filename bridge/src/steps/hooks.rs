//! Running a plugin's hooks. One that fails changes nothing.

use std::{borrow::Cow, collections::BTreeSet};

use causeway_shim::{RawState, Stored, Value};

use super::context::Context;
use crate::{
    error::{Error, Fault, Result},
    pulumi::{Property, PropertyPath},
    session::{Report, RunningPackage},
    shape::{Field, Shape},
    spec::hooks::{Hook, HookFailure, HookRun, Written},
    text::suggestion,
    values::{Digits, members, scalar_text, to_config, to_outputs},
};

pub(crate) fn check_settings(package: &RunningPackage, config: &Value, report: &Report) -> Result<()> {
    let Some(hook) = &package.spec.hooks.check_settings else {
        return Ok(());
    };
    run(hook, config, report).map(drop)
}

pub(crate) fn before_check(cx: &Context, inputs: &mut Property) -> Result<()> {
    let Some(hook) = cx.spec().hooks.before_check.get(cx.ty.name()) else {
        return Ok(());
    };
    // What is wrong with the inputs is left to their validation, which has the digits of long numbers too.
    let convert = |field: &'_ Field| {
        let input = Property::from_iter([(&field.property, inputs.get(&field.property).clone())]);
        let config = to_config(&input, &cx.ty.shape, Some(cx.ty.name()), &Digits::default());
        config.map_or(Value::Unknown, |config| config.get(&field.name).clone())
    };
    let visible = cx.ty.shape.fields().iter().filter(|field| !field.usage.write_only);
    let config = visible.map(|field| (&field.name, convert(field))).collect();
    edit(hook, &config, &cx.report, inputs)
}

pub(crate) fn before_upgrade(cx: &Context, mut stored: Stored) -> Result<Stored> {
    let hook = cx.spec().hooks.before_upgrade.get(cx.ty.name());
    let (Some(hook), RawState::Json(state)) = (hook, &mut stored.state) else {
        return Ok(stored);
    };
    // The state has the attributes of its own time, so their names cannot be checked.
    let HookRun {
        returned,
        read,
        written,
    } = hook.run(state, stored.version);
    stored.version =
        returned.map_err(|failure| explain(&hook.title, &failure, may_quote_secret(&read, state, &cx.report)))?;
    if let Value::Object(attributes) = state {
        attributes.extend(written.into_iter().map(|it| (it.name, it.value)));
    }
    Ok(stored)
}

/// The ID that a hook gives an object, unless there is no hook or the ID could show a secret of the `outputs`.
pub(crate) fn compute_id(cx: &mut Context, object: &Value, outputs: &Property) -> Result<Option<String>> {
    let Some(hook) = cx.spec().hooks.compute_id.get(cx.ty.name()).cloned() else {
        return Ok(None);
    };
    let HookRun { returned, read, .. } = run(&hook, object, &cx.report)?;
    if let Some(secret) = first_secret(&read, &cx.ty.shape, outputs) {
        let reason = format!(
            "this is secret and Pulumi never encrypts an ID, so the ID that {} makes of it is not used",
            hook.title
        );
        cx.report.warn(Fault::at(&PropertyPath::root(&secret.property), reason));
        return Ok(None);
    }
    match returned {
        Ok(id) if !id.is_empty() => Ok(Some(id)),
        _ => Err(Error::new(format!("{} gave no ID", hook.title))),
    }
}

/// Changes the `outputs` that show `object`.
pub(crate) fn change_outputs(cx: &Context, object: &Value, outputs: &mut Property) -> Result<()> {
    match cx.spec().hooks.change_outputs.get(cx.ty.name()) {
        Some(hook) => edit(hook, object, &cx.report, outputs),
        None => Ok(()),
    }
}

/// Fails if [`change_outputs`] does. Outputs are stored whatever it says, so this is asked apart.
pub(crate) fn check_outputs(cx: &Context, object: &Value) -> Result<()> {
    change_outputs(cx, object, &mut Property::empty_object())
}

/// Fails if the hook does, unless it has read something unknown, and so will be asked again.
fn run<T>(hook: &Hook<T>, object: &Value, report: &Report) -> Result<HookRun<T>> {
    let shape = &report.shape;
    let done = hook.run(object, ());
    let mut named = done.read.iter().chain(done.written.iter().map(|it| &it.name));
    if let Some(name) = named.find(|name| shape.by_name(name).is_none()) {
        let near = suggestion(name, shape.fields().iter().map(|field| field.name.as_str()));
        return Err(Error::Hook(format!(
            "{}: there is no attribute `{name}`{near}",
            hook.title
        )));
    }
    match &done.returned {
        Err(failure) if are_known(&done.read, object) => Err(explain(
            &hook.title,
            failure,
            may_quote_secret(&done.read, object, report),
        )),
        _ => Ok(done),
    }
}

/// Runs a hook on `object`, and makes its changes in the `properties` that show that.
fn edit(hook: &Hook<()>, object: &Value, report: &Report, properties: &mut Property) -> Result<()> {
    let shape = &report.shape;
    let mut changes = Vec::new();
    for Written {
        name,
        value,
        mut sources,
    } in run(hook, object, report)?.written
    {
        let Some(field) = shape.by_name(&name) else { continue };
        let mut changed = to_outputs(&value, &field.shape);
        if count_values(&value) != count_properties(&changed) {
            let reason = format!("{} has set this to a value of another type", hook.title);
            return Err(Fault::at(&PropertyPath::root(&field.property), reason).into());
        }
        if !are_known(&sources, object) {
            changed = Property::Unknown;
        }
        sources.insert(name);
        if !changed.is_null() && first_secret(&sources, shape, properties).is_some() {
            changed = changed.secret();
        }
        changes.push((&field.property, changed));
    }
    for (property, changed) in changes {
        properties.set(property, changed);
    }
    Ok(())
}

fn explain(hook: &str, failure: &HookFailure, may_quote_secret: bool) -> Error {
    Error::Hook(match failure {
        HookFailure::Said(Cow::Owned(_)) if may_quote_secret => {
            format!("{hook} failed. It has read a secret, so its message is shown only if that is a literal")
        }
        HookFailure::Said(reason) => format!("{hook} failed: {reason}"),
        HookFailure::Panicked(place) => format!("{hook} panicked at {place}; report this to the plugin's makers"),
    })
}

/// Whether a secret is among what a hook has `read` of `object`.
fn may_quote_secret(read: &BTreeSet<String>, object: &Value, report: &Report) -> bool {
    let is_hidden = |value: &Value| scalar_text(value).is_some_and(|text| report.secrets.redacted(&text).has_hidden);
    let is_sensitive = |name: &str| report.shape.by_name(name).is_some_and(Field::has_secret);
    let mut set = read.iter().filter(|name| !object.get(name).is_null());
    set.any(|name| is_sensitive(name) || any_scalar(object.get(name), &is_hidden))
}

fn any_scalar(value: &Value, test: &impl Fn(&Value) -> bool) -> bool {
    is_scalar(value) && test(value) || children(value).any(|child| any_scalar(child, test))
}

fn is_scalar(value: &Value) -> bool {
    matches!(value.inner(), Value::Bool(_) | Value::Number(_) | Value::String(_))
}

fn children(value: &Value) -> impl Iterator<Item = &Value> {
    value.elements().iter().chain(members(value).map(|(_, member)| member))
}

fn are_known(names: &BTreeSet<String>, object: &Value) -> bool {
    names.iter().all(|name| object.get(name).is_wholly_known())
}

fn first_secret<'a>(names: &BTreeSet<String>, shape: &'a Shape, properties: &Property) -> Option<&'a Field> {
    let holds_secret = |field: &&Field| {
        let property = properties.get(&field.property);
        property.any(&Property::is_secret) || (field.has_secret() && !property.is_null())
    };
    names.iter().filter_map(|name| shape.by_name(name)).find(holds_secret)
}

/// The strings, numbers and bools in a value. Those that do not fit a shape are missing from its property.
fn count_values(value: &Value) -> usize {
    usize::from(is_scalar(value)) + children(value).map(count_values).sum::<usize>()
}

fn count_properties(property: &Property) -> usize {
    let is_scalar = matches!(
        property.revealed(),
        Property::Bool(_) | Property::Number(_) | Property::String(_)
    );
    usize::from(is_scalar) + property.children().map(count_properties).sum::<usize>()
}
