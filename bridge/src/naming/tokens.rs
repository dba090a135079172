//! Tokens: Pulumi's names for resource types and functions.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{capitalized, with_first};
use crate::manifest::{Category, Flaw, Manifest, SDK_FILES};

/// What a Pulumi function stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Invoked {
    DataSource,
    Ephemeral,
    Function,
}

impl From<Invoked> for Category {
    fn from(kind: Invoked) -> Category {
        match kind {
            Invoked::DataSource => Category::DataSource,
            Invoked::Ephemeral => Category::Ephemeral,
            Invoked::Function => Category::Function,
        }
    }
}

/// The Terraform name behind each token of a package.
pub(crate) struct Tokens {
    /// What the provider's type names start with, such as `aws`.
    pub(crate) prefix: String,
    pub(crate) resources: BTreeMap<String, String>,
    pub(crate) functions: BTreeMap<String, (Invoked, String)>,
    /// The token that each old one now stands for.
    aliases: HashMap<String, String>,
    /// The other way round.
    old_tokens: HashMap<String, Vec<String>>,
}

impl Tokens {
    /// Names those of the `resources` and `invoked` that are `wanted`. Where two names are alike, the first keeps it.
    pub(crate) fn new(
        package: &str,
        resources: &[&str],
        invoked: &[(Invoked, &str)],
        wanted: impl Fn(&str) -> bool,
    ) -> Self {
        let mut first_words = resources.iter().filter_map(|name| Some(name.split_once('_')?.0));
        let prefix = first_words
            .next()
            .filter(|first| first_words.all(|word| word == *first))
            .unwrap_or(package);
        // Names that differ only in case would be one file on some systems.
        let free = |name: String, taken: &mut HashSet<String>, other: &HashSet<String>| {
            let mut names = std::iter::once(name.clone()).chain((2..).map(|count| format!("{name}V{count}")));
            let is_free = |name: &String| !other.contains(&name.to_lowercase()) && taken.insert(name.to_lowercase());
            let name = names.find(is_free).unwrap_or_default();
            token(package, "index", &name)
        };
        let (mut of_resources, mut of_functions, none) = (HashSet::new(), HashSet::new(), HashSet::new());
        // The name `Provider` is taken by the package's own provider resource.
        let qualified = format!("{prefix}_{package}_provider");
        let resource = |type_name: &&str| {
            let name = match short_name(type_name, prefix) {
                "provider" if resources.contains(&qualified.as_str()) => "ProviderResource".to_owned(),
                "provider" => pascal_case(short_name(&qualified, prefix)),
                short => spell(Category::Resource, short),
            };
            (free(name, &mut of_resources, &none), (*type_name).to_owned())
        };
        let resources = resources.iter().filter(|name| wanted(name)).map(resource).collect();
        of_resources.extend(SDK_FILES.map(String::from));
        let function = |&(kind, own): &(Invoked, &str)| {
            let name = spell(
                kind.into(),
                if kind == Invoked::Function {
                    own
                } else {
                    short_name(own, prefix)
                },
            );
            // The Go bridge lets a data source have a resource's name.
            let other = if kind == Invoked::DataSource {
                &none
            } else {
                &of_resources
            };
            (free(name, &mut of_functions, other), (kind, own.to_owned()))
        };
        let functions = invoked.iter().filter(|(_, name)| wanted(name)).map(function).collect();
        Tokens {
            prefix: prefix.into(),
            resources,
            functions,
            aliases: HashMap::new(),
            old_tokens: HashMap::new(),
        }
    }

