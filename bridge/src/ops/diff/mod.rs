//! Diff. The provider plans, and we only report.

mod order;
mod result;
mod store_only;

use std::{borrow::Cow, sync::Arc};

use causeway_shim::{Action, Path, Plan, Step, Value};

pub(crate) use self::result::{Diffed, PropertyDiff, Verdict};
use self::store_only::Compared;
use crate::{
    error::{Error, Failure, Fault, Result},
    go_bridge::earlier_type,
    pulumi::{Packed, Property, PropertyPath, Urn},
    session::{DeployedAssets, Live, Moved, ObjectOrigin, Refresh, Session},
    state::Status,
    steps::{
        Context, CurrentObject, Desired, Prior, check_outputs, config_for_prior, current_object, id, load_prior,
        numbers, plan_change, plan_create, write_only,
    },
    text::abridged,
    values::{Change, ChangeKind, Diff, DiffSides, detailed_diff},
};

/// How many of the provider's own changes, or reasons to store, are put in words.
const MAX_NOTES: usize = 12;

pub(crate) struct DiffRequest {
    pub(crate) urn: Urn,
    pub(crate) id: String,
    pub(crate) inputs: Property,
    pub(crate) old_inputs: Property,
    pub(crate) old_outputs: Property,
    pub(crate) ignore_changes: Vec<String>,
}

/// Why the engine asks.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Deployment,
    /// A refresh has found drift, and the engine wants to show it.
    Drift,
}

pub(crate) async fn diff(session: &Arc<Session>, mut request: DiffRequest) -> Result<Diffed, Failure> {
    let mut cx = Context::of_stored(session, &request.urn, &request.old_outputs)?;
    request.old_inputs.share(&request.old_outputs);
    // The engine may not diff after a refresh at all. When it does, it gives the stored inputs as the new ones.
    let refresh = cx
        .ledger()
        .take_refresh(&request.urn)
        .filter(|_| request.inputs == request.old_inputs);
    let result = match refresh {
        Some(Refresh::Unchanged) => Ok(Diffed::unchanged()),
        // The stored inputs may suit an older release only, and that must not fail the refresh.
        Some(Refresh::Drifted) => compare(&mut cx, request, Purpose::Drift)
            .await
            .or(Ok(Diffed::of(Verdict::Unknown))),
        None => {
            cx.ledger().diffed(&request.urn, || {
                let live = Live::new(&request.urn, &request.id, &request.old_outputs, ObjectOrigin::Stored);
                live.managed(Packed::of(&request.inputs), &request.ignore_changes)
            });
            let mut result = compare(&mut cx, request, Purpose::Deployment).await;
            let deferral = result.as_ref().err().filter(|error| error.is_deferral()).cloned();
            if deferral.is_some() {
                result = Ok(Diffed::of(Verdict::Deferred));
            }
            cx.ledger().diff_ended(cx.urn(), deferral);
            if let Ok(diffed) = &mut result {
                diffed.delete_before_replace |= cx.ty.rules.delete_first;
            }
            result
        }
    };
    if let Ok(diffed) = &result {
        // Only top-level names are logged, since a longer path could hold a key of a secret map.
        tracing::debug!(has_step = diffed.has_step(), changes = ?diffed.changed_properties(), replaces = ?diffed.replacing_properties(), "diffed");
    }
    cx.report.finish(result).await
}

async fn compare(cx: &mut Context, request: DiffRequest, purpose: Purpose) -> Result<Diffed> {
    let DiffRequest {
        id,
        inputs,
        old_inputs,
        old_outputs,
        ignore_changes,
        ..
    } = request;
    let ty = cx.ty.clone();
    let inputs = write_only::receive_checked(cx.into(), inputs);
    cx.report.register(&old_inputs);
    cx.report.register(&old_outputs);
    let prior = load_prior(cx, &id, &old_outputs).await?;
    let mut config = config_for_prior(cx, &inputs.values, &prior, &old_inputs)?;
    let _files = cx.lend_assets(&inputs.values, &DeployedAssets::of(&old_inputs)).await?;

    let current = if purpose == Purpose::Drift {
        CurrentObject {
            object: Cow::Borrowed(&prior.object),
            read_error: None,
        }
    } else if prior.notes.status == Status::Tainted {
        return replace_tainted(cx, config).await;
    } else if let Some(current) = current_object(cx, &prior).await? {
        current
    } else {
        return recreate(cx, config, &prior).await;
    };
    if prior.moved_from.is_some() && purpose == Purpose::Deployment && current.read_error.is_none() {
        let moved = Moved {
            prior: prior.object.value.clone(),
            found: current.object.as_ref().clone(),
        };
        cx.ledger().read_after_move(cx.urn(), moved);
    }
    let desired = Desired {
        current: &current,
        inputs: &inputs,
        ignore_changes: &ignore_changes,
    };
    desired.ignore_within(&mut config, &ty.shape);
    let plan = match plan_change(cx, desired, config.clone()).await {
        Ok(plan) => plan,
        Err(error) if error.is_deferral() => return Err(error),
        Err(refusal) => plan_without_name(cx, desired, &mut config).await.ok_or(refusal)?,
    };
    id::warn_of_secret_part(cx, &id, &prior.object.value, &old_outputs);

    let compared = Compared {
        id: &id,
        old_inputs: &old_inputs,
        old_outputs: &old_outputs,
        new_inputs: &inputs.values,
    };
    match (plan.action, purpose) {
        (Action::NoOp, Purpose::Drift) => return Ok(Diffed::unchanged()),
        (Action::NoOp, Purpose::Deployment) => return store_if_outdated(cx, &prior, compared),
        _ => cx.register_secrets(&plan.planned),
    }
    let sides = DiffSides {
        shape: &ty.shape,
        prior: &current.object.value,
        planned: &plan.planned,
        old_outputs: &old_outputs,
        old_inputs: &old_inputs,
        new_inputs: &inputs.values,
    };
    let mut found = detailed_diff(sides, &plan.replace_paths);
    if purpose == Purpose::Drift {
        return Ok(Diffed::of(verdict(found, purpose)));
    }

    store_only::newly_secret(cx, compared);
    if !found.by_provider.is_empty() {
        let lines = abridged(
            found.by_provider.iter().map(|line| cx.report.secrets.redact(line)),
            MAX_NOTES,
        );
        cx.report.inform(format!(
            "planned by the provider, not by your inputs: {}",
            lines.join("; ")
        ));
    }
    if plan.action == Action::Replace {
        write_only::require_for_replacement(&inputs, &ignore_changes)?;
        if prior.moved_from.is_none() && earlier_type::has_strange_outputs(&old_outputs, &ty.shape) {
            refuse_unseen_move(&current.object.value, &plan)?;
        }
        add_new_name(cx, &mut found);
    }
    let delete_before_replace = order::deletes_first(cx, &plan, &current.object, &config).await?;
    Ok(Diffed {
        verdict: verdict(found, purpose),
        delete_before_replace,
    })
}

