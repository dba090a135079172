//! The calls that core makes, in the order and with the values that it makes them.
//!
//! Every call that can draw a warning from the provider takes a list to add it to.

mod action;
mod change;
mod data_source;
mod ephemeral;
mod function;
mod identity;
mod integers;
mod listing;
mod provider;
mod resource;
mod running;
mod upgrade;

pub use self::{
    action::{ActionType, Invocation},
    change::{Action, Applied, Plan},
    data_source::DataSource,
    ephemeral::{Ephemeral, Lease},
    function::Function,
    integers::{Integers, Validated},
    listing::{Found, Listing},
    provider::Provider,
    resource::Resource,
};
