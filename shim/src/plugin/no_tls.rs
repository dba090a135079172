//! Stands in for `tls.rs` in a build without it. A private folder guards a Unix socket well enough.

use tonic::transport::{Channel, Endpoint};

use super::handshake::Listener;

pub(super) enum Identity {}

impl Identity {
    pub(super) fn new() -> Result<Identity, String> {
        Err("this build has no TLS".to_owned())
    }

    pub(super) fn pem(&self) -> String {
        match *self {}
    }

    pub(super) async fn connect(
        &self,
        _: Endpoint,
        _: &Listener,
        _: &str,
    ) -> Result<Channel, tonic::codegen::StdError> {
        match *self {}
    }
}
