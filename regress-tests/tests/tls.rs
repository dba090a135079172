//! Mutual TLS with a real provider. Only Windows needs it, so elsewhere it is behind a feature.
//!
//! Run with `cargo test -p regress-tests --features tls --test tls -- --ignored`.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use causeway_shim::{Launch, Provider};
use fs_err as fs;
use regress_tests::Tofu;
use serde_json::json;
use tokio::net::{TcpListener, UnixStream};

/// The fields of the handshake line that the latest provider printed.
fn announced(folder: &Path) -> Vec<String> {
    fs::read_to_string(folder.join("line"))
        .unwrap()
        .trim()
        .split('|')
        .map(String::from)
        .collect()
}

/// Runs the provider behind a script that announces `line`, in which `$socket` and `$certificate` are the true ones.
fn announcing(binary: &Path, line: &str) -> Launch {
    let script = binary.with_file_name("wrapper");
    let text = format!(
        r#"#!/bin/sh
cd "$(dirname "$0")" && rm -f pipe && mkfifo pipe
(head -n 1 pipe >line; IFS='|' read -r _ _ _ socket _ certificate <line; echo "{line}") &
exec "{}" >pipe
"#,
        binary.display()
    );
    fs::write(&script, text).unwrap();
    fs::set_permissions(&script, std::fs::Permissions::from_mode(0o755)).unwrap();
    Launch::binary(script)
}

async fn start(launch: Launch) -> Result<Provider, String> {
    Provider::start(launch, &mut Vec::new())
        .await
        .map_err(|error| error.to_string())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "builds aws-lc, which only Windows needs"]
async fn only_we_reach_the_provider_and_only_it_answers_us() {
    let sandbox = Tofu::new();
    let binary = sandbox.put_fixture(
        "1.0.0",
        &json!({"sdk": "framework", "resources": {"fixture_server": {}}}),
    );
    let folder = binary.parent().unwrap().to_owned();

    // A provider listens on TCP only on Windows, so a relay stands before its socket.
    let relay = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (address, behind) = (relay.local_addr().unwrap(), folder.clone());
    tokio::spawn(async move {
        while let Ok((mut client, _)) = relay.accept().await {
            let mut provider = UnixStream::connect(&announced(&behind)[3]).await.unwrap();
            tokio::spawn(async move { tokio::io::copy_bidirectional(&mut client, &mut provider).await });
        }
    });
    let on_tcp = format!("1|6|tcp|{address}|grpc|$certificate");

    for line in ["1|6|unix|$socket|grpc|$certificate", &on_tcp] {
        let provider = start(announcing(&binary, line).mutual_tls()).await.unwrap();
        assert_eq!(provider.resource_types().collect::<Vec<_>>(), ["fixture_server"]);

        let socket = json!({"Network": "tcp", "String": address.to_string()});
        let running = json!({"causeway/fixture": {"Protocol": "grpc", "ProtocolVersion": 6, "Addr": socket}});
        let plain = Launch::reattach(&running.to_string(), &"causeway/fixture".parse().unwrap())
            .unwrap()
            .unwrap();
        assert!(
            start(plain).await.is_err(),
            "the provider served a client with no certificate"
        );
        provider.stop().await.unwrap();
        provider.shut_down().await;
    }

    let earlier_certificate = on_tcp.replace("$certificate", &announced(&folder)[5]);
    let no_certificate = on_tcp.replace("$certificate", "");
    for (launch, cause) in [
        ((&earlier_certificate, true), "invalid peer certificate"),
        ((&no_certificate, true), "TCP without TLS"),
        ((&on_tcp, false), "TCP without TLS"),
    ] {
        let (launch, tls) = (announcing(&binary, launch.0), launch.1);
        let refusal = start(if tls { launch.mutual_tls() } else { launch })
            .await
            .err()
            .unwrap();
        assert!(refusal.contains(cause), "{refusal}");
    }
}
