//! What `causeway add` is to make of a package: what was typed, over what the project has.

use anyhow::{Context, Result, bail, ensure};
use semver::Version;

use super::words::{PackageWords, is_all_includes};
use crate::{
    cli::{
        package_add::ensure_no_checksums,
        sources::{check_constraint, package_meant, provider_of},
    },
    error::Error,
    host::{ListedPackage, Project, TypedPackage, pins::sdk_spec, say, terminal_installer},
    migrate::is_from,
    pulumi::PluginName,
    spec::{PackageSpec, Source, WantedSource, is_path, manifest::REGISTRY_DOCS},
};

/// The runtimes for which Pulumi generates no code, and so no comments.
const WITHOUT_SDK: [&str; 2] = ["yaml", "hcl"];

pub(super) struct Request {
    /// The package as the project has it, if it does.
    pub(super) listed: Option<ListedPackage>,
    pub(super) words: PackageWords,
    /// What was typed this time.
    typed: PackageWords,
}

impl Request {
    pub(super) fn new(project: &Project, typed: &PackageWords, unwanted: &[String]) -> Result<Request> {
        let typed = with_constraint_apart(typed.clone())?;
        let listed = find_package(project, &typed)?;
        let mut words = PackageWords::of_new_package(&typed, project.runtime().as_deref());
        let mut has_every_type = false;
        if let Some(package) = &listed {
            ensure_no_checksums(package)?;
            let own = project.read_package(package)?;
            words = PackageWords::read(&package.words)?;
            has_every_type = own.flags.include.is_empty() && own.manifest.include.is_empty();
            has_every_type &= !unwanted.iter().any(|it| is_all_includes(it));
            if let Some(version) = unpinned_release(project, package, &own).filter(|_| words.source.is_some()) {
                words.constraint = Some(version);
            }
            change_source(&mut words, &typed, package, &own)?;
        } else {
            words.source.clone_from(&typed.source);
            words.constraint.clone_from(&typed.constraint);
            if takes_registry_docs(project, &typed)? {
                let mut with_docs = words.to_words();
                with_docs.push(format!("--docs={REGISTRY_DOCS}"));
                words = PackageWords::read(&with_docs)?;
            }
        }
        unwanted.iter().try_for_each(|it| words.remove(it))?;
        words.add_flags(&typed, has_every_type)?;
        Ok(Request { listed, words, typed })
    }

    /// The package as the plugin will read it.
    pub(super) fn package(&self, project: &Project) -> Result<TypedPackage> {
        let mut package =
            TypedPackage::read(&self.words.to_words(), project.folder()).map_err(Error::into_unredacted)?;
        package.flags.required_types = self.typed.types();
        Ok(package)
    }

    /// Holds the request to the `spec` that it has come to, and records the release that was chosen.
    pub(super) fn settle(&mut self, project: &Project, spec: &PackageSpec) -> Result<()> {
        let name = spec.name();
        match &self.listed {
            Some(listed) => ensure!(
                listed.name == name,
                "the package {} would be named {name}, and each of its resources would be replaced; keep its name, or \
                 add {name} beside it with --provider-name",
                listed.name
            ),
            None if project.settings()?["packages"][name].is_null() => ensure!(
                sdk_spec(project, name).is_none(),
                "sdks/ has the package {name}, but {} does not list it, so its flags would be lost; add it once more \
                 with `pulumi package add` as it was, or delete its SDK",
                project.file().display()
            ),
            None => bail!(
                "the project has another package named {name}; add this one beside it with --provider-name, or first \
                 take the other out of {}",
                project.file().display()
            ),
        }
        let included = self.typed.values("include");
        if let Some(left_out) = included.iter().find(|it| !spec.includes(it)) {
            bail!("the manifest excludes `{left_out}`; take it out there");
        }
        if !included.is_empty() && spec.manifest.include.is_empty() {
            say(&format!(
                "The package {name} is not limited to some types. To limit it to these, give `--without include` too."
            ));
        }
        // Without it, a clone that has no sdks/ would get whichever release is the newest by then.
        if let (Source::Remote { version, .. }, Some(_)) = (&spec.source, &self.words.source)
            && version != "0.0.0"
        {
            self.words.constraint.get_or_insert_with(|| version.clone());
        }
        Ok(())
    }

