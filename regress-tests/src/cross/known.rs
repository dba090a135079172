//! Every way in which a provider may tell Causeway from OpenTofu. Nothing else is excused anywhere.
//! `docs/differences.md` gives the reason for each, under the same name.

use serde_json::Value;

use super::case::{Case, Phase};

/// One case's requests from each client in one phase, for the known differences to edit.
pub(super) struct Sides<'a> {
    pub case: &'a Case,
    pub phase: Phase,
    pub step: usize,
    /// The request with which OpenTofu loaded what the last apply or refresh wrote.
    pub load: &'a mut Option<Value>,
    /// The request with which it upgraded the identity in that.
    pub identity_load: &'a mut Option<Value>,
    /// What OpenTofu planned.
    pub action: String,
    /// What `pulumi preview` planned.
    pub preview_action: String,
    /// What `pulumi up` did.
    pub up_action: String,
    pub tofu: Vec<Value>,
    pub pulumi: Vec<Value>,
    /// The two now rightly hold different objects, so later phases are not compared.
    pub parted: bool,
}

type Allowance = fn(&mut Sides);

/// In the order applied.
pub(super) const DIFFERENCES: &[(&str, Allowance)] = &[
    ("core-version", core_version),
    ("no-deferral", no_deferral),
    ("successor-identity", successor_identity),
    ("creates-first", creates_first),
    ("guarded-delete", guarded_delete),
    ("upgrade-not-stored", upgrade_not_stored),
    ("no-program", no_program),
    ("refresh-plans", refresh_plans),
    ("up-decides-again", up_decides_again),
    ("separate-halves", separate_halves),
    ("old-release-deletes", old_release_deletes),
    ("engine-ignores-first", engine_ignores_first),
    ("store-only-updates", store_only_updates),
];

const UPGRADE: &str = "UpgradeResourceState";
const VALIDATE: &str = "ValidateResourceConfig";
const PLAN: &str = "PlanResourceChange";
const APPLY: &str = "ApplyResourceChange";

/// Causeway need not claim the very version of OpenTofu that the tests run, so long as it claims a 1.x.
fn core_version(sides: &mut Sides) {
    for request in sides.tofu.iter_mut().chain(&mut sides.pulumi) {
        if request["terraform_version"]
            .as_str()
            .is_some_and(|version| version.starts_with("1."))
        {
            request["terraform_version"] = "1.x".into();
        }
    }
}

/// Terraform, which runs the cases with identities, offers to defer when it applies a saved plan.
fn no_deferral(sides: &mut Sides) {
    if sides.case.has_identity() {
        withdraw_deferral(&mut sides.tofu);
    }
}

pub(super) fn withdraw_deferral(requests: &mut [Value]) {
    let lists = requests
        .iter_mut()
        .filter_map(|request| request.get_mut("capabilities")?.as_array_mut());
    lists.for_each(|capabilities| capabilities.retain(|capability| capability != "deferral_allowed"));
}

/// Terraform first plans a replacement's new object with the old one's identity, and before the apply with none.
fn successor_identity(sides: &mut Sides) {
    for request in sides
        .tofu
        .iter_mut()
        .filter(|request| request["rpc"] == PLAN && request["prior"].is_null())
    {
        request.as_object_mut().unwrap().remove("identity");
    }
}

/// OpenTofu stores an upgraded state at once. Pulumi goes on loading what the last apply or refresh wrote, so all
/// its loads must equal OpenTofu's present load, or the last one that they did equal.
fn upgrade_not_stored(sides: &mut Sides) {
    match sides
        .tofu
        .iter()
        .find(|request| request["rpc"] == "UpgradeResourceIdentity")
    {
        Some(present) => *sides.identity_load = Some(present.clone()),
        None => sides.tofu.extend(sides.identity_load.clone()),
    }
    let is_load = |request: &&mut Value| request["rpc"] == UPGRADE;
    let Some(present) = sides.tofu.iter_mut().find(is_load).map(|request| request.clone()) else {
        return;
    };
    let is_held = sides.load.is_some();
    sides.load.take_if(|_| sides.pulumi.contains(&present));
    let mut load = sides.load.get_or_insert(present).clone();
    // Each load at an equal version drops what that release lacks, and with two releases these are not the same.
    if is_held && (1..=sides.step).filter(|step| sides.case.changes_schema(*step)).count() > 1 {
        // The first round leaves `load` with the keys that all have, and the second leaves each request so.
        for _ in 0..2 {
            for request in sides.pulumi.iter_mut().filter(is_load) {
                keep_common_keys(&mut load["raw_state"], &mut request["raw_state"]);
            }
        }
    }
    sides.tofu.retain(|request| request["rpc"] != UPGRADE);
    sides.tofu.push(load);
}

