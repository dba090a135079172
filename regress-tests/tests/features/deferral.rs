//! What a provider defers is unknown in a preview, and an error in an `up`.

use regress_tests::plugin::Plugin;
use regress_tests::{Fixture, Kubernetes, Stack};
use serde_json::{Value, json};

use crate::support::*;
use crate::{ALL, invoke};

const ABSENT: &str = "something that this needs does not exist yet";

fn spec(sdk: &str) -> Value {
    let id = json!({"type": "string", "computed": true, "use_state_for_unknown": true});
    let text = json!({"type": "string", "optional": true});
    let mut kind = text.clone();
    kind["force_new"] = json!(true);
    let mut object = json!({"attributes": {"name": text, "kind": kind, "size": {"type": "int", "optional": true}}});
    if sdk != "sdkv2" {
        object["attributes"]["id"] = id;
    }
    json!({
        "sdk": sdk,
        "provider": {"attributes": {"host": text}},
        "resources": {"fixture_cluster": object, "fixture_app": object},
        "data_sources": {"fixture_node": {"attributes": {"name": text}}},
    })
}

/// Has the provider defer these calls about an app or a node until there is a cluster.
fn deferring(calls: &[(&str, &str)]) -> Value {
    let fault = |(on, ty): &(&str, &str)| json!({"on": on, "type": ty, "defer": 3, "until": "fixture_cluster"});
    calls.iter().map(fault).collect()
}

#[test]
fn a_cluster_and_what_runs_on_it_preview_and_deploy_in_one_stack() {
    let stack = Stack::new();
    stack.add_fixture("1.0.0", &spec("framework"), &[]);
    let faults = deferring(&[("plan", "fixture_app"), ("read_data", "fixture_node")]);
    stack.fixture().set_faults(faults);
    let app = json!({"type": "fixture:App", "properties": {"kind": "web"}});
    let mut program = json!({"variables": {"node": invoke("fixture:getNode", json!({}))}, "resources": {"app": app}});
    stack.program(program.clone());
    let preview = stack.preview();
    assert_eq!(preview.op("app"), "create");
    for type_name in ["`fixture_app` is unknown", "`fixture_node` is unknown"] {
        assert_one_says(&preview.messages("warning"), &[ABSENT, type_name]);
    }
    stack.try_up().fails_with(ABSENT).assert_says("`dependsOn`");
    assert!(stack.fixture().calls_to("ApplyResourceChange").is_empty());

    program["resources"]["cluster"] = json!({"type": "fixture:Cluster"});
    program["resources"]["app"]["options"] = json!({"dependsOn": ["${cluster}"]});
    program["variables"]["node"] = invoke("fixture:getNode", json!({"name": "${cluster.id}"}));
    stack.program(program);
    stack
        .preview()
        .assert_changes(&[("cluster", "create"), ("app", "create")]);
    stack.up();
    assert_eq!(stack.fixture().cloud().len(), 2);
    stack.preview().assert_no_changes();
}

#[test]
#[ignore = "slow"]
fn an_object_whose_plan_is_deferred_is_never_deleted_or_passed_over() {
    let stack = Stack::new();
    stack.add_fixture("1.0.0", &spec("framework5"), &[]);
    let declare = |kind: &str| {
        let options = json!({"deleteBeforeReplace": true});
        let app = json!({"type": "fixture:App", "properties": {"name": "a", "kind": kind}, "options": options});
        stack.program(json!({"resources": {"app": app}}));
    };
    declare("web");
    stack.up();
    let objects = stack.fixture().cloud();
    stack.fixture().set_faults(deferring(&[("plan", "fixture_app")]));
    for kind in ["web", "job"] {
        declare(kind);
        let preview = stack.preview();
        preview.assert_changes(&[("app", "update")]);
        assert_one_says(&preview.messages("warning"), &[ABSENT]);
        stack.try_up().fails_with(ABSENT);
        assert_eq!(stack.fixture().cloud(), objects);
    }
    // Here the engine asks for no diff.
    let forced = ["up", "--skip-preview", "--replace", "**app"];
    stack.deploy(&forced).fails_with(ABSENT);
    assert_eq!(stack.fixture().cloud(), objects);
    let checked = stack.causeway(&["upgrade-check", Fixture::SOURCE, "1.0.0"]);
    checked.assert_says("defers its plan");
}

#[test]
#[ignore = "slow"]
fn a_tainted_object_whose_plan_is_deferred_previews_and_is_replaced_in_time() {
    let stack = Stack::new();
    stack.add_fixture("1.0.0", &spec("framework"), &[]);
    let mut resources = json!({"app": {"type": "fixture:App", "properties": {"name": "a"}}});
    stack.program(json!({"resources": resources}));
    stack
        .fixture()
        .set_faults(json!([{"on": "create", "after": true, "error": "half made"}]));
    stack.try_up().fails_with("tainted");

    stack.fixture().set_faults(deferring(&[("plan", "fixture_app")]));
    resources["cluster"] = json!({"type": "fixture:Cluster"});
    resources["app"]["options"] = json!({"dependsOn": ["${cluster}"]});
    stack.program(json!({"resources": resources}));
    assert_one_says(&stack.preview().messages("warning"), &[ABSENT]);
    assert!(stack.up().ops("app").contains(&"replace"));
    assert_eq!(stack.fixture().cloud().len(), 2);
}

