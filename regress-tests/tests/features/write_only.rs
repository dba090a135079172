//! Write-only values reach the provider and are stored nowhere.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regress_tests::{Bridge, Output, Stack};
use serde_json::{Value, json};

use crate::support::*;
use crate::{ALL, FRAMEWORKS, names, read};

/// Every write-only value here starts so.
const MARK: &str = "unkept";

fn value(what: &str, step: usize) -> String {
    format!("{MARK}-{what}-{step}")
}

/// A case with the inputs for each step: create, change the values alone, update, replace, and update twice more.
fn stepped(case: Case, inputs: impl Fn(usize) -> Value) -> Case {
    let settings = [(1, "a"), (1, "a"), (2, "a"), (2, "b"), (3, "b"), (4, "b")];
    settings
        .into_iter()
        .enumerate()
        .fold(case, |case, (step, (revision, zone))| {
            let mut inputs = inputs(step);
            (inputs["revision"], inputs["zone"]) = (json!(revision), json!(zone));
            case.inputs(inputs)
        })
}

fn resource(mut schema: Value) -> Value {
    schema["attributes"]["revision"] = json!("optional int");
    schema["attributes"]["zone"] = json!("optional force_new string");
    schema
}

fn user() -> Value {
    json!({"login": "required string", "token": "optional write_only string"})
}

fn login() -> Case {
    let schema = resource(json!({
        "attributes": {"password": "required write_only string", "pin": "optional write_only int"},
        "blocks": {"user": {"nesting": "list", "attributes": user()}},
    }));
    let inputs = |step| {
        let users = json!([{"login": "ann"}, {"login": "bo", "token": {"fn::secret": value("token", step)}}]);
        json!({"password": value("password", step), "pin": 73519004, "users": users})
    };
    stepped(Case::new("login", ALL, schema), inputs).drift(|object| object["revision"] = json!(9))
}

/// The value lies inside a secret, or is a collection.
fn vault() -> Case {
    let schema = resource(json!({"attributes": {
        "owner": {"optional": true, "nested": {"nesting": "single", "attributes": user()}},
        "headers": "optional write_only map:string",
    }}));
    stepped(Case::new("vault", FRAMEWORK, schema), |step| {
        let owner = json!({"fn::secret": {"login": "ann", "token": value("token", step)}});
        json!({"owner": owner, "headers": {value("key", step): value("header", step)}})
    })
}

/// The value is unknown in a preview of a create or a replacement.
fn follower() -> Case {
    let schema = resource(json!({"attributes": {"password": "optional write_only string"}}));
    let inputs = |_| json!({"password": {"fn::secret": format!("{MARK}-${{SDK_login.id}}")}});
    stepped(Case::new("follower", ALL, schema), inputs)
}

fn seeded() -> Case {
    let schema = json!({"attributes": {"seed": "optional write_only force_new string"}});
    let inputs = |step| json!({"seed": value("seed", step)});
    Case::new("seeded", FRAMEWORKS, schema)
        .inputs(inputs(0))
        .inputs(inputs(1))
        .inputs(json!({}))
}

fn ignored() -> Case {
    let schema = resource(json!({"attributes": {"password": "optional write_only string"}}));
    stepped(
        Case::new("ignored", BOTH, schema),
        |step| json!({"password": value("password", step)}),
    )
    .options(json!({"ignoreChanges": ["password"]}))
}

/// Each command, and what could be read afterwards: the state with its secrets shown, and all the backend's files.
struct Run {
    scenes: BTreeMap<&'static str, (Scene, String)>,
    /// Of a create, in which some values are unknown, and of an update.
    saved_plans: [String; 2],
    imported_code: String,
}

impl Run {
    fn scene(&self, name: &str) -> &Scene {
        &self.scenes[name].0
    }
}

