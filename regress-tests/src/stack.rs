//! An offline Pulumi project with one stack.

use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use fs_err as fs;
use serde_json::{Value, json};

use crate::deployment::resource_name;
use crate::loopback::Server;
use crate::sandbox::{duplicate, link};
use crate::tools::{self, CAUSEWAY_VERSION, GO_BRIDGE_VERSION};
use crate::{Deployment, Fixture, Output, Running, Sandbox};

/// Hands out a fixed data key, in the manner of Vault's transit engine. Secrets are encrypted as ever, but a
/// passphrase's key derivation, which is half the time of a small command, is saved. All stacks can read each other.
static KEY_SERVICE: LazyLock<Server> = LazyLock::new(|| {
    Server::start(
        "200 OK",
        r#"{"data":{"ciphertext":"key","plaintext":"dGhpcyBrZXkgZ3VhcmRzIG9ubHkgdGVzdCBzdGFja3M="}}"#,
    )
});

/// The plugin that runs a stack's providers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bridge {
    Causeway,
    /// The Go bridge, `terraform-provider`.
    Go,
    /// Causeway under the Go bridge's file name and version.
    StandIn,
}

/// The stack `dev` of the YAML project `test`, in a [`Sandbox`] whose methods it has.
pub struct Stack {
    sandbox: Sandbox,
    bridge: Bridge,
}

impl Stack {
    /// An empty stack on Causeway.
    #[expect(clippy::new_without_default, reason = "a default should not start processes")]
    pub fn new() -> Self {
        Self::on(Bridge::Causeway)
    }

    /// An empty stack on the given bridge.
    pub fn on(bridge: Bridge) -> Self {
        Self::with_cli(bridge, &tools::pulumi(), &tools::yaml_host())
    }

    /// An empty stack run by the given Pulumi CLI and YAML host.
    pub fn with_cli(bridge: Bridge, pulumi: &Path, yaml_host: &Path) -> Self {
        let mut sandbox = Sandbox::new();
        for (name, program) in [("pulumi", pulumi), ("pulumi-language-yaml", yaml_host)] {
            link(program, &sandbox.folder("bin").join(tools::executable(name)));
        }
        sandbox.set_env("PULUMI_HOME", sandbox.folder("pulumi-home"));
        let state = sandbox.folder("state").display().to_string().replace('\\', "/");
        sandbox.set_env(
            "PULUMI_BACKEND_URL",
            format!("file:///{}", state.trim_start_matches('/')),
        );
        sandbox.set_env("PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR", sandbox.provider_cache());
        sandbox.set_env("VAULT_SERVER_URL", KEY_SERVICE.url());
        for switch in [
            "PULUMI_DEBUG_COMMANDS", // For `--event-log`.
            "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION",
            "PULUMI_DISABLE_REGISTRY_RESOLVE",
            "PULUMI_DIY_BACKEND_DISABLE_CHECKPOINT_BACKUPS",
            "PULUMI_SKIP_CONFIRMATIONS",
            "PULUMI_SKIP_UPDATE_CHECK",
        ] {
            sandbox.set_env(switch, "true");
        }
        sandbox.write("Pulumi.yaml", "name: test\nruntime: yaml\n");
        let mut stack = Self { sandbox, bridge };
        stack.use_bridge(bridge);
        stack
            .pulumi(&["stack", "init", "dev", "--secrets-provider=hashivault://test"])
            .success();
        stack
    }

    /// Installs a bridge, which later [`package_add`](Self::package_add) calls name. `Go` and `StandIn` displace
    /// each other, so packages that were added with one then run on the other.
    pub fn use_bridge(&mut self, bridge: Bridge) {
        self.bridge = bridge;
        let plugin = match bridge {
            Bridge::Causeway => return drop(self.causeway(&["install"]).success()),
            Bridge::Go => tools::go_bridge(),
            Bridge::StandIn => tools::causeway_plugin(),
        };
        let folder = self.folder(format!(
            "pulumi-home/plugins/resource-terraform-provider-v{GO_BRIDGE_VERSION}"
        ));
        let installed = folder.join("pulumi-resource-terraform-provider");
        let _ = fs::remove_file(&installed);
        duplicate(&plugin, &installed);
        // The engine keeps package schemas by plugin name and version, which these two share.
        fs::remove_dir_all(self.folder("pulumi-home/schemas")).unwrap();
    }

