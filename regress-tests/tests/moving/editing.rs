//! The first edits of an imported program, and what the configuration gives it. `estate.rs` has those that need AWS.

use fs_err as fs;
use regress_tests::Stack;
use serde_json::{Value, json};

use crate::{applied::Move, assert_plans_nothing, export_to, files_with, program::Program};

#[test]
fn a_dependent_follows_the_first_edit() {
    let moved = Move::of(
        r#"
        resource "fixture_server" "a" { name = "first" }
        resource "fixture_server" "b" {
          name   = "second"
          peer   = "http://${fixture_server.a.id}/"
          labels = { "fn::a:b" = "first" }
        }
        output "a" { value = fixture_server.a.name }"#,
    );
    moved
        .import(&[])
        .assert_says("Added to the package fixture only the types in use: fixture_server.");
    let mut program = Program::of(&moved.stack);
    assert_eq!(*program.inputs("fixture_server.a"), json!({"name": "first"}));
    assert_eq!(
        program.resource("fixture_server.b")["options"],
        json!({"deleteBeforeReplace": true})
    );

    Program::edit(&moved.stack, |program| {
        program.inputs("fixture_server.a")["name"] = json!("renamed")
    });
    moved.stack.up();
    assert_eq!(moved.server("second")["peer"], "http://renamed/");
    assert_eq!(moved.server("second")["labels"], json!({"fn::a:b": "first"}));
    assert_eq!(moved.stack.outputs(), json!({"a": "renamed"}));
}

#[test]
#[ignore = "slow"]
fn what_the_provider_filled_in_is_not_fixed_and_a_null_element_is_no_change() {
    for flags in [&[][..], &["--no-config"]] {
        let moved = Move::of(
            r#"
            resource "time_rotating" "key" { rotation_minutes = 1 }
            resource "random_password" "db" {
              length  = 20
              keepers = { a = "1", b = null }
            }"#,
        );
        moved.import(flags);
        let mut program = Program::of(&moved.stack);
        assert_eq!(*program.inputs("time_rotating.key"), json!({"rotationMinutes": 1}));
        assert_eq!(
            *program.inputs("random_password.db"),
            json!({"length": 20, "keepers": {"a": "1"}})
        );

        // In place of a wait, the state is made older.
        let mut state = moved.stack.export();
        let outputs = &mut state.resource_mut("time_rotating.key")["outputs"];
        let long_ago = json!("2020-01-01T00:00:00Z");
        (outputs["id"], outputs["rfc3339"]) = (long_ago.clone(), long_ago.clone());
        outputs["rotationRfc3339"] = json!("2020-01-01T00:01:00Z");
        moved.stack.import(&state);
        let rotation = moved.stack.deploy(&["up", "--skip-preview", "--refresh"]).success();
        assert!(rotation.ops("time_rotating.key").contains(&"create"), "{}", *rotation);
        assert_ne!(moved.stack.stored().outputs("time_rotating.key")["rfc3339"], long_ago);
        moved
            .stack
            .deploy(&["up", "--skip-preview", "--refresh", "--expect-no-changes"])
            .success();
    }
}

#[test]
#[ignore = "slow"]
fn write_only_values_come_from_the_configuration_or_from_the_user() {
    let moved = Move::of(
        r#"
        variable "given" { default = "hush-given" }
        ephemeral "random_password" "db" { length = 31 }
        resource "fixture_server" "made" {
          name             = "made"
          value_wo         = ephemeral.random_password.db.result
          value_wo_version = 1
        }
        resource "fixture_server" "literal" {
          name             = "literal"
          value_wo         = "hush-literal"
          value_wo_version = 1
        }
        resource "fixture_server" "given" {
          name             = "given"
          value_wo         = var.given
          value_wo_version = 1
        }"#,
    );
    moved.import(&[]).assert_says("1: given");
    assert_eq!(
        files_with(moved.stack.folder("project"), "hush"),
        [] as [std::path::PathBuf; 0]
    );

    // The object is not deleted for a create that would lack its value.
    Program::edit(&moved.stack, |program| {
        program.inputs("fixture_server.given")["name"] = json!("renamed")
    });
    moved.stack.try_up().fails_with("set the real value");
    assert!(moved.server("given").is_object());

    moved
        .stack
        .pulumi(&["config", "set", "--secret", "given", "hush-new"])
        .success();
    Program::edit(&moved.stack, |program| {
        program.inputs("fixture_server.made")["valueWoVersion"] = json!(2);
        program.inputs("fixture_server.literal")["valueWoVersion"] = json!(2);
    });
    moved.stack.fixture().take_calls();
    moved.stack.up();
    let applied = moved.stack.fixture().calls_to("ApplyResourceChange");
    let sent = |name: &str| &applied.iter().find(|call| call["config"]["name"] == name).unwrap()["config"]["value_wo"];
    assert_eq!([sent("literal"), sent("renamed")], ["hush-literal", "hush-new"]);
    assert_eq!(sent("made").as_str().unwrap().len(), 31);
}

