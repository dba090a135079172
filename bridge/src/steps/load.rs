//! From stored outputs to the object that the provider plans from.

use std::{borrow::Cow, sync::atomic::Ordering};

use causeway_shim::{Object, Stored};

use super::{contents, context::Context, hooks, id};
use crate::{
    error::{Error, Fault, Result},
    footprint::Footprint,
    go_bridge::{PropertyNames, fill_blocks, holds_dynamic_list},
    pulumi::Property,
    session::Moved,
    shape::{DELTA, RECORD},
    state::{EarlierType, Loaded, Notes, Status, record},
};

/// A stored object, as the provider has upgraded it.
pub(crate) struct Prior {
    pub(crate) object: Object,
    pub(crate) notes: Notes,
    /// The type that it was stored as, if that is another.
    pub(crate) moved_from: Option<String>,
    /// Whether it was last seen under other settings of the provider.
    pub(crate) has_other_settings: bool,
}

/// The object to plan from.
pub(crate) struct CurrentObject<'a> {
    pub(crate) object: Cow<'a, Object>,
    /// Why it could not be read, though its stored state is not to be trusted.
    pub(crate) read_error: Option<Error>,
}

impl<'a> From<&'a Object> for CurrentObject<'a> {
    fn from(object: &'a Object) -> Self {
        CurrentObject {
            object: Cow::Borrowed(object),
            read_error: None,
        }
    }
}

/// The object that stored `outputs` stand for.
pub(crate) async fn load_prior(cx: &mut Context, id: &str, outputs: &Property) -> Result<Prior> {
    let with_contents = contents::in_foreign_outputs(cx, outputs).await;
    let outputs = with_contents.as_ref().unwrap_or(outputs);
    let loaded = read_record(cx, id::stored(id), outputs)?;
    if let Some(warning) = loaded.warning {
        cx.report.warn(warning);
    }
    let earlier = loaded.moved_from.as_ref();
    let mut object = match (upgrade_or_move(cx, loaded.stored, earlier).await, loaded.visible) {
        (Err(error), Some(visible)) if error.is_refusal() => {
            cx.report.warn(Fault::new(
                "the provider refuses part of the state that it returned, so that is left out",
            ));
            upgrade_or_move(cx, visible, earlier).await?
        }
        (upgraded, _) => upgraded?,
    };
    if outputs.get(RECORD).is_null() {
        fill_blocks(&cx.ty.resource.schema().block, &mut object.value);
    }
    cx.register_secrets(&object.value);

    let mut notes = Notes::of(outputs);
    let is_from_go_bridge = notes.has_go_lists || !outputs.get(DELTA).is_null();
    notes.has_go_lists = is_from_go_bridge && holds_dynamic_list(&object.value);
    // Only the record remembers a change of settings that a failed or targeted run did not carry everywhere.
    let is_outdated = notes.settings.is_some() && notes.settings != cx.session.settings_fingerprint();
    Ok(Prior {
        object,
        notes,
        moved_from: loaded.moved_from.map(|earlier| earlier.type_name),
        has_other_settings: is_outdated || cx.session.has_new_settings.load(Ordering::SeqCst),
    })
}

/// Reads `outputs` under the type that they were written with, which the Go bridge's state does not name.
fn read_record(cx: &Context, id: Option<&str>, outputs: &Property) -> Result<Loaded> {
    let package = &cx.session.package;
    let earlier = PropertyNames::of_other_type(outputs, &cx.ty.shape).and_then(|names| package.type_with(names));
    let Some(type_name) = earlier else {
        return record::load(outputs, id, cx.ty.for_record());
    };
    let loaded = record::load(outputs, id, package.map_resource(&type_name)?.for_record())?;
    Ok(Loaded {
        moved_from: Some(EarlierType {
            type_name,
            provider: None,
        }),
        ..loaded
    })
}

