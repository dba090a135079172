//! A live resource that a delete could harm.

use std::sync::Arc;

use causeway_shim::{Object, Plan};
use tokio::sync::OwnedMutexGuard;

use super::deletion::Snapshot;
use crate::{
    error::{Error, Result},
    footprint::{Footprint, Relation, could_be_same},
    pulumi::Property,
    session::{DeployedAssets, Live, Session},
    state::record,
    steps::{
        Context, Desired, Inputs, Prior, config_for_prior, id, load_prior, plan_change, plan_create, read_object,
        write_only,
    },
};

pub(crate) struct Suspect {
    pub(crate) live: Arc<Live>,
    pub(crate) relation: Relation,
    /// Whether its type allows it to have the very object that is deleted.
    pub(crate) could_be_same: bool,
    pub(crate) prior: Prior,
    /// What a read found before the delete.
    pub(crate) before: Option<Object>,
    pub(crate) cx: Context,
    _turn: OwnedMutexGuard<()>,
}

impl Suspect {
    /// Waits until no other delete watches over `live`, and reads its object.
    pub(crate) async fn observe(
        session: &Arc<Session>,
        live: Arc<Live>,
        relation: Relation,
        deleted: &Footprint,
    ) -> Result<Suspect, String> {
        let could_be_same = live_footprint(session, &live).is_some_and(|own| could_be_same(deleted, own));
        let turn = live.turn.clone().lock_owned().await;
        let mut cx = Context::new(session, &live.urn).map_err(|failure| failure.to_string())?;
        let outputs = live.outputs.unpack();
        cx.report.register(&outputs);
        let unreadable = |cx: &Context, error: Error| {
            format!(
                "this may also be the object of '{}', which cannot be read, so it is not deleted: {}",
                live.urn.name(),
                cx.report.one_line(error)
            )
        };
        let prior = load_prior(&mut cx, &live.id, &outputs)
            .await
            .map_err(|error| unreadable(&cx, error))?;
        let before = read_object(&mut cx, &prior.object)
            .await
            .map_err(|error| unreadable(&cx, error))?;
        Ok(Suspect {
            live,
            relation,
            could_be_same,
            prior,
            before,
            cx,
            _turn: turn,
        })
    }

    pub(crate) fn stored_footprint(&self) -> Footprint {
        Footprint::of(
            self.cx.ty.for_footprint(),
            &self.prior.object.value,
            &self.prior.object.identity,
        )
    }

    /// Reads the stored object again.
    pub(crate) async fn read(&mut self) -> Result<Option<Object>> {
        read_object(&mut self.cx, &self.prior.object).await
    }

    /// Plans the resource's inputs, for an `object` or for none.
    pub(crate) async fn plan_from(&mut self, object: Option<&Object>) -> Result<Plan> {
        let inputs = self.inputs()?;
        let cx = &mut self.cx;
        let mut config = config_for_prior(cx, &inputs.values, &self.prior, &Property::Null)?;
        let Some(object) = object else {
            write_only::require_all(&inputs)?;
            let _files = cx.lend_assets(&inputs.values, &DeployedAssets::default()).await?;
            return plan_create(cx, config).await;
        };
        let desired = Desired {
            current: &object.into(),
            inputs: &inputs,
            ignore_changes: &self.live.ignore_changes,
        };
        desired.ignore_within(&mut config, &cx.ty.shape);
        let _files = cx
            .lend_assets(&inputs.values, &DeployedAssets::of(&inputs.values))
            .await?;
        plan_change(cx, desired, config).await
    }

    /// Goes on even if the run is cancelled, since to stop here would leave the object lost.
    pub(crate) async fn apply(&mut self, plan: Plan) -> Result<Option<Object>> {
        let inputs = self.inputs()?;
        let _files = self.cx.lend_assets(&inputs.values, &DeployedAssets::default()).await?;
        tracing::debug!(urn = %self.live.urn, action = ?plan.action, "applying a resource that stays");
        let applied = self.cx.ty.resource.apply(plan, &mut Vec::new()).await;
        if let Some(object) = &applied.object {
            self.cx.register_secrets(&object.value);
        }
        applied.error.map_or(Ok(applied.object), |error| Err(error.into()))
    }

    fn inputs(&mut self) -> Result<Inputs> {
        let checked = self
            .live
            .inputs
            .as_ref()
            .ok_or_else(|| Error::new("the run has no inputs to make it from"))?;
        Ok(write_only::receive_checked((&mut self.cx).into(), checked.unpack()))
    }
}

/// A live resource's footprint, from its outputs alone: the provider is not called for what no delete comes near.
pub(crate) fn live_footprint<'a>(session: &Session, live: &'a Live) -> Option<&'a Footprint> {
    let work_out = || {
        let ty = session.package.resource_type(live.urn.token()).ok()?;
        let loaded = record::load(&live.outputs.unpack(), id::stored(&live.id), ty.for_record()).ok()?;
        let object = Snapshot::of(&loaded.stored);
        Some(Footprint::of(ty.for_footprint(), &object.value, &object.identity))
    };
    live.footprint.get_or_init(work_out).as_ref()
}
