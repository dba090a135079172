//! The plugin's process: from the port that it prints to the end of its provider.

use std::{io::Write, sync::Arc, time::Duration};

use anyhow::Result;
use causeway_proto::pulumi::resource_provider_server::ResourceProviderServer;
use tokio::{sync::oneshot, time::timeout};
use tonic::transport::{Server, server::TcpIncoming};

use super::{
    ending::{Signals, orphaned},
    provider::ProviderServer,
};
use crate::{host::runtime, pulumi::PluginName, spec::PackageSpec};

/// The engine's own limit.
const MAX_MESSAGE: usize = 400 << 20;

/// Serves the engine that started this process. `own` is the plugin's package, if it is one.
pub(crate) fn serve_engine(plugin: PluginName, own: Option<PackageSpec>) -> Result<()> {
    runtime()?.block_on(async { listen(Arc::new(ProviderServer::new(plugin, own))).await })
}

async fn listen(provider: Arc<ProviderServer>) -> Result<()> {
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
        provider.connect(address);
    }
    let mut signals = Signals::new()?;
    let orphaned = orphaned(engine.is_some());
    let listener = TcpIncoming::bind(([127, 0, 0, 1], 0).into())?.with_nodelay(Some(true));
    writeln!(std::io::stdout(), "{}", listener.local_addr()?.port())?;

    let service = ResourceProviderServer::from_arc(provider.clone()).max_decoding_message_size(MAX_MESSAGE);
    let (close, closed) = oneshot::channel::<()>();
    let server =
        tokio::spawn(Server::builder().serve_with_incoming_shutdown(service, listener, async { _ = closed.await }));

    // An apply under way gets its reply out however long that takes, unless we are told twice or nobody listens.
    let mut orphaned = std::pin::pin!(orphaned);
    tokio::select! {
        () = signals.next() => tokio::select! {
            () = provider.wind_down() => {}
            () = signals.next() => {}
            () = &mut orphaned => {}
        },
        () = &mut orphaned => drop(timeout(Duration::from_secs(2), provider.wind_down()).await),
    }
    drop(close);
    _ = tokio::join!(provider.shut_down(), timeout(Duration::from_secs(2), server));
    Ok(())
}
