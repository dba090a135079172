//! A module's blocks by name, with its override files applied.

use std::{collections::BTreeMap, sync::Arc};

use causeway_shim::statefile::Part;

use super::syntax::{Block, Entry, Expr};

/// A module, and those that it calls.
#[derive(Default)]
pub(crate) struct Module {
    pub(crate) blocks: Arc<Blocks>,
    /// By the name of the call. One that is not installed is missing.
    pub(crate) children: BTreeMap<String, Module>,
}

/// The blocks of one folder, by [`Block::name`]. Each local value is a block `local.NAME` with a `value`, and a
/// provider's name ends in its alias.
#[derive(Default)]
pub(crate) struct Blocks(BTreeMap<String, Block>);

impl Module {
    /// The module that these calls lead to.
    pub(crate) fn at(&self, calls: &[Part]) -> Option<&Module> {
        calls
            .iter()
            .try_fold(self, |module, call| module.children.get(&call.name))
    }
}

impl Blocks {
    pub(crate) fn get(&self, name: &str) -> Option<&Block> {
        self.0.get(name)
    }

    /// The blocks of one type, each with its labels.
    pub(crate) fn of_type<'a>(&'a self, kind: &str) -> impl Iterator<Item = (&'a str, &'a Block)> + use<'a> {
        let prefix = format!("{kind}.");
        let from = self.0.range(prefix.clone()..);
        from.map_while(move |(name, block)| Some((name.strip_prefix(&prefix)?, block)))
    }

    /// Adds the blocks of a file. Those of an override file must come last.
    pub(crate) fn add(&mut self, blocks: Vec<Block>) {
        for mut block in blocks {
            if block.name == "locals" {
                block.body.into_iter().for_each(|local| self.add_local(local));
                continue;
            }
            if let Some(alias) = block.get("alias").and_then(Expr::as_str)
                && block.name.starts_with("provider.")
            {
                block.name = format!("{}.{alias}", block.name);
            }
            match self.0.get_mut(&block.name) {
                Some(known) => overlay(known, block),
                None => _ = self.0.insert(block.name.clone(), block),
            }
        }
    }

    fn add_local(&mut self, local: Entry) {
        let name = format!("local.{}", local.key.as_str().unwrap_or_default());
        let place = local.place.clone();
        let body = vec![Entry {
            key: Expr::text("value"),
            ..local
        }];
        self.0.insert(name.clone(), Block { name, place, body });
    }

    /// The name that this module gives the provider of a type.
    pub(crate) fn local_name_of<'a>(&'a self, provider_type: &'a str) -> &'a str {
        let is_of_type = |name: &&str| self.source_of(name).rsplit('/').next() == Some(provider_type);
        let mut names = self.required_providers().filter_map(|provider| provider.key.as_str());
        names.find(is_of_type).unwrap_or(provider_type)
    }

    /// The address of the provider that this module calls `local_name`.
    pub(crate) fn source_of<'a>(&'a self, local_name: &'a str) -> &'a str {
        let named = self
            .required_providers()
            .filter(|provider| provider.key.as_str() == Some(local_name));
        let arguments = named.flat_map(|provider| provider.value.entries());
        let source = arguments
            .filter(|argument| argument.key.as_str() == Some("source"))
            .last();
        source.and_then(|source| source.value.as_str()).unwrap_or(local_name)
    }

    fn required_providers(&self) -> impl Iterator<Item = &Entry> {
        let settings = self.get("terraform").into_iter().flat_map(|block| &block.body);
        let lists = settings.filter(|entry| entry.key.as_str() == Some("required_providers"));
        lists.flat_map(|list| list.value.entries())
    }
}

/// An override replaces each argument and each type of nested block, but merges into these two.
fn overlay(block: &mut Block, later: Block) {
    for entry in later.body {
        let name = entry.key.as_str();
        if !matches!(name, Some("lifecycle" | "required_providers")) {
            block.body.retain(|earlier| earlier.key.as_str() != name);
        }
        block.body.push(entry);
    }
}
