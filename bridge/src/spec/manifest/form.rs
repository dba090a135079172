//! What can be wrong with a manifest whatever the provider's schema is. Its names become source code and file names.

use std::collections::{BTreeMap, HashSet};

use causeway_shim::Address;
use semver::Version;

use super::{Attribute, AutoName, Category, Enum, Manifest, Type, text::Flaw};
use crate::text::suggestion;

const LANGUAGES: [&str; 5] = ["csharp", "go", "java", "nodejs", "python"];

/// In the order in which Pulumi's documentation shows them.
pub(crate) const EXAMPLE_LANGUAGES: [&str; 7] = ["typescript", "python", "csharp", "go", "hcl", "java", "yaml"];

/// What every SDK has a file or folder for.
pub(crate) const SDK_FILES: [&str; 5] = ["config", "index", "provider", "types", "utilities"];

/// A piece of a template for IDs.
pub(crate) enum IdPart<'a> {
    Text(&'a str),
    Attribute(&'a str),
}

/// The pieces of a template, unless its braces do not pair up or it has none.
pub(crate) fn id_parts(template: &str) -> Option<Vec<IdPart<'_>>> {
    let mut pieces = template.split('{');
    let mut parts = vec![IdPart::Text(pieces.next().filter(|text| !text.contains('}'))?)];
    for piece in pieces {
        let (name, text) = piece.split_once('}').filter(|(_, text)| !text.contains('}'))?;
        parts.extend([IdPart::Attribute(name), IdPart::Text(text)]);
    }
    (parts.len() > 1).then_some(parts)
}

pub(crate) fn is_package_name(name: &str) -> bool {
    is_word(name, "-_") && !["pulumi", "input"].contains(&name)
}

/// Whether `text` is a letter, and then letters, digits and `others`.
fn is_word(text: &str, others: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
}

#[derive(Default)]
struct Flaws(Vec<Flaw>);

pub(crate) fn flaws_of_form(manifest: &Manifest) -> Vec<Flaw> {
    let mut flaws = Flaws::default();
    let is_named = manifest.name.as_deref().is_none_or(is_package_name);
    flaws.unless(
        is_named,
        &["name"],
        "this cannot be a package's name; use letters, digits, `-` and `_`",
    );
    flaws.version(&["version"], &manifest.version);
    flaws.provider(manifest);
    if let Some(unknown) = manifest
        .language
        .keys()
        .find(|name| !LANGUAGES.contains(&name.as_str()))
    {
        let reason = format!(
            "the languages are {}{}",
            LANGUAGES.join(", "),
            suggestion(unknown, LANGUAGES)
        );
        flaws.0.push(Flaw::new(&["language", unknown], reason));
    }
    let included: HashSet<_> = manifest.include.iter().collect();
    for name in &manifest.exclude {
        flaws.unless(
            !included.contains(name),
            &["exclude", name],
            "it is in `include` too; take it out of one",
        );
    }
    for (prefix, module) in &manifest.modules {
        flaws.module(&["modules", prefix], module);
    }
    flaws.auto_name(&[], &manifest.auto_name);
    for (name, declared) in &manifest.enums {
        flaws.of_enum(name, declared);
    }
    flaws.attributes(&["config"], &manifest.config, None);
    flaws.typing(&["config"], &manifest.config, manifest);
    for category in Category::ALL {
        for (name, ty) in manifest.types(category) {
            flaws.of_type(category, name, ty);
            flaws.typing(&[category.key(), name, "attributes"], &ty.attributes, manifest);
        }
    }
    flaws.0
}

impl Flaws {
    fn unless(&mut self, holds: bool, keys: &[&str], reason: &str) {
        self.0.extend((!holds).then(|| Flaw::new(keys, reason)));
    }

    fn version(&mut self, keys: &[&str], version: &Option<String>) {
        let is_exact = version.as_ref().is_none_or(|text| text.parse::<Version>().is_ok());
        self.unless(is_exact, keys, "write one exact version, such as 3.9.0");
    }

