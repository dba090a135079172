//! Manifests, the provider binaries that others build on Causeway, and Causeway as it is released.

#[expect(unused_imports, reason = "these tests use a part")]
#[path = "../support/mod.rs"]
mod support;

mod bad_input;
mod commands;
mod controls;
mod examples;
mod from_static;
mod hooks;
mod install_script;
mod integers;
mod named;
mod outside;
mod static_state;
mod typing;
mod upgrades;

use std::path::{Path, PathBuf};
use std::process::Command;

use fs_err as fs;
use regress_tests::{Fixture, Output, Stack, tools};
use serde_json::{Value, json};

/// A provider with something for each key of a manifest.
fn spec() -> Value {
    let text = json!({"type": "string", "optional": true});
    let id = json!({"type": "string", "computed": true, "use_state_for_unknown": true});
    let fixed = json!({"type": "string", "required": true, "force_new": true});
    let lookup = json!({"attributes": {"key": text, "token": {"type": "string", "computed": true, "value": "found"}}});
    json!({
        "sdk": "framework",
        "provider": {"attributes": {
            "api_key": {"type": "string", "required": true},
            "region": text,
            "retry": {"type": ["list", "int"], "optional": true},
        }},
        "resources": {
            "fixture_net_wall": {
                "attributes": {
                    "id": id,
                    "label": fixed,
                    "zone": fixed,
                    "name": text,
                    "script": text,
                    "pin": {"type": "string", "computed": true, "value": "pin-8642", "use_state_for_unknown": true},
                    "hint": {"type": "string", "optional": true, "sensitive": true},
                    "serial": {"type": "number", "computed": true, "value": 18446744073709551615_u64, "use_state_for_unknown": true},
                    "address": {"type": ["list", "string"], "optional": true},
                },
                "blocks": {"rule": {"nesting": "list", "attributes": {"port": {"type": "int", "optional": true}}}},
            },
            "fixture_net": {"attributes": {"id": id, "name": text}},
            "fixture_network": {"attributes": {"id": id, "name": text}},
            "fixture_old": {"attributes": {"id": id}},
        },
        "data_sources": {"fixture_net_wall": lookup},
        "ephemeral_resources": {"fixture_net_pass": lookup},
        "functions": {"echo": {
            "parameters": [{"name": "some_text", "type": "string"}],
            "return": {"type": "string", "copy_of": "some_text"},
        }},
    })
}

/// The start of a manifest for a release of the fixture.
fn fixture_manifest(version: &str) -> String {
    format!(
        "provider = {{ source = \"{}\", version = \"{version}\" }}\n",
        Fixture::SOURCE
    )
}

/// Installs Causeway's own plugin as version 1.0.0 of the package that `manifest` describes, and returns its path.
fn install_named(stack: &Stack, name: &str, manifest: &str) -> PathBuf {
    let folder = stack.folder(format!("pulumi-home/plugins/resource-{name}-v1.0.0"));
    let plugin = folder.join(format!("pulumi-resource-{name}"));
    copy(&tools::causeway_plugin(), &plugin);
    fs::write(
        folder.join("causeway.toml"),
        format!("name = \"{name}\"\nversion = \"1.0.0\"\n{manifest}"),
    )
    .unwrap();
    // The engine keeps package schemas by plugin name and version.
    fs::remove_dir_all(stack.folder("pulumi-home/schemas")).unwrap();
    plugin
}

fn copy(from: &Path, to: &Path) {
    Output::of(Command::new("cp").arg("-f").arg(from).arg(to)).success();
}

fn run(stack: &Stack, program: &Path, args: &[&str]) -> Output {
    Output::of(stack.command(program).args(args))
}

/// Has `plugin` pack itself with `files`, checks the checksum, and installs the archive as Pulumi would a download.
fn install_archive(stack: &Stack, plugin: &Path, (name, version): (&str, &str), files: &[&str]) {
    run(stack, plugin, &[&["archive", "dist"], files].concat()).success();
    let platform = regress_tests::registry::platform().replace('_', "-");
    let file = format!("pulumi-resource-{name}-v{version}-{platform}.tar.gz");
    let mut check = stack.command("sha256sum");
    Output::of(
        check
            .current_dir(stack.folder("project/dist"))
            .arg("--check")
            .arg(format!("{file}.sha256")),
    )
    .success();
    stack
        .pulumi(&[
            "plugin",
            "install",
            "resource",
            name,
            version,
            "--file",
            &format!("dist/{file}"),
        ])
        .success();
}

/// A stack whose Pulumi has no plugin, and whose provider cache has `random`.
fn bare_stack() -> Stack {
    let stack = Stack::new();
    fs::remove_dir_all(stack.folder("pulumi-home/plugins")).unwrap();
    stack.put_published("random", "3.9.0");
    stack
}

/// Deploys and destroys a pet of `random`, under the name that `package` gives it.
fn deploy_a_pet(stack: &Stack, package: &str) {
    let pet = json!({"type": format!("{package}:Pet"), "properties": {"length": 3, "prefix": "my"}});
    stack.program(json!({"resources": {"pet": pet}, "outputs": {"name": "${pet.id}"}}));
    assert_eq!(stack.up().op("pet"), "create");
    let name = stack.outputs()["name"].as_str().unwrap().to_owned();
    assert!(name.starts_with("my-") && name.split('-').count() == 4, "{name}");
    stack.preview().assert_no_changes();
    assert_eq!(stack.destroy().op("pet"), "delete");
    assert_eq!(stack.stored().names(), [""; 0]);
}
