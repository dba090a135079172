//! All that one command did.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;

use regress_tests::{Deployment, Output, Stack, State, exact};
use serde_json::Value;

/// A [`Deployment`], whose methods it has, with what the providers received and what was left afterwards.
///
/// Methods take a case's full name, which is that of its resource and of its Terraform type.
pub struct Scene {
    deployment: Deployment,
    pub log: Vec<Value>,
    /// With secrets encrypted.
    pub state: State,
    cloud: BTreeMap<String, Value>,
}

impl Scene {
    pub(super) fn after(deployment: Deployment, stack: &Stack) -> Self {
        Self {
            deployment,
            log: stack.fixture().take_calls(),
            state: stack.stored(),
            cloud: stack.fixture().cloud(),
        }
    }

    #[track_caller]
    pub fn assert_op(&self, name: &str, op: &str) {
        assert_eq!(self.op(name), op, "for {name} in {self}");
    }

    /// Asserts a resource's whole detailed diff.
    #[track_caller]
    pub fn assert_diff(&self, name: &str, expected: &[(&str, &str)]) {
        let expected = expected
            .iter()
            .map(|(path, kind)| (path.to_string(), kind.to_string()))
            .collect();
        assert_eq!(self.step(name).diff, expected, "for {name} in {self}");
    }

    /// A resource's messages of one severity.
    pub fn said(&self, name: &str, severity: &str) -> Vec<&str> {
        let own = self
            .diagnostics
            .iter()
            .filter(|each| each.name == name && each.severity == severity);
        own.map(|each| each.message.as_str()).collect()
    }

    /// A type's calls to one RPC; perhaps none.
    pub fn calls(&self, name: &str, rpc: &str) -> Vec<&Value> {
        self.log
            .iter()
            .filter(|call| call["type"] == name && call["rpc"] == rpc)
            .collect()
    }

    /// A type's first call to one RPC.
    #[track_caller]
    pub fn call(&self, name: &str, rpc: &str) -> &Value {
        let calls = self.calls(name, rpc);
        assert!(!calls.is_empty(), "{name} got no {rpc} in {self}");
        calls[0]
    }

    #[track_caller]
    pub fn plan(&self, name: &str) -> &Value {
        self.call(name, "PlanResourceChange")
    }

    #[track_caller]
    pub fn apply(&self, name: &str) -> &Value {
        self.call(name, "ApplyResourceChange")
    }

    /// `create`, `update` or `delete` for each of a type's applies, in order.
    pub fn actions(&self, name: &str) -> Vec<&str> {
        self.calls(name, "ApplyResourceChange")
            .iter()
            .map(|call| call["action"].as_str().unwrap())
            .collect()
    }

    /// The version and the state that a type's upgrader was given, which must be the same each time.
    #[track_caller]
    pub fn upgraded_from(&self, name: &str) -> (u64, Value) {
        let given = |call: &Value| {
            (
                call["version"].as_u64().unwrap(),
                exact::parse(call["raw_state"].as_str().unwrap()),
            )
        };
        let first = given(self.call(name, "UpgradeResourceState"));
        self.calls(name, "UpgradeResourceState")
            .into_iter()
            .for_each(|call| assert_eq!(given(call), first, "{name}"));
        first
    }

    /// The config of the provider process that received `call`.
    #[track_caller]
    pub fn configuration_for(&self, call: &Value) -> &Value {
        self.log
            .iter()
            .find(|each| each["rpc"] == "ConfigureProvider" && each["pid"] == call["pid"])
            .unwrap()
    }

    #[track_caller]
    pub fn inputs(&self, name: &str) -> &Value {
        &self.state.resource(name)["inputs"]
    }

    #[track_caller]
    pub fn outputs(&self, name: &str) -> &Value {
        &self.state.resource(name)["outputs"]
    }

    #[track_caller]
    pub fn id(&self, name: &str) -> &str {
        self.state.resource(name)["id"].as_str().unwrap()
    }

    #[track_caller]
    pub fn stack_output(&self, name: &str) -> &Value {
        &self.outputs("test-dev")[name]
    }

    /// The attributes of each of a type's live objects.
    pub fn objects(&self, name: &str) -> Vec<&Value> {
        let prefix = format!("{name}.");
        self.cloud
            .iter()
            .filter(|(key, _)| key.starts_with(&prefix))
            .map(|(_, object)| object)
            .collect()
    }

    /// The attributes of a type's only live object.
    #[track_caller]
    pub fn object(&self, name: &str) -> &Value {
        let objects = self.objects(name);
        assert_eq!(objects.len(), 1, "{name} has {objects:?} after {self}");
        objects[0]
    }

    /// Asserts that a resource is neither in the state nor alive.
    #[track_caller]
    pub fn assert_gone(&self, name: &str) {
        assert!(
            !self.state.names().iter().any(|each| each == name),
            "{name} is in the state after {self}"
        );
        assert!(self.objects(name).is_empty(), "{name} is alive after {self}");
    }

    /// Asserts that `secret` is in nothing that was shown, nor in plain state.
    #[track_caller]
    pub fn assert_hides(&self, secret: &str) {
        assert!(!self.text().contains(secret), "{secret} is shown by {self}");
        assert!(
            !self.state.0.to_string().contains(secret),
            "{secret} is in plain state: {:#}",
            self.state.0
        );
    }
}

impl Deref for Scene {
    type Target = Deployment;

    fn deref(&self) -> &Deployment {
        &self.deployment
    }
}

impl fmt::Display for Scene {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        <Output as fmt::Display>::fmt(&self.deployment, f)
    }
}
