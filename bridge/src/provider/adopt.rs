//! An object of a state file as a resource, and back. The object itself is never read or changed.

use causeway_shim::{RawState, Value, statefile::Instance};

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
    secrets::{Secrets, mark_sensitive, remember_bytes},
};

impl Direct {
    /// Keeps the secrets of all a file's objects out of what the provider says about any one of them.
    pub(crate) fn remember_objects(&self, instances: &[Instance]) {
        let tokens = self.tokens();
        for instance in instances {
            let token = tokens.get(instance.address.type_name());
            let ty = token.and_then(|token| self.bridged.resource_type(token).ok());
            let found = StoredSecrets::of(instance, ty.as_ref().map_or(&Shape::Dynamic, |ty| &ty.shape));
            Secrets::default().learn(&Property::Array(found.sensitive).secret(), &Shape::Dynamic);
            remember_bytes(&instance.stored.private);
        }
    }

    /// Has the provider upgrade an object, and finds the inputs with which it plans no change.
    pub(crate) async fn adopt(self, urn: String, token: String, instance: Instance) -> anyhow::Result<Adopted> {
        let mut operation = self.begin(&urn)?;
        let adopted = operation.adopt(instance).await;
        let (id, inputs, outputs) = operation.finish(adopted).await.map_err(failure)?;
        Ok(Adopted {
            urn,
            token,
            id,
            inputs,
            outputs,
        })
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
        let found = StoredSecrets::of(&instance, &ty.shape);
        self.report
            .secrets
            .learn(&Property::Array(found.sensitive).secret(), &Shape::Dynamic);
        if instance.stored.version < ty.current().version {
            self.report
                .secrets
                .suspect(&Property::Array(found.unplaced), &Shape::Dynamic);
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
        let status = if instance.is_tainted {
            Status::Tainted
        } else {
            Status::Healthy
        };
        let outputs = self.state(&object, status, &inputs, &marked);
        Ok((
            self.id(&object, &outputs).unwrap_or_else(|| MISSING_ID.to_owned()),
            inputs,
            outputs,
        ))
    }

    fn release(&mut self, id: &str, inputs: &Property, outputs: &Property) -> Result<Released> {
        self.report.learn(inputs);
        self.report.learn(outputs);
        let (current, id) = (self.ty.current(), Some(id).filter(|id| *id != MISSING_ID));
        let record::Loaded {
            mut stored,
            status,
            moved_from,
            warning,
            ..
        } = record::load(outputs, id, current)?;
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

/// The strings and numbers of a stored object that are secret, or may be.
#[derive(Default)]
struct StoredSecrets {
    /// Those that the file or the current schema calls sensitive.
    sensitive: Vec<Property>,
    /// Those of attributes that the current schema lacks. An upgrade may move one to a sensitive attribute.
    unplaced: Vec<Property>,
}

impl StoredSecrets {
    fn of(instance: &Instance, shape: &Shape) -> StoredSecrets {
        let mut found = StoredSecrets::default();
        match &instance.stored.state {
            RawState::Json(state) => {
                let marked = instance.sensitive.iter().filter(|path| !path.is_empty());
                found
                    .sensitive
                    .extend(marked.filter_map(|path| state.at(path)).flat_map(leaves));
                found.search(state, shape);
            }
            RawState::Flatmap(state) => {
                // The keys that end so hold the sizes of collections.
                let values = state
                    .iter()
                    .filter(|(key, _)| !key.ends_with(".#") && !key.ends_with(".%"));
                values.for_each(|(key, text)| found.search_flat(key, text, shape));
            }
        }
        found
    }

    /// An earlier schema may have had a list where the current one has an object, or the reverse.
    fn search(&mut self, value: &Value, shape: &Shape) {
        match (value, shape) {
            (Value::List(elements), Shape::Object(_)) => elements.iter().for_each(|it| self.search(it, shape)),
            (Value::List(elements), _) => {
                elements
                    .iter()
                    .enumerate()
                    .for_each(|(at, element)| self.search(element, shape.element(at)));
            }
            (Value::Object(members), Shape::Map(element)) => members.values().for_each(|it| self.search(it, element)),
            (Value::Object(_), Shape::List(element) | Shape::Set(element) | Shape::One(element)) => {
                self.search(value, element);
            }
            (Value::Object(members), Shape::Object(_)) => {
                for (name, member) in members {
                    match shape.by_name(name) {
                        Some(field) if field.is_secret() => self.sensitive.extend(leaves(member)),
                        Some(field) => self.search(member, &field.shape),
                        None => self.unplaced.extend(leaves(member)),
                    }
                }
            }
            _ => {}
        }
    }

    /// `key` is dotted, such as `login.0.password`.
    fn search_flat(&mut self, key: &str, text: &str, mut shape: &Shape) {
        for step in key.split('.') {
            shape = match shape.by_name(step) {
                Some(field) if field.is_secret() => return self.sensitive.push(text.into()),
                Some(field) => &field.shape,
                None if !matches!(shape, Shape::Object(_)) => shape.element(0),
                // The position in a list that has since become one object.
                None if step.parse::<u64>().is_ok() => shape,
                None => return self.unplaced.push(text.into()),
            };
        }
    }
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
