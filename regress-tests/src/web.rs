//! An HTTPS server on loopback with a CA of its own. It is its own proxy too, and so answers for hosts by any name.

use std::collections::{HashMap, VecDeque};
use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::Value;

use crate::Sandbox;

/// Serves `localhost`, and through its proxy `registry.opentofu.org` and `*.example.test`. URLs are given without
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
}

#[derive(Debug, Clone)]
pub struct Request {
    pub url: String,
    pub authorization: Option<String>,
}

#[derive(Default)]
struct Site {
    /// Each request takes the first, and the last one stays.
    replies: HashMap<String, VecDeque<Reply>>,
    tokens: HashMap<String, String>,
    requests: Vec<Request>,
}

impl From<Value> for Reply {
    fn from(document: Value) -> Self {
        Self::Body(document.to_string().as_bytes().into())
    }
}

impl Web {
    /// What the proxy asks of its users.
    pub const PROXY_PASSWORD: &str = "pr0xy-pass";

    pub fn start() -> Self {
        let mut ca = CertificateParams::default();
        ca.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        ca.distinguished_name.push(DnType::CommonName, "Causeway test CA");
        let (ca, key) = (
            CertifiedIssuer::self_signed(ca, KeyPair::generate().unwrap()).unwrap(),
            KeyPair::generate().unwrap(),
        );
        let names = ["localhost", "registry.opentofu.org", "*.example.test"].map(String::from);
        let certificate = CertificateParams::new(names).unwrap().signed_by(&key, &ca).unwrap();
        let key = PrivatePkcs8KeyDer::from(key.serialize_der()).into();
        #[expect(deprecated, reason = "it is the backend that Causeway is built with")]
        let tls = ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
        let tls = tls.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let tls = Arc::new(tls.with_single_cert(vec![certificate.into()], key).unwrap());

        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let web = Self {
            address: listener.local_addr().unwrap(),
            ca: ca.pem(),
            site: Arc::default(),
        };
        let site = Arc::downgrade(&web.site);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (Some(site), tls) = (site.upgrade(), tls.clone()) else {
                    return;
                };
                // A client that hangs up wants no answer.
                std::thread::spawn(move || drop(answer(stream, tls, &site)));
            }
        });
        web
    }

    /// The host by which it is reached with no proxy.
    pub fn host(&self) -> String {
        format!("localhost:{}", self.address.port())
    }

    /// Has a sandbox trust its CA, and reach [`host`](Self::host) past the sandbox's proxy.
    pub fn trust(&self, sandbox: &mut Sandbox) {
        sandbox.set_env("SSL_CERT_FILE", sandbox.write("ca.pem", &self.ca));
        sandbox.set_env("NO_PROXY", "localhost");
    }

    /// Has a sandbox trust it, and send it every HTTPS request.
    pub fn attach(&self, sandbox: &mut Sandbox) {
        self.trust(sandbox);
        sandbox.set_env(
            "HTTPS_PROXY",
            format!("http://user:{}@{}", Self::PROXY_PASSWORD, self.address),
        );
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
        self.site
            .lock()
            .unwrap()
            .tokens
            .insert(host.into(), format!("Bearer {token}"));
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

fn answer(mut stream: TcpStream, tls: Arc<ServerConfig>, site: &Mutex<Site>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut first = [0];
    if stream.peek(&mut first)? == 1 && first == *b"C" {
        // `user:` and the password, in base64.
        if header(&head(&mut stream)?, "proxy-authorization").as_deref() != Some("Basic dXNlcjpwcjB4eS1wYXNz") {
            return stream.write_all(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
        }
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
    }
    let mut stream = StreamOwned::new(ServerConnection::new(tls).unwrap(), stream);
    let head = head(&mut stream)?;
    let (host, authorization) = (header(&head, "host").unwrap(), header(&head, "authorization"));
    let url = format!("{host}{}", head.split([' ', '?']).nth(1).unwrap());
    let reply = {
        let mut site = site.lock().unwrap();
        site.requests.push(Request {
            url: url.clone(),
            authorization: authorization.clone(),
        });
        let is_refused = site
            .tokens
            .get(&host)
            .is_some_and(|token| Some(token) != authorization.as_ref());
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
    };
    let head = format!("HTTP/1.1 {status} Reply\r\nConnection: close\r\n{more}\r\nContent-Length: {length}\r\n\r\n");
    stream.write_all(head.as_bytes())?;
    stream.write_all(body)?;
    stream.flush()?;
    if let Reply::Stall(_) | Reply::Announce(_) = reply {
        io::copy(&mut stream, &mut io::sink())?;
    }
    stream.conn.send_close_notify();
    stream.flush()
}

/// Reads a byte at a time, so as to leave what follows in the stream.
fn head(stream: &mut impl Read) -> io::Result<String> {
    let (mut head, mut byte) = (String::new(), [0]);
    while !head.ends_with("\r\n\r\n") {
        stream.read_exact(&mut byte)?;
        head.push(byte[0].into());
    }
    Ok(head)
}

fn header(head: &str, name: &str) -> Option<String> {
    let mut fields = head.lines().filter_map(|line| line.split_once(": "));
    fields
        .find(|(field, _)| field.eq_ignore_ascii_case(name))
        .map(|(_, value)| value.into())
}
