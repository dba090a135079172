//! A PostgreSQL server on loopback.

use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::{Output, Running, Sandbox, Signal, tools};

const HOST: &str = "127.0.0.1";
/// The superuser, who needs no password, and the first database.
const ADMIN: &str = "postgres";
/// The user and group `nobody`. The server refuses to run as root.
const NOBODY: u32 = 65534;

/// A running server with an empty database `postgres`. Dropping it stops the server.
pub struct Postgres {
    port: u16,
    server: Option<Running>,
    sandbox: Sandbox,
}

impl Postgres {
    /// Starts a server and waits until it takes connections.
    pub fn start() -> Self {
        let sandbox = Sandbox::new();
        let data = sandbox.folder("data");
        install_in(&sandbox);
        if is_root() {
            std::os::unix::fs::chown(&data, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let command = |program: &str| {
            let mut command = sandbox.command(sandbox.folder("bin").join(program));
            command.arg("-D").arg(&data);
            if is_root() {
                command.uid(NOBODY).gid(NOBODY);
            }
            command
        };

        let options = [
            "--username",
            ADMIN,
            "--auth=trust",
            "--encoding=UTF8",
            "--no-locale",
            "--no-sync",
        ];
        // These two paths may not be relative, as the installation's are.
        let libraries = format!("--set=dynamic_library_path={}", sandbox.folder("lib").display());
        let extensions = format!("--set=extension_control_path={}", sandbox.folder("share").display());
        Output::of(command("initdb").args(options).args([libraries, extensions])).success();

        let port = free_port();
        let mut server = command("postgres");
        server.args([
            "-h",
            HOST,
            "-p",
            &port.to_string(),
            "--unix_socket_directories=",
            "--fsync=off",
        ]);
        let lock_file = data.join("postmaster.pid");
        let is_ready = || fs_err::read_to_string(&lock_file).is_ok_and(|status| status.contains("\nready"));
        let server = Running::start(&mut server).wait_until(is_ready);
        Self {
            port,
            server: Some(server),
            sandbox,
        }
    }

    /// Runs SQL in the database `postgres`, behind the provider's back, and returns a line for each row.
    #[track_caller]
    pub fn query(&self, sql: &str) -> Vec<String> {
        let mut psql = self.sandbox.command(self.sandbox.folder("bin").join("psql"));
        psql.args(["--host", HOST, "--port", &self.port.to_string(), "--username", ADMIN]);
        psql.args([
            "--no-psqlrc",
            "--quiet",
            "--tuples-only",
            "--no-align",
            "--command",
            sql,
        ]);
        Output::of(&mut psql)
            .success()
            .stdout
            .lines()
            .map(String::from)
            .collect()
    }

    /// The postgresql provider's settings. Terraform and Pulumi spell their names alike.
    pub fn provider_block(&self) -> Value {
        json!({"host": HOST, "port": self.port, "username": ADMIN, "sslmode": "disable"})
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        // A killed server would leave its children and its shared memory behind.
        if let Some(server) = self.server.take() {
            server.signal(Signal::QUIT);
            server.wait();
        }
    }
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Puts the installation's folders beside the data. They are copies, since `nobody` cannot enter root's home folder.
fn install_in(sandbox: &Sandbox) {
    let parts = ["bin", "lib", "share"].map(|part| tools::postgresql().join(part));
    Output::of(Command::new("cp").arg("-RP").args(parts).arg(sandbox.folder(""))).success();
}

/// The server cannot choose a port by itself.
fn free_port() -> u16 {
    TcpListener::bind((HOST, 0)).unwrap().local_addr().unwrap().port()
}
