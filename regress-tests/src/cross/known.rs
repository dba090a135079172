//! Every way in which a provider may tell Causeway from OpenTofu. Nothing else is excused anywhere.
//! `docs/differences.md` gives the reason for each, under the same name.

use serde_json::{Value, json};

use super::StoredObject;
use super::case::{Case, Phase};
use super::requests::{APPLY, PLAN, READ, UPGRADE, VALIDATE, rpc, spelt_out};

/// One case's requests from each client in one phase, for the known differences to edit.
pub(super) struct Sides<'a> {
    pub case: &'a Case,
    pub sdk: &'a str,
    pub phase: Phase,
    pub step: usize,
    /// What OpenTofu's state held when this phase began.
    pub tofu_state: Option<&'a StoredObject>,
    /// What it held when Pulumi last stored the resource, and so what Pulumi's must stand for.
    pub pulumi_state: Option<&'a StoredObject>,
    /// The request with which OpenTofu has upgraded the identity since then.
    pub unstored_identity_upgrade: Option<Value>,
    /// What OpenTofu planned.
    pub action: &'a str,
    /// What `pulumi preview` planned.
    pub preview_action: &'a str,
    /// What `pulumi up` did.
    pub up_action: &'a str,
    /// Whether the engine began a replacement with its create.
    pub is_created_first: bool,
    pub tofu: Vec<Value>,
    pub pulumi: Vec<Value>,
    /// The two now rightly hold different objects, so later phases are not compared.
    pub parted: bool,
}

/// A known difference.
pub(super) struct Difference {
    pub name: &'static str,
    /// Edits it out of the requests.
    pub allow: fn(&mut Sides),
    /// A written case that must disagree without `allow`, when it runs on `sdk`.
    pub example: &'static str,
    pub sdk: &'static str,
}

/// In the order applied.
pub(super) const DIFFERENCES: &[Difference] = &[
    Difference {
        name: "core-version",
        allow: core_version,
        example: "identity_through_update_and_replacement",
        sdk: "framework",
    },
    Difference {
        name: "offers-deferral",
        allow: offers_deferral,
        example: "replace_on_attribute",
        sdk: "framework",
    },
    Difference {
        name: "successor-identity",
        allow: successor_identity,
        example: "identity_through_update_and_replacement",
        sdk: "framework",
    },
    Difference {
        name: "creates-first",
        allow: creates_first,
        example: "replace_on_attribute",
        sdk: "framework",
    },
    Difference {
        name: "upgrade-not-stored",
        allow: upgrade_not_stored,
        example: "unstored_state_skips_a_version",
        sdk: "framework",
    },
    Difference {
        name: "no-program",
        allow: no_program,
        example: "refresh_finds_nothing",
        sdk: "framework",
    },
    Difference {
        name: "refresh-plans",
        allow: refresh_plans,
        example: "drift_is_reverted",
        sdk: "framework",
    },
    Difference {
        name: "up-decides-again",
        allow: up_decides_again,
        example: "unknown_replacement_proves_needless",
        sdk: "framework",
    },
    Difference {
        name: "separate-halves",
        allow: separate_halves,
        example: "private_bytes_in_replacement",
        sdk: "framework",
    },
    Difference {
        name: "old-release-deletes",
        allow: old_release_deletes,
        example: "upgrade_with_replacement",
        sdk: "framework",
    },
    Difference {
        name: "guarded-delete",
        allow: guarded_delete,
        example: "id_is_absent",
        sdk: "framework",
    },
    Difference {
        name: "engine-ignores-first",
        allow: engine_ignores_first,
        example: "ignore_attribute",
        sdk: "framework",
    },
    Difference {
        name: "store-only-updates",
        allow: store_only_updates,
        example: "rename_raised_same_inputs",
        sdk: "framework",
    },
];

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