    /// The bridge as `pulumi package` commands name it, such as `causeway@0.1.0`.
    pub fn plugin(&self) -> String {
        match self.bridge {
            Bridge::Causeway => format!("causeway@{CAUSEWAY_VERSION}"),
            Bridge::Go | Bridge::StandIn => format!("terraform-provider@{GO_BRIDGE_VERSION}"),
        }
    }

    /// Runs `pulumi package add PLUGIN -- ARGS`, which may fail. It supersedes an earlier release of the package.
    pub fn package_add(&self, args: &[&str]) -> Output {
        self.pulumi(&[&["package", "add", &self.plugin(), "--"], args].concat())
    }

    /// The package schema for `SOURCE [CONSTRAINT] [FLAGS]`.
    #[track_caller]
    pub fn package_schema(&self, args: &[&str]) -> Value {
        self.pulumi(&[&["package", "get-schema", &self.plugin(), "--"], args].concat())
            .json()
    }

    /// Puts a published provider in the cache and adds its package.
    #[track_caller]
    pub fn add_published(&self, name: &str, version: &str) {
        self.put_published(name, version);
        self.package_add(&[&format!("hashicorp/{name}"), version]).success();
    }

    /// Puts a release of the fixture provider in the cache and adds it as the package `fixture`, with `flags`.
    #[track_caller]
    pub fn add_fixture(&self, version: &str, spec: &Value, flags: &[&str]) {
        self.put_fixture(version, spec);
        self.package_add(&[&[Fixture::SOURCE, version], flags].concat())
            .success();
    }

    /// Replaces the program: an object of `resources`, `variables`, `outputs` and `config`, as in Pulumi YAML.
    pub fn program(&self, program: Value) {
        self.write("Main.yaml", format!("{program:#}"));
    }

    /// Replaces the stack's settings, such as `{"aws:region": "us-east-1"}`.
    pub fn configure(&self, config: Value) {
        let file = self.folder("project").join("Pulumi.dev.yaml");
        let settings = fs::read_to_string(&file).unwrap();
        let is_key = |line: &&str| line.starts_with("secretsprovider:") || line.starts_with("encryptedkey:");
        let keys: Vec<_> = settings.lines().filter(is_key).collect();
        fs::write(file, format!("{}\nconfig: {config}\n", keys.join("\n"))).unwrap();
    }

    /// Runs the `causeway` command, which may fail.
    pub fn causeway(&self, args: &[&str]) -> Output {
        Output::of(self.command(tools::causeway()).args(args))
    }

    /// Runs any `pulumi` command, which may fail.
    pub fn pulumi(&self, args: &[&str]) -> Output {
        self.spawn(args).wait()
    }

    /// Starts any `pulumi` command without waiting for it.
    pub fn spawn(&self, args: &[&str]) -> Running {
        Running::start(self.cli().args(args))
    }

    /// Runs a command that deploys, such as `["up", "--skip-preview", "--refresh"]`, which may fail.
    pub fn deploy(&self, args: &[&str]) -> Deployment {
        let log = self.folder("events").join("last.json");
        fs::write(&log, "").unwrap();
        let output = Output::of(self.cli().args(args).arg("--event-log").arg(&log));
        Deployment::new(output, &fs::read_to_string(log).unwrap())
    }

    /// A `pulumi preview --diff` that must succeed.
    #[track_caller]
    pub fn preview(&self) -> Deployment {
        self.deploy(&["preview", "--diff"]).success()
    }

    /// A `pulumi up`, with no preview, that may fail.
    pub fn try_up(&self) -> Deployment {
        self.deploy(&["up", "--skip-preview"])
    }

    /// A `pulumi up`, with no preview, that must succeed.
    #[track_caller]
    pub fn up(&self) -> Deployment {
        self.try_up().success()
    }

