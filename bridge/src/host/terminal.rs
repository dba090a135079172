//! What a command shows the person who runs it.

use std::{io::Write, process::ExitCode};

use anyhow::Result;
use causeway_shim::{Installer, Notice};

use super::{environment::provider_cache, log::start_log};

/// How a command that has run ends.
pub(crate) struct Printed {
    /// For standard output.
    pub(crate) text: String,
    pub(crate) status: ExitCode,
}

impl From<String> for Printed {
    fn from(text: String) -> Self {
        Printed {
            text,
            status: ExitCode::SUCCESS,
        }
    }
}

/// Runs a command as the whole of this process, and shows its result or its error.
pub(crate) fn run_command<T: Into<Printed>>(command: impl FnOnce() -> Result<T>) -> ExitCode {
    match start_log().and_then(|()| command()).map(Into::into) {
        Ok(Printed { text, status }) => {
            // Whoever closed our output does not want the report.
            _ = std::io::stdout().write_all(text.as_bytes());
            status
        }
        Err(error) => {
            say(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

/// Tells the user at once what they must know even if a later step fails.
pub(crate) fn say(line: &str) {
    _ = writeln!(std::io::stderr(), "{line}");
}

/// An installer that tells of its progress on the terminal.
pub(crate) fn terminal_installer() -> Result<Installer> {
    let cache = provider_cache().map_err(anyhow::Error::msg)?;
    Ok(Installer::new(cache, |notice| match notice {
        Notice::Progress(text) => say(&text),
        Notice::Warning(text) => say(&format!("warning: {text}")),
    }))
}
