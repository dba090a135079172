//! Pulumi's properties to Terraform's values and back, along a shape, and the difference between two values.

mod config;
mod diff;
mod digits;
mod ignore;
mod literal;
mod nulls;
mod outputs;
mod provider_made;
mod python;
mod seen;
mod set_order;
mod settings;
#[cfg(test)]
mod tests;

pub(crate) use self::{
    config::to_config,
    diff::{Change, ChangeKind, Diff, DiffSides, detailed_diff},
    digits::{Digits, is_long, visit_leaves},
    ignore::{ignore_within, ignored_paths},
    literal::{is_blank, json_text, literal, members, scalar_text},
    nulls::keep_nulls,
    outputs::{to_inputs, to_outputs, to_outputs_in_order},
    provider_made::is_provider_made,
    python::setting_named,
    seen::{Blanks, as_seen},
    set_order::could_be,
    settings::{GivenSettings, read_settings, typed_settings},
};
