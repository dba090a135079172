//! The hooks of `regress-tests/hooked`, under the real engine.

use regress_tests::{Stack, tools};
use serde_json::{Value, json};

use crate::copy;
use crate::support::{assert_one_says, is_secret};

const PASSWORD: &str = "hunter-2468";

fn hooked_stack() -> Stack {
    let stack = Stack::new();
    let text = json!({"type": "string", "optional": true});
    let password = json!({"type": "string", "optional": true, "sensitive": true});
    let computed =
        |value: Value| json!({"type": "string", "computed": true, "use_state_for_unknown": true, "value": value});
    let attributes = json!({
        "id": {"type": "string", "computed": true, "use_state_for_unknown": true},
        "url": computed(json!("files.example.test")),
        "tier": computed(json!("legacy")),
        "region": text,
        "login": text,
        "note": text,
        "password": password,
    });
    let spec = json!({
        "sdk": "framework",
        "provider": {"attributes": {"password": password, "region": text}},
        "resources": {"fixture_bucket": {"attributes": attributes}},
    });
    stack.put_fixture("1.0.0", &spec);
    let folder = stack.folder("pulumi-home/plugins/resource-hooked-v1.0.0");
    copy(&tools::example_program("pulumi-resource-hooked"), &folder);
    stack.configure(json!({"hooked:password": PASSWORD}));
    declare(&stack, "first");
    stack
}

fn declare(stack: &Stack, note: &str) {
    let properties = json!({"region": "NORTH", "password": PASSWORD, "note": note});
    let bucket = json!({"type": "hooked:Bucket", "properties": properties});
    stack.program(json!({"resources": {"bucket": bucket}, "outputs": {"url": "${bucket.url}"}}));
}

fn only_object(stack: &Stack) -> Value {
    let objects: Vec<_> = stack.fixture().cloud().into_values().collect();
    assert_eq!(objects.len(), 1, "{objects:?}");
    objects[0].clone()
}

#[test]
fn each_hook_acts_and_the_provider_gets_its_own_values_back() {
    let stack = hooked_stack();
    stack.up();
    let (object, state) = (only_object(&stack), stack.stored());
    let bucket = state.resource("bucket");
    assert_eq!([&object["region"], &object["login"]], ["north", "8642-retnuh"]);
    assert_eq!(bucket["id"], "bucket/north");
    assert_eq!(stack.outputs()["url"], "https://files.example.test/");
    // Only what was set after the password had been read is secret.
    assert_eq!(bucket["inputs"]["region"], "north");
    assert!(is_secret(&bucket["inputs"]["login"]) && !state.0.to_string().contains("retnuh"));

    stack.fixture().take_calls();
    declare(&stack, "second");
    stack.up().assert_changes(&[("bucket", "update")]);
    let prior = stack.fixture().calls_to("ApplyResourceChange")[0]["prior"].clone();
    assert_eq!([&prior["url"], &prior["tier"]], ["files.example.test", "standard"]);
    stack.preview().assert_no_changes();
    stack.refresh();
    stack.preview().assert_no_changes();
    assert_eq!(stack.stored().resource("bucket")["id"], "bucket/north");
    assert_eq!(stack.outputs()["url"], "https://files.example.test/");

    let export = stack.causeway(&["state", "export", "out.tfstate"]).success();
    export.assert_says("has hooks");
    let exported = fs_err::read_to_string(stack.folder("project").join("out.tfstate")).unwrap();
    assert!(exported.contains(r#""files.example.test""#), "{exported}");
    stack.destroy();
    assert!(stack.fixture().cloud().is_empty());
}

#[test]
fn a_hook_that_goes_wrong_is_named_and_loses_nothing() {
    for (hook, objects) in [
        ("check_settings", 0),
        ("before_check", 0),
        ("compute_id", 1),
        ("change_outputs", 1),
        ("before_upgrade", 1),
    ] {
        let mut stack = hooked_stack();
        if hook == "before_upgrade" {
            stack.up();
        }
        // The second fault would find the object made.
        let faults = if hook == "compute_id" {
            &["panics"][..]
        } else {
            &["fails", "panics"]
        };
        for fault in faults {
            stack.set_env("HOOKED_FAULT", format!("{hook} {fault}"));
            let cause = if *fault == "fails" {
                "failed. It has read a secret"
            } else {
                "panicked at regress-tests/hooked/src/main.rs:"
            };
            let text = stack.try_up().fails_with(cause).text();
            assert!(
                text.contains(&format!("hook `{hook}` (regress-tests/hooked/src/main.rs:")),
                "{text}"
            );
            assert!(
                !text.to_lowercase().contains(PASSWORD) && !text.contains("Causeway has a bug"),
                "{text}"
            );
            assert_eq!(stack.fixture().cloud().len(), objects, "{hook} {fault}");
            assert_eq!(stack.stored().names().len(), objects, "{hook} {fault}");
        }
        let made = stack.fixture().cloud().into_keys().collect::<Vec<_>>();
        stack.set_env("HOOKED_FAULT", "");
        stack.up();
        assert!(
            made.iter().all(|key| stack.fixture().cloud().contains_key(key)),
            "{hook}"
        );
        only_object(&stack);
        stack.destroy();
        assert!(stack.fixture().cloud().is_empty(), "{hook}");
    }
}

#[test]
fn a_mistake_in_a_hook_is_refused_and_no_secret_becomes_an_id() {
    let mut stack = hooked_stack();
    for (fault, cause) in [
        (
            "no such type",
            "no resource type `fixture_buket`; did you mean `fixture_bucket`?",
        ),
        (
            "before_check misspells",
            "no attribute `regoin`; did you mean `region`?",
        ),
        ("before_check refuses", r#"failed: no good: Some("NORTH")"#),
        ("before_check refuses in a literal", "failed: too weak"),
        ("before_check mistypes", "has set this to a value of another type"),
    ] {
        stack.set_env("HOOKED_FAULT", fault);
        stack.try_up().fails_with(cause);
    }
    stack.set_env("HOOKED_FAULT", "compute_id reads a secret");
    assert_one_says(&stack.up().messages("warning"), &["password", "never encrypts an ID"]);
    assert_eq!(stack.stored().resource("bucket")["id"], only_object(&stack)["id"]);
}
