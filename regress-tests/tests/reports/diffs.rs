//! Diffs of sets, empty blocks, unknowns and ignored paths.

use serde_json::{Value, json};

use crate::LIFE;
use crate::go_bridge::*;
use crate::support::*;

pub fn cases() -> Vec<Case> {
    vec![
        web_acl(),
        endpoint(),
        service(),
        allow_list(),
        network(),
        subnet(),
        zones(),
    ]
}

fn web_acl() -> Case {
    let marker = json!({"nesting": "list", "max_items": 1});
    let action = json!({"nesting": "list", "max_items": 1, "blocks": {"none": marker, "count": marker}});
    let rule =
        json!({"nesting": "set", "attributes": {"priority": "required int"}, "blocks": {"override_action": action}});
    Case::new("web_acl", SDKV2, json!({"blocks": {"rule": rule}}))
        .inputs(json!({"rules": [{"priority": 1, "overrideAction": {"none": {}}}, {"priority": 2}]}))
}

/// `{}` is one empty block and absence is none, in config and in state, so such rules show no diff.
#[test]
fn aws_1423() {
    on_go_bridge([web_acl()], Verdict::Passes);
    let name = "sdkv2_web_acl";
    let rules = json!([
        {"priority": number(1), "override_action": [{"none": [{}], "count": []}]},
        {"priority": number(2), "override_action": []},
    ]);
    assert_eq!(sorted(&LIFE.created.apply(name)["config"]["rule"]), sorted(&rules));
    assert_eq!(sorted(&LIFE.settled.plan(name)["prior"]["rule"]), sorted(&rules));
    LIFE.assert_settles(name);
}

fn endpoint() -> Case {
    let attributes =
        json!({"subnet_id": "required string", "ip": "optional computed string", "ip_id": "computed string"});
    let block = json!({"nesting": "set", "hash_by": ["subnet_id"], "attributes": attributes});
    Case::new("endpoint", BOTH, json!({"blocks": {"ip_address": block}}))
        .inputs(json!({"ipAddresses": [{"subnetId": "b"}, {"subnetId": "a"}]}))
}

/// Set items whose other members the provider fills are matched with the items that the user wrote.
#[test]
fn aws_2352() {
    on_go_bridge([endpoint()], Verdict::Passes);
    for name in &both("endpoint") {
        let first = &LIFE.created.outputs(name)["ipAddresses"][0];
        assert!(first["ip"].as_str().unwrap().starts_with("ip-"), "{first}");
        // Outputs in the order of the inputs are Causeway's own promise.
        if is_causeway() {
            assert_eq!(first["subnetId"], "b");
        }
        LIFE.assert_settles(name);
    }
}

fn service() -> Case {
    let source = json!({"nesting": "list", "attributes": {"secret": "required string"}});
    let attributes = json!({"name": "required string", "value": "optional string"});
    let env = json!({"nesting": "set", "attributes": attributes, "blocks": {"value_source": source}});
    let envs = json!([{"name": "Z", "value": "plain"}, {"name": "A", "valueSources": [{"secret": "key"}]}]);
    Case::new(
        "service",
        BOTH,
        json!({"attributes": {"image": "required string"}, "blocks": {"env": env}}),
    )
    .inputs(json!({"image": "v1", "envs": envs}))
    .drift(|live| {
        live["env"]
            .as_array_mut()
            .unwrap()
            .sort_by_key(|env| env["name"].to_string())
    })
    .inputs(json!({"image": "v2", "envs": envs}))
}

