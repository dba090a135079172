//! Create, Update and Delete. Nothing passes to them from Diff, so each plans again, as core does before it applies.

use std::sync::atomic::Ordering;

use causeway_proto::pulumi as wire;
use causeway_shim::{Action, Object, Plan, Value};
use prost::Message;

use super::{
    assets,
    identity::Likeness,
    lock,
    memory::Digest,
    operation::{MISSING_ID, Operation, as_id},
};
use crate::{
    convert::Digits,
    error::{Error, Fault, Result},
    path::PropertyPath,
    property::Property,
    record::{Status, keep_lists},
};

/// The state of a failed apply travels in a header. Encoded, this stays below the 16 MiB that the engine takes.
const MAX_REMAINS: usize = 8 << 20;

impl Operation {
    pub(super) async fn create(&mut self, request: wire::CreateRequest) -> Result<wire::CreateResponse> {
        let inputs = self.receive_checked(request.properties);
        self.account_for_missing(None)?;
        lock(&self.bridged.memory).imported.remove(&Digest::of(&self.report.urn));
        let config = self.config(&inputs, Digits::default)?;
        let _files = assets::lend(&inputs, &self.ty.shape, &mut self.report).await?;
        let (config, timeouts) = self.config_with_timeout(config, "create", request.timeout)?;
        let mut plan = self.plan(None, config, &[]).await?;
        if request.preview {
            timeouts.restore(&mut plan.planned);
            let properties = self.outputs(&plan.planned, &inputs, &Property::Null).to_struct();
            return Ok(wire::CreateResponse { id: String::new(), properties });
        }
        let (object, error) = self.apply(plan).await?;
        let is_replacement = lock(&self.bridged.memory).existing.remove(&Digest::of(&self.report.urn));
        let Some(mut object) = object else {
            let error = error.unwrap_or_else(|| Error::new("the provider made no object"));
            let hint = "the object that this one replaces still exists. If the two collide, as by a name, set the \
                        resource option `deleteBeforeReplace`";
            return Err(if is_replacement { self.with_hint(error, hint) } else { error });
        };
        timeouts.restore(&mut object.value);
        let status = if error.is_some() { Status::Tainted } else { Status::Healthy };
        let outputs = self.state(&object, status, &inputs, &Property::Null);
        let id = self.id(&object, &outputs).unwrap_or_else(|| MISSING_ID.to_owned());
        if let Some(error) = error {
            self.leave(id, object, status, &inputs);
            return Err(self.with_hint(error, &self.taint_hint()));
        }
        if is_replacement {
            lock(&self.bridged.memory).successors.insert(self.report.urn.clone(), object);
        }
        Ok(wire::CreateResponse { id, properties: outputs.to_struct() })
    }

    fn taint_hint(&self) -> String {
        let hint = "the object was made, and is stored as tainted; the next `pulumi up` replaces it, unless you run";
        format!("{hint} `causeway state untaint {}`", self.report.name())
    }

    pub(super) async fn update(&mut self, request: wire::UpdateRequest) -> Result<wire::UpdateResponse> {
        // They may hold large strings, and are needed only for dynamic values.
        let old_inputs = Some(self.report.receive(request.old_inputs)).filter(|_| self.ty.shape.has_dynamic());
        let (inputs, old_outputs) = (self.receive_checked(request.news), self.report.receive(request.olds));
        let (stored, status) = self.load(&request.id, &old_outputs).await?;
        drop(old_outputs);
        // An error hook's retry of a failed create comes as an update, which would find nothing to do.
        if status == Status::Tainted {
            self.leave(request.id, stored, status, &inputs);
            return Err(Error::new(self.taint_hint()));
        }
        let mut config = self.config(&inputs, || Digits::large(&stored.value, &self.ty.shape))?;
        if self.has_go_lists {
            keep_lists(&mut config, &stored.value, &self.ty.shape, &old_inputs.unwrap_or_default());
        }
        let _files = assets::lend(&inputs, &self.ty.shape, &mut self.report).await?;
        let gone = || Error::new("the object no longer exists; run `pulumi up` again to create it");
        let prior = self.current(stored, status).await?.ok_or_else(gone)?;
        // A timeout is itself a change, and must not be the only one.
        let is_timed = request.timeout > 0.0
            && self.plan(Some(&prior), config.clone(), &request.ignore_changes).await?.action != Action::NoOp;
        let (config, timeouts) =
            self.config_with_timeout(config, "update", if is_timed { request.timeout } else { 0.0 })?;
        let mut plan = self.plan(Some(&prior), config, &request.ignore_changes).await?;
        self.account_for_missing(Some((&prior.value, &plan.planned)))?;
        if request.preview {
            timeouts.restore(&mut plan.planned);
            return Ok(wire::UpdateResponse {
                properties: self.outputs(&plan.planned, &inputs, &Property::Null).to_struct(),
            });
        }
        let (object, error) = self.apply(plan).await?;
        let object = object.map_or(prior, |mut object| {
            timeouts.restore(&mut object.value);
            object
        });
        // The legacy SDK returns what it meant to do, whether or not it did it.
        let status = if error.is_some() { Status::Stale } else { Status::Healthy };
        match error {
            None => {
                let outputs = self.state(&object, status, &inputs, &Property::Null);
                // For its warning: the `id` may only now have become secret.
                if as_id(object.value.get("id")) == Some(request.id) {
                    self.own_id(&object, &outputs);
                }
                Ok(wire::UpdateResponse { properties: outputs.to_struct() })
            }
            Some(error) => {
                self.leave(request.id, object, status, &inputs);
                Err(error)
            }
        }
    }

