//! The spec of a plugin that is one package, as its `main` gives it.

use causeway_shim::Address;

use super::{
    hooks::{self, Attributes, Hook},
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

    /// Has a [hook](crate::hooks) refuse settings, before the provider sees them.
    #[track_caller]
    pub fn check_settings(mut self, hook: impl Fn(&Attributes) -> hooks::Result<()> + Send + Sync + 'static) -> Self {
        self.0.hooks.check_settings = Some(Hook::new("check_settings", move |settings, ()| hook(settings)));
        self
    }

    /// Has a [hook](crate::hooks) change or refuse a resource's inputs, before defaults and a generated name are added
    /// and the provider validates them. It does not see write-only inputs.
    #[track_caller]
    pub fn before_check(
        mut self,
        resource_type: &str,
        hook: impl Fn(&mut Attributes) -> hooks::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let hook = Hook::new("before_check", move |inputs, ()| hook(inputs));
        self.0.hooks.before_check.insert(resource_type.to_owned(), hook);
        self
    }

    /// Has a [hook](crate::hooks) give the Pulumi ID of an object that has been created or imported. IDs are not
    /// encrypted, so if it reads a secret the resource gets its usual ID, with a warning.
    #[track_caller]
    pub fn compute_id(
        mut self,
        resource_type: &str,
        hook: impl Fn(&Attributes) -> hooks::Result<String> + Send + Sync + 'static,
    ) -> Self {
        let hook = Hook::new("compute_id", move |object, ()| hook(object));
        self.0.hooks.compute_id.insert(resource_type.to_owned(), hook);
        self
    }

    /// Has a [hook](crate::hooks) mend stored state each time that it is loaded, before the provider upgrades it. It is
    /// given the state's schema version, and returns the version that the provider is to be told.
    #[track_caller]
    pub fn before_upgrade(
        mut self,
        resource_type: &str,
        hook: impl Fn(&mut Attributes, i64) -> hooks::Result<i64> + Send + Sync + 'static,
    ) -> Self {
        let hook = Hook::new("before_upgrade", hook);
        self.0.hooks.before_upgrade.insert(resource_type.to_owned(), hook);
        self
    }

    /// Has a [hook](crate::hooks) change the outputs that programs get. The provider still gets its own values back.
    #[track_caller]
    pub fn change_outputs(
        mut self,
        resource_type: &str,
        hook: impl Fn(&mut Attributes) -> hooks::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let hook = Hook::new("change_outputs", move |object, ()| hook(object));
        self.0.hooks.change_outputs.insert(resource_type.to_owned(), hook);
        self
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
