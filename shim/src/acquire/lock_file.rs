//! `.terraform.lock.hcl`, in which a configuration records the releases that it uses.

use semver::Version;

use super::{
    Address,
    hcl::{self, Item, Node},
    text::is_hash,
};
use crate::error::{Error, Result};

/// A release that a lock file records.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Locked {
    /// The provider.
    pub address: Address,
    /// Its release.
    pub version: Version,
    /// The hashes of the release's packages.
    pub hashes: Vec<String>,
}

impl Locked {
    /// Reads a lock file.
    pub fn read(file: &[u8]) -> Result<Vec<Locked>> {
        let items = hcl::parse(&encoding_rs::UTF_8.decode(file).0).map_err(Error::Source)?;
        items
            .iter()
            .filter(|item| item.key == "provider")
            .flat_map(members)
            .map(release)
            .collect()
    }
}

fn release(block: &Item) -> Result<Locked> {
    let member = |key| {
        members(block)
            .iter()
            .find(|item| item.key == key)
            .map(|item| &item.value)
    };
    let text = |node: &Node| {
        if let Node::Text(text) = node {
            Some(text.clone())
        } else {
            None
        }
    };
    let version = member("version")
        .and_then(text)
        .and_then(|version| version.parse().ok());
    let hashes = if let Some(Node::List(hashes)) = member("hashes") {
        &hashes[..]
    } else {
        &[]
    };
    Ok(Locked {
        address: block.key.parse()?,
        version: version.ok_or_else(|| Error::Source(format!("line {}: the provider has no `version`", block.line)))?,
        hashes: hashes.iter().filter_map(text).filter(|hash| is_hash(hash)).collect(),
    })
}

fn members(block: &Item) -> &[Item] {
    if let Node::Body(items) = &block.value {
        items
    } else {
        &[]
    }
}
