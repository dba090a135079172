//! Create. The engine calls no Diff for a new resource, so this plans and then applies.

use std::sync::Arc;

use causeway_shim::{Plan, Value};
use tokio_util::sync::DropGuard;
use uuid::Uuid;

use crate::{
    error::{Error, Failure, Result},
    footprint::Footprint,
    pulumi::{Packed, Property, Urn},
    session::{DeployedAssets, Live, NameOrigin, ObjectOrigin, Session},
    state::{MISSING_ID, Notes, Status},
    steps::{
        Applied, ApplyError, Context, apply_plan, auto_name, check_outputs, config_of, deferred_outputs, finish_apply,
        hooks, id, partial_state, plan_create, planned_outputs, stored_outputs, taint_hint, timeouts, write_only,
    },
    values::Digits,
};

/// What providers' errors say of an object that is in the way. The protocol has no code for that.
const IN_THE_WAY: [&str; 8] = [
    "already",
    "exists",
    "duplicate",
    "conflict",
    "in use",
    "inuse",
    "overlap",
    "taken",
];

pub(crate) struct CreateRequest {
    pub(crate) urn: Urn,
    pub(crate) inputs: Property,
    /// In seconds, or 0.
    pub(crate) timeout: f64,
    pub(crate) is_preview: bool,
}

pub(crate) struct Created {
    /// It is empty in a preview.
    pub(crate) id: String,
    pub(crate) outputs: Property,
}

pub(crate) async fn create(session: &Arc<Session>, request: CreateRequest) -> Result<Created, Failure> {
    let mut cx = Context::new(session, &request.urn)?;
    let is_preview = request.is_preview;
    let result = match run(&mut cx, request).await {
        Err(ApplyError { error, .. }) if is_preview && error.is_deferral() => Ok(Created {
            id: String::new(),
            outputs: deferred_outputs(&mut cx, error),
        }),
        result => result,
    };
    finish_apply(cx, result).await
}

async fn run(cx: &mut Context, request: CreateRequest) -> Result<Created, ApplyError> {
    let checked = if request.is_preview {
        Packed::default()
    } else {
        Packed::of(&request.inputs)
    };
    let inputs = write_only::receive_checked(cx.into(), request.inputs);
    write_only::require_all(&inputs)?;
    let inputs = inputs.values;
    let config = config_of(cx, &inputs, Digits::default)?;
    let _files = cx.lend_assets(&inputs, &DeployedAssets::default()).await?;
    let (config, own_timeouts) = timeouts::lend_to_config(cx, config, "create", request.timeout)?;

    cx.ledger().take_new_inputs(&request.urn);
    let name = cx.ledger().take_name(&request.urn);
    let is_generated = matches!(name, NameOrigin::Generated { .. });
    let ty = cx.ty.clone();
    let with_name_hint = |error| {
        if is_generated {
            auto_name::with_hint(error, &inputs, &ty.shape)
        } else {
            error
        }
    };
    let mut plan = plan_once(cx, config, name).await.map_err(with_name_hint)?;
    if request.is_preview {
        own_timeouts.restore(&mut plan.planned);
        check_outputs(cx, &plan.planned)?;
        id::tell_of_template(cx);
        return Ok(Created {
            id: String::new(),
            outputs: planned_outputs(cx, &plan.planned, &inputs),
        });
    }

    let _underway = wait_for_deletes(cx, &plan).await;
    let Applied { object, error } = apply_plan(cx, plan).await?;
    let Some(mut object) = object else {
        let error = error.unwrap_or_else(|| Error::new("the provider made no object"));
        return Err(with_name_hint(with_collision_hint(cx, error)).into());
    };
    own_timeouts.restore(&mut object.value);
    let notes = Notes {
        status: if error.is_some() {
            Status::Tainted
        } else {
            Status::Healthy
        },
        creation: Some(Uuid::new_v4().simple().to_string()),
        create_before_destroy: cx.ledger().has_create_before_destroy(&request.urn),
        ..Notes::default()
    };
    let outputs = stored_outputs(cx, &object, &notes, &inputs, &Property::Null);
    let computed_id = hooks::compute_id(cx, &object.value, &outputs);
    let id = computed_id.clone().unwrap_or_default();
    let id = id.or_else(|| id::of_new(cx, &object.value, &outputs));
    let id = id.unwrap_or_else(|| MISSING_ID.to_owned());

    // What a failed create returns may be the old object, which `--continue-on-error` goes on to delete.
    let live = Live::new(&request.urn, &id, &outputs, ObjectOrigin::Created);
    cx.ledger().got_object(if error.is_some() {
        live
    } else {
        live.managed(checked, &[])
    });
    let outcome = match error {
        Some(error) => Err(error.with_hint(taint_hint(&request.urn))),
        None => computed_id
            .map_err(|error| error.with_hint("the object was made, and is stored under its usual ID"))
            .and_then(|_| check_outputs(cx, &object.value)),
    };
    match outcome {
        Ok(()) => Ok(Created { id, outputs }),
        Err(error) => Err(ApplyError {
            error,
            partial: partial_state(cx, id, object, &notes, &inputs),
        }),
    }
}

/// Plans `config`, unless Check has done so already to try a generated name.
async fn plan_once(cx: &mut Context, config: Value, name: NameOrigin) -> Result<Plan> {
    match name {
        NameOrigin::Generated {
            first_plan: Some(first),
        } if first.config == config => Ok(first.plan),
        _ => plan_create(cx, config).await,
    }
}

/// Waits for any delete that is under way and could take the new object too, as of an item that shifts along a list.
/// The create then counts as under way until the result is dropped.
async fn wait_for_deletes(cx: &Context, plan: &Plan) -> DropGuard {
    let footprint = Arc::new(Footprint::of(cx.ty.for_footprint(), &plan.planned, &plan.identity));
    loop {
        let begun = cx.session.underway.lock().begin_create(cx.urn(), &footprint);
        match begun {
            Ok(guard) => return guard,
            Err(delete) => delete.wait().await,
        }
    }
}

/// Adds the remedy to the error of a create that another object may have been in the way of.
fn with_collision_hint(cx: &Context, error: Error) -> Error {
    if cx.ledger().is_replaced(cx.urn()) {
        return error.with_hint(
            "if the object that this one replaces is in the way, as by its name, set the resource option \
             `deleteBeforeReplace: true`",
        );
    }
    let said = error
        .diagnostics()
        .iter()
        .map(|diagnostic| diagnostic.to_string().to_lowercase())
        .collect::<String>();
    if !IN_THE_WAY.iter().any(|words| said.contains(words)) {
        return error;
    }
    // For `--replace` and a taint, the engine calls us just as for a new resource.
    error.with_hint(
        "nothing was deleted. If this replaces the object that is in the way, as `--replace` and a taint do, set the \
         resource option `deleteBeforeReplace: true`. If you have renamed its resource, give the old name in `aliases`. \
         If Pulumi does not manage that object yet, import it",
    )
}
