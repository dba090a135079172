//! The resource that stands for an action. Only its create runs the action, and new triggers replace it. So the engine
//! stores them only once the action has succeeded, and until then each `up` tries again.

use std::{collections::BTreeSet, time::Duration};

use uuid::Uuid;

use super::{
    check::{CheckRequest, Checked},
    create::{CreateRequest, Created},
    diff::{DiffRequest, Diffed, PropertyDiff, Verdict},
    read::{ReadRequest, ReadResult},
    update::{UpdateRequest, Updated},
};
pub(crate) use crate::state::action::has_run;
use crate::{
    error::{Error, Failure, Fault, Result},
    model::mapping::TRIGGERS,
    pulumi::{Asset, Property, PropertyPath, Urn},
    secrets::mark_sensitive,
    session::{MappedAction, Report, Session},
    shape::Shape,
    state,
    steps::{
        ActionStep, take_action,
        write_only::{self, Holder},
    },
    values::ChangeKind,
};

/// Whether a request is about an action. What is stored has the last word, since the package may have lost the token.
pub(crate) fn is_action(session: &Session, urn: &Urn, stored: &Property) -> bool {
    session.package.is_action(urn.token()) || has_run(stored)
}

pub(crate) async fn check(session: &Session, request: CheckRequest) -> Result<Checked, Failure> {
    let (mapped, mut report) = begin(session, &request.urn, &request.old_outputs)?;
    session.ledger.lock().checked(&request.urn);
    let holder = Holder::of_action(session, &mapped.shape, &mut report);
    let mut inputs = write_only::receive_unchecked(holder, request.inputs);
    let arguments = arguments(&inputs.values);
    let validated = take_action(session, &mapped, &arguments, ActionStep::Validate, &mut report).await;
    mark_sensitive(&mut inputs.values, &mapped.shape);
    let inputs = write_only::withhold(Holder::of_action(session, &mapped.shape, &mut report), inputs);
    let failures = report.check_failures(validated);
    report
        .finish(failures.map(|failures| Checked { inputs, failures }))
        .await
}

pub(crate) async fn diff(session: &Session, request: DiffRequest) -> Result<Diffed, Failure> {
    // With no check, the engine refreshes, or asks whether this must go ahead of something that it depends on. To say
    // yes would run the action even if its triggers came out the same.
    if has_run(&request.old_outputs) && !session.ledger.lock().is_kept(&request.urn) {
        return Ok(Diffed::unchanged());
    }
    let (_, mut report) = begin(session, &request.urn, &request.old_outputs)?;
    let (old, new) = (&request.old_inputs, &request.inputs);
    let holds_secret = |input: &Property| input.any(&Property::is_secret);
    for (key, stored) in old.members().filter(|(key, _)| holds_secret(new.get(key))) {
        if !holds_secret(stored) {
            let reason = "this is secret from now on, but was stored in the clear. The stack's history keeps that \
                          value, so change the secret";
            report.warn(Fault::at(&PropertyPath::root(key), reason));
        }
    }
    let keys: BTreeSet<_> = old.members().chain(new.members()).map(|(key, _)| key).collect();
    let changed = keys.into_iter().filter(|key| !is_same(old.get(key), new.get(key)));
    let describe = |key| PropertyDiff {
        path: PropertyPath::root(key),
        kind: match (old.get(key).is_null(), new.get(key).is_null()) {
            (true, _) => ChangeKind::Add,
            (_, true) => ChangeKind::Delete,
            _ => ChangeKind::Update,
        },
        replaces: key == TRIGGERS,
        is_shown: true,
    };
    let diffed = Diffed::of(Verdict::InputChanges(changed.map(describe).collect()));
    if diffed.has_step() && diffed.replacing_properties().is_empty() {
        report.inform(format!(
            "`{TRIGGERS}` is unchanged, so these changes alone do not run the action"
        ));
    }
    report.finish(Ok(diffed)).await
}

pub(crate) async fn create(session: &Session, request: CreateRequest) -> Result<Created, Failure> {
    let (mapped, mut report) = begin(session, &request.urn, &Property::Null)?;
    let result = run(session, &mapped, request, &mut report).await;
    report.finish(result).await
}

