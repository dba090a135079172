//! A stack's bridged resources as a state file.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use causeway_shim::{
    Address, Path, Stored, Value,
    statefile::{Instance, InstanceAddress, ProviderConfig, StateFile},
};

use super::{
    Identifiers,
    deployment::{PROVIDERS, Resource, STACK, resources},
};
use crate::{convert::literal, property::Property};

/// What a resource's outputs stand for.
pub(crate) struct Released {
    pub(crate) type_name: String,
    pub(crate) stored: Stored,
    pub(crate) is_tainted: bool,
    pub(crate) sensitive: Vec<Path>,
}

/// Why a resource of a bridged provider has no place in a state file.
pub(crate) fn objection(resource: Resource) -> Option<&'static str> {
    match () {
        () if resource.is("external") => Some("the stack only reads it"),
        () if resource.is("pendingReplacement") => Some("it has been deleted, and awaits its replacement"),
        () => None,
    }
}

/// The configuration that a provider stands for. An explicit one that no import has named becomes an alias.
pub(crate) fn provider_config(provider: Resource, source: &Address, aliases: &mut Aliases) -> ProviderConfig {
    let alias = || ProviderConfig::named(source, &format!("{}.{}", source.name, aliases.0.like(provider.name())));
    let explicit = ProviderConfig::named(source, provider.name())
        .filter(|it| !it.is_default())
        .or_else(alias);
    explicit
        .filter(|_| !provider.is_default_provider())
        .unwrap_or_else(|| ProviderConfig::default_of(source))
}

#[derive(Default)]
pub(crate) struct Aliases(Identifiers);

/// The file, and a line for each resource that is left out of it. `released` goes by position in the state.
pub(crate) fn state_file(
    state: &Value,
    mut released: HashMap<usize, (Released, ProviderConfig)>,
) -> Result<(StateFile, Vec<String>)> {
    let addresses = addresses(state, &released)?;
    let (mut file, mut left_out) = (StateFile::default(), Vec::new());
    // By URN, the instances that a dependency on it comes to; and each component's parent, with what it depends on.
    let mut reach = HashMap::<&str, BTreeSet<usize>>::new();
    let mut components = HashMap::<&str, (&str, BTreeSet<usize>)>::new();
    for (position, resource) in resources(state).enumerate() {
        let (urn, token, mut parent) = (resource.urn(), resource.text("type"), resource.text("parent"));
        // Pulumi deletes a resource before these, too.
        let others = [resource.provider_urn(), resource.text("deletedWith")];
        let needs = resource
            .texts("dependencies")
            .chain(resource.texts("replaceWith"))
            .chain(resource.sources());
        let inherited = components.get(parent).map(|(_, needs)| needs).or(reach.get(parent));
        let needs = needs.chain(others).filter_map(|urn| reach.get(urn)).chain(inherited);
        let needs: BTreeSet<_> = needs.flatten().copied().collect();
        let (Some((object, provider)), Some(address)) = (released.remove(&position), addresses.get(urn)) else {
            reach.entry(urn).or_default().extend(&needs);
            if token == STACK {
                let output = |(name, it): (&str, &Property)| (name.into(), (literal(it), it.any(&Property::is_secret)));
                file.outputs
                    .extend(resource.properties("outputs").members().map(output));
            } else if !resource.is("custom") {
                components.insert(urn, (parent, needs));
                left_out.push(format!(
                    "{} ({token}): it is a component, and no object",
                    resource.name()
                ));
            } else if !token.starts_with(PROVIDERS) {
                let why = objection(resource)
                    .unwrap_or("its package was not added with a Terraform provider as its parameter");
                left_out.push(format!("{} ({token}): {why}", resource.name()));
            }
            continue;
        };
        reach.entry(urn).or_default().insert(file.instances.len());
        // A component stands for all that is in it.
        for _ in 0..components.len() {
            let Some((above, _)) = components.get(parent) else {
                break;
            };
            reach.entry(parent).or_default().insert(file.instances.len());
            parent = above;
        }
        if resource.is("protect") {
            left_out.push(format!(
                "the `protect` of {}: give {address} a `prevent_destroy`",
                resource.name()
            ));
        }
        let mut instance = Instance::new(address.clone(), provider, object.stored);
        instance.is_deposed = resource.is("delete");
        instance.is_tainted = object.is_tainted || resource.is("taint");
        instance.skip_destroy = resource.is("retainOnDelete");
        instance.sensitive = object.sensitive;
        instance.dependencies.extend(needs);
        file.instances.push(instance);
    }
    Ok((file, left_out))
}

/// By URN, each resource's address: its name, if that is an address of its type, or else `TYPE.NAME`.
fn addresses<'a>(
    state: &'a Value,
    released: &HashMap<usize, (Released, ProviderConfig)>,
) -> Result<HashMap<&'a str, InstanceAddress>> {
    let all = || {
        resources(state)
            .enumerate()
            .filter_map(|(at, it)| Some((it, &released.get(&at)?.0.type_name)))
    };
    let (mut addresses, mut taken, mut names) = (HashMap::new(), BTreeSet::new(), HashMap::<_, Identifiers>::new());
    for (resource, type_name) in all() {
        let named = resource.name().parse::<InstanceAddress>().ok();
        let named = named.filter(|it| it.type_name() == type_name && !it.is_data() && taken.insert(it.clone()));
        if let Some(address) = named {
            let own = resource
                .name()
                .strip_prefix(type_name)
                .and_then(|rest| rest.strip_prefix('.')?.split('[').next());
            names.entry(type_name).or_default().0.extend(own.map(String::from));
            addresses.insert(resource.urn(), address);
        }
    }
    for (resource, type_name) in all() {
        if !addresses.contains_key(resource.urn()) {
            let name = names.entry(type_name).or_default().like(resource.name());
            addresses.insert(resource.urn(), format!("{type_name}.{name}").parse()?);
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
    let state = causeway_shim::json::parse(&json!({"deployment": {"resources": all}}).to_string()).unwrap();
    let released = [2, 3, 5, 6, 8].map(|position| {
        let stored = Stored::new(causeway_shim::RawState::Json(Value::Null), 0, "");
        let object = Released {
            type_name: "x".into(),
            stored,
            is_tainted: false,
            sensitive: Vec::new(),
        };
        (position, (object, ProviderConfig::default_of(&"x".parse().unwrap())))
    });
    let (file, left_out) = state_file(&state, released.into()).unwrap();
    let found: Vec<_> = file
        .instances
        .iter()
        .map(|it| format!("{} {:?}", it.address, it.dependencies))
        .collect();
    assert_eq!(
        found,
        ["x.a_2 []", "x.sibling []", "x.a [0, 1]", "x.y_child [2]", "x.heir [0]"]
    );
    assert_eq!(left_out.len(), 4);
}
