//! The provider `random` as a release to download, and what tests do with it. `reports/downloads.rs` uses this too.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use base64::Engine;
use fs_err as fs;
use regress_tests::registry::{Release, archive, platform};
use regress_tests::{Sandbox, Stack, Tofu, tools};
use serde_json::{Value, json};

pub const RANDOM: &str = "registry.opentofu.org/hashicorp/random";
/// No test runs on this platform.
pub const ELSEWHERE: &str = "solaris_amd64";

/// The published provider `random`, packed as its publisher packs it.
pub fn random() -> Release {
    static ARCHIVE: LazyLock<Arc<[u8]>> = LazyLock::new(|| {
        let binary = fs::read(tools::published("random", "3.9.0")).unwrap();
        archive(&[
            ("LICENSE.txt", b"terms"),
            ("terraform-provider-random_v3.9.0_x5", &binary),
        ])
    });
    release(RANDOM, "3.9.0", ARCHIVE.clone())
}

pub fn release(address: &str, version: &str, zip: Arc<[u8]>) -> Release {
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

pub fn write_config(sandbox: &Sandbox, config: &str) {
    fs::write(sandbox.folder("home").join(".terraformrc"), config).unwrap();
}

pub fn install_from(sandbox: &Sandbox, methods: &str) {
    write_config(sandbox, &format!("provider_installation {{\n  {methods}\n}}\n"));
}

pub fn empty_cache(sandbox: &Sandbox) {
    fs::remove_dir_all(sandbox.provider_cache()).unwrap();
}

/// The executable files below a folder.
pub fn runnable(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_runnable = |path: &PathBuf| path.metadata().unwrap().permissions().mode() & 0o111 != 0;
    paths
        .flat_map(|path| if path.is_dir() { runnable(&path) } else { vec![path] })
        .filter(is_runnable)
        .collect()
}

/// Adds `random` to a stack and deploys it, each with an empty cache. Returns the parameter that the stack stores.
#[track_caller]
pub fn add_and_up(stack: &Stack) -> Value {
    stack.package_add(&["hashicorp/random"]).success();
    up_with_empty_cache(stack)
}

#[track_caller]
pub fn up_with_empty_cache(stack: &Stack) -> Value {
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
pub fn pins(parameter: &Value, kind: &str) -> Vec<String> {
    let all = parameter["hashes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|hash| hash.as_str().unwrap().to_owned());
    all.filter(|hash| hash.starts_with(kind)).collect()
}

/// The `zh:` hashes of a release's archives, in order.
pub fn archive_hashes(release: &Release) -> Vec<String> {
    let hash = |(_, zip): &(String, Arc<[u8]>)| format!("zh:{}", regress_tests::registry::sha256(zip));
    let mut hashes: Vec<_> = release.archives.iter().map(hash).collect();
    hashes.sort();
    hashes
}

/// Has OpenTofu install `random` by its CLI config, and returns what it printed and its lock file.
pub fn tofu_init(tofu: &Tofu, methods: &str) -> (String, String) {
    tofu.write("empty.tfrc", format!("provider_installation {{\n  {methods}\n}}\n"));
    tofu.config(json!({"terraform": {"required_providers": {"random": {"source": "hashicorp/random"}}}}));
    let said = tofu.tofu(&["init"]).success().text();
    (
        said,
        fs::read_to_string(tofu.folder("project").join(".terraform.lock.hcl")).unwrap(),
    )
}
