//! `upgrade-check` against what `up` then does.

use regress_tests::{Deployment, Stack};
use serde_json::{Value, json};

use crate::stack_with;

/// The JSON of a check that must end with `status`.
#[track_caller]
fn forecast(stack: &Stack, source: &str, version: &str, status: i32) -> Vec<Value> {
    let checked = stack.causeway(&["upgrade-check", source, version, "--json"]);
    assert_eq!(checked.status.code(), Some(status), "{checked}");
    serde_json::from_str::<Value>(&checked.stdout).unwrap()["resources"]
        .as_array()
        .unwrap()
        .clone()
}

/// Asserts that each resource had the step that was foretold, on the same paths.
#[track_caller]
fn assert_came_true(forecasts: &[Value], up: &Deployment) {
    for forecast in forecasts {
        let step = up.step(forecast["name"].as_str().unwrap());
        let paths: Vec<_> = step.diff.keys().collect();
        assert_eq!(
            (&forecast["outcome"], &forecast["changes"]),
            (&json!(step.op), &json!(paths)),
            "{}",
            **up
        );
    }
}

fn release(is_new: bool) -> Value {
    let string = json!({"type": "string", "optional": true});
    let plain = json!({"attributes": {"note": string}});
    let rule = |most: u32| json!({"nesting": "list", "max_items": most, "attributes": {"note": string}});
    let old = json!({
        "fixture_same": plain, "fixture_default": plain, "fixture_forced": plain, "fixture_refused": plain,
        "fixture_removed": plain,
        "fixture_changed": {
            "attributes": {"ttl": string, "port": string, "legacy": string, "arn": {"type": "string", "computed": true}},
            "blocks": {"rule": rule(1)},
        },
    });
    let with = |tier: Value| json!({"attributes": {"note": string, "tier": tier}});
    let new = json!({
        "fixture_same": plain,
        "fixture_default": with(json!({"type": "string", "optional": true, "default": "standard"})),
        "fixture_forced": with(json!({"type": "string", "optional": true, "default": "standard", "force_new": true})),
        "fixture_refused": {"version": 1, "upgraders": {"0": [{"op": "require", "path": "zone"}]}, "attributes": {"note": string}},
        "fixture_changed": {
            "version": 1,
            "upgraders": {"0": [
                {"op": "to_number", "path": "ttl"}, {"op": "rename", "path": "ttl", "to": "ttl_seconds"},
                {"op": "to_number", "path": "port"},
            ]},
            "attributes": {"ttl_seconds": {"type": "int", "optional": true}, "port": {"type": "int", "optional": true}},
            "blocks": {"rule": rule(0)},
        },
    });
    if is_new { new } else { old }
}

