//! Where `state import` puts its program. `pulumi up` deletes whatever the one program that it runs does not declare.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use fs_err as fs;

use super::pulumi::{Stack, run_pulumi};
use crate::{
    host::Project,
    migrate::import::program::{Program, ProgramSecrets},
    pulumi::Property,
};

pub(super) struct ProgramFile {
    path: PathBuf,
    program: Program,
    is_run: bool,
    keeps_secrets: bool,
}

impl ProgramFile {
    /// Refuses to overwrite a file, or to displace the program that declares the stack's `other` resources.
    pub(super) fn new(
        path: PathBuf,
        program: Program,
        project: &Project,
        config: &Property,
        has_others: bool,
    ) -> Result<ProgramFile> {
        let shown = path.display();
        let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
        ensure!(folder.is_some(), "the folder of {shown} does not exist; make it");
        let is_main = path.ends_with("Main.yaml") || path.ends_with("Main.json");
        let is_run = is_main && project.yaml_folder()? == folder && !path.with_file_name("Main.json").exists();
        let remedy = "give --program another name, and merge that file into the program";
        ensure!(
            !path.ends_with("Main.json"),
            "the program is YAML, so {shown} cannot hold it; {remedy}"
        );
        if path.exists() {
            ensure!(fs::read(&path)? == program.text.as_bytes(), "{shown} exists; {remedy}");
        } else if is_run {
            ensure!(
                !has_others && !project.has_program()?,
                "Pulumi would run {shown} in the place of the project's program, and delete its resources; {remedy}"
            );
        }
        // They may have been rotated since an earlier run.
        let keeps_secrets = matches!(&program.secrets, Some(ProgramSecrets { key, .. }) if !config.get(&project.name()?).get(key).is_null());
        Ok(ProgramFile {
            path,
            program,
            is_run,
            keeps_secrets,
        })
    }

    /// Runs the `additions` of packages, stores the secrets and writes the file. Returns what to do next.
    pub(super) fn write(&self, stack: &Stack, additions: &[Vec<String>]) -> Result<String> {
        for words in additions {
            run_pulumi(&words.iter().map(String::as_str).collect::<Vec<_>>(), None, "")?;
        }
        let mut report = String::new();
        match &self.program.secrets {
            Some(ProgramSecrets { key, .. }) if self.keeps_secrets => {
                report += &format!("The config has `{key}` already, and keeps it.\n")
            }
            Some(ProgramSecrets { key, json }) => _ = stack.run(&["config", "set", "--secret", key], json)?,
            None => {}
        }
        fs::write(&self.path, &self.program.text)?;
        let next = if self.is_run {
            "Next, run `pulumi preview`."
        } else {
            "Pulumi does not run this file. Merge its YAML into the program, or `pulumi up` deletes these resources."
        };
        Ok(format!("{report}Wrote {}. {next}\n", self.path.display()))
    }
}
