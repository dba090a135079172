//! The error of reading or writing a state file.

/// Why a state file cannot be read or written, with the remedy. It never quotes an attribute's value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct StateError(pub(super) String);
