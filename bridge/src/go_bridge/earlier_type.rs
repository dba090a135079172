//! An alias to another type, on state that the Go bridge wrote. That state does not name its type, and the engine
//! gives us only the new one. The only evidence is which outputs the state has.

use std::collections::BTreeSet;

use crate::{
    pulumi::Property,
    shape::{DELTA, RECORD, Shape},
};

/// The properties by which a type is recognised.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct PropertyNames(BTreeSet<String>);

impl PropertyNames {
    pub(crate) fn of_type(shape: &Shape) -> PropertyNames {
        PropertyNames::of(shape.fields().iter().map(|field| field.property.as_str()))
    }

    /// Those of the type that `outputs` were written for, if that may be another than the one with this `shape`.
    pub(crate) fn of_other_type(outputs: &Property, shape: &Shape) -> Option<PropertyNames> {
        if outputs.get(DELTA).is_null() || !has_strange_outputs(outputs, shape) {
            return None;
        }
        // The delta lists the attributes that are null, which the outputs lack.
        let listed = outputs.get(DELTA).get("obj").get("ps");
        Some(PropertyNames::of(
            outputs.members().chain(listed.members()).map(|(key, _)| key),
        ))
    }

    fn of<'a>(keys: impl Iterator<Item = &'a str>) -> PropertyNames {
        PropertyNames(keys.filter(|key| is_attribute(key)).map(String::from).collect())
    }
}

/// Whether state without our record has outputs that its present type lacks.
pub(crate) fn has_strange_outputs(outputs: &Property, shape: &Shape) -> bool {
    let is_strange =
        |(key, output): (&str, &Property)| is_attribute(key) && !output.is_null() && shape.by_property(key).is_none();
    outputs.get(RECORD).is_null() && outputs.members().any(is_strange)
}

/// The Go bridge does not always store `id` and `timeouts`.
fn is_attribute(key: &str) -> bool {
    !key.starts_with("__") && key != "id" && key != "timeouts"
}
