//! Whether an object that is to be deleted is the very one that a live resource has.
//!
//! A wrong "yes" leaves an object behind. A wrong "no" deletes the live one, which a repair may make again, but
//! without its data.

use causeway_shim::{Action, Object, Plan, RawState, Step, Stored, Value};

use super::{
    deletion::{Deletion, Snapshot},
    suspect::Suspect,
};
use crate::{
    error::{Error, Result},
    footprint::Footprint,
    session::ObjectOrigin,
    state::{ObjectName, SameObject, SettingRole},
    values::{is_blank, members},
};

/// Outputs that no two objects share, and that never change while one is looked at.
const UNIQUE: [&str; 5] = ["arn", "self_link", "uid", "unique_id", "uuid"];

/// If `old` is the suspect's object, rids it of what only the old resource wanted, and returns true.
pub(crate) async fn take_over_if_own(suspect: &mut Suspect, deletion: &Deletion, old: &Snapshot) -> Result<bool> {
    let own = suspect
        .before
        .clone()
        .filter(|own| suspect.could_be_same && has_same_name(own, old));
    let Some(own) = own else { return Ok(false) };
    suspect.cx.register_secrets(&old.value);
    let footprint = Footprint::of(suspect.cx.ty.for_footprint(), &own.value, &own.identity);
    let has_assigned_id = footprint.has_assigned_id();
    let is_proven = has_assigned_id || is_proven(&own, old);

    // Two accounts or servers may each have an object of this name.
    let is_found = suspect.prior.notes.is_found();
    // One that has replaced the old under other settings was not found with them.
    let is_successor = suspect.live.origin == ObjectOrigin::Created && suspect.live.urn == deletion.urn;
    // A create may adopt what is there, so even what this run has made may hold old data.
    let is_expendable = is_successor || (suspect.live.origin == ObjectOrigin::Created && footprint.holds_no_data());
    match distance(suspect, deletion, &own.value, &old.value) {
        None | Some(SettingRole::Behaviour) => {}
        Some(SettingRole::Credential | SettingRole::Scope) if is_proven => {}
        Some(SettingRole::Credential) if !is_expendable => return Err(undecided()),
        Some(SettingRole::Scope | SettingRole::Server) if is_found => return Err(undecided()),
        Some(_) => return Ok(false),
    }

    let is_same_type = deletion.type_name == suspect.cx.ty.name();
    if suspect.live.inputs.is_none() || !is_same_type {
        return Ok(is_proven || inputs_agree(suspect, &own.value, &old.value));
    }
    let Some(prior) = upgraded(suspect, old, &own).await else {
        return Ok(is_proven);
    };
    let plan = suspect.plan_from(Some(&prior)).await?;
    // Whatever tells one object from another cannot be changed in place.
    if plan.action == Action::Replace {
        // What this run has only just made can be made again at no loss, and so can a permission.
        let is_empty = suspect.live.origin == ObjectOrigin::Created || (footprint.holds_no_data() && !is_proven);
        let can_be_remade = is_empty && !has_assigned_id;
        return Ok(!can_be_remade && (is_proven || !differs_for_certain(&plan, &prior)));
    }
    if has_leftovers(&plan, &prior, &own) {
        suspect.apply(plan).await?;
    }
    Ok(true)
}

/// How far apart the two objects' providers may be. A setting that both objects override does not count.
fn distance(suspect: &Suspect, deletion: &Deletion, own: &Value, old: &Value) -> Option<SettingRole> {
    let is_overridden = |name: &str| !is_blank(own.get(name)) && own.get(name) == old.get(name);
    let differences = deletion.settings.differences(suspect.cx.session.setting_hashes());
    let deciding = differences
        .into_iter()
        .filter(|(name, role)| *role != SettingRole::Scope || !is_overridden(name));
    deciding.map(|(_, role)| role).max()
}

/// The old object under this process's release, unless that is the older of the two.
async fn upgraded(suspect: &Suspect, old: &Snapshot, own: &Object) -> Option<Object> {
    let stored = Stored::new(RawState::Json(old.value.clone()), old.version, own.private.clone());
    let mut object = suspect.cx.ty.resource.upgrade(stored, &mut Vec::new()).await.ok()?;
    object.identity = own.identity.clone();
    Some(object)
}

