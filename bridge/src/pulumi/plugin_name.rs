//! How the engine knows a plugin.

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PluginName {
    pub(crate) name: String,
    pub(crate) version: String,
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
