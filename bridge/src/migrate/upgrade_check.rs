//! What an `up` on another release would make of each resource whose inputs are unchanged. This is the same Check and
//! Diff that the engine would call.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    sync::Arc,
};

use anyhow::{Context as _, Result};
use serde::{Serialize, Serializer};

use super::{
    changes::{OldValues, PropertyChange, property_changes},
    jobs::run_all,
    packages::is_from,
    plugins::Plugins,
    stack::{RevealedStack, check_and_configure, is_action, why_objectless},
};
use crate::{
    error::Failure,
    host::{Project, say},
    ops::{self, CheckRequest, DiffRequest, Diffed, Verdict},
    pulumi::{Property, PropertyPath, Segment, StackResource, Urn, is_default_provider},
    session::Session,
    spec::{PackageSpec, Source},
    state::{Notes, record},
    steps::{Context, load_prior},
    values::to_outputs,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    Same,
    Update,
    Replace,
    Fail,
}

/// This is also the JSON that the command prints.
#[derive(Serialize)]
pub(crate) struct Forecast {
    pub(crate) urn: Urn,
    pub(crate) name: String,
    #[serde(rename = "type")]
    pub(crate) token: String,
    /// The release that it is on now.
    pub(crate) from: String,
    pub(crate) outcome: Outcome,
    /// The paths that would change, and those of them that replace.
    pub(crate) changes: BTreeSet<String>,
    pub(crate) replaces: BTreeSet<String>,
    #[serde(serialize_with = "as_text")]
    pub(crate) error: Option<Failure>,
    pub(crate) properties: BTreeSet<PropertyChange>,
    /// The warnings and reasons that an `up` would print.
    pub(crate) notes: Vec<String>,
    /// The names of the resources that it takes inputs from and that would be replaced. It may change with them.
    pub(crate) follows: BTreeSet<String>,
}

fn as_text<S: Serializer>(failure: &Option<Failure>, serializer: S) -> Result<S::Ok, S::Error> {
    failure.as_ref().map(Failure::to_string).serialize(serializer)
}

/// Runs the release at `source` in the place of each provider of the stack that is an earlier one.
pub(crate) async fn run(stack: &RevealedStack, source: &Source) -> Result<Vec<Forecast>> {
    let resources = stack.state.resources();
    let mut by_provider = stack.state.positions_by_provider();
    let mut by_position = BTreeMap::new();
    let mut plugins = Plugins::new(Project::current());
    for provider in resources {
        let mut positions = by_provider.remove(provider.reference().as_str()).unwrap_or_default();
        let is_checked = |it: &StackResource| !it.delete && (is_action(it) || why_objectless(it).is_none());
        positions.retain(|at| is_checked(&resources[*at]));
        if positions.is_empty() {
            continue;
        }
        let own = positions.iter().map(|at| &resources[*at]);
        let old = match plugins.package_of(provider, own.clone()) {
            Ok(Some(old)) if is_same_provider(&old.source, source) => old,
            Ok(_) => continue,
            Err(error) if own.clone().any(|resource| may_be_of(resource, source)) => return Err(error),
            Err(error) => {
                say(&format!(
                    "warning: {error:#}. Its resources seem to be of another provider, and are left out"
                ));
                continue;
            }
        };
        let settings = if is_default_provider(&provider.urn) {
            stack.config.get(old.name()).clone()
        } else {
            provider.settings()
        };
        let spec = PackageSpec {
            source: source.clone(),
            hashes: Vec::new(),
            ..old.clone()
        };
        let forecasts = Session::with(&spec, async |session| {
            let configured = check_and_configure(session, &settings).await;
            match configured.with_context(|| format!("the settings of the provider {}", provider.urn.name())) {
                Ok(_) => {
                    run_all(
                        "Planning",
                        own.map(|resource| forecast(session.clone(), resource.clone())),
                    )
                    .await
                }
                Err(error) => Ok(own
                    .map(|resource| Forecast::of(resource, Err(Failure::new(format!("{error:#}")))))
                    .collect()),
            }
        });
        for (position, mut forecast) in positions.iter().zip(forecasts.await?) {
            forecast.from = old.source.version().to_owned();
            by_position.insert(*position, forecast);
        }
    }

    let replaced = by_position
        .iter()
        .filter(|(_, forecast)| forecast.outcome == Outcome::Replace);
    let replaced: HashSet<_> = replaced.map(|(at, _)| &resources[*at].urn).collect();
    for (at, forecast) in &mut by_position {
        let follows = resources[*at].sources().filter(|urn| replaced.contains(urn));
        forecast.follows = follows.map(|urn| urn.name().to_owned()).collect();
    }
    Ok(by_position.into_values().collect())
}

fn is_same_provider(old: &Source, new: &Source) -> bool {
    match new {
        Source::Remote { url, .. } => url.parse().is_ok_and(|address| is_from(old, &address)),
        Source::Local { .. } => old.provider_type() == new.provider_type(),
    }
}

