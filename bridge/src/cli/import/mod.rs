//! `causeway state import`.

mod destination;
mod preview;
mod reading;
mod summary;
mod writing;

use std::{io::Write, path::PathBuf, process::ExitCode};

use anyhow::{Context, Result, anyhow, ensure};

use self::{
    destination::{Destination, Situation},
    preview::Preview,
    reading::Reading,
    summary::Forecast,
    writing::Prepared,
};
use super::pulumi::{Stack, ensure_settled};
use crate::{
    host::{Printed, Project, STACK_SIZE, runtime, say},
    migrate::{
        RevealedStack,
        import::{self, Converted, Estate, ImportOutcome, StackName, Target, declare, import_outcomes},
    },
    pulumi::{STACK_TYPE, StackState},
    text::{abridged, counted},
};

/// The exit status when the import is done, and an object would be replaced. It is that of `upgrade-check`.
const BREAKS: u8 = 4;

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 if no object would be replaced; 4 if the import is done, but `pulumi up` would \
                        replace an object or its preview fails; 1 if the import failed."
)]
pub(super) struct Arguments {
    #[command(flatten)]
    source: reading::Wanted,
    #[command(flatten)]
    stack: Stack,
    /// Write the program to this file [default: the project's own program, in its language]
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
    /// Write no program. The resources are protected until one declares them
    #[arg(long, conflicts_with = "program")]
    no_program: bool,
    /// Do not end with `pulumi preview`
    #[arg(long)]
    no_preview: bool,
    /// Let a provider take from the environment the settings that the stack's config lacks
    #[arg(long)]
    allow_no_settings: bool,
    /// Show what would be imported, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(arguments: &Arguments) -> Result<Printed> {
    // A configuration nests as deeply as a value does.
    let thread = std::thread::Builder::new().stack_size(STACK_SIZE);
    let ended = std::thread::scope(|scope| anyhow::Ok(thread.spawn_scoped(scope, || import(arguments))?.join()))?;
    ended.map_err(|_| anyhow!("Causeway failed through a bug of its own; please report it"))?
}

fn import(arguments: &Arguments) -> Result<Printed> {
    let Arguments { stack, dry_run, .. } = arguments;
    let runtime = runtime()?;
    let project = Project::required()?;
    let Reading {
        estate,
        packages,
        hand_over,
    } = arguments.source.read(&project)?;
    let wanted_file = arguments.program.as_ref().map(std::path::absolute).transpose()?;
    project.enter()?;
    let before = stack.export()?;
    let mut target = Target {
        name: stack_name(stack, &project, &before.state)?,
        stack: reveal(stack, &before.state)?,
        packages,
        allows_no_settings: arguments.allow_no_settings,
    };
    let converted = runtime.block_on(import::convert(&estate, &mut target));
    let prepared =
        converted.and_then(|converted| prepare(converted, &estate, &target, &project, arguments, wanted_file));
    let mut prepared = prepared.context("nothing was imported")?;
    if estate.file.is_early {
        say(
            "warning: Terraform 0.x marked few secrets, and recorded no dependency that passed through a variable; \
             read the program before you commit it, and a preview before you destroy",
        );
    }

    let mut text = summary::objects(&prepared.converted, &prepared.outcomes, *dry_run);
    let (count, name) = (counted(prepared.added.len()), &target.name.stack);
    if *dry_run {
        text += &format!("Would import {count} into {name}. Nothing was changed.\n");
    } else {
        let written = prepared.write(&target, &project, stack, &before)?;
        text += &format!("Imported {count} into {name}.\n{written}");
    }
    text += &summary::remarks(&prepared.converted, &prepared.declared, &prepared.added);
    text += &hand_over;

    // Now, since the user may not wait for the preview.
    _ = std::io::stdout().write_all(text.as_bytes());
    let preview = (!arguments.no_preview && !dry_run).then(|| {
        say("Running `pulumi preview`");
        Preview::run(stack)
    });
    let (verdict, is_safe) = judge(&prepared, preview.transpose()?);
    Ok(Printed {
        text: verdict,
        status: if is_safe {
            ExitCode::SUCCESS
        } else {
            ExitCode::from(BREAKS)
        },
    })
}

