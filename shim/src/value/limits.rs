//! How deep values may nest.

/// The limit for any value, type or schema that we read. It bounds all our recursion.
pub(crate) const MAX_DEPTH: usize = 640;

/// The limit for a dynamic value. Its type is written with it, twice as deep, and must be readable again.
pub(super) const MAX_DYNAMIC_DEPTH: usize = 256;
