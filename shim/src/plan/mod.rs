//! Core's rules for planning, as pure functions of a schema and values.

mod checks;
mod ignore;
mod normalize;
mod proposed;

pub(crate) use checks::{apply_errors, plan_errors, replace_paths, take_unstorable};
pub(crate) use ignore::ignore_changes;
pub(crate) use normalize::normalize;
pub(crate) use proposed::proposed_new;
