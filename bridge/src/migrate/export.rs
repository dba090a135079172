//! A stack's bridged resources as a state file.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use anyhow::{Context as _, Result};
use causeway_shim::{
    Address, Path, RawState, Stored,
    statefile::{Instance, InstanceAddress, ProviderConfig, StateFile},
};

use super::{
    identifiers::Identifiers,
    plugins::Plugins,
    program::STASH,
    stack::{RevealedStack, why_objectless},
    terraform_data::{self, Stash},
};
use crate::{
    error::Failure,
    go_bridge::fill_blocks,
    host::Project,
    pulumi::{
        PROVIDER_TYPES, Property, STACK_TYPE, StackResource, StackState, StoredProperty, Urn, is_default_provider,
    },
    secrets::sensitive,
    session::Session,
    shape::RECORD,
    spec::{PackageSpec, Source},
    state::{Loaded, Notes, Status, record},
    steps::{Context, id},
    values::literal,
};

pub(crate) struct Exported {
    pub(crate) file: StateFile,
    pub(crate) warnings: Vec<String>,
    /// A line for each thing that the file lacks.
    pub(crate) left_out: Vec<String>,
}

/// What core would have stored for a resource.
struct ExportedObject {
    type_name: String,
    provider: ProviderConfig,
    stored: Stored,
    is_tainted: bool,
    create_before_destroy: bool,
    sensitive: Vec<Path>,
}

/// By position in the stack's state.
type Objects = HashMap<usize, ExportedObject>;

pub(crate) async fn run(stack: &RevealedStack) -> Result<Exported> {
    let mut warnings = Vec::new();
    let objects = objects(&stack.state, &mut warnings)
        .await
        .context("nothing was exported")?;
    Ok(Exported {
        warnings,
        ..state_file(&stack.state, objects)?
    })
}

/// Runs each provider in turn, for its schema alone.
async fn objects(state: &StackState, warnings: &mut Vec<String>) -> Result<Objects> {
    let mut objects = Objects::new();
    let mut aliases = Identifiers::default();
    let mut by_provider = state.positions_by_provider();
    let mut plugins = Plugins::new(Project::current());
    for provider in state.resources() {
        let Some(positions) = by_provider.remove(provider.reference().as_str()) else {
            continue;
        };
        let manages = positions.iter().map(|at| &state.resources()[*at]);
        let Some(spec) = plugins.package_of(provider, manages)? else {
            continue;
        };
        let config = provider_config(&provider.urn, &address_of(&spec, warnings)?, &mut aliases);
        Session::with(&spec, async |session| {
            for position in positions {
                let resource = &state.resources()[position];
                if why_objectless(resource).is_none() {
                    objects.insert(position, object_of(session, resource, config.clone()).await?);
                    warnings.extend(session.reporter.take_notes(&resource.urn));
                }
            }
            Ok(())
        })
        .await?;
    }
    Ok(objects)
}

fn address_of(spec: &PackageSpec, warnings: &mut Vec<String>) -> Result<Address> {
    match &spec.source {
        Source::Remote { url, .. } => Ok(url.parse()?),
        Source::Local { path } => {
            let guess: Address = spec.source.provider_type().parse().or_else(|_| spec.name().parse())?;
            let remedy = "if that is wrong, run `tofu state replace-provider`";
            warnings.push(format!("{path} has no address, and is written as {guess}; {remedy}"));
            Ok(guess)
        }
    }
}

/// The configuration that a provider stands for. An explicit one that no import has named becomes an alias.
fn provider_config(provider: &Urn, source: &Address, aliases: &mut Identifiers) -> ProviderConfig {
    let alias = || ProviderConfig::named(source, &format!("{}.{}", source.name, aliases.like(provider.name())));
    let explicit = ProviderConfig::named(source, provider.name())
        .filter(|it| !it.is_default())
        .or_else(alias);
    explicit
        .filter(|_| !is_default_provider(provider))
        .unwrap_or_else(|| ProviderConfig::default_of(source))
}

async fn object_of(
    session: &Arc<Session>,
    resource: &StackResource,
    provider: ProviderConfig,
) -> Result<ExportedObject, Failure> {
    let mut cx = Context::new(session, &resource.urn)?;
    let (inputs, outputs) = (resource.inputs.read(), resource.outputs.read());
    cx.report.register(&inputs);
    cx.report.register(&outputs);
    let current = cx.ty.for_record();
    let loaded = record::load(&outputs, id::stored(&resource.id), current);
    let Loaded {
        mut stored,
        status,
        moved_from,
        warning,
        ..
    } = loaded.map_err(|error| cx.report.failure(error))?;
    if let RawState::Json(value) = &mut stored.state
        && outputs.get(RECORD).is_null()
        && stored.version == current.version
    {
        fill_blocks(&cx.ty.resource.schema().block, value);
    }
    if let Some(warning) = warning {
        cx.report.warn(warning);
    }
    cx.report.flush().await;
    Ok(ExportedObject {
        type_name: moved_from.map_or_else(|| current.type_name.to_owned(), |earlier| earlier.type_name),
        provider,
        stored,
        is_tainted: status == Status::Tainted,
        create_before_destroy: Notes::of(&outputs).create_before_destroy,
        sensitive: sensitive::paths(&inputs, &outputs, current.shape),
    })
}

