//! Publishing providers in OpenTofu's OCI layout: in a real registry on loopback, or on a [`Web`] for a test to spoil.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use reqwest::blocking::{Client, RequestBuilder, Response};
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use serde_json::{Value, json};

use crate::registry::{Release, sha256};
use crate::{Identity, Reply, Running, Sandbox, Web, identity, tools};

pub const USER: &str = "reader";
pub const PASSWORD: &str = "pa55word";
/// [`PASSWORD`] under bcrypt, at the lowest cost.
const PASSWORD_HASH: &str = "$2b$04$cBXgNNAubyYnGhX2qphAquFU.pbbxUt3kYzmvnBSORqndP60dxpfm";
/// Where a registry with [`Access::Token`] sends its clients. A test serves [`Registry::token`] there.
pub const TOKEN_URL: &str = "auth.example.test/token";
/// The name by which tokens know the registry.
pub const SERVICE: &str = "test-registry";

const INDEX: &str = "application/vnd.oci.image.index.v1+json";
const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
const TARGET: &str = "application/vnd.opentofu.provider-target";

/// What a registry asks of its clients.
#[derive(Clone, Copy)]
pub enum Access {
    Open,
    /// [`USER`] and [`PASSWORD`].
    Password,
    Token,
}

/// A running `docker-registry`. Dropping it stops the server.
pub struct Registry {
    /// `localhost:PORT`.
    pub host: String,
    access: Access,
    client: Client,
    /// That of the token service.
    signer: Identity,
    _server: Running,
    _sandbox: Sandbox,
}

/// A file of a repository.
struct Object {
    media_type: &'static str,
    bytes: Arc<[u8]>,
}

/// A release as a repository holds it.
struct Artifact {
    tag: String,
    index: Object,
    manifests: Vec<Object>,
    blobs: Vec<Object>,
}

impl Registry {
    /// Starts a server that shows `identity`, and waits until it takes connections.
    pub fn start(identity: &Identity, access: Access) -> Self {
        let (sandbox, signer) = (Sandbox::new(), Identity::self_signed(|_| ()));
        let tls = json!({
            "certificate": sandbox.write("certificate.pem", identity.certificate.pem()),
            "key": sandbox.write("key.pem", identity.key.serialize_pem()),
        });
        let mut config = json!({
            "version": "0.1",
            "storage": {"inmemory": {}},
            "http": {"addr": "127.0.0.1:0", "tls": tls},
        });
        match access {
            Access::Open => {}
            Access::Password => {
                let path = sandbox.write("htpasswd", format!("{USER}:{PASSWORD_HASH}\n"));
                config["auth"]["htpasswd"] = json!({"realm": SERVICE, "path": path});
            }
            Access::Token => {
                config["auth"]["token"] = json!({
                    "realm": format!("https://{TOKEN_URL}"), "service": SERVICE, "issuer": TOKEN_URL,
                    "rootcertbundle": sandbox.write("signer.pem", &signer.ca),
                });
            }
        }
        let mut command = sandbox.command(tools::docker_registry());
        let server = Running::start(
            command
                .arg("serve")
                .arg(sandbox.write("config.yml", config.to_string())),
        );
        let mut port = None;
        crate::eventually("the registry listens", || {
            let log = server.printed().concat();
            assert!(!log.contains("panic:") && !log.contains("configuration error"), "{log}");
            port = log
                .split_once("listening on 127.0.0.1:")
                .and_then(|(_, rest)| rest.split_once(',')?.0.parse::<u16>().ok());
            port.is_some()
        });
        // This fails only if another test has done it.
        let _ = identity::backend().install_default();
        let ca = reqwest::Certificate::from_pem(identity.ca.as_bytes()).unwrap();
        Self {
            host: format!("localhost:{}", port.unwrap()),
            access,
            client: Client::builder().no_proxy().tls_certs_only([ca]).build().unwrap(),
            signer,
            _server: server,
            _sandbox: sandbox,
        }
    }

    /// Uploads a release to the repository `path`.
    pub fn push(&self, path: &str, release: &Release) {
        let (artifact, base) = (Artifact::of(release), format!("https://{}/v2/{path}", self.host));
        for blob in &artifact.blobs {
            let upload = self.send(path, self.client.post(format!("{base}/blobs/uploads/")));
            let url = format!(
                "{}&digest={}",
                upload.headers()["location"].to_str().unwrap(),
                blob.digest()
            );
            self.send(path, self.client.put(url).body(blob.bytes.to_vec()));
        }
        for (name, manifest) in artifact.named_manifests() {
            let request = self.client.put(format!("{base}/manifests/{name}"));
            self.send(
                path,
                request
                    .header("content-type", manifest.media_type)
                    .body(manifest.bytes.to_vec()),
            );
        }
    }

