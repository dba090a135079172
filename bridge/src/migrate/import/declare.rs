//! The program that declares an import's resources.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use causeway_shim::Step;

use super::{
    converted::{Converted, ImportedProvider},
    expressions::{Found, Gap, Writer},
    names::{Names, words_of},
    order::Order,
    sources::{Output, Sources},
    spot::Spot,
};
use crate::{
    migrate::{
        configuration::{ConfiguredResource, Reference, Trace},
        program::{ConfigSecret, Declaration, DependsOn, Expression, Group, Language, Member, Options, Program},
        terraform_data,
    },
    pulumi::{Property, Urn},
    shape::Shape,
};

/// A `dependsOn` of this length is written only once, if several resources have it.
const MIN_GROUP: usize = 8;

/// What the program is to fit in with.
#[derive(Default)]
pub(crate) struct Surroundings {
    /// By the name in its URN, what the project's program calls each resource that it declares already.
    pub(crate) declared: HashMap<String, String>,
    /// The other names that are taken there.
    pub(crate) names: Vec<String>,
    pub(crate) outputs: Vec<String>,
    /// The stack's config for the project.
    pub(crate) config: Property,
    /// It is YAML if there is none.
    pub(crate) language: Option<Language>,
}

/// How one resource hangs together with others, which go by their positions.
#[derive(Default)]
pub(crate) struct Links {
    /// By input.
    pub(crate) references: BTreeMap<String, BTreeSet<usize>>,
    pub(crate) depends_on: Vec<usize>,
    pub(crate) replace_with: BTreeSet<usize>,
    /// The value of its `replacementTrigger`.
    pub(crate) trigger: Property,
    /// By input.
    pub(crate) gaps: BTreeMap<String, BTreeSet<Gap>>,
}

pub(crate) struct Declared {
    pub(crate) program: Program,
    /// The secrets that the project's program reads for the resources that it has already, as for another workspace.
    pub(crate) known_secrets: Vec<ConfigSecret>,
    /// By position.
    pub(crate) links: Vec<Links>,
    /// By stack output.
    pub(crate) output_gaps: BTreeMap<String, BTreeSet<Gap>>,
}

