//! A package's `schema` and `schema diff`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use fs_err as fs;

use super::inspect::inspect;
use crate::{
    ops,
    published::{Difference, MAX_SCHEMA_SIZE, PublishedSchema, compare},
    pulumi::PluginName,
    spec::PackageSpec,
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List each difference from an earlier schema, and fail if one would break a program
    Diff {
        /// A schema.json of this package, such as a static provider's
        old: PathBuf,
    },
}

pub(super) fn run(arguments: &Arguments, spec: &PackageSpec) -> Result<String> {
    let Some(Command::Diff { old: file }) = &arguments.command else {
        return Ok(text_of(spec)? + "\n");
    };
    let (old, shown) = (read(file)?, file.display());
    ensure!(
        old.name == spec.name(),
        "{shown} is the schema of the package {}; give one of {}",
        old.name,
        spec.name()
    );
    let (breaking, others): (Vec<_>, Vec<_>) = differences(&old, spec)?.into_iter().partition(|it| it.is_breaking);
    let mut text: String = others.iter().map(|it| format!("{it}\n")).collect();
    if breaking.is_empty() {
        return Ok(format!("{text}No difference from {shown} would break a program.\n"));
    }
    text.extend(breaking.iter().map(|it| format!("BREAKING: {it}\n")));
    bail!(
        "the package differs from {shown}:\n\n{text}\nKeep each old form in the manifest, or make this a major release."
    )
}

fn text_of(spec: &PackageSpec) -> Result<String> {
    inspect(spec, |session| ops::package_schema(session, &PluginName::causeway()))
}

/// How the package differs from `old`.
pub(crate) fn differences(old: &PublishedSchema, spec: &PackageSpec) -> Result<Vec<Difference>> {
    let new = PublishedSchema::parse(&text_of(spec)?).map_err(anyhow::Error::msg)?;
    Ok(compare(old, &new))
}

pub(crate) fn read(file: &Path) -> Result<PublishedSchema> {
    let shown = file.display();
    ensure!(
        std::fs::metadata(file)
            .with_context(|| format!("cannot read {shown}"))?
            .len()
            <= MAX_SCHEMA_SIZE,
        "{shown} is larger than {} MiB, which no package schema is",
        MAX_SCHEMA_SIZE >> 20
    );
    let text = fs::read_to_string(file).context("give a package schema, as JSON in UTF-8")?;
    PublishedSchema::parse(&text).map_err(|reason| anyhow!("{shown} is no package schema: {reason}"))
}
