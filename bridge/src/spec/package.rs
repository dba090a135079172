//! All that decides a package, apart from its provider's schema.

use super::{
    hooks::Hooks,
    manifest::{self, Category, Manifest, is_package_name},
    source::Source,
};
use crate::error::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PackageSpec {
    pub(crate) source: Source,
    /// The release's hashes when the package was added. A later download must have one of them.
    pub(crate) hashes: Vec<String>,
    /// The rules, including those that flags gave for the package as a whole.
    pub(crate) manifest: Manifest,
    pub(crate) type_flags: TypeFlags,
    /// Where the provider runs, from the project's folder and with `/`. By default it runs where we do.
    pub(crate) working_dir: Option<String>,
    /// Whether its SDK is known to take a function's object as the whole result, and not from the member `result`.
    pub(crate) has_bare_results: bool,
    /// Whether it is a plugin of its own, and not a parameter of ours.
    pub(crate) is_plugin: bool,
    pub(crate) hooks: Hooks,
    /// Whether a plugin has printed it whose hooks change state, so that those are not here.
    pub(crate) lacks_hooks: bool,
}

/// The flags that give a rule to one type. They do not say which category the type is of, so they have no place in a
/// manifest, and [`PackageSpec::rules`] adds them.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TypeFlags {
    /// Each is `TYPE.ATTRIBUTE`, as are the `assets`.
    pub(crate) exact: Vec<String>,
    pub(crate) assets: Vec<String>,
    pub(crate) delete_first: Vec<String>,
}

impl PackageSpec {
    pub(crate) fn new(source: Source, manifest: Manifest) -> PackageSpec {
        let hashes = manifest.provider.hashes.clone();
        PackageSpec {
            source,
            hashes,
            manifest,
            type_flags: TypeFlags::default(),
            working_dir: None,
            has_bare_results: false,
            is_plugin: false,
            hooks: Hooks::default(),
            lacks_hooks: false,
        }
    }

    /// Refuses a spec that gives the package no usable name.
    pub(crate) fn checked(self) -> Result<PackageSpec> {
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
        self.manifest.name.as_deref().unwrap_or(self.source.provider_type())
    }

    /// The package's version.
    pub(crate) fn version(&self) -> &str {
        self.manifest.version.as_deref().unwrap_or(self.source.version())
    }

    /// Whether the package's SDK has the type.
    pub(crate) fn includes(&self, type_name: &str) -> bool {
        let Manifest { include, exclude, .. } = &self.manifest;
        let lists = |names: &[String]| names.iter().any(|name| name == type_name);
        !lists(exclude) && (include.is_empty() || lists(include))
    }

    /// Whether its names and IDs may be other than those that the Go bridge's plugin gives.
    pub(crate) fn is_customized(&self) -> bool {
        self.is_plugin || !self.manifest.is_blank()
    }

    /// All that is said of one type.
    pub(crate) fn rules(&self, category: Category, type_name: &str) -> manifest::Type {
        let mut rules = self
            .manifest
            .types(category)
            .get(type_name)
            .cloned()
            .unwrap_or_default();
        let path_in_type = |flag: &String| Some(flag.strip_prefix(type_name)?.strip_prefix('.')?.to_owned());
        for path in self.type_flags.exact.iter().filter_map(path_in_type) {
            rules.attributes.entry(path).or_default().exact = true;
        }
        if category == Category::Resource {
            for path in self.type_flags.assets.iter().filter_map(path_in_type) {
                rules.attributes.entry(path).or_default().asset = true;
            }
            rules.delete_first |= self.type_flags.delete_first.iter().any(|name| name == type_name);
            rules.auto_name = rules.auto_name.or(&self.manifest.auto_name);
        }
        rules
    }
}
