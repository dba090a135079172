//! State reaches the provider's upgrader as the release that wrote it would have stored it.

use std::sync::LazyLock;

use regress_tests::State;
use serde_json::json;

use crate::support::*;

struct Run {
    created: Scene,
    /// A preview on the first release, after the edits by hand.
    reloaded: Scene,
    upgraded: Scene,
    settled: Scene,
    before_downgrade: State,
    /// An `up` on the first release again.
    downgraded: Scene,
    after_downgrade: State,
}

static RUN: LazyLock<Run> = LazyLock::new(|| {
    let project = Project::new(vec![reshaped(), limited(), unversioned(), edited()]);
    let created = project.up();
    let mut state = created.state.clone();
    for (unversioned, edited) in both("unversioned").iter().zip(&both("edited")) {
        state.resource_mut(unversioned)["outputs"]
            .as_object_mut()
            .unwrap()
            .remove("__meta")
            .unwrap();
        state.resource_mut(edited)["outputs"]["serialNo"] = json!(7);
    }
    project.import(&state);
    let reloaded = project.preview();
    project.release(1, &[]);
    project.step(1);
    let (upgraded, settled, before_downgrade) = (project.up(), project.preview(), project.export_with_secrets());
    project.release(0, &[]);
    project.step(0);
    let (downgraded, after_downgrade) = (project.try_run("up --skip-preview"), project.export_with_secrets());
    Run {
        created,
        reloaded,
        upgraded,
        settled,
        before_downgrade,
        downgraded,
        after_downgrade,
    }
});

fn reshaped() -> Case {
    let old = json!({
        "attributes": {
            "host_name": "required force_new string",
            "port": "required string",
            "legacy_mode": "optional bool",
            "never_set": "optional string",
            "labels": "optional map:string",
        },
        "blocks": {
            "health_check": {"nesting": "list", "attributes": {"wait_time": "required string"}},
            "unused": {"nesting": "set", "attributes": {"key": "optional string"}},
        },
    });
    let new = json!({
        "version": 1,
        "upgraders": {"0": [
            {"op": "rename", "path": "host_name", "to": "address"},
            {"op": "to_number", "path": "port"},
            {"op": "to_number", "path": "health_check.wait_time"},
            {"op": "rename", "path": "health_check.wait_time", "to": "wait_seconds"},
        ]},
        "attributes": {
            "address": "required force_new string",
            "port": "required int",
            "labels": "optional map:string",
            "comment": "optional string",
        },
        "blocks": {"health_check": {"nesting": "list", "attributes": {"wait_seconds": "required int"}}},
    });
    let labels = json!({"costCentre": "7", "snake_key": "x"});
    Case::new("reshaped", BOTH, old)
        .inputs(json!({
            "hostName": "db", "port": "80", "legacyMode": true, "labels": labels, "healthChecks": [{"waitTime": "5"}],
        }))
        .release(new)
        .inputs(json!({
            "address": "db", "port": 80, "comment": "new", "labels": labels, "healthChecks": [{"waitSeconds": 5}],
        }))
}

#[test]
fn the_upgrader_gets_renamed_removed_and_retyped_attributes_as_they_were() {
    for name in &both("reshaped") {
        let old = json!({
            "id": RUN.created.id(name),
            "host_name": "db",
            "port": "80",
            "legacy_mode": true,
            "never_set": null,
            "labels": {"costCentre": "7", "snake_key": "x"},
            "health_check": [{"wait_time": "5"}],
            "unused": [],
        });
        assert_eq!(RUN.upgraded.upgraded_from(name), (0, old));
        RUN.upgraded.assert_op(name, "update");
        RUN.upgraded.assert_diff(name, &[("comment", "add")]);
    }
}

#[test]
fn the_upgrader_is_called_even_at_the_same_version() {
    for name in &both("reshaped") {
        assert_eq!(RUN.reloaded.upgraded_from(name).0, 0);
        let (version, state) = RUN.settled.upgraded_from(name);
        assert_eq!((version, &state["port"], state.get("host_name")), (1, &json!(80), None));
    }
    RUN.settled.assert_no_changes();
}

fn limited() -> Case {
    let resource = |version, gains, loses| {
        let block = |limit| json!({"nesting": "list", "max_items": limit, "attributes": {"key": "required string"}});
        json!({"version": version, "blocks": {"gain": block(gains), "loss": block(loses), "spare": block(loses)}})
    };
    Case::new("limited", SDKV2, resource(0, 0, 1))
        .inputs(json!({"gains": [{"key": "a"}], "loss": {"key": "b"}}))
        .release(resource(1, 1, 0))
        .inputs(json!({"gain": {"key": "a"}, "losses": [{"key": "b"}]}))
}

#[test]
fn a_block_that_gains_or_loses_its_limit_of_one_is_still_a_list() {
    let name = "sdkv2_limited";
    let old = json!({"id": RUN.created.id(name), "gain": [{"key": "a"}], "loss": [{"key": "b"}], "spare": []});
    assert_eq!(RUN.upgraded.upgraded_from(name), (0, old));
    assert_eq!(RUN.upgraded.actions(name), [""; 0]);
    assert_eq!(RUN.upgraded.outputs(name)["gain"], json!({"key": "a"}));
}

fn unversioned() -> Case {
    Case::new(
        "unversioned",
        BOTH,
        json!({"version": 2, "attributes": {"label": "optional string"}}),
    )
    .inputs(json!({"label": "a"}))
}

#[test]
fn a_missing_version_is_zero() {
    for name in &both("unversioned") {
        assert_eq!(
            RUN.reloaded.upgraded_from(name),
            (0, json!({"id": RUN.created.id(name), "label": "a"}))
        );
    }
}

fn edited() -> Case {
    let serial = json!({"type": "int", "computed": true, "value": i64::MAX});
    Case::new("edited", BOTH, json!({"attributes": {"serial_no": serial}}))
}

#[test]
fn an_edit_by_hand_wins_over_the_kept_digits() {
    for name in &both("edited") {
        assert_eq!(RUN.reloaded.upgraded_from(name).1["serial_no"], 7);
    }
}

#[test]
fn a_downgrade_is_refused_and_changes_nothing() {
    assert!(!RUN.downgraded.status.success(), "{}", RUN.downgraded);
    assert_one_says(
        &RUN.downgraded.messages("error"),
        &["newer release", "version 1", "version 0"],
    );
    for name in &both("reshaped") {
        assert!(RUN.downgraded.calls(name, "UpgradeResourceState").is_empty());
        assert_eq!(RUN.after_downgrade.resource(name), RUN.before_downgrade.resource(name));
    }
}