static RUN: LazyLock<Run> = LazyLock::new(|| {
    let mut project = Project::new(vec![login(), vault(), follower(), seeded(), ignored()]);
    project.set_env("PULUMI_EXPERIMENTAL", "true"); // For saved plans.
    let mut scenes = BTreeMap::new();
    let mut keep = |name, scene: Scene| {
        let files = Output::of(project.command("grep").args(["-rh", ""]).arg(project.folder("state"))).success();
        scenes.insert(
            name,
            (scene, format!("{}{}", project.export_with_secrets().0, files.stdout)),
        );
    };
    keep(
        "preview",
        project.run("preview --diff --show-secrets --save-plan=create.json"),
    );
    keep(
        "create",
        project.run("up --skip-preview --diff --show-secrets --plan=create.json"),
    );
    project.step(1);
    keep("values alone", project.up());
    project.step(2);
    keep("update", project.run("up --skip-preview --diff --show-secrets"));
    project.step(3);
    keep("replace", project.run("up --diff --show-secrets"));
    project.step(4);
    keep(
        "save a plan",
        project.run("preview --save-plan=plan.json --show-secrets"),
    );
    keep("follow the plan", project.run("up --skip-preview --plan=plan.json"));
    project.drift();
    keep("refresh", project.run("refresh --skip-preview --diff"));

    project.step(5);
    let fault = |name| json!({"on": "update", "type": name, "after": true, "error": "too weak", "quote": "password"});
    project
        .fixture()
        .set_faults(names(ALL, "login").into_iter().map(fault).collect());
    keep("failed update", project.failing_up());
    project.fixture().set_faults(json!([]));
    keep("retry", project.run("up --skip-preview --refresh"));

    let import = |sdk: &&str| {
        project.put_object(&format!("{sdk}_login"), "found", json!({"id": "found", "revision": 1}));
        json!({"type": format!("{sdk}:index/login:Login"), "name": format!("{sdk}_found"), "id": "found"})
    };
    project.write(
        "import.json",
        json!({"resources": ALL.iter().map(import).collect::<Value>()}).to_string(),
    );
    keep(
        "import",
        project.run("import --skip-preview --protect=false --file=import.json --out=code.txt"),
    );

    let adopt = |sdk: &&str| {
        project.put_object(
            &format!("{sdk}_login"),
            "adopted",
            json!({"id": "adopted", "revision": 1}),
        );
        let properties = json!({"revision": 2, "password": value("password", 6)});
        let resource =
            json!({"type": format!("{sdk}:Login"), "properties": properties, "options": {"import": "adopted"}});
        (format!("{sdk}_adopted"), resource)
    };
    project.program(json!({"resources": ALL.iter().map(adopt).collect::<Value>()}));
    keep("import by option", project.up());
    Run {
        scenes,
        saved_plans: ["create.json", "plan.json"].map(|name| read(&project, name)),
        imported_code: read(&project, "code.txt"),
    }
});

#[test]
#[ignore = "slow"]
fn no_command_stores_or_shows_a_value() {
    for (name, (scene, readable)) in &RUN.scenes {
        for (place, text) in [("the state", readable), ("the output", &scene.text())] {
            let leak = text
                .find(MARK)
                .or(text.find("73519004"))
                .map(|at| &text[at.saturating_sub(300)..at + 8]);
            assert_eq!(leak, None, "in {place} of `{name}`");
        }
    }
    // What was searched does reveal secrets.
    assert!(RUN.scenes["create"].1.contains("plaintext"));
    for plan in &RUN.saved_plans {
        assert!(plan.contains("framework_login") && !plan.contains(MARK), "{plan}");
    }
}

#[test]
#[ignore = "slow"]
fn each_apply_gets_the_programs_present_values() {
    for (scene, step) in [
        ("create", 0),
        ("update", 2),
        ("replace", 3),
        ("follow the plan", 4),
        ("failed update", 5),
    ] {
        let scene = RUN.scene(scene);
        for name in &names(ALL, "login") {
            let config = &scene.apply(name)["config"];
            assert_eq!(
                [&config["password"], &config["pin"]],
                [&json!(value("password", step)), &number(73519004)]
            );
            let users = json!([{"login": "ann", "token": null}, {"login": "bo", "token": value("token", step)}]);
            assert_eq!(config["user"], users);
            assert!(scene.outputs(name)["password"].is_null(), "{}", scene.outputs(name));
        }
        let config = &scene.apply("framework_vault")["config"];
        assert_eq!(config["owner"], json!({"login": "ann", "token": value("token", step)}));
        assert_eq!(config["headers"], json!({value("key", step): value("header", step)}));
    }
}

#[test]
#[ignore = "slow"]
fn a_new_value_alone_changes_nothing_unless_it_replaces() {
    let scene = RUN.scene("values alone");
    scene.assert_changes(&[("framework_seeded", "replace"), ("framework5_seeded", "replace")]);
    for name in &names(FRAMEWORKS, "seeded") {
        scene.assert_diff(name, &[("seed", "update-replace")]);
        assert_eq!(scene.apply(name)["config"]["seed"], value("seed", 1));
    }
    for name in &names(ALL, "login") {
        RUN.scene("update").assert_diff(name, &[("revision", "update")]);
        RUN.scene("replace").assert_op(name, "replace");
    }
}