fn keep_common_keys(a: &mut Value, b: &mut Value) {
    match (a, b) {
        (Value::Object(a), Value::Object(b)) => {
            b.retain(|key, _| a.contains_key(key));
            a.retain(|key, member| b.get_mut(key).map(|other| keep_common_keys(member, other)).is_some());
        }
        (Value::Array(a), Value::Array(b)) => a.iter_mut().zip(b).for_each(|(a, b)| keep_common_keys(a, b)),
        _ => {}
    }
}

/// Pulumi refreshes and destroys without the program, so it has no config to validate.
fn no_program(sides: &mut Sides) {
    if sides.phase != Phase::Deploy {
        sides.tofu.retain(|request| request["rpc"] != VALIDATE);
    }
}

/// After a read, the engine asks for a diff of the new state against the old inputs, in order to show drift.
fn refresh_plans(sides: &mut Sides) {
    if sides.phase == Phase::Refresh {
        let upgrade = sides.tofu.iter().find(|request| request["rpc"] == UPGRADE);
        sides.pulumi.retain(|request| match request["rpc"].as_str().unwrap() {
            PLAN => false,
            UPGRADE => Some(request) == upgrade,
            _ => true,
        });
    }
}

/// OpenTofu keeps to the action that it planned with unknowns. `pulumi up` plans again with their values.
fn up_decides_again(sides: &mut Sides) {
    if sides.phase != Phase::Deploy || !sides.case.has_unknowns(sides.step) {
        return;
    }
    let has_unknowns = |request: &Value| request["config"].to_string().contains("$unknown");
    // See `store_only_updates`.
    let may_only_store =
        sides.action == "same" && sides.preview_action == "update" && sides.case.changes_schema(sides.step);
    match (sides.action.as_str(), sides.up_action.as_str()) {
        // OpenTofu too finds nothing to apply; the requests show whether it did.
        ("update", "same") => {}
        // Only Pulumi asks whether the known config still replaces the prior object.
        ("replace", "replace") => sides
            .pulumi
            .retain(|request| !is_update_plan(request) || has_unknowns(request)),
        // The legacy SDK sees no change in an optional and computed collection that is unknown.
        ("same", "update" | "replace") if sides.preview_action != "same" && !may_only_store => return,
        ("replace", "update" | "same") | ("same", "update" | "replace") => {
            sides.tofu.retain(has_unknowns);
            sides.pulumi.retain(has_unknowns);
            sides.parted = true;
            if may_only_store {
                sides.preview_action = sides.action.clone();
            }
        }
        _ => return,
    }
    sides.up_action = sides.action.clone();
}

/// The engine asks for a replacement's halves as an ordinary create and an ordinary delete. So no private bytes pass
/// from the replacing plan to either, and the delete is planned like any other, which gives it an identity.
fn separate_halves(sides: &mut Sides) {
    if sides.action != "replace" {
        return;
    }
    sides
        .pulumi
        .retain(|request| !(request["rpc"] == PLAN && request["config"].is_null()));
    for request in sides.tofu.iter_mut().chain(&mut sides.pulumi) {
        if request["rpc"] == PLAN && request["prior"].is_null() || request["action"] == "delete" {
            request["private"] = Value::Null;
        }
        if request["action"] == "delete" {
            request.as_object_mut().unwrap().remove("identity");
        }
    }
}