#[test]
#[ignore = "slow"]
fn lifecycle_and_terraform_data_go_there_and_back() {
    let moved = Move::of(
        r#"
        resource "terraform_data" "text" { input = "hello" }
        resource "terraform_data" "typed" {
          input            = { ports = toset([80]), nothing = null }
          triggers_replace = [fixture_server.kept.id]
        }
        resource "terraform_data" "empty" {}
        resource "local_file" "note" {
          filename = "${abspath(path.root)}/note"
          content  = terraform_data.text.output
        }
        resource "fixture_server" "kept" {
          name = "kept"
          peer = "at first"
          timeouts { create = "9m" }
          lifecycle {
            prevent_destroy = true
            ignore_changes  = [peer]
          }
        }
        resource "fixture_server" "last" {
          name       = "last"
          depends_on = [local_file.note]
          lifecycle {
            create_before_destroy = true
            replace_triggered_by  = [terraform_data.text.output]
          }
        }"#,
    );
    let resources = |state: Value| {
        let mut all = state["resources"].as_array().unwrap().clone();
        all.sort_by_key(|resource| resource["name"].to_string());
        let kept = |resource: &Value| {
            let object = &resource["instances"][0];
            let needs = object["dependencies"].as_array().cloned().unwrap_or_default();
            json!([
                resource["name"],
                resource["provider"],
                object["attributes"],
                object["create_before_destroy"],
                needs
            ])
        };
        all.iter().map(kept).collect::<Vec<_>>()
    };
    let before = resources(moved.tofu.state());
    let flags = moved.tofu.state().to_string().matches("create_before_destroy").count();
    moved.import(&[]);
    let mut program = Program::of(&moved.stack);
    let kept = program.resource("fixture_server.kept");
    assert_eq!(
        kept["options"],
        json!({"protect": true, "deleteBeforeReplace": true, "ignoreChanges": ["peer"]})
    );
    assert_eq!(kept["properties"]["timeouts"], json!({"create": "9m"}));
    moved.stack.up().assert_no_changes();
    export_to(&moved.stack, &moved.tofu);
    assert_eq!(resources(moved.tofu.state()), before);
    assert_plans_nothing(&moved.tofu);

    Program::edit(&moved.stack, |program| {
        program.inputs("terraform_data.text")["input"] = json!("goodbye");
        program.inputs("fixture_server.last")["name"] = json!("later");
    });
    let up = moved.stack.up();
    up.assert_changes(&[("local_file.note", "replace"), ("fixture_server.last", "replace")]);
    assert_eq!(moved.file("note"), "goodbye");
    moved.tofu.write(
        "main.tf",
        moved
            .file("main.tf")
            .replace("hello", "goodbye")
            .replace("= \"last", "= \"later"),
    );
    export_to(&moved.stack, &moved.tofu);
    assert_plans_nothing(&moved.tofu);
    assert_eq!(
        moved.tofu.state().to_string().matches("create_before_destroy").count(),
        flags
    );
}

#[test]
#[ignore = "slow"]
fn each_secret_has_its_own_key() {
    let moved = Move::of(
        r#"
        resource "fixture_server" "a" {
          name  = "a"
          token = "hush-a\n"
        }
        resource "fixture_server" "b" {
          name   = "b"
          token  = "hush-b"
          labels = sensitive({ hush-key = "hush-label" })
        }"#,
    );
    moved.import(&[]);
    assert_eq!(
        files_with(moved.stack.folder("project"), "hush"),
        [] as [std::path::PathBuf; 0]
    );
    moved
        .stack
        .pulumi(&["config", "set", "--secret", "--path", "bServerToken", "hush-new"])
        .success();
    moved.stack.up().assert_changes(&[("fixture_server.b", "update")]);
    assert_eq!(
        [&moved.server("a")["token"], &moved.server("b")["token"]],
        ["hush-a\n", "hush-new"]
    );
    assert_eq!(moved.server("b")["labels"], json!({"hush-key": "hush-label"}));
}