/// For a resource whose package is not to be had. Only its record can tell that it is of another provider.
fn may_be_of(resource: &StackResource, source: &Source) -> bool {
    let outputs = resource.outputs.read();
    let Some(type_name) = record::type_name(&outputs) else {
        return true;
    };
    let wanted = source.provider_type();
    match Notes::of(&outputs).provider {
        Some(address) => address.rsplit('/').next() == Some(wanted),
        // The types of `google-beta` start with `google`.
        None => type_name.split('_').next() == wanted.split(['-', '_']).next(),
    }
}

async fn forecast(session: Arc<Session>, resource: StackResource) -> Forecast {
    let request = DiffRequest {
        urn: resource.urn.clone(),
        id: resource.id.clone(),
        inputs: Property::Null,
        old_inputs: resource.inputs.read(),
        old_outputs: resource.outputs.read(),
        ignore_changes: resource.ignore_changes.clone(),
    };
    let properties = changed_properties(&session, &request).await.unwrap_or_default();
    let diffed = check_and_diff(&session, request).await;
    Forecast {
        properties,
        notes: session.reporter.take_notes(&resource.urn),
        ..Forecast::of(&resource, diffed)
    }
}

async fn check_and_diff(session: &Arc<Session>, request: DiffRequest) -> Result<Diffed, Failure> {
    let check = CheckRequest {
        urn: request.urn.clone(),
        inputs: request.old_inputs.clone(),
        old_inputs: request.old_inputs.clone(),
        old_outputs: request.old_outputs.clone(),
        ..CheckRequest::default()
    };
    // With the same inputs an action stays as it is, if the release takes them.
    let is_action = ops::action::has_run(&request.old_outputs);
    let checked = if is_action {
        ops::action::check(session, check).await?
    } else {
        ops::check(session, check).await?
    };
    if !checked.failures.is_empty() {
        return Err(Failure::new(checked.failures.join("\n")));
    }
    if is_action {
        return Ok(Diffed::unchanged());
    }
    ops::diff(
        session,
        DiffRequest {
            inputs: checked.inputs,
            ..request
        },
    )
    .await
}

/// Whatever goes wrong here does so in the Diff too, which reports it.
async fn changed_properties(session: &Arc<Session>, request: &DiffRequest) -> Option<BTreeSet<PropertyChange>> {
    let mut cx = Context::new(session, &request.urn).ok()?;
    let prior = load_prior(&mut cx, &request.id, &request.old_outputs).await;
    let upgraded = prior
        .map(|prior| to_outputs(&prior.object.value, &cx.ty.shape))
        .unwrap_or_default();
    let values = OldValues {
        input: &request.old_inputs,
        output: &request.old_outputs,
        upgraded: &upgraded,
    };
    Some(property_changes(values, &cx.ty.shape))
}

impl Forecast {
    /// What the engine makes of a diff, with the resource's options and marks.
    fn of(resource: &StackResource, diffed: Result<Diffed, Failure>) -> Forecast {
        let shown = diffed.iter().flat_map(Diffed::changes).filter(|change| change.is_shown);
        let paths: Vec<_> = shown.map(|change| &change.path).collect();
        let patterns: Vec<PropertyPath> = resource.replace_on_changes.iter().flat_map(|it| it.parse()).collect();
        let listed = paths
            .iter()
            .filter(|path| patterns.iter().any(|pattern| is_within(path, pattern)));
        let mut replaces: BTreeSet<_> = diffed.iter().flat_map(Diffed::replacing_properties).collect();
        replaces.extend(listed.map(ToString::to_string));
        let changes = paths.iter().map(ToString::to_string).collect();

        let (outcome, error) = match diffed {
            Err(failure) => (Outcome::Fail, Some(failure)),
            Ok(diffed) if matches!(diffed.verdict, Verdict::Deferred) => (
                Outcome::Fail,
                Some(Failure::new(
                    "the provider defers its plan, until something that it needs exists",
                )),
            ),
            Ok(_) if (resource.taint || !replaces.is_empty()) && resource.protect => (
                Outcome::Fail,
                Some(Failure::new("it would be replaced, and is protected")),
            ),
            Ok(_) if resource.taint || !replaces.is_empty() => (Outcome::Replace, None),
            Ok(diffed) if diffed.has_step() || !resource.init_errors.is_empty() => (Outcome::Update, None),
            Ok(_) => (Outcome::Same, None),
        };
        Forecast {
            urn: resource.urn.clone(),
            name: resource.urn.name().to_owned(),
            token: resource.token.clone(),
            from: String::new(),
            outcome,
            changes,
            replaces,
            error,
            properties: BTreeSet::new(),
            notes: Vec::new(),
            follows: BTreeSet::new(),
        }
    }
}

fn is_within(path: &PropertyPath, pattern: &PropertyPath) -> bool {
    let fits = |(wanted, step): (&Segment, &Segment)| wanted == step || *wanted == "*".into();
    pattern.0.len() <= path.0.len() && pattern.0.iter().zip(&path.0).all(fits)
}
