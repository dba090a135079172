//! What an `up` would make of a stored resource whose inputs are unchanged: the engine's own Check and Diff.

use std::collections::BTreeSet;

use anyhow::Result;
use causeway_proto::pulumi::{self as wire, diff_response::Changes};
use serde::Serialize;

use super::direct::{Direct, accepted, encode, failure};
use crate::{
    convert::show,
    moving::{
        changes::{PropertyChange, Values, changes},
        deployment::Resource,
    },
    path::{PropertyPath, Segment},
    property::Property,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    Same,
    Update,
    Replace,
    Fail,
}

#[derive(Serialize)]
pub(crate) struct Forecast {
    pub(crate) outcome: Outcome,
    /// The paths that would change, and those of them that replace.
    pub(crate) changes: Vec<String>,
    pub(crate) replaces: Vec<String>,
    pub(crate) error: Option<String>,
    pub(crate) properties: BTreeSet<PropertyChange>,
    /// The warnings and reasons that an `up` would print.
    pub(crate) notes: Vec<String>,
}

impl Forecast {
    fn of(diffed: Result<wire::DiffResponse>) -> Forecast {
        let (diff, error) = (
            diffed.as_ref().ok(),
            diffed.as_ref().err().map(|error| format!("{error:#}")),
        );
        let outcome = match diff {
            None => Outcome::Fail,
            Some(diff) if !diff.replaces.is_empty() => Outcome::Replace,
            Some(diff) if diff.changes() == Changes::DiffSome => Outcome::Update,
            Some(_) => Outcome::Same,
        };
        let changes: BTreeSet<_> = diff
            .iter()
            .flat_map(|diff| diff.detailed_diff.keys())
            .cloned()
            .collect();
        let replaces = diff.map(|diff| diff.replaces.clone()).unwrap_or_default();
        let (changes, properties) = (changes.into_iter().collect(), BTreeSet::new());
        Forecast {
            outcome,
            changes,
            replaces,
            error,
            properties,
            notes: Vec::new(),
        }
    }

    /// Adds what the engine makes of a resource's options and marks, whatever the provider has planned.
    pub(crate) fn under_engine(mut self, resource: Resource) -> Forecast {
        let patterns: Vec<PropertyPath> = resource.texts("replaceOnChanges").flat_map(str::parse).collect();
        let is_listed = |path: &&String| {
            let path: PropertyPath = path.parse().unwrap_or_default();
            let fits = |(wanted, step): (&Segment, &Segment)| wanted == step || *wanted == "*".into();
            patterns
                .iter()
                .any(|it| it.0.len() <= path.0.len() && it.0.iter().zip(&path.0).all(fits))
        };
        self.replaces.extend(self.changes.iter().filter(is_listed).cloned());
        self.replaces.sort();
        self.replaces.dedup();
        if resource.is("taint") || !self.replaces.is_empty() {
            self.outcome = self.outcome.max(Outcome::Replace);
        } else if resource.texts("initErrors").next().is_some() {
            self.outcome = self.outcome.max(Outcome::Update);
        }
        if self.outcome == Outcome::Replace && resource.is("protect") {
            (self.outcome, self.error) = (Outcome::Fail, Some("it would be replaced, and is protected".into()));
        }
        self
    }

    pub(crate) fn failed(error: anyhow::Error) -> Forecast {
        Forecast::of(Err(error))
    }
}

impl Direct {
    pub(crate) fn rehearse(&self, resource: Resource) -> impl Future<Output = Forecast> + use<> {
        let (direct, inputs, outputs) = (
            self.clone(),
            resource.properties("inputs"),
            resource.properties("outputs"),
        );
        let request = wire::DiffRequest {
            id: resource.text("id").into(),
            urn: resource.urn().into(),
            olds: encode(outputs.to_struct()),
            old_inputs: encode(inputs.to_struct()),
            ignore_changes: resource.texts("ignoreChanges").map(String::from).collect(),
            ..Default::default()
        };
        async move {
            let properties = direct
                .changed_properties(&request, &inputs, &outputs)
                .await
                .unwrap_or_default();
            let (urn, diffed) = (request.urn.clone(), direct.check_and_diff(request).await);
            Forecast {
                properties,
                notes: direct.take_notes(&urn),
                ..Forecast::of(diffed)
            }
        }
    }

    async fn check_and_diff(&self, request: wire::DiffRequest) -> Result<wire::DiffResponse> {
        let check = wire::CheckRequest {
            urn: request.urn.clone(),
            olds: request.old_inputs.clone(),
            news: request.old_inputs.clone(),
            old_outputs: request.olds.clone(),
            ..Default::default()
        };
        let mut operation = self.begin(&request.urn)?;
        let checked = operation.check(check).await;
        let news = accepted(operation.finish(checked).await.map_err(failure)?)?;
        let mut operation = self.begin(&request.urn)?;
        let diffed = operation.diff(wire::DiffRequest { news, ..request }).await;
        operation.finish(diffed).await.map_err(failure)
    }

    /// Whatever goes wrong here does so in the Diff too, which reports it.
    async fn changed_properties(
        &self,
        request: &wire::DiffRequest,
        input: &Property,
        output: &Property,
    ) -> Option<BTreeSet<PropertyChange>> {
        let mut operation = self.begin(&request.urn).ok()?;
        let (loaded, shape) = (operation.load(&request.id, output).await, &operation.ty.shape);
        let upgraded = &loaded.map(|(object, _)| show(&object.value, shape)).unwrap_or_default();
        Some(changes(
            Values {
                input,
                output,
                upgraded,
            },
            shape,
        ))
    }
}
