//! From inputs to config, and from config to the provider's plan.

use causeway_shim::{Action, Plan, Value};

use super::{
    context::Context,
    load::{CurrentObject, Prior},
    write_only::{self, Inputs},
};
use crate::{
    error::{Error, Fault, Result},
    go_bridge::keep_lists,
    pulumi::{Property, PropertyPath},
    shape::Shape,
    text::suggestion,
    values::{Digits, ignore_within, ignored_paths, is_long, keep_nulls, to_config},
};

/// The config that `inputs` give. A rounded number among them stands for the same one of the object's `long_numbers`.
pub(crate) fn config_of(cx: &Context, inputs: &Property, long_numbers: impl FnOnce() -> Digits) -> Result<Value> {
    let mut digits = Digits::default();
    if inputs.any(&|input| matches!(input, Property::Number(double) if is_long(*double))) {
        let own = long_numbers();
        let mut ledger = cx.ledger();
        if !own.is_empty() {
            ledger.saw_long_numbers(cx.urn(), own);
        }
        digits = ledger.long_numbers(cx.urn());
    }
    to_config(inputs, &cx.ty.shape, Some(cx.ty.name()), &digits)
}

/// The config that `inputs` give for an object that exists. `old_inputs` tell which dynamic values are unchanged.
pub(crate) fn config_for_prior(cx: &Context, inputs: &Property, prior: &Prior, old_inputs: &Property) -> Result<Value> {
    let stored = &prior.object.value;
    let mut config = config_of(cx, inputs, || Digits::large(stored, &cx.ty.shape))?;
    keep_nulls(&mut config, stored, &cx.ty.shape);
    if prior.notes.has_go_lists {
        keep_lists(&mut config, stored, &cx.ty.shape, old_inputs);
    }
    Ok(config)
}

pub(crate) async fn plan_create(cx: &mut Context, config: Value) -> Result<Plan> {
    Ok(cx.ty.resource.plan(None, config, &[], &mut cx.report.warnings).await?)
}

/// A resource that has an object, and the inputs that it is to have.
#[derive(Clone, Copy)]
pub(crate) struct Desired<'a> {
    pub(crate) current: &'a CurrentObject<'a>,
    pub(crate) inputs: &'a Inputs,
    pub(crate) ignore_changes: &'a [String],
}

impl Desired<'_> {
    /// Obeys those paths of `ignoreChanges` that [`plan_change`] has no way to pass on.
    pub(crate) fn ignore_within(&self, config: &mut Value, shape: &Shape) {
        ignore_within(
            config,
            &self.inputs.values,
            &self.current.object.value,
            shape,
            self.ignore_changes,
        );
    }
}

pub(crate) async fn plan_change(cx: &mut Context, desired: Desired<'_>, config: Value) -> Result<Plan> {
    warn_of_unknown_paths(cx, desired.ignore_changes);
    let prior = &*desired.current.object;
    let ignored = ignored_paths(desired.ignore_changes, &cx.ty.shape, &prior.value, &config);
    let mut plan = cx
        .ty
        .resource
        .plan(Some(prior), config, &ignored, &mut cx.report.warnings)
        .await?;
    write_only::excuse_missing(&mut plan, &prior.value, desired.inputs, &cx.ty.shape);

    if let Some(error) = &desired.current.read_error {
        let reasons = cx.report.one_line(error.clone());
        let unread = format!("its last update failed, and the object cannot be read to see what that did: {reasons}");
        if plan.action == Action::NoOp {
            return Err(Error::new(unread).with_hint("run again, or correct the input that made the update fail"));
        }
        cx.report.warn(Fault::new(unread));
    }
    Ok(plan)
}

/// A path in `ignoreChanges` that a manifest has renamed matches nothing, and so protects nothing.
fn warn_of_unknown_paths(cx: &mut Context, ignore_changes: &[String]) {
    if !cx.spec().is_customized() {
        return;
    }
    let shape = &cx.ty.shape;
    for path in ignore_changes
        .iter()
        .filter_map(|text| text.parse::<PropertyPath>().ok())
    {
        if let Some(root) = path.root_key()
            && !["*", "id"].contains(&root)
            && shape.by_property(root).is_none()
        {
            let near = suggestion(root, shape.fields().iter().map(|field| field.property.as_str()));
            cx.report.warn(Fault::new(format!(
                "`ignoreChanges` lists `{root}`, which is no property{near}"
            )));
        }
    }
}
