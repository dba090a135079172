//! How a provider is bridged: a TOML manifest, or the same built in Rust.
//!
//! Each field is the key of the same name. Types and attributes go by their Terraform names throughout.

mod category;
mod form;
mod rules;
mod text;

use std::{collections::BTreeMap, str::FromStr};

use serde::{Deserialize, Serialize};

use self::rules::is_default;
pub(crate) use self::{
    category::Category,
    form::{EXAMPLE_LANGUAGES, IdPart, SDK_FILES, flaws_of_form, id_parts, is_package_name},
    text::{Flaw, MAX_FLAWS, MAX_MANIFEST_SIZE},
};
pub use self::{
    rules::{Attribute, AutoName, Enum, EnumValue, Example, Type},
    text::Error,
};
use crate::error::Result;

/// What `docs` is set to for the pages that the OpenTofu registry has.
pub(crate) const REGISTRY_DOCS: &str = "registry";

/// All that a package's maker decides. Read one with [`str::parse`], or fill in [`Manifest::default`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Manifest {
    /// The package's name; by default the provider's type.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// The package's version; by default the provider's.
    #[serde(skip_serializing_if = "is_default")]
    pub version: Option<String>,
    /// The Terraform provider.
    #[serde(skip_serializing_if = "is_default")]
    pub provider: Provider,
    /// What registries and SDKs say of the package.
    #[serde(skip_serializing_if = "is_default")]
    pub package: Package,
    /// Settings for each language's SDK, as Pulumi's package schema spells them. Each replaces our own of that name.
    #[serde(skip_serializing_if = "is_default")]
    pub language: BTreeMap<String, serde_json::Map<String, serde_json::Value>>,
    /// If there are any, only these types are bridged.
    #[serde(skip_serializing_if = "is_default")]
    pub include: Vec<String>,
    /// Types to leave out.
    #[serde(skip_serializing_if = "is_default")]
    pub exclude: Vec<String>,
    /// Whether to read each object before planning it, as Terraform does.
    #[serde(skip_serializing_if = "is_default")]
    pub refresh_first: bool,
    /// Whether nested types of one shape become one type within a resource.
    #[serde(skip_serializing_if = "is_default")]
    pub share_types: bool,
    /// Whether the provider is asked which of its numbers are integers, so that SDKs type them so.
    #[serde(skip_serializing_if = "is_default")]
    pub integers: bool,
    /// Whether resources and data sources go without an input for an `id` that the provider fills in, unless a rule names it.
    #[serde(skip_serializing_if = "is_default")]
    pub hide_id: bool,
    /// Whether the token that a renamed type would have with no manifest is an alias of it. By default it is.
    #[serde(skip_serializing_if = "is_default")]
    pub implied_aliases: Option<bool>,
    /// Where the provider's documentation is: a folder, from the manifest's, or the word `registry`.
    #[serde(skip_serializing_if = "is_default")]
    pub docs: Option<String>,
    /// The module of the types that start with each prefix, such as `aws_s3`. The longest prefix wins.
    #[serde(skip_serializing_if = "is_default")]
    pub modules: BTreeMap<String, String>,
    /// How names are generated, for the resource types that do not say.
    #[serde(skip_serializing_if = "is_default")]
    pub auto_name: AutoName,
    /// The enums that attributes can be typed as, by name.
    #[serde(skip_serializing_if = "is_default")]
    pub enums: BTreeMap<String, Enum>,
    /// The provider's settings, by dotted path.
    #[serde(skip_serializing_if = "is_default")]
    pub config: BTreeMap<String, Attribute>,
    /// Resource types.
    #[serde(skip_serializing_if = "is_default")]
    pub resources: BTreeMap<String, Type>,
    /// Data sources.
    #[serde(skip_serializing_if = "is_default")]
    pub data_sources: BTreeMap<String, Type>,
    /// Ephemeral resource types.
    #[serde(skip_serializing_if = "is_default")]
    pub ephemeral_resources: BTreeMap<String, Type>,
    /// The provider's functions.
    #[serde(skip_serializing_if = "is_default")]
    pub functions: BTreeMap<String, Type>,
    /// Action types.
    #[serde(skip_serializing_if = "is_default")]
    pub actions: BTreeMap<String, Type>,
    #[serde(skip)]
    origin: text::Origin,
}