#[test]
fn an_object_that_may_have_gone_with_what_it_depends_on_is_read() {
    let plugin = Plugin::new(&spec("framework"));
    let (app, inputs) = (plugin.resource("fixture:index/app:App", "app"), json!({"name": "a"}));
    let object = app.create(&inputs).unwrap();
    plugin.fixture().set_faults(deferring(&[("plan", "fixture_app")]));
    app.diff(&object, &inputs).unwrap();
    plugin.fixture().set_faults(json!([]));
    plugin.fixture().remove(plugin.fixture().cloud().keys().next().unwrap());
    assert_eq!(app.diff(&object, &inputs).unwrap(), Some(vec!["id".to_owned()]));
}

#[test]
fn a_deferred_read_or_delete_changes_nothing() {
    for sdk in ALL {
        let plugin = Plugin::new(&spec(sdk));
        let app = plugin.resource("fixture:index/app:App", "app");
        let object = app.create(&json!({"name": "a"})).unwrap();
        let calls = [
            ("read", "fixture_app"),
            ("plan_destroy", "fixture_app"),
            ("read_data", "fixture_node"),
        ];
        plugin.fixture().set_faults(deferring(&calls));
        let mut failures = vec![
            app.read(&object).unwrap_err(),
            plugin.invoke("fixture:index/getNode:getNode", &json!({})).unwrap_err(),
        ];
        // SDKv2 plans no destroy.
        failures.extend((*sdk != "sdkv2").then(|| app.delete(&object).unwrap_err()));
        for failure in failures {
            assert_one_says(&[&failure.message], &[ABSENT, "Run this again"]);
        }
        assert_eq!(plugin.fixture().cloud().len(), 1);
    }
}

/// Pulumi 3.277 makes no call about a resource while its provider's settings are unknown, but another host may.
#[test]
fn inputs_are_validated_while_the_settings_are_unknown() {
    let plugin = Plugin::start(&spec("framework"), |_| {});
    plugin
        .configure(&json!({"host": "04da6b54-80e4-46f7-96ec-b56ff0331ba9"}))
        .unwrap();
    assert_eq!(
        plugin.fixture().calls_to("ConfigureProvider")[0]["config"]["host"],
        unknown()
    );
    let app = plugin.resource("fixture:index/app:App", "app");
    assert_one_says(&[&app.check(&json!({"size": 1.5})).unwrap_err().message], &["size"]);
    app.check(&json!({"size": 1})).unwrap();
}

/// The definition of the kind `PLURAL` without its `s`, and an object of that kind.
fn kind_and_object(plural: &str) -> [Value; 2] {
    let kind = plural[..1].to_uppercase() + &plural[1..plural.len() - 1];
    let schema = json!({"type": "object", "properties": {"spec": {"type": "object", "properties": {"size": {"type": "integer"}}}}});
    let definition = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.example.test")},
        "spec": {
            "group": "example.test",
            "scope": "Cluster",
            "names": {"plural": plural, "kind": kind},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
        },
    });
    let object =
        json!({"apiVersion": "example.test/v1", "kind": kind, "metadata": {"name": "one"}, "spec": {"size": 3}});
    [definition, object].map(|manifest| {
        let options = json!({"provider": "${cluster}"});
        json!({"type": "kubernetes:Manifest", "properties": {"manifest": manifest}, "options": options})
    })
}

#[test]
#[ignore = "needs a Kubernetes API server"]
fn kubernetes_previews_with_unknown_settings_and_with_a_kind_that_is_yet_to_be_defined() {
    let (kubernetes, stack) = (Kubernetes::start(), Stack::new());
    stack.add_published("kubernetes", "3.1.0");
    stack.add_published("random", "3.9.0");
    let mut settings = kubernetes.provider_block();
    let shuffled = json!({"type": "random:Shuffle", "properties": {"inputs": [settings["host"]]}});
    settings["host"] = json!("${address.results[0]}");
    let [widgets, _] = kind_and_object("widgets");
    let cluster = json!({"type": "pulumi:providers:kubernetes", "properties": settings});
    let mut resources = json!({"address": shuffled, "cluster": cluster, "widgets": widgets});
    stack.program(json!({"resources": resources}));
    assert_eq!(stack.preview().op("widgets"), "create");
    stack.up();
    assert!(kubernetes.get("apis/example.test/v1/widgets").is_some());

    let [gadgets, gadget] = kind_and_object("gadgets");
    resources["gadget"] = gadget;
    stack.program(json!({"resources": resources}));
    assert_one_says(
        &stack.preview().messages("warning"),
        &["`kubernetes_manifest` is unknown"],
    );
    stack.try_up().fails_with("the provider has deferred this");

    resources["gadgets"] = gadgets;
    resources["gadgets"]["properties"]["wait"] = json!({"conditions": [{"type": "Established", "status": "True"}]});
    resources["gadget"]["options"]["dependsOn"] = json!(["${gadgets}"]);
    stack.program(json!({"resources": resources}));
    stack
        .preview()
        .assert_changes(&[("gadgets", "create"), ("gadget", "create")]);
    // The provider learns the cluster's kinds once in each run.
    stack.try_up().fails_with("even if this run has made that");
    stack.up().assert_changes(&[("gadget", "create")]);
    assert_eq!(
        kubernetes.get("apis/example.test/v1/gadgets/one").unwrap()["spec"]["size"],
        3
    );
    stack.preview().assert_no_changes();
    stack.destroy();
    assert!(kubernetes.get("apis/example.test/v1/gadgets/one").is_none());
}
