//! A package schema as anyone has published it, and what a change from one to another does to programs.

mod compare;
mod schema;
#[cfg(test)]
mod tests;

pub(crate) use self::{
    compare::{Difference, compare},
    schema::{MAX_SCHEMA_SIZE, Owner, PublishedSchema, Spec},
};
