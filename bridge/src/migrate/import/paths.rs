//! Relative paths, which start from the folder that Terraform ran in.
//!
//! No schema says what is a path, so none is rewritten. A provider that seems to have one runs in that folder, which is
//! right for every value.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use causeway_shim::{RawState, Value, statefile::Instance};
use heck::ToSnakeCase;

use crate::{
    host::real_path,
    migrate::configuration::Arguments,
    pulumi::StackState,
    shape::Shape,
    spec::PackageSpec,
    values::{literal, members},
};

/// Words in the names of attributes that may hold a path.
const PATH_WORDS: [&str; 14] = [
    "archive",
    "chart",
    "context",
    "dir",
    "directory",
    "dockerfile",
    "file",
    "filename",
    "files",
    "folder",
    "path",
    "paths",
    "source",
    "zip",
];

/// The folder that Terraform ran in.
pub(crate) struct Origin {
    folder: PathBuf,
    project: PathBuf,
    /// Otherwise it is only where the state file lies.
    is_certain: bool,
}

impl Origin {
    pub(crate) fn new(folder: &Path, project: &Path, is_certain: bool) -> Result<Origin> {
        Ok(Origin {
            folder: real_path(folder)?,
            project: real_path(project)?,
            is_certain,
        })
    }

    pub(crate) fn is_needed_by(&self, instance: &Instance) -> bool {
        match &instance.stored.state {
            RawState::Json(state) => self.has_path("", state, &self.folder),
            RawState::Flatmap(state) => state.iter().any(|(key, text)| self.is_path(key, text, &self.folder)),
        }
    }

    pub(crate) fn is_needed_by_block(&self, block: Option<&Arguments>) -> bool {
        let has_path = |block: &Arguments, name| {
            let constant = block.trace.member(name).constant(&Shape::Dynamic);
            constant.is_some_and(|setting| self.has_path(name, &setting, &self.folder))
        };
        block.is_some_and(|block| block.names().any(|name| has_path(block, name)))
    }

    /// The `--working-dir` that a package must have, unless that would move paths that the stack has already.
    pub(crate) fn working_dir_for(&self, spec: &PackageSpec, stack: &StackState) -> Result<Option<String>> {
        let now = self.project.join(spec.working_dir.as_deref().unwrap_or("."));
        if real_path(&now).is_ok_and(|now| now == self.folder) {
            return Ok(spec.working_dir.clone());
        }
        let relative = pathdiff::diff_paths(&self.folder, &self.project).unwrap_or(self.folder.clone());
        let wanted = relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let of_package = stack
            .resources()
            .iter()
            .filter(|it| it.token.split(':').next() == Some(spec.name()));
        for resource in of_package {
            ensure!(
                !self.has_path("", &literal(&resource.inputs.read()), &now),
                "these objects have paths that start from {}, and `{}` has one that starts from {}, but the provider \
                 {} runs in one folder. Move the files there, and give that folder as --working-dir; or import into \
                 another project",
                self.folder.display(),
                resource.urn.name(),
                now.display(),
                spec.name()
            );
        }
        Ok(Some(wanted).filter(|wanted| !wanted.is_empty()))
    }

    fn has_path(&self, name: &str, value: &Value, folder: &Path) -> bool {
        match value {
            Value::String(text) => self.is_path(name, text, folder),
            _ => {
                value
                    .elements()
                    .iter()
                    .any(|element| self.has_path(name, element, folder))
                    || members(value).any(|(name, member)| self.has_path(name, member, folder))
            }
        }
    }

    fn is_path(&self, name: &str, text: &str, folder: &Path) -> bool {
        if text.is_empty() || text.len() > 4096 || Path::new(text).has_root() {
            return false;
        }
        let looks_so = name == "filename" || ["./", "../", ".\\", "..\\"].iter().any(|start| text.starts_with(start));
        let may_be = looks_so || name.to_snake_case().split('_').any(|word| PATH_WORDS.contains(&word));
        (looks_so && self.is_certain) || (may_be && folder.join(text).exists())
    }
}