/// Where the Terraform provider comes from: `source` and `version`, or else `binary`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Provider {
    /// Its address in a registry, `[HOST/]NAMESPACE/TYPE`.
    pub source: Option<String>,
    /// Its exact version.
    pub version: Option<String>,
    /// Hashes as in `.terraform.lock.hcl`. If there are any, a download must have one of them.
    pub hashes: Vec<String>,
    /// The path of its binary, from the folder of the plugin or, with `--manifest`, of the manifest.
    pub binary: Option<String>,
}

/// What registries and SDKs say of a package.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Package {
    /// Its name as people write it.
    pub display_name: Option<String>,
    /// What it is for.
    pub description: Option<String>,
    /// Words to find it by.
    pub keywords: Vec<String>,
    /// Who makes it.
    pub publisher: Option<String>,
    /// Its web page.
    pub homepage: Option<String>,
    /// Where its source is.
    pub repository: Option<String>,
    /// Its licence, as an SPDX name.
    pub license: Option<String>,
    /// Where its logo is.
    pub logo_url: Option<String>,
    /// Where Pulumi downloads the plugin, such as `github://api.github.com/OWNER/REPOSITORY`.
    pub download_url: Option<String>,
}

impl FromStr for Manifest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Manifest, Error> {
        Manifest::parse(None, text)
    }
}

impl Manifest {
    /// `file` is the name that messages give it.
    pub(crate) fn parse(file: Option<String>, text: &str) -> Result<Manifest, Error> {
        let origin = text::Origin::new(file, text)?;
        let manifest: Manifest = origin.parse()?;
        Ok(Manifest { origin, ..manifest })
    }

    /// Fails if there are any `flaws`, and gives the line of each.
    pub(crate) fn refuse(&self, flaws: Vec<Flaw>) -> Result<(), Error> {
        if flaws.is_empty() {
            Ok(())
        } else {
            Err(self.origin.describe(&flaws))
        }
    }

    /// The error for one flaw.
    pub(crate) fn error(&self, keys: &[&str], reason: &str) -> Error {
        self.origin.describe(&[Flaw::new(keys, reason)])
    }

    pub(crate) fn types(&self, category: Category) -> &BTreeMap<String, Type> {
        match category {
            Category::Resource => &self.resources,
            Category::DataSource => &self.data_sources,
            Category::Ephemeral => &self.ephemeral_resources,
            Category::Function => &self.functions,
            Category::Action => &self.actions,
        }
    }

    /// The longest prefix in `modules` that `type_name` starts with, in whole words, and its module.
    pub(crate) fn module_of(&self, type_name: &str) -> Option<(&str, &str)> {
        let ends = type_name
            .match_indices('_')
            .flat_map(|(index, _)| [index, index + 1])
            .chain([type_name.len()]);
        let (prefix, module) = ends
            .filter_map(|end| self.modules.get_key_value(&type_name[..end]))
            .next_back()?;
        Some((prefix, module))
    }

    /// What a package's parameter holds of it: neither documentation, nor what the parameter has keys of its own for.
    pub(crate) fn stored(&self) -> Manifest {
        let attributes = |all: &BTreeMap<String, Attribute>| {
            all.iter()
                .map(|(path, it)| {
                    (
                        path.clone(),
                        Attribute {
                            docs: None,
                            ..it.clone()
                        },
                    )
                })
                .collect()
        };
        let [resources, data_sources, ephemeral_resources, functions, actions] = Category::ALL.map(|category| {
            let entry = |it: &Type| Type {
                docs: None,
                examples: Vec::new(),
                attributes: attributes(&it.attributes),
                ..it.clone()
            };
            self.types(category)
                .iter()
                .map(|(name, it)| (name.clone(), entry(it)))
                .collect()
        });
        Manifest {
            version: self.version.clone(),
            language: self.language.clone(),
            hide_id: self.hide_id,
            implied_aliases: self.implied_aliases,
            enums: self
                .enums
                .iter()
                .map(|(name, it)| (name.clone(), it.undocumented()))
                .collect(),
            modules: self.modules.clone(),
            auto_name: self.auto_name.clone(),
            config: attributes(&self.config),
            resources,
            data_sources,
            ephemeral_resources,
            functions,
            actions,
            ..Manifest::default()
        }
    }

    /// Whether it says nothing of any type.
    pub(crate) fn is_blank(&self) -> bool {
        self.modules.is_empty()
            && Category::ALL
                .into_iter()
                .all(|category| self.types(category).is_empty())
    }
}
