//! The rules for a static provider's package as a whole, and for each of its types.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    attributes::{AttributeRules, enum_key},
    examples::{take_apart, without_spans},
    pairing::{Paired, pair_types},
    repository::Repository,
};
use crate::{
    error::Result,
    model::TypeName,
    published::{Owner, PublishedSchema, Spec},
    pulumi::Token,
    session::RunningPackage,
    shape::Shape,
    spec::{
        AutoName, Category,
        manifest::{Enum, EnumValue, Manifest, Package, Type},
    },
};

/// A provider's schemas, mapped under no manifest.
pub(crate) struct ProviderShapes {
    pub(super) settings: Shape,
    /// By Terraform name.
    pub(super) types: BTreeMap<Category, BTreeMap<String, Shape>>,
}

impl ProviderShapes {
    pub(crate) fn of(package: &RunningPackage) -> Result<ProviderShapes> {
        let mut types: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        for name in package.tokens.resources.values() {
            let shape = package.map_resource(name)?.shape;
            types.entry(Category::Resource).or_default().insert(name.clone(), shape);
        }
        for (token, TypeName { category, name }) in &package.tokens.functions {
            if *category == Category::DataSource {
                let shape = package.invocable(token)?.outline();
                types.entry(*category).or_default().insert(name.clone(), shape);
            }
        }
        Ok(ProviderShapes {
            settings: package.config_shape.clone(),
            types,
        })
    }
}

/// Adds to `manifest` all that the repository's data says. A type that the old schema lacks gets no entry.
pub(crate) fn reproduce(repository: &Repository, provider: &ProviderShapes, manifest: &mut Manifest) {
    let schema = &repository.schema;
    manifest.package = package(schema);
    manifest.language.clone_from(&schema.language);
    manifest
        .language
        .values_mut()
        .for_each(|settings| settings.retain(|_, it| !it.is_null()));
    manifest.hide_id = true;
    // No stack has those tokens for these types, and one may be that of a resource that was written in Go.
    manifest.implied_aliases = Some(false);
    manifest.auto_name = autonaming(repository);
    let enums = schema.types.iter().filter(|(_, ty)| !ty.values.is_empty());
    manifest.enums = enums.map(|(token, ty)| (enum_key(token), to_enum(token, ty))).collect();
    manifest.config = AttributeRules::of(repository, None, "", "", &schema.provider, &provider.settings).rules;

    for (category, types) in &provider.types {
        let entries = match category {
            Category::Resource => &mut manifest.resources,
            _ => &mut manifest.data_sources,
        };
        for (name, paired) in pair_types(repository, *category, types) {
            let mut entry = type_entry(repository, *category, name, &paired, &types[name]);
            entry.delete_first = *category == Category::Resource && repository.source.delete_first.contains(name);
            entries.insert(name.to_owned(), entry);
        }
    }
}

fn package(schema: &PublishedSchema) -> Package {
    Package {
        display_name: schema.display_name.clone(),
        description: schema.description.clone(),
        keywords: schema.keywords.clone(),
        publisher: schema.publisher.clone(),
        homepage: schema.homepage.clone(),
        repository: schema.repository.clone(),
        license: schema.license.clone(),
        logo_url: schema.logo_url.clone(),
        download_url: schema.download_url.clone(),
    }
}

fn autonaming(repository: &Repository) -> AutoName {
    match &repository.source.autonaming {
        Some(given) => AutoName {
            max_length: given.max_length.filter(|length| *length != 255),
            separator: given.separator.clone().filter(|separator| separator != "-"),
            ..AutoName::default()
        },
        None => AutoName {
            enabled: Some(false),
            ..AutoName::default()
        },
    }
}

fn to_enum(token: &str, ty: &Spec) -> Enum {
    let parts = Token::parse(token).filter(|parts| parts.module != "index");
    let values = ty.values.iter().map(|it| EnumValue {
        value: it.value.clone(),
        name: it.name.clone(),
        docs: it.description.clone(),
    });
    Enum {
        name: parts.map(|parts| parts.name.to_owned()),
        module: parts.map(|parts| parts.module.to_owned()),
        values: values.collect(),
        docs: Some(without_spans(&ty.description)).filter(|docs| !docs.is_empty()),
    }
}

fn type_entry(repository: &Repository, category: Category, type_name: &str, paired: &Paired, shape: &Shape) -> Type {
    let Paired { token, twins } = paired;
    let owner = &repository.owners(category)[*token];
    let mut attributes = AttributeRules::of(repository, Some(category), type_name, token, owner, shape);
    let auto_name = match category {
        Category::Resource => auto_name(repository, owner, shape, &mut attributes),
        _ => AutoName::default(),
    };
    let parts = Token::parse(token);
    let all_names = twins
        .iter()
        .chain([token])
        .map(|name| &repository.owners(category)[*name]);
    let mut aliases: BTreeSet<_> = all_names.flat_map(Owner::aliases).collect();
    aliases.retain(|alias| !twins.contains(alias) && alias != token);
    // The Go bridge lets a token name any file of the SDK.
    aliases.extend(parts.filter(|parts| parts.to_string() != *token).map(|_| *token));
    let documentation = take_apart(&owner.description);
    Type {
        name: parts.map(|parts| parts.name.to_owned()),
        module: parts
            .map(|parts| parts.module.to_owned())
            .filter(|module| module != "index"),
        aliases: aliases.into_iter().map(String::from).collect(),
        sdk_aliases: twins.iter().map(|twin| (*twin).to_owned()).collect(),
        docs: Some(documentation.text).filter(|text| !text.is_empty()),
        examples: documentation.examples,
        attributes: attributes.rules,
        auto_name,
        ..Type::default()
    }
}

/// A generated name shows in a schema as an input that programs may leave out, and an output that is always there.
fn auto_name(repository: &Repository, owner: &Owner, shape: &Shape, attributes: &mut AttributeRules) -> AutoName {
    let is_everywhere = repository.source.autonaming.is_some();
    let name = shape.by_name("name").filter(|field| field.is_string_input());
    let looks_generated = |property: &String| {
        let has_default = owner
            .inputs()
            .properties
            .get(property)
            .is_none_or(|it| it.default_value().is_some());
        !owner.inputs().required.contains(property) && owner.outputs().required.contains(property) && !has_default
    };
    let has_generated_name = name.is_some_and(|field| {
        let may_be = attributes.properties.get("name").is_some_and(looks_generated);
        may_be && (is_everywhere || !field.usage.computed)
    });
    let generated = match &attributes.generated[..] {
        _ if has_generated_name => "name".to_owned(),
        [only] => only.clone(),
        _ => {
            return AutoName {
                enabled: (is_everywhere && name.is_some()).then_some(false),
                ..AutoName::default()
            };
        }
    };
    // To generate it says both.
    if let Some(rule) = attributes.rules.get_mut(&generated) {
        (rule.required, rule.required_output) = (None, None);
    }
    attributes.rules.retain(|_, rule| *rule != Default::default());
    AutoName {
        attribute: Some(generated).filter(|attribute| attribute != "name" || !is_everywhere),
        ..AutoName::default()
    }
}
