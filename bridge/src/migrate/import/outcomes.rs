//! Which of a file's objects a stack has already. One that is managed twice is destroyed by whichever lets go first.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use causeway_shim::{StoredIdentity, Value};

use super::converted::{Converted, visible_outputs};
use crate::{
    pulumi::{Property, StackResource, StackState, Urn, is_default_provider},
    shape::Shape,
    state::{ObjectName, SameObject, compare_identities, record},
    values::{Blanks, as_seen, json_text},
};

/// Settings and outputs that say where objects lie. Two places can each have an object of one ID.
pub(crate) const PLACES: [&str; 7] = [
    "accountId",
    "location",
    "namespace",
    "project",
    "region",
    "subscriptionId",
    "zone",
];

/// Outputs that make another object of one whose ID is only a hash or a time.
const DISTINCTIONS: [&str; 3] = ["filename", "keepers", "triggers"];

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
    /// By kind, its [`PLACES`] and its [`DISTINCTIONS`].
    marks: HashMap<&'static str, String>,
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
        // An ARN has the region and the account, where no attribute does.
        let arn: Vec<_> = outputs.get("arn").as_str().unwrap_or_default().split(':').collect();
        let in_arn = ["region", "accountId"].into_iter().zip(arn.into_iter().skip(3));
        let named = PLACES
            .into_iter()
            .filter_map(|key| Some((key, outputs.get(key).as_str()?)));
        let places = in_arn.chain(named).filter(|(_, place)| !place.is_empty());
        let distinctions = DISTINCTIONS.into_iter().filter(|key| !outputs.get(key).is_null());
        let distinctions = distinctions.map(|key| {
            (
                key,
                json_text(&as_seen(outputs.get(key), &Shape::Dynamic, Blanks::AreNull)),
            )
        });
        Described {
            key,
            marks: places
                .map(|(key, place)| (key, place.to_lowercase()))
                .chain(distinctions)
                .collect(),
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
        let is_other = self
            .marks
            .iter()
            .any(|(key, own)| other.marks.get(key).is_some_and(|it| it != own));
        self.key == other.key
            && !is_other
            && both.is_none_or(|(a, b)| compare_identities(&a.value, &b.value) != SameObject::No)
    }
}

/// What becomes of each object in a stack with this `revealed` state. One that the stack has under another name takes
/// that name, unless the name is among the `addresses` of the whole file, and so another object's.
pub(crate) fn import_outcomes(
    converted: &mut Converted,
    addresses: &HashSet<String>,
    revealed: &StackState,
) -> Result<Vec<ImportOutcome>> {
    let wanted: HashSet<_> = converted.resources.iter().map(|new| &new.urn).collect();
    let mut by_urn = HashMap::<_, Vec<Described>>::new();
    let mut under_other_names = HashMap::<_, Vec<(&Urn, Described)>>::new();
    for old in revealed.resources().iter().filter(|old| old.custom) {
        if wanted.contains(&old.urn) {
            by_urn.entry(&old.urn).or_default().push(Described::of_stored(old));
        } else if !old.delete && !old.external && !addresses.contains(old.urn.name()) {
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

    // With no current object to go by, a deposed one came with the others of its module.
    let instances = &converted.file.instances;
    let earlier = instances
        .iter()
        .zip(&outcomes)
        .filter(|(_, outcome)| **outcome != ImportOutcome::Added);
    let earlier_modules: HashSet<_> = earlier.map(|(instance, _)| instance.address.module()).collect();
    let current: HashSet<_> = instances
        .iter()
        .filter(|it| !it.is_deposed)
        .map(|it| &it.address)
        .collect();
    for (instance, outcome) in instances.iter().zip(&mut outcomes) {
        let is_orphan = instance.is_deposed && !current.contains(&instance.address);
        if is_orphan && *outcome == ImportOutcome::Added && earlier_modules.contains(instance.address.module()) {
            *outcome = ImportOutcome::Superseded;
        }
    }
    Ok(outcomes)
}

#[test]
fn two_resources_have_one_object_unless_something_tells_them_apart() {
    let in_region = |key: &str, place: &str| {
        let urn = Urn::new("s", "p", "t", "a");
        Described::new(&urn, &urn, "app", &Property::from_iter([(key, place.into())]))
    };
    assert!(in_region("region", "north").is_same(&in_region("arn", "arn:aws:logs:north:1:app")));
    assert!(!in_region("region", "north").is_same(&in_region("arn", "arn:aws:logs:south:1:app")));
    assert!(!in_region("region", "north").is_same(&in_region("region", "south")));
    assert!(!in_region("filename", "a.txt").is_same(&in_region("filename", "b.txt")));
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
