//! A provider's process: starting it, reading its output, and ending it.

pub(crate) mod handshake;
mod output;
mod process;
// Linux only tests it.
#[cfg(any(test, not(target_os = "linux")))]
mod tether;
#[cfg_attr(not(any(windows, feature = "tls")), path = "no_tls.rs")]
mod tls;

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use causeway_proto::plugin::{Empty, grpc_controller_client::GrpcControllerClient, grpc_stdio_client::GrpcStdioClient};
use tokio::time::timeout;
use tonic::transport::{Channel, Endpoint};
use tracing::debug;

use self::{
    handshake::{Handshake, Listener},
    output::Log,
    process::Process,
    tls::Identity,
};
use crate::{
    acquire::{Address, Installed},
    error::{Error, Result},
    schema::Protocol,
    schema_cache::{CacheKey, SchemaCache},
};
pub use output::LogLevel;

/// How long a provider gets to exit by itself. The Pulumi engine kills us five seconds after it interrupts us.
const GRACE: Duration = Duration::from_secs(2);

/// How to start a provider.
#[derive(Clone)]
pub struct Launch {
    target: Target,
    working_dir: Option<PathBuf>,
    log: Option<Log>,
    start_timeout: Duration,
    tls: bool,
    schema_cache: Option<SchemaCache>,
    installed: Option<Installed>,
    pub(crate) refreshes: bool,
}

#[derive(Clone)]
enum Target {
    Binary(PathBuf),
    Running(Handshake),
}

impl Launch {
    /// Runs the binary at `path`, in our working folder and environment.
    pub fn binary(path: impl Into<PathBuf>) -> Launch {
        Launch::new(Target::Binary(path.into()))
    }

    /// Runs a provider that an [`Installer`](crate::Installer) has got. The [schema cache](Self::schema_cache) then
    /// knows it by its hash, and so is of use on another machine too.
    pub fn installed(installed: Installed) -> Launch {
        let launch = Launch::binary(&installed.binary);
        Launch {
            installed: Some(installed),
            ..launch
        }
    }

    /// Connects to a provider that someone else runs, in a debugger perhaps, and will leave it running.
    ///
    /// `providers` is the value of `TF_REATTACH_PROVIDERS`. Gives `None` if `address` is not among them.
    pub fn reattach(providers: &str, address: &Address) -> Result<Option<Launch>> {
        let found = Handshake::reattach(providers, address);
        let found =
            found.map_err(|reason| Error::Source(format!("cannot use the providers to reattach to: {reason}")))?;
        Ok(found.map(|handshake| Launch::new(Target::Running(handshake))))
    }

    fn new(target: Target) -> Launch {
        Launch {
            target,
            working_dir: None,
            log: None,
            start_timeout: Duration::from_secs(60),
            tls: cfg!(windows),
            schema_cache: None,
            installed: None,
            refreshes: false,
        }
    }

    /// Runs the provider in `folder`. A relative path of its binary still starts from our own working folder, and a
    /// provider that someone else runs stays where it is.
    #[must_use]
    pub fn working_dir(self, folder: impl Into<PathBuf>) -> Launch {
        Launch {
            working_dir: Some(folder.into()),
            ..self
        }
    }

    /// Passes each line that the provider logs or prints to `log`. Such lines may hold secrets.
    #[must_use]
    pub fn log(self, log: impl Fn(LogLevel, &str) + Send + Sync + 'static) -> Launch {
        Launch {
            log: Some(Arc::new(log)),
            ..self
        }
    }

    /// How long to wait for the provider to announce itself. The default is core's, a minute.
    #[must_use]
    pub fn patience(self, patience: Duration) -> Launch {
        Launch {
            start_timeout: patience,
            ..self
        }
    }

    /// Keeps the provider's schemas in `folder` and not in memory. Where the provider allows it, later starts of the
    /// same binary take them from there and do not ask it.
    ///
    /// The folder must hold nothing else, since its oldest files are removed to bound its size. A folder that cannot
    /// be written, or a damaged file, costs only time.
    #[must_use]
    pub fn schema_cache(self, folder: impl Into<PathBuf>) -> Launch {
        Launch {
            schema_cache: Some(SchemaCache::new(folder)),
            ..self
        }
    }

    /// Asks the provider for its schemas even if they are cached, and caches its answer.
    #[must_use]
    pub fn refresh_schemas(self) -> Launch {
        Launch {
            refreshes: true,
            ..self
        }
    }

    /// What the schema cache knows the binary by, as it is now.
    pub(crate) fn cache_key(&self) -> Option<CacheKey> {
        let Target::Binary(path) = &self.target else {
            return None;
        };
        CacheKey::of(self.schema_cache.as_ref()?, path, self.installed.as_ref())
    }

    /// Asks the provider for mutual TLS, as is always done on Windows, where providers listen on TCP.
    #[cfg(any(windows, feature = "tls"))]
    #[must_use]
    pub fn mutual_tls(self) -> Launch {
        Launch { tls: true, ..self }
    }
}

/// A connection to a provider and, unless it was reattached, its process. Dropping it kills that process.
pub(crate) struct Plugin {
    pub(crate) channel: Channel,
    pub(crate) protocol: Protocol,
    process: Option<Process>,
}

