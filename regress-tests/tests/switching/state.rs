//! Stacks that go from the Go bridge to Causeway and back.

use regress_tests::plugin::Plugin;
use regress_tests::tools::GO_BRIDGE_VERSION;
use regress_tests::{Bridge, Deployment, Diagnostic, Stack, exact};
use serde_json::{Value, json};

use crate::support::*;

const DELTA: &str = "__pulumi_raw_state_delta";

fn stand_in(stack: &Stack) {
    stack.causeway(&["install", "--stand-in", GO_BRIDGE_VERSION]).success();
}

fn undo(stack: &Stack) {
    stack
        .causeway(&["install", "--stand-in", GO_BRIDGE_VERSION, "--undo"])
        .success();
}

/// Adds a release with the one type `SDK_server`. The fixture has one address, so minor versions tell SDKs apart.
fn add(stack: &Stack, sdk: &'static str, major: usize, resource: Value) {
    let version = format!(
        "{major}.{}.0",
        ["sdkv2", "framework", "raw6"].iter().position(|it| *it == sdk).unwrap()
    );
    let spec = Case::new("server", &[], resource).spec_for(sdk, 0);
    stack.add_fixture(&version, &spec, &["--provider-name", sdk]);
}

/// Secrets, sets, one-item blocks that are filled and empty, attributes left null, and a name to generate.
fn server(sdk: &str) -> Value {
    let rule = json!({"port": "required int", "note": "optional string", "key": "optional sensitive string"});
    let block = |nesting, max| json!({"nesting": nesting, "max_items": max, "attributes": rule});
    let mut server = json!({
        "version": 1,
        "attributes": {
            "name": "required force_new string",
            "size": "required int",
            "password": "optional sensitive force_new string",
            "token": "computed sensitive use_state_for_unknown string",
            "motto": "optional string",
            "zone": "optional force_new set:string",
            "tags": "optional map:string",
            "ipv4_address": "optional list:string",
            "unset": "optional string",
            "unset_list": "optional list:string",
        },
        "blocks": {
            "rule": block("set", 0),
            "disk": block("list", 1),
            "backup": block("set", 1),
            "no_disk": block("list", 1),
            "no_rule": block("set", 0),
            "outer": {"nesting": "set", "attributes": {"label": "required string"}, "blocks": {"inner": block("list", 0)}},
        },
    });
    if sdk == "sdkv2" {
        server["attributes"]["token"] = json!("computed sensitive string");
    } else {
        server["private"] = json!({"create": "made", "update": "made"});
        for name in ["anything", "alike", "scalar", "nothing"] {
            server["attributes"][name] = json!("optional force_new dynamic");
        }
        let ty = json!(["object", {"ids": ["list", "string"], "gap": "string"}]);
        let report = json!({"type": ty, "value": {"ids": ["a"], "gap": null}});
        server["attributes"]["report"] =
            json!({"type": "dynamic", "computed": true, "value": report, "use_state_for_unknown": true});
        let labels = json!({"type": "string", "value": null});
        server["attributes"]["labels"] =
            json!({"type": ["map", "string"], "computed": true, "value": labels, "use_state_for_unknown": true});
        server["attributes"]["owner"] = json!({"optional": true, "nested": {"nesting": "single", "attributes": rule}});
        server["attributes"]["by_host"] = json!({"optional": true, "nested": {"nesting": "map", "attributes": rule}});
    }
    server
}

fn inputs(sdk: &str, size: usize) -> Value {
    let mut inputs = json!({
        "size": size,
        "password": "hunter2",
        "motto": {"fn::secret": "swordfish"},
        "zones": ["c", "a", "b"],
        "tags": {"Cost_Center": "1", "camelCase": ""},
        "ipv4Addresses": [],
        "rules": [{"port": 443, "key": "open sesame"}, {"port": 22, "note": "ssh"}],
        "outers": [{"label": "empty"}],
        "disk": {"port": 1},
        "backup": {"port": 2, "note": "nightly"},
    });
    if sdk != "sdkv2" {
        inputs["anything"] = json!({"snake_key": [1, "two", {"camelKey": true}], "value": 1.5, "type": "t"});
        inputs["alike"] = json!({"hosts": ["a", "b"], "none": [], "rows": [{"cells": [1]}, {"cells": [2, 3]}]});
        inputs["scalar"] = json!("7");
        inputs["owner"] = json!({"port": 3});
        inputs["byHost"] = json!({"my_host": {"port": 4}});
    }
    if sdk == "framework" {
        // It has no limit on blocks.
        for (one, many) in [("disk", "disks"), ("backup", "backups")] {
            inputs[many] = json!([inputs.as_object_mut().unwrap().remove(one)]);
        }
    }
    inputs
}

