//! Asking every process of a run about a delete. The engine has an object deleted by the process that last managed
//! it, which need not be the one that has its successor.

use std::{
    io,
    sync::{Arc, Weak},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    deletion::{Claim, Deletion, Repairs, Snapshot},
    watch::Watch,
};
use crate::{
    error::{Error, Failure, Result},
    pulumi::Property,
    session::{Connection, Membership, Session},
};

/// What the deleting process asks once it has told of the [`Deletion`].
#[derive(Serialize, Deserialize)]
enum Request {
    Claim(Snapshot),
    Repair,
}

/// A [`Watch`], in this process or another.
pub(crate) enum Watcher {
    Own(Watch),
    Peer { connection: Connection, has_overlap: bool },
}

/// Lets the other processes that the engine at `engine_address` has started for this provider ask before they delete.
pub(crate) async fn join_run(session: &Arc<Session>, engine_address: &str) -> Result<(), Failure> {
    let run = Property::Array(vec![
        engine_address.into(),
        session.package.tokens.prefix.as_str().into(),
    ]);
    let weak = Arc::downgrade(session);
    let joined = Membership::join(&run.fingerprint(), move |connection| answer(connection, weak.clone())).await;
    let membership = joined.map_err(|error| {
        let reason = format!("cannot write to the temporary folder ({error}); set TMPDIR to one that works");
        session.explain(Error::new(reason))
    })?;
    *session.membership.lock() = Some(Arc::new(membership));
    Ok(())
}

/// Has every process of the run begin its watch. Nothing may be deleted unless all have.
pub(crate) async fn watchers(session: &Arc<Session>, deletion: Arc<Deletion>) -> Result<Vec<Watcher>, String> {
    let membership = session.membership.lock().clone();
    let Some(membership) = membership else {
        return Ok(vec![Watcher::Own(Watch::begin(session, deletion).await?)]);
    };
    let mut watchers = Vec::new();
    // Every delete goes round in one order, so that no two wait for each other.
    for address in membership.addresses().map_err(unreachable_peer)? {
        if membership.is_own(&address) {
            watchers.push(Watcher::Own(Watch::begin(session, deletion.clone()).await?));
            continue;
        }
        let mut connection = Connection::open(&address).await.map_err(unreachable_peer)?;
        let has_overlap = ask::<Result<bool, String>>(&mut connection, &*deletion).await??;
        watchers.push(Watcher::Peer {
            connection,
            has_overlap,
        });
    }
    Ok(watchers)
}

impl Watcher {
    pub(crate) fn has_overlap(&self) -> bool {
        match self {
            Watcher::Own(watch) => watch.has_overlap(),
            Watcher::Peer { has_overlap, .. } => *has_overlap,
        }
    }

    pub(crate) async fn claim(&mut self, old: &Snapshot) -> Result<Option<Claim>, String> {
        match self {
            Watcher::Own(watch) => watch.claim(old).await,
            Watcher::Peer { connection, .. } => ask(connection, &Request::Claim(old.clone())).await?,
        }
    }

    pub(crate) async fn repair(self) -> Repairs {
        match self {
            Watcher::Own(watch) => watch.repair().await,
            Watcher::Peer { mut connection, .. } => {
                let failed = |reason| Repairs {
                    restored: Vec::new(),
                    failures: vec![reason],
                };
                ask(&mut connection, &Request::Repair).await.unwrap_or_else(failed)
            }
        }
    }
}

/// Keeps one watch for another process. It ends with the connection.
async fn answer(mut connection: Connection, session: Weak<Session>) -> io::Result<()> {
    let Some(session) = session.upgrade() else {
        return Ok(());
    };
    let begun = Watch::begin(&session, Arc::new(connection.receive().await?)).await;
    connection.send(&begun.as_ref().map(Watch::has_overlap)).await?;
    let Ok(mut watch) = begun else { return Ok(()) };
    loop {
        match connection.receive().await? {
            Request::Claim(old) => connection.send(&watch.claim(&old).await).await?,
            Request::Repair => return connection.send(&watch.repair().await).await,
        }
    }
}

async fn ask<T: DeserializeOwned>(connection: &mut Connection, question: &impl Serialize) -> Result<T, String> {
    connection.send(question).await.map_err(unreachable_peer)?;
    connection.receive().await.map_err(unreachable_peer)
}

/// Only the kind of error is told, since one about JSON could quote a value.
fn unreachable_peer(error: io::Error) -> String {
    format!(
        "cannot ask the run's other instances of this provider whether this delete harms an object of theirs ({}); run \
         `pulumi up --refresh`",
        error.kind()
    )
}
