//! Taking a connection to a [`Web`](crate::Web), whose one port is the server and also each kind of proxy to it.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::sync::Arc;

use base64::{Engine, engine::general_purpose::STANDARD};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

const USER: &str = "user";
pub(crate) const PASSWORD: &str = "pr0xy-pass";

/// The first byte of each protocol that is not plain HTTP.
const SOCKS: u8 = 5;
const TLS: u8 = 22;

/// How a request came.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Direct,
    HttpProxy,
    HttpsProxy,
    SocksProxy,
}

/// A connection from which the head of a request has been read.
pub(crate) struct Connection {
    pub stream: Box<dyn Stream>,
    pub head: String,
    pub route: Route,
}

pub(crate) trait Stream: Read + Write {
    fn close(&mut self) -> io::Result<()>;
}

impl Stream for TcpStream {
    fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for StreamOwned<ServerConnection, Box<dyn Stream>> {
    fn close(&mut self) -> io::Result<()> {
        self.conn.send_close_notify();
        self.flush()?;
        self.sock.close()
    }
}

impl Connection {
    pub fn accept(mut socket: TcpStream, tls: &Arc<ServerConfig>) -> io::Result<Self> {
        let secure = |stream: Box<dyn Stream>| -> Box<dyn Stream> {
            Box::new(StreamOwned::new(ServerConnection::new(tls.clone()).unwrap(), stream))
        };
        socket.set_nodelay(true)?;
        let mut route = Route::Direct;
        if next_byte(&socket)? == SOCKS {
            admit_by_socks(&mut socket)?;
            route = Route::SocksProxy;
        }
        let is_secure = next_byte(&socket)? == TLS;
        let mut stream: Box<dyn Stream> = Box::new(socket);
        if is_secure {
            stream = secure(stream);
        }
        let mut head = read_head(&mut stream)?;
        let is_for_proxy = head.split(' ').nth(1).is_some_and(|target| !target.starts_with('/'));
        if is_for_proxy {
            let due = format!("Basic {}", STANDARD.encode(format!("{USER}:{PASSWORD}")));
            if header(&head, "proxy-authorization") != Some(due) {
                return refuse(&mut stream, b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
            }
            route = if is_secure { Route::HttpsProxy } else { Route::HttpProxy };
        }
        if head.starts_with("CONNECT ") {
            stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            stream = secure(stream);
            head = read_head(&mut stream)?;
        }
        Ok(Self { stream, head, route })
    }
}

/// SOCKS 5 with a password (RFC 1928 and 1929). It takes only names, so a client that looks one up itself fails.
fn admit_by_socks(socket: &mut TcpStream) -> io::Result<()> {
    const BY_PASSWORD: u8 = 2;
    const CONNECT_TO_NAME: [u8; 4] = [SOCKS, 1, 0, 3];
    read_bytes(socket, 1)?;
    if !read_counted(socket)?.contains(&BY_PASSWORD) {
        return refuse(socket, &[SOCKS, 0xff]);
    }
    socket.write_all(&[SOCKS, BY_PASSWORD])?;
    read_bytes(socket, 1)?;
    if [read_counted(socket)?, read_counted(socket)?] != [USER.as_bytes(), PASSWORD.as_bytes()] {
        return refuse(socket, &[1, 1]);
    }
    socket.write_all(&[1, 0])?;
    if read_bytes(socket, 4)? != CONNECT_TO_NAME {
        return refuse(socket, &[SOCKS, 8, 0, 1, 0, 0, 0, 0, 0, 0]);
    }
    let (_name, _port) = (read_counted(socket)?, read_bytes(socket, 2)?);
    socket.write_all(&[SOCKS, 0, 0, 1, 0, 0, 0, 0, 0, 0])
}

fn refuse<T>(stream: &mut impl Write, reply: &[u8]) -> io::Result<T> {
    stream.write_all(reply)?;
    Err(io::ErrorKind::PermissionDenied.into())
}

fn next_byte(socket: &TcpStream) -> io::Result<u8> {
    let mut byte = [0];
    socket.peek(&mut byte)?;
    Ok(byte[0])
}

fn read_bytes(stream: &mut impl Read, count: u8) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; count.into()];
    stream.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn read_counted(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    let count = read_bytes(stream, 1)?[0];
    read_bytes(stream, count)
}

/// Reads a byte at a time, so as to leave what follows in the stream.
fn read_head(stream: &mut impl Read) -> io::Result<String> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        head.push(read_bytes(stream, 1)?[0].into());
    }
    Ok(head)
}

pub(crate) fn header(head: &str, name: &str) -> Option<String> {
    let mut fields = head.lines().filter_map(|line| line.split_once(": "));
    fields
        .find(|(field, _)| field.eq_ignore_ascii_case(name))
        .map(|(_, value)| value.into())
}
