//! List: the existing objects of a type, each under the ID that imports it.

use causeway_proto::pulumi::{
    self as wire,
    list_response::{Continuation, Response, Result as Listed},
};
use causeway_shim::Value;
use tonic::Status;

use super::{bridged::Bridged, identity, lock, report::Report};
use crate::{
    convert::{Digits, to_config},
    error::{Error, Result},
    mapping::Shape,
    property::Property,
};

pub(super) async fn list(bridged: &Bridged, request: wire::ListRequest) -> Result<Vec<wire::ListResponse>, Status> {
    let mut report = bridged.report("", Shape::Dynamic);
    let result = page(bridged, request, &mut report).await;
    Ok(report
        .finish(result)
        .await?
        .into_iter()
        .map(|it| wire::ListResponse { response: Some(it) })
        .collect())
}

/// The provider has no pages, so all that it finds is kept for the requests that ask for the rest.
async fn page(bridged: &Bridged, request: wire::ListRequest, report: &mut Report) -> Result<Vec<Response>> {
    let positive = |count: i64| usize::try_from(count).ok().filter(|count| *count > 0);
    let mut rest = if request.continuation_token.is_empty() {
        let query = Property::decode(request.query);
        if query.any(&|property| *property == Property::Unknown) {
            return Ok(vec![Response::Computed(wire::Empty {})]);
        }
        let found = find(bridged, &request.token, &query, positive(request.limit), report).await?;
        found
            .into_iter()
            .map(|(listed, _)| listed)
            .collect::<Vec<_>>()
            .into_iter()
    } else {
        let rest = lock(&bridged.memory).pages.remove(&request.continuation_token);
        rest.ok_or_else(|| Error::new("the continuation token is used up, or is another run's; list from the start"))?
    };
    let size = positive(request.page_size).unwrap_or(usize::MAX);
    let mut page: Vec<_> = rest.by_ref().take(size).map(Response::Result).collect();
    if rest.len() > 0 {
        let mut memory = lock(&bridged.memory);
        memory.pages_made += 1;
        let continuation_token = format!("{}-{}", std::process::id(), memory.pages_made);
        memory.pages.insert(continuation_token.clone(), rest);
        page.push(Response::Continuation(Continuation { continuation_token }));
    }
    Ok(page)
}

/// Each object that a query finds, with its identity.
pub(super) async fn find(
    bridged: &Bridged,
    token: &str,
    query: &Property,
    limit: Option<usize>,
    report: &mut Report,
) -> Result<Vec<(Listed, Value)>> {
    let ty = bridged.resource_type(token)?;
    let name = ty.resource.name();
    let (Some((listing, shape)), Some(identity)) = (bridged.listing(name)?, identity::shape(&ty.resource)) else {
        return Err(Error::new(format!(
            "the provider cannot list objects of the type `{name}`; import each by its ID"
        )));
    };
    report.turn_to(shape.clone());
    report.learn(query);
    let config = to_config(query, &shape, None, &Digits::default())?;
    let found = listing.list(config, limit, &mut report.warnings).await?.into_iter();
    Ok(found
        .map(|found| {
            let name = report.secrets.redact(&found.display_name);
            (
                Listed {
                    id: identity::to_id(&found.identity, &identity),
                    name,
                },
                found.identity,
            )
        })
        .collect())
}
