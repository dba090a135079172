//! Holding flags and a manifest to a running provider's schema. One that matches nothing would do nothing, in silence.

use std::collections::BTreeSet;

use causeway_shim::Provider;

use super::{
    action::MappedAction,
    invocable::Invocable,
    package::{RunningPackage, other_types, types_of},
    report::Report,
};
use crate::{
    error::{Error, Fault, Result},
    model::{audit, mapping},
    shape::Shape,
    spec::{Category, Flags, Flaw, MAX_FLAWS, manifest},
    text::suggestion,
};

/// `flags` are those of a package that is being added. A stored parameter was checked when it was added.
pub(crate) fn at_start(package: &RunningPackage, flags: Option<&Flags>, report: &mut Report) -> Result<()> {
    let manifest = &package.spec.manifest;
    if let Some(flags) = flags {
        check_manifest(package, &[&flags.include[..], &flags.exclude].concat())?;
        check_flags(package, flags, report)?;
    } else if package.spec.is_plugin {
        manifest.refuse(evident_flaws(package, &[]))?;
        check_hooks(package)?;
    }
    Ok(manifest.refuse(package.tokens.clashes.clone())?)
}

fn check_hooks(package: &RunningPackage) -> Result<()> {
    for (name, hook) in package.spec.hooks.types() {
        if package.provider.resource_types().all(|known| known != name) {
            let near = suggestion(name, package.provider.resource_types());
            return Err(Error::new(format!(
                "{hook}: the provider has no resource type `{name}`{near}"
            )));
        }
    }
    Ok(())
}

/// Checks the whole manifest, and so decodes each type that it names.
pub(crate) fn audit_manifest(package: &RunningPackage) -> Result<()> {
    check_manifest(package, &[])
}

fn check_manifest(package: &RunningPackage, flagged: &[String]) -> Result<()> {
    let RunningPackage { spec, provider, .. } = package;
    let manifest = &spec.manifest;
    let mut flaws = evident_flaws(package, flagged);
    for name in provider
        .resource_types()
        .filter(|name| manifest.resources.contains_key(*name))
    {
        flaws.extend(audit::of_type(
            manifest,
            Category::Resource,
            name,
            &package.map_resource(name)?.shape,
        ));
    }
    for (category, name) in other_types(provider) {
        if manifest.types(category).contains_key(name) && flaws.len() < MAX_FLAWS {
            let shape = outline(provider, category, name, spec.rules(category, name))?;
            flaws.extend(audit::of_type(manifest, category, name, &shape));
        }
    }
    flaws.extend(unused_auto_name(package)?);
    Ok(manifest.refuse(flaws)?)
}

/// All the attributes of a type that is no resource type.
fn outline(provider: &Provider, category: Category, name: &str, rules: manifest::Type) -> Result<Shape> {
    Ok(match category {
        Category::Action => MappedAction::new(provider, name, rules)?.shape,
        _ => Invocable::new(provider, category, name, rules, false)?.outline(),
    })
}

/// Those of the manifest's flaws that can be found with no type's schema decoded.
fn evident_flaws(package: &RunningPackage, flagged: &[String]) -> Vec<Flaw> {
    let manifest = &package.spec.manifest;
    let mut flaws = audit::type_names(manifest, flagged, |category| types_of(&package.provider, category));
    flaws.extend(audit::attributes(
        manifest,
        &["config"],
        &manifest.config,
        &package.config_shape,
    ));
    flaws
}

fn unused_auto_name(package: &RunningPackage) -> Result<Option<Flaw>> {
    let Some(wanted) = &package.spec.manifest.auto_name.attribute else {
        return Ok(None);
    };
    let mut inputs = BTreeSet::new();
    for name in package.provider.resource_types() {
        inputs.extend(string_inputs(&package.map_resource(name)?.shape).map(String::from));
        if inputs.contains(wanted) {
            return Ok(None);
        }
    }
    let near = suggestion(wanted, inputs.iter().map(String::as_str));
    Ok(Some(Flaw::new(
        &["auto_name", "attribute"],
        format!("no resource has such a string input{near}"),
    )))
}

