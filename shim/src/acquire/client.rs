//! One HTTP exchange: by way of the right proxy, with a timeout and a limit of size, and with no secret in an error.

use std::{
    error::Error,
    io::{self, Read, Write},
    time::{Duration, Instant},
};

use reqwest::{
    Url,
    blocking::{self, Response},
    header::HeaderMap,
};
use tracing::debug;

use super::{Outcome, proxy::Proxies, settings::variable, text::printable};

/// For a reply that trickles, and so never times out.
const MAX_TIME: Duration = Duration::from_secs(60 * 60);

#[derive(Clone)]
pub(super) struct Client {
    inner: blocking::Client,
    proxies: Proxies,
}

pub(super) enum Failure {
    /// Another try may succeed, after the pause that the server asked for if it did.
    Transient(String, Option<Duration>),
    Permanent(Box<dyn Error + Send + Sync>),
}

impl<T: Into<Box<dyn Error + Send + Sync>>> From<T> for Failure {
    fn from(reason: T) -> Failure {
        Failure::Permanent(reason.into())
    }
}

impl Client {
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but builds far faster than aws-lc"
    )]
    pub(super) fn new(proxies: Proxies, timeout: Duration) -> Outcome<Client> {
        // This fails only if the program has chosen a backend already.
        _ = rustls::crypto::ring::default_provider().install_default();
        let unusable =
            |error: &(dyn Error + 'static)| format!("cannot set up HTTPS: {}; check SSL_CERT_FILE", causes(error));
        let chooser = proxies.clone();
        let builder = blocking::Client::builder()
            .user_agent(concat!("Causeway/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .proxy(reqwest::Proxy::custom(move |url| chooser.for_url(url).cloned()))
            .timeout(timeout);
        // On macOS and Windows the system judges a certificate, for Go as for us.
        #[cfg(target_os = "linux")]
        let builder = builder.tls_backend_preconfigured(super::trust::tls_config().map_err(|error| unusable(&error))?);
        let inner = builder.build().map_err(|error| unusable(&error))?;
        Ok(Client { inner, proxies })
    }

    /// A GET or, with a body, a POST. It follows no redirect.
    pub(super) fn send(&self, url: &Url, headers: HeaderMap, body: Option<&str>) -> Result<Response, Failure> {
        self.proxies.check(url)?;
        let request = match body {
            Some(body) => self.inner.post(url.clone()).body(body.to_owned()),
            None => self.inner.get(url.clone()),
        };
        let (started, proxy) = (Instant::now(), self.proxies.for_url(url));
        let response = request.headers(headers).send();
        let status = response.as_ref().ok().map(|response| response.status().as_u16());
        let duration = started.elapsed();
        debug!(
            host = host(url),
            status,
            ?duration,
            proxy = proxy.map(host),
            "sent an HTTP request"
        );
        response.map_err(|error| unanswered(url, proxy, error))
    }
}

/// Says why a request got no answer, and whether another try could get one.
fn unanswered(url: &Url, proxy: Option<&Url>, error: reqwest::Error) -> Failure {
    let error = error.without_url();
    let route = proxy.map(|proxy| format!(" (through the proxy {})", host(proxy)));
    let reason = causes(&error) + &route.unwrap_or_default();
    if is_untrusted(&error) {
        Failure::from(format!(
            "cannot trust {}: {reason}; add its CA to the system's store, or name it in SSL_CERT_FILE",
            host(url)
        ))
    } else {
        Failure::Transient(reason, None)
    }
}

/// Whether a request failed because the server's certificate could not be verified.
fn is_untrusted(error: &(dyn Error + 'static)) -> bool {
    use rustls::Error::{InvalidCertRevocationList, InvalidCertificate, NoCertificatesPresented};
    if let Some(tls) = error.downcast_ref::<rustls::Error>() {
        return matches!(
            tls,
            InvalidCertificate(_) | InvalidCertRevocationList(_) | NoCertificatesPresented
        );
    }
    // The `source` of an I/O error skips the error that it wraps.
    match error.downcast_ref::<io::Error>() {
        Some(wrapper) => wrapper.get_ref().is_some_and(|inner| is_untrusted(inner)),
        None => error.source().is_some_and(is_untrusted),
    }
}

/// Copies the body of a reply, and returns its length.
pub(super) fn receive(
    mut from: Response,
    limit: u64,
    mut to: impl Write,
    mut progress: impl FnMut(u64),
) -> Result<u64, Failure> {
    let (start, stated, mut done, mut buffer) = (Instant::now(), from.content_length(), 0, vec![0; 64 << 10]);
    while stated.unwrap_or(0).max(done) <= limit {
        let count = from.read(&mut buffer).map_err(|error| {
            // The outermost error names the URL, with any signature in it.
            let cause = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source()).last();
            Failure::Transient(
                format!("the reply broke off ({})", cause.map(causes).unwrap_or_default()),
                None,
            )
        })?;
        if count == 0 {
            return Ok(done);
        } else if start.elapsed() > MAX_TIME {
            Err(format!(
                "{} has taken an hour; name a nearer mirror in the CLI config",
                redacted_url(from.url())
            ))?;
        }
        to.write_all(&buffer[..count])?;
        done += count as u64;
        progress(done);
    }
    let (url, limit) = (redacted_url(from.url()), limit >> 20);
    Err(format!("{url} is larger than the limit of {limit} MiB; tell whoever runs that server").into())
}

pub(super) fn setting(name: &str, default: u64, most: u64) -> Outcome<u64> {
    let value = variable(name).map_or(Some(default), |value| value.trim().parse().ok());
    Ok(value
        .ok_or_else(|| format!("{name} is not a whole number; correct or unset it"))?
        .min(most))
}

pub(super) fn host(url: &Url) -> String {
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    format!("{}{port}", url.host_str().unwrap_or_default())
}

/// A URL without its password and its query, which often holds a signature that grants access.
pub(super) fn redacted_url(url: &Url) -> String {
    printable(&format!("{}://{}{}", url.scheme(), host(url), url.path()))
}

fn causes(error: &(dyn Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |error| (*error).source());
    let causes: Vec<_> = chain.map(|error| error.to_string()).collect();
    // The outer ones say only that a request failed.
    printable(&causes[causes.len().saturating_sub(2)..].join(": "))
}
