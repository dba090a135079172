//! The `causeway` command, and the commands of a plugin.

mod archive;
mod cache;
mod completions;
mod discover;
mod export;
mod import;
mod install;
mod jobs;
mod mirror;
mod names;
mod new;
mod pin;
pub(crate) mod plugin;
mod program_file;
mod pulumi;
mod stand_in;
mod untaint;
mod upgrade_check;

use std::{
    hash::{BuildHasher, RandomState},
    io::Write,
    path::Path,
    process::ExitCode,
};

use anyhow::{Context, Error, Result};
use causeway_shim::{Installer, Notice};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::provider_cache;

/// Runs any Terraform or OpenTofu provider under Pulumi.
#[derive(Parser)]
#[command(name = "causeway", version)]
enum Command {
    /// Put the plugin where Pulumi finds it
    Install(install::Arguments),
    /// Move state between Terraform and a stack, or change a stack's state
    #[command(subcommand)]
    State(State),
    /// Show what a release of a provider would do to a stack, and change nothing
    UpgradeCheck(upgrade_check::Arguments),
    /// Find the existing objects of a resource type, for `pulumi import --file`
    Discover(discover::Arguments),
    /// Write a project's providers to a folder, for machines with no network
    Mirror(mirror::Arguments),
    /// List or prune the provider cache
    #[command(subcommand)]
    Cache(cache::Command),
    /// Write the repository of a provider binary with names and documentation of its own
    New(new::Arguments),
    /// Print a script that completes these commands in a shell
    Completions(completions::Arguments),
}

#[derive(Subcommand)]
enum State {
    /// Add the resources of a Terraform state file to a stack
    Import(import::Arguments),
    /// Write a stack's bridged resources as a Terraform state file
    Export(export::Arguments),
    /// Keep objects whose create failed, which the next `pulumi up` would replace
    Untaint(untaint::Arguments),
}

/// The help of a command shows those that are about it, and the help of them all shows one for each.
const EXAMPLES: &[&str] = &[
    "install",
    "install --stand-in 1.1.0",
    "state import terraform.tfstate --dry-run",
    "state export terraform.tfstate --stack prod",
    "state untaint web",
    "upgrade-check hashicorp/aws 6.46.0",
    "discover aws_ssm_parameter --filter region=us-east-1 --out found.json",
    "mirror ./providers --platform linux_amd64,darwin_arm64",
    "mirror ./providers --provider hashicorp/random@3.9.0",
    "cache list",
    "cache prune --all --keep 1",
    "new random hashicorp/random 3.9.0",
    "new acme registry.example.com/acme/acme --git https://git.example.com/causeway.git",
    "completions bash > ~/.local/share/bash-completion/completions/causeway",
    "completions zsh > ~/.zfunc/_causeway",
];

/// `path` is the words that lead to `command`, each with a space after it.
fn with_examples(command: clap::Command, path: &str) -> clap::Command {
    let mut examples: Vec<_> = EXAMPLES
        .iter()
        .filter(|example| format!("{example} ").starts_with(path))
        .collect();
    examples.dedup_by(|a, b| path.is_empty() && a.split(' ').next() == b.split(' ').next());
    let examples: String = examples
        .into_iter()
        .map(|example| format!("\n  causeway {example}"))
        .collect();
    let own = command
        .get_after_help()
        .map(|text| format!("{text}\n\n"))
        .unwrap_or_default();
    command
        .after_help(format!("{own}Examples:{examples}"))
        .mut_subcommands(|command| {
            let path = format!("{path}{} ", command.get_name());
            with_examples(command, &path)
        })
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    let command = with_examples(Command::command(), "");
    let result = match Command::from_arg_matches(&command.clone().get_matches()).unwrap_or_else(|error| error.exit()) {
        Command::Install(arguments) => install::run(&arguments),
        Command::State(State::Untaint(arguments)) => untaint::run(&arguments),
        Command::State(State::Import(arguments)) => import::run(&arguments),
        Command::State(State::Export(arguments)) => export::run(&arguments),
        Command::UpgradeCheck(arguments) => upgrade_check::run(&arguments, &mut status),
        Command::Discover(arguments) => discover::run(&arguments),
        Command::Mirror(arguments) => mirror::run(&arguments),
        Command::Cache(command) => cache::run(&command),
        Command::New(arguments) => new::run(&arguments),
        Command::Completions(arguments) => Ok(completions::run(&arguments, command)),
    };
    finish(result, status)
}

/// Shows a command's report and ends with `status`, or shows its error.
fn finish(result: Result<String>, status: ExitCode) -> ExitCode {
    match result {
        Ok(report) => {
            // Whoever closed our output does not want the report.
            _ = std::io::stdout().write_all(report.as_bytes());
            status
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn installer() -> Result<Installer> {
    Ok(Installer::new(
        provider_cache().map_err(Error::msg)?,
        |notice| match notice {
            Notice::Progress(text) => say(&text),
            Notice::Warning(text) => say(&format!("warning: {text}")),
        },
    ))
}

/// Tells the user at once what they must know even if a later step fails.
fn say(line: &str) {
    _ = writeln!(std::io::stderr(), "{line}");
}

/// Writes a new file that only the user can read.
fn write_private(path: &Path, text: &str) -> Result<()> {
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.write(true).create_new(true).open(path);
    let written = file.and_then(|mut file| {
        let written = file.write_all(text.as_bytes()).and_then(|()| file.sync_all());
        written.inspect_err(|_| _ = std::fs::remove_file(path))
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// A random identifier in the form of a UUID.
fn uuid() -> String {
    let [high, low] = [0, 1].map(|half| RandomState::new().hash_one(half));
    let hex = format!("{high:016x}{low:016x}");
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}

#[test]
fn every_command_has_examples_that_parse() {
    fn check(command: &clap::Command) {
        assert!(
            command.get_after_help().unwrap().to_string().contains("\n  causeway "),
            "{}",
            command.get_name()
        );
        command.get_subcommands().for_each(check);
    }
    check(&with_examples(Command::command(), ""));
    for example in EXAMPLES {
        let words = example.split(' ').take_while(|word| *word != ">");
        assert!(
            Command::try_parse_from(["causeway"].into_iter().chain(words)).is_ok(),
            "{example}"
        );
    }
}
