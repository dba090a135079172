//! Inputs for an imported object. They become the user's code, so they must validate and then plan no change.
//!
//! State does not say which of its values were configured, and no schema says which attributes exclude each other.
//! So we start with little, and let the provider judge.

use std::collections::{BTreeMap, BTreeSet};

use causeway_shim::{Action, Diagnostic, Error, Object, Path, Step, Value};

use super::context::Context;
use crate::{
    error::Fault,
    pulumi::{Property, PropertyPath},
    session::ResourceType,
    shape::{Field, Shape},
    values::{could_be, is_blank, members, to_inputs},
};

/// How much of the state a config repeats. The legacy SDK stores a blank for every attribute that was left out.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Keep {
    Filled,
    AlsoFalse,
    AlsoZero,
    AlsoEmpty,
    Everything,
}

/// Warns where the inputs that it finds do not validate, or would plan a change.
pub(crate) async fn derive_inputs(cx: &mut Context, object: &Object) -> Property {
    let ty = cx.ty.clone();
    let mut config = configurable(&object.value, &ty.shape, Keep::Filled);
    if input_fields(&ty.shape).all(|field| field.name != "id") {
        set(&mut config, "id", Value::Null);
    }
    let errors = make_valid(&ty, &object.value, &mut config).await;
    if errors.is_empty() {
        let differing = make_unchanging(&ty, object, &mut config).await;
        for field in input_fields(&ty.shape).filter(|field| differing.contains(&field.name)) {
            let reason = "the provider plans to change this whatever the imported inputs say, perhaps because it \
                          cannot read it back; look at the preview, and consider `ignoreChanges`";
            cx.report.warn(Fault::at(&PropertyPath::root(&field.property), reason));
        }
    } else {
        let reasons = cx.report.one_line(Error::Diagnostics(errors));
        cx.report.warn(Fault::new(format!(
            "the imported inputs must be completed by hand: {reasons}"
        )));
    }
    to_inputs(&config, &ty.shape)
}

/// Every legacy resource has an `id` that only claims to be an input.
fn input_fields(shape: &Shape) -> impl Iterator<Item = &Field> {
    shape
        .fields()
        .iter()
        .filter(|field| field.is_input() && !(field.name == "id" && field.usage.computed))
}

/// Changes `config` until the provider accepts it, as far as that can be done. Returns the errors that are left.
async fn make_valid(ty: &ResourceType, object: &Value, config: &mut Value) -> Vec<Diagnostic> {
    let mut errors = errors_of(ty, config).await;
    // A member of a plain object may be required though no schema says so, and its value a zero.
    for field in input_fields(&ty.shape) {
        let concerns = |error: &Diagnostic| error.path.first() == Some(&Step::Attribute(field.name.clone()));
        for candidate in variants(object, field, config) {
            if !errors.iter().any(concerns) {
                break;
            }
            let after = errors_of(ty, &candidate).await;
            if !after.iter().any(concerns) && after.len() < errors.len() {
                *config = candidate;
                errors = after;
            }
        }
    }
    loop {
        let dropped = culprits(&errors, config, &ty.shape);
        if dropped.is_empty() {
            return errors;
        }
        for path in dropped {
            config.at_mut(&path).map(std::mem::take);
        }
        errors = errors_of(ty, config).await;
    }
}

/// Adds to a valid `config` the blanks that differ from a default. Returns the attributes that a plan still changes.
async fn make_unchanging(ty: &ResourceType, object: &Object, config: &mut Value) -> Vec<String> {
    let mut differing = changed_by_plan(ty, object, config).await.unwrap_or_default();
    for field in input_fields(&ty.shape) {
        for candidate in variants(&object.value, field, config) {
            if !differing.contains(&field.name) {
                break;
            }
            if errors_of(ty, &candidate).await.is_empty()
                && let Some(after) = changed_by_plan(ty, object, &candidate).await
                && !after.contains(&field.name)
                && after.len() < differing.len()
            {
                *config = candidate;
                differing = after;
            }
        }
    }
    differing
}

async fn errors_of(ty: &ResourceType, config: &Value) -> Vec<Diagnostic> {
    match ty.resource.validate(config.clone(), &mut Vec::new()).await {
        Err(Error::Diagnostics(errors)) => errors,
        _ => Vec::new(),
    }
}

