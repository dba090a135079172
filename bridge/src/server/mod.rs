//! The resource provider that the Pulumi engine talks to. Each RPC decodes its request, calls its operation and encodes
//! the result. What concerns the plugin as a whole, such as its version and its cached schema, is seen to here.

mod ending;
mod messages;
mod pages;
mod process;
mod provider;
mod service;
mod spans;

pub(crate) use self::{ending::Signals, process::serve_engine};
