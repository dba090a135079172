//! Whether a program could tell two outputs apart.

use causeway_shim::{Number, Value};

use super::{
    digits::is_spelt_out,
    literal::{is_blank, literal},
};
use crate::{pulumi::Property, shape::Shape};

/// Whether an empty list, `false` and the like count as values. Bridges, and the legacy SDK's own calls, differ in
/// the ones that they give for null.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Blanks {
    Count,
    AreNull,
}

/// An output without all that makes no difference: secrecy, the order of sets, and members that its type lacks.
pub(crate) fn as_seen(output: &Property, shape: &Shape, blanks: Blanks) -> Value {
    let shape = shape.flattened();
    let items = || {
        output
            .items()
            .iter()
            .enumerate()
            .map(|(at, item)| as_seen(item, shape.element(at), blanks))
            .collect()
    };
    let seen = match (output.revealed(), shape) {
        (Property::Array(_), Shape::Set(_)) => Value::set(items()),
        (Property::Array(_), _) => Value::List(items()),
        (Property::Object(_), Shape::Object(_)) => {
            let fields = shape.fields().iter();
            let members = fields.map(|field| (&field.name, as_seen(output.get(&field.property), &field.shape, blanks)));
            members.filter(|(_, member)| !member.is_null()).collect()
        }
        (Property::Object(_), _) => {
            // The engine drops a null member on its way to the state.
            let members = output.members().filter(|(_, member)| !member.is_null());
            members
                .map(|(key, member)| (key, as_seen(member, shape.element(0), blanks)))
                .collect()
        }
        (Property::String(text), Shape::Number | Shape::Dynamic) => text
            .parse::<Number>()
            .ok()
            .filter(is_spelt_out)
            .map_or_else(|| literal(output), Value::Number),
        _ => literal(output),
    };
    if blanks == Blanks::AreNull && is_blank(&seen) {
        Value::Null
    } else {
        seen
    }
}
