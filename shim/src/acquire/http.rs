//! HTTP with proxies, timeouts, bounded retries and limits of size, and with each token kept to its own host.

use std::{
    cell::RefCell,
    collections::HashMap,
    error::Error,
    io::{self, Read, Write},
    path::Path,
    time::{Duration, Instant},
};

use fs_err as fs;
use reqwest::{
    StatusCode, Url,
    blocking::{Client, Response},
    header::{AUTHORIZATION, HeaderValue, LOCATION, RETRY_AFTER},
};
use serde::de::DeserializeOwned;
use tracing::debug;

use super::{
    Notice, Outcome,
    config::Config,
    contents::MAX_ARCHIVE,
    settings::{self, variable},
    text::printable,
};

const MAX_DOCUMENT: u64 = 16 << 20;
const MAX_REDIRECTS: usize = 10;
/// For a reply that trickles, and so never times out.
const MAX_TIME: Duration = Duration::from_secs(60 * 60);

pub(super) struct Http {
    client: Client,
    /// How long a credentials helper may take. It may be waiting for the user to log in.
    helper_timeout: Duration,
    /// By host. A helper is asked once.
    tokens: RefCell<HashMap<String, Option<String>>>,
}

/// [`Http`], with what its requests need from the installer.
pub(super) struct Web<'a> {
    pub(super) http: &'a Http,
    pub(super) config: &'a Config,
    pub(super) notify: &'a dyn Fn(Notice),
}

enum Failure {
    /// Another try may succeed, after the pause that the server asked for if it did.
    Transient(String, Option<Duration>),
    Permanent(Box<dyn Error + Send + Sync>),
}

impl<T: Into<Box<dyn Error + Send + Sync>>> From<T> for Failure {
    fn from(reason: T) -> Failure {
        Failure::Permanent(reason.into())
    }
}

