//! What repeats: the instances of a block, and the turns of a `for` or a `dynamic` block.

use std::{collections::BTreeMap, sync::Arc};

use causeway_shim::{Value, statefile::Key};

use super::{
    functions::some_of,
    syntax::Block,
    trace::{GIVEN, NULL, Trace},
};

/// One turn of a loop.
pub(crate) struct Turn {
    pub(crate) key: Trace,
    pub(crate) value: Trace,
    /// Whether it is known to be taken, and just once.
    pub(crate) is_certain: bool,
}

/// A block's instances as an expression sees them: a list for a `count`, and an object for a `for_each`.
pub(crate) fn by_keys(block: &Block, instances: BTreeMap<Option<Key>, Trace>) -> Trace {
    if block.get("for_each").is_some() {
        let named = instances.into_iter().filter_map(|(key, instance)| match key? {
            Key::Name(name) => Some((name, instance)),
            Key::Index(_) => None,
        });
        return Trace::Object(Arc::new(named.collect()));
    }
    if block.get("count").is_none() {
        // OpenTofu's `enabled` leaves a resource null.
        return instances.into_values().next().unwrap_or(NULL);
    }
    let has_no_gap = instances
        .keys()
        .zip(0..)
        .all(|(key, index)| *key == Some(Key::Index(index)));
    if has_no_gap {
        Trace::List(instances.into_values().collect())
    } else {
        some_of(Trace::either(instances.into_values()))
    }
}

pub(crate) fn turns(collection: &Trace) -> Vec<Turn> {
    let turn = |key: Value, value: &Trace| {
        let present = value.alternatives().iter().filter(|trace| **trace != Trace::Missing);
        Turn {
            key: Trace::Literal(key),
            value: Trace::either(present.cloned()),
            is_certain: !value.alternatives().contains(&Trace::Missing),
        }
    };
    match collection {
        Trace::List(items) => {
            let indexes = (0_u64..).map(|index| Value::Number(index.into()));
            indexes
                .zip(items.iter())
                .map(|(index, item)| turn(index, item))
                .collect()
        }
        Trace::Object(members) => members
            .iter()
            .map(|(key, member)| turn(key.as_str().into(), member))
            .collect(),
        _ => match collection.any_element() {
            Trace::Missing => Vec::new(),
            value => vec![Turn {
                key: GIVEN,
                value,
                is_certain: false,
            }],
        },
    }
}

pub(crate) fn collect_list(turns: Vec<Turn>) -> Trace {
    if turns.iter().all(|turn| turn.is_certain) {
        Trace::List(turns.into_iter().map(|turn| turn.value).collect())
    } else {
        some_of(Trace::either(turns.into_iter().map(|turn| turn.value)))
    }
}

pub(crate) fn collect_object(turns: Vec<Turn>) -> Trace {
    let member = |turn: &Turn| {
        let absence = (!turn.is_certain).then_some(Trace::Missing);
        Some((
            turn.key.text()?,
            Trace::either([turn.value.clone()].into_iter().chain(absence)),
        ))
    };
    let members: Option<BTreeMap<_, _>> = turns.iter().map(member).collect();
    match members.filter(|members| members.len() == turns.len()) {
        Some(members) => Trace::Object(Arc::new(members)),
        None => some_of(Trace::either(turns.into_iter().map(|turn| turn.value))),
    }
}
