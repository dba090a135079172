//! Adding an import to a stack's state, just as a run of its program would store it. The engine goes by these
//! dependencies and triggers at the first edit.

use std::collections::BTreeSet;

use super::{
    converted::{Converted, ImportedProvider, StackName},
    declare::Links,
};
use crate::{
    host::Sdk,
    migrate::program::spell_ignored,
    pulumi::{Property, STACK_TYPE, StackResource, StackState, StoredProperties, StoredProperty, Urn},
};

/// What is to be added.
pub(crate) struct Addition<'a> {
    pub(crate) converted: &'a Converted<'a>,
    /// By position.
    pub(crate) links: &'a [Links],
    pub(crate) positions: &'a [usize],
    /// With no program that declares them, only this keeps `pulumi up` from deleting them.
    pub(crate) protects_all: bool,
}

impl Addition<'_> {
    /// Adds the resources to `state`, with their providers and the outputs that it lacks.
    pub(crate) fn add_to(&self, state: &mut StackState, name: &StackName) {
        let Converted {
            providers,
            resources,
            outputs,
            ..
        } = self.converted;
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
        all[root].outputs.fill_from(StoredProperties::of(outputs));
        let parent = all[root].urn.clone();

        let used: BTreeSet<_> = self.positions.iter().map(|at| resources[*at].provider).collect();
        for provider in used.into_iter().map(|at| &providers[at]) {
            let stored = stored_provider(provider, &parent);
            match all.iter_mut().find(|known| known.urn == provider.urn && !known.delete) {
                Some(known) => renew_parameter(known, &stored),
                None => all.push(stored),
            }
        }
        all.extend(self.positions.iter().map(|at| self.stored_resource(*at, &parent)));
    }

    fn stored_resource(&self, position: usize, parent: &Urn) -> StackResource {
        let Converted {
            file,
            configuration,
            providers,
            resources,
            ..
        } = self.converted;
        let (instance, resource, links) = (&file.instances[position], &resources[position], &self.links[position]);
        let provider = &providers[resource.provider];
        // A deposed object shares its successor's URN.
        let urns = |positions: &mut dyn Iterator<Item = &usize>| {
            let urns: BTreeSet<_> = positions.map(|at| &resources[*at].urn).collect();
            urns.into_iter().cloned().collect::<Vec<_>>()
        };
        let deposed = instance
            .dependencies
            .iter()
            .filter(|at| file.instances[**at].is_deposed);
        let by_property = links
            .references
            .iter()
            .map(|(key, all)| (key.clone(), Some(urns(&mut all.iter()))));
        let prevents_destroy = configuration.resource(position).is_some_and(|it| it.prevent_destroy);
        StackResource {
            urn: resource.urn.clone(),
            token: resource.urn.token().to_owned(),
            custom: true,
            id: resource.id.clone(),
            delete: instance.is_deposed,
            taint: instance.is_tainted && resource.is_stash(),
            protect: (self.protects_all || prevents_destroy) && !instance.is_deposed,
            retain_on_delete: instance.skip_destroy,
            inputs: StoredProperties::of(&resource.inputs),
            outputs: StoredProperties::of(&resource.outputs),
            parent: parent.clone(),
            provider: format!("{}::{}", provider.urn, provider.id),
            dependencies: urns(
                &mut links
                    .references
                    .values()
                    .flatten()
                    .chain(&links.depends_on)
                    .chain(deposed),
            ),
            property_dependencies: by_property.collect(),
            ignore_changes: resource.ignore_changes.iter().map(spell_ignored).collect(),
            replace_with: urns(&mut links.replace_with.iter()),
            replacement_trigger: (!links.trigger.is_null()).then(|| StoredProperty::of(&links.trigger)),
            ..StackResource::default()
        }
    }
}

/// A package may have gained types or a working folder, which a refresh or a destroy needs with no program too.
fn renew_parameter(known: &mut StackResource, wanted: &StackResource) {
    let (mut internal, new) = (known.inputs.json("__internal"), wanted.inputs.json("__internal"));
    let is_same_release = known.inputs.json("version") == wanted.inputs.json("version");
    if is_same_release && internal["name"] == new["name"] && internal["parameterization"].is_string() {
        internal["parameterization"] = new["parameterization"].clone();
        known.inputs.set_json("__internal", &internal);
    }
}

fn stored_provider(provider: &ImportedProvider, parent: &Urn) -> StackResource {
    let mut outputs = provider.inputs.clone();
    let mut internal = Property::Null;
    if let Some(Sdk {
        plugin,
        parameter,
        version,
        server,
        ..
    }) = &provider.sdk
    {
        // For an explicit provider the YAML host gives the plugin's version, and would show any other as a change.
        let version = if provider.is_default { version } else { &plugin.version };
        outputs.set("version", version.as_str().into());
        let members = [
            ("name", &plugin.name),
            ("version", &plugin.version),
            ("parameterization", parameter),
        ];
        internal = members
            .into_iter()
            .chain(server.iter().map(|url| ("pluginDownloadURL", url)))
            .map(|(key, text)| (key, text.as_str().into()))
            .collect();
    }
    let mut inputs = outputs.clone();
    inputs.set("__internal", internal);
    StackResource {
        urn: provider.urn.clone(),
        token: provider.urn.token().to_owned(),
        custom: true,
        id: provider.id.clone(),
        inputs: StoredProperties::of(&inputs),
        outputs: StoredProperties::of(&outputs),
        parent: if provider.is_default {
            Urn::default()
        } else {
            parent.clone()
        },
        ..StackResource::default()
    }
}
