//! Publishing providers on a [`Web`], by the registry protocol and by that of network mirrors.

use std::env;
use std::io::{Cursor, Write};
use std::sync::{Arc, LazyLock};

use pgp::composed::{DetachedSignature, KeyType, SecretKeyParamsBuilder, SignedPublicKey, SignedSecretKey};
use pgp::crypto::hash::HashAlgorithm;
use pgp::ser::Serialize;
use pgp::types::{KeyDetails, Password};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;

use crate::{Reply, Web};

static KEY: LazyLock<SignedSecretKey> = LazyLock::new(|| {
    let mut key = SecretKeyParamsBuilder::default();
    key.key_type(KeyType::Ed25519Legacy).can_certify(true).can_sign(true);
    key.primary_user_id("Publisher <publisher@example.test>".into())
        .build()
        .unwrap()
        .generate(rand::thread_rng())
        .unwrap()
});

/// A release of a provider.
#[derive(Clone)]
pub struct Release {
    /// `HOST/NAMESPACE/TYPE`.
    pub address: String,
    pub version: String,
    /// By `OS_ARCH`.
    pub archives: Vec<(String, Arc<[u8]>)>,
}

/// This machine's `OS_ARCH`.
pub fn platform() -> String {
    let arch = env::consts::ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64");
    format!("{}_{arch}", env::consts::OS.replace("macos", "darwin"))
}

/// A zip archive of executable files. A name that ends in `/` is a folder, and `NAME -> TARGET` a link.
pub fn archive(files: &[(&str, &[u8])]) -> Arc<[u8]> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default()
        .compression_level(Some(1))
        .unix_permissions(0o755);
    for (name, contents) in files {
        match name.split_once(" -> ") {
            Some((name, target)) => zip.add_symlink(name, target, SimpleFileOptions::default()).unwrap(),
            None if name.ends_with('/') => zip.add_directory(*name, SimpleFileOptions::default()).unwrap(),
            None => zip
                .start_file(name, options)
                .map(|()| zip.write_all(contents).unwrap())
                .unwrap(),
        }
    }
    zip.finish().unwrap().into_inner().into()
}

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Release {
    pub fn file_name(&self, platform: &str) -> String {
        format!(
            "terraform-provider-{}_{}_{platform}.zip",
            self.address.rsplit('/').next().unwrap(),
            self.version
        )
    }

    /// Where its files are, on a host that is not the registry's.
    pub fn file_url(&self, name: &str) -> String {
        format!("files.example.test/{}/{}/{name}", self.address, self.version)
    }

    /// Where its archive for this machine is.
    pub fn archive_url(&self) -> String {
        self.file_url(&self.file_name(&platform()))
    }

    /// Where the registry describes its package for a platform.
    pub fn download_url(&self, platform: &str) -> String {
        format!(
            "{}/{}/download/{}",
            self.registry_url(),
            self.version,
            platform.replace('_', "/")
        )
    }

    fn registry_url(&self) -> String {
        self.address.replacen('/', "/v1/providers/", 1)
    }
}

impl Web {
    /// Adds a signed release to the registry of its address's host.
    pub fn publish(&self, release: &Release) {
        let host = release.address.split('/').next().unwrap();
        self.put(
            &format!("{host}/.well-known/terraform.json"),
            json!({"providers.v1": "/v1/providers/"}),
        );
        let line =
            |(platform, zip): &(String, Arc<[u8]>)| format!("{}  {}\n", sha256(zip), release.file_name(platform));
        let sums = String::from_iter(release.archives.iter().map(line)) + &sha256(b"{}") + "  manifest.json\n";
        let (password, hash) = (Password::empty(), HashAlgorithm::Sha256);
        let signature =
            DetachedSignature::sign_binary_data(rand::thread_rng(), &KEY.primary_key, &password, hash, sums.as_bytes());
        self.put(&release.file_url("SHA256SUMS"), Reply::Body(sums.as_bytes().into()));
        self.put(
            &release.file_url("SHA256SUMS.sig"),
            Reply::Body(signature.unwrap().to_bytes().unwrap().into()),
        );
        let armour = SignedPublicKey::from(KEY.clone())
            .to_armored_string(Default::default())
            .unwrap();
        let key = json!({"key_id": KEY.primary_key.legacy_key_id().to_string().to_uppercase(), "ascii_armor": armour});
        let mut platforms = Vec::new();
        for (platform, zip) in &release.archives {
            let ((os, arch), name) = (platform.split_once('_').unwrap(), release.file_name(platform));
            let link = |name: &str| format!("https://{}?signature=pre-signed", release.file_url(name));
            self.put(&release.file_url(&name), Reply::Body(zip.clone()));
            let download = json!({
                "protocols": ["5.0"], "os": os, "arch": arch, "filename": name, "shasum": sha256(zip),
                "download_url": link(&name), "shasums_url": link("SHA256SUMS"),
                "shasums_signature_url": link("SHA256SUMS.sig"), "signing_keys": {"gpg_public_keys": [key]},
            });
            self.put(&release.download_url(platform), download);
            platforms.push(json!({"os": os, "arch": arch}));
        }
        self.edit(&format!("{}/versions", release.registry_url()), |listing| {
            let mut versions = listing["versions"].as_array().cloned().unwrap_or_default();
            versions.push(json!({"version": release.version, "protocols": ["5.0"], "platforms": platforms}));
            *listing = json!({"versions": versions, "warnings": null});
        });
    }

    /// Adds a release's pages to the OpenTofu registry's docs API, each by a path such as `datasources/disk`. Returns
    /// the URL that they lie under.
    pub fn publish_docs(&self, source: &str, version: &str, pages: &[(&str, &[u8])]) -> String {
        let base = format!("api.opentofu.org/registry/docs/providers/{source}/v{version}");
        let mut docs = json!({"resources": [], "datasources": [], "functions": [], "guides": []});
        for (path, text) in pages {
            self.put(&format!("{base}/{path}.md"), Reply::Body((*text).into()));
            match path.split_once('/') {
                Some((kind, name)) => docs[kind].as_array_mut().unwrap().push(json!({"name": name})),
                None => docs["index"] = json!({"name": path}),
            }
        }
        let release = json!({
            "id": format!("v{version}"), "published": "2026-01-01T00:00:00Z", "docs": docs, "cdktf_docs": {},
            "license": [], "incompatible_license": false,
        });
        self.put(&format!("{base}/index.json"), release);
        base
    }

    /// Adds a release to the network mirror at `base`, which has no discovery document.
    pub fn publish_in_mirror(&self, base: &str, release: &Release) {
        let (folder, mut archives) = (format!("{base}/{}", release.address), Value::Null);
        for (platform, zip) in &release.archives {
            let name = release.file_name(platform);
            self.put(&format!("{folder}/{name}"), Reply::Body(zip.clone()));
            archives[platform] = json!({"url": name, "hashes": [format!("zh:{}", sha256(zip))]});
        }
        self.put(
            &format!("{folder}/{}.json", release.version),
            json!({"archives": archives}),
        );
        self.edit(&format!("{folder}/index.json"), |index| {
            index["versions"][&release.version] = json!({})
        });
    }
}
