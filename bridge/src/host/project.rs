//! The packages of a Pulumi project, as its files record them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use fs_err as fs;
use serde_json::{Value as Json, json};

use super::{arguments::TypedPackage, paths::real_path};
use crate::{
    error::Error,
    pulumi::PluginName,
    spec::{PackageSpec, WantedRelease, WantedSource, parameter},
};

/// All that an SDK for Pulumi HCL has.
pub(super) const HCL_SDK: &str = "hcl.sdk.json";

pub(crate) struct Project {
    file: PathBuf,
}

/// A package as its SDK declares it to the engine.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sdk {
    /// The plugin that runs it.
    pub(crate) plugin: PluginName,
    pub(crate) version: String,
    /// `spec` in base64, just as it was stored.
    pub(crate) parameter: String,
    pub(crate) spec: PackageSpec,
    /// Where Pulumi downloads the plugin.
    pub(crate) server: Option<String>,
}

/// An entry of the project's `packages` that runs on Causeway or on the Go bridge.
pub(crate) struct ListedPackage {
    pub(crate) name: String,
    /// Its name may be a path or a URL.
    pub(crate) plugin: PluginName,
    /// What followed the plugin's name when it was added.
    pub(crate) words: Vec<String>,
    /// Where Pulumi downloads the plugin.
    pub(crate) server: Option<String>,
    pub(crate) has_checksums: bool,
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

    /// The same, for a command that needs one.
    pub(crate) fn required() -> Result<Project> {
        Project::current().context("there is no Pulumi.yaml here or above; run this in a Pulumi project")
    }

