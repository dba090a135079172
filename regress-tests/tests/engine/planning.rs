//! Core's rules for a provider that behaves: unknowns on update, ignored changes, timeouts and replacement order.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::*;

static LIFE: LazyLock<Life> = LazyLock::new(|| {
    let mut cases = vec![document(), reader(), timed(), farewell()];
    cases.extend(ignoring());
    cases.extend(replaced());
    Life::of(&Project::new(cases))
});

#[test]
fn every_update_and_replacement_has_a_reason() {
    let changes: Vec<_> = LIFE.proposed.steps.iter().filter(|step| step.op != "same").collect();
    assert!(changes.iter().any(|step| step.op == "update") && changes.iter().any(|step| step.op == "replace"));
    changes
        .iter()
        .for_each(|step| assert!(!LIFE.proposed.step(&step.name).diff.is_empty(), "{step:?}"));
}

fn document() -> Case {
    let resource = json!({"attributes": {
        "body": "required string",
        "etag": {"type": "string", "computed": true, "value": "first", "update_value": "second"},
        "shard": {"type": "string", "optional": true, "computed": true, "value": "a", "update_value": "b"},
    }});
    Case::new("document", BOTH, resource)
        .inputs(json!({"body": "draft"}))
        .inputs(json!({"body": "final"}))
}

fn reader() -> Case {
    Case::new("reader", BOTH, json!({"attributes": {"seen": "required string"}}))
        .inputs(json!({"seen": "${SDK_document.etag}"}))
}

#[test]
fn a_computed_attribute_can_become_unknown_on_update_and_be_filled() {
    for (document, reader) in both("document").iter().zip(&both("reader")) {
        let previewed = &LIFE.proposed.step(document).outputs;
        assert!(
            is_unknown(&previewed["etag"]) && is_unknown(&previewed["shard"]),
            "{previewed}"
        );
        LIFE.proposed.assert_op(reader, "update");

        let apply = LIFE.changed.apply(document);
        assert_eq!(
            (&apply["config"]["shard"], &apply["planned"]["shard"]),
            (&Value::Null, &unknown())
        );
        assert_eq!(LIFE.changed.outputs(document)["shard"], "b");
        assert_eq!(LIFE.changed.object(reader)["seen"], "second");
        LIFE.assert_settles(document);
    }
}

fn ignoring() -> [Case; 3] {
    let resource = json!({
        "attributes": {"node_count": "required int", "label": "optional string", "tags": "optional map:string"},
        "blocks": {"pool": {"nesting": "list", "attributes": {"max_size": "required int", "kind": "optional string"}}},
    });
    let pools = |size, kind| json!([{"maxSize": size, "kind": kind}, {"maxSize": size, "kind": kind}]);
    [
        Case::new("ignored", BOTH, resource.clone())
            .inputs(json!({"nodeCount": 1}))
            .inputs(json!({"nodeCount": 2}))
            .options(json!({"ignoreChanges": ["nodeCount"]})),
        Case::new("scaled", BOTH, resource.clone())
            .inputs(json!({"nodeCount": 1, "label": "old", "tags": {"owner": "us", "team": "old"}}))
            .inputs(json!({"nodeCount": 1, "label": "new", "tags": {"owner": "us", "team": "new"}}))
            .options(json!({"ignoreChanges": ["nodeCount", "tags.owner"]}))
            .drift(|live| (live["node_count"], live["tags"]["owner"]) = (json!(9), json!("them"))),
        Case::new("pooled", BOTH, resource)
            .inputs(json!({"nodeCount": 1, "pools": pools(1, "old")}))
            .inputs(json!({"nodeCount": 1, "pools": pools(2, "new")}))
            .options(json!({"ignoreChanges": ["pools[*].maxSize"]}))
            .drift(|live| live["pool"][1]["max_size"] = json!(9)),
    ]
}

#[test]
fn an_ignored_change_is_no_change() {
    for name in &both("ignored") {
        LIFE.changed.assert_op(name, "same");
        assert_eq!(LIFE.changed.object(name)["node_count"], 1);
    }
}

