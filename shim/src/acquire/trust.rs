//! Which servers are trusted on Linux: those that the system's authorities vouch for, and those authorities themselves.
//!
//! `openssl req -x509` marks what it makes as an authority, and many a private server shows such a certificate as its
//! own. Go accepts one that is in the store, and rustls refuses it.

use std::sync::Arc;

use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_name,
    },
    crypto::CryptoProvider,
    pki_types::{CertificateDer, ServerName, UnixTime},
    server::ParsedCertificate,
};
use x509_cert::{
    Certificate, TbsCertificate,
    der::{
        Decode,
        oid::db::rfc5280::{ANY_EXTENDED_KEY_USAGE, ID_KP_SERVER_AUTH},
    },
    ext::pkix::{BasicConstraints, ExtendedKeyUsage},
};

#[derive(Debug)]
struct Verifier {
    usual: rustls_platform_verifier::Verifier,
}

pub(super) fn tls_config() -> Result<ClientConfig, Error> {
    let backend = CryptoProvider::get_default().ok_or(Error::General("no TLS backend is installed".into()))?;
    let usual = rustls_platform_verifier::Verifier::new(backend.clone())?;
    let builder = ClientConfig::builder_with_provider(backend.clone()).with_safe_default_protocol_versions()?;
    let builder = builder
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(Verifier { usual }));
    let mut config = builder.with_no_client_auth();
    config.alpn_protocols = vec![b"http/1.1".into()];
    Ok(config)
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        self.usual
            .verify_server_cert(own, intermediates, name, ocsp, now)
            .or_else(|refusal| match Certificate::from_der(own) {
                Ok(parsed) if is_root(parsed.tbs_certificate()) => {
                    verify_root(own, parsed.tbs_certificate(), name, now)
                }
                _ => Err(refusal),
            })
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.usual.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.usual.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.usual.supported_verify_schemes()
    }
}

/// Whether it says that it is an authority, and its own issuer.
fn is_root(fields: &TbsCertificate) -> bool {
    let constraints = fields.get_extension::<BasicConstraints>();
    matches!(constraints, Ok(Some((_, constraints))) if constraints.ca) && fields.issuer() == fields.subject()
}

/// The store must hold these very bytes, so their signature adds nothing. The handshake shows that the server has the key.
fn verify_root(
    root: &CertificateDer,
    fields: &TbsCertificate,
    name: &ServerName,
    now: UnixTime,
) -> Result<ServerCertVerified, Error> {
    if !rustls_native_certs::load_native_certs().certs.contains(root) {
        return Err(CertificateError::UnknownIssuer.into());
    }
    if now.as_secs() < fields.validity().not_before.to_unix_duration().as_secs() {
        return Err(CertificateError::NotValidYet.into());
    }
    if now.as_secs() > fields.validity().not_after.to_unix_duration().as_secs() {
        return Err(CertificateError::Expired.into());
    }
    if !may_serve(fields) {
        return Err(CertificateError::InvalidPurpose.into());
    }
    verify_server_name(&ParsedCertificate::try_from(root)?, name)?;
    Ok(ServerCertVerified::assertion())
}

fn may_serve(fields: &TbsCertificate) -> bool {
    match fields.get_extension::<ExtendedKeyUsage>() {
        Ok(Some((_, ExtendedKeyUsage(uses)))) => {
            uses.contains(&ID_KP_SERVER_AUTH) || uses.contains(&ANY_EXTENDED_KEY_USAGE)
        }
        Ok(None) => true,
        Err(_) => false,
    }
}
