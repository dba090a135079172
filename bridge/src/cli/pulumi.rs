//! Running the Pulumi CLI. A stack is read and changed only through it, so every backend and secrets provider works.

use std::{
    collections::BTreeMap,
    io::Write,
    process::{Command, Stdio},
    time::{SystemTime, UNIX_EPOCH},
};

use anyhow::{Context as _, Result, anyhow, ensure};
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    host::{Project, say, write_private},
    migrate::RevealedStack,
    pulumi::{Property, StackState},
};

/// The stack that a command works on.
#[derive(clap::Args)]
pub(super) struct Stack {
    /// The stack [default: the current one]
    #[arg(long, short)]
    pub(super) stack: Option<String>,
}

/// A stack's state with its secrets encrypted, as it was at one time.
pub(super) struct Export {
    pub(super) state: StackState,
    text: String,
}

/// One entry of `pulumi config --json`.
#[derive(Deserialize)]
struct ConfigEntry {
    value: Option<String>,
    #[serde(default)]
    secret: bool,
}

impl Stack {
    pub(super) fn export(&self) -> Result<Export> {
        let words = ["stack", "export"];
        let text = self.run(&words, "")?;
        Ok(Export {
            state: parse(&text, &words)?,
            text,
        })
    }

    /// Its state, with secrets in plain text.
    pub(super) fn revealed_state(&self) -> Result<StackState> {
        self.json(&["stack", "export", "--show-secrets"])
    }

    pub(super) fn reveal(&self) -> Result<RevealedStack> {
        Ok(RevealedStack::new(self.revealed_state()?, self.config()?))
    }

    /// The one way in which a command changes a stack. Replaces its state, which was exported as `before`, unless
    /// something else has changed it since. A backup of `before` is first saved in the project.
    pub(super) fn change_state(&self, before: &Export, after: &StackState) -> Result<()> {
        let time = SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis();
        let folder = Project::current()
            .map(|project| project.folder().to_owned())
            .unwrap_or_default();
        let backup = std::path::absolute(folder.join(format!("{}.backup-{time}.json", self.short_name()?)))?;
        let after = serde_json::to_string(after)?;

        // Pulumi holds no lock for us, and its import would erase whatever an `up` has made meanwhile. So this comes last.
        let now = self.export()?.state;
        ensure_settled(&now)?;
        let (then, now) = (&before.state.deployment, &now.deployment);
        ensure!(
            now.resources == then.resources && now.secrets_providers == then.secrets_providers,
            "the stack changed while this ran, so nothing was written to it; run the command again"
        );
        write_private(&backup, &before.text)?;
        say(&format!("Saved the stack's earlier state as {}", backup.display()));
        // Through a pipe, since Pulumi is yet to encrypt the secrets that are new in it.
        self.run(&["stack", "import"], &after).map(drop)
    }

    /// Its name, without an organization or a project.
    pub(super) fn short_name(&self) -> Result<String> {
        let name = self
            .stack
            .clone()
            .map_or_else(|| self.run(&["stack", "--show-name"], ""), Ok)?;
        Ok(name.trim().rsplit('/').next().unwrap_or_default().into())
    }

    /// By package, its config for the default provider, as the engine would pass it.
    pub(super) fn config(&self) -> Result<Property> {
        let config: BTreeMap<String, ConfigEntry> = self.json(&["config", "--json", "--show-secrets"])?;
        let mut packages = BTreeMap::<_, Property>::new();
        for (key, entry) in &config {
            let (Some((package, name)), Some(text)) = (key.split_once(':'), entry.value.as_deref()) else {
                continue;
            };
            let setting = if entry.secret {
                Property::from(text).secret()
            } else {
                text.into()
            };
            packages
                .entry(package)
                .or_insert_with(Property::empty_object)
                .set(name, setting);
        }
        Ok(packages.into_iter().collect())
    }

    fn json<T: DeserializeOwned>(&self, words: &[&str]) -> Result<T> {
        parse(&self.run(words, "")?, words)
    }

    /// Runs `pulumi WORDS` on this stack.
    pub(super) fn run(&self, words: &[&str], input: &str) -> Result<String> {
        run_pulumi(words, self.stack.as_deref(), input)
    }
}

/// Reads the output of `pulumi WORDS`. Only the place of an error is told, since its message could quote a secret.
fn parse<T: DeserializeOwned>(output: &str, words: &[&str]) -> Result<T> {
    serde_json::from_str(output).map_err(|error| {
        let (command, line) = (words.join(" "), error.line());
        anyhow!("cannot read the output of `pulumi {command}`: its line {line} is not the JSON that we know")
    })
}

/// Runs `pulumi WORDS`, and returns what it prints. Its own messages go to the terminal.
pub(super) fn run_pulumi(words: &[&str], stack: Option<&str>, input: &str) -> Result<String> {
    let name = words
        .iter()
        .take_while(|word| !word.starts_with('-'))
        .copied()
        .collect::<Vec<_>>()
        .join(" ");
    tracing::debug!(command = name, "running pulumi");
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
    ensure!(
        output.status.success(),
        "`pulumi {name}` failed ({}); its message is above",
        output.status
    );
    Ok(String::from_utf8(output.stdout)?)
}

/// Refuses a state with operations whose outcome is unknown. Importing it would clear them, and they may be the only
/// trace of an object.
pub(super) fn ensure_settled(state: &StackState) -> Result<()> {
    ensure!(
        state.deployment.pending_operations.is_empty(),
        "the stack has operations whose outcome is unknown; settle them with `pulumi refresh` first"
    );
    Ok(())
}
