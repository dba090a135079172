//! Where the Go bridge sent a provider other collections than core does, and so left others in the state.

use std::collections::BTreeMap;

use causeway_shim::{Block, Nesting, Type, Value};

use crate::{pulumi::Property, shape::Shape};

/// Makes each null collection of blocks an empty one. The Go bridge sends null for blocks that a program leaves out, as
/// core never does, and a provider that stored that would now plan a change.
pub(crate) fn fill_blocks(block: &Block, object: &mut Value) {
    let Value::Object(members) = object else { return };
    for (name, nested) in block
        .members
        .iter()
        .filter_map(|(name, member)| Some((name, member.nested()?)))
    {
        let Some(value) = members.get_mut(name).filter(|_| nested.is_block) else {
            continue;
        };
        let fill = |object: &mut Value| fill_blocks(&nested.body, object);
        match (nested.nesting, &mut *value) {
            (Nesting::Single | Nesting::Group, object) => fill(object),
            (Nesting::List, Value::Null) => *value = Value::List(Vec::new()),
            (Nesting::Set, Value::Null) => *value = Value::Set(Vec::new()),
            (Nesting::Map, Value::Null) => *value = Value::Object(BTreeMap::new()),
            (_, Value::List(objects)) => objects.iter_mut().for_each(fill),
            (_, Value::Object(objects)) => objects.values_mut().for_each(fill),
            (_, Value::Set(objects)) => {
                objects.iter_mut().for_each(fill);
                *value = Value::set(std::mem::take(objects));
            }
            _ => {}
        }
    }
}

/// Whether a dynamic value within `value` has a list. In state that the Go bridge has written, that may be its doing.
pub(crate) fn holds_dynamic_list(value: &Value) -> bool {
    match value {
        Value::Dynamic(ty, _) => has_list(ty),
        Value::Object(members) => members.values().any(holds_dynamic_list),
        _ => value.elements().iter().any(holds_dynamic_list),
    }
}

/// Lets each dynamic value in `config` that was an input before, and is unchanged, keep the lists that it has in
/// `prior`. The Go bridge types an array of like items as a list where core has a tuple, and to a provider that
/// difference alone is a change.
pub(crate) fn keep_lists(config: &mut Value, prior: &Value, shape: &Shape, old_input: &Property) {
    match (&mut *config, prior) {
        _ if old_input.is_null() => {}
        (given, Value::Dynamic(ty, value)) if has_list(ty) && *given == **value => *config = prior.clone(),
        (Value::List(items), Value::List(olds)) => {
            for (index, (item, old)) in items.iter_mut().zip(olds).enumerate() {
                let old_input = if let Shape::One(_) = shape {
                    old_input
                } else {
                    old_input.item(index)
                };
                keep_lists(item, old, shape.element(index), old_input);
            }
        }
        (Value::Object(given), Value::Object(_)) => {
            for (name, member) in given {
                let key = shape.by_name(name).map_or(name, |field| &field.property);
                keep_lists(member, prior.get(name), shape.member(key), old_input.get(key));
            }
        }
        _ => {}
    }
}

fn has_list(ty: &Type) -> bool {
    match ty {
        Type::List(_) => true,
        Type::Tuple(elements) => elements.iter().any(has_list),
        Type::Object(attributes) => attributes.values().any(has_list),
        _ => false,
    }
}
