//! The manifest that makes a provider the package that a static provider on the Go bridge was.
//!
//! Nothing here is trusted: the caller compares the package that comes of it with the old schema.

mod attributes;
mod examples;
mod go_source;
mod manifest;
mod pairing;
mod repository;
#[cfg(test)]
mod tests;

pub(crate) use self::{
    go_source::GoSource,
    manifest::{ProviderShapes, reproduce},
    repository::Repository,
};
