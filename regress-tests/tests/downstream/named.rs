//! `causeway state export`, `upgrade-check` and `mirror`, for plugins that are packages of their own.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use fs_err as fs;
use regress_tests::registry::{Release, archive, platform, sha256};
use regress_tests::{Fixture, Output, Stack, Tofu, Web, tools};
use serde_json::{Value, json};

use crate::{bare_stack, fixture_manifest, install_named, spec};

const RULES: &str = r#"
modules.fixture_net = "net"
config.api_key.env = ["WALLS_KEY"]

[resources.fixture_net_wall]
name = "Firewall"
aliases = ["walls:index/barrier:Barrier"]
attributes.label.name = "title"
attributes.rule = { name = "rule", flatten = true }
"#;

/// A stack with one wall, deployed by a copy of our plugin under the name `walls`.
fn walls() -> Stack {
    let mut stack = Stack::new();
    stack.set_env("WALLS_KEY", "from-the-environment");
    stack.put_fixture("1.0.0", &spec());
    install_named(&stack, "walls", &(fixture_manifest("1.0.0") + RULES));
    let properties = json!({"title": "front", "zone": "north", "name": "w", "rule": {"port": 22}});
    let wall = json!({"type": "walls:net:Firewall", "properties": properties, "options": {"version": "1.0.0"}});
    stack.program(json!({"resources": {"front": wall}}));
    stack.up();
    stack
}

/// Exports the stack to OpenTofu, which must find nothing to change in its `config`.
#[track_caller]
fn assert_exports(stack: &Stack, tofu: &Tofu, config: Value) {
    tofu.config(config);
    let file = tofu.folder("project").join("terraform.tfstate");
    let exported = stack.causeway(&["state", "export", file.to_str().unwrap()]).success();
    assert!(!exported.text().contains("Left out"), "{exported}");
    for refresh in ["-refresh=false", "-refresh=true"] {
        tofu.tofu(&["plan", "-detailed-exitcode", refresh])
            .success()
            .assert_says("No changes.");
    }
}

