//! A stack as the first release wrote it: the export and the cloud after its `up` of this project. Users have stored
//! such state, so the sample never changes.

use regress_tests::State;
use serde_json::{Value, json};

use crate::support::{BOTH, Case, FRAMEWORK, Project, both, number};

const SAMPLE: &str = include_str!("samples/record-1.json");

fn project() -> Project {
    let kept =
        |value: Value| json!({"type": "number", "computed": true, "use_state_for_unknown": true, "value": value});
    let rule = json!({"nesting": "set", "attributes": {"port": "required int", "note": "optional string"}});
    let server = json!({
        "version": 2,
        "timeouts": ["create"],
        "identity": {"attributes": {"id": {"type": "string", "required": true}}},
        "attributes": {
            "name": "optional force_new string",
            "password": "optional sensitive string",
            "tags": "optional map:string",
            "zones": "optional list:string",
            "enabled": "optional bool",
        },
        "blocks": {"rule": rule, "limit": {"nesting": "list", "max_items": 1, "attributes": {"size": "optional int"}}},
    });
    let inputs =
        json!({"password": "hunter2", "tags": {"a": {"fn::secret": "b"}}, "rules": [{"port": 443}, {"port": 22}]});
    let numbers = json!({"attributes": {"serial": kept(number("9007199254740993"))}});
    let other = json!({"attributes": {"body": "optional dynamic", "ratio": kept(number("0.12345678901234567890123"))}});
    let settings = json!({"provider": {"attributes": {"region": "optional string"}}});
    let project = Project::new(vec![
        Case::new("server", BOTH, server).spec(settings).inputs(inputs),
        Case::new("ledger", FRAMEWORK, numbers),
        Case::new("document", FRAMEWORK, other).inputs(json!({"body": {"list": [1, "a"], "empty": {}}})),
    ]);
    project.configure(json!({"sdkv2:region": "north", "framework:region": "north"}));
    project
}

#[test]
fn its_preview_changes_no_object() {
    let project = project();
    let sample: Value = serde_json::from_str(SAMPLE).unwrap();
    project.import(&State(sample["state"].clone()));
    for (name, attributes) in sample["cloud"].as_object().unwrap() {
        let (type_name, key) = name.split_once('.').unwrap();
        project.put_object(type_name, key, attributes.clone());
    }

    // That release stored the long number rounded, with its digits in the record.
    project.preview().assert_changes(&[("framework_ledger", "update")]);
    let up = project.up();
    assert!(
        up.log
            .iter()
            .all(|call| call["rpc"] != "ApplyResourceChange" && call["rpc"] != "ReadResource")
    );
    assert_eq!(up.outputs("framework_ledger")["serial"], "9007199254740993");
    project.preview().assert_no_changes();
    let destroyed = project.destroy();
    both("server").iter().for_each(|name| destroyed.assert_gone(name));
}
