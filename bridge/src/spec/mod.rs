//! Which provider a package is made of, and by which rules. Flags, a manifest and a stored parameter each give one
//! [`PackageSpec`].

mod flags;
pub mod hooks;
mod info;
pub mod manifest;
mod package;
pub(crate) mod parameter;
pub(crate) mod printed;
mod source;
#[cfg(test)]
mod tests;

pub use self::info::ProviderInfo;

pub(crate) use self::{
    flags::{Flags, WantedRelease, WantedSource},
    manifest::{
        Attribute, AutoName, Category, EXAMPLE_LANGUAGES, Flaw, IdPart, MAX_FLAWS, MAX_MANIFEST_SIZE, Manifest,
        SDK_FILES, flaws_of_form, id_parts, is_package_name,
    },
    package::PackageSpec,
    source::{Source, is_path},
};
