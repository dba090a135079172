//! One request on one resource, and the steps that several kinds of request share.

use std::{
    borrow::Cow,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, atomic::Ordering},
};

use causeway_proto::pulumi as wire;
use causeway_shim::{Action, Object, Plan, Stored, Value};
use prost::Message;

use super::{
    assets,
    bridged::{Bridged, ResourceType},
    lock, numbers,
    report::Report,
};
use crate::{
    convert::{Digits, ignore_within, ignored_paths, is_long, members, show, show_in_order, to_config},
    error::{Error, Fault, Result},
    footprint::Footprint,
    manifest::Type,
    mapping::{RECORD, Shape},
    path::PropertyPath,
    property::Property,
    record::{self, Current, Notes, Origin, Status},
    secrets::mark_paths,
};

/// The ID of an object that has none. It never reaches the provider.
pub(super) const MISSING_ID: &str = "missing ID";

pub(super) struct Operation {
    pub(super) bridged: Arc<Bridged>,
    pub(super) ty: Arc<ResourceType>,
    pub(super) report: Report,
    /// What the engine must store even though the request fails.
    pub(super) remains: Option<wire::ErrorResourceInitFailed>,
    /// Whether the loaded object has lists that the Go bridge made of arrays in dynamic values.
    pub(super) has_go_lists: bool,
    /// The type that the loaded object was stored as, if that is another.
    pub(super) moved_from: Option<String>,
    /// The write-only inputs that are set, but whose values this request does not have.
    pub(super) missing: Vec<PropertyPath>,
    /// What the record says of the object's create. See [`Notes::creation`].
    pub(super) creation: Option<String>,
    /// Whether the engine's ID is no longer the object's.
    pub(super) has_stale_id: bool,
    /// Whether the loaded object was last seen under other settings of the provider.
    pub(super) has_other_settings: bool,
    /// The old inputs, while they are needed to tell which dynamic values are unchanged.
    pub(super) old_inputs: Property,
    /// The assets among the old inputs.
    pub(super) deployed: assets::Deployed,
    /// Why a stale object could not be read.
    unread: Option<causeway_shim::Error>,
}

impl Operation {
    pub(super) fn begin(bridged: Arc<Bridged>, urn: &str) -> Result<Operation, tonic::Status> {
        let unknown = |error| tonic::Status::not_found(bridged.report(urn, Shape::Dynamic).lines(error).join("\n"));
        let ty = bridged.resource_of(urn).map_err(unknown)?;
        Ok(Operation {
            report: bridged.report(urn, ty.shape.clone()),
            bridged,
            ty,
            remains: None,
            has_go_lists: false,
            moved_from: None,
            missing: Vec::new(),
            creation: None,
            has_stale_id: false,
            has_other_settings: false,
            old_inputs: Property::Null,
            deployed: assets::Deployed::default(),
            unread: None,
        })
    }

    pub(super) async fn finish<T>(self, result: Result<T>) -> Result<T, tonic::Status> {
        self.report.finish(result).await.map_err(|status| {
            let Some(mut remains) = self.remains else { return status };
            remains.reasons = vec![status.message().to_owned()];
            let type_url = "type.googleapis.com/pulumirpc.ErrorResourceInitFailed".to_owned();
            let details = vec![prost_types::Any {
                type_url,
                value: remains.encode_to_vec(),
            }];
            let rich = wire::RichStatus {
                code: status.code().into(),
                message: status.message().to_owned(),
                details,
            };
            tonic::Status::with_details(status.code(), status.message(), rich.encode_to_vec().into())
        })
    }

    /// The config that `inputs` give. A rounded number among them stands for the same one in the `prior` object.
    pub(super) fn config(&self, inputs: &Property, prior: impl FnOnce() -> Digits) -> Result<Value> {
        let mut digits = Digits::default();
        if inputs.any(&|input| matches!(input, Property::Number(double) if is_long(*double))) {
            let (prior, mut memory) = (prior(), lock(&self.bridged.memory));
            if !prior.is_empty() {
                memory.digits.insert(self.report.urn.clone(), prior);
            }
            digits = memory.digits.get(&self.report.urn).cloned().unwrap_or_default();
        }
        to_config(inputs, &self.ty.shape, Some(self.ty.resource.name()), &digits)
    }

    /// The config that `inputs` give for an object that exists.
    pub(super) fn config_for(&self, inputs: &Property, stored: &Object) -> Result<Value> {
        let mut config = self.config(inputs, || Digits::large(&stored.value, &self.ty.shape))?;
        if self.has_go_lists {
            record::keep_lists(&mut config, &stored.value, &self.ty.shape, &self.old_inputs);
        }
        Ok(config)
    }

