//! Update. Nothing passes to it from Diff, so it plans again, as core does before it applies.

use std::sync::Arc;

use causeway_shim::{Action, Plan, Value};

use crate::{
    error::{Error, Failure, Fault, Result},
    pulumi::{Packed, Property, Urn},
    session::{DeployedAssets, Live, ObjectOrigin, Session},
    state::{MISSING_ID, Notes, Status},
    steps::{
        Applied, ApplyError, Context, Desired, OwnTimeouts, apply_plan, check_outputs, config_for_prior,
        current_object, deferred_outputs, finish_apply, id, load_prior, partial_state, plan_change, planned_outputs,
        stored_outputs, taint_hint, timeouts, write_only,
    },
    values::scalar_text,
};

pub(crate) struct UpdateRequest {
    pub(crate) urn: Urn,
    pub(crate) id: String,
    pub(crate) inputs: Property,
    pub(crate) old_inputs: Property,
    pub(crate) old_outputs: Property,
    pub(crate) ignore_changes: Vec<String>,
    /// In seconds, or 0.
    pub(crate) timeout: f64,
    pub(crate) is_preview: bool,
}

pub(crate) struct Updated {
    pub(crate) outputs: Property,
    /// The engine takes no ID from an update, so it must read the object before the next.
    pub(crate) has_new_id: bool,
}

pub(crate) async fn update(session: &Arc<Session>, request: UpdateRequest) -> Result<Updated, Failure> {
    let mut cx = Context::of_stored(session, &request.urn, &request.old_outputs)?;
    let is_preview = request.is_preview;
    let result = match run(&mut cx, request).await {
        Err(ApplyError { error, .. }) if is_preview && error.is_deferral() => Ok(Updated {
            outputs: deferred_outputs(&mut cx, error),
            has_new_id: false,
        }),
        result => result,
    };
    finish_apply(cx, result).await
}

async fn run(cx: &mut Context, request: UpdateRequest) -> Result<Updated, ApplyError> {
    let UpdateRequest {
        urn,
        id,
        inputs,
        old_inputs,
        old_outputs,
        ignore_changes,
        timeout,
        is_preview,
    } = request;
    // The engine asks for an update only because Diff could not tell it what to do.
    if let Some(deferral) = cx.ledger().deferral(&urn) {
        return Err(deferral.into());
    }
    let ty = cx.ty.clone();
    cx.report.register(&old_inputs);
    let deployed = DeployedAssets::of(&old_inputs);
    // They may hold large strings, and are needed only for dynamic values.
    let old_inputs = Some(old_inputs).filter(|_| ty.shape.has_dynamic()).unwrap_or_default();

    let checked = Packed::of(&inputs);
    let live_with = |outputs: &Property| {
        Live::new(&urn, &id, outputs, ObjectOrigin::Stored).managed(checked.clone(), &ignore_changes)
    };
    cx.ledger().got_object(live_with(&old_outputs));
    let inputs = write_only::receive_checked(cx.into(), inputs);
    cx.report.register(&old_outputs);
    let prior = load_prior(cx, &id, &old_outputs).await?;
    let keeps_id = id == MISSING_ID || id::is_chosen(cx, &id, &old_outputs);
    drop(old_outputs);

    // An error hook's retry of a failed create comes as an update, which would find nothing to do.
    if prior.notes.status == Status::Tainted {
        let partial = partial_state(cx, id, prior.object, &prior.notes, &inputs.values);
        return Err(ApplyError {
            error: Error::new(taint_hint(&urn)),
            partial,
        });
    }
    let mut config = config_for_prior(cx, &inputs.values, &prior, &old_inputs)?;
    let _files = cx.lend_assets(&inputs.values, &deployed).await?;
    let gone = || Error::new("the object no longer exists; run `pulumi up` again to create it");
    let current = current_object(cx, &prior).await?.ok_or_else(gone)?;
    let desired = Desired {
        current: &current,
        inputs: &inputs,
        ignore_changes: &ignore_changes,
    };
    desired.ignore_within(&mut config, &ty.shape);
    let (mut plan, own_timeouts) = plan_with_timeout(cx, desired, config, timeout).await?;
    write_only::require_used(cx, &inputs, &current.object.value, &plan.planned)?;
    if is_preview {
        own_timeouts.restore(&mut plan.planned);
        check_outputs(cx, &plan.planned)?;
        return Ok(Updated {
            outputs: planned_outputs(cx, &plan.planned, &inputs.values),
            has_new_id: false,
        });
    }

    let Applied { mut object, error } = apply_plan(cx, plan).await?;
    if let Some(object) = &mut object {
        own_timeouts.restore(&mut object.value);
    }
    let object = object.unwrap_or_else(|| current.object.into_owned());
    let own_id = scalar_text(object.value.get("id"));
    let has_new_id = !keeps_id && own_id.as_ref().is_some_and(|own| *own != id);
    // After an error the legacy SDK returns what it meant to do, whether or not it did it.
    let status = if error.is_some() {
        Status::Stale
    } else {
        Status::Healthy
    };
    let notes = Notes {
        status,
        has_stale_id: has_new_id,
        ..prior.notes.clone()
    };
    if let Some(error) = error.or_else(|| check_outputs(cx, &object.value).err()) {
        return Err(ApplyError {
            error,
            partial: partial_state(cx, id, object, &notes, &inputs.values),
        });
    }

    let outputs = stored_outputs(cx, &object, &notes, &inputs.values, &Property::Null);
    if has_new_id {
        cx.report.warn(Fault::new(
            "the object has a new `id`, and Pulumi takes none from an update. Run `pulumi up` again: it reads the \
             object first, and gives the new ID to this resource's dependents",
        ));
    } else if own_id.as_ref() == Some(&id) {
        // The `id` may only now have become secret.
        id::warn_if_secret(cx, &outputs);
    }
    cx.ledger().got_object(live_with(&outputs));
    Ok(Updated { outputs, has_new_id })
}

async fn plan_with_timeout(
    cx: &mut Context,
    desired: Desired<'_>,
    config: Value,
    seconds: f64,
) -> Result<(Plan, OwnTimeouts)> {
    // A timeout is itself a change, and must not be the only one.
    let is_timed = seconds > 0.0 && plan_change(cx, desired, config.clone()).await?.action != Action::NoOp;
    let (config, own_timeouts) = timeouts::lend_to_config(cx, config, "update", if is_timed { seconds } else { 0.0 })?;
    Ok((plan_change(cx, desired, config).await?, own_timeouts))
}
