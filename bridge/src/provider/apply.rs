//! Create and Update. Nothing passes to them from Diff, so each plans again, as core does before it applies.

use std::sync::{Arc, atomic::Ordering};

use causeway_proto::pulumi as wire;
use causeway_shim::{Action, Object, Plan, Value};
use prost::Message;

use super::{
    assets,
    id::as_id,
    ledger::{Live, Name, Origin, Underway},
    lock, numbers,
    operation::{MISSING_ID, Operation},
};
use crate::{
    convert::Digits,
    error::{Error, Fault, Result},
    footprint::Footprint,
    path::PropertyPath,
    property::{Property, encode, random_hex},
    record::{self, Status},
    secrets::remember_bytes,
};

/// The state of a failed apply travels in a header. Encoded, this stays below the 16 MiB that the engine takes.
const MAX_REMAINS: usize = 8 << 20;

impl Operation {
    pub(super) async fn create(&mut self, request: wire::CreateRequest) -> Result<wire::CreateResponse> {
        let inputs = self.receive_checked(request.properties.clone());
        self.account_for_missing(None)?;
        let config = self.config(&inputs, Digits::default)?;
        let _files = assets::lend(&inputs, &self.ty.shape, &mut self.report).await?;
        let (config, timeouts) = self.config_with_timeout(config, "create", request.timeout)?;
        let name = lock(&self.bridged.ledger).take_name(&self.report.urn);
        let is_generated = matches!(name, Name::Generated { .. });
        let mut plan = match name {
            Name::Generated {
                first_plan: Some(first),
            } if first.config == config => first.plan,
            _ => self
                .plan(None, config, &[])
                .await
                .map_err(|error| self.with_name_hint(error, &inputs, is_generated))?,
        };
        if request.preview {
            timeouts.restore(&mut plan.planned);
            self.check_numbers(&plan.planned)?;
            self.tell_of_template();
            let properties = self.outputs(&plan.planned, &inputs, &Property::Null).to_struct();
            return Ok(wire::CreateResponse {
                id: String::new(),
                properties,
            });
        }
        let _underway = self.begin_create(&plan).await;
        let (object, error) = self.apply(plan).await?;
        let Some(mut object) = object else {
            let error = self.with_collision_hint(error.unwrap_or_else(|| Error::new("the provider made no object")));
            return Err(self.with_name_hint(error, &inputs, is_generated));
        };
        timeouts.restore(&mut object.value);
        self.creation = Some(random_hex());
        let status = if error.is_some() {
            Status::Tainted
        } else {
            Status::Healthy
        };
        let outputs = self.state(&object, status, &inputs, &Property::Null);
        let id = self.id(&object, &outputs).unwrap_or_else(|| MISSING_ID.to_owned());
        let properties = outputs.to_struct();
        let live = Live::new(&self.report.urn, &id, encode(&properties), Origin::Created);
        if let Some(error) = error {
            // What a failed create returns may be the old object, which `--continue-on-error` goes on to delete.
            lock(&self.bridged.ledger).settled(live);
            self.leave(id, object, status, &inputs);
            return Err(self.with_hint(error, &self.taint_hint()));
        }
        lock(&self.bridged.ledger).settled(live.managed(request.properties, &[]));
        if let Err(error) = self.check_numbers(&object.value) {
            self.leave(id, object, status, &inputs);
            return Err(error);
        }
        Ok(wire::CreateResponse { id, properties })
    }

    /// Waits for any delete that is under way and could take the new object too, as of an item that shifts along a list.
    async fn begin_create(&self, plan: &Plan) -> Underway {
        let footprint = Arc::new(Footprint::of(self.ty.kind(), &plan.planned, &plan.identity));
        loop {
            let begun = lock(&self.bridged.ledger).begin_create(&self.report.urn, &footprint);
            match begun {
                Ok(underway) => return underway,
                Err(delete) => delete.ended().await,
            }
        }
    }

    pub(super) fn check_numbers(&mut self, value: &Value) -> Result<()> {
        numbers::check(self.ty.resource.name(), value, &self.ty.shape, &mut self.report)
    }

    fn taint_hint(&self) -> String {
        let hint = "the object was made, and is stored as tainted; the next `pulumi up` replaces it, unless you run";
        format!("{hint} `causeway state untaint {}`", self.report.name())
    }

