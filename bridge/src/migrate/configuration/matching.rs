//! What the configuration says of each object of a state, once the two are known to match.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::{Result, anyhow, bail, ensure};
use causeway_shim::{
    Step, Value,
    statefile::{Instance, InstanceAddress, Key, Part, ProviderConfig, StateFile},
};

use super::{
    hcl::unquoted,
    module::Module,
    syntax::{Block, Expr, Place},
    trace::{Reference, Trace},
    tracer::{Ephemeral, Scope, Tracer},
};
use crate::text::abridged;

const MAX_LINES: usize = 20;

#[derive(Default)]
pub(crate) struct Configuration {
    /// By position in the state file. A deposed object has none.
    pub(crate) resources: Vec<Option<ConfiguredResource>>,
    /// By [name](ProviderConfig::name).
    pub(crate) providers: BTreeMap<String, Arguments>,
    pub(crate) outputs: BTreeMap<String, Trace>,
    pub(crate) ephemerals: Vec<Ephemeral>,
}

impl Configuration {
    pub(crate) fn is_empty(&self) -> bool {
        self.resources.is_empty()
    }

    pub(crate) fn resource(&self, position: usize) -> Option<&ConfiguredResource> {
        self.resources.get(position)?.as_ref()
    }
}

/// What a block gives its provider.
#[derive(Clone)]
pub(crate) struct Arguments {
    pub(crate) trace: Trace,
    place: Place,
    places: BTreeMap<String, Place>,
}

#[derive(Clone)]
pub(crate) struct ConfiguredResource {
    pub(crate) arguments: Arguments,
    /// An empty path stands for `all`.
    pub(crate) ignore_changes: Vec<Vec<Step>>,
    pub(crate) prevent_destroy: bool,
    pub(crate) create_before_destroy: bool,
    pub(crate) replace_triggered_by: Vec<Reference>,
    /// What it and the calls of its modules name in `depends_on`, as addresses in the configuration.
    pub(crate) depends_on: Vec<String>,
    pub(crate) has_provisioner: bool,
}

impl Arguments {
    fn of(block: &Block, trace: Trace) -> Arguments {
        let places = block
            .body
            .iter()
            .filter_map(|entry| Some((entry.key.as_str()?.to_owned(), entry.place.clone())));
        Arguments {
            trace,
            place: block.place.clone(),
            places: places.collect(),
        }
    }

    /// Where an argument is written, or else its block.
    pub(crate) fn place_of(&self, name: &str) -> &Place {
        self.places.get(name).unwrap_or(&self.place)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let members = if let Trace::Object(members) = &self.trace {
            Some(members.keys())
        } else {
            None
        };
        members.into_iter().flatten().map(String::as_str)
    }
}

/// `file` `is_whole` unless only some of its objects are being imported. `folder` names the root module in errors.
pub(crate) fn describe(root: &Module, folder: &str, file: &StateFile, is_whole: bool) -> Result<Configuration> {
    let mut tracer = Tracer::new(root, &file.instances);
    let mut configuration = Configuration::default();
    let mut mismatches = Vec::new();
    for instance in &file.instances {
        let described = (!instance.is_deposed).then(|| resource(root, folder, &instance.address, &mut tracer));
        match described.transpose() {
            Ok(resource) => configuration.resources.push(resource),
            Err(mismatch) => mismatches.push(mismatch.to_string()),
        }
    }
    if is_whole {
        mismatches.extend(unapplied(root, &file.instances));
    }
    mismatches.sort();
    mismatches.dedup();
    ensure!(
        mismatches.is_empty(),
        "{}",
        abridged(mismatches.into_iter(), MAX_LINES).join("\n")
    );
    for name in file.outputs.keys() {
        configuration.outputs.insert(name.clone(), tracer.output(&[], name));
    }
    let of_ephemerals = tracer
        .ephemerals
        .iter()
        .filter_map(|ephemeral| ephemeral.provider.clone());
    let in_use: BTreeSet<_> = file
        .instances
        .iter()
        .map(|it| it.provider.clone())
        .chain(of_ephemerals)
        .collect();
    for config in in_use {
        configuration
            .providers
            .extend(provider(root, &config, &mut tracer).map(|block| (config.name(), block)));
    }
    Ok(Configuration {
        ephemerals: tracer.ephemerals,
        ..configuration
    })
}

fn provider(root: &Module, config: &ProviderConfig, tracer: &mut Tracer) -> Option<Arguments> {
    let blocks = &root.at(config.module())?.blocks;
    let alias = config
        .alias()
        .map(|alias| format!(".{}", alias.name))
        .unwrap_or_default();
    let block = blocks.get(&format!(
        "provider.{}{alias}",
        blocks.local_name_of(config.provider_type())
    ))?;
    let scope = tracer.enter(
        config.module(),
        block,
        config.alias().and_then(|alias| alias.key.as_ref()),
    );
    Some(Arguments::of(block, tracer.arguments(block, &scope)))
}

