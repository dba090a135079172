//! The defaults that a static provider on the Go bridge put among an object's inputs. Some are its own and not the
//! Terraform provider's, so to drop them would change the object, or replace it.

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

/// Whether there are any in `old` inputs.
pub(crate) fn are_in(old: &Property) -> bool {
    old.any(&|input| !input.get(LIST).items().is_empty())
}
