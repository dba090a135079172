//! A Kubernetes API server on loopback. It stores objects, and has no node to run any.

use std::net::TcpListener;

use serde_json::{Value, json};

use crate::identity::backend;
use crate::{Running, Sandbox, tools};

const TOKEN: &str = "admin-token";

/// A running server. Dropping it stops the server.
pub struct Kubernetes {
    url: String,
    client: reqwest::blocking::Client,
    _servers: [Running; 2],
    _sandbox: Sandbox,
}

impl Kubernetes {
    /// Starts a server and waits until it is ready.
    pub fn start() -> Self {
        let sandbox = Sandbox::new();
        // Neither server can choose a port by itself.
        let listeners = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [of_store, of_peers, of_api] = listeners.map(|listener| listener.local_addr().unwrap().port());
        let store = format!("http://127.0.0.1:{of_store}");
        let mut etcd = sandbox.command(tools::etcd());
        etcd.args(["--listen-client-urls", &store, "--advertise-client-urls", &store]);
        etcd.arg(format!("--listen-peer-urls=http://127.0.0.1:{of_peers}"));
        let etcd = Running::start(&mut etcd);

        let key = rcgen::KeyPair::generate().unwrap();
        sandbox.write("key.pem", key.serialize_pem());
        sandbox.write("public.pem", key.public_key_pem());
        sandbox.write("tokens.csv", format!("{TOKEN},admin,admin,system:masters\n"));
        let mut server = sandbox.command(tools::kubernetes_server());
        server.args([
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--cert-dir=certificates",
            "--token-auth-file=tokens.csv",
            "--service-account-issuer=https://127.0.0.1",
            "--service-account-key-file=public.pem",
            "--service-account-signing-key-file=key.pem",
            &format!("--etcd-servers={store}"),
            &format!("--secure-port={of_api}"),
        ]);
        let url = format!("https://127.0.0.1:{of_api}");
        _ = backend().install_default();
        // It makes its own certificate.
        let client = reqwest::blocking::Client::builder()
            .no_proxy()
            .danger_accept_invalid_certs(true);
        let client = client.build().unwrap();
        let ask = || client.get(format!("{url}/readyz")).bearer_auth(TOKEN).send();
        let server = Running::start(&mut server).wait_until(|| ask().is_ok_and(|reply| reply.status().is_success()));
        Self {
            url,
            client,
            _servers: [server, etcd],
            _sandbox: sandbox,
        }
    }

    /// The object at a path such as `api/v1/namespaces/default`, if there is one.
    pub fn get(&self, path: &str) -> Option<Value> {
        let reply = self
            .client
            .get(format!("{}/{path}", self.url))
            .bearer_auth(TOKEN)
            .send()
            .unwrap();
        (reply.status() != 404).then(|| serde_json::from_reader(reply.error_for_status().unwrap()).unwrap())
    }

    /// The kubernetes provider's settings. Terraform and Pulumi spell their names alike.
    pub fn provider_block(&self) -> Value {
        json!({"host": self.url, "token": TOKEN, "insecure": true})
    }
}
