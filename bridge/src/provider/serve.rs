//! The plugin's process: from the port that it prints to the end of its provider.

use std::{io::Write, sync::Arc, time::Duration};

use anyhow::Result;
use causeway_proto::pulumi::resource_provider_server::ResourceProviderServer;
use tokio::{sync::oneshot, time::timeout};
use tonic::transport::{Server, server::TcpIncoming};

use super::service::Plugin;
use crate::info::ProviderInfo;

/// The engine's own limit.
const MAX_MESSAGE: usize = 400 << 20;
/// Enough for the deepest value that we accept, even in a debug build. Only the pages that are used cost memory.
const STACK_SIZE: usize = 32 << 20;

/// Serves the engine that started this process, as the plugin `name`. `own` is its package, if it is one.
pub(crate) fn serve(name: String, version: String, own: Option<ProviderInfo>) -> Result<()> {
    runtime()?.block_on(async { listen(Arc::new(Plugin::new(name, version, own))).await })
}

/// Sets this process up to run providers.
pub(crate) fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    // A panic's message could quote a value.
    std::panic::set_hook(Box::new(|panic| {
        _ = writeln!(
            std::io::stderr(),
            "Causeway has a bug at {}",
            panic.location().map(|l| l.to_string()).unwrap_or_default()
        );
    }));
    return_large_blocks();
    // A request is a fraction of a millisecond of our own work, and handing it between threads would cost as much again.
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .thread_stack_size(STACK_SIZE)
        .enable_all()
        .build()
}

/// Left to itself, glibc keeps freed blocks of up to 32 MiB for each thread, which doubles the cost of a large value.
fn return_large_blocks() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the call only sets a parameter of the allocator, and no other thread runs yet.
    #[allow(unsafe_code)]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
    }
}

async fn listen(plugin: Arc<Plugin>) -> Result<()> {
    let arguments: Vec<_> = std::env::args_os()
        .map(|argument| argument.to_string_lossy().into_owned())
        .collect();
    // The engine's address comes after its flags. Started by hand, we get none until it attaches.
    let engine = arguments
        .iter()
        .skip(1)
        .next_back()
        .filter(|last| !last.starts_with('-'));
    if let Some(address) = engine {
        plugin.connect(address);
    }
    let (mut signals, orphaned) = (Signals::new()?, orphaned(engine.is_some()));
    let listener = TcpIncoming::bind(([127, 0, 0, 1], 0).into())?.with_nodelay(Some(true));
    writeln!(std::io::stdout(), "{}", listener.local_addr()?.port())?;

    let service = ResourceProviderServer::from_arc(plugin.clone()).max_decoding_message_size(MAX_MESSAGE);
    let (close, closed) = oneshot::channel::<()>();
    let server =
        tokio::spawn(Server::builder().serve_with_incoming_shutdown(service, listener, async { _ = closed.await }));

    // An apply under way gets its reply out however long that takes, unless we are told twice or nobody listens.
    let mut orphaned = std::pin::pin!(orphaned);
    tokio::select! {
        () = signals.next() => tokio::select! {
            () = plugin.wind_down() => {}
            () = signals.next() => {}
            () = &mut orphaned => {}
        },
        () = &mut orphaned => drop(timeout(Duration::from_secs(2), plugin.wind_down()).await),
    }
    drop(close);
    _ = tokio::join!(plugin.shut_down(), timeout(Duration::from_secs(2), server));
    Ok(())
}

/// Ends when the engine that started us has died. It leaves us in a process group of our own, so no signal would come.
fn orphaned(has_engine: bool) -> impl Future<Output = ()> {
    #[cfg(unix)]
    let parent = std::os::unix::process::parent_id;
    #[cfg(not(unix))]
    let parent = || 0;
    let engine = parent();
    async move {
        while !has_engine || parent() == engine {
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    }
}

/// The requests to end.
struct Signals {
    #[cfg(unix)]
    streams: [tokio::signal::unix::Signal; 3],
}

impl Signals {
    #[cfg(unix)]
    fn new() -> Result<Signals> {
        use tokio::signal::unix::{SignalKind, signal};
        let streams = [
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
            signal(SignalKind::hangup())?,
        ];
        Ok(Signals { streams })
    }

    #[cfg(unix)]
    async fn next(&mut self) {
        let [interrupt, terminate, hangup] = &mut self.streams;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
    }

    #[cfg(not(unix))]
    fn new() -> Result<Signals> {
        Ok(Signals {})
    }

    #[cfg(not(unix))]
    async fn next(&mut self) {
        _ = tokio::signal::ctrl_c().await;
    }
}
