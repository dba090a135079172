//! List, for the `causeway` command: with a query from its flags, and without what a stack has already.

use std::collections::HashSet;

use causeway_proto::pulumi::list_response::Result as Listed;

use super::{
    direct::{Direct, failure},
    identity, list,
    report::Report,
};
use crate::{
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
        let query = self.bridged.listing(ty.resource.name())?.map(|(_, shape)| query(filters, &shape)).transpose()?;
        let mut new = list::find(&self.bridged, token, &query.unwrap_or_default(), limit, report).await?;
        let (shape, version) = (identity::shape(&ty.resource), ty.resource.identity_schema().map(|it| it.version));
        let id = |resource: &Resource| {
            let stored = record::load(&resource.properties("outputs"), None, ty.current()).ok()?.stored.identity;
            Some(identity::to_id(&stored.filter(|it| Some(it.version) == version)?.value, shape.as_ref()?))
        };
        let ids: Vec<_> = managed.iter().filter_map(id).collect();
        let (unidentified, ids, count) = (managed.len() - ids.len(), HashSet::<_>::from_iter(ids), new.len());
        new.retain(|listed| !ids.contains(&listed.id));
        Ok(Discovered { managed: count - new.len(), new, unidentified })
    }
}

/// A filter's name may have either spelling. Its text is converted later, as config is, unless it must be JSON.
fn query(filters: &[(&str, &str)], shape: &Shape) -> Result<Property> {
    let mut query = Property::Object(Default::default());
    for &(name, text) in filters {
        let wrong = |reason: &str| Error::new(format!("--filter {name}: {reason}"));
        let field = shape.by_property(name).or(shape.by_name(name));
        let field = field.ok_or_else(|| wrong(&shape.no_such_property(name)))?;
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
