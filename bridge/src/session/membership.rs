//! The other processes of a run. The engine starts one for each provider instance and release.
//!
//! Each process listens on loopback, and names its port and a token in a private file of the temporary folder. Those
//! that serve the same provider for the same engine can so hold conversations of JSON lines with one another.

use std::{
    fs::{self, File},
    io::{
        self,
        ErrorKind::{ConnectionAborted, ConnectionReset},
        Write,
    },
    net::Ipv4Addr,
    path::Path,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tempfile::NamedTempFile;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};
use tokio_util::task::AbortOnDropHandle;
use uuid::Uuid;

/// This process's place among the others. It leaves when this is dropped.
pub(crate) struct Membership {
    /// What the names of all their files start with.
    prefix: String,
    address: PeerAddress,
    /// Locked for as long as we run, so that the file of a killed process is known for stale.
    file: NamedTempFile,
    _listener: AbortOnDropHandle<()>,
}

/// How to reach one process.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct PeerAddress {
    port: u16,
    token: String,
}

impl Membership {
    /// Joins the processes that share `run`. `answer` is given each conversation that another begins.
    pub(crate) async fn join<F>(
        run: &str,
        answer: impl Fn(Connection) -> F + Clone + Send + 'static,
    ) -> io::Result<Membership>
    where
        F: Future<Output = io::Result<()>> + Send,
    {
        let prefix = format!("causeway-run-{run}-");
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let address = PeerAddress {
            port: listener.local_addr()?.port(),
            token: Uuid::new_v4().simple().to_string(),
        };
        let mut file = tempfile::Builder::new().prefix(&prefix).tempfile()?;
        file.write_all(&serde_json::to_vec(&address)?)?;
        file.as_file().lock_shared()?;

        let token = address.token.clone();
        let listening = tokio::spawn(async move {
            loop {
                let stream = match listener.accept().await {
                    Ok((stream, _)) => stream,
                    // So macOS and Windows tell of a caller that gave up before it was accepted.
                    Err(error) if matches!(error.kind(), ConnectionAborted | ConnectionReset) => continue,
                    Err(_) => return,
                };
                let (token, answer) = (token.clone(), answer.clone());
                tokio::spawn(async move {
                    let connection = Connection::accept(stream, &token).await?;
                    answer(connection).await
                });
            }
        });
        Ok(Membership {
            prefix,
            address,
            file,
            _listener: AbortOnDropHandle::new(listening),
        })
    }

    pub(crate) fn is_own(&self, address: &PeerAddress) -> bool {
        *address == self.address
    }

    /// The addresses of all the run's processes, this one's too, in an order that is the same for each of them.
    pub(crate) fn addresses(&self) -> io::Result<Vec<PeerAddress>> {
        let mut addresses = vec![self.address.clone()];
        for entry in fs::read_dir(std::env::temp_dir())? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with(&self.prefix) && entry.path() != self.file.path() {
                addresses.extend(self.read_address(&entry.path()));
            }
        }
        addresses.sort_by_key(|address| address.port);
        Ok(addresses)
    }

    /// Nothing, unless the file is of this user, and of a process that still runs.
    fn read_address(&self, path: &Path) -> Option<PeerAddress> {
        let metadata = fs::symlink_metadata(path).ok().filter(|metadata| metadata.is_file())?;
        if owner(&metadata) != owner(&self.file.as_file().metadata().ok()?) {
            return None;
        }
        let file = File::open(path).ok()?;
        if file.try_lock().is_ok() {
            return None;
        }
        serde_json::from_reader(io::BufReader::new(file)).ok()
    }
}

#[cfg(unix)]
fn owner(metadata: &fs::Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::uid(metadata)
}

/// Here each user has a temporary folder of their own.
#[cfg(not(unix))]
fn owner(_: &fs::Metadata) -> u32 {
    0
}

/// One conversation.
pub(crate) struct Connection(BufReader<TcpStream>);

impl Connection {
    async fn accept(stream: TcpStream, token: &str) -> io::Result<Connection> {
        let mut stream = BufReader::new(stream);
        let mut shown = vec![0; token.len()];
        stream.read_exact(&mut shown).await?;
        if shown == token.as_bytes() {
            Ok(Connection(stream))
        } else {
            Err(io::ErrorKind::PermissionDenied.into())
        }
    }

    pub(crate) async fn open(address: &PeerAddress) -> io::Result<Connection> {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, address.port)).await?;
        stream.set_nodelay(true)?;
        stream.write_all(address.token.as_bytes()).await?;
        Ok(Connection(BufReader::new(stream)))
    }

    pub(crate) async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let mut text = serde_json::to_vec(message)?;
        text.push(b'\n');
        self.0.write_all(&text).await
    }

    pub(crate) async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut text = String::new();
        self.0.read_line(&mut text).await?;
        Ok(serde_json::from_str(&text)?)
    }
}
