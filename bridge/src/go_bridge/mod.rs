//! What we inherit from the Go bridge: its names, its flags, and what it left in state.
//!
//! Programs and stacks rely on each oddity here, so none is to be corrected.

pub(crate) mod defaults;
pub(crate) mod delta;
pub(crate) mod earlier_type;
mod flags;
mod inflect;
mod lists;
pub(crate) mod meta;
mod names;

pub(crate) use self::{
    delta::{ForeignState, Versions},
    earlier_type::PropertyNames,
    flags::DocsFlags,
    inflect::{plural, singular},
    lists::{fill_blocks, holds_dynamic_list, keep_lists},
    meta::Meta,
    names::{
        Owner, camel_case, capitalized, nested_name, nested_name_in_function, pascal_case, property_name, short_name,
        snake_case, spell_first_digit, type_prefix, with_first,
    },
};
