//! Asking a package's provider which of its numbers are integers, unless the schema cache says.

use std::{collections::VecDeque, time::Duration};

use causeway_shim::{Integers, Provider, Validated};
use tokio::task::JoinSet;

use super::{
    earlier_sdk,
    find::WantedPackage,
    package::{RunningPackage, types_of, validated},
    reporter::Severity,
    running::Session,
};
use crate::{error::Failure, pulumi::Urn, spec::Category, text::abridged};

/// How many types are asked about at once.
const WIDTH: usize = 4;
/// A validation that takes this long has hung.
const PATIENCE: Duration = Duration::from_secs(60);
/// After this many crashes, the types that are left keep their numbers.
const MAX_STARTS: usize = 20;

/// Does nothing unless the package has `integers`. Call it before the package is described.
pub(crate) async fn learn_integers(session: &Session) -> Result<(), Failure> {
    let package = &session.package;
    if !package.spec.manifest.integers || package.integers.get().is_some() {
        return Ok(());
    }
    let mut known = package.provider.cached_integers();
    let mut pending = schemas_of(package);
    pending.retain(|schema| !known.contains_key(schema));
    let has_news = !pending.is_empty();
    // Those that were under way at a crash. Only one question at a time shows which is to blame.
    let mut suspects = VecDeque::new();
    let mut unanswered = Vec::new();
    for _ in 0..MAX_STARTS {
        if pending.is_empty() && suspects.is_empty() {
            break;
        }
        // The session's own provider may have a deployment to do, and must see nothing that core would not send.
        let wanted = WantedPackage::Known(Box::new(package.spec.clone()));
        let spare = Session::start(wanted, &session.reporter).await?;
        let provider = &spare.package.provider;
        match ask(provider, &mut suspects, 1, &mut known).await.pop() {
            Some(culprit) => unanswered.push(culprit),
            None => suspects = ask(provider, &mut pending, WIDTH, &mut known).await.into(),
        }
        spare.shut_down().await;
    }
    // They are not cached, since the cause may be this machine's.
    unanswered.extend(suspects.into_iter().chain(pending));
    if !unanswered.is_empty() {
        let names = abridged(unanswered.iter().map(name_of), 5).join(", ");
        let warning =
            format!("the provider crashed or hung when asked for the integers of {names}, so those stay numbers");
        session.reporter.show(Severity::Warning, &Urn::default(), warning).await;
    }
    if has_news {
        package.provider.cache_integers(&known);
    }
    _ = package.integers.set(known);
    Ok(())
}

fn name_of(schema: &Validated) -> String {
    match schema {
        Validated::Settings => "its settings".to_owned(),
        Validated::Resource(name)
        | Validated::DataSource(name)
        | Validated::Ephemeral(name)
        | Validated::Action(name) => format!("`{name}`"),
    }
}

/// All that the package's schema describes.
fn schemas_of(package: &RunningPackage) -> VecDeque<Validated> {
    let mut schemas = VecDeque::from([Validated::Settings]);
    for category in Category::ALL {
        let included = types_of(&package.provider, category).into_iter();
        let included = included.filter(|name| package.spec.includes(name));
        schemas.extend(included.filter_map(|name| validated(category, name)));
    }
    schemas.extend(
        earlier_sdk::gained_resources(package)
            .into_values()
            .map(Validated::Resource),
    );
    schemas
}

/// Works through `pending` until a question fails. Returns the schemas that got no answer.
async fn ask(
    provider: &Provider,
    pending: &mut VecDeque<Validated>,
    width: usize,
    known: &mut Integers,
) -> Vec<Validated> {
    let mut underway = JoinSet::new();
    let mut unanswered = Vec::new();
    loop {
        while unanswered.is_empty()
            && underway.len() < width
            && let Some(schema) = pending.pop_front()
        {
            let provider = provider.clone();
            underway.spawn(async move { (tokio::time::timeout(PATIENCE, provider.integers(&schema)).await, schema) });
        }
        match underway.join_next().await {
            Some(Ok((Ok(Ok(paths)), schema))) => _ = known.insert(schema, paths),
            Some(Ok((_, schema))) => unanswered.push(schema),
            Some(Err(_)) => {}
            None => return unanswered,
        }
    }
}