impl Http {
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but builds far faster than aws-lc"
    )]
    pub(super) fn new() -> Outcome<Http> {
        // This fails only if the program has chosen a backend already.
        _ = rustls::crypto::ring::default_provider().install_default();
        let timeout = Duration::from_secs(setting("TF_REGISTRY_CLIENT_TIMEOUT", 30, 3600)?.max(1));
        let client = Client::builder()
            .user_agent(concat!("Causeway/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .timeout(timeout)
            .build();
        let unusable = |error| format!("cannot set up HTTPS: {}; check SSL_CERT_FILE", causes(&error));
        Ok(Http {
            client: client.map_err(unusable)?,
            helper_timeout: timeout * 10,
            tokens: RefCell::default(),
        })
    }
}

impl Web<'_> {
    /// A document of a registry or mirror, with the URL that it came from in the end, or none for a 404.
    pub(super) fn json<T: DeserializeOwned>(&self, url: &Url) -> Outcome<Option<(T, Url)>> {
        let Some((body, url)) = self.document(url, true)? else {
            return Ok(None);
        };
        // serde's own message would quote the reply, which may quote our request.
        let not_json = |error: serde_json::Error| {
            let (url, line, column) = (redacted_url(&url), error.line(), error.column());
            format!(
                "{url} did not answer with the protocol's JSON (line {line}, column {column}); check the URL, and that \
                 no login page is in the way"
            )
        };
        Ok(Some((serde_json::from_slice(&body).map_err(not_json)?, url)))
    }

    /// A small file that a document names.
    pub(super) fn bytes(&self, url: &Url) -> Outcome<Vec<u8>> {
        Ok(self.document(url, false)?.ok_or_else(|| missing(url))?.0)
    }

    /// Saves an archive as `path`. `label` is what the progress calls it.
    pub(super) fn download(&self, url: &Url, path: &Path, label: &str) -> Outcome<()> {
        self.retry(url, "TF_PROVIDER_DOWNLOAD_RETRY", || {
            let started = Instant::now();
            let (response, _) = self.get(url, false)?.ok_or_else(|| missing(url))?;
            let (total, mut said) = (response.content_length(), Instant::now());
            let megabytes = |bytes: u64| format!("{:.1} MB", bytes as f64 / 1e6);
            let size = total.map(|total| format!(", {}", megabytes(total))).unwrap_or_default();
            (self.notify)(Notice::Progress(format!(
                "Downloading {label} from {}{size}",
                host(url)
            )));
            let bytes = receive(response, MAX_ARCHIVE, fs::File::create(path)?, |done| {
                if said.elapsed() > Duration::from_secs(5) {
                    said = Instant::now();
                    let done = total.map_or(megabytes(done), |total| format!("{}%", done * 100 / total.max(1)));
                    (self.notify)(Notice::Progress(format!("Downloading {label}: {done}")));
                }
            })?;
            debug!(package = label, host = host(url), bytes, duration = ?started.elapsed(), "downloaded a provider");
            Ok(())
        })
    }

    fn document(&self, url: &Url, is_metadata: bool) -> Outcome<Option<(Vec<u8>, Url)>> {
        self.retry(url, "TF_REGISTRY_DISCOVERY_RETRY", || {
            let Some((response, url)) = self.get(url, is_metadata)? else {
                return Ok(None);
            };
            let mut body = Vec::new();
            receive(response, MAX_DOCUMENT, &mut body, drop)?;
            Ok(Some((body, url)))
        })
    }

    fn retry<T>(&self, url: &Url, variable: &str, attempt: impl Fn() -> Result<T, Failure>) -> Outcome<T> {
        let (retries, mut failures) = (setting(variable, 2, 10)?, 0);
        loop {
            let (reason, asked) = match attempt() {
                Ok(value) => return Ok(value),
                Err(Failure::Permanent(reason)) => return Err(reason),
                Err(Failure::Transient(reason, asked)) => {
                    (format!("cannot get {}: {reason}", redacted_url(url)), asked)
                }
            };
            if failures == retries {
                let remedy = "check the network and HTTPS_PROXY, or name a mirror in the CLI config (the first of \
                              ~/.tofurc and ~/.terraformrc) and exclude the provider from `direct`";
                return Err(format!("{reason}; {remedy}").into());
            }
            (self.notify)(Notice::Progress(format!("Trying again: {reason}")));
            std::thread::sleep(
                asked
                    .unwrap_or(Duration::from_millis(500 << failures))
                    .min(Duration::from_secs(30)),
            );
            failures += 1;
        }
    }

    /// Follows redirects itself, so that each hop gets only the token of its own host. Only metadata gets any.
    /// Returns the last URL too, since the response's own lacks the password that a relative link must inherit.
    fn get(&self, first: &Url, is_metadata: bool) -> Result<Option<(Response, Url)>, Failure> {
        // Metadata has the hashes that vouch for the rest, so only the rest may travel in the clear.
        let (mut url, needs_tls) = (first.clone(), is_metadata || first.scheme() != "http");
        for _ in 0..=MAX_REDIRECTS {
            if needs_tls && url.scheme() != "https" {
                Err(format!(
                    "{} is not an https: URL; have the server use HTTPS",
                    redacted_url(&url)
                ))?;
            }
            let token = if is_metadata && url.username().is_empty() {
                self.token(&host(&url))?
            } else {
                None
            };
            let has_token = token.is_some();
            let headers = token.map(|token| (AUTHORIZATION, token)).into_iter().collect();
            let started = Instant::now();
            let response = self.http.client.get(url.clone()).headers(headers).send();
            let status = response.as_ref().ok().map(|response| response.status().as_u16());
            debug!(host = host(&url), status, duration = ?started.elapsed(), "sent an HTTP request");
            let response = response.map_err(|error| unanswered(&url, error))?;
            let header = |name| {
                response
                    .headers()
                    .get(name)
                    .and_then(|value: &HeaderValue| value.to_str().ok())
            };
            let (status, host) = (response.status(), host(&url));
            match (status, header(LOCATION).and_then(|location| url.join(location).ok())) {
                (StatusCode::OK, _) => return Ok(Some((response, url))),
                (StatusCode::NOT_FOUND, _) => return Ok(None),
                (_, Some(location)) if status.is_redirection() => url = location,
                _ if status.is_server_error() || [408, 429].contains(&status.as_u16()) => {
                    let pause = header(RETRY_AFTER)
                        .and_then(|seconds| seconds.parse().ok())
                        .map(Duration::from_secs);
                    return Err(Failure::Transient(format!("{host} answered {status}"), pause));
                }
                (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, _) if is_metadata => {
                    let (sent, name) = (
                        if has_token { "the" } else { "no" },
                        host.replace('-', "__").replace('.', "_"),
                    );
                    Err(format!(
                        "{} answered {status} to a request with {sent} token for {host}; put a valid one in \
                         TF_TOKEN_{name}, or in a `credentials \"{host}\"` block of the CLI config",
                        redacted_url(&url)
                    ))?
                }
                _ => Err(format!(
                    "{} answered {status}; tell whoever runs that server",
                    redacted_url(&url)
                ))?,
            }
        }
        Err(format!(
            "{} redirects more than {MAX_REDIRECTS} times; tell whoever runs that server",
            redacted_url(first)
        )
        .into())
    }

    fn token(&self, host: &str) -> Outcome<Option<HeaderValue>> {
        let mut tokens = self.http.tokens.borrow_mut();
        if !tokens.contains_key(host) {
            tokens.insert(
                host.into(),
                settings::token(self.config, host, self.http.helper_timeout)?,
            );
        }
        let Some(Some(token)) = tokens.get(host) else {
            return Ok(None);
        };
        let unfit = |_| format!("the token for {host} has a line break or the like in it; correct it");
        let mut header = HeaderValue::from_str(&format!("Bearer {token}")).map_err(unfit)?;
        header.set_sensitive(true);
        Ok(Some(header))
    }
}

