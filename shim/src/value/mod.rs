//! cty, the type system that Terraform core and its providers share.

mod convert;
mod description;
mod limits;
mod number;
mod pairing;
mod path;
mod set;
mod ty;
mod unicode;

use std::{collections::BTreeMap, sync::Arc};

pub(crate) use limits::MAX_DEPTH;
pub use number::Number;
pub(crate) use pairing::cover;
pub use pairing::pair;
pub(crate) use path::Key;
pub use path::{Path, Step, ValueError};
pub use ty::Type;

/// A cty value. It holds all that is needed to encode it; only decoding needs a [`Type`].
///
/// `==` compares structure, so one unknown equals another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    /// The absence of a value, of any type.
    #[default]
    Null,
    /// A value that is decided at apply.
    Unknown,
    /// A boolean.
    Bool(bool),
    /// An exact number.
    Number(Number),
    /// A string. It is shared, since config, proposed and planned values are mostly copies of one another.
    String(Arc<str>),
    /// A list or a tuple.
    List(Vec<Value>),
    /// A set, in the order that [`Value::set`] gives it.
    Set(Vec<Value>),
    /// An object or a map.
    Object(BTreeMap<String, Value>),
    /// A value where the schema says `dynamic`, with its own type.
    Dynamic(Arc<Type>, Box<Value>),
}

impl Value {
    /// Whether this is [`Value::Null`], or a dynamic value that holds it.
    pub fn is_null(&self) -> bool {
        matches!(self.inner(), Value::Null)
    }

    /// Whether nothing in this value is unknown.
    pub fn is_wholly_known(&self) -> bool {
        *self.inner() != Value::Unknown && self.children().all(|(_, child)| child.is_wholly_known())
    }

    /// What a dynamic value holds; any other value is itself.
    pub fn inner(&self) -> &Value {
        match self {
            Value::Dynamic(_, value) => value,
            value => value,
        }
    }

    /// An object's attribute or a map's element: unknown if this value is, and null if there is none.
    pub fn get(&self, name: &str) -> &Value {
        self.child(Key::Name(name)).unwrap_or(&Value::Null)
    }

    /// The elements of a list, tuple or set. Any other value has none.
    pub fn elements(&self) -> &[Value] {
        match self.inner() {
            Value::List(elements) | Value::Set(elements) => elements,
            _ => &[],
        }
    }

    /// The value at `path`, if there is one.
    pub fn at(&self, path: &[Step]) -> Option<&Value> {
        path.iter().try_fold(self, |value, step| value.child(step.key()))
    }

    /// The value at `path`, to be changed. A path does not lead into a set or a dynamic value.
    pub fn at_mut(&mut self, path: &[Step]) -> Option<&mut Value> {
        path.iter().try_fold(self, |value, step| match (value, step.key()) {
            (Value::List(elements), Key::Index(index)) => elements.get_mut(index),
            (Value::Object(members), Key::Name(name)) => members.get_mut(name),
            _ => None,
        })
    }

    pub(crate) fn child(&self, key: Key) -> Option<&Value> {
        match (self.inner(), key) {
            (unknown @ Value::Unknown, _) => Some(unknown),
            (Value::List(elements) | Value::Set(elements), Key::Index(index)) => elements.get(index),
            (Value::Object(members), Key::Name(name)) => members.get(name),
            _ => None,
        }
    }

    pub(crate) fn children(&self) -> impl Iterator<Item = (Key<'_>, &Value)> {
        let members = if let Value::Object(members) = self.inner() {
            Some(members)
        } else {
            None
        };
        let elements = self
            .elements()
            .iter()
            .enumerate()
            .map(|(index, element)| (Key::Index(index), element));
        elements.chain(
            members
                .into_iter()
                .flatten()
                .map(|(name, member)| (Key::Name(name), member)),
        )
    }

    /// Lets `change` edit each child, and puts a set back in order.
    pub(crate) fn try_edit<E>(&mut self, mut change: impl FnMut(Key, &mut Value) -> Result<(), E>) -> Result<(), E> {
        let value = if let Value::Dynamic(_, value) = self {
            value
        } else {
            self
        };
        match value {
            Value::List(elements) | Value::Set(elements) => {
                elements
                    .iter_mut()
                    .enumerate()
                    .try_for_each(|(index, element)| change(Key::Index(index), element))?;
            }
            Value::Object(members) => members
                .iter_mut()
                .try_for_each(|(name, child)| change(Key::Name(name), child))?,
            _ => {}
        }
        if let Value::Set(elements) = value {
            *value = Value::set(std::mem::take(elements));
        }
        Ok(())
    }

    /// [`Value::try_edit`] for an edit that cannot fail.
    pub(crate) fn edit(&mut self, mut change: impl FnMut(Key, &mut Value)) {
        let Ok(()) = self.try_edit::<std::convert::Infallible>(|key, child| {
            change(key, child);
            Ok(())
        });
    }

    /// Shares each string that `other` has in the same place. One string can be most of an object.
    pub(crate) fn share(&mut self, other: &Value) {
        match (self, other.inner()) {
            (Value::String(text), Value::String(same)) if text == same => *text = same.clone(),
            (Value::List(own) | Value::Set(own), _) => {
                own.iter_mut().zip(other.elements()).for_each(|(a, b)| a.share(b))
            }
            (Value::Object(members), _) => members
                .iter_mut()
                .for_each(|(name, member)| member.share(other.get(name))),
            (Value::Dynamic(_, value), _) => value.share(other),
            _ => {}
        }
    }

    /// What kind of value this is, for a message that must not show the value.
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Value::Null => "null",
            Value::Unknown => "an unknown value",
            Value::Bool(_) => "a bool",
            Value::Number(_) => "a number",
            Value::String(_) => "a string",
            Value::List(_) => "a list",
            Value::Set(_) => "a set",
            Value::Object(_) => "an object",
            Value::Dynamic(_, value) => value.kind(),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Value::String(text.into())
    }
}

impl<K: Into<String>> FromIterator<(K, Value)> for Value {
    fn from_iter<I: IntoIterator<Item = (K, Value)>>(members: I) -> Self {
        Value::Object(members.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }
}
