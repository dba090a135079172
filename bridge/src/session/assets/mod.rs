//! Lending the provider a file for each asset among a request's inputs, for as long as that request lasts.

mod content;
mod file;
mod tar_hash;
mod turn;

use std::{
    collections::{BTreeMap, BTreeSet},
    io::Read,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use tokio::sync::watch;

pub(crate) use self::file::Lent;
use self::{content::ContentError, turn::Turn};
use super::report::Report;
use crate::{
    error::{Error, Fault, Result},
    pulumi::{Asset, Content, Property, PropertyPath, Segment},
    secrets::mark_sensitive,
    shape::Shape,
};

/// This much of a secret file is looked for in outputs and messages.
const MAX_SECRET: u64 = 1 << 20;

/// The longest asset that is passed as text. The stack stores it twice, as an input and as an output.
const MAX_TEXT: u64 = 16 << 20;

pub(crate) struct Assets {
    /// The provider's folder, from which their paths start.
    folder: PathBuf,
    /// Those that the run has seen, by their paths.
    known: Mutex<BTreeMap<String, Arc<Mutex<Known>>>>,
    /// Changes each time that the run is cancelled.
    cancels: watch::Sender<()>,
}

#[derive(Default)]
struct Known {
    /// The asset with its content. Diff gets only the hash, but a provider may read the file to plan.
    whole: Property,
    /// Its file, which requests that run side by side share.
    lent: Weak<Lent>,
}

impl Known {
    /// The `given` asset, or if the engine has withheld its content the one that was seen before.
    fn whole_of(&self, given: Property) -> Property {
        let is_whole = Asset::of(&given).is_some_and(|asset| !matches!(asset.content(), Content::Withheld));
        if is_whole { given } else { self.whole.clone() }
    }
}

struct Wanted {
    at: PropertyPath,
    asset: Property,
    is_secret: bool,
}

/// What came of an attempt to make an asset's file.
enum Made {
    /// With the secret text in it.
    File(Arc<Lent>, Property),
    /// Its content is not to be had.
    Nothing,
    /// Another process has a file at its path.
    Busy,
}

/// The paths of the assets that an object was last given.
#[derive(Default)]
pub(crate) struct DeployedAssets(BTreeSet<String>);

impl DeployedAssets {
    pub(crate) fn of(old_inputs: &Property) -> DeployedAssets {
        let mut found = BTreeMap::new();
        if old_inputs.any(&|input| Asset::of(input).is_some()) {
            find(old_inputs, false, &mut PropertyPath::default(), &mut found);
        }
        DeployedAssets(found.into_keys().collect())
    }
}

impl Assets {
    pub(crate) fn new(folder: PathBuf) -> Assets {
        Assets {
            folder,
            known: Mutex::default(),
            cancels: watch::Sender::default(),
        }
    }

    /// Fails the requests under way that wait for another process to finish with an asset.
    pub(crate) fn stop_waiting(&self) {
        self.cancels.send_replace(());
    }

    /// The text of the asset that `given` is, and as secret as that. An error is in words.
    pub(crate) async fn text_of(&self, given: Property, is_sensitive: bool) -> Result<Property, String> {
        let is_secret = is_sensitive || given.is_secret();
        let path = Asset::of(&given).map(Asset::path).unwrap_or_default();
        let known = self.known.lock().entry(path).or_default().clone();
        let read = move || {
            let mut known = known.lock();
            let whole = known.whole_of(given);
            let text = Asset::of(&whole).map(|asset| content::read_text(asset, MAX_TEXT));
            let text = text.transpose()?.flatten();
            if text.is_some() {
                known.whole = whole;
            }
            Ok::<_, ContentError>(text)
        };
        let text = match tokio::task::spawn_blocking(read).await {
            Ok(Ok(Some(text))) => Property::from(text.as_str()),
            Ok(Err(ContentError::Io(error))) if !is_secret => return Err(format!("cannot read this asset: {error}")),
            Ok(Err(ContentError::Io(error))) => return Err(format!("cannot read this asset: {}", error.kind())),
            Ok(Err(failure)) => return Err(failure.explain(is_secret)),
            Ok(Ok(None)) | Err(_) => {
                let most = MAX_TEXT >> 20;
                return Err(format!(
                    "the provider takes text here; give an asset in UTF-8 of at most {most} MiB, and no archive"
                ));
            }
        };
        Ok(if is_secret { text.secret() } else { text })
    }

    /// Makes the files. They go when the result is dropped. An asset that no longer has its hash is refused, unless it is
    /// `deployed`: under `ignoreChanges` the engine goes on sending an asset whose file has changed or gone. The provider
    /// then has the path and no file, as in a refresh.
    pub(crate) async fn lend(
        &self,
        inputs: &Property,
        shape: &Shape,
        deployed: &DeployedAssets,
        report: &mut Report,
    ) -> Result<Vec<Arc<Lent>>> {
        let (mut wanted, mut files) = (BTreeMap::new(), Vec::new());
        if !inputs.any(&|input| Asset::of(input).is_some()) {
            return Ok(files);
        }
        let mut marked = inputs.clone();
        mark_sensitive(&mut marked, shape);
        find(&marked, false, &mut PropertyPath::default(), &mut wanted);
        for each in wanted.values().flatten() {
            ensure_takes_a_path(&each.at, shape)?;
        }
        let mut turn = Turn::new(self.cancels.subscribe());
        // Always in the order of their paths, so that no two processes wait for each other.
        for (path, uses) in wanted {
            let is_secret = uses.iter().any(|each| each.is_secret);
            let Some(Wanted { at, asset, .. }) = uses.into_iter().next() else {
                continue;
            };
            let known = self.known.lock().entry(path.clone()).or_default().clone();
            loop {
                let (known, own_path, asset) = (known.clone(), self.folder.join(&path), asset.clone());
                let made =
                    tokio::task::spawn_blocking(move || make(&mut known.lock(), &own_path, asset, is_secret)).await;
                match made.map_err(|_| Error::new("an asset could not be written, through a bug in Causeway"))? {
                    Ok(Made::Busy) => {
                        // Only its top is named, since the keys below may be those of a secret map.
                        let property = PropertyPath(at.0.iter().take(1).cloned().collect()).to_string();
                        turn.wait(&property, report)
                            .await
                            .map_err(|reason| Fault::at(&at, reason))?;
                        continue;
                    }
                    Ok(Made::File(file, secret)) => {
                        report.register(&secret);
                        files.push(file);
                    }
                    Ok(Made::Nothing) => {}
                    Err(failure) if failure.is_outdated() && deployed.0.contains(&path) => {}
                    Err(failure) => return Err(Fault::at(&at, failure.explain(is_secret)).into()),
                }
                break;
            }
        }
        Ok(files)
    }
}

/// Gathers each use of an asset, by its path.
fn find(property: &Property, is_secret: bool, at: &mut PropertyPath, found: &mut BTreeMap<String, Vec<Wanted>>) {
    let is_secret = is_secret || property.is_secret();
    if let Some(asset) = Asset::of(property) {
        let wanted = Wanted {
            at: at.clone(),
            asset: property.revealed().clone(),
            is_secret,
        };
        found.entry(asset.path()).or_default().push(wanted);
    }
    let items = property
        .items()
        .iter()
        .enumerate()
        .map(|(index, item)| (Segment::Index(index), item));
    for (segment, child) in items.chain(property.members().map(|(key, member)| (key.into(), member))) {
        at.0.push(segment);
        find(child, is_secret, at, found);
        at.0.pop();
    }
}

/// Refuses an attribute that would deploy our path as its content. A schema does not tell, so this goes by the name.
fn ensure_takes_a_path(at: &PropertyPath, shape: &Shape) -> Result<(), Fault> {
    let Some((Segment::Key(property), around)) = at.0.split_last() else {
        return Ok(());
    };
    let object = around.iter().fold(shape, |shape, segment| match segment {
        Segment::Index(index) => shape.element(*index),
        Segment::Key(key) => shape.member(key),
    });
    let Some(field) = object.flattened().by_property(property) else {
        return Ok(());
    };
    if is_named_for_content(&field.name) {
        let reason = "by its name this takes the content itself, and an asset or archive stands for the path of a \
                      file; give it a string";
        return Err(Fault::at(at, reason));
    }
    Ok(())
}

/// Whether an attribute takes a file's content, and not its path, as far as its Terraform name tells.
pub(crate) fn is_named_for_content(name: &str) -> bool {
    let last_word = name.rsplit('_').next().unwrap_or_default();
    ["content", "contents", "body", "base64"].contains(&last_word) || name == "user_data"
}

fn make(known: &mut Known, path: &Path, given: Property, is_secret: bool) -> Result<Made, ContentError> {
    let whole = known.whole_of(given);
    let Some(asset) = Asset::of(&whole) else {
        return Ok(Made::Nothing);
    };
    let lent = match known.lent.upgrade() {
        Some(lent) => lent,
        None => {
            let Some(lent) = Lent::new(path, is_secret, |to| content::write(asset, to))? else {
                return Ok(Made::Busy);
            };
            // Only now is it known to have the content that its hash stands for.
            known.whole = whole;
            Arc::new(lent)
        }
    };
    let text = is_secret.then(|| start_of(path)).flatten();
    known.lent = Arc::downgrade(&lent);
    Ok(Made::File(
        lent,
        text.map_or(Property::Null, |text| Property::from(text.as_str()).secret()),
    ))
}

/// The start of a file, if that is text.
fn start_of(path: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .ok()?
        .take(MAX_SECRET)
        .read_to_end(&mut bytes)
        .ok()?;
    let text = bytes.utf8_chunks().next()?.valid();
    // The cut may fall within a letter.
    (bytes.len() - text.len() < 4).then(|| text.to_owned())
}
