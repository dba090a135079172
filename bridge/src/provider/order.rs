//! The order of a replacement's halves, and what the user is told of it.

use causeway_shim::{Action, Object, Plan, Value};

use super::{lock, numbers::locate, operation::Operation};
use crate::{
    error::{Error, Result},
    footprint::{Collision, Replacement, identities_agree, telling_id},
};

/// What providers' errors say of an object that is in the way. No protocol has a code for that.
const IN_THE_WAY: [&str; 8] = [
    "already",
    "exists",
    "duplicate",
    "conflict",
    "in use",
    "inuse",
    "overlap",
    "taken",
];

impl Operation {
    /// Whether the old object must go first, should `plan` end in a replacement. The engine also replaces of its own
    /// accord, as for `replaceOnChanges`, and then too obeys this.
    pub(super) async fn deletes_first(&mut self, plan: &Plan, prior: &Object, config: &Value) -> Result<bool> {
        let is_renamed = lock(&self.bridged.ledger).is_renamed_if_replaced(&self.report.urn);
        let mut collision = None;
        if plan.action == Action::Replace {
            // The provider gets its chance to refuse the new half before anything is destroyed.
            let successor = self
                .ty
                .resource
                .plan_successor_object(plan, &mut self.report.warnings)
                .await?;
            collision = (!is_renamed && is_same(prior, &successor)).then_some(Collision::Planned);
        }
        let renamed = self
            .ty
            .shape
            .auto_named()
            .filter(|_| is_renamed)
            .map(|field| field.name.as_str());
        let replacement = Replacement {
            prior,
            config,
            planned: &plan.planned,
            replace_paths: &plan.replace_paths,
            renamed,
        };
        let Some(collision) = collision.or_else(|| replacement.collision(self.ty.kind())) else {
            return Ok(false);
        };
        let note = format!(
            "unless `deleteBeforeReplace` is false, the old object is deleted first, because {}",
            self.explain(&collision)
        );
        lock(&self.bridged.ledger).ordered_delete_first(&self.report.urn, note);
        Ok(true)
    }

    fn explain(&self, collision: &Collision) -> String {
        let property = |path: &String| format!("`{}`", locate(path, &self.ty.shape).0);
        match collision {
            Collision::Planned => "the new one would have the same ID".to_owned(),
            Collision::Keys(paths) => {
                let keys: Vec<_> = paths.iter().map(property).collect();
                format!("it is known by {}, which the new one would share", keys.join(", "))
            }
            Collision::Name(path) => format!("the new one would have the same {}", property(path)),
            Collision::Link => "the new one would join the same things".to_owned(),
            Collision::Exclusive(path) => format!("the new one needs the same {}", property(path)),
        }
    }

    /// Adds the remedy to the error of a create that another object may have been in the way of.
    pub(super) fn with_collision_hint(&self, error: Error) -> Error {
        let said = self.report.lines(error.clone()).join("\n").to_lowercase();
        let hint = if lock(&self.bridged.ledger).is_replaced(&self.report.urn) {
            "if the object that this one replaces is in the way, as by its name, set the resource option \
             `deleteBeforeReplace: true`"
        } else if IN_THE_WAY.iter().any(|words| said.contains(words)) {
            // For `--replace` and a taint, the engine calls us just as for a new resource.
            "nothing was deleted. If this replaces the object that is in the way, as `--replace` and a taint do, set \
             the resource option `deleteBeforeReplace: true`. If you have renamed its resource, give the old name in \
             `aliases`. If Pulumi does not manage that object yet, import it"
        } else {
            return error;
        };
        self.with_hint(error, hint)
    }
}

fn is_same(old: &Object, planned: &Object) -> bool {
    let has_same_id = telling_id(&old.value).is_some_and(|id| Some(id) == telling_id(&planned.value));
    has_same_id || identities_agree(&old.identity, &planned.identity) == Some(true)
}
