//! Resource identities: stored, sent, upgraded, and taken by `pulumi import`.

use std::sync::LazyLock;

use regress_tests::Tofu;
use regress_tests::cross::assert_same_requests;
use regress_tests::plugin::Plugin;
use serde_json::{Value, json};

use crate::support::*;
use crate::{ALL, FRAMEWORKS, names, read, serving};

const UPGRADE: &str = "UpgradeResourceIdentity";
const IMPORT: &str = "ImportResourceState";

fn resource(identity: Value) -> Value {
    let attributes = json!({"zone": "optional force_new string", "note": "optional string"});
    json!({"attributes": attributes, "identity": identity})
}

/// An identity that has the resource's ID under `key`.
fn identity(key: &str) -> Value {
    json!({"attributes": {
        key: {"type": "string", "required": true, "copy_of": "id"},
        "account_id": {"type": "string", "value": "hush-account"},
    }})
}

/// Its second release renames a member of the identity.
fn server() -> Case {
    let mut renamed = identity("server_key");
    renamed["version"] = json!(1);
    renamed["upgraders"] = json!({"0": [{"op": "rename", "path": "server_id", "to": "server_key"}]});
    Case::new("server", ALL, resource(identity("server_id")))
        .release(resource(renamed))
        .inputs(json!({"zone": "a"}))
        .inputs(json!({"zone": "a", "note": "edited"}))
        .inputs(json!({"zone": "b"}))
}

/// It has an identity from its second release on.
fn latecomer() -> Case {
    Case::new("latecomer", ALL, resource(Value::Null)).release(resource(identity("server_id")))
}

/// A replacement has the same identity, as its plan shows.
fn singleton() -> Case {
    let identity = json!({"known_at_plan": true, "attributes": {"note": "required string"}});
    let inputs = |zone| json!({"note": "only", "zone": zone});
    Case::new("singleton", FRAMEWORKS, resource(identity))
        .inputs(inputs("a"))
        .inputs(inputs("a"))
        .inputs(inputs("b"))
}

struct Run {
    created: Scene,
    updated: Scene,
    replaced: Scene,
    /// A preview on the second release, then a refresh and another preview.
    upgraded: Scene,
    refreshed: Scene,
    settled: Scene,
    /// A preview on the first release again.
    downgraded: Scene,
    destroyed: Scene,
}

static RUN: LazyLock<Run> = LazyLock::new(|| {
    let project = Project::new(vec![server(), latecomer(), singleton()]);
    let [created, updated, replaced] = [0, 1, 2].map(|step| {
        project.step(step);
        project.up()
    });
    project.release(1, &[]);
    // A refresh runs on the release that the last `up` recorded.
    let (upgraded, refreshed, settled) = (project.up(), project.refresh(), project.preview());
    project.release(0, &[]);
    let downgraded = project.try_run("preview");
    project.release(1, &[]);
    Run {
        created,
        updated,
        replaced,
        upgraded,
        refreshed,
        settled,
        downgraded,
        destroyed: project.destroy(),
    }
});

fn expected(key: &str, id: &str) -> Value {
    json!({key: id, "account_id": "hush-account"})
}

#[test]
#[ignore = "slow"]
fn it_is_stored_as_a_secret_and_sent_with_each_plan_and_apply() {
    for name in &names(ALL, "server") {
        let identity = expected("server_id", RUN.created.id(name));
        assert_eq!(
            [
                &RUN.updated.plan(name)["identity"],
                &RUN.updated.apply(name)["identity"]
            ],
            [&identity; 2]
        );
        for plan in RUN.replaced.calls(name, "PlanResourceChange") {
            assert_eq!(
                plan["identity"],
                if plan["prior"].is_null() {
                    Value::Null
                } else {
                    identity.clone()
                },
                "{plan}"
            );
        }
    }
    // A delete has the identity of its plan, and SDKv2 asks for no such plan.
    for name in &names(FRAMEWORKS, "server") {
        assert_eq!(
            RUN.destroyed.plan(name)["identity"],
            expected("server_key", RUN.replaced.id(name))
        );
    }
    for scene in [&RUN.created, &RUN.updated, &RUN.refreshed] {
        scene.assert_hides("hush-account");
    }
}