#[test]
#[ignore = "slow"]
fn a_value_may_be_unknown_in_a_preview() {
    for (follower, login) in names(ALL, "follower").iter().zip(&names(ALL, "login")) {
        assert_eq!(RUN.scene("preview").plan(follower)["config"]["password"], unknown());
        for scene in [RUN.scene("create"), RUN.scene("replace")] {
            assert_eq!(
                scene.apply(follower)["config"]["password"],
                format!("{MARK}-{}", scene.id(login))
            );
        }
    }
}

#[test]
#[ignore = "slow"]
fn a_refresh_shows_drift_and_gives_the_provider_no_stand_in() {
    let scene = RUN.scene("refresh");
    for name in &names(ALL, "login") {
        scene.assert_op(name, "update");
        assert_eq!(scene.outputs(name)["revision"], 9);
        for plan in scene.calls(name, "PlanResourceChange") {
            assert!([Value::Null, unknown()].contains(&plan["config"]["password"]), "{plan}");
        }
    }
    scene.assert_op("framework_vault", "same");
}

#[test]
#[ignore = "slow"]
fn a_failure_that_quotes_a_value_keeps_its_other_words() {
    for name in &names(ALL, "login") {
        assert_one_says(
            &RUN.scene("failed update").said(name, "error"),
            &["too weak", "password is"],
        );
        assert_eq!(RUN.scene("retry").outputs(name)["revision"], 4);
    }
}

#[test]
#[ignore = "slow"]
fn an_import_needs_no_value_and_takes_the_programs() {
    assert!(RUN.imported_code.contains("revision: 1"), "{}", RUN.imported_code);
    for sdk in ALL {
        RUN.scene("import").assert_op(&format!("{sdk}_found"), "import");
        let applies = RUN
            .scene("import by option")
            .calls(&format!("{sdk}_login"), "ApplyResourceChange");
        let update = applies
            .iter()
            .find(|apply| apply["action"] == "update")
            .expect("the revision differs");
        assert_eq!(update["prior"]["id"], "adopted");
        assert_eq!(update["config"]["password"], value("password", 6));
    }
}

#[test]
#[ignore = "slow"]
fn a_value_that_ignore_changes_hides_is_null_with_a_warning() {
    for name in &both("ignored") {
        assert!(RUN.scene("update").apply(name)["config"]["password"].is_null());
        assert_one_says(
            &RUN.scene("update").said(name, "warning"),
            &["password", "ignoreChanges"],
        );
        assert_eq!(
            RUN.scene("replace").apply(name)["config"]["password"],
            value("password", 3)
        );
    }
}

#[test]
#[ignore = "slow"]
fn a_value_that_the_go_bridge_stored_is_dropped_by_the_next_up() {
    let mut stack = Stack::on(Bridge::Go);
    let attributes = json!({"password": {"type": "string", "optional": true, "write_only": true}});
    stack.add_fixture(
        "1.0.0",
        &json!({"sdk": "raw6", "resources": {"fixture_login": {"attributes": attributes}}}),
        &[],
    );
    stack.program(json!({"resources": {"it": {"type": "fixture:Login", "properties": {"password": MARK}}}}));
    stack.up();
    assert!(stack.export_with_secrets().0.to_string().contains(MARK));
    stack.use_bridge(Bridge::StandIn);
    stack.up().assert_no_changes();
    assert!(!stack.export_with_secrets().0.to_string().contains(MARK));
}

#[test]
#[ignore = "slow"]
fn what_would_lose_or_store_a_value_is_refused() {
    let attributes = json!({"password_wo": "optional write_only string", "password_wo_version": "optional int"});
    let inputs = |version| json!({"passwordWo": MARK, "passwordWoVersion": version});
    let login = Case::new("login", BOTH, json!({"attributes": attributes}))
        .inputs(inputs(1))
        .inputs(inputs(2));
    let project = Project::new(vec![login.options(json!({"ignoreChanges": ["passwordWo"]}))]);
    let created = project.up();
    project.step(1);
    let failed = project.failing_up();
    for name in &both("login") {
        assert_one_says(
            &failed.said(name, "error"),
            &["passwordWo", "needs this write-only value", "ignoreChanges"],
        );
        assert_eq!(failed.actions(name), [""; 0]);
        assert_eq!(failed.outputs(name)["passwordWoVersion"], 1);
    }

    let get = json!({"id": created.id("framework_login"), "state": {"passwordWo": MARK}});
    // In a `get`, the YAML host does not find a parameterized package's default provider.
    project.program(json!({"resources": {
        "explicit": {"type": "pulumi:providers:framework"},
        "found": {"type": "framework:Login", "get": get, "options": {"provider": "${explicit}"}},
    }}));
    assert_one_says(
        &project.try_run("up --skip-preview").messages("error"),
        &["passwordWo", "`get` would store it"],
    );
    assert!(!project.export_with_secrets().0.to_string().contains(MARK));
}