    /// A `pulumi refresh` that must succeed.
    #[track_caller]
    pub fn refresh(&self) -> Deployment {
        self.deploy(&["refresh", "--skip-preview"]).success()
    }

    /// A `pulumi destroy` that must succeed.
    #[track_caller]
    pub fn destroy(&self) -> Deployment {
        self.deploy(&["destroy", "--skip-preview"]).success()
    }

    /// The stack's outputs, with secrets revealed.
    #[track_caller]
    pub fn outputs(&self) -> Value {
        self.pulumi(&["stack", "output", "--json", "--show-secrets"]).json()
    }

    /// The state as it is stored, with secrets encrypted.
    #[track_caller]
    pub fn export(&self) -> State {
        State(self.pulumi(&["stack", "export"]).json())
    }

    /// What [`export`](Self::export) gives, read from the backend's file without the cost of a command.
    pub fn stored(&self) -> State {
        let file = fs::read_to_string(self.folder("state/.pulumi/stacks/test").join("dev.json")).unwrap();
        let file: Value = serde_json::from_str(&file).unwrap();
        State(json!({"version": file["version"], "deployment": file["checkpoint"]["latest"]}))
    }

    /// The state with each secret's JSON text under `plaintext`.
    #[track_caller]
    pub fn export_with_secrets(&self) -> State {
        State(self.pulumi(&["stack", "export", "--show-secrets"]).json())
    }

    /// Replaces the state.
    #[track_caller]
    pub fn import(&self, state: &State) {
        self.write("state.json", state.0.to_string());
        self.pulumi(&["stack", "import", "--file=state.json"]).success();
    }

    fn cli(&self) -> Command {
        let mut command = self.command(self.folder("bin").join(tools::executable("pulumi")));
        command.args(["--non-interactive", "--color=never"]);
        command
    }
}

impl Deref for Stack {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl DerefMut for Stack {
    fn deref_mut(&mut self) -> &mut Sandbox {
        &mut self.sandbox
    }
}

/// The JSON of `pulumi stack export`.
#[derive(Debug, Clone, PartialEq)]
pub struct State(pub Value);

impl State {
    /// The names of all resources but the stack itself and providers.
    pub fn names(&self) -> Vec<String> {
        let is_ours = |resource: &&Value| {
            resource["type"]
                .as_str()
                .is_some_and(|kind| !kind.starts_with("pulumi:"))
        };
        self.resources().iter().filter(is_ours).map(resource_name).collect()
    }

    /// A resource by its name in the program: an object with `id`, `inputs`, `outputs` and so on.
    #[track_caller]
    pub fn resource(&self, name: &str) -> &Value {
        &self.resources()[self.position(name)]
    }

    /// A resource to edit before [`Stack::import`].
    #[track_caller]
    pub fn resource_mut(&mut self, name: &str) -> &mut Value {
        let position = self.position(name);
        &mut self.0["deployment"]["resources"][position]
    }

    /// A resource's outputs, with each revealed secret replaced by its value.
    #[track_caller]
    pub fn outputs(&self, name: &str) -> Value {
        unwrap_secrets(&self.resource(name)["outputs"])
    }

    fn resources(&self) -> &[Value] {
        self.0["deployment"]["resources"].as_array().map_or(&[], Vec::as_slice)
    }

    #[track_caller]
    fn position(&self, name: &str) -> usize {
        let position = self
            .resources()
            .iter()
            .position(|resource| resource_name(resource) == name);
        position.unwrap_or_else(|| panic!("no resource {name} among {:?}", self.names()))
    }
}

fn unwrap_secrets(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(unwrap_secrets).collect(),
        Value::Object(members) => match value["plaintext"].as_str() {
            Some(text) if members.contains_key("4dabf18193072939515e22adb298388d") => {
                unwrap_secrets(&serde_json::from_str(text).unwrap())
            }
            _ => members
                .iter()
                .map(|(key, member)| (key.clone(), unwrap_secrets(member)))
                .collect(),
        },
        other => other.clone(),
    }
}
