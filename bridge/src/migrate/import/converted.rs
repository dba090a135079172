//! A state file in Pulumi's terms, and adding that to a stack's state. Nothing that the stack has is changed.

use std::collections::{BTreeSet, HashSet};

use causeway_shim::{
    Value,
    statefile::{Instance, ProviderConfig, StateFile},
};

use crate::{
    host::Sdk,
    pulumi::{PROVIDER_TYPES, Property, STACK_TYPE, StackResource, StackState, StoredProperties, Urn},
    secrets::{Secrets, mark_paths},
    shape::Shape,
    values::to_outputs,
};

/// The stack that resources go into, as URNs name it.
pub(crate) struct StackName {
    pub(crate) project: String,
    pub(crate) stack: String,
}

impl StackName {
    pub(crate) fn urn(&self, token: &str, name: &str) -> Urn {
        Urn::new(&self.stack, &self.project, token, name)
    }

    /// The URN of the provider that takes the place of `config`. A default one is named as the engine names it.
    pub(crate) fn provider_urn(&self, sdk: &Sdk, config: &ProviderConfig) -> Urn {
        let (release, tags) = sdk.version.split_once('+').unwrap_or((&sdk.version, ""));
        let version = format!("{}_{tags}", release.replacen('-', "_", 1)).replace('.', "_");
        let name = if config.is_default() {
            format!("default_{}", version.trim_end_matches('_'))
        } else {
            config.name()
        };
        self.urn(&format!("{PROVIDER_TYPES}{}", sdk.spec.name()), &name)
    }
}

/// A provider configuration as a Pulumi provider.
pub(crate) struct ImportedProvider {
    pub(crate) urn: Urn,
    pub(crate) id: String,
    pub(crate) sdk: Sdk,
    pub(crate) is_default: bool,
    /// Whether the stack has it already, with other settings than its config now gives.
    pub(crate) is_outdated: bool,
    /// Its settings: for a default provider as text, and for another as a YAML program gives them.
    pub(crate) inputs: Property,
}

/// An object as a Pulumi resource.
pub(crate) struct ImportedResource {
    pub(crate) urn: Urn,
    pub(crate) id: String,
    pub(crate) inputs: Property,
    pub(crate) outputs: Property,
    /// A position in [`Converted::providers`].
    pub(crate) provider: usize,
}

pub(crate) struct Converted<'a> {
    pub(crate) file: &'a StateFile,
    pub(crate) providers: Vec<ImportedProvider>,
    /// One for each of the file's instances.
    pub(crate) resources: Vec<ImportedResource>,
    /// The root module's outputs.
    pub(crate) outputs: Property,
}

