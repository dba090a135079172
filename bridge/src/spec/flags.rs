//! What follows the plugin's name in `pulumi package add`.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use causeway_shim::Address;
use clap::Parser;
use semver::Version;

use super::{
    manifest::{Manifest, REGISTRY_DOCS},
    package::{PackageSpec, TypeFlags},
    parameter,
    source::{Source, is_path},
};
use crate::{
    error::{Error, Result},
    go_bridge::DocsFlags,
};

#[derive(Parser)]
#[command(
    name = "causeway",
    override_usage = "pulumi package add causeway@VERSION SOURCE [CONSTRAINT] [-- FLAGS]"
)]
#[command(
    about = "What follows the plugin's name in `pulumi package add`",
    args_override_self = true,
    after_help = "Examples:
  pulumi package add causeway@VERSION hashicorp/aws 6.46.0 -- --include aws_vpc,aws_subnet
  pulumi package add causeway@VERSION -- --manifest causeway.toml"
)]
struct CommandLine {
    #[command(flatten)]
    flags: Flags,
}

// Types and attributes go by their Terraform names.
#[derive(Clone, clap::Args)]
pub(crate) struct Flags {
    /// [HOST/]NAMESPACE/TYPE, or the path of a provider's binary, starting with . or /
    #[arg(required_unless_present = "manifest")]
    source: Option<String>,
    /// Which release to use, such as 3.9.0 or "~> 3.9" [default: the newest]
    constraint: Option<String>,
    /// Take names, secrets and more from this TOML file, to which the other flags add
    #[arg(long, value_name = "FILE")]
    pub(crate) manifest: Option<PathBuf>,
    /// Put only these types and functions in the SDK
    #[arg(long, value_name = "TYPE", value_delimiter = ',')]
    pub(crate) include: Vec<String>,
    /// Leave these out
    #[arg(long, value_name = "TYPE", value_delimiter = ',')]
    pub(crate) exclude: Vec<String>,
    /// Name the package so [default: the provider's type]
    #[arg(long, value_name = "NAME")]
    provider_name: Option<String>,
    /// Type the numbers in this attribute as strings, so that programs see every digit
    #[arg(long, value_name = "TYPE.ATTRIBUTE", value_delimiter = ',')]
    exact: Vec<String>,
    /// Delete an object of this type before its replacement is created
    #[arg(long, value_name = "TYPE", value_delimiter = ',')]
    delete_first: Vec<String>,
    /// Read each object before planning it, as Terraform does
    #[arg(long)]
    refresh_first: bool,
    /// Type this input of a resource, the path of a file, as an asset or archive
    #[arg(long = "asset", value_name = "TYPE.ATTRIBUTE", value_delimiter = ',')]
    assets: Vec<String>,
    /// Within each resource, give nested objects of one shape one type. It renames types, and shrinks large SDKs
    #[arg(long)]
    share_types: bool,
    /// Ask the provider which of its numbers are integers, and type them so. It changes typed SDKs
    #[arg(long)]
    integers: bool,
    /// Document the SDK from the provider's own pages: a folder, from the project's, or the word `registry`
    #[arg(long, value_name = "DIR")]
    docs: Option<String>,
    /// Run the provider in this folder, from the project's, so that its relative paths start there [default: the program's]
    #[arg(long, value_name = "DIR")]
    working_dir: Option<String>,
    #[command(flatten)]
    pub(crate) go_docs: DocsFlags,
    /// Types that the provider must have. Of others in `include` and `exclude`, a wrong one is only a warning.
    #[arg(skip)]
    pub(crate) required_types: Vec<String>,
}

/// A provider as the user named it, before a release is chosen.
pub(crate) enum WantedSource {
    Binary(String),
    Registry(WantedRelease),
}

pub(crate) struct WantedRelease {
    pub(crate) address: Address,
    pub(crate) constraint: causeway_shim::Constraint,
}

impl WantedRelease {
    /// Reads `SOURCE[@CONSTRAINT]`.
    pub(crate) fn parse(text: &str) -> causeway_shim::Result<WantedRelease> {
        match text.split_once('@') {
            Some((source, constraint)) => WantedRelease::new(source, Some(constraint)),
            None => WantedRelease::new(text, None),
        }
    }

    pub(crate) fn new(source: &str, constraint: Option<&str>) -> causeway_shim::Result<WantedRelease> {
        let address = source.parse()?;
        let constraint = constraint.map(str::parse).transpose()?.unwrap_or_default();
        Ok(WantedRelease { address, constraint })
    }

