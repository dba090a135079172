//! An HTTPS server on loopback with a CA of its own. It is its own proxy too, and so answers for hosts by any name.

use std::collections::{HashMap, VecDeque};
use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use rustls::ServerConfig;
use serde_json::Value;

use crate::connection::{self, Connection, Route, header};
use crate::{Identity, Sandbox};

/// Serves `localhost`, and through its proxy the OpenTofu registry's hosts and `*.example.test`. URLs are given without
/// `https://`, and one that was never [`put`](Self::put) is a 404.
pub struct Web {
    address: SocketAddr,
    ca: String,
    site: Arc<Mutex<Site>>,
}

#[derive(Clone)]
pub enum Reply {
    Body(Arc<[u8]>),
    Status(u16),
    Redirect(String),
    /// Half of the body, and then the connection closes.
    Cut(Arc<[u8]>),
    /// Half of the body, and then silence until the client goes.
    Stall(Arc<[u8]>),
    /// A head that announces this many bytes, and none of them.
    Announce(u64),
    /// A status, one `NAME: VALUE` header and a body.
    With(u16, String, Arc<[u8]>),
}

#[derive(Debug, Clone)]
pub struct Request {
    /// Without its query.
    pub url: String,
    pub authorization: Option<String>,
    /// The query, or the body of a POST.
    pub form: String,
    pub route: Route,
}

#[derive(Default)]
struct Site {
    /// Each request takes the first, and the last one stays.
    replies: HashMap<String, VecDeque<Reply>>,
    /// By the start of a URL, the `Authorization` that it needs.
    guards: HashMap<String, String>,
    requests: Vec<Request>,
}

impl From<Value> for Reply {
    fn from(document: Value) -> Self {
        Self::Body(document.to_string().as_bytes().into())
    }
}

impl Web {
    /// What the proxy asks of its users.
    pub const PROXY_PASSWORD: &str = connection::PASSWORD;

    pub fn start() -> Self {
        Self::showing(&Identity::issued())
    }

    /// One that shows this certificate.
    pub fn showing(identity: &Identity) -> Self {
        let tls = identity.server_config();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let web = Self {
            address: listener.local_addr().unwrap(),
            ca: identity.ca.clone(),
            site: Arc::default(),
        };
        let site = Arc::downgrade(&web.site);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (Some(site), tls) = (site.upgrade(), tls.clone()) else {
                    return;
                };
                // A client that hangs up wants no answer.
                std::thread::spawn(move || drop(answer(stream, &tls, &site)));
            }
        });
        web
    }

    /// The host by which it is reached with no proxy.
    pub fn host(&self) -> String {
        format!("localhost:{}", self.port())
    }

    pub fn port(&self) -> u16 {
        self.address.port()
    }

    /// The URL of its proxy, for `http`, `https` or `socks5`.
    pub fn proxy(&self, scheme: &str) -> String {
        format!("{scheme}://user:{}@{}", Self::PROXY_PASSWORD, self.address)
    }

    /// Has a sandbox trust its CA, and reach [`host`](Self::host) past the sandbox's proxy.
    pub fn trust(&self, sandbox: &mut Sandbox) {
        sandbox.set_env("SSL_CERT_FILE", sandbox.write("ca.pem", &self.ca));
        sandbox.set_env("NO_PROXY", "localhost");
    }

    /// Has a sandbox trust it, and send it every HTTPS request.
    pub fn attach(&self, sandbox: &mut Sandbox) {
        self.trust(sandbox);
        sandbox.set_env("HTTPS_PROXY", self.proxy("http"));
    }

    pub fn put(&self, url: &str, reply: impl Into<Reply>) {
        self.site
            .lock()
            .unwrap()
            .replies
            .insert(url.into(), [reply.into()].into());
    }

    /// Gives one request this reply, ahead of those that `url` has.
    pub fn once(&self, url: &str, reply: Reply) {
        self.site
            .lock()
            .unwrap()
            .replies
            .get_mut(url)
            .unwrap()
            .push_front(reply);
    }

    /// What `url` serves as a rule.
    pub fn body(&self, url: &str) -> Option<Arc<[u8]>> {
        match self.site.lock().unwrap().replies.get(url)?.back()? {
            Reply::Body(body) => Some(body.clone()),
            _ => None,
        }
    }

    /// Changes the JSON document at `url`, which starts as null.
    pub fn edit(&self, url: &str, change: impl FnOnce(&mut Value)) {
        let mut document = self
            .body(url)
            .map(|body| serde_json::from_slice(&body).unwrap())
            .unwrap_or_default();
        change(&mut document);
        self.put(url, document);
    }

    /// Answers 401 to every request to `host` that lacks this token.
    pub fn require_token(&self, host: &str, token: &str) {
        self.require(&format!("{host}/"), &format!("Bearer {token}"));
    }

    /// Answers 401 to every request for a URL that starts so, unless it has this `Authorization`.
    pub fn require(&self, start: &str, authorization: &str) {
        self.site
            .lock()
            .unwrap()
            .guards
            .insert(start.into(), authorization.into());
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.site.lock().unwrap().requests)
    }
}

