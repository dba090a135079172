//! Sending spans by OTLP.

use std::time::Duration;

use anyhow::{Result, anyhow};
use opentelemetry_otlp::{
    OTEL_EXPORTER_OTLP_TIMEOUT, OTEL_EXPORTER_OTLP_TIMEOUT_DEFAULT, OTEL_EXPORTER_OTLP_TRACES_TIMEOUT, Protocol,
    RetryPolicy, WithExportConfig, WithHttpConfig, WithTonicConfig,
};
use opentelemetry_sdk::{
    Resource,
    error::OTelSdkResult,
    trace::{SpanData, SpanExporter},
};
use tokio::runtime::Runtime;
use tonic::transport::ClientTlsConfig;

use super::destination::{Destination, Receiver};
use crate::host::environment::variable;

/// Does its I/O on the SDK's own thread. So it never delays a request, and outlives the runtime that serves those.
#[derive(Debug)]
pub(super) struct Exporter {
    otlp: opentelemetry_otlp::SpanExporter,
    /// It is never dropped, since that would wait for a look-up of the collector's name.
    runtime: &'static Runtime,
}

impl Exporter {
    /// Connects only once there is something to send. The library reads the variables for headers.
    pub(super) fn new(Destination { receiver, url }: &Destination) -> Result<Exporter> {
        #[expect(deprecated, reason = "it is the backend that downloads use")]
        let backend = rustls::crypto::ring::default_provider();
        // This fails only if the program has chosen a backend already.
        _ = backend.install_default();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let runtime = Box::leak(Box::new(runtime));
        let _entered = runtime.enter();

        // The libraries' messages may quote the URL, and so a password.
        let host = url.host_str().unwrap_or_default();
        let unusable = || anyhow!("cannot set up a client for {host}; check its URL and SSL_CERT_FILE");
        // One more try replaces a connection that has been closed. With more, a collector that is down would delay our end.
        let retries = RetryPolicy::recommended().with_max_retries(1);
        let builder = opentelemetry_otlp::SpanExporter::builder();
        let built = match receiver {
            Receiver::HttpCollector => {
                let http = builder.with_http().with_protocol(Protocol::HttpBinary);
                let http = http.with_http_client(http_client().map_err(|_| unusable())?);
                http.with_endpoint(url.as_str()).with_retry_policy(retries).build()
            }
            Receiver::Engine | Receiver::GrpcCollector => {
                let mut grpc = builder.with_tonic();
                if url.scheme() == "https" {
                    grpc = grpc.with_tls_config(ClientTlsConfig::new().with_native_roots());
                }
                grpc.with_endpoint(url.as_str()).with_retry_policy(retries).build()
            }
        };
        let otlp = built.map_err(|_| unusable())?;
        Ok(Exporter { otlp, runtime })
    }
}

/// The library's own client would take the headers, which may hold a key, to a proxy even for a collector on loopback,
/// and to wherever it was redirected.
fn http_client() -> reqwest::Result<reqwest::Client> {
    let names = [OTEL_EXPORTER_OTLP_TRACES_TIMEOUT, OTEL_EXPORTER_OTLP_TIMEOUT];
    let millis = names.iter().find_map(|name| variable(name)?.parse().ok());
    reqwest::Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .proxy(reqwest::Proxy::custom(causeway_shim::proxy_for))
        .timeout(millis.map_or(OTEL_EXPORTER_OTLP_TIMEOUT_DEFAULT, Duration::from_millis))
        .build()
}

impl SpanExporter for Exporter {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        let spans = batch.len();
        let result = self.runtime.block_on(self.otlp.export(batch));
        if let Err(error) = &result {
            tracing::warn!(spans, %error, "the collector did not take a batch of spans");
        }
        result
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.otlp.set_resource(resource);
    }
}
