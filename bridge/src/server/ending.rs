//! What tells the plugin to end: a signal, or the death of its engine.

use std::io;

#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows;

/// The requests to end.
#[cfg(unix)]
pub(crate) struct Signals {
    interrupt: Signal,
    terminate: Signal,
    hangup: Signal,
}

#[cfg(unix)]
impl Signals {
    pub(crate) fn new() -> io::Result<Signals> {
        Ok(Signals {
            interrupt: signal(SignalKind::interrupt())?,
            terminate: signal(SignalKind::terminate())?,
            hangup: signal(SignalKind::hangup())?,
        })
    }

    pub(crate) async fn next(&mut self) {
        tokio::select! {
            _ = self.interrupt.recv() => {}
            _ = self.terminate.recv() => {}
            _ = self.hangup.recv() => {}
        }
    }
}

/// The requests to end.
#[cfg(windows)]
pub(crate) struct Signals {
    /// The engine's, since no other can be sent to one process group.
    ctrl_break: windows::CtrlBreak,
    ctrl_c: windows::CtrlC,
    /// The console's window is closing.
    close: windows::CtrlClose,
}

#[cfg(windows)]
impl Signals {
    pub(crate) fn new() -> io::Result<Signals> {
        Ok(Signals {
            ctrl_break: windows::ctrl_break()?,
            ctrl_c: windows::ctrl_c()?,
            close: windows::ctrl_close()?,
        })
    }

    pub(crate) async fn next(&mut self) {
        tokio::select! {
            _ = self.ctrl_break.recv() => {}
            _ = self.ctrl_c.recv() => {}
            _ = self.close.recv() => {}
        }
    }
}

/// Ends when the engine that started us has died. It leaves us in a process group of our own, so no signal would come.
pub(super) fn orphaned(has_engine: bool) -> impl Future<Output = ()> {
    let ended = has_engine.then(parent_ends);
    async move {
        match ended {
            Some(ended) => ended.await,
            None => std::future::pending().await,
        }
    }
}

#[cfg(unix)]
fn parent_ends() -> impl Future<Output = ()> {
    use std::os::unix::process::parent_id;
    let parent = parent_id();
    async move {
        while parent_id() == parent {
            tokio::time::sleep(std::time::Duration::from_millis(250)).await;
        }
    }
}

/// Windows gives an orphan no new parent, so the old one is waited for. One that cannot be is taken to live on.
#[cfg(windows)]
fn parent_ends() -> impl Future<Output = ()> {
    let (ended, has_ended) = tokio::sync::oneshot::channel();
    // Not the runtime's blocking pool, which would keep us alive for as long as the parent.
    _ = std::thread::Builder::new().spawn(move || wait_for_parent().map(|_| ended.send(())));
    async move {
        if has_ended.await.is_err() {
            std::future::pending().await
        }
    }
}

#[cfg(windows)]
fn wait_for_parent() -> Option<std::process::ExitStatus> {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
    let mut system = System::new().ok()?;
    let own = Pid::from_u32(std::process::id());
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, ProcessRefreshKind::nothing());
    let parent = system.process(own)?.parent()?;
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[parent]), false, ProcessRefreshKind::nothing());
    system.process(parent)?.wait()
}
