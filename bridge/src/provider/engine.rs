//! The way to the user's screen. The engine shows a plugin's own output only when debugging.

use std::{
    collections::HashSet,
    hash::{BuildHasher, Hash, RandomState},
    sync::Mutex,
};

use causeway_proto::pulumi::{LogRequest, engine_client::EngineClient, log_request::Severity};
use tonic::transport::{Channel, Endpoint};

use super::lock;

#[derive(Default)]
pub(super) struct Engine {
    channel: Mutex<Option<Channel>>,
    hasher: RandomState,
    said: Mutex<HashSet<u64>>,
}

impl Engine {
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
        let Some(channel) = lock(&self.channel).clone() else { return };
        _ = EngineClient::new(channel)
            .log(LogRequest { severity: severity.into(), message, urn: urn.to_owned() })
            .await;
    }
}
