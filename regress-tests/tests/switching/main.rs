//! Causeway in the Go bridge's place: its schemas, its SDKs, its state, and the way back.

#[expect(unused_imports, reason = "these tests use a part")]
#[path = "../support/mod.rs"]
mod support;

mod assets;
mod hcl;
mod install;
mod schema;
mod sdks;
mod sharing;
mod specs;
mod state;
