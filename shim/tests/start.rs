//! Starting a provider that never comes up.

#![cfg(unix)]

use std::{fs, os::unix::fs::PermissionsExt, path::Path, time::Duration};

use causeway_shim::{Launch, Provider};
use rustix::process::{Pid, test_kill_process};

#[tokio::test(flavor = "multi_thread")]
async fn a_provider_that_never_announces_itself_is_explained_and_ended() {
    let folder = tempfile::tempdir().unwrap();
    let binary = folder.path().join("terraform-provider-mute");
    let script = r#"#!/bin/sh
echo "$$ $PLUGIN_UNIX_SOCKET_DIR" >"$0.seen"
echo "waiting for a licence" >&2
exec sleep 600
"#;
    fs::write(&binary, script).unwrap();
    fs::set_permissions(&binary, fs::Permissions::from_mode(0o755)).unwrap();

    let launch = Launch::binary(&binary).patience(Duration::from_secs(1));
    let message = Provider::start(launch, &mut Vec::new())
        .await
        .err()
        .unwrap()
        .to_string();
    for fact in [
        "terraform-provider-mute",
        "did not announce itself within 1s",
        "waiting for a licence",
    ] {
        assert!(message.contains(fact), "expected {fact:?} in: {message}");
    }

    let seen = fs::read_to_string(binary.with_extension("seen")).unwrap();
    let (id, socket_folder) = seen.trim().split_once(' ').unwrap();
    assert!(
        test_kill_process(Pid::from_raw(id.parse().unwrap()).unwrap()).is_err(),
        "the provider still runs"
    );
    assert!(!Path::new(socket_folder).exists());
}
