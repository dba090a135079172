//! Tokens: Pulumi's names for resource types and functions.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::{
    go_bridge::{pascal_case, short_name, spell_first_digit, type_prefix, with_first},
    pulumi::Token,
    spec::{Category, Flaw, Manifest, PackageSpec, SDK_FILES},
};

/// One of a provider's types.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TypeName {
    pub(crate) category: Category,
    pub(crate) name: String,
}

/// The Terraform name behind each token of a package.
pub(crate) struct Tokens {
    /// What the provider's type names start with, such as `aws`.
    pub(crate) prefix: String,
    pub(crate) resources: BTreeMap<String, String>,
    /// Data sources, ephemeral resources and the provider's functions.
    pub(crate) functions: BTreeMap<String, TypeName>,
    /// Those that Pulumi takes for resources, and that run an action.
    pub(crate) actions: BTreeMap<String, String>,
    /// The token that each old one now stands for.
    aliases: HashMap<String, String>,
    /// The other way round.
    old_tokens: HashMap<String, Vec<String>>,
    /// Where the manifest gives two things one name. Neither is numbered, since that would hide the mistake.
    pub(crate) clashes: Vec<Flaw>,
}

/// A type with its token.
struct Entry {
    ty: TypeName,
    token: String,
    /// The token that it would have with no manifest.
    usual: String,
    is_chosen: bool,
}

impl Tokens {
    /// Names those of a provider's types that `spec` includes. Where two names are alike, the first keeps it.
    pub(crate) fn new(spec: &PackageSpec, resources: &[&str], others: &[(Category, &str)]) -> Tokens {
        Tokens::of_some(spec, resources, others, |name| spec.includes(name))
    }

    /// The tokens that the resources would have with no type left out.
    pub(crate) fn of_all_resources(spec: &PackageSpec, resources: &[&str]) -> Tokens {
        Tokens::of_some(spec, resources, &[], |_| true)
    }

    fn of_some(
        spec: &PackageSpec,
        resources: &[&str],
        others: &[(Category, &str)],
        is_wanted: impl Fn(&str) -> bool,
    ) -> Tokens {
        let (package, manifest) = (spec.name(), &spec.manifest);
        let prefix = type_prefix(package, resources);
        let mut entries = usual_entries(package, prefix, resources, others, is_wanted);
        let mut tokens = Tokens {
            prefix: prefix.to_owned(),
            resources: BTreeMap::new(),
            functions: BTreeMap::new(),
            actions: BTreeMap::new(),
            aliases: HashMap::new(),
            old_tokens: HashMap::new(),
            clashes: Vec::new(),
        };
        if !manifest.is_blank() {
            for entry in &mut entries {
                if let Some(chosen) = chosen_token(package, manifest, entry) {
                    entry.is_chosen = chosen != entry.usual;
                    entry.token = chosen;
                }
            }
            // The chosen ones come last, so that a clash is laid to what the manifest has touched.
            entries.sort_by_cached_key(|it| (it.is_chosen, it.ty.category != Category::Resource, it.usual.clone()));
            tokens.clashes = clashes(package, manifest, &entries);
            tokens.add_aliases(manifest, &entries);
        }
        tokens.clashes.extend(enum_clashes(package, manifest, &entries));
        for Entry { ty, token, .. } in entries {
            match ty.category {
                Category::Resource => _ = tokens.resources.insert(token, ty.name),
                Category::Action => _ = tokens.actions.insert(token, ty.name),
                _ => _ = tokens.functions.insert(token, ty),
            }
        }
        tokens
    }

