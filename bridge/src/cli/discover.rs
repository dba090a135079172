//! `causeway discover`.

use std::{num::NonZeroUsize, path::PathBuf};

use anyhow::{Context, Result, ensure};

use super::pulumi::Stack;
use crate::{
    host::{Project, runtime, say, write_private},
    migrate::{
        TypedInput,
        discover::{self, Search},
    },
    text::counted,
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The resource type, by its Terraform name or its Pulumi token
    #[arg(value_name = "TYPE")]
    wanted: String,
    /// Set an input of the provider's query. Write a list or an object as JSON
    #[arg(long, value_name = "NAME=VALUE")]
    filter: Vec<String>,
    /// Find at most this many
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// Write the file for `pulumi import --file` here [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    stack: Stack,
}

pub(super) fn run(arguments: &Arguments) -> Result<String> {
    let filters = arguments.filter.iter().map(|filter| {
        let (name, text) = filter.split_once('=').context("write each --filter as NAME=VALUE")?;
        Ok(TypedInput {
            name,
            text,
            is_secret: false,
        })
    });
    let search = Search {
        wanted: &arguments.wanted,
        filters: filters.collect::<Result<_>>()?,
        limit: arguments.limit.map(usize::from),
    };
    let out = arguments.out.as_deref().map(std::path::absolute).transpose()?;
    if let Some(out) = &out {
        ensure!(
            !out.exists(),
            "{} exists; remove it, or name another file",
            out.display()
        );
    }
    let project = Project::required()?;
    project.enter()?;
    let packages = project.required_sdks()?;
    let stack = arguments.stack.reveal()?;
    let found = runtime()?.block_on(discover::run(&search, packages, &stack))?;

    let mut report = format!("Found {}", counted(found.new));
    if found.managed > 0 {
        report += &format!(", and {} that the stack has already", found.managed);
    }
    report += ".\n";
    if found.unidentified > 0 {
        report += &format!(
            "warning: the stack has {} of this type with no identity to compare, and the file may have them again; run \
             `pulumi refresh`, and then this command\n",
            counted(found.unidentified)
        );
    }
    let (Some(out), Some(typed)) = (&out, &arguments.out) else {
        say(report.trim_end());
        return Ok(found.import_file);
    };
    write_private(out, &found.import_file)?;
    Ok(format!(
        "{report}To import what {} lists, give it to `pulumi import --file`.\n",
        typed.display()
    ))
}
