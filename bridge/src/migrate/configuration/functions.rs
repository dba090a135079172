//! The functions that only pick, join or pass on their arguments. Any other's result is derived from them all.

use std::{collections::BTreeMap, sync::Arc};

use causeway_shim::Value;

use super::{
    syntax::SPLAT,
    trace::{GIVEN, NULL, Origin, Trace},
};

/// Besides those whose names start with `file`.
const READING: [&str; 4] = ["plantimestamp", "templatefile", "timestamp", "uuid"];
/// Functions whose result can hold the strings that they are given, just as they were.
const ARRANGING: [&str; 9] = [
    "base64encode",
    "format",
    "formatlist",
    "join",
    "jsonencode",
    "replace",
    "setunion",
    "yamlencode",
    "zipmap",
];

pub(crate) fn call(name: &str, arguments: Vec<Trace>) -> Trace {
    match (name, &arguments[..]) {
        (SPLAT, [operand]) => splat(operand),
        ("tolist" | "tomap" | "nonsensitive", [only]) => only.clone(),
        ("sensitive", [only]) => hidden(only),
        ("tostring", [only]) => only
            .text()
            .map_or(only.clone(), |text| Trace::Literal(text.as_str().into())),
        ("toset" | "distinct" | "sort" | "compact" | "reverse" | "values" | "slice", [first, ..]) => {
            some_of(first.any_element())
        }
        ("flatten", [only]) => flat_items(only).map_or_else(|| some_of(flattened(only)), |all| Trace::List(all.into())),
        ("one", [only]) => Trace::either([only.any_element(), NULL]),
        ("element", [Trace::List(items), Trace::Literal(Value::Number(index))]) if !items.is_empty() => {
            let index = index.to_i64().and_then(|index| usize::try_from(index).ok());
            index.map_or(GIVEN, |index| items[index % items.len()].clone())
        }
        ("element", [list, _]) => list.any_element(),
        ("lookup", [map, key, default @ ..]) => first_present(&[&[indexed(map, key)], default].concat()),
        ("try", _) => first_present(&arguments),
        ("coalesce" | "coalescelist", _) => Trace::either(arguments).without_null(),
        ("concat", _) => concat(&arguments),
        ("merge", _) => merge(&arguments),
        _ if name.starts_with("file") || READING.contains(&name) => {
            Trace::Derived(arguments.into_iter().chain([Trace::Unknown(Origin::Read)]).collect())
        }
        _ if ARRANGING.contains(&name) => Trace::Derived(arguments.into()),
        _ => computed(arguments),
    }
}

/// What an operator, or a function that we know nothing of, makes of `operands`.
pub(crate) fn computed(mut operands: Vec<Trace>) -> Trace {
    if operands
        .iter()
        .any(|operand| operand.any(&mut |part| matches!(part, Trace::Output(_))))
    {
        operands.push(Trace::Unknown(Origin::Function));
    }
    Trace::Derived(operands.into())
}

pub(crate) fn indexed(collection: &Trace, key: &Trace) -> Trace {
    match key.text() {
        Some(key) => collection.member(&key),
        None => Trace::either([collection.any_element(), Trace::Missing]),
    }
}

/// `trace`, with `default` in the place of null.
pub(crate) fn or_else(trace: &Trace, default: Trace) -> Trace {
    if !trace.alternatives().iter().any(Trace::is_null) {
        return trace.clone();
    }
    let present = trace.alternatives().iter().filter(|trace| !trace.is_null());
    Trace::either(present.cloned().chain([default]))
}

/// A value without its literals. Those of a sensitive one must not be taken for public text.
pub(crate) fn hidden(trace: &Trace) -> Trace {
    let hide = |trace: &Trace| match trace {
        Trace::Output(_) | Trace::Variable(_) => trace.clone(),
        _ if trace.is_null() => trace.clone(),
        _ => Trace::Derived(
            trace
                .references()
                .into_iter()
                .cloned()
                .map(Trace::Output)
                .chain([GIVEN])
                .collect(),
        ),
    };
    Trace::either(trace.alternatives().iter().map(hide))
}

/// A collection of any number of `element`.
pub(crate) fn some_of(element: Trace) -> Trace {
    match element {
        Trace::Missing => Trace::List([].into()),
        element => Trace::Each(Arc::new(element)),
    }
}

/// A splat makes a list of one of what is no list, and an empty one of null.
fn splat(operand: &Trace) -> Trace {
    let as_list = |trace: &Trace| match trace {
        _ if trace.is_null() => Trace::List([].into()),
        Trace::Object(_) | Trace::Literal(_) | Trace::Template(_) => Trace::List([trace.clone()].into()),
        Trace::Output(whole) if whole.path.is_empty() => Trace::List([trace.clone()].into()),
        _ => trace.clone(),
    };
    Trace::either(operand.alternatives().iter().map(as_list))
}

/// The items of lists within lists, if it is known of each whether it is a list.
fn flat_items(trace: &Trace) -> Option<Vec<Trace>> {
    match trace {
        Trace::List(items) => Some(items.iter().map(flat_items).collect::<Option<Vec<_>>>()?.concat()),
        Trace::Object(_) | Trace::Literal(_) | Trace::Template(_) => Some(vec![trace.clone()]),
        _ => None,
    }
}

fn flattened(trace: &Trace) -> Trace {
    let leaves = |trace: &Trace| match trace {
        Trace::List(_) | Trace::Each(_) => flattened(&trace.any_element()),
        _ => trace.clone(),
    };
    Trace::either(
        trace
            .alternatives()
            .iter()
            .map(leaves)
            .filter(|leaf| *leaf != Trace::Missing),
    )
}

/// Any of `arguments`, up to the first that cannot fail.
fn first_present(arguments: &[Trace]) -> Trace {
    let mut possible = Vec::new();
    for argument in arguments {
        possible.extend(
            argument
                .alternatives()
                .iter()
                .filter(|trace| **trace != Trace::Missing)
                .cloned(),
        );
        let may_fail = argument.any(&mut |trace| match trace {
            Trace::Missing | Trace::Unknown(_) | Trace::Derived(_) | Trace::Each(_) => true,
            // The list or map that it leads into may lack that element.
            Trace::Output(reference) => reference.path.len() > 1,
            _ => false,
        });
        if !may_fail {
            break;
        }
    }
    Trace::either(possible)
}

fn concat(lists: &[Trace]) -> Trace {
    let mut all = Vec::new();
    for list in lists {
        let Trace::List(items) = list else {
            return some_of(Trace::either(lists.iter().cloned()).any_element());
        };
        all.extend_from_slice(items);
    }
    Trace::List(all.into())
}

fn merge(maps: &[Trace]) -> Trace {
    let mut all = BTreeMap::new();
    for map in maps.iter().filter(|map| !map.is_null()) {
        let Trace::Object(members) = map else {
            return Trace::either(maps.iter().cloned().chain([GIVEN])).without_null();
        };
        for (key, member) in members.iter() {
            let may_be_missing = member.alternatives().contains(&Trace::Missing);
            let earlier = all.remove(key).filter(|_| may_be_missing);
            all.insert(key.clone(), Trace::either(earlier.into_iter().chain([member.clone()])));
        }
    }
    Trace::Object(Arc::new(all))
}
