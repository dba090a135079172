//! Values that a provider makes anew for each object, or for each change, and that a program must therefore not fix.

use causeway_shim::Value;

use super::literal::scalar_text;
use crate::shape::Field;

/// The words in the names of attributes that follow an object's content.
const DIGESTS: [&str; 9] = [
    "checksum",
    "crc32c",
    "digest",
    "etag",
    "fingerprint",
    "hash",
    "md5",
    "md5hash",
    "sha256",
];

/// Whether `object` has at `field` what the provider has almost surely filled in.
pub(crate) fn is_provider_made(field: &Field, object: &Value) -> bool {
    let Some(text) = scalar_text(object.get(&field.name)).filter(|_| field.usage.computed) else {
        return false;
    };
    let prefix = scalar_text(object.get(&format!("{}_prefix", field.name)));
    prefix.is_some_and(|prefix| text.starts_with(&prefix))
        || field.name.split('_').any(|word| DIGESTS.contains(&word))
        || is_timestamp(&text)
}

fn is_timestamp(text: &str) -> bool {
    let form = "0000-00-00T00:00:00";
    let fits = |(letter, wanted): (char, char)| letter == wanted || (wanted == '0' && letter.is_ascii_digit());
    text.len() > form.len() && text.chars().zip(form.chars()).all(fits)
}
