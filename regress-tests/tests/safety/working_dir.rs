//! `--working-dir`: the provider's relative paths start in another folder than the program's.

use std::path::PathBuf;

use fs_err as fs;
use regress_tests::{Output, Stack, tools};
use serde_json::{Value, json};

fn add_local(stack: &Stack, flags: &[&str]) {
    stack.put_published("local", "2.9.0");
    stack
        .package_add(&[&["hashicorp/local", "2.9.0"], flags].concat())
        .success();
}

fn file(package: &str, filename: &str, content: &str) -> Value {
    json!({"type": format!("{package}:File"), "properties": {"filename": filename, "content": content}})
}

/// A path from the sandbox's root.
fn path(stack: &Stack, relative: &str) -> PathBuf {
    stack.folder("").join(relative)
}

fn content(stack: &Stack, relative: &str) -> Option<String> {
    fs::read_to_string(path(stack, relative)).ok()
}

#[test]
fn files_and_assets_are_in_the_folder_which_starts_from_the_project() {
    let stack = Stack::new();
    stack.folder("infra");
    add_local(&stack, &["--working-dir", "../infra", "--asset", "local_file.source"]);
    // The YAML host looks for the packages beside the program.
    stack.folder("project/app");
    fs::rename(path(&stack, "project/sdks"), path(&stack, "project/app/sdks")).unwrap();
    let project = content(&stack, "project/Pulumi.yaml").unwrap();
    stack.write("Pulumi.yaml", format!("{project}\nmain: app\n"));
    let deploy = |text: &str| {
        stack.write("app/page.txt", text);
        let source = json!({"fn::fileAsset": "page.txt"});
        let copy = json!({"type": "local:File", "properties": {"filename": "copy.txt", "source": source}});
        let program = json!({"resources": {"note": file("local", "out/note.txt", text), "copy": copy}});
        stack.write("app/Main.yaml", program.to_string());
        let up = stack.up();
        for name in ["infra/out/note.txt", "infra/copy.txt"] {
            assert_eq!(content(&stack, name).as_deref(), Some(text));
        }
        up
    };
    deploy("one").assert_changes(&[("copy", "create"), ("note", "create")]);
    stack.refresh().assert_no_changes();
    deploy("two");
    stack.preview().assert_no_changes();
    assert_eq!(fs::read_dir(path(&stack, "infra/.pulumi/assets")).unwrap().count(), 0);
    assert!(!path(&stack, "project/app/.pulumi").exists());

    fs::rename(path(&stack, "infra"), path(&stack, "away")).unwrap();
    for command in ["refresh", "up", "destroy"] {
        let failed = stack
            .deploy(&[command, "--skip-preview"])
            .fails_with("project/../infra");
        failed.assert_says("Restore that folder");
        assert_eq!(stack.stored().names().len(), 2);
    }
    fs::rename(path(&stack, "away"), path(&stack, "infra")).unwrap();

    stack.destroy();
    assert_eq!(content(&stack, "infra/out/note.txt"), None);
    assert_eq!(content(&stack, "infra/copy.txt"), None);
}

#[test]
fn a_binary_is_found_as_without_the_flag_and_a_command_follows_the_folder() {
    let stack = Stack::new();
    let binary = "./terraform-provider-local";
    fs::os::unix::fs::symlink(tools::published("local", "2.9.0"), stack.folder("project").join(binary)).unwrap();
    let add = |folder| stack.package_add(&[binary, "--refresh-first", "--working-dir", folder]);
    add("infra").fails_with("has `--working-dir infra`, and its provider cannot run in");
    add("Pulumi.yaml").fails_with("it is not a folder");
    let below = stack.folder("project/infra/below");
    add("infra").success();
    stack.program(json!({"resources": {"note": file("local", "note.txt", "one")}}));
    stack.up();
    assert_eq!(content(&stack, "project/infra/note.txt").as_deref(), Some("one"));

    // With `--refresh-first` the check reads the file, and would replace one that it did not find.
    let mut check = stack.command(tools::causeway());
    check
        .current_dir(below)
        .args(["upgrade-check", "../../terraform-provider-local"]);
    Output::of(&mut check).success().assert_says("1 the same");
}

#[test]
fn an_object_that_a_new_folder_lacks_is_neither_forgotten_nor_mistaken() {
    let stack = Stack::new();
    add_local(&stack, &[]);
    stack.program(json!({"resources": {"note": file("local", "note.txt", "ours")}}));
    stack.up();

    stack.folder("project/first");
    let stranger = stack.write("first/note.txt", "another file");
    add_local(&stack, &["--working-dir", "first"]);
    // The failed `up` stores the provider's new parameter, with which the other two then run.
    for command in ["up", "refresh", "destroy"] {
        stack
            .deploy(&[command, "--skip-preview"])
            .fails_with("had no `--working-dir`, and the provider does not find it with `--working-dir first`");
        assert_eq!(stack.stored().names(), ["note"]);
    }
    assert_eq!(fs::read_to_string(&stranger).unwrap(), "another file");

    let follow = |flags: &[&str], recorded: Value| {
        add_local(&stack, flags);
        let up = stack.up();
        up.assert_changes(&[("note", "update")]);
        up.assert_says("`--working-dir` has changed, so it is stored anew");
        assert_eq!(stack.stored().outputs("note")["__causeway"]["workingDir"], recorded);
        stack.preview().assert_no_changes();
    };
    fs::rename(path(&stack, "project/note.txt"), stranger).unwrap();
    follow(&["--working-dir", "first"], json!("first"));
    // The folder that the state names need not be there any more.
    fs::rename(path(&stack, "project/first"), path(&stack, "project/second")).unwrap();
    follow(&["--working-dir", "second"], json!("second"));
    fs::rename(
        path(&stack, "project/second/note.txt"),
        path(&stack, "project/note.txt"),
    )
    .unwrap();
    follow(&[], Value::Null);

    fs::remove_file(path(&stack, "project/note.txt")).unwrap();
    stack.refresh();
    assert_eq!(stack.stored().names(), [""; 0]);
}

#[test]
fn a_delete_tells_files_apart_by_the_folder_of_each_package() {
    let stack = Stack::new();
    stack.folder("project/infra");
    add_local(&stack, &[]);
    add_local(&stack, &["--provider-name", "infra", "--working-dir", "infra"]);
    let mut resources = json!({
        "namesake": file("local", "a.txt", "same"),
        "heir": file("local", "infra/b.txt", "same"),
    });
    let staying = resources.clone();
    resources["a"] = file("infra", "a.txt", "same");
    resources["b"] = file("infra", "b.txt", "same");
    stack.program(json!({"resources": resources}));
    stack.up();

    stack.program(json!({"resources": staying}));
    stack.up().assert_changes(&[("a", "delete"), ("b", "delete")]);
    assert_eq!(content(&stack, "project/infra/a.txt"), None);
    for name in ["project/a.txt", "project/infra/b.txt"] {
        assert_eq!(content(&stack, name).as_deref(), Some("same"));
    }
}