#[test]
#[ignore = "slow"]
fn it_is_upgraded_only_when_older() {
    for name in &names(ALL, "server") {
        let (upgrade, id) = (RUN.upgraded.call(name, UPGRADE), RUN.replaced.id(name));
        assert_eq!(upgrade["version"], 0);
        assert_eq!(
            serde_json::from_str::<Value>(upgrade["raw_identity"].as_str().unwrap()).unwrap(),
            expected("server_id", id)
        );
        assert_eq!(
            RUN.refreshed.call(name, "ReadResource")["identity"],
            expected("server_key", id)
        );
        for scene in [&RUN.updated, &RUN.replaced, &RUN.settled, &RUN.destroyed] {
            assert_eq!(scene.calls(name, UPGRADE), [&Value::Null; 0]);
        }
    }
    RUN.upgraded.assert_no_changes();
    RUN.settled.assert_no_changes();
}

#[test]
#[ignore = "slow"]
fn a_newer_one_is_refused() {
    let scene = &RUN.downgraded;
    assert!(!scene.status.success(), "{scene}");
    assert_one_says(&scene.messages("error"), &["identity", "version 1", "version 0"]);
    for name in &names(ALL, "server") {
        assert!(scene.calls(name, UPGRADE).is_empty() && scene.calls(name, "PlanResourceChange").is_empty());
    }
}

#[test]
#[ignore = "slow"]
fn a_resource_that_had_none_gains_it_in_a_refresh() {
    for name in &names(ALL, "latecomer") {
        assert!(RUN.upgraded.plan(name)["identity"].is_null());
        assert!(RUN.upgraded.calls(name, UPGRADE).is_empty());
        assert_eq!(
            RUN.settled.plan(name)["identity"],
            expected("server_id", RUN.created.id(name))
        );
    }
}

#[test]
#[ignore = "slow"]
fn a_replacement_with_the_same_identity_deletes_first() {
    for name in &names(FRAMEWORKS, "singleton") {
        assert_eq!(RUN.replaced.actions(name), ["delete", "create"]);
    }
    for name in &names(ALL, "server") {
        assert_eq!(RUN.replaced.actions(name), ["create", "delete"]);
    }
}

