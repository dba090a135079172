//! Running the Pulumi CLI. A stack is read and changed only through it, so every backend and secrets provider works.

use std::{
    collections::BTreeMap,
    io::Write,
    process::{Command, Output, Stdio},
    time::{SystemTime, UNIX_EPOCH},
};

use anyhow::{Context as _, Result, anyhow, ensure};
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    host::{Project, on_path, say, write_private},
    migrate::RevealedStack,
    pulumi::{Property, StackState},
};

pub(super) const NO_PULUMI: &str = "cannot run `pulumi`; install it, or put it on PATH";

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

pub(super) struct Outcome<T> {
    pub(super) printed: Option<T>,
    pub(super) messages: String,
    pub(super) is_success: bool,
}

/// One entry of `pulumi stack ls --json`. The count includes the stack itself.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedStack {
    name: String,
    #[serde(default)]
    resource_count: usize,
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

    /// Whether another stack of the project has resources, which a program may declare for that stack alone.
    pub(super) fn has_deployed_sibling(&self) -> Result<bool> {
        let deployed = deployed_stacks()?;
        let own = self.short_name()?;
        Ok(deployed.iter().any(|stack| stack.name.rsplit('/').next() != Some(&own)))
    }

    pub(super) fn is_any_deployed() -> Result<bool> {
        Ok(!deployed_stacks()?.is_empty())
    }

    /// Sets a secret of the config. It goes through a pipe, and never into an argument.
    pub(super) fn set_secret(&self, key: &str, text: &str) -> Result<()> {
        let mut words = vec!["config", "set", "--secret", key];
        // Pulumi would otherwise take a line end for that of the input.
        words.extend(text.ends_with(['\n', '\r']).then_some("--raw"));
        self.run(&words, text).map(drop)
    }

    /// The output of `pulumi WORDS` as JSON, which it prints even when it fails.
    pub(super) fn outcome<T: DeserializeOwned>(&self, words: &[&str]) -> Result<Outcome<T>> {
        let output = spawn_pulumi(words, self.stack.as_deref(), "", Stdio::piped())?;
        let printed = serde_json::from_slice(&output.stdout).ok();
        Ok(Outcome {
            printed,
            messages: String::from_utf8_lossy(&output.stderr).into_owned(),
            is_success: output.status.success(),
        })
    }

    fn json<T: DeserializeOwned>(&self, words: &[&str]) -> Result<T> {
        parse(&self.run(words, "")?, words)
    }

    /// Runs `pulumi WORDS` on this stack.
    pub(super) fn run(&self, words: &[&str], input: &str) -> Result<String> {
        run_pulumi(words, self.stack.as_deref(), input)
    }
}

/// The project's stacks that have resources.
fn deployed_stacks() -> Result<Vec<ListedStack>> {
    let words = ["stack", "ls", "--json"];
    let mut listed: Vec<ListedStack> = parse(&run_pulumi(&words, None, "")?, &words)?;
    listed.retain(|stack| stack.resource_count > 1);
    Ok(listed)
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
    printed_by(words, spawn_pulumi(words, stack, input, Stdio::inherit())?)
}

/// Runs `pulumi WORDS`, and shows its messages only if it fails.
pub(super) fn run_pulumi_quietly(words: &[&str]) -> Result<String> {
    let output = spawn_pulumi(words, None, "", Stdio::piped())?;
    if !output.status.success() {
        say(String::from_utf8_lossy(&output.stderr).trim_end());
    }
    printed_by(words, output)
}

fn printed_by(words: &[&str], output: Output) -> Result<String> {
    ensure!(
        output.status.success(),
        "`pulumi {}` failed ({}); its message is above",
        command_name(words),
        output.status
    );
    Ok(String::from_utf8(output.stdout)?)
}

fn command_name(words: &[&str]) -> String {
    let before_flags = words.iter().take_while(|word| !word.starts_with('-'));
    before_flags.copied().collect::<Vec<_>>().join(" ")
}

/// On Windows it may be a script, which is not found by its bare name.
pub(super) fn pulumi_command() -> Command {
    let found = on_path("pulumi").filter(|_| cfg!(windows));
    Command::new(found.unwrap_or("pulumi".into()))
}

fn spawn_pulumi(words: &[&str], stack: Option<&str>, input: &str, messages: Stdio) -> Result<Output> {
    tracing::debug!(command = command_name(words), "running pulumi");
    let mut command = pulumi_command();
    command.args(words).args(stack.map(|stack| format!("--stack={stack}")));
    let child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(messages)
        .spawn();
    let mut child = child.context(NO_PULUMI)?;
    let stdin = child.stdin.take();
    Ok(std::thread::scope(|scope| {
        // If Pulumi stops reading, its status tells why.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        child.wait_with_output()
    })?)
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
