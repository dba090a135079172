//! `causeway add` and `causeway types`, and what another machine makes of the project that they leave.

mod bad_input;
mod changes;
mod clones;
mod docs;
mod schemas;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base64::Engine;
use fs_err as fs;
use regress_tests::{Fixture, Output, Stack};
use serde_json::{Value, json};

/// Release 1 of the provider. In release 2 a server's `zone` has a default, which replaces it.
fn spec(release: u8) -> Value {
    let id = json!({"type": "string", "computed": true, "use_state_for_unknown": true});
    let label = json!({"type": "string", "required": true});
    let mut zone = json!({"type": "string", "optional": true, "force_new": true});
    if release > 1 {
        zone["computed"] = json!(true);
        zone["default"] = json!("north");
    }
    json!({
        "sdk": "framework",
        "resources": {
            "fixture_server": {"attributes": {"id": id, "label": label, "zone": zone}},
            "fixture_disk": {"attributes": {"id": id, "label": label}},
            "fixture_net": {"attributes": {"id": id, "label": label}},
        },
        "data_sources": {"fixture_disk": {"attributes": {"label": label}}},
    })
}

/// A machine with no plugin and nothing cached. A mirror offers it the fixture's releases 1.0.0 and 2.0.0.
fn machine() -> Stack {
    let stack = Stack::new();
    fs::remove_dir_all(stack.folder("pulumi-home/plugins")).unwrap();
    stack.put_fixture("1.0.0", &spec(1));
    stack.put_fixture("2.0.0", &spec(2));
    stack.move_providers_to_a_mirror();
    stack
}

/// Runs `causeway add` with words that spaces separate, of which `SOURCE` is the fixture's. It may fail.
fn add(stack: &Stack, words: &str) -> Output {
    let words = format!("add {}", words.replace("SOURCE", Fixture::SOURCE));
    stack.causeway(&words.split(' ').collect::<Vec<_>>())
}

fn read_yaml(path: &Path) -> Value {
    serde_saphyr::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// A package's entry in Pulumi.yaml.
fn entry(stack: &Stack, package: &str) -> Value {
    read_yaml(&stack.folder("project").join("Pulumi.yaml"))["packages"][package].take()
}

/// The parameter in the SDK of the package `fixture`.
fn parameter(stack: &Stack) -> Value {
    let sdk = files(&stack.folder("project/sdks/fixture"));
    assert_eq!(sdk.len(), 1);
    let declared = read_yaml(sdk.keys().next().unwrap());
    let bytes =
        base64::engine::general_purpose::STANDARD.decode(declared["parameterization"]["value"].as_str().unwrap());
    serde_json::from_slice(&bytes.unwrap()).unwrap()
}

/// All that is below a folder. A folder has no text.
fn files(folder: &Path) -> BTreeMap<PathBuf, Option<String>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            found.extend(files(&path));
        }
        found.insert(path.clone(), fs::read_to_string(path).ok());
    }
    found
}

fn declare(stack: &Stack, types: &[&str]) {
    let resource = |name: &&str| {
        let declared = json!({"type": format!("fixture:{name}"), "properties": {"label": name}});
        (name.to_lowercase(), declared)
    };
    stack.program(json!({"resources": types.iter().map(resource).collect::<Value>()}));
}

/// How often the provider was asked for its schemas since the last call.
fn take_schema_calls(stack: &Stack) -> usize {
    let calls = stack.fixture().take_calls();
    calls.iter().filter(|call| call["rpc"] == "GetProviderSchema").count()
}

/// Copies with new inodes and times, as a checkout or a CI cache does.
fn copy_into(stack: &Stack, from: &Path, folder: &str) {
    Output::of(stack.command("cp").arg("-R").arg(from).arg(stack.folder(folder))).success();
}

/// A new machine with the project of `origin`, and a stack of its own.
fn clone_of(origin: &Stack, names: &[&str]) -> Stack {
    let clone = machine();
    for name in names {
        copy_into(&clone, &origin.folder("project").join(name), "project");
    }
    clone
}
