//! The temporary folder, environment and provider cache in which a Pulumi or OpenTofu project runs.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use fs_err as fs;
use serde_json::Value;
use tempfile::TempDir;

use crate::loopback::Server;
use crate::{Fixture, Output, exact, tools};

/// A temporary folder and an environment that inherits none of the user's settings or credentials.
///
/// Its HTTP proxy refuses everything, and dropping the sandbox asserts that nothing called it.
/// With `CAUSEWAY_KEEP` set, the folder is kept for inspection.
pub struct Sandbox {
    root: TempDir,
    env: BTreeMap<String, OsString>,
    proxy: Server,
}

impl Sandbox {
    pub(crate) fn new() -> Self {
        // The name is short because providers put their sockets below it.
        let keep = env::var_os("CAUSEWAY_KEEP").is_some();
        let root = tempfile::Builder::new()
            .prefix("cw")
            .disable_cleanup(keep)
            .tempdir()
            .unwrap();
        if keep {
            tools::progress(&format!("Keeping {}", root.path().display()));
        }
        let mut sandbox = Self {
            root,
            env: BTreeMap::new(),
            proxy: Server::start("403 Forbidden", ""),
        };
        for (name, folder) in [("HOME", "home"), ("TMPDIR", "tmp"), ("FIXTURE_DIR", "fixture")] {
            sandbox.set_env(name, sandbox.folder(folder));
        }
        for name in ["HTTP_PROXY", "HTTPS_PROXY"] {
            sandbox.set_env(name, sandbox.proxy.url());
        }
        if cfg!(windows) {
            sandbox.set_windows_env();
        } else {
            sandbox.set_env("PATH", format!("{}:/usr/bin:/bin", sandbox.folder("bin").display()));
        }
        sandbox.set_env("CHECKPOINT_DISABLE", "1");
        sandbox.set_env("AWS_EC2_METADATA_DISABLED", "true");
        // These Go processes are short-lived, so memory is cheaper than collecting it.
        sandbox.set_env("GOGC", "400");
        sandbox
    }

    fn set_windows_env(&mut self) {
        for name in ["USERPROFILE", "APPDATA", "LOCALAPPDATA"] {
            self.set_env(name, self.folder("home"));
        }
        self.set_env("TMP", self.folder("tmp"));
        // No program can use a socket without it.
        let system = env::var("SystemRoot").unwrap();
        self.set_env("SystemRoot", &system);
        self.set_env("PATH", format!(r"{};{system}\System32", self.folder("bin").display()));
    }

    /// A folder of the sandbox, made if need be. Commands run in `project`; `tmp` is their `TMPDIR`.
    pub fn folder(&self, relative: impl AsRef<Path>) -> PathBuf {
        let folder = self.root.path().join(relative);
        fs::create_dir_all(&folder).unwrap();
        folder
    }

    /// Writes a file in the project folder and returns its path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let file = self.folder("project").join(name);
        fs::write(&file, contents).unwrap();
        file
    }

    /// Sets a variable for all later commands.
    pub fn set_env(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.env.insert(name.into(), value.as_ref().into());
    }

    /// A command that runs in the project folder with the sandbox's environment.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder("project")).env_clear().envs(&self.env);
        command
    }

    /// The requests that the proxy refused since the last call, for a test that expects some.
    pub fn take_network_calls(&self) -> Vec<String> {
        self.proxy.take_requests()
    }

    /// What the fixture providers of this sandbox have recorded and made. Sandboxes share it through `FIXTURE_DIR`.
    pub fn fixture(&self) -> Fixture {
        Fixture {
            folder: PathBuf::from(&self.env["FIXTURE_DIR"]),
        }
    }

    /// The provider cache, in the unpacked layout.
    pub fn provider_cache(&self) -> PathBuf {
        self.folder("providers")
    }

    /// Links `binary` into the provider cache as a release of `source` (`namespace/type`), and returns the link.
    pub fn put_provider(&self, source: &str, version: &str, binary: &Path) -> PathBuf {
        let path = self.provider_path(source, version);
        link(binary, &path);
        path
    }

    /// Puts the published provider `hashicorp/NAME` in the provider cache, and returns its binary's path there.
    pub fn put_published(&self, name: &str, version: &str) -> PathBuf {
        self.put_provider(&format!("hashicorp/{name}"), version, &tools::published(name, version))
    }

    /// Puts a release of [`Fixture::SOURCE`] that serves `spec` in the provider cache, and returns its binary's path.
    /// The spec may hold [`exact`] numbers.
    pub fn put_fixture(&self, version: &str, spec: &Value) -> PathBuf {
        let binary = self.provider_path(Fixture::SOURCE, version);
        // Not a symbolic link: OpenTofu would resolve it and lose the spec, and a schema cache would see one file.
        duplicate(&tools::fixture(), &binary);
        fs::write(binary.with_file_name("fixture.json"), exact::print(spec)).unwrap();
        binary
    }

    /// Empties the provider cache into the folder `mirror`, from which the CLI config then takes every provider.
    pub fn move_providers_to_a_mirror(&self) {
        let mirror = self.folder("mirror");
        fs::rename(self.provider_cache(), &mirror).unwrap();
        let config = format!("provider_installation {{\n  filesystem_mirror {{ path = {mirror:?} }}\n}}\n");
        fs::write(self.folder("home").join(".tofurc"), config).unwrap();
    }

    /// Where the binary of a release belongs. Any that was there is removed.
    fn provider_path(&self, source: &str, version: &str) -> PathBuf {
        let os = env::consts::OS.replace("macos", "darwin");
        let arch = env::consts::ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64");
        let folder = self.folder(format!(
            "providers/registry.opentofu.org/{source}/{version}/{os}_{arch}"
        ));
        let binary = folder.join(format!(
            "terraform-provider-{}_v{version}{}",
            source.rsplit('/').next().unwrap(),
            env::consts::EXE_SUFFIX
        ));
        let _ = fs::remove_file(&binary);
        binary
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        let calls = self.take_network_calls();
        assert!(
            calls.is_empty() || std::thread::panicking(),
            "a command tried to reach the network: {calls:?}"
        );
    }
}

/// Gives a program a second path. On Windows not every user may make a symbolic link.
pub(crate) fn link(from: &Path, to: &Path) {
    #[cfg(unix)]
    fs::os::unix::fs::symlink(from, to).unwrap();
    #[cfg(windows)]
    fs::copy(from, to).unwrap();
}

/// Gives a program a second real path.
pub(crate) fn duplicate(from: &Path, to: &Path) {
    if fs::hard_link(from, to).is_err() {
        // Were we to write the copy, a fork on another thread could hold it open, and it would refuse to run.
        Output::of(Command::new("cp").arg(from).arg(to)).success();
    }
}
