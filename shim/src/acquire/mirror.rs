//! Mirrors, on a server or in a folder: reading them, and writing one that is both.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use fs_err as fs;
use reqwest::Url;
use semver::Version;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Outcome,
    address::{Address, Package},
    contents::{Contents, Hashes, archive_hash},
    folders::{self, packages_in},
    http::Web,
    offer::{Location, Offer},
    registry::resolve,
    renaming::rename,
    text::is_hash,
};

#[derive(Deserialize)]
struct Index {
    versions: Option<BTreeMap<String, serde::de::IgnoredAny>>,
}

#[derive(Default, Serialize, Deserialize)]
struct Release {
    archives: BTreeMap<String, Archive>,
}

#[derive(Serialize, Deserialize)]
struct Archive {
    url: String,
    hashes: Option<Hashes>,
}

pub(super) fn base_url(text: &str) -> Outcome<Url> {
    // It is not quoted, since it may hold a password.
    let url = Url::parse(text).ok().filter(|url| url.scheme() == "https");
    Ok(url.ok_or("the `url` of a `network_mirror` in the CLI config is not an https: URL; correct it")?)
}

// Without the `./` in these two, a host with a port would read as a URL's scheme.

pub(super) fn network_versions(web: &Web, base: &Url, address: &Address) -> Outcome<Vec<Version>> {
    let index = web.json::<Index>(&resolve(base, &format!("./{address}/index.json"))?)?;
    let versions = index.and_then(|(index, _)| index.versions).unwrap_or_default();
    Ok(versions.keys().filter_map(|version| version.parse().ok()).collect())
}

pub(super) fn network_offer(web: &Web, base: &Url, package: &Package) -> Outcome<Option<Offer>> {
    let url = resolve(base, &format!("./{}/{}.json", package.address, package.version))?;
    let Some((Release { archives }, url)) = web.json(&url)? else {
        return Ok(None);
    };
    let Some(archive) = archives.get(&package.platform.to_string()) else {
        return Ok(None);
    };
    let url = resolve(&url, &archive.url)?;
    let expected: Hashes = archive
        .hashes
        .iter()
        .flatten()
        .filter(|hash| is_hash(hash))
        .cloned()
        .collect();
    if expected.is_empty() && archive.hashes.iter().flatten().next().is_some() {
        return Err("the mirror lists no valid `h1:` or `zh:` among its hashes; tell whoever runs it".into());
    } else if expected.is_empty() && url.scheme() != "https" {
        return Err("the mirror offers it with neither HTTPS nor a hash; have the mirror use one or both".into());
    }
    let release = archives
        .into_values()
        .flat_map(|archive| archive.hashes.unwrap_or_default())
        .collect();
    Ok(Some(Offer {
        location: Location::Url(url),
        expected,
        release,
    }))
}

pub(super) fn folder_packages(root: &Path, address: &Address) -> Outcome<Vec<(Package, PathBuf)>> {
    fs::read_dir(root).map_err(|error| format!("{error}; correct the `filesystem_mirror` in the CLI config"))?;
    Ok(packages_in(root, address))
}

/// With `hash_all_platforms`, the release's other platforms are hashed too, so that they can be pinned.
pub(super) fn folder_offer(root: &Path, package: &Package, hash_all_platforms: bool) -> Outcome<Option<Offer>> {
    let all = folder_packages(root, &package.address)?
        .into_iter()
        .filter(|(held, _)| held.version == package.version);
    let (own, others): (Vec<_>, Vec<_>) = all.partition(|(held, _)| held == package);
    // An archive comes after a folder, and can be checked against either kind of hash.
    let Some((_, path)) = own.into_iter().next_back() else {
        return Ok(None);
    };
    let mut release = Hashes::new();
    for (_, other) in others.iter().filter(|_| hash_all_platforms) {
        if other.is_dir() {
            release.extend(Contents::read(other, &package.address, None)?.hashes())
        } else {
            release.extend([archive_hash(other)?])
        }
    }
    Ok(Some(Offer {
        location: Location::Path(path),
        expected: Hashes::new(),
        release,
    }))
}

/// The hashes that [`index`] or OpenTofu has listed for a package in the mirror at `root`.
pub(super) fn listed_hashes(root: &Path, package: &Package) -> Hashes {
    let archive = listed_release(root, package)
        .archives
        .remove(&package.platform.to_string());
    archive.and_then(|archive| archive.hashes).unwrap_or_default()
}

fn listed_release(root: &Path, package: &Package) -> Release {
    let file = fs::read(folders::of_provider(root, &package.address).join(format!("{}.json", package.version)));
    serde_json::from_slice(&file.unwrap_or_default()).unwrap_or_default()
}

/// Lists an archive in the documents with which any web server makes the mirror a network mirror.
pub(super) fn index(root: &Path, package: &Package, hashes: Hashes, scratch: &Path) -> Outcome<()> {
    let folder = folders::of_provider(root, &package.address);
    let write = |name: &str, document: String| {
        fs::write(scratch.join(name), document + "\n")?;
        rename(scratch.join(name), folder.join(name))
    };
    let (name, mut release) = (format!("{}.json", package.version), listed_release(root, package));
    let archive = Archive {
        url: package.archive_name(),
        hashes: Some(hashes),
    };
    release.archives.insert(package.platform.to_string(), archive);
    write(&name, serde_json::to_string_pretty(&release)?)?;
    let archives = packages_in(root, &package.address).into_iter();
    let archives = archives.filter(|(held, _)| folder.join(held.archive_name()).is_file());
    // The archives of a release that is listed already may be on another server.
    let listed = serde_json::from_slice::<Index>(&fs::read(folder.join("index.json")).unwrap_or_default());
    let listed = listed
        .ok()
        .and_then(|index| index.versions)
        .unwrap_or_default()
        .into_keys();
    let versions = archives.map(|(held, _)| held.version.to_string()).chain(listed);
    let versions: BTreeMap<_, _> = versions.map(|version| (version, json!({}))).collect();
    Ok(write("index.json", format!("{:#}", json!({"versions": versions})))?)
}
