//! Check. It returns the user's own inputs, and adds no default of the provider's: what it returns is config from then on.

use std::sync::Arc;

use crate::{
    error::{Error, Failure, Fault, Result},
    go_bridge::defaults,
    pulumi::{Packed, Property, PropertyPath, Urn},
    secrets::mark_sensitive,
    session::{DeployedAssets, FirstPlan, NameOrigin, Session},
    shape::Field,
    state::{Notes, record},
    steps::{Autonaming, Context, auto_name, config_of, contents, hooks, plan_create, write_only},
    values::Digits,
};

#[derive(Default)]
pub(crate) struct CheckRequest {
    pub(crate) urn: Urn,
    pub(crate) inputs: Property,
    pub(crate) old_inputs: Property,
    pub(crate) old_outputs: Property,
    /// What makes a generated name the same in a preview and in its `up`.
    pub(crate) random_seed: Vec<u8>,
    pub(crate) autonaming: Autonaming,
}

pub(crate) struct Checked {
    /// What the engine stores, and gives the calls that follow.
    pub(crate) inputs: Property,
    /// What is wrong with them.
    pub(crate) failures: Vec<String>,
}

pub(crate) async fn check(session: &Arc<Session>, mut request: CheckRequest) -> Result<Checked, Failure> {
    let mut cx = Context::new(session, &request.urn)?;
    let order_note = cx.ledger().checked(&request.urn);
    if let Some(note) = order_note {
        cx.report.inform(note);
    }
    if Notes::of(&request.old_outputs).create_before_destroy {
        cx.ledger().saw_create_before_destroy(&request.urn);
    }
    let mut inputs = write_only::receive_unchecked((&mut cx).into(), std::mem::take(&mut request.inputs));
    cx.report.register(&request.old_inputs);

    let validated = prepare_and_validate(&mut cx, &mut inputs.values, &request).await;
    mark_sensitive(&mut inputs.values, &cx.ty.shape);
    let inputs = write_only::withhold((&mut cx).into(), inputs);
    if !request.old_inputs.has_members() {
        cx.ledger().checked_as_new(&request.urn, Packed::of(&inputs));
    }
    let checked = cx
        .report
        .check_failures(validated)
        .map(|failures| Checked { inputs, failures });
    cx.report.finish(checked).await
}

async fn prepare_and_validate(cx: &mut Context, inputs: &mut Property, request: &CheckRequest) -> Result<()> {
    contents::read_in(cx, inputs).await?;
    hooks::before_check(cx, inputs)?;
    if !defaults::are_in(&request.old_inputs) && !cx.ty.shape.has_default() {
        return name_and_validate(cx, inputs, request).await;
    }
    let given = inputs.clone();
    if defaults::are_in(&request.old_inputs) {
        defaults::carry_over(inputs, &request.old_inputs, &cx.ty.shape);
        if with_defaults(cx, inputs, &given, request).await.is_ok() {
            return Ok(());
        }
        // An old default may be one that this release refuses.
        *inputs = given.clone();
    }
    with_defaults(cx, inputs, &given, request).await
}

/// Validates `inputs` with the manifest's defaults, but without any default that conflicts with what was `given`.
async fn with_defaults(
    cx: &mut Context,
    inputs: &mut Property,
    given: &Property,
    request: &CheckRequest,
) -> Result<()> {
    let exists = request.old_inputs.has_members() || request.old_outputs.has_members();
    let old = if exists { &request.old_inputs } else { &Property::Null };
    defaults::fill_in_and_list(inputs, old, &cx.ty.shape);
    let mut filled = inputs.clone();
    let mut validated = name_and_validate(cx, inputs, request).await;
    let keys = filled.members().map(|(key, _)| key.to_owned());
    let added: Vec<_> = keys
        .filter(|key| given.get(key).is_null() && cx.ty.shape.by_property(key).is_some())
        .collect();
    let count_errors = |result: &Result<()>| result.as_ref().err().map_or(0, |error| error.diagnostics().len());
    for key in added {
        if !is_conflict(&validated) {
            break;
        }
        let mut without = filled.clone();
        without.set(&key, Property::Null);
        let mut named = without.clone();
        let tried = name_and_validate(cx, &mut named, request).await;
        if count_errors(&tried) < count_errors(&validated) {
            (filled, *inputs, validated) = (without, named, tried);
        }
    }
    validated
}

