//! The programs that tests run. Each is set up on first use, at a pinned version, in a cache outside the checkout.

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Instant;

use fs_err as fs;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::Output;

/// Causeway's version, which names its plugin folder.
pub const CAUSEWAY_VERSION: &str = env!("CARGO_PKG_VERSION");
/// The plugin version that the Go bridge is built and installed as.
pub const GO_BRIDGE_VERSION: &str = "1.1.0";
/// The release of the published SDK `pulumi-random`, and of the example plugin that it runs on.
pub const PULUMI_RANDOM_VERSION: &str = "4.21.4";
const PULUMI_VERSION: &str = "3.277.0";
const OPENTOFU_VERSION: &str = "1.11.5";
const TERRAFORM_VERSION: &str = "1.15.5";
const MOTO_VERSION: &str = "5.2.7";
const KUBERNETES_VERSION: &str = "1.34.3";
const ETCD_VERSION: &str = "3.4.16";
const POSTGRESQL_VERSION: &str = "18.6";
/// It must be near that of the SDK generators, whose Python calls private parts of the library.
const PULUMI_PYTHON_VERSION: &str = "3.272.0";
const PULUMI_NODE_VERSION: &str = "3.276.0";
const MYPY_VERSION: &str = "1.18.2";
const TYPESCRIPT_VERSION: &str = "5.9.3";

/// The Pulumi CLI.
pub fn pulumi() -> PathBuf {
    let version = format!("github.com/pulumi/pulumi/sdk/v3/go/common/version.Version={PULUMI_VERSION}");
    go_build(
        "pulumi",
        "tools/pulumi",
        "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi",
        Some(&version),
    )
}

/// Pulumi's host for YAML programs.
pub fn yaml_host() -> PathBuf {
    go_build(
        "pulumi-language-yaml",
        "tools/hosts",
        "github.com/pulumi/pulumi-yaml/cmd/pulumi-language-yaml",
        None,
    )
}

/// The Go bridge's plugin, `pulumi-resource-terraform-provider`.
pub fn go_bridge() -> PathBuf {
    let package = "github.com/pulumi/pulumi-terraform-bridge/v3/dynamic";
    let version = format!("{package}/version.version=v{GO_BRIDGE_VERSION}");
    go_build(
        "pulumi-resource-terraform-provider",
        "tools/hosts",
        package,
        Some(&version),
    )
}

/// One provider that is both a static provider on the Go bridge and a Terraform plugin.
pub fn static_provider() -> PathBuf {
    go_build("static", "tools/hosts", "./static", None)
}

/// The recording provider, which takes its schemas from a `fixture.json` beside it.
pub fn fixture() -> PathBuf {
    go_build("terraform-provider-fixture", "fixtures", "./fixture", None)
}

/// The recording provider, built for Windows.
pub fn windows_fixture() -> PathBuf {
    go_build("terraform-provider-fixture.exe", "fixtures", "./fixture", None)
}

/// The demo's provider, at version 1.0.0 or 2.0.0.
pub fn example(version: &str) -> PathBuf {
    go_build(
        "terraform-provider-example",
        "fixtures",
        "./example",
        Some(&format!("main.version={version}")),
    )
}

/// The provider `early`, on terraform-plugin-framework 1.4.0.
pub fn early_framework_provider() -> PathBuf {
    go_build("terraform-provider-early", "tools/framework140", ".", None)
}