    pub(super) async fn delete(&mut self, request: wire::DeleteRequest) -> Result<wire::Empty> {
        lock(&self.bridged.memory).existing.remove(&Digest::of(&self.report.urn));
        self.report.receive(request.old_inputs);
        let outputs = self.report.receive(request.properties);
        let (stored, _) = self.load(&request.id, &outputs).await?;
        let Some(mut prior) = self.current(stored, Status::Healthy).await? else { return Ok(wire::Empty {}) };
        let imported = lock(&self.bridged.memory).imported.remove(&Digest::of(&self.report.urn));
        if imported.is_some_and(|imported| imported.is(&Likeness::of(&prior.value, &prior.identity))) {
            self.report.warn(Fault::new(
                "the `import` option names the object that this resource had already, so that is not deleted; remove \
                 the option once an object is imported",
            ));
            return Ok(wire::Empty {});
        }
        self.set_timeout(&mut prior, "delete", request.timeout);
        let plan = self.ty.resource.plan_destroy(&prior, &mut self.report.warnings).await?;
        if let (_, Some(error)) = self.apply(plan).await? {
            return Err(error);
        }
        self.look_for_successor().await;
        Ok(wire::Empty {})
    }

    /// Only a read tells whether a delete took the replacement too: two files with one path have different IDs.
    /// Failing the request would keep the old object in the state, to be deleted again.
    async fn look_for_successor(&mut self) {
        let Some(successor) = lock(&self.bridged.memory).successors.remove(&self.report.urn) else { return };
        if let Ok(None) = self.ty.resource.read(&successor, &mut Vec::new()).await {
            self.report.alarm(format!(
                "the new object took the place of the one that it replaced, and was deleted with it. Run `pulumi up \
                 --refresh` to make it again. To prevent this, set the resource option `deleteBeforeReplace`, or add \
                 the package with `--delete-first {}`",
                self.ty.resource.name()
            ));
        }
    }

    /// Fails if nothing was sent. Otherwise there may be an object to store, an error, or both.
    async fn apply(&mut self, plan: Plan) -> Result<(Option<Object>, Option<Error>)> {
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
        }
        let error = applied.error.map(|error| match error {
            causeway_shim::Error::Exited { .. } | causeway_shim::Error::Call { .. } => self
                .with_hint(error.into(), &format!("the provider gave no answer, so the outcome is unknown; {remedy}")),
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
            let remains = wire::ErrorResourceInitFailed { id: id.clone(), properties, ..Default::default() };
            let is_too_large = remains.encoded_len() > MAX_REMAINS;
            self.remains = Some(remains);
            let (true, Value::Object(attributes)) = (is_too_large, &mut object.value) else { return };
            // Failing that, an update leaves the prior state, which is better than a part of the new.
            if status == Status::Stale {
                return self.remains = None;
            }
            let size = |value: &Value| causeway_shim::json::encode(value).map_or(0, |text| text.len());
            let filled = attributes.iter_mut().filter(|(name, value)| *name != "id" && !value.is_null());
            let Some((name, largest)) = filled.max_by_key(|(_, value)| size(value)) else { return };
            *largest = Value::Null;
            let path = PropertyPath::root(self.ty.shape.by_name(name).map_or(name, |field| &field.property));
            self.report
                .warn(Fault::at(&path, "this is too large to be stored with an error, and is left out of the state"));
        }
    }

    pub(super) fn with_hint(&self, error: Error, hint: &str) -> Error {
        let lines = self.report.lines(error).into_iter().chain([hint.to_owned()]);
        Error::Ours(lines.map(Fault::new).collect())
    }
}
