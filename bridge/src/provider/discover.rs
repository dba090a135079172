//! List, for the `causeway` command: with a query from its flags, and without what a stack has already.

use std::collections::HashMap;

use causeway_proto::pulumi::list_response::Result as Listed;
use causeway_shim::Value;

use super::{
    direct::{Direct, failure},
    list,
    report::Report,
};
use crate::{
    convert::members,
    error::{Error, Result},
    mapping::Shape,
    moving::deployment::Resource,
    property::Property,
    record,
};

pub(crate) struct Discovered {
    pub(crate) new: Vec<Listed>,
    /// How many more were found, which the stack has.
    pub(crate) managed: usize,
    /// How many of the stack's resources cannot be recognised.
    pub(crate) unidentified: usize,
}

impl Direct {
    /// Lists the objects of a type, other than those of the `managed` resources.
    pub(crate) async fn discover(
        &self,
        token: &str,
        filters: &[(&str, &str)],
        limit: Option<usize>,
        managed: &[Resource<'_>],
    ) -> anyhow::Result<Discovered> {
        let mut report = self.bridged.report("", Shape::Dynamic);
        let result = self.list_new(token, filters, limit, managed, &mut report).await;
        report.finish(result).await.map_err(failure)
    }

    async fn list_new(
        &self,
        token: &str,
        filters: &[(&str, &str)],
        limit: Option<usize>,
        managed: &[Resource<'_>],
        report: &mut Report,
    ) -> Result<Discovered> {
        let ty = self.bridged.resource_type(token)?;
        let query = self
            .bridged
            .listing(ty.resource.name())?
            .map(|(_, shape)| query(filters, &shape))
            .transpose()?;
        // Those that the stack has must not use up the limit.
        let most = limit.map(|limit| limit.saturating_add(managed.len()));
        let found = list::find(&self.bridged, token, &query.unwrap_or_default(), most, report).await?;
        let schema = ty.resource.identity_schema().cloned().unwrap_or_default();
        let identity = |resource: &Resource| {
            let stored = record::load(&resource.properties("outputs"), None, ty.current())
                .ok()?
                .stored
                .identity;
            Some(stored.filter(|stored| stored.version == schema.version)?.value)
        };
        let required = |identity: &Value| -> Vec<Value> {
            let members = schema.block.members.iter().filter(|(_, member)| member.usage.required);
            members.map(|(name, _)| identity.get(name).clone()).collect()
        };
        let mut known = HashMap::<_, Vec<_>>::new();
        managed
            .iter()
            .filter_map(identity)
            .for_each(|it| known.entry(required(&it)).or_default().push(it));
        // A query and a read may each leave out an optional attribute that the other gives.
        let agree =
            |a: &Value, b: &Value| members(a).all(|(name, a)| a.is_null() || [a, &Value::Null].contains(&b.get(name)));
        let is_known = |it: &Value| {
            known
                .get(&required(it))
                .is_some_and(|all| all.iter().any(|known| agree(known, it)))
        };
        let (old, new): (Vec<_>, Vec<_>) = found.into_iter().partition(|(_, identity)| is_known(identity));
        Ok(Discovered {
            new: new
                .into_iter()
                .map(|(listed, _)| listed)
                .take(limit.unwrap_or(usize::MAX))
                .collect(),
            managed: old.len(),
            unidentified: managed.len() - known.values().map(Vec::len).sum::<usize>(),
        })
    }
}

/// A filter's name may have either spelling. Its text is converted later, as config is, unless it must be JSON.
fn query(filters: &[(&str, &str)], shape: &Shape) -> Result<Property> {
    let mut query = Property::Object(Default::default());
    for &(name, text) in filters {
        let wrong = |reason: &str| Error::new(format!("--filter {name}: {reason}"));
        let field = shape.by_property(name).or(shape.by_name(name));
        let field = field.ok_or_else(|| {
            let known: Vec<_> = shape.fields().iter().map(|field| field.property.as_str()).collect();
            let known = if known.is_empty() {
                "none".to_owned()
            } else {
                known.join(", ")
            };
            wrong(&format!(
                "{}\nThe query's inputs: {known}",
                shape.no_such_property(name)
            ))
        })?;
        if !query.get(&field.property).is_null() {
            return Err(wrong("it is given twice; write several values as one JSON list"));
        }
        let value = match (&field.shape, serde_json::from_str::<serde_json::Value>(text)) {
            (Shape::String | Shape::Number | Shape::Bool, _) | (Shape::Dynamic, Err(_)) => text.into(),
            (_, Ok(json)) => json.into(),
            (_, Err(_)) => return Err(wrong("this takes a list or an object; write it as JSON")),
        };
        query.set(&field.property, value);
    }
    Ok(query)
}
