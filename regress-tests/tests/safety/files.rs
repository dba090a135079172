//! Replacing local files, by every route. Two files at one path are one object, though their IDs differ.

use std::collections::BTreeMap;

use fs_err as fs;
use regress_tests::{Deployment, Stack};
use serde_json::{Value, json};

use crate::{support::assert_one_says, urn};

const FILE: &str = "local:index/file:File";

fn stack(release: &str) -> Stack {
    let stack = Stack::new();
    stack.add_published("local", release);
    stack
}

fn file(name: &str, content: &str) -> Value {
    json!({"type": "local:File", "properties": {"filename": format!("out/{name}"), "content": content}})
}

fn with_options(mut resource: Value, options: Value) -> Value {
    resource["options"] = options;
    resource
}

/// Deploys `resources`, which must succeed with no error shown.
#[track_caller]
fn up(stack: &Stack, resources: Value, flags: &[&str]) -> Deployment {
    stack.program(json!({"resources": resources}));
    let up = stack.deploy(&[&["up", "--skip-preview"], flags].concat()).success();
    assert_eq!(up.messages("error"), [""; 0]);
    up
}

/// Asserts every file and its content, and that neither a refresh nor the program would change anything.
#[track_caller]
fn assert_files(stack: &Stack, expected: &[(&str, &str)]) {
    let entries = fs::read_dir(stack.folder("project/out")).unwrap().map(Result::unwrap);
    let read = |entry: fs::DirEntry| {
        (
            entry.file_name().into_string().unwrap(),
            fs::read_to_string(entry.path()).unwrap(),
        )
    };
    let expected = expected
        .iter()
        .map(|(name, content)| (name.to_string(), content.to_string()));
    assert_eq!(entries.map(read).collect::<BTreeMap<_, _>>(), expected.collect());
    stack.refresh().assert_no_changes();
    stack.preview().assert_no_changes();
}

#[test]
fn new_content_at_one_path_is_there_afterwards_in_either_order() {
    let stack = stack("2.9.0");
    let program = |content: &str| {
        let mut mode = file("mode", "same");
        mode["properties"]["filePermission"] = json!(if content == "one" { "0644" } else { "0600" });
        let late = json!({"deleteBeforeReplace": false});
        json!({
            "plain": file("plain", content),
            "late": with_options(file("late", content), late.clone()),
            "mode": with_options(mode, late),
            "moved": file(content, "same"),
        })
    };
    up(&stack, program("one"), &[]);
    stack.program(json!({"resources": program("two")}));
    assert_one_says(
        &stack.preview().messages("info"),
        &["'plain'", "deleted first", "same `filename`"],
    );
    let changed = up(&stack, program("two"), &[]);
    assert_eq!(
        changed.ops("plain"),
        ["delete-replaced", "replace", "create-replacement"]
    );
    for name in ["late", "mode", "moved"] {
        assert_eq!(
            changed.ops(name),
            ["create-replacement", "replace", "delete-replaced"],
            "{name}"
        );
    }
    assert_one_says(&changed.messages("warning"), &["'mode'", "applied again"]);
    let mode = fs::metadata(stack.folder("project/out").join("mode"))
        .unwrap()
        .permissions();
    assert_eq!(std::os::unix::fs::PermissionsExt::mode(&mode) & 0o777, 0o600);
    assert_files(
        &stack,
        &[("plain", "two"), ("late", "two"), ("mode", "same"), ("two", "same")],
    );
}

#[test]
fn another_spelling_of_a_path_is_the_same_file() {
    let stack = stack("2.9.0");
    std::os::unix::fs::symlink(stack.folder("project/out"), stack.folder("project").join("link")).unwrap();
    let at = |path: &str| json!({"type": "local:File", "properties": {"filename": path, "content": "same"}});
    up(
        &stack,
        json!({"a": at("out/a"), "b": at("out/b"), "c": at("out/c"), "d": at("out/d")}),
        &[],
    );
    let respelt = json!({
        "a": at("${pulumi.cwd}/out/a"),
        "b": at("out/../out/b"),
        "c": at("link/c"),
        "renamed": at("out/./d"),
    });
    up(&stack, respelt, &[]);
    assert_files(&stack, &[("a", "same"), ("b", "same"), ("c", "same"), ("d", "same")]);
}

