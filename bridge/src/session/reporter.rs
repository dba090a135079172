//! The way to the user's screen. The engine shows a plugin's own output only when debugging.

use std::{
    collections::{HashMap, HashSet},
    hash::{BuildHasher, Hash, RandomState},
};

use causeway_proto::pulumi::{LogRequest, engine_client::EngineClient, log_request};
use parking_lot::Mutex;
use tonic::transport::{Channel, Endpoint};

use crate::{host::say, pulumi::Urn};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Severity {
    Info,
    Warning,
}

/// By default it reports to the engine, once one has connected.
#[derive(Default)]
pub(crate) struct Reporter {
    is_for_terminal: bool,
    engine: Mutex<Option<Channel>>,
    /// In a command, the messages that the engine would have shown beside each resource.
    notes: Mutex<HashMap<Urn, Vec<String>>>,
    hasher: RandomState,
    topics: Mutex<HashSet<u64>>,
}

impl Reporter {
    /// For a command. Messages that concern no resource go to standard error, and the others are kept.
    pub(crate) fn for_terminal() -> Reporter {
        Reporter {
            is_for_terminal: true,
            ..Reporter::default()
        }
    }

    pub(crate) fn is_for_terminal(&self) -> bool {
        self.is_for_terminal
    }

    pub(crate) fn connect(&self, address: &str) {
        if let Ok(endpoint) = Endpoint::from_shared(format!("http://{address}")) {
            *self.engine.lock() = Some(endpoint.connect_lazy());
        }
    }

    /// Whether `topic` comes up for the first time. One step plans several times, and would repeat itself.
    pub(crate) fn is_new(&self, topic: impl Hash) -> bool {
        self.topics.lock().insert(self.hasher.hash_one(topic))
    }

    /// Shows a message. One that cannot be delivered is no reason to fail an operation.
    pub(crate) async fn show(&self, severity: Severity, urn: &Urn, message: String) {
        if self.is_for_terminal {
            match severity {
                _ if !urn.is_empty() => self.notes.lock().entry(urn.clone()).or_default().push(message),
                Severity::Info => say(&message),
                Severity::Warning => say(&format!("warning: {message}")),
            }
            return;
        }
        let Some(channel) = self.engine.lock().clone() else {
            return;
        };
        let severity = match severity {
            Severity::Info => log_request::Severity::Info,
            Severity::Warning => log_request::Severity::Warning,
        };
        _ = EngineClient::new(channel)
            .log(LogRequest {
                severity: severity.into(),
                message,
                urn: urn.to_string(),
            })
            .await;
    }

    /// What a command has kept about a resource since the last call.
    pub(crate) fn take_notes(&self, urn: &Urn) -> Vec<String> {
        self.notes.lock().remove(urn).unwrap_or_default()
    }
}
