//! The spec of a plugin that is one package, as its `main` gives it.

use causeway_shim::Address;

use super::{
    manifest::{self, Manifest, flaws_of_form, is_package_name},
    package::PackageSpec,
    source::Source,
};

/// A Pulumi package: which Terraform provider it is made of, and how.
#[derive(Clone, Debug, PartialEq)]
pub struct ProviderInfo(pub(crate) PackageSpec);

impl ProviderInfo {
    /// The package that a manifest describes. It must name its provider.
    ///
    /// Whether the entries match the provider's schema is checked once that has been started.
    pub fn new(manifest: Manifest) -> Result<ProviderInfo, manifest::Error> {
        manifest.refuse(flaws_of_form(&manifest))?;
        let source = source_of(&manifest.provider);
        let source = source.ok_or_else(|| manifest.error(&["provider"], "give `source` and `version`, or `binary`"))?;
        let spec = PackageSpec {
            is_plugin: true,
            ..PackageSpec::new(source, manifest)
        };

        // Pulumi takes no other folder for a plugin's.
        let name = spec.name();
        if !is_package_name(name) || name.len() < 2 || name.ends_with(['-', '_']) {
            let remedy =
                "give a name of two characters or more, that starts with a letter and ends with one or a digit";
            return Err(spec.manifest.error(&["name"], remedy));
        }
        Ok(ProviderInfo(spec))
    }

    /// The package that a manifest's TOML text describes.
    pub fn from_manifest(text: &str) -> Result<ProviderInfo, manifest::Error> {
        ProviderInfo::new(text.parse()?)
    }
}

fn source_of(provider: &manifest::Provider) -> Option<Source> {
    if let Some(path) = &provider.binary {
        return Some(Source::Local { path: path.clone() });
    }
    let address: Address = provider.source.as_ref()?.parse().ok()?;
    Some(Source::Remote {
        url: address.to_string(),
        version: provider.version.clone()?,
    })
}