fn program(stack: &Stack, sdks: &[&str], inputs: impl Fn(&str) -> Value) {
    let resource = |sdk: &&str| {
        (
            sdk.to_string(),
            json!({"type": format!("{sdk}:Server"), "properties": inputs(sdk)}),
        )
    };
    stack.program(json!({"resources": sdks.iter().map(resource).collect::<Value>()}));
}

/// What a type's last plan had for its prior state and private bytes.
fn prior(calls: &[Value], sdk: &str) -> [Value; 2] {
    let is_plan = |call: &&Value| call["rpc"] == "PlanResourceChange" && call["type"] == format!("{sdk}_server");
    let plan = calls.iter().rfind(is_plan).unwrap();
    let mut prior = plan["prior"].clone();
    prior["zone"] = sorted(&prior["zone"]).into();
    [prior, plan["private"].clone()]
}

#[test]
fn a_stack_goes_to_causeway_and_back_with_an_update_at_each_stop() {
    let (stack, sdks) = (Stack::on(Bridge::Go), ["sdkv2", "framework"]);
    sdks.iter().for_each(|sdk| add(&stack, sdk, 1, server(sdk)));
    program(&stack, &sdks, |sdk| inputs(sdk, 1));
    stack.up();
    let (created, objects) = (stack.stored(), stack.fixture().cloud());
    let update = |size: usize, writer: &str, other: &str| {
        program(&stack, &sdks, |sdk| inputs(sdk, size));
        let deployment = stack.up();
        deployment.assert_changes(&sdks.map(|sdk| (sdk, "update")));
        assert_no_warnings(&deployment);
        let cloud = stack.fixture().cloud();
        assert!(cloud.keys().eq(objects.keys()));
        for (object, before) in cloud.values().zip(objects.values()) {
            assert_eq!(object["size"], size);
            assert!(
                ["token", "password", "zone", "tags", "anything"]
                    .iter()
                    .all(|it| object[it] == before[it]),
                "{object}"
            );
        }
        let state = stack.stored();
        for sdk in sdks {
            let (resource, before) = (state.resource(sdk), created.resource(sdk));
            assert!(
                resource["inputs"]["name"]
                    .as_str()
                    .unwrap()
                    .starts_with(&format!("{sdk}-"))
            );
            assert_eq!(
                [&resource["id"], &resource["inputs"]["name"]],
                [&before["id"], &before["inputs"]["name"]]
            );
            assert!(
                resource["outputs"].get(writer).is_some() && resource["outputs"].get(other).is_none(),
                "{resource}"
            );
        }
        for secret in ["hunter2", "swordfish", "open sesame"] {
            assert!(!state.0.to_string().contains(secret), "{secret} is in the open");
        }
    };
    // A preview changes nothing, and shows what a bridge makes of the stored state.
    let preview = || {
        stack.fixture().take_calls();
        stack.preview().assert_no_changes();
        let calls = stack.fixture().take_calls();
        sdks.map(|sdk| prior(&calls, sdk))
    };
    update(2, DELTA, "__causeway");
    let theirs = preview();

    stand_in(&stack);
    assert_eq!(preview(), theirs);
    // The parameter that goes back is ours, too.
    add(&stack, "framework", 1, server("framework"));
    update(3, "__causeway", DELTA);
    let ours = preview();

    undo(&stack);
    // Without a delta, the Go bridge cannot tell the type of a null within a dynamic value.
    let [back, ours] = [preview(), ours].map(|mut priors| {
        priors[1][0]["report"]["$type"].take();
        priors
    });
    assert_eq!(back, ours);
    update(4, DELTA, "__causeway");
    stand_in(&stack);
    stack.refresh().assert_no_changes();
    undo(&stack);
    stack.destroy();
    assert!(stack.fixture().cloud().is_empty());
}

