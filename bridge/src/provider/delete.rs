//! Delete. The engine deletes whatever a resource had before, though that may now be the object of a resource that
//! stays: its own successor, or the same one under a new name. So every process of the run watches over its resources.

use std::sync::Arc;

use causeway_proto::pulumi as wire;
use causeway_shim::Object;

use super::{
    lock,
    operation::Operation,
    peers::{self, Watcher},
    watch::{Claim, Deletion, Snapshot},
};
use crate::{
    error::{Error, Fault, Result},
    record,
};

impl Operation {
    pub(super) async fn delete(&mut self, request: wire::DeleteRequest) -> Result<wire::Empty> {
        self.report.receive(request.old_inputs);
        let outputs = self.report.receive(request.properties);
        let (stored, _) = self.load(&request.id, &outputs).await?;
        let is_doubted = lock(&self.bridged.ledger).is_gone(&self.report.urn) || self.always_reads();
        let found = if is_doubted {
            self.read_object(&stored).await?
        } else {
            Some(stored)
        };
        let Some(old) = found else { return Ok(wire::Empty {}) };

        let deletion = Deletion {
            urn: self.report.urn.clone(),
            type_name: self.ty.resource.name().to_owned(),
            object: self.snapshot(&old),
            creation: record::creation(&outputs).map(String::from),
            is_early: lock(&self.bridged.ledger).awaits_create(&self.report.urn),
            settings: self.bridged.settings().clone(),
        };
        let mut watchers = peers::watchers(&self.bridged, Arc::new(deletion))
            .await
            .map_err(|it| self.relayed(it))?;
        let mut is_gone = false;
        if watchers.iter().any(Watcher::has_overlap) {
            match self.read_object(&old).await? {
                Some(now) if self.is_claimed(&mut watchers, &now).await? => return Ok(wire::Empty {}),
                Some(_) => {}
                // A provider may take an object that was overwritten for gone, and yet delete what is there now.
                None => is_gone = true,
            }
        }
        // Even a delete that fails may have done harm.
        let destroyed = if is_gone {
            Ok(())
        } else {
            self.destroy(old, request.timeout).await
        };
        let repaired = self.repair(watchers).await;
        destroyed.and(repaired).map(|()| wire::Empty {})
    }

    fn snapshot(&self, object: &Object) -> Snapshot {
        Snapshot::of(&self.ty.resource.store(object))
    }

    async fn is_claimed(&mut self, watchers: &mut [Watcher], old: &Object) -> Result<bool> {
        let snapshot = self.snapshot(old);
        for watcher in watchers.iter_mut().filter(|watcher| watcher.has_overlap()) {
            match watcher.claim(&snapshot).await.map_err(|reason| self.relayed(reason))? {
                None => continue,
                Some(Claim::Imported) => self.report.warn(Fault::new(
                    "the `import` option names the object that this resource had already, so that is not deleted; \
                     remove the option once an object is imported",
                )),
                Some(Claim::Successor) => {
                    self.report
                        .inform("the old object and the new are one, so that is not deleted".to_owned());
                }
                Some(Claim::Other { name }) => {
                    self.report.inform(format!(
                        "this is also the object of the resource '{name}', so it is not deleted"
                    ));
                }
            }
            return Ok(true);
        }
        Ok(false)
    }

    async fn destroy(&mut self, mut old: Object, timeout: f64) -> Result<()> {
        self.set_timeout(&mut old, "delete", timeout);
        let plan = self.ty.resource.plan_destroy(&old, &mut self.report.warnings).await?;
        let (_, Some(error)) = self.apply(plan).await? else {
            return Ok(());
        };
        // The engine updates what an object depends on first, so a grant may be revoked from a role by its old name.
        let is_refused = matches!(error, Error::Provider(causeway_shim::Error::Diagnostics(_)));
        if !is_refused || !matches!(self.read_object(&old).await, Ok(None)) {
            return Err(error);
        }
        if !lock(&self.bridged.ledger).is_kept(&self.report.urn) {
            let hint =
                "the provider no longer finds this object. If it is gone, `pulumi refresh` takes it out of the state";
            return Err(self.with_hint(error, hint));
        }
        self.report
            .inform("the old object no longer exists, so there is nothing to delete".to_owned());
        Ok(())
    }

    /// Fails unless all the harm is undone. The old object then stays in the state, and its delete is tried again.
    async fn repair(&mut self, watchers: Vec<Watcher>) -> Result<()> {
        let mut failures = Vec::new();
        for watcher in watchers {
            let repairs = watcher.repair().await;
            failures.extend(repairs.failures);
            for name in repairs.restored {
                self.report.warn(Fault::new(format!(
                    "deleting the old object also removed all or part of the object of '{name}', so that was applied \
                     again from its inputs. That restores no data"
                )));
            }
        }
        if failures.is_empty() {
            Ok(())
        } else {
            Err(self.relayed(failures.join("\n")))
        }
    }

    /// An error from a watcher. Another process does not know which of this resource's values are secret.
    fn relayed(&self, reason: String) -> Error {
        Error::new(self.report.secrets.redact(&reason))
    }
}
