//! `causeway state export`.

use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result, ensure};
use uuid::Uuid;

use super::pulumi::{Stack, ensure_settled};
use crate::{
    host::{Project, runtime, say, write_private},
    migrate::{
        RevealedStack,
        export::{self, Exported},
    },
    pulumi::Property,
    text::counted,
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The state file to write, which must not exist. It holds secrets in plain text [default: standard output]
    file: Option<PathBuf>,
    #[command(flatten)]
    stack: Stack,
}

pub(super) fn run(arguments: &Arguments) -> Result<String> {
    let path = arguments
        .file
        .as_ref()
        .filter(|path| *path != "-")
        .map(std::path::absolute)
        .transpose()?;
    if let Some(path) = &path {
        ensure!(
            !path.exists(),
            "{} exists; move it away, or give another name",
            path.display()
        );
    }
    Project::current().as_ref().map(Project::enter).transpose()?;
    let state = arguments.stack.revealed_state()?;
    ensure_settled(&state)?;
    // No provider is configured, so the config is not needed.
    let stack = RevealedStack::new(state, Property::Null);
    let Exported {
        mut file,
        warnings,
        left_out,
    } = runtime()?.block_on(export::run(&stack))?;
    file.lineage = Uuid::new_v4().to_string();
    let text = file.write()?;
    match &path {
        Some(path) => write_private(path, &text)?,
        // Unlike a report, a state that is cut short must be an error.
        None => std::io::stdout()
            .write_all(text.as_bytes())
            .context("cannot write the state")?,
    }
    warnings.iter().for_each(|warning| say(&format!("warning: {warning}")));
    left_out.iter().for_each(|line| say(&format!("Left out {line}")));
    say(&format!(
        "Exported {}. The stack is unchanged.",
        counted(file.instances.len())
    ));
    Ok(String::new())
}
