//! The order of a replacement's halves, and what the user is told of it.

use causeway_shim::{Action, Object, Plan, Value};

use crate::{
    error::Result,
    footprint::{Collision, Replacement},
    shape::Shape,
    state::{ObjectName, SameObject},
    steps::Context,
};

/// Whether the old object must go first, should `plan` end in a replacement. The engine also replaces of its own
/// accord, as for `replaceOnChanges`, and then too obeys this.
pub(crate) async fn deletes_first(cx: &mut Context, plan: &Plan, prior: &Object, config: &Value) -> Result<bool> {
    let is_renamed = cx.ledger().is_renamed_if_replaced(cx.urn());
    let mut collision = None;
    if plan.action == Action::Replace {
        // The provider gets its chance to refuse the new half before anything is destroyed.
        let successor = cx
            .ty
            .resource
            .plan_successor_object(plan, &mut cx.report.warnings)
            .await?;
        let [old, new] = [prior, &successor].map(|object| ObjectName::of(&object.value, &object.identity));
        collision = (!is_renamed && old.compare(&new) == SameObject::Yes).then_some(Collision::Planned);
    }
    let renamed = cx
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
    let Some(collision) = collision.or_else(|| replacement.collision(cx.ty.for_footprint())) else {
        return Ok(false);
    };

    let why = explain(&collision, &cx.ty.shape);
    tracing::debug!(why, "a replacement would delete first");
    let note = format!("unless `deleteBeforeReplace` is false, the old object is deleted first, because {why}");
    cx.ledger().planned_delete_first(cx.urn(), note);
    Ok(true)
}

fn explain(collision: &Collision, shape: &Shape) -> String {
    let property = |path: &String| format!("`{}`", shape.locate(path).path);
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
