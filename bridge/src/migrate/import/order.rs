//! The dependencies that a program must spell out, since neither its references nor other dependencies imply them.

use std::collections::{BTreeSet, HashMap};

use causeway_shim::statefile::Instance;

/// The order among the instances so far. Each comes after all that it depends on.
pub(crate) struct Order<'a> {
    instances: &'a [Instance],
    /// The address in the configuration of each resource, and by position which of those an instance is of.
    resources: Vec<String>,
    resource_of: Vec<usize>,
    /// By position, what an instance refers to, and which of the `lists` it depends on besides.
    references: Vec<Vec<usize>>,
    list_of: Vec<usize>,
    /// Each is kept once, since a thousand instances may share a list of a thousand.
    lists: Vec<Vec<usize>>,
    known_lists: HashMap<Vec<usize>, usize>,
}

/// What one instance comes after.
#[derive(Default)]
struct Reach {
    instances: BTreeSet<usize>,
    /// The resources that it uses an instance of, itself or through another.
    resources: BTreeSet<usize>,
    lists: BTreeSet<usize>,
}

impl<'a> Order<'a> {
    pub(crate) fn new(instances: &'a [Instance]) -> Order<'a> {
        let (mut resources, mut known) = (Vec::new(), HashMap::new());
        let number = |instance: &Instance| {
            *known.entry(instance.address.resource()).or_insert_with_key(|address| {
                resources.push(address.to_string());
                resources.len() - 1
            })
        };
        let resource_of = instances.iter().map(number).collect();
        Order {
            instances,
            resources,
            resource_of,
            references: Vec::new(),
            list_of: Vec::new(),
            lists: Vec::new(),
            known_lists: HashMap::new(),
        }
    }

    /// Adds the next instance, and returns what else it must be said to depend on.
    ///
    /// State has a dependency on every instance of a resource, though the configuration used one. So a reference to one
    /// stands for them all, unless `depends_on` names that resource or its module.
    pub(crate) fn add(&mut self, references: Vec<usize>, depends_on: &[String]) -> &[usize] {
        let needs = &self.instances[self.references.len()].dependencies;
        let earliest = needs.iter().copied().min().unwrap_or(usize::MAX);
        let is_named = |resource: &str| {
            let rests = depends_on
                .iter()
                .filter_map(|named| resource.strip_prefix(named.as_str()));
            rests.into_iter().any(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let mut reach = Reach::default();
        self.extend(&mut reach, references.clone(), earliest);
        let mut list = Vec::new();
        for need in needs
            .iter()
            .rev()
            .copied()
            .filter(|need| !self.instances[*need].is_deposed)
        {
            let resource = self.resource_of[need];
            let is_covered = reach.resources.contains(&resource) && !is_named(&self.resources[resource]);
            if !is_covered && reach.instances.insert(need) {
                list.push(need);
                let next = self.after(need, &mut reach);
                self.extend(&mut reach, next, earliest);
            }
        }
        list.reverse();
        let number = *self.known_lists.entry(list).or_insert_with_key(|list| {
            self.lists.push(list.clone());
            self.lists.len() - 1
        });
        self.references.push(references);
        self.list_of.push(number);
        &self.lists[number]
    }

    /// Nothing before the `earliest` can lead to a dependency.
    fn extend(&self, reach: &mut Reach, mut waiting: Vec<usize>, earliest: usize) {
        while let Some(position) = waiting.pop() {
            if (earliest..self.references.len()).contains(&position) && reach.instances.insert(position) {
                reach.resources.insert(self.resource_of[position]);
                waiting.extend(self.after(position, reach));
            }
        }
    }

    /// What an instance comes directly after, without a list that has been followed already.
    fn after(&self, position: usize, reach: &mut Reach) -> Vec<usize> {
        let number = self.list_of[position];
        let list = if reach.lists.insert(number) {
            &self.lists[number][..]
        } else {
            &[]
        };
        [&self.references[position], list].concat()
    }
}
