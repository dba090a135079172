//! What an import makes of each kind of object, and of a stack that is not empty.

use fs_err as fs;
use regress_tests::{Output, Stack, tools};
use serde_json::{Value, json};

use crate::{FIXTURE, assert_previews_clean, files_with, import, node, nodes, stack_with, state};

#[test]
#[ignore = "slow"]
fn format_3_runs_the_providers_migrate_state() {
    let string = json!({"type": "string", "optional": true});
    let stack = stack_with(
        "sdkv2",
        json!({"fixture_disk": {
            "version": 2,
            "migrate_below": 1,
            "upgraders": {
                "0": [{"op": "require", "path": "size"}, {"op": "rename", "path": "size", "to": "size_gb"}],
                "1": [{"op": "default", "path": "tier", "value": "standard"}],
            },
            "attributes": {
                "size_gb": {"type": "int", "required": true}, "tier": string,
                "tags": {"type": ["map", "string"], "optional": true},
                "zones": {"type": ["set", "string"], "optional": true},
            },
        }}),
    );
    let flatmap = json!({"id": "d-1", "size": "20", "tags.%": "1", "tags.a.b": "c", "zones.#": "1", "zones.2819": "x"});
    let meta = json!({"schema_version": "0", "e2bfb730-ecaa-11e6-8f88-34363bc7c4c0": {"create": 600000000000_i64}});
    let disk = json!({"type": "fixture_disk", "primary": {"id": "d-1", "attributes": flatmap, "meta": meta}});
    let state = json!({"version": 3, "modules": [{"path": ["root"], "resources": {"fixture_disk.data": disk}}]});
    import(&stack, &state, &["--program=Main.yaml"]).success();
    let upgrade = &stack
        .fixture()
        .take_calls()
        .into_iter()
        .find(|call| call["rpc"] == "UpgradeResourceState")
        .unwrap();
    assert_eq!((&upgrade["flatmap"], &upgrade["version"]), (&flatmap, &json!(0)));
    let inputs = json!({"sizeGb": 20, "tier": "standard", "tags": {"a.b": "c"}, "zones": ["x"]});
    assert_eq!(stack.stored().resource("fixture_disk.data")["inputs"], inputs);
    assert_previews_clean(&stack, 1);
    let private = r#"{"e2bfb730-ecaa-11e6-8f88-34363bc7c4c0":{"create":600000000000}}"#;
    assert_eq!(stack.fixture().calls_to("PlanResourceChange")[0]["private"], private);
}

#[test]
#[ignore = "slow"]
fn a_tainted_object_is_replaced_and_a_deposed_one_deleted() {
    let stack = stack_with("sdkv2", nodes());
    let state = state([
        node("", "broken", &[("broken", json!({"status": "tainted"}))]),
        node(
            "",
            "web",
            &[("old", json!({"deposed": "0a1b2c3d"})), ("new", json!({}))],
        ),
        node("", "orphan", &[("orphan", json!({"deposed": "0a1b2c3d"}))]),
        node("", "shared", &[("shared", json!({"skip_destroy": true}))]),
    ]);
    let imported = import(&stack, &state, &["--program=Main.yaml"]).fails_with("0 to update, 1 to replace");
    imported.assert_says("fixture_node.broken (fixture:index/node:Node); tainted");
    imported.assert_says("fixture_node.web (fixture:index/node:Node); deposed");

    let exported = stack.causeway(&["state", "export"]).json();
    let summary = |object: &Value| {
        json!([
            object["attributes"]["id"],
            object["status"],
            object["deposed"].is_string(),
            object["skip_destroy"]
        ])
    };
    let objects = exported["resources"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|it| it["instances"].as_array().unwrap());
    let expected = json!([
        ["broken", "tainted", false, null],
        ["orphan", null, true, null],
        ["shared", null, false, true],
        ["new", null, false, null],
        ["old", null, true, null],
    ]);
    assert_eq!(objects.map(summary).collect::<Value>(), expected);

    let applied = || {
        let calls = stack
            .fixture()
            .take_calls()
            .into_iter()
            .filter(|call| call["rpc"] == "ApplyResourceChange");
        let mut applied: Vec<_> = calls
            .map(|it| format!("{} {}", it["action"], it["prior"]["id"]).replace('"', ""))
            .collect();
        applied.sort();
        applied
    };
    stack.up();
    assert_eq!(
        applied(),
        ["create null", "delete broken", "delete old", "delete orphan"]
    );
    // Added again, the deposed object would be deleted again, and its ID may be another's by then.
    import(&stack, &state, &[])
        .success()
        .assert_says("orphan (fixture:index/node:Node); deposed, and left out");
    stack.destroy();
    assert_eq!(applied(), ["delete broken", "delete new"]);
}

