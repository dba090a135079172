//! An object of a state file as a resource, and back. The object itself is never read or changed.

use causeway_shim::{Path, RawState, Value, statefile::Instance};

use super::{
    direct::{Direct, failure},
    operation::{MISSING_ID, Operation},
};
use crate::{
    convert::show,
    error::Result,
    mapping::{RECORD, Shape},
    moving::{export::Released, import::Adopted, sensitive},
    property::Property,
    record::{self, Status},
    secrets::mark_sensitive,
};

impl Direct {
    /// Has the provider upgrade an object, and finds the inputs with which it plans no change.
    pub(crate) async fn adopt(self, urn: String, token: String, instance: Instance) -> anyhow::Result<Adopted> {
        let mut operation = self.begin(&urn)?;
        let adopted = operation.adopt(instance).await;
        let (id, inputs, outputs) = operation.finish(adopted).await.map_err(failure)?;
        Ok(Adopted { urn, token, id, inputs, outputs })
    }

    /// What core would have stored for a resource. The provider gives only its schema.
    pub(crate) async fn release(
        &self,
        urn: &str,
        id: &str,
        inputs: &Property,
        outputs: &Property,
    ) -> anyhow::Result<Released> {
        let mut operation = self.begin(urn)?;
        let released = operation.release(id, inputs, outputs);
        operation.finish(released).await.map_err(failure)
    }
}

impl Operation {
    async fn adopt(&mut self, instance: Instance) -> Result<(String, Property, Property)> {
        let ty = self.ty.clone();
        // The upgrade may quote a sensitive value, or move it to where no path leads.
        for secret in stored_secrets(&instance, &ty.shape) {
            self.report.secrets.learn(&secret.secret(), &Shape::Dynamic);
        }
        let object = ty.resource.upgrade(instance.stored, &mut self.report.warnings).await?;
        let mark = |property: &mut Property| {
            // A path to the object itself would hide the record as well.
            let paths = instance.sensitive.iter().filter(|path| !path.is_empty());
            paths.for_each(|path| sensitive::mark(property, &ty.shape, path));
        };
        let mut marked = show(&object.value, &ty.shape);
        mark(&mut marked);
        self.report.learn(&marked);
        let mut inputs = match instance.is_deposed {
            true => Property::Object(Default::default()),
            false => self.derive_inputs(&object).await,
        };
        mark(&mut inputs);
        mark_sensitive(&mut inputs, &ty.shape);
        self.report.secrets.mark_copies(&mut inputs, &ty.shape, &Property::Null);
        let status = if instance.is_tainted { Status::Tainted } else { Status::Healthy };
        let outputs = self.state(&object, status, &inputs, &marked);
        Ok((self.id(&object, &outputs).unwrap_or_else(|| MISSING_ID.to_owned()), inputs, outputs))
    }

    fn release(&mut self, id: &str, inputs: &Property, outputs: &Property) -> Result<Released> {
        self.report.learn(outputs);
        let (current, id) = (self.ty.current(), Some(id).filter(|id| *id != MISSING_ID));
        let record::Loaded { mut stored, status, moved_from, warning, .. } = record::load(outputs, id, current)?;
        if let RawState::Json(value) = &mut stored.state
            && outputs.get(RECORD).is_null()
            && stored.version == current.version
        {
            record::fill_blocks(&self.ty.resource.schema().block, value);
        }
        warning.into_iter().for_each(|warning| self.report.warn(warning));
        Ok(Released {
            type_name: moved_from.map_or_else(|| current.type_name.to_owned(), |origin| origin.type_name),
            stored,
            is_tainted: status == Status::Tainted,
            sensitive: sensitive::paths(inputs, outputs, current.shape),
        })
    }
}

/// The stored values that the file or the current schema calls sensitive.
fn stored_secrets(instance: &Instance, shape: &Shape) -> Vec<Property> {
    let hidden = || shape.fields().iter().filter(|field| field.is_secret()).map(|field| field.name.as_str());
    let values: Vec<Value> = match &instance.stored.state {
        RawState::Json(state) => {
            let at = |path: &Path| state.at(path).filter(|_| !path.is_empty());
            instance.sensitive.iter().filter_map(at).chain(hidden().map(|name| state.get(name))).cloned().collect()
        }
        RawState::Flatmap(state) => hidden().filter_map(|name| Some(state.get(name)?.as_str().into())).collect(),
    };
    values.iter().flat_map(leaves).collect()
}

/// The strings and numbers in a stored value. With no type to go by, its keys may be mere attribute names.
fn leaves(value: &Value) -> Vec<Property> {
    match value {
        // A dynamic value.
        Value::Object(members) if members.keys().eq(["type", "value"]) => leaves(value.get("value")),
        Value::Object(members) => members.values().flat_map(leaves).collect(),
        Value::List(elements) => elements.iter().flat_map(leaves).collect(),
        leaf => vec![show(leaf, &Shape::Dynamic)],
    }
}
