//! Defaults among an object's inputs: a manifest's, and those that a static provider on the Go bridge put there. They
//! are not the Terraform provider's, so to drop or change them would change the object, or replace it.

use crate::{pulumi::Property, shape::Shape};

/// The key under which each object lists them.
const LIST: &str = "__defaults";

/// Gives `inputs` the `old` defaults that the program still leaves out, and lists them for the next time. An
/// auto-named input has rules of its own. A set's items cannot be paired, and so keep none.
pub(crate) fn carry_over(inputs: &mut Property, old: &Property, shape: &Shape) {
    match (&mut *inputs, shape.flattened()) {
        (Property::Secret(inputs), _) => carry_over(inputs, old, shape),
        (Property::Array(items), Shape::List(element)) => {
            items
                .iter_mut()
                .zip(old.items())
                .for_each(|(item, old)| carry_over(item, old, element));
        }
        (Property::Object(members), Shape::Map(element)) => {
            for (key, member) in members {
                carry_over(member, old.get(key), element);
            }
        }
        (Property::Object(members), shape @ Shape::Object(_)) => {
            members
                .iter_mut()
                .for_each(|(key, member)| carry_over(member, old.get(key), shape.member(key)));
            let is_wanted = |key: &&str| {
                let field = shape.by_property(key).filter(|field| field.is_input());
                field.is_some_and(|field| shape.auto_named().is_none_or(|named| named.name != field.name))
            };
            let listed = old
                .get(LIST)
                .items()
                .iter()
                .filter_map(Property::as_str)
                .filter(is_wanted);
            let keys: Vec<_> = listed.filter(|key| inputs.get(key).is_null()).collect();
            keys.iter().for_each(|key| inputs.set(key, old.get(key).clone()));
            if !keys.is_empty() {
                inputs.set(LIST, Property::Array(keys.into_iter().map(Property::from).collect()));
            }
        }
        _ => {}
    }
}

/// Gives arguments or settings the manifest's defaults.
pub(crate) fn fill_in(inputs: &mut Property, shape: &Shape) {
    fill(inputs, None, shape);
}

/// Gives a resource's `inputs` the manifest's defaults, and lists them for [`carry_over`]. An object that has done
/// without one in its `old` inputs goes on so. Those of a new resource are null.
pub(crate) fn fill_in_and_list(inputs: &mut Property, old: &Property, shape: &Shape) {
    fill(inputs, Some(old), shape);
}

/// There are no `old` inputs where none are stored, or in a set, whose items cannot be paired.
fn fill(inputs: &mut Property, old: Option<&Property>, shape: &Shape) {
    if !shape.has_default() {
        return;
    }
    match (&mut *inputs, shape.flattened()) {
        (Property::Secret(inputs), _) => fill(inputs, old, shape),
        (Property::Array(items), Shape::List(element)) => {
            for (index, item) in items.iter_mut().enumerate() {
                fill(item, old.map(|old| old.item(index)), element);
            }
        }
        (Property::Array(items), Shape::Set(element)) => items.iter_mut().for_each(|item| fill(item, None, element)),
        (Property::Object(members), shape @ (Shape::Object(_) | Shape::Map(_))) => {
            for (key, member) in members {
                fill(member, old.map(|old| old.get(key)), shape.member(key));
            }
            fill_own(inputs, old, shape);
        }
        _ => {}
    }
}

fn fill_own(object: &mut Property, old: Option<&Property>, shape: &Shape) {
    let mut listed = object.get(LIST).items().to_vec();
    for field in shape.fields() {
        let (key, Some(default)) = (field.property.as_str(), &field.declared().default) else {
            continue;
        };
        let has_done_without =
            old.is_some_and(|old| matches!(old.revealed(), Property::Object(_)) && old.get(key).is_null());
        if object.get(key).is_null() && !has_done_without {
            object.set(key, default.clone().into());
            listed.push(key.into());
        }
    }
    if old.is_some() && !listed.is_empty() {
        object.set(LIST, Property::Array(listed));
    }
}

/// Whether there are any in `old` inputs.
pub(crate) fn are_in(old: &Property) -> bool {
    old.any(&|input| !input.get(LIST).items().is_empty())
}
