//! A Pulumi home that outlasts its plugins, and so a schema cache that they share.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;

use causeway_proto::pulumi as rpc;
use fs_err as fs;
use serde_json::{Value, json};

use crate::plugin::{Plugin, encode};
use crate::{Output, Sandbox, tools};

/// A home and a copy of the fixture provider, in a [`Sandbox`] whose methods it has.
pub struct Home {
    sandbox: Sandbox,
}

impl Home {
    /// One whose provider serves `spec`.
    pub fn new(spec: &Value) -> Self {
        let home = Self {
            sandbox: Sandbox::new(),
        };
        // No hard link: each one that another test made would count as a change to the file.
        Output::of(Command::new("cp").arg(tools::fixture()).arg(home.binary())).success();
        home.set_spec(spec);
        home
    }

    /// The provider.
    pub fn binary(&self) -> PathBuf {
        self.folder("provider").join("terraform-provider-fixture")
    }

    /// Changes what the provider serves, and leaves its binary as it is.
    pub fn set_spec(&self, spec: &Value) {
        fs::write(self.binary().with_file_name("fixture.json"), spec.to_string()).unwrap();
    }

    /// The schema cache's folder, which need not exist.
    pub fn cache(&self) -> PathBuf {
        self.folder("pulumi-home").join("causeway/schemas")
    }

    /// The files in it.
    pub fn cached(&self) -> Vec<PathBuf> {
        fs::read_dir(self.cache())
            .into_iter()
            .flatten()
            .map(|file| file.unwrap().path())
            .collect()
    }

    /// A plugin with more `variables`, which has yet to be given a package.
    pub fn plugin(&self, variables: &[(&str, &str)]) -> Plugin {
        Plugin::start(&json!({}), |sandbox| {
            sandbox.set_env("PULUMI_HOME", self.folder("pulumi-home"));
            sandbox.set_env("FIXTURE_DIR", self.fixture().folder);
            variables.iter().for_each(|(name, value)| sandbox.set_env(name, value));
        })
    }

    /// A plugin that has opened and configured the provider, as in a deployment.
    #[track_caller]
    pub fn open(&self, variables: &[(&str, &str)]) -> Plugin {
        self.open_binary(&self.binary(), variables)
    }

    /// The same for another provider.
    #[track_caller]
    pub fn open_binary(&self, binary: &Path, variables: &[(&str, &str)]) -> Plugin {
        let plugin = self.plugin(variables);
        plugin.open_package(&json!({"local": {"path": binary}})).unwrap();
        plugin
            .call(plugin.client().configure(rpc::ConfigureRequest {
                args: encode(&json!({})),
            }))
            .unwrap();
        plugin
    }

    /// How often the provider was asked for its schemas since the last call. It clears the provider's log.
    pub fn take_schema_calls(&self) -> usize {
        self.fixture()
            .take_calls()
            .iter()
            .filter(|call| call["rpc"] == "GetProviderSchema")
            .count()
    }
}

impl Plugin {
    /// The package schema.
    #[track_caller]
    pub fn schema(&self) -> Value {
        serde_json::from_str(&self.call(self.client().get_schema(rpc::Empty {})).unwrap().schema).unwrap()
    }
}

impl Deref for Home {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}
