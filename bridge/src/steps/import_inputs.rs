//! Inputs for an imported object. They become the user's code, so they must validate and then plan no change.
//!
//! State does not say which of its values were configured, and no schema says which attributes exclude each other.
//! So we start with little, and let the provider judge.

use std::collections::{BTreeMap, BTreeSet};

use causeway_shim::{Action, Diagnostic, Error, Object, Path, Plan, Step, Value};

use super::context::Context;
use crate::{
    error::Fault,
    pulumi::{Property, PropertyPath},
    session::ResourceType,
    shape::{Field, Shape},
    values::{could_be, ignored_paths, is_blank, is_provider_made, members, to_inputs},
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

/// A first guess at an object's config.
pub(crate) struct Draft {
    pub(crate) config: Value,
    /// The attributes of `config` that the user may never have set.
    pub(crate) doubtful: BTreeSet<String>,
    pub(crate) ignore_changes: Vec<String>,
}

/// A draft, once the provider has judged it.
pub(crate) struct Settled {
    pub(crate) config: Value,
    /// The attributes for which the draft planned a change, and the state's own value plans none.
    pub(crate) repaired: Vec<String>,
    pub(crate) difference: Option<Difference>,
}

/// What the first preview will show of an imported object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Difference {
    /// The provider refuses the inputs, for these reasons.
    Refused(String),
    /// Because of these properties.
    Replace(Vec<String>),
    Update(Vec<String>),
}

impl Draft {
    /// With nothing but the state to go by.
    pub(crate) fn of_state(object: &Value, shape: &Shape) -> Draft {
        let fields = || input_fields(shape);
        Draft {
            config: fields()
                .map(|field| (&field.name, stored_input(object, field)))
                .collect(),
            doubtful: fields()
                .filter(|field| !field.usage.required)
                .map(|field| field.name.clone())
                .collect(),
            ignore_changes: Vec::new(),
        }
    }
}

/// Warns where the inputs that it finds do not validate, or would plan a change.
pub(crate) async fn derive_inputs(cx: &mut Context, object: &Object) -> Property {
    let settled = settle(cx, object, Draft::of_state(&object.value, &cx.ty.shape)).await;
    match settled.difference {
        Some(Difference::Refused(reasons)) => {
            cx.report.warn(Fault::new(format!(
                "the imported inputs must be completed by hand: {reasons}"
            )));
        }
        Some(Difference::Replace(properties) | Difference::Update(properties)) => {
            let reason = "the provider plans to change this whatever the imported inputs say, perhaps because it \
                          cannot read it back; look at the preview, and consider `ignoreChanges`";
            for property in properties {
                cx.report.warn(Fault::at(&PropertyPath::root(&property), reason));
            }
        }
        None => {}
    }
    to_inputs(&settled.config, &cx.ty.shape)
}

/// Leaves out of `draft` what the provider would fill in again, and adds what it needs to plan no change.
pub(crate) async fn settle(cx: &Context, object: &Object, draft: Draft) -> Settled {
    let Draft {
        mut config,
        doubtful,
        ignore_changes,
    } = draft;
    let ty = &cx.ty;
    for field in input_fields(&ty.shape).filter(|field| doubtful.contains(&field.name)) {
        if is_provider_made(field, &object.value) {
            set(&mut config, &field.name, Value::Null);
        }
    }
    let defaults = leave_out_defaults(ty, &object.value, &mut config, &doubtful).await;
    let errors = make_valid(ty, &object.value, &mut config).await;
    if !errors.is_empty() {
        let difference = Some(Difference::Refused(cx.report.one_line(Error::Diagnostics(errors))));
        return Settled {
            config,
            repaired: Vec::new(),
            difference,
        };
    }
    // A default may depend on the other inputs.
    if !defaults.is_empty() {
        let replacement = plan_new(ty, &config).await;
        for (name, value) in defaults {
            if replacement.get(&name) != object.value.get(&name) {
                set(&mut config, &name, value);
            }
        }
    }
    make_unchanging(ty, object, config, &ignore_changes).await
}

/// Every legacy resource has an `id` that only claims to be an input.
pub(crate) fn input_fields(shape: &Shape) -> impl Iterator<Item = &Field> {
    shape
        .fields()
        .iter()
        .filter(|field| field.is_input() && !(field.name == "id" && field.usage.computed))
}

