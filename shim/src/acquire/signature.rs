//! The OpenPGP signature on a registry's checksum file.

use pgp::{
    composed::{Deserializable, DetachedSignature, SignedPublicKey},
    packet::{Signature, SignatureType},
    types::{KeyDetails, Timestamp},
};

/// The key that made a signature.
#[derive(Debug, PartialEq)]
pub(super) struct Signer {
    pub(super) id: String,
    pub(super) expired: bool,
}

/// Finds the one of the armoured `keys` that signed `document`. `now` is in seconds since 1970.
pub(super) fn verify(document: &[u8], signature: &[u8], keys: &[&str], now: u64) -> Result<Signer, String> {
    let signatures = DetachedSignature::from_reader_many(signature).map(|(all, _)| all.map_while(Result::ok));
    let signatures: Vec<_> = signatures.into_iter().flatten().take(16).collect();
    if signatures.is_empty() {
        return Err("the signature on its checksums is not an OpenPGP signature".into());
    }
    let keys = keys
        .iter()
        .filter_map(|armour| SignedPublicKey::from_string_many(armour.trim()).ok());
    for key in keys.flat_map(|(all, _)| all.map_while(Result::ok)) {
        let primary = &key.primary_key;
        let subkey = key.public_subkeys.iter().find(|subkey| {
            signatures
                .iter()
                .any(|signature| signature.verify(&subkey.key, document).is_ok())
                && subkey.verify_bindings(primary).is_ok()
        });
        if subkey.is_none()
            && signatures
                .iter()
                .all(|signature| signature.verify(primary, document).is_err())
        {
            continue;
        }
        let id = primary.legacy_key_id().to_string().to_uppercase();
        let bindings = subkey.into_iter().flat_map(|subkey| &subkey.signatures);
        if key
            .details
            .revocation_signatures
            .iter()
            .any(|revocation| revocation.verify_key(primary).is_ok())
            || bindings
                .clone()
                .any(|binding| binding.typ() == Some(SignatureType::SubkeyRevocation))
        {
            return Err(format!("the key {id}, which signed its checksums, has been revoked"));
        }
        // Others certify a key too, and say nothing of its lifetime.
        let own = key
            .details
            .users
            .iter()
            .flat_map(|user| &user.signatures)
            .filter(|signature| {
                signature.issuer_key_id().contains(&&primary.legacy_key_id())
                    || signature.issuer_fingerprint().contains(&&primary.fingerprint())
            });
        let expired = has_expired(primary.created_at(), own, now)
            || subkey.is_some_and(|subkey| has_expired(subkey.key.created_at(), bindings, now));
        return Ok(Signer { id, expired });
    }
    Err("the signature on its checksums was not made for them by any key that the registry lists".into())
}

/// A key's lifetime is in the latest signature that its owner put on it.
fn has_expired<'a>(created: Timestamp, signatures: impl Iterator<Item = &'a Signature>, now: u64) -> bool {
    let latest = signatures.max_by_key(|signature| signature.created().map(Timestamp::as_secs));
    let lifetime = u64::from(
        latest
            .and_then(|signature| signature.key_expiration_time()?.as_secs())
            .unwrap_or(0),
    );
    lifetime > 0 && u64::from(created.as_secs()) + lifetime < now
}

#[cfg(test)]
mod tests {
    use super::*;

    // Made with GnuPG on 2020-01-01: an RSA key that lasts a year and signs through a subkey, as HashiCorp's does.
    const KEY: &str = include_str!("samples/key.asc");
    const REVOKED: &str = include_str!("samples/revoked.asc");
    const SIGNATURE: &[u8] = include_bytes!("samples/sums.sig");
    const SUMS: &str = "AB12  a_linux_amd64.zip\r\ncd34 *a_darwin_arm64.zip\n";
    const MID_2020: u64 = 1_593_561_600;

    #[test]
    fn a_signature_by_gnupg_holds_for_its_own_document_and_key() {
        let check = |sums: &str, keys: &[&str], now| verify(sums.as_bytes(), SIGNATURE, keys, now);
        assert_eq!(
            check(SUMS, &["no key", KEY], MID_2020),
            Ok(Signer {
                id: "0362DA3F28E28666".into(),
                expired: false
            })
        );
        assert!(check(SUMS, &[KEY], MID_2020 + 365 * 86_400).unwrap().expired);
        assert!(check(SUMS, &[REVOKED], MID_2020).unwrap_err().contains("revoked"));
        assert!(
            check(&SUMS.replace("cd", "dc"), &[KEY], MID_2020)
                .unwrap_err()
                .contains("not made for them")
        );
        assert!(check(SUMS, &[], MID_2020).is_err());
        for length in 0..SIGNATURE.len() {
            assert!(verify(SUMS.as_bytes(), &SIGNATURE[..length], &[KEY], MID_2020).is_err());
        }
    }
}