    /// Obeys those paths of `ignoreChanges` that [`Operation::plan`] has no way to pass on.
    pub(super) fn ignore_within(&self, config: &mut Value, inputs: &Property, prior: &Object, ignore: &[String]) {
        ignore_within(config, inputs, &prior.value, &self.ty.shape, ignore);
    }

    /// The object that stored `outputs` stand for, as the provider upgrades it.
    pub(super) async fn load(&mut self, id: &str, outputs: &Property) -> Result<(Object, Status)> {
        let loaded = self.read_record(Some(id).filter(|id| *id != MISSING_ID), outputs)?;
        if let Some(warning) = loaded.warning {
            self.report.warn(warning);
        }
        let origin = loaded.moved_from.as_ref();
        let mut prior = match (self.revive(loaded.stored, origin).await, loaded.visible) {
            (Err(Error::Provider(causeway_shim::Error::Diagnostics(_))), Some(visible)) => {
                self.report.warn(Fault::new(
                    "the provider refuses part of the state that it returned, so that is left out",
                ));
                self.revive(visible, origin).await?
            }
            (upgraded, _) => upgraded?,
        };
        if outputs.get(RECORD).is_null() {
            record::fill_blocks(&self.ty.resource.schema().block, &mut prior.value);
        }
        self.has_go_lists = record::has_go_lists(outputs, &prior.value);
        self.creation = record::creation(outputs).map(String::from);
        // Only the record remembers a change of settings that a failed or targeted run did not carry everywhere.
        let is_outdated = |stored: &str| self.bridged.settings().fingerprint().as_deref() != Some(stored);
        self.has_other_settings =
            self.bridged.has_new_settings.load(Ordering::SeqCst) || record::settings(outputs).is_some_and(is_outdated);
        self.learn(&prior.value);
        self.moved_from = loaded.moved_from.map(|origin| origin.type_name);
        Ok((prior, loaded.status))
    }

    async fn revive(&mut self, stored: Stored, origin: Option<&Origin>) -> Result<Object> {
        let (resource, warnings) = (&self.ty.resource, &mut self.report.warnings);
        let Some(origin) = origin else {
            return Ok(resource.upgrade(stored, warnings).await?);
        };
        let moved = resource
            .move_from(&self.bridged.address_of(origin)?, &origin.type_name, stored, warnings)
            .await;
        let hint = format!(
            "the state is that of a `{}`, which the provider cannot move to a `{}`. Go back to the old type; or remove \
             the resource with `pulumi state delete`, drop the alias, and import the object as the new type",
            origin.type_name,
            resource.name()
        );
        moved.map_err(|error| match error {
            causeway_shim::Error::Diagnostics(_) | causeway_shim::Error::Unsupported(_) => {
                self.with_hint(error.into(), &hint)
            }
            error => error.into(),
        })
    }

