//! `causeway mirror`.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use causeway_shim::{Address, Installer, Package, Platform};
use semver::Version;
use serde_json::Value as Json;

use super::pulumi::Stack;
use crate::{
    host::{Project, terminal_installer, used_plugins},
    migrate::Plugins,
    spec::{PackageSpec, Source, WantedRelease},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The mirror's folder; what it already holds is kept
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// A platform to get them for, such as linux_amd64 [default: this machine's]
    #[arg(long = "platform", value_name = "OS_ARCH", value_delimiter = ',')]
    platforms: Vec<Platform>,
    /// Add the releases that this stack's state names, which it needs to refresh or delete
    #[arg(long = "stack", short, value_name = "NAME")]
    stacks: Vec<String>,
    /// Get this provider, and not those of the project
    #[arg(long = "provider", value_name = "SOURCE[@CONSTRAINT]")]
    providers: Vec<String>,
}

/// Each release, with the pins of each package that uses it. All of them must hold.
type Wanted = BTreeMap<(Address, Version), BTreeSet<Vec<String>>>;

pub(super) fn run(arguments: &Arguments) -> Result<String> {
    let installer = terminal_installer()?;
    let mut platforms = BTreeSet::from_iter(arguments.platforms.iter().cloned());
    platforms.extend(platforms.is_empty().then(Platform::current));
    let mut report = String::new();
    for ((address, version), all_pins) in wanted(arguments, &installer)? {
        for platform in &platforms {
            let package = Package::new(address.clone(), version.clone(), platform.clone());
            // The empty list sorts first, and would let in a package that the others refuse.
            for pins in all_pins.iter().filter(|pins| !pins.is_empty() || all_pins.len() == 1) {
                installer.mirror(&package, pins, &arguments.folder)?;
            }
            report += &format!("Mirrored {package}\n");
        }
    }
    let path = Json::from(std::path::absolute(&arguments.folder)?.to_string_lossy());
    let config = format!("provider_installation {{\n  filesystem_mirror {{ path = {path} }}\n}}");
    Ok(format!(
        "{report}\nTo install from the mirror, put this in your ~/.tofurc or, if you have none, \
         ~/.terraformrc:\n\n{config}\n"
    ))
}

fn wanted(arguments: &Arguments, installer: &Installer) -> Result<Wanted> {
    let mut wanted = Wanted::new();
    let mut requests = Vec::new();
    let mut plugins = Plugins::new(Project::current());
    if arguments.providers.is_empty() {
        let project =
            Project::current().context("there is no Pulumi.yaml here; run this in a project, or give --provider")?;
        for sdk in project.sdks() {
            add(sdk?.spec, &mut wanted)?;
        }
        requests = project.wanted_releases()?;
        // Where an SDK has settled a constraint, a newer release is of no use.
        requests.retain(|WantedRelease { address, constraint }| {
            !wanted
                .keys()
                .any(|(of, version)| of == address && constraint.allows(version))
        });
        for plugin in used_plugins(&project)? {
            if let Some(spec) = plugins.package_named(&plugin)? {
                add(spec, &mut wanted)?;
            }
        }
    }
    for provider in &arguments.providers {
        requests.push(WantedRelease::parse(provider)?);
    }
    for WantedRelease { address, constraint } in requests {
        let version = installer.choose(&address, &constraint)?;
        wanted.entry((address, version)).or_default().insert(Vec::new());
    }
    for stack in &arguments.stacks {
        let export = Stack {
            stack: Some(stack.clone()),
        }
        .export()?;
        let resources = export.state.resources();
        let mut by_provider = export.state.positions_by_provider();
        for provider in resources {
            let positions = by_provider.remove(provider.reference().as_str()).unwrap_or_default();
            let package = plugins.package_of(provider, positions.iter().map(|at| &resources[*at]));
            if let Some(spec) = package.with_context(|| format!("cannot use the stack {stack}"))? {
                add(spec, &mut wanted)?;
            }
        }
    }
    ensure!(
        !wanted.is_empty(),
        "the project has no provider from a registry; add one, or give --provider"
    );
    Ok(wanted)
}

fn add(spec: PackageSpec, wanted: &mut Wanted) -> Result<()> {
    if let Source::Remote { url, version } = spec.source {
        let version = version
            .parse()
            .with_context(|| format!("the stored version of {url} is damaged"))?;
        wanted.entry((url.parse()?, version)).or_default().insert(spec.hashes);
    }
    Ok(())
}
