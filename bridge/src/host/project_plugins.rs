//! The plugins that a project's files name, apart from those that take a parameter.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde_json::Value as Json;

use super::project::{Project, children, read};
use crate::{
    pulumi::{PROVIDER_TYPES, PluginName},
    spec::is_path,
};

/// A plugin that the project takes from a path of its own.
pub(super) struct LocalPlugin {
    pub(super) plugin: PluginName,
    /// Its folder, or its binary.
    pub(super) path: PathBuf,
}

/// Those under `plugins`, and the `packages` whose source is a path.
pub(super) fn local_plugins(project: &Project) -> Result<Vec<LocalPlugin>> {
    let settings = project.settings()?;
    let mut found = Vec::new();
    for provider in settings["plugins"]["providers"].as_array().into_iter().flatten() {
        found.push(LocalPlugin {
            plugin: named(text(&provider["name"]), text(&provider["version"])),
            path: project.folder().join(text(&provider["path"])),
        });
    }
    for (name, package) in members(&settings["packages"]) {
        if is_path(source_of(package)) {
            found.push(LocalPlugin {
                plugin: named(name, ""),
                path: project.folder().join(source_of(package)),
            });
        }
    }
    Ok(found)
}

/// Each plugin that is a package of its own and that the project uses. Its version is empty where no file gives one.
pub(crate) fn used_plugins(project: &Project) -> Result<BTreeSet<PluginName>> {
    let settings = project.settings()?;
    let mut used: BTreeSet<_> = local_plugins(project)?.into_iter().map(|local| local.plugin).collect();
    // A program names these as it does plugins.
    let mut other_packages = BTreeSet::from(["pulumi".to_owned()]);
    for (name, package) in members(&settings["packages"]) {
        if package["parameters"].as_array().is_some_and(|words| !words.is_empty()) {
            other_packages.insert(name.clone());
        } else {
            used.extend(released_plugin(package));
        }
    }
    // A library need not be an SDK, so one that cannot be read is no error.
    let libraries = library_files(project, &settings);
    let files = project.sdk_files().into_iter().chain(libraries);
    for file in files.filter_map(|file| read(&file).ok()) {
        let plugin = file.get("pulumi").unwrap_or(&file);
        if let Some(package) = plugin["parameterization"]["name"].as_str() {
            other_packages.insert(package.to_owned());
        } else if plugin["resource"] == true || plugin.get("packageDeclarationVersion").is_some() {
            let version = plugin["version"].as_str().unwrap_or(text(&file["version"]));
            used.insert(named(text(&plugin["name"]), version));
        }
    }
    if let Some(folder) = project.yaml_folder()? {
        add_yaml_plugins(&settings, &mut used);
        let main = if folder.is_file() {
            folder
        } else {
            folder.join("Main.yaml")
        };
        if main.is_file() {
            add_yaml_plugins(&read(&main)?, &mut used);
        }
    }

    let versioned = used.iter().filter(|plugin| !plugin.version.is_empty());
    let versioned: BTreeSet<_> = versioned.map(|plugin| plugin.name.clone()).collect();
    used.retain(|plugin| !plugin.version.is_empty() || !versioned.contains(&plugin.name));
    // The plugins that take a parameter are no packages themselves.
    other_packages.extend(["", "causeway", "terraform-provider"].map(String::from));
    used.retain(|plugin| !other_packages.contains(&plugin.name));
    Ok(used)
}

/// The plugin of an entry of `packages` whose source is `[REGISTRY/PUBLISHER/]NAME[@VERSION]`, and no path or URL.
fn released_plugin(package: &Json) -> Option<PluginName> {
    let source = source_of(package);
    let (address, version) = source.split_once('@').unwrap_or((source, text(&package["version"])));
    if is_path(address) || address.contains(['.', ':']) {
        return None;
    }
    Some(named(address.rsplit('/').next()?, version))
}

/// Where the SDKs that npm and pip have installed in the project declare their plugins.
fn library_files(project: &Project, settings: &Json) -> Vec<PathBuf> {
    let program = project.folder().join(text(&settings["main"]));
    let mut files = Vec::new();
    for folder in BTreeSet::from([project.folder(), &program]) {
        let package = read(&folder.join("package.json")).unwrap_or_default();
        for (name, _) in members(&package["dependencies"]).chain(members(&package["devDependencies"])) {
            files.push(folder.join("node_modules").join(name).join("package.json"));
        }
        let environment = settings["runtime"]["options"]["virtualenv"].as_str().unwrap_or(".venv");
        let libraries = python_libraries(&folder.join(environment));
        files.extend(libraries.iter().map(|library| library.join("pulumi-plugin.json")));
    }
    files
}

fn python_libraries(environment: &Path) -> Vec<PathBuf> {
    // Only Windows has no folder for Python's version.
    let mut folders = children(&environment.join("lib"));
    folders.push(environment.join("Lib"));
    folders
        .iter()
        .flat_map(|folder| children(&folder.join("site-packages")))
        .collect()
}

/// Adds the packages of a YAML program's resources, and of the functions that it invokes.
fn add_yaml_plugins(program: &Json, used: &mut BTreeSet<PluginName>) {
    let mut add = |token: &Json, options: &Json| {
        let token = text(token);
        let package = token.strip_prefix(PROVIDER_TYPES).or(token.split(':').next());
        used.insert(named(package.unwrap_or_default(), text(&options["version"])));
    };
    for (_, resource) in members(&program["resources"]) {
        add(&resource["type"], &resource["options"]);
    }
    let mut pending = vec![&program["resources"], &program["variables"], &program["outputs"]];
    while let Some(value) = pending.pop() {
        for (key, member) in members(value) {
            match key.strip_prefix("fn::") {
                Some("invoke") => add(&member["function"], &member["options"]),
                Some(token) if token.contains(':') => add(&token.into(), &Json::Null),
                _ => {}
            }
            pending.push(member);
        }
        pending.extend(value.as_array().into_iter().flatten());
    }
}

/// An entry of `packages` is its source, or has one.
fn source_of(package: &Json) -> &str {
    package.as_str().unwrap_or(text(&package["source"]))
}

fn named(name: &str, version: &str) -> PluginName {
    PluginName {
        name: name.to_owned(),
        version: version.trim_start_matches('v').to_owned(),
    }
}

fn members(object: &Json) -> impl Iterator<Item = (&String, &Json)> {
    object.as_object().into_iter().flatten()
}

fn text(value: &Json) -> &str {
    value.as_str().unwrap_or_default()
}