async fn upgrade_or_move(cx: &mut Context, stored: Stored, earlier: Option<&EarlierType>) -> Result<Object> {
    let Some(earlier) = earlier else {
        let stored = hooks::before_upgrade(cx, stored)?;
        return Ok(cx.ty.resource.upgrade(stored, &mut cx.report.warnings).await?);
    };
    let (resource, warnings) = (&cx.ty.resource, &mut cx.report.warnings);
    let address = cx.session.package.address_of(earlier)?;
    let moved = resource.move_from(&address, &earlier.type_name, stored, warnings).await;
    moved.map_err(|error| match error {
        causeway_shim::Error::Diagnostics(_) | causeway_shim::Error::Unsupported(_) => {
            Error::from(error).with_hint(format!(
                "the state is that of a `{}`, which the provider cannot move to a `{}`. Go back to the old type; or \
                 remove the resource with `pulumi state delete`, drop the alias, and import the object as the new type",
                earlier.type_name,
                resource.name()
            ))
        }
        error => error.into(),
    })
}

/// The stored object or, where that is not to be trusted, what a read finds. It is `None` if the object is gone.
pub(crate) async fn current_object<'a>(cx: &mut Context, prior: &'a Prior) -> Result<Option<CurrentObject<'a>>> {
    let stored = &prior.object;
    let footprint = || Footprint::of(cx.ty.for_footprint(), &stored.value, &stored.identity);
    let deletes = cx.session.underway.lock().deletes_around(cx.urn(), footprint);
    let is_stale = prior.notes.status == Status::Stale;
    // The engine has asked whether this goes with something that is deleted first, and the provider could not say.
    let may_be_gone = cx.ledger().deferral(cx.urn()).is_some();
    // A provider may apply a setting, such as default tags, partly in its read.
    let is_doubted = is_stale || may_be_gone || prior.has_other_settings || !deletes.is_empty();
    if !is_doubted && !is_always_read(cx, prior) {
        return Ok(Some(stored.into()));
    }
    let moved = cx.ledger().take_moved(cx.urn());
    if let Some(Moved { found, .. }) = moved.filter(|moved| moved.prior == stored.value && deletes.is_empty()) {
        cx.register_secrets(&found.value);
        return Ok(Some(CurrentObject {
            object: Cow::Owned(found),
            read_error: None,
        }));
    }
    for delete in deletes {
        delete.wait().await;
    }
    match read_prior(cx, prior).await {
        Ok(found) => Ok(found.map(|found| CurrentObject {
            object: Cow::Owned(found),
            read_error: None,
        })),
        // The very value that failed the update may fail the read, and only another update can correct it.
        Err(error) if is_stale && error.is_refusal() => Ok(Some(CurrentObject {
            read_error: Some(error),
            ..stored.into()
        })),
        Err(error) => Err(error),
    }
}

/// Whether the object is read before every use. A provider that moves one may fill in only what a read needs.
pub(crate) fn is_always_read(cx: &Context, prior: &Prior) -> bool {
    prior.moved_from.is_some() || cx.spec().manifest.refresh_first || has_other_working_dir(cx, prior)
}

/// Whether the object was last seen from another folder than the one that the provider runs in now.
pub(crate) fn has_other_working_dir(cx: &Context, prior: &Prior) -> bool {
    prior.notes.working_dir != cx.spec().working_dir
}

/// Reads a stored object. It is `None` if the object is gone.
pub(crate) async fn read_prior(cx: &mut Context, prior: &Prior) -> Result<Option<Object>> {
    let found = read_object(cx, &prior.object).await?;
    if found.is_none() {
        ensure_gone(cx, prior)?;
    }
    Ok(found)
}

/// For an object that the provider does not find. From another folder that proves nothing, since its relative paths
/// now lead elsewhere.
pub(crate) fn ensure_gone(cx: &Context, prior: &Prior) -> Result<()> {
    if !has_other_working_dir(cx, prior) {
        return Ok(());
    }
    let flag = |folder: &Option<String>| match folder {
        Some(folder) => format!("`--working-dir {folder}`"),
        None => "no `--working-dir`".to_owned(),
    };
    let (before, now) = (flag(&prior.notes.working_dir), flag(&cx.spec().working_dir));
    Err(Error::new(format!(
        "this object was last seen when its package had {before}, and the provider does not find it with {now}, so \
         it is left as it is. Move its files to where the provider now runs; or add the package again with {before}, \
         and run `pulumi up`. If the object is gone, take it out of the state with `pulumi state delete`"
    )))
}

pub(crate) async fn read_object(cx: &mut Context, object: &Object) -> Result<Option<Object>> {
    let found = cx.ty.resource.read(object, &mut cx.report.warnings).await?;
    Ok(found.inspect(|found| cx.register_secrets(&found.value)))
}
