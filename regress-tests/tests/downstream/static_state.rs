//! A stack that a static provider on the Go bridge deployed, taken over by a plugin on Causeway.

use fs_err as fs;
use regress_tests::{Stack, tools};
use serde_json::{Value, json};

use crate::support::is_secret;
use crate::{copy, install_named};

/// What `tools/hosts/static` says in Go.
const MANIFEST: &str = r#"
provider.binary = "terraform-provider-static"

[resources.static_net_wall]
module = "net"
name = "Firewall"
attributes.max_size.name = "limit"
attributes.serial.exact = true
attributes.zone.flatten = true
"#;

/// The provider's calls since the last time, by action and the object's name in the program.
fn take_calls(stack: &Stack) -> Vec<(String, Value)> {
    let log = stack.folder("fixture").join("static.jsonl");
    let calls = fs::read_to_string(&log).unwrap();
    fs::write(log, "").unwrap();
    let call = |line| {
        let call: Value = serde_json::from_str(line).unwrap();
        let (name, _) = call["state"]["name"].as_str().unwrap().split_once('-').unwrap();
        (format!("{} {name}", call["action"].as_str().unwrap()), call)
    };
    let mut calls: Vec<_> = calls.lines().map(call).collect();
    calls.sort_by(|a, b| a.0.cmp(&b.0));
    calls
}

fn take_over(with_deltas: bool) {
    let stack = Stack::new();
    let folder = stack.folder("pulumi-home/plugins/resource-static-v1.0.0");
    copy(&tools::static_provider(), &folder.join("pulumi-resource-static"));
    let program = |limit| {
        let wall =
            |properties, options| json!({"type": "static:net:Firewall", "properties": properties, "options": options});
        let full = json!({
            "limit": limit,
            "password": "hunter2",
            "tags": {"cost_center": "a", "camelCase": "b"},
            "zone": "north",
            "logging": {"logLevel": "debug"},
            "rules": [{"fromPort": 80}, {"fromPort": 53, "protocol": "udp"}],
        });
        let timed = json!({"customTimeouts": {"delete": "3m"}});
        json!({"resources": {"full": wall(full, json!({})), "bare": wall(json!({}), json!({})), "timed": wall(json!({}), timed), "plain": {"type": "static:Plain"}}})
    };
    stack.program(program(5));
    stack.up();
    let mut state = stack.export();
    let (inputs, outputs) = (&state.resource("full")["inputs"], &state.resource("full")["outputs"]);
    assert_eq!(inputs["__defaults"], json!(["minSize", "name", "owner"]));
    assert!(
        outputs["__meta"].as_str().unwrap().starts_with(r#"{"e2bfb730-"#),
        "{outputs}"
    );
    assert_eq!(
        (outputs.get("backup"), &outputs["serial"]),
        (Some(&Value::Null), &json!("4711"))
    );
    // The Go bridge's older releases wrote no delta.
    for name in state.names() {
        state.resource_mut(&name)["outputs"]
            .as_object_mut()
            .unwrap()
            .remove("__pulumi_raw_state_delta")
            .unwrap();
    }
    if !with_deltas {
        stack.import(&state);
    }
    take_calls(&stack);
    stack.deploy(&["preview", "--refresh"]).success();
    let reads = take_calls(&stack);

    fs::rename(
        folder.join("pulumi-resource-static"),
        folder.join("terraform-provider-static"),
    )
    .unwrap();
    install_named(&stack, "static", MANIFEST);
    let switched = stack.up();
    switched.assert_no_changes();
    assert!(
        switched
            .messages("warning")
            .iter()
            .all(|warning| !warning.contains("resource '")),
        "{}",
        switched.text()
    );
    stack.deploy(&["preview", "--refresh"]).success();
    assert_eq!(take_calls(&stack), reads);

    stack.program(program(6));
    let updated = stack.up();
    updated.assert_changes(&[("full", "update")]);
    assert_eq!(Vec::from_iter(updated.step("full").diff.keys()), ["limit"]);
    let mut expected = reads[1].1["state"].clone();
    expected["max_size"] = "6".into();
    assert_eq!(take_calls(&stack)[0].1["state"], expected);
    let after = stack.stored();
    assert_eq!(after.resource("full")["id"], state.resource("full")["id"]);
    assert!(is_secret(&after.resource("full")["outputs"]["password"]));

    stack.refresh();
    stack.preview().assert_no_changes();
    assert_eq!(stack.stored().resource("bare")["id"], state.resource("bare")["id"]);
    take_calls(&stack);
    stack.destroy();
    let deletes: Vec<_> = take_calls(&stack)
        .into_iter()
        .map(|(what, call)| json!([what, call["delete_minutes"]]))
        .collect();
    assert_eq!(
        json!(deletes),
        json!([["delete bare", 10], ["delete full", 10], ["delete timed", 3]])
    );
}

#[test]
#[ignore = "builds a provider on the Go bridge"]
fn the_provider_gets_what_the_static_bridge_would_have_sent() {
    take_over(true);
}

#[test]
#[ignore = "builds a provider on the Go bridge"]
fn so_it_does_from_state_without_deltas() {
    take_over(false);
}
