//! Running a plugin's hooks. One that fails changes nothing.

use std::collections::BTreeSet;

use causeway_shim::{RawState, Stored, Value};

use super::context::Context;
use crate::{
    error::{Error, Fault, Result},
    pulumi::{Property, PropertyPath},
    session::RunningPackage,
    shape::{Field, Shape},
    spec::hooks::{Hook, HookRun, Written},
    text::suggestion,
    values::{Digits, members, to_config, to_outputs},
};

pub(crate) fn check_settings(package: &RunningPackage, config: &Value) -> Result<()> {
    let Some(hook) = &package.spec.hooks.check_settings else {
        return Ok(());
    };
    run(hook, config, &package.config_shape).map(drop)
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
    edit(hook, &config, &cx.ty.shape, inputs)
}

pub(crate) fn before_upgrade(cx: &Context, mut stored: Stored) -> Result<Stored> {
    let hook = cx.spec().hooks.before_upgrade.get(cx.ty.name());
    let (Some(hook), RawState::Json(state)) = (hook, &mut stored.state) else {
        return Ok(stored);
    };
    // The state has the attributes of its own time, so their names cannot be checked.
    let HookRun { returned, written, .. } = hook.run(state, stored.version);
    stored.version = returned.map_err(Error::Hook)?;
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
    let HookRun { returned, read, .. } = run(&hook, object, &cx.ty.shape)?;
    if let Some(secret) = first_secret(&read, &cx.ty.shape, outputs) {
        let reason = format!(
            "this is secret and Pulumi never encrypts an ID, so the ID that {} makes of it is not used",
            hook.title
        );
        cx.report.warn(Fault::at(&PropertyPath::root(&secret.property), reason));
        return Ok(None);
    }
    match returned.map_err(Error::Hook)? {
        id if id.is_empty() => Err(Error::new(format!("{} gave an empty ID", hook.title))),
        id => Ok(Some(id)),
    }
}

/// Changes the `outputs` that show `object`.
pub(crate) fn change_outputs(cx: &Context, object: &Value, outputs: &mut Property) -> Result<()> {
    match cx.spec().hooks.change_outputs.get(cx.ty.name()) {
        Some(hook) => edit(hook, object, &cx.ty.shape, outputs),
        None => Ok(()),
    }
}

/// Fails if [`change_outputs`] does. Outputs are stored whatever it says, so this is asked apart.
pub(crate) fn check_outputs(cx: &Context, object: &Value) -> Result<()> {
    change_outputs(cx, object, &mut Property::empty_object())
}

/// Fails if the hook does, unless it has read something unknown, and so will be asked again.
fn run<T>(hook: &Hook<T>, object: &Value, shape: &Shape) -> Result<HookRun<T>> {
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
        Err(reason) if are_known(&done.read, object) => Err(Error::Hook(reason.clone())),
        _ => Ok(done),
    }
}

/// Runs a hook on `object`, and makes its changes in the `properties` that show that.
fn edit(hook: &Hook<()>, object: &Value, shape: &Shape, properties: &mut Property) -> Result<()> {
    let mut changes = Vec::new();
    for Written {
        name,
        value,
        mut sources,
    } in run(hook, object, shape)?.written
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
    let children = value.elements().iter().chain(members(value).map(|(_, member)| member));
    let is_scalar = matches!(value.inner(), Value::Bool(_) | Value::Number(_) | Value::String(_));
    usize::from(is_scalar) + children.map(count_values).sum::<usize>()
}

fn count_properties(property: &Property) -> usize {
    let is_scalar = matches!(
        property.revealed(),
        Property::Bool(_) | Property::Number(_) | Property::String(_)
    );
    usize::from(is_scalar) + property.children().map(count_properties).sum::<usize>()
}
