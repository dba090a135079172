//! An apply that fails after it has made or changed something.

use regress_tests::{Deployment, Output, Stack, tools};
use serde_json::{Value, json};

use crate::{assert_mentions, fault, live, live_object, servers, stack, text};

/// An `up` in which one failure does not cut the other resources short.
fn failing_up(stack: &Stack) -> Deployment {
    let up = stack.deploy(&["up", "--skip-preview", "--continue-on-error"]);
    assert!(!up.status.success(), "{}", *up);
    stack.fixture().set_faults(json!([]));
    up
}

fn errors_of(deployment: &Deployment, name: &str) -> String {
    let errors = deployment
        .diagnostics
        .iter()
        .filter(|each| each.name == name && each.severity == "error");
    errors.map(|each| each.message.as_str()).collect()
}

fn status(stack: &Stack, name: &str) -> Value {
    stack.export().resource(name)["outputs"]["__causeway"]["status"].clone()
}

#[test]
fn a_failed_create_is_tainted_until_replaced_or_untainted() {
    let stack = stack("sdkv2");
    stack.program(servers(json!({"half": {}, "mended": {}, "refused": {}})));
    stack.fixture().set_faults(json!([
        fault("create", "half", json!({"after": true, "error": "it never booted"})),
        fault("create", "mended", json!({"after": true, "error": "it booted late"})),
        fault("create", "refused", json!({"error": "quota exceeded"})),
    ]));
    let up = failing_up(&stack);
    assert_mentions(&errors_of(&up, "half"), &["it never booted", "causeway state untaint"]);
    assert_mentions(&errors_of(&up, "refused"), &["quota exceeded"]);
    assert_eq!(live(&stack), ["half", "mended"]);

    stack.refresh();
    let state = stack.export();
    assert_eq!(state.names().len(), 2, "a create that made nothing stores nothing");
    for name in ["half", "mended"] {
        assert_eq!(state.resource(name)["id"], live_object(&stack, name).1["id"]);
        assert_eq!(
            state.resource(name)["outputs"]["__causeway"]["status"],
            "tainted",
            "a refresh keeps the taint"
        );
    }

    stack
        .causeway(&["state", "untaint", "mended", "nobody"])
        .fails_with("nobody");
    assert_eq!(
        status(&stack, "mended"),
        "tainted",
        "a command that fails changes nothing"
    );
    stack
        .causeway(&["state", "untaint", "mended", "--stack", "dev"])
        .success();
    stack.fixture().take_calls();
    let up = stack.up();
    up.assert_changes(&[("half", "replace"), ("refused", "create")]);
    assert_eq!(up.ops("half"), ["delete-replaced", "replace", "create-replacement"]);
    assert_eq!(stack.fixture().calls_to("ApplyResourceChange").len(), 3);
    assert_eq!(live(&stack), ["half", "mended", "refused"]);
    stack.preview().assert_no_changes();
}

#[test]
fn an_untaint_keeps_a_backup_and_erases_nothing_that_came_meanwhile() {
    let stack = stack("sdkv2");
    stack.program(servers(json!({"half": {}, "other": {}})));
    stack.fixture().set_faults(json!([fault(
        "create",
        "half",
        json!({"after": true, "error": "it never booted"})
    )]));
    failing_up(&stack);
    let untainted = stack.causeway(&["state", "untaint", "half"]).success();
    assert_eq!(status(&stack, "half"), Value::Null);
    let backup = untainted
        .stderr
        .lines()
        .find_map(|line| line.strip_prefix("Saved the stack's earlier state as "));
    stack.pulumi(&["stack", "import", "--file", backup.unwrap()]).success();
    assert_eq!(status(&stack, "half"), "tainted");

    // Someone protects a resource just after the command has read the state.
    let other = stack.export().resource("other")["urn"].as_str().unwrap().to_owned();
    let (real, link) = (
        tools::pulumi().display().to_string(),
        stack.folder("bin").join("pulumi"),
    );
    let script = format!(
        "#!/bin/sh\n'{real}' \"$@\" || exit\n\
         if [ \"$2\" = export ] && mkdir once 2>/dev/null; then '{real}' state protect --yes '{other}' >&2; fi\n"
    );
    fs_err::remove_file(&link).unwrap();
    Output::of(stack.command("install").arg(stack.write("script", script)).arg(link)).success();
    stack
        .causeway(&["state", "untaint", "half"])
        .fails_with("the stack changed while this ran");
    assert_eq!(stack.export().resource("other")["protect"], true);
    assert_eq!(status(&stack, "half"), "tainted");
}

