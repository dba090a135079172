//! Applying a live resource again after another's delete has removed its object, or a part of it.
//!
//! The engine stores nothing from a delete, so the resource's state must fit the object afterwards as it did before.

use std::time::Duration;

use causeway_shim::Action;

use super::suspect::Suspect;
use crate::{
    error::{Error, Result},
    footprint::Relation,
};

/// How long a read of a permission may go on showing what was there before a change, as in IAM.
pub(crate) const READ_LAG: Duration = Duration::from_secs(2);

/// Returns whether there was anything to repair.
pub(crate) async fn repair_if_harmed(suspect: &mut Suspect) -> Result<bool> {
    let after = suspect.read().await?;
    let is_managed = suspect.live.inputs.is_some();
    match (&suspect.before, &after) {
        // Drift that was there before is not ours to undo.
        (Some(before), Some(after)) if before.value == after.value => return Ok(false),
        (Some(_), Some(_)) if !is_managed => return Ok(false),
        // An earlier run may have ended between this delete and its repair.
        (None, None) if suspect.relation == Relation::Overlaps && is_managed => {}
        (None, _) => return Ok(false),
        (Some(_), _) => {}
    }
    if let Some(damaged) = &after {
        let plan = suspect.plan_from(Some(damaged)).await?;
        match plan.action {
            Action::NoOp => return Ok(false),
            Action::Replace => {}
            _ => return suspect.apply(plan).await.map(|_| true),
        }
    }
    create_again(suspect, after.is_some()).await.map(|()| true)
}

/// Never deletes what is left of the object: the user has not seen that in a preview.
async fn create_again(suspect: &mut Suspect, is_partly_left: bool) -> Result<()> {
    let footprint = suspect.stored_footprint();
    let unstorable = || Error::new("a new object would have another ID, which a delete has no way to store");
    if !footprint.follows_from_inputs() || (is_partly_left && footprint.has_assigned_id()) {
        return Err(unstorable());
    }
    let plan = suspect.plan_from(None).await?;
    let made = suspect.apply(plan).await?;
    for wait in [Duration::ZERO, READ_LAG] {
        tokio::time::sleep(wait).await;
        if suspect.read().await?.is_some() {
            return Ok(());
        }
    }
    // The stored state does not find what was made, so nothing would ever delete that.
    if let Some(made) = made {
        let plan = suspect.cx.ty.resource.plan_destroy(&made, &mut Vec::new()).await?;
        suspect.apply(plan).await?;
    }
    Err(unstorable())
}