#[test]
#[ignore = "slow"]
fn a_check_foretells_each_outcome_and_changes_nothing() {
    let stack = stack_with("sdkv2", release(false));
    let resource = |ty: &str, note: Value| json!({"type": format!("fixture:{ty}"), "properties": {"note": note}});
    let mut program = json!({"resources": {
        "same": resource("Same", json!("a")),
        "default": resource("Default", json!("b")),
        "ignored": resource("Default", json!("c")),
        "listed": resource("Default", json!("g")),
        "forced": resource("Forced", json!("d")),
        "follower": resource("Same", json!("${forced.note}-e")),
        "refused": resource("Refused", json!({"fn::secret": "hush"})),
        "removed": resource("Removed", json!("f")),
        "changed": {
            "type": "fixture:Changed",
            "properties": {"ttl": "300", "port": "80", "legacy": "x", "rule": {"note": "y"}},
        },
    }});
    program["resources"]["ignored"]["options"] = json!({"ignoreChanges": ["tier"]});
    program["resources"]["listed"]["options"] = json!({"replaceOnChanges": ["tier"]});
    stack.program(program.clone());
    stack.up();
    let (before, cloud) = (stack.stored(), stack.fixture().cloud());
    assert!(
        forecast(&stack, "causeway/fixture", "1.0.0", 0)
            .iter()
            .all(|it| it["outcome"] == "same")
    );
    stack.put_published("random", "3.9.0");
    stack
        .causeway(&["upgrade-check", "hashicorp/random", "3.9.0"])
        .fails_with("has no resource of hashicorp/random");

    let new = json!({"sdk": "sdkv2", "resources": release(true)});
    let binary = stack.put_fixture("2.0.0", &new);
    let (failing, working): (Vec<_>, Vec<_>) = forecast(&stack, "causeway/fixture", "~> 2.0", 4)
        .into_iter()
        .partition(|it| it["outcome"] == "fail");
    let named = |all: &[Value], name: &str| all.iter().find(|it| it["name"] == name).unwrap().clone();
    let properties = json!([
        {"property": "arn", "input": false, "change": "gone"},
        {"property": "legacy", "input": true, "change": "gone"},
        {"property": "port", "input": true, "change": "retyped", "from": "a string", "to": "a number"},
        {"property": "rule", "input": true, "change": "renamed", "to": "rules"},
        {"property": "ttl", "input": true, "change": "renamed", "to": "ttlSeconds"},
    ]);
    assert_eq!(named(&failing, "changed")["properties"], properties);
    assert_eq!(named(&working, "follower")["follows"], json!(["forced"]));
    let outcomes = ["same", "ignored", "default", "forced"].map(|name| named(&working, name)["outcome"].clone());
    assert_eq!(outcomes, ["same", "same", "update", "replace"]);
    let table = stack.causeway(&["upgrade-check", binary.to_str().unwrap()]);
    let words = table.text().split_whitespace().collect::<Vec<_>>().join(" ");
    for row in [
        "forced fixture:index/forced:Forced replace tier",
        "refused fixture:index/refused:Refused fail upgrading zone from version 0",
        "removed fixture:index/removed:Removed fail the package fixture 2.0.0 has no",
        "fixture:index/changed:Changed ttl input of 1 resource renamed to ttlSeconds",
        "With fixture 2.0.0: 3 the same, 1 to update, 2 to replace, 3 failing.",
    ] {
        assert!(words.contains(row) && !words.contains("hush"), "no {row:?} in {table}");
    }
    assert_eq!((stack.stored(), stack.fixture().cloud()), (before, cloud));

    // The YAML host itself refuses the other two, before any provider is asked.
    stack.add_fixture("2.0.0", &new, &[]);
    let mut remove = |name| {
        program["resources"]
            .as_object_mut()
            .unwrap()
            .remove(name)
            .map(|_| program.clone())
    };
    remove("changed");
    stack.program(remove("removed").unwrap());
    stack
        .deploy(&["preview"])
        .fails_with(named(&failing, "refused")["error"].as_str().unwrap());
    stack.program(remove("refused").unwrap());
    assert_came_true(&working, &stack.up());
}

#[test]
fn a_check_follows_the_engines_own_marks() {
    let stack = stack_with("sdkv2", release(false));
    let plain = json!({"type": "fixture:Same"});
    let protected = json!({"type": "fixture:Same", "options": {"protect": true}});
    stack.program(json!({"resources": {"tainted": plain, "unfinished": plain, "protected": protected}}));
    stack.up();
    let mut state = stack.stored();
    state.resource_mut("tainted")["taint"] = json!(true);
    state.resource_mut("unfinished")["initErrors"] = json!(["timed out"]);
    stack.import(&state);
    let forecasts = forecast(&stack, "causeway/fixture", "1.0.0", 4);
    let up = stack.up();
    up.assert_changes(&[("tainted", "replace"), ("unfinished", "update")]);
    assert_eq!(forecasts.len(), 3);
    assert_came_true(&forecasts, &up);

    let mut state = stack.stored();
    state.resource_mut("protected")["taint"] = json!(true);
    stack.import(&state);
    let forecasts = forecast(&stack, "causeway/fixture", "1.0.0", 4);
    let failing: Vec<_> = forecasts
        .iter()
        .filter(|it| it["outcome"] == "fail")
        .map(|it| &it["name"])
        .collect();
    assert_eq!(failing, ["protected"]);
    stack.try_up().fails_with("marked for protection");
}
