//! Finding a resource plugin's binary where the engine would.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::Result;
use semver::Version;

use super::{
    environment::{pulumi_home, variable},
    project::Project,
    project_plugins::local_plugins,
};
use crate::pulumi::PluginName;

/// What the engine adds to a program's name to find its file.
const ENDINGS: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };

/// The project's own plugins come first, then PATH, and then those that are installed. An empty version is any.
pub(crate) fn find_plugin(plugin: &PluginName, project: Option<&Project>) -> Result<Option<PathBuf>> {
    let program = format!("pulumi-resource-{}", plugin.name);
    let wanted = version_of(&plugin.version);
    for local in project.map(local_plugins).transpose()?.unwrap_or_default() {
        let own = version_of(&local.plugin.version);
        if local.plugin.name == plugin.name && (own.is_none() || wanted.is_none() || own == wanted) {
            if local.path.is_file() {
                return Ok(Some(local.path));
            }
            return Ok(program_in(&local.path, &program));
        }
    }
    Ok(ambient(&program).or_else(|| installed(&plugin.name, wanted.as_ref(), &program)))
}

fn version_of(text: &str) -> Option<Version> {
    text.trim_start_matches('v').parse().ok()
}

fn ambient(program: &str) -> Option<PathBuf> {
    let is_on = |switch: String| switch == "1" || switch.eq_ignore_ascii_case("true");
    if variable("PULUMI_IGNORE_AMBIENT_PLUGINS").is_some_and(is_on) {
        return None;
    }
    on_path(program)
}

/// The file that `program` is on PATH. On Windows that may be a script, which `Command` would not find by itself.
pub(crate) fn on_path(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .filter(|folder| folder.is_absolute())
        .filter_map(|folder| program_in(&folder, program))
        .find(|binary| is_program(binary))
}

fn program_in(folder: &Path, program: &str) -> Option<PathBuf> {
    let mut files = ENDINGS.iter().map(|ending| folder.join(format!("{program}{ending}")));
    files.find(|file| file.is_file())
}

fn is_program(path: &Path) -> bool {
    let Ok(about) = path.metadata() else { return false };
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&about) & 0o111 == 0 {
        return false;
    }
    about.is_file()
}

/// The very version that is `wanted` or, with none, the newest, for which a release goes before any prerelease.
fn installed(name: &str, wanted: Option<&Version>, program: &str) -> Option<PathBuf> {
    let prefix = format!("resource-{name}-v");
    let with_version = |folder: PathBuf| {
        let version: Version = folder.file_name()?.to_str()?.strip_prefix(&prefix)?.parse().ok()?;
        Some((version, folder))
    };
    let entries = pulumi_home()?.join("plugins").read_dir().ok()?.flatten();
    let (_, binary) = entries
        .filter_map(|entry| with_version(entry.path()))
        .filter(|(version, _)| wanted.is_none_or(|wanted| wanted.cmp_precedence(version).is_eq()))
        // Pulumi keeps such a file beside a plugin until it is wholly installed.
        .filter(|(_, folder)| !folder.with_added_extension("partial").exists())
        .filter_map(|(version, folder)| Some((version, program_in(&folder, program)?)))
        .max_by_key(|(version, _)| (version.pre.is_empty(), version.clone()))?;
    Some(binary)
}
