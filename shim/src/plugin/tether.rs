//! Ending a provider when we are killed, and so cannot do it ourselves. Linux has a signal for that, which is asked for
//! at the provider's start.
//!
//! On each system only the provider is ended. What it has started may be meant to stay, as it would under OpenTofu.

use std::io;

use tokio::process::Child;

/// Holds a provider to this process's life. Keep it until the provider has ended.
#[cfg(windows)]
pub(super) struct Tether {
    /// Windows ends a job's processes when its last handle closes, as ours does however we end.
    _job: win32job::Job,
}

#[cfg(windows)]
impl Tether {
    pub(super) fn new(provider: &Child) -> io::Result<Tether> {
        let handle = provider.raw_handle().ok_or(io::ErrorKind::NotFound)?;
        let mut limits = win32job::ExtendedLimitInfo::new();
        limits.limit_kill_on_job_close().limit_silent_breakaway_ok();
        let job = win32job::Job::create_with_limit_info(&limits)?;
        job.assign_process(handle as isize)?;
        Ok(Tether { _job: job })
    }
}

/// Holds a provider to this process's life. Keep it until the provider has ended, and no longer, since its ID may then
/// become another's.
#[cfg(unix)]
pub(super) struct Tether {
    /// A shell that waits for the end of a pipe from us, which comes however we end.
    watcher: std::process::Child,
}

#[cfg(unix)]
impl Tether {
    pub(super) fn new(provider: &Child) -> io::Result<Tether> {
        use std::process::{Command, Stdio};
        // It is in our process group, and must outlast the signals that ask that group to end.
        const WATCH: &str = r#"trap '' HUP INT QUIT TERM; read -r line; kill -KILL "$1""#;
        let id = provider.id().ok_or(io::ErrorKind::NotFound)?;
        let watcher = Command::new("/bin/sh")
            .args(["-c", WATCH, "causeway-watcher", &id.to_string()])
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Tether { watcher })
    }
}

#[cfg(unix)]
impl Drop for Tether {
    fn drop(&mut self) {
        // Before its pipe closes, so that it signals nobody.
        _ = self.watcher.kill();
        _ = self.watcher.wait();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::{os::unix::process::ExitStatusExt, time::Duration};

    use rustix::process::Signal;
    use tokio::{process::Command, time::timeout};

    use super::*;

    fn provider() -> Child {
        Command::new("sleep").arg("60").kill_on_drop(true).spawn().unwrap()
    }

    #[tokio::test]
    async fn the_provider_is_killed_when_our_end_of_the_pipe_closes() {
        let mut provider = provider();
        let mut tether = Tether::new(&provider).unwrap();
        assert!(timeout(Duration::from_millis(300), provider.wait()).await.is_err());
        drop(tether.watcher.stdin.take());
        assert_eq!(provider.wait().await.unwrap().signal(), Some(Signal::KILL.as_raw()));
    }

    #[tokio::test]
    async fn a_tether_that_is_dropped_signals_nobody() {
        let mut provider = provider();
        drop(Tether::new(&provider).unwrap());
        assert!(timeout(Duration::from_millis(300), provider.wait()).await.is_err());
    }
}