/// Upstream's definitions of the Terraform, go-plugin and Pulumi protocols, as an encoded `FileDescriptorSet`.
pub fn upstream_descriptors() -> Vec<u8> {
    let printer = go_build("descriptors", "tools/pulumi", "./descriptors", None);
    let output = Command::new(printer).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// The OpenTofu CLI.
pub fn tofu() -> PathBuf {
    conda_package("opentofu", OPENTOFU_VERSION).join("bin/tofu")
}

/// The Terraform CLI, for what OpenTofu lacks. Its licence lets us test against it, not ship it.
pub fn terraform() -> PathBuf {
    conda_package("terraform", TERRAFORM_VERSION).join("bin/terraform")
}

/// The binary of a published provider, such as `("random", "3.9.0")`.
pub fn published(name: &str, version: &str) -> PathBuf {
    let package = format!("terraform-provider-{name}");
    let prefix = conda_package(&package, version);
    let is_provider = |file: &PathBuf| file.file_name().unwrap().to_string_lossy().starts_with(&package);
    let binary = ["plugins", "bin"]
        .iter()
        .flat_map(|folder| files_under(&prefix.join(folder)))
        .find(is_provider);
    binary.unwrap_or_else(|| panic!("{} holds no provider binary", prefix.display()))
}

/// The folder in which PostgreSQL is installed, with the libraries that it needs.
///
/// Its server looks for `../lib` and `../share` from where it runs. An absolute path, which is the default, would be
/// built into the binary and break when the folder is renamed or copied.
pub(crate) fn postgresql() -> PathBuf {
    conda_install("postgresql", POSTGRESQL_VERSION, &["--relocate-prefix=.."])
}

/// The reference OCI registry: the one on `PATH`, or else the system's package of it, unpacked with no need for root.
pub(crate) fn docker_registry() -> PathBuf {
    on_path("docker-registry").unwrap_or_else(|| debian_package("docker-registry").join("usr/bin/docker-registry"))
}

/// Kubernetes' API server.
pub(crate) fn kubernetes_server() -> PathBuf {
    conda_package("kubernetes-server", KUBERNETES_VERSION).join("bin/kube-apiserver")
}

/// The database of that server.
pub(crate) fn etcd() -> PathBuf {
    conda_package("etcd", ETCD_VERSION).join("bin/etcd")
}

/// A Python interpreter that has moto.
pub(crate) fn moto_python() -> PathBuf {
    python_with(
        &format!("moto-{MOTO_VERSION}"),
        &[&format!("moto[server]=={MOTO_VERSION}")],
    )
}

/// A Python interpreter that has Pulumi's library, and what it takes to build and run a generated SDK.
pub fn pulumi_python() -> PathBuf {
    python_with(
        &format!("pulumi-python-{PULUMI_PYTHON_VERSION}"),
        &[
            &format!("pulumi=={PULUMI_PYTHON_VERSION}"),
            "parver==0.5",
            "setuptools==80.9.0",
        ],
    )
}

/// A Python interpreter that has mypy.
pub fn mypy_python() -> PathBuf {
    python_with(&format!("mypy-{MYPY_VERSION}"), &[&format!("mypy=={MYPY_VERSION}")])
}

/// A Python interpreter that has the SDK `pulumi-random` as Pulumi publishes it.
pub fn pulumi_random_python() -> PathBuf {
    python_with(
        &format!("pulumi-random-{PULUMI_RANDOM_VERSION}"),
        &[
            &format!("pulumi-random=={PULUMI_RANDOM_VERSION}"),
            &format!("pulumi=={PULUMI_PYTHON_VERSION}"),
        ],
    )
}

fn python_with(name: &str, packages: &[&str]) -> PathBuf {
    let venv = cached(name, |venv| {
        let python = prerequisite("python3", "https://www.python.org/downloads/ (with its venv module)");
        set_up(Command::new(python).args(["-m", "venv"]).arg(venv));
        set_up(
            Command::new(venv.join("bin/python"))
                .args(["-m", "pip", "install", "--quiet"])
                .args(packages),
        );
    });
    // The scripts of a renamed venv name its old place, but its interpreter still works.
    venv.join("bin/python")
}

/// Node itself, and a `node_modules` folder with Pulumi's library and the TypeScript compiler.
pub fn pulumi_node() -> (PathBuf, PathBuf) {
    let source = "https://nodejs.org/en/download";
    let folder = cached(
        &format!("pulumi-node-{PULUMI_NODE_VERSION}-{TYPESCRIPT_VERSION}"),
        |folder| {
            let mut npm = Command::new(prerequisite("npm", source));
            npm.args([
                "install",
                "--loglevel=error",
                "--no-audit",
                "--no-fund",
                "--ignore-scripts",
                "--prefix",
            ])
            .arg(folder);
            npm.args([
                format!("@pulumi/pulumi@{PULUMI_NODE_VERSION}"),
                format!("typescript@{TYPESCRIPT_VERSION}"),
            ]);
            set_up(npm.arg("@types/node@20.19.0"));
        },
    );
    (prerequisite("node", source), folder.join("node_modules"))
}

/// Pulumi's SDK generators, run as `sdkgen python|nodejs|go SCHEMA FOLDER`.
pub fn sdkgen() -> PathBuf {
    language_host()
}

/// Our own host on Pulumi's generators, for whichever language it is named after: `pulumi-language-LANGUAGE`.
pub(crate) fn language_host() -> PathBuf {
    go_build("languages", "tools/pulumi", "./languages", None)
}

/// The Go command, and the folder of a module whose requirements, now downloaded, cover those of a generated SDK.
pub fn pulumi_go() -> (PathBuf, PathBuf) {
    let go = prerequisite("go", "https://go.dev/dl/");
    let module = Path::new(env!("CARGO_MANIFEST_DIR")).join("tools/pulumi");
    set_up(Command::new(&go).current_dir(&module).args([
        "list",
        "-deps",
        "-f={{/**/}}",
        "github.com/pulumi/pulumi/sdk/v3/go/pulumix",
        "github.com/pulumi/pulumi/sdk/v3/go/pulumi/config",
    ]));
    (go, module)
}

/// The `causeway` command, up to date with the checkout unless `CAUSEWAY_BIN_DIR` names a folder of prebuilt binaries.
pub fn causeway() -> PathBuf {
    static FOLDER: LazyLock<Result<PathBuf, Output>> = LazyLock::new(|| match env::var_os("CAUSEWAY_BIN_DIR") {
        Some(folder) => Ok(std::path::absolute(folder).unwrap()),
        // With `--examples` the features are those of `cargo test --workspace`, so that its work is reused.
        None if cfg!(debug_assertions) => build_causeway(&["--examples"]),
        None => build_causeway(&["--examples", "--release"]),
    });
    FOLDER
        .as_ref()
        .unwrap_or_else(|output| panic!("cannot build Causeway: {output}"))
        .join(executable("causeway"))
}

/// Causeway's plugin, `pulumi-resource-causeway`.
pub fn causeway_plugin() -> PathBuf {
    causeway().with_file_name(executable("pulumi-resource-causeway"))
}

/// The program in `examples/NAME`, or another of the workspace, up to date with the checkout.
pub fn example_program(name: &str) -> PathBuf {
    let flags = ["--examples", "--bin", name, "--release"];
    let built = build_causeway(&flags[..if cfg!(debug_assertions) { 3 } else { 4 }]);
    built
        .unwrap_or_else(|output| panic!("cannot build {name}: {output}"))
        .join(name)
}

/// The Cargo that runs the tests.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    // Cargo set these for this process, and a build script that watches one would run again.
    for (name, _) in env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"]
            .iter()
            .any(|prefix| name.to_string_lossy().starts_with(prefix))
        {
            cargo.env_remove(name);
        }
    }
    cargo
}