    pub(super) async fn update(&mut self, request: wire::UpdateRequest) -> Result<wire::UpdateResponse> {
        let live = Live::new(&request.urn, &request.id, request.olds, Origin::Stored);
        let live = live.managed(request.news, &request.ignore_changes);
        // One copy of what may be large serves both the ledger and this request.
        let (olds, news) = (live.outputs.clone(), live.inputs.clone().unwrap_or_default());
        lock(&self.bridged.ledger).settled(live);
        let old_inputs = self.report.receive(request.old_inputs);
        self.deployed = assets::Deployed::of(&old_inputs);
        // They may hold large strings, and are needed only for dynamic values.
        self.old_inputs = Some(old_inputs)
            .filter(|_| self.ty.shape.has_dynamic())
            .unwrap_or_default();
        let (inputs, old_outputs) = (self.receive_checked(news.clone()), self.report.receive(olds));
        let (stored, status) = self.load(&request.id, &old_outputs).await?;
        let is_id_chosen = request.id == MISSING_ID || self.is_chosen(&request.id, &old_outputs);
        self.has_stale_id = record::has_stale_id(&old_outputs);
        drop(old_outputs);
        // An error hook's retry of a failed create comes as an update, which would find nothing to do.
        if status == Status::Tainted {
            self.leave(request.id, stored, status, &inputs);
            return Err(Error::new(self.taint_hint()));
        }
        let mut config = self.config_for(&inputs, &stored)?;
        let _files = assets::lend_since(&self.deployed, &inputs, &self.ty.shape, &mut self.report).await?;
        let gone = || Error::new("the object no longer exists; run `pulumi up` again to create it");
        let prior = self.current(&stored, status).await?.ok_or_else(gone)?;
        self.ignore_within(&mut config, &inputs, &prior, &request.ignore_changes);
        // A timeout is itself a change, and must not be the only one.
        let is_timed = request.timeout > 0.0
            && self
                .plan(Some(&prior), config.clone(), &request.ignore_changes)
                .await?
                .action
                != Action::NoOp;
        let (config, timeouts) =
            self.config_with_timeout(config, "update", if is_timed { request.timeout } else { 0.0 })?;
        let mut plan = self.plan(Some(&prior), config, &request.ignore_changes).await?;
        self.account_for_missing(Some((&prior.value, &plan.planned)))?;
        if request.preview {
            timeouts.restore(&mut plan.planned);
            self.check_numbers(&plan.planned)?;
            let properties = self.outputs(&plan.planned, &inputs, &Property::Null).to_struct();
            return Ok(wire::UpdateResponse {
                properties,
                refresh_before_update: false,
            });
        }
        let (object, error) = self.apply(plan).await?;
        let object = object.map_or_else(
            || prior.into_owned(),
            |mut object| {
                timeouts.restore(&mut object.value);
                object
            },
        );
        let own_id = as_id(object.value.get("id"));
        self.has_stale_id = !is_id_chosen && own_id.as_ref().is_some_and(|own| *own != request.id);
        if let Some(error) = error {
            // The legacy SDK returns what it meant to do, whether or not it did it.
            self.leave(request.id, object, Status::Stale, &inputs);
            return Err(error);
        }
        if let Err(error) = self.check_numbers(&object.value) {
            self.leave(request.id, object, Status::Healthy, &inputs);
            return Err(error);
        }
        let outputs = self.state(&object, Status::Healthy, &inputs, &Property::Null);
        if self.has_stale_id {
            self.report.warn(Fault::new(
                "the object has a new `id`, and Pulumi takes none from an update. Run `pulumi up` again: it reads the \
                 object first, and gives the new ID to this resource's dependents",
            ));
        } else if own_id.as_ref() == Some(&request.id) {
            // For its warning: the `id` may only now have become secret.
            self.own_id(&object, &outputs);
        }
        let properties = outputs.to_struct();
        let live = Live::new(&self.report.urn, &request.id, encode(&properties), Origin::Stored);
        lock(&self.bridged.ledger).settled(live.managed(news, &request.ignore_changes));
        Ok(wire::UpdateResponse {
            properties,
            refresh_before_update: self.has_stale_id,
        })
    }

    /// Fails if nothing was sent. Otherwise there may be an object to store, an error, or both.
    pub(super) async fn apply(&mut self, plan: Plan) -> Result<(Option<Object>, Option<Error>)> {
        if self.bridged.cancelled.load(Ordering::SeqCst) && plan.action != Action::NoOp {
            return Err(Error::new("cancelled before anything was changed"));
        }
        let remedy = match plan.action {
            Action::Create => "look whether the object was made, and if so import it or delete it",
            _ => "run `pulumi refresh` to find out",
        };
        let applied = self.ty.resource.apply(plan, &mut self.report.warnings).await;
        if let Some(object) = &applied.object {
            self.learn(&object.value);
            remember_bytes(&object.private);
        }
        let error = applied.error.map(|error| match error {
            causeway_shim::Error::Exited { .. } | causeway_shim::Error::Call { .. } => self.with_hint(
                error.into(),
                &format!("the provider gave no answer, so the outcome is unknown; {remedy}"),
            ),
            error if self.bridged.cancelled.load(Ordering::SeqCst) => {
                self.with_hint(error.into(), "the run was cancelled; run it again to go on")
            }
            error => error.into(),
        });
        Ok((applied.object, error))
    }

    /// Has the engine store `object` although the request fails.
    fn leave(&mut self, id: String, mut object: Object, status: Status, inputs: &Property) {
        loop {
            let properties = self.state(&object, status, inputs, &Property::Null).to_struct();
            let remains = wire::ErrorResourceInitFailed {
                id: id.clone(),
                properties,
                ..Default::default()
            };
            let is_too_large = remains.encoded_len() > MAX_REMAINS;
            self.remains = Some(remains);
            let (true, Value::Object(attributes)) = (is_too_large, &mut object.value) else {
                return;
            };
            // Failing that, an update leaves the prior state, which is better than a part of the new.
            if status == Status::Stale {
                return self.remains = None;
            }
            let size = |value: &Value| causeway_shim::json::encode(value).map_or(0, |text| text.len());
            let filled = attributes
                .iter_mut()
                .filter(|(name, value)| *name != "id" && !value.is_null());
            let Some((name, largest)) = filled.max_by_key(|(_, value)| size(value)) else {
                return;
            };
            *largest = Value::Null;
            let path = PropertyPath::root(self.ty.shape.by_name(name).map_or(name, |field| &field.property));
            self.report.warn(Fault::at(
                &path,
                "this is too large to be stored with an error, and is left out of the state",
            ));
        }
    }

    pub(super) fn with_hint(&self, error: Error, hint: &str) -> Error {
        let lines = self.report.lines(error).into_iter().chain([hint.to_owned()]);
        Error::Ours(lines.map(Fault::new).collect())
    }
}
