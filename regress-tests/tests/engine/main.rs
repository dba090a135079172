//! Causeway under the real Pulumi engine, on published providers and on the fixtures of both SDKs.

#[path = "../support/mod.rs"]
mod support;

mod bad_input;
mod diffs;
mod hazards;
mod import;
mod life;
mod misbehaviour;
mod numbers;
mod planning;
mod published;
mod refresh;
mod sources;
mod upgrades;