fn reveal(stack: &Stack, state: &StackState) -> Result<RevealedStack> {
    ensure_settled(state)?;
    ensure!(
        !state.deployment.secrets_providers.is_null(),
        "the stack's state names no secrets provider yet; first run `pulumi up` with a program that has no resources"
    );
    let revealed = if state.resources().is_empty() {
        StackState::default()
    } else {
        stack.revealed_state()?
    };
    Ok(RevealedStack::new(revealed, stack.config()?))
}

fn prepare<'a>(
    mut converted: Converted<'a>,
    estate: &Estate,
    target: &Target,
    project: &Project,
    arguments: &Arguments,
    wanted_file: Option<PathBuf>,
) -> Result<Prepared<'a>> {
    let RevealedStack { state, config } = &target.stack;
    let outcomes = import_outcomes(&mut converted, &estate.addresses, state)?;
    let added: Vec<_> = (0..outcomes.len())
        .filter(|at| outcomes[*at] == ImportOutcome::Added)
        .collect();
    for provider in added
        .iter()
        .map(|at| &converted.providers[converted.resources[*at].provider])
    {
        ensure!(
            provider.outdated.is_empty(),
            "the config or the configuration has other settings ({}) than {} was deployed with; run `pulumi up` first, \
             with those in the stack's config",
            provider.outdated.join(", "),
            provider.urn
        );
    }
    let situation = Situation {
        project,
        stack: &arguments.stack,
        has_others: converted.has_others(state),
    };
    let is_asked_for = wanted_file.is_some();
    let destination = (!arguments.no_program)
        .then(|| Destination::choose(wanted_file, &situation))
        .transpose()?;
    let mut surroundings = destination
        .as_ref()
        .map(|it| it.surroundings(project))
        .transpose()?
        .unwrap_or_default();
    surroundings.config = config.get(&target.name.project).clone();
    let declared = declare(&converted, &surroundings);
    let has_news = |destination: &Destination| {
        !declared.program.resources.is_empty() && (destination.is_run() || is_asked_for || !added.is_empty())
    };
    let is_run = destination.as_ref().is_some_and(Destination::is_run);
    let destination = destination.filter(has_news);
    destination
        .iter()
        .try_for_each(|destination| destination.ensure_free(&declared.program))?;
    Ok(Prepared {
        converted,
        outcomes,
        added,
        declared,
        destination,
        is_run,
    })
}

/// What the next `pulumi up` would do, and whether it is safe to go on.
fn judge(prepared: &Prepared, preview: Option<Preview>) -> (String, bool) {
    let Prepared {
        converted,
        added,
        is_run,
        ..
    } = prepared;
    if let Some(preview) = preview {
        if *is_run && !preview.is_success {
            let errors: Vec<_> = preview.errors().map(String::from).collect();
            let errors = abridged(errors.into_iter(), 10).join("\n");
            let heading = "The import is done, but `pulumi preview` fails. Correct this before any `pulumi up`";
            return (format!("\n{heading}:\n{errors}\n"), false);
        }
        // A program that we did not write may declare the same names, as for another workspace.
        let forecast = Forecast::previewed(converted, &preview, *is_run);
        let is_safe = forecast.losses == 0;
        if *is_run || !is_safe {
            return (forecast.describe("Preview"), is_safe);
        }
    }
    let forecast = Forecast::planned(converted, added);
    let is_safe = forecast.losses == 0;
    (forecast.describe("The providers' plans"), is_safe)
}

fn stack_name(stack: &Stack, project: &Project, state: &StackState) -> Result<StackName> {
    match state.resources().iter().find(|resource| resource.token == STACK_TYPE) {
        Some(root) => Ok(StackName {
            stack: root.urn.stack().into(),
            project: root.urn.project().into(),
        }),
        None => Ok(StackName {
            stack: stack.short_name()?,
            project: project.name()?,
        }),
    }
}
