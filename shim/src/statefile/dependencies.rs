//! From the dependencies that a file names, which are resources and modules, to an order of its objects.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, BinaryHeap, HashMap, HashSet},
    rc::Rc,
};

use super::{
    Instance, StateError, StateFile,
    address::{InstanceAddress, Part, parts, split_module, unkeyed},
};

/// The most dependencies between instances. Two resources of 2,000 instances each have four million.
const MAX_EDGES: usize = 5_000_000;
const MAX_RETRIES: usize = 20;

/// An instance as a file has it, with its dependencies still named by address.
pub(super) struct Entry {
    pub(super) instance: Instance,
    /// Format 3 has a list for a whole module and one for all of a resource's objects, so the lists are shared.
    pub(super) needs: Vec<Rc<[Target]>>,
}

/// What a dependency names.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Target {
    /// Every instance of a resource, by its address in the configuration.
    Resource(InstanceAddress),
    Instance(InstanceAddress),
    /// All that is in a module or below it, by its path in the configuration.
    Module(Vec<Part>),
}

impl Target {
    /// Reads an address from within `module`. What is neither a resource nor a module orders nothing.
    pub(super) fn parse(text: &str, module: &[Part]) -> Option<Target> {
        let parts = parts(text)?;
        let (calls, rest) = split_module(&parts);
        let path = [module, &calls].concat();
        match InstanceAddress::within(path.clone(), rest) {
            Some(address) if address.key.is_some() => Some(Target::Instance(address)),
            Some(address) => Some(Target::Resource(address.resource())),
            // A module's output stands for the whole module.
            None => (!calls.is_empty() && rest.len() < 2).then(|| Target::Module(unkeyed(&path))),
        }
    }

    /// The module calls whose instances it leaves open.
    fn module(&self) -> &[Part] {
        match self {
            Target::Resource(address) => &address.module,
            Target::Instance(_) => &[],
            Target::Module(path) => path,
        }
    }
}

/// Adds `entries` to `file`, each after all that it depends on.
pub(super) fn order(entries: Vec<Entry>, file: &mut StateFile) -> Result<(), StateError> {
    let mut current = HashSet::new();
    let instances = || entries.iter().map(|entry| &entry.instance);
    if let Some(twice) = instances().find(|instance| !instance.is_deposed && !current.insert(&instance.address)) {
        return Err(StateError(format!(
            "{} is in the state twice; remove one of the two",
            twice.address
        )));
    }
    let mut edges = edges(&entries)?;
    let is_superseded =
        |at: &usize| entries[*at].instance.is_deposed && current.contains(&entries[*at].instance.address);
    let mut sequence = sort(&edges);
    // A deposed object remembers an earlier configuration, whose dependencies may have run the other way. So nothing
    // waits for one that is on a cycle: first one by one, and if there are many, all at once.
    for attempt in 0..=MAX_RETRIES {
        let Some(culprit) = sequence
            .as_ref()
            .err()
            .and_then(|cycle| cycle.iter().copied().find(is_superseded))
        else {
            break;
        };
        let stays = |need: &usize| *need != culprit && (attempt < MAX_RETRIES || !is_superseded(need));
        edges.iter_mut().for_each(|needs| needs.retain(stays));
        sequence = sort(&edges);
    }
    let sequence = sequence.map_err(|cycle| {
        let names: Vec<_> = cycle
            .iter()
            .take(20)
            .map(|at| entries[*at].instance.address.to_string())
            .collect();
        StateError(format!(
            "its dependencies form a cycle ({}{}); run `tofu apply -refresh-only` to record them anew, or remove one \
             from the file",
            names.join(" -> "),
            if cycle.len() > names.len() { " -> ..." } else { "" },
        ))
    })?;
    // For each entry, the positions that a dependency on it comes to.
    let mut positions = vec![Vec::new(); entries.len()];
    let (mut entries, mut count): (Vec<_>, _) = (entries.into_iter().map(Some).collect(), 0);
    for at in sequence {
        let Some(Entry { mut instance, .. }) = entries[at].take() else {
            continue;
        };
        count_edges(&mut count, edges[at].iter().map(|need| positions[*need].len()).sum())?;
        let needs: BTreeSet<usize> = edges[at].iter().flat_map(|need| &positions[*need]).copied().collect();
        if instance.address.is_data {
            positions[at].extend(needs);
            file.left_out.push(instance.address);
        } else {
            positions[at].push(file.instances.len());
            instance.dependencies.extend(needs);
            file.instances.push(instance);
        }
    }
    Ok(())
}

