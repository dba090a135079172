//! `--integers`: which numbers each SDK tells of, and what asking costs a provider.

use std::collections::BTreeSet;

use fs_err as fs;
use regress_tests::{Fixture, Stack, tools};
use serde_json::{Value, json};

use crate::copy;

fn spec(sdk: &str) -> Value {
    let optional = |ty: Value| json!({"type": ty, "optional": true});
    let (int, float) = (optional(json!("int")), optional(json!("float")));
    let limits = json!({"nesting": "list", "attributes": {"low": int, "high": int, "ratio": float}});
    let server = json!({
        "attributes": {
            "label": {"type": "string", "required": true},
            "port": int,
            "load": float,
            "ports": optional(json!(["list", "int"])),
            "days": {"type": "int", "optional": true, "conflicts_with": ["weeks"]},
            "weeks": {"type": "int", "optional": true, "conflicts_with": ["days"]},
            "serial": {"type": "int", "computed": true},
        },
        "blocks": {"rule": {"nesting": "set", "attributes": {"order": int, "weight": float}, "blocks": {"limit": limits}}},
    });
    json!({
        "sdk": sdk,
        "provider": {"attributes": {"retries": int, "jitter": float}},
        "resources": {"fixture_server": server, "fixture_disk": {"attributes": {"size": int}}},
        "data_sources": {"fixture_disk": {"attributes": {"least": int}}},
    })
}

fn schema(stack: &Stack, flags: &[&str]) -> Value {
    stack.package_schema(&[&[Fixture::SOURCE, "1.0.0"], flags].concat())
}

/// The names of the properties that are integers, or arrays of them.
fn integers(schema: &Value) -> BTreeSet<String> {
    let members = schema.as_object().into_iter().flatten();
    let of_member = |(name, member): (&String, &Value)| {
        let is_integer = name != "items" && (member["type"] == "integer" || member["items"]["type"] == "integer");
        integers(member).into_iter().chain(is_integer.then(|| name.clone()))
    };
    members.flat_map(of_member).collect()
}

fn words(text: &str) -> BTreeSet<String> {
    text.split_whitespace().map(String::from).collect()
}

#[test]
fn a_number_is_an_integer_only_if_the_provider_refuses_a_fraction() {
    let inputs = "days high least low order port ports retries size weeks";
    // SDKv2 refuses an output before it looks at its value. The last refuses nothing.
    for (sdk, expected) in [
        ("sdkv2", inputs),
        ("framework", &format!("{inputs} serial")),
        ("raw6", ""),
    ] {
        let stack = Stack::new();
        stack.put_fixture("1.0.0", &spec(sdk));
        assert_eq!(integers(&schema(&stack, &[])), words(""), "{sdk}");
        assert_eq!(integers(&schema(&stack, &["--integers"])), words(expected), "{sdk}");
        let calls = stack.fixture().take_calls();
        let is_harmless = |rpc: &str| rpc.starts_with("Validate") || rpc.starts_with("Get") || rpc == "StopProvider";
        assert!(
            calls.iter().all(|call| is_harmless(call["rpc"].as_str().unwrap())),
            "{calls:?}"
        );
    }
}

#[test]
fn a_type_that_crashes_the_provider_keeps_its_numbers() {
    let stack = Stack::new();
    stack.put_fixture("1.0.0", &spec("sdkv2"));
    stack
        .fixture()
        .set_faults(json!([{"on": "validate", "type": "fixture_server", "panic": "nil map"}]));
    assert_eq!(integers(&schema(&stack, &["--integers"])), words("least retries size"));
}

#[test]
fn a_deployment_asks_nothing_and_a_manifest_has_the_last_word() {
    let stack = Stack::new();
    stack.write(
        "causeway.toml",
        "resources.fixture_server.attributes = { port.integer = false, load.integer = true }",
    );
    let flags = [
        "--integers",
        "--manifest",
        "causeway.toml",
        "--exact",
        "fixture_disk.size",
    ];
    // A link would change for the schema cache whenever another test made one.
    let binary = stack.put_fixture("1.0.0", &spec("sdkv2"));
    fs::remove_file(&binary).unwrap();
    copy(&tools::fixture(), &binary);
    let typed = integers(&schema(&stack, &flags));
    assert_eq!(typed, words("days high least load low order ports retries weeks"));

    stack
        .package_add(&[&[Fixture::SOURCE, "1.0.0"][..], &flags].concat())
        .success();
    stack.program(json!({"resources": {"disk": {"type": "fixture:Disk", "properties": {"size": "8"}}}}));
    stack.fixture().take_calls();
    fs::remove_dir_all(stack.folder("pulumi-home/schemas")).unwrap();
    assert_eq!(stack.up().op("disk"), "create");
    let calls = json!(stack.fixture().calls()).to_string();
    assert!(
        calls.contains("ValidateResourceConfig") && !calls.contains("70000.5"),
        "{calls}"
    );
}

#[test]
#[ignore = "installs Pulumi's library from PyPI"]
fn python_gets_an_int_from_a_new_package() {
    let stack = Stack::in_language("python");
    stack.put_fixture("1.0.0", &spec("sdkv2"));
    stack
        .causeway(&["add", Fixture::SOURCE, "1.0.0", "--without", "docs"])
        .success();
    stack.write(
        "__main__.py",
        "import pulumi_fixture as fixture\n\
         disk = fixture.Disk('disk', size=60)\n\
         fixture.Server('server', label=disk.size.apply(str))\n",
    );
    stack.pulumi(&["install"]).success();
    stack.up();
    assert!(stack.fixture().cloud().values().any(|object| object["label"] == "60"));
}

#[test]
#[ignore = "slow"]
fn the_aws_provider_tells_of_its_integers() {
    let stack = Stack::new();
    stack.put_published("aws", "6.46.0");
    let types = "--include=aws_sqs_queue,aws_cloudwatch_metric_alarm,aws_s3_bucket_lifecycle_configuration,\
                 aws_wafv2_web_acl_rule";
    let typed = integers(&stack.package_schema(&["hashicorp/aws", "6.46.0", "--integers", "--share-types", types]));
    let expected = words("visibilityTimeoutSeconds period noncurrentDays objectSizeGreaterThan maxRetries priority");
    assert!(
        typed.is_superset(&expected) && !typed.contains("threshold"),
        "{typed:?}"
    );
}
