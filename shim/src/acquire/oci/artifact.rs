//! How OpenTofu lays out a release in a repository: a tag names an index, which lists a manifest for each platform,
//! whose one zip layer is the archive.

use std::fmt;

use semver::Version;
use serde::Deserialize;
use sha2::{Digest as _, Sha256};

use crate::acquire::{address::Platform, text::printable};

/// Docker's types are asked for too, so that a container image is reported as one and not as missing.
pub(in crate::acquire) const MANIFEST_TYPES: &str = "application/vnd.oci.image.index.v1+json, \
    application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.list.v2+json, \
    application/vnd.docker.distribution.manifest.v2+json";
const RELEASE: &str = "application/vnd.opentofu.provider";
const TARGET: &str = "application/vnd.opentofu.provider-target";
const ARCHIVE: &str = "archive/zip";
/// Each costs a request. A release has about a dozen.
const MAX_TARGETS: usize = 100;

/// An index, or the manifest of one platform.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::acquire) struct Manifest {
    artifact_type: Option<String>,
    manifests: Option<Vec<Descriptor>>,
    layers: Option<Vec<Descriptor>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Descriptor {
    media_type: Option<String>,
    artifact_type: Option<String>,
    digest: String,
    platform: Option<OciPlatform>,
}

#[derive(Deserialize)]
struct OciPlatform {
    os: String,
    architecture: String,
    #[serde(rename = "os.version")]
    os_version: Option<String>,
}

/// An index's entry for one platform.
pub(in crate::acquire) struct Target {
    pub(in crate::acquire) platform: Platform,
    /// That of its manifest, not yet checked.
    digest: String,
}

/// A SHA-256 in hex, and so safe in a URL. An archive's is also its `zh:` hash.
pub(in crate::acquire) struct Digest(String);

/// A tag cannot hold a `+`.
pub(in crate::acquire) fn tag(version: &Version) -> String {
    version.to_string().replace('+', "_")
}

pub(in crate::acquire) fn version(tag: &str) -> Option<Version> {
    tag.replace('_', "+").parse().ok()
}

// Each error below is the end of a sentence about the release.

impl Manifest {
    /// The platforms of an index.
    pub(in crate::acquire) fn targets(self) -> Result<Vec<Target>, String> {
        self.require_type(RELEASE, "an index")?;
        let entries = self.manifests.into_iter().flatten();
        let entries: Vec<_> = entries
            .filter(|entry| entry.artifact_type.as_deref() == Some(TARGET))
            .collect();
        if entries.is_empty() {
            return Err(format!("lists no manifest of the artifact type {TARGET}"));
        } else if entries.len() > MAX_TARGETS {
            return Err(format!("lists more than the limit of {MAX_TARGETS} platforms"));
        }
        let mut targets = Vec::new();
        for Descriptor { platform, digest, .. } in entries {
            let platform = platform.ok_or("lists a manifest with no platform")?;
            // A build for one version of a system is not the platform's package.
            if platform.os_version.unwrap_or_default().is_empty()
                && let Ok(platform) = format!("{}_{}", platform.os, platform.architecture).parse()
            {
                targets.push(Target { platform, digest });
            }
        }
        Ok(targets)
    }

    /// The archive of a platform's manifest.
    pub(in crate::acquire) fn archive(self) -> Result<Digest, String> {
        self.require_type(TARGET, "a platform's manifest")?;
        let layers = self.layers.iter().flatten();
        let archives: Vec<_> = layers
            .filter(|layer| layer.media_type.as_deref() == Some(ARCHIVE))
            .collect();
        match archives[..] {
            [archive] => Digest::parse(&archive.digest),
            _ => Err(format!(
                "has {} layers of the type {ARCHIVE} where one is due",
                archives.len()
            )),
        }
    }

    fn require_type(&self, wanted: &str, role: &str) -> Result<(), String> {
        match self.artifact_type.as_deref() {
            Some(found) if found == wanted => Ok(()),
            found => {
                let found = found.map_or("no artifact type".into(), |found| {
                    format!("the type {}", printable(found))
                });
                Err(format!("has {found} where {role} of the artifact type {wanted} is due"))
            }
        }
    }
}

impl Target {
    pub(in crate::acquire) fn manifest(&self) -> Result<Digest, String> {
        Digest::parse(&self.digest)
    }
}

impl Digest {
    fn parse(text: &str) -> Result<Digest, String> {
        let is_hex = |hex: &&str| hex.len() == 64 && hex.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f'));
        match text.strip_prefix("sha256:").filter(is_hex) {
            Some(hex) => Ok(Digest(hex.into())),
            None => Err(format!(
                "names the digest `{}`, which is not a SHA-256",
                printable(text)
            )),
        }
    }

    pub(in crate::acquire) fn is_of(&self, bytes: &[u8]) -> bool {
        hex::encode(Sha256::digest(bytes)) == self.0
    }

    pub(in crate::acquire) fn archive_hash(&self) -> String {
        format!("zh:{}", self.0)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "sha256:{}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn manifest(document: Value) -> Manifest {
        serde_json::from_value(document).unwrap()
    }

    #[test]
    fn an_index_gives_only_the_packages_of_whole_platforms() {
        let entry = |kind: &str, platform: Value| json!({"artifactType": kind, "digest": "", "platform": platform});
        let index = |entries: Vec<Value>| manifest(json!({"artifactType": RELEASE, "manifests": entries})).targets();
        let linux = entry(TARGET, json!({"os": "linux", "architecture": "arm", "variant": "v7"}));
        let versioned = entry(
            TARGET,
            json!({"os": "windows", "architecture": "amd64", "os.version": "10"}),
        );
        let signature = entry("application/vnd.example.signature", Value::Null);

        let targets = index(vec![signature.clone(), versioned, linux.clone()]).unwrap();
        let platforms: Vec<_> = targets.iter().map(|target| target.platform.to_string()).collect();
        assert_eq!(platforms, ["linux_arm"]);
        for (entries, expected) in [
            (vec![signature], "lists no manifest"),
            (vec![entry(TARGET, Value::Null)], "with no platform"),
            (vec![linux; 101], "limit of 100"),
        ] {
            assert!(index(entries).err().unwrap().contains(expected));
        }
    }

    #[test]
    fn a_manifest_has_one_archive_with_a_sha256() {
        let layer = |kind: &str, digest: &str| json!({"mediaType": kind, "digest": digest});
        let archive = |layers: &[&Value]| manifest(json!({"artifactType": TARGET, "layers": layers})).archive();
        let hex = "ab".repeat(32);
        let (zip, notes) = (layer(ARCHIVE, &format!("sha256:{hex}")), layer("text/plain", ""));

        assert_eq!(archive(&[&notes, &zip]).unwrap().archive_hash(), format!("zh:{hex}"));
        assert!(archive(&[&notes]).err().unwrap().contains("has 0 layers"));
        assert!(archive(&[&zip, &zip]).err().unwrap().contains("has 2 layers"));
        let escape = layer(ARCHIVE, "sha256:../../other");
        assert!(archive(&[&escape]).err().unwrap().contains("not a SHA-256"));
    }

    #[test]
    fn a_tag_spells_a_build_with_an_underscore() {
        let build = version("1.2.3-rc1_acme.4").unwrap();
        assert_eq!(build.to_string(), "1.2.3-rc1+acme.4");
        assert_eq!(tag(&build), "1.2.3-rc1_acme.4");
        assert_eq!([version("latest"), version("v1.2.3")], [None, None]);
    }
}
