//! Following an expression through variables, local values and modules, to the objects of a state.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use causeway_shim::{
    Value,
    statefile::{Instance, Key, Part, ProviderConfig},
};

use super::{
    functions::{self, hidden, indexed, some_of},
    hcl::unquoted,
    loops::{Turn, by_keys, collect_list, collect_object, turns},
    module::Module,
    syntax::{Block, Entry, Expr, For},
    trace::{GIVEN, Origin, Reference, Referent, Trace},
    variables::with_defaults,
};

/// Beyond these, the state must tell what a value is.
const MAX_DEPTH: usize = 400;
const MAX_STEPS: usize = 2_000_000;
const MAX_ALTERNATIVES: usize = 200;

/// The arguments of a block that are core's, and not the provider's.
const META_ARGUMENTS: [&str; 7] = [
    "count",
    "for_each",
    "depends_on",
    "provider",
    "lifecycle",
    "provisioner",
    "connection",
];

pub(crate) struct Tracer<'a> {
    root: &'a Module,
    instances: &'a [Instance],
    /// The positions of each resource's current objects.
    objects: HashMap<Name, Vec<usize>>,
    /// The keys of each module call's instances that have an object.
    call_keys: HashMap<Name, BTreeSet<Option<Key>>>,
    known: HashMap<Name, Trace>,
    pub(crate) ephemerals: Vec<Ephemeral>,
    depth: usize,
    steps: usize,
}

/// An ephemeral resource that something refers to.
pub(crate) struct Ephemeral {
    pub(crate) type_name: String,
    pub(crate) name: String,
    pub(crate) arguments: Trace,
    /// There is none unless it is surely a default provider of the root module.
    pub(crate) provider: Option<ProviderConfig>,
}

/// A block's [name](Block::name) within one instance of a module.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Name {
    module: Vec<Part>,
    block: String,
}

/// Where an expression stands.
#[derive(Clone)]
pub(crate) struct Scope {
    module: Vec<Part>,
    /// The variables of `for_each`, `count` and each enclosing `for`.
    bound: Vec<(String, Trace)>,
}

impl Scope {
    pub(crate) fn of(module: &[Part]) -> Scope {
        Scope {
            module: module.to_vec(),
            bound: Vec::new(),
        }
    }

    fn with(&self, name: &str, trace: Trace) -> Scope {
        let mut scope = self.clone();
        scope.bound.push((name.to_owned(), trace));
        scope
    }

    fn name(&self, block: String) -> Name {
        Name {
            module: self.module.clone(),
            block,
        }
    }
}

