//! Which plugin this process is, and whether the engine or a person has started it.

use std::{
    env,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use clap::{Command, FromArgMatches, Subcommand};

use super::{archive, completions, names, pin, schema};
use crate::{
    VERSION,
    error::Error,
    host::{beside_binary, read_manifest, run_command},
    pulumi::PluginName,
    server::serve_engine,
    spec::{PackageSpec, ProviderInfo, Source, manifest::REGISTRY_DOCS, printed},
};

/// What makes a copy of our plugin the package that it describes, when it lies beside it.
const MANIFEST: &str = "causeway.toml";

#[derive(Subcommand)]
enum Common {
    /// Pack this plugin as Pulumi downloads it, with a checksum
    Archive(archive::Arguments),
    /// Print a script that completes these commands in a shell
    Completions(completions::Arguments),
}

#[derive(Subcommand)]
enum OfPackage {
    /// Print the package schema, from which SDKs are generated
    Schema(schema::Arguments),
    /// Print the package's provider and rules, as the `causeway` command asks for them
    Spec,
    /// Keep a provider's upgrade from renaming or reshaping anything unseen
    #[command(subcommand)]
    Names(names::Command),
    /// Print the manifest's [provider] table for another release of the provider
    Pin(pin::Arguments),
    #[command(flatten)]
    Common(Common),
}

struct Plugin {
    id: PluginName,
    /// The package, if it is one.
    own: Option<PackageSpec>,
    /// What it needs beside it, by path from its folder.
    companions: Vec<PathBuf>,
}

/// Runs the process as the plugin `pulumi-resource-NAME` of one package. It is all that a `main` needs to do.
///
/// Started by Pulumi, it serves the package until the engine is done. Started by a person, it has the commands that
/// `--help` lists. It makes its own runtime and sets the panic hook, so call it first and from the main thread.
///
/// ```no_run
/// # use causeway_bridge as causeway;
/// use causeway::{ProviderInfo, manifest::{self, Manifest}};
///
/// fn main() -> Result<std::process::ExitCode, manifest::Error> {
///     let mut manifest = Manifest::default();
///     manifest.provider.source = Some("hashicorp/random".into());
///     manifest.provider.version = Some("3.9.0".into());
///     manifest.resources.entry("random_pet".into()).or_default().name = Some("RandomPet".into());
///     Ok(causeway::serve(ProviderInfo::new(manifest)?))
/// }
/// ```
///
/// [`ProviderInfo::from_manifest`] reads the same from TOML.
pub fn serve(info: ProviderInfo) -> ExitCode {
    run_command(|| Plugin::of(info)?.run())
}

/// Runs the process as `pulumi-resource-causeway`, or as the plugin that its file is named for.
pub fn main() -> ExitCode {
    run_command(|| Plugin::by_file_name()?.run())
}

impl Plugin {
    fn of(ProviderInfo(mut spec): ProviderInfo) -> Result<Plugin> {
        let mut companions = Vec::new();
        if let Source::Local { path } = &mut spec.source {
            let mut binary = PathBuf::from(&path);
            if !path.ends_with(env::consts::EXE_SUFFIX) {
                binary.as_mut_os_string().push(env::consts::EXE_SUFFIX);
            }
            *path = beside_binary(&binary)?
                .to_str()
                .context("the plugin's path is not Unicode; install it elsewhere")?
                .into();
            companions.push(binary);
        }
        let id = PluginName {
            name: spec.name().into(),
            version: spec.version().into(),
        };
        Ok(Plugin {
            id,
            own: Some(spec),
            companions,
        })
    }

    fn by_file_name() -> Result<Plugin> {
        let binary = PathBuf::from(env::args_os().next().unwrap_or_default());
        let stem = binary
            .file_stem()
            .and_then(|stem| stem.to_str()?.strip_prefix("pulumi-resource-"));
        let (name, version) = match stem {
            // Under the Go bridge's file name we are that plugin, at its folder's version.
            Some(name @ "terraform-provider") => {
                let folder = binary.parent().and_then(|folder| folder.file_name()?.to_str());
                (
                    name,
                    folder.and_then(|folder| folder.strip_prefix("resource-terraform-provider-v")),
                )
            }
            Some(name) if name != "causeway" && beside_binary(Path::new(MANIFEST))?.exists() => {
                let mut manifest =
                    read_manifest(&beside_binary(Path::new(MANIFEST))?).map_err(Error::into_unredacted)?;
                if let Some(folder) = manifest.docs.as_mut().filter(|docs| *docs != REGISTRY_DOCS) {
                    *folder = beside_binary(Path::new(folder))?.to_string_lossy().into_owned();
                }
                let mut plugin = Plugin::of(ProviderInfo::new(manifest)?)?;
                let named = &plugin.id.name;
                ensure!(
                    named == name,
                    "{MANIFEST} is that of the package {named}; set its `name` to {name}"
                );
                plugin.companions.push(MANIFEST.into());
                return Ok(plugin);
            }
            _ => ("causeway", None),
        };
        let id = PluginName {
            name: name.into(),
            version: version.unwrap_or(VERSION).into(),
        };
        Ok(Plugin {
            id,
            own: None,
            companions: Vec::new(),
        })
    }

    fn run(self) -> Result<String> {
        let command = self.command();
        // The engine gives flags of its own, which change from release to release, and then its address.
        let words: Vec<_> = env::args_os()
            .skip(1)
            .map(|word| word.to_string_lossy().into_owned())
            .collect();
        let is_ours = |word: &String| !word.starts_with('-') && !word.contains(':');
        let asks = |word: &String| ["-h", "--help", "-V", "--version"].contains(&word.as_str());
        if !words.first().is_some_and(is_ours) && !words.iter().any(asks) {
            return serve_engine(self.id, self.own).map(|()| String::new());
        }
        let own = || self.own.as_ref().context("this plugin is no package of its own");
        match OfPackage::from_arg_matches(&command.clone().get_matches())? {
            OfPackage::Schema(arguments) => schema::run(&arguments, own()?),
            OfPackage::Spec => Ok(printed::write(own()?)? + "\n"),
            OfPackage::Names(command) => names::run(&command, own()?),
            OfPackage::Pin(arguments) => pin::run(&arguments, own()?),
            OfPackage::Common(Common::Completions(arguments)) => Ok(completions::run(&arguments, command)),
            OfPackage::Common(Common::Archive(arguments)) => archive::run(&arguments, &self.id, &self.companions),
        }
    }

    fn command(&self) -> Command {
        let PluginName { name, version } = &self.id;
        let program = format!("pulumi-resource-{name}");
        let (command, about, examples) = match &self.own {
            Some(_) => (
                OfPackage::augment_subcommands(Command::new(&program)),
                format!("The Pulumi package {name}. Pulumi runs this plugin; these commands are for its makers."),
                format!(
                    "{program} schema > schema.json\n  {program} schema diff old/schema.json\n  {program} names check\n  {program} archive dist README.md"
                ),
            ),
            None => (
                Common::augment_subcommands(Command::new(&program)),
                "Runs any Terraform or OpenTofu provider under Pulumi, which starts this plugin itself.".to_owned(),
                [
                    "hashicorp/random 3.9.0",
                    "./bin/terraform-provider-example",
                    "-- --manifest causeway.toml",
                    "-- --help",
                ]
                .map(|words| format!("pulumi package add {name}@{version} {words}"))
                .join("\n  "),
            ),
        };
        let version = match name.as_str() {
            "terraform-provider" => format!("(Causeway {VERSION}, as {name}@{version})"),
            _ => format!("{version} (Causeway {VERSION})"),
        };
        command
            .version(version)
            .about(about)
            .after_help(format!("Examples:\n  {examples}"))
    }
}
