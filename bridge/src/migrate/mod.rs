//! Moving state between Terraform and Pulumi, and between releases of a provider. These call operations, and where none
//! fits, steps. `docs/migrating.md` has the rules.

mod changes;
pub(crate) mod discover;
pub(crate) mod export;
mod identifiers;
pub(crate) mod import;
mod jobs;
mod packages;
mod stack;
pub(crate) mod upgrade_check;

pub(crate) use self::{
    changes::PropertyChange,
    packages::Packages,
    stack::{RevealedStack, package_of},
};