/// A set that Read returns in another order is no drift, and no item gains another's fields.
#[test]
fn gcp_3657() {
    on_go_bridge(
        [service()],
        Verdict::Fails {
            fault: "a refresh pairs set items by position, and mixes their fields in the inputs",
            evidence: r#"{"name": String("A"), "value": String("")}"#,
        },
    );
    for name in &both("service") {
        LIFE.refreshed.assert_op(name, "same");
        assert_eq!(LIFE.refreshed.inputs(name), LIFE.created.inputs(name));
        assert_updates(&LIFE.proposed, name, &[("image", "update")]);
        for side in ["config", "prior", "planned"] {
            let envs = sorted(&LIFE.changed.apply(name)[side]["env"]);
            // SDKv2 blurs null and the empty string.
            let fields = |env: &Value| json!([env["name"], env["value"].as_str().unwrap_or(""), env["value_source"]]);
            let expected = json!([["A", "", [{"secret": "key"}]], ["Z", "plain", []]]);
            assert_eq!(envs.iter().map(fields).collect::<Value>(), expected, "{name} {side}");
        }
    }
}

fn allow_list() -> Case {
    Case::new(
        "allow_list",
        SDKV2,
        json!({"attributes": {"addresses": "required ignore_case set:string"}}),
    )
    .inputs(json!({"addresses": ["a", "b", "c"]}))
    .inputs(json!({"addresses": ["a", "x", "c"]}))
}

/// Provider code that reads the raw plan finds one, on create as on update.
#[test]
fn bridge_1020() {
    on_go_bridge([allow_list()], Verdict::Passes);
    let name = "sdkv2_allow_list";
    LIFE.planned.assert_op(name, "create");
    assert_eq!(
        sorted(&LIFE.planned.plan(name)["proposed"]["addresses"]),
        ["a", "b", "c"]
    );
    assert_updates(&LIFE.proposed, name, &[("addresses[1]", "update")]);
}

fn network() -> Case {
    let attributes = json!({
        "number": {"type": "int", "computed": true, "value": 7},
        "zones": "computed list:string",
        "routes": {"type": ["list", ["object", {"hop": "string"}]], "computed": true},
    });
    Case::new("network", BOTH, json!({"attributes": attributes}))
}

fn subnet() -> Case {
    let block = |nesting| json!({"nesting": nesting, "attributes": {"hop": "optional string"}});
    let resource = json!({
        "attributes": {
            "network_id": "required int",
            "zones": "optional list:string",
            "peers": "optional set:string",
            "gateway": "computed string",
        },
        "blocks": {"route": block("list"), "fallback": block("set")},
    });
    Case::new("subnet", BOTH, resource).inputs(json!({
        "networkId": "${SDK_network.number}",
        "zones": "${SDK_network.zones}",
        "peers": ["fixed", "${SDK_network.id}"],
        "routes": "${SDK_network.routes}",
        "fallbacks": [{"hop": "${SDK_network.id}"}],
    }))
}

/// A preview takes an unknown number, list, block and set item, and gives unknowns back.
#[test]
fn hcloud_175() {
    on_go_bridge([network(), subnet()], Verdict::Passes);
    for name in &both("subnet") {
        LIFE.planned.assert_op(name, "create");
        let config = &LIFE.planned.plan(name)["config"];
        for attribute in ["network_id", "zones", "route"] {
            assert_eq!(config[attribute], unknown(), "{name}.{attribute}");
        }
        assert_eq!(sorted(&config["peers"]), [json!("fixed"), unknown()]);
        assert_eq!(config["fallback"], json!([{"hop": unknown()}]));
        let outputs = &LIFE.planned.step(name).outputs;
        assert!(
            is_unknown(&outputs["networkId"]) && is_unknown(&outputs["gateway"]),
            "{outputs}"
        );
        assert_eq!(LIFE.created.object(name)["network_id"], 7);
    }
}

fn zones() -> Case {
    Case::new("zones", BOTH, json!({"attributes": {"zones": "required list:string"}}))
        .inputs(json!({"zones": ["a"]}))
        .inputs(json!({"zones": ["a", "z"]}))
        .options(json!({"ignoreChanges": ["zones[1]"]}))
}

/// Ignoring an index that the prior list does not have leaves the new item as it is.
#[test]
fn bridge_3560() {
    on_go_bridge([zones()], Verdict::Passes);
    for name in &both("zones") {
        assert_eq!(LIFE.changed.object(name)["zones"], json!(["a", "z"]));
    }
}
