//! Getting providers as OpenTofu does, from the registries and mirrors that the user's CLI config allows.

mod address;
mod cache;
mod client;
mod config;
mod contents;
mod docker;
mod docs;
mod docs_cache;
mod file_hashes;
mod folders;
#[cfg(fuzzing)]
pub(crate) mod fuzzing;
mod hcl;
mod helper;
mod http;
mod installer;
mod item;
mod lock_file;
mod mirror;
mod netrc;
mod oci;
mod oci_mirror;
mod oci_session;
mod offer;
mod origins;
mod proxy;
mod registry;
mod renaming;
mod reply;
mod settings;
mod signature;
mod text;
#[cfg(target_os = "linux")]
mod trust;

pub use address::{Address, Constraint, Package, Platform};
pub use cache::{Cached, ProviderCache};
pub use docs::{PageFilter, PageKind, fetch_docs};
pub use docs_cache::DocsCache;
pub use installer::{Installed, Installer};
pub use lock_file::Locked;
pub use proxy::proxy_for;
pub use renaming::rename;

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
