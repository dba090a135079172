//! Features of providers that the Go bridge lacks. `tests/features/` covers each in full.

use serde_json::json;

use crate::LIFE;
use crate::go_bridge::*;
use crate::support::*;

pub fn cases() -> Vec<Case> {
    [logins(), vec![cluster()]].concat()
}

fn logins() -> Vec<Case> {
    vec![login("new_password", 1), login("new_password_version", 2)]
}

fn login(name: &str, second_version: u32) -> Case {
    let attributes = json!({"password_wo": "optional write_only string", "password_wo_version": "optional int"});
    Case::new(name, BOTH, json!({"attributes": attributes}))
        .inputs(json!({"passwordWo": "written-first", "passwordWoVersion": 1}))
        .inputs(json!({"passwordWo": "written-second", "passwordWoVersion": second_version}))
}

/// A write-only value reaches the provider in the config alone, and only its version makes an update.
#[test]
fn bridge_3306() {
    on_go_bridge(
        logins(),
        Verdict::Fails {
            fault: "it stores the write-only value, encrypted, among the inputs",
            evidence: r#"{"passwordWo":{"4dabf18193072939515e22adb298388d""#,
        },
    );
    for (alone, versioned) in both("new_password").iter().zip(&both("new_password_version")) {
        let validation = LIFE.created.call(alone, "ValidateResourceConfig");
        assert_eq!(validation["capabilities"], json!(["write_only_attributes_allowed"]));
        assert_eq!(LIFE.created.apply(alone)["config"]["password_wo"], "written-first");
        LIFE.proposed.assert_op(alone, "same");
        LIFE.changed.assert_op(alone, "same");

        assert_updates(&LIFE.changed, versioned, &[("passwordWoVersion", "update")]);
        let update = LIFE.changed.apply(versioned);
        assert_eq!(update["config"]["password_wo"], "written-second");
        assert!(
            update["prior"]["password_wo"].is_null() && update["planned"]["password_wo"].is_null(),
            "{update}"
        );
        LIFE.assert_settles(versioned);
        for scene in [&LIFE.created, &LIFE.refreshed, &LIFE.changed] {
            assert!(
                scene.outputs(versioned)["passwordWo"].is_null(),
                "{}",
                scene.outputs(versioned)
            );
            // With no ciphertext in its place, the value is not stored in any form.
            assert!(
                !is_secret(&scene.inputs(versioned)["passwordWo"]),
                "{}",
                scene.inputs(versioned)
            );
            scene.assert_hides("written-");
        }
    }
}

fn cluster() -> Case {
    let advanced = json!({
        "attributes": {"id": "computed use_state_for_unknown string", "tier": "required force_new string"},
        "moves_from": {"SELF": [{"op": "rename", "path": "size", "to": "tier"}]},
    });
    let alias = json!({"aliases": [{"type": "SDK:index/cluster:Cluster"}]});
    Case::new(
        "cluster",
        FRAMEWORK,
        json!({"attributes": {"size": "required force_new string"}}),
    )
    .spec(json!({"resources": {"SDK_advanced_cluster": advanced}}))
    .inputs(json!({"size": "M10"}))
    .step(json!({"type": "SDK:AdvancedCluster", "properties": {"tier": "M10"}, "options": alias}))
}

/// An alias to another resource type runs the provider's state mover, and replaces nothing.
#[test]
fn bridge_3388() {
    on_go_bridge(
        [cluster()],
        Verdict::Fails {
            fault: "it never calls the state mover, and replaces the object",
            evidence: "got no MoveResourceState",
        },
    );
    let (old, new) = ("framework_cluster", "framework_advanced_cluster");
    for scene in [&LIFE.proposed, &LIFE.changed] {
        assert_eq!(scene.call(new, "MoveResourceState")["source_type"], old);
        assert_ne!(scene.op(old), "replace");
        assert_eq!([scene.actions(old), scene.actions(new)].concat(), [""; 0]);
    }
    assert_eq!(LIFE.changed.id(old), LIFE.created.id(old));
    assert_eq!(LIFE.changed.outputs(old)["tier"], "M10");
    LIFE.assert_settles(old);
    assert_eq!(LIFE.destroyed.actions(new), ["delete"]);
    LIFE.destroyed.assert_gone(old);
}
