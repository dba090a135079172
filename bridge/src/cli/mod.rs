//! The `causeway` command: its arguments, what it prints, and the `pulumi` program that it runs.

mod add;
mod cache;
mod discover;
mod export;
mod import;
mod install;
mod invoke;
mod language;
mod mirror;
mod new;
mod package_add;
mod pulumi;
mod sources;
mod stand_in;
mod table;
mod types;
mod untaint;
mod upgrade_check;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::{host::run_command, plugin::completions};

/// Runs any Terraform or OpenTofu provider under Pulumi.
#[derive(Parser)]
#[command(name = "causeway", version)]
enum Command {
    /// Add a provider to the Pulumi project as a package, or change or upgrade one that it has
    Add(Box<add::Arguments>),
    /// List a provider's types, with their Pulumi names
    Types(types::Arguments),
    /// Put the plugin where Pulumi finds it
    Install(install::Arguments),
    /// Move state between Terraform and a stack, or change a stack's state
    #[command(subcommand)]
    State(State),
    /// Show what a release of a provider would do to a stack, and change nothing
    UpgradeCheck(upgrade_check::Arguments),
    /// Find the existing objects of a resource type, for `pulumi import --file`
    Discover(discover::Arguments),
    /// Run one of a provider's actions now, with the stack's settings
    Invoke(invoke::Arguments),
    /// Write a project's providers to a folder, for machines with no network
    Mirror(mirror::Arguments),
    /// List or prune the cached providers, with their schemas and documentation
    #[command(subcommand)]
    Cache(cache::Command),
    /// Write the repository of a plugin with a name of its own, or of one that replaces a static provider
    New(new::Arguments),
    /// Print a script that completes these commands in a shell
    Completions(completions::Arguments),
}

#[derive(Subcommand)]
enum State {
    /// Add the resources of a Terraform state file to a stack, and write their program
    Import(import::Arguments),
    /// Write a stack's bridged resources as a Terraform state file
    Export(export::Arguments),
    /// Keep objects whose create failed, which the next `pulumi up` would replace
    Untaint(untaint::Arguments),
}

/// The help of a command shows those that are about it, and the help of them all shows one for each.
const EXAMPLES: &[&str] = &[
    "add hashicorp/random 3.9.0",
    "add aws 6.46.0 --include aws_s3_bucket",
    "add aws --include aws_vpc,aws_subnet",
    "add aws 6.47.0",
    "add aws --without include=aws_subnet",
    "types aws bucket",
    "install",
    "install --stand-in 1.1.0",
    "state import terraform.tfstate --dry-run",
    "state import ../infra/terraform.tfstate --target module.network",
    "state export terraform.tfstate --stack prod",
    "state untaint web",
    "upgrade-check hashicorp/aws 6.46.0",
    "discover aws_ssm_parameter --filter region=us-east-1 --out found.json",
    "invoke aws_lambda_invoke function_name=migrate payload={}",
    "invoke local_command command=./deploy.sh --secret stdin=DEPLOY_TOKEN",
    "mirror ./providers --platform linux_amd64,darwin_arm64",
    "mirror ./providers --provider hashicorp/random@3.9.0",
    "cache list",
    "cache prune --all --keep 1",
    "cache prune --schemas",
    "new random hashicorp/random 3.9.0",
    "new tls hashicorp/tls 4.3.0 --from ../pulumi-tls --package-version 5.5.1",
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
    let command = with_examples(Command::command(), "");
    let given = Command::from_arg_matches(&command.clone().get_matches()).unwrap_or_else(|error| error.exit());
    match given {
        Command::Add(arguments) => run_command(|| add::run(&arguments)),
        Command::Types(arguments) => run_command(|| types::run(&arguments)),
        Command::Install(arguments) => run_command(|| install::run(&arguments)),
        Command::State(State::Untaint(arguments)) => run_command(|| untaint::run(&arguments)),
        Command::State(State::Import(arguments)) => run_command(|| import::run(&arguments)),
        Command::State(State::Export(arguments)) => run_command(|| export::run(&arguments)),
        Command::UpgradeCheck(arguments) => run_command(|| upgrade_check::run(&arguments)),
        Command::Discover(arguments) => run_command(|| discover::run(&arguments)),
        Command::Invoke(arguments) => run_command(|| invoke::run(&arguments)),
        Command::Mirror(arguments) => run_command(|| mirror::run(&arguments)),
        Command::Cache(command) => run_command(|| cache::run(&command)),
        Command::New(arguments) => run_command(|| new::run(&arguments)),
        Command::Completions(arguments) => run_command(|| Ok(completions::run(&arguments, command))),
    }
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
