//! `causeway install`.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use fs_err as fs;
use semver::Version;

use super::stand_in::PluginFolder;
use crate::{
    VERSION,
    host::{Project, beside_binary, find_plugin, forget_package_schemas, link_or_copy, pulumi_home, say},
    pulumi::PluginName,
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

pub(super) fn run(arguments: &Arguments) -> Result<String> {
    let home = home()?;
    if let Some(version) = &arguments.stand_in {
        if arguments.undo {
            return PluginFolder::lock(&home, version)?.give_back();
        }
        let plugin = plugin_beside()?;
        return PluginFolder::lock(&home, version)?.take(&plugin);
    }
    let folder = own_plugin_folder(&home);
    let done = match plugin_beside() {
        Ok(plugin) => install(&plugin, &home)?,
        Err(_) if folder.join(plugin_file()).is_file() => format!("The plugin is in {} already.", folder.display()),
        Err(error) => return Err(error),
    };
    Ok(format!("{done}\nIn a Pulumi project, run: causeway add SOURCE\n"))
}

/// Installs `plugin` if it is the one of this release, and Pulumi would not find it.
pub(super) fn if_missing(plugin: &PluginName, project: &Project) -> Result<()> {
    if *plugin != PluginName::causeway() {
        return Ok(());
    }
    let home = home()?;
    let found = find_plugin(plugin, Some(project))?;
    // Pulumi runs one that is on PATH, but only once it has seen the release installed.
    let is_installed = own_plugin_folder(&home).join(plugin_file()).is_file();
    if found.is_none() || (!is_installed && plugin_beside().is_ok()) {
        say(&install(&plugin_beside()?, &home)?);
    }
    Ok(())
}

fn home() -> Result<PathBuf> {
    pulumi_home().context("there is no home folder; set PULUMI_HOME")
}

fn plugin_file() -> String {
    format!("pulumi-resource-causeway{}", env::consts::EXE_SUFFIX)
}

fn own_plugin_folder(home: &Path) -> PathBuf {
    home.join("plugins").join(format!("resource-causeway-v{VERSION}"))
}

/// The plugin that lies beside this command.
fn plugin_beside() -> Result<PathBuf> {
    // Where the install script cannot link the command, it copies it, and leaves the plugin here.
    let apart = beside_binary(&Path::new(".causeway").join(VERSION).join(plugin_file()))?;
    if apart.is_file() {
        return Ok(apart);
    }
    let plugin = beside_binary(plugin_file().as_ref())?;
    ensure!(
        plugin.is_file(),
        "{} is missing; keep the plugin beside the `causeway` command",
        plugin.display()
    );
    Ok(plugin)
}

fn install(plugin: &Path, home: &Path) -> Result<String> {
    let folder = own_plugin_folder(home);
    fs::create_dir_all(&folder)?;
    // Renamed into place, it is never half written, and a running copy is not disturbed.
    let aside = tempfile::tempdir_in(&folder)?;
    let staged = aside.path().join(plugin_file());
    link_or_copy(plugin, &staged)?;
    causeway_shim::rename(staged, folder.join(plugin_file()))?;
    // A download that was cut short leaves this, and Pulumi then passes over the folder.
    _ = fs::remove_file(folder.with_added_extension("partial"));
    forget_package_schemas(home, "causeway", VERSION)?;
    Ok(format!("Installed the plugin in {}.", folder.display()))
}
