//! `causeway state import`, `causeway state export` and `causeway upgrade-check`. `aws.rs` runs them on moto.

mod applied;
mod bad_input;
mod editing;
mod estate;
mod export;
mod languages;
mod objects;
mod order;
mod parts;
mod program;
mod round_trip;
mod size;
mod upgrade_check;

use std::path::PathBuf;

use fs_err as fs;
use regress_tests::{Output, Stack, Tofu, exact};
use serde_json::{Value, json};

const FIXTURE: &str = r#"provider["registry.opentofu.org/causeway/fixture"]"#;

/// A stack with a release of the fixture that has these resource types.
fn stack_with(sdk: &str, resources: Value) -> Stack {
    let stack = Stack::new();
    stack.add_fixture("1.0.0", &json!({"sdk": sdk, "resources": resources}), &[]);
    stack
}

/// The type `fixture_node`, whose objects go by their names.
fn nodes() -> Value {
    json!({"fixture_node": {"id_from": "name", "attributes": {"name": {"type": "string", "required": true}}}})
}

/// A `fixture_node` of format 4, with an object for each of `instances`, which are laid over a plain one.
fn node(module: &str, name: &str, instances: &[(&str, Value)]) -> Value {
    let instance = |(id, more): &(&str, Value)| {
        let mut instance = more.clone();
        instance["attributes"] = json!({"id": id, "name": id});
        instance
    };
    let instances: Vec<_> = instances.iter().map(instance).collect();
    json!({
        "module": module, "mode": "managed", "type": "fixture_node", "name": name, "provider": FIXTURE,
        "instances": instances,
    })
}

fn state(resources: impl Into<Value>) -> Value {
    json!({"version": 4, "terraform_version": "1.11.5", "serial": 1, "lineage": "5eed", "resources": resources.into()})
}

/// Runs `causeway state import` on a file with this content.
fn import(stack: &Stack, state: &Value, flags: &[&str]) -> Output {
    stack.write("terraform.tfstate", exact::print(state));
    stack.causeway(&[&["state", "import", "terraform.tfstate"], flags].concat())
}

fn state_file(tofu: &Tofu) -> PathBuf {
    tofu.folder("project").join("terraform.tfstate")
}

/// Imports OpenTofu's state from where it lies, and writes the program.
fn import_from(tofu: &Tofu, stack: &Stack) -> Output {
    stack
        .causeway(&[
            "state",
            "import",
            state_file(tofu).to_str().unwrap(),
            "--program",
            "Main.yaml",
        ])
        .success()
}

/// Puts the stack's export in the place of OpenTofu's state.
fn export_to(stack: &Stack, tofu: &Tofu) -> Output {
    _ = fs::remove_file(state_file(tofu));
    stack
        .causeway(&["state", "export", state_file(tofu).to_str().unwrap()])
        .success()
}

/// Asserts that a preview changes nothing at all: no provider, and no output of the stack.
#[track_caller]
fn assert_previews_clean(stack: &Stack, resources: usize) {
    let preview = stack.deploy(&["preview", "--diff", "--expect-no-changes"]).success();
    preview.assert_no_changes();
    assert_eq!(preview.steps.len(), resources, "{}", *preview);
}

#[track_caller]
fn assert_plans_nothing(tofu: &Tofu) {
    for refresh in ["-refresh=false", "-refresh=true"] {
        tofu.tofu(&["plan", "-detailed-exitcode", refresh])
            .success()
            .assert_says("No changes.");
    }
}

/// The files below `folder` that hold `text`.
fn files_with(folder: PathBuf, text: &str) -> Vec<PathBuf> {
    let within = |path: PathBuf| match path.is_dir() {
        true => files_with(path, text),
        false => Vec::from_iter(
            fs::read_to_string(&path)
                .is_ok_and(|it| it.contains(text))
                .then_some(path),
        ),
    };
    fs::read_dir(folder)
        .unwrap()
        .flat_map(|entry| within(entry.unwrap().path()))
        .collect()
}
