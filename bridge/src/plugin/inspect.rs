//! Asking something of a package from a command.

use anyhow::Result;

use crate::{
    error::Failure,
    host::runtime,
    session::{Session, learn_integers},
    spec::PackageSpec,
};

/// The package's provider runs for the length of `ask`.
pub(crate) fn inspect<T>(spec: &PackageSpec, ask: impl FnOnce(&Session) -> Result<T, Failure>) -> Result<T> {
    runtime()?.block_on(Session::with(spec, async |session| {
        learn_integers(session).await?;
        Ok(ask(session)?)
    }))
}