/// The attributes that a plan for `config` would change, or `None` if the provider refuses to plan.
async fn changed_by_plan(ty: &ResourceType, object: &Object, config: &Value) -> Option<Vec<String>> {
    let plan = ty
        .resource
        .plan(Some(object), config.clone(), &[], &mut Vec::new())
        .await
        .ok()?;
    let differs =
        |(name, planned): &(&str, &Value)| plan.action != Action::NoOp && !could_be(planned, object.value.get(name));
    Some(
        members(&plan.planned)
            .filter(differs)
            .map(|(name, _)| name.to_owned())
            .collect(),
    )
}

/// The attributes to drop next, of those that the provider objects to: one in each object, as that may be enough.
fn culprits(errors: &[Diagnostic], config: &Value, shape: &Shape) -> Vec<Path> {
    let candidate = |error: &Diagnostic| {
        let (Step::Attribute(name), parent) = error.path.split_last()? else {
            return None;
        };
        let owner = parent.iter().try_fold(shape, |shape, step| match step {
            Step::Attribute(name) => shape.by_name(name).map(|field| &field.shape),
            _ => Some(shape.element(0)).filter(|_| !matches!(shape, Shape::Set(_))),
        })?;
        let field = owner.by_name(name).filter(|field| !field.usage.required)?;
        let is_set = config.at(&error.path).is_some_and(|value| !value.is_null());
        // The provider fills a computed attribute in again. And `name` says more than `name_prefix`.
        is_set.then(|| (parent.to_vec(), field.usage.computed, error.path.clone()))
    };
    let ranked: BTreeSet<_> = errors.iter().filter_map(candidate).collect();
    ranked
        .into_iter()
        .map(|(parent, _, path)| (parent, path))
        .collect::<BTreeMap<_, _>>()
        .into_values()
        .collect()
}

/// `config` with ever more of what the state has at `field`.
fn variants<'a>(object: &'a Value, field: &'a Field, config: &Value) -> impl Iterator<Item = Value> + use<'a> {
    let mut config = config.clone();
    [
        Keep::Filled,
        Keep::AlsoFalse,
        Keep::AlsoZero,
        Keep::AlsoEmpty,
        Keep::Everything,
    ]
    .into_iter()
    .filter_map(move |keep| {
        let value = member(object, field, keep);
        (value != *config.get(&field.name)).then(|| {
            set(&mut config, &field.name, value);
            config.clone()
        })
    })
}

fn configurable(value: &Value, shape: &Shape, keep: Keep) -> Value {
    let each = |element| configurable(element, shape.element(0), keep);
    match (value, shape) {
        (Value::Object(_), Shape::Object(_)) => shape
            .fields()
            .iter()
            .map(|field| (&field.name, member(value, field, keep)))
            .collect(),
        (Value::Object(_), Shape::Map(_)) => members(value).map(|(key, element)| (key, each(element))).collect(),
        (Value::List(elements) | Value::Set(elements), Shape::List(_) | Shape::Set(_) | Shape::One(_)) => {
            Value::List(elements.iter().map(each).collect())
        }
        _ => value.clone(),
    }
}

fn member(object: &Value, field: &Field, keep: Keep) -> Value {
    let value = object.get(&field.name);
    let needed = match value {
        _ if field.usage.required => Keep::Filled,
        // By convention `tags_all` is `tags` merged with the provider's defaults.
        _ if field.usage.deprecated || (field.usage.computed && field.name == "tags_all") => Keep::Everything,
        _ if !is_blank(value) || matches!(field.shape, Shape::Object(_)) => Keep::Filled,
        Value::Bool(_) => Keep::AlsoFalse,
        Value::Number(_) => Keep::AlsoZero,
        _ => Keep::AlsoEmpty,
    };
    if field.is_input() && keep >= needed {
        configurable(value, &field.shape, keep)
    } else {
        Value::Null
    }
}

fn set(config: &mut Value, name: &str, value: Value) {
    if let Some(attribute) = config.at_mut(&[Step::Attribute(name.to_owned())]) {
        *attribute = value;
    }
}
