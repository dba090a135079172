//! Where Pulumi's ways and Terraform's could together destroy an object, wedge a stack or leave a secret in the open.

use regress_tests::Stack;
use serde_json::json;

use crate::support::{Case, FRAMEWORK, Project, SDKV2, assert_one_says, is_secret};

#[test]
fn a_replacement_that_the_late_delete_destroys_is_reported_and_delete_first_prevents_it() {
    let stack = Stack::new();
    stack.add_published("local", "2.9.0");
    let file = stack.folder("project").join("note.txt");
    let program = |content| {
        let properties = json!({"filename": "note.txt", "content": content});
        stack.program(json!({"resources": {"note": {"type": "local:File", "properties": properties}}}));
    };
    program("one");
    stack.up();
    program("two");
    assert_one_says(&stack.try_up().messages("error"), &["deleted with it", "--refresh", "--delete-first local_file"]);
    assert!(!file.exists());

    stack.package_add(&["hashicorp/local", "2.9.0", "--delete-first", "local_file"]).success();
    stack.deploy(&["up", "--skip-preview", "--refresh"]).success();
    program("three");
    stack.up();
    assert!(file.exists());
}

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
fn a_renamed_output_is_announced_with_a_remedy_that_works() {
    let renamed = json!({
        "version": 1,
        "upgraders": {"0": [{"op": "rename", "path": "addr", "to": "address"}]},
        "attributes": {"address": "computed use_state_for_unknown string"},
    });
    let old = json!({"attributes": {"addr": "computed use_state_for_unknown string"}});
    let project = Project::new(vec![Case::new("host", FRAMEWORK, old).release(renamed)]);
    let address = project.up().outputs("framework_host")["addr"].clone();
    project.release(1, &[]);
    let preview = project.preview();
    preview.assert_op("framework_host", "same");
    assert_one_says(&preview.said("framework_host", "warning"), &["`address`", "pulumi refresh --run-program"]);
    assert_eq!(project.run("refresh --skip-preview --run-program").outputs("framework_host")["address"], address);
    assert!(project.preview().said("framework_host", "warning").is_empty());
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
    assert_one_says(&project.failing_up().said("sdkv2_vm", "error"), &["last update failed", "no such region"]);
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
    let case = Case::new("disk", FRAMEWORK, resource).inputs(json!({"zone": "a"})).inputs(json!({"zone": "b"}));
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
    let case = Case::new("dial", FRAMEWORK, resource).inputs(inputs).options(json!({"import": "d1"}));
    let project = Project::new(vec![case]);
    project.put_object("framework_dial", "d1", json!({"id": "d1", "ratio": {"$number": "0.12345678901234567890123"}}));
    let up = project.up();
    assert_one_says(&up.said("framework_dial", "warning"), &["mode: ", "ignoreChanges"]);
    assert_eq!(up.actions("framework_dial"), ["update"]);
    assert_eq!(up.object("framework_dial")["ratio"], json!({"$number": "0.12345678901234567890123"}));
}
