//! Reading a configuration's folders, as core finds them.

use std::{
    collections::{BTreeSet, HashMap},
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use fs_err as fs;
use serde::Deserialize;

use super::{
    hcl, json,
    module::{Blocks, Module},
    syntax::Expr,
};
use crate::host::variable;

const MAX_FILE_SIZE: usize = 64 << 20;
const MAX_CALLS: usize = 20_000;
const MAX_DEPTH: usize = 60;

/// `.terraform/modules/modules.json`, in which `tofu get` says where it has put each module.
#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Installed {
    modules: Vec<InstalledModule>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct InstalledModule {
    /// The names of the calls that lead to it, joined by dots.
    key: String,
    dir: PathBuf,
}

struct Loader {
    /// By key.
    installed: HashMap<String, PathBuf>,
    read: HashMap<PathBuf, Arc<Blocks>>,
    calls: usize,
}

pub(crate) fn has_configuration(folder: &Path) -> bool {
    file_names(folder).is_ok_and(|names| !names.is_empty())
}

/// The root module in `folder`, with every module that it calls.
pub(crate) fn load(folder: &Path) -> Result<Module> {
    let data = variable("TF_DATA_DIR").unwrap_or_else(|| ".terraform".to_owned());
    let list = folder.join(data).join("modules").join("modules.json");
    let mut installed = Installed::default();
    if list.is_file() {
        let read = serde_json::from_str(&read_text(&list)?);
        installed = read.with_context(|| format!("cannot read {}; run `tofu get`", list.display()))?;
    }
    let folders = installed
        .modules
        .into_iter()
        .map(|module| (module.key, folder.join(module.dir)));
    let mut loader = Loader {
        installed: folders.collect(),
        read: HashMap::new(),
        calls: 0,
    };
    loader.module(folder, &[])
}

impl Loader {
    fn module(&mut self, folder: &Path, calls: &[&str]) -> Result<Module> {
        let blocks = self.blocks(folder)?;
        let mut module = Module {
            blocks: blocks.clone(),
            ..Module::default()
        };
        for (name, call) in blocks.of_type("module") {
            self.calls += 1;
            ensure!(
                self.calls <= MAX_CALLS && calls.len() < MAX_DEPTH,
                "{}: there are over {MAX_CALLS} modules, or they nest over {MAX_DEPTH} deep, as when one calls itself",
                call.place
            );
            let calls = [calls, &[name]].concat();
            let source = call
                .get("source")
                .and_then(Expr::as_str)
                .unwrap_or_default()
                .replace('\\', "/");
            let child = if source.starts_with("./") || source.starts_with("../") {
                Some(folder.join(source.trim_start_matches("./")))
            } else {
                self.installed.get(&calls.join(".")).cloned()
            };
            if let Some(child) = child.filter(|child| child.is_dir()) {
                module.children.insert(name.to_owned(), self.module(&child, &calls)?);
            }
        }
        Ok(module)
    }

    fn blocks(&mut self, folder: &Path) -> Result<Arc<Blocks>> {
        let canonical = fs::canonicalize(folder)?;
        if let Some(known) = self.read.get(&canonical) {
            return Ok(known.clone());
        }
        let mut blocks = Blocks::default();
        for name in file_names(folder)? {
            let path = folder.join(&name);
            let read = if name.ends_with(".json") { json::read } else { hcl::read };
            blocks.add(read(&path.to_string_lossy(), &read_text(&path)?)?);
        }
        Ok(self.read.entry(canonical).or_insert(Arc::new(blocks)).clone())
    }
}

/// The files that core reads, in its order.
fn file_names(folder: &Path) -> Result<Vec<String>> {
    let mut all = BTreeSet::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.path().is_file() {
            all.extend(entry.file_name().into_string());
        }
    }
    let mut found = Vec::new();
    for name in all.iter().filter(|name| !name.starts_with('.')) {
        let plain = name.strip_suffix(".json").unwrap_or(name);
        let stem = match plain.rsplit_once('.') {
            Some((stem, "tofu")) => stem,
            // OpenTofu prefers a `.tofu` file of the same name.
            Some((stem, "tf")) if !all.contains(&format!("{stem}.tofu{}", &name[plain.len()..])) => stem,
            _ => continue,
        };
        let is_override = stem == "override" || stem.ends_with("_override");
        found.push((is_override, name.clone()));
    }
    found.sort();
    Ok(found.into_iter().map(|(_, name)| name).collect())
}

fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    fs::File::open(path)?
        .take(MAX_FILE_SIZE as u64 + 1)
        .read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() <= MAX_FILE_SIZE,
        "{} is larger than {} MiB",
        path.display(),
        MAX_FILE_SIZE >> 20
    );
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n"))
}