/// Causeway always offers to defer, Terraform only when it applies, and OpenTofu never.
fn offers_deferral(sides: &mut Sides) {
    withdraw_deferral(&mut sides.tofu);
    withdraw_deferral(&mut sides.pulumi);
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

/// OpenTofu stores an upgraded state at once. Pulumi goes on loading what it last stored.
fn upgrade_not_stored(sides: &mut Sides) {
    sides.tofu.extend(sides.unstored_identity_upgrade.take());
    let load = if sides.pulumi_state == sides.tofu_state {
        sides.tofu.iter().find(|request| request["rpc"] == UPGRADE).cloned()
    } else {
        pulumi_load(sides, sides.step)
    };
    let Some(load) = load else { return };
    // Even the load in OpenTofu's apply is of the upgraded state, which its plan has saved.
    for request in sides.tofu.iter_mut().filter(|request| request["rpc"] == UPGRADE) {
        *request = load.clone();
    }
}

/// The request with which OpenTofu would have the release of `step` load what Pulumi last stored.
fn pulumi_load(sides: &Sides, step: usize) -> Option<Value> {
    let (case, stored) = (sides.case, sides.pulumi_state?);
    let mut state = stored.attributes.clone();
    // An upgrader sees the old state whole. At an equal version there is none, and core drops what the release lacks.
    if stored.version == case.version(step) {
        case.shape(sides.sdk, step).drop_undeclared(&mut state);
    }
    Some(json!({"rpc": UPGRADE, "type": case.type_name(), "version": stored.version, "raw_state": spelt_out(state)}))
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
        sides.pulumi.retain(|request| match rpc(request) {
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
    match (sides.action, sides.up_action) {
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
                sides.preview_action = sides.action;
            }
        }
        _ => return,
    }
    sides.up_action = sides.action;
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
    if sides.action == "replace" && !sides.parted && sides.case.changes_schema(sides.step) {
        let old_load = pulumi_load(sides, sides.step - 1);
        sides.tofu.extend(old_load);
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
    read_for_new_id(sides);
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
    let only_stores = match (sides.action, sides.up_action) {
        ("same", "update") => {
            (before != now && now.to_string().contains("$secret")) || sides.case.changes_schema(sides.step)
        }
        ("update", "same") => sides.case.changes_schema(sides.step),
        _ => false,
    };
    if only_stores && sides.preview_action == sides.up_action && !sides.tofu.iter().any(|r| r["rpc"] == APPLY) {
        sides.action = sides.up_action;
    }
}

/// The engine takes no new ID from such an update, so the next run begins by reading the object.
fn read_for_new_id(sides: &mut Sides) {
    let follows_new_id = match sides.phase {
        Phase::Deploy => sides.step > 0 && sides.case.rewrites_id(sides.step - 1),
        Phase::Destroy => sides.case.rewrites_id(sides.step),
        Phase::Refresh => false,
    };
    if follows_new_id {
        let prior = sides.tofu.iter().find_map(|request| request.get("prior"));
        sides
            .pulumi
            .retain(|request| request["rpc"] != READ || request.get("current") != prior);
    }
}

/// Where the engine creates a replacement first, its two applies come in the other order.
fn creates_first(sides: &mut Sides) {
    let position = |action: &str| sides.tofu.iter().position(|request| request["action"] == action);
    if let (true, Some(delete), Some(create)) = (sides.is_created_first, position("delete"), position("create")) {
        sides.tofu.swap(delete, create);
    }
}

/// With no ID to tell them apart, both objects of a replacement are looked at before the old one is deleted.
fn guarded_delete(sides: &mut Sides) {
    if sides.is_created_first && !sides.case.has_id(sides.step) {
        let is_look = |request: &Value| [UPGRADE, READ].iter().any(|rpc| request["rpc"] == *rpc);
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
    for Difference { name, .. } in DIFFERENCES {
        assert!(
            manual.contains(&format!("| `{name}` |")),
            "docs/differences.md does not list {name}"
        );
    }
}

/// The run of that case then checks that it needs the difference.
#[test]
fn each_has_a_written_example() {
    let cases = super::written();
    for Difference { name, example, sdk, .. } in DIFFERENCES {
        let is_example = |case: &Case| case.name == *example && case.sdks.iter().any(|each| each == sdk);
        assert!(cases.iter().any(is_example), "{name} needs the case {example} on {sdk}");
    }
}
