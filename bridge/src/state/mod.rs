//! What a stack stores of an object, and how the object is got back from that. `docs/state.md` has the format.

pub(crate) mod action;
mod kept;
mod prior_type;
mod read;
pub(crate) mod record;
mod same_object;
mod settings;
#[cfg(test)]
mod tests;

pub(crate) use self::{
    prior_type::PriorTypes,
    record::{CurrentType, EarlierType, Loaded, Notes, Status},
    same_object::{MISSING_ID, ObjectName, SameObject, compare_identities},
    settings::{SettingHashes, SettingRole},
};
