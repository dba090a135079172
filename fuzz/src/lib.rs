//! What the fuzz targets share.

use causeway_shim::{Type, Value, json, msgpack};

/// Takes a type off the front of `input`, a byte for each node, so that every mutation of a type is a type.
///
/// `s`, `n` and `b` are the primitives. `L`, `S` and `M` make a list, set or map of the next type. `(sn)` is a tuple,
/// and `<sn>` an object whose attributes are `a` and `b`. Any other byte is dynamic.
pub fn take_type(input: &mut &[u8]) -> Type {
    take_nested(input, 0)
}

fn take_nested(input: &mut &[u8], depth: usize) -> Type {
    match input.split_off_first().filter(|_| depth < 8) {
        Some(b's') => Type::String,
        Some(b'n') => Type::Number,
        Some(b'b') => Type::Bool,
        Some(b'L') => Type::List(Box::new(take_nested(input, depth + 1))),
        Some(b'S') => Type::Set(Box::new(take_nested(input, depth + 1))),
        Some(b'M') => Type::Map(Box::new(take_nested(input, depth + 1))),
        Some(b'(') => Type::Tuple(take_until(b')', input, depth + 1)),
        Some(b'<') => Type::Object(
            ('a'..)
                .map(String::from)
                .zip(take_until(b'>', input, depth + 1))
                .collect(),
        ),
        _ => Type::Dynamic,
    }
}

fn take_until(end: u8, input: &mut &[u8], depth: usize) -> Vec<Type> {
    let mut types = Vec::new();
    while types.len() < 8 && input.first().is_some_and(|byte| *byte != end) {
        types.push(take_nested(input, depth));
    }
    input.split_off_first();
    types
}

/// A value that either codec has read comes back the same from both, unless state has no form for it.
pub fn assert_stable(value: &Value, ty: &Type) {
    assert_eq!(
        msgpack::decode(&msgpack::encode(value), ty).as_ref(),
        Ok(value),
        "through msgpack, as {ty:?}"
    );
    if let Ok(text) = json::encode(value) {
        assert_eq!(json::decode(&text, ty).as_ref(), Ok(value), "through {text}, as {ty:?}");
    }
}
