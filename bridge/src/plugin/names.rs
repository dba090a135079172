//! A package's `names check` and `names record`.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use fs_err as fs;

use super::inspect::inspect;
use crate::{host::write_whole, model::NamesRecord, ops, spec::PackageSpec};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Fail if the package differs from its record, and say how to keep each old form
    Check(Record),
    /// Record the package's names and shapes as they are now
    Record(Record),
}

#[derive(clap::Args)]
pub(super) struct Record {
    /// The record
    #[arg(default_value = "names.txt")]
    file: PathBuf,
}

pub(super) fn run(command: &Command, spec: &PackageSpec) -> Result<String> {
    let (Command::Check(Record { file }) | Command::Record(Record { file })) = command;
    let shown = file.display();
    let names = inspect(spec, ops::names_record)?;
    let recorded = match (command, file.exists()) {
        (Command::Record(_), false) => NamesRecord::default(),
        _ => {
            let text = fs::read_to_string(file).context("cannot read the record; make it with `names record`")?;
            let damaged = |reason| anyhow!("cannot read {shown}: {reason}; restore it, or delete it and record anew");
            NamesRecord::from_text(&text).map_err(damaged)?
        }
    };
    let changes = names.since(&recorded);
    let breaking: String = changes
        .breaking
        .iter()
        .chain(&changes.lost_tokens)
        .map(|change| format!("{change}\n"))
        .collect();
    match command {
        Command::Record(_) if !changes.lost_tokens.is_empty() => {
            let lost_tokens = changes.lost_tokens.join("\n");
            bail!("nothing was recorded:\n{lost_tokens}\nIf no stack has such objects, take the type out of {shown}.")
        }
        Command::Record(_) => {
            write_whole(file, names.to_text().as_bytes())?;
            Ok(format!("{breaking}Recorded the package's names in {shown}.\n"))
        }
        _ if !breaking.is_empty() => {
            bail!("the package differs from {shown}:\n\n{breaking}\nTo accept what is left, run `names record`.")
        }
        _ if changes.added > 0 => {
            bail!(
                "nothing has changed form, but {shown} lacks {} of the package's names; run `names record`",
                changes.added
            )
        }
        _ => Ok(format!("The package is as {shown} records it.\n")),
    }
}
