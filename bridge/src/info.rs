//! Which provider a package is made of, and how: from the user's arguments, a manifest or the stored parameter.

use std::path::{Path, PathBuf};

use causeway_shim::{Address, Constraint};
use clap::Parser;
use semver::Version;
use serde::{Deserialize, Serialize};

use crate::{
    error::{Error, Result},
    manifest::{self, Attribute, Category, Manifest, Type, is_package_name},
};

/// Every SDK and every provider in a stack's state holds a copy of the parameter.
const MAX_PARAMETER: usize = 128 << 10;

/// What follows the plugin's name in `pulumi package add`.
#[derive(Parser)]
#[command(
    name = "causeway",
    override_usage = "pulumi package add causeway@VERSION SOURCE [CONSTRAINT] [-- FLAGS]"
)]
#[command(
    args_override_self = true,
    after_help = "Examples:
  pulumi package add causeway@VERSION hashicorp/aws 6.46.0 -- --include aws_vpc,aws_subnet
  pulumi package add causeway@VERSION -- --manifest causeway.toml"
)]
struct Arguments {
    /// [HOST/]NAMESPACE/TYPE, or the path of a provider's binary, starting with . or /
    #[arg(required_unless_present = "manifest")]
    source: Option<String>,
    /// Which release to use, such as 3.9.0 or "~> 3.9" [default: the newest]
    constraint: Option<String>,
    /// Take names, secrets and more from this TOML file, to which the other flags add
    #[arg(long, value_name = "FILE")]
    manifest: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

/// How a provider is bridged. Types and attributes go by their Terraform names.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Options {
    /// Bridge only these resources and data sources
    #[arg(long = "include", value_name = "TYPE", value_delimiter = ',')]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) includes: Vec<String>,
    /// Leave these out
    #[arg(long = "exclude", value_name = "TYPE", value_delimiter = ',')]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) excludes: Vec<String>,
    /// Name the package so [default: the provider's type]
    #[arg(long, value_name = "NAME")]
    #[serde(skip_serializing_if = "Option::is_none")]
    provider_name: Option<String>,
    /// Type the numbers in this attribute as strings, so that programs see every digit
    #[arg(long, value_name = "TYPE.ATTRIBUTE", value_delimiter = ',')]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) exact: Vec<String>,
    /// Delete an object of this type before its replacement is created
    #[arg(long, value_name = "TYPE", value_delimiter = ',')]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) delete_first: Vec<String>,
    /// Read each object before planning it, as Terraform does
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) refresh_first: bool,
    /// Type this input of a resource, the path of a file, as an asset or archive
    #[arg(long = "asset", value_name = "TYPE.ATTRIBUTE", value_delimiter = ',')]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) assets: Vec<String>,
    /// Within each resource, give nested objects of one shape one type. It renames types, and shrinks large SDKs
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) share_types: bool,
    #[command(flatten)]
    #[serde(skip)]
    pub(crate) docs: DocsFlags,
}

/// The Go bridge's flags for taking documentation from a provider's repository. Scripts that pass them must run.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
pub(crate) struct DocsFlags {
    #[arg(long = "fullDocs", hide = true, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    full_docs: Option<String>,
    #[arg(long = "upstreamRepoPath", hide = true)]
    upstream_repo_path: Option<String>,
    #[arg(long = "indexDocOutDir", hide = true)]
    index_doc_out_dir: Option<String>,
}

impl Options {
    pub(crate) fn wants(&self, type_name: &str) -> bool {
        let lists = |names: &[String]| names.iter().any(|name| name == type_name);
        !lists(&self.excludes) && (self.includes.is_empty() || lists(&self.includes))
    }
}

/// A Pulumi package: which Terraform provider it is made of, and how.
#[derive(Clone, Debug, PartialEq)]
pub struct ProviderInfo {
    pub(crate) source: Source,
    pub(crate) options: Options,
    /// The release's hashes when the package was added. A later download must have one of them.
    pub(crate) hashes: Vec<String>,
    pub(crate) manifest: Manifest,
    /// Whether it is a plugin of its own, and not a parameter of ours.
    pub(crate) is_plugin: bool,
}

