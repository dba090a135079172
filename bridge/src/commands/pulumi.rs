//! Running the Pulumi CLI. A stack is read and changed only through it, so every backend and secrets provider works.

use std::{
    io::Write,
    process::{Command, Stdio},
    time::{SystemTime, UNIX_EPOCH},
};

use anyhow::{Context, Result, ensure};
use causeway_shim::{Value, json};

use super::{say, write_private};
use crate::{convert::members, project::Project, property::Property};

/// The stack that a command works on.
#[derive(clap::Args)]
pub(super) struct Stack {
    /// The stack [default: the current one]
    #[arg(long, short)]
    pub(super) stack: Option<String>,
}

impl Stack {
    /// Its state, with secrets encrypted.
    pub(super) fn export(&self) -> Result<Value> {
        self.json(&["stack", "export"])
    }

    /// Its state, with secrets in plain text.
    pub(super) fn reveal(&self) -> Result<Value> {
        self.json(&["stack", "export", "--show-secrets"])
    }

    /// Replaces its state, which was exported as `before`, unless something else has changed it since. A backup of
    /// `before` is first saved in the project.
    pub(super) fn change_state(&self, before: &Value, after: &Value) -> Result<()> {
        let time = SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis();
        let folder = Project::current()
            .map(|project| project.folder().to_owned())
            .unwrap_or_default();
        let backup = std::path::absolute(folder.join(format!("{}.backup-{time}.json", self.short_name()?)))?;
        let (earlier, later) = (json::encode(before)?, json::encode(after)?);

        // Pulumi holds no lock for us, and its import would erase whatever an `up` has made meanwhile. So this comes last.
        let now = self.export()?;
        ensure_settled(&now)?;
        let is_kept = |part: &&str| now.get("deployment").get(part) == before.get("deployment").get(part);
        ensure!(
            ["resources", "secrets_providers"].iter().all(is_kept),
            "the stack changed while this ran, so nothing was written to it; run the command again"
        );
        write_private(&backup, &earlier)?;
        say(&format!("Saved the stack's earlier state as {}", backup.display()));
        // Through a pipe, since Pulumi is yet to encrypt the secrets that are new in it.
        self.run(&["stack", "import"], &later).map(drop)
    }

    /// Its name, without an organization or a project.
    pub(super) fn short_name(&self) -> Result<String> {
        let name = self
            .stack
            .clone()
            .map_or_else(|| self.run(&["stack", "--show-name"], ""), Ok)?;
        Ok(name.trim().rsplit('/').next().unwrap_or_default().into())
    }

    /// Its config for the default provider of each package, as the engine would pass it.
    pub(super) fn settings(&self) -> Result<Property> {
        let config = self.json(&["config", "--json", "--show-secrets"])?;
        let mut packages = Property::Object(Default::default());
        for (key, entry) in members(&config) {
            let (Some((package, name)), Value::String(text)) = (key.split_once(':'), entry.get("value")) else {
                continue;
            };
            let (mut settings, setting): (Property, _) = (
                packages
                    .get(package)
                    .members()
                    .map(|(name, setting)| (name, setting.clone()))
                    .collect(),
                Property::String(text.clone()),
            );
            settings.set(
                name,
                if *entry.get("secret") == Value::Bool(true) {
                    setting.secret()
                } else {
                    setting
                },
            );
            packages.set(package, settings);
        }
        Ok(packages)
    }

    fn json(&self, words: &[&str]) -> Result<Value> {
        json::parse(&self.run(words, "")?)
            .with_context(|| format!("cannot read the output of `pulumi {}`", words.join(" ")))
    }

    /// Runs `pulumi WORDS` on this stack.
    pub(super) fn run(&self, words: &[&str], input: &str) -> Result<String> {
        run(words, self.stack.as_deref(), input)
    }
}

/// Runs `pulumi WORDS`, and returns what it prints. Its own messages go to the terminal.
pub(super) fn run(words: &[&str], stack: Option<&str>, input: &str) -> Result<String> {
    let mut command = Command::new("pulumi");
    command.args(words).args(stack.map(|stack| format!("--stack={stack}")));
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = child.context("cannot run `pulumi`; install it, or put it on PATH")?;
    let stdin = child.stdin.take();
    let output = std::thread::scope(|scope| {
        // If Pulumi stops reading, its status tells why.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        child.wait_with_output()
    })?;
    let name = words
        .iter()
        .take_while(|word| !word.starts_with('-'))
        .copied()
        .collect::<Vec<_>>()
        .join(" ");
    ensure!(
        output.status.success(),
        "`pulumi {name}` failed ({}); its message is above",
        output.status
    );
    Ok(String::from_utf8(output.stdout)?)
}

/// Refuses a state with operations whose outcome is unknown. Importing it would clear them, and they may be the only
/// trace of an object.
pub(super) fn ensure_settled(state: &Value) -> Result<()> {
    ensure!(
        state.get("deployment").get("pending_operations").elements().is_empty(),
        "the stack has operations whose outcome is unknown; settle them with `pulumi refresh` first"
    );
    Ok(())
}
