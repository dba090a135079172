//! The other processes of a run. The engine starts one for each provider instance and release, and has an object
//! deleted by the one that last managed it, which need not be the one that has its successor.
//!
//! Each process listens on loopback, and names its port and a token in a private file of the temporary folder. A delete
//! connects to all that serve the same provider for the same engine, and holds one conversation of JSON lines with each.

use std::{
    fs::{self, File},
    io::{self, Write},
    net::Ipv4Addr,
    path::Path,
    sync::{Arc, Weak},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tempfile::NamedTempFile;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    task::AbortHandle,
};

use super::{
    bridged::Bridged,
    lock,
    watch::{Claim, Deletion, Repairs, Snapshot, Watch},
};
use crate::property::{Property, random_hex};

/// This process's place among the others. It leaves when this is dropped.
pub(super) struct Membership {
    /// What the names of all their files start with.
    prefix: String,
    card: Card,
    /// Locked for as long as we run, so that the file of a killed process is known for stale.
    file: NamedTempFile,
    listener: AbortHandle,
}

#[derive(Clone, Serialize, Deserialize)]
struct Card {
    port: u16,
    token: String,
}

/// What the deleting process asks once it has told of the [`Deletion`].
#[derive(Serialize, Deserialize)]
enum Request {
    Claim(Snapshot),
    Repair,
}

/// A [`Watch`], in this process or another.
pub(super) enum Watcher {
    Own(Watch),
    Peer { line: Line, has_overlap: bool },
}

pub(super) struct Line(BufReader<TcpStream>);

/// Makes this process known to those that the engine at `engine_address` has started for the same provider.
pub(super) async fn join(bridged: &Arc<Bridged>, engine_address: &str) -> io::Result<Membership> {
    let run = Property::Array(vec![engine_address.into(), bridged.tokens.prefix.as_str().into()]);
    let prefix = format!("causeway-run-{}-", run.fingerprint());
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let card = Card {
        port: listener.local_addr()?.port(),
        token: random_hex(),
    };
    let mut file = tempfile::Builder::new().prefix(&prefix).tempfile()?;
    file.write_all(&serde_json::to_vec(&card)?)?;
    file.as_file().lock_shared()?;
    let listener = tokio::spawn(listen(listener, card.token.clone(), Arc::downgrade(bridged))).abort_handle();
    Ok(Membership {
        prefix,
        card,
        file,
        listener,
    })
}

impl Drop for Membership {
    fn drop(&mut self) {
        self.listener.abort();
    }
}

impl Membership {
    /// The cards of all the run's processes, this one's too.
    fn cards(&self) -> io::Result<Vec<Card>> {
        let mut cards = vec![self.card.clone()];
        for entry in fs::read_dir(std::env::temp_dir())? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with(&self.prefix) && entry.path() != self.file.path() {
                cards.extend(self.read_card(&entry.path()));
            }
        }
        Ok(cards)
    }

    /// Nothing, unless the file is of this user, and of a process that still runs.
    fn read_card(&self, path: &Path) -> Option<Card> {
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

/// Has every process of the run begin its watch. Nothing may be deleted unless all have.
pub(super) async fn watchers(bridged: &Arc<Bridged>, deletion: Arc<Deletion>) -> Result<Vec<Watcher>, String> {
    let membership = lock(&bridged.membership).clone();
    let Some(membership) = membership else {
        return Ok(vec![Watcher::Own(Watch::begin(bridged, deletion).await?)]);
    };
    let mut cards = membership.cards().map_err(unreachable_peer)?;
    // Every delete goes round in one order, so that no two wait for each other.
    cards.sort_by_key(|card| card.port);
    let mut watchers = Vec::new();
    for card in cards {
        if card.port == membership.card.port {
            watchers.push(Watcher::Own(Watch::begin(bridged, deletion.clone()).await?));
            continue;
        }
        let mut line = Line::open(&card).await.map_err(unreachable_peer)?;
        let has_overlap = line.ask::<Result<bool, String>>(&*deletion).await??;
        watchers.push(Watcher::Peer { line, has_overlap });
    }
    Ok(watchers)
}

impl Watcher {
    pub(super) fn has_overlap(&self) -> bool {
        match self {
            Watcher::Own(watch) => watch.has_overlap(),
            Watcher::Peer { has_overlap, .. } => *has_overlap,
        }
    }

    pub(super) async fn claim(&mut self, old: &Snapshot) -> Result<Option<Claim>, String> {
        match self {
            Watcher::Own(watch) => watch.claim(old).await,
            Watcher::Peer { line, .. } => line.ask(&Request::Claim(old.clone())).await?,
        }
    }

    pub(super) async fn repair(self) -> Repairs {
        match self {
            Watcher::Own(watch) => watch.repair().await,
            Watcher::Peer { mut line, .. } => {
                let failed = |reason| Repairs {
                    restored: Vec::new(),
                    failures: vec![reason],
                };
                line.ask(&Request::Repair).await.unwrap_or_else(failed)
            }
        }
    }
}

async fn listen(listener: TcpListener, token: String, bridged: Weak<Bridged>) {
    while let Ok((stream, _)) = listener.accept().await {
        let Some(bridged) = bridged.upgrade() else { return };
        tokio::spawn(answer(Line(BufReader::new(stream)), token.clone(), bridged));
    }
}

/// Keeps one watch for another process. It ends with the connection.
async fn answer(mut line: Line, token: String, bridged: Arc<Bridged>) -> io::Result<()> {
    let mut shown = vec![0; token.len()];
    line.0.read_exact(&mut shown).await?;
    if shown != token.as_bytes() {
        return Ok(());
    }
    let begun = Watch::begin(&bridged, Arc::new(line.receive().await?)).await;
    line.send(&begun.as_ref().map(Watch::has_overlap)).await?;
    let Ok(mut watch) = begun else { return Ok(()) };
    loop {
        match line.receive().await? {
            Request::Claim(old) => line.send(&watch.claim(&old).await).await?,
            Request::Repair => return line.send(&watch.repair().await).await,
        }
    }
}

impl Line {
    async fn open(card: &Card) -> io::Result<Line> {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, card.port)).await?;
        stream.set_nodelay(true)?;
        stream.write_all(card.token.as_bytes()).await?;
        Ok(Line(BufReader::new(stream)))
    }

    async fn ask<T: DeserializeOwned>(&mut self, question: &impl Serialize) -> Result<T, String> {
        self.send(question).await.map_err(unreachable_peer)?;
        self.receive().await.map_err(unreachable_peer)
    }

    async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let mut text = serde_json::to_vec(message)?;
        text.push(b'\n');
        self.0.write_all(&text).await
    }

    async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut text = String::new();
        self.0.read_line(&mut text).await?;
        Ok(serde_json::from_str(&text)?)
    }
}

/// Only the kind of error is told, since one about JSON could quote a value.
fn unreachable_peer(error: io::Error) -> String {
    format!(
        "cannot ask the run's other instances of this provider whether this delete harms an object of theirs ({}); run \
         `pulumi up --refresh`",
        error.kind()
    )
}
