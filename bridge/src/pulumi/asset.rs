//! Assets and archives. Given for a string, one stands for the path of a file with its content.
//!
//! The path ends up in state, and Diff must arrive at it from the hash alone. So it holds nothing but that hash, and
//! starts from the folder where the provider runs.

use std::collections::BTreeMap;

use prost_types::{Struct, value::Kind};
use sha2::{Digest, Sha256};

use super::property::{Property, SIGNATURE};

const ASSET: &str = "c44067f5952c0a294b673a41bacd8c17";
const ARCHIVE: &str = "0def7320c3a5731c473e5ecbe6d01bc7";
/// Pulumi leaves `.pulumi` out of the archive of a folder, so our files change no archive's hash.
pub(crate) const ASSET_FOLDER: &str = ".pulumi/assets";

/// An asset or an archive, as the engine sends it.
#[derive(Clone, Copy)]
pub(crate) struct Asset<'a>(&'a Struct);

pub(crate) enum Content<'a> {
    Text(&'a str),
    Path(&'a str),
    Uri(&'a str),
    /// An archive's, by name. One that is no asset is `None`.
    Members(BTreeMap<&'a str, Option<Asset<'a>>>),
    /// The engine has sent the hash alone.
    Withheld,
}

impl<'a> Asset<'a> {
    pub(crate) fn of(property: &'a Property) -> Option<Asset<'a>> {
        if let Property::Special(object) = property.revealed() {
            Asset::from_struct(object)
        } else {
            None
        }
    }

    fn from_struct(object: &'a Struct) -> Option<Asset<'a>> {
        Some(Asset(object)).filter(|asset| matches!(asset.text(SIGNATURE), Some(ASSET | ARCHIVE)))
    }

    pub(crate) fn is_archive(self) -> bool {
        self.text(SIGNATURE) == Some(ARCHIVE)
    }

    /// The SHA-256 that the engine found, when it last read the content.
    pub(crate) fn hash(self) -> Option<&'a str> {
        self.text("hash")
            .filter(|hash| hash.len() == 64 && hash.bytes().all(|digit| digit.is_ascii_hexdigit()))
    }

    /// Where the provider finds it. Stacks store this, so it can never change.
    pub(crate) fn path(self) -> String {
        // The engine hashes all that it stores, but need not hash a function's arguments.
        let described = || hex::encode(Sha256::digest(prost::Message::encode_to_vec(self.0)));
        let name = self.hash().map_or_else(described, str::to_owned);
        format!("{ASSET_FOLDER}/{name}{}", if self.is_archive() { ".zip" } else { "" })
    }

    pub(crate) fn content(self) -> Content<'a> {
        let members = self.0.fields.get("assets").and_then(object);
        if let Some(members) = members.filter(|members| !members.fields.is_empty()) {
            let member = |value| object(value).and_then(Asset::from_struct);
            return Content::Members(
                members
                    .fields
                    .iter()
                    .map(|(name, value)| (&**name, member(value)))
                    .collect(),
            );
        }
        // An empty archive is hashed as an empty tar file.
        let empty: &[u8] = if self.is_archive() { &[0; 1024] } else { &[] };
        match (self.text("text"), self.text("path"), self.text("uri")) {
            (Some(text), ..) => Content::Text(text),
            (_, Some(path), _) => Content::Path(path),
            (.., Some(uri)) => Content::Uri(uri),
            // Empty content is left out like withheld content.
            _ if self
                .text("hash")
                .is_none_or(|hash| hash == hex::encode(Sha256::digest(empty))) =>
            {
                Content::Text("")
            }
            _ => Content::Withheld,
        }
    }

    fn text(self, key: &str) -> Option<&'a str> {
        match &self.0.fields.get(key)?.kind {
            Some(Kind::StringValue(text)) if !text.is_empty() => Some(text),
            _ => None,
        }
    }
}

fn object(value: &prost_types::Value) -> Option<&Struct> {
    if let Some(Kind::StructValue(object)) = &value.kind {
        Some(object)
    } else {
        None
    }
}

#[test]
fn the_path_follows_from_the_hash_and_stays_in_its_folder() {
    let path = |fields: &[(&str, &str)]| {
        Asset(&Struct {
            fields: fields
                .iter()
                .map(|(key, text)| (key.to_string(), (*text).into()))
                .collect(),
        })
        .path()
    };
    let hash = "ab".repeat(32);
    assert_eq!(
        path(&[(SIGNATURE, ASSET), ("hash", &hash), ("text", "a")]),
        format!(".pulumi/assets/{hash}")
    );
    assert_eq!(
        path(&[(SIGNATURE, ARCHIVE), ("hash", &hash)]),
        format!(".pulumi/assets/{hash}.zip")
    );
    assert!(!path(&[(SIGNATURE, ASSET), ("hash", "../x")]).contains(".."));
}