/// The `terraform_data` that a stash stands for, if it came from one.
fn terraform_data_of(resource: &StackResource) -> Option<ExportedObject> {
    let address: InstanceAddress = resource.urn.name().parse().ok().filter(|_| resource.token == STASH)?;
    let trigger = resource
        .replacement_trigger
        .as_ref()
        .map(StoredProperty::read)
        .unwrap_or_default();
    let stash = Stash {
        id: resource.id.clone(),
        inputs: resource.inputs.read(),
        outputs: resource.outputs.read(),
        triggers: trigger.get(terraform_data::TRIGGERS).clone(),
    };
    (address.type_name() == terraform_data::TYPE_NAME && why_objectless(resource).is_none()).then(|| ExportedObject {
        type_name: terraform_data::TYPE_NAME.to_owned(),
        provider: ProviderConfig::built_in(),
        stored: stash.stored(),
        is_tainted: false,
        create_before_destroy: stash.has_create_before_destroy(),
        sensitive: stash.sensitive_paths(),
    })
}

fn state_file(state: &StackState, mut objects: Objects) -> Result<Exported> {
    let all = state.resources().iter().enumerate();
    objects.extend(all.filter_map(|(position, resource)| Some((position, terraform_data_of(resource)?))));
    let addresses = addresses(state, &objects)?;
    let mut file = StateFile::default();
    let mut left_out = Vec::new();
    let mut graph = Graph::default();
    for (position, resource) in state.resources().iter().enumerate() {
        let StackResource { urn, token, .. } = resource;
        let needs = graph.needs_of(resource);
        let (Some(object), Some(address)) = (objects.remove(&position), addresses.get(urn)) else {
            graph.add_left_out(resource, needs);
            if token == STACK_TYPE {
                let output = |(name, it): (&str, &Property)| (name.into(), (literal(it), it.any(&Property::is_secret)));
                file.outputs.extend(resource.outputs.read().members().map(output));
            } else if !resource.custom {
                left_out.push(format!("{} ({token}): it is a component, and no object", urn.name()));
            } else if !token.starts_with(PROVIDER_TYPES) {
                let not_bridged = "its plugin is not built on Causeway, or is not installed";
                left_out.push(format!(
                    "{} ({token}): {}",
                    urn.name(),
                    why_objectless(resource).unwrap_or(not_bridged)
                ));
            }
            continue;
        };
        graph.add_instance(resource, file.instances.len());
        if resource.protect {
            left_out.push(format!(
                "the `protect` of {}: give {address} a `prevent_destroy`",
                urn.name()
            ));
        }
        let mut instance = Instance::new(address.clone(), object.provider, object.stored);
        instance.is_deposed = resource.delete;
        instance.is_tainted = object.is_tainted || resource.taint;
        instance.create_before_destroy = object.create_before_destroy;
        instance.skip_destroy = resource.retain_on_delete;
        instance.sensitive = object.sensitive;
        instance.dependencies.extend(needs);
        file.instances.push(instance);
    }
    add_indirect_dependencies(&mut file.instances);
    Ok(Exported {
        file,
        warnings: Vec::new(),
        left_out,
    })
}

/// Core stores all the resources that an object comes after, and not only the nearest. One instance stands for each.
fn add_indirect_dependencies(instances: &mut [Instance]) {
    let mut first_of = HashMap::new();
    let firsts = instances
        .iter()
        .enumerate()
        .map(|(at, it)| *first_of.entry(it.address.resource()).or_insert(at));
    let firsts: Vec<usize> = firsts.collect();
    for position in 0..instances.len() {
        let direct = &instances[position].dependencies;
        let indirect = direct.iter().flat_map(|need| &instances[*need].dependencies);
        let all: BTreeSet<_> = direct.iter().chain(indirect).map(|need| firsts[*need]).collect();
        instances[position].dependencies = all.into_iter().collect();
    }
    // Core passes this flag on to all dependencies, and a stash that has changed no longer remembers it.
    let flagged = instances.iter().filter(|instance| instance.create_before_destroy);
    let passed_on: BTreeSet<_> = flagged.flat_map(|instance| instance.dependencies.clone()).collect();
    for (instance, first) in instances.iter_mut().zip(firsts) {
        instance.create_before_destroy |= instance.provider.is_built_in() && passed_on.contains(&first);
    }
}

/// The stack's dependencies, as far as its resources have been added, in terms of the file's instances.
#[derive(Default)]
struct Graph<'a> {
    /// The instances that a dependency on each resource comes to.
    reach: HashMap<&'a Urn, BTreeSet<usize>>,
    components: HashMap<&'a Urn, Component<'a>>,
}