#[test]
fn a_failed_update_or_delete_is_retried() {
    let stack = stack("framework");
    stack.program(servers(
        json!({"boastful": {"cpuCount": 1}, "refused": {"cpuCount": 1}, "stuck": {}}),
    ));
    stack.up();

    stack.program(servers(
        json!({"boastful": {"cpuCount": 2}, "refused": {"cpuCount": 2}}),
    ));
    stack.fixture().set_faults(json!([
        fault("update", "boastful", json!({"after": true, "error": "rolled back"})),
        fault("update", "refused", json!({"error": "try later"})),
        fault("delete", "stuck", json!({"error": "still in use"})),
    ]));
    let up = failing_up(&stack);
    for (name, cause) in [
        ("boastful", "rolled back"),
        ("refused", "try later"),
        ("stuck", "still in use"),
    ] {
        assert_mentions(&errors_of(&up, name), &[cause]);
    }
    // Providers often return the planned state with an error, though the change did not take.
    stack.fixture().drift(&live_object(&stack, "boastful").0, |object| {
        object["cpu_count"] = json!(1)
    });
    let stored = stack.export().resource("boastful")["outputs"].clone();
    assert_eq!(
        (&stored["cpuCount"], &stored["__causeway"]["status"]),
        (&json!(2), &json!("stale"))
    );

    stack
        .up()
        .assert_changes(&[("boastful", "update"), ("refused", "update"), ("stuck", "delete")]);
    assert_eq!(live(&stack), ["boastful", "refused"]);
    for name in ["boastful", "refused"] {
        assert_eq!(live_object(&stack, name).1["cpu_count"], 2, "{name}");
    }
    assert_eq!(status(&stack, "boastful"), Value::Null);
    stack.preview().assert_no_changes();
}

#[test]
fn a_reply_that_breaks_the_rules_is_still_stored() {
    let cases = [
        ("misfit", json!({"misfit": {"cpu_count": ["many"]}}), "cpuCount"),
        (
            "stranger",
            json!({"misfit": {"not_in_schema": true}}),
            "not_in_schema|notInSchema",
        ),
        (
            "unknown",
            json!({"override": {"load_average": {"$unknown": true}}}),
            "loadAverage",
        ),
        ("inconsistent", json!({"override": {"cpu_count": 9}}), "cpuCount"),
    ];
    let stack = stack("raw6");
    let secretive = json!({"cpuCount": 1, "rootPassword": "hunter2-hunter2"});
    let mut program = servers(cases.iter().map(|case| (case.0, secretive.clone())).collect());
    program["resources"]["anonymous"] = json!({"type": "fixture:Link", "properties": {"label": "anonymous"}});
    stack.program(program);
    let faults = cases.iter().map(|(name, what, _)| fault("create", name, what.clone()));
    let anonymous = fault("create", "anonymous", json!({"after": true, "error": "link is down"}));
    stack.fixture().set_faults(faults.chain([anonymous]).collect());

    let up = failing_up(&stack);
    let state = stack.export();
    for (name, _, property) in &cases {
        assert_mentions(&errors_of(&up, name), &[property, "bug in the provider"]);
        assert_eq!(state.resource(name)["id"], live_object(&stack, name).1["id"], "{name}");
    }
    assert_ne!(text(&state.resource("anonymous")["id"]), "");
    assert!(
        !format!("{}{}", state.0, up.text()).contains("hunter2"),
        "{:#}",
        state.0
    );

    let names = ["anonymous", "inconsistent", "misfit", "stranger", "unknown"];
    stack.up().assert_changes(&names.map(|name| (name, "replace")));
    assert_eq!(live(&stack), names);
    stack.destroy();
    assert_eq!(live(&stack), [""; 0]);
}