#[test]
#[ignore = "slow"]
fn an_import_takes_it_in_either_spelling_and_asks_as_terraform_does() {
    let project = Project::new(vec![server()]);
    let ids = [
        ("camel", r#"{"serverId": "camel"}"#),
        ("snake", r#"{"server_id":"snake","account_id":"a"}"#),
        ("plain", "plain"),
    ];
    let mut resources = Vec::new();
    for (sdk, (key, id)) in ALL.iter().flat_map(|sdk| ids.map(|id| (sdk, id))) {
        project.put_object(&format!("{sdk}_server"), key, json!({"id": key, "zone": "a"}));
        resources.push(json!({"type": format!("{sdk}:index/server:Server"), "name": format!("{sdk}_{key}"), "id": id}));
    }
    project.write("import.json", json!({"resources": resources}).to_string());
    let imported = project.run("import --skip-preview --file=import.json --out=code.txt");
    project.write("Main.yaml", read(&project, "code.txt"));
    let previewed = project.preview();
    previewed.assert_no_changes();

    for sdk in ALL {
        let name = format!("{sdk}_server");
        for (key, _) in ids {
            assert_eq!(imported.id(&format!("{sdk}_{key}")), key);
            let plans = previewed.calls(&name, "PlanResourceChange");
            assert!(
                plans.iter().any(|plan| plan["identity"] == expected("server_id", key)),
                "{plans:#?}"
            );
        }

        let mut terraform = serving(&server(), sdk, Tofu::terraform());
        terraform.set_env("FIXTURE_DIR", project.fixture().folder);
        let body = json!({"provider": "fixture", "zone": "a"});
        terraform.config(json!({
            "resource": {&name: {"camel": body, "snake": body, "plain": body}},
            "import": [
                {"to": format!("{name}.camel"), "identity": {"server_id": "camel"}},
                {"to": format!("{name}.snake"), "identity": {"server_id": "snake", "account_id": "a"}},
                {"to": format!("{name}.plain"), "id": "plain"},
            ],
        }));
        terraform.tofu(&["plan"]).success();
        assert_same_requests(
            &name,
            &[IMPORT, "ReadResource"],
            &terraform.fixture().take_calls(),
            &imported.log,
        );
    }
}

#[test]
#[ignore = "slow"]
fn an_import_names_what_is_wrong_with_it() {
    let project = Project::new(vec![
        Case::new("server", FRAMEWORK, resource(identity("server_id"))),
        latecomer(),
    ]);
    project.put_object("framework_server", "a", json!({"id": "a"}));
    let server = "framework:index/server:Server";
    for (token, id, facts) in [
        (server, r#"{"accountId":"a"}"#, &["lacks `serverId`"][..]),
        (server, r#"{"serverId":"a","colour":"red"}"#, &["colour", "accountId"]),
        (server, r#"{"serverId":["a"]}"#, &["serverId", "string"]),
        (server, r#"{"serverId":"gone"}"#, &["does not exist"]),
        (
            "sdkv2:index/latecomer:Latecomer",
            r#"{"serverId":"a"}"#,
            &["sdkv2_latecomer", "no identity", "by its ID"],
        ),
    ] {
        project.write(
            "import.json",
            json!({"resources": [{"type": token, "name": "it", "id": id}]}).to_string(),
        );
        let failed = project.try_run("import --skip-preview --file=import.json");
        assert_one_says(&failed.messages("error"), facts);
        assert_eq!(failed.state.names(), [""; 0]);
    }
}

#[test]
#[ignore = "slow"]
fn another_text_in_the_import_option_deletes_the_object_only_if_it_names_another() {
    let texts = [
        "a",
        r#"{"serverId":"a"}"#,
        r#"{"server_id": "a"}"#,
        r#"{"serverId":"b"}"#,
    ];
    let import = |case: Case, text| case.step(json!({"properties": {"zone": "a"}, "options": {"import": text}}));
    let case = texts
        .into_iter()
        .fold(Case::new("server", BOTH, resource(identity("server_id"))), import);
    let project = Project::new(vec![case.inputs(json!({"zone": "b"}))]);
    for (name, id) in both("server").iter().flat_map(|name| [(name, "a"), (name, "b")]) {
        project.put_object(name, id, json!({"id": id, "zone": "a"}));
    }
    let [_, by_identity, respelt, other, replaced] = [0, 1, 2, 3, 4].map(|step| {
        project.step(step);
        project.up()
    });
    for name in &both("server") {
        for scene in [&by_identity, &respelt] {
            assert_eq!(
                (scene.actions(name).len(), scene.id(name), scene.objects(name).len()),
                (0, "a", 2),
                "{scene}"
            );
        }
        assert_one_says(&respelt.said(name, "warning"), &["`import` option", "not deleted"]);
        assert_eq!((other.id(name), &other.object(name)["id"]), ("b", &json!("b")));
        assert_eq!(replaced.actions(name), ["create", "delete"]);
        assert_eq!(replaced.object(name)["zone"], "b");
    }
}

/// A plugin whose provider has a fault in the call for identity schemas.
fn with_schema_fault(sdk: &str, mut fault: Value) -> Plugin {
    fault["on"] = json!("identity_schemas");
    let mut spec = server().spec_for(sdk, 0);
    spec["resources"] = json!({"fixture_server": spec["resources"][format!("{sdk}_server")]});
    if fault["status"] == "UNIMPLEMENTED" {
        spec["resources"]["fixture_server"]["identity"] = Value::Null;
    }
    Plugin::start(&spec, |sandbox| sandbox.fixture().set_faults(json!([fault])))
}

#[test]
fn a_provider_without_the_call_has_none_and_any_other_failure_is_an_error() {
    for sdk in BOTH {
        let plugin = with_schema_fault(sdk, json!({"status": "UNIMPLEMENTED"}));
        plugin.configure(&json!({})).unwrap();
        let server = plugin.resource("fixture:index/server:Server", "it");
        server
            .delete(&server.read(&server.create(&json!({})).unwrap()).unwrap())
            .unwrap();
        assert_eq!(plugin.fixture().fired().len(), 1);
        assert!(
            plugin
                .fixture()
                .calls()
                .iter()
                .all(|call| call.get("identity").is_none())
        );

        for (fault, cause) in [
            (json!({"status": "INTERNAL"}), "refuses this call"),
            (json!({"error": "no luck"}), "no luck"),
        ] {
            assert_one_says(
                &[&with_schema_fault(sdk, fault).configure(&json!({})).unwrap_err().message],
                &[cause],
            );
        }
    }
}
