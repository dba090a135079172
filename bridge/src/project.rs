//! The packages of a Pulumi project, as its files record them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow};
use base64::{Engine, engine::general_purpose::STANDARD};
use causeway_shim::{Address, Constraint};
use fs_err as fs;
use semver::Version;
use serde_json::Value as Json;

use crate::info::ProviderInfo;

pub(crate) struct Project {
    file: PathBuf,
}

/// A package as its SDK declares it to the engine.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sdk {
    /// The name and version of the plugin that runs it.
    pub(crate) plugin: (String, String),
    pub(crate) version: String,
    /// `info` in base64, just as it was stored.
    pub(crate) parameter: String,
    pub(crate) info: ProviderInfo,
}

impl Project {
    /// The project that the working folder lies in.
    pub(crate) fn current() -> Option<Project> {
        let folder = std::env::current_dir().ok()?;
        let files = |up: &Path| ["Pulumi.yaml", "Pulumi.yml", "Pulumi.json"].map(|name| up.join(name));
        folder
            .ancestors()
            .flat_map(files)
            .find(|file| file.is_file())
            .map(|file| Project { file })
    }

    pub(crate) fn name(&self) -> Result<String> {
        let name = read(&self.file)?["name"].as_str().map(String::from);
        name.with_context(|| format!("{} has no `name`; give it one, as text", self.file.display()))
    }

    /// The language of its program, such as `python`.
    pub(crate) fn runtime(&self) -> Option<String> {
        let runtime = read(&self.file).ok()?["runtime"].take();
        runtime.as_str().or(runtime["name"].as_str()).map(String::from)
    }

    /// Where the YAML host looks for a `Main.yaml`, if it runs this project.
    pub(crate) fn yaml_folder(&self) -> Result<Option<PathBuf>> {
        let project = read(&self.file)?;
        let is_yaml = self.runtime().as_deref() == Some("yaml");
        let folder = self.folder().join(project["main"].as_str().unwrap_or_default());
        Ok(folder.canonicalize().ok().filter(|_| is_yaml))
    }

    /// Whether the project's own file holds a program, which a `Main.yaml` would displace.
    pub(crate) fn has_program(&self) -> Result<bool> {
        let project = read(&self.file)?;
        Ok(["resources", "outputs"]
            .iter()
            .any(|key| project[key].as_object().is_some_and(|all| !all.is_empty())))
    }

    pub(crate) fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    /// What was typed after `pulumi package add`, for each provider from a registry.
    pub(crate) fn requests(&self) -> Result<Vec<(Address, Constraint)>> {
        let (project, mut requests) = (read(&self.file)?, Vec::new());
        let packages = project["packages"].as_object().into_iter().flatten();
        for (name, package) in packages.filter(|(_, package)| package["source"].as_str().is_some_and(is_ours)) {
            let object = || format!("cannot use the package `{name}` of {}", self.file.display());
            // As a number, 3.10 would be 3.1.
            let words = serde_json::from_value::<Vec<String>>(package["parameters"].clone()).ok();
            let words = words
                .context("its `parameters` are not a list of text; put each in quotes")
                .with_context(object)?;
            let note = |address: &Address, constraint: Option<&str>| {
                requests.push((
                    address.clone(),
                    constraint.map(str::parse).transpose()?.unwrap_or_default(),
                ));
                Ok(Version::new(0, 0, 0))
            };
            ProviderInfo::from_arguments_in(self.folder(), &words, note)
                .map_err(plain)
                .with_context(object)?;
        }
        Ok(requests)
    }

    /// The parameter of each SDK in `sdks/`.
    pub(crate) fn sdks(&self) -> Vec<Result<ProviderInfo>> {
        self.packages().into_iter().map(|sdk| Ok(sdk?.info)).collect()
    }

    /// Each SDK in `sdks/`, from where Pulumi's code generators declare it.
    pub(crate) fn packages(&self) -> Vec<Result<Sdk>> {
        let parameter = |path: &PathBuf| {
            let file = read(path)?;
            let plugin = file.get("pulumi").unwrap_or(&file);
            match (plugin["name"].as_str(), plugin["parameterization"]["value"].as_str()) {
                (Some(name), Some(value)) => {
                    let info = stored(name, value).with_context(|| format!("cannot use {}", path.display()))?;
                    let version = |of: &Json| of["version"].as_str().unwrap_or_default().to_owned();
                    Ok(info.map(|info| Sdk {
                        plugin: (name.into(), version(plugin)),
                        version: version(&plugin["parameterization"]),
                        parameter: value.into(),
                        info,
                    }))
                }
                _ => Ok(None),
            }
        };
        let top: Vec<_> = children(&self.file.with_file_name("sdks"))
            .iter()
            .flat_map(|sdk| children(sdk))
            .collect();
        // Node's `bin` is a build of the same SDK, and may be stale.
        let nested = top
            .iter()
            .filter(|folder| !folder.ends_with("bin"))
            .map(|folder| folder.join("pulumi-plugin.json"));
        let own = top.iter().filter(|path| {
            path.ends_with("package.json")
                || path.ends_with("pulumi-plugin.json")
                || path.extension().is_some_and(|extension| extension == "yaml")
        });
        own.cloned()
            .chain(nested)
            .filter(|path| path.is_file())
            .filter_map(|path| parameter(&path).transpose())
            .collect()
    }
}

/// A parameter as SDKs and state hold it, unless it is another plugin's.
pub(crate) fn stored(plugin: &str, base64: &str) -> Result<Option<ProviderInfo>> {
    if !is_ours(plugin) {
        return Ok(None);
    }
    let parameter = STANDARD
        .decode(base64)
        .context("the package's parameter is damaged; add the package again")?;
    ProviderInfo::from_parameter(&parameter).map(Some).map_err(plain)
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    paths
}

/// Whether a plugin, as `NAME[@VERSION]` or the end of a longer source, is Causeway or the Go bridge.
fn is_ours(plugin: &str) -> bool {
    let name = plugin
        .rsplit('/')
        .next()
        .and_then(|last| last.split('@').next())
        .unwrap_or_default();
    ["causeway", "terraform-provider"].contains(&name.trim_start_matches("pulumi-resource-"))
}

/// A YAML or JSON file.
fn read(path: &Path) -> Result<Json> {
    // Only the first line of the error, since the rest quotes the file.
    serde_saphyr::from_slice(&fs::read(path)?).map_err(|error| {
        anyhow!(
            "cannot read {}: {}",
            path.display(),
            error.to_string().lines().next().unwrap_or_default()
        )
    })
}

/// An error in arguments or a parameter, neither of which holds a secret.
pub(crate) fn plain(error: crate::error::Error) -> Error {
    match error {
        crate::error::Error::Ours(faults) => anyhow!(faults.iter().map(ToString::to_string).collect::<String>()),
        crate::error::Error::Provider(error) => error.into(),
    }
}