    /// The object to plan from: the stored one or, where that is not to be trusted, what a read finds.
    pub(super) async fn current<'a>(&mut self, stored: &'a Object, status: Status) -> Result<Option<Cow<'a, Object>>> {
        let footprint = || Footprint::of(self.ty.kind(), &stored.value, &stored.identity);
        let deletes = lock(&self.bridged.ledger).deletes_around(&self.report.urn, footprint);
        // A provider may apply a setting, such as default tags, partly in its read.
        let is_doubted = status == Status::Stale || self.has_other_settings || !deletes.is_empty();
        if !is_doubted && !self.always_reads() {
            return Ok(Some(Cow::Borrowed(stored)));
        }
        for delete in deletes {
            delete.ended().await;
        }
        match self.read_object(stored).await {
            // The very value that failed the update may fail the read, and only another update can correct it.
            Err(Error::Provider(error @ causeway_shim::Error::Diagnostics(_))) if status == Status::Stale => {
                self.unread = Some(error);
                Ok(Some(Cow::Borrowed(stored)))
            }
            found => Ok(found?.map(Cow::Owned)),
        }
    }

    /// Whether the loaded object is read before every use. A mover may fill in only what a read needs.
    pub(super) fn always_reads(&self) -> bool {
        self.moved_from.is_some() || self.bridged.info.options.refresh_first
    }

    pub(super) async fn read_object(&mut self, object: &Object) -> Result<Option<Object>> {
        let found = self.ty.resource.read(object, &mut self.report.warnings).await?;
        Ok(found.inspect(|found| self.learn(&found.value)))
    }

    /// Notes the sensitive parts of a value that the provider gave.
    pub(super) fn learn(&mut self, value: &Value) {
        let shown = self
            .ty
            .shape
            .fields()
            .iter()
            .filter(|field| field.has_secret())
            .map(|field| (&field.property, show(value.get(&field.name), &field.shape)));
        self.report.learn(&shown.collect());
    }

    pub(super) async fn plan(&mut self, prior: Option<&Object>, config: Value, ignore: &[String]) -> Result<Plan> {
        self.warn_of_stray(ignore);
        let ignore = prior
            .map(|prior| ignored_paths(ignore, &self.ty.shape, &prior.value, &config))
            .unwrap_or_default();
        let mut plan = self
            .ty
            .resource
            .plan(prior, config, &ignore, &mut self.report.warnings)
            .await?;
        if let Some(prior) = prior {
            self.excuse_missing(&mut plan, &prior.value);
        }
        if let Some(error) = self.unread.clone() {
            let reasons = self.report.lines(error.into()).join("; ");
            let unread =
                format!("its last update failed, and the object cannot be read to see what that did: {reasons}");
            if plan.action == Action::NoOp {
                return Err(Error::new(format!(
                    "{unread}\nrun again, or correct the input that made the update fail"
                )));
            }
            self.report.warn(Fault::new(unread));
        }
        Ok(plan)
    }

    /// The outputs that show `value`. What is secret in `inputs`, or in the `earlier` outputs, is so in them.
    pub(super) fn outputs(&mut self, value: &Value, inputs: &Property, earlier: &Property) -> Property {
        let digits = Digits::of(value, &self.ty.shape);
        numbers::warn_of_rounding(self.ty.resource.name(), &digits, &self.ty.shape, &mut self.report);
        self.marked(value, inputs, earlier)
    }

    fn marked(&mut self, value: &Value, inputs: &Property, earlier: &Property) -> Property {
        warn_of_hidden_items(value, &self.ty.shape, &self.ty.rules, &mut self.report);
        let mut outputs = show_in_order(value, &self.ty.shape, inputs);
        self.report.learn(&outputs);
        mark_paths(&mut outputs, &[inputs, earlier]);
        self.report.secrets.mark_copies(&mut outputs, &self.ty.shape, inputs);
        outputs
    }

    /// [`Operation::outputs`], with the record that makes them state. This must not fail: the object exists.
    pub(super) fn state(&mut self, object: &Object, status: Status, inputs: &Property, earlier: &Property) -> Property {
        let (bridged, ty, stored) = (self.bridged.clone(), self.ty.clone(), self.ty.resource.store(object));
        let provider = bridged.unimplied_address(ty.resource.name());
        let (creation, settings) = (self.creation.clone(), bridged.settings().fingerprint());
        let notes = Notes {
            status,
            has_go_lists: self.has_go_lists,
            provider,
            creation: creation.as_deref(),
            settings: settings.as_deref(),
            has_stale_id: self.has_stale_id,
        };
        let write = |mut outputs, current: Current| {
            let digits = record::write(&mut outputs, &object.value, &stored, notes, current);
            (outputs, digits)
        };
        let written = catch_unwind(AssertUnwindSafe(|| {
            write(self.marked(&object.value, inputs, earlier), ty.current())
        }));
        let (outputs, digits) = written.unwrap_or_else(|_| {
            self.report.warn(Fault::new(
                "a bug in Causeway hides this object's outputs; its state is stored whole",
            ));
            write(
                Property::Object(Default::default()),
                Current {
                    shape: &Shape::object(Vec::new()),
                    ..ty.current()
                },
            )
        });
        numbers::warn_of_rounding(ty.resource.name(), &digits, &ty.shape, &mut self.report);
        outputs
    }
}

/// The provider has not promised to keep to one item where the manifest flattens a list.
pub(super) fn warn_of_hidden_items(value: &Value, shape: &Shape, rules: &Type, report: &mut Report) {
    fn hides(value: &Value, shape: &Shape) -> bool {
        let member = |name| shape.by_name(name).map_or(shape.element(0), |field| &field.shape);
        (matches!(shape, Shape::One(_)) && value.elements().len() > 1)
            || value.elements().iter().any(|item| hides(item, shape.element(0)))
            || members(value).any(|(name, value)| hides(value, member(name)))
    }
    if rules.attributes.values().any(|rule| rule.flatten == Some(true)) {
        let reason = "the manifest flattens a list here that has several items, and programs see or keep only the \
                      first; take `flatten` out of the manifest";
        for field in shape
            .fields()
            .iter()
            .filter(|field| hides(value.get(&field.name), &field.shape))
        {
            report.warn(Fault::at(&PropertyPath::root(&field.property), reason));
        }
    }
}
