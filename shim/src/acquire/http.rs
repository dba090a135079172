//! HTTP with redirects and bounded retries, and with each credential kept to its own host.

use std::{
    cell::RefCell,
    collections::HashMap,
    path::Path,
    time::{Duration, Instant},
};

use base64::{Engine, engine::general_purpose::STANDARD};
use fs_err as fs;
use reqwest::{
    Url,
    header::{AUTHORIZATION, HeaderMap, HeaderValue, LOCATION, RETRY_AFTER},
};
use serde::de::DeserializeOwned;
use tracing::debug;

use super::{
    Notice, Outcome,
    client::{Client, Failure, host, receive, redacted_url, setting},
    config::Config,
    contents::MAX_ARCHIVE,
    proxy::Proxies,
    reply::{Document, Reply},
    settings::{self, variable},
};

const MAX_REDIRECTS: usize = 10;

#[derive(Clone)]
pub(super) struct Http {
    client: Client,
    /// How long a credentials helper may take. It may be waiting for the user to log in.
    pub(super) helper_timeout: Duration,
    /// By host. A helper is asked once.
    tokens: RefCell<HashMap<String, Option<String>>>,
}

/// [`Http`], with what its requests need from the installer.
pub(super) struct Web<'a> {
    pub(super) http: &'a Http,
    pub(super) config: &'a Config,
    pub(super) notify: &'a dyn Fn(Notice),
}

/// What goes with a request, besides its URL.
#[derive(Default)]
pub(super) struct Request<'a> {
    pub(super) credentials: Credentials<'a>,
    pub(super) headers: HeaderMap,
    /// With one the request is a POST, and is not redirected.
    pub(super) body: Option<&'a str>,
}

#[derive(Default)]
pub(super) enum Credentials<'a> {
    #[default]
    None,
    /// For each host, the token that the user's settings have for it.
    Tokens,
    /// An `Authorization` for one host and port.
    Only { host: &'a str, header: &'a HeaderValue },
}

impl Http {
    pub(super) fn new(notify: &dyn Fn(Notice)) -> Outcome<Http> {
        let timeout = Duration::from_secs(setting("TF_REGISTRY_CLIENT_TIMEOUT", 30, 3600)?.max(1));
        Http::with_timeout(timeout, notify)
    }

    pub(super) fn with_timeout(timeout: Duration, notify: &dyn Fn(Notice)) -> Outcome<Http> {
        let proxies = Proxies::read(variable, |warning| notify(Notice::Warning(warning)));
        Ok(Http {
            client: Client::new(proxies, timeout)?,
            helper_timeout: timeout * 10,
            tokens: RefCell::default(),
        })
    }
}

