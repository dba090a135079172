//! Tokens: Pulumi's names for resource types and functions.

use std::collections::{BTreeMap, HashSet};

use super::{capitalized, with_first};

/// What every SDK has a file or folder for.
const SDK_FILES: [&str; 5] = ["config", "index", "provider", "types", "utilities"];

/// What a Pulumi function stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Invoked {
    DataSource,
    Ephemeral,
    Function,
}

/// The Terraform name behind each token of a package.
pub(crate) struct Tokens {
    /// What the provider's type names start with, such as `aws`.
    pub(crate) prefix: String,
    pub(crate) resources: BTreeMap<String, String>,
    pub(crate) functions: BTreeMap<String, (Invoked, String)>,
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
        let prefix = first_words.next().filter(|first| first_words.all(|word| word == *first)).unwrap_or(package);
        // Names that differ only in case would be one file on some systems.
        let token = |name: String, taken: &mut HashSet<String>, other: &HashSet<String>| {
            let mut names = std::iter::once(name.clone()).chain((2..).map(|count| format!("{name}V{count}")));
            let is_free = |name: &String| !other.contains(&name.to_lowercase()) && taken.insert(name.to_lowercase());
            let name = names.find(is_free).unwrap_or_default();
            format!("{package}:index/{}:{name}", with_first(&name, char::to_ascii_lowercase))
        };
        let (mut of_resources, mut of_functions, none) = (HashSet::new(), HashSet::new(), HashSet::new());
        // The name `Provider` is taken by the package's own provider resource.
        let qualified = format!("{prefix}_{package}_provider");
        let resource = |type_name: &&str| {
            let name = match short_name(type_name, prefix) {
                "provider" if resources.contains(&qualified.as_str()) => "ProviderResource".to_owned(),
                "provider" => pascal_case(short_name(&qualified, prefix)),
                short => spell_first_digit(&pascal_case(short)),
            };
            (token(name, &mut of_resources, &none), (*type_name).to_owned())
        };
        let resources = resources.iter().filter(|name| wanted(name)).map(resource).collect();
        of_resources.extend(SDK_FILES.map(String::from));
        let function = |&(kind, own): &(Invoked, &str)| {
            let short = || pascal_case(short_name(own, prefix));
            let (name, other) = match kind {
                // The Go bridge lets a data source have a resource's name.
                Invoked::DataSource => (format!("get{}", short()), &none),
                Invoked::Ephemeral => (format!("ephemeral{}", short()), &of_resources),
                Invoked::Function => {
                    (with_first(&spell_first_digit(&pascal_case(own)), char::to_ascii_lowercase), &of_resources)
                }
            };
            (token(name, &mut of_functions, other), (kind, own.to_owned()))
        };
        let functions = invoked.iter().filter(|(_, name)| wanted(name)).map(function).collect();
        Tokens { prefix: prefix.into(), resources, functions }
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
    let invoked = [(Invoked::DataSource, "x_3d"), (Invoked::Ephemeral, "x_key")];
    let functions = ["3d_of", "get_3d", "index", "x"].map(|name| (Invoked::Function, name));
    let tokens = Tokens::new("y", &resources, &[&invoked[..], &functions].concat(), |name| name != "x_hidden");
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
    assert_eq!(all, expected.map(|name| format!("y:index/{name}")).iter().collect::<Vec<_>>());
}