/// Whether two reads agree in each string input that both have. An import leaves out what it cannot read.
fn inputs_agree(suspect: &Suspect, own: &Value, old: &Value) -> bool {
    let inputs = suspect
        .cx
        .ty
        .shape
        .fields()
        .iter()
        .filter(|field| field.is_string_input());
    inputs
        .map(|field| [own.get(&field.name), old.get(&field.name)])
        .all(|[a, b]| !conflict(a, b))
}

/// Whether the two go by one identity or ID, and nothing that the remote system gave them tells them apart.
fn has_same_name(own: &Object, old: &Snapshot) -> bool {
    let is_same = match ObjectName::of(&own.value, &own.identity).compare(&ObjectName::of(&old.value, &old.identity)) {
        SameObject::Yes => true,
        SameObject::No => false,
        // A type with no ID at all is found by its inputs, which the footprints have compared.
        SameObject::Unknown => own.value.get("id").is_null() && old.value.get("id").is_null(),
    };
    let differs = |name: &&str| conflict(output(&own.value, name), output(&old.value, name));
    is_same && !UNIQUE.iter().chain(&["region"]).any(differs)
}

/// Whether two objects of one name show that they are in one place too.
fn is_proven(own: &Object, old: &Snapshot) -> bool {
    // An identity may hold less than it takes, but one that has the account is meant to be unique.
    let has_account = !is_blank(own.identity.get("account_id")) && own.identity == old.identity;
    let has_unique = |name: &&str| {
        let unique = output(&own.value, name);
        !is_blank(unique) && unique == output(&old.value, name) && !is_partial_arn(unique)
    };
    has_account || UNIQUE.iter().any(has_unique)
}

/// An attribute of the object or, as Kubernetes has it, of its `metadata`.
fn output<'a>(object: &'a Value, name: &str) -> &'a Value {
    let metadata = object.get("metadata").elements().first();
    metadata
        .map(|metadata| metadata.get(name))
        .filter(|value| !value.is_null())
        .unwrap_or(object.get(name))
}

/// A provider that was told not to ask for the account leaves it out of the ARNs that it makes up.
fn is_partial_arn(value: &Value) -> bool {
    let Value::String(text) = value else { return false };
    matches!(text.split(':').collect::<Vec<_>>()[..], ["arn", _, _, region, "", ..] if !region.is_empty())
}

fn conflict(a: &Value, b: &Value) -> bool {
    !is_blank(a) && !is_blank(b) && a != b
}

/// Whether a replacing plan is about values that both sides have. Some inputs matter only to a create, and are unread.
fn differs_for_certain(plan: &Plan, prior: &Object) -> bool {
    let conflicts = |path: &[Step]| {
        prior
            .value
            .at(path)
            .zip(plan.planned.at(path))
            .is_some_and(|(a, b)| conflict(a, b))
    };
    plan.replace_paths
        .iter()
        .any(|path| plan.planned.at(path) != Some(&Value::Unknown) && conflicts(path))
}

/// Whether the object still has something of the old resource's. A create has overwritten single values, but may have
/// added to a list, and a read may show only the items that it was asked about.
fn has_leftovers(plan: &Plan, old: &Object, own: &Object) -> bool {
    let is_left = |(name, planned): (&str, &Value)| {
        let is_collection = matches!(
            old.value.get(name).inner(),
            Value::List(_) | Value::Set(_) | Value::Object(_)
        );
        let differs = |from: &Object| planned.is_wholly_known() && planned != from.value.get(name);
        differs(old) && (is_collection || differs(own))
    };
    plan.action == Action::Update && members(&plan.planned).any(is_left)
}

fn undecided() -> Error {
    Error::new(
        "the two look alike, and their providers' settings differ in a way that may or may not lead to another \
         account or server. If they are one object, take the old resource out of the state with `pulumi state delete`. If they \
         are two, delete it with `pulumi destroy --target`",
    )
}
