//! `causeway new --from`: reading a static provider's repository, and checking what is made of it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use fs_err as fs;
use walkdir::{DirEntry, WalkDir};

use crate::{
    host::real_path,
    migrate::static_provider::{GoSource, ProviderShapes, Repository, reproduce},
    plugin::{inspect, schema},
    published::{Difference, MAX_SCHEMA_SIZE},
    spec::{Manifest, ProviderInfo, Source},
    text::abridged,
};

/// The file of the new repository that lists what is left to its makers.
pub(super) const TO_DO: &str = "TODO.md";

/// Folders whose Go is not the provider's own.
const FOREIGN: [&str; 6] = ["examples", "node_modules", "sdk", "testdata", "upstream", "vendor"];
/// The most lines of a list that are printed.
const MAX_LINES: usize = 20;

pub(super) struct StaticProvider {
    schema_file: PathBuf,
    repository: Repository,
    /// A line for each change that it makes to the Terraform provider.
    patches: Vec<String>,
}

pub(super) struct Reproduced {
    pub(super) manifest: String,
    pub(super) summary: String,
    pub(super) to_do: Option<String>,
}

impl StaticProvider {
    pub(super) fn read(folder: &Path) -> Result<StaticProvider> {
        let schema_file = find_schema(folder, &own_files(folder)?)?;
        // Given a folder within the repository, we would miss some of its Go and its patches.
        let whole = real_path(&schema_file)?;
        let commands = whole.ancestors().nth(2).filter(|it| it.ends_with("provider/cmd"));
        let folder = commands.and_then(|it| it.ancestors().nth(2)).unwrap_or(folder);
        let files = own_files(folder)?;
        let metadata_file = schema_file.with_file_name("bridge-metadata.json");
        let mut metadata = Default::default();
        if metadata_file.exists() {
            metadata = serde_json::from_str(&read_text(&metadata_file)?)
                .with_context(|| format!("{} is not the Go bridge's metadata", metadata_file.display()))?;
        }
        let (mut source, mut patches) = (GoSource::default(), Vec::new());
        for file in &files {
            let path = file
                .strip_prefix(folder)
                .unwrap_or(file)
                .to_string_lossy()
                .replace('\\', "/");
            if path.ends_with(".go") && !path.ends_with("_test.go") {
                source.add_file(&path, &read_text(file)?);
            } else if path.ends_with(".patch") {
                patches.push(format!(
                    "{path}: a patch to the Terraform provider, which the plugin runs without it"
                ));
            } else if path.ends_with("go.mod") {
                patches.extend(forks(&path, &read_text(file)?));
            }
        }
        Ok(StaticProvider {
            repository: Repository {
                schema: schema::read(&schema_file)?,
                metadata,
                source,
            },
            schema_file,
            patches,
        })
    }

    pub(super) fn name(&self, given: Option<&str>) -> Result<String> {
        let own = &self.repository.schema.name;
        ensure!(
            given.is_none_or(|given| given == own),
            "{} is the schema of the package {own}, and a plugin of another name cannot take over its stacks; give \
             that name first, as in `causeway new {own} SOURCE VERSION --from DIR`",
            self.schema_file.display()
        );
        Ok(own.clone())
    }

    pub(super) fn source(&self, given: Option<&str>) -> Result<String> {
        given.map(String::from).or(self.repository.upstream()).with_context(|| {
            let (file, name) = (self.schema_file.display(), &self.repository.schema.name);
            format!("{file} credits no Terraform provider; name it: causeway new {name} NAMESPACE/TYPE --from DIR")
        })
    }

    pub(super) fn version(&self) -> String {
        self.repository.version()
    }

    /// `plain` is a manifest that only names the package and its provider.
    pub(super) fn reproduce(&self, plain: &str, allows_breaking: bool) -> Result<Reproduced> {
        let ProviderInfo(spec) = ProviderInfo::from_manifest(plain)?;
        let shapes = inspect(&spec, |session| {
            ProviderShapes::of(&session.package).map_err(|error| session.explain(error))
        })?;
        let mut manifest: Manifest = spec.manifest.clone();
        reproduce(&self.repository, &shapes, &mut manifest);

        let (old, file) = (&self.repository.schema, self.schema_file.display());
        let provider = match &spec.source {
            Source::Remote { url, version } => format!("{url} {version}"),
            Source::Local { path } => path.clone(),
        };
        ensure!(
            old.resources.is_empty() || !manifest.resources.is_empty(),
            "{file} is of another provider: {provider} has none of its resources; name the right one, as in \
             `causeway new {} NAMESPACE/TYPE --from DIR`",
            old.name
        );
        let manifest = toml::to_string(&manifest)?;
        let differences = ProviderInfo::from_manifest(&manifest)
            .map_err(anyhow::Error::from)
            .and_then(|info| schema::differences(old, &info.0))
            .with_context(|| format!("{file} has something that no manifest can say"))?;
        let (breaking, others): (Vec<_>, Vec<_>) = differences.iter().partition(|it| it.is_breaking);
        let breaking: Vec<_> = breaking.into_iter().map(Difference::to_string).collect();
        if !breaking.is_empty() && !allows_breaking {
            bail!(
                "{provider} does not give the package of {file}, so nothing was written:\n{}\nIf that is of another \
                 release of the provider, name it: causeway new {} SOURCE VERSION --from DIR. If its Go code or its \
                 patches make the difference, go on with --allow-breaking",
                indented(&breaking),
                old.name
            );
        }
        Ok(self.report(manifest, &breaking, others.len()))
    }

