//! The rules. Each returns a line for every place that breaks it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::{
    file::Role,
    source::{Source, Target, is_folder_root, module_of},
};

/// What only the modules marked `*` may name.
const IO: [&str; 7] = [
    "std::fs",
    "fs_err",
    "std::env",
    "std::process",
    "std::net",
    "tokio",
    "tonic",
];

/// The module of entry points for `fuzz/`, which is in no table and in no release.
const FUZZING: &str = "fuzzing";

/// A top-level module, as its crate's table in the manual lists it.
pub struct Layer {
    name: String,
    may_do_io: bool,
}

/// Reads the first column of the first table under the heading `## NAME`.
pub fn layers(manual: &str, name: &str) -> Vec<Layer> {
    let section = manual.split("\n## ").find(|section| section.starts_with(name));
    let lines = section
        .unwrap_or_else(|| panic!("the manual has no section `{name}`"))
        .lines();
    let rows = lines
        .skip_while(|line| !line.starts_with('|'))
        .map_while(|line| line.strip_prefix('|'));
    let mut layers = Vec::new();
    for row in rows {
        let cell = row.split('|').next().unwrap();
        // The pieces are a module's name and the text after it, in turn.
        let pieces: Vec<_> = cell.split('`').skip(1).collect();
        layers.extend(pieces.chunks_exact(2).map(|pair| Layer {
            name: pair[0].trim_end_matches('/').to_owned(),
            may_do_io: pair[1].contains('*'),
        }));
    }
    layers
}

/// Each top-level module is in the table, and uses only those above it. Here a re-export is a use too.
pub fn uses_of_later_layers(source: &Source, layers: &[Layer]) -> Vec<String> {
    let position = |name: &str| layers.iter().position(|layer| layer.name == name);
    let mut faults = BTreeSet::new();
    for name in source.files.keys().filter_map(|file| layer_of(file)) {
        if position(&name).is_none() {
            faults.insert(format!("the table lacks `{name}`"));
        }
    }
    for (file, mention) in source.mentions() {
        let used = match source.target(mention) {
            Target::Item(file) => layer_of(&file),
            Target::Module(module) => module.into_iter().next(),
            Target::External(_) => None,
        };
        if let (Some(user), Some(used)) = (layer_of(file), used)
            && let (Some(own), Some(other)) = (position(&user), position(&used))
            && other > own
        {
            faults.insert(format!(
                "{file}:{} uses `{used}`, which is listed below `{user}`",
                mention.line
            ));
        }
    }
    faults.into_iter().collect()
}

/// For each file, the files whose items it uses, with the line of the first use.
type Uses<'a> = BTreeMap<&'a str, BTreeMap<String, usize>>;

/// No file uses itself through others. Every file that does is in one of the cycles that this gives.
pub fn cycles(source: &Source) -> Vec<String> {
    let mut uses = Uses::new();
    for (file, mention) in source.mentions() {
        let is_re_export = is_folder_root(file) && matches!(mention.role, Role::Import { is_public: true, .. });
        if let Target::Item(used) = source.target(mention)
            && used != file
            && !is_re_export
        {
            uses.entry(file).or_default().entry(used).or_insert(mention.line);
        }
    }
    let mut reported = BTreeSet::new();
    let mut faults = Vec::new();
    for &start in uses.keys() {
        if !reported.contains(start)
            && let Some(cycle) = shortest_cycle(&uses, start)
        {
            let steps = cycle
                .windows(2)
                .map(|pair| format!("{}:{} -> ", pair[0], uses[pair[0]][pair[1]]));
            faults.push(steps.collect::<String>() + start);
            reported.extend(cycle);
        }
    }
    faults
}

/// The files on the shortest way from `start` back to it, with `start` at both ends.
fn shortest_cycle<'a>(uses: &'a Uses, start: &'a str) -> Option<Vec<&'a str>> {
    let mut seen = BTreeSet::new();
    let mut ways = VecDeque::from([vec![start]]);
    while let Some(way) = ways.pop_front() {
        for next in uses.get(way[way.len() - 1]).into_iter().flat_map(BTreeMap::keys) {
            let longer = [&way[..], &[next.as_str()]].concat();
            if next == start {
                return Some(longer);
            }
            if seen.insert(next) {
                ways.push_back(longer);
            }
        }
    }
    None
}

/// All of a type's own methods are in the file that defines it.
pub fn impls_outside_their_types_file(source: &Source) -> Vec<String> {
    let mut faults = Vec::new();
    for (file, mention) in source.mentions() {
        if mention.role == Role::InherentImpl
            && let Target::Item(home) = source.target(mention)
            && home != file
        {
            faults.push(format!(
                "{file}:{} has `impl {}`, which belongs in {home}",
                mention.line,
                mention.path.join("::")
            ));
        }
    }
    faults
}

/// A module without a `*` names nothing that does I/O.
pub fn io_in_pure_layers(source: &Source, layers: &[Layer]) -> Vec<String> {
    let is_pure = |name: String| layers.iter().any(|layer| layer.name == name && !layer.may_do_io);
    let mut faults = BTreeSet::new();
    for (file, mention) in source.mentions() {
        // A lone word in code is a variable or a macro, such as `env!`, and never a module.
        let is_lone_word = mention.role == Role::Code && mention.path.len() == 1;
        if layer_of(file).is_some_and(is_pure)
            && !is_lone_word
            && let Target::External(path) = source.target(mention)
            && let Some(io) = IO
                .iter()
                .find(|io| (path.join("::") + "::").starts_with(&format!("{io}::")))
        {
            faults.insert(format!("{file}:{} names `{io}`", mention.line));
        }
    }
    faults.into_iter().collect()
}

/// The top-level module of a file, unless the table has no say over it.
fn layer_of(file: &str) -> Option<String> {
    module_of(file).into_iter().next().filter(|name| name != FUZZING)
}
