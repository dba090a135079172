//! Actions: work that a provider does on request, and that leaves no state.

use std::sync::Arc;

use causeway_proto::tfplugin::{self as wire, action_event::Type as Event};

use super::running::Running;
use crate::{
    client::{CAPABILITIES, Codec, check_deferral, check_diagnostics},
    error::{Diagnostic, Error, Result},
    schema::Schema,
    value::{Value, ValueError},
};

/// One of a provider's action types.
pub struct ActionType {
    pub(super) provider: Arc<Running>,
    pub(super) name: String,
    pub(super) codec: Codec,
}

/// An action that is under way. Dropping this asks the provider to give it up.
pub struct Invocation {
    provider: Arc<Running>,
    /// There are none once it has completed.
    events: Option<tonic::Streaming<wire::ActionEvent>>,
}

impl ActionType {
    /// The schema of its config.
    pub fn schema(&self) -> &Schema {
        &self.codec.schema
    }

    /// Checks a config, which may hold unknowns. The provider need not be configured.
    pub async fn validate(&self, config: Value, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        let request = wire::ValidateActionRequest {
            action_type: self.name.clone(),
            config: self.codec.encode_config(config)?,
        };
        let reply = self.provider.plugin.validate_action_config(request).await?;
        check_diagnostics(reply.diagnostics, warnings)
    }

    /// Lets the provider refuse a valid config, which may hold unknowns. Nothing is done.
    pub async fn plan(&self, config: Value, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        let reply = self.provider.plugin.plan_action(self.request(config)?).await?;
        check_diagnostics(reply.diagnostics, warnings)?;
        check_deferral(reply.deferred)
    }

    /// Starts it, for a config that has been planned. Only [`Invocation::next_progress`] tells whether it succeeds.
    pub async fn invoke(&self, config: Value) -> Result<Invocation> {
        if !config.is_wholly_known() {
            return Err(vec![ValueError::new("the config still holds unknown values")].into());
        }
        let events = self.provider.plugin.invoke_action(self.request(config)?).await?;
        Ok(Invocation {
            provider: self.provider.clone(),
            events: Some(events),
        })
    }

    fn request(&self, config: Value) -> Result<wire::ActionRequest> {
        Ok(wire::ActionRequest {
            action_type: self.name.clone(),
            config: self.codec.encode_config(config)?,
            client_capabilities: CAPABILITIES,
        })
    }
}

impl Invocation {
    /// Waits for the provider's next message, which may quote any value. `None` means that the action has succeeded.
    pub async fn next_progress(&mut self, warnings: &mut Vec<Diagnostic>) -> Result<Option<String>> {
        while let Some(events) = &mut self.events {
            let event = match events.message().await {
                Ok(Some(event)) => event,
                Ok(None) => {
                    return Err(Error::Call {
                        call: "InvokeAction",
                        reason: "it ended with no result".to_owned(),
                    });
                }
                Err(status) => return Err(self.provider.plugin.explain("InvokeAction", status).await),
            };
            match event.r#type {
                Some(Event::Progress(progress)) => {
                    return Ok(Some(String::from_utf8_lossy(&progress.message).into_owned()));
                }
                Some(Event::Completed(completed)) => {
                    self.events = None;
                    check_diagnostics(completed.diagnostics, warnings)?;
                }
                // An event of a later protocol.
                None => {}
            }
        }
        Ok(None)
    }
}