pub(crate) fn build_causeway(flags: &[&str]) -> Result<PathBuf, Output> {
    let mut cargo = cargo();
    cargo.args([
        "build",
        "--workspace",
        "--bin=causeway",
        "--bin=pulumi-resource-causeway",
    ]);
    folder_of_causeway(cargo.args(flags))
}

/// Runs a build, and returns the folder that it has put the `causeway` command in.
pub(crate) fn folder_of_causeway(build: &mut Command) -> Result<PathBuf, Output> {
    let mut output = Output::of(build.arg("--message-format=json-render-diagnostics"));
    let messages = std::mem::take(&mut output.stdout);
    let binary = messages
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .find_map(|message| {
            message["executable"]
                .as_str()
                .map(PathBuf::from)
                .filter(|binary| binary.file_stem().is_some_and(|stem| stem == "causeway"))
        });
    binary
        .filter(|_| output.status.success())
        .map(|binary| binary.parent().unwrap().into())
        .ok_or(output)
}

/// Builds a package of one of our Go modules. `variable` is a `NAME=VALUE` for the linker to set.
/// A `name` that ends in `.exe` is built for Windows.
fn go_build(name: &str, module: &str, package: &str, variable: Option<&str>) -> PathBuf {
    let module = Path::new(env!("CARGO_MANIFEST_DIR")).join(module);
    let flags = format!(
        "-s -w{}",
        variable.map(|variable| format!(" -X {variable}")).unwrap_or_default()
    );
    let mut key = Sha256::new().chain_update(&flags);
    for file in files_under(&module) {
        let is_source = package.starts_with('.') && file.extension().is_some_and(|extension| extension == "go");
        if is_source || file.ends_with("go.mod") {
            key.update(fs::read(file).unwrap());
        }
    }
    let key: String = key.finalize()[..6].iter().map(|byte| format!("{byte:02x}")).collect();
    let folder = cached(&format!("{name}-{key}"), |folder| {
        let mut go = Command::new(prerequisite("go", "https://go.dev/dl/"));
        go.current_dir(&module)
            .args(["build", "-buildvcs=false", "-ldflags", &flags, "-o"]);
        if name.ends_with(".exe") {
            go.env("GOOS", "windows").env("GOARCH", "amd64");
        }
        set_up(go.arg(folder.join(executable(name))).arg(package));
    });
    folder.join(executable(name))
}

/// A package whose programs need no other.
fn conda_package(name: &str, version: &str) -> PathBuf {
    conda_install(name, version, &["--no-deps"])
}

