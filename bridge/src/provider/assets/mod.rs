//! Lending the provider a file for each asset among a request's inputs, for as long as that request lasts.

mod content;
mod file;

use std::{
    collections::BTreeMap,
    io::Read,
    sync::{Arc, Mutex, Weak},
};

use self::file::Lent;
use super::{lock, report::Report};
use crate::{
    asset::{Asset, Content},
    error::{Error, Fault, Result},
    mapping::Shape,
    path::{PropertyPath, Segment},
    property::Property,
    secrets::mark_sensitive,
};

/// This much of a secret file is looked for in outputs and messages.
const MAX_SECRET: u64 = 1 << 20;

/// The assets that this process has seen, by their paths.
static KNOWN: Mutex<BTreeMap<String, Arc<Mutex<Known>>>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
struct Known {
    /// The asset with its content. Diff gets only the hash, but a provider may read the file to plan.
    whole: Property,
    /// Its file, which requests that run side by side share.
    lent: Weak<Lent>,
}

struct Wanted {
    at: PropertyPath,
    asset: Property,
    is_secret: bool,
}

/// Makes the files. They go when the result is dropped.
pub(super) async fn lend(inputs: &Property, shape: &Shape, report: &mut Report) -> Result<Vec<Arc<Lent>>> {
    let (mut wanted, mut files) = (BTreeMap::new(), Vec::new());
    if inputs.any(&|input| Asset::of(input).is_some()) {
        let mut marked = inputs.clone();
        mark_sensitive(&mut marked, shape);
        find(&marked, false, &mut PropertyPath::default(), &mut wanted);
    }
    // Always in the order of their paths, so that no two processes wait for each other.
    for (path, wanted) in wanted {
        let made = tokio::task::spawn_blocking(move || make(&path, &wanted)).await;
        let (file, secret) =
            made.map_err(|_| Error::new("an asset could not be written, through a bug in Causeway"))??;
        report.learn(&secret);
        files.extend(file);
    }
    Ok(files)
}

fn find(property: &Property, is_secret: bool, at: &mut PropertyPath, found: &mut BTreeMap<String, Wanted>) {
    let is_secret = is_secret || property.is_secret();
    if let Some(asset) = Asset::of(property) {
        let wanted = || Wanted { at: at.clone(), asset: property.revealed().clone(), is_secret };
        found.entry(asset.path()).or_insert_with(wanted).is_secret |= is_secret;
    }
    let items = property.items().iter().enumerate().map(|(index, item)| (Segment::Index(index), item));
    for (segment, child) in items.chain(property.members().map(|(key, member)| (key.into(), member))) {
        at.0.push(segment);
        find(child, is_secret, at, found);
        at.0.pop();
    }
}

/// The file, unless its content is not to be had, and the secret text in it.
fn make(path: &str, wanted: &Wanted) -> Result<(Option<Arc<Lent>>, Property), Fault> {
    let known = lock(&KNOWN).entry(path.to_owned()).or_default().clone();
    let mut known = lock(&known);
    if Asset::of(&wanted.asset).is_some_and(|asset| !matches!(asset.content(), Content::Withheld)) {
        known.whole = wanted.asset.clone();
    }
    let Some(asset) = Asset::of(&known.whole) else { return Ok((None, Property::Null)) };
    let failed = |failure: content::Failure| Fault::at(&wanted.at, failure.explain(wanted.is_secret));
    let lent = match known.lent.upgrade() {
        Some(lent) => lent,
        None => Arc::new(Lent::new(path.as_ref(), wanted.is_secret, |to| content::write(asset, to)).map_err(failed)?),
    };
    let text = wanted.is_secret.then(|| start_of(path)).flatten();
    known.lent = Arc::downgrade(&lent);
    Ok((Some(lent), text.map_or(Property::Null, |text| Property::from(text.as_str()).secret())))
}

/// The start of a file, if that is text.
fn start_of(path: &str) -> Option<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path).ok()?.take(MAX_SECRET).read_to_end(&mut bytes).ok()?;
    let text = bytes.utf8_chunks().next()?.valid();
    // The cut may fall within a letter.
    (bytes.len() - text.len() < 4).then(|| text.to_owned())
}
