//! A library's source files, and the definition that each path in them leads to.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
};

use super::file::{File, Mention, Role, Segments};

pub struct Source {
    /// By name, such as `plan/mod.rs`.
    pub files: BTreeMap<String, File>,
    /// The file of each module.
    modules: HashMap<Segments, String>,
    /// The file of each item. An item may have the same path as a module.
    items: HashMap<Segments, String>,
    /// By the path that a `use` gives it, each imported path as written. Those of globs end in `*`.
    imports: HashMap<Segments, Vec<Segments>>,
}

/// What a path leads to.
pub enum Target {
    Module(Segments),
    /// An item, by the name of the file that defines it.
    Item(String),
    /// Anything that the library does not define, by its path with every import written out.
    External(Segments),
}

/// Which to take where a module and an item have one name, as `decode::decode` does once it is re-exported.
#[derive(Clone, Copy, PartialEq)]
enum Prefer {
    Module,
    Item,
}

impl Source {
    /// Reads a `src` folder.
    pub fn read(folder: &Path) -> Source {
        let mut files = Vec::new();
        for entry in walkdir::WalkDir::new(folder) {
            let path = entry.unwrap().into_path();
            let name = path.strip_prefix(folder).unwrap().to_str().unwrap().replace('\\', "/");
            if name.ends_with(".rs") {
                files.push((name, fs_err::read_to_string(path).unwrap()));
            }
        }
        Source::parse(&files)
    }

    /// Parses files that are given by name and text.
    pub fn parse(texts: &[(impl AsRef<str>, impl AsRef<str>)]) -> Source {
        let mut files = BTreeMap::new();
        for (name, text) in texts {
            let name = name.as_ref();
            let file = File::parse(module_of(name), text.as_ref()).unwrap_or_else(|error| panic!("{name}: {error}"));
            files.insert(name.to_owned(), file);
        }
        assert!(files.contains_key("lib.rs"), "there is no lib.rs");
        let tests: Vec<_> = files.values().flat_map(|file| file.test_modules.clone()).collect();
        files.retain(|name, _| !tests.iter().any(|test| module_of(name).starts_with(test)));

        let mut modules = HashMap::new();
        let mut items = HashMap::new();
        let mut imports: HashMap<_, Vec<_>> = HashMap::new();
        for (name, file) in &files {
            modules.extend(file.modules.iter().map(|path| (path.clone(), name.clone())));
            items.extend(file.items.iter().map(|path| (path.clone(), name.clone())));
            for mention in &file.mentions {
                if let Role::Import { name, .. } = &mention.role {
                    let bound = join(&mention.module, name);
                    imports.entry(bound).or_default().push(mention.path.clone());
                }
            }
        }
        Source {
            files,
            modules,
            items,
            imports,
        }
    }

    /// Each path in the library, with the name of its file.
    pub fn mentions(&self) -> impl Iterator<Item = (&str, &Mention)> {
        self.files
            .iter()
            .flat_map(|(name, file)| file.mentions.iter().map(move |mention| (name.as_str(), mention)))
    }

    pub fn target(&self, mention: &Mention) -> Target {
        let is_glob = matches!(&mention.role, Role::Import { name, .. } if name == "*");
        let prefer = if is_glob { Prefer::Module } else { Prefer::Item };
        self.resolve(&mention.module, &mention.path, prefer, &mut Vec::new())
    }

    /// Follows `path` from `module`. `open` holds the imports that are being followed, so that a loop of them ends.
    fn resolve(&self, module: &[String], path: &[String], prefer: Prefer, open: &mut Vec<Segments>) -> Target {
        let mut module = module.to_vec();
        for (at, name) in path.iter().enumerate() {
            let rest = &path[at + 1..];
            let found = match name.as_str() {
                "crate" => Some(Target::Module(Vec::new())),
                "super" => Some(Target::Module(module[..module.len().saturating_sub(1)].to_vec())),
                "self" => Some(Target::Module(module.clone())),
                _ if rest.is_empty() => self.look_up(&module, name, prefer, open),
                _ => self.look_up(&module, name, Prefer::Module, open),
            };
            match found {
                Some(Target::Module(next)) => module = next,
                Some(Target::External(start)) => return Target::External([&start, rest].concat()),
                // Whatever follows is a variant or a method of the item.
                Some(item) => return item,
                None if at == 0 => return Target::External(path.to_vec()),
                // The module has no such item in its text, so one of its macros must define it.
                None => return Target::Item(self.modules[&module].clone()),
            }
        }
        Target::Module(module)
    }

    /// What `name` means in `module`.
    fn look_up(&self, module: &[String], name: &str, prefer: Prefer, open: &mut Vec<Segments>) -> Option<Target> {
        let path = join(module, name);
        let child = self.modules.contains_key(&path).then(|| Target::Module(path.clone()));
        if prefer == Prefer::Module && child.is_some() {
            return child;
        }
        // A function is never the start of a longer path: `fn fs` does not hide the module in `fs::read`.
        let item = self.items.get(&path).map(|file| Target::Item(file.clone()));
        if item.is_some() && (prefer == Prefer::Item || name.starts_with(char::is_uppercase)) {
            return item;
        }
        if open.contains(&path) {
            return child;
        }
        open.push(path.clone());
        let found = match self.imports.get(&path) {
            Some(imported) => Some(self.resolve(module, &imported[0], prefer, open)),
            None => child.or_else(|| self.look_up_in_globs(module, name, prefer, open)),
        };
        open.pop();
        found
    }

    fn look_up_in_globs(
        &self,
        module: &[String],
        name: &str,
        prefer: Prefer,
        open: &mut Vec<Segments>,
    ) -> Option<Target> {
        let globs = self.imports.get(&join(module, "*"))?;
        globs
            .iter()
            .find_map(|glob| match self.resolve(module, glob, Prefer::Module, open) {
                Target::Module(other) => self.look_up(&other, name, prefer, open),
                Target::External(_) | Target::Item(_) => None,
            })
    }
}

/// The module that a file holds, going by the file's name.
pub fn module_of(file: &str) -> Segments {
    let mut module: Segments = file.trim_end_matches(".rs").split('/').map(str::to_owned).collect();
    if is_folder_root(file) {
        module.pop();
    }
    module
}

/// Whether a file is the `lib.rs` or a `mod.rs`.
pub fn is_folder_root(file: &str) -> bool {
    file == "lib.rs" || file.ends_with("/mod.rs")
}

fn join(module: &[String], name: &str) -> Segments {
    [module, &[name.to_owned()]].concat()
}
