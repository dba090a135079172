//! An alias to another type, on state that the Go bridge wrote. That state does not name its type, and the engine
//! gives us only the new one. All that tells is the outputs that the state has.

use std::collections::BTreeSet;

use causeway_shim::{Path, Plan, Value};

use super::{lock, operation::Operation};
use crate::{
    error::{Error, Result},
    mapping::{DELTA, RECORD, Shape},
    property::Property,
    record::{self, Loaded, Origin},
};

impl Operation {
    /// The stored object that `outputs` stand for, under the type that they were written with.
    pub(super) fn read_record(&self, id: Option<&str>, outputs: &Property) -> Result<Loaded> {
        let Some(type_name) = self.earlier_type(outputs) else {
            return record::load(outputs, id, self.ty.current());
        };
        let loaded = record::load(outputs, id, self.bridged.map_resource(&type_name)?.current())?;
        Ok(Loaded {
            moved_from: Some(Origin {
                type_name,
                provider: None,
            }),
            ..loaded
        })
    }

    /// The provider's one other type that has exactly these outputs, if the present type does not.
    fn earlier_type(&self, outputs: &Property) -> Option<String> {
        if outputs.get(DELTA).is_null() || !self.has_strange_outputs(outputs) {
            return None;
        }
        // The delta lists the attributes that are null, which the outputs lack.
        let listed = outputs.get(DELTA).get("obj").get("ps");
        let stored = properties(outputs.members().chain(listed.members()).map(|(key, _)| key));
        let cached = lock(&self.bridged.memory).earlier_types.get(&stored).cloned();
        cached.unwrap_or_else(|| {
            let fits = |name: &&str| {
                self.bridged
                    .map_resource(name)
                    .is_ok_and(|ty| properties_of(&ty.shape) == stored)
            };
            let fitting: Vec<_> = self.bridged.provider.resource_types().filter(fits).collect();
            let only = if let [only] = fitting[..] {
                Some(only.to_owned())
            } else {
                None
            };
            lock(&self.bridged.memory).earlier_types.insert(stored, only.clone());
            only
        })
    }

    /// Where the earlier type is not to be found, a replacement for the sake of an input that the state has never
    /// heard of is likelier a misreading than the user's wish.
    pub(super) fn refuse_unseen_move(&self, outputs: &Property, prior: &Value, plan: &Plan) -> Result<()> {
        let is_new = |path: &Path| prior.at(path).is_none_or(Value::is_null);
        if self.moved_from.is_some() || !self.has_strange_outputs(outputs) || !plan.replace_paths.iter().any(is_new) {
            return Ok(());
        }
        Err(Error::new(
            "this object would be replaced, but its state has outputs that its type lacks, and does not say which type \
             it was written for. Run `pulumi refresh`, which records that, and then run this again",
        ))
    }

    fn has_strange_outputs(&self, outputs: &Property) -> bool {
        let is_strange = |(key, output): (&str, &Property)| {
            is_attribute(key) && !output.is_null() && self.ty.shape.by_property(key).is_none()
        };
        outputs.get(RECORD).is_null() && outputs.members().any(is_strange)
    }
}

fn properties_of(shape: &Shape) -> BTreeSet<String> {
    properties(shape.fields().iter().map(|field| field.property.as_str()))
}

fn properties<'a>(keys: impl Iterator<Item = &'a str>) -> BTreeSet<String> {
    keys.filter(|key| is_attribute(key)).map(String::from).collect()
}

/// The Go bridge does not always store `id` and `timeouts`.
fn is_attribute(key: &str) -> bool {
    !key.starts_with("__") && key != "id" && key != "timeouts"
}
