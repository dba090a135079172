//! Which resource a request is about, and where its messages go.

use std::sync::Arc;

use causeway_shim::Value;
use parking_lot::MutexGuard;

use crate::{
    error::{Failure, FailureKind, Result},
    pulumi::{Property, Urn},
    session::{DeployedAssets, Ledger, Lent, Report, ResourceType, Session},
    spec::PackageSpec,
    values::to_outputs,
};

/// Only the report changes in the course of a request. Steps pass all else as arguments and results.
pub(crate) struct Context {
    pub(crate) session: Arc<Session>,
    pub(crate) ty: Arc<ResourceType>,
    pub(crate) report: Report,
}

impl Context {
    pub(crate) fn new(session: &Arc<Session>, urn: &Urn) -> Result<Context, Failure> {
        let ty = session.package.resource_type(urn.token());
        let ty = ty.map_err(|error| Failure {
            kind: FailureKind::UnknownType,
            ..session.explain(error)
        })?;
        Ok(Context {
            report: session.report(urn, ty.shape.clone()),
            session: session.clone(),
            ty,
        })
    }

    /// For a resource with stored `outputs`, which name its type even if the package no longer has its token.
    pub(crate) fn of_stored(session: &Arc<Session>, urn: &Urn, outputs: &Property) -> Result<Context, Failure> {
        session.package.note_stored(urn.token(), outputs);
        Context::new(session, urn)
    }

    pub(crate) fn urn(&self) -> &Urn {
        &self.report.urn
    }

    pub(crate) fn spec(&self) -> &PackageSpec {
        &self.session.package.spec
    }

    pub(crate) fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.session.ledger.lock()
    }

    /// Notes the sensitive parts of a value that the provider gave.
    pub(crate) fn register_secrets(&mut self, value: &Value) {
        let with_secrets = self.ty.shape.fields().iter().filter(|field| field.has_secret());
        let outputs = with_secrets.map(|field| (&field.property, to_outputs(value.get(&field.name), &field.shape)));
        self.report.register(&outputs.collect());
    }

    /// Makes a file for each asset among `inputs`. The files go when the result is dropped.
    pub(crate) async fn lend_assets(&mut self, inputs: &Property, deployed: &DeployedAssets) -> Result<Vec<Arc<Lent>>> {
        self.session
            .assets
            .lend(inputs, &self.ty.shape, deployed, &mut self.report)
            .await
    }
}
