//! The steps that operations on one resource are made of. Each takes what it needs, and returns what it found.

mod action;
mod apply;
pub(crate) mod auto_name;
pub(crate) mod contents;
mod context;
pub(crate) mod hooks;
pub(crate) mod id;
pub(crate) mod identity;
mod import_inputs;
mod load;
pub(crate) mod numbers;
mod outputs;
mod plan;
pub(crate) mod timeouts;
pub(crate) mod write_only;

pub(crate) use self::{
    action::{ActionStep, take_action},
    apply::{Applied, ApplyError, apply_plan, finish_apply, taint_hint},
    auto_name::Autonaming,
    context::Context,
    import_inputs::{Difference, Draft, derive_inputs, input_fields, settle, stored_input},
    load::{
        CurrentObject, Prior, current_object, ensure_gone, has_other_working_dir, is_always_read, load_prior,
        read_object, read_prior,
    },
    outputs::{check_outputs, deferred_outputs, partial_state, planned_outputs, stored_outputs, warn_of_hidden_items},
    plan::{Desired, config_for_prior, config_of, plan_change, plan_create},
    timeouts::OwnTimeouts,
    write_only::Inputs,
};
