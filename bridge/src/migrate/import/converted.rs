//! A state file in Pulumi's terms.

use std::collections::{BTreeMap, HashSet};

use causeway_shim::{
    Value,
    statefile::{ProviderConfig, StateFile},
};

use crate::{
    host::Sdk,
    migrate::{configuration::Configuration, program::STASH},
    pulumi::{PROVIDER_TYPES, Property, PropertyPath, STACK_TYPE, StackState, Urn},
    secrets::{Secrets, mark_paths},
    shape::Shape,
    steps::Difference,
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
            let server = sdk.server.as_deref().map(|url| format!("_{}", qualified_name(url)));
            format!(
                "default_{}{}",
                version.trim_end_matches('_'),
                server.unwrap_or_default()
            )
        } else {
            config.name()
        };
        self.urn(&format!("{PROVIDER_TYPES}{}", sdk.spec.name()), &name)
    }
}

/// `text` as the engine makes a name of it.
fn qualified_name(text: &str) -> String {
    let plain = |byte: u8| match byte {
        b'.' | b'-' => char::from(byte),
        _ if byte.is_ascii_alphanumeric() => char::from(byte),
        _ => '_',
    };
    let parts = text.split('/').filter(|part| !part.is_empty());
    let parts: Vec<String> = parts.map(|part| part.bytes().map(plain).collect()).collect();
    parts.join("/")
}

/// A provider configuration as a Pulumi provider.
pub(crate) struct ImportedProvider {
    pub(crate) urn: Urn,
    pub(crate) id: String,
    /// The engine's own provider has none.
    pub(crate) sdk: Option<Sdk>,
    pub(crate) is_default: bool,
    /// The settings that differ from those with which the stack has deployed it.
    pub(crate) outdated: Vec<String>,
    /// The settings of a default provider that only the Terraform configuration gives, for the stack's config.
    pub(crate) new_config: Property,
    pub(crate) shape: Shape,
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
    pub(crate) shape: Shape,
    pub(crate) ignore_changes: Vec<PropertyPath>,
    /// The `triggers_replace` of a `terraform_data`.
    pub(crate) triggers: Property,
    pub(crate) difference: Option<Difference>,
    /// The warnings about it, without its name.
    pub(crate) warnings: Vec<String>,
}

impl ImportedResource {
    pub(crate) fn is_stash(&self) -> bool {
        self.urn.token() == STASH
    }
}

/// The function that stands for an ephemeral resource.
pub(crate) struct Function {
    pub(crate) token: String,
    pub(crate) shape: Shape,
}

pub(crate) struct Converted<'a> {
    pub(crate) file: &'a StateFile,
    /// It is empty if there is none.
    pub(crate) configuration: &'a Configuration,
    pub(crate) providers: Vec<ImportedProvider>,
    /// By position among the configuration's ephemeral resources.
    pub(crate) functions: BTreeMap<usize, Function>,
    /// One for each of the file's instances.
    pub(crate) resources: Vec<ImportedResource>,
    /// The root module's outputs.
    pub(crate) outputs: Property,
}

impl<'a> Converted<'a> {
    pub(crate) fn new(
        file: &'a StateFile,
        configuration: &'a Configuration,
        providers: Vec<ImportedProvider>,
        functions: BTreeMap<usize, Function>,
        resources: Vec<ImportedResource>,
    ) -> Converted<'a> {
        let output = |(name, (value, is_sensitive)): (&String, &(Value, bool))| {
            let output = to_outputs(value, &Shape::Dynamic);
            (name.clone(), if *is_sensitive { output.secret() } else { output })
        };
        let mut converted = Converted {
            file,
            configuration,
            providers,
            functions,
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
}

/// The outputs without what bridges keep beside them.
pub(crate) fn visible_outputs(outputs: &Property) -> Property {
    outputs
        .members()
        .filter(|(key, _)| !key.starts_with("__"))
        .map(|(key, output)| (key, output.clone()))
        .collect()
}
