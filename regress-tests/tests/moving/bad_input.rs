//! Files that are no state, or not the one that they seem. Each leaves the stack as it was.

use fs_err as fs;
use regress_tests::{Stack, Tofu};
use serde_json::{Value, json};

use crate::{import, node, nodes, stack_with, state, state_file};

#[track_caller]
fn assert_refused(stack: &Stack, file: impl AsRef<[u8]>, cause: &str) {
    let before = stack.stored();
    stack.write("bad.tfstate", file);
    let refused = stack.causeway(&["state", "import", "bad.tfstate"]).fails_with(cause);
    assert!(!refused.text().contains("hush"), "{refused}");
    assert_eq!(stack.stored(), before);
}

#[test]
fn what_is_no_usable_state_is_refused_by_its_cause() {
    let stack = Stack::new();
    let needs = |other: &str| json!({"dependencies": [format!("fixture_node.{other}")]});
    let whole = state([node("", "a", &[("hush", json!({}))])]).to_string();
    let cycle = state([("a", "b"), ("b", "c"), ("c", "b")].map(|(name, on)| node("", name, &[("hush", needs(on))])));
    for (file, cause) in [
        (whole[..whole.find("hush").unwrap() + 4].to_owned(), "it is truncated"),
        (" \r\n".into(), "it is empty"),
        (
            whole.replace(r#""version":4"#, r#""version":5"#),
            "format version 5, and only 3 and 4 are known",
        ),
        (
            whole.replace(r#""version":4"#, r#""version":2"#),
            "Terraform 0.11, which writes format 3",
        ),
        (
            cycle.to_string(),
            "cycle (fixture_node.b -> fixture_node.c -> fixture_node.b)",
        ),
        (stack.stored().0.to_string(), "it is a Pulumi state"),
        (r#"resource "a" "hush" {}"#.into(), "it is not a state"),
        ("[".repeat(100_000) + &"]".repeat(100_000), "nested more than"),
    ] {
        assert_refused(&stack, file, cause);
    }
}

#[test]
#[ignore = "slow"]
fn what_else_opentofu_writes_is_refused_by_its_cause() {
    let (tofu, stack) = (Tofu::new(), Stack::new());
    tofu.add_fixture("1.0.0", &json!({"sdk": "sdkv2", "resources": nodes()}));
    tofu.config(json!({"resource": {"fixture_node": {"a": {"name": "hush"}}}}));
    tofu.plan(&[]);
    let shown = |words: &[&str]| tofu.tofu(&[&["show", "-json"], words].concat()).success().stdout;
    assert_refused(
        &stack,
        fs::read(tofu.folder("project").join("saved.tfplan")).unwrap(),
        "it is a saved plan",
    );
    assert_refused(
        &stack,
        shown(&["saved.tfplan"]),
        "it is a plan, as `show -json` prints one",
    );
    tofu.write(
        "encryption.tf",
        r#"terraform {
          encryption {
            key_provider "pbkdf2" "test" { passphrase = "only for this test" }
            method "aes_gcm" "test" { keys = key_provider.pbkdf2.test }
            state { method = method.aes_gcm.test }
          }
        }"#,
    );
    tofu.apply(&[]);
    assert_refused(&stack, shown(&[]), "it is the output of `show -json`");
    assert_refused(
        &stack,
        fs::read(state_file(&tofu)).unwrap(),
        "it is encrypted; `tofu state pull`",
    );

    // The remedy works, in whichever form a shell or an editor saves it.
    stack.add_fixture("1.0.0", &json!({"sdk": "sdkv2", "resources": nodes()}), &[]);
    let pulled: Value = tofu.tofu(&["state", "pull"]).json();
    let windows = format!("\u{feff}{pulled:#}\n").replace('\n', "\r\n");
    let wide: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (file, outcome) in [
        (windows.into_bytes(), "Imported 1 resource"),
        (wide, "In the stack already: 1"),
    ] {
        stack.write("pulled.tfstate", file);
        stack
            .causeway(&["state", "import", "pulled.tfstate"])
            .success()
            .assert_says(outcome);
    }
    import(&stack, &pulled, &[])
        .success()
        .assert_says("In the stack already: 1");
}

#[test]
#[ignore = "slow"]
fn one_object_that_cannot_move_keeps_all_out() {
    let stack = stack_with("sdkv2", nodes());
    let good = node("", "a", &[("a", json!({}))]);
    let with = |bad: Value| state([good.clone(), bad]).to_string();
    let newer = node("", "b", &[("b", json!({"schema_version": 7}))]);
    assert_refused(
        &stack,
        with(newer),
        "resource 'fixture_node.b': the state was written by a newer release",
    );
    let mut unknown = node("", "b", &[("b", json!({}))]);
    unknown["type"] = json!("fixture_other");
    assert_refused(&stack, with(unknown), "has no type `fixture_other`");

    let whole = state([good.clone()]).to_string();
    stack
        .fixture()
        .set_faults(json!([{"on": "configure", "error": "no credentials"}]));
    assert_refused(
        &stack,
        &whole,
        "`pulumi config set fixture:NAME VALUE`): no credentials",
    );
    stack
        .fixture()
        .set_faults(json!([{"on": "upgrade", "panic": "out of luck"}]));
    assert_refused(&stack, &whole, "out of luck");

    // Pulumi would have nothing to encrypt with.
    stack.fixture().set_faults(json!([]));
    let mut bare = stack.stored();
    bare.0["deployment"]
        .as_object_mut()
        .unwrap()
        .remove("secrets_providers");
    stack.import(&bare);
    assert_refused(&stack, &whole, "names no secrets provider yet");
    stack.program(json!({"resources": {}}));
    stack.up();
    assert!(stack.stored().0["deployment"]["secrets_providers"].is_object());

    // A deployment that ends while the import runs is not erased.
    stack.fixture().take_fired();
    stack
        .fixture()
        .set_faults(json!([{"on": "upgrade", "wait_for": "deployed"}]));
    let mut command = stack.command(regress_tests::tools::causeway());
    let running = regress_tests::Running::start(command.args(["state", "import", "bad.tfstate"]));
    let running = running.wait_until(|| !stack.fixture().fired().is_empty());
    stack.program(json!({"resources": {"own": {"type": "fixture:Node", "properties": {"name": "own"}}}}));
    stack.up();
    stack.fixture().release("deployed");
    running.wait().fails_with("the stack changed while this ran");
    assert_eq!(stack.stored().names(), ["own"]);

    let mut edited = stack.stored();
    let operation = json!({"type": "creating", "resource": edited.resource("own")});
    edited.0["deployment"]["pending_operations"] = json!([operation]);
    let checkpoint =
        json!({"version": 3, "checkpoint": {"stack": "organization/test/dev", "latest": edited.0["deployment"]}});
    fs::write(
        stack.folder("state/.pulumi/stacks/test").join("dev.json"),
        checkpoint.to_string(),
    )
    .unwrap();
    assert_refused(&stack, &whole, "operations whose outcome is unknown");
    stack
        .causeway(&["state", "export"])
        .fails_with("operations whose outcome is unknown");
}