    fn report(&self, manifest: String, breaking: &[String], harmless: usize) -> Reproduced {
        let mut unseen = [&self.repository.source.unseen[..], &self.patches].concat();
        if !self.repository.source.has_provider_info {
            unseen.push(
                "resources.go: no `ProviderInfo` was found in Go, so nothing is known of callbacks, `delete_first` or generated names".into(),
            );
        }
        let mut summary = format!(
            "Its package was compared with {}. Differences that would break a program: {}. Others, \
             which `schema diff` lists: {harmless}.\n",
            self.schema_file.display(),
            breaking.len()
        );
        let mut to_do = String::new();
        for (heading, lines) in [
            ("What would break a program", breaking),
            ("What no schema shows", &unseen),
        ] {
            if !lines.is_empty() {
                summary += &format!("{heading}, as {TO_DO} lists it:\n{}\n", indented(lines));
                to_do += &format!("\n## {heading}\n\n");
                to_do.extend(lines.iter().map(|line| format!("- [ ] {line}\n")));
            }
        }
        let to_do = (!to_do.is_empty()).then(|| format!("# Left from the static provider\n{to_do}"));
        Reproduced {
            manifest,
            summary,
            to_do,
        }
    }
}

fn indented(lines: &[String]) -> String {
    abridged(lines.iter().cloned(), MAX_LINES)
        .iter()
        .map(|line| format!("  {line}"))
        .collect::<Vec<_>>()
        .join("\n")
}

fn own_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_own = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || FOREIGN.contains(&&*name))
    };
    ensure!(
        folder.is_dir(),
        "{} is no folder; give the static provider's repository",
        folder.display()
    );
    let entries = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_own);
    let paths = entries
        .map(|entry| entry.map(DirEntry::into_path))
        .collect::<Result<Vec<_>, _>>()?;
    Ok(paths.into_iter().filter(|path| path.is_file()).collect())
}

fn find_schema(folder: &Path, files: &[PathBuf]) -> Result<PathBuf> {
    let is_in_place = |file: &&PathBuf| {
        let parent = file.parent().unwrap_or(folder);
        let name = parent.file_name().unwrap_or_default().to_string_lossy();
        file.ends_with("schema.json") && (parent == folder || name.starts_with("pulumi-resource-"))
    };
    match files.iter().filter(is_in_place).collect::<Vec<_>>()[..] {
        [only] => Ok(only.clone()),
        [] => bail!(
            "{} has no provider/cmd/pulumi-resource-NAME/schema.json; give the repository of a static provider, in \
             which `make tfgen` writes that file",
            folder.display()
        ),
        [first, second, ..] => bail!(
            "both {} and {} are schemas; give the folder of one",
            first.display(),
            second.display()
        ),
    }
}

fn read_text(file: &Path) -> Result<String> {
    let (shown, most) = (file.display(), MAX_SCHEMA_SIZE >> 20);
    ensure!(
        fs::metadata(file)?.len() <= MAX_SCHEMA_SIZE,
        "{shown} is larger than {most} MiB; move it away"
    );
    Ok(fs::read_to_string(file)?.trim_start_matches('\u{feff}').to_owned())
}

/// Where a `go.mod` puts another module in the place of a Terraform provider. A folder in its place has patches.
fn forks(path: &str, text: &str) -> Vec<String> {
    let fork = |(line, number): (&str, usize)| {
        let (module, replacement) = line.split_once("=>")?;
        let replacement = replacement.split_whitespace().next()?;
        let is_fork = module.contains("/terraform-provider-") && !replacement.starts_with('.');
        is_fork.then(|| {
            format!("{path}:{number}: the Terraform provider is the fork {replacement}, and the plugin's is not")
        })
    };
    text.lines().zip(1..).filter_map(fork).collect()
}