    fn add_aliases(&mut self, manifest: &Manifest, entries: &[Entry]) {
        let in_use: HashSet<_> = entries.iter().map(|entry| &entry.token).collect();
        let mut implied = Vec::new();
        for Entry { ty, token, usual, .. } in entries {
            // Without this, a rename would replace every object that was deployed before it.
            if manifest.implied_aliases != Some(false) {
                implied.push((usual.clone(), token));
            }
            for alias in manifest
                .types(ty.category)
                .get(&ty.name)
                .into_iter()
                .flat_map(|rules| rules.aliases.iter().chain(&rules.sdk_aliases))
            {
                implied.extend(unabridged(alias).map(|full| (full, token)));
                if self.aliases.insert(alias.clone(), token.clone()).is_some() || in_use.contains(alias) {
                    let keys = [ty.category.key(), &ty.name, "aliases", alias];
                    self.clashes.push(Flaw::new(&keys, "this token is in use already"));
                }
            }
        }
        for (old, token) in implied.into_iter().filter(|(old, _)| !in_use.contains(old)) {
            self.aliases.entry(old).or_insert(token.clone());
        }
        for (old, token) in BTreeMap::from_iter(&self.aliases) {
            self.old_tokens.entry(token.clone()).or_default().push(old.clone());
        }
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

    /// By Terraform type, the token of each resource.
    pub(crate) fn by_resource_type(&self) -> HashMap<&str, &str> {
        self.resources
            .iter()
            .map(|(token, name)| (name.as_str(), token.as_str()))
            .collect()
    }
}

fn usual_entries(
    package: &str,
    prefix: &str,
    resources: &[&str],
    others: &[(Category, &str)],
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<Entry> {
    let entry = |category, type_name: &str, name: String| {
        let token = token_in(package, "index", &name);
        Entry {
            ty: TypeName {
                category,
                name: type_name.to_owned(),
            },
            usual: token.clone(),
            token,
            is_chosen: false,
        }
    };
    let mut entries = Vec::new();
    let none = HashSet::new();

    let mut of_resources = HashSet::new();
    // The name `Provider` is taken by the package's own provider resource.
    let qualified = format!("{prefix}_{package}_provider");
    for type_name in resources.iter().filter(|name| is_wanted(name)) {
        let name = match short_name(type_name, prefix) {
            "provider" if resources.contains(&qualified.as_str()) => "ProviderResource".to_owned(),
            "provider" => pascal_case(short_name(&qualified, prefix)),
            short => spell(Category::Resource, short),
        };
        entries.push(entry(
            Category::Resource,
            type_name,
            take_name(&name, &mut of_resources, &none),
        ));
    }
    of_resources.extend(SDK_FILES.map(String::from));

    let mut of_others = HashSet::new();
    for &(category, type_name) in others.iter().filter(|(_, name)| is_wanted(name)) {
        let short = if category == Category::Function {
            type_name
        } else {
            short_name(type_name, prefix)
        };
        // The Go bridge lets a data source have a resource's name.
        let reserved = if category == Category::DataSource {
            &none
        } else {
            &of_resources
        };
        entries.push(entry(
            category,
            type_name,
            take_name(&spell(category, short), &mut of_others, reserved),
        ));
    }
    entries
}

/// `name`, with a number if it is taken. Names that differ only in case would be one file on some systems.
fn take_name(name: &str, taken: &mut HashSet<String>, reserved: &HashSet<String>) -> String {
    let mut candidates = std::iter::once(name.to_owned()).chain((2..).map(|count| format!("{name}V{count}")));
    let is_free = |name: &String| !reserved.contains(&name.to_lowercase()) && taken.insert(name.to_lowercase());
    candidates.find(is_free).unwrap_or_default()
}

/// The tokens and modules that would be one file in an SDK.
fn clashes(package: &str, manifest: &Manifest, entries: &[Entry]) -> Vec<Flaw> {
    let file_of = |name: &str| token_in(package, "index", name).to_lowercase();
    let mut holders = HashMap::from(SDK_FILES.map(|file| (file_of(file), "a part of every SDK".to_owned())));
    let mut flaws = Vec::new();
    for Entry {
        ty: TypeName { category, name },
        token,
        is_chosen,
        ..
    } in entries
    {
        let holder = holders.insert(token.to_lowercase(), format!("`{name}`"));
        let Some(holder) = holder.filter(|_| *is_chosen) else {
            continue;
        };
        let keys = match manifest.module_of(name) {
            Some((prefix, _)) if !manifest.types(*category).contains_key(name) => ["modules", prefix],
            _ => [category.key(), name],
        };
        flaws.push(Flaw::new(
            &keys,
            format!("{token} would stand for `{name}` and for {holder}; give it another `name`"),
        ));
    }

    let modules: HashSet<_> = entries
        .iter()
        .filter_map(|entry| Some(Token::parse(&entry.token)?.module))
        .collect();
    for module in modules.into_iter().filter(|module| *module != "index") {
        let Some(holder) = holders.get(&file_of(module)) else {
            continue;
        };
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
        let reason = format!("the module `{module}` and {holder} would be one file in an SDK; rename or move either");
        flaws.push(Flaw::new(&by_prefix.or(by_type).unwrap_or_default(), reason));
    }
    flaws
}

/// The enums whose class would hide another in an SDK.
fn enum_clashes(package: &str, manifest: &Manifest, entries: &[Entry]) -> Vec<Flaw> {
    if manifest.enums.is_empty() {
        return Vec::new();
    }
    let mut holders: HashMap<_, _> = entries.iter().map(|it| (it.token.clone(), &it.ty.name)).collect();
    let mut flaws = Vec::new();
    for (key, declared) in &manifest.enums {
        let module = declared.module.as_deref().unwrap_or("index");
        let token = token_in(package, module, declared.name.as_ref().unwrap_or(key));
        if let Some(holder) = holders.insert(token, key) {
            let reason = format!("`{holder}` has that name too; give the enum another `name`");
            flaws.push(Flaw::new(&["enums", key], reason));
        }
    }
    flaws
}

fn token_in(package: &str, module: &str, name: &str) -> String {
    Token { package, module, name }.to_string()
}

/// The token of a type that the manifest renames or puts in a module.
fn chosen_token(package: &str, manifest: &Manifest, entry: &Entry) -> Option<String> {
    let TypeName {
        category,
        name: type_name,
    } = &entry.ty;
    let rules = manifest.types(*category).get(type_name);
    let by_prefix = manifest.module_of(type_name);
    let own_name = rules.and_then(|rules| rules.name.clone());
    let own_module = rules.and_then(|rules| rules.module.as_deref());
    let module = own_module
        .or(by_prefix.map(|(_, module)| module))
        .or(own_name.as_ref().and(Some("index")))?;

    let without_prefix = by_prefix.map(|(prefix, _)| {
        let last_word = type_name.rsplit('_').next().unwrap_or(type_name);
        spell(
            *category,
            if type_name == prefix {
                last_word
            } else {
                short_name(type_name, prefix)
            },
        )
    });
    let name = own_name.or(without_prefix);
    Some(token_in(
        package,
        module,
        name.as_deref().or(entry.usual.rsplit(':').next())?,
    ))
}

/// The last part of a token, from a type's name without its prefix.
fn spell(category: Category, short: &str) -> String {
    let name = pascal_case(short);
    match category {
        Category::Resource => spell_first_digit(&name),
        Category::DataSource => format!("get{name}"),
        Category::Ephemeral => format!("ephemeral{name}"),
        Category::Action => format!("Action{name}"),
        Category::Function => with_first(&spell_first_digit(&name), char::to_ascii_lowercase),
    }
}

/// The token that Pulumi shows as `shown`: it leaves out the part of a module after the slash.
fn unabridged(shown: &str) -> Option<String> {
    Token::parse(shown)
        .filter(|_| !shown.contains('/'))
        .map(|token| token.to_string())
}
