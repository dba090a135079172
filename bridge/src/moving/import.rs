//! Adding a state file's objects to a stack's state. Nothing that the stack has is changed.

use std::collections::{BTreeSet, HashMap};

use causeway_shim::{
    Step, Value,
    statefile::{Instance, ProviderConfig, StateFile},
};

use super::{
    deployment::{PROVIDERS, STACK, resources, to_json},
    fates::Fate,
};
use crate::{
    convert::show,
    mapping::Shape,
    project::Sdk,
    property::Property,
    secrets::{Secrets, mark_paths},
};

/// The stack that resources go into.
pub(crate) struct Home {
    pub(crate) project: String,
    pub(crate) stack: String,
}

impl Home {
    pub(crate) fn urn(&self, token: &str, name: &str) -> String {
        format!("urn:pulumi:{}::{}::{token}::{name}", self.stack, self.project)
    }

    /// The URN of the provider that takes the place of `config`. A default one is named as the engine names it.
    pub(crate) fn provider_urn(&self, sdk: &Sdk, config: &ProviderConfig) -> String {
        let (release, tags) = sdk.version.split_once('+').unwrap_or((&sdk.version, ""));
        let version = format!("{}_{tags}", release.replacen('-', "_", 1)).replace('.', "_");
        let name = if config.is_default() {
            format!("default_{}", version.trim_end_matches('_'))
        } else {
            config.name()
        };
        self.urn(&format!("{PROVIDERS}{}", sdk.info.name()), &name)
    }
}

/// A provider configuration as a Pulumi provider.
pub(crate) struct Provider {
    pub(crate) urn: String,
    pub(crate) id: String,
    pub(crate) sdk: Sdk,
    pub(crate) is_default: bool,
    /// Whether the stack has it already, with other settings than its config now gives.
    pub(crate) is_outdated: bool,
    /// Its settings: for a default provider as text, and for another as a YAML program gives them.
    pub(crate) inputs: Property,
}

/// An object as a Pulumi resource.
pub(crate) struct Adopted {
    pub(crate) urn: String,
    pub(crate) token: String,
    pub(crate) id: String,
    pub(crate) inputs: Property,
    pub(crate) outputs: Property,
}

/// A state file in Pulumi's terms.
pub(crate) struct Moved<'a> {
    pub(crate) file: &'a StateFile,
    pub(crate) providers: Vec<Provider>,
    /// For each of the file's instances, its resource and the position of its provider.
    pub(crate) resources: Vec<(Adopted, usize)>,
    /// The root module's outputs.
    pub(crate) outputs: Property,
}

