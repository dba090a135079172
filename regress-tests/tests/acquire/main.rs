//! Getting providers, from a registry and mirrors that are served on loopback.

mod commands;
mod config;
mod guards;
mod origins;
mod pins;
mod reports;

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use base64::Engine;
use fs_err as fs;
use regress_tests::plugin::Plugin;
use regress_tests::registry::{Release, archive, platform};
use regress_tests::{Sandbox, Stack, Web, tools};
use serde_json::{Value, json};

const RANDOM: &str = "registry.opentofu.org/hashicorp/random";
/// No test runs on this platform.
const ELSEWHERE: &str = "solaris_amd64";

/// The published provider `random`, packed as its publisher packs it.
fn random() -> Release {
    static ARCHIVE: LazyLock<Arc<[u8]>> = LazyLock::new(|| {
        let binary = fs::read(tools::published("random", "3.9.0")).unwrap();
        archive(&[
            ("LICENSE.txt", b"terms"),
            ("terraform-provider-random_v3.9.0_x5", &binary),
        ])
    });
    release(RANDOM, "3.9.0", ARCHIVE.clone())
}

/// A release whose binary is a script that runs `random`, and so costs nothing to unpack.
fn light(address: &str, version: &str) -> Release {
    let name = format!("terraform-provider-{}_v{version}", address.rsplit('/').next().unwrap());
    release(address, version, archive(&[(&name, script().as_bytes())]))
}

fn script() -> String {
    format!("#!/bin/sh\nexec '{}'\n", tools::published("random", "3.9.0").display())
}

fn release(address: &str, version: &str, zip: Arc<[u8]>) -> Release {
    let other = archive(&[(
        &format!("terraform-provider-{}", address.rsplit('/').next().unwrap()),
        b"for elsewhere",
    )]);
    Release {
        address: address.into(),
        version: version.into(),
        archives: vec![(platform(), zip), (ELSEWHERE.into(), other)],
    }
}

/// The plugin by itself, with `web` as its network.
fn plugin(web: &Web, variables: &[(&str, &str)]) -> Plugin {
    Plugin::start(&json!({}), |sandbox| {
        web.attach(sandbox);
        variables.iter().for_each(|(name, value)| sandbox.set_env(name, value));
        empty_cache(sandbox);
    })
}

/// Asserts that adding a package fails with all of `facts`, and that the cache has gained nothing to run.
#[track_caller]
fn assert_refused(plugin: &Plugin, args: &[&str], facts: &[&str]) -> String {
    let before = runnable(&plugin.provider_cache());
    let message = plugin.add_package(args).unwrap_err().message;
    assert!(
        facts.iter().all(|fact| message.contains(fact)),
        "expected {facts:?} in: {message}"
    );
    assert_eq!(runnable(&plugin.provider_cache()), before);
    message
}

fn write_config(sandbox: &Sandbox, config: &str) {
    fs::write(sandbox.folder("home").join(".terraformrc"), config).unwrap();
}

fn install_from(sandbox: &Sandbox, methods: &str) {
    write_config(sandbox, &format!("provider_installation {{\n  {methods}\n}}\n"));
}

/// Writes a release's archives into a filesystem mirror.
fn pack(root: &Path, release: &Release) {
    fs::create_dir_all(root.join(&release.address)).unwrap();
    for (platform, zip) in &release.archives {
        fs::write(root.join(&release.address).join(release.file_name(platform)), zip).unwrap();
    }
}

fn empty_cache(sandbox: &Sandbox) {
    fs::remove_dir_all(sandbox.provider_cache()).unwrap();
}

/// The executable files below a folder.
fn runnable(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_runnable = |path: &PathBuf| path.metadata().unwrap().permissions().mode() & 0o111 != 0;
    paths
        .flat_map(|path| if path.is_dir() { runnable(&path) } else { vec![path] })
        .filter(is_runnable)
        .collect()
}

/// Adds `random` to a stack and deploys it, each with an empty cache. Returns the parameter that the stack stores.
#[track_caller]
fn add_and_up(stack: &Stack) -> Value {
    stack.package_add(&["hashicorp/random"]).success();
    up_with_empty_cache(stack)
}

#[track_caller]
fn up_with_empty_cache(stack: &Stack) -> Value {
    empty_cache(stack);
    stack.program(json!({"resources": {"pet": {"type": "random:Pet"}}}));
    stack.up().assert_changes(&[("pet", "create")]);
    let state = stack.stored();
    let parameter = state.resource("default_3_9_0")["inputs"]["__internal"]["parameterization"]
        .as_str()
        .unwrap();
    serde_json::from_slice(&base64::engine::general_purpose::STANDARD.decode(parameter).unwrap()).unwrap()
}

/// The hashes of a parameter that start with `kind`.
fn pins(parameter: &Value, kind: &str) -> Vec<String> {
    let all = parameter["hashes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|hash| hash.as_str().unwrap().to_owned());
    all.filter(|hash| hash.starts_with(kind)).collect()
}

/// The `zh:` hashes of a release's archives, in order.
fn archive_hashes(release: &Release) -> Vec<String> {
    let hash = |(_, zip): &(String, Arc<[u8]>)| format!("zh:{}", regress_tests::registry::sha256(zip));
    let mut hashes: Vec<_> = release.archives.iter().map(hash).collect();
    hashes.sort();
    hashes
}
