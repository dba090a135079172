//! One object of a state file as a resource.

use std::sync::Arc;

use causeway_shim::{Object, Step, Value, statefile::Instance};

use super::{
    claims::Claims,
    converted::ImportedResource,
    stored_secrets::StoredSecrets,
    written::{Written, written},
};
use crate::{
    error::{Error, Failure, Result, about_resource},
    migrate::{
        configuration::{ConfiguredResource, MISMATCH},
        program::spell_ignored,
    },
    pulumi::{Property, PropertyPath, Urn, can_spell},
    secrets::{mark_sensitive, sensitive},
    session::Session,
    shape::Shape,
    state::{MISSING_ID, Notes, Status},
    steps::{Context, Difference, Draft, id, settle, stored_outputs, write_only::WITHHELD},
    text::suggestion,
    values::{to_inputs, to_outputs},
};

/// An object, with all that is known of how it was configured.
pub(crate) struct Subject {
    pub(crate) instance: Instance,
    pub(crate) configured: Option<ConfiguredResource>,
    pub(crate) claims: Claims,
}

struct Inputs {
    values: Property,
    difference: Option<Difference>,
}

/// Has the provider upgrade an object, and finds the inputs with which it plans no change.
pub(crate) async fn convert_object(
    session: &Arc<Session>,
    urn: Urn,
    provider: usize,
    subject: Subject,
) -> Result<ImportedResource, Failure> {
    let mut cx = Context::new(session, &urn)?;
    let result = run(&mut cx, provider, subject).await;
    let resource = cx.report.finish(result).await?;
    let own_name = about_resource(urn.name(), "");
    let notes = session.reporter.take_notes(&urn).into_iter();
    let warnings = notes
        .map(|note| note.strip_prefix(&own_name).unwrap_or(&note).to_owned())
        .collect();
    Ok(ImportedResource { warnings, ..resource })
}

async fn run(cx: &mut Context, provider: usize, subject: Subject) -> Result<ImportedResource> {
    let Subject {
        instance,
        configured,
        claims,
    } = subject;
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
    let ignore_changes = ignored_properties(configured.as_ref(), &ty.shape);
    let Inputs {
        values: mut inputs,
        difference,
    } = if instance.is_deposed {
        Inputs {
            values: Property::empty_object(),
            difference: None,
        }
    } else {
        find_inputs(cx, &object, configured.as_ref(), &claims, &ignore_changes).await?
    };
    mark(&mut inputs);
    mark_sensitive(&mut inputs, &ty.shape);
    cx.report.secrets.mark_copies(&mut inputs, &ty.shape, &Property::Null);
    withhold_unknowns(&mut inputs);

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
            create_before_destroy: instance.create_before_destroy,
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
        shape: ty.shape.clone(),
        ignore_changes,
        triggers: Property::Null,
        difference,
        warnings: Vec::new(),
    })
}

async fn find_inputs(
    cx: &Context,
    object: &Object,
    configured: Option<&ConfiguredResource>,
    claims: &Claims,
    ignore_changes: &[PropertyPath],
) -> Result<Inputs> {
    let shape = &cx.ty.shape;
    let Written { mut draft, disputed } = match configured {
        Some(configured) => {
            check_names(cx, configured)?;
            let ignore_changes = ignore_changes.iter().map(spell_ignored).collect();
            written(&object.value, shape, &configured.arguments.trace, ignore_changes)
        }
        None => Written {
            draft: Draft::of_state(&object.value, shape),
            disputed: Default::default(),
        },
    };
    if let Value::Object(config) = &mut draft.config {
        for field in draft.doubtful.iter().filter_map(|name| shape.by_name(name)) {
            if claims.cover(field, object.value.get(&field.name)) {
                config.remove(&field.name);
            }
        }
    }
    let settled = settle(cx, object, draft).await;
    if let Some((name, configured)) = settled
        .repaired
        .iter()
        .find(|name| disputed.contains(*name))
        .zip(configured)
    {
        let place = configured.arguments.place_of(name);
        return Err(Error::new(format!(
            "{place}: a plan would change `{name}`, so {MISMATCH}"
        )));
    }
    Ok(Inputs {
        values: to_inputs(&settled.config, shape),
        difference: settled.difference,
    })
}

fn check_names(cx: &Context, configured: &ConfiguredResource) -> Result<()> {
    let members = &cx.ty.resource.schema().block.members;
    let Some(name) = configured.arguments.names().find(|name| !members.contains_key(*name)) else {
        return Ok(());
    };
    let (place, near) = (
        configured.arguments.place_of(name),
        suggestion(name, members.keys().map(String::as_str)),
    );
    Err(Error::new(format!(
        "{place}: this release of the provider has no argument `{name}`{near}"
    ))
    .with_hint("use the release that the configuration is written for, as with --provider, or give --no-config"))
}

pub(crate) fn ignored_properties(configured: Option<&ConfiguredResource>, shape: &Shape) -> Vec<PropertyPath> {
    let paths = configured.iter().flat_map(|configured| &configured.ignore_changes);
    paths.filter_map(|path| ignored_property(path, shape)).collect()
}

/// A path of `ignore_changes` as one of `ignoreChanges`, as far as the engine can read it.
fn ignored_property(path: &[Step], shape: &Shape) -> Option<PropertyPath> {
    let Some(Step::Key(name)) = path.first() else {
        return Some(PropertyPath::root("*"));
    };
    shape
        .by_name(name)
        .filter(|field| field.is_input() && !field.usage.write_only)?;
    let readable = path
        .iter()
        .take_while(|step| !matches!(step, Step::Key(key) if !can_spell(key)));
    Some(shape.property_path(&readable.cloned().collect::<Vec<_>>()))
}

/// Only a write-only input is unknown, and the stack stores this in its place.
fn withhold_unknowns(input: &mut Property) {
    match input {
        _ if *input.revealed() == Property::Unknown => *input = WITHHELD.into(),
        Property::Secret(held) => withhold_unknowns(held),
        Property::Array(items) => items.iter_mut().for_each(withhold_unknowns),
        Property::Object(members) => members.values_mut().for_each(withhold_unknowns),
        _ => {}
    }
}
