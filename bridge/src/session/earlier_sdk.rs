//! Where the project's SDK of a package and the parameter that we were given are of different times.

use std::collections::{BTreeMap, HashSet};

use causeway_shim::Provider;

use super::package::RunningPackage;
use crate::{
    host::{Project, forget_package_schemas, pulumi_home},
    model::Tokens,
    pulumi::PluginName,
    spec::{Category, PackageSpec},
};

/// The engine takes a resource under a new token for another one, and would replace its object or run its action. So
/// when a package is added again, each token that its SDK had lives on as an alias, in the new SDK and all after it.
pub(crate) fn keep_as_aliases(spec: &mut PackageSpec, provider: &Provider) {
    let resources: Vec<_> = provider.resource_types().collect();
    let actions: Vec<_> = provider.action_types().map(|name| (Category::Action, name)).collect();
    for old in sdks_of(spec).into_iter().filter(|old| !old.manifest.is_blank()) {
        let before = Tokens::new(&old, &resources, &actions);
        let now = Tokens::new(spec, &resources, &actions);
        let manifest = &mut spec.manifest;
        for (earlier, current, rules) in [
            (&before.resources, &now.resources, &mut manifest.resources),
            (&before.actions, &now.actions, &mut manifest.actions),
        ] {
            let kept: HashSet<_> = current.values().collect();
            for (token, name) in earlier.iter().filter(|(_, name)| kept.contains(name)) {
                let all = before.aliases_of(token).iter().chain([token]);
                for lost in all.filter(|token| !current.contains_key(now.current(token))) {
                    rules.entry(name.clone()).or_default().aliases.push(lost.clone());
                }
            }
        }
    }
}

/// By token, the resource types that the project's SDK has and the package leaves out.
///
/// `pulumi import` goes through the provider in the stack's state, which may be from before `--include` gained the
/// type, and writes code by that provider's schema. So that schema has these too.
pub(crate) fn gained_resources(package: &RunningPackage) -> BTreeMap<String, String> {
    let spec = &package.spec;
    if package.is_added || (spec.manifest.include.is_empty() && spec.manifest.exclude.is_empty()) {
        return BTreeMap::new();
    }
    let resources: Vec<_> = package.provider.resource_types().collect();
    let sdks = sdks_of(spec).into_iter().filter(|sdk| sdk.source == spec.source);
    let all = sdks.flat_map(|sdk| Tokens::new(&sdk, &resources, &[]).resources);
    all.filter(|(token, name)| !spec.includes(name) && package.tokens.resource(token).is_none())
        .collect()
}

/// Has the engine ask `plugin` for its schema again, if the one in its cache lacks a type that is being imported.
pub(crate) fn prepare_import(package: &RunningPackage, token: &str, plugin: &PluginName) {
    if package.tokens.resource(token).is_none()
        && let Some(home) = pulumi_home()
    {
        // At worst the import writes no code.
        _ = forget_package_schemas(&home, &plugin.name, &plugin.version);
    }
}

fn sdks_of(spec: &PackageSpec) -> Vec<PackageSpec> {
    let is_same =
        |sdk: &PackageSpec| sdk.name() == spec.name() && sdk.source.provider_type() == spec.source.provider_type();
    let sdks = Project::current()
        .into_iter()
        .flat_map(|project| project.sdks())
        .flatten();
    sdks.map(|sdk| sdk.spec).filter(is_same).collect()
}
