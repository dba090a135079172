//! The way to the user's screen. The engine shows a plugin's own output only when debugging.

use std::{
    collections::HashSet,
    hash::{BuildHasher, Hash, RandomState},
    sync::Mutex,
};

use causeway_proto::pulumi::{LogRequest, engine_client::EngineClient, log_request::Severity};
use tonic::transport::{Channel, Endpoint};

use super::lock;

/// Takes a message's severity, URN and text.
type Listener = Box<dyn Fn(Severity, &str, String) + Send + Sync>;

#[derive(Default)]
pub(super) struct Engine {
    listener: Option<Listener>,
    channel: Mutex<Option<Channel>>,
    hasher: RandomState,
    said: Mutex<HashSet<u64>>,
}

impl Engine {
    /// For the `causeway` command, which has no engine and shows messages itself.
    pub(super) fn heard_by(listener: impl Fn(Severity, &str, String) + Send + Sync + 'static) -> Engine {
        Engine {
            listener: Some(Box::new(listener)),
            ..Engine::default()
        }
    }

    pub(super) fn connect(&self, address: &str) {
        if let Ok(endpoint) = Endpoint::from_shared(format!("http://{address}")) {
            *lock(&self.channel) = Some(endpoint.connect_lazy());
        }
    }

    /// Whether `topic` comes up for the first time. One step plans several times, and would repeat itself.
    pub(super) fn is_new(&self, topic: impl Hash) -> bool {
        lock(&self.said).insert(self.hasher.hash_one(topic))
    }

    /// Shows a message. One that cannot be delivered is no reason to fail an operation.
    pub(super) async fn log(&self, severity: Severity, urn: &str, message: String) {
        if let Some(listener) = &self.listener {
            return listener(severity, urn, message);
        }
        let Some(channel) = lock(&self.channel).clone() else {
            return;
        };
        _ = EngineClient::new(channel)
            .log(LogRequest {
                severity: severity.into(),
                message,
                urn: urn.to_owned(),
            })
            .await;
    }
}
