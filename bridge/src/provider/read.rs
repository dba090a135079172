//! Read, which has three callers: refresh, import and `get`.

use causeway_proto::pulumi as wire;
use causeway_shim::Object;

use super::{
    ledger::{Live, Origin},
    lock, numbers,
    operation::Operation,
};
use crate::{
    convert::Digits,
    error::{Error, Result},
    property::{Property, encode},
    record::{self, Status},
    secrets::mark_sensitive,
};

impl Operation {
    pub(super) async fn read(&mut self, request: wire::ReadRequest) -> Result<wire::ReadResponse> {
        let (properties, inputs) = (
            self.report.receive(request.properties),
            self.report.receive(request.inputs),
        );
        // An import gives nothing, and `get` gives its arguments as both.
        if record::is_stored(&properties) || (properties != inputs && properties.members().next().is_some()) {
            return self.refresh(request.id, request.timeout, &properties, &inputs).await;
        }
        self.refuse_write_only(&properties)?;
        let Some(object) = self.find(&request.id, &properties).await? else {
            return Ok(wire::ReadResponse::default());
        };
        self.learn(&object.value);
        self.creation = Some(record::FOUND.to_owned());
        let outputs = self.state(&object, Status::Healthy, &inputs, &Property::Null);
        numbers::check(self.ty.resource.name(), &object.value, &self.ty.shape, &mut self.report)?;
        self.warn_of_secret_import(&request.id);
        let mut derived = self.derive_inputs(&object).await;
        mark_sensitive(&mut derived, &self.ty.shape);
        self.report.secrets.mark_copies(&mut derived, &self.ty.shape, &inputs);
        // Check follows, with no outputs to take a large number's digits from.
        _ = self.config(&derived, || Digits::large(&object.value, &self.ty.shape));
        let id = self.id(&object, &outputs).unwrap_or(request.id);
        let properties = outputs.to_struct();
        lock(&self.bridged.ledger).settled(Live::new(&self.report.urn, &id, encode(&properties), Origin::Found));
        Ok(wire::ReadResponse {
            id,
            properties,
            inputs: derived.to_struct(),
        })
    }

    /// Returns no inputs: they are the user's, and a refresh has no say in them.
    async fn refresh(
        &mut self,
        id: String,
        timeout: f64,
        outputs: &Property,
        inputs: &Property,
    ) -> Result<wire::ReadResponse> {
        let (prior, status) = self.load(&id, outputs).await?;
        let mut lent = prior.clone();
        let timeouts = self.set_timeout(&mut lent, "read", timeout);
        let Some(mut object) = self.ty.resource.read(&lent, &mut self.report.warnings).await? else {
            return Ok(wire::ReadResponse::default());
        };
        timeouts.restore(&mut object.value);
        if object.private == lent.private {
            object.private = prior.private;
        }
        lock(&self.bridged.memory)
            .refreshed
            .insert(self.report.urn.clone(), object.value != prior.value);
        let status = if status == Status::Tainted {
            status
        } else {
            Status::Healthy
        };
        let (is_chosen, outputs) = (
            self.is_chosen(&id, outputs),
            self.state(&object, status, inputs, outputs),
        );
        let id = if is_chosen {
            id
        } else {
            self.own_id(&object, &outputs).unwrap_or(id)
        };
        Ok(wire::ReadResponse {
            id,
            properties: outputs.to_struct(),
            inputs: None,
        })
    }

    /// Finds an object by its ID. A type that cannot be imported may still be read, with the `arguments` of a `get`.
    async fn find(&mut self, id: &str, arguments: &Property) -> Result<Option<Object>> {
        let imported = self.import(id).await;
        let (Err(Error::Provider(causeway_shim::Error::Diagnostics(_))), Some(_)) =
            (&imported, arguments.members().next())
        else {
            return imported;
        };
        // Checked as config, the arguments get their own errors, and not those of damaged state.
        self.config(arguments, Digits::default)?;
        let mut state = arguments.clone();
        state.set(
            crate::mapping::META,
            format!(r#"{{"schema_version":"{}"}}"#, self.ty.current().version)
                .as_str()
                .into(),
        );
        let (stub, _) = self.load(id, &state).await?;
        Ok(self.ty.resource.read(&stub, &mut self.report.warnings).await?)
    }
}
