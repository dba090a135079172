//! An identity where Pulumi expects an ID: as a JSON object.

use causeway_shim::{Object, Resource, Value, json};

use super::context::Context;
use crate::{
    error::{Error, Fault, Result},
    model::mapping,
    shape::{Field, Shape},
    text::suggestion,
    values::members,
};

/// Finds an object by what the user gave: an ID, or an identity.
pub(crate) async fn import(cx: &mut Context, id: &str) -> Result<Option<Object>> {
    let (resource, warnings) = (&cx.ty.resource, &mut cx.report.warnings);
    if !id.trim_start().starts_with('{') {
        return Ok(resource.import(id, warnings).await?);
    }
    match from_id(id, resource) {
        Ok(identity) => Ok(resource.import_identity(identity, warnings).await?),
        Err(Misfit::Wrong(reason)) => Err(Error::new(reason)),
        // Some providers' own IDs are JSON.
        Err(Misfit::Foreign(reason)) => match resource.import(id, warnings).await {
            Ok(None) => Err(Error::new(reason)),
            Err(error @ causeway_shim::Error::Diagnostics(_)) => {
                let refusal = cx.report.one_line(error);
                Err(Error::new(format!(
                    "{reason}\nTaken as an ID, it is refused too: {refusal}"
                )))
            }
            Err(error) => Err(error.into()),
            Ok(Some(found)) => {
                cx.report.warn(Fault::new(format!(
                    "{reason}\nThe provider has taken this text as an ID instead"
                )));
                Ok(Some(found))
            }
        },
    }
}

/// Why a text is not an identity.
enum Misfit {
    /// It has only the keys of one.
    Wrong(String),
    /// It may be something else.
    Foreign(String),
}

pub(crate) fn shape(resource: &Resource) -> Option<Shape> {
    resource
        .identity_schema()
        .map(|schema| mapping::of_plain_block(&schema.block))
}

/// The ID that imports the object with this identity.
pub(crate) fn to_id(identity: &Value, shape: &Shape) -> String {
    let given = shape
        .fields()
        .iter()
        .map(|field| (&field.property, identity.get(&field.name).clone()));
    json::encode(&given.filter(|(_, value)| !value.is_null()).collect()).unwrap_or_default()
}

/// The provider's documentation has the keys in Terraform's spelling, so that will do too.
fn from_id(id: &str, resource: &Resource) -> Result<Value, Misfit> {
    let name = resource.name();
    let (Some(schema), Some(shape)) = (resource.identity_schema(), shape(resource)) else {
        return Err(Misfit::Foreign(format!(
            "the provider gives `{name}` no identity; import the object by its ID"
        )));
    };
    let describe = |it: &Field| {
        format!(
            "`{}`{}",
            it.property,
            if it.usage.required { "" } else { " (optional)" }
        )
    };
    let keys = shape.fields().iter().map(describe).collect::<Vec<_>>().join(", ");
    let explain = |fault: String| format!("{fault}\nAn identity of `{name}` is a JSON object with {keys}");
    let given =
        json::parse(id).map_err(|error| Misfit::Foreign(explain(format!("the identity is not JSON: {error}"))))?;
    let field = |key| shape.by_property(key).or(shape.by_name(key));
    let is_foreign = members(&given).any(|(key, _)| field(key).is_none());
    let misfit = |fault| {
        if is_foreign {
            Misfit::Foreign(explain(fault))
        } else {
            Misfit::Wrong(explain(fault))
        }
    };
    let mut identity = std::collections::BTreeMap::new();
    for (key, value) in members(&given) {
        let near = || suggestion(key, shape.fields().iter().map(|field| field.property.as_str()));
        let field = field(key).ok_or_else(|| misfit(format!("the identity has no `{key}`{}", near())))?;
        if identity.insert(field.name.clone(), value.clone()).is_some() {
            return Err(misfit(format!("`{}` is given twice", field.property)));
        }
    }
    let identity = schema.block.coerce(Value::Object(identity)).map_err(|faults| {
        let each = faults
            .iter()
            .map(|fault| format!("{}: {}", shape.property_path(&fault.path), fault.reason));
        misfit(format!("in the identity, {}", each.collect::<Vec<_>>().join("; ")))
    })?;
    match shape
        .fields()
        .iter()
        .find(|field| field.usage.required && identity.get(&field.name).is_null())
    {
        Some(field) => Err(misfit(format!("the identity lacks `{}`", field.property))),
        None => Ok(identity),
    }
}