fn resource(root: &Module, folder: &str, address: &InstanceAddress, tracer: &mut Tracer) -> Result<ConfiguredResource> {
    let mut depends_on = Vec::new();
    let (mut module, mut place) = (root, folder.to_owned());
    let orphan = |place: &str| {
        anyhow!(
            "{place}: the state has {}, and this module does not",
            address.resource()
        )
    };
    for (depth, call) in address.module().iter().enumerate() {
        let block = module
            .blocks
            .get(&format!("module.{}", call.name))
            .ok_or_else(|| orphan(&place))?;
        check_key(block, call.key.as_ref())?;
        depends_on.extend(named_in_depends_on(block, &address.module()[..depth]));
        place = block.place.to_string();
        let child = module.children.get(&call.name);
        module = child.ok_or_else(|| anyhow!("{place}: this module is not installed; run `tofu get`"))?;
    }
    let block = module
        .blocks
        .get(&format!("resource.{}.{}", address.type_name(), address.name()));
    let block = block.ok_or_else(|| orphan(&place))?;
    check_key(block, address.key())?;
    depends_on.extend(named_in_depends_on(block, address.module()));

    let scope = tracer.enter(address.module(), block, address.key());
    let arguments = Arguments::of(block, tracer.arguments(block, &scope));
    let mut flag = |name| Some(tracer.trace(block.lifecycle(name)?, &scope));
    // Where a variable decides, it is safer to protect.
    let prevent_destroy = flag("prevent_destroy").is_some_and(|flag| flag.text().as_deref() != Some("false"));
    let create_before_destroy = flag("create_before_destroy").and_then(|flag| flag.text()).as_deref() == Some("true");
    let references = |name| {
        block
            .lifecycle(name)
            .into_iter()
            .flat_map(Expr::items)
            .map(|it| unquoted(it, &block.place))
    };
    Ok(ConfiguredResource {
        arguments,
        ignore_changes: references("ignore_changes")
            .filter_map(|path| ignored_path(&path, block))
            .collect(),
        prevent_destroy,
        create_before_destroy,
        replace_triggered_by: references("replace_triggered_by")
            .flat_map(|it| referents(&it, &scope, tracer))
            .collect(),
        depends_on,
        has_provisioner: block.get("provisioner").is_some(),
    })
}

fn referents(reference: &Expr, scope: &Scope, tracer: &mut Tracer) -> Vec<Reference> {
    tracer
        .trace(reference, scope)
        .references()
        .into_iter()
        .cloned()
        .collect()
}

/// Core itself moves an object between no key and the first index.
fn check_key(block: &Block, key: Option<&Key>) -> Result<()> {
    let (has_count, has_for_each) = (block.get("count").is_some(), block.get("for_each").is_some());
    let (fits, made_by) = match key {
        None => (!has_for_each, "no `for_each`"),
        Some(Key::Index(index)) => (has_count || (*index == 0 && !has_for_each), "a `count`"),
        Some(Key::Name(_)) => (has_for_each, "a `for_each`"),
    };
    if !fits {
        bail!("{}: the state has this block with {made_by}", block.place);
    }
    Ok(())
}

/// The names in a reference such as `tags["Name"]`, as far as they are literal.
fn steps(reference: &Expr) -> Vec<Step> {
    let step = |key: &Expr| match key {
        Expr::Literal(Value::String(name)) => Some(Step::Key(name.to_string())),
        Expr::Literal(Value::Number(index)) => Some(Step::Index(index.to_i64()?.try_into().ok()?)),
        _ => None,
    };
    match reference {
        Expr::Variable(name) => vec![Step::Key(name.clone())],
        Expr::Access { of, keys } => steps(of).into_iter().chain(keys.iter().map_while(step)).collect(),
        _ => Vec::new(),
    }
}

fn ignored_path(reference: &Expr, block: &Block) -> Option<Vec<Step>> {
    let is_list = matches!(block.lifecycle("ignore_changes"), Some(Expr::List(_)));
    if !is_list || reference.as_str() == Some("*") {
        return Some(Vec::new());
    }
    Some(steps(reference)).filter(|path| !path.is_empty())
}

fn named_in_depends_on(block: &Block, module: &[Part]) -> Vec<String> {
    let prefix: String = module.iter().map(|call| format!("module.{}.", call.name)).collect();
    let address = |reference: &Expr| match &steps(&unquoted(reference, &block.place))[..] {
        [Step::Key(kind), Step::Key(name), ..] => Some(format!("{prefix}{kind}.{name}")),
        _ => None,
    };
    block
        .get("depends_on")
        .into_iter()
        .flat_map(Expr::items)
        .filter_map(address)
        .collect()
}

/// A line for each resource that the configuration surely has an instance of, and the state has none.
fn unapplied(root: &Module, instances: &[Instance]) -> Vec<String> {
    let applied: HashSet<_> = instances
        .iter()
        .map(|instance| instance.address.resource().to_string())
        .collect();
    let mut lines = Vec::new();
    let mut waiting = vec![(String::new(), root)];
    let is_single = |block: &Block| !block.is_repeated() && block.lifecycle("enabled").is_none();
    while let Some((prefix, module)) = waiting.pop() {
        for (name, block) in module.blocks.of_type("resource") {
            if is_single(block) && !applied.contains(&format!("{prefix}{name}")) {
                lines.push(format!("{}: the state does not have {prefix}{name}", block.place));
            }
        }
        let calls = module.blocks.of_type("module").filter(|(_, call)| is_single(call));
        waiting.extend(
            calls.filter_map(|(name, _)| Some((format!("{prefix}module.{name}."), module.children.get(name)?))),
        );
    }
    lines
}
