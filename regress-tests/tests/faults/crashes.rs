//! A provider that dies or never comes up, and many operations at once.

use std::thread;

use regress_tests::Signal;
use regress_tests::plugin::{Failure, Plugin};
use serde_json::{Value, json};

use crate::{
    GET_IMAGE, assert_mentions, assert_no_temporary_files, await_faults, fault, live, server, servers, spec, stack,
};

#[test]
fn the_user_reads_why_the_provider_died_or_never_started() {
    let stack = stack("sdkv2");
    stack.program(servers(json!({"a": {}})));
    let up_with = |fault: Value, facts: &[&str]| {
        stack.fixture().set_faults(json!([fault]));
        let errors = stack.try_up().fails_with("error").text();
        assert_mentions(&errors, facts);
        assert!(!errors.contains("EOF"), "{errors}");
        assert_no_temporary_files(&stack);
    };
    up_with(
        json!({"on": "start", "print": "no licence found\n", "exit": 3}),
        &["no licence found", "exit status: 3"],
    );
    up_with(
        json!({"on": "create", "panic": "nil map in expandRules"}),
        &[
            "panic: nil map in expandRules",
            "goroutine",
            "exit status: 2",
            "outcome is unknown",
        ],
    );

    stack.fixture().set_faults(json!([{"on": "create", "block": true}]));
    let begun = stack.fixture().fired().len();
    let up = stack.spawn(&["up", "--skip-preview"]);
    await_faults(&stack, begun + 1).signal(Signal::KILL);
    assert_mentions(&up.wait().text(), &["SIGKILL", "outcome is unknown"]);
    assert_no_temporary_files(&stack);
}

#[test]
fn a_provider_that_does_not_come_up_is_explained() {
    for (fault, facts) in [
        (
            json!({"on": "start", "exit": 3}),
            &["terraform-provider-fixture", "exit status: 3"][..],
        ),
        (
            json!({"on": "start", "panic": "bad init"}),
            &["panic: bad init", "exit status: 2"],
        ),
        (
            json!({"on": "start", "print": "no licence found\n", "exit": 3}),
            &["no licence found", "exit status: 3"],
        ),
        (
            json!({"on": "start", "print": "Usage: frob [-x]\n"}),
            &["Usage: frob [-x]", "handshake"],
        ),
        (
            json!({"on": "start", "print": "1|4|unix|old|netrpc\n"}),
            &["protocol 4", "newer release"],
        ),
        (
            json!({"on": "schema", "panic": "bad schema"}),
            &["panic: bad schema", "exit status: 2"],
        ),
        (
            json!({"on": "configure", "print": "no route\n", "exit": 4}),
            &["no route", "exit status: 4"],
        ),
    ] {
        let plugin = Plugin::start(&spec("raw6"), |sandbox| sandbox.fixture().set_faults(json!([fault])));
        assert_mentions(&plugin.configure(&json!({})).unwrap_err().message, facts);
    }
}

#[test]
fn every_call_explains_a_crash_and_so_do_the_calls_after_it() {
    for on in ["validate", "upgrade", "plan", "update", "read", "delete", "read_data"] {
        let plugin = Plugin::new(&spec("raw5"));
        let (a, changed) = (server(&plugin, "a"), json!({"label": "a", "cpuCount": 2}));
        let object = a.create(&json!({"label": "a"})).unwrap();
        plugin
            .fixture()
            .set_faults(json!([{"on": on, "panic": "index out of range"}]));
        let call = || -> Result<(), Failure> {
            match on {
                "validate" => a.check(&changed).map(drop),
                "upgrade" | "plan" => a.diff(&object, &changed).map(drop),
                "update" => a.update(&object, &changed).map(drop),
                "read" => a.read(&object).map(drop),
                "delete" => a.delete(&object),
                _ => plugin.invoke(GET_IMAGE, &json!({"label": "a"})).map(drop),
            }
        };
        let [first, second] = [call(), call()].map(|result| result.unwrap_err().message);
        for message in [&first, &second] {
            assert_mentions(message, &["panic: index out of range", "exit status: 2"]);
        }
        assert_eq!(
            first.contains("outcome is unknown"),
            ["update", "delete"].contains(&on),
            "{on}: {first}"
        );
        assert!(
            !second.contains("outcome is unknown"),
            "{on} was never sent again: {second}"
        );
        plugin
            .cancel()
            .expect("unless Cancel succeeds, the engine reports that the plugin crashed");
    }
}

#[test]
fn hundreds_of_operations_run_side_by_side_and_fail_alone() {
    const COUNT: usize = 300;
    let plugin = &Plugin::new(&spec("raw6"));
    // No create is let go until all have reached the provider.
    let held = json!({"on": "create", "wait_for": "go"});
    plugin
        .fixture()
        .set_faults(json!([held, fault("create", "7", json!({"error": "unlucky"}))]));
    let results: Vec<_> = thread::scope(|scope| {
        let create = |label: String| scope.spawn(move || server(plugin, &label).create(&json!({"label": label})));
        let creates: Vec<_> = (0..COUNT).map(|index| create(index.to_string())).collect();
        let all_began = scope.spawn(|| await_faults(plugin, COUNT)).join();
        plugin.fixture().release("go");
        all_began.unwrap();
        creates.into_iter().map(|create| create.join().unwrap()).collect()
    });
    for (index, result) in results.into_iter().enumerate() {
        match index {
            7 => assert_mentions(&result.unwrap_err().message, &["unlucky"]),
            _ => assert_eq!(result.unwrap().outputs["label"], index.to_string()),
        }
    }
    assert_eq!(live(plugin).len(), COUNT - 1);
}
