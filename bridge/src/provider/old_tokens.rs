//! The tokens that a package had when it was last added. The engine takes a resource under a new token for another
//! one, and would replace its object, so each old token lives on as an alias.

use std::collections::HashMap;

use crate::{info::ProviderInfo, naming::Tokens, project::Project};

/// Adds to the manifest what the project's SDK of this package calls the `resources`, where that has changed. The
/// aliases are stored in the new SDK, and so pass on to the next.
pub(super) fn keep_as_aliases(info: &mut ProviderInfo, resources: &[&str]) {
    let sdks = Project::current().into_iter().flat_map(|project| project.sdks()).flatten();
    let is_earlier =
        |old: &ProviderInfo| old.name() == info.name() && old.source.release().0 == info.source.release().0;
    let earlier: Vec<_> = sdks.filter(is_earlier).filter(|old| !old.manifest.is_blank()).collect();
    for old in earlier {
        let (before, now) = (tokens(&old, resources), tokens(info, resources));
        let current: HashMap<_, _> = now.resources.iter().map(|(token, name)| (name, token)).collect();
        for (token, name) in before.resources.iter().filter(|(_, name)| current.contains_key(name)) {
            let all = before.aliases_of(token).iter().chain([token]);
            for lost in all.filter(|token| now.resource(token).is_none()) {
                info.manifest.resources.entry(name.clone()).or_default().aliases.push(lost.clone());
            }
        }
    }
}

fn tokens(info: &ProviderInfo, resources: &[&str]) -> Tokens {
    let mut tokens = Tokens::new(info.name(), resources, &[], |name| info.options.wants(name));
    tokens.follow(info.name(), &info.manifest);
    tokens
}