async fn name_and_validate(cx: &mut Context, inputs: &mut Property, request: &CheckRequest) -> Result<()> {
    let ty = cx.ty.clone();
    let Some(field) = ty
        .shape
        .auto_named()
        .filter(|field| inputs.get(&field.property).is_null())
    else {
        return validate(cx, inputs, request).await;
    };
    let generated = auto_name::generate(
        request.urn.name(),
        &request.random_seed,
        &request.autonaming,
        &ty.rules.auto_name,
    );
    match auto_name::old_name(&ty, field, &request.old_inputs, &request.old_outputs) {
        // An object that has done without a name would be replaced for the sake of one.
        Property::Null if request.old_outputs.has_members() && !field.usage.required => {
            validate(cx, inputs, request).await
        }
        Property::Null => {
            let name = generated.map_err(|reason| Fault::at(&PropertyPath::root(&field.property), reason))?;
            try_name(cx, field, name, inputs, request).await
        }
        old => {
            let is_renewed = generated.ok().as_ref() != Some(old.revealed());
            cx.ledger().named(&request.urn, NameOrigin::Inherited { is_renewed });
            inputs.set(&field.property, old.clone());
            let validated = validate(cx, inputs, request).await;
            if !is_conflict(&validated) {
                return validated;
            }
            inputs.set(&field.property, Property::Null);
            validate(cx, inputs, request).await
        }
    }
}

/// Gives a new object `name`, unless the provider refuses that and can do without.
async fn try_name(
    cx: &mut Context,
    field: &Field,
    name: Property,
    inputs: &mut Property,
    request: &CheckRequest,
) -> Result<()> {
    let unnamed = inputs.clone();
    inputs.set(&field.property, name);
    let validated = validate(cx, inputs, request).await;
    if *inputs == unnamed {
        return validated;
    }
    // The user has chosen another way to name the object, such as a prefix.
    if is_conflict(&validated) {
        *inputs = unnamed;
        return validate(cx, inputs, request).await;
    }
    let can_do_without = !field.usage.required && cx.session.configuration.get().is_some();
    let mut first_plan = None;
    if can_do_without {
        // Some rules for a name, such as a suffix that another input calls for, are checked only in a plan.
        let planned = match &validated {
            Ok(()) => plan_new(cx, inputs).await,
            Err(error) => Err(error.clone()),
        };
        match planned {
            Ok(plan) => first_plan = Some(Box::new(plan)),
            // Nothing is known against the name.
            Err(error) if error.is_deferral() => {}
            Err(error) if !error.is_refusal() => return Err(error),
            Err(_) => {
                if validate(cx, &unnamed, request).await.is_ok() && plan_new(cx, &unnamed).await.is_ok() {
                    *inputs = unnamed;
                    return Ok(());
                }
            }
        }
    }
    cx.ledger().named(&request.urn, NameOrigin::Generated { first_plan });
    validated.map_err(|error| auto_name::with_hint(error, inputs, &cx.ty.shape))
}

async fn validate(cx: &mut Context, inputs: &Property, request: &CheckRequest) -> Result<()> {
    let config = config_of(cx, inputs, || record::digits(&request.old_outputs, cx.ty.for_record()))?;
    let _files = cx.lend_assets(inputs, &DeployedAssets::of(&request.old_inputs)).await?;
    Ok(cx.ty.resource.validate(config, &mut cx.report.warnings).await?)
}

async fn plan_new(cx: &mut Context, inputs: &Property) -> Result<FirstPlan> {
    let config = config_of(cx, inputs, Digits::default)?;
    let _files = cx.lend_assets(inputs, &DeployedAssets::default()).await?;
    let plan = plan_create(cx, config.clone()).await?;
    Ok(FirstPlan { config, plan })
}

fn is_conflict(validated: &Result<()>) -> bool {
    matches!(validated, Err(Error::Provider(error)) if error.is_attribute_conflict())
}
