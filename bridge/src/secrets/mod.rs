//! Keeping secrets secret. Terraform's values carry no marks, so we find each secret again by its path or its text.

mod filter;
mod index;
mod known;
mod lengths;
mod marks;
pub(crate) mod sensitive;
mod spellings;

pub(crate) use self::{
    filter::{Redacted, hide_credentials},
    known::{Secrets, clear_settings, hide_bytes_in_messages, hide_in_messages},
    marks::{mark_paths, mark_sensitive},
};
