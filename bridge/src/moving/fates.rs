//! Which of a file's objects a stack has already. One that is managed twice is destroyed by whichever lets go first.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use causeway_shim::Value;

use super::{
    deployment::{self, Resource, is_default_provider, resources},
    import::{Moved, visible},
};
use crate::{footprint::CONSTANT_IDS, property::Property};

/// What an import does with one object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fate {
    Added,
    /// The stack has it already.
    Present,
    /// The stack has it, with other outputs.
    Changed,
    /// It is deposed, and the file has been imported before: Pulumi has probably deleted it since.
    Superseded,
}

/// What tells an object from others: its type, its provider and its ID or, where that proves nothing, its outputs.
fn identity(token: &str, provider_urn: &str, id: &str, outputs: &Property) -> [String; 3] {
    // A default provider's name changes with its release.
    let provider = Some(deployment::name(provider_urn)).filter(|name| !is_default_provider(name));
    let id = if CONSTANT_IDS.contains(&id) {
        fingerprint(outputs)
    } else {
        id.into()
    };
    [token.into(), provider.unwrap_or_default().into(), id]
}

fn stored_identity(resource: Resource) -> [String; 3] {
    identity(
        resource.text("type"),
        resource.provider_urn(),
        resource.text("id"),
        &resource.properties("outputs"),
    )
}

fn fingerprint(outputs: &Property) -> String {
    visible(outputs)
        .map(|(key, output)| (key, output.clone()))
        .collect::<Property>()
        .fingerprint()
}

impl Moved<'_> {
    /// What becomes of each object in a stack whose state, with its secrets shown, is `revealed`. One that the stack
    /// has under another name takes that name.
    pub(crate) fn fates(&mut self, revealed: &Value) -> Result<Vec<Fate>> {
        let claimed: HashSet<_> = self.resources.iter().map(|(new, _)| new.urn.as_str()).collect();
        let (mut by_urn, mut renamed) = (HashMap::<_, Vec<Resource>>::new(), HashMap::new());
        for old in resources(revealed).filter(|old| old.is("custom")) {
            if claimed.contains(old.urn()) {
                by_urn.entry(old.urn()).or_default().push(old);
            } else if !old.is("delete") && !old.is("external") {
                renamed.insert(stored_identity(old), old);
            }
        }
        let (mut fates, mut taken) = (Vec::new(), Vec::new());
        for (instance, (new, provider)) in self.file.instances.iter().zip(&mut self.resources) {
            let own = identity(&new.token, &self.providers[*provider].urn, &new.id, &new.outputs);
            let namesakes = by_urn.get(new.urn.as_str());
            let same = match namesakes {
                Some(namesakes) => namesakes.iter().copied().find(|old| stored_identity(*old) == own),
                None if instance.is_deposed => None,
                None => renamed.remove(&own).inspect(|old| new.urn = old.urn().into()),
            };
            fates.push(match same {
                Some(old) if fingerprint(&old.properties("outputs")) == fingerprint(&new.outputs) => Fate::Present,
                Some(_) => Fate::Changed,
                None if namesakes.is_none() => Fate::Added,
                None if instance.is_deposed => Fate::Superseded,
                None => {
                    taken.push(instance.address.to_string());
                    continue;
                }
            });
        }
        ensure!(
            taken.is_empty(),
            "the stack has other objects under {} of the names: {}. If they have replaced these, the file is out of \
             date. Otherwise rename them with `pulumi state rename`, or import into another stack",
            taken.len(),
            taken[..taken.len().min(20)].join(", ")
        );
        if fates.iter().any(|fate| *fate != Fate::Added) {
            let deposed = self
                .file
                .instances
                .iter()
                .zip(&mut fates)
                .filter(|(instance, _)| instance.is_deposed);
            deposed
                .filter(|(_, fate)| **fate == Fate::Added)
                .for_each(|(_, fate)| *fate = Fate::Superseded);
        }
        Ok(fates)
    }
}
