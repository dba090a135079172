//! `causeway types`.

use anyhow::{Context, Result, ensure};

use super::{
    sources::{check_constraint, package_meant, provider_of, with_nearest_source},
    table::table,
};
use crate::{
    error::Error,
    host::{Project, Spinner, TypedPackage, runtime, terminal_installer},
    model::{Tokens, TypeName},
    pulumi::Token,
    session::{RunningPackage, Session, other_types},
    spec::{Category, PackageSpec, WantedSource, is_path},
    text::suggestion,
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A package of the project; or a provider, as [HOST/]NAMESPACE/TYPE[@CONSTRAINT] or the path of its binary
    source: String,
    /// Show only the types that have this in either name, or are of this kind
    word: Option<String>,
}

struct Row {
    ty: TypeName,
    token: String,
}

pub(super) fn run(arguments: &Arguments) -> Result<String> {
    let spinner = Spinner::start("Reading the provider's schema");
    let spec = spec_of(&arguments.source)?;
    let rows = runtime()?.block_on(Session::with(&spec, async |session| Ok(rows(&session.package))))?;
    drop(spinner);

    let word = arguments.word.as_deref().unwrap_or_default();
    let has_word = |name: &str| name.to_lowercase().contains(&word.to_lowercase());
    let found: Vec<_> = rows
        .iter()
        .filter(|row| has_word(&row.ty.name) || has_word(&row.token) || kind(row.ty.category) == word)
        .collect();
    ensure!(
        !found.is_empty(),
        "{} has no type with `{word}` in its name{}",
        spec.source,
        suggestion(word, rows.iter().map(|row| row.ty.name.as_str()))
    );
    let mut lines = vec![["KIND", "TERRAFORM", "PULUMI", ""].map(String::from)];
    for Row { ty, token } in found {
        let note = if spec.includes(&ty.name) {
            ""
        } else {
            "(not in the package)"
        };
        lines.push([kind(ty.category), &ty.name, token, note].map(String::from));
    }
    Ok(table(&lines))
}

/// The project's package decides the release and the names, if there is one.
fn spec_of(typed: &str) -> Result<PackageSpec> {
    let (source, constraint) = match typed.split_once('@') {
        Some((source, constraint)) if !is_path(typed) => (source, Some(constraint)),
        _ => (typed, None),
    };
    constraint.map(check_constraint).transpose()?;
    let project = Project::current();
    let mut package = None;
    if let Some(project) = project.as_ref().filter(|_| !is_path(source))
        && let Some(listed) = package_meant(project, source)?
    {
        project.enter()?;
        if let (Some(sdk), None) = (project.sdk(&listed.name), constraint) {
            return Ok(sdk.spec);
        }
        package = Some(project.read_package(&listed)?);
    }
    let alone = || TypedPackage::read(&[source.to_owned()], ".".as_ref()).map_err(Error::into_unredacted);
    let package = package.map_or_else(alone, Ok)?;
    let release = match package.source {
        WantedSource::Registry(wanted) => {
            let own = constraint.map(str::parse).transpose()?;
            let chosen = terminal_installer()?.choose(&wanted.address, own.as_ref().unwrap_or(&wanted.constraint));
            wanted.at(&chosen.map_err(|error| with_nearest_source(error.into(), &wanted.address))?)
        }
        binary => provider_of(&binary),
    };
    (package.flags.to_spec(release, package.manifest))
        .map_err(Error::into_unredacted)
        .with_context(|| format!("cannot use {source}"))
}

/// Every type of the provider. One that the package leaves out has the name that it would have with none left out.
fn rows(package: &RunningPackage) -> Vec<Row> {
    let mut whole = package.spec.clone();
    whole.manifest.include.clear();
    whole.manifest.exclude.clear();
    let resources: Vec<_> = package.provider.resource_types().collect();
    let all = Tokens::new(&whole, &resources, &other_types(&package.provider));
    let mut rows = rows_of(&package.tokens);
    rows.extend(
        rows_of(&all)
            .into_iter()
            .filter(|row| !package.spec.includes(&row.ty.name)),
    );
    rows.sort_by_key(|row| (row.ty.name.clone(), row.ty.category as u8));
    rows
}

fn rows_of(tokens: &Tokens) -> Vec<Row> {
    let row = |token: &String, category, name: &String| Row {
        ty: TypeName {
            category,
            name: name.clone(),
        },
        token: Token::parse(token).map_or_else(|| token.clone(), Token::shortened),
    };
    let resources = (tokens.resources.iter()).map(|(token, name)| row(token, Category::Resource, name));
    let functions = (tokens.functions.iter()).map(|(token, ty)| row(token, ty.category, &ty.name));
    let actions = (tokens.actions.iter()).map(|(token, name)| row(token, Category::Action, name));
    resources.chain(functions).chain(actions).collect()
}

fn kind(category: Category) -> &'static str {
    match category {
        Category::Resource => "resource",
        Category::DataSource => "data source",
        Category::Ephemeral => "ephemeral",
        Category::Function => "function",
        Category::Action => "action",
    }
}