    pub(crate) fn at(&self, version: &Version) -> Source {
        Source::Remote {
            url: self.address.to_string(),
            version: version.to_string(),
        }
    }
}

impl Flags {
    pub(crate) fn read(words: &[String]) -> Result<Flags> {
        let command_line = std::iter::once("causeway").chain(words.iter().map(String::as_str));
        let CommandLine { mut flags } = CommandLine::try_parse_from(command_line).map_err(|error| {
            // Pulumi adds its own `error:`, and would take a bare `--help` for itself.
            Error::new(
                error
                    .to_string()
                    .trim_start_matches("error: ")
                    .replace("'--help'", "'-- --help'"),
            )
        })?;
        // As for the Go bridge, an empty word is none: scripts pass unset variables.
        flags.constraint.take_if(|constraint| constraint.is_empty());
        flags.provider_name.take_if(|name| name.is_empty());
        flags.working_dir.take_if(|folder| folder.is_empty());
        flags.docs.take_if(|folder| folder.is_empty());
        flags.include.retain(|name| !name.is_empty());
        flags.exclude.retain(|name| !name.is_empty());
        Ok(flags)
    }

    /// The provider that the command or else its `manifest` names.
    pub(crate) fn wanted_source(&self, manifest: &Manifest) -> Result<WantedSource> {
        let in_manifest = self.binary_of(manifest).or(manifest.provider.source.clone());
        let (source, constraint) = match (self.source.clone(), in_manifest) {
            (Some(source), None) => (source, &self.constraint),
            (None, Some(source)) => (source, &manifest.provider.version),
            (Some(_), Some(_)) => Err(manifest.error(&["provider"], "the command names one too; leave out either"))?,
            (None, None) => Err(manifest.error(&["provider"], "name one here, or in the command"))?,
        };
        if !is_path(&source) {
            return Ok(WantedSource::Registry(WantedRelease::new(
                &source,
                constraint.as_deref(),
            )?));
        }
        if constraint.is_some() {
            return Err(Error::new(format!(
                "`{source}` is a path, and takes no version; leave the version out"
            )));
        }
        Ok(WantedSource::Binary(source))
    }

    /// The path from the project of the binary that a manifest names.
    fn binary_of(&self, manifest: &Manifest) -> Option<String> {
        let folder = Path::new(".").join(self.manifest.as_ref()?).with_file_name("");
        let path: PathBuf = folder.join(manifest.provider.binary.as_ref()?).components().collect();
        // The stack may next be deployed from another system.
        Some(path.to_string_lossy().replace(MAIN_SEPARATOR, "/"))
    }

    /// Where the documentation is that a manifest names, from the project.
    fn docs_of(&self, manifest: &Manifest) -> Option<String> {
        let docs = manifest.docs.as_deref()?;
        if docs == REGISTRY_DOCS {
            return Some(docs.to_owned());
        }
        let folder = Path::new(".").join(self.manifest.as_ref()?).with_file_name(docs);
        Some(folder.to_string_lossy().into_owned())
    }

    /// Adds the flags to what `manifest` says.
    pub(crate) fn to_spec(&self, source: Source, mut manifest: Manifest) -> Result<PackageSpec> {
        manifest.include = [&self.include[..], &manifest.include].concat();
        manifest.exclude = [&self.exclude[..], &manifest.exclude].concat();
        manifest.name = self.provider_name.clone().or(manifest.name);
        manifest.docs = self.docs.clone().or_else(|| self.docs_of(&manifest));
        manifest.refresh_first |= self.refresh_first;
        manifest.share_types |= self.share_types;
        manifest.integers |= self.integers;
        let type_flags = TypeFlags {
            exact: self.exact.clone(),
            assets: self.assets.clone(),
            delete_first: self.delete_first.clone(),
        };
        let spec = PackageSpec {
            type_flags,
            // The stack may next be deployed from another system.
            working_dir: self.working_dir.as_ref().map(|it| it.replace(MAIN_SEPARATOR, "/")),
            ..PackageSpec::new(source, manifest)
        }
        .checked()?;

        let Manifest { include, exclude, .. } = &spec.manifest;
        if let Some(name) = include.iter().find(|name| exclude.contains(name)) {
            return Err(Error::new(format!(
                "`{name}` is given to both --include and --exclude; take it out of one"
            )));
        }
        parameter::ensure_fits(&spec.manifest)?;
        Ok(spec)
    }
}
