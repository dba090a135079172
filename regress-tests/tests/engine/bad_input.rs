//! A program's mistakes: each error names the property as the program spells it, and nothing changes.

use std::sync::LazyLock;

use regress_tests::Fixture;
use serde_json::{Value, json};

use crate::support::*;

const NAME: &str = "framework_server";

/// A failed `up` for each mistaken step, after a good one.
struct Run {
    mistyped: Scene,
    misspelt: Scene,
    rounded: Scene,
    refused: Scene,
    incomplete: Scene,
}

static RUN: LazyLock<Run> = LazyLock::new(|| {
    let resource = json!({
        "attributes": {
            "disk_size": "required int",
            "account_no": "optional number",
            "security_group": "optional list:string",
            "tags": "optional map:string",
        },
        "blocks": {
            "listener": {"nesting": "list", "attributes": {"idle_timeout": "optional int", "secure": "optional bool"}},
        },
    });
    let with = |mut inputs: Value| {
        inputs["diskSize"] = json!(1);
        inputs
    };
    let case = Case::new("server", FRAMEWORK, resource)
        .fault(json!({
            "on": "validate",
            "where": {"listener.idle_timeout": 0},
            "error": "must be positive",
            "path": "listener.1.idle_timeout",
        }))
        .inputs(with(json!({})))
        .inputs(json!({"diskSize": "large", "tags": ["a"], "listeners": [{"secure": true}, {"secure": {"on": true}}]}))
        .inputs(with(
            json!({"securityGroup": ["a"], "account_no": 1, "listeners": [{"idleTimeuot": 5}]}),
        ))
        .inputs(with(json!({"accountNo": 2961068737224365485_u64})))
        .inputs(with(json!({"listeners": [{"idleTimeout": 5}, {"idleTimeout": 0}]})))
        .inputs(json!({"accountNo": 1}));
    let project = Project::new(vec![case]).untyped();
    let created = project.up();
    let [mistyped, misspelt, rounded, refused, incomplete] = [1, 2, 3, 4, 5].map(|step| {
        project.step(step);
        let failed = project.failing_up();
        assert_eq!(failed.actions(NAME), [""; 0]);
        assert_eq!(
            masked(failed.state.resource(NAME)),
            masked(created.state.resource(NAME))
        );
        failed
    });
    Run {
        mistyped,
        misspelt,
        rounded,
        refused,
        incomplete,
    }
});

#[test]
fn a_wrong_type_is_named_with_the_right_one_at_any_depth() {
    let errors = RUN.mistyped.said(NAME, "error");
    assert_one_says(&errors, &["diskSize", "number"]);
    assert_one_says(&errors, &["tags", "map"]);
    assert_one_says(&errors, &["listeners[1].secure", "bool"]);
}

#[test]
fn an_unknown_property_gets_the_nearest_name() {
    let errors = RUN.misspelt.said(NAME, "error");
    assert_one_says(&errors, &["securityGroup", "securityGroups"]);
    assert_one_says(&errors, &["account_no", "accountNo"]);
    assert_one_says(&errors, &["listeners[0].idleTimeuot", "idleTimeout"]);
}

#[test]
fn a_number_that_may_have_been_rounded_is_never_sent() {
    assert_one_says(
        &RUN.rounded.said(NAME, "error"),
        &["accountNo", "string", "--exact framework_server.account_no"],
    );
    assert!(
        RUN.rounded
            .log
            .iter()
            .all(|call| call["config"]["account_no"].is_null())
    );
}

#[test]
fn the_providers_refusal_has_the_pulumi_path() {
    assert_one_says(
        &RUN.refused.said(NAME, "error"),
        &["listeners[1].idleTimeout", "must be positive"],
    );
}

#[test]
fn a_missing_property_is_named() {
    assert_one_says(&RUN.incomplete.said(NAME, "error"), &["diskSize", "required"]);
}

#[test]
fn mistakes_in_settings_arguments_and_flags_are_named_too() {
    let spec = json!({
        "provider": {"attributes": {"max_retries": "optional int"}},
        "data_sources": {"SDK_image": {"attributes": {"os_family": "optional string"}}},
    });
    let invoke = json!({"function": "SDK:getImage", "arguments": {"osFamliy": "linux"}});
    let case = Case::new(
        "server",
        FRAMEWORK,
        json!({"attributes": {"serial_no": "computed int"}}),
    )
    .spec(spec)
    .program(json!({"variables": {"image": {"fn::invoke": invoke}}}));
    let project = Project::new(vec![case]).untyped();
    let misspelt = project.try_run("preview");
    assert_one_says(&misspelt.messages("error"), &["osFamliy", "osFamily"]);
    assert!(misspelt.calls("framework_image", "ReadDataSource").is_empty());

    project.configure(json!({"framework:maxRetries": "many"}));
    assert_one_says(&project.try_run("preview").messages("error"), &["maxRetries", "number"]);

    for (flag, value) in [
        ("--exact", "framework_server.serial_number"),
        ("--delete-first", "framework_sever"),
    ] {
        project
            .package_add(&[Fixture::SOURCE, "1.1.0", flag, value])
            .fails_with(value);
    }
}
