//! A Pulumi stack whose providers point at a cloud of its own.

use std::collections::BTreeSet;

use fs_err as fs;
use regress_tests::Stack;
use serde_json::{Value, json};

use crate::cloud::{Cloud, Provider};
use crate::resource::in_pulumi_names;

pub struct Project {
    pub cloud: Cloud,
    pub stack: Stack,
    pub providers: Vec<Provider>,
    types: BTreeSet<String>,
}

impl Project {
    /// An empty stack with packages of just these Terraform types.
    pub fn new(types: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let types = types.into_iter().map(Into::into).collect();
        let mut stack = Stack::new();
        // The engine would otherwise write the whole state twice for each step.
        stack.set_env("PULUMI_SKIP_CHECKPOINTS", "true");
        share_schema_cache(&stack);
        let project = Self {
            cloud: Cloud::new(&stack),
            stack,
            providers: Provider::of(&types),
            types,
        };
        for provider in &project.providers {
            project.add_package(*provider, provider.version);
        }
        project.configure(json!({}));
        project
    }

    /// Adds a release of a provider, in place of any other.
    pub fn add_package(&self, provider: Provider, version: &str) {
        let source = provider.put(&self.stack, version);
        let types: Vec<_> = self
            .types
            .iter()
            .map(String::as_str)
            .filter(|name| provider.has(name))
            .collect();
        self.stack
            .package_add(&[&source, version, "--include", &types.join(",")])
            .success();
    }

    /// Sets the stack's config to `extra` and the settings that point each provider at the cloud.
    pub fn configure(&self, extra: Value) {
        let mut config = extra;
        for provider in &self.providers {
            for (name, value) in self.settings(provider.name).as_object().unwrap() {
                config[format!("{}:{name}", provider.name)] = value.clone();
            }
        }
        self.stack.configure(config);
    }

    /// A provider resource with the same settings as the default provider.
    pub fn explicit_provider(&self, provider: &str) -> Value {
        json!({"type": format!("pulumi:providers:{provider}"), "properties": self.settings(provider)})
    }

    fn settings(&self, provider: &str) -> Value {
        in_pulumi_names(&self.cloud.settings(provider))
    }
}

/// The aws provider's schema takes longer to fetch than most of these stacks take to deploy.
fn share_schema_cache(stack: &Stack) {
    let shared = concat!(env!("CARGO_TARGET_TMPDIR"), "/matrix-schemas");
    fs::create_dir_all(shared).unwrap();
    fs::os::unix::fs::symlink(shared, stack.folder("pulumi-home/causeway").join("schemas")).unwrap();
}
