//! Core's rules for a provider that refuses, or that breaks its promises.

use std::sync::LazyLock;

use serde_json::json;

use crate::support::*;

/// An `up` of each case's second step, in which all fail that are going to.
static UP: LazyLock<Scene> = LazyLock::new(|| {
    let mut cases = vec![bad_plan(), bad_create(), bad_update(), colliding()];
    cases.extend(guarded());
    let project = Project::new(cases);
    project.up();
    project.step(1);
    project.failing_up()
});

fn disk(name: &str) -> Case {
    let boot_disk = json!({"nesting": "list", "attributes": {"size_gb": "required int"}});
    Case::new(name, BOTH, json!({"blocks": {"boot_disk": boot_disk}}))
}

fn bad_plan() -> Case {
    disk("bad_plan")
        .fault(json!({"on": "plan", "override": {"boot_disk.size_gb": 99}}))
        .absent()
        .inputs(json!({"bootDisks": [{"sizeGb": 1}]}))
}

#[test]
fn an_invalid_plan_is_reported_with_its_path_and_not_applied() {
    let name = "framework_bad_plan";
    assert_one_says(
        &UP.said(name, "error"),
        &["invalid plan", "bootDisks[0].sizeGb", "bug in the provider"],
    );
    UP.assert_gone(name);
}

fn bad_create() -> Case {
    disk("bad_create")
        .fault(json!({"on": "create", "override": {"boot_disk.size_gb": 99}}))
        .absent()
        .inputs(json!({"bootDisks": [{"sizeGb": 1}]}))
}

fn bad_update() -> Case {
    disk("bad_update")
        .fault(json!({"on": "update", "override": {"boot_disk.size_gb": 99}}))
        .inputs(json!({"bootDisks": [{"sizeGb": 1}]}))
        .inputs(json!({"bootDisks": [{"sizeGb": 2}]}))
}

#[test]
fn an_inconsistent_result_is_reported_with_its_path_and_saved() {
    for name in ["framework_bad_create", "framework_bad_update"] {
        let facts = ["inconsistent result", "bootDisks[0].sizeGb", "bug in the provider"];
        assert_one_says(&UP.said(name, "error"), &facts);
        assert_eq!(UP.object(name)["id"], UP.id(name));
        assert_eq!(UP.outputs(name)["bootDisks"], json!([{"sizeGb": 99}]));
    }
}

#[test]
fn the_legacy_sdk_is_excused() {
    for name in ["sdkv2_bad_plan", "sdkv2_bad_create", "sdkv2_bad_update"] {
        assert_eq!(UP.said(name, "error"), [""; 0]);
        assert_eq!(UP.outputs(name)["bootDisks"], json!([{"sizeGb": 99}]), "{name}");
    }
}

fn colliding() -> Case {
    let attributes = json!({"key": "required force_new string", "zone": "required force_new string"});
    Case::new("colliding", BOTH, json!({"id_from": "key", "attributes": attributes}))
        .inputs(json!({"key": "web", "zone": "east"}))
        .inputs(json!({"key": "web", "zone": "west"}))
        .options(json!({"deleteBeforeReplace": false}))
}

#[test]
fn a_replacement_that_cannot_be_created_suggests_deleting_first() {
    for name in &both("colliding") {
        assert_one_says(&UP.said(name, "error"), &["already exists", "deleteBeforeReplace"]);
        assert_eq!(UP.object(name)["zone"], "east");
        assert_eq!(UP.outputs(name)["zone"], "east");
    }
}

fn guarded() -> [Case; 2] {
    let resource = json!({"attributes": {"deletion_guard": "optional bool"}});
    [
        Case::new("guarded", FRAMEWORK, resource.clone())
            .fault(json!({"on": "plan_destroy", "error": "turn the guard off first", "path": "deletion_guard"}))
            .inputs(json!({"deletionGuard": true}))
            .absent(),
        Case::new("refused", BOTH, resource)
            .fault(json!({"on": "create", "error": "no quota"}))
            .absent()
            .inputs(json!({})),
    ]
}

#[test]
fn a_destroy_plan_can_refuse() {
    let name = "framework_guarded";
    assert_one_says(&UP.said(name, "error"), &["turn the guard off first", "deletionGuard"]);
    assert_eq!(UP.actions(name), [""; 0]);
    assert_eq!(UP.object(name)["id"], UP.id(name));
}

#[test]
fn a_first_create_that_is_refused_stores_nothing_and_suggests_nothing() {
    for name in &both("refused") {
        let errors = UP.said(name, "error");
        assert_one_says(&errors, &["no quota"]);
        assert!(!errors.concat().contains("deleteBeforeReplace"), "{errors:?}");
        UP.assert_gone(name);
    }
}
