//! What the engine would do for a stack before it calls a provider.

use anyhow::{Context as _, Result};

use crate::{
    host::stored_spec,
    ops,
    pulumi::{Property, StackResource, StackState},
    secrets::hide_in_messages,
    session::Session,
    spec::PackageSpec,
    state::action::has_run,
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

/// The package of a provider resource, if it has a parameter of ours. [`Plugins`](super::Plugins) knows the others too.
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
    } else if is_action(resource) {
        Some("it is an action, and has no state")
    } else {
        None
    }
}

pub(crate) fn is_action(resource: &StackResource) -> bool {
    has_run(&resource.outputs.read())
}

/// Checks the settings and configures the provider. Returns what the engine would store.
pub(crate) async fn check_and_configure(session: &Session, settings: &Property) -> Result<Property> {
    // A stack with no config for the package gives null.
    let mut settings = settings
        .members()
        .map(|(key, setting)| (key, setting.clone()))
        .collect();
    // Configure validates them, which a large provider takes seconds to do, so there is no CheckConfig before it.
    ops::mark_secret_settings(&mut settings, &session.package.config_shape);
    ops::configure(session, &settings).await?;
    Ok(settings)
}
