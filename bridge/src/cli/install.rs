//! `causeway install`.

use std::env;

use anyhow::{Context, Result, ensure};
use fs_err as fs;
use semver::Version;

use super::stand_in::PluginFolder;
use crate::{
    VERSION,
    host::{forget_package_schemas, link_or_copy, pulumi_home},
};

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
        return PluginFolder::lock(&home, version)?.give_back();
    }
    let name = format!("pulumi-resource-causeway{}", env::consts::EXE_SUFFIX);
    let plugin = fs::canonicalize(env::current_exe()?)?.with_file_name(&name);
    ensure!(
        plugin.is_file(),
        "{} is missing; keep the plugin beside the `causeway` command",
        plugin.display()
    );
    if let Some(version) = &arguments.stand_in {
        return PluginFolder::lock(&home, version)?.take(&plugin);
    }
    let folder = home.join("plugins").join(format!("resource-causeway-v{VERSION}"));
    fs::create_dir_all(&folder)?;
    // Renamed into place, it is never half written, and a running copy is not disturbed.
    let aside = tempfile::tempdir_in(&folder)?;
    let staged = aside.path().join(&name);
    link_or_copy(&plugin, &staged)?;
    fs::rename(staged, folder.join(name))?;
    forget_package_schemas(&home, "causeway", VERSION)?;
    Ok(format!(
        "Installed the plugin in {}.\nIn a Pulumi project, run: pulumi package add causeway@{VERSION} SOURCE\n",
        folder.display()
    ))
}
