//! Getting providers, from a registry and mirrors that are served on loopback.

mod both;
#[cfg(target_os = "linux")]
mod certificates;
mod commands;
mod config;
mod guards;
mod netrc;
#[cfg(target_os = "linux")]
mod oci;
mod oci_guards;
mod origins;
mod pins;
mod proxies;
mod random;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use base64::Engine;
use fs_err as fs;
use random::*;
use regress_tests::plugin::Plugin;
use regress_tests::registry::{Release, archive, platform};
use regress_tests::{Output, Sandbox, Stack, Web, tools};
use serde_json::{Value, json};

/// A release whose binary is a script that runs `random`, and so costs nothing to unpack.
fn light(address: &str, version: &str) -> Release {
    let name = format!("terraform-provider-{}_v{version}", address.rsplit('/').next().unwrap());
    release(address, version, archive(&[(&name, script().as_bytes())]))
}

fn script() -> String {
    format!("#!/bin/sh\nexec '{}'\n", tools::published("random", "3.9.0").display())
}

/// Were we to write the script, a fork on another thread could hold it open, and it would refuse to run.
fn put_script(sandbox: &Sandbox, path: &Path, script: &str) {
    Output::of(Command::new("install").arg(sandbox.write("script", script)).arg(path)).success();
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

/// Writes a release's archives into a filesystem mirror.
fn pack(root: &Path, release: &Release) {
    fs::create_dir_all(root.join(&release.address)).unwrap();
    for (platform, zip) in &release.archives {
        fs::write(root.join(&release.address).join(release.file_name(platform)), zip).unwrap();
    }
}