    /// The plugin that is to run it. A package stays on the Go bridge, and is not taken back to an older Causeway.
    pub(super) fn plugin(&self) -> PluginName {
        let ours = PluginName::causeway();
        let release = |plugin: &PluginName| plugin.version.trim_start_matches('v').parse::<Version>().ok();
        match &self.listed {
            Some(ListedPackage { plugin, .. }) if plugin.name != ours.name || release(plugin) > release(&ours) => {
                plugin.clone()
            }
            _ => ours,
        }
    }
}

/// Whether a new package is documented from the registry unless the user says otherwise. A manifest has a key for
/// that, and one who gets the provider from mirrors alone has not asked us to call the registry.
fn takes_registry_docs(project: &Project, typed: &PackageWords) -> Result<bool> {
    let has_sdk = project.runtime().is_some_and(|it| !WITHOUT_SDK.contains(&it.as_str()));
    let source = typed.source.as_deref().filter(|source| !is_path(source));
    match source.and_then(|source| source.parse().ok()) {
        Some(address) if has_sdk && typed.values("manifest").is_empty() => {
            Ok(terminal_installer()?.asks_default_registry(&address))
        }
        _ => Ok(false),
    }
}

/// The release that a package is on, if no pins would keep it there.
fn unpinned_release(project: &Project, package: &ListedPackage, own: &TypedPackage) -> Option<String> {
    let sdk = sdk_spec(project, &package.name).filter(|sdk| sdk.hashes.is_empty())?;
    let (WantedSource::Registry(wanted), Source::Remote { version, .. }) = (&own.source, sdk.source) else {
        return None;
    };
    let fits = version != "0.0.0" && wanted.constraint.allows(&version.parse().ok()?);
    fits.then_some(version)
}

/// Takes `SOURCE@CONSTRAINT` too, as Pulumi and npm write it.
fn with_constraint_apart(mut typed: PackageWords) -> Result<PackageWords> {
    let joined = typed
        .source
        .clone()
        .filter(|it| !is_path(it) && typed.constraint.is_none());
    if let Some((source, constraint)) = joined.as_deref().and_then(|it| it.split_once('@')) {
        typed.source = Some(source.to_owned());
        typed.constraint = Some(constraint.to_owned());
    }
    typed.constraint.as_deref().map(check_constraint).transpose()?;
    Ok(typed)
}

fn find_package(project: &Project, typed: &PackageWords) -> Result<Option<ListedPackage>> {
    let mut listed = project.listed_packages()?.into_iter();
    if let [name] = typed.values("provider-name") {
        return Ok(listed.find(|package| package.name == *name));
    }
    // A manifest may name the package, so one with no source is known by its file.
    let manifest = typed.values("manifest");
    let has_manifest = |package: &ListedPackage| {
        PackageWords::read(&package.words).is_ok_and(|words| words.values("manifest") == manifest)
    };
    if !manifest.is_empty()
        && let Some(package) = listed.find(has_manifest)
    {
        return Ok(Some(package));
    }
    let source = typed.source.as_deref();
    Ok(source
        .map(|source| package_meant(project, source))
        .transpose()?
        .flatten())
}

fn change_source(
    words: &mut PackageWords,
    typed: &PackageWords,
    package: &ListedPackage,
    own: &TypedPackage,
) -> Result<()> {
    let name = &package.name;
    let provider = provider_of(&own.source);
    let source = typed.source.as_ref().filter(|it| !it.eq_ignore_ascii_case(name));
    let address = source.filter(|it| !is_path(it)).map(|it| it.parse()).transpose()?;
    if let Some(address) = &address {
        ensure!(
            is_from(&provider, address),
            "the package {name} is of {}; give this provider's another name with --provider-name",
            provider.to_string().trim_end()
        );
    }
    // A bare type says nothing of the registry, so the package stays with its own.
    let is_new_source = match (&own.source, source) {
        (_, None) => false,
        (WantedSource::Registry(_), Some(source)) => is_path(source) || source.matches('/').count() > 1,
        (WantedSource::Binary(_), Some(_)) => true,
    };
    if words.source.is_none() && (is_new_source || typed.constraint.is_some()) {
        let manifest = words
            .values("manifest")
            .first()
            .context("the package names no provider")?;
        bail!("{manifest} names the provider and its release; change them there, and run `causeway add {name}`");
    }
    if is_new_source {
        words.source = source.cloned();
        words.constraint.take_if(|_| address.is_none());
    }
    if typed.constraint.is_some() {
        words.constraint.clone_from(&typed.constraint);
    }
    Ok(())
}