fn check_flags(package: &RunningPackage, flags: &Flags, report: &mut Report) -> Result<()> {
    let RunningPackage { spec, provider, .. } = package;
    let types = all_types(package);
    if let Some(name) = flags.required_types.iter().find(|name| !types.contains(&name.as_str())) {
        let flag = if flags.exclude.contains(name) {
            "--exclude"
        } else {
            "--include"
        };
        return Err(no_such_type(package, flag, name).into());
    }
    // The Go bridge lets these pass, so existing projects may have them.
    for (flag, names) in [("--include", &flags.include), ("--exclude", &flags.exclude)] {
        for name in names.iter().filter(|name| !types.contains(&name.as_str())) {
            if !types.iter().any(|known| spec.includes(known)) {
                return Err(no_such_type(package, flag, name).into());
            }
            report.warn(no_such_type(package, flag, name));
        }
    }
    for name in &spec.type_flags.delete_first {
        if provider.resource_types().all(|known| known != name) {
            return Err(no_such_type(package, "--delete-first", name).into());
        }
    }
    if let Some(warning) = flags.go_docs.warning() {
        report.warn(Fault::new(warning));
    }
    spec.type_flags
        .assets
        .iter()
        .try_for_each(|value| check_asset(package, value))?;
    spec.type_flags
        .exact
        .iter()
        .try_for_each(|value| check_exact(package, value))
}

fn check_asset(package: &RunningPackage, value: &str) -> Result<()> {
    let flag = format!("--asset {value}");
    let (name, attribute) = type_and_attribute(&flag, value)?;
    let shape = package
        .map_resource(name)
        .map_err(|_| no_such_type(package, &flag, name))?
        .shape;
    if string_inputs(&shape).all(|known| known != attribute) {
        let near = suggestion(attribute, string_inputs(&shape));
        return Err(Error::new(format!(
            "{flag}: name a top-level string input of the resource{near}"
        )));
    }
    Ok(())
}

/// One name may be that of a resource and of a data source. The flag need fit only one of them.
fn check_exact(package: &RunningPackage, value: &str) -> Result<()> {
    let flag = format!("--exact {value}");
    let (name, path) = type_and_attribute(&flag, value)?;
    let provider = &package.provider;
    let mut shapes = Vec::from_iter(
        provider
            .resource(name)
            .map(|it| mapping::of_plain_block(&it.schema().block)),
    );
    for (category, _) in other_types(provider).into_iter().filter(|(_, known)| *known == name) {
        shapes.extend(outline(provider, category, name, manifest::Type::default()));
    }
    let checked = shapes.iter().map(|shape| has_number(shape, path)).reduce(Result::or);
    let checked = checked.ok_or_else(|| no_such_type(package, &flag, name))?;
    checked.map_err(|reason| Error::new(format!("{flag}: {reason}")))
}

fn type_and_attribute<'a>(flag: &str, value: &'a str) -> Result<(&'a str, &'a str)> {
    value
        .split_once('.')
        .ok_or_else(|| Error::new(format!("{flag}: write TYPE.ATTRIBUTE")))
}

fn has_number(object: &Shape, path: &str) -> Result<(), String> {
    let has_one = audit::field(object, path)?
        .shape
        .any(|shape| matches!(shape, Shape::Number));
    has_one
        .then_some(())
        .ok_or(format!("`{path}` holds no number; drop the flag"))
}

fn string_inputs(shape: &Shape) -> impl Iterator<Item = &str> {
    shape
        .fields()
        .iter()
        .filter(|field| field.is_string_input())
        .map(|field| field.name.as_str())
}

fn all_types(package: &RunningPackage) -> Vec<&str> {
    Category::ALL
        .into_iter()
        .flat_map(|category| types_of(&package.provider, category))
        .collect()
}

fn no_such_type(package: &RunningPackage, flag: &str, name: &str) -> Fault {
    Fault::new(format!(
        "{flag}: the provider has no type `{name}`{}",
        suggestion(name, all_types(package))
    ))
}