/// What SDKs and stacks store of a package, as JSON: the Go bridge's parameter, with more keys.
#[derive(Serialize, Deserialize)]
struct Parameter {
    #[serde(flatten)]
    source: Source,
    #[serde(flatten)]
    options: Options,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    hashes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    manifest: Option<Manifest>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Source {
    /// A release in a registry. `url` is its address.
    Remote { url: String, version: String },
    /// A binary, by the path that the user typed.
    Local { path: String },
}

impl ProviderInfo {
    /// The package that a manifest describes. It must name its provider.
    ///
    /// Whether the entries match the provider's schema is checked once that has been started.
    pub fn new(manifest: Manifest) -> Result<ProviderInfo, manifest::Error> {
        manifest.refuse(manifest.flaws())?;
        let missing = || manifest.error(&["provider"], "give `source` and `version`, or `binary`");
        let source = match (
            &manifest.provider.binary,
            &manifest.provider.source,
            &manifest.provider.version,
        ) {
            (Some(path), ..) => Source::Local { path: path.clone() },
            (_, Some(source), Some(version)) => Source::Remote {
                url: source.parse::<Address>().map_err(|_| missing())?.to_string(),
                version: version.clone(),
            },
            _ => return Err(missing()),
        };
        let info = ProviderInfo {
            is_plugin: true,
            ..ProviderInfo::of(source, Options::default(), manifest)
        };
        // Pulumi takes no other folder for a plugin's.
        match is_package_name(info.name()) && info.name().len() > 1 && !info.name().ends_with(['-', '_']) {
            true => Ok(info),
            false => Err(info.manifest.error(
                &["name"],
                "give a name of two characters or more, that starts with a letter and ends with one or a digit",
            )),
        }
    }

    /// The package that a manifest's TOML text describes.
    pub fn from_manifest(text: &str) -> Result<ProviderInfo, manifest::Error> {
        ProviderInfo::new(text.parse()?)
    }

    /// Joins flags and a manifest. What both can say is kept with the flags, where the Go bridge looks for it.
    fn of(source: Source, mut options: Options, manifest: Manifest) -> ProviderInfo {
        options.includes.extend_from_slice(&manifest.include);
        options.excludes.extend_from_slice(&manifest.exclude);
        options.provider_name = options.provider_name.or_else(|| manifest.name.clone());
        options.refresh_first |= manifest.refresh_first;
        options.share_types |= manifest.share_types;
        ProviderInfo {
            source,
            options,
            hashes: manifest.provider.hashes.clone(),
            manifest,
            is_plugin: false,
        }
    }

    /// Reads the user's arguments. `choose` picks the release that a constraint, or none, stands for.
    pub(crate) fn from_arguments(
        arguments: &[String],
        choose: impl FnOnce(&Address, Option<&str>) -> Result<Version>,
    ) -> Result<ProviderInfo> {
        ProviderInfo::from_arguments_in(Path::new(""), arguments, choose)
    }

    /// [`ProviderInfo::from_arguments`] for the project in `folder`.
    pub(crate) fn from_arguments_in(
        folder: &Path,
        arguments: &[String],
        choose: impl FnOnce(&Address, Option<&str>) -> Result<Version>,
    ) -> Result<ProviderInfo> {
        let parsed = Arguments::try_parse_from(std::iter::once("causeway").chain(arguments.iter().map(String::as_str)));
        let Arguments {
            source,
            constraint,
            manifest: file,
            mut options,
        } = parsed.map_err(|error| {
            Error::new(
                error
                    .to_string()
                    .trim_start_matches("error: ")
                    .replace("'--help'", "'-- --help'"),
            )
        })?;
        // As for the Go bridge, an empty word is none: scripts pass unset variables.
        let constraint = constraint.filter(|constraint| !constraint.is_empty());
        options.provider_name.take_if(|name| name.is_empty());
        [&mut options.includes, &mut options.excludes]
            .into_iter()
            .for_each(|names| names.retain(|it| !it.is_empty()));
        let manifest = file
            .as_ref()
            .map(|file| Manifest::read(&folder.join(file)))
            .transpose()?
            .unwrap_or_default();
        manifest.refuse(manifest.flaws())?;
        let manifest::Provider {
            source: address,
            version,
            binary,
            ..
        } = &manifest.provider;
        let binary = binary.as_ref().zip(file).map(|(binary, file)| {
            // The stack may next be deployed from another system.
            let path = Path::new(".").join(file).with_file_name("").join(binary);
            path.components()
                .collect::<PathBuf>()
                .to_string_lossy()
                .replace(std::path::MAIN_SEPARATOR, "/")
        });
        let (source, constraint) = match (source, binary.or(address.clone())) {
            (Some(source), None) => (source, constraint),
            (None, Some(source)) => (source, version.clone()),
            (Some(_), Some(_)) => Err(manifest.error(&["provider"], "the command names one too; leave out either"))?,
            (None, None) => Err(manifest.error(&["provider"], "name one here, or in the command"))?,
        };
        let source = if is_path(&source) {
            if constraint.is_some() {
                return Err(Error::new(format!(
                    "`{source}` is a path, and takes no version; leave the version out"
                )));
            }
            Source::Local { path: source }
        } else {
            let address: Address = source.parse()?;
            constraint.as_deref().map(str::parse::<Constraint>).transpose()?;
            Source::Remote {
                url: address.to_string(),
                version: choose(&address, constraint.as_deref())?.to_string(),
            }
        };
        let info = ProviderInfo::of(source, options, manifest).checked()?;
        if let Some(name) = info
            .options
            .includes
            .iter()
            .find(|name| info.options.excludes.contains(name))
        {
            return Err(Error::new(format!(
                "`{name}` is given to both --include and --exclude; take it out of one"
            )));
        }
        if serde_json::to_vec(&info.manifest.stored()).is_ok_and(|stored| stored.len() > MAX_PARAMETER) {
            return Err(Error::new(format!(
                "without its documentation the manifest is over {} KiB, too much to store in every stack; make the \
                 package a plugin of its own with `causeway new`",
                MAX_PARAMETER >> 10
            )));
        }
        Ok(info)
    }

