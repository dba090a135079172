//! A resource's Pulumi ID. The engine takes one from a create or a read alone, and never encrypts it.

use causeway_shim::{RawState, Value};

use super::context::Context;
use crate::{
    error::Fault,
    pulumi::Property,
    session::ResourceType,
    shape::Field,
    spec::{IdPart, id_parts},
    state::{MISSING_ID, Notes, record},
    values::scalar_text,
};

/// The ID that the engine has stored, unless that is ours for an object with none.
pub(crate) fn stored(id: &str) -> Option<&str> {
    (id != MISSING_ID).then_some(id)
}

/// A new object's Pulumi ID: by the manifest's template, unless that lacks a value or would show a secret.
pub(crate) fn of_new(cx: &mut Context, object: &Value, outputs: &Property) -> Option<String> {
    let spell = |part: IdPart| match part {
        IdPart::Text(text) => Some(text.to_owned()),
        IdPart::Attribute(name) => scalar_text(object.get(name)).filter(|_| !is_secret(&cx.ty, outputs, name)),
    };
    let chosen: Option<String> = template(&cx.ty).and_then(|parts| parts.into_iter().map(spell).collect());
    if chosen.is_some() {
        tell_of_template(cx);
    }
    chosen.or_else(|| own(cx, object, outputs))
}

/// The object's `id`, if that can be a Pulumi ID.
pub(crate) fn own(cx: &mut Context, object: &Value, outputs: &Property) -> Option<String> {
    let id = scalar_text(object.get("id"))?;
    warn_if_secret(cx, outputs);
    Some(id)
}

pub(crate) fn warn_if_secret(cx: &mut Context, outputs: &Property) {
    if is_secret(&cx.ty, outputs, "id") {
        cx.report.warn(Fault::new(
            "the provider has put a secret in this object's ID, which Pulumi never encrypts; if that matters, name the \
             object by a value that is not secret",
        ));
    }
}

/// Whether a package's maker, and not the provider, chose the stored `id`. Dependents have it, so it must stay.
pub(crate) fn is_chosen(cx: &Context, id: &str, outputs: &Property) -> bool {
    let is_providers = || match record::load(outputs, Some(id), cx.ty.for_record()).map(|it| it.stored.state) {
        Ok(RawState::Json(state)) => scalar_text(state.get("id")).is_none_or(|own| own == id),
        _ => true,
    };
    cx.spec().is_customized() && id != MISSING_ID && !Notes::of(outputs).has_stale_id && !is_providers()
}

/// Whether the resource that is stored with `id` and `outputs` needs another ID, now that it has `object`.
pub(crate) fn needs_new(cx: &Context, id: &str, outputs: &Property, object: &Value) -> bool {
    id != MISSING_ID && scalar_text(object.get("id")).is_some_and(|own| own != id) && !is_chosen(cx, id, outputs)
}

/// The engine makes `additionalSecretOutputs` secret after we have answered, so this is said whether or not a resource
/// has that option.
pub(crate) fn tell_of_template(cx: &mut Context) {
    let properties: Vec<_> = template_fields(&cx.ty)
        .iter()
        .map(|field| format!("`{}`", field.property))
        .collect();
    if !properties.is_empty() && cx.report.is_new(("template", cx.ty.name())) {
        cx.report.inform(format!(
            "the ID of a {} is made of {}, and Pulumi stores it in the clear even if `additionalSecretOutputs` names \
             that; to keep it out of the ID, make it `secret` in the manifest",
            cx.ty.name(),
            properties.join(" and ")
        ));
    }
}

/// Warns where a stored ID was made of what has since been made secret.
pub(crate) fn warn_of_secret_part(cx: &mut Context, id: &str, object: &Value, outputs: &Property) {
    let is_in_id = |field: &Field| scalar_text(object.get(&field.name)).is_some_and(|text| id.contains(&text));
    let mut fields = template_fields(&cx.ty).into_iter();
    if let Some(field) = fields.find(|field| outputs.get(&field.property).is_secret() && is_in_id(field)) {
        cx.report.warn(Fault::new(format!(
            "this resource's ID holds its secret output `{}`, and Pulumi never encrypts an ID; make that `secret` in \
             the manifest, and give the object a new value",
            field.property
        )));
    }
}

/// The engine stores and prints the text by which an object is imported or read, as it does an ID.
pub(crate) fn warn_of_secret_import(cx: &mut Context, given: &str) {
    if cx.report.secrets.redacted(given).has_hidden {
        cx.report.warn(Fault::new(
            "the ID that names this object holds one of its secrets, and Pulumi stores and prints that ID in the \
             clear; remove the `import` option once it is imported, and treat the stack's history as holding the secret",
        ));
    }
}

fn template(ty: &ResourceType) -> Option<Vec<IdPart<'_>>> {
    ty.rules.id.as_deref().and_then(id_parts)
}

fn template_fields(ty: &ResourceType) -> Vec<&Field> {
    let field = |part| {
        if let IdPart::Attribute(name) = part {
            ty.shape.by_name(name)
        } else {
            None
        }
    };
    template(ty).into_iter().flatten().filter_map(field).collect()
}

fn is_secret(ty: &ResourceType, outputs: &Property, name: &str) -> bool {
    ty.shape
        .by_name(name)
        .is_some_and(|field| outputs.get(&field.property).is_secret())
}
