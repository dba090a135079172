//! The `causeway` command.

mod cache;
mod install;
mod mirror;
mod pulumi;
mod stand_in;
mod untaint;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Runs any Terraform or OpenTofu provider under Pulumi.
#[derive(Parser)]
#[command(name = "causeway", version)]
enum Command {
    /// Put the plugin where Pulumi finds it
    Install(install::Arguments),
    /// Change a stack's state
    #[command(subcommand)]
    State(State),
    /// Write a project's providers to a folder, for machines with no network
    Mirror(mirror::Arguments),
    /// List or prune the provider cache
    #[command(subcommand)]
    Cache(cache::Command),
}

#[derive(Subcommand)]
enum State {
    /// Keep objects whose create failed, which the next `pulumi up` would replace
    Untaint(untaint::Arguments),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Install(arguments) => install::run(&arguments),
        Command::State(State::Untaint(arguments)) => untaint::run(&arguments),
        Command::Mirror(arguments) => mirror::run(&arguments),
        Command::Cache(command) => cache::run(&command),
    };
    match result {
        Ok(report) => {
            // Whoever closed our output does not want the report.
            _ = std::io::Write::write_all(&mut std::io::stdout(), report.as_bytes());
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
