//! Getting providers as OpenTofu does, from the registries and mirrors that the user's CLI config allows.

mod address;
mod cache;
mod config;
mod contents;
mod file_hashes;
mod folders;
#[cfg(fuzzing)]
pub(crate) mod fuzzing;
mod hcl;
mod http;
mod installer;
mod lock_file;
mod mirror;
mod offer;
mod origins;
mod registry;
mod settings;
mod signature;
mod text;

pub use address::{Address, Constraint, Package, Platform};
pub use cache::{Cached, ProviderCache};
pub use installer::{Installed, Installer};
pub use lock_file::Locked;

/// An error here gives the cause and the remedy. The public methods add which provider it concerns.
type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Something for the user to read while an [`Installer`] works. It never holds a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// What is taking time.
    Progress(String),
    /// Something amiss that does not stop the work.
    Warning(String),
}
