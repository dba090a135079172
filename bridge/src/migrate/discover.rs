//! The existing objects of a type that a stack does not have yet, as the file that `pulumi import --file` takes.

use std::collections::HashMap;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use causeway_shim::{Schema, Value};
use serde_json::json;

use super::{
    identifiers::Identifiers,
    stack::{RevealedStack, check_and_configure},
};
use crate::{
    host::Sdk,
    ops::{self, ListRequest, Listed},
    pulumi::{Property, StackResource, StackState, Token},
    session::Session,
    shape::Shape,
    state::{SameObject, compare_identities, record},
    text::suggestion,
};

pub(crate) struct Search<'a> {
    /// The resource type, by its Terraform name or its token.
    pub(crate) wanted: &'a str,
    pub(crate) filters: Vec<Filter<'a>>,
    pub(crate) limit: Option<usize>,
}

/// One input of the provider's query, as the user typed it.
pub(crate) struct Filter<'a> {
    pub(crate) name: &'a str,
    pub(crate) text: &'a str,
}

pub(crate) struct Discovered {
    pub(crate) import_file: String,
    /// How many objects that lists.
    pub(crate) new: usize,
    /// How many more were found, which the stack has.
    pub(crate) managed: usize,
    /// How many of the stack's resources cannot be recognised.
    pub(crate) unidentified: usize,
}

/// Searches with the first of the project's `packages` that has the type.
pub(crate) async fn run(search: &Search<'_>, packages: Vec<Sdk>, stack: &RevealedStack) -> Result<Discovered> {
    let mut known = Vec::new();
    for sdk in likely(packages, search.wanted) {
        let found = Session::with(&sdk.spec, async |session| {
            for (token, name) in &session.package.tokens.resources {
                let shortened = Token::parse(token).map_or_else(|| token.clone(), Token::shortened);
                let spellings = [name.clone(), token.clone(), shortened];
                if spellings.iter().any(|spelling| spelling == search.wanted) {
                    return list_new(session, &sdk, token, search, stack).await.map(Some);
                }
                known.extend(spellings);
            }
            Ok(None)
        });
        if let Some(found) = found.await? {
            return Ok(found);
        }
    }
    let near = suggestion(search.wanted, known.iter().map(String::as_str));
    bail!(
        "no package of the project has the resource type `{}`{near}",
        search.wanted
    )
}

/// The packages that a type's name points to, or else all. Each takes a provider's start to look into.
fn likely(mut packages: Vec<Sdk>, wanted: &str) -> Vec<Sdk> {
    let prefix = wanted.split([':', '_']).next().unwrap_or_default();
    let is_named = |sdk: &Sdk| sdk.spec.name() == prefix || sdk.spec.source.provider_type() == prefix;
    if packages.iter().any(is_named) {
        packages.retain(is_named);
    }
    packages.dedup();
    packages
}

async fn list_new(
    session: &Session,
    sdk: &Sdk,
    token: &str,
    search: &Search<'_>,
    stack: &RevealedStack,
) -> Result<Discovered> {
    let name = sdk.spec.name();
    check_and_configure(session, stack.config.get(name))
        .await
        .with_context(|| format!("the stack's config for {name}"))?;
    let ty = session
        .package
        .resource_type(token)
        .map_err(|error| session.explain(error))?;
    let query = match session
        .package
        .query(ty.name())
        .map_err(|error| session.explain(error))?
    {
        Some(query) => to_query(&search.filters, &query.shape)?,
        // The operation says why this cannot be listed.
        None => Property::Null,
    };
    let managed: Vec<_> = stack
        .state
        .resources()
        .iter()
        .filter(|it| it.token == token && !it.external)
        .collect();
    // Those that the stack has must not use up the limit.
    let limit = search.limit.map(|limit| limit.saturating_add(managed.len()));
    let found = ops::list(
        session,
        ListRequest {
            token: token.to_owned(),
            query,
            limit,
        },
    )
    .await?;

    let schema = ty.resource.identity_schema().cloned().unwrap_or_default();
    let identities = Identities::of(&managed, &schema);
    let (old, mut new): (Vec<_>, Vec<_>) = found
        .into_iter()
        .partition(|listed| identities.contains(&listed.identity));
    new.truncate(search.limit.unwrap_or(usize::MAX));
    Ok(Discovered {
        import_file: import_file(sdk, token, &new, &stack.state),
        new: new.len(),
        managed: old.len(),
        unidentified: managed.len() - identities.len(),
    })
}