impl Web<'_> {
    /// A document of a registry or mirror, with the URL that it came from in the end, or none for a 404.
    pub(super) fn json<T: DeserializeOwned>(&self, url: &Url) -> Outcome<Option<(T, Url)>> {
        let Some(document) = self.document(url, || self.open_metadata(url))? else {
            return Ok(None);
        };
        Ok(Some((document.json()?, document.url)))
    }

    /// A small file that a document names.
    pub(super) fn bytes(&self, url: &Url) -> Outcome<Vec<u8>> {
        let document = self.document(url, || self.send(url, &Request::default())?.found())?;
        Ok(document.ok_or_else(|| missing(url))?.body)
    }

    /// Saves an archive that a document names as `path`. `label` is what the progress calls it.
    pub(super) fn download(&self, url: &Url, path: &Path, label: &str) -> Outcome<()> {
        let login = self.netrc_login(url);
        self.save(url, path, label, || self.open_archive(url, login.as_ref()))
    }

    /// Reads what `open` gets from `url`, and tries again if need be.
    pub(super) fn document(
        &self,
        url: &Url,
        mut open: impl FnMut() -> Result<Option<Reply>, Failure>,
    ) -> Outcome<Option<Document>> {
        self.retry(url, "TF_REGISTRY_DISCOVERY_RETRY", || {
            open()?.map(Reply::read).transpose()
        })
    }

    /// Saves the archive that `open` gets from `url`, and tries again if need be.
    pub(super) fn save(
        &self,
        url: &Url,
        path: &Path,
        label: &str,
        mut open: impl FnMut() -> Result<Option<Reply>, Failure>,
    ) -> Outcome<()> {
        self.retry(url, "TF_PROVIDER_DOWNLOAD_RETRY", || {
            let started = Instant::now();
            let response = open()?.ok_or_else(|| missing(url))?.response;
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

    fn retry<T>(&self, url: &Url, variable: &str, mut attempt: impl FnMut() -> Result<T, Failure>) -> Outcome<T> {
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

    /// Follows redirects itself, so that each hop gets only the credentials of its own host.
    pub(super) fn send(&self, first: &Url, request: &Request) -> Result<Reply, Failure> {
        // Metadata has the hashes that vouch for the rest, so only the rest may travel in the clear.
        let is_plain = matches!(request.credentials, Credentials::None) && request.body.is_none();
        let (mut url, needs_tls) = (first.clone(), !is_plain || first.scheme() != "http");
        for _ in 0..=MAX_REDIRECTS {
            if needs_tls {
                require_tls(&url)?;
            }
            let mut headers = request.headers.clone();
            headers.extend(
                self.authorization(&url, &request.credentials)?
                    .map(|header| (AUTHORIZATION, header)),
            );
            let response = self.http.client.send(&url, headers, request.body)?;
            let reply = Reply { response, url };
            let status = reply.status();
            if status.is_server_error() || [408, 429].contains(&status.as_u16()) {
                let seconds = reply.headers(RETRY_AFTER).find_map(|seconds| seconds.parse().ok());
                let reason = format!("{} answered {status}", host(&reply.url));
                return Err(Failure::Transient(reason, seconds.map(Duration::from_secs)));
            }
            let location = reply
                .headers(LOCATION)
                .find_map(|location| reply.url.join(location).ok());
            match location {
                Some(location) if status.is_redirection() && request.body.is_none() => url = location,
                _ => return Ok(reply),
            }
        }
        let first = redacted_url(first);
        Err(format!("{first} redirects more than {MAX_REDIRECTS} times; tell whoever runs that server").into())
    }

    fn open_metadata(&self, url: &Url) -> Result<Option<Reply>, Failure> {
        let request = Request {
            credentials: Credentials::Tokens,
            ..Request::default()
        };
        let reply = self.send(url, &request)?;
        if !reply.is_refusal() {
            return reply.found();
        }
        let has_token = self.authorization(&reply.url, &request.credentials)?.is_some();
        let (sent, host) = (if has_token { "the" } else { "no" }, host(&reply.url));
        let name = host.replace('-', "__").replace('.', "_");
        Err(format!(
            "{} to a request with {sent} token for {host}; put a valid one in TF_TOKEN_{name}, or in a \
             `credentials \"{host}\"` block of the CLI config",
            reply.summary()
        )
        .into())
    }

    fn open_archive(&self, url: &Url, login: Option<&HeaderValue>) -> Result<Option<Reply>, Failure> {
        let host = host(url);
        let mut reply = self.send(url, &Request::authorized(&host, login))?;
        // OpenTofu sends no login, so one that is stale, or meant for another use, must not bar a public file.
        if login.is_some() && reply.status().is_client_error() {
            let anonymous = self.send(url, &Request::default())?;
            if anonymous.status().is_success() {
                reply = anonymous;
            }
        }
        if !reply.is_refusal() {
            return reply.found();
        }
        let file = settings::netrc_file();
        let remedy = match login {
            Some(_) => format!("check the login for `machine {host}` in {}", file.display()),
            None if can_take_login(url) => {
                format!(
                    "if it needs a login, add one for `machine {host}` to {}",
                    file.display()
                )
            }
            None => "tell whoever runs that server".into(),
        };
        Err(format!("{}; {remedy}", reply.summary()).into())
    }

    /// The file serves other programs too, so a fault in it stops nothing.
    fn netrc_login(&self, url: &Url) -> Option<HeaderValue> {
        if !can_take_login(url) {
            return None;
        }
        match settings::netrc_login(&host(url)) {
            Ok(login) => login.and_then(|login| basic(&login.name, &login.password)),
            Err(reason) => {
                (self.notify)(Notice::Warning(reason.to_string()));
                None
            }
        }
    }

    fn authorization(&self, url: &Url, credentials: &Credentials) -> Outcome<Option<HeaderValue>> {
        match *credentials {
            Credentials::Tokens if url.username().is_empty() => self.token(&host(url)),
            Credentials::Only { host: own, header } if own == host(url) => Ok(Some(header.clone())),
            _ => Ok(None),
        }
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
        let unfit = || format!("the token for {host} has a line break or the like in it; correct it");
        Ok(Some(bearer(token).ok_or_else(unfit)?))
    }
}

impl<'a> Request<'a> {
    /// One with an `Authorization`, if there is one, that only `host` gets.
    pub(super) fn authorized(host: &'a str, header: Option<&'a HeaderValue>) -> Request<'a> {
        Request {
            credentials: header.map_or(Credentials::None, |header| Credentials::Only { host, header }),
            ..Request::default()
        }
    }
}

pub(super) fn require_tls(url: &Url) -> Outcome<()> {
    if url.scheme() != "https" {
        return Err(format!("{} is not an https: URL; have the server use HTTPS", redacted_url(url)).into());
    }
    Ok(())
}

/// A password never travels in the clear, and one in the URL comes first.
fn can_take_login(url: &Url) -> bool {
    url.scheme() == "https" && url.username().is_empty()
}

pub(super) fn basic(name: impl AsRef<[u8]>, password: impl AsRef<[u8]>) -> Option<HeaderValue> {
    let pair = [name.as_ref(), password.as_ref()].join(&b':');
    secret_header(&format!("Basic {}", STANDARD.encode(pair)))
}

/// None for a token that no header can hold.
pub(super) fn bearer(token: &str) -> Option<HeaderValue> {
    secret_header(&format!("Bearer {token}"))
}

fn secret_header(text: &str) -> Option<HeaderValue> {
    let mut header = HeaderValue::from_str(text).ok()?;
    header.set_sensitive(true);
    Some(header)
}

fn missing(url: &Url) -> String {
    format!(
        "{} is listed, but is not there (404); tell whoever runs that server",
        redacted_url(url)
    )
}

#[cfg(test)]
mod tests {
    use std::{
        io::{self, BufRead, Write},
        net::TcpListener,
        thread,
    };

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
        let http = Http::new(&drop).unwrap();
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
