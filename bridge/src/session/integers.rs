//! Asking a package's provider which of its numbers are integers, unless the schema cache says.

use std::{collections::VecDeque, time::Duration};

use causeway_shim::{Integers, Provider, Validated};
use tokio::task::JoinSet;

use super::{
    earlier_sdk,
    find::WantedPackage,
    package::{RunningPackage, types_of, validated},
    running::Session,
};
use crate::{error::Failure, spec::Category};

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
    for start in 0..MAX_STARTS {
        if pending.is_empty() {
            break;
        }
        // The session's own provider may have a deployment to do, and must see nothing that core would not send.
        let wanted = WantedPackage::Known(Box::new(package.spec.clone()));
        let spare = Session::start(wanted, &session.reporter).await?;
        // After a crash, only one question at a time shows which type is to blame.
        let width = if start == 0 { WIDTH } else { 1 };
        let unanswered = ask(&spare.package.provider, &mut pending, width, &mut known).await;
        spare.shut_down().await;
        if width == 1 {
            known.extend(unanswered.into_iter().map(|schema| (schema, Vec::new())));
        } else {
            pending.extend(unanswered);
            pending.make_contiguous().sort();
        }
    }
    if has_news {
        package.provider.cache_integers(&known);
    }
    _ = package.integers.set(known);
    Ok(())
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
