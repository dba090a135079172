//! Generated names: for an object whose program gives none, and for as long as that object lives.

use causeway_shim::{Diagnostic, RawState, Step, Value};
use sha2::{Digest as _, Sha256};
use uuid::Uuid;

use crate::{
    error::{Error, Result},
    go_bridge::camel_case,
    pulumi::Property,
    session::ResourceType,
    shape::{Field, Shape},
    spec::AutoName,
    state::record,
};

/// What the stack's config says of generated names.
#[derive(Clone, Default)]
pub(crate) enum Autonaming {
    /// It says nothing, so the package's own rule holds.
    #[default]
    Default,
    /// This name, if it is short enough.
    Propose(String),
    Enforce(String),
    Disable,
}

/// A name for a new object, or null if the stack has turned that off. The error is the reason that it has none.
pub(crate) fn generate(
    logical: &str,
    seed: &[u8],
    autonaming: &Autonaming,
    form: &AutoName,
) -> Result<Property, String> {
    let name = match autonaming {
        Autonaming::Disable => return Ok(Property::Null),
        Autonaming::Enforce(name) => return Ok(name.as_str().into()),
        Autonaming::Propose(name) => name.clone(),
        Autonaming::Default => {
            let hash = if seed.is_empty() {
                Sha256::digest(Uuid::new_v4())
            } else {
                Sha256::digest(seed)
            };
            let mut digits = hex::encode(hash);
            digits.truncate(form.digits.unwrap_or(7));
            let name = [logical, form.separator.as_deref().unwrap_or("-"), &digits].concat();
            if form.lowercase == Some(true) {
                name.to_lowercase()
            } else {
                name
            }
        }
    };
    let most = form.max_length.unwrap_or(255);
    if name.len() > most {
        return Err(format!(
            "the generated name is longer than {most} bytes; set one, or shorten the resource's name"
        ));
    }
    Ok(name.as_str().into())
}

/// The old input that named the object, or null. A manifest may since have renamed its property.
pub(crate) fn old_name<'a>(ty: &ResourceType, field: &Field, inputs: &'a Property, outputs: &Property) -> &'a Property {
    if !inputs.has_members() {
        return &Property::Null;
    }
    // With no record, as from an engine that sends no outputs here, the likeliest earlier name is the usual one.
    let usual = || Some(camel_case(&field.name)).filter(|key| ty.shape.by_property(key).is_none());
    let earlier = record::property_of(outputs, &field.name).or_else(usual);
    let by_key = earlier
        .iter()
        .chain([&field.property])
        .map(|key| inputs.get(key))
        .find(|input| !input.is_null());
    // A refresh may have put the outputs ahead of the inputs, and then only the value tells.
    let by_value = || {
        let RawState::Json(state) = record::load(outputs, None, ty.for_record()).ok()?.stored.state else {
            return None;
        };
        let Value::String(name) = state.get(&field.name) else {
            return None;
        };
        let mut unknown = inputs.members().filter(|(key, _)| ty.shape.by_property(key).is_none());
        unknown
            .find(|(_, input)| input.as_str() == Some(name))
            .map(|(_, input)| input)
    };
    by_key.or_else(by_value).unwrap_or(&Property::Null)
}

/// Says that we chose the name in `inputs`, if the provider's `error` is at that property or quotes it.
pub(crate) fn with_hint(error: Error, inputs: &Property, shape: &Shape) -> Error {
    let Some(field) = shape.auto_named() else { return error };
    let name = inputs.get(&field.property).as_str().unwrap_or_default();
    let is_about_name = |diagnostic: &Diagnostic| {
        diagnostic.path[..] == [Step::Attribute(field.name.clone())] || diagnostic.to_string().contains(name)
    };
    if !error.diagnostics().iter().any(is_about_name) {
        return error;
    }
    error.with_hint(format!(
        "Causeway generated this name, since `{}` is not set; set it to choose another",
        field.property
    ))
}
