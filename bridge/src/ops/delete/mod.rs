//! Delete. The engine deletes whatever a resource had before, though that may now be the object of a resource that
//! stays: its own successor, or the same one under a new name. So every process of the run watches over its resources.

mod deletion;
mod peers;
mod repair;
mod suspect;
mod take_over;
mod watch;

use std::sync::Arc;

use causeway_shim::Object;

pub(crate) use self::peers::join_run;
use self::{
    deletion::{Claim, Deletion, Snapshot},
    peers::Watcher,
};
use crate::{
    error::{Error, Failure, Fault, Result},
    pulumi::{Property, Urn},
    session::{DeployedAssets, Session},
    steps::{
        Context, apply_plan, config_of, is_always_read, load_prior, plan_create, read_object, read_prior, timeouts,
        write_only,
    },
    values::Digits,
};

pub(crate) struct DeleteRequest {
    pub(crate) urn: Urn,
    pub(crate) id: String,
    pub(crate) inputs: Property,
    pub(crate) outputs: Property,
    /// In seconds, or 0.
    pub(crate) timeout: f64,
}

pub(crate) async fn delete(session: &Arc<Session>, request: DeleteRequest) -> Result<(), Failure> {
    let mut cx = Context::of_stored(session, &request.urn, &request.outputs)?;
    let result = run(&mut cx, request).await;
    cx.report.finish(result).await
}

async fn run(cx: &mut Context, request: DeleteRequest) -> Result<()> {
    let DeleteRequest {
        urn,
        id,
        inputs,
        outputs,
        timeout,
    } = request;
    cx.report.register(&inputs);
    drop(inputs);
    cx.report.register(&outputs);
    refuse_if_successor_is_deferred(cx).await?;
    let prior = load_prior(cx, &id, &outputs).await?;
    let is_doubted = cx.ledger().is_gone(&urn) || is_always_read(cx, &prior);
    let found = if is_doubted {
        read_prior(cx, &prior).await?
    } else {
        Some(prior.object)
    };
    let Some(old) = found else { return Ok(()) };

    let deletion = Deletion {
        is_early: cx.ledger().awaits_create(&urn),
        urn,
        type_name: cx.ty.name().to_owned(),
        object: Snapshot::of(&cx.ty.resource.store(&old)),
        creation: prior.notes.creation,
        settings: cx.session.setting_hashes().clone(),
        working_dir: cx.session.package.working_dir.clone(),
    };
    let watchers = peers::watchers(&cx.session, Arc::new(deletion)).await;
    let mut watchers = watchers.map_err(|reason| relayed(cx, &reason))?;
    let mut is_gone = false;
    if watchers.iter().any(Watcher::has_overlap) {
        tracing::debug!("the object may overlap that of a resource that stays");
        match read_object(cx, &old).await? {
            Some(now) if is_claimed(cx, &mut watchers, &now).await? => return Ok(()),
            Some(_) => {}
            // A provider may take an object that was overwritten for gone, and yet delete what is there now.
            None => is_gone = true,
        }
    }
    // Even a delete that fails may have done harm.
    let destroyed = if is_gone {
        Ok(())
    } else {
        destroy(cx, old, timeout).await
    };
    let repaired = repair_all(cx, watchers).await;
    destroyed.and(repaired)
}

/// For `--replace` and a taint the engine asks for no diff, and with `deleteBeforeReplace` it deletes first. The preview
/// has only warned that the new object cannot be planned yet.
async fn refuse_if_successor_is_deferred(cx: &mut Context) -> Result<()> {
    let inputs = cx.ledger().take_new_inputs(cx.urn());
    let Some(inputs) = inputs.filter(|_| !cx.ledger().is_replaced(cx.urn())) else {
        return Ok(());
    };
    let inputs = write_only::receive_checked(cx.into(), inputs.unpack()).values;
    let config = config_of(cx, &inputs, Digits::default)?;
    let _files = cx.lend_assets(&inputs, &DeployedAssets::default()).await?;
    match plan_create(cx, config).await {
        Err(error) if error.is_deferral() => Err(error),
        _ => Ok(()),
    }
}

/// Whether a resource that stays has the very object. If so, the user is told why it is not deleted.
async fn is_claimed(cx: &mut Context, watchers: &mut [Watcher], old: &Object) -> Result<bool> {
    let snapshot = Snapshot::of(&cx.ty.resource.store(old));
    for watcher in watchers.iter_mut().filter(|watcher| watcher.has_overlap()) {
        match watcher.claim(&snapshot).await.map_err(|reason| relayed(cx, &reason))? {
            None => continue,
            Some(Claim::Imported) => cx.report.warn(Fault::new(
                "the `import` option names the object that this resource had already, so that is not deleted; remove \
                 the option once an object is imported",
            )),
            Some(Claim::Successor) => cx
                .report
                .inform("the old object and the new are one, so that is not deleted"),
            Some(Claim::Other { name }) => {
                cx.report.inform(format!(
                    "this is also the object of the resource '{name}', so it is not deleted"
                ));
            }
        }
        return Ok(true);
    }
    Ok(false)
}

async fn destroy(cx: &mut Context, mut old: Object, timeout: f64) -> Result<()> {
    timeouts::lend(cx, &mut old, "delete", timeout);
    let plan = cx.ty.resource.plan_destroy(&old, &mut cx.report.warnings).await?;
    let Some(error) = apply_plan(cx, plan).await?.error else {
        return Ok(());
    };
    // The engine updates what an object depends on first, so a grant may be revoked from a role by its old name.
    if !error.is_refusal() || !matches!(read_object(cx, &old).await, Ok(None)) {
        return Err(error);
    }
    if !cx.ledger().is_kept(cx.urn()) {
        let hint =
            "the provider no longer finds this object. If it is gone, `pulumi refresh` takes it out of the state";
        return Err(error.with_hint(hint));
    }
    cx.report
        .inform("the old object no longer exists, so there is nothing to delete");
    Ok(())
}

/// Fails unless all the harm is undone. The old object then stays in the state, and its delete is tried again.
async fn repair_all(cx: &mut Context, watchers: Vec<Watcher>) -> Result<()> {
    let mut failures = Vec::new();
    for watcher in watchers {
        let repairs = watcher.repair().await;
        failures.extend(repairs.failures);
        for name in repairs.restored {
            cx.report.warn(Fault::new(format!(
                "deleting the old object also removed all or part of the object of '{name}', so that was applied again \
                 from its inputs. That restores no data"
            )));
        }
    }
    if failures.is_empty() {
        Ok(())
    } else {
        Err(relayed(cx, &failures.join("\n")))
    }
}

/// An error from a watcher. Another process does not know which of this resource's values are secret.
fn relayed(cx: &Context, reason: &str) -> Error {
    Error::new(cx.report.secrets.redact(reason))
}
