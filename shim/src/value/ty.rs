//! Types, and how two of them unify.

use std::collections::BTreeMap;

use super::Key;

/// A cty type.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    /// Unicode text, in normal form C.
    String,
    /// A decimal number.
    Number,
    /// A boolean.
    Bool,
    /// Any type: the value brings its own.
    Dynamic,
    /// A sequence of one type.
    List(Box<Type>),
    /// Distinct values of one type, in no order.
    Set(Box<Type>),
    /// Values of one type, by key.
    Map(Box<Type>),
    /// A sequence of fixed length, with a type for each place.
    Tuple(Vec<Type>),
    /// Fixed attributes, with a type for each.
    Object(BTreeMap<String, Type>),
}

impl Type {
    pub(crate) fn has_dynamic(&self) -> bool {
        match self {
            Type::String | Type::Number | Type::Bool => false,
            Type::Dynamic => true,
            Type::List(element) | Type::Set(element) | Type::Map(element) => element.has_dynamic(),
            Type::Tuple(elements) => elements.iter().any(Type::has_dynamic),
            Type::Object(attributes) => attributes.values().any(Type::has_dynamic),
        }
    }

    pub(super) fn depth(&self) -> usize {
        match self {
            Type::String | Type::Number | Type::Bool | Type::Dynamic => 0,
            Type::List(element) | Type::Set(element) | Type::Map(element) => 1 + element.depth(),
            Type::Tuple(elements) => 1 + elements.iter().map(Type::depth).max().unwrap_or(0),
            Type::Object(attributes) => 1 + attributes.values().map(Type::depth).max().unwrap_or(0),
        }
    }

    pub(crate) fn child(&self, key: Key) -> Option<&Type> {
        match (self, key) {
            (Type::List(element) | Type::Set(element), Key::Index(_)) | (Type::Map(element), Key::Name(_)) => {
                Some(element)
            }
            (Type::Tuple(elements), Key::Index(index)) => elements.get(index),
            (Type::Object(attributes), Key::Name(name)) => attributes.get(name),
            _ => None,
        }
    }

    /// What a value of this type is called in a message.
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Type::String => "a string",
            Type::Number => "a number",
            Type::Bool => "a bool",
            Type::Dynamic => "any value",
            Type::List(_) | Type::Set(_) | Type::Tuple(_) => "a list",
            Type::Map(_) => "a map",
            Type::Object(_) => "an object",
        }
    }

    /// A type that values of both types convert to, as HCL finds one for the elements of a collection.
    pub(crate) fn unify(self, other: Type) -> Option<Type> {
        use Type::{Bool, Dynamic, List, Map, Number, Object, Set, String, Tuple};
        let all = |types: Vec<Type>| types.into_iter().try_fold(Dynamic, Type::unify).map(Box::new);
        Some(match (self, other) {
            (a, b) if a == b => a,
            (Dynamic, ty) | (ty, Dynamic) => ty,
            (String, Number | Bool) | (Number | Bool, String) => String,
            (Tuple(a), Tuple(b)) if a.len() == b.len() => {
                Tuple(a.into_iter().zip(b).map(|(a, b)| a.unify(b)).collect::<Option<_>>()?)
            }
            (Object(a), Object(b)) if a.keys().eq(b.keys()) => Object(
                a.into_iter()
                    .zip(b)
                    .map(|((k, a), (_, b))| Some((k, a.unify(b)?)))
                    .collect::<Option<_>>()?,
            ),
            (Set(a), Set(b)) => Set(Box::new(a.unify(*b)?)),
            (a @ (Map(_) | Object(_)), b @ (Map(_) | Object(_))) => Map(all([a.parts(), b.parts()].concat())?),
            (a @ (List(_) | Set(_) | Tuple(_)), b @ (List(_) | Set(_) | Tuple(_))) => {
                List(all([a.parts(), b.parts()].concat())?)
            }
            _ => return None,
        })
    }

    fn parts(self) -> Vec<Type> {
        match self {
            Type::List(element) | Type::Set(element) | Type::Map(element) => vec![*element],
            Type::Tuple(elements) => elements,
            Type::Object(attributes) => attributes.into_values().collect(),
            _ => Vec::new(),
        }
    }
}
