//! Running `pulumi package add`, so that it happens wholly or not at all.

use std::{
    io::{Read, Seek},
    process::Stdio,
};

use anyhow::{Context, Result, anyhow, bail};
use tokio::process::Command;

use super::backup::LockedProject;
use crate::{
    cli::pulumi::{NO_PULUMI, pulumi_command},
    host::{Spinner, say},
    server::Signals,
    session::SCHEMAS_ARE_FRESH,
};

#[cfg(windows)]
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

/// Returns what Pulumi says of how to use the SDK.
pub(super) async fn generate(locked: &LockedProject<'_>, package: &str, words: &[String]) -> Result<String> {
    let _spinner = Spinner::start(&format!("Generating the SDK of {package}"));
    // From here on, a signal no longer ends us by itself.
    let mut signals = Signals::new()?;
    let backup = locked.back_up(package)?;
    let error = match run_pulumi(words, &mut signals).await {
        Ok(instructions) => {
            backup.discard();
            return Ok(instructions);
        }
        Err(error) => error,
    };
    Err(match backup.restore() {
        Ok(false) => anyhow!("{error:#}. The project is as it was"),
        Ok(true) => {
            anyhow!("{error:#}. The project's files are as they were; run `pulumi install` to go by them again")
        }
        Err(unrestored) => {
            anyhow!("{error:#}. The project could not be put back ({unrestored:#}); restore it from version control")
        }
    })
}

async fn run_pulumi(words: &[String], signals: &mut Signals) -> Result<String> {
    // If we are killed, a closed pipe would end Pulumi half-way.
    let (printed, messages) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let mut command = Command::from(pulumi_command());
    // Ctrl-C would end Pulumi alone, and leave the package manager that it has started to write after our undoing.
    #[cfg(unix)]
    command.process_group(0);
    #[cfg(windows)]
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
    let mut pulumi = command
        .args(words)
        .env(SCHEMAS_ARE_FRESH, "1")
        .stdin(Stdio::null())
        .stdout(printed.try_clone()?)
        .stderr(messages.try_clone()?)
        .spawn()
        .context(NO_PULUMI)?;
    let status = tokio::select! {
        status = pulumi.wait() => status?,
        () = signals.next() => {
            say("Waiting for Pulumi to end, so that all it does can be undone. Interrupt again to stop it now.");
            tokio::select! {
                _ = pulumi.wait() => {}
                () = signals.next() => pulumi.kill().await?,
            }
            bail!("interrupted");
        }
    };
    let printed = text_of(printed)?;
    if !status.success() {
        say((printed + &text_of(messages)?).trim_end());
        bail!("`pulumi package add` failed ({status})");
    }
    // Its first line says only that it has succeeded.
    Ok(printed.split_once('\n').unwrap_or_default().1.trim().to_owned())
}

fn text_of(mut file: std::fs::File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
