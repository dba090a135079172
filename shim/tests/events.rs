//! The shim's `tracing` events say what it did, and hold nothing that could be a secret.

#![cfg(unix)]

use std::{convert::Infallible, fs, os::unix::fs::PermissionsExt, sync::LazyLock};

use causeway_shim::{Launch, Provider};
use tempfile::NamedTempFile;
use tonic::{
    Status,
    transport::{Server, server::TcpIncoming},
};

const SECRET: &str = "hunter2";

/// One subscriber serves all the tests, since a provider's own thread would not see a local one.
static LOG: LazyLock<NamedTempFile> = LazyLock::new(|| {
    let log = NamedTempFile::new().unwrap();
    let file = fs::File::options().append(true).open(log.path()).unwrap();
    let subscriber = tracing_subscriber::fmt().with_max_level(tracing::Level::DEBUG);
    subscriber.with_writer(file).init();
    log
});

/// Fails unless one event has all of `parts`, and none has the secret.
#[track_caller]
fn assert_logged(parts: &[&str]) {
    let log = fs::read_to_string(LOG.path()).unwrap();
    let events: Vec<_> = log
        .lines()
        .filter(|line| line.contains("DEBUG causeway_shim"))
        .collect();
    let has_parts = |event: &&str| parts.iter().all(|part| event.contains(part));
    assert!(events.iter().any(has_parts), "expected {parts:?} in {events:#?}");
    assert!(!events.concat().contains(SECRET), "{events:#?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_call_is_logged_with_its_code_and_without_the_providers_text() {
    LazyLock::force(&LOG);
    let incoming = TcpIncoming::bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let providers = serde_json::json!({"example/refusing": {
        "Protocol": "grpc",
        "Addr": {"Network": "tcp", "String": incoming.local_addr().unwrap()},
    }});
    let refuse = tower::service_fn(|_| async {
        Ok::<_, Infallible>(Status::permission_denied(SECRET).into_http::<tonic::body::Body>())
    });
    tokio::spawn(Server::builder().serve_with_incoming(refuse, incoming));

    let launch = Launch::reattach(&providers.to_string(), &"example/refusing".parse().unwrap());
    let started = Provider::start(launch.unwrap().unwrap(), &mut Vec::new()).await;

    assert!(started.err().unwrap().to_string().contains(SECRET));
    assert_logged(&["schema cache not used"]);
    assert_logged(&[r#"call="GetProviderSchema""#, "code=PermissionDenied", "duration="]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_process_is_logged_without_its_output() {
    LazyLock::force(&LOG);
    let folder = tempfile::tempdir().unwrap();
    let binary = folder.path().join("terraform-provider-loud");
    fs::write(
        &binary,
        format!("#!/bin/sh\necho {SECRET}\necho {SECRET} >&2\nexit 3\n"),
    )
    .unwrap();
    fs::set_permissions(&binary, fs::Permissions::from_mode(0o755)).unwrap();

    let started = Provider::start(Launch::binary(binary), &mut Vec::new()).await;

    assert!(started.err().unwrap().to_string().contains(SECRET));
    assert_logged(&["started a provider", "terraform-provider-loud", "pid="]);
    assert_logged(&["the provider ended", "exit status: 3", "duration="]);
}
