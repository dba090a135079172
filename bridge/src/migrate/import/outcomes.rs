//! Which of a file's objects a stack has already. One that is managed twice is destroyed by whichever lets go first.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use causeway_shim::{StoredIdentity, Value};

use super::converted::{Converted, visible_outputs};
use crate::{
    pulumi::{Property, StackResource, StackState, Urn, is_default_provider},
    state::{ObjectName, SameObject, compare_identities, record},
};

/// What an import does with one object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ImportOutcome {
    Added,
    /// The stack has it already.
    Present,
    /// The stack has it, with other outputs.
    Changed,
    /// It is deposed, and the file has been imported before: Pulumi has probably deleted it since.
    Superseded,
}

/// What tells a resource's object from others.
struct Described {
    key: Key,
    identity: Option<StoredIdentity>,
    /// Of the visible outputs.
    fingerprint: String,
}

/// What two resources with one object have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    token: String,
    /// It is empty for a default provider, whose name changes with its release.
    provider: String,
    /// The ID or, where every object has the same, the fingerprint.
    id: String,
}

impl Described {
    fn new(urn: &Urn, provider: &Urn, id: &str, outputs: &Property) -> Described {
        let fingerprint = visible_outputs(outputs).fingerprint();
        let key = Key {
            token: urn.token().to_owned(),
            provider: if is_default_provider(provider) {
                ""
            } else {
                provider.name()
            }
            .to_owned(),
            id: ObjectName::new(Some(id.to_owned()), Value::Null)
                .id
                .unwrap_or_else(|| fingerprint.clone()),
        };
        Described {
            key,
            identity: record::identity(outputs),
            fingerprint,
        }
    }

    fn of_stored(resource: &StackResource) -> Described {
        Described::new(
            &resource.urn,
            &resource.provider_urn(),
            &resource.id,
            &resource.outputs.read(),
        )
    }

    fn is_same(&self, other: &Described) -> bool {
        // Identities of different versions may spell one object differently.
        let both = self
            .identity
            .as_ref()
            .zip(other.identity.as_ref())
            .filter(|(a, b)| a.version == b.version);
        self.key == other.key && both.is_none_or(|(a, b)| compare_identities(&a.value, &b.value) != SameObject::No)
    }
}

/// What becomes of each object in a stack with this `revealed` state. One that the stack has under another name takes
/// that name.
pub(crate) fn import_outcomes(converted: &mut Converted, revealed: &StackState) -> Result<Vec<ImportOutcome>> {
    let wanted: HashSet<_> = converted.resources.iter().map(|new| &new.urn).collect();
    let mut by_urn = HashMap::<_, Vec<Described>>::new();
    let mut under_other_names = HashMap::<_, Vec<(&Urn, Described)>>::new();
    for old in revealed.resources().iter().filter(|old| old.custom) {
        if wanted.contains(&old.urn) {
            by_urn.entry(&old.urn).or_default().push(Described::of_stored(old));
        } else if !old.delete && !old.external {
            let described = Described::of_stored(old);
            under_other_names
                .entry(described.key.clone())
                .or_default()
                .push((&old.urn, described));
        }
    }

    let mut outcomes = Vec::new();
    let mut taken = Vec::new();
    for (instance, new) in converted.file.instances.iter().zip(&mut converted.resources) {
        let own = Described::new(&new.urn, &converted.providers[new.provider].urn, &new.id, &new.outputs);
        let found = |old: &Described| {
            if old.fingerprint == own.fingerprint {
                ImportOutcome::Present
            } else {
                ImportOutcome::Changed
            }
        };
        if let Some(namesakes) = by_urn.get(&new.urn) {
            match namesakes.iter().find(|old| old.is_same(&own)) {
                Some(old) => outcomes.push(found(old)),
                None if instance.is_deposed => outcomes.push(ImportOutcome::Superseded),
                None => taken.push(instance.address.to_string()),
            }
        } else if !instance.is_deposed
            && let Some(alike) = under_other_names.get_mut(&own.key)
            && let Some(position) = alike.iter().rposition(|(_, old)| old.is_same(&own))
        {
            let (urn, old) = alike.remove(position);
            new.urn = urn.clone();
            outcomes.push(found(&old));
        } else {
            outcomes.push(ImportOutcome::Added);
        }
    }
    ensure!(
        taken.is_empty(),
        "the stack has other objects under {} of the names: {}. If they have replaced these, the file is out of date. \
         Otherwise rename them with `pulumi state rename`, or import into another stack",
        taken.len(),
        taken[..taken.len().min(20)].join(", ")
    );

    let was_imported_before = outcomes.iter().any(|outcome| *outcome != ImportOutcome::Added);
    for (instance, outcome) in converted.file.instances.iter().zip(&mut outcomes) {
        if was_imported_before && instance.is_deposed && *outcome == ImportOutcome::Added {
            *outcome = ImportOutcome::Superseded;
        }
    }
    Ok(outcomes)
}

#[test]
fn two_resources_have_one_object_unless_something_tells_them_apart() {
    // Each is a provider's name, an ID, the value of an output, and the version and region of an identity.
    let describe = |text: &str| {
        let [provider, id, output, version, region] = text.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{text}")
        };
        let identity = format!(r#"{{"version": {version}, "value": {{"region": "{region}"}}}}"#);
        let outputs = serde_json::json!({"output": output, "__causeway": {"identity": identity}});
        let urn = |name| Urn::new("s", "p", "t", name);
        Described::new(&urn("a"), &urn(provider), id, &outputs.into())
    };
    for (a, b, expected) in [
        ("default_1 logs old 0 north", "default_2 logs new 0 north", true),
        ("default logs a 0 north", "other logs a 0 north", false),
        ("default logs a 0 north", "default data a 0 north", false),
        ("default logs a 0 north", "default logs a 0 south", false),
        ("default logs a 0 north", "default logs a 1 NORTH", true),
        ("default none a 0 north", "default none a 0 north", true),
        ("default none a 0 north", "default none b 0 north", false),
    ] {
        assert_eq!(describe(a).is_same(&describe(b)), expected, "{a} and {b}");
    }
}