#[test]
fn the_go_bridges_state_reaches_an_upgrader_in_its_old_shape() {
    let (stack, sdks) = (Stack::on(Bridge::Go), ["sdkv2", "framework", "raw6"]);
    sdks.iter().for_each(|sdk| add(&stack, sdk, 1, server(sdk)));
    program(&stack, &sdks, |sdk| inputs(sdk, 1));
    stack.up();
    stack.preview();
    let theirs = sdks.map(|sdk| raw_state(&stack, sdk));

    stand_in(&stack);
    for sdk in sdks {
        // It renames a set, retypes a number, lifts the limit of a block and drops another.
        let mut next = server(sdk);
        next["version"] = json!(2);
        next["upgraders"] = json!({"1": [
            {"op": "rename", "path": "zone", "to": "region"},
            {"op": "to_string", "path": "size"},
        ]});
        next["attributes"]["region"] = next["attributes"].as_object_mut().unwrap().remove("zone").unwrap();
        next["attributes"]["size"] = json!("required string");
        next["blocks"]["disk"]["max_items"] = json!(0);
        next["blocks"].as_object_mut().unwrap().remove("backup");
        add(&stack, sdk, 2, next);
    }
    program(&stack, &sdks, |sdk| {
        let mut inputs = inputs(if sdk == "sdkv2" { sdk } else { "raw6" }, 1);
        let mut take = |key| inputs.as_object_mut().unwrap().remove(key).unwrap();
        let (zones, disk, _) = (take("zones"), take("disk"), take("backup"));
        (inputs["regions"], inputs["disks"], inputs["size"]) = (zones, json!([disk]), json!("1"));
        inputs
    });
    stack.fixture().take_calls();
    let stored_anew = stack.preview().messages("info").concat();
    assert_eq!(
        stored_anew.matches("the object itself does not change").count(),
        sdks.len(),
        "{stored_anew}"
    );
    for (sdk, mut theirs) in sdks.into_iter().zip(theirs) {
        if sdk != "sdkv2" {
            assert_eq!(theirs["nothing"].take(), json!({"type": "dynamic", "value": null}));
        }
        assert_eq!(raw_state(&stack, sdk), theirs, "{sdk}");
    }
}

/// The state of version 1 that a type was last asked to upgrade.
fn raw_state(stack: &Stack, sdk: &str) -> Value {
    let calls = stack.fixture().calls_to("UpgradeResourceState");
    let call = calls
        .iter()
        .rfind(|call| call["type"] == format!("{sdk}_server"))
        .unwrap();
    assert_eq!(call["version"], 1);
    exact::parse(call["raw_state"].as_str().unwrap())
}

#[track_caller]
fn assert_no_warnings(deployment: &Deployment) {
    let is_warning = |said: &Diagnostic| said.severity == "warning" && !said.name.is_empty();
    assert!(
        !deployment.diagnostics.iter().any(is_warning),
        "{:?}",
        deployment.diagnostics
    );
}

#[test]
fn an_edit_of_the_go_bridges_state_wins_over_its_delta() {
    let stack = Stack::on(Bridge::Go);
    add(&stack, "raw6", 1, server("raw6"));
    program(&stack, &["raw6"], |sdk| inputs(sdk, 1));
    stack.up();
    let mut state = stack.stored();
    let edits = json!({"unset": "now", "unsetLists": ["a"], "noDisk": {"port": 9}, "scalar": true, "nothing": 1});
    let outputs = state.resource_mut("raw6")["outputs"].as_object_mut().unwrap();
    outputs.extend(edits.as_object().unwrap().clone());
    outputs.retain(|key, _| !["disk", "anything"].contains(&key.as_str()));
    stack.import(&state);

    stand_in(&stack);
    stack.preview();
    let raw = raw_state(&stack, "raw6");
    let expected = json!({
        "unset": "now",
        "unset_list": ["a"],
        "no_disk": [{"port": 9}],
        "scalar": {"type": "bool", "value": true},
        "nothing": {"type": "number", "value": 1},
        "disk": [],
        "anything": null,
    });
    assert_eq!(
        expected
            .as_object()
            .unwrap()
            .keys()
            .map(|key| (key, raw[key].clone()))
            .collect::<Value>(),
        expected
    );
}

#[test]
fn a_list_that_the_provider_made_is_not_sent_back_as_config() {
    let plugin =
        Plugin::new(&Case::new("blob", &[], json!({"attributes": {"body": "optional dynamic"}})).spec_for("raw6", 0));
    let (blob, inputs) = (
        plugin.resource("fixture:index/blob:Blob", "blob"),
        json!({"body": ["a"]}),
    );
    let created = blob.create(&inputs).unwrap();
    let name = plugin.fixture().cloud().into_keys().next().unwrap();
    plugin
        .fixture()
        .drift(&name, |object| object["body"]["type"] = json!(["list", "string"]));
    let mut read = blob.read(&created).unwrap();
    read.inputs = created.inputs;
    blob.diff(&read, &inputs).unwrap();
    let plan = plugin.fixture().calls_to("PlanResourceChange").pop().unwrap();
    assert_eq!(
        ["prior", "config"].map(|side| &plan[side]["body"]["$type"][0]),
        ["list", "tuple"],
        "{plan}"
    );
}
