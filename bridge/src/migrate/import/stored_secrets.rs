//! The secrets in an object as a state file has it, before the provider has upgraded it.

use causeway_shim::{RawState, Value, statefile::Instance};

use crate::{
    pulumi::Property,
    secrets::{Secrets, hide_bytes_in_messages},
    session::RunningPackage,
    shape::Shape,
    values::to_outputs,
};

/// Keeps the secrets of all a file's objects out of what the provider says about any one of them.
pub(crate) fn hide_stored_secrets(package: &RunningPackage, instances: &[Instance]) {
    let tokens = package.tokens.by_resource_type();
    for instance in instances {
        let token = tokens.get(instance.address.type_name());
        let ty = token.and_then(|token| package.resource_type(token).ok());
        let found = StoredSecrets::of(instance, ty.as_ref().map_or(&Shape::Dynamic, |ty| &ty.shape));
        Secrets::default().register(&Property::Array(found.sensitive).secret(), &Shape::Dynamic);
        hide_bytes_in_messages(&instance.stored.private);
    }
}

/// The strings and numbers of a stored object that are secret, or may be.
#[derive(Default)]
pub(crate) struct StoredSecrets {
    /// Those that the file or the current schema calls sensitive.
    pub(crate) sensitive: Vec<Property>,
    /// Those of attributes that the current schema lacks. An upgrade may move one to a sensitive attribute.
    pub(crate) unplaced: Vec<Property>,
}

impl StoredSecrets {
    pub(crate) fn of(instance: &Instance, shape: &Shape) -> StoredSecrets {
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
        leaf => vec![to_outputs(leaf, &Shape::Dynamic)],
    }
}
