//! Programs and SDKs carry over from the Go bridge, because the package schema is the same.

use std::collections::BTreeMap;

use regress_tests::{Bridge, Fixture, Stack};
use serde_json::{Value, json};

use crate::support::*;

const PUBLISHED: [(&str, &str); 5] =
    [("random", "3.9.0"), ("tls", "4.3.0"), ("time", "0.14.0"), ("local", "2.9.0"), ("archive", "2.8.0")];

#[test]
fn the_package_schema_is_the_go_bridges() {
    let [ours, theirs] = [Bridge::Causeway, Bridge::Go].map(|bridge| {
        let (stack, mut facts) = (Stack::on(bridge), BTreeMap::new());
        stack.put_fixture("1.0.0", &rich_spec());
        collect(&stack.package_schema(&[Fixture::SOURCE, "1.0.0"]), "fixture", &mut facts);
        for (name, version) in PUBLISHED {
            stack.put_published(name, version);
            collect(&stack.package_schema(&[&format!("hashicorp/{name}"), version]), name, &mut facts);
        }
        facts
    });
    assert_eq!(theirs["random resources random:index/password:Password properties result secret"], true);
    let places = ours.keys().chain(theirs.keys().filter(|place| !ours.contains_key(*place)));
    let show = |fact: Option<&Value>| fact.map_or("nothing".into(), Value::to_string);
    let differences: Vec<_> = places
        .filter(|place| ours.get(*place) != theirs.get(*place))
        .map(|place| format!("{place}: {} here, {} there", show(ours.get(place)), show(theirs.get(place))))
        .collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

/// Lists the names, types and flags in a package schema by their place in it.
fn collect(schema: &Value, package: &str, facts: &mut BTreeMap<String, Value>) {
    for section in ["name", "version", "config", "provider", "resources", "functions", "types"] {
        walk(&schema[section], format!("{package} {section}"), facts);
    }
}

fn walk(value: &Value, place: String, facts: &mut BTreeMap<String, Value>) {
    match value {
        Value::Object(members) => {
            // `type` means nothing beside a reference, or on the object that holds properties.
            let is_holder = value["type"] == "object" && !members.contains_key("additionalProperties");
            let has_type = is_holder || members.contains_key("$ref") || members.contains_key("properties");
            let is_noise = |key: &str| matches!(key, "description" | "deprecationMessage") || key == "type" && has_type;
            // A property of such a name is an object, and stays.
            for (key, member) in members.iter().filter(|(key, member)| !(member.is_string() && is_noise(key))) {
                walk(member, format!("{place} {key}"), facts);
            }
        }
        Value::Array(_) => drop(facts.insert(place, sorted(value).into())),
        _ => drop(facts.insert(place, value.clone())),
    }
}

/// Every nesting mode and kind of type, and names that are inflected, reserved or taken.
fn rich_spec() -> Value {
    let members = json!({
        "port": "required int",
        "note": "optional string",
        "state": "computed string",
        "key": "optional sensitive string",
    });
    let block =
        |nesting, min, max| json!({"nesting": nesting, "min_items": min, "max_items": max, "attributes": members});
    let nested = |nesting| json!({"optional": true, "nested": {"nesting": nesting, "attributes": members}});
    let rich = json!({
        "attributes": {
            "name": "required string",
            "description": "optional deprecated string",
            "enabled": "optional computed bool",
            "anything": "optional dynamic",
            "password_wo": "optional write_only string",
            "policy": "optional list:string",
            "address": "computed set:string",
            "index": "optional list:number",
            "status": "optional list:string",
            "tag": "optional list:string",
            "tags": "optional map:string",
            "ipv6_cidr_block": "optional set:string",
            "matrix": {"type": ["list", ["list", "number"]], "optional": true},
            "owner": {"type": ["object", {"first_name": "string", "alias": ["list", "string"]}], "optional": true},
            "history": {"type": ["list", ["object", {"changed_at": "string"}]], "computed": true},
            "single_attr": nested("single"),
            "list_attr": nested("list"),
            "set_attr": nested("set"),
            "map_attr": nested("map"),
        },
        "blocks": {
            "single_block": block("single", 0, 0),
            "list_block": block("list", 0, 0),
            "required_entry": block("set", 1, 0),
            "map_block": block("map", 0, 0),
            "only_list": block("list", 0, 1),
            "only_set": block("set", 1, 1),
            "outer_class": {"nesting": "list", "blocks": {"inner_proxy": block("list", 0, 0)}},
        },
    });
    let plain = json!({"attributes": {"id": "computed string", "label": "optional string"}});
    let mut timed = rich.clone();
    timed["timeouts"] = json!(["create", "delete"]);
    let spec = json!({
        "provider": {
            "attributes": {
                "region": "required string",
                "api_token": "optional sensitive string",
                "retry_code": "optional list:int",
            },
            "blocks": {"assume_role": block("list", 0, 1), "endpoint": block("set", 0, 0)},
        },
        "resources": {
            "SDK_foo_bar": plain,
            "SDK_foobar": plain,
            "SDK_provider": plain,
            "SDK_3d_model": plain,
            "SDK_reserved": {
                "attributes": {"id": "optional computed string", "urn": "computed string", "pulumi": "optional string"},
            },
            "SDK_numbered": {"attributes": {"id": "computed number", "numbered_id": "optional string"}},
        },
        "data_sources": {"SDK_rich": rich, "SDK_plain": plain},
    });
    let mut spec = Case::new("rich", &["raw6"], timed).spec(spec).spec_for("raw6", 0);
    // A data source cannot have a write-only attribute.
    spec["data_sources"]["raw6_rich"]["attributes"].as_object_mut().unwrap().remove("password_wo");
    spec
}