    /// Gives types the modules and names that a manifest says. Two with one token are a flaw: neither is numbered.
    pub(crate) fn follow(&mut self, package: &str, manifest: &Manifest) -> Vec<Flaw> {
        if manifest.is_blank() {
            return Vec::new();
        }
        let resources = std::mem::take(&mut self.resources)
            .into_iter()
            .map(|(token, name)| (token, None, name));
        let functions = std::mem::take(&mut self.functions)
            .into_iter()
            .map(|(token, (kind, name))| (token, Some(kind), name));
        let mut all: Vec<_> = (resources.chain(functions))
            .map(|(usual, kind, name)| {
                let category = kind.map_or(Category::Resource, Category::from);
                let chosen = chosen(package, manifest, category, &name, &usual);
                (
                    chosen.is_some(),
                    chosen.unwrap_or(usual.clone()),
                    usual,
                    kind,
                    category,
                    name,
                )
            })
            .collect();
        // The others come first, so that a clash is laid to what the manifest has touched.
        all.sort_by_key(|(is_chosen, ..)| *is_chosen);
        let own_files = SDK_FILES.map(|file| {
            (
                token(package, "index", file).to_lowercase(),
                "a part of every SDK".to_owned(),
            )
        });
        let (mut holders, mut flaws) = (HashMap::from(own_files), Vec::new());
        for (is_chosen, token, _, _, category, name) in &all {
            if let Some(holder) = holders
                .insert(token.to_lowercase(), format!("`{name}`"))
                .filter(|_| *is_chosen)
            {
                let reason = format!("{token} would stand for `{name}` and for {holder}; give it another `name`");
                flaws.push(match manifest.module_of(name) {
                    Some((prefix, _)) if !manifest.types(*category).contains_key(name) => {
                        Flaw::new(&["modules", prefix], reason)
                    }
                    _ => Flaw::new(&[category.key(), name], reason),
                });
            }
        }
        let current: HashSet<_> = all.iter().map(|(_, token, ..)| token.clone()).collect();
        let modules: HashSet<_> = current.iter().filter_map(|it| it.split([':', '/']).nth(1)).collect();
        for module in modules.into_iter().filter(|module| *module != "index") {
            if let Some(holder) = holders.get(&token(package, "index", module).to_lowercase()) {
                let reason =
                    format!("the module `{module}` and {holder} would be one file in an SDK; rename or move either");
                let by_prefix = manifest
                    .modules
                    .iter()
                    .find(|(_, of)| *of == module)
                    .map(|(prefix, _)| ["modules", prefix]);
                let by_type = Category::ALL.into_iter().find_map(|category| {
                    let (name, _) = manifest
                        .types(category)
                        .iter()
                        .find(|(_, it)| it.module.as_deref() == Some(module))?;
                    Some([category.key(), name])
                });
                flaws.push(Flaw::new(&by_prefix.or(by_type).unwrap_or_default(), reason));
            }
        }
        let mut implied = Vec::new();
        for (_, token, usual, kind, category, name) in all {
            implied.extend((!current.contains(&usual)).then(|| (usual, token.clone())));
            for alias in manifest
                .types(category)
                .get(&name)
                .into_iter()
                .flat_map(|entry| &entry.aliases)
            {
                implied.extend(
                    unabridged(alias)
                        .filter(|it| !current.contains(it))
                        .map(|it| (it, token.clone())),
                );
                if self.aliases.insert(alias.clone(), token.clone()).is_some() || current.contains(alias) {
                    flaws.push(Flaw::new(
                        &[category.key(), &name, "aliases", alias],
                        "this token is in use already",
                    ));
                }
            }
            match kind {
                None => _ = self.resources.insert(token, name),
                Some(kind) => _ = self.functions.insert(token, (kind, name)),
            }
        }
        // Without this, a rename would replace every object that was deployed before it.
        for (old, token) in implied {
            self.aliases.entry(old).or_insert(token);
        }
        for (old, token) in BTreeMap::from_iter(&self.aliases) {
            self.old_tokens.entry(token.clone()).or_default().push(old.clone());
        }
        flaws
    }

    /// The tokens that stand for `token` too.
    pub(crate) fn aliases_of(&self, token: &str) -> &[String] {
        self.old_tokens.get(token).map_or(&[], Vec::as_slice)
    }

    /// `token` itself, unless it is an old one.
    pub(crate) fn current<'a>(&'a self, token: &'a str) -> &'a str {
        self.aliases.get(token).map_or(token, String::as_str)
    }

    /// The Terraform type of the resource that has, or had, this token.
    pub(crate) fn resource(&self, token: &str) -> Option<&str> {
        self.resources.get(self.current(token)).map(String::as_str)
    }

    /// A type's name without the prefix, such as `s3_bucket`.
    pub(crate) fn short_name<'a>(&self, type_name: &'a str) -> &'a str {
        short_name(type_name, &self.prefix)
    }
}