/// Writes a program that is no plugin of today's Causeway, and that leaves a file `ran` in the project if it is run.
fn put_script(stack: &Stack, path: &Path, comment: &str) {
    let ran = stack.folder("project").join("ran");
    fs::write(path, format!("#!/bin/sh\n# {comment}\ntouch {}\n", ran.display())).unwrap();
    fs::set_permissions(path, std::fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_copy_with_a_manifest_is_exported_and_checked_by_its_own_rules() {
    let (stack, mut tofu) = (walls(), Tofu::new());
    // The engine would run the version that the state names, and not the newest.
    let newer = stack.folder("pulumi-home/plugins/resource-walls-v2.0.0");
    put_script(&stack, &newer.join("pulumi-resource-walls"), "");
    tofu.set_env("FIXTURE_DIR", &stack.fixture().folder);
    tofu.add_fixture("1.0.0", &spec());
    let wall = json!({"label": "front", "zone": "north", "name": "w", "rule": {"port": 22}});
    let config = json!({"provider": {"fixture": {"api_key": "k"}}, "resource": {"fixture_net_wall": {"front": wall}}});
    assert_exports(&stack, &tofu, config);

    // The required setting comes from the variable that the manifest names, and the token may be an alias.
    let mut state = stack.export();
    let token = state.resource("front")["type"].as_str().unwrap().to_owned();
    state.0 = serde_json::from_str(&state.0.to_string().replace(&token, "walls:index/barrier:Barrier")).unwrap();
    stack.import(&state);
    stack.put_fixture("1.1.0", &spec());
    let same = stack.causeway(&["upgrade-check", Fixture::SOURCE, "1.1.0", "--json"]);
    let front = &same.json()["resources"][0];
    assert_eq!(
        [&front["name"], &front["from"], &front["outcome"]],
        ["front", "1.0.0", "same"]
    );

    let mut changed = spec();
    changed["resources"]["fixture_net_wall"]["attributes"]["script"] =
        json!({"type": "string", "optional": true, "computed": true, "default": "new", "force_new": true});
    stack.put_fixture("2.0.0", &changed);
    let breaks = stack.causeway(&["upgrade-check", Fixture::SOURCE, "2.0.0"]);
    assert_eq!(breaks.status.code(), Some(4), "{breaks}");
    breaks.assert_says("1 to replace");
}

#[test]
fn a_plugin_that_calls_serve_is_found_on_the_path() {
    let (stack, tofu) = (bare_stack(), Tofu::new());
    let plugin = tools::example_program("pulumi-resource-random");
    fs::os::unix::fs::symlink(plugin, stack.folder("bin").join("pulumi-resource-random")).unwrap();
    stack.program(json!({"resources": {
        "pet": {"type": "random:RandomPet", "properties": {"length": 3}},
        "key": {"type": "random:RandomPassword", "properties": {"length": 12, "keepers": {"of": "${pet.id}"}}},
    }}));
    stack.up();
    tofu.add_published("random", "3.9.0");
    let config = json!({"resource": {
        "random_pet": {"pet": {"length": 3}},
        "random_password": {"key": {"length": 12, "keepers": {"of": "${random_pet.pet.id}"}}},
    }});
    assert_exports(&stack, &tofu, config);
    stack
        .causeway(&["upgrade-check", "hashicorp/random", "3.9.0"])
        .success()
        .assert_says("2 the same");
}

#[test]
fn a_plugin_that_cannot_be_asked_is_never_run_and_never_passed_over_in_silence() {
    let stack = walls();
    let installed = stack.folder("pulumi-home/plugins/resource-walls-v1.0.0");
    let binary = installed.join("pulumi-resource-walls");
    let commands: [&[&str]; 3] = [
        &["state", "export"],
        &["upgrade-check", Fixture::SOURCE, "1.0.0"],
        &["mirror", "out", "--stack", "dev"],
    ];
    let all_fail_with = |reason: &str| {
        for command in commands {
            assert_eq!(stack.causeway(command).fails_with(reason).stdout, "");
        }
    };
    let vendored = stack.folder("project/vendored");
    for file in ["causeway.toml", "pulumi-resource-walls"] {
        fs::rename(installed.join(file), vendored.join(file)).unwrap();
    }
    all_fail_with("is not installed; run `pulumi plugin install resource walls 1.0.0`");
    put_script(&stack, &binary, "__causeway");
    all_fail_with("was built on an earlier Causeway");
    // It does not stand in the way of a check of another provider.
    stack.put_published("random", "3.9.0");
    stack
        .causeway(&["upgrade-check", "hashicorp/random", "3.9.0"])
        .fails_with("the stack has no resource of hashicorp/random")
        .assert_says("warning: cannot use the plugin walls 1.0.0");
    put_script(&stack, &binary, "");
    all_fail_with("is not that plugin's own binary");

    // State with no record, as another plugin of that name leaves it.
    let mut state = stack.export();
    state.resource_mut("front")["outputs"]
        .as_object_mut()
        .unwrap()
        .remove("__causeway");
    stack.import(&state);
    let export = || stack.causeway(&["state", "export"]).success();
    export().assert_says("Left out front");
    fs::remove_file(&binary).unwrap();
    export().assert_says("the plugin walls 1.0.0 is not installed, and is left out");

    // The project's own plugin goes before one on PATH, and takes such state over.
    put_script(&stack, &stack.folder("bin").join("pulumi-resource-walls"), "");
    let plugins = json!({"providers": [{"name": "walls", "path": "vendored"}]});
    stack.write(
        "Pulumi.yaml",
        json!({"name": "test", "runtime": "yaml", "plugins": plugins}).to_string(),
    );
    export().assert_says("Exported 1 resource");
    fs::remove_file(vendored.join("causeway.toml")).unwrap();
    stack.causeway(&["state", "export"]).fails_with("spec` gave no spec");
    assert!(!stack.folder("project").join("ran").exists());
}

#[test]
fn a_mirror_takes_a_plugins_pinned_release_from_the_state_and_from_the_project() {
    let (web, mut stack) = (Web::start(), walls());
    let zip = archive(&[("terraform-provider-fixture", b"a provider")]);
    web.publish(&Release {
        address: format!("registry.opentofu.org/{}", Fixture::SOURCE),
        version: "1.0.0".into(),
        archives: vec![(platform(), zip.clone())],
    });
    web.attach(&mut stack);
    let pin = |hash: String| {
        let source = Fixture::SOURCE;
        let provider = format!("provider = {{ source = '{source}', version = '1.0.0', hashes = ['zh:{hash}'] }}");
        install_named(&stack, "walls", &provider);
    };
    let mirror = |flags: &[&str]| {
        fs::remove_dir_all(stack.folder("project/out")).unwrap();
        stack.causeway(&[&["mirror", "out"], flags].concat())
    };
    let assert_mirrored = |output: Output| {
        output
            .success()
            .assert_says("Mirrored registry.opentofu.org/causeway/fixture 1.0.0");
        let folder = stack.folder("project/out/registry.opentofu.org/causeway/fixture");
        let file = folder.join(format!("terraform-provider-fixture_1.0.0_{}.zip", platform()));
        assert_eq!(fs::read(file).unwrap(), *zip);
    };
    pin(sha256(b"another archive"));
    mirror(&[]).fails_with("not among those pinned");
    pin(sha256(&zip));
    assert_mirrored(mirror(&[]));

    stack.program(json!({}));
    mirror(&[]).fails_with("no provider from a registry");
    assert_mirrored(mirror(&["--stack", "dev"]));

    let sdk = json!({"resource": true, "name": "walls", "version": "1.0.0"});
    let project = |key: &str, value: Value| json!({"name": "test", "runtime": "yaml", key: value});
    let folder = stack.folder("pulumi-home/plugins/resource-walls-v1.0.0");
    stack.write(
        "package.json",
        json!({"dependencies": {"@acme/walls": "1"}}).to_string(),
    );
    for (file, content) in [
        (
            "Main.yaml",
            json!({"variables": {"a": {"fn::invoke": {"function": "walls:net:getWall"}}}}),
        ),
        (
            "Main.yaml",
            json!({"resources": {"a": {"type": "pulumi:providers:walls"}}}),
        ),
        ("Pulumi.yaml", project("packages", json!({"walls": "walls@1.0.0"}))),
        ("Pulumi.yaml", project("packages", json!({"walls": {"source": folder}}))),
        (
            "Pulumi.yaml",
            project("plugins", json!({"providers": [{"name": "walls", "path": folder}]})),
        ),
        ("sdks/walls/pulumi-plugin.json", sdk.clone()),
        ("node_modules/@acme/walls/package.json", json!({"pulumi": sdk})),
        (".venv/lib/python3.12/site-packages/acme_walls/pulumi-plugin.json", sdk),
    ] {
        stack.folder(Path::new("project").join(file).parent().unwrap());
        let written = stack.write(file, content.to_string());
        assert_mirrored(mirror(&[]));
        fs::remove_file(written).unwrap();
        stack.write("Pulumi.yaml", "name: test\nruntime: yaml\n");
    }
    mirror(&[]).fails_with("no provider from a registry");
}
