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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::{object, schema};

    #[test]
    fn null_blocks_become_what_config_would_give() {
        #[rustfmt::skip]
        let rules = [
            // Rule, the member `b`, before, after.
            ("a list is empty",         "[list+block, {}]",    "null", "[]"),
            ("a set is empty",          "[set+block, {}]",     "null", "[]"),
            ("a group is an object",    "[group+block, {x: optional, c: [list+block, {}]}]", "null", "{c: []}"),
            ("a single block is null",  "[single+block, {}]",  "null", "null"),
            ("a map is left alone",     "[map+block, {}]",     "null", "null"),
            ("so is what a map holds",  "[map+block, {c: [list+block, {}]}]",    "{k: {}}", "{k: {}}"),
            ("so is an attribute",      "[list+optional, {}]", "null", "null"),
            ("so is an unknown",        "[list+block, {}]",    "?",    "?"),
            ("within a single block",   "[single+block, {c: [list+block, {}]}]", "{}",      "{c: []}"),
            ("within each of a list",   "[list+block, {c: [set+block, {}]}]",    "[{}, ?]", "[{c: []}, ?]"),
            ("a set's elements merge",  "[set+block, {c: [list+block, {}]}]",    "[{}, {c: []}]", "[{c: []}]"),
        ];
        for (rule, member, before, after) in rules {
            let block = schema(&format!("{{b: {member}}}"));
            let mut value = object(&block, &format!("{{b: {before}}}"));
            normalize(&block, &mut value);
            assert_eq!(value, object(&block, &format!("{{b: {after}}}")), "{rule}");
        }
    }
}
