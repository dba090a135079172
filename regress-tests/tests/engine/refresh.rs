//! Drift, found by `pulumi refresh` or by a package that reads before it plans.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::*;

struct Run {
    created: Scene,
    /// A preview after the drift.
    unaware: Scene,
    refreshed: Scene,
    repaired: Scene,
    /// A preview after the same drift again, with `--refresh-first`.
    aware: Scene,
    repaired_again: Scene,
}

static RUN: LazyLock<Run> = LazyLock::new(|| {
    let project = Project::new(vec![
        cluster("quiet"),
        cluster("vanished"),
        cluster("drifted").drift(|live| (live["node_count"], live["tags"]["team"]) = (json!(9), json!("dev"))),
        cluster("shuffled").drift(|live| {
            ["zones", "rule"]
                .iter()
                .for_each(|set| live[set].as_array_mut().unwrap().reverse());
        }),
        cluster("aged").drift(|live| live["health"] = json!("degraded")),
    ]);
    let drift = || {
        project.drift();
        both("vanished")
            .iter()
            .for_each(|name| project.fixture().remove(&project.key(name)));
    };
    let created = project.up();
    drift();
    let (unaware, refreshed, repaired) = (project.preview(), project.refresh(), project.up());
    project.release(0, &["--refresh-first"]);
    drift();
    Run {
        created,
        unaware,
        refreshed,
        repaired,
        aware: project.preview(),
        repaired_again: project.up(),
    }
});

fn cluster(name: &str) -> Case {
    let resource = json!({
        "attributes": {
            "node_count": "required int",
            "tier": {"type": "string", "optional": true, "default": "basic"},
            "region": "optional computed use_state_for_unknown string",
            "health": "computed string",
            "password": "optional sensitive unread string",
            "unset": "optional list:string",
            "empty": "optional map:string",
            "tags": "optional map:string",
            "zones": "optional set:string",
        },
        "blocks": {"rule": {"nesting": "set", "attributes": {"port": "required int"}}},
    });
    Case::new(name, BOTH, resource).inputs(json!({
        "nodeCount": 3,
        "password": "hush",
        "empty": {},
        "tags": {"team": "ops", "site": "x"},
        "zones": ["c", "a", "b"],
        "rules": [{"port": 443}, {"port": 22}, {"port": 80}],
    }))
}

#[test]
fn a_refresh_shows_nothing_where_nothing_drifted() {
    for name in both("quiet").iter().chain(&both("shuffled")) {
        RUN.refreshed.assert_op(name, "same");
        for set in ["zones", "rules"] {
            assert_eq!(
                RUN.refreshed.outputs(name)[set],
                RUN.created.outputs(name)[set],
                "{name}"
            );
        }
        RUN.repaired.assert_op(name, "same");
    }
}

#[test]
fn a_refresh_shows_real_drift_and_the_next_up_undoes_it() {
    for name in &both("drifted") {
        RUN.refreshed
            .assert_diff(name, &[("nodeCount", "update"), ("tags.team", "update")]);
        assert_eq!(RUN.refreshed.outputs(name)["nodeCount"], 9);
        assert_eq!(RUN.refreshed.inputs(name)["nodeCount"], 3);
        RUN.repaired
            .assert_diff(name, &[("nodeCount", "update"), ("tags.team", "update")]);
        assert_eq!(RUN.repaired.object(name)["node_count"], 3);
    }
}

#[test]
fn a_computed_attribute_that_moved_is_stored_and_calls_for_no_update() {
    for name in &both("aged") {
        assert_eq!(RUN.refreshed.outputs(name)["health"], "degraded");
        RUN.repaired.assert_op(name, "same");
    }
}

#[test]
fn an_object_that_is_gone_is_dropped_and_made_again() {
    for name in &both("vanished") {
        RUN.refreshed.assert_gone(name);
        RUN.repaired.assert_op(name, "create");
    }
}

#[test]
fn a_plan_reads_nothing_by_default() {
    RUN.unaware.assert_no_changes();
    assert!(RUN.unaware.log.iter().all(|call| call["rpc"] != "ReadResource"));
}

#[test]
fn refresh_first_finds_drift_with_no_refresh() {
    for name in &both("drifted") {
        RUN.aware.assert_op(name, "update");
        assert_eq!(
            RUN.aware.step(name).diff.keys().collect::<Vec<_>>(),
            ["nodeCount", "tags.team"]
        );
        assert_eq!(RUN.repaired_again.apply(name)["prior"]["node_count"], number(9));
        assert_eq!(RUN.repaired_again.object(name)["node_count"], 3);
    }
    for name in both("quiet").iter().chain(&both("shuffled")) {
        assert_ne!(RUN.aware.call(name, "ReadResource")["current"], Value::Null);
        RUN.aware.assert_op(name, "same");
    }
}

#[test]
fn refresh_first_makes_an_object_that_is_gone_again() {
    for name in &both("vanished") {
        assert_ne!(RUN.aware.op(name), "same");
        assert_eq!(RUN.repaired_again.object(name)["id"], RUN.repaired_again.id(name));
    }
}
