//! The resource provider that the Pulumi engine talks to. Each RPC decodes its request, calls one operation and encodes
//! the result.

mod messages;
mod pages;
mod process;
mod provider;
mod service;

pub(crate) use self::process::serve_engine;