#[test]
#[ignore = "slow"]
fn secrets_are_encrypted_and_write_only_values_dropped() {
    let string = json!({"type": "string", "optional": true});
    let stack = stack_with(
        "raw6",
        json!({"fixture_login": {
            "version": 1,
            "upgraders": {"0": [{"op": "rename", "path": "old_token", "to": "token"}]},
            "attributes": {
                "id": {"type": "string", "computed": true}, "user": string, "token": string,
                "url": {"type": "string", "computed": true},
                "pins": {"type": ["set", "string"], "optional": true},
                "password": {"type": "string", "optional": true, "write_only": true},
            },
        }}),
    );
    let attribute = |name: &str| json!({"type": "get_attr", "value": name});
    let element = json!({"type": "index", "value": {"type": "string", "value": "hush-pin"}});
    let login = json!({
        "mode": "managed", "type": "fixture_login", "name": "a", "provider": FIXTURE,
        "instances": [{
            "attributes": {
                "id": "l-1", "user": "ann", "old_token": "hush-token", "url": "https://hush-token@example.test",
                "pins": ["hush-pin"], "password": "never-stored",
            },
            "sensitive_attributes": [[attribute("old_token")], [attribute("pins"), element]],
        }],
    });
    let state = state([login]);
    stack
        .fixture()
        .set_faults(json!([{"on": "upgrade", "error": "refused", "quote": "old_token"}]));
    let refused = import(&stack, &state, &[]).fails_with("resource 'fixture_login.a': refused");
    assert!(
        refused.text().contains("[secret]") && !refused.text().contains("hush"),
        "{refused}"
    );
    stack.fixture().set_faults(json!([]));

    import(&stack, &state, &["--program=Main.yaml"]).success();
    let file = stack.folder("project").join("terraform.tfstate");
    assert_eq!(
        [stack.folder("project"), stack.folder("state")].map(|it| files_with(it, "hush")),
        [vec![file], vec![]]
    );
    assert_eq!(stack.stored().resource("fixture_login.a")["inputs"]["user"], "ann");
    let revealed = stack.export_with_secrets();
    assert_eq!(revealed.outputs("fixture_login.a")["token"], "hush-token");
    let config = stack.pulumi(&["config", "--show-secrets"]).success().stdout;
    assert!(config.contains("hush-token") && !(revealed.0.to_string() + &config).contains("never-stored"));
    assert_previews_clean(&stack, 1);

    // A second run does not undo a rotation.
    let key = "aLoginToken";
    stack.pulumi(&["config", "set", "--secret", key, "rotated"]).success();
    import(&stack, &state, &["--program=Main.yaml"])
        .success()
        .assert_says("In the stack already: 1");
    stack.pulumi(&["config", "get", key]).success().assert_says("rotated");
}

#[test]
#[ignore = "slow"]
fn an_early_state_has_no_marks_and_no_provider_settings() {
    let attributes = json!({"note": {"type": "string", "optional": true}, "key": {"type": "string", "computed": true, "sensitive": true}});
    let provider = json!({"attributes": {"region": {"type": "string", "optional": true}}});
    let stack = Stack::new();
    let spec = json!({"sdk": "sdkv2", "provider": provider, "resources": {"fixture_user": {"attributes": attributes}}});
    stack.add_fixture("1.0.0", &spec, &[]);
    let user = |id: &str, note: &str, needs: &[&str]| {
        let primary = json!({"id": id, "attributes": {"note": note, "key": format!("hush-{id}")}});
        json!({"provider": "provider.fixture.west", "depends_on": needs, "primary": primary})
    };
    let resources = json!({
        "fixture_user.a": user("a", "open", &[]), "fixture_user.b": user("b", "key=hush-a", &["fixture_user.a"]),
    });
    let state = json!({"version": 3, "modules": [{"path": ["root"], "resources": resources, "outputs": {"o": {"value": "hush-b"}}}]});
    import(&stack, &state, &[]).fails_with("`pulumi config set fixture.west:NAME VALUE`, or give --allow-no-settings");
    import(&stack, &state, &["--program=Main.yaml", "--allow-no-settings"]).success();
    let file = stack.folder("project").join("terraform.tfstate");
    assert_eq!(
        [stack.folder("project"), stack.folder("state")].map(|it| files_with(it, "hush")),
        [vec![file], vec![]]
    );
    assert_eq!(stack.stored().resource("fixture_user.a")["inputs"]["note"], "open");
    assert_previews_clean(&stack, 2);

    stack.configure(json!({"fixture.west:region": "west"}));
    let more =
        json!({"version": 3, "modules": [{"path": ["root"], "resources": {"fixture_user.c": user("c", "", &[])}}]});
    import(&stack, &more, &[]).fails_with("fixture.west was deployed with; run `pulumi up` first");
}

