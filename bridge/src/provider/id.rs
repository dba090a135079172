//! A resource's Pulumi ID. The engine takes one from a create or a read alone, and never encrypts it.

use causeway_shim::{Object, RawState, Value};

use super::operation::{MISSING_ID, Operation};
use crate::{
    error::Fault,
    manifest::{IdPart, id_parts},
    property::Property,
    record,
};

impl Operation {
    /// A new object's Pulumi ID: by the manifest's template, unless that lacks a value or would show a secret.
    pub(super) fn id(&mut self, object: &Object, outputs: &Property) -> Option<String> {
        let spell = |part: IdPart| match part {
            IdPart::Text(text) => Some(text.to_owned()),
            IdPart::Attribute(name) => as_id(object.value.get(name)).filter(|_| !self.is_secret(outputs, name)),
        };
        let chosen: Option<String> = self.template().and_then(|parts| parts.into_iter().map(spell).collect());
        if chosen.is_some() {
            self.tell_of_template();
        }
        chosen.or_else(|| self.own_id(object, outputs))
    }

    fn template(&self) -> Option<Vec<IdPart<'_>>> {
        self.ty.rules.id.as_deref().and_then(id_parts)
    }

    /// The Terraform names of the attributes in the template.
    fn template_names(&self) -> Vec<&str> {
        let name = |part| {
            if let IdPart::Attribute(name) = part {
                Some(name)
            } else {
                None
            }
        };
        self.template().into_iter().flatten().filter_map(name).collect()
    }

    /// The engine makes `additionalSecretOutputs` secret after we have answered, so this is said whether or not a
    /// resource has that option.
    pub(super) fn tell_of_template(&mut self) {
        let fields = self
            .template_names()
            .into_iter()
            .filter_map(|name| self.ty.shape.by_name(name));
        let properties: Vec<_> = fields.map(|field| format!("`{}`", field.property)).collect();
        if !properties.is_empty() && self.report.is_new(("template", self.ty.resource.name())) {
            self.report.inform(format!(
                "the ID of a {} is made of {}, and Pulumi stores it in the clear even if `additionalSecretOutputs` \
                 names that; to keep it out of the ID, make it `secret` in the manifest",
                self.ty.resource.name(),
                properties.join(" and ")
            ));
        }
    }

    /// Warns where a stored ID was made of what has since been made secret.
    pub(super) fn warn_of_secret_in_id(&mut self, id: &str, value: &Value, outputs: &Property) {
        let is_in_id = |name: &str| as_id(value.get(name)).is_some_and(|text| id.contains(&text));
        let shown = self
            .template_names()
            .into_iter()
            .find(|name| self.is_secret(outputs, name) && is_in_id(name));
        if let Some(field) = shown.and_then(|name| self.ty.shape.by_name(name)) {
            self.report.warn(Fault::new(format!(
                "this resource's ID holds its secret output `{}`, and Pulumi never encrypts an ID; make that `secret` \
                 in the manifest, and give the object a new value",
                field.property
            )));
        }
    }

    /// The engine stores and prints the text by which an object is imported or read, as it does an ID.
    pub(super) fn warn_of_secret_import(&mut self, given: &str) {
        if self.report.secrets.redact(given) != given {
            self.report.warn(Fault::new(
                "the ID that names this object holds one of its secrets, and Pulumi stores and prints that ID in the \
                 clear; remove the `import` option once it is imported, and treat the stack's history as holding the \
                 secret",
            ));
        }
    }

    fn is_secret(&self, outputs: &Property, name: &str) -> bool {
        self.ty
            .shape
            .by_name(name)
            .is_some_and(|field| outputs.get(&field.property).is_secret())
    }

    /// The object's `id`, if that can be a Pulumi ID.
    pub(super) fn own_id(&mut self, object: &Object, outputs: &Property) -> Option<String> {
        let id = as_id(object.value.get("id"))?;
        if self.is_secret(outputs, "id") {
            self.report.warn(Fault::new(
                "the provider has put a secret in this object's ID, which Pulumi never encrypts; if that matters, \
                 name the object by a value that is not secret",
            ));
        }
        Some(id)
    }

    /// Whether a package's maker, and not the provider, chose the stored `id`. Dependents have it, so it must stay.
    pub(super) fn is_chosen(&self, id: &str, outputs: &Property) -> bool {
        let is_providers = || match record::load(outputs, Some(id), self.ty.current()).map(|it| it.stored.state) {
            Ok(RawState::Json(state)) => as_id(state.get("id")).is_none_or(|own| own == id),
            _ => true,
        };
        self.bridged.info.is_tailored() && id != MISSING_ID && !record::has_stale_id(outputs) && !is_providers()
    }

    /// Whether the resource that is stored with `id` and `outputs` needs another ID, now that its object is `value`.
    pub(super) fn needs_new_id(&self, id: &str, outputs: &Property, value: &Value) -> bool {
        id != MISSING_ID && as_id(value.get("id")).is_some_and(|own| own != id) && !self.is_chosen(id, outputs)
    }
}

pub(super) fn as_id(value: &Value) -> Option<String> {
    match value.inner() {
        Value::String(id) if !id.is_empty() => Some(id.to_string()),
        Value::Number(id) => Some(id.to_string()),
        _ => None,
    }
}
