//! `causeway state import`.

use std::{
    collections::HashSet,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use causeway_shim::{Address, Locked, statefile::StateFile};
use fs_err as fs;
use semver::Version;

use super::{
    program_file::ProgramFile,
    pulumi::{Stack, ensure_settled},
};
use crate::{
    VERSION,
    host::{Project, Sdk, runtime, say, terminal_installer},
    migrate::{
        Packages, RevealedStack,
        import::{self, Converted, ImportOutcome, StackName, Target, import_outcomes, program},
    },
    pulumi::{STACK_TYPE, StackState},
    spec::{Source, WantedRelease},
    text::counted,
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A terraform.tfstate, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    stack: Stack,
    /// Use this release of a provider [default: the project's package, or else that in .terraform.lock.hcl]
    #[arg(long = "provider", value_name = "SOURCE[@CONSTRAINT]")]
    providers: Vec<String>,
    /// Also write a matching Pulumi YAML program, such as Main.yaml. Its secrets go into the stack's config
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
    /// Let a provider with an alias, or in a module, take all its settings from the environment
    #[arg(long)]
    allow_no_settings: bool,
    /// Show what would be imported, and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// An import that has passed every check, and is yet to be written.
struct Prepared<'a> {
    converted: Converted<'a>,
    outcomes: Vec<ImportOutcome>,
    /// The positions of the resources that the stack lacks.
    added: Vec<usize>,
    program: Option<ProgramFile>,
}

pub(super) fn run(arguments: &Arguments) -> Result<String> {
    let Arguments { stack, dry_run, .. } = arguments;
    let file = read(&arguments.file).with_context(|| format!("cannot import {}", arguments.file.display()))?;
    let project = Project::current().context("there is no Pulumi.yaml here; run this in a Pulumi project")?;
    let packages = packages(arguments, &project)?;
    let program_path = arguments.program.as_ref().map(std::path::absolute).transpose()?;
    project.enter()?;
    let before = stack.export()?;
    ensure_settled(&before.state)?;
    ensure!(
        !before.state.deployment.secrets_providers.is_null(),
        "the stack's state names no secrets provider yet; first run `pulumi up` with a program that has no resources"
    );
    let name = stack_name(stack, &project, &before.state)?;
    let revealed = if before.state.resources().is_empty() {
        StackState::default()
    } else {
        stack.revealed_state()?
    };
    let target = Target {
        name,
        stack: RevealedStack::new(revealed, stack.config()?),
        packages,
        allows_no_settings: arguments.allow_no_settings,
    };
    let prepared = prepare(&file, &target, &project, program_path).context("nothing was imported")?;
    if file.is_early {
        say(
            "warning: Terraform 0.x marked few secrets, and recorded no dependency that passed through a variable; \
             read the program before you commit it, and a preview before you destroy",
        );
    }

    let mut report = describe(&prepared.converted, &prepared.outcomes, *dry_run);
    let (count, name) = (counted(prepared.added.len()), &target.name.stack);
    if *dry_run {
        return Ok(format!(
            "{report}Would import {count} into {name}. Nothing was changed.\n"
        ));
    }
    if !prepared.added.is_empty() {
        let mut after = before.state.clone();
        prepared.converted.add_to(&mut after, &target.name, &prepared.added);
        stack.change_state(&before, &after)?;
    }
    report += &format!("Imported {count} into {name}.\n");

    let is_used = |sdk: &&Sdk| {
        prepared
            .converted
            .providers
            .iter()
            .any(|provider| provider.sdk == **sdk)
    };
    let additions: Vec<_> = target
        .packages
        .lacking()
        .filter(is_used)
        .filter_map(package_add)
        .collect();
    if let Some(program) = prepared.program {
        let unfinished = "the objects are in the stack, but the program is not complete; run this command again";
        report += &program.write(stack, &additions).context(unfinished)?;
    } else {
        report += "`pulumi up` deletes what the program does not declare; --program writes one that matches.\n";
        report.extend(
            additions
                .iter()
                .map(|words| format!("A program needs: pulumi {}\n", words.join(" "))),
        );
    }
    Ok(report)
}

fn prepare<'a>(
    file: &'a StateFile,
    target: &Target,
    project: &Project,
    program_path: Option<PathBuf>,
) -> Result<Prepared<'a>> {
    let RevealedStack { state, config } = &target.stack;
    let mut converted = runtime()?.block_on(import::convert(file, target))?;
    let outcomes = import_outcomes(&mut converted, state)?;
    let added: Vec<_> = (0..outcomes.len())
        .filter(|at| outcomes[*at] == ImportOutcome::Added)
        .collect();
    let mut providers = added
        .iter()
        .map(|at| &converted.providers[converted.resources[*at].provider]);
    if let Some(provider) = providers.find(|provider| provider.is_outdated) {
        bail!(
            "the config has other settings than {} was deployed with; run `pulumi up` first",
            provider.urn
        );
    }
    let place = |path| {
        ProgramFile::new(
            path,
            program::write(&converted),
            project,
            config,
            converted.has_others(state),
        )
    };
    let program = program_path.map(place).transpose()?;
    Ok(Prepared {
        converted,
        outcomes,
        added,
        program,
    })
}