fn token(package: &str, module: &str, name: &str) -> String {
    format!(
        "{package}:{module}/{}:{name}",
        with_first(name, char::to_ascii_lowercase)
    )
}

/// The token of a type that the manifest renames or puts in a module.
fn chosen(package: &str, manifest: &Manifest, category: Category, type_name: &str, usual: &str) -> Option<String> {
    let (entry, by_prefix) = (manifest.types(category).get(type_name), manifest.module_of(type_name));
    let (name, module) = entry.map_or((None, None), |entry| (entry.name.clone(), entry.module.as_deref()));
    let module = module
        .or(by_prefix.map(|(_, module)| module))
        .or(name.as_ref().and(Some("index")))?;
    let name = name.or(by_prefix.map(|(prefix, _)| match type_name == prefix {
        true => spell(category, type_name.rsplit('_').next().unwrap_or(type_name)),
        false => spell(category, short_name(type_name, prefix)),
    }));
    Some(token(package, module, name.as_deref().or(usual.rsplit(':').next())?))
}

/// The last part of a token, from a type's name without its prefix.
fn spell(category: Category, short: &str) -> String {
    let name = pascal_case(short);
    match category {
        Category::Resource => spell_first_digit(&name),
        Category::DataSource => format!("get{name}"),
        Category::Ephemeral => format!("ephemeral{name}"),
        Category::Function => with_first(&spell_first_digit(&name), char::to_ascii_lowercase),
    }
}

/// The token that Pulumi shows as `shown`: it leaves out the part of a module after the slash.
fn unabridged(shown: &str) -> Option<String> {
    match shown.split(':').collect::<Vec<_>>()[..] {
        [package, module, name] if !module.contains('/') => Some(token(package, module, name)),
        _ => None,
    }
}

fn short_name<'a>(type_name: &'a str, prefix: &str) -> &'a str {
    let short = type_name.strip_prefix(prefix).map(|rest| rest.trim_start_matches('_'));
    short.filter(|short| !short.is_empty()).unwrap_or(type_name)
}

fn pascal_case(name: &str) -> String {
    name.split(['_', '-']).map(capitalized).collect()
}

fn spell_first_digit(name: &str) -> String {
    const WORDS: [&str; 10] = [
        "Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine",
    ];
    match name.chars().next().and_then(|first| first.to_digit(10)) {
        Some(digit) => format!("{}{}", WORDS[digit as usize], capitalized(&name[1..])),
        None => name.to_owned(),
    }
}

#[test]
fn awkward_types_get_tokens_of_their_own() {
    let resources = ["x", "x_3d", "x_foo_bar", "x_foobar", "x_hidden", "x_provider"];
    let invoked = [(Invoked::DataSource, "x_3d"), (Invoked::Ephemeral, "x_key")];
    let functions = ["3d_of", "get_3d", "index", "x"].map(|name| (Invoked::Function, name));
    let tokens = Tokens::new("y", &resources, &[&invoked[..], &functions].concat(), |name| {
        name != "x_hidden"
    });
    let all: Vec<_> = tokens.resources.keys().chain(tokens.functions.keys()).collect();
    let expected = [
        "fooBar:FooBar",
        "foobarV2:FoobarV2",
        "threeD:ThreeD",
        "x:X",
        "yProvider:YProvider",
        "ephemeralKey:ephemeralKey",
        "get3d:get3d",
        "get3dV2:get3dV2",
        "indexV2:indexV2",
        "threeDOf:threeDOf",
        "xV2:xV2",
    ];
    assert_eq!(
        all,
        expected
            .map(|name| format!("y:index/{name}"))
            .iter()
            .collect::<Vec<_>>()
    );
}

#[test]
fn an_alias_may_be_written_as_pulumi_shows_it() {
    let manifest: Manifest = "[resources.x_pet]\nname = 'Beast'\naliases = ['x:zoo:Animal']"
        .parse()
        .unwrap();
    let mut tokens = Tokens::new("x", &["x_pet"], &[], |_| true);
    assert!(tokens.follow("x", &manifest).is_empty());
    assert_eq!(
        tokens.aliases_of("x:index/beast:Beast"),
        ["x:index/pet:Pet", "x:zoo/animal:Animal", "x:zoo:Animal"]
    );
}
