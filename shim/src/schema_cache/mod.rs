//! The schema cache: a file for each provider binary and environment.

mod environment;
mod file;
mod folder;
mod key;

pub use folder::SchemaCache;

pub(crate) use self::{
    file::{CacheEntry, PartialFile},
    key::CacheKey,
};
