//! What a variable's type does to the value that a module is given.

use std::sync::Arc;

use super::{
    functions::{or_else, some_of},
    syntax::Expr,
    trace::{NULL, Trace},
};

/// Fills in the `optional` attributes of the type `ty`, whose defaults `trace_default` follows.
pub(crate) fn with_defaults(value: &Trace, ty: &Expr, trace_default: &mut dyn FnMut(&Expr) -> Trace) -> Trace {
    let Expr::Call { name, arguments } = ty else {
        return value.clone();
    };
    let Some(within) = arguments.first() else {
        return value.clone();
    };
    match (name.as_str(), value) {
        (_, Trace::Either(all)) => Trace::either(all.iter().map(|each| with_defaults(each, ty, trace_default))),
        ("optional", _) => {
            let default = arguments.get(1).map_or(NULL, &mut *trace_default);
            with_defaults(&or_else(value, default), within, trace_default)
        }
        ("object", Trace::Object(members)) => {
            let attributes = within.entries().filter_map(|entry| {
                let name = entry.key.as_str()?;
                let given = members.get(name).unwrap_or(&Trace::Missing);
                Some((name.to_owned(), with_defaults(given, &entry.value, trace_default)))
            });
            Trace::Object(Arc::new(attributes.collect()))
        }
        ("map", Trace::Object(members)) => {
            let members = members
                .iter()
                .map(|(key, it)| (key.clone(), with_defaults(it, within, trace_default)));
            Trace::Object(Arc::new(members.collect()))
        }
        ("list", Trace::List(items)) => Trace::List(
            items
                .iter()
                .map(|item| with_defaults(item, within, trace_default))
                .collect(),
        ),
        ("list" | "map" | "set", Trace::List(_) | Trace::Each(_)) => {
            some_of(with_defaults(&value.any_element(), within, trace_default))
        }
        _ => value.clone(),
    }
}