impl<'a> Converted<'a> {
    pub(crate) fn new(
        file: &'a StateFile,
        providers: Vec<ImportedProvider>,
        resources: Vec<ImportedResource>,
    ) -> Converted<'a> {
        let output = |(name, (value, is_sensitive)): (&String, &(Value, bool))| {
            let output = to_outputs(value, &Shape::Dynamic);
            (name.clone(), if *is_sensitive { output.secret() } else { output })
        };
        let mut converted = Converted {
            file,
            providers,
            resources,
            outputs: file.outputs.iter().map(output).collect(),
        };
        if file.is_early {
            converted.spread_secrets();
        }
        converted
    }

    /// Whether a stack has resources besides these, which another program must declare.
    pub(crate) fn has_others(&self, state: &StackState) -> bool {
        let own: HashSet<_> = self.resources.iter().map(|resource| &resource.urn).collect();
        let is_declared = |token: &str| token != STACK_TYPE && !token.starts_with(PROVIDER_TYPES);
        state
            .resources()
            .iter()
            .any(|resource| is_declared(&resource.token) && !own.contains(&resource.urn))
    }

    /// Makes secret what each resource has copied from the secrets of those that it depends on. An early file does not
    /// say, and the copies would be in the open, in the program too.
    fn spread_secrets(&mut self) {
        let mut of_each = Vec::<Secrets>::new();
        for (instance, ImportedResource { inputs, outputs, .. }) in self.file.instances.iter().zip(&mut self.resources)
        {
            let mut inherited = Secrets::default();
            instance
                .dependencies
                .iter()
                .for_each(|at| inherited.extend(&of_each[*at]));
            let mut visible = visible_outputs(outputs);
            inherited.mark_copies(inputs, &Shape::Dynamic, &Property::Null);
            inherited.mark_copies(&mut visible, &Shape::Dynamic, &Property::Null);
            mark_paths(&mut visible, &[inputs]);
            visible
                .members()
                .for_each(|(key, output)| outputs.set(key, output.clone()));

            let mut own = Secrets::default();
            own.register(&visible, &Shape::Dynamic);
            of_each.push(own);
        }
        let mut all = Secrets::default();
        of_each.iter().for_each(|own| all.extend(own));
        all.mark_copies(&mut self.outputs, &Shape::Dynamic, &Property::Null);
    }

    /// Adds the resources at these positions to `state`, with their providers and the outputs that it lacks.
    pub(crate) fn add_to(&self, state: &mut StackState, name: &StackName, added: &[usize]) {
        let all = &mut state.deployment.resources;
        let root = all
            .iter()
            .position(|it| it.token == STACK_TYPE && it.parent.is_empty())
            .unwrap_or_else(|| {
                let urn = name.urn(STACK_TYPE, &format!("{}-{}", name.project, name.stack));
                all.push(StackResource {
                    urn,
                    token: STACK_TYPE.into(),
                    ..StackResource::default()
                });
                all.len() - 1
            });
        all[root].outputs.fill_from(StoredProperties::of(&self.outputs));
        let parent = all[root].urn.clone();

        let used: BTreeSet<_> = added.iter().map(|at| self.resources[*at].provider).collect();
        for provider in used.into_iter().map(|at| &self.providers[at]) {
            if !all.iter().any(|known| known.urn == provider.urn && !known.delete) {
                all.push(provider.to_stored(&parent));
            }
        }
        all.extend(added.iter().map(|at| self.to_stored(*at, &parent)));
    }

    /// The URNs that an instance depends on. A deposed object shares its successor's.
    pub(crate) fn needs(&self, instance: &Instance) -> BTreeSet<&Urn> {
        instance
            .dependencies
            .iter()
            .map(|at| &self.resources[*at].urn)
            .collect()
    }

    fn to_stored(&self, position: usize, parent: &Urn) -> StackResource {
        let (instance, resource) = (&self.file.instances[position], &self.resources[position]);
        let provider = &self.providers[resource.provider];
        StackResource {
            urn: resource.urn.clone(),
            token: resource.urn.token().to_owned(),
            custom: true,
            id: resource.id.clone(),
            delete: instance.is_deposed,
            retain_on_delete: instance.skip_destroy,
            inputs: StoredProperties::of(&resource.inputs),
            outputs: StoredProperties::of(&resource.outputs),
            parent: parent.clone(),
            provider: format!("{}::{}", provider.urn, provider.id),
            dependencies: self.needs(instance).into_iter().cloned().collect(),
            ..StackResource::default()
        }
    }
}

impl ImportedProvider {
    fn to_stored(&self, parent: &Urn) -> StackResource {
        let Sdk { plugin, parameter, .. } = &self.sdk;
        let mut outputs = self.inputs.clone();
        // For an explicit provider the YAML host gives the plugin's version, and would show any other as a change.
        let version = if self.is_default {
            &self.sdk.version
        } else {
            &plugin.version
        };
        outputs.set("version", version.as_str().into());
        let internal = [
            ("name", &plugin.name),
            ("version", &plugin.version),
            ("parameterization", parameter),
        ];
        let mut inputs = outputs.clone();
        inputs.set(
            "__internal",
            internal
                .into_iter()
                .map(|(key, text)| (key, text.as_str().into()))
                .collect(),
        );
        StackResource {
            urn: self.urn.clone(),
            token: self.urn.token().to_owned(),
            custom: true,
            id: self.id.clone(),
            inputs: StoredProperties::of(&inputs),
            outputs: StoredProperties::of(&outputs),
            parent: if self.is_default {
                Urn::default()
            } else {
                parent.clone()
            },
            ..StackResource::default()
        }
    }
}

/// The outputs without what bridges keep beside them.
pub(crate) fn visible_outputs(outputs: &Property) -> Property {
    outputs
        .members()
        .filter(|(key, _)| !key.starts_with("__"))
        .map(|(key, output)| (key, output.clone()))
        .collect()
}
