//! What a command shows the person who runs it.

use std::{io::Write, process::ExitCode};

use anyhow::Result;
use causeway_shim::{Installer, Notice};

use super::{allocator::return_large_blocks, environment::provider_cache, log::start_log, traces};

/// What a main thread has on Linux and macOS, and so what commands are written for.
const MAIN_STACK_SIZE: usize = 8 << 20;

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
pub(crate) fn run_command<T: Into<Printed>>(command: impl FnOnce() -> Result<T> + Send) -> ExitCode {
    return_large_blocks();
    if let Err(error) = traces::start() {
        say(&format!("warning: Causeway sends no traces: {error:#}"));
    }
    let _flush = traces::Flush;
    match start_log().and_then(|()| with_main_stack(|| command().map(Into::into))) {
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

/// On Windows the main thread's stack is a single megabyte, which a deep value would overflow.
fn with_main_stack(command: impl FnOnce() -> Result<Printed> + Send) -> Result<Printed> {
    if !cfg!(windows) {
        return command();
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(MAIN_STACK_SIZE);
        let ended = thread.spawn_scoped(scope, command)?.join();
        ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Tells the user at once what they must know even if a later step fails.
pub(crate) fn say(line: &str) {
    let write = || _ = writeln!(std::io::stderr(), "{line}");
    #[cfg(feature = "cli")]
    if let Some(spinner) = &*SPINNER.lock() {
        return spinner.suspend(write);
    }
    write();
}

#[cfg(feature = "cli")]
static SPINNER: parking_lot::Mutex<Option<indicatif::ProgressBar>> = parking_lot::Mutex::new(None);

/// Shows on a terminal what is taking time, and for how long, until it is dropped.
#[cfg(feature = "cli")]
pub(crate) struct Spinner(());

#[cfg(feature = "cli")]
impl Spinner {
    pub(crate) fn start(doing: &str) -> Spinner {
        let spinner = indicatif::ProgressBar::new_spinner().with_message(doing.to_owned());
        if let Ok(style) = indicatif::ProgressStyle::with_template("{spinner} {msg} ({elapsed})") {
            spinner.set_style(style);
        }
        spinner.enable_steady_tick(std::time::Duration::from_millis(100));
        *SPINNER.lock() = Some(spinner);
        Spinner(())
    }
}

#[cfg(feature = "cli")]
impl Drop for Spinner {
    fn drop(&mut self) {
        if let Some(spinner) = SPINNER.lock().take() {
            spinner.finish_and_clear();
        }
    }
}

/// An installer that tells of its progress on the terminal.
pub(crate) fn terminal_installer() -> Result<Installer> {
    let cache = provider_cache().map_err(anyhow::Error::msg)?;
    Ok(Installer::new(cache, |notice| match notice {
        Notice::Progress(text) => say(&text),
        Notice::Warning(text) => say(&format!("warning: {text}")),
    }))
}
