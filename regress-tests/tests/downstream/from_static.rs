//! `causeway new --from`, on the repository of `tools/hosts/static`.

use fs_err as fs;
use regress_tests::{Output, Stack, tools};
use serde_json::{Value, json};

use crate::{copy, install_named, run};

const SCHEMA: &str = "old/provider/cmd/pulumi-resource-static/schema.json";
const PLUGIN_FOLDER: &str = "pulumi-home/plugins/resource-static-v1.0.0";

/// A stack with the static provider installed, and with its repository in `old`. Also returns its schema.
fn with_static_provider() -> (Stack, Value) {
    let stack = Stack::new();
    let plugin = stack.folder(PLUGIN_FOLDER).join("pulumi-resource-static");
    copy(&tools::static_provider(), &plugin);
    copy(&plugin, &stack.folder("project").join("terraform-provider-static"));
    let schema = stack
        .pulumi(&["package", "get-schema", "static@1.0.0"])
        .success()
        .json();
    stack.folder("project/old/provider/cmd/pulumi-resource-static");
    stack.write(SCHEMA, schema.to_string());
    stack.write(
        "old/provider/resources.go",
        include_str!("../../tools/hosts/static/main.go"),
    );
    (stack, schema)
}

fn new(stack: &Stack, flags: &[&str]) -> Output {
    stack.causeway(
        &[
            &["new", "static", "./terraform-provider-static", "--from", "old"],
            flags,
        ]
        .concat(),
    )
}

#[test]
#[ignore = "builds a provider on the Go bridge"]
fn the_manifest_reproduces_the_package_and_takes_over_its_stack() {
    let (stack, _) = with_static_provider();
    stack.folder("project/old/patches");
    stack.write("old/patches/0001-fix.patch", "");
    let program = |limit, note_type, body| {
        let wall = json!({"limit": limit, "zone": "north", "rules": [{"fromPort": 80}]});
        let note = json!({"body": body, "tone": "LOUD", "margins": [{"width": 1.5}]});
        json!({"resources": {
            "wall": {"type": "static:net:Firewall", "properties": wall},
            "note": {"type": note_type, "properties": note},
            "plain": {"type": "static:Plain"},
        }})
    };
    stack.program(program(5, "static:Note", "some words"));
    stack.up();

    new(&stack, &[]).success().assert_says("would break a program: 0.");
    let read = |file| fs::read_to_string(stack.folder("project/pulumi-static").join(file)).unwrap();
    let to_do = read("TODO.md");
    assert!(
        to_do.contains("`ComputeID` of `static_net_wall`") && to_do.contains("patches/0001-fix.patch"),
        "{to_do}"
    );
    let manifest = read("causeway.toml");
    let inner = SCHEMA.trim_end_matches("schema.json");
    stack
        .causeway(&[
            "new",
            "static",
            "./terraform-provider-static",
            "--from",
            inner,
            "--dir",
            "again",
        ])
        .success();
    assert_eq!(
        [read("../again/causeway.toml"), read("../again/TODO.md")],
        [manifest.as_str(), &to_do]
    );
    let rules = manifest
        .strip_prefix("name = \"static\"\nversion = \"1.0.0\"\n")
        .unwrap();
    let plugin = install_named(&stack, "static", rules);
    run(&stack, &plugin, &["schema", "diff", SCHEMA]).success();
    run(&stack, &plugin, &["names", "check", "pulumi-static/names.txt"]).success();

    stack.up().assert_no_changes();
    stack.refresh();
    stack.program(program(6, "static:text:Memo", "some words"));
    stack.up().assert_changes(&[("wall", "update")]);
    stack.program(program(6, "static:text:Memo", "other words"));
    assert_eq!(
        stack.up().ops("note"),
        ["delete-replaced", "replace", "create-replacement"]
    );
    assert_eq!(stack.stored().outputs("note")["body"], "other words");
    stack.destroy();
    assert_eq!(stack.stored().names(), [""; 0]);
}

#[test]
#[ignore = "builds a provider on the Go bridge"]
fn a_schema_that_does_not_fit_writes_nothing_and_claims_no_match() {
    let (stack, mut schema) = with_static_provider();
    let other = stack.put_published("random", "3.9.0");
    let of_random = stack.causeway(&["new", "static", other.to_str().unwrap(), "--from", "old"]);
    of_random.fails_with("schema.json is of another provider");
    stack
        .causeway(&["new", "other", "--from", "old"])
        .fails_with("is the schema of the package static");
    stack
        .causeway(&["new", "--from", "old/provider/cmd/none"])
        .fails_with("is no folder");

    schema["resources"]["static:net/firewall:Firewall"]["inputProperties"]["colour"] = json!({"type": "string"});
    // A resource that is written in Go, under the token that `static_net_wall` has with no manifest.
    schema["resources"]["static:index/netWall:NetWall"] = json!({"properties": {"digest": {"type": "string"}}});
    stack.write(SCHEMA, schema.to_string());
    let gone = "resource static:net:Firewall: input colour is gone";
    new(&stack, &[]).fails_with("another release").assert_says(gone);
    assert!(!stack.folder("project").join("pulumi-static").exists());
    new(&stack, &["--allow-breaking"])
        .success()
        .assert_says("would break a program: 2.");
    let to_do = fs::read_to_string(stack.folder("project/pulumi-static").join("TODO.md")).unwrap();
    assert!(
        to_do.contains(gone) && to_do.contains("static:NetWall is gone"),
        "{to_do}"
    );
}