/// The engine has an object deleted by the release that last managed it, which sees it in the old schema.
fn old_release_deletes(sides: &mut Sides) {
    if sides.action == "replace" && sides.case.changes_schema(sides.step) {
        sides
            .pulumi
            .retain(|request| request["rpc"] != UPGRADE || sides.tofu.contains(request));
        for request in sides.tofu.iter_mut().chain(&mut sides.pulumi) {
            if request["rpc"] == APPLY && request["action"] == "delete" {
                request["prior"] = request["prior"]["id"].take();
            }
        }
    }
}

/// The engine puts the old inputs back at ignored paths before we see the config. Only the create of a replacement
/// gets the program's own, and OpenTofu too plans an update without them.
fn engine_ignores_first(sides: &mut Sides) {
    for path in &sides.case.ignore_changes {
        let attribute = path.split('.').next().unwrap();
        for request in sides.tofu.iter_mut().chain(&mut sides.pulumi) {
            if request["rpc"] == VALIDATE || request["action"] == "update" {
                request["config"][attribute] = Value::Null;
            } else if sides.action == "replace" && request["rpc"] == PLAN && request["prior"].is_null() {
                request["config"][attribute] = Value::Null;
                request["proposed"][attribute] = Value::Null;
            }
        }
    }
}

/// Each client has its own marks of secrecy, and changes them in state by an update that applies nothing. Pulumi also
/// needs one to store the outputs of a new release.
fn store_only_updates(sides: &mut Sides) {
    if sides.phase != Phase::Deploy || sides.step == 0 {
        return;
    }
    // The engine takes no new ID from such an update, so it reads the object in the next run.
    if sides.case.rewrites_id(sides.step - 1) {
        let plan = sides.tofu.iter().find(|request| request["rpc"] == PLAN);
        let prior = plan.map(|plan| &plan["prior"]);
        let reads_prior = |request: &Value| request["rpc"] == "ReadResource" && Some(&request["current"]) == prior;
        sides.pulumi.retain(|request| !reads_prior(request));
    }
    let [before, now] = [sides.step - 1, sides.step].map(|step| sides.case.config(step));
    let only_stores = match (sides.action.as_str(), sides.up_action.as_str()) {
        ("same", "update") => {
            (before != now && now.to_string().contains("$secret")) || sides.case.changes_schema(sides.step)
        }
        ("update", "same") => sides.case.changes_schema(sides.step),
        _ => false,
    };
    if only_stores && sides.preview_action == sides.up_action && !sides.tofu.iter().any(|r| r["rpc"] == APPLY) {
        sides.action = sides.up_action.clone();
    }
}

/// The old object still exists when its replacement is made, so the fixture gives a twin another ID.
fn creates_first(sides: &mut Sides) {
    let loads_twin = |request: &Value| request["raw_state"]["id"].as_str().is_some_and(|id| id.ends_with("-2"));
    if sides.pulumi.iter().any(loads_twin) && !sides.tofu.iter().any(loads_twin) {
        sides.tofu.clear();
        sides.pulumi.clear();
        sides.parted = true;
    }
}

/// With no ID to tell them apart, both objects of a replacement are looked at before the old one is deleted.
fn guarded_delete(sides: &mut Sides) {
    let lacks_id = |request: &Value| request["rpc"] == UPGRADE && request["raw_state"].get("id").is_none();
    if sides.phase == Phase::Deploy && sides.up_action == "replace" && sides.tofu.iter().any(lacks_id) {
        let is_look = |request: &Value| [UPGRADE, "ReadResource"].iter().any(|rpc| request["rpc"] == *rpc);
        sides
            .pulumi
            .retain(|request| !is_look(request) || sides.tofu.contains(request));
    }
}

fn is_update_plan(request: &Value) -> bool {
    request["rpc"] == PLAN && !request["prior"].is_null() && !request["config"].is_null()
}

#[test]
fn the_manual_gives_a_reason_for_each() {
    let manual = include_str!("../../../docs/differences.md");
    for (name, _) in DIFFERENCES {
        assert!(
            manual.contains(&format!("| `{name}` |")),
            "docs/differences.md does not list {name}"
        );
    }
}
