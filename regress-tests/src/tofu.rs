//! An offline OpenTofu project.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};

use fs_err as fs;
use serde_json::{Value, json};

use crate::{Fixture, Output, Sandbox, exact, tools};

/// A root module with local state, in a [`Sandbox`] whose methods it has.
pub struct Tofu {
    sandbox: Sandbox,
    program: PathBuf,
}

impl Tofu {
    /// An empty project.
    #[expect(clippy::new_without_default, reason = "a default should not make folders")]
    pub fn new() -> Self {
        Self::run_by(tools::tofu())
    }

    /// An empty project that Terraform runs, for identities and lists, which OpenTofu lacks.
    pub fn terraform() -> Self {
        Self::run_by(tools::terraform())
    }

    fn run_by(program: PathBuf) -> Self {
        let mut sandbox = Sandbox::new();
        sandbox.set_env("TF_CLI_CONFIG_FILE", sandbox.write("empty.tfrc", ""));
        sandbox.set_env("TF_CLI_ARGS", "-no-color");
        sandbox.set_env("TF_IN_AUTOMATION", "1");
        // Each start of a provider would otherwise make a P-521 certificate.
        sandbox.set_env("TF_DISABLE_PLUGIN_TLS", "1");
        Self { sandbox, program }
    }

    /// Requires a release of `source` (`namespace/type`) from the provider cache, in place of any earlier one.
    #[track_caller]
    pub fn require(&self, source: &str, version: &str) {
        let name = source.rsplit('/').next().unwrap();
        // Terraform has another default host.
        let source = format!("registry.opentofu.org/{source}");
        let required = json!({"terraform": {"required_providers": {name: {"source": source, "version": version}}}});
        // A module has one `required_providers` block, but override files merge into it.
        self.write(&format!("{name}_override.tf.json"), required.to_string());
        self.tofu(&[
            "init",
            "-upgrade",
            &format!("-plugin-dir={}", self.provider_cache().display()),
        ])
        .success();
    }

    /// Puts a published provider in the cache and requires it.
    #[track_caller]
    pub fn add_published(&self, name: &str, version: &str) {
        self.put_published(name, version);
        self.require(&format!("hashicorp/{name}"), version);
    }

    /// Puts a release of the fixture provider in the cache and requires it.
    #[track_caller]
    pub fn add_fixture(&self, version: &str, spec: &Value) {
        self.put_fixture(version, spec);
        self.require(Fixture::SOURCE, version);
    }

    /// Replaces the configuration, in the JSON syntax: an object of `resource`, `data`, `provider` and so on.
    pub fn config(&self, config: Value) {
        self.write("main.tf.json", exact::print(&config));
    }

    /// The binary of OpenTofu or Terraform.
    pub fn program(&self) -> &Path {
        &self.program
    }

    /// Runs any `tofu` command, which may fail.
    pub fn tofu(&self, args: &[&str]) -> Output {
        Output::of(self.command(&self.program).args(args))
    }

    /// Saves a plan as `saved.tfplan`, and returns each resource's action by address, in the words of
    /// [`Step::op`](crate::Step::op): `same`, `create`, `update`, `replace`, `delete` or `read`.
    #[track_caller]
    pub fn plan(&self, flags: &[&str]) -> BTreeMap<String, String> {
        self.tofu(&[&["plan", "-out=saved.tfplan"], flags].concat()).success();
        let plan = self.tofu(&["show", "-json", "saved.tfplan"]).json();
        let action = |change: &Value| match change["change"]["actions"].as_array().unwrap().as_slice() {
            [only] => only.as_str().unwrap().replace("no-op", "same"),
            _ => "replace".into(),
        };
        let changes = plan["resource_changes"].as_array().into_iter().flatten();
        changes
            .map(|change| (change["address"].as_str().unwrap().into(), action(change)))
            .collect()
    }

    /// A `tofu apply` that must succeed.
    #[track_caller]
    pub fn apply(&self, flags: &[&str]) -> Output {
        self.tofu(&[&["apply", "-auto-approve"], flags].concat()).success()
    }

    /// A `tofu destroy` that must succeed.
    #[track_caller]
    pub fn destroy(&self, flags: &[&str]) -> Output {
        self.apply(&[&["-destroy"], flags].concat())
    }

    /// The project's `terraform.tfstate`, with [`exact`] numbers.
    pub fn state(&self) -> Value {
        exact::parse(&fs::read_to_string(self.folder("project").join("terraform.tfstate")).unwrap())
    }
}

impl Deref for Tofu {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl DerefMut for Tofu {
    fn deref_mut(&mut self) -> &mut Sandbox {
        &mut self.sandbox
    }
}
