//! What a program sees, and what therefore reaches other objects.

use regress_tests::{Fixture, Stack, plugin::Plugin};
use serde_json::{Value, json};

use crate::support::{BOTH, Case, FRAMEWORK, Project, SDKV2, assert_one_says, both, number, sorted};

const ODD: &str = "9007199254740993";

fn follower(inputs: Value, sdks: &'static [&'static str]) -> Case {
    Case::new(
        "follower",
        sdks,
        json!({"attributes": {"text": "optional string", "count_of": "optional int"}}),
    )
    .inputs(inputs)
}

#[test]
fn a_long_number_keeps_its_digits_in_text_in_json_in_an_output_and_in_another_input() {
    let serial = json!({"type": "int", "computed": true, "use_state_for_unknown": true, "value": number(ODD)});
    let outputs = json!({"outputs": {"SELF": "${SELF.serial}", "SELF_json": {"fn::toJSON": ["${SELF.serial}"]}}});
    let project = Project::new(vec![
        Case::new("ledger", BOTH, json!({"attributes": {"serial": serial}})).program(outputs),
        follower(
            json!({"text": "ledger/${SDK_ledger.serial}", "countOf": "${SDK_ledger.serial}"}),
            BOTH,
        ),
    ]);
    let up = project.up();
    for (ledger, follower) in both("ledger").iter().zip(&both("follower")) {
        assert_eq!(up.stack_output(ledger), ODD);
        assert_eq!(
            up.stack_output(&format!("{ledger}_json")),
            &json!(format!("[\"{ODD}\"]"))
        );
        let config = &up.apply(follower)["config"];
        assert_eq!(
            (&config["text"], &config["count_of"]),
            (&json!(format!("ledger/{ODD}")), &number(ODD))
        );
    }
    let settled = project.preview();
    settled.assert_no_changes();
    both("ledger")
        .iter()
        .for_each(|name| assert_eq!(settled.said(name, "warning"), [""; 0]));
}

#[test]
fn a_language_that_cannot_take_the_digits_is_told_of_exact() {
    let serial = json!({"type": "int", "computed": true, "value": number(ODD)});
    let attributes = json!({"id": {"type": "string", "computed": true}, "serial": serial});
    let spec = json!({
        "sdk": "framework",
        "resources": {"fixture_ledger": {"attributes": attributes}},
        "data_sources": {"fixture_ledger": {"attributes": attributes}},
    });
    let remedy = "--exact fixture_ledger.serial";
    for runtime in ["go", "dotnet", "{name: java}"] {
        let project = format!("name: test\nruntime: {runtime}\n");
        let plugin = Plugin::start(&spec, |sandbox| drop(sandbox.write("Pulumi.yaml", project)));
        plugin.configure(&json!({})).unwrap();
        let ledger = plugin.resource("fixture:index/ledger:Ledger", "main");
        let (made, found) = (
            ledger.create(&json!({})),
            plugin.invoke("fixture:index/getLedger:getLedger", &json!({})),
        );
        if runtime == "go" {
            assert_eq!(
                (&made.unwrap().outputs["serial"], &found.unwrap()["serial"]),
                (&json!(ODD), &json!(ODD))
            );
            assert!(plugin.logs().contains(remedy), "{}", plugin.logs());
            continue;
        }
        let failure = made.unwrap_err();
        assert!(failure.message.contains(remedy) && found.unwrap_err().message.contains(remedy));
        let stored = failure.stored.expect("the object is stored all the same");
        assert!(stored.outputs["__causeway"]["status"].is_null());
        assert!(ledger.diff(&stored, &json!({})).unwrap_err().message.contains(remedy));
    }
}

#[test]
fn a_new_releases_outputs_reach_the_program_in_the_same_run() {
    let kept = |value: &str| json!({"type": "string", "computed": true, "use_state_for_unknown": true, "value": value});
    let old = json!({"attributes": {"addr": kept("10.0.0.1"), "tier": kept("v1/gold")}});
    let new = json!({
        "version": 1,
        "upgraders": {"0": [
            {"op": "rename", "path": "addr", "to": "address"},
            {"op": "replace", "path": "tier", "from": "v1/", "to": ""},
        ]},
        "attributes": {"address": kept("10.0.0.1"), "tier": kept("gold")},
    });
    let quiet = json!({"attributes": {"label": "optional string"}});
    let wider = json!({"version": 1, "attributes": {"label": "optional string", "note": "optional string"}});
    let project = Project::new(vec![
        Case::new("host", BOTH, old)
            .release(new)
            .inputs(json!({}))
            .options(json!({"replaceOnChanges": ["*"]})),
        Case::new("quiet", BOTH, quiet)
            .release(wider)
            .inputs(json!({"label": "a"})),
        follower(json!({"text": "${SDK_host.addr} ${SDK_host.tier}"}), BOTH)
            .inputs(json!({"text": "${SDK_host.address} ${SDK_host.tier}"})),
    ]);
    project.up();
    project.release(1, &[]);
    project.step(1);
    let (preview, up) = (project.preview(), project.up());
    for sdk in BOTH {
        let [host, quiet, follower] = ["host", "quiet", "follower"].map(|case| format!("{sdk}_{case}"));
        assert_eq!(preview.plan(&follower)["config"]["text"], "10.0.0.1 gold");
        assert_eq!(up.object(&follower)["text"], "10.0.0.1 gold");
        assert_one_says(
            &preview.said(&host, "info"),
            &["address", "tier", "the object itself does not change"],
        );
        assert_eq!((up.op(&host), up.actions(&host)), ("update", vec![]));
        up.assert_op(&quiet, "same");
    }
    project.preview().assert_no_changes();
}

