//! Certificates for servers on loopback.

use std::sync::Arc;

use rcgen::{BasicConstraints, Certificate, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;

const NAMES: [&str; 7] = [
    "localhost",
    "127.0.0.1",
    "0.0.0.0",
    "registry.opentofu.org",
    "api.opentofu.org",
    "*.example.test",
    "*.corp.example.test",
];

/// A server's certificate and key.
pub struct Identity {
    /// What its clients must trust, in PEM.
    pub ca: String,
    pub(crate) certificate: Certificate,
    pub(crate) key: KeyPair,
}

impl Identity {
    /// One from a new CA.
    pub fn issued() -> Self {
        let mut ca = CertificateParams::default();
        ca.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        ca.distinguished_name.push(DnType::CommonName, "Causeway test CA");
        let ca = CertifiedIssuer::self_signed(ca, KeyPair::generate().unwrap()).unwrap();
        let key = KeyPair::generate().unwrap();
        let certificate = parameters().signed_by(&key, &ca).unwrap();
        Self {
            ca: ca.pem(),
            certificate,
            key,
        }
    }

    /// One that is its own CA, as `openssl req -x509` makes them, after a `change`.
    pub fn self_signed(change: impl FnOnce(&mut CertificateParams)) -> Self {
        let (mut parameters, key) = (
            parameters(),
            KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap(),
        );
        parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        change(&mut parameters);
        let certificate = parameters.self_signed(&key).unwrap();
        Self {
            ca: certificate.pem(),
            certificate,
            key,
        }
    }

    pub(crate) fn server_config(&self) -> Arc<ServerConfig> {
        let key = PrivatePkcs8KeyDer::from(self.key.serialize_der()).into();
        let tls = ServerConfig::builder_with_provider(backend().into());
        let tls = tls.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        Arc::new(tls.with_single_cert(vec![self.certificate.der().clone()], key).unwrap())
    }
}

#[expect(deprecated, reason = "it is the backend that Causeway is built with")]
pub(crate) fn backend() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

fn parameters() -> CertificateParams {
    CertificateParams::new(NAMES.map(String::from)).unwrap()
}
