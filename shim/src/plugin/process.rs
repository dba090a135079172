//! The child process. A provider ignores SIGINT and does not watch its parent, so ending it is up to us.

use std::{
    io,
    path::{Path, PathBuf},
    process::Stdio,
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, BufReader},
    process::{Child, Command},
    runtime::Handle,
    sync::{oneshot, watch},
    time::timeout,
};
use tokio_util::sync::{CancellationToken, DropGuard};
use tracing::debug;

use super::output::{Log, MAX_LINE, Output};

/// What go-plugin expects to find, to know that it was not started by hand.
const MAGIC_COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";

pub(super) struct Process {
    pub(super) output: Output,
    /// Cancelling its token, or dropping it, kills the process.
    kill: DropGuard,
    /// How the process ended, once it has and all is cleared away.
    exit: watch::Receiver<Option<String>>,
    socket: Arc<OnceLock<PathBuf>>,
}

impl Process {
    /// Starts the provider. The receiver gets its first line of output, if it prints one.
    ///
    /// Given our `certificate`, it serves TLS, to us alone.
    pub(super) async fn spawn(
        path: &Path,
        working_dir: Option<&Path>,
        certificate: Option<String>,
        log: Option<Log>,
    ) -> Result<(Process, oneshot::Receiver<String>), String> {
        let folder = socket_folder().map_err(|error| format!("cannot make a folder for its socket: {error}"))?;
        // A bare file name would be looked up on PATH.
        let mut command = command(&std::path::absolute(path).map_err(spawn_error)?, folder.path());
        if let Some(working_dir) = working_dir {
            let working_dir = std::path::absolute(working_dir).map_err(spawn_error)?;
            // The programs that a provider runs may take their folder from the variable.
            command.current_dir(&working_dir).env("PWD", &working_dir);
        }
        command.envs(certificate.map(|pem| ("PLUGIN_CLIENT_CERT", pem)));
        // HashiCorp's SDKs would trace each step of each call, which costs both sides more than the call itself.
        if log.is_none() && std::env::var_os("TF_LOG_SDK").is_none() {
            command.env("TF_LOG_SDK", "off");
        }
        let killed = CancellationToken::new();
        let (exited, exit) = watch::channel(None);
        let (spawned, started) = oneshot::channel();
        let (announced, first_line) = oneshot::channel();
        let process = Process {
            output: Output::new(log),
            kill: killed.clone().drop_guard(),
            exit,
            socket: Arc::default(),
        };
        let (output, socket, runtime) = (process.output.clone(), process.socket.clone(), Handle::current());
        let binary = path.file_name().unwrap_or_default().to_owned();
        // Linux sends the death signal when the spawning *thread* ends, so that thread stays with its child.
        let run_child = move || {
            let _context = runtime.enter();
            match command.spawn() {
                Err(error) => _ = spawned.send(Err(error)),
                Ok(child) => {
                    // This fails for a provider that has ended already, whose own words say more.
                    #[cfg(not(target_os = "linux"))]
                    let _tether = super::tether::Tether::new(&child)
                        .inspect_err(|error| debug!(?binary, %error, "the provider would outlive a kill of ours"));
                    let (pid, started) = (child.id(), Instant::now());
                    debug!(?binary, pid, "started a provider");
                    _ = spawned.send(Ok(()));
                    let status = runtime.block_on(supervise(child, output, announced, killed));
                    debug!(?binary, pid, status, duration = ?started.elapsed(), "the provider ended");
                    // A provider that was killed leaves its socket, and an old one puts it outside our folder.
                    socket.get().map(std::fs::remove_file);
                    drop(folder);
                    exited.send_replace(Some(status));
                }
            }
        };
        std::thread::Builder::new()
            .name("provider".into())
            .spawn(run_child)
            .map_err(spawn_error)?;
        started.await.map_err(|error| error.to_string())?.map_err(spawn_error)?;
        Ok((process, first_line))
    }

    pub(super) fn remove_at_exit(&self, socket: &Path) {
        #[cfg(unix)]
        let is_socket = |file: std::fs::Metadata| std::os::unix::fs::FileTypeExt::is_socket(&file.file_type());
        #[cfg(not(unix))]
        let is_socket = |_| false;
        if socket.metadata().is_ok_and(is_socket) {
            _ = self.socket.set(socket.to_owned());
        }
    }

