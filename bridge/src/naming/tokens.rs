//! Tokens: Pulumi's names for resource types and functions.

use std::collections::{BTreeMap, HashSet};

use super::{capitalized, with_first};

/// The Terraform type behind each token of a package.
pub(crate) struct Tokens {
    /// What the provider's type names start with, such as `aws`.
    pub(crate) prefix: String,
    pub(crate) resources: BTreeMap<String, String>,
    pub(crate) functions: BTreeMap<String, String>,
}

impl Tokens {
    /// Names those of the sorted `resources` and `data_sources` that are `wanted`.
    pub(crate) fn new(package: &str, resources: &[&str], data_sources: &[&str], wanted: impl Fn(&str) -> bool) -> Self {
        let mut first_words = resources.iter().filter_map(|name| Some(name.split_once('_')?.0));
        let prefix = first_words.next().filter(|first| first_words.all(|word| word == *first)).unwrap_or(package);
        // The name `Provider` is taken by the package's own provider resource.
        let qualified = format!("{prefix}_{package}_provider");
        let resource = |name: &str| match short_name(name, prefix) {
            "provider" if resources.contains(&qualified.as_str()) => "ProviderResource".to_owned(),
            "provider" => pascal_case(short_name(&qualified, prefix)),
            short => spell_first_digit(&pascal_case(short)),
        };
        let function = |name: &str| format!("get{}", pascal_case(short_name(name, prefix)));
        let assign = |types: &[&str], name_of: &dyn Fn(&str) -> String| {
            let mut taken = HashSet::new();
            let token = |type_name: &&str| {
                let name = name_of(type_name);
                let mut names = std::iter::once(name.clone()).chain((2..).map(|count| format!("{name}V{count}")));
                // Names that differ only in case would be one file on some systems.
                let name = names.find(|name| taken.insert(name.to_lowercase()))?;
                let module = with_first(&name, char::to_ascii_lowercase);
                Some((format!("{package}:index/{module}:{name}"), (*type_name).to_owned()))
            };
            types.iter().filter(|name| wanted(name)).filter_map(token).collect()
        };
        Tokens {
            prefix: prefix.into(),
            resources: assign(resources, &resource),
            functions: assign(data_sources, &function),
        }
    }

    /// A type's name without the prefix, such as `s3_bucket`.
    pub(crate) fn short_name<'a>(&self, type_name: &'a str) -> &'a str {
        short_name(type_name, &self.prefix)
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
    const WORDS: [&str; 10] = ["Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"];
    match name.chars().next().and_then(|first| first.to_digit(10)) {
        Some(digit) => format!("{}{}", WORDS[digit as usize], capitalized(&name[1..])),
        None => name.to_owned(),
    }
}

#[test]
fn awkward_types_get_tokens_of_their_own() {
    let resources = ["x", "x_3d", "x_foo_bar", "x_foobar", "x_hidden", "x_provider"];
    let tokens = Tokens::new("y", &resources, &["x_3d"], |name| name != "x_hidden");
    let all: Vec<_> = tokens.resources.keys().chain(tokens.functions.keys()).collect();
    let expected = ["fooBar:FooBar", "foobarV2:FoobarV2", "threeD:ThreeD", "x:X", "yProvider:YProvider", "get3d:get3d"];
    assert_eq!(all, expected.map(|name| format!("y:index/{name}")).iter().collect::<Vec<_>>());
}