    /// Makes its folder the working one, so that providers start where the engine would start them.
    pub(crate) fn enter(&self) -> Result<()> {
        Ok(std::env::set_current_dir(self.folder())?)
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

    /// All that its file says.
    pub(crate) fn settings(&self) -> Result<Json> {
        read(&self.file)
    }

    /// Where the YAML host looks for a `Main.yaml`, if it runs this project.
    pub(crate) fn yaml_folder(&self) -> Result<Option<PathBuf>> {
        let project = read(&self.file)?;
        let is_yaml = self.runtime().as_deref() == Some("yaml");
        let folder = self.folder().join(project["main"].as_str().unwrap_or_default());
        Ok(real_path(folder).ok().filter(|_| is_yaml))
    }

    /// Whether the project's own file holds a program, which a `Main.yaml` would displace.
    pub(crate) fn has_program(&self) -> Result<bool> {
        let project = read(&self.file)?;
        Ok(["resources", "outputs"]
            .iter()
            .any(|key| project[key].as_object().is_some_and(|all| !all.is_empty())))
    }

    pub(crate) fn file(&self) -> &Path {
        &self.file
    }

    pub(crate) fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    pub(crate) fn listed_packages(&self) -> Result<Vec<ListedPackage>> {
        let project = read(&self.file)?;
        let mut listed = Vec::new();
        for (name, package) in project["packages"].as_object().into_iter().flatten() {
            let Some(source) = package["source"].as_str().filter(|source| is_ours(source)) else {
                continue;
            };
            // As a number, 3.10 would be 3.1.
            let words = serde_json::from_value(package["parameters"].clone()).ok();
            let words = words
                .context("its `parameters` are not a list of text; put each in quotes")
                .with_context(|| self.cannot_use(name))?;
            let version = package["version"].as_str().unwrap_or_default();
            let (plugin, version) = source.rsplit_once('@').unwrap_or((source, version));
            listed.push(ListedPackage {
                name: name.clone(),
                plugin: PluginName {
                    name: plugin.to_owned(),
                    version: version.to_owned(),
                },
                words,
                server: package["pluginDownloadURL"].as_str().map(String::from),
                has_checksums: !package["checksums"].is_null(),
            });
        }
        Ok(listed)
    }

    /// What a package's words say, with the manifest that they name.
    pub(crate) fn read_package(&self, package: &ListedPackage) -> Result<TypedPackage> {
        TypedPackage::read(&package.words, self.folder())
            .map_err(Error::into_unredacted)
            .with_context(|| self.cannot_use(&package.name))
    }

    fn cannot_use(&self, package: &str) -> String {
        format!("cannot use the package `{package}` of {}", self.file.display())
    }

    /// The releases that its packages ask for.
    pub(crate) fn wanted_releases(&self) -> Result<Vec<WantedRelease>> {
        let mut releases = Vec::new();
        for package in self.listed_packages()? {
            if let WantedSource::Registry(release) = self.read_package(&package)?.source {
                releases.push(release);
            }
        }
        Ok(releases)
    }

    /// The SDK of one package, if it is there and can be read.
    pub(crate) fn sdk(&self, package: &str) -> Option<Sdk> {
        self.sdks().into_iter().flatten().find(|sdk| sdk.spec.name() == package)
    }

    /// Each SDK in `sdks/`, from where Pulumi's code generators declare it.
    pub(crate) fn sdks(&self) -> Vec<Result<Sdk>> {
        let files = self.sdk_files();
        files.iter().filter_map(|path| read_sdk(path).transpose()).collect()
    }

    /// The same, for a command that needs at least one, and all whole.
    pub(crate) fn required_sdks(&self) -> Result<Vec<Sdk>> {
        let sdks = self.sdks().into_iter().collect::<Result<Vec<_>>>()?;
        ensure!(
            !sdks.is_empty(),
            "the project has no package of a Terraform provider; run `causeway add` first"
        );
        Ok(sdks)
    }

    /// The files in `sdks/` that may declare a package.
    pub(super) fn sdk_files(&self) -> Vec<PathBuf> {
        let top: Vec<_> = children(&self.file.with_file_name("sdks"))
            .iter()
            .flat_map(|sdk| children(sdk))
            .collect();
        let own = top.iter().filter(|path| {
            path.ends_with("package.json")
                || path.ends_with("pulumi-plugin.json")
                || path.ends_with(HCL_SDK)
                || path.extension().is_some_and(|extension| extension == "yaml")
        });
        // Node's `bin` is a build of the same SDK, and may be stale.
        let nested = top
            .iter()
            .filter(|folder| !folder.ends_with("bin"))
            .map(|folder| folder.join("pulumi-plugin.json"));
        own.cloned().chain(nested).filter(|path| path.is_file()).collect()
    }
}

/// The package that a file declares, unless it is another plugin's.
fn read_sdk(path: &Path) -> Result<Option<Sdk>> {
    let mut file = read(path)?;
    if path.ends_with(HCL_SDK) {
        file = respelt_descriptor(&file);
    }
    let plugin = file.get("pulumi").unwrap_or(&file);
    let parameterization = &plugin["parameterization"];
    let (Some(name), Some(parameter)) = (plugin["name"].as_str(), parameterization["value"].as_str()) else {
        return Ok(None);
    };
    let spec = stored_spec(name, parameter).with_context(|| format!("cannot use {}", path.display()))?;
    let version_of = |json: &Json| json["version"].as_str().unwrap_or_default().to_owned();
    Ok(spec.map(|spec| Sdk {
        plugin: PluginName {
            name: name.into(),
            version: version_of(plugin),
        },
        version: version_of(parameterization),
        parameter: parameter.into(),
        spec,
        server: plugin["server"]
            .as_str()
            .or(plugin["downloadUrl"].as_str())
            .map(String::from),
    }))
}

/// Pulumi HCL's file under the keys that other SDKs have.
fn respelt_descriptor(descriptor: &Json) -> Json {
    let parameterization = &descriptor["Parameterization"];
    json!({
        "name": descriptor["Name"],
        "version": descriptor["Version"],
        "server": descriptor["PluginDownloadURL"].as_str().filter(|url| !url.is_empty()),
        "parameterization": {"version": parameterization["Version"], "value": parameterization["Value"]},
    })
}

/// A parameter as SDKs and state hold it, unless it is another plugin's.
pub(crate) fn stored_spec(plugin: &str, base64: &str) -> Result<Option<PackageSpec>> {
    if !is_ours(plugin) {
        return Ok(None);
    }
    let bytes = STANDARD
        .decode(base64)
        .context("the package's parameter is damaged; add the package again")?;
    parameter::read(&bytes).map(Some).map_err(Error::into_unredacted)
}

pub(super) fn children(folder: &Path) -> Vec<PathBuf> {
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
        .rsplit(['/', '\\'])
        .next()
        .and_then(|last| last.split('@').next())
        .unwrap_or_default();
    let name = name.trim_start_matches("pulumi-resource-").trim_end_matches(".exe");
    ["causeway", "terraform-provider"].contains(&name)
}

/// A YAML or JSON file.
pub(super) fn read(path: &Path) -> Result<Json> {
    // Only the first line of the error, since the rest quotes the file.
    serde_saphyr::from_slice(&fs::read(path)?).map_err(|error| {
        anyhow!(
            "cannot read {}: {}",
            path.display(),
            error.to_string().lines().next().unwrap_or_default()
        )
    })
}

#[test]
fn our_plugin_is_known_by_its_name_or_by_a_path_of_any_system() {
    for plugin in [
        "causeway@0.1.0",
        "../bin/pulumi-resource-causeway",
        r"..\bin\pulumi-resource-causeway.exe",
    ] {
        assert!(is_ours(plugin), "{plugin}");
    }
    assert!(!is_ours(r"causeway\pulumi-resource-aws.exe"));
}
