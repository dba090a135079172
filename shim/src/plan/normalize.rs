//! Core's repair of what the legacy SDK returns for blocks.

use crate::{
    schema::{Block, Nesting},
    value::Value,
};

/// Makes each null list, set or group of blocks an empty one, as it would be in config.
pub(crate) fn normalize(block: &Block, object: &mut Value) {
    let Value::Object(members) = object else { return };
    for (name, member) in &block.members {
        let (Some(nested), Some(value)) = (member.block(), members.get_mut(name)) else {
            continue;
        };
        match value {
            _ if nested.nesting == Nesting::Map => {}
            Value::Null => *value = member.empty_value(),
            _ => nested.edit_objects(value, |object| normalize(&nested.body, object)),
        }
    }
}
