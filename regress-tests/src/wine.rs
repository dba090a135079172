//! Causeway's Windows binaries, run under Wine.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use causeway_proto::pulumi::HandshakeRequest;
use fs_err as fs;

use crate::plugin::Plugin;
use crate::{Output, Sandbox, Web, tools};

const TARGET: &str = "x86_64-pc-windows-gnu";
const COMPILER: &str = "x86_64-w64-mingw32-gcc";
const PACKAGES: &str = "the Debian packages gcc-mingw-w64-x86-64-win32, wine and wine64";

/// A Windows of its own, which Wine calls a prefix. Dropping it ends all that runs there.
pub struct Wine {
    sandbox: Sandbox,
    /// The folder of `causeway.exe` and the plugin.
    binaries: PathBuf,
}

/// What the engine can do to a plugin.
#[derive(Debug, Clone, Copy)]
pub enum Ending {
    /// CTRL_BREAK.
    Interrupt,
    Kill,
    /// The engine itself ends, and sends nothing.
    Abandon,
}

impl Wine {
    /// Builds Causeway for Windows, and makes a prefix that trusts `web`.
    pub fn trusting(web: &Web) -> Self {
        for program in [COMPILER, "wine", "wineserver"] {
            tools::prerequisite(program, PACKAGES);
        }
        let mut wine = Self {
            sandbox: Sandbox::new(),
            binaries: build_causeway(),
        };
        let prefix = wine.prefix();
        enter(&mut wine.sandbox, &prefix);
        Output::of(wine.sandbox.command("wine").args(["wineboot", "--init"])).success();

        let system = prefix.join("drive_c/windows/system32");
        let prng = system.join("bcryptprimitives.dll");
        if !prng.exists() {
            compile("prng.c", &prng, &["-shared", "-ladvapi32"]);
        }
        compile("revocation.c", &system.join("revocation.dll"), &["-shared"]);
        compile("parent.c", &wine.program("parent.exe"), &[]);
        compile("trust.c", &wine.program("trust.exe"), &["-lcrypt32"]);

        // Windows has no use for the file that this writes, but we do.
        web.trust(&mut wine.sandbox);
        let ca = fs::read_to_string(wine.sandbox.folder("project").join("ca.pem")).unwrap();
        let mut trust = wine.sandbox.command("wine");
        Output::of(trust.arg(wine.program("trust.exe")).env("CA", ca)).success();
        wine
    }

    /// Runs `causeway.exe`, which may fail.
    pub fn causeway(&self, args: &[&str]) -> Output {
        let mut wine = self.sandbox.command("wine");
        Output::of(wine.arg(self.binaries.join("causeway.exe")).args(args))
    }

    /// Starts the plugin that `causeway install` has installed, with `web` as its network.
    pub fn plugin(&self, web: &Web) -> Plugin {
        let mut sandbox = Sandbox::new();
        enter(&mut sandbox, &self.prefix());
        web.attach(&mut sandbox);
        let version = tools::CAUSEWAY_VERSION;
        let binary = format!(r"{HOME}\plugins\resource-causeway-v{version}\pulumi-resource-causeway.exe");
        let parent = self.program("parent.exe");
        let script = format!("#!/bin/sh\nexec wine '{}' '{binary}' \"$1\"\n", parent.display());
        let script = sandbox.write("plugin", script);
        fs::set_permissions(&script, PermissionsExt::from_mode(0o755)).unwrap();

        let (plugin, engine_address) = Plugin::launch(sandbox, &script);
        let handshake = HandshakeRequest { engine_address };
        plugin.call(plugin.client().handshake(handshake)).unwrap();
        plugin
    }

    /// Has the parent of `plugin` end it, and does not wait.
    pub fn end(&self, plugin: &Plugin, ending: Ending) {
        plugin.write(&format!("{ending:?}").to_lowercase(), "");
    }

    /// Whether a program runs in this prefix whose file's name starts with `name`. Needs Linux.
    pub fn runs(&self, name: &str) -> bool {
        let prefix = format!("WINEPREFIX={}", self.prefix().display());
        let is_it = |process: &Path| {
            // A process that has ended has neither.
            let read = |file| fs::read_to_string(process.join(file)).unwrap_or_default();
            let line = read("cmdline");
            let program = line.split('\0').next().unwrap_or_default();
            let is_named = program.rsplit('\\').next().is_some_and(|file| file.starts_with(name));
            is_named && read("environ").split('\0').any(|variable| variable == prefix)
        };
        let mut processes = fs::read_dir("/proc").unwrap().flatten();
        processes.any(|process| is_it(&process.path()))
    }

    fn prefix(&self) -> PathBuf {
        self.sandbox.folder("prefix")
    }

    fn program(&self, name: &str) -> PathBuf {
        self.sandbox.folder("bin").join(name)
    }
}

impl Drop for Wine {
    fn drop(&mut self) {
        for flag in ["--kill", "--wait"] {
            let _ = self.sandbox.command("wineserver").arg(flag).status();
        }
    }
}

/// Pulumi's home in the prefix. Many users' have a space in them.
const HOME: &str = r"C:\Pulumi home";

/// Has a sandbox's commands run in `prefix`.
fn enter(sandbox: &mut Sandbox, prefix: &Path) {
    sandbox.set_env("PATH", std::env::var_os("PATH").unwrap());
    sandbox.set_env("WINEPREFIX", prefix);
    // Debian's Wine keeps its server's socket there, so all commands need the same.
    sandbox.set_env("TMPDIR", prefix.with_file_name("tmp"));
    sandbox.set_env("WINEDEBUG", "-all");
    // Wine would offer to download Mono and Gecko, and add to the desktop's menus.
    sandbox.set_env("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=");
    sandbox.set_env("PULUMI_HOME", HOME);
}

/// Returns the folder of the binaries.
fn build_causeway() -> PathBuf {
    let mut cargo = tools::cargo();
    cargo.args(["build", "--package=causeway", "--bins", "--target", TARGET]);
    tools::folder_of_causeway(&mut cargo).unwrap_or_else(|output| {
        panic!("cannot build Causeway for Windows, which needs `rustup target add {TARGET}`: {output}")
    })
}

/// Builds a file of `tools/wine`.
fn compile(source: &str, to: &Path, flags: &[&str]) {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tools/wine").join(source);
    let mut compiler = Command::new(COMPILER);
    compiler.args(["-Wall", "-Werror", "-o"]).arg(to).arg(source);
    Output::of(compiler.args(flags)).success();
}