impl Plugin {
    pub(crate) async fn start(launch: Launch) -> Result<Plugin> {
        let path = match launch.target {
            Target::Binary(path) => path,
            Target::Running(Handshake { protocol, listener, .. }) => {
                let unreachable = |reason| Error::Source(format!("cannot reattach to the provider: {reason}"));
                let channel = connect(&listener, None).await.map_err(unreachable)?;
                debug!(?protocol, "reattached to a provider");
                return Ok(Plugin {
                    channel,
                    protocol,
                    process: None,
                });
            }
        };
        let failed = |reason| Error::Start {
            path: path.clone(),
            reason,
        };
        let started = Instant::now();
        let identity = launch.tls.then(Identity::new).transpose().map_err(failed)?;
        let certificate = identity.as_ref().map(Identity::pem);
        let spawned = Process::spawn(&path, launch.working_dir.as_deref(), certificate, launch.log).await;
        let (process, first_line) = spawned.map_err(failed)?;
        let connected = async {
            let handshake: Handshake = match timeout(launch.start_timeout, first_line).await {
                Ok(Ok(line)) => match line.parse() {
                    Ok(handshake) => handshake,
                    Err(reason) => {
                        // The line may be a complaint, made on the way out.
                        let ended = process.exit(Duration::from_secs(1)).await;
                        return Err(reason
                            + &ended
                                .map(|status| format!("; it then ended ({status})"))
                                .unwrap_or_default());
                    }
                },
                Ok(Err(_)) => {
                    return Err(format!(
                        "it ended before announcing itself ({})",
                        process.status(GRACE).await
                    ));
                }
                Err(_) => return Err(format!("it did not announce itself within {:?}", launch.start_timeout)),
            };
            let tls = identity.as_ref().zip(handshake.certificate.as_deref());
            match &handshake.listener {
                Listener::Unix(socket) => process.remove_at_exit(socket),
                Listener::Tcp(_) if tls.is_some() => {}
                Listener::Tcp(_) => {
                    return Err("it listens on TCP without TLS, so any local user could reach it".to_owned());
                }
            }
            Ok((connect(&handshake.listener, tls).await?, handshake.protocol))
        };
        let (channel, protocol) = match connected.await {
            Ok(connected) => connected,
            Err(reason) => {
                process.kill().await;
                return Err(failed(reason + &process.output.last_output()));
            }
        };
        debug!(?protocol, duration = ?started.elapsed(), "connected to the provider");
        let (mut stdio, mut streams) = (GrpcStdioClient::new(channel.clone()), process.output.streams());
        tokio::spawn(async move {
            // Old providers have no such stream, and need none.
            let Ok(mut stream) = stdio.stream_stdio(Empty {}).await else {
                return;
            };
            while let Ok(Some(chunk)) = stream.get_mut().message().await {
                streams.feed(&chunk);
            }
        });
        Ok(Plugin {
            channel,
            protocol,
            process: Some(process),
        })
    }

    /// Says why a call got no answer. If the provider has died, only its own output can tell.
    pub(crate) async fn explain(&self, call: &'static str, status: tonic::Status) -> Error {
        use tonic::Code::{Cancelled, Internal, Unavailable, Unknown};
        if let Some(process) = &self.process
            && matches!(status.code(), Unavailable | Unknown | Cancelled | Internal)
            && let Some(status) = process.exit(GRACE).await
        {
            return Error::Exited {
                call,
                status,
                last_words: process.output.last_output(),
            };
        }
        let remedy = match status.code() {
            tonic::Code::ResourceExhausted => {
                "; a provider takes at most 256 MiB in a call, so give it a path or a URL in place of large contents"
            }
            _ => "",
        };
        Error::Call {
            call,
            reason: format!("{} ({:?}){remedy}", status.message(), status.code()),
        }
    }

    pub(crate) async fn shut_down(&self) {
        let Some(process) = &self.process else { return };
        let asked = async {
            let started = Instant::now();
            // The provider stops serving before it answers, so an error here is no failure.
            let reply = GrpcControllerClient::new(self.channel.clone()).shutdown(Empty {}).await;
            trace_call("Shutdown", started, &reply);
            process.exit(GRACE).await
        };
        _ = timeout(GRACE, asked).await;
        process.kill().await;
    }
}

/// Logs the end of a call. The status's message is left out, since a provider may quote a secret there.
pub(crate) fn trace_call<T>(call: &'static str, started: Instant, reply: &Result<T, tonic::Status>) {
    let code = reply.as_ref().err().map_or(tonic::Code::Ok, tonic::Status::code);
    debug!(call, ?code, duration = ?started.elapsed(), "called the provider");
}

/// `tls` is our identity and the certificate that the provider announced.
async fn connect(listener: &Listener, tls: Option<(&Identity, &str)>) -> Result<Channel, String> {
    let uri = match listener {
        Listener::Unix(path) => format!("unix://{}", path.display()),
        Listener::Tcp(address) => format!("http://{address}"),
    };
    let connecting = async {
        // A gRPC error's text travels in a header, and may be long.
        let endpoint = Endpoint::from_shared(uri.clone())?.http2_max_header_list_size(1 << 20);
        match (tls, listener.clone()) {
            (Some((identity, certificate)), _) => identity.connect(endpoint, listener, certificate).await,
            #[cfg(unix)]
            (None, Listener::Unix(path)) => {
                let dial = move || tokio::net::UnixStream::connect(path.clone());
                Ok(endpoint.connect_with_connector(causeway_proto::batching(dial)).await?)
            }
            (None, _) => Ok(endpoint.connect().await?),
        }
    };
    connecting.await.map_err(|error| {
        let cause = std::iter::successors(Some(&*error as &dyn std::error::Error), |error| error.source()).last();
        format!("cannot connect to {uri}: {}", cause.unwrap_or(&*error))
    })
}
