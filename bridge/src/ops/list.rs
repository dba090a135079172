//! List: the existing objects of a type, each under the ID that imports it.

use causeway_shim::Value;

use crate::{
    error::{Error, Failure, Result},
    pulumi::{Property, Urn},
    session::{Report, RunningPackage, Session},
    shape::Shape,
    steps::identity,
    values::{Digits, to_config},
};

pub(crate) struct ListRequest {
    pub(crate) token: String,
    pub(crate) query: Property,
    pub(crate) limit: Option<usize>,
}

pub(crate) struct Listed {
    pub(crate) id: String,
    /// What the provider calls it.
    pub(crate) name: String,
    pub(crate) identity: Value,
}

pub(crate) async fn list(session: &Session, request: ListRequest) -> Result<Vec<Listed>, Failure> {
    let mut report = session.report(&Urn::default(), Shape::Dynamic);
    let result = run(&session.package, request, &mut report).await;
    report.finish(result).await
}

async fn run(package: &RunningPackage, request: ListRequest, report: &mut Report) -> Result<Vec<Listed>> {
    let ty = package.resource_type(&request.token)?;
    let name = ty.name();
    let (Some(query), Some(identity_shape)) = (package.query(name)?, identity::shape(&ty.resource)) else {
        return Err(Error::new(format!(
            "the provider cannot list objects of the type `{name}`; import each by its ID"
        )));
    };
    report.shape = query.shape.clone();
    report.register(&request.query);
    let config = to_config(&request.query, &query.shape, None, &Digits::default())?;
    let all = query.listing.list(config, request.limit, &mut report.warnings).await?;
    let listed = all.into_iter().map(|found| Listed {
        id: identity::to_id(&found.identity, &identity_shape),
        name: report.secrets.redact(&found.display_name),
        identity: found.identity,
    });
    Ok(listed.collect())
}
