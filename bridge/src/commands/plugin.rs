//! A plugin's `main`: which plugin this is, and the commands that it has for people.

use std::{
    env,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use clap::{Command, FromArgMatches, Subcommand};

use super::{archive, completions, finish, names, pin};
use crate::{
    VERSION,
    info::{ProviderInfo, Source},
    manifest::Manifest,
    provider::{self, Direct},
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
    Schema,
    /// Keep a provider's upgrade from renaming or reshaping anything unseen
    #[command(subcommand)]
    Names(names::Command),
    /// Print the manifest's [provider] table for another release of the provider
    Pin(pin::Arguments),
    #[command(flatten)]
    Common(Common),
}

struct Plugin {
    name: String,
    version: String,
    /// The package, if it is one.
    own: Option<ProviderInfo>,
    /// What it needs beside it, by path from its folder.
    companions: Vec<PathBuf>,
}

/// Runs the process as the plugin `pulumi-resource-NAME` of one package. It is all that a `main` needs to do.
///
/// Started by Pulumi, it serves the package until the engine is done. Started by a person, it has the commands that
/// `--help` lists. It makes its own runtime and sets the panic hook, so call it first and from the main thread.
pub fn serve(info: ProviderInfo) -> ExitCode {
    finish(Plugin::of(info).and_then(Plugin::run), ExitCode::SUCCESS)
}

/// Runs the process as `pulumi-resource-causeway`, or as the plugin that its file is named for.
pub fn main() -> ExitCode {
    finish(Plugin::by_file_name().and_then(Plugin::run), ExitCode::SUCCESS)
}

impl Plugin {
    fn of(mut info: ProviderInfo) -> Result<Plugin> {
        let mut companions = Vec::new();
        if let Source::Local { path } = &mut info.source {
            let mut binary = PathBuf::from(&path);
            if !path.ends_with(env::consts::EXE_SUFFIX) {
                binary.as_mut_os_string().push(env::consts::EXE_SUFFIX);
            }
            *path = beside(&binary)?
                .to_str()
                .context("the plugin's path is not Unicode; install it elsewhere")?
                .into();
            companions.push(binary);
        }
        Ok(Plugin {
            name: info.name().into(),
            version: info.version().into(),
            own: Some(info),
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
            Some(name) if name != "causeway" && beside(Path::new(MANIFEST))?.exists() => {
                let mut plugin = Plugin::of(ProviderInfo::new(Manifest::read(&beside(Path::new(MANIFEST))?)?)?)?;
                ensure!(
                    plugin.name == name,
                    "{MANIFEST} is that of the package {}; set its `name` to {name}",
                    plugin.name
                );
                plugin.companions.push(MANIFEST.into());
                return Ok(plugin);
            }
            _ => ("causeway", None),
        };
        let version = version.unwrap_or(VERSION).to_owned();
        Ok(Plugin {
            name: name.into(),
            version,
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
            return provider::serve(self.name, self.version, self.own).map(|()| String::new());
        }
        let own = || self.own.as_ref().context("this plugin is no package of its own");
        match OfPackage::from_arg_matches(&command.clone().get_matches())? {
            OfPackage::Schema => Ok(inspect(own()?, Direct::schema)? + "\n"),
            OfPackage::Names(command) => names::run(&command, own()?),
            OfPackage::Pin(arguments) => pin::run(&arguments, own()?),
            OfPackage::Common(Common::Completions(arguments)) => Ok(completions::run(&arguments, command)),
            OfPackage::Common(Common::Archive(arguments)) => {
                archive::run(&arguments, (&self.name, &self.version), &self.companions)
            }
        }
    }

    fn command(&self) -> Command {
        let Plugin { name, version, .. } = self;
        let program = format!("pulumi-resource-{name}");
        let (command, about, examples) = match &self.own {
            Some(_) => (
                OfPackage::augment_subcommands(Command::new(&program)),
                format!("The Pulumi package {name}. Pulumi runs this plugin; these commands are for its makers."),
                format!("{program} schema > schema.json\n  {program} names check\n  {program} archive dist README.md"),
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

/// Asks something of a package, whose provider runs meanwhile.
pub(super) fn inspect<T>(info: &ProviderInfo, ask: impl FnOnce(&Direct) -> Result<T>) -> Result<T> {
    provider::runtime()?.block_on(Direct::with(info, async |direct| ask(direct)))
}

/// A file in the folder of this process's binary.
pub(super) fn beside(path: &Path) -> Result<PathBuf> {
    Ok(fs_err::canonicalize(env::current_exe()?)?.with_file_name("").join(path))
}