fn read(path: &Path) -> Result<StateFile> {
    let source: Box<dyn Read> = if path == "-" {
        Box::new(std::io::stdin())
    } else {
        Box::new(fs::File::open(path)?)
    };
    let mut bytes = Vec::new();
    source.take(StateFile::MAX_SIZE as u64 + 1).read_to_end(&mut bytes)?;
    Ok(StateFile::read(&bytes)?)
}

fn packages(arguments: &Arguments, project: &Project) -> Result<Packages> {
    let release = |provider: &String| -> Result<(Address, Version)> {
        let WantedRelease { address, constraint } = WantedRelease::parse(provider)?;
        let version = terminal_installer()?.choose(&address, &constraint)?;
        Ok((address, version))
    };
    let flags = arguments.providers.iter().map(release).collect::<Result<Vec<_>>>()?;
    let lock = arguments.file.with_file_name(".terraform.lock.hcl");
    let locked = if lock.is_file() {
        Locked::read(&fs::read(&lock)?)
    } else {
        Ok(Vec::new())
    };
    let locked = locked.with_context(|| format!("cannot read {}; correct it, or move it away", lock.display()))?;
    let listed = project
        .wanted_releases()?
        .into_iter()
        .map(|wanted| wanted.address)
        .collect();
    Packages::new(
        &flags,
        project.sdks().into_iter().collect::<Result<_>>()?,
        listed,
        &locked,
    )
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

/// A line for each object that needs a word, or in a dry run for all.
fn describe(converted: &Converted, outcomes: &[ImportOutcome], lists_all: bool) -> String {
    let mut lines = Vec::new();
    let needed: HashSet<_> = converted
        .file
        .instances
        .iter()
        .flat_map(|instance| &instance.dependencies)
        .collect();
    for (position, (instance, outcome)) in converted.file.instances.iter().zip(outcomes).enumerate() {
        let resource = &converted.resources[position];
        let (sign, remark) = match outcome {
            ImportOutcome::Added if instance.is_deposed => ('+', "; deposed, so the next `pulumi up` deletes it"),
            ImportOutcome::Added if instance.is_tainted && needed.contains(&position) => (
                '+',
                "; tainted, so the next `pulumi up` replaces it. Make its dependents refer to it first",
            ),
            ImportOutcome::Added if instance.is_tainted => ('+', "; tainted, so the next `pulumi up` replaces it"),
            ImportOutcome::Changed => ('!', "; the stack has it with other outputs, and keeps those"),
            ImportOutcome::Superseded => (
                '!',
                "; deposed, and left out because this file has been imported before",
            ),
            _ if !lists_all => continue,
            ImportOutcome::Added => ('+', ""),
            ImportOutcome::Present => ('=', "; in the stack already"),
        };
        lines.push(format!(
            "{sign} {} ({}){remark}\n",
            resource.urn.name(),
            resource.urn.token()
        ));
    }
    let (data, own): (Vec<_>, Vec<_>) = converted.file.left_out.iter().partition(|address| address.is_data());
    lines.extend(
        own.iter()
            .map(|address| format!("- {address}; left out, since no provider manages it\n")),
    );
    lines.extend((!data.is_empty()).then(|| format!("Data sources left out: {}\n", data.len())));
    let present = outcomes
        .iter()
        .filter(|outcome| **outcome == ImportOutcome::Present)
        .count();
    lines.extend((present > 0).then(|| format!("In the stack already: {present}\n")));
    lines.concat()
}

/// The words that add a package to the project.
fn package_add(sdk: &Sdk) -> Option<Vec<String>> {
    let Source::Remote { url, version } = &sdk.spec.source else {
        return None;
    };
    Some(
        ["package", "add", &format!("causeway@{VERSION}"), url, version]
            .map(String::from)
            .into(),
    )
}
