//! What a run prints: no secret, and nothing that misleads.

use regress_tests::{Fixture, Stack};
use serde_json::json;

use crate::support::{Case, FRAMEWORK, Project, SDKV2, assert_one_says, number};

#[test]
fn an_input_that_becomes_secret_is_not_printed_on_the_way() {
    let resource = json!({"attributes": {
        "word": "required string",
        "size": "required int",
        "zone": "required force_new string",
        "copy": {"type": "string", "computed": true, "copy_of": "word"},
    }});
    let case = |name: &str, size: u8, zone: &str| {
        let word = format!("hunter2-{name}");
        Case::new(name, FRAMEWORK, resource.clone())
            .inputs(json!({"word": word, "size": 1, "zone": "a"}))
            .inputs(json!({"word": {"fn::secret": word}, "size": size, "zone": zone}))
    };
    let project = Project::new(vec![
        case("kept", 1, "a"),
        case("updated", 2, "a"),
        case("replaced", 1, "b"),
    ]);
    project.up();
    project.step(1);
    project.preview().assert_op("framework_kept", "update");
    let up = project.run("up --diff");
    // The engine itself prints what a copy was among the old outputs, and the run owns up to that.
    let shown: Vec<_> = up
        .stdout
        .lines()
        .chain(up.stderr.lines())
        .filter(|line| line.contains("hunter2"))
        .collect();
    assert!(
        shown.iter().all(|line| line.trim_start().starts_with("~ copy")),
        "{shown:#?}"
    );
    for (name, op) in [
        ("framework_kept", "update"),
        ("framework_updated", "update"),
        ("framework_replaced", "replace"),
    ] {
        up.assert_op(name, op);
        assert_one_says(
            &up.said(name, "warning"),
            &["copy: this is secret from now on", "change the secret"],
        );
    }
    assert!(!up.state.0.to_string().contains("hunter2"));
}

#[test]
fn a_secret_that_the_engine_keeps_in_an_id_is_told_of() {
    let text = json!({"type": "string", "required": true});
    let key =
        json!({"attributes": {"id": {"type": "string", "computed": true, "use_state_for_unknown": true}, "pin": text}});
    let stack = Stack::new();
    stack.put_fixture("1.0.0", &json!({"sdk": "framework", "resources": {"fixture_key": key}}));
    stack.write("causeway.toml", "resources.fixture_key.id = 'key/{pin}'");
    stack
        .package_add(&[Fixture::SOURCE, "1.0.0", "--manifest", "causeway.toml"])
        .success();
    stack.add_published("random", "3.9.0");
    stack.program(json!({"resources": {
        "key": {"type": "fixture:Key", "properties": {"pin": "8642"}, "options": {"additionalSecretOutputs": ["pin"]}},
        "word": {"type": "random:Password", "properties": {"length": 12}, "options": {"import": "hunter2hunter"[..12]}},
    }}));
    for run in [stack.preview(), stack.up()] {
        assert_one_says(
            &run.messages("info"),
            &["'key'", "made of `pin`", "additionalSecretOutputs"],
        );
        assert_one_says(&run.messages("warning"), &["'word'", "holds one of its secrets"]);
    }
    assert_one_says(
        &stack.preview().messages("warning"),
        &["'key'", "ID holds its secret output `pin`"],
    );
}

#[test]
fn what_the_provider_adds_to_tags_is_put_in_words_and_what_it_repeats_is_not() {
    let all = json!({"type": ["map", "string"], "optional": true, "computed": true, "copy_of": "tags", "known_at_plan": true});
    let case = Case::new(
        "tagged",
        FRAMEWORK,
        json!({"attributes": {"tags": "optional map:string", "tags_all": all}}),
    )
    .inputs(json!({"tags": {"tier": "gold", "team": "red"}}))
    .inputs(json!({"tags": {"tier": "iron", "site": "north"}}));
    let project = Project::new(vec![case]);
    project.up();
    project.step(1);
    let edited = project.up();
    edited.assert_diff(
        "framework_tagged",
        &[("tags.tier", "update"), ("tags.site", "add"), ("tags.team", "delete")],
    );
    assert_eq!(edited.said("framework_tagged", "info"), [""; 0]);

    // As when one of the provider's default tags has another value.
    project
        .fixture()
        .set_faults(json!([{"on": "plan", "after": true, "override": {"tags_all.tier": "lead"}}]));
    let preview = project.preview();
    preview.assert_op("framework_tagged", "update");
    assert_one_says(
        &preview.said("framework_tagged", "info"),
        &["tagsAll.tier becomes \"lead\""],
    );
    assert!(!preview.text().contains("- tagsAll"), "{preview}");
}

#[test]
fn an_output_that_becomes_exact_is_not_shown_as_removed() {
    let serial = json!({"type": "int", "computed": true, "value": number("4711")});
    let project = Project::new(vec![Case::new(
        "meter",
        SDKV2,
        json!({"attributes": {"serial": serial}}),
    )]);
    project.up();
    project.release(0, &["--exact", "SDK_meter.serial"]);
    let preview = project.preview();
    preview.assert_op("sdkv2_meter", "update");
    assert!(!preview.text().contains("- serial"), "{preview}");
    assert_eq!(project.up().outputs("sdkv2_meter")["serial"], "4711");
}

#[test]
fn pulumis_false_warning_of_an_older_package_is_explained() {
    let project = Project::new(vec![Case::new("disk", FRAMEWORK, json!({"attributes": {}}))]);
    project.program(json!({"resources": {
        "own": {"type": "pulumi:providers:framework"},
        "disk": {"type": "framework:Disk", "options": {"provider": "${own}"}},
    }}));
    assert_eq!(project.up().messages("info"), [""; 0]);
    let refresh = project.refresh();
    assert_one_says(&refresh.messages("warning"), &["older version of package 'framework'"]);
    assert_one_says(&refresh.messages("info"), &["older version", "does run on 1.1.0"]);
}
