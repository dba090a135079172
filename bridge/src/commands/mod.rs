//! The `causeway` command.

mod cache;
mod export;
mod import;
mod install;
mod jobs;
mod mirror;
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
use clap::{Parser, Subcommand};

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
    /// Write a project's providers to a folder, for machines with no network
    Mirror(mirror::Arguments),
    /// List or prune the provider cache
    #[command(subcommand)]
    Cache(cache::Command),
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

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    let result = match Command::parse() {
        Command::Install(arguments) => install::run(&arguments),
        Command::State(State::Untaint(arguments)) => untaint::run(&arguments),
        Command::State(State::Import(arguments)) => import::run(&arguments),
        Command::State(State::Export(arguments)) => export::run(&arguments),
        Command::UpgradeCheck(arguments) => upgrade_check::run(&arguments, &mut status),
        Command::Mirror(arguments) => mirror::run(&arguments),
        Command::Cache(command) => cache::run(&command),
    };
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
    Ok(Installer::new(provider_cache().map_err(Error::msg)?, |notice| match notice {
        Notice::Progress(text) => _ = writeln!(std::io::stderr(), "{text}"),
        Notice::Warning(text) => _ = writeln!(std::io::stderr(), "warning: {text}"),
    }))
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