struct Component<'a> {
    parent: &'a Urn,
    needs: BTreeSet<usize>,
}

impl<'a> Graph<'a> {
    /// The instances that Pulumi would delete only after `resource`.
    fn needs_of(&self, resource: &StackResource) -> BTreeSet<usize> {
        let provider = resource.provider_urn();
        let named = resource
            .dependencies
            .iter()
            .chain(&resource.replace_with)
            .chain(resource.sources());
        let direct = named
            .chain([&provider, &resource.deleted_with])
            .filter_map(|urn| self.reach.get(urn));
        let of_component = self.components.get(&resource.parent).map(|component| &component.needs);
        let inherited = of_component.or(self.reach.get(&resource.parent));
        direct.chain(inherited).flatten().copied().collect()
    }

    /// A dependency on what is left out leads through it.
    fn add_left_out(&mut self, resource: &'a StackResource, needs: BTreeSet<usize>) {
        self.reach.entry(&resource.urn).or_default().extend(&needs);
        if !resource.custom && resource.token != STACK_TYPE {
            self.components.insert(
                &resource.urn,
                Component {
                    parent: &resource.parent,
                    needs,
                },
            );
        }
    }

    /// A component stands for all that is in it.
    fn add_instance(&mut self, resource: &'a StackResource, instance: usize) {
        self.reach.entry(&resource.urn).or_default().insert(instance);
        let mut parent = &resource.parent;
        // The bound ends the walk even in a damaged state whose parents form a cycle.
        for _ in 0..self.components.len() {
            let Some(component) = self.components.get(parent) else {
                break;
            };
            self.reach.entry(parent).or_default().insert(instance);
            parent = component.parent;
        }
    }
}

/// Each resource's address: its name, if that is an address of its type, or else `TYPE.NAME`.
fn addresses<'a>(state: &'a StackState, objects: &Objects) -> Result<HashMap<&'a Urn, InstanceAddress>> {
    let all = || {
        state
            .resources()
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some((&it.urn, &objects.get(&at)?.type_name)))
    };
    let mut addresses = HashMap::new();
    let mut taken = BTreeSet::new();
    let mut names_by_type = HashMap::<_, Identifiers>::new();
    for (urn, type_name) in all() {
        let Ok(address) = urn.name().parse::<InstanceAddress>() else {
            continue;
        };
        if address.type_name() != type_name || address.is_data() || !taken.insert(address.clone()) {
            continue;
        }
        if let Some(own) = urn
            .name()
            .strip_prefix(type_name)
            .and_then(|rest| rest.strip_prefix('.')?.split('[').next())
        {
            names_by_type.entry(type_name).or_default().reserve(own);
        }
        addresses.insert(urn, address);
    }
    for (urn, type_name) in all() {
        if !addresses.contains_key(urn) {
            let name = names_by_type.entry(type_name).or_default().like(urn.name());
            addresses.insert(urn, format!("{type_name}.{name}").parse()?);
        }
    }
    Ok(addresses)
}

#[test]
fn dependencies_lead_through_what_is_left_out_and_names_stay_apart() {
    use serde_json::json;

    let urn = |path: &str| format!("urn:pulumi:s::p::t::{path}");
    let resource = |name: &str, is_custom: bool, parent: &str, needs: &[&str]| {
        let needs: Vec<_> = needs.iter().map(|need| urn(need)).collect();
        json!({"urn": urn(name), "type": "t", "custom": is_custom, "parent": urn(parent), "dependencies": needs})
    };
    let all = [
        resource("outer", false, "", &[]),
        resource("inner", false, "outer", &[]),
        resource("a", true, "inner", &[]),
        resource("sibling", true, "inner", &[]),
        resource("native", true, "", &["outer"]),
        resource("x.a", true, "", &["native"]),
        resource("y.child", true, "x.a", &[]),
        resource("later", false, "", &["a"]),
        resource("heir", true, "later", &[]),
    ];
    let state = serde_json::from_str(&json!({"deployment": {"resources": all}}).to_string()).unwrap();
    let object = || ExportedObject {
        type_name: "x".into(),
        provider: ProviderConfig::default_of(&"x".parse().unwrap()),
        stored: Stored::new(RawState::Json(causeway_shim::Value::Null), 0, ""),
        is_tainted: false,
        create_before_destroy: false,
        sensitive: Vec::new(),
    };
    let Exported { file, left_out, .. } = state_file(&state, [2, 3, 5, 6, 8].map(|at| (at, object())).into()).unwrap();
    let found: Vec<_> = file
        .instances
        .iter()
        .map(|it| format!("{} {:?}", it.address, it.dependencies))
        .collect();
    assert_eq!(
        found,
        [
            "x.a_2 []",
            "x.sibling []",
            "x.a [0, 1]",
            "x.y_child [0, 1, 2]",
            "x.heir [0]"
        ]
    );
    assert_eq!(left_out.len(), 4);
}
