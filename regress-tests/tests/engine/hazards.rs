//! Where Pulumi's ways and Terraform's could together destroy an object, wedge a stack or leave a secret in the open.

use serde_json::json;

use crate::support::{Case, FRAMEWORK, Project, SDKV2, assert_one_says, is_secret};

#[test]
fn delete_first_holds_where_an_option_forces_the_replacement() {
    let case = Case::new("disk", FRAMEWORK, json!({"attributes": {"size": "required int"}}))
        .inputs(json!({"size": 1}))
        .inputs(json!({"size": 2}))
        .options(json!({"replaceOnChanges": ["size"]}))
        .flag("--delete-first=SELF");
    let project = Project::new(vec![case]);
    project.up();
    project.step(1);
    assert_eq!(project.up().actions("framework_disk"), ["delete", "create"]);
}

#[test]
fn a_value_that_fails_both_update_and_read_can_be_corrected() {
    let case = Case::new("vm", SDKV2, json!({"attributes": {"region": "required string"}}))
        .inputs(json!({"region": "north"}))
        .inputs(json!({"region": "bad"}))
        .inputs(json!({"region": "south"}))
        .fault(json!({"on": "update", "where": {"region": "bad"}, "after": true, "error": "no such region"}))
        .fault(json!({"on": "read", "where": {"region": "bad"}, "error": "no such region"}));
    let project = Project::new(vec![case]);
    project.up();
    project.step(1);
    project.failing_up();
    // The state has the intended value, so with no read to check it, "no change" would be a lie.
    assert_one_says(
        &project.failing_up().said("sdkv2_vm", "error"),
        &["last update failed", "no such region"],
    );
    project.step(2);
    assert_eq!(project.up().object("sdkv2_vm")["region"], "south");
}

#[test]
fn an_input_that_becomes_secret_is_stored_anew_with_its_copies_and_no_apply() {
    let resource = json!({
        "timeouts": ["update"],
        "attributes": {"tag": "required string", "copy": {"type": "string", "computed": true, "copy_of": "tag"}},
    });
    let case = Case::new("tagged", FRAMEWORK, resource)
        .inputs(json!({"tag": "cafe\u{301}-hunter2"}))
        .inputs(json!({"tag": {"fn::secret": "cafe\u{301}-hunter2"}}))
        .options(json!({"customTimeouts": {"update": "5m"}}));
    let project = Project::new(vec![case]);
    project.up();
    project.step(1);
    assert_eq!(project.up().actions("framework_tagged"), [""; 0]);
    let state = project.export();
    assert!(
        is_secret(&state.resource("framework_tagged")["outputs"]["copy"]) && !state.0.to_string().contains("hunter2")
    );
    project.preview().assert_op("framework_tagged", "same");
}

#[test]
fn a_generated_name_that_is_the_id_does_not_force_deleting_first() {
    let resource = json!({"id_from": "name", "attributes": {
        "id": {"type": "string", "computed": true, "copy_of": "name", "known_at_plan": true},
        "name": "required force_new string",
        "zone": "required force_new string",
    }});
    let case = Case::new("disk", FRAMEWORK, resource)
        .inputs(json!({"zone": "a"}))
        .inputs(json!({"zone": "b"}));
    let project = Project::new(vec![case]);
    project.up();
    project.step(1);
    assert_eq!(project.up().actions("framework_disk"), ["create", "delete"]);
}

#[test]
fn an_import_keeps_a_long_fraction_and_warns_of_what_cannot_match() {
    let resource = json!({"attributes": {
        "ratio": "required force_new number",
        "mode": {"type": "string", "optional": true, "default": "fast", "unread": true},
    }});
    let inputs = json!({"ratio": 0.123_456_789_012_345_68});
    let case = Case::new("dial", FRAMEWORK, resource)
        .inputs(inputs)
        .options(json!({"import": "d1"}));
    let project = Project::new(vec![case]);
    project.put_object(
        "framework_dial",
        "d1",
        json!({"id": "d1", "ratio": {"$number": "0.12345678901234567890123"}}),
    );
    let up = project.up();
    assert_one_says(&up.said("framework_dial", "warning"), &["mode: ", "ignoreChanges"]);
    assert_eq!(up.actions("framework_dial"), ["update"]);
    assert_eq!(
        up.object("framework_dial")["ratio"],
        json!({"$number": "0.12345678901234567890123"})
    );
}
