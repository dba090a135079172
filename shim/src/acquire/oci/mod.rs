//! What OCI mirrors are made of, with no I/O: names, the layout of a release, and the choice of credentials.

mod artifact;
mod logins;
mod repository;

pub(super) use artifact::{Digest, MANIFEST_TYPES, Manifest, Target, tag, version};
pub(super) use logins::{Candidate, DockerFiles, Logins, Secret, Source, closest, docker_candidates};
pub(super) use repository::{Repository, Template};
