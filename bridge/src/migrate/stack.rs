//! What the engine would do for a stack before it calls a provider.

use anyhow::{Context as _, Result, ensure};

use crate::{
    host::stored_spec,
    ops,
    pulumi::{Property, StackResource, StackState, Urn},
    secrets::hide_in_messages,
    session::Session,
    spec::PackageSpec,
};

/// A stack as a command has read it, with its secrets shown.
pub(crate) struct RevealedStack {
    pub(crate) state: StackState,
    /// By package, the config for its default provider, as the engine would pass it.
    pub(crate) config: Property,
}

impl RevealedStack {
    /// Also keeps the stack's secrets out of all that providers say from now on.
    pub(crate) fn new(state: StackState, config: Property) -> RevealedStack {
        hide_in_messages(&config);
        for resource in state.resources() {
            hide_in_messages(&resource.inputs.read());
            hide_in_messages(&resource.outputs.read());
        }
        RevealedStack { state, config }
    }
}

/// The package of a provider resource, if it is a bridged one.
pub(crate) fn package_of(provider: &StackResource) -> Result<Option<PackageSpec>> {
    let Some(stored) = provider.parameterization() else {
        return Ok(None);
    };
    stored_spec(&stored.plugin, &stored.parameter).with_context(|| format!("cannot use {}", provider.urn))
}

/// Why a resource of a bridged provider has no object of its own.
pub(crate) fn why_objectless(resource: &StackResource) -> Option<&'static str> {
    if resource.external {
        Some("the stack only reads it")
    } else if resource.pending_replacement {
        Some("it has been deleted, and awaits its replacement")
    } else {
        None
    }
}

/// Checks the settings and configures the provider. Returns what the engine would store.
pub(crate) async fn check_and_configure(session: &Session, settings: &Property) -> Result<Property> {
    // A stack with no config for the package gives null.
    let settings = settings
        .members()
        .map(|(key, setting)| (key, setting.clone()))
        .collect();
    let checked = ops::check_config(session, &Urn::default(), settings).await?;
    ensure!(checked.failures.is_empty(), "{}", checked.failures.join("\n"));
    ops::configure(session, &checked.inputs).await?;
    Ok(checked.inputs)
}
