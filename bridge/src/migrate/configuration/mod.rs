//! A Terraform configuration, read for what its state does not tell: which arguments are set, and from what.

mod functions;
mod hcl;
mod json;
mod load;
mod loops;
mod matching;
mod module;
mod syntax;
#[cfg(test)]
pub(super) mod tests;
mod trace;
mod tracer;
mod variables;

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use causeway_shim::statefile::StateFile;

pub(crate) use self::{
    load::has_configuration,
    matching::{Arguments, Configuration, ConfiguredResource},
    trace::{Origin, Reference, Referent, Trace, spelling},
};

/// Ends each error about a configuration that is ahead of its state, or behind it.
pub(crate) const MISMATCH: &str = "the configuration does not match the state. Run `tofu apply` first, name the right \
                            folder with --config, or give --no-config to import from the state alone";

/// What the configuration in `folder` says of `file`, which `is_whole` unless only some of its objects are imported.
pub(crate) fn read(folder: &Path, file: &StateFile, is_whole: bool) -> Result<Configuration> {
    let root = load::load(folder).context("cannot read the configuration; correct it, or give --no-config")?;
    let described = matching::describe(&root, &folder.to_string_lossy(), file, is_whole);
    described.map_err(|lines| anyhow!("{MISMATCH}:\n{lines}"))
}