impl<'a> Moved<'a> {
    pub(crate) fn new(file: &'a StateFile, providers: Vec<Provider>, resources: Vec<(Adopted, usize)>) -> Moved<'a> {
        let output = |(name, (value, is_sensitive)): (&String, &(Value, bool))| {
            let shown = show(value, &Shape::Dynamic);
            (name.clone(), if *is_sensitive { shown.secret() } else { shown })
        };
        let mut moved = Moved {
            file,
            providers,
            resources,
            outputs: file.outputs.iter().map(output).collect(),
        };
        if file.is_early {
            moved.spread_secrets();
        }
        moved
    }

    /// Whether a stack has resources besides these, which another program must declare.
    pub(crate) fn has_others(&self, state: &Value) -> bool {
        let own: BTreeSet<_> = self
            .resources
            .iter()
            .map(|(resource, _)| resource.urn.as_str())
            .collect();
        let is_plumbing = |token: &str| token == STACK || token.starts_with(PROVIDERS);
        resources(state).any(|it| !is_plumbing(it.text("type")) && !own.contains(it.urn()))
    }

    /// Makes secret what each resource has copied from the secrets of those that it depends on. An early file does not
    /// say, and the copies would be in the open, in the program too.
    fn spread_secrets(&mut self) {
        let mut held = Vec::<Secrets>::new();
        for (instance, (Adopted { inputs, outputs, .. }, _)) in self.file.instances.iter().zip(&mut self.resources) {
            let (mut taken, mut own) = (Secrets::default(), Secrets::default());
            instance.dependencies.iter().for_each(|at| taken.extend(&held[*at]));
            let mut shown: Property = visible(outputs).map(|(key, output)| (key, output.clone())).collect();
            taken.mark_copies(inputs, &Shape::Dynamic, &Property::Null);
            taken.mark_copies(&mut shown, &Shape::Dynamic, &Property::Null);
            mark_paths(&mut shown, &[inputs]);
            own.learn(&shown, &Shape::Dynamic);
            held.push(own);
            shown
                .members()
                .for_each(|(key, output)| outputs.set(key, output.clone()));
        }
        let mut all = Secrets::default();
        held.iter().for_each(|own| all.extend(own));
        all.mark_copies(&mut self.outputs, &Shape::Dynamic, &Property::Null);
    }

    /// Adds the objects that are to be added to `state`, with their providers and the outputs that it lacks.
    pub(crate) fn add_to(&self, state: &mut Value, home: &Home, fates: &[Fate]) {
        let known: HashMap<_, _> = resources(state)
            .map(|it| (it.urn(), it))
            .filter(|(_, it)| !it.is("delete"))
            .collect();
        let root = resources(state)
            .enumerate()
            .find(|(_, it)| it.text("type") == STACK && it.text("parent").is_empty());
        let own_root = home.urn(STACK, &format!("{}-{}", home.project, home.stack));
        let (parent, count) = (
            root.map_or(own_root.as_str(), |(_, it)| it.urn()),
            resources(state).count(),
        );
        let added = || {
            self.file
                .instances
                .iter()
                .zip(&self.resources)
                .zip(fates)
                .filter(|it| *it.1 == Fate::Added)
        };
        let used: BTreeSet<_> = added().map(|((_, (_, provider)), _)| *provider).collect();
        let mut new = Vec::from_iter(
            root.is_none()
                .then(|| object([("urn", parent.into()), ("type", STACK.into())])),
        );
        let providers = used.into_iter().map(|at| &self.providers[at]);
        new.extend(
            providers
                .filter(|it| !known.contains_key(it.urn.as_str()))
                .map(|it| provider(it, parent)),
        );
        new.extend(added().map(|((instance, (adopted, at)), _)| self.resource(instance, adopted, *at, parent)));

        let (root, key) = (root.map_or(count, |(position, _)| position), |name: &str| {
            Step::Key(name.into())
        });
        let Some(Value::Object(deployment)) = state.at_mut(&[key("deployment")]) else {
            return;
        };
        let Value::List(all) = deployment.entry("resources".into()).or_insert(Value::List(Vec::new())) else {
            return;
        };
        all.extend(new);
        if let Some(Value::Object(root)) = all.get_mut(root)
            && let Value::Object(outputs) = root.entry("outputs".into()).or_insert(object([]))
        {
            self.outputs
                .members()
                .for_each(|(name, it)| _ = outputs.entry(name.into()).or_insert(to_json(it)));
        }
    }

    /// The URNs that an instance depends on. A deposed object shares its successor's.
    pub(crate) fn needs(&self, instance: &Instance) -> BTreeSet<&str> {
        instance
            .dependencies
            .iter()
            .map(|at| self.resources[*at].0.urn.as_str())
            .collect()
    }

    fn resource(&self, instance: &Instance, adopted: &Adopted, provider: usize, parent: &str) -> Value {
        let Provider { urn, id, .. } = &self.providers[provider];
        object([
            ("urn", adopted.urn.as_str().into()),
            ("type", adopted.token.as_str().into()),
            ("custom", Value::Bool(true)),
            ("id", adopted.id.as_str().into()),
            ("delete", Value::Bool(instance.is_deposed)),
            ("retainOnDelete", Value::Bool(instance.skip_destroy)),
            ("inputs", to_json(&adopted.inputs)),
            ("outputs", to_json(&adopted.outputs)),
            ("parent", parent.into()),
            ("provider", format!("{urn}::{id}").as_str().into()),
            (
                "dependencies",
                Value::List(self.needs(instance).into_iter().map(Value::from).collect()),
            ),
        ])
    }
}

fn provider(provider: &Provider, parent: &str) -> Value {
    let (
        Sdk {
            plugin: (name, version),
            parameter,
            info,
            ..
        },
        mut outputs,
    ) = (&provider.sdk, provider.inputs.clone());
    // For an explicit provider the YAML host gives the plugin's version, and would show any other as a change.
    outputs.set(
        "version",
        if provider.is_default {
            &provider.sdk.version
        } else {
            version
        }
        .as_str()
        .into(),
    );
    let internal = [("name", name), ("version", version), ("parameterization", parameter)];
    let mut inputs = outputs.clone();
    inputs.set(
        "__internal",
        internal
            .into_iter()
            .map(|(key, text)| (key, text.as_str().into()))
            .collect(),
    );
    object([
        ("urn", provider.urn.as_str().into()),
        ("type", format!("{PROVIDERS}{}", info.name()).as_str().into()),
        ("custom", Value::Bool(true)),
        ("id", provider.id.as_str().into()),
        ("inputs", to_json(&inputs)),
        ("outputs", to_json(&outputs)),
        (
            "parent",
            if provider.is_default {
                Value::Null
            } else {
                parent.into()
            },
        ),
    ])
}

/// The outputs without what bridges keep beside them.
pub(super) fn visible(outputs: &Property) -> impl Iterator<Item = (&str, &Property)> {
    outputs.members().filter(|(key, _)| !key.starts_with("__"))
}

fn object<const N: usize>(members: [(&str, Value); N]) -> Value {
    members
        .into_iter()
        .filter(|(_, value)| !matches!(value, Value::Null | Value::Bool(false)))
        .collect()
}
