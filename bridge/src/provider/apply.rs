//! Create, Update and Delete. Nothing passes to them from Diff, so each plans again, as core does before it applies.

use std::sync::atomic::Ordering;

use causeway_proto::pulumi as wire;
use causeway_shim::{Action, Object, Plan, Value};
use prost::Message;

use super::{
    lock,
    operation::{MISSING_ID, Operation},
};
use crate::{
    convert::Digits,
    error::{Error, Fault, Result},
    path::PropertyPath,
    property::Property,
    record::Status,
};

/// The state of a failed apply travels in a header. Encoded, this stays below the 16 MiB that the engine takes.
const MAX_REMAINS: usize = 8 << 20;

impl Operation {
    pub(super) async fn create(&mut self, request: wire::CreateRequest) -> Result<wire::CreateResponse> {
        let inputs = self.report.receive(request.properties);
        let config = self.config(&inputs, Digits::default)?;
        let (config, timeouts) = self.config_with_timeout(config, "create", request.timeout)?;
        let mut plan = self.plan(None, config, &[]).await?;
        if request.preview {
            timeouts.restore(&mut plan.planned);
            let properties = self.outputs(&plan.planned, &inputs, &Property::Null).to_struct();
            return Ok(wire::CreateResponse { id: String::new(), properties });
        }
        let (object, error) = self.apply(plan).await?;
        let is_replacement = lock(&self.bridged.memory).replacing.remove(&self.urn);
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
        let Some(error) = error else { return Ok(wire::CreateResponse { id, properties: outputs.to_struct() }) };
        self.leave(id, object, status, &inputs);
        let hint = "the object was made, and is stored as tainted; the next `pulumi up` replaces it, unless you run";
        Err(self.with_hint(error, &format!("{hint} `causeway state untaint {}`", self.name())))
    }

    pub(super) async fn update(&mut self, request: wire::UpdateRequest) -> Result<wire::UpdateResponse> {
        self.report.receive(request.old_inputs);
        let (inputs, old_outputs) = (self.report.receive(request.news), self.report.receive(request.olds));
        let (stored, status) = self.load(&request.id, &old_outputs).await?;
        drop(old_outputs);
        let config = self.config(&inputs, || Digits::large(&stored.value, &self.ty.shape))?;
        let gone = || Error::new("the object no longer exists; run `pulumi up` again to create it");
        let prior = self.current(stored, status).await?.ok_or_else(gone)?;
        let (config, timeouts) = self.config_with_timeout(config, "update", request.timeout)?;
        let mut plan = self.plan(Some(&prior), config, &request.ignore_changes).await?;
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
        let status = match status {
            Status::Tainted => status,
            _ if error.is_some() => Status::Stale,
            _ => Status::Healthy,
        };
        match error {
            None => Ok(wire::UpdateResponse {
                properties: self.state(&object, status, &inputs, &Property::Null).to_struct(),
            }),
            Some(error) => {
                self.leave(request.id, object, status, &inputs);
                Err(error)
            }
        }
    }

    pub(super) async fn delete(&mut self, request: wire::DeleteRequest) -> Result<wire::Empty> {
        lock(&self.bridged.memory).replacing.remove(&self.urn);
        self.report.receive(request.old_inputs);
        let outputs = self.report.receive(request.properties);
        let (stored, status) = self.load(&request.id, &outputs).await?;
        let Some(mut prior) = self.current(stored, status).await? else { return Ok(wire::Empty {}) };
        self.set_timeout(&mut prior, "delete", request.timeout);
        let plan = self.ty.resource.plan_destroy(&prior, &mut self.report.warnings).await?;
        self.apply(plan).await?.1.map_or(Ok(wire::Empty {}), Err)
    }

    /// Fails if nothing was sent. Otherwise there may be an object to store, an error, or both.
    async fn apply(&mut self, plan: Plan) -> Result<(Option<Object>, Option<Error>)> {
        if self.bridged.cancelled.load(Ordering::SeqCst) && plan.action != Action::NoOp {
            return Err(Error::new("cancelled before anything was changed"));
        }
        let remedy = match plan.action {
            Action::Create => "look whether the object was made, and if so import it or delete it",
            _ => "the next run will find out",
        };
        let applied = self.ty.resource.apply(plan, &mut self.report.warnings).await;
        if let Some(object) = &applied.object {
            self.learn(&object.value);
        }
        let error = applied.error.map(|error| match error {
            causeway_shim::Error::Exited { .. } | causeway_shim::Error::Call { .. } => self
                .with_hint(error.into(), &format!("the provider gave no answer, so the outcome is unknown; {remedy}")),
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

    fn with_hint(&self, error: Error, hint: &str) -> Error {
        let lines = self.report.lines(error).into_iter().chain([hint.to_owned()]);
        Error::Ours(lines.map(Fault::new).collect())
    }
}
