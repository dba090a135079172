//! `causeway invoke`.

use anyhow::{Context, Result};

use super::pulumi::Stack;
use crate::{
    host::{Project, runtime, variable},
    migrate::{TypedInput, invoke},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The action, by its Terraform name or its Pulumi token
    action: String,
    /// Its arguments. Write a list or an object as JSON
    #[arg(value_name = "NAME=VALUE")]
    values: Vec<String>,
    /// Take an argument from this environment variable, and hide it in all messages
    #[arg(long, value_name = "NAME=VARIABLE")]
    secret: Vec<String>,
    #[command(flatten)]
    stack: Stack,
}

pub(super) fn run(arguments: &Arguments) -> Result<String> {
    let mut secrets = Vec::new();
    for secret in &arguments.secret {
        let (name, variable_name) = secret.split_once('=').context("write each --secret as NAME=VARIABLE")?;
        // What follows the sign may be the secret itself.
        let unset = || format!("--secret {name}: give the name of an environment variable that is set");
        secrets.push((name, variable(variable_name).with_context(unset)?));
    }
    let mut inputs = Vec::new();
    for value in &arguments.values {
        let (name, text) = value.split_once('=').context("write each argument as NAME=VALUE")?;
        inputs.push(TypedInput {
            name,
            text,
            is_secret: false,
        });
    }
    inputs.extend(secrets.iter().map(|(name, text)| TypedInput {
        name,
        text,
        is_secret: true,
    }));

    let project = Project::required()?;
    project.enter()?;
    let packages = project.required_sdks()?;
    let stack = arguments.stack.reveal()?;
    runtime()?.block_on(invoke::run(&arguments.action, &inputs, packages, &stack))?;
    Ok(format!("Ran {}.\n", arguments.action))
}
