//! A plugin's `main`: it serves the engine, or runs one of the few commands that its makers need.

mod archive;
pub(crate) mod completions;
mod inspect;
mod main;
mod names;
pub(crate) mod pin;
pub(crate) mod schema;

pub use self::main::{main, serve};

pub(crate) use self::inspect::inspect;
