//! Setting this process up to run providers.

use super::{terminal::say, traces::adopt_thread};
use crate::spec::hooks::claims_panic;

/// Enough for the deepest value that we accept, even in a debug build. Only the pages that are used cost memory.
pub(crate) const STACK_SIZE: usize = 32 << 20;

pub(crate) fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    // A panic's message could quote a value, so only its place is shown.
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        if !claims_panic(&place) {
            say(&format!("Causeway has a bug at {place}"));
        }
    }));
    adopt_thread();
    // A request is a fraction of a millisecond of our own work, and handing it between threads would cost as much again.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .thread_stack_size(STACK_SIZE)
        .on_thread_start(adopt_thread)
        .enable_all()
        .build()?;
    // A write past `ulimit -f` is to fail as on a full disk, and not to end the process. The handler outlives the stream.
    #[cfg(unix)]
    {
        let _entered = runtime.enter();
        let _stream = tokio::signal::unix::signal(nix::libc::SIGXFSZ.into())?;
    }
    Ok(runtime)
}
