//! What a registry or mirror says of a package: where it is, and which hashes it has.

use std::path::PathBuf;

use super::{
    contents::Hashes,
    oci::{Digest, Repository},
};

/// A package as a registry or mirror has it.
pub(super) struct Offer {
    pub(super) location: Location,
    /// It must have one of these hashes, if there are any.
    pub(super) expected: Hashes,
    /// The hashes of its release, for as many platforms as are known.
    pub(super) release: Hashes,
}

pub(super) enum Location {
    Url(reqwest::Url),
    /// An archive in an OCI registry.
    Blob(Repository, Digest),
    /// An archive or a folder.
    Path(PathBuf),
}
