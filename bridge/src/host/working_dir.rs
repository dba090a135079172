//! The folder that `--working-dir` names.

use std::path::PathBuf;

use super::project::Project;
use crate::{
    error::{Error, Result},
    spec::PackageSpec,
};

/// The folder that a package's provider is to run in, unless that is our own. It must exist, or the provider would
/// take all the files in it for gone.
pub(crate) fn working_dir(spec: &PackageSpec) -> Result<Option<PathBuf>> {
    let Some(typed) = &spec.working_dir else {
        return Ok(None);
    };
    let package = spec.name();
    let mut folder = PathBuf::from(typed);
    if folder.is_relative() {
        let project = Project::current().ok_or_else(|| {
            Error::new(format!(
                "the package {package} has `--working-dir {typed}`, which starts from the project, and there is no \
                 Pulumi.yaml in the program's folder or above it; keep the program within its project, or give an \
                 absolute path"
            ))
        })?;
        folder = project.folder().join(folder);
    }
    let reason = match folder.metadata() {
        Ok(found) if found.is_dir() => return Ok(Some(folder)),
        Ok(_) => "it is not a folder".to_owned(),
        Err(error) => error.to_string(),
    };
    Err(Error::new(format!(
        "the package {package} has `--working-dir {typed}`, and its provider cannot run in {}: {reason}. Restore that \
         folder; or add the package again with the folder that its files are in, and run `pulumi up`",
        folder.display()
    )))
}