/// Says why a request got no answer, and whether another try could get one.
fn unanswered(url: &Url, error: reqwest::Error) -> Failure {
    let error = error.without_url();
    let reason = causes(&error);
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
fn receive(mut from: Response, limit: u64, mut to: impl Write, mut progress: impl FnMut(u64)) -> Result<u64, Failure> {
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

fn setting(name: &str, default: u64, most: u64) -> Outcome<u64> {
    let value = variable(name).map_or(Some(default), |value| value.trim().parse().ok());
    Ok(value
        .ok_or_else(|| format!("{name} is not a whole number; correct or unset it"))?
        .min(most))
}

fn host(url: &Url) -> String {
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    format!("{}{port}", url.host_str().unwrap_or_default())
}

/// A URL without its password and its query, which often holds a signature that grants access.
pub(super) fn redacted_url(url: &Url) -> String {
    printable(&format!("{}://{}{}", url.scheme(), host(url), url.path()))
}

fn missing(url: &Url) -> String {
    format!(
        "{} is listed, but is not there (404); tell whoever runs that server",
        redacted_url(url)
    )
}

fn causes(error: &(dyn Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |error| (*error).source());
    let causes: Vec<_> = chain.map(|error| error.to_string()).collect();
    // The outer ones say only that a request failed.
    printable(&causes[causes.len().saturating_sub(2)..].join(": "))
}

#[cfg(test)]
mod tests {
    use std::{io::BufRead, net::TcpListener, thread};

    use super::*;

    #[test]
    fn a_download_is_logged_with_only_the_host_of_its_url() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let server = thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            let lines = io::BufReader::new(&stream).lines();
            lines.map(Result::unwrap).find(String::is_empty);
            stream
                .write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\narchive")
                .unwrap();
        });
        let mut http = Http::new().unwrap();
        http.client = Client::builder().no_proxy().build().unwrap();
        let web = Web {
            http: &http,
            config: &Config::default(),
            notify: &drop,
        };
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("log");
        let subscriber = tracing_subscriber::fmt()
            .with_max_level(tracing::Level::DEBUG)
            .with_writer(std::fs::File::create(&log).unwrap())
            .finish();

        let url = Url::parse(&format!(
            "http://hunter2:hunter2@{address}/hunter2.zip?signature=hunter2"
        ))
        .unwrap();
        let download = || web.download(&url, &folder.path().join("archive"), "thing 1.0.0");
        tracing::subscriber::with_default(subscriber, download).unwrap();
        server.join().unwrap();

        let log = fs::read_to_string(log).unwrap();
        assert!(
            log.contains(&format!("host=\"{address}\" status=200 duration=")),
            "{log}"
        );
        assert!(
            log.contains(&format!("package=\"thing 1.0.0\" host=\"{address}\" bytes=7")),
            "{log}"
        );
        assert!(!log.contains("hunter2"), "{log}");
    }
}
