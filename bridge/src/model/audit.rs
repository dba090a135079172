//! Whether a manifest's entries match the provider's schema. One that matches nothing would do nothing, in silence.

use std::collections::{BTreeMap, HashSet};

use crate::{
    error::Result,
    shape::{Field, Shape},
    spec::{Attribute, Category, Flaw, IdPart, MAX_FLAWS, Manifest, id_parts},
    text::suggestion,
};

/// The entries that name no type. `types` gives the provider's own, sorted. No schema is needed.
///
/// `flagged` are the types that `--include` and `--exclude` have added to the manifest, which are checked apart.
pub(crate) fn type_names<'a>(
    manifest: &Manifest,
    flagged: &[String],
    types: impl Fn(Category) -> Vec<&'a str>,
) -> Vec<Flaw> {
    let all: Vec<_> = Category::ALL.into_iter().flat_map(&types).collect();
    let mut flaws = Vec::new();
    for (key, names) in [("include", &manifest.include), ("exclude", &manifest.exclude)] {
        let unknown = names
            .iter()
            .filter(|name| !flagged.contains(name) && !all.contains(&name.as_str()));
        flaws.extend(unknown.take(MAX_FLAWS).map(|name| no_such_type(key, name, &all)));
    }
    for category in Category::ALL {
        let known = types(category);
        let unknown = manifest
            .types(category)
            .keys()
            .filter(|name| known.binary_search(&name.as_str()).is_err());
        flaws.extend(unknown.take(MAX_FLAWS).map(|name| {
            match Category::ALL
                .into_iter()
                .find(|other| types(*other).contains(&name.as_str()))
            {
                Some(other) => Flaw::new(&[category.key(), name], format!("it belongs under `{}`", other.key())),
                None => no_such_type(category.key(), name, &known),
            }
        }));
    }
    let used: HashSet<_> = all
        .iter()
        .filter_map(|name| Some(manifest.module_of(name)?.0))
        .collect();
    for prefix in manifest
        .modules
        .keys()
        .filter(|prefix| !used.contains(prefix.as_str()))
        .take(MAX_FLAWS)
    {
        let words = prefix.trim_end_matches('_').split('_').count();
        let starts = all
            .iter()
            .map(|name| name.match_indices('_').nth(words - 1).map_or(*name, |it| &name[..it.0]));
        let near = suggestion(prefix, starts.filter(|start| manifest.module_of(start).is_none()));
        flaws.push(Flaw::new(
            &["modules", prefix],
            format!("this is the longest prefix of no type{near}"),
        ));
    }
    flaws
}

fn no_such_type(key: &str, name: &str, known: &[&str]) -> Flaw {
    Flaw::new(
        &[key, name],
        format!(
            "the provider has no such type{}",
            suggestion(name, known.iter().copied())
        ),
    )
}

/// What is wrong with one type's entry, given the `shape` that was mapped by it.
pub(crate) fn of_type(manifest: &Manifest, category: Category, type_name: &str, shape: &Shape) -> Vec<Flaw> {
    let Some(entry) = manifest.types(category).get(type_name) else {
        return Vec::new();
    };
    let at = |key| [category.key(), type_name, key];
    let mut flaws = attributes(manifest, &at("attributes"), &entry.attributes, shape);
    for part in entry.id.as_deref().and_then(id_parts).into_iter().flatten() {
        let IdPart::Attribute(name) = part else { continue };
        let reason = match field(shape, name) {
            Err(reason) => reason,
            Ok(field) if field.is_secret() => format!("`{name}` is secret, and Pulumi never encrypts an ID"),
            Ok(Field {
                shape: Shape::String | Shape::Number | Shape::Exact,
                ..
            }) if !name.contains('.') => continue,
            Ok(_) => format!("`{name}` is no top-level string or number"),
        };
        flaws.push(Flaw::new(&at("id"), reason));
    }
    if entry.auto_name != Default::default() {
        let name = entry
            .auto_name
            .attribute
            .as_ref()
            .or(manifest.auto_name.attribute.as_ref())
            .map_or("name", String::as_str);
        let reason = match field(shape, name) {
            Ok(field) if field.is_string_input() && !name.contains('.') => None,
            Ok(_) => Some(format!("`{name}` is no top-level string input")),
            Err(reason) => Some(reason),
        };
        let keys = [category.key(), type_name, "auto_name", "attribute"];
        flaws.extend(
            reason.map(|reason| Flaw::new(&keys[..3 + usize::from(entry.auto_name.attribute.is_some())], reason)),
        );
    }
    flaws
}

