//! The package schemas that Pulumi keeps.

use std::{io, path::Path};

use fs_err as fs;

/// Drops the package schemas that the engine keeps for a plugin, which it knows by name and version alone.
pub(crate) fn forget_package_schemas(home: &Path, name: &str, version: &str) -> io::Result<()> {
    let (whole, start) = (format!("{name}-{version}.json"), format!("{name}-{version}-"));
    let is_its = |file: &str| file == whole || file.starts_with(&start);
    let all = fs::read_dir(home.join("schemas")).into_iter().flatten().flatten();
    all.filter(|entry| entry.file_name().to_str().is_some_and(is_its))
        .try_for_each(|it| fs::remove_file(it.path()))
}
