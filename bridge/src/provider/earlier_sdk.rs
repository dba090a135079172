//! Where the project's SDK of a package and the parameter that we were given are of different times.

use std::collections::HashMap;

use causeway_proto::pulumi as wire;

use super::bridged::{Bridged, token_in};
use crate::{info::ProviderInfo, naming::Tokens, project::Project, pulumi_home, schemas::forget_schemas};

/// The engine takes a resource under a new token for another one, and would replace its object. So when a package is
/// added again, each token that its SDK had lives on as an alias. Those are stored in the new SDK, and pass on.
pub(super) fn keep_as_aliases(info: &mut ProviderInfo, resources: &[&str]) {
    for old in sdks_of(info).into_iter().filter(|old| !old.manifest.is_blank()) {
        let (before, now) = (tokens(&old, resources), tokens(info, resources));
        let current: HashMap<_, _> = now.resources.iter().map(|(token, name)| (name, token)).collect();
        for (token, name) in before.resources.iter().filter(|(_, name)| current.contains_key(name)) {
            let all = before.aliases_of(token).iter().chain([token]);
            for lost in all.filter(|token| now.resource(token).is_none()) {
                info.manifest
                    .resources
                    .entry(name.clone())
                    .or_default()
                    .aliases
                    .push(lost.clone());
            }
        }
    }
}

/// `pulumi import` goes through the provider in the stack's state, which may be from before `--include` gained the
/// type, and writes code by that provider's schema. So that schema has the resources of the project's SDK too.
pub(super) fn gained_resources(bridged: &Bridged) -> Vec<(String, String)> {
    let options = &bridged.info.options;
    if bridged.is_added || (options.includes.is_empty() && options.excludes.is_empty()) {
        return Vec::new();
    }
    let resources: Vec<_> = bridged.provider.resource_types().collect();
    let sdks = sdks_of(&bridged.info)
        .into_iter()
        .filter(|sdk| sdk.source == bridged.info.source);
    let all = sdks.flat_map(|sdk| tokens(&sdk, &resources).resources);
    all.filter(|(token, name)| !options.wants(name) && bridged.tokens.resource(token).is_none())
        .collect()
}

/// Has the engine ask for the schema again, if `request` imports a type that the one in its cache lacks.
pub(super) fn prepare_import(bridged: &Bridged, request: &wire::ReadRequest, (plugin, version): (&str, &str)) {
    let is_left_out = request.properties.is_empty() && bridged.tokens.resource(token_in(&request.urn)).is_none();
    if let Some(home) = pulumi_home().filter(|_| is_left_out) {
        // At worst the import writes no code.
        _ = forget_schemas(&home, plugin, version);
    }
}

fn sdks_of(info: &ProviderInfo) -> Vec<ProviderInfo> {
    let sdks = Project::current()
        .into_iter()
        .flat_map(|project| project.sdks())
        .flatten();
    sdks.filter(|sdk| sdk.name() == info.name() && sdk.source.release().0 == info.source.release().0)
        .collect()
}

fn tokens(info: &ProviderInfo, resources: &[&str]) -> Tokens {
    let mut tokens = Tokens::new(info.name(), resources, &[], |name| info.options.wants(name));
    tokens.follow(info.name(), &info.manifest);
    tokens
}
