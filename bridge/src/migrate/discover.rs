//! The existing objects of a type that a stack does not have yet, as the file that `pulumi import --file` takes.

use std::collections::HashMap;

use anyhow::Result;
use causeway_shim::{Schema, Value};
use serde_json::json;

use super::{
    identifiers::Identifiers,
    stack::RevealedStack,
    typed::{TypedInput, read_inputs, with_type},
};
use crate::{
    host::Sdk,
    ops::{self, ListRequest, Listed},
    pulumi::{Property, StackResource, StackState},
    session::Session,
    spec::Category,
    state::{SameObject, compare_identities, record},
};

pub(crate) struct Search<'a> {
    /// The resource type, by its Terraform name or its token.
    pub(crate) wanted: &'a str,
    pub(crate) filters: Vec<TypedInput<'a>>,
    pub(crate) limit: Option<usize>,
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
    let list = async |session: &Session, sdk: &Sdk, token: &str| list_new(session, sdk, token, search, stack).await;
    with_type(Category::Resource, search.wanted, packages, stack, list).await
}

async fn list_new(
    session: &Session,
    sdk: &Sdk,
    token: &str,
    search: &Search<'_>,
    stack: &RevealedStack,
) -> Result<Discovered> {
    let ty = session
        .package
        .resource_type(token)
        .map_err(|error| session.explain(error))?;
    let query = match session
        .package
        .query(ty.name())
        .map_err(|error| session.explain(error))?
    {
        Some(query) => read_inputs(&search.filters, &query.shape, "--filter ")?,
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
