//! A spec as SDKs and stacks store it: the Go bridge's JSON parameter, with more keys.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::{
    hooks::Hooks,
    manifest::Manifest,
    package::{PackageSpec, TypeFlags},
    source::Source,
};
use crate::error::{Error, Result};

/// Every SDK and every provider in a stack's state holds a copy of the parameter.
const MAX_MANIFEST: usize = 128 << 10;

/// What flags can say has keys of its own, where the Go bridge looks for it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameter {
    #[serde(flatten)]
    source: Source,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    includes: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    excludes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    provider_name: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    exact: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    delete_first: Vec<String>,
    #[serde(default, skip_serializing_if = "Not::not")]
    refresh_first: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    assets: Vec<String>,
    #[serde(default, skip_serializing_if = "Not::not")]
    share_types: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    integers: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    working_dir: Option<String>,
    #[serde(default, skip_serializing_if = "Not::not")]
    bare_results: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    hashes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    manifest: Option<Manifest>,
}

pub(crate) fn read(bytes: &[u8]) -> Result<PackageSpec> {
    let damaged = |error| {
        Error::new(format!(
            "the package's parameter is damaged ({error}); add the package again"
        ))
    };
    let stored: Parameter = serde_json::from_slice(bytes).map_err(damaged)?;
    let mut manifest = stored.manifest.unwrap_or_default();
    manifest.name = stored.provider_name;
    manifest.include = stored.includes;
    manifest.exclude = stored.excludes;
    manifest.refresh_first = stored.refresh_first;
    manifest.share_types = stored.share_types;
    manifest.integers = stored.integers;
    let type_flags = TypeFlags {
        exact: stored.exact,
        assets: stored.assets,
        delete_first: stored.delete_first,
    };
    PackageSpec {
        source: stored.source,
        hashes: stored.hashes,
        manifest,
        type_flags,
        working_dir: stored.working_dir,
        has_bare_results: stored.bare_results,
        is_plugin: false,
        hooks: Hooks::default(),
        lacks_hooks: false,
    }
    .checked()
}

pub(crate) fn write(spec: &PackageSpec) -> Vec<u8> {
    let PackageSpec {
        source,
        hashes,
        manifest,
        type_flags,
        working_dir,
        ..
    } = spec;
    let parameter = Parameter {
        source: source.clone(),
        includes: manifest.include.clone(),
        excludes: manifest.exclude.clone(),
        provider_name: manifest.name.clone(),
        exact: type_flags.exact.clone(),
        delete_first: type_flags.delete_first.clone(),
        refresh_first: manifest.refresh_first,
        assets: type_flags.assets.clone(),
        share_types: manifest.share_types,
        integers: manifest.integers,
        working_dir: working_dir.clone(),
        bare_results: spec.has_bare_results,
        hashes: hashes.clone(),
        manifest: Some(manifest.stored()).filter(|stored| *stored != Manifest::default()),
    };
    serde_json::to_vec(&parameter).unwrap_or_default()
}

/// Refuses a manifest that would make the parameter too large.
pub(crate) fn ensure_fits(manifest: &Manifest) -> Result<()> {
    if serde_json::to_vec(&manifest.stored()).is_ok_and(|stored| stored.len() > MAX_MANIFEST) {
        return Err(Error::new(format!(
            "without its documentation the manifest is over {} KiB, too much to store in every stack; make the \
             package a plugin of its own with `causeway new`",
            MAX_MANIFEST >> 10
        )));
    }
    Ok(())
}
