//! How the engine knows a plugin.

use std::fmt;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PluginName {
    pub(crate) name: String,
    pub(crate) version: String,
}

/// As `pulumi plugin install resource` takes it.
impl fmt::Display for PluginName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(format!("{} {}", self.name, self.version).trim_end())
    }
}

impl PluginName {
    /// `pulumi-resource-causeway`, at this release.
    pub(crate) fn causeway() -> PluginName {
        PluginName {
            name: "causeway".into(),
            version: env!("CARGO_PKG_VERSION").into(),
        }
    }
}