#[test]
fn an_update_keeps_drift_that_is_ignored() {
    for name in &both("scaled") {
        LIFE.proposed
            .assert_diff(name, &[("label", "update"), ("tags.team", "update")]);
        let object = LIFE.changed.object(name);
        assert_eq!(
            (&object["node_count"], &object["tags"]),
            (&json!(9), &json!({"owner": "them", "team": "new"}))
        );
        LIFE.assert_settles(name);
    }
    for name in &both("pooled") {
        let pools = json!([{"max_size": 1, "kind": "new"}, {"max_size": 9, "kind": "new"}]);
        assert_eq!(LIFE.changed.object(name)["pool"], pools);
        LIFE.assert_settles(name);
    }
}

fn timed() -> Case {
    let resource = json!({"timeouts": ["create", "update", "delete"], "attributes": {"size": "required int"}});
    Case::new("timed", BOTH, resource)
        .inputs(json!({"size": 1}))
        .inputs(json!({"size": 2}))
        .options(json!({"customTimeouts": {"create": "5m", "update": "6m", "delete": "7m"}}))
}

#[test]
fn custom_timeouts_reach_the_framework_in_the_timeouts_block() {
    let name = "framework_timed";
    assert_eq!(seconds(&LIFE.created.apply(name)["planned"]["timeouts"]["create"]), 300);
    assert_eq!(seconds(&LIFE.changed.apply(name)["planned"]["timeouts"]["update"]), 360);
    assert_eq!(seconds(&LIFE.destroyed.apply(name)["prior"]["timeouts"]["delete"]), 420);
}

#[test]
fn custom_timeouts_reach_sdkv2_in_its_private_bytes() {
    for (scene, action, seconds) in [
        (&LIFE.created, "create", 300),
        (&LIFE.changed, "update", 360),
        (&LIFE.destroyed, "delete", 420),
    ] {
        let private = scene.apply("sdkv2_timed")["private"].as_str().unwrap();
        assert!(
            private.contains(&format!(r#""{action}":{seconds}000000000"#)),
            "{action}: {private}"
        );
    }
}

#[test]
fn custom_timeouts_cause_no_diff() {
    for name in &both("timed") {
        LIFE.assert_settles(name);
        LIFE.refreshed.assert_op(name, "same");
        LIFE.proposed.assert_diff(name, &[("size", "update")]);
    }
}

fn farewell() -> Case {
    Case::new("farewell", BOTH, json!({"attributes": {"label": "optional string"}}))
        .fault(json!({"on": "plan_destroy", "warning": "the backups stay behind"}))
}

#[test]
fn a_destroy_is_planned_only_where_the_provider_asks() {
    assert_eq!(LIFE.destroyed.plan("framework_farewell")["config"], Value::Null);
    assert_one_says(
        &LIFE.destroyed.said("framework_farewell", "warning"),
        &["the backups stay behind"],
    );
    assert!(LIFE.destroyed.calls("sdkv2_farewell", "PlanResourceChange").is_empty());
    both("farewell")
        .iter()
        .for_each(|name| LIFE.destroyed.assert_gone(name));
}

fn replaced() -> [Case; 4] {
    let case = |name, sdks, resource| {
        Case::new(name, sdks, resource)
            .inputs(json!({"name": "web", "zone": "east"}))
            .inputs(json!({"name": "web", "zone": "west"}))
    };
    let plain = json!({"attributes": {"name": "required force_new string", "zone": "required force_new string"}});
    let keyed_by = |attribute| {
        let mut resource = plain.clone();
        resource["id_from"] = json!(attribute);
        resource["attributes"]["id"] = json!("computed known_at_plan string");
        resource
    };
    [
        case("same_name", BOTH, plain.clone()),
        case("other_id", FRAMEWORK, keyed_by("zone")),
        case("same_id", FRAMEWORK, keyed_by("name")),
        case("listed", FRAMEWORK, keyed_by("zone")).flag("--delete-first=SELF"),
    ]
}

#[test]
fn a_replacement_creates_first_where_its_id_is_made_of_what_changes() {
    let name = "framework_other_id";
    assert_eq!(LIFE.changed.actions(name), ["create", "delete"]);
    assert_eq!(LIFE.changed.apply(name)["prior"], Value::Null);
    assert_eq!(LIFE.changed.object(name)["zone"], "west");
}

#[test]
fn a_replacement_deletes_first_where_the_id_or_name_is_the_same_or_the_type_is_listed() {
    for name in [
        "sdkv2_same_name",
        "framework_same_name",
        "framework_same_id",
        "framework_listed",
    ] {
        assert_eq!(LIFE.changed.actions(name), ["delete", "create"], "{name}");
        assert_eq!(LIFE.changed.object(name)["zone"], "west");
    }
}