#[test]
fn an_id_that_an_update_or_an_upgrade_changes_reaches_dependents_by_the_next_up() {
    let id = json!({"type": "string", "computed": true, "use_state_for_unknown": true});
    let disk = |prefix: &str| json!({"id_prefix": prefix, "attributes": {"id": id}});
    let mut upgraded = disk("new-");
    upgraded["version"] = json!(1);
    upgraded["upgraders"] = json!({"0": [{"op": "replace", "path": "id", "from": "old-", "to": "new-"}]});
    let user = json!({"attributes": {"id": id, "target": {"type": "string", "required": true}}});
    let spec = |disk| json!({"sdk": "framework", "resources": {"fixture_disk": disk, "fixture_user": user}});
    let stack = Stack::new();
    // With any manifest, an ID may be of its maker's choosing.
    stack.write("causeway.toml", "resources.fixture_disk.docs = 'A disk.'");
    stack.add_fixture("1.0.0", &spec(disk("old-")), &["--manifest", "causeway.toml"]);
    stack.program(json!({"resources": {
        "disk": {"type": "fixture:Disk"},
        "user": {"type": "fixture:User", "properties": {"target": "${disk.id}"}},
    }}));
    stack.up();
    let target = || {
        stack
            .fixture()
            .cloud()
            .into_values()
            .find_map(|object| object["target"].as_str().map(String::from))
    };
    let old = target().unwrap();

    stack.add_fixture("2.0.0", &spec(upgraded), &["--manifest", "causeway.toml"]);
    assert_one_says(
        &stack.up().messages("warning"),
        &["'disk'", "new `id`", "`pulumi up` again"],
    );
    assert_eq!(stack.up().op("user"), "update");
    assert_eq!(target().unwrap(), old.replace("old-", "new-"));
    stack.fixture().take_calls();
    stack.preview().assert_no_changes();
    assert_eq!(stack.fixture().calls_to("ReadResource").len(), 0);
}

#[test]
fn ignore_changes_holds_inside_a_set() {
    let group = json!({"nesting": "set", "attributes": {"arn": "required string", "weight": "optional int"}});
    let resource = json!({"attributes": {"note": "optional string"}, "blocks": {"target": group}});
    let target = |arn: &str, weight: u8| json!({"arn": arn, "weight": weight});
    let case = Case::new("listener", BOTH, resource)
        .inputs(json!({"targets": [target("blue", 90), target("green", 10)]}))
        .inputs(json!({"targets": [target("green", 10), target("blue", 90)], "note": "edited"}))
        .options(json!({"ignoreChanges": ["targets[*].weight"]}))
        .drift(|object| object["target"] = json!([{"arn": "blue", "weight": 20}, {"arn": "green", "weight": 80}]));
    let project = Project::new(vec![case]);
    project.up();
    project.drift();
    project.refresh();
    project.up().assert_no_changes();
    project.step(1);
    let up = project.up();
    for name in &both("listener") {
        up.assert_diff(name, &[("note", "add")]);
        assert_eq!(
            sorted(&up.object(name)["target"]),
            [target("blue", 20), target("green", 80)]
        );
    }
}

#[test]
fn ignore_changes_holds_inside_a_dynamic_value() {
    let case = Case::new(
        "manifest",
        FRAMEWORK,
        json!({"attributes": {"body": "required dynamic"}}),
    )
    .inputs(json!({"body": {"replicas": 1, "image": "a"}}))
    .inputs(json!({"body": {"replicas": 1, "image": "b"}}))
    .options(json!({"ignoreChanges": ["body.replicas"]}))
    .drift(|object| object["body"]["value"]["replicas"] = json!(5));
    let project = Project::new(vec![case]);
    project.up();
    project.drift();
    project.refresh();
    project.step(1);
    assert_eq!(
        project.up().object("framework_manifest")["body"]["value"],
        json!({"replicas": 5, "image": "b"})
    );
}

