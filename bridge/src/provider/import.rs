//! Inputs for an imported object. They become the user's code, so they must validate and then plan no change.
//!
//! State does not say which of its values were configured, and no schema says which attributes exclude each other.
//! So we start with little, and let the provider judge.

use std::collections::{BTreeMap, BTreeSet};

use causeway_shim::{Action, Diagnostic, Error, Object, Path, Step, Value};

use super::operation::Operation;
use crate::{
    convert::{is_blank, members, show_as_inputs},
    error::Fault,
    mapping::{Field, Shape},
    path::PropertyPath,
    property::Property,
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

impl Operation {
    pub(super) async fn derive_inputs(&mut self, object: &Object) -> Property {
        let ty = self.ty.clone();
        let mut config = configurable(&object.value, &ty.shape, Keep::Filled);
        // Every legacy resource has an `id` that only claims to be an input.
        let inputs = || {
            ty.shape
                .fields()
                .iter()
                .filter(|f| f.is_input() && !(f.name == "id" && f.usage.computed))
        };
        if inputs().all(|field| field.name != "id") {
            set(&mut config, "id", Value::Null);
        }
        let mut errors = self.errors(&config).await;
        // A member of a plain object may be required though no schema says so, and its value a zero.
        for field in inputs() {
            let concerns = |error: &Diagnostic| error.path.first() == Some(&Step::Attribute(field.name.clone()));
            for candidate in variants(&object.value, field, &config) {
                if !errors.iter().any(concerns) {
                    break;
                }
                let after = self.errors(&candidate).await;
                if !after.iter().any(concerns) && after.len() < errors.len() {
                    (config, errors) = (candidate, after);
                }
            }
        }
        while let culprits @ [_, ..] = &culprits(&errors, &config, &ty.shape)[..] {
            for path in culprits {
                config.at_mut(path).map(std::mem::take);
            }
            errors = self.errors(&config).await;
        }
        // A blank that was left out may differ from a default.
        let mut differing = if errors.is_empty() {
            self.differing(object, &config).await
        } else {
            None
        };
        for field in inputs() {
            for candidate in variants(&object.value, field, &config) {
                let Some(before) = differing.as_ref().filter(|differing| differing.contains(&field.name)) else {
                    break;
                };
                if self.errors(&candidate).await.is_empty()
                    && let Some(after) = self.differing(object, &candidate).await
                    && !after.contains(&field.name)
                    && after.len() < before.len()
                {
                    (config, differing) = (candidate, Some(after));
                }
            }
        }
        if !errors.is_empty() {
            let reasons = self.report.lines(Error::Diagnostics(errors).into()).join("; ");
            self.report.warn(Fault::new(format!(
                "the imported inputs must be completed by hand: {reasons}"
            )));
        }
        for field in inputs().filter(|field| differing.as_ref().is_some_and(|names| names.contains(&field.name))) {
            let reason = "the provider plans to change this whatever the imported inputs say, perhaps because it \
                          cannot read it back; look at the preview, and consider `ignoreChanges`";
            self.report
                .warn(Fault::at(&PropertyPath::root(&field.property), reason));
        }
        show_as_inputs(&config, &ty.shape)
    }

    async fn errors(&self, config: &Value) -> Vec<Diagnostic> {
        match self.ty.resource.validate(config.clone(), &mut Vec::new()).await {
            Err(Error::Diagnostics(errors)) => errors,
            _ => Vec::new(),
        }
    }

    /// The attributes that a plan for `config` would change, or `None` if the provider refuses to plan.
    async fn differing(&self, object: &Object, config: &Value) -> Option<Vec<String>> {
        let plan = self
            .ty
            .resource
            .plan(Some(object), config.clone(), &[], &mut Vec::new())
            .await
            .ok()?;
        let differs = |(name, planned): &(&str, &Value)| {
            plan.action != Action::NoOp && !crate::convert::could_be(planned, object.value.get(name))
        };
        Some(
            members(&plan.planned)
                .filter(differs)
                .map(|(name, _)| name.to_owned())
                .collect(),
        )
    }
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