#[test]
#[ignore = "slow"]
fn provider_settings_come_from_the_stack_and_else_from_their_block() {
    let moved = Move::of(
        r#"
        variable "endpoint" { default = "http://west" }
        provider "fixture" {
          region     = "north"
          access_key = "hush-key"
        }
        provider "fixture" {
          alias  = "west"
          region = "west"
          endpoint { s3 = var.endpoint }
        }
        resource "fixture_server" "a" { name = "a" }
        resource "fixture_server" "b" {
          provider = fixture.west
          name     = "b"
        }"#,
    );
    let set = |words: &[&str]| moved.stack.pulumi(&[&["config", "set"], words].concat()).success();
    moved
        .try_import(&[])
        .fails_with("main.tf:10: pulumi config set fixture.west:endpoints VALUE");
    set(&["--path", "fixture.west:endpoints[0].s3", "http://given"]);
    set(&["fixture:region", "south"]);
    moved
        .try_import(&[])
        .fails_with("main.tf:4: the stack's config has another `fixture:region`");
    moved.stack.pulumi(&["config", "rm", "fixture:region"]).success();

    moved.import(&[]);
    assert_eq!(
        files_with(moved.stack.folder("project"), "hush"),
        [] as [std::path::PathBuf; 0]
    );
    moved.stack.fixture().take_calls();
    moved.stack.up().assert_no_changes();
    let calls = moved.stack.fixture().calls_to("ConfigureProvider");
    let config = |region: &str| &calls.iter().find(|call| call["config"]["region"] == region).unwrap()["config"];
    assert_eq!(config("north")["access_key"], "hush-key");
    assert_eq!(config("west")["endpoint"], json!([{"s3": "http://given"}]));
}

#[test]
#[ignore = "slow"]
fn a_relative_path_keeps_its_meaning() {
    let moved = Move::of(
        r#"resource "local_file" "note" {
          filename = "out/note"
          content  = "first"
        }"#,
    );
    moved.import(&[]).assert_says("The provider local runs in ../../");
    moved.stack.refresh();
    assert_eq!(moved.stack.stored().names(), ["local_file.note"]);
    Program::edit(&moved.stack, |program| {
        program.inputs("local_file.note")["content"] = json!("second")
    });
    moved.stack.up();
    assert_eq!(moved.file("out/note"), "second");
    assert!(!moved.stack.folder("project").join("out").exists());
}

#[test]
#[ignore = "slow"]
fn a_configuration_that_is_broken_or_ahead_of_its_state_changes_nothing() {
    let applied = "resource \"fixture_server\" \"a\" {\n  name = \"a\"\n  peer = \"hush\"\n}\n";
    let moved = Move::of(applied);
    let before = moved.stack.stored();
    for (configuration, cause) in [
        (applied.replace("\"hush\"", "\"hush"), "main.tf:3: "),
        (
            applied.replace("hush", "other"),
            "main.tf:3: a plan would change `peer`, so the configuration does not match",
        ),
        (
            applied.replace("peer", "# peer"),
            "main.tf:1: a plan would change `peer`",
        ),
        (
            applied.replace("peer", "pear"),
            "main.tf:3: this release of the provider has no argument `pear`",
        ),
        (
            applied.replace("\"a\" {", "\"b\" {"),
            "main.tf:1: the state does not have fixture_server.b",
        ),
        (
            applied.replace("peer = \"hush\"", "for_each = {}"),
            "main.tf:1: the state has this block with no `for_each`",
        ),
    ] {
        moved.tofu.write("main.tf", configuration);
        let refused = moved.try_import(&[]).fails_with(cause);
        assert!(!refused.text().contains("hush"), "{refused}");
        assert_eq!(moved.stack.stored(), before);
        assert_eq!(fs::read_dir(moved.stack.folder("project")).unwrap().count(), 2);
    }
    moved
        .tofu
        .write("main.tf", format!("\u{feff}{}", applied.replace('\n', "\r\n")));
    moved.import(&[]);
}

#[test]
#[ignore = "slow"]
fn old_states_of_a_published_provider_get_a_summary_by_cause() {
    let stack = Stack::new();
    stack.add_published("random", "3.1.0");
    // Terraform 0.11 wrote flatmap. A later release of this provider no longer reads that.
    let string = |number: usize| {
        let result = format!("text{number:04}");
        let attributes = json!({
            "id": "none", "length": "8", "result": result, "lower": "true", "upper": "true", "number": "true",
            "special": "true", "min_lower": "0", "min_numeric": "0", "min_special": "0", "min_upper": "0",
            "keepers.%": "1", "keepers.site": "a",
        });
        let primary =
            json!({"id": "none", "attributes": attributes, "meta": {"schema_version": "1"}, "tainted": number < 60});
        (
            format!("random_string.all.{number}"),
            json!({"type": "random_string", "primary": primary}),
        )
    };
    let resources: Value = (0..210).map(string).collect();
    let state = json!({"version": 3, "modules": [{"path": ["root"], "resources": resources}]});
    let imported = crate::import(&stack, &state, &[]);
    assert_eq!(imported.status.code(), Some(4), "{imported}");
    imported.assert_says("Preview: 0 to update, 60 to replace.\n  REPLACEMENT of random_string, for id\n    60: ");
    assert!(imported.text().lines().count() < 40, "{imported}");
    assert_eq!(stack.stored().outputs("random_string.all[209]")["result"], "text0209");
    assert_eq!(
        *Program::of(&stack).inputs("random_string.all[209]"),
        json!({"length": 8, "keepers": {"site": "a"}})
    );
}