/// The identities of a stack's resources of one type.
struct Identities<'a> {
    schema: &'a Schema,
    /// By the values of the required members, which every identity has.
    all: HashMap<Vec<Value>, Vec<Value>>,
}

impl<'a> Identities<'a> {
    fn of(resources: &[&StackResource], schema: &'a Schema) -> Identities<'a> {
        let mut identities = Identities {
            schema,
            all: HashMap::new(),
        };
        let stored = resources
            .iter()
            .filter_map(|resource| record::identity(&resource.outputs.read()));
        for identity in stored.filter(|identity| identity.version == schema.version) {
            identities
                .all
                .entry(identities.key(&identity.value))
                .or_default()
                .push(identity.value);
        }
        identities
    }

    fn key(&self, identity: &Value) -> Vec<Value> {
        let required = self
            .schema
            .block
            .members
            .iter()
            .filter(|(_, member)| member.usage.required);
        required.map(|(name, _)| identity.get(name).clone()).collect()
    }

    /// In doubt it does, since an object that is imported twice is destroyed by whichever resource lets go first.
    fn contains(&self, identity: &Value) -> bool {
        let mut alike = self.all.get(&self.key(identity)).into_iter().flatten();
        alike.any(|known| compare_identities(known, identity) != SameObject::No)
    }

    fn len(&self) -> usize {
        self.all.values().map(Vec::len).sum()
    }
}

/// A filter's name may have either spelling. Its text is converted later, as config is, unless it must be JSON.
fn to_query(filters: &[Filter], shape: &Shape) -> Result<Property> {
    let mut query = Property::empty_object();
    for &Filter { name, text } in filters {
        let field = shape.by_property(name).or(shape.by_name(name)).ok_or_else(|| {
            let known: Vec<_> = shape.fields().iter().map(|field| field.property.as_str()).collect();
            let known = if known.is_empty() {
                "none".to_owned()
            } else {
                known.join(", ")
            };
            anyhow!(
                "--filter {name}: {}\nThe query's inputs: {known}",
                shape.no_such_property(name)
            )
        })?;
        let is_new = query.get(&field.property).is_null();
        ensure!(
            is_new,
            "--filter {name}: it is given twice; write several values as one JSON list"
        );
        let value = match (&field.shape, serde_json::from_str::<serde_json::Value>(text)) {
            (Shape::String | Shape::Number | Shape::Bool, _) | (Shape::Dynamic, Err(_)) => text.into(),
            (_, Ok(json)) => json.into(),
            (_, Err(_)) => bail!("--filter {name}: this takes a list or an object; write it as JSON"),
        };
        query.set(&field.property, value);
    }
    Ok(query)
}

/// Lists what was `found`, under names that the stack's other resources do not have.
fn import_file(sdk: &Sdk, token: &str, found: &[Listed], state: &StackState) -> String {
    let mut names = Identifiers::default();
    for resource in state.resources() {
        names.reserve(resource.urn.name());
    }
    let kind = token.rsplit(':').next().unwrap_or(token).to_lowercase();
    let resource = |listed: &Listed| {
        let has_words = listed.name.contains(|letter: char| letter.is_ascii_alphanumeric());
        json!({
            "type": token,
            "name": names.like(if has_words { &listed.name } else { &kind }),
            "id": listed.id,
            // With these, the import needs no program that uses the package.
            "version": sdk.version,
            "parameterization": {"pluginName": sdk.plugin.name, "pluginVersion": sdk.plugin.version, "value": sdk.parameter},
        })
    };
    format!(
        "{:#}\n",
        json!({"resources": found.iter().map(resource).collect::<Vec<_>>()})
    )
}
