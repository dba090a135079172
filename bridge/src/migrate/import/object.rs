//! One object of a state file as a resource.

use std::sync::Arc;

use causeway_shim::statefile::Instance;

use super::{converted::ImportedResource, stored_secrets::StoredSecrets};
use crate::{
    error::{Failure, Result},
    pulumi::{Property, Urn},
    secrets::{mark_sensitive, sensitive},
    session::Session,
    shape::Shape,
    state::{MISSING_ID, Notes, Status},
    steps::{Context, derive_inputs, id, stored_outputs},
    values::to_outputs,
};

/// Has the provider upgrade an object, and finds the inputs with which it plans no change.
pub(crate) async fn convert_object(
    session: &Arc<Session>,
    urn: Urn,
    provider: usize,
    instance: Instance,
) -> Result<ImportedResource, Failure> {
    let mut cx = Context::new(session, &urn)?;
    let result = run(&mut cx, provider, instance).await;
    cx.report.finish(result).await
}

async fn run(cx: &mut Context, provider: usize, instance: Instance) -> Result<ImportedResource> {
    let ty = cx.ty.clone();
    // The upgrade may quote a sensitive value, or move it to where no path leads.
    let found = StoredSecrets::of(&instance, &ty.shape);
    cx.report
        .secrets
        .register(&Property::Array(found.sensitive).secret(), &Shape::Dynamic);
    if instance.stored.version < ty.for_record().version {
        cx.report
            .secrets
            .suspect(&Property::Array(found.unplaced), &Shape::Dynamic);
    }
    let object = ty.resource.upgrade(instance.stored, &mut cx.report.warnings).await?;

    let mark = |property: &mut Property| {
        // A path to the object itself would hide the record as well.
        for path in instance.sensitive.iter().filter(|path| !path.is_empty()) {
            sensitive::mark(property, &ty.shape, path);
        }
    };
    let mut marked = to_outputs(&object.value, &ty.shape);
    mark(&mut marked);
    cx.report.register(&marked);
    let mut inputs = if instance.is_deposed {
        Property::empty_object()
    } else {
        derive_inputs(cx, &object).await
    };
    mark(&mut inputs);
    mark_sensitive(&mut inputs, &ty.shape);
    cx.report.secrets.mark_copies(&mut inputs, &ty.shape, &Property::Null);

    let status = if instance.is_tainted {
        Status::Tainted
    } else {
        Status::Healthy
    };
    let outputs = stored_outputs(
        cx,
        &object,
        &Notes {
            status,
            ..Notes::default()
        },
        &inputs,
        &marked,
    );
    let id = id::of_new(cx, &object.value, &outputs).unwrap_or_else(|| MISSING_ID.to_owned());
    Ok(ImportedResource {
        urn: cx.urn().clone(),
        id,
        inputs,
        outputs,
        provider,
    })
}