#[test]
fn after_a_setting_changes_each_object_is_read_even_if_that_run_missed_it() {
    let settings = json!({"provider": {"attributes": {"default_tags": "optional string", "token": "optional string"}}});
    let resource = json!({"attributes": {"label": "optional string"}});
    let case = Case::new("disk", SDKV2, resource)
        .spec(settings)
        .inputs(json!({"label": "a"}));
    let project = Project::new(vec![case.drift(|object| object["label"] = json!("a, and the default"))]);
    project.configure(json!({"sdkv2:defaultTags": "team", "sdkv2:token": "one"}));
    project.up();
    project.drift();
    project.configure(json!({"sdkv2:defaultTags": "team", "sdkv2:token": "two"}));
    assert_eq!(
        project.up().calls("sdkv2_disk", "ReadResource").len(),
        0,
        "a new credential reaches no object"
    );
    project.configure(json!({"sdkv2:token": "two"}));
    project
        .fixture()
        .set_faults(json!([{"on": "read", "error": "not now"}]));
    project.failing_up();
    project.fixture().set_faults(json!([]));
    assert_eq!(project.up().object("sdkv2_disk")["label"], "a");
    assert_eq!(project.preview().calls("sdkv2_disk", "ReadResource").len(), 0);
}

#[test]
fn a_generated_name_that_the_provider_refuses_is_left_out_or_owned_up_to() {
    let topic = |name: &str| json!({"attributes": {"name": name, "fifo": "optional force_new bool"}});
    let refusal = |on: &str, name: &str| json!({"on": on, "where": {"name": name, "fifo": true}, "error": "must end in .fifo", "path": "name"});
    let optional = topic("optional computed force_new use_state_for_unknown string");
    let fifo = json!({"fifo": true});
    let project = Project::new(vec![
        Case::new("planned", FRAMEWORK, optional.clone())
            .inputs(fifo.clone())
            .fault(refusal("plan", "SELF")),
        Case::new("checked", FRAMEWORK, optional.clone())
            .inputs(fifo.clone())
            .fault(refusal("validate", "SELF")),
        Case::new("later", FRAMEWORK, optional.clone())
            .inputs(json!({}))
            .inputs(fifo.clone())
            .fault(refusal("plan", "SELF")),
        Case::new("plain", FRAMEWORK, optional),
        Case::new("needed", FRAMEWORK, topic("required string"))
            .absent()
            .absent()
            .inputs(fifo)
            .fault(refusal("plan", "SELF")),
    ]);
    project.configure(json!({"pulumi:autonaming": {"mode": "verbatim"}}));
    let up = project.up();
    for name in ["framework_planned", "framework_checked"] {
        assert!(
            up.apply(name)["config"]["name"].is_null() && up.inputs(name)["name"].is_null(),
            "{name}"
        );
    }
    assert_eq!(up.object("framework_plain")["name"], "framework_plain");
    assert_eq!(up.calls("framework_plain", "PlanResourceChange").len(), 1);
    project.step(1);
    project.up().assert_changes(&[("framework_later", "replace")]);
    project.step(2);
    assert_one_says(
        &project.failing_up().said("framework_needed", "error"),
        &[".fifo", "generated this name"],
    );
}

#[test]
fn a_new_release_reaches_the_resources_of_an_explicit_provider() {
    let spec = |attribute: &str, version: u8| {
        let kept = json!({"type": "string", "computed": true, "use_state_for_unknown": true, "value": "here"});
        let upgraders = if version == 1 {
            json!({"0": [{"op": "rename", "path": "addr", "to": attribute}]})
        } else {
            json!({})
        };
        let id = json!({"type": "string", "computed": true, "use_state_for_unknown": true});
        let host = json!({"version": version, "upgraders": upgraders, "attributes": {"id": id, attribute: kept}});
        json!({"sdk": "framework", "resources": {"fixture_host": host}})
    };
    let stack = Stack::new();
    for (version, attribute) in [(0, "addr"), (1, "address")] {
        stack.put_fixture(&format!("1.{version}.0"), &spec(attribute, version));
        stack
            .package_add(&[Fixture::SOURCE, &format!("1.{version}.0")])
            .success();
        stack.program(json!({
            "resources": {
                "own": {"type": "pulumi:providers:fixture"},
                "host": {"type": "fixture:Host", "options": {"provider": "${own}"}},
            },
            "outputs": {"found": format!("${{host.{attribute}}}")},
        }));
        stack.up();
        assert_eq!(stack.outputs()["found"], "here");
    }
}
