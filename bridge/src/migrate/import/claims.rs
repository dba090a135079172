//! The parts of an object that other resources manage, as an `aws_route` does one route of its table.
//!
//! The provider reads such a part back into an attribute of the table. A program that set that would fight over it.

use std::{collections::HashSet, sync::Arc};

use causeway_shim::{RawState, Value, json, statefile::Instance};

use crate::{
    footprint::TypeWords,
    shape::Field,
    values::{is_blank, members, scalar_text},
};

/// The strings and numbers of each resource that attaches something to one object.
#[derive(Clone, Default)]
pub(crate) struct Claims(Vec<Arc<HashSet<String>>>);

/// By position.
pub(crate) fn claims(instances: &[Instance]) -> Vec<Claims> {
    let mut all = vec![Claims::default(); instances.len()];
    let ids: Vec<_> = instances.iter().map(|instance| attribute(instance, "id")).collect();
    for instance in instances {
        let own_type = instance.address.type_name();
        let mut values = None;
        for position in instance.dependencies.iter().copied() {
            let is_part = own_type.strip_prefix(instances[position].address.type_name());
            if !is_part.is_some_and(|rest| rest.starts_with('_')) && !TypeWords::of(own_type).is_link() {
                continue;
            }
            let values = values.get_or_insert_with(|| Arc::new(stored_leaves(instance)));
            if ids[position].as_ref().is_some_and(|id| values.contains(id)) {
                all[position].0.push(values.clone());
            }
        }
    }
    all
}

impl Claims {
    /// Whether an element of the collection at `field`, or the document there, is another resource's.
    pub(crate) fn cover(&self, field: &Field, stored: &Value) -> bool {
        let is_claimed = |part: &Value| {
            let own = leaves(part);
            !own.is_empty() && own.iter().all(|leaf| self.0.iter().any(|values| values.contains(leaf)))
        };
        let parts = document(stored).map_or_else(|| stored.elements().to_vec(), |document| vec![document]);
        field.usage.computed && !self.0.is_empty() && parts.iter().any(is_claimed)
    }
}

fn attribute(instance: &Instance, name: &str) -> Option<String> {
    match &instance.stored.state {
        RawState::Json(state) => scalar_text(state.get(name)),
        RawState::Flatmap(state) => state.get(name).cloned(),
    }
}

fn stored_leaves(instance: &Instance) -> HashSet<String> {
    match &instance.stored.state {
        RawState::Json(state) => leaves(state).into_iter().collect(),
        RawState::Flatmap(state) => state.values().flat_map(|text| leaves(&text.as_str().into())).collect(),
    }
}

fn leaves(value: &Value) -> Vec<String> {
    if let Some(document) = document(value) {
        return leaves(&document);
    }
    let children = value.elements().iter().chain(members(value).map(|(_, member)| member));
    let own = scalar_text(value).filter(|_| !is_blank(value));
    children.flat_map(leaves).chain(own).collect()
}

fn document(value: &Value) -> Option<Value> {
    match value {
        Value::String(text) if text.starts_with('{') => json::parse(text).ok(),
        _ => None,
    }
}