    pub(crate) fn from_parameter(parameter: &[u8]) -> Result<ProviderInfo> {
        let damaged = |error| {
            Error::new(format!(
                "the package's parameter is damaged ({error}); add the package again"
            ))
        };
        let Parameter {
            source,
            options,
            hashes,
            manifest,
        } = serde_json::from_slice(parameter).map_err(damaged)?;
        ProviderInfo {
            source,
            options,
            hashes,
            manifest: manifest.unwrap_or_default(),
            is_plugin: false,
        }
        .checked()
    }

    pub(crate) fn to_parameter(&self) -> Vec<u8> {
        let (source, options, hashes) = (self.source.clone(), self.options.clone(), self.hashes.clone());
        let manifest = Some(self.manifest.stored()).filter(|stored| *stored != Manifest::default());
        serde_json::to_vec(&Parameter {
            source,
            options,
            hashes,
            manifest,
        })
        .unwrap_or_default()
    }

    fn checked(self) -> Result<ProviderInfo> {
        let name = self.name();
        match &self.source {
            Source::Local { path } if name.is_empty() => Err(Error::new(format!(
                "`{path}` is not named like a provider; give the path of a terraform-provider-NAME binary, or name \
                 the package with --provider-name"
            ))),
            _ if !is_package_name(name) => Err(Error::new(format!(
                "`{name}` cannot be a package's name; choose one with --provider-name"
            ))),
            _ => Ok(self),
        }
    }

    /// The package's name.
    pub(crate) fn name(&self) -> &str {
        self.options.provider_name.as_deref().unwrap_or(self.source.release().0)
    }

    /// The package's version.
    pub(crate) fn version(&self) -> &str {
        self.manifest.version.as_deref().unwrap_or(self.source.release().1)
    }

    /// Whether its names and IDs may be other than the Go bridge's plugin gives.
    pub(crate) fn is_tailored(&self) -> bool {
        self.is_plugin || !self.manifest.is_blank()
    }