pub(crate) fn declare(converted: &Converted, surroundings: &Surroundings) -> Declared {
    let Surroundings { declared, config, .. } = surroundings;
    let taken = declared.values().chain(&surroundings.names).map(String::as_str);
    let mut names = Names::new(taken.chain(config.members().map(|(key, _)| key)));
    let mut name_of = |urn: &Urn, words: &str| declared.get(urn.name()).cloned().unwrap_or_else(|| names.like(words));
    let provider_name = |it: &ImportedProvider| (!it.is_default).then(|| name_of(&it.urn, it.urn.name()));
    let provider_names: Vec<_> = converted.providers.iter().map(provider_name).collect();
    let all = || converted.file.instances.iter().zip(&converted.resources);
    let resource_names: Vec<_> = all()
        .map(|(instance, it)| {
            if instance.is_deposed {
                String::new()
            } else {
                name_of(&it.urn, &words_of(&instance.address))
            }
        })
        .collect();

    let sources = Sources::new(converted, surroundings.language);
    let mut writer = Writer::new(converted, &sources, &resource_names, names, config);
    let mut providers = Vec::new();
    let mut known_secrets = Vec::new();
    // What the program has already is declared all the same, for its secrets and its links.
    let mut if_new = |urn: &Urn, writer: &mut Writer, declare: &mut dyn FnMut(&mut Writer) -> Declaration| {
        writer.is_redeclaring = declared.contains_key(urn.name());
        let (secrets, calls) = (writer.secrets.len(), writer.calls.clone());
        let declaration = declare(writer);
        if !std::mem::take(&mut writer.is_redeclaring) {
            return Some(declaration);
        }
        known_secrets.extend(
            writer
                .secrets
                .drain(secrets..)
                .filter(|secret| surroundings.names.contains(&secret.name)),
        );
        writer.calls = calls;
        None
    };
    for (provider, name) in converted.providers.iter().zip(&provider_names) {
        if let Some(name) = name {
            providers.extend(if_new(&provider.urn, &mut writer, &mut |writer| {
                declare_provider(provider, name, writer)
            }));
        }
    }

    let mut order = Order::new(&converted.file.instances);
    let (mut resources, mut all_links) = (Vec::new(), Vec::new());
    for (position, (instance, resource)) in all().enumerate() {
        let mut links = Links::default();
        let declare =
            &mut |writer: &mut Writer| declare_resource(converted, position, &resource_names, writer, &mut links);
        let declaration = if instance.is_deposed {
            None
        } else {
            if_new(&resource.urn, &mut writer, declare)
        };
        let named = converted
            .configuration
            .resource(position)
            .map_or(&[][..], |it| &it.depends_on);
        links.depends_on = order
            .add(links.references.values().flatten().copied().collect(), named)
            .to_vec();
        // A trigger is no input, and in some languages it orders nothing.
        links.depends_on.extend(
            links
                .replace_with
                .iter()
                .filter(|at| !links.depends_on.contains(at))
                .collect::<Vec<_>>(),
        );
        if let Some(mut declaration) = declaration {
            declaration.options.provider = provider_names[resource.provider].clone();
            resources.push((position, declaration));
        }
        all_links.push(links);
    }
    let groups = add_dependencies(&mut resources, &all_links, &resource_names, &mut writer.names);
    resources.sort_by_key(|(position, _)| converted.file.instances[*position].address.module());

    let is_new =
        |(name, value): &(&str, &Property)| !value.is_null() && !surroundings.outputs.iter().any(|it| it == name);
    let mut output_gaps = BTreeMap::new();
    let traces = Trace::Object(converted.configuration.outputs.clone().into());
    let spot = Spot::new(
        None,
        "output",
        &Shape::Dynamic,
        Some(traces).filter(|_| !converted.configuration.is_empty()),
    );
    let output = |(name, value): (&str, &Property)| {
        let (value, Found { gaps, .. }) = writer.write(value, &spot.member(name));
        output_gaps.insert(name.to_owned(), gaps);
        Member {
            key: name.into(),
            value,
        }
    };
    let outputs = converted.outputs.members().filter(is_new).map(output).collect();
    let mut packages: Vec<_> = converted
        .providers
        .iter()
        .filter_map(|provider| provider.sdk.clone())
        .collect();
    packages.dedup();
    let program = Program {
        packages,
        secrets: writer.secrets,
        calls: writer.calls.into_values().collect(),
        groups,
        resources: providers
            .into_iter()
            .chain(resources.into_iter().map(|(_, declaration)| declaration))
            .collect(),
        outputs,
    };
    Declared {
        program,
        known_secrets,
        links: all_links,
        output_gaps,
    }
}

fn declare_provider(provider: &ImportedProvider, name: &str, writer: &mut Writer) -> Declaration {
    // A provider comes before all its resources, so it refers to none.
    let spot = Spot::new(None, name, &provider.shape, Some(Trace::Missing));
    let input = |(key, input): (&str, _)| Member {
        key: key.into(),
        value: writer.write(input, &spot.member(key)).0,
    };
    Declaration {
        name: name.to_owned(),
        logical_name: provider.urn.name().to_owned(),
        token: provider.urn.token().to_owned(),
        inputs: provider.inputs.members().map(input).collect(),
        ..Declaration::default()
    }
}

