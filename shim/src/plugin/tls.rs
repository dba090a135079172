//! Mutual TLS, for a provider on TCP, where any local user could otherwise use its credentials.
//!
//! Each side makes a certificate for this one process. Ours goes in its environment, and its own comes back in the
//! handshake line, so neither needs an authority.

use std::{error::Error, io, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use hyper_util::rt::TokioIo;
use rcgen::{CertifiedKey, KeyPair};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_rustls::{
    TlsConnector,
    rustls::{
        self, CertificateError, ClientConfig, DigitallySignedStruct, SignatureScheme,
        client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        crypto::{WebPkiSupportedAlgorithms, aws_lc_rs, verify_tls12_signature, verify_tls13_signature},
        pki_types::{CertificateDer, PrivatePkcs8KeyDer, ServerName, UnixTime},
    },
};
use tonic::transport::{Channel, Endpoint};

use super::handshake::Listener;

/// The name in both certificates.
const HOST: &str = "localhost";

/// Our certificate and its key.
pub(super) struct Identity(CertifiedKey<KeyPair>);

impl Identity {
    pub(super) fn new() -> Result<Identity, String> {
        let made = rcgen::generate_simple_self_signed([HOST.to_owned()]);
        made.map(Identity)
            .map_err(|error| format!("cannot make a certificate: {error}"))
    }

    /// The value of `PLUGIN_CLIENT_CERT`.
    pub(super) fn pem(&self) -> String {
        self.0.cert.pem()
    }

    /// Connects to the holder of `certificate`, as the handshake line spells it, and to no one else.
    pub(super) async fn connect(
        &self,
        endpoint: Endpoint,
        listener: &Listener,
        certificate: &str,
    ) -> Result<Channel, Box<dyn Error + Send + Sync>> {
        let crypto = aws_lc_rs::default_provider();
        let certificate = BASE64_STANDARD_NO_PAD.decode(certificate)?.into();
        let pinned = Pinned {
            certificate,
            algorithms: crypto.signature_verification_algorithms,
        };
        let key = PrivatePkcs8KeyDer::from(self.0.signing_key.serialize_der());
        let mut config = ClientConfig::builder_with_provider(crypto.into())
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(pinned))
            .with_client_auth_cert(vec![self.0.cert.der().clone()], key.into())?;
        config.alpn_protocols = vec![b"h2".to_vec()];

        let (connector, listener) = (TlsConnector::from(Arc::new(config)), listener.clone());
        let host = ServerName::try_from(HOST)?;
        let secure = move |_| {
            let (connector, listener, host) = (connector.clone(), listener.clone(), host.clone());
            async move { connector.connect(host, dial(listener).await?).await.map(TokioIo::new) }
        };
        Ok(endpoint.connect_with_connector(tower::service_fn(secure)).await?)
    }
}

trait Socket: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Socket for T {}

async fn dial(listener: Listener) -> io::Result<Box<dyn Socket>> {
    match listener {
        Listener::Tcp(address) => {
            let stream = tokio::net::TcpStream::connect(address).await?;
            stream.set_nodelay(true)?;
            Ok(Box::new(stream))
        }
        #[cfg(unix)]
        Listener::Unix(path) => Ok(Box::new(tokio::net::UnixStream::connect(path).await?)),
        #[cfg(not(unix))]
        Listener::Unix(_) => Err(io::ErrorKind::Unsupported.into()),
    }
}

/// Accepts one certificate, byte for byte. go-plugin's is marked as an authority, which path validation refuses in a
/// server. The signatures still prove that the server holds its key.
#[derive(Debug)]
struct Pinned {
    certificate: CertificateDer<'static>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        offered: &CertificateDer,
        _intermediates: &[CertificateDer],
        _name: &ServerName,
        _ocsp_response: &[u8],
        _now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        (*offered == self.certificate)
            .then(ServerCertVerified::assertion)
            .ok_or(CertificateError::UnknownIssuer.into())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use tokio_rustls::{TlsAcceptor, rustls::sign};

    use super::*;

    /// Connects to a server that shows the announced certificate, and signs with its key or with another.
    async fn connect_to_server(holds_key: bool) -> Result<Channel, String> {
        let [ours, announced, other] = [(); 3].map(|()| Identity::new().unwrap());
        let key = if holds_key { &announced } else { &other }
            .0
            .signing_key
            .serialize_der();
        let key = aws_lc_rs::sign::any_supported_type(&PrivatePkcs8KeyDer::from(key).into()).unwrap();
        let shown = sign::SingleCertAndKey::from(sign::CertifiedKey::new(vec![announced.0.cert.der().clone()], key));
        let config = rustls::ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into());
        let config = config
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_cert_resolver(Arc::new(shown));
        let server = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let listener = Listener::Tcp(server.local_addr().unwrap());
        let accept = async {
            TlsAcceptor::from(Arc::new(config))
                .accept(server.accept().await.unwrap().0)
                .await
        };
        let certificate = BASE64_STANDARD_NO_PAD.encode(announced.0.cert.der());
        tokio::join!(crate::plugin::connect(&listener, Some((&ours, &certificate))), accept).0
    }

    #[tokio::test]
    async fn a_copy_of_the_certificate_is_not_enough() {
        connect_to_server(true).await.unwrap();
        let refusal = connect_to_server(false).await.unwrap_err();
        assert!(refusal.contains("BadSignature"), "{refusal}");
    }
}