#[test]
#[ignore = "slow"]
fn a_stack_keeps_all_that_it_has() {
    let stack = stack_with("sdkv2", nodes());
    let resource = |name: Value| json!({"type": "fixture:Node", "properties": {"name": name}});
    stack.program(json!({"resources": {"own": resource(json!("own"))}, "outputs": {"url": {"fn::secret": "own"}}}));
    stack.up();
    let before = stack.export_with_secrets();
    let mut first = state([node("", "a", &[("a", json!({}))])]);
    first["outputs"] = json!({"url": {"value": "imported", "type": "string"}, "port": {"value": 80, "type": "number"}});

    let dry = import(&stack, &first, &["--dry-run", "--program=New.yaml"]).success();
    dry.assert_says("+ fixture_node.a (fixture:index/node:Node)\nWould import 1 resource into dev");
    import(&stack, &first, &["--program=Pulumi.dev.yaml"]).fails_with("exists; give --program another name");
    fs::remove_file(stack.folder("project").join("Main.yaml")).unwrap();
    for program in ["--program=Main.yaml", "--program=main.yaml"] {
        import(&stack, &first, &[program]).fails_with("in the place of the project's program");
    }
    assert!(!stack.folder("project").join("New.yaml").exists());
    assert_eq!(stack.stored().names(), ["own"]);

    let imported = import(&stack, &first, &["--program=New.yaml"]).success();
    imported.assert_says("Pulumi does not run this file");
    let after = stack.export_with_secrets();
    assert_eq!(after.resource("own"), before.resource("own"));
    assert_eq!(after.resource("fixture_node.a")["protect"], true);
    assert_eq!(
        after.resource("fixture_node.a")["provider"],
        before.resource("own")["provider"]
    );
    assert_eq!(stack.outputs(), json!({"url": "own", "port": 80}));

    // One taken name keeps out the whole file.
    let second = state([
        node("", "b", &[("b", json!({}))]),
        node("", "a", &[("another", json!({}))]),
    ]);
    import(&stack, &second, &[]).fails_with("other objects under 1 of the names: fixture_node.a. If");
    assert_eq!(stack.stored().names(), ["own", "fixture_node.a"]);

    // An object is known again under another name, and what is new depends on that.
    stack
        .pulumi(&[
            "state",
            "rename",
            after.resource("fixture_node.a")["urn"].as_str().unwrap(),
            "renamed",
        ])
        .success();
    let user = node("", "c", &[("c", json!({"dependencies": ["fixture_node.a"]}))]);
    import(&stack, &state([first["resources"][0].clone(), user]), &[])
        .success()
        .assert_says("already: 1");
    let stored = stack.stored();
    assert_eq!(stored.names(), ["own", "renamed", "fixture_node.c"]);
    assert_eq!(
        stored.resource("fixture_node.c")["dependencies"],
        json!([stored.resource("renamed")["urn"]])
    );

    // An ID that every object has does not make two of them one.
    let with = |name: &str| {
        let mut constant = node("", "d", &[("none", json!({}))]);
        constant["instances"][0]["attributes"]["name"] = json!(name);
        state([constant])
    };
    import(&stack, &with("one"), &[]).success();
    import(&stack, &with("another"), &[]).fails_with("other objects under 1 of the names");

    let backup = imported
        .stderr
        .lines()
        .find_map(|line| line.strip_prefix("Saved the stack's earlier state as "));
    assert!(fs::read_to_string(backup.unwrap()).unwrap().contains("ciphertext"));
    stack.pulumi(&["stack", "import", "--file", backup.unwrap()]).success();
    assert_eq!(
        stack.export_with_secrets().0["deployment"]["resources"],
        before.0["deployment"]["resources"]
    );
}

#[test]
#[ignore = "slow"]
fn a_flag_names_the_release_and_another_stack_with_a_passphrase_takes_standard_input() {
    let mut stack = Stack::new();
    stack.set_env("PULUMI_CONFIG_PASSPHRASE", "for this test");
    stack.pulumi(&["stack", "init", "prod", "--no-select"]).success();
    let spec = json!({"sdk": "sdkv2", "resources": nodes()});
    ["1.0.0", "1.1.0-rc.1"]
        .into_iter()
        .for_each(|version| _ = stack.put_fixture(version, &spec));
    let mut state = state([node("", "a", &[("a", json!({"private": "bnVsbA=="}))])]);
    import(&stack, &state, &[]).fails_with("no release of the provider fixture is known; run `causeway add");

    state["resources"][0]["provider"] = json!(r#"provider["registry.terraform.io/-/fixture"]"#);
    stack.write("terraform.tfstate", state.to_string());
    let line = r#""$0" state import - --stack prod --provider causeway/fixture@1.1.0-rc.1 --program Main.yaml <terraform.tfstate"#;
    let imported = Output::of(stack.command("sh").args(["-c", line]).arg(tools::causeway())).success();
    imported.assert_says("causeway/fixture 1.1.0-rc.1, from --provider");
    assert_eq!(stack.stored().names(), [] as [String; 0]);
    stack.pulumi(&["stack", "select", "prod"]).success();
    assert!(stack.export().resource("fixture_node.a")["outputs"]["__meta"]["ciphertext"].is_string());
    let provider = stack.export().resource("fixture_node.a")["provider"].clone();
    stack.up().assert_no_changes();
    assert_eq!(stack.export().resource("fixture_node.a")["provider"], provider);
}
