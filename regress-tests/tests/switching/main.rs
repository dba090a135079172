//! Causeway in the Go bridge's place: its schemas, its SDKs, its state, and the way back.

#[path = "../support/mod.rs"]
mod support;

mod assets;
mod install;
mod schema;
mod sdks;
mod specs;
mod state;
