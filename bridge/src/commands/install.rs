//! `causeway install`.

use std::env;

use anyhow::{Context, Result, ensure};
use fs_err as fs;

use crate::{VERSION, pulumi_home};

/// Installs the plugin that lies beside this command.
pub(super) fn run() -> Result<String> {
    let name = format!("pulumi-resource-causeway{}", env::consts::EXE_SUFFIX);
    let plugin = fs::canonicalize(env::current_exe()?)?.with_file_name(&name);
    ensure!(plugin.is_file(), "{} is missing; keep the plugin beside the `causeway` command", plugin.display());
    let home = pulumi_home().context("there is no home folder; set PULUMI_HOME")?;
    let folder = home.join("plugins").join(format!("resource-causeway-v{VERSION}"));
    fs::create_dir_all(&folder)?;
    // Renamed into place, it is never half written, and a running copy is not disturbed.
    let aside = tempfile::tempdir_in(&folder)?;
    let staged = aside.path().join(&name);
    fs::hard_link(&plugin, &staged).or_else(|_| fs::copy(&plugin, &staged).map(drop))?;
    fs::rename(staged, folder.join(name))?;
    Ok(format!(
        "Installed the plugin in {}.\nIn a Pulumi project, run: pulumi package add causeway@{VERSION} SOURCE\n",
        folder.display()
    ))
}