    fn provider(&mut self, Manifest { provider, .. }: &Manifest) {
        if let Some(Err(error)) = provider.source.as_deref().map(str::parse::<Address>) {
            self.0.push(Flaw::new(&["provider", "source"], error.to_string()));
        }
        self.version(&["provider", "version"], &provider.version);
        let is_whole = match (&provider.source, &provider.version) {
            (Some(_), Some(_)) => provider.binary.is_none(),
            (None, None) => provider.hashes.is_empty(),
            _ => false,
        };
        self.unless(
            is_whole,
            &["provider"],
            "give `source` and `version`, with any `hashes`, or else `binary` alone",
        );
        for hash in &provider.hashes {
            let reason = "this is no `h1:` or `zh:` hash; copy it whole from a .terraform.lock.hcl";
            let is_hash = matches!((hash.get(..3), hash.len()), (Some("h1:"), 47) | (Some("zh:"), 67));
            self.unless(is_hash, &["provider", "hashes", hash], reason);
        }
    }

    fn module(&mut self, keys: &[&str], module: &str) {
        self.unless(
            is_word(module, ""),
            keys,
            "a module's name is a letter, then letters and digits",
        );
        let is_free = module == "index" || !SDK_FILES.contains(&module.to_lowercase().as_str());
        self.unless(is_free, keys, "every SDK has a part of that name; choose another");
    }

    fn of_type(&mut self, category: Category, type_name: &str, ty: &Type) {
        let (at, is_resource) = (|key| [category.key(), type_name, key], category == Category::Resource);
        if let Some(name) = &ty.name {
            let (start, fits) = if category.is_pulumi_resource() {
                ("capital", true)
            } else {
                ("small", false)
            };
            let is_name = is_word(name, "") && name.starts_with(char::is_uppercase) == fits;
            self.unless(
                is_name,
                &at("name"),
                &format!("write a {start} letter, then letters and digits"),
            );
            self.unless(
                name != "Provider",
                &at("name"),
                "that is the name of the package's provider; choose another",
            );
        }
        ty.module.iter().for_each(|module| self.module(&at("module"), module));
        for (key, aliases) in [("aliases", &ty.aliases), ("sdk_aliases", &ty.sdk_aliases)] {
            for alias in aliases {
                let is_token = alias.split(':').count() == 3 && alias.split(':').all(|part| is_word(part, "-_/"));
                let keys = [category.key(), type_name, key, alias];
                self.unless(is_token, &keys, "write a whole token, such as random:index/pet:Pet");
            }
        }
        for language in ty.examples.iter().flat_map(|example| example.code.keys()) {
            self.unless(
                EXAMPLE_LANGUAGES.contains(&language.as_str()),
                &at("examples"),
                &format!("`{language}` is none of {}", EXAMPLE_LANGUAGES.join(", ")),
            );
        }
        let is_set = [ty.id.is_some(), ty.delete_first, ty.auto_name != AutoName::default()];
        for (key, is_set) in ["id", "delete_first", "auto_name"].into_iter().zip(is_set) {
            self.unless(
                is_resource || !is_set,
                &at(key),
                "this is for resources only; remove it",
            );
        }
        let is_template = ty.id.as_deref().is_none_or(|template| id_parts(template).is_some());
        self.unless(
            is_template,
            &at("id"),
            "write text with attributes in braces, such as \"{zone}/{name}\"",
        );
        self.auto_name(&[category.key(), type_name], &ty.auto_name);
        self.attributes(&at("attributes"), &ty.attributes, Some(category));
    }

