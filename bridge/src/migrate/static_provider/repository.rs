//! What has been read of a static provider's repository.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::go_source::GoSource;
use crate::{
    published::{Owner, PublishedSchema},
    spec::Category,
};

pub(crate) struct Repository {
    pub(crate) schema: PublishedSchema,
    pub(crate) metadata: Metadata,
    pub(crate) source: GoSource,
}

/// `bridge-metadata.json`. A provider may have any of these parts, or no such file.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Metadata {
    #[serde(rename = "auto-aliasing")]
    history: History,
    /// The Go bridge no longer writes this, so it may lack what is new.
    renames: Renames,
}

/// By Terraform name.
#[derive(Default, Deserialize)]
#[serde(default)]
struct History {
    resources: BTreeMap<String, TypeHistory>,
    datasources: BTreeMap<String, TypeHistory>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TypeHistory {
    /// Its token.
    current: String,
}

/// By token, Terraform's names.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Renames {
    resources: BTreeMap<String, String>,
    functions: BTreeMap<String, String>,
    renamed_properties: BTreeMap<String, BTreeMap<String, String>>,
}

impl Repository {
    pub(super) fn owners(&self, category: Category) -> &BTreeMap<String, Owner> {
        match category {
            Category::Resource => &self.schema.resources,
            _ => &self.schema.functions,
        }
    }

    /// The Terraform provider's `NAMESPACE/TYPE`. The public registries name one after its repository.
    pub(crate) fn upstream(&self) -> Option<String> {
        let (_, link) = self.schema.attribution.rsplit_once("https://github.com/")?;
        let (owner, repository) = link.split_once("/terraform-provider-")?;
        let name = repository.split([')', '/']).next()?;
        // The Go bridge's default, which is where HashiCorp's providers once were.
        let namespace = if owner == "terraform-providers" {
            "hashicorp"
        } else {
            owner
        };
        Some(format!("{namespace}/{name}"))
    }

    /// The package's version, or else the first of the major release that its Go SDK is of.
    pub(crate) fn version(&self) -> String {
        let go_path = self
            .schema
            .language
            .get("go")
            .and_then(|go| go.get("importBasePath")?.as_str());
        let mut parts = go_path.unwrap_or_default().split('/');
        let major = parts.find_map(|part| part.strip_prefix('v')?.parse::<u32>().ok());
        let own = self
            .schema
            .version
            .as_deref()
            .map(|it| it.trim_start_matches('v').to_owned());
        own.or(major.map(|major| format!("{major}.0.0")))
            .unwrap_or("0.1.0".to_owned())
    }
}

impl Metadata {
    pub(super) fn tokens_of(&self, category: Category, type_name: &str) -> Vec<String> {
        let (history, renames) = match category {
            Category::Resource => (&self.history.resources, &self.renames.resources),
            Category::DataSource => (&self.history.datasources, &self.renames.functions),
            _ => return Vec::new(),
        };
        let renamed = renames
            .iter()
            .filter(|(_, name)| *name == type_name)
            .map(|(token, _)| token);
        let current = history.get(type_name).map(|it| &it.current);
        current.into_iter().chain(renamed).cloned().collect()
    }

    pub(super) fn attribute_of(&self, token: &str, property: &str) -> Option<&String> {
        self.renames.renamed_properties.get(token)?.get(property)
    }
}
