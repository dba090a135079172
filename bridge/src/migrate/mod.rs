//! Moving state between Terraform and Pulumi, and between releases of a provider. These call operations, and where none
//! fits, steps. `docs/importing.md` and `docs/migrating.md` have the rules.

mod changes;
pub(crate) mod configuration;
pub(crate) mod discover;
pub(crate) mod export;
mod identifiers;
pub(crate) mod import;
pub(crate) mod invoke;
mod jobs;
mod packages;
mod plugins;
pub(crate) mod program;
mod stack;
pub(crate) mod static_provider;
mod terraform_data;
mod typed;
pub(crate) mod upgrade_check;

pub(crate) use self::{
    changes::PropertyChange,
    packages::{PackageChoice, Packages, is_from},
    plugins::Plugins,
    stack::RevealedStack,
    typed::TypedInput,
};