async fn run(
    session: &Session,
    mapped: &MappedAction<'_>,
    request: CreateRequest,
    report: &mut Report,
) -> Result<Created> {
    let inputs = write_only::receive_checked(Holder::of_action(session, &mapped.shape, report), request.inputs);
    write_only::require_all(&inputs)?;
    let arguments = arguments(&inputs.values);
    let mut id = String::new();
    if request.is_preview {
        match take_action(session, mapped, &arguments, ActionStep::Plan, report).await {
            Err(error) if error.is_deferral() => report.warn_of_deferral(mapped.name, error),
            planned => planned?,
        }
    } else {
        let limit = Duration::try_from_secs_f64(request.timeout)
            .ok()
            .filter(|it| !it.is_zero());
        take_action(session, mapped, &arguments, ActionStep::Run(limit), report).await?;
        id = Uuid::new_v4().simple().to_string();
    }
    Ok(Created {
        id,
        outputs: state::action::outputs(mapped.name),
    })
}

/// The engine stores the new arguments by itself.
pub(crate) fn update(request: UpdateRequest) -> Updated {
    Updated {
        outputs: request.old_outputs,
        has_new_id: false,
    }
}

pub(crate) fn read(session: &Session, request: ReadRequest) -> Result<ReadResult, Failure> {
    if !has_run(&request.outputs) {
        let reason = "an action has no object to import or get; declare it as a new resource";
        return Err(session.report(&request.urn, Shape::Dynamic).failure(Error::new(reason)));
    }
    Ok(ReadResult {
        id: request.id,
        outputs: request.outputs,
        inputs: None,
    })
}

/// Refuses a resource that an alias has turned into an action, whose object would be forgotten, and the reverse.
fn begin<'a>(session: &'a Session, urn: &Urn, stored: &Property) -> Result<(MappedAction<'a>, Report), Failure> {
    let mut report = session.report(urn, Shape::Dynamic);
    let has_object = stored.has_members() && !has_run(stored);
    if has_object || session.package.tokens.resource(urn.token()).is_some() {
        let reason = "an action and a resource with an object cannot stand for each other; remove the alias";
        return Err(report.failure(Error::new(reason)));
    }
    let mapped = session
        .package
        .action(urn.token())
        .map_err(|error| report.failure(error))?;
    report.shape = mapped.shape.clone();
    Ok((mapped, report))
}

fn arguments(inputs: &Property) -> Property {
    let mut arguments = inputs.clone();
    arguments.set(TRIGGERS, Property::Null);
    arguments
}

/// Secrecy does not count, nor does where an asset's content lies. An unknown may turn out to differ.
fn is_same(old: &Property, new: &Property) -> bool {
    match (old.revealed(), new.revealed()) {
        (_, Property::Unknown) => false,
        (Property::Array(old), Property::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_same(old, new))
        }
        (Property::Object(_), Property::Object(_)) => {
            let mut keys = old
                .members()
                .chain(new.members().filter(|(key, _)| old.get(key).is_null()));
            keys.all(|(key, _)| is_same(old.get(key), new.get(key)))
        }
        (old, new) => match Asset::of(old).and_then(Asset::hash) {
            Some(hash) => Asset::of(new).and_then(Asset::hash) == Some(hash),
            None => old == new,
        },
    }
}

#[test]
fn only_another_value_is_another_trigger() {
    use crate::testing::property;
    for (old, new, expected) in [
        (r#"{"a": [1]}"#, r#"{"a": [{"!": 1}], "b": null}"#, true),
        (r#"{"a": [1]}"#, r#"{"a": [1, 1]}"#, false),
        (r#"{"a": 1}"#, r#"{"a": "1"}"#, false),
        (r#"{"a": 1}"#, r#"{"a": "?"}"#, false),
        (r#"{"a": 1}"#, "{}", false),
        ("null", "{}", false),
    ] {
        assert_eq!(is_same(&property(old), &property(new)), expected, "{old} {new}");
    }
}
