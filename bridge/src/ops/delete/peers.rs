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
    session::{Line, Membership, Session},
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
    Peer { line: Line, has_overlap: bool },
}

/// Lets the other processes that the engine at `engine_address` has started for this provider ask before they delete.
pub(crate) async fn join_run(session: &Arc<Session>, engine_address: &str) -> Result<(), Failure> {
    let run = Property::Array(vec![
        engine_address.into(),
        session.package.tokens.prefix.as_str().into(),
    ]);
    let weak = Arc::downgrade(session);
    let joined = Membership::join(&run.fingerprint(), move |line| answer(line, weak.clone())).await;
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
    for card in membership.cards().map_err(unreachable_peer)? {
        if membership.is_own(&card) {
            watchers.push(Watcher::Own(Watch::begin(session, deletion.clone()).await?));
            continue;
        }
        let mut line = Line::open(&card).await.map_err(unreachable_peer)?;
        let has_overlap = ask::<Result<bool, String>>(&mut line, &*deletion).await??;
        watchers.push(Watcher::Peer { line, has_overlap });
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
            Watcher::Peer { line, .. } => ask(line, &Request::Claim(old.clone())).await?,
        }
    }

    pub(crate) async fn repair(self) -> Repairs {
        match self {
            Watcher::Own(watch) => watch.repair().await,
            Watcher::Peer { mut line, .. } => {
                let failed = |reason| Repairs {
                    restored: Vec::new(),
                    failures: vec![reason],
                };
                ask(&mut line, &Request::Repair).await.unwrap_or_else(failed)
            }
        }
    }
}

/// Keeps one watch for another process. It ends with the connection.
async fn answer(mut line: Line, session: Weak<Session>) -> io::Result<()> {
    let Some(session) = session.upgrade() else {
        return Ok(());
    };
    let begun = Watch::begin(&session, Arc::new(line.receive().await?)).await;
    line.send(&begun.as_ref().map(Watch::has_overlap)).await?;
    let Ok(mut watch) = begun else { return Ok(()) };
    loop {
        match line.receive().await? {
            Request::Claim(old) => line.send(&watch.claim(&old).await).await?,
            Request::Repair => return line.send(&watch.repair().await).await,
        }
    }
}

async fn ask<T: DeserializeOwned>(line: &mut Line, question: &impl Serialize) -> Result<T, String> {
    line.send(question).await.map_err(unreachable_peer)?;
    line.receive().await.map_err(unreachable_peer)
}

/// Only the kind of error is told, since one about JSON could quote a value.
fn unreachable_peer(error: io::Error) -> String {
    format!(
        "cannot ask the run's other instances of this provider whether this delete harms an object of theirs ({}); run \
         `pulumi up --refresh`",
        error.kind()
    )
}
