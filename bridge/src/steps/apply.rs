//! Sending a plan to be applied. From then on, whatever the provider returns must reach the state.

use causeway_shim::{Action, Object, Plan};

use super::context::Context;
use crate::{
    error::{Error, Failure, PartialState, Result},
    pulumi::Urn,
    secrets::hide_bytes_in_messages,
};

/// What an apply left: an object to store, an error, or both.
pub(crate) struct Applied {
    pub(crate) object: Option<Object>,
    pub(crate) error: Option<Error>,
}

/// The error of a create or an update, with what the engine must store all the same.
pub(crate) struct ApplyError {
    pub(crate) error: Error,
    pub(crate) partial: Option<PartialState>,
}

impl<E: Into<Error>> From<E> for ApplyError {
    fn from(error: E) -> Self {
        ApplyError {
            error: error.into(),
            partial: None,
        }
    }
}

/// Fails only if nothing was sent.
pub(crate) async fn apply_plan(cx: &mut Context, plan: Plan) -> Result<Applied> {
    if cx.session.cancelled.is_cancelled() && plan.action != Action::NoOp {
        return Err(Error::new("cancelled before anything was changed"));
    }
    let remedy = match plan.action {
        Action::Create => "look whether the object was made, and if so import it or delete it",
        _ => "run `pulumi refresh` to find out",
    };
    tracing::debug!(action = ?plan.action, "applying");
    let applied = cx.ty.resource.apply(plan, &mut cx.report.warnings).await;
    if let Some(object) = &applied.object {
        cx.register_secrets(&object.value);
        hide_bytes_in_messages(&object.private);
    }
    let error = applied.error.map(|error| match error {
        causeway_shim::Error::Exited { .. } | causeway_shim::Error::Call { .. } => Error::from(error).with_hint(
            format!("the provider gave no answer, so the outcome is unknown; {remedy}"),
        ),
        _ if cx.session.cancelled.is_cancelled() => {
            Error::from(error).with_hint("the run was cancelled; run it again to go on")
        }
        _ => error.into(),
    });
    Ok(Applied {
        object: applied.object,
        error,
    })
}

/// [`Report::finish`](crate::session::Report::finish) for a create or an update.
pub(crate) async fn finish_apply<T>(cx: Context, result: Result<T, ApplyError>) -> Result<T, Failure> {
    cx.report.flush().await;
    result.map_err(|ApplyError { error, partial }| Failure {
        partial: partial.map(Box::new),
        ..cx.report.failure(error)
    })
}

/// What to tell the user of an object whose create has failed.
pub(crate) fn taint_hint(urn: &Urn) -> String {
    let hint = "the object was made, and is stored as tainted; the next `pulumi up` replaces it, unless you run";
    format!("{hint} `causeway state untaint {}`", urn.name())
}