/// Takes out of `config`, and returns, the `doubtful` attributes whose values a new object usually gets by itself.
async fn leave_out_defaults(
    ty: &ResourceType,
    object: &Value,
    config: &mut Value,
    doubtful: &BTreeSet<String>,
) -> BTreeMap<String, Value> {
    let is_set = |name: &&String| !config.get(name).is_null();
    let candidates: Vec<_> = doubtful.iter().filter(is_set).collect();
    if candidates.is_empty() {
        return BTreeMap::new();
    }
    let learn = async || {
        let mut least = config.clone();
        doubtful.iter().for_each(|name| set(&mut least, name, Value::Null));
        if !make_valid(ty, object, &mut least).await.is_empty() {
            return Err(());
        }
        let planned = plan_new(ty, &least).await;
        let filled_in = members(&planned).filter(|(name, _)| least.get(name).is_null());
        Ok(filled_in.map(|(name, value)| (name, value.clone())).collect())
    };
    let Ok(defaults) = ty.defaults.get_or_try_init(learn).await else {
        return BTreeMap::new();
    };
    let usual = candidates
        .into_iter()
        .filter(|name| defaults.get(name) == object.get(name));
    usual.map(|name| (name.clone(), take(config, name))).collect()
}

/// The object that a valid `config` would create, or null if the provider refuses to plan.
async fn plan_new(ty: &ResourceType, config: &Value) -> Value {
    let plan = ty.resource.plan(None, config.clone(), &[], &mut Vec::new()).await;
    plan.map(|plan| plan.planned).unwrap_or_default()
}

/// Changes `config` until the provider accepts it, as far as that can be done. Returns the errors that are left.
async fn make_valid(ty: &ResourceType, object: &Value, config: &mut Value) -> Vec<Diagnostic> {
    let mut errors = errors_of(ty, config).await;
    // A member of a plain object may be required though no schema says so, and its value a zero.
    for field in input_fields(&ty.shape).filter(|field| !field.usage.write_only) {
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

/// Gives a valid `config` more of the state, wherever that keeps a plan from changing the object.
async fn make_unchanging(ty: &ResourceType, object: &Object, mut config: Value, ignore_changes: &[String]) -> Settled {
    let plan_for = async |config: &Value| {
        let ignored = ignored_paths(ignore_changes, &ty.shape, &object.value, config);
        ty.resource
            .plan(Some(object), config.clone(), &ignored, &mut Vec::new())
            .await
            .ok()
    };
    let mut repaired = Vec::new();
    let Some(mut plan) = plan_for(&config).await else {
        return Settled {
            config,
            repaired,
            difference: None,
        };
    };
    for field in input_fields(&ty.shape).filter(|field| !field.usage.write_only) {
        for candidate in variants(&object.value, field, &config) {
            let differing = changed_by(&plan, object);
            if !differing.contains(&field.name) {
                break;
            }
            if errors_of(ty, &candidate).await.is_empty()
                && let Some(next) = plan_for(&candidate).await
                && let after = changed_by(&next, object)
                && !after.contains(&field.name)
                && after.len() < differing.len()
            {
                (config, plan) = (candidate, next);
                repaired.push(field.name.clone());
            }
        }
    }
    Settled {
        config,
        repaired,
        difference: difference(&plan, object, &ty.shape),
    }
}

fn difference(plan: &Plan, object: &Object, shape: &Shape) -> Option<Difference> {
    let property = |name: &String| shape.by_name(name).map(|field| field.property.clone());
    let root = |path: &Path| shape.property_path(path).root_key().map(String::from);
    match plan.action {
        Action::NoOp => None,
        Action::Replace => {
            let properties: BTreeSet<_> = plan.replace_paths.iter().filter_map(root).collect();
            Some(Difference::Replace(properties.into_iter().collect()))
        }
        _ => Some(Difference::Update(
            changed_by(plan, object).iter().filter_map(property).collect(),
        )),
    }
}

async fn errors_of(ty: &ResourceType, config: &Value) -> Vec<Diagnostic> {
    match ty.resource.validate(config.clone(), &mut Vec::new()).await {
        Err(Error::Diagnostics(errors)) => errors,
        _ => Vec::new(),
    }
}

/// The attributes that `plan` changes.
fn changed_by(plan: &Plan, object: &Object) -> Vec<String> {
    let differs =
        |(name, planned): &(&str, &Value)| plan.action != Action::NoOp && !could_be(planned, object.value.get(name));
    members(&plan.planned)
        .filter(differs)
        .map(|(name, _)| name.to_owned())
        .collect()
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

/// What a config would have at `field` of `object`, with nothing but the state to go by.
pub(crate) fn stored_input(object: &Value, field: &Field) -> Value {
    member(object, field, Keep::Filled)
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
    if let Value::Object(attributes) = config {
        attributes.insert(name.to_owned(), value);
    }
}

fn take(config: &mut Value, name: &str) -> Value {
    config
        .at_mut(&[Step::Attribute(name.to_owned())])
        .map(std::mem::take)
        .unwrap_or_default()
}
