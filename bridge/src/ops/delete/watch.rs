//! One process's watch over its live resources, for the length of one delete: which of them the delete could harm,
//! whether one has the very object, and what must be applied again afterwards.

use std::{path::Path, sync::Arc};

use tokio_util::sync::DropGuard;

use super::{
    deletion::{Claim, Deletion, Repairs, Snapshot},
    repair::{READ_LAG, repair_if_harmed},
    suspect::{Suspect, live_footprint},
    take_over::take_over_if_own,
};
use crate::{
    footprint::{Footprint, FootprintType, Relation, relation_to},
    session::{Live, ObjectOrigin, Session},
};

/// Errors here are text, since they may be for another process. They are rid of the secrets that this one knows.
pub(crate) struct Watch {
    deletion: Arc<Deletion>,
    /// Those that overlap come first, so that they are back before what depends on them is looked at.
    suspects: Vec<Suspect>,
    _underway: Option<DropGuard>,
}

impl Watch {
    pub(crate) async fn begin(session: &Arc<Session>, deletion: Arc<Deletion>) -> Result<Watch, String> {
        // A release that lacks the type has no way to judge it.
        let Ok(ty) = session.package.resource_named(&deletion.type_name) else {
            return Ok(Watch {
                deletion,
                suspects: Vec::new(),
                _underway: None,
            });
        };
        // The deleted object's paths start where its own provider runs.
        let kind = FootprintType {
            folder: deletion.working_dir.as_deref().unwrap_or(Path::new("")),
            ..ty.for_footprint()
        };
        let deleted = Arc::new(Footprint::of(kind, &deletion.object.value, &deletion.object.identity));
        // From here on no create that overlaps can begin.
        let underway = session.underway.lock().begin_delete(&deletion.urn, deleted.clone());
        let creates = session.underway.lock().creates_overlapping(&deleted);
        for create in creates {
            create.wait().await;
        }

        let mut related = related_resources(session, &deletion, &deleted);
        // Every delete takes its turns in one order, so that no two wait for each other.
        related.sort_by(|(a, _), (b, _)| a.urn.cmp(&b.urn));
        let mut suspects = Vec::new();
        for (live, relation) in related {
            match Suspect::observe(session, live, relation, &deleted).await {
                Ok(suspect) => suspects.push(suspect),
                Err(reason) if relation == Relation::Overlaps => return Err(reason),
                // That something unreadable refers to an object is too little to keep the object for.
                Err(_) => {}
            }
        }
        suspects.sort_by_key(|suspect| suspect.relation);
        Ok(Watch {
            deletion,
            suspects,
            _underway: Some(underway),
        })
    }

    pub(crate) fn has_overlap(&self) -> bool {
        self.suspects
            .iter()
            .any(|suspect| suspect.relation == Relation::Overlaps)
    }

    /// Finds the resource whose object `old` is, given as a read has just found it.
    pub(crate) async fn claim(&mut self, old: &Snapshot) -> Result<Option<Claim>, String> {
        for suspect in self
            .suspects
            .iter_mut()
            .filter(|suspect| suspect.relation == Relation::Overlaps)
        {
            let name = suspect.live.urn.name().to_owned();
            let is_taken = take_over_if_own(suspect, &self.deletion, old).await.map_err(|error| {
                let reason = suspect.cx.report.one_line(error);
                format!("this may also be the object of '{name}', so it is not deleted: {reason}")
            })?;
            if !is_taken {
                continue;
            }
            if suspect.live.urn != self.deletion.urn {
                return Ok(Some(Claim::Other { name }));
            }
            let is_imported = suspect.live.origin == ObjectOrigin::Found && suspect.live.inputs.is_some();
            return Ok(Some(if is_imported { Claim::Imported } else { Claim::Successor }));
        }
        Ok(None)
    }

    pub(crate) async fn repair(mut self) -> Repairs {
        let mut repairs = Repairs::default();
        let mut doubtful = Vec::new();
        for suspect in &mut self.suspects {
            let is_unharmed = attempt_repair(suspect, &mut repairs).await;
            if is_unharmed && suspect.relation == Relation::Overlaps && suspect.stored_footprint().holds_no_data() {
                doubtful.push(suspect);
            }
        }
        if !doubtful.is_empty() {
            tokio::time::sleep(READ_LAG).await;
        }
        for suspect in doubtful {
            attempt_repair(suspect, &mut repairs).await;
        }
        repairs
    }
}

/// The live resources that the delete could harm, and how.
fn related_resources(session: &Session, deletion: &Deletion, deleted: &Footprint) -> Vec<(Arc<Live>, Relation)> {
    let is_early = deletion.is_early || session.ledger.lock().awaits_create(&deletion.urn);
    let candidates = session.ledger.lock().live(&deletion.urn, is_early);
    let mut related = Vec::new();
    for live in candidates {
        if live.urn == deletion.urn && deletion.is_of(&live) {
            session.ledger.lock().deleted(&live.urn);
            continue;
        }
        let Some(footprint) = live_footprint(session, &live) else {
            continue;
        };
        match relation_to(deleted, footprint, live.origin != ObjectOrigin::Stored) {
            Relation::Apart => {}
            // Nothing can be applied on an object that is about to be made again.
            Relation::Depends if is_early => {}
            relation => related.push((live, relation)),
        }
    }
    related
}

/// Repairs one resource, and returns true if it needed nothing.
async fn attempt_repair(suspect: &mut Suspect, repairs: &mut Repairs) -> bool {
    let name = suspect.live.urn.name().to_owned();
    match repair_if_harmed(suspect).await {
        Ok(false) => return true,
        Ok(true) => repairs.restored.push(name),
        Err(error) => repairs.failures.push(format!(
            "deleting this object may have removed all or part of the object of '{name}', which could not be put right: \
             {}\nRun `pulumi up --refresh` to make it again",
            suspect.cx.report.one_line(error)
        )),
    }
    false
}