/// For each entry, those that it depends on.
fn edges(entries: &[Entry]) -> Result<Vec<Vec<usize>>, StateError> {
    // By a target, and then by each module instance on the way to them, the entries that it covers.
    let mut index: HashMap<Target, HashMap<&[Part], Vec<usize>>> = HashMap::new();
    for (at, Entry { instance, .. }) in entries.iter().enumerate() {
        let (address, resource) = (&instance.address, instance.address.resource());
        let modules = (1..=address.module.len()).map(|depth| Target::Module(resource.module[..depth].to_vec()));
        for target in modules.chain([Target::Resource(resource.clone()), Target::Instance(address.clone())]) {
            let depths = 0..=target.module().len();
            let scopes = index.entry(target).or_default();
            depths.for_each(|depth| scopes.entry(&address.module[..depth]).or_default().push(at));
        }
    }
    let mut count = 0;
    let needs = |Entry { instance, needs }: &Entry| {
        let (address, mut found) = (&instance.address, Vec::new());
        let own = Target::Resource(address.resource());
        for target in needs.iter().flat_map(|list| list.iter()) {
            let target = match target {
                // Terraform 0.11 stored the only instance of a `count` without its index.
                Target::Instance(one) if !index.contains_key(target) => &Target::Resource(one.resource()),
                target => target,
            };
            // As in core, the instances of one module do not depend on each other.
            let shared = address
                .module
                .iter()
                .zip(target.module())
                .take_while(|(a, b)| a.name == b.name)
                .count();
            let covered = index.get(target).filter(|_| *target != own);
            let covered = covered.and_then(|scopes| scopes.get(&address.module[..shared]));
            // One that names nothing counts too, or a module's list could take any time.
            count_edges(&mut count, covered.map_or(1, Vec::len))?;
            found.extend(
                covered
                    .into_iter()
                    .flatten()
                    .filter(|at| entries[**at].instance.address != *address),
            );
        }
        Ok(found)
    };
    entries.iter().map(needs).collect()
}

fn count_edges(count: &mut usize, more: usize) -> Result<(), StateError> {
    *count += more;
    if *count > MAX_EDGES {
        return Err(StateError(format!(
            "its instances have more than {MAX_EDGES} dependencies on each other; split it with `tofu state mv \
             -state-out=FILE`"
        )));
    }
    Ok(())
}

/// The entries in an order that `edges` allow, and otherwise in their own; or else a cycle among them.
fn sort(edges: &[Vec<usize>]) -> Result<Vec<usize>, Vec<usize>> {
    let (mut waiting, mut dependents): (Vec<_>, _) = (edges.iter().map(Vec::len).collect(), vec![vec![]; edges.len()]);
    for (at, needs) in edges.iter().enumerate() {
        needs.iter().for_each(|need| dependents[*need].push(at));
    }
    let mut ready: BinaryHeap<_> = (0..edges.len()).filter(|at| waiting[*at] == 0).map(Reverse).collect();
    let mut sequence = Vec::new();
    while let Some(Reverse(at)) = ready.pop() {
        sequence.push(at);
        for &dependent in &dependents[at] {
            waiting[dependent] -= 1;
            ready.extend((waiting[dependent] == 0).then_some(Reverse(dependent)));
        }
    }
    // Each entry that still waits has another that does, so a walk along them comes round.
    let (mut walk, mut seen, mut next) = (Vec::new(), HashMap::new(), waiting.iter().position(|count| *count > 0));
    while let Some(at) = next {
        walk.push(at);
        if let Some(start) = seen.insert(at, walk.len() - 1) {
            return Err(walk.split_off(start));
        }
        next = edges[at].iter().copied().find(|need| waiting[*need] > 0);
    }
    Ok(sequence)
}
