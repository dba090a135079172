//! A spec as a plugin of one package prints it for the `causeway` command, which may be of another release.

use std::{hint::black_box, ops::Not};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{package::PackageSpec, parameter};
use crate::error::{Error, Result};

/// Only a binary that holds this text is asked for its spec, so it can never change.
pub(crate) const MARK: &str = "the spec of a Pulumi plugin that is built on Causeway";
/// Raise it when an earlier `causeway` would go wrong by ignoring what is new.
const VERSION: u32 = 1;

/// The parameter has every rule and pin. Of a manifest it lacks only what documents the package.
#[derive(Serialize, Deserialize)]
struct Printed {
    kind: String,
    version: u32,
    parameter: Box<RawValue>,
    /// Whether the plugin has code that changes state, which no command can run.
    #[serde(default, skip_serializing_if = "Not::not")]
    has_state_hooks: bool,
}

pub(crate) fn write(spec: &PackageSpec) -> serde_json::Result<String> {
    serde_json::to_string(&Printed {
        // The compiler must leave the text in one piece.
        kind: black_box(MARK).to_owned(),
        version: VERSION,
        parameter: serde_json::from_slice(&parameter::write(spec))?,
        has_state_hooks: !spec.hooks.before_upgrade.is_empty() || !spec.hooks.change_outputs.is_empty(),
    })
}

pub(crate) fn read(bytes: &[u8]) -> Result<PackageSpec> {
    let printed = serde_json::from_slice::<Printed>(bytes).ok();
    let printed = printed.filter(|printed| printed.kind == MARK).ok_or_else(|| {
        Error::new("it printed something else; its `main` must print nothing before it calls `causeway::serve`")
    })?;
    // A manifest refuses the keys that it does not know.
    let spec = parameter::read(printed.parameter.get().as_bytes()).ok();
    let spec = spec
        .filter(|_| printed.version <= VERSION)
        .ok_or_else(|| Error::new("it was built on a newer Causeway; upgrade the `causeway` command"))?;
    Ok(PackageSpec {
        is_plugin: true,
        lacks_hooks: printed.has_state_hooks,
        ..spec
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{spec::ProviderInfo, testing::message};

    /// Plugins that print this are installed for good. Add a sample for a new form, and never change this one.
    const SAMPLE: &str = r#"{"kind":"the spec of a Pulumi plugin that is built on Causeway","version":1,"parameter":{"remote":{"url":"registry.opentofu.org/acme/x","version":"2.0.0"},"excludes":["x_old"],"providerName":"walls","refreshFirst":true,"hashes":["zh:ab12"],"manifest":{"version":"1.0.0","modules":{"x_net":"net"},"auto_name":{"digits":4},"config":{"key":{"env":["X_KEY"]}},"resources":{"x_net_wall":{"name":"Wall","aliases":["walls:index/old:Old"]}}}}}"#;

    #[test]
    fn a_plugins_spec_arrives_whole() {
        let manifest = "name = 'walls'
            version = '1.0.0'
            provider = { source = 'acme/x', version = '2.0.0' }
            exclude = ['x_old']
            refresh_first = true
            modules.x_net = 'net'
            auto_name.digits = 4
            config.key.env = ['X_KEY']
            resources.x_net_wall = { name = 'Wall', aliases = ['walls:index/old:Old'] }";
        let ProviderInfo(mut spec) = ProviderInfo::from_manifest(manifest).unwrap();
        spec.hashes = vec!["zh:ab12".into()];
        assert_eq!(write(&spec).unwrap(), SAMPLE);
        // `source` and `hashes` stand for this table.
        spec.manifest.provider = Default::default();
        assert_eq!(read(SAMPLE.as_bytes()).unwrap(), spec);
    }

    #[test]
    fn what_cannot_be_read_whole_is_refused() {
        let refusal = |from, to| message(read(SAMPLE.replace(from, to).as_bytes()).unwrap_err());
        assert!(refusal(r#""version":1"#, r#""version":2"#).contains("newer Causeway"));
        assert!(refusal("digits", "letters").contains("newer Causeway"));
        assert!(refusal(r#"{"kind"#, r#"Hello {"kind"#).contains("printed something else"));
    }
}
