//! Applying a live resource again after another's delete has removed its object, or a part of it.
//!
//! The engine stores nothing from a delete, so the resource's state must fit the object afterwards as it did before.

use std::time::Duration;

use causeway_shim::{Action, Object, Plan};

use super::{
    assets,
    watch::{LAG, Suspect},
};
use crate::{
    error::{Error, Result},
    footprint::Relation,
};

impl Suspect {
    /// Returns whether there was anything to repair.
    pub(super) async fn repair(&mut self) -> Result<bool> {
        let after = self.operation.read_object(&self.stored).await?;
        let is_managed = self.live.inputs.is_some();
        match (&self.before, &after) {
            // Drift that was there before is not ours to undo.
            (Some(before), Some(after)) if before.value == after.value => return Ok(false),
            (Some(_), Some(_)) if !is_managed => return Ok(false),
            // An earlier run may have ended between this delete and its repair.
            (None, None) if self.relation == Relation::Overlaps && is_managed => {}
            (None, _) => return Ok(false),
            (Some(_), _) => {}
        }
        if let Some(damaged) = &after {
            let plan = self.plan_from(Some(damaged)).await?;
            match plan.action {
                Action::NoOp => return Ok(false),
                Action::Replace => {}
                _ => return self.apply(plan).await.map(|_| true),
            }
        }
        self.create_again(after.is_some()).await.map(|()| true)
    }

    /// Never deletes what remains of the object: the user has not seen that in a preview.
    async fn create_again(&mut self, has_remains: bool) -> Result<()> {
        let footprint = self.stored_footprint();
        let unstorable = || Error::new("a new object would have another ID, which a delete has no way to store");
        if !footprint.follows_from_inputs() || (has_remains && footprint.has_assigned_id()) {
            return Err(unstorable());
        }
        let plan = self.plan_from(None).await?;
        let made = self.apply(plan).await?;
        for wait in [Duration::ZERO, LAG] {
            tokio::time::sleep(wait).await;
            if self.operation.read_object(&self.stored).await?.is_some() {
                return Ok(());
            }
        }
        if let Some(made) = made {
            let plan = self.operation.ty.resource.plan_destroy(&made, &mut Vec::new()).await?;
            self.apply(plan).await?;
        }
        Err(unstorable())
    }

    /// Plans the resource's inputs.
    pub(super) async fn plan_from(&mut self, prior: Option<&Object>) -> Result<Plan> {
        let checked = self
            .live
            .inputs
            .clone()
            .ok_or_else(|| Error::new("the run has no inputs to make it from"))?;
        let operation = &mut self.operation;
        let inputs = operation.receive_checked(checked);
        let mut config = operation.config_for(&inputs, &self.stored)?;
        let mut deployed = assets::Deployed::default();
        if let Some(prior) = prior {
            deployed = assets::Deployed::of(&inputs);
            operation.ignore_within(&mut config, &inputs, prior, &self.live.ignore_changes);
        } else {
            operation.account_for_missing(None)?;
        }
        let _files = assets::lend_since(&deployed, &inputs, &operation.ty.shape, &mut operation.report).await?;
        operation.plan(prior, config, &self.live.ignore_changes).await
    }

    /// Goes on even if the run is cancelled, since to stop here would leave the object lost.
    pub(super) async fn apply(&mut self, plan: Plan) -> Result<Option<Object>> {
        let operation = &mut self.operation;
        let inputs = operation.receive_checked(self.live.inputs.clone().unwrap_or_default());
        let _files = assets::lend(&inputs, &operation.ty.shape, &mut operation.report).await?;
        let applied = operation.ty.resource.apply(plan, &mut Vec::new()).await;
        if let Some(object) = &applied.object {
            operation.learn(&object.value);
        }
        applied.error.map_or(Ok(applied.object), |error| Err(error.into()))
    }
}