    /// How the process ended, if it does so within `limit`.
    pub(super) async fn exit(&self, limit: Duration) -> Option<String> {
        timeout(limit, self.exit.clone().wait_for(Option::is_some))
            .await
            .ok()?
            .ok()?
            .clone()
    }

    pub(super) async fn status(&self, limit: Duration) -> String {
        self.exit(limit)
            .await
            .unwrap_or_else(|| "it closed its output".to_owned())
    }

    pub(super) async fn kill(&self) {
        self.kill.token().cancel();
        self.exit(Duration::from_secs(1)).await;
    }
}

/// A folder that only we can enter: whoever reaches the socket can use the provider's credentials.
fn socket_folder() -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("causeway-");
    #[cfg(unix)]
    {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        // A socket's whole path must fit in about 104 bytes.
        if std::path::absolute(std::env::temp_dir())?.as_os_str().len() > 64 {
            return builder.tempdir_in("/tmp");
        }
    }
    builder.tempdir()
}

/// The child stays in our process group, so that a kill of the group reaches it, and shares no stream with us.
fn command(path: &Path, socket_folder: &Path) -> Command {
    let mut command = Command::new(path);
    command
        .env("TF_PLUGIN_MAGIC_COOKIE", MAGIC_COOKIE)
        .env("PLUGIN_PROTOCOL_VERSIONS", "5,6")
        // On Windows it listens on one of these ports, which are core's. An old provider fails without them.
        .env("PLUGIN_MIN_PORT", "10000")
        .env("PLUGIN_MAX_PORT", "25000")
        .env("PLUGIN_UNIX_SOCKET_DIR", socket_folder)
        .env_remove("PLUGIN_CLIENT_CERT")
        .env_remove("PLUGIN_MULTIPLEX_GRPC")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    // process-wrap has a wrapper for this, but it calls `tgkill`, which the libc crate lacks on musl.
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Signal, getpid, getppid, set_parent_process_death_signal};
        let parent = getpid();
        let die_with_parent = move || {
            set_parent_process_death_signal(Some(Signal::KILL))?;
            // We may have died before the request was made.
            if getppid() == Some(parent) {
                Ok(())
            } else {
                Err(io::ErrorKind::Other.into())
            }
        };
        // SAFETY: between fork and exec the closure makes two system calls, and neither allocates nor locks.
        #[allow(unsafe_code)]
        unsafe {
            command.pre_exec(die_with_parent);
        }
    }
    command
}

/// Reads the child's output until the child ends or is killed, and returns how it ended.
async fn supervise(
    mut child: Child,
    output: Output,
    announced: oneshot::Sender<String>,
    killed: CancellationToken,
) -> String {
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let mut drained = std::pin::pin!(async {
        let (Some(stdout), Some(stderr)) = (stdout, stderr) else {
            return;
        };
        let from_stdout = async {
            let (mut stdout, mut line) = (BufReader::new(stdout), Vec::new());
            match (&mut stdout).take(MAX_LINE as u64).read_until(b'\n', &mut line).await {
                Ok(1..) => _ = announced.send(String::from_utf8_lossy(&line).into_owned()),
                _ => drop(announced),
            }
            output.drain(stdout).await;
        };
        tokio::join!(from_stdout, output.drain(stderr));
    });
    let mut ended = std::pin::pin!(async {
        tokio::select! {
            status = child.wait() => return status,
            () = killed.cancelled() => {}
        }
        _ = child.start_kill();
        child.wait().await
    });
    let status = tokio::select! {
        () = &mut drained => ended.await,
        status = &mut ended => {
            // Its last output may still be in the pipes, but a child of its own could hold those open for ever.
            _ = timeout(Duration::from_millis(500), drained).await;
            status
        }
    };
    status.map_or_else(|error| error.to_string(), |status| status.to_string())
}

fn spawn_error(error: io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "there is no such file; check the path".to_owned(),
        _ if cfg!(windows) => format!("{error}; check that the path is that of an .exe file for this machine"),
        io::ErrorKind::PermissionDenied => "it is not an executable file; check the path, or run chmod +x".to_owned(),
        _ => error.to_string(),
    }
}
