//! Where in a value something is.

use std::{fmt, ops::Deref};

/// One step down into a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    /// An attribute or block of an object.
    Attribute(String),
    /// An element of a map.
    Key(String),
    /// An element of a list or tuple.
    Index(usize),
}

/// A [`Step`] that borrows its name, and does not tell an object from a map.
#[derive(Clone, Copy)]
pub(crate) enum Key<'a> {
    Name(&'a str),
    Index(usize),
}

impl Step {
    pub(crate) fn key(&self) -> Key<'_> {
        match self {
            Step::Attribute(name) | Step::Key(name) => Key::Name(name),
            Step::Index(index) => Key::Index(*index),
        }
    }
}

impl From<Key<'_>> for Step {
    fn from(key: Key) -> Self {
        match key {
            Key::Name(name) => Step::Key(name.to_owned()),
            Key::Index(index) => Step::Index(index),
        }
    }
}

/// The steps from an object to something inside it. The empty path is the object itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Path(pub Vec<Step>);

impl Deref for Path {
    type Target = [Step];

    fn deref(&self) -> &[Step] {
        &self.0
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.iter().enumerate().try_for_each(|(position, step)| match step {
            Step::Attribute(name) if position == 0 => write!(f, "{name}"),
            Step::Attribute(name) => write!(f, ".{name}"),
            Step::Key(key) => write!(f, "[{key:?}]"),
            Step::Index(index) => write!(f, "[{index}]"),
        })
    }
}

/// Something wrong with a value, and where. It never quotes the value, which may be a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path}{}{reason}", if path.is_empty() { "" } else { ": " })]
#[non_exhaustive]
pub struct ValueError {
    /// Where the fault is.
    pub path: Path,
    /// What it is.
    pub reason: String,
}

impl ValueError {
    pub(crate) fn new(reason: impl Into<String>) -> Self {
        ValueError {
            path: Path::default(),
            reason: reason.into(),
        }
    }

    pub(crate) fn at(path: &[Step], reason: impl Into<String>) -> Self {
        ValueError {
            path: Path(path.to_vec()),
            reason: reason.into(),
        }
    }

    /// The same fault, seen from the value that holds this one at `step`.
    pub(crate) fn under(mut self, step: impl Into<Step>) -> Self {
        self.path.0.insert(0, step.into());
        self
    }

    pub(crate) fn too_deep() -> Self {
        ValueError::new(format!("nested more than {} levels deep", super::MAX_DEPTH))
    }
}