impl Drop for Web {
    fn drop(&mut self) {
        // The thread ends when it wakes and finds the site gone.
        self.site = Arc::default();
        let _ = TcpStream::connect(self.address);
    }
}

fn answer(stream: TcpStream, tls: &Arc<ServerConfig>, site: &Mutex<Site>) -> io::Result<()> {
    let Connection {
        mut stream,
        head,
        route,
    } = Connection::accept(stream, tls)?;
    let (host, authorization) = (header(&head, "host").unwrap(), header(&head, "authorization"));
    let target = head.split(' ').nth(1).unwrap();
    // A proxy is given the whole URL.
    let target = target.strip_prefix(&format!("http://{host}")).unwrap_or(target);
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let (url, mut form) = (format!("{host}{path}"), query.to_owned());
    let length = header(&head, "content-length").map_or(0, |length| length.parse().unwrap());
    (&mut stream).take(length).read_to_string(&mut form)?;
    let reply = {
        let mut site = site.lock().unwrap();
        let is_refused = site
            .guards
            .iter()
            .any(|(start, due)| url.starts_with(start) && Some(due) != authorization.as_ref());
        site.requests.push(Request {
            url: url.clone(),
            authorization,
            form,
            route,
        });
        match site.replies.get_mut(&url) {
            _ if is_refused => Reply::Status(401),
            Some(replies) if replies.len() > 1 => replies.pop_front().unwrap(),
            replies => replies.map_or(Reply::Status(404), |replies| replies[0].clone()),
        }
    };
    let (status, more, length, body): (_, _, _, &[u8]) = match &reply {
        Reply::Body(body) => (200, "Content-Type: application/json".into(), body.len() as u64, body),
        Reply::Status(status) => (*status, "Retry-After: 0".into(), 0, &[]),
        Reply::Redirect(location) => (302, format!("Location: {location}"), 0, &[]),
        Reply::Cut(body) | Reply::Stall(body) => (200, "Age: 0".into(), body.len() as u64, &body[..body.len() / 2]),
        Reply::Announce(length) => (200, "Age: 0".into(), *length, &[]),
        Reply::With(status, header, body) => (*status, header.clone(), body.len() as u64, body),
    };
    let is_head = head.starts_with("HEAD ");
    let head = format!("HTTP/1.1 {status} Reply\r\nConnection: close\r\n{more}\r\nContent-Length: {length}\r\n\r\n");
    stream.write_all(head.as_bytes())?;
    if !is_head {
        stream.write_all(body)?;
    }
    stream.flush()?;
    if let Reply::Stall(_) | Reply::Announce(_) = reply {
        io::copy(&mut stream, &mut io::sink())?;
    }
    stream.close()
}