    /// All that the manifest and the flags say of one type.
    pub(crate) fn rules(&self, category: Category, type_name: &str) -> Type {
        let mut rules = self
            .manifest
            .types(category)
            .get(type_name)
            .cloned()
            .unwrap_or_default();
        let mut flag = |values: &[String], set: fn(&mut Attribute)| {
            let paths = values
                .iter()
                .filter_map(|value| value.strip_prefix(type_name)?.strip_prefix('.'));
            paths.for_each(|path| set(rules.attributes.entry(path.to_owned()).or_default()));
        };
        flag(&self.options.exact, |attribute| attribute.exact = true);
        if category == Category::Resource {
            flag(&self.options.assets, |attribute| attribute.asset = true);
            rules.delete_first |= self.options.delete_first.iter().any(|name| name == type_name);
            rules.auto_name = rules.auto_name.or(&self.manifest.auto_name);
        }
        rules
    }
}

/// Whether a SOURCE is a binary, and not an address.
pub(crate) fn is_path(source: &str) -> bool {
    source.starts_with(['.', '/']) || Path::new(source).is_absolute()
}

impl Source {
    /// The provider's type and version. A binary's are in its file name, `terraform-provider-TYPE[_vVERSION]`.
    pub(crate) fn release(&self) -> (&str, &str) {
        let path = match self {
            Source::Remote { url, version } => return (url.rsplit('/').next().unwrap_or(url), version),
            Source::Local { path } => path.trim_end_matches(".exe"),
        };
        let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let name = file.rsplit_once("terraform-provider-").map_or("", |(_, name)| name);
        // HashiCorp's own end in the protocol, as in `_v3.9.0_x5`.
        let versioned = name
            .rsplit_once("_v")
            .map(|(name, rest)| (name, rest.split('_').next().unwrap_or(rest)));
        versioned
            .filter(|(_, version)| version.parse::<Version>().is_ok())
            .unwrap_or((name, "0.0.0"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn info(arguments: &str) -> Result<ProviderInfo> {
        let arguments: Vec<_> = arguments.split(' ').map(String::from).collect();
        ProviderInfo::from_arguments(&arguments, |_, _| Ok(Version::new(3, 9, 0)))
    }

    /// These are stored in SDKs and stacks. Add to them, and never change one.
    #[test]
    fn stored_parameters_open() {
        for (arguments, stored) in [
            (
                "./bin/terraform-provider-x",
                r#"{"local":{"path":"./bin/terraform-provider-x"}}"#,
            ),
            (
                "random --include b,a --exclude c --provider-name r --exact a.n --delete-first b --refresh-first",
                r#"{"remote":{"url":"registry.opentofu.org/hashicorp/random","version":"3.9.0"},"includes":["b","a"],"excludes":["c"],"providerName":"r","exact":["a.n"],"deleteFirst":["b"],"refreshFirst":true}"#,
            ),
            (
                "./terraform-provider-x --share-types",
                r#"{"local":{"path":"./terraform-provider-x"},"shareTypes":true}"#,
            ),
        ] {
            let info = info(arguments).unwrap();
            assert_eq!(ProviderInfo::from_parameter(stored.as_bytes()).unwrap(), info);
            assert_eq!(info.to_parameter(), stored.as_bytes());
        }
        let pinned = r#"{"remote":{"url":"registry.opentofu.org/hashicorp/random","version":"3.9.0"},"hashes":["h1:q80=","zh:ab12"]}"#;
        let info = ProviderInfo {
            hashes: vec!["h1:q80=".into(), "zh:ab12".into()],
            ..info("random").unwrap()
        };
        assert_eq!(ProviderInfo::from_parameter(pinned.as_bytes()).unwrap(), info);
        assert_eq!(info.to_parameter(), pinned.as_bytes());
    }

    #[test]
    fn the_go_bridges_other_arguments_change_nothing() {
        let more = "random  --fullDocs --fullDocs=false --indexDocOutDir d --upstreamRepoPath=r --include= \
                    --provider-name a --provider-name=";
        assert_eq!(
            info(more).unwrap().to_parameter(),
            info("random").unwrap().to_parameter()
        );
        assert_eq!(
            info("--fullDocs random --include a --include b")
                .unwrap()
                .options
                .includes,
            ["a", "b"]
        );
    }

    #[test]
    fn flags_a_manifest_and_rust_give_the_same_rules() {
        let text = "provider = { source = 'random', version = '3.9.0' }
            resources.a = { delete_first = true, attributes = { n.exact = true, file.asset = true } }";
        let mut manifest = Manifest::default();
        (manifest.provider.source, manifest.provider.version) = (Some("random".into()), Some("3.9.0".into()));
        let entry = manifest.resources.entry("a".into()).or_default();
        entry.delete_first = true;
        entry.attributes.entry("n".into()).or_default().exact = true;
        entry.attributes.entry("file".into()).or_default().asset = true;
        let (built, flagged) = (
            ProviderInfo::new(manifest.clone()).unwrap(),
            info("random --delete-first a --exact a.n --asset a.file"),
        );
        assert_eq!(ProviderInfo::from_manifest(text).unwrap(), built);
        assert_eq!(
            flagged.unwrap().rules(Category::Resource, "a"),
            built.rules(Category::Resource, "a")
        );

        manifest.package.logo_url = Some("logo.png".into());
        assert_eq!(toml::to_string(&manifest).unwrap().parse(), Ok(manifest.clone()));
        manifest.provider.version = None;
        assert!(
            ProviderInfo::new(manifest)
                .unwrap_err()
                .to_string()
                .starts_with("the manifest: provider: give `source`")
        );
    }

    #[test]
    fn a_binary_is_known_by_its_file_name() {
        let release = |path: &str| format!("{:?}", Source::Local { path: path.into() }.release());
        assert_eq!(
            release("./terraform-provider-aws_v6.46.0_x5.exe"),
            r#"("aws", "6.46.0")"#
        );
        assert_eq!(
            release("/terraform-provider-x/terraform-provider-my_vault"),
            r#"("my_vault", "0.0.0")"#
        );
        for bad in [
            "./aws",
            "./terraform-provider-x 1.0",
            "random latest",
            "x --include a --exclude a",
            "a/pulumi",
        ] {
            assert!(info(bad).is_err(), "{bad}");
        }
    }
}
