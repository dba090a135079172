//! `causeway install`.

use std::{env, io, path::Path};

use anyhow::{Context, Result, ensure};
use fs_err as fs;
use semver::Version;

use super::stand_in::Place;
use crate::{VERSION, pulumi_home, schemas::forget_schemas};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Install it as this version of Pulumi's plugin `terraform-provider`, so that existing projects run on it
    #[arg(long, value_name = "VERSION", value_parser = |text: &str| text.trim_start_matches('v').parse::<Version>())]
    stand_in: Option<Version>,
    /// Put back what --stand-in displaced
    #[arg(long, requires = "stand_in")]
    undo: bool,
}

/// Installs the plugin that lies beside this command.
pub(super) fn run(arguments: &Arguments) -> Result<String> {
    let home = pulumi_home().context("there is no home folder; set PULUMI_HOME")?;
    if let (Some(version), true) = (&arguments.stand_in, arguments.undo) {
        return Place::lock(&home, version)?.give_back();
    }
    let name = format!("pulumi-resource-causeway{}", env::consts::EXE_SUFFIX);
    let plugin = fs::canonicalize(env::current_exe()?)?.with_file_name(&name);
    ensure!(
        plugin.is_file(),
        "{} is missing; keep the plugin beside the `causeway` command",
        plugin.display()
    );
    if let Some(version) = &arguments.stand_in {
        return Place::lock(&home, version)?.take(&plugin);
    }
    let folder = home.join("plugins").join(format!("resource-causeway-v{VERSION}"));
    fs::create_dir_all(&folder)?;
    // Renamed into place, it is never half written, and a running copy is not disturbed.
    let aside = tempfile::tempdir_in(&folder)?;
    let staged = aside.path().join(&name);
    duplicate(&plugin, &staged)?;
    fs::rename(staged, folder.join(name))?;
    forget_schemas(&home, "causeway", VERSION)?;
    Ok(format!(
        "Installed the plugin in {}.\nIn a Pulumi project, run: pulumi package add causeway@{VERSION} SOURCE\n",
        folder.display()
    ))
}

pub(super) fn duplicate(from: &Path, to: &Path) -> io::Result<()> {
    fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop))
}
