//! The file that `pulumi import --file` takes.

use causeway_proto::pulumi::list_response::Result as Listed;
use serde_json::json;

use super::Identifiers;
use crate::project::Sdk;

/// Lists what was `found`, under names that the stack's other resources have not `taken`.
pub(crate) fn import_file<'a>(
    sdk: &Sdk,
    token: &str,
    found: &[Listed],
    taken: impl Iterator<Item = &'a str>,
) -> String {
    let mut names = Identifiers(taken.map(String::from).collect(), 0);
    let kind = token.rsplit(':').next().unwrap_or(token).to_lowercase();
    let resource = |listed: &Listed| {
        let has_words = listed.name.contains(|letter: char| letter.is_ascii_alphanumeric());
        json!({
            "type": token,
            "name": names.like(if has_words { &listed.name } else { &kind }),
            "id": listed.id,
            // With these, the import needs no program that uses the package.
            "version": sdk.version,
            "parameterization": {"pluginName": sdk.plugin.0, "pluginVersion": sdk.plugin.1, "value": sdk.parameter},
        })
    };
    format!(
        "{:#}\n",
        json!({"resources": found.iter().map(resource).collect::<Vec<_>>()})
    )
}