impl<'a> Tracer<'a> {
    pub(crate) fn new(root: &'a Module, instances: &'a [Instance]) -> Tracer<'a> {
        let mut objects = HashMap::<_, Vec<_>>::new();
        let mut call_keys = HashMap::<_, BTreeSet<_>>::new();
        for (position, instance) in instances
            .iter()
            .enumerate()
            .filter(|(_, instance)| !instance.is_deposed)
        {
            let (address, module) = (&instance.address, instance.address.module());
            let block = format!("resource.{}.{}", address.type_name(), address.name());
            objects.entry(Scope::of(module).name(block)).or_default().push(position);
            for (depth, call) in module.iter().enumerate() {
                let name = Scope::of(&module[..depth]).name(format!("module.{}", call.name));
                call_keys.entry(name).or_default().insert(call.key.clone());
            }
        }
        Tracer {
            root,
            instances,
            objects,
            call_keys,
            known: HashMap::new(),
            ephemerals: Vec::new(),
            depth: 0,
            steps: 0,
        }
    }

    /// The scope within one instance of a block of `module`.
    pub(crate) fn enter(&mut self, module: &[Part], block: &Block, key: Option<&Key>) -> Scope {
        let scope = Scope::of(module);
        let key = match key {
            Some(Key::Index(index)) => Trace::Literal(Value::Number((*index).into())),
            Some(Key::Name(name)) => Trace::Literal(name.as_str().into()),
            None => GIVEN,
        };
        let Some(for_each) = block.get("for_each") else {
            return scope.with("count", object([("index", key)]));
        };
        let name = scope.name(format!("{}.for_each", block.name));
        let collection = self.once(name, |tracer| match tracer.trace(for_each, &scope) {
            // Each instance would go through all that any of them may be.
            Trace::Each(any) if any.alternatives().len() > MAX_ALTERNATIVES => {
                some_of(hidden(&Trace::Derived([(*any).clone()].into())))
            }
            collection => collection,
        });
        let value = match indexed(&collection, &key).without_null() {
            // The elements of a set are their own keys.
            value if value.alternatives().contains(&key) => key.clone(),
            Trace::Missing => GIVEN,
            value => value,
        };
        scope.with("each", object([("key", key), ("value", value)]))
    }

    /// The arguments that a block gives its provider.
    pub(crate) fn arguments(&mut self, block: &Block, scope: &Scope) -> Trace {
        if self.depth == 0 {
            self.steps = 0;
        }
        let is_own = |entry: &&Entry| !META_ARGUMENTS.contains(&entry.key.as_str().unwrap_or_default());
        self.object(block.body.iter().filter(is_own), scope).bounded()
    }

    pub(crate) fn output(&mut self, module: &[Part], name: &str) -> Trace {
        self.named(&Scope::of(module), format!("output.{name}"))
    }

    pub(crate) fn trace(&mut self, expr: &Expr, scope: &Scope) -> Trace {
        self.steps += 1;
        if self.depth > MAX_DEPTH || self.steps > MAX_STEPS {
            return GIVEN;
        }
        self.depth += 1;
        let trace = self.follow(expr, scope);
        self.depth -= 1;
        trace
    }

    fn follow(&mut self, expr: &Expr, scope: &Scope) -> Trace {
        let mut all = |exprs: &[Expr]| exprs.iter().map(|each| self.trace(each, scope)).collect::<Vec<_>>();
        match expr {
            Expr::Literal(value) => Trace::Literal(value.clone()),
            Expr::Template(parts) => Trace::template(all(parts)),
            Expr::List(items) => Trace::List(all(items).into()),
            Expr::Operation(operands) => functions::computed(all(operands)),
            Expr::Call { name, arguments } => functions::call(name, all(arguments)),
            Expr::Object(entries) => self.object(entries, scope),
            Expr::Variable(name) => self.lookup(name, &[], scope),
            Expr::Access { of, keys } => {
                let keys = all(keys);
                match &**of {
                    Expr::Variable(name) => self.lookup(name, &keys, scope),
                    _ => at(self.trace(of, scope), &keys),
                }
            }
            Expr::Conditional {
                condition,
                then,
                otherwise,
            } => match self.trace(condition, scope) {
                Trace::Literal(Value::Bool(true)) => self.trace(then, scope),
                Trace::Literal(Value::Bool(false)) => self.trace(otherwise, scope),
                _ => Trace::either([self.trace(then, scope), self.trace(otherwise, scope)]),
            },
            Expr::For(each) => self.for_each(each, scope).bounded(),
            Expr::Blocks(blocks) => self.blocks(blocks, scope),
            Expr::Dynamic { .. } => self.blocks(std::slice::from_ref(expr), scope),
        }
    }

    fn object<'e>(&mut self, entries: impl IntoIterator<Item = &'e Entry>, scope: &Scope) -> Trace {
        let mut members = BTreeMap::new();
        let mut unplaced = Vec::new();
        for entry in entries {
            let value = self.trace(&entry.value, scope);
            match self.trace(&entry.key, scope).text() {
                Some(key) => _ = members.insert(key, value),
                None => unplaced.push(value),
            }
        }
        if unplaced.is_empty() {
            return Trace::Object(Arc::new(members));
        }
        some_of(Trace::either(members.into_values().chain(unplaced)))
    }

    fn for_each(&mut self, each: &For, scope: &Scope) -> Trace {
        let mut results = Vec::new();
        for turn in turns(&self.trace(&each.collection, scope)) {
            let mut scope = scope.with(&each.value_variable, turn.value);
            scope
                .bound
                .extend(each.key_variable.clone().map(|name| (name, turn.key)));
            let condition = each.condition.as_ref().map(|condition| self.trace(condition, &scope));
            let is_taken = match condition {
                Some(Trace::Literal(Value::Bool(false))) => continue,
                Some(Trace::Literal(Value::Bool(true))) | None => true,
                Some(_) => false,
            };
            results.push(Turn {
                key: each.key.as_ref().map_or(GIVEN, |key| self.trace(key, &scope)),
                value: self.trace(&each.value, &scope),
                is_certain: turn.is_certain && is_taken,
            });
        }
        if each.key.is_some() {
            collect_object(results)
        } else {
            collect_list(results)
        }
    }

    /// With no block at all, the argument is missing.
    fn blocks(&mut self, blocks: &[Expr], scope: &Scope) -> Trace {
        let mut results = Vec::new();
        for block in blocks {
            let Expr::Dynamic {
                iterator,
                for_each,
                content,
            } = block
            else {
                results.push(Turn {
                    key: GIVEN,
                    value: self.trace(block, scope),
                    is_certain: true,
                });
                continue;
            };
            for turn in turns(&self.trace(for_each, scope)) {
                let scope = scope.with(iterator, object([("key", turn.key), ("value", turn.value)]));
                results.push(Turn {
                    key: GIVEN,
                    value: self.trace(content, &scope),
                    is_certain: turn.is_certain,
                });
            }
        }
        if results.is_empty() {
            return Trace::Missing;
        }
        let may_be_none = results.iter().all(|turn| !turn.is_certain);
        Trace::either(
            [collect_list(results)]
                .into_iter()
                .chain(may_be_none.then_some(Trace::Missing)),
        )
    }

    /// What `root` and then `keys` refer to.
    fn lookup(&mut self, root: &str, keys: &[Trace], scope: &Scope) -> Trace {
        if let Some((_, bound)) = scope.bound.iter().rfind(|(name, _)| name == root) {
            return at(bound.clone(), keys);
        }
        let (kind, labels) = match root {
            "var" => ("variable".to_owned(), 1),
            "local" | "module" => (root.to_owned(), 1),
            "data" | "ephemeral" | "resource" => (root.to_owned(), 2),
            resource_type => (format!("resource.{resource_type}"), 1),
        };
        let Some((labels, keys)) = keys.split_at_checked(labels) else {
            return GIVEN;
        };
        let labels: Vec<_> = labels.iter().filter_map(Trace::text).collect();
        let block = format!("{kind}.{}", labels.join("."));
        // One output is traced apart from the others, which may depend on what asks for it.
        if root == "module"
            && let Some(trace) = self.one_output(scope, &block, keys)
        {
            return trace;
        }
        at(self.named(scope, block), keys)
    }

    fn one_output(&mut self, scope: &Scope, block: &str, keys: &[Trace]) -> Option<Trace> {
        let call = self.block(&scope.module, block)?;
        let (key, keys) = match keys {
            _ if !call.is_repeated() => (None, keys),
            [key, keys @ ..] if call.get("count").is_some() => (Some(Key::Index(key.text()?.parse().ok()?)), keys),
            [key, keys @ ..] => (Some(Key::Name(key.text()?)), keys),
            [] => return None,
        };
        let (output, keys) = keys.split_first()?;
        // The state does not tell whether an instance that has no object exists.
        let known = self.call_keys.get(&scope.name(call.name.clone()));
        let may_be_missing = call.is_repeated() && !known.is_some_and(|keys| keys.contains(&key));
        let found = at(self.output(&child_of(scope, call, key), &output.text()?), keys);
        Some(Trace::either(
            [found].into_iter().chain(may_be_missing.then_some(Trace::Missing)),
        ))
    }

    fn block(&self, module: &[Part], name: &str) -> Option<&'a Block> {
        self.root.at(module)?.blocks.get(name)
    }

    /// The value of a block, such as `local.tags`.
    fn named(&mut self, scope: &Scope, name: String) -> Trace {
        let Some(block) = self.block(&scope.module, &name) else {
            return GIVEN;
        };
        let scope = Scope::of(&scope.module);
        self.once(scope.name(name), |tracer| match block.name.split('.').next() {
            Some("variable") => tracer.variable(block, &scope),
            Some("resource") => tracer.resource(block, &scope),
            Some("module") => tracer.module(block, &scope),
            Some("ephemeral") if !block.is_repeated() => tracer.ephemeral(block, &scope),
            Some("data" | "ephemeral") => {
                let within = tracer.enter(&scope.module, block, None);
                Trace::Derived([tracer.arguments(block, &within), Trace::Unknown(Origin::Read)].into())
            }
            _ => {
                let value = block.get("value").map_or(GIVEN, |value| tracer.trace(value, &scope));
                let is_sensitive = matches!(block.get("sensitive"), Some(Expr::Literal(Value::Bool(true))));
                // A root output's mark is in the state, and the keys and the text around its references are needed.
                if is_sensitive && !scope.module.is_empty() {
                    hidden(&value)
                } else {
                    value
                }
            }
        })
    }

    /// Traces each name only once. One that leads back to itself is unknown there.
    fn once(&mut self, name: Name, trace: impl FnOnce(&mut Self) -> Trace) -> Trace {
        if let Some(known) = self.known.get(&name) {
            return known.clone();
        }
        self.known.insert(name.clone(), GIVEN);
        let trace = trace(self).bounded();
        self.known.insert(name, trace.clone());
        trace
    }

    fn variable(&mut self, block: &Block, scope: &Scope) -> Trace {
        let default = block.get("default").map(|default| self.trace(default, scope));
        let Some((call, caller)) = scope.module.split_last() else {
            let variable = Trace::Variable(label_of(block).into());
            return Trace::either(default.filter(Trace::is_null).into_iter().chain([variable]));
        };
        let Some(call_block) = self.block(caller, &format!("module.{}", call.name)) else {
            return GIVEN;
        };
        let within = self.enter(caller, call_block, call.key.as_ref());
        let given = call_block
            .get(label_of(block))
            .map(|argument| self.trace(argument, &within));
        let is_set = |name, flag| matches!(block.get(name), Some(Expr::Literal(Value::Bool(it))) if *it == flag);
        let mut value = match (given, default) {
            (Some(given), Some(default)) if is_set("nullable", false) => functions::or_else(&given, default),
            (given, default) => given.or(default).unwrap_or(GIVEN),
        };
        if let Some(ty) = block.get("type") {
            value = with_defaults(&value, &unquoted(ty, &block.place), &mut |default| {
                self.trace(default, scope)
            });
        }
        if is_set("sensitive", true) {
            hidden(&value)
        } else {
            value
        }
    }

    fn resource(&mut self, block: &Block, scope: &Scope) -> Trace {
        let positions = self.objects.get(&scope.name(block.name.clone()));
        let instance = |position: &usize| {
            let whole = Reference {
                object: Referent::Instance(*position),
                path: Vec::new(),
            };
            (self.instances[*position].address.key().cloned(), Trace::Output(whole))
        };
        by_keys(block, positions.into_iter().flatten().map(instance).collect())
    }

    fn module(&mut self, call: &Block, scope: &Scope) -> Trace {
        let keys = self.call_keys.get(&scope.name(call.name.clone())).cloned();
        let mut instances = BTreeMap::new();
        for key in keys.clone().unwrap_or_else(|| [None].into()) {
            let child = child_of(scope, call, key.clone());
            let Some(module) = self.root.at(&child) else {
                return GIVEN;
            };
            let outputs = module.blocks.of_type("output");
            let outputs = outputs.map(|(name, _)| (name.to_owned(), self.output(&child, name)));
            instances.insert(key, Trace::Object(Arc::new(outputs.collect())));
        }
        // The state does not tell of an instance that has no object.
        if call.is_repeated() {
            return some_of(Trace::either(instances.into_values()));
        }
        by_keys(call, instances)
    }

    fn ephemeral(&mut self, block: &Block, scope: &Scope) -> Trace {
        let (type_name, name) = label_of(block).split_once('.').unwrap_or_default();
        let local_name = type_name.split('_').next().unwrap_or_default();
        let passes_providers = |depth: usize| {
            let call = self.block(&scope.module[..depth], &format!("module.{}", scope.module[depth].name));
            call.is_none_or(|call| call.get("providers").is_some())
        };
        let is_default = block.get("provider").is_none() && !(0..scope.module.len()).any(passes_providers);
        let source = self
            .root
            .at(&scope.module)
            .and_then(|module| module.blocks.source_of(local_name).parse().ok());
        let ephemeral = Ephemeral {
            type_name: type_name.to_owned(),
            name: name.to_owned(),
            arguments: self.arguments(block, scope),
            provider: source
                .filter(|_| is_default)
                .map(|source| ProviderConfig::default_of(&source)),
        };
        self.ephemerals.push(ephemeral);
        Trace::Output(Reference {
            object: Referent::Ephemeral(self.ephemerals.len() - 1),
            path: Vec::new(),
        })
    }
}

fn label_of(block: &Block) -> &str {
    block.name.split_once('.').map_or("", |(_, label)| label)
}

fn child_of(scope: &Scope, call: &Block, key: Option<Key>) -> Vec<Part> {
    [
        &scope.module[..],
        &[Part {
            name: label_of(call).to_owned(),
            key,
        }],
    ]
    .concat()
}

fn at(trace: Trace, keys: &[Trace]) -> Trace {
    keys.iter().fold(trace, |trace, key| indexed(&trace, key))
}

fn object<const N: usize>(members: [(&str, Trace); N]) -> Trace {
    Trace::Object(Arc::new(
        members
            .into_iter()
            .map(|(key, member)| (key.to_owned(), member))
            .collect(),
    ))
}
