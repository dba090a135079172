//! Which Terraform type or attribute each of a static provider's names stands for. A schema does not say, so this goes
//! by the metadata, the Go source and the Go bridge's rules for names. What none of them pairs stays unpaired.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::repository::Repository;
use crate::{
    go_bridge::{camel_case, plural},
    published::Owner,
    pulumi::Token,
    shape::{Field, Shape},
    spec::Category,
};

/// The tokens of one Terraform type.
pub(super) struct Paired<'a> {
    pub(super) token: &'a str,
    /// Deprecated copies of it under earlier names.
    pub(super) twins: Vec<&'a str>,
}

/// By Terraform name. `types` has the provider's, each with its shape under no manifest.
pub(super) fn pair_types<'a>(
    repository: &'a Repository,
    category: Category,
    types: &'a BTreeMap<String, Shape>,
) -> BTreeMap<&'a str, Paired<'a>> {
    let owners = repository.owners(category);
    let in_use = owners.iter().filter(|(_, owner)| successor(owner).is_none());
    let aliased = in_use.flat_map(|(token, owner)| owner.aliases().filter(move |alias| alias != token));
    let aliased: BTreeSet<_> = aliased.collect();
    let is_twin = |token: &str, owner: &Owner| aliased.contains(token) || successor(owner).is_some();
    let mut open: BTreeSet<_> = owners.keys().map(String::as_str).collect();
    open.retain(|token| !is_twin(token, &owners[*token]));

    let mut by_name: HashMap<String, Vec<&str>> = HashMap::new();
    for (token, parts) in open.iter().filter_map(|token| Some((*token, Token::parse(token)?))) {
        let in_module = letters(&format!("{}{}", parts.module, name_of(parts, category)));
        let keys = [
            token.to_owned(),
            parts.name.to_owned(),
            letters(name_of(parts, category)),
            in_module,
        ];
        for key in BTreeSet::from(keys) {
            by_name.entry(key).or_default().push(token);
        }
    }
    // From the surest to the least sure.
    let clues = |name: &'a str| -> [Vec<String>; 3] {
        let short = name.split_once('_').map_or(name, |(_, short)| short);
        [
            repository.metadata.tokens_of(category, name),
            repository.source.literals_of(name).map(String::from).collect(),
            vec![letters(short), letters(name)],
        ]
    };
    let mut paired = BTreeMap::new();
    for sureness in 0..3 {
        for (name, shape) in types {
            if paired.contains_key(name.as_str()) {
                continue;
            }
            let named = clues(name)[sureness]
                .iter()
                .filter_map(|clue| by_name.get(clue))
                .flatten()
                .copied()
                .collect::<BTreeSet<_>>();
            let candidates = named.into_iter().filter(|token| open.contains(token));
            let mut rated: Vec<_> = candidates
                .map(|token| (fit(repository, name, token, &owners[token], shape), token))
                .collect();
            rated.sort();
            let token = match rated[..] {
                [.., (second, _), (best, _)] if second == best => continue,
                [.., (best, token)] if best >= 50 => token,
                _ => continue,
            };
            open.remove(token);
            let twins = Vec::new();
            paired.insert(name.as_str(), Paired { token, twins });
        }
    }

    for (twin, old) in owners.iter().filter(|(token, owner)| is_twin(token, owner)) {
        let is_heir = |token: &str| {
            let is_named = successor(old).is_some_and(|name| is_called(token, name));
            is_named || owners[token].aliases().any(|alias| alias == twin)
        };
        if let Some(heir) = paired.values_mut().find(|it| is_heir(it.token)) {
            heir.twins.push(twin);
        }
    }
    paired
}

/// The name that the Go bridge's message for a renamed type gives.
fn successor(owner: &Owner) -> Option<&str> {
    let (_, name) = owner
        .deprecation_message
        .as_ref()?
        .split_once(" has been deprecated in favor of ")?;
    Some(name.trim_end_matches('.'))
}

/// That message spells a token in several ways, each with its package, any module but `index`, and its name.
fn is_called(token: &str, called: &str) -> bool {
    let spellings = [Some(token.to_owned()), Token::parse(token).map(Token::shortened)];
    spellings.iter().flatten().any(|it| letters(it) == letters(called))
}

fn name_of(token: Token<'_>, category: Category) -> &str {
    let short = token
        .name
        .strip_prefix("get")
        .filter(|_| category == Category::DataSource);
    short.unwrap_or(token.name)
}

fn letters(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "")
        .to_lowercase()
}

/// How many in a hundred of the `owner`'s properties have an attribute in `shape`.
fn fit(repository: &Repository, type_name: &str, token: &str, owner: &Owner, shape: &Shape) -> usize {
    let all = owner
        .inputs()
        .properties
        .keys()
        .chain(owner.outputs().properties.keys());
    let properties: BTreeSet<_> = all.map(String::as_str).filter(|name| *name != "id").collect();
    let count = properties.len();
    let paired = pair_properties(repository, type_name, token, properties, shape).len();
    (100 * paired).checked_div(count).unwrap_or(100)
}

/// By Terraform name, the one of the `properties` that each field of `object` is. `token` is that of their owner.
pub(super) fn pair_properties<'a, 'b>(
    repository: &Repository,
    type_name: &str,
    token: &str,
    mut properties: BTreeSet<&'a str>,
    object: &'b Shape,
) -> BTreeMap<&'b str, &'a str> {
    let is_chosen =
        |field: &Field, property: &str| repository.source.chosen_name(type_name, &field.name) == Some(property);
    let is_usual = |field: &Field, property: &str| field.property == property;
    let is_in_metadata =
        |field: &Field, property: &str| repository.metadata.attribute_of(token, property) == Some(&field.name);
    let is_unflattened = |field: &Field, property: &str| {
        camel_case(&field.name) == property || camel_case(&plural(&field.name)) == property
    };
    let is_in_source = |field: &Field, property: &str| repository.source.relates(&field.name, property);
    let is_in_other_case = |field: &Field, property: &str| letters(&field.property) == letters(property);
    let tests: [Test; 6] = [
        &is_chosen,
        &is_in_metadata,
        &is_usual,
        &is_unflattened,
        &is_in_source,
        &is_in_other_case,
    ];

    let mut paired = BTreeMap::new();
    for test in tests {
        for field in object.fields() {
            if !paired.contains_key(field.name.as_str())
                && let Some(property) = properties.iter().copied().find(|property| test(field, property))
            {
                properties.remove(property);
                paired.insert(field.name.as_str(), property);
            }
        }
    }
    paired
}

/// Whether a field is the property of this name.
type Test<'a> = &'a dyn Fn(&Field, &str) -> bool;