    fn of_enum(&mut self, name: &str, declared: &Enum) {
        let at = |key| ["enums", name, key];
        self.class_name(&["enums", name], declared.name.as_deref().unwrap_or(name));
        declared
            .module
            .iter()
            .for_each(|module| self.module(&at("module"), module));
        self.unless(
            declared.kind().is_some(),
            &at("values"),
            "give some values, as in [{ value = \"a\" }], which are all strings or all numbers",
        );
        let (mut values, mut names) = (HashSet::new(), HashSet::new());
        for each in &declared.values {
            let value = &each.value;
            let own_name = each.name.clone().or(value.as_str().map(String::from));
            // Python's generator goes by the words alone.
            let words = own_name.map(|name| name.replace(['-', '.', ' '], "_").to_uppercase());
            if !values.insert(value) {
                self.0
                    .push(Flaw::new(&at("values"), format!("{value} is listed twice")));
            } else if words.is_some_and(|words| !names.insert(words)) {
                let reason =
                    format!("{value} would have the same name in an SDK as an earlier value; give it a `name`");
                self.0.push(Flaw::new(&at("values"), reason));
            }
            // Pulumi's generators write a string into code with no escapes.
            let is_plain = |text: &str| !text.contains(['"', '\\', '`']) && !text.contains(char::is_control);
            self.unless(
                each.value.as_str().is_none_or(is_plain),
                &at("values"),
                "a value cannot hold a quote, a backslash or a control character",
            );
            let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "_-. ".contains(c));
            self.unless(
                each.name.as_deref().is_none_or(is_name),
                &at("values"),
                "write a value's `name` in letters, digits, spaces, `_`, `-` and `.`",
            );
        }
    }

    fn class_name(&mut self, keys: &[&str], name: &str) {
        self.unless(is_word(name, "_"), keys, "write a letter, then letters, digits and `_`");
    }

    /// The keys that say how SDKs type an attribute.
    fn typing(&mut self, table: &[&str], attributes: &BTreeMap<String, Attribute>, manifest: &Manifest) {
        for (path, attribute) in attributes {
            let at = |key| [table, &[path, key]].concat();
            if let Some(name) = attribute
                .enum_name
                .as_ref()
                .filter(|it| !manifest.enums.contains_key(*it))
            {
                let near = suggestion(name, manifest.enums.keys().map(String::as_str));
                self.0
                    .push(Flaw::new(&at("enum"), format!("`enums` has no such entry{near}")));
            }
            self.unless(
                attribute.enum_name.is_some() || !attribute.enum_only,
                &at("enum_only"),
                "name the enum in `enum`",
            );
            self.unless(
                !attribute.exact || attribute.integer != Some(true),
                &at("integer"),
                "`exact` types it as a string; take out either",
            );
            let is_scalar = |it: &serde_json::Value| it.is_string() || it.is_number() || it.is_boolean();
            self.unless(
                attribute.default.as_ref().is_none_or(is_scalar),
                &at("default"),
                "give a string, a number or a bool",
            );
            for (key, name) in [
                ("type_name", &attribute.type_name),
                ("csharp_name", &attribute.csharp_name),
            ] {
                name.iter().for_each(|name| self.class_name(&at(key), name));
            }
        }
    }

    fn auto_name(&mut self, owner: &[&str], auto_name: &AutoName) {
        let fits = auto_name.digits.is_none_or(|digits| (1..=64).contains(&digits));
        self.unless(
            fits,
            &[owner, &["auto_name", "digits"]].concat(),
            "give a number from 1 to 64",
        );
    }

    /// `category` is none for the provider's settings.
    fn attributes(&mut self, table: &[&str], attributes: &BTreeMap<String, Attribute>, category: Option<Category>) {
        for (path, attribute) in attributes {
            let (at, is_top) = (|key| [table, &[path, key]].concat(), !path.contains('.'));
            if let Some(name) = attribute.name.as_deref() {
                self.unless(
                    is_word(name, "_"),
                    &at("name"),
                    "write a letter, then letters, digits and `_`",
                );
                let reserved: &[&str] = match category {
                    Some(Category::Resource) if is_top => &["pulumi", "id", "urn"],
                    Some(Category::Action) if is_top => &["pulumi", "id", "urn", "triggers"],
                    None if is_top => &["pulumi", "id", "urn", "version", "pluginDownloadURL"],
                    _ => &["pulumi"],
                };
                self.unless(
                    !reserved.contains(&name),
                    &at("name"),
                    "Pulumi keeps this name; choose another",
                );
            }
            let takes_asset = is_top && category == Some(Category::Resource);
            self.unless(
                takes_asset || !attribute.asset,
                &at("asset"),
                "this is for a resource's top-level inputs",
            );
            self.unless(
                takes_asset || !attribute.asset_content,
                &at("asset_content"),
                "this is for a resource's top-level inputs",
            );
            self.unless(
                !attribute.asset || !attribute.asset_content,
                &at("asset_content"),
                "`asset` gives the provider a path; take out either",
            );
            let takes_default = matches!(category, None | Some(Category::Resource | Category::DataSource));
            self.unless(
                takes_default || attribute.default.is_none(),
                &at("default"),
                "this is for settings, resources and data sources",
            );
            let takes_env = is_top && category.is_none();
            self.unless(
                takes_env || attribute.env.is_empty(),
                &at("env"),
                "this is for top-level settings in `config`",
            );
            // No value is quoted: one that is no name may be the secret itself.
            let are_names = attribute
                .env
                .iter()
                .all(|name| is_word(name.trim_start_matches('_'), "_"));
            self.unless(
                are_names,
                &at("env"),
                "list the names of environment variables, and not their values",
            );
        }
    }
}