fn verdict(found: Diff, purpose: Purpose) -> Verdict {
    let describe = |(path, change): (PropertyPath, Change)| {
        // In a deployment the engine has only the inputs for the new side, and would show these as removals.
        let is_misleading = purpose == Purpose::Deployment && change.is_beyond_inputs && !change.replaces;
        PropertyDiff {
            path,
            kind: change.kind,
            replaces: change.replaces,
            is_shown: !is_misleading,
        }
    };
    Verdict::Changes(found.changes.into_iter().map(describe).collect())
}

/// The result for an object that stays as it is. The engine would keep its outputs too, which may be out of date.
fn store_if_outdated(cx: &mut Context, prior: &Prior, compared: Compared) -> Result<Diffed> {
    if numbers::may_be_misread() {
        check_outputs(cx, &prior.object.value)?;
    }
    let reasons = store_only::reasons(cx, prior, compared)?;
    if reasons.is_empty() {
        return Ok(Diffed::unchanged());
    }
    let reasons = abridged(reasons.into_iter(), MAX_NOTES).join("; ");
    cx.report.inform(format!(
        "{reasons}, so it is stored anew; the object itself does not change"
    ));
    Ok(Diffed::of(Verdict::StoreOnly))
}

/// The replacement that `config` calls for, if only the name that it has inherited made its plan fail.
async fn plan_without_name(cx: &mut Context, desired: Desired<'_>, config: &mut Value) -> Option<Plan> {
    let is_inherited = cx.ledger().has_inherited_name(cx.urn());
    let field = cx
        .ty
        .shape
        .auto_named()
        .filter(|field| is_inherited && !field.usage.required)?;
    *config.at_mut(&[Step::Attribute(field.name.clone())])? = Value::Null;
    plan_change(cx, desired, config.clone())
        .await
        .ok()
        .filter(|plan| plan.action == Action::Replace)
}

/// A replacement gets another generated name, though only once the engine has checked it again.
fn add_new_name(cx: &Context, found: &mut Diff) {
    let is_renamed = cx.ledger().is_renamed_if_replaced(cx.urn());
    if let Some(field) = cx.ty.shape.auto_named().filter(|_| is_renamed) {
        found
            .changes
            .entry(PropertyPath::root(&field.property))
            .or_insert(Change::update(false));
    }
}

/// For state that may be of another type, which was not to be found. A replacement for the sake of an input that the
/// state has never heard of is then likelier a misreading than the user's wish.
fn refuse_unseen_move(prior: &Value, plan: &Plan) -> Result<()> {
    let is_new = |path: &Path| prior.at(path).is_none_or(Value::is_null);
    if plan.replace_paths.iter().any(is_new) {
        return Err(Error::new(
            "this object would be replaced, but its state has outputs that its type lacks, and does not say which type \
             it was written for. Run `pulumi refresh`, which records that, and then run this again",
        ));
    }
    Ok(())
}

async fn replace_tainted(cx: &mut Context, config: Value) -> Result<Diffed> {
    let why = format!(
        "its create failed, so it is tainted. To keep it, run `causeway state untaint {}`",
        cx.urn().name()
    );
    replace_whole(cx, config, &why).await
}

async fn recreate(cx: &mut Context, config: Value, prior: &Prior) -> Result<Diffed> {
    cx.ledger().found_gone(cx.urn());
    if prior.has_other_settings {
        cx.report.warn(Fault::new(
            "the provider's settings have changed, and it does not find this object with the new ones. If they lead to \
             another region or account, the old object is deleted only if another provider resource still has the old \
             settings; otherwise restore them and destroy it first",
        ));
    }
    replace_whole(cx, config, "it no longer exists").await
}

/// Replaces an object that cannot be planned from. The new one may need its name, so it goes first.
async fn replace_whole(cx: &mut Context, config: Value, why: &str) -> Result<Diffed> {
    // The provider gets its chance to refuse before anything is destroyed.
    plan_create(cx, config).await?;
    cx.report.inform(format!("this object is replaced because {why}"));
    let change = PropertyDiff {
        path: PropertyPath::root("id"),
        kind: ChangeKind::Update,
        replaces: true,
        is_shown: true,
    };
    Ok(Diffed {
        verdict: Verdict::Changes(vec![change]),
        delete_before_replace: true,
    })
}