    /// A token that the registry takes for `actions`, such as `pull`, on the repository `path`.
    pub fn token(&self, path: &str, actions: &[&str]) -> String {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
        let head = json!({"typ": "JWT", "alg": "ES256", "x5c": [STANDARD.encode(self.signer.certificate.der())]});
        let claims = json!({
            "iss": TOKEN_URL, "sub": USER, "aud": SERVICE, "nbf": now, "exp": now + 3600,
            "access": [{"type": "repository", "name": path, "actions": actions}],
        });
        let signed = [head, claims]
            .map(|part| URL_SAFE_NO_PAD.encode(part.to_string()))
            .join(".");
        let (random, key) = (ring::rand::SystemRandom::new(), self.signer.key.serialize_der());
        let key = EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, &key, &random).unwrap();
        let signature = key.sign(&random, signed.as_bytes()).unwrap();
        format!("{signed}.{}", URL_SAFE_NO_PAD.encode(signature))
    }

    fn send(&self, path: &str, request: RequestBuilder) -> Response {
        let request = match self.access {
            Access::Open => request,
            Access::Password => request.basic_auth(USER, Some(PASSWORD)),
            Access::Token => request.bearer_auth(self.token(path, &["pull", "push"])),
        };
        let response = request.send().unwrap();
        assert!(response.status().is_success(), "{}", response.text().unwrap());
        response
    }
}

impl Web {
    /// Serves a release as a registry would whose repository is at `base`, which is `HOST/v2/PATH`.
    pub fn publish_in_oci(&self, base: &str, release: &Release) {
        let artifact = Artifact::of(release);
        for blob in &artifact.blobs {
            self.put(
                &format!("{base}/blobs/{}", blob.digest()),
                Reply::Body(blob.bytes.clone()),
            );
        }
        for (name, manifest) in artifact.named_manifests() {
            self.put(&format!("{base}/manifests/{name}"), Reply::Body(manifest.bytes.clone()));
        }
        self.edit(&format!("{base}/tags/list"), |list| {
            let mut tags = list["tags"].as_array().cloned().unwrap_or_default();
            tags.push(json!(artifact.tag));
            list["tags"] = tags.into();
        });
    }
}

impl Artifact {
    fn of(release: &Release) -> Self {
        let empty = Object::json("application/vnd.oci.empty.v1+json", &json!({}));
        let (mut entries, mut manifests, mut blobs) = (Vec::new(), Vec::new(), Vec::new());
        for (platform, zip) in &release.archives {
            let archive = Object {
                media_type: "archive/zip",
                bytes: zip.clone(),
            };
            let manifest = json!({
                "schemaVersion": 2, "mediaType": MANIFEST, "artifactType": TARGET,
                "config": empty.descriptor(), "layers": [archive.descriptor()],
            });
            let manifest = Object::json(MANIFEST, &manifest);
            let ((os, architecture), mut entry) = (platform.split_once('_').unwrap(), manifest.descriptor());
            entry["artifactType"] = json!(TARGET);
            entry["platform"] = json!({"os": os, "architecture": architecture});
            entries.push(entry);
            manifests.push(manifest);
            blobs.push(archive);
        }
        blobs.push(empty);
        let index = json!({
            "schemaVersion": 2, "mediaType": INDEX, "artifactType": "application/vnd.opentofu.provider",
            "manifests": entries,
        });
        Self {
            tag: release.version.replace('+', "_"),
            index: Object::json(INDEX, &index),
            manifests,
            blobs,
        }
    }

    /// Each with its digest or tag, in an order in which a registry takes them.
    fn named_manifests(&self) -> impl Iterator<Item = (String, &Object)> {
        let by_digest = self.manifests.iter().map(|manifest| (manifest.digest(), manifest));
        by_digest.chain([(self.tag.clone(), &self.index)])
    }
}

impl Object {
    fn json(media_type: &'static str, document: &Value) -> Self {
        let bytes = document.to_string().as_bytes().into();
        Self { media_type, bytes }
    }

    fn digest(&self) -> String {
        format!("sha256:{}", sha256(&self.bytes))
    }

    fn descriptor(&self) -> Value {
        json!({"mediaType": self.media_type, "digest": self.digest(), "size": self.bytes.len()})
    }
}
