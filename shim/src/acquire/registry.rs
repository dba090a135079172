//! The provider registry protocol.

use std::{collections::BTreeMap, time::SystemTime};

use reqwest::Url;
use semver::Version;
use serde::Deserialize;

use super::{
    Notice, Outcome,
    address::{Address, DEFAULT_HOST, Package},
    http::Web,
    offer::{Location, Offer},
    settings::variable,
    signature::verify,
    text::{checksums, printable},
};

// Servers written in Go send null for an empty list, hence the options.

#[derive(Deserialize)]
struct Services {
    #[serde(rename = "providers.v1")]
    providers: Option<String>,
}

#[derive(Deserialize)]
struct Listing {
    versions: Option<Vec<Release>>,
    warnings: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Release {
    version: String,
}

#[derive(Deserialize)]
struct Download {
    protocols: Option<Vec<String>>,
    filename: String,
    download_url: String,
    shasum: String,
    shasums_url: String,
    shasums_signature_url: Option<String>,
    signing_keys: Option<Keys>,
    packages: Option<BTreeMap<String, PlatformHashes>>,
}

#[derive(Deserialize)]
struct Keys {
    gpg_public_keys: Option<Vec<Key>>,
}

#[derive(Deserialize)]
struct Key {
    ascii_armor: String,
}

#[derive(Deserialize)]
struct PlatformHashes {
    hashes: Option<Vec<String>>,
}

/// The base URL of a host's registry.
pub(super) fn discover(web: &Web, host: &str) -> Outcome<Url> {
    let well_known = Url::parse(&format!("https://{host}/.well-known/terraform.json"));
    let well_known = well_known.map_err(|error| format!("`{host}` is not a host ({error}); correct the address"))?;
    let found = match web.config.registries.get(host) {
        Some(base) => Some((base.clone(), well_known)),
        None => web
            .json::<Services>(&well_known)?
            .and_then(|(services, url)| Some((services.providers?, url))),
    };
    let (base, url) = found.ok_or_else(|| {
        format!("{host} has no provider registry; if it is a mirror, name it in a `network_mirror` block instead")
    })?;
    resolve(&url, &format!("{}/", base.trim_end_matches('/')))
}

pub(super) fn versions(web: &Web, base: &Url, address: &Address) -> Outcome<Vec<Version>> {
    let url = resolve(base, &format!("{}/{}/versions", address.namespace, address.name))?;
    let Some((Listing { versions, warnings }, _)) = web.json(&url)? else {
        return Ok(Vec::new());
    };
    for warning in warnings.iter().flatten().take(10) {
        (web.notify)(Notice::Warning(format!(
            "the registry says of {address}: {}",
            printable(warning)
        )));
    }
    Ok(versions
        .iter()
        .flatten()
        .filter_map(|release| release.version.parse().ok())
        .collect())
}

/// Follows the chain from the registry's keys through the signed checksums to the hash that the archive must have.
pub(super) fn offer(web: &Web, base: &Url, package: &Package) -> Outcome<Option<Offer>> {
    let Package {
        address,
        version,
        platform,
    } = package;
    let path = format!(
        "{}/{}/{version}/download/{}/{}",
        address.namespace, address.name, platform.os, platform.arch
    );
    let Some((download, url)) = web.json::<Download>(&resolve(base, &path)?)? else {
        return Ok(None);
    };
    let protocols = download.protocols.as_deref().unwrap_or_default();
    if !protocols.is_empty()
        && !protocols
            .iter()
            .any(|protocol| matches!(protocol.split('.').next(), Some("5" | "6")))
    {
        let protocols = printable(&protocols.join(", "));
        Err(format!(
            "it speaks plugin protocol {protocols}, and not 5 or 6; choose another release"
        ))?;
    }
    let sums = web.bytes(&resolve(&url, &download.shasums_url)?)?;
    check_signature(web, package, &download, &url, &sums)?;
    let (sums, hash) = (
        String::from_utf8_lossy(&sums),
        format!("zh:{}", download.shasum.to_lowercase()),
    );
    if !checksums(&sums).any(|(listed, name)| listed == hash && name == download.filename) {
        let name = printable(&download.filename);
        Err(format!(
            "the registry's checksum for {name} is not in the publisher's checksum file; tell them both"
        ))?;
    }
    let archives = checksums(&sums)
        .filter(|(_, name)| name.ends_with(".zip"))
        .map(|(hash, _)| hash);
    let others = download
        .packages
        .into_iter()
        .flatten()
        .flat_map(|(_, package)| package.hashes.unwrap_or_default());
    let location = Location::Url(resolve(&url, &download.download_url)?);
    Ok(Some(Offer {
        location,
        expected: [hash].into(),
        release: archives.chain(others).collect(),
    }))
}

fn check_signature(web: &Web, package: &Package, download: &Download, url: &Url, sums: &[u8]) -> Outcome<()> {
    let enforced = |name| variable(name).is_some_and(|value| value == "true");
    let warn = |text: String| (web.notify)(Notice::Warning(format!("{package}: {text}")));
    let keys = download
        .signing_keys
        .iter()
        .flat_map(|keys| keys.gpg_public_keys.iter().flatten());
    let keys: Vec<_> = keys.map(|key| key.ascii_armor.as_str()).collect();
    // Many publishers have given OpenTofu's registry no key.
    if keys.is_empty() && package.address.host == DEFAULT_HOST && !enforced("OPENTOFU_ENFORCE_GPG_VALIDATION") {
        warn("the registry has no key of its publisher, so only its checksum is checked".into());
        return Ok(());
    }
    let Some(signature) = download.shasums_signature_url.as_ref().filter(|_| !keys.is_empty()) else {
        return Err("the registry lists no signature or no key for it; ask its publisher to sign it".into());
    };
    let signature = web.bytes(&resolve(url, signature)?)?;
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let signer = verify(sums, &signature, &keys, now).map_err(|reason| format!("{reason}; tell its publisher"))?;
    if signer.expired {
        let expired = format!("the key {}, which signed its checksums, has expired", signer.id);
        if enforced("OPENTOFU_ENFORCE_GPG_EXPIRATION") {
            return Err(format!("{expired}; choose a newer release, or unset OPENTOFU_ENFORCE_GPG_EXPIRATION").into());
        }
        warn(expired);
    }
    Ok(())
}

pub(super) fn resolve(base: &Url, reference: &str) -> Outcome<Url> {
    let invalid = |error| {
        format!(
            "{} names an invalid URL ({error}); tell whoever runs it",
            super::client::redacted_url(base)
        )
    };
    Ok(base.join(reference).map_err(invalid)?)
}