fn conda_install(name: &str, version: &str, flags: &[&str]) -> PathBuf {
    cached(&format!("{name}-{version}"), |prefix| {
        let source = "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html";
        let mut micromamba = Command::new(prerequisite("micromamba", source));
        micromamba
            .args([
                "create",
                "--yes",
                "--quiet",
                "--override-channels",
                "--channel=conda-forge",
            ])
            .args(flags);
        set_up(micromamba.arg("--prefix").arg(prefix).arg(format!("{name}=={version}")));
    })
}

/// The files of a package whose programs need no other, at the version that the system's release has.
fn debian_package(name: &str) -> PathBuf {
    cached(name, |root| {
        let source = format!("Debian or Ubuntu, or else put `{name}` itself on PATH");
        let scratch = tempfile::tempdir().unwrap();
        let lists = scratch.path().join("lists");
        fs::create_dir(&lists).unwrap();
        // Lists of our own, since only root may refresh the system's, and none of the hooks that follow that.
        let settings = format!(
            "Dir::State::Lists {lists:?};\nDir::Cache {lists:?};\n\
             #clear APT::Update::Post-Invoke;\n#clear APT::Update::Post-Invoke-Success;\n"
        );
        let config = scratch.path().join("apt.conf");
        fs::write(&config, settings).unwrap();
        for action in [&["update"][..], &["download", name]] {
            let mut apt = Command::new(prerequisite("apt-get", &source));
            set_up(apt.current_dir(&scratch).args(["-qq", "-c"]).arg(&config).args(action));
        }
        let is_package = |file: &PathBuf| file.extension().is_some_and(|extension| extension == "deb");
        let package = files_under(scratch.path()).into_iter().find(is_package).unwrap();
        set_up(
            Command::new(prerequisite("dpkg-deb", &source))
                .arg("-x")
                .arg(package)
                .arg(root),
        );
    })
}

/// The cache entry `name`. If it is missing, `create` makes it aside, so that an entry is never half made.
fn cached(name: &str, create: impl FnOnce(&Path)) -> PathBuf {
    let cache = cache_folder();
    let entry = cache.join(name);
    if entry.exists() {
        return entry;
    }
    fs::create_dir_all(&cache).unwrap();
    // One lock for all entries: each build uses every core, and builds share their Go packages.
    let lock = std::fs::File::create(cache.join("lock")).unwrap();
    lock.lock().unwrap();
    if !entry.exists() {
        let (aside, start) = (cache.join("partial"), Instant::now());
        if aside.exists() {
            fs::remove_dir_all(&aside).unwrap();
        }
        progress(&format!("Setting up {} (once; this can take minutes)", entry.display()));
        create(&aside);
        fs::rename(aside, &entry).unwrap();
        progress(&format!("Set up {name} in {} s", start.elapsed().as_secs()));
    }
    entry
}

/// Where the programs that tests run are kept.
pub fn cache_folder() -> PathBuf {
    let folder = env::var_os("CAUSEWAY_TEST_CACHE")
        .map(PathBuf::from)
        .unwrap_or_else(|| {
            let in_home = if cfg!(target_os = "macos") {
                "Library/Caches"
            } else {
                ".cache"
            };
            let user_cache = env::var_os("XDG_CACHE_HOME")
                .map(PathBuf::from)
                .or(env::home_dir().map(|h| h.join(in_home)));
            user_cache
                .expect("there is no home folder: set CAUSEWAY_TEST_CACHE")
                .join("causeway")
        });
    std::path::absolute(folder).unwrap()
}

/// Runs a set-up command, with its complaints and progress on the terminal.
fn set_up(command: &mut Command) {
    let status = command.stdout(std::io::stderr()).status().unwrap();
    assert!(
        status.success(),
        "{command:?} failed ({status}); its messages are above"
    );
}

/// Prints a line that `cargo test` does not capture, as it would one from `eprintln!`.
pub(crate) fn progress(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// The name of a program's file on this system.
pub fn executable(program: &str) -> String {
    format!("{program}{}", env::consts::EXE_SUFFIX)
}

/// Where `program` is on `PATH`.
pub fn on_path(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(executable(program)))
        .find(|path| path.is_file())
}

pub(crate) fn prerequisite(program: &str, source: &str) -> PathBuf {
    on_path(program).unwrap_or_else(|| panic!("`{program}` is needed and is not on PATH. Get it from {source}"))
}

/// All files below `folder`, sorted; none if it does not exist.
fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries
        .flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] })
        .collect();
    files.sort();
    files
}