/// What is wrong with the `entries` of the manifest's `table`, given the `shape` that was mapped by them.
pub(crate) fn attributes(
    manifest: &Manifest,
    table: &[&str],
    entries: &BTreeMap<String, Attribute>,
    shape: &Shape,
) -> Vec<Flaw> {
    let flaw = |(path, entry): (&String, &Attribute)| {
        let field = match field(shape, path) {
            Ok(field) => field,
            Err(reason) => return Some(Flaw::new(&[table, &[path]].concat(), reason)),
        };
        let owner = path
            .rsplit_once('.')
            .and_then(|(owner, _)| self::field(shape, owner).ok());
        let mut siblings = owner.map_or(shape, |owner| owner.shape.innermost()).fields().iter();
        let namesake = siblings.find(|other| other.property == field.property && other.name != field.name);
        let is_list = matches!(field.shape, Shape::List(_) | Shape::Set(_) | Shape::One(_));
        let (key, reason) = match namesake.filter(|_| entry.name.is_some()) {
            Some(other) => ("name", format!("`{}` has that name too; rename either", other.name)),
            _ if entry.flatten.is_some() && !is_list => ("flatten", "this is no list or set".to_owned()),
            _ if entry.flatten == Some(true) && !matches!(field.shape, Shape::One(_)) => (
                "flatten",
                "its item may be a list too, which could not be told from it".to_owned(),
            ),
            _ if entry.exact && !field.shape.any(|it| matches!(it, Shape::Exact)) => {
                ("exact", "this holds no number".to_owned())
            }
            _ if entry.asset && !field.is_string_input() => ("asset", "this is no string input".to_owned()),
            _ if entry.secret == Some(false) && field.usage.write_only => {
                ("secret", "a write-only attribute is always secret".to_owned())
            }
            _ if entry.asset_content && !field.is_string_input() => {
                ("asset_content", "this is no string input".to_owned())
            }
            _ => return typing_flaw(manifest, &[table, &[path]].concat(), entry, field),
        };
        Some(Flaw::new(&[table, &[path, key]].concat(), reason))
    };
    entries.iter().filter_map(flaw).take(MAX_FLAWS).collect()
}

/// What is wrong with how the `entry` at `keys` has SDKs type its `field`.
fn typing_flaw(manifest: &Manifest, keys: &[&str], entry: &Attribute, field: &Field) -> Option<Flaw> {
    let holds = field.shape.innermost();
    let enum_kind = entry
        .enum_name
        .as_ref()
        .and_then(|name| manifest.enums.get(name)?.kind());
    let fits_enum = match enum_kind {
        None => true,
        Some("string") => matches!(holds, Shape::String | Shape::Exact),
        Some(_) => matches!(holds, Shape::Number),
    };
    let misfit = entry
        .default
        .as_ref()
        .and_then(|default| match field.shape.flattened() {
            Shape::String | Shape::Exact => (!default.is_string()).then_some("give a string, in quotes"),
            Shape::Number if field.is_integer() => (!default.is_i64()).then_some("give a whole number, with no quotes"),
            Shape::Number => (!default.is_number()).then_some("give a number, with no quotes"),
            Shape::Bool => (!default.is_boolean()).then_some("give true or false, with no quotes"),
            Shape::Dynamic => None,
            _ => Some("only a string, a number or a bool can have a default"),
        });
    let only_enum = entry.enum_name.as_ref().filter(|_| entry.enum_only);
    let only_enum = only_enum.and_then(|name| manifest.enums.get(name));
    let is_outside =
        |default: &serde_json::Value| only_enum.is_some_and(|only| only.values.iter().all(|it| it.value != *default));
    let (key, reason) = if entry.integer.is_some() && !matches!(holds, Shape::Number) {
        ("integer", "this is no number, nor a collection of them")
    } else if !fits_enum {
        ("enum", "the enum's values are of another type than this")
    } else if entry.default.is_some() && !field.is_input() {
        ("default", "this is no input")
    } else if let Some(remedy) = misfit {
        ("default", remedy)
    } else if entry.default.as_ref().is_some_and(is_outside) {
        ("default", "this is none of the enum's values")
    } else if entry.required.is_some() && !field.is_input() {
        ("required", "this is no input; for an output, write `required_output`")
    } else if entry.type_name.is_some() && !matches!(holds, Shape::Object(_)) {
        ("type_name", "this holds no object")
    } else {
        return None;
    };
    Some(Flaw::new(&[keys, &[key]].concat(), reason))
}

/// The field at a dotted Terraform path, or why there is none.
pub(crate) fn field<'a>(object: &'a Shape, path: &str) -> Result<&'a Field, String> {
    let (name, rest) = path
        .split_once('.')
        .map_or((path, None), |(name, rest)| (name, Some(rest)));
    let siblings = object.fields().iter().map(|field| field.name.as_str());
    let missing = || format!("there is no attribute `{name}`{}", suggestion(name, siblings));
    let found = object.by_name(name).ok_or_else(missing)?;
    rest.map_or(Ok(found), |rest| field(found.shape.innermost(), rest))
}