#[test]
fn a_replacement_that_the_engine_decides_alone_keeps_the_file() {
    let stack = stack("2.9.0");
    let program = json!({
        "asked": file("asked", "a"),
        "follower": with_options(file("follower", "b"), json!({"replaceWith": ["${asked}"]})),
        "tainted": file("tainted", "c"),
    });
    up(&stack, program.clone(), &[]);
    stack.pulumi(&["state", "taint", &urn(FILE, "tainted")]).success();
    let replaced = up(&stack, program, &["--replace", &urn(FILE, "asked")]);
    replaced.assert_changes(&[("asked", "replace"), ("follower", "replace"), ("tainted", "replace")]);
    assert_files(&stack, &[("asked", "a"), ("follower", "b"), ("tainted", "c")]);
    stack.destroy();
    assert_eq!(fs::read_dir(stack.folder("project/out")).unwrap().count(), 0);
}

#[test]
fn another_release_or_instance_does_not_delete_the_successor() {
    let stack = stack("2.1.0");
    up(
        &stack,
        json!({"release": file("release", "a"), "instance": file("instance", "b")}),
        &[],
    );
    stack.add_published("local", "2.9.0");
    let program = json!({
        "other": {"type": "pulumi:providers:local"},
        "release": file("release", "a"),
        "instance": with_options(file("instance", "b"), json!({"provider": "${other}"})),
    });
    let replaced = up(
        &stack,
        program,
        &["--replace", &urn(FILE, "release"), "--replace", &urn(FILE, "instance")],
    );
    replaced.assert_changes(&[("release", "replace"), ("instance", "replace")]);
    assert_files(&stack, &[("release", "a"), ("instance", "b")]);
    assert_eq!(
        fs::read_dir(stack.folder("tmp")).unwrap().count(),
        0,
        "the processes leave no file"
    );
}

#[test]
fn a_delete_that_is_left_for_a_later_run_keeps_the_file() {
    let stack = stack("2.9.0");
    up(&stack, json!({"note": file("note", "a")}), &[]);
    let failing = with_options(file("note/within", "b"), json!({"dependsOn": ["${note}"]}));
    stack.program(json!({"resources": {"note": file("note", "a"), "failing": failing}}));
    let failed = stack
        .deploy(&["up", "--skip-preview", "--replace", &urn(FILE, "note")])
        .fails_with("'failing'");
    assert_eq!(failed.ops("note"), ["create-replacement", "replace"]);
    assert_eq!(
        up(&stack, json!({"note": file("note", "a")}), &[]).ops("note"),
        ["same", "delete-replaced"]
    );
    assert_files(&stack, &[("note", "a")]);
}

#[test]
fn a_file_that_passes_to_another_resource_stays() {
    let stack = stack("2.9.0");
    let before = json!({
        "old": file("renamed", "r"),
        "plain": file("retyped", "t"),
        "item0": file("a", "same"),
        "item1": file("b", "same"),
        "item2": file("c", "same"),
        "first0": with_options(file("x", "1"), json!({"deleteBeforeReplace": true})),
        "first1": with_options(file("y", "2"), json!({"deleteBeforeReplace": true})),
    });
    up(&stack, before, &[]);
    let after = json!({
        "new": file("renamed", "r"),
        "hidden": {"type": "local:SensitiveFile", "properties": {"filename": "out/retyped", "content": "t"}},
        "item0": file("b", "same"),
        "item1": file("c", "same"),
        "first0": with_options(file("y", "2"), json!({"deleteBeforeReplace": true})),
        "first1": with_options(file("x", "1"), json!({"deleteBeforeReplace": true})),
    });
    assert_one_says(
        &up(&stack, after, &[]).messages("info"),
        &["'old'", "object of the resource 'new'"],
    );
    assert_files(
        &stack,
        &[
            ("renamed", "r"),
            ("retyped", "t"),
            ("b", "same"),
            ("c", "same"),
            ("x", "1"),
            ("y", "2"),
        ],
    );
}