fn declare_resource(
    converted: &Converted,
    position: usize,
    names: &[String],
    writer: &mut Writer,
    links: &mut Links,
) -> Declaration {
    let (instance, resource) = (&converted.file.instances[position], &converted.resources[position]);
    let configured = converted.configuration.resource(position);
    let trace = configured.map(|configured| configured.arguments.trace.clone());
    let spot = Spot::new(Some(position), &names[position], &resource.shape, trace);
    let mut inputs = Vec::new();
    for (key, input) in resource.inputs.members() {
        let mut spot = spot.member(key);
        if resource.is_stash() {
            spot.trace = configured.map(|configured| configured.arguments.trace.member("input"));
        }
        let (value, Found { references, gaps, .. }) = writer.write(input, &spot);
        links
            .references
            .extend((!references.is_empty()).then(|| (key.to_owned(), references)));
        links.gaps.extend((!gaps.is_empty()).then(|| (key.to_owned(), gaps)));
        inputs.push(Member {
            key: key.to_owned(),
            value,
        });
    }

    let mut trigger = Vec::new();
    links.trigger = Property::empty_object();
    if !resource.triggers.is_null() {
        let mut spot = spot.member("triggers_replace");
        // `ignoreChanges` does not reach a trigger, so an ignored one is fixed.
        let covers = |path: &Vec<Step>| {
            path.first()
                .is_none_or(|root| *root == Step::Key("triggers_replace".into()))
        };
        if configured.is_some_and(|configured| configured.ignore_changes.iter().any(covers)) {
            spot.trace = Some(Trace::Missing);
        }
        let (value, Found { gaps, .. }) = writer.write(&resource.triggers, &spot);
        links
            .gaps
            .extend((!gaps.is_empty()).then(|| (terraform_data::TRIGGERS.to_owned(), gaps)));
        links.trigger.set(terraform_data::TRIGGERS, resource.triggers.clone());
        trigger.push(Member {
            key: terraform_data::TRIGGERS.into(),
            value,
        });
    }
    trigger.extend(configured.and_then(|configured| triggered_by(converted, position, configured, writer, links)));
    if trigger.is_empty() {
        links.trigger = Property::Null;
    }

    let module: Vec<_> = instance
        .address
        .module()
        .iter()
        .map(|call| format!("module.{call}"))
        .collect();
    Declaration {
        name: names[position].clone(),
        logical_name: resource.urn.name().to_owned(),
        token: resource.urn.token().to_owned(),
        module: module.join("."),
        inputs,
        options: Options {
            protect: configured.is_some_and(|configured| configured.prevent_destroy),
            retain_on_delete: instance.skip_destroy,
            // Terraform's order. Created first, the new object could collide with the old one.
            delete_before_replace: !instance.create_before_destroy
                && !configured.is_some_and(|configured| configured.create_before_destroy),
            ignore_changes: resource.ignore_changes.clone(),
            replace_with: links.replace_with.iter().map(|at| names[*at].clone()).collect(),
            replacement_trigger: (!trigger.is_empty()).then_some(Expression::Object(trigger)),
            ..Options::default()
        },
    }
}

/// What `replace_triggered_by` names. A whole resource counts when it is replaced, or one of its plain inputs changes.
fn triggered_by(
    converted: &Converted,
    position: usize,
    configured: &ConfiguredResource,
    writer: &mut Writer,
    links: &mut Links,
) -> Option<Member> {
    let mut outputs = Vec::new();
    for reference in &configured.replace_triggered_by {
        let Some(output) = writer.sources.resolve(reference, Some(position)) else {
            links
                .gaps
                .insert("replace_triggered_by".to_owned(), [Gap::Computed].into());
            continue;
        };
        if !reference.path.is_empty() {
            outputs.push(output);
            continue;
        }
        links.replace_with.insert(output.position);
        let source = &converted.resources[output.position];
        let fields = source
            .shape
            .fields()
            .iter()
            .filter(|field| field.shape.innermost().fields().is_empty());
        for field in fields.filter(|field| !source.inputs.get(&field.property).is_null() && field.name != "output") {
            let attribute = Reference {
                path: vec![field.name.clone()],
                ..reference.clone()
            };
            outputs.extend(writer.sources.resolve(&attribute, Some(position)));
        }
    }
    if outputs.is_empty() {
        return None;
    }
    let key = "triggeredBy";
    let value = |output: &Output| {
        if output.is_secret {
            output.value.clone().secret()
        } else {
            output.value.clone()
        }
    };
    links
        .trigger
        .set(key, Property::Array(outputs.iter().map(value).collect()));
    let references = outputs.into_iter().map(|output| writer.mention(output)).collect();
    Some(Member {
        key: key.into(),
        value: Expression::List(references),
    })
}

/// Gives each declaration its `dependsOn`, and returns the lists that several share.
fn add_dependencies(
    resources: &mut [(usize, Declaration)],
    links: &[Links],
    resource_names: &[String],
    names: &mut Names,
) -> Vec<Group> {
    let mut counts = HashMap::<&[usize], usize>::new();
    resources
        .iter()
        .for_each(|(position, _)| *counts.entry(&links[*position].depends_on).or_default() += 1);
    let (mut groups, mut group_names) = (Vec::new(), HashMap::new());
    for (position, declaration) in resources {
        let list = &links[*position].depends_on[..];
        let named = || list.iter().map(|at| resource_names[*at].clone()).collect();
        if list.len() < MIN_GROUP || counts[list] < 2 {
            declaration.options.depends_on = DependsOn::Resources(named());
            continue;
        }
        let name = group_names.entry(list).or_insert_with(|| {
            let name = names.like(&format!(
                "before {}",
                declaration.name.trim_end_matches(char::is_numeric)
            ));
            groups.push(Group {
                name: name.clone(),
                resources: named(),
            });
            name
        });
        declaration.options.depends_on = DependsOn::Group(name.clone());
    }
    groups
}
