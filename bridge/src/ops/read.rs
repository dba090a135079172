//! Read, which has three callers: refresh, import and `get`.

use std::sync::Arc;

use causeway_shim::Object;

use crate::{
    error::{Error, Failure, Result},
    go_bridge::meta,
    pulumi::{Property, Urn},
    secrets::mark_sensitive,
    session::{Live, ObjectOrigin, Refresh, Session},
    shape::META,
    state::{Notes, Status, record},
    steps::{
        Context, check_outputs, config_of, contents, derive_inputs, ensure_gone, hooks, id, identity, load_prior,
        stored_outputs, timeouts, write_only,
    },
    values::Digits,
};

pub(crate) struct ReadRequest {
    pub(crate) urn: Urn,
    /// An ID or, for an import or a `get`, an identity.
    pub(crate) id: String,
    /// A refresh gives the stored ones. An import gives nothing, and a `get` gives its arguments as both.
    pub(crate) inputs: Property,
    pub(crate) outputs: Property,
    /// In seconds, or 0.
    pub(crate) timeout: f64,
}

pub(crate) struct ReadResult {
    pub(crate) id: String,
    pub(crate) outputs: Property,
    /// A refresh returns none: they are the user's, and it has no say in them.
    pub(crate) inputs: Option<Property>,
}

/// Gives `None` if there is no such object.
pub(crate) async fn read(session: &Arc<Session>, request: ReadRequest) -> Result<Option<ReadResult>, Failure> {
    let mut cx = Context::of_stored(session, &request.urn, &request.outputs)?;
    cx.report.register(&request.outputs);
    cx.report.register(&request.inputs);
    let is_refresh =
        record::is_stored(&request.outputs) || (request.outputs != request.inputs && request.outputs.has_members());
    let result = if is_refresh {
        refresh(&mut cx, request).await
    } else {
        import(&mut cx, request).await
    };
    cx.report.finish(result).await
}

async fn refresh(cx: &mut Context, request: ReadRequest) -> Result<Option<ReadResult>> {
    let prior = load_prior(cx, &request.id, &request.outputs).await?;
    let mut timed = prior.object.clone();
    let own_timeouts = timeouts::lend(cx, &mut timed, "read", request.timeout);
    let Some(mut object) = cx.ty.resource.read(&timed, &mut cx.report.warnings).await? else {
        ensure_gone(cx, &prior)?;
        return Ok(None);
    };
    own_timeouts.restore(&mut object.value);
    cx.register_secrets(&object.value);
    hooks::check_outputs(cx, &object.value)?;
    if object.private == timed.private {
        object.private = prior.object.private;
    }
    let found = if object.value == prior.object.value {
        Refresh::Unchanged
    } else {
        Refresh::Drifted
    };
    cx.ledger().refreshed(&request.urn, found);

    let status = if prior.notes.status == Status::Tainted {
        Status::Tainted
    } else {
        Status::Healthy
    };
    let notes = Notes {
        status,
        has_stale_id: false,
        ..prior.notes
    };
    let mut outputs = stored_outputs(cx, &object, &notes, &request.inputs, &request.outputs);
    contents::keep_unread(cx, &request.outputs, &mut outputs);
    let new_id = if id::is_chosen(cx, &request.id, &request.outputs) {
        None
    } else {
        id::own(cx, &object.value, &outputs)
    };
    Ok(Some(ReadResult {
        id: new_id.unwrap_or(request.id),
        outputs,
        inputs: None,
    }))
}

/// An import or a `get`.
async fn import(cx: &mut Context, request: ReadRequest) -> Result<Option<ReadResult>> {
    let ty = cx.ty.clone();
    write_only::refuse_in_get(&ty, &request.outputs)?;
    let Some(object) = find(cx, &request.id, &request.outputs).await? else {
        return Ok(None);
    };
    cx.register_secrets(&object.value);
    let notes = Notes {
        creation: Some(record::FOUND.to_owned()),
        ..Notes::default()
    };
    let outputs = stored_outputs(cx, &object, &notes, &request.inputs, &Property::Null);
    check_outputs(cx, &object.value)?;
    id::warn_of_secret_import(cx, &request.id);

    let mut inputs = derive_inputs(cx, &object).await;
    mark_sensitive(&mut inputs, &ty.shape);
    cx.report.secrets.mark_copies(&mut inputs, &ty.shape, &request.inputs);
    // Check follows, with no outputs to take a long number's digits from.
    cx.ledger()
        .saw_long_numbers(&request.urn, Digits::large(&object.value, &ty.shape));

    let id = hooks::compute_id(cx, &object.value, &outputs)?;
    let id = id.or_else(|| id::of_new(cx, &object.value, &outputs));
    let id = id.unwrap_or(request.id);
    cx.ledger()
        .got_object(Live::new(&request.urn, &id, &outputs, ObjectOrigin::Found));
    Ok(Some(ReadResult {
        id,
        outputs,
        inputs: Some(inputs),
    }))
}

/// Finds an object by its ID. A type that cannot be imported may still be read, with the `arguments` of a `get`.
async fn find(cx: &mut Context, id: &str, arguments: &Property) -> Result<Option<Object>> {
    let imported = identity::import(cx, id).await;
    if !imported.as_ref().is_err_and(Error::is_refusal) || !arguments.has_members() {
        return imported;
    }
    // Checked as config, the arguments get their own errors, and not those of damaged state.
    config_of(cx, arguments, Digits::default)?;
    let mut state = arguments.clone();
    state.set(META, meta::write(cx.ty.for_record().version, &[]));
    let stub = load_prior(cx, id, &state).await?;
    Ok(cx.ty.resource.read(&stub.object, &mut cx.report.warnings).await?)
}
