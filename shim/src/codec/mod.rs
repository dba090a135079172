//! The two encodings of a value: msgpack on the wire, and JSON in state.

pub mod json;
pub mod msgpack;
