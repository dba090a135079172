//! The creates and deletes of this run. One that could touch another's object waits for it to end.

use std::sync::Arc;

use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{
    footprint::{Footprint, Relation, relation_to},
    pulumi::Urn,
};

#[derive(Default)]
pub(crate) struct Underway {
    /// Ended ones stay, since an object near one is read before it is planned.
    deletes: Vec<Work>,
    creates: Vec<Work>,
}

struct Work {
    urn: Urn,
    footprint: Arc<Footprint>,
    end: End,
}

/// The end of a create or a delete, which comes when the guard that it began with is dropped.
#[derive(Clone)]
pub(crate) struct End(CancellationToken);

impl End {
    pub(crate) async fn wait(self) {
        self.0.cancelled().await;
    }

    fn is_reached(&self) -> bool {
        self.0.is_cancelled()
    }
}

impl Underway {
    pub(crate) fn begin_delete(&mut self, urn: &Urn, footprint: Arc<Footprint>) -> DropGuard {
        begin(&mut self.deletes, urn, footprint)
    }

    /// The creates that a delete must wait for, in order to see what they make.
    pub(crate) fn creates_overlapping(&self, deleted: &Footprint) -> Vec<End> {
        let overlaps = |create: &&Work| relation_to(deleted, &create.footprint, true) == Relation::Overlaps;
        let running = self.creates.iter().filter(|create| !create.end.is_reached());
        running.filter(overlaps).map(|create| create.end.clone()).collect()
    }

    /// Notes a create, unless it must first wait for a delete that could take its object too.
    pub(crate) fn begin_create(&mut self, urn: &Urn, footprint: &Arc<Footprint>) -> Result<DropGuard, End> {
        let overlaps = |delete: &&Work| relation_to(&delete.footprint, footprint, true) == Relation::Overlaps;
        if let Some(delete) = self
            .deletes
            .iter()
            .filter(|delete| !delete.end.is_reached())
            .find(overlaps)
        {
            return Err(delete.end.clone());
        }
        self.creates.retain(|create| !create.end.is_reached());
        Ok(begin(&mut self.creates, urn, footprint.clone()))
    }

    /// The deletes of other resources, ended or not, that may have harmed an object.
    pub(crate) fn deletes_around(&self, urn: &Urn, footprint: impl FnOnce() -> Footprint) -> Vec<End> {
        if self.deletes.is_empty() {
            return Vec::new();
        }
        let footprint = footprint();
        let harms =
            |delete: &&Work| delete.urn != *urn && relation_to(&delete.footprint, &footprint, false) != Relation::Apart;
        self.deletes
            .iter()
            .filter(harms)
            .map(|delete| delete.end.clone())
            .collect()
    }
}

fn begin(all: &mut Vec<Work>, urn: &Urn, footprint: Arc<Footprint>) -> DropGuard {
    let end = CancellationToken::new();
    all.push(Work {
        urn: urn.clone(),
        footprint,
        end: End(end.clone()),
    });
    end.drop_guard()
}
