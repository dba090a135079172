//! A state file's objects as a stack's resources, and the program that declares them. The objects themselves are never
//! read or changed.

mod claims;
mod coincidence;
mod converted;
mod declare;
mod documents;
mod expressions;
mod names;
mod object;
mod order;
mod outcomes;
mod paths;
pub(crate) mod selection;
mod settings;
mod sources;
mod spot;
mod stored;
mod stored_secrets;
#[cfg(test)]
mod tests;
mod written;

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use anyhow::{Context as _, Result, bail, ensure};
use causeway_shim::statefile::{InstanceAddress, ProviderConfig, StateFile};

pub(crate) use self::{
    claims::{Claims, claims},
    converted::{Converted, StackName},
    declare::{Declared, Surroundings, declare},
    expressions::Gap,
    outcomes::{ImportOutcome, import_outcomes},
    paths::Origin,
    stored::Addition,
};
use self::{
    converted::{Function, ImportedProvider, ImportedResource},
    object::{Subject, convert_object, ignored_properties},
    settings::{WantedProvider, existing_provider, provider_id},
    stored_secrets::hide_stored_secrets,
    written::is_same_text,
};
use super::{
    configuration::{Configuration, MISMATCH, spelling},
    jobs::run_all,
    packages::Packages,
    program::STASH,
    stack::RevealedStack,
    terraform_data,
};
use crate::{
    host::say,
    pulumi::{PROVIDER_TYPES, Property},
    session::Session,
    shape::Shape,
    spec::Category,
    text::abridged,
    values::literal,
};

/// The most lines in a list of errors.
const MAX_LINES: usize = 50;

/// What is imported.
pub(crate) struct Estate {
    pub(crate) file: StateFile,
    /// It is empty if there is none.
    pub(crate) configuration: Configuration,
    /// By position.
    pub(crate) claims: Vec<Claims>,
    pub(crate) origin: Origin,
    /// Those of the whole file, though only a part of it may be imported.
    pub(crate) addresses: HashSet<String>,
}

/// Where the objects go.
pub(crate) struct Target {
    pub(crate) name: StackName,
    pub(crate) stack: RevealedStack,
    pub(crate) packages: Packages,
    /// Whether a provider may take from the environment what neither the stack nor the configuration tells.
    pub(crate) allows_no_settings: bool,
}

/// What one package and one provider configuration have in common.
struct Group<'a> {
    /// A position among the packages.
    package: usize,
    config: &'a ProviderConfig,
    positions: Vec<usize>,
    /// Positions among the configuration's ephemeral resources.
    ephemerals: Vec<usize>,
}

/// What has come of the instances so far.
#[derive(Default)]
struct Progress {
    providers: Vec<ImportedProvider>,
    functions: BTreeMap<usize, Function>,
    /// By position in the file.
    resources: BTreeMap<usize, ImportedResource>,
    errors: Vec<String>,
}

/// Fits the target's packages to the estate, and runs each provider configuration in turn on its objects.
pub(crate) async fn convert<'a>(estate: &'a Estate, target: &mut Target) -> Result<Converted<'a>> {
    let groups = groups(estate, &target.packages)?;
    for group in &groups {
        fit_package(estate, group, target)?;
    }
    let mut progress = Progress::default();
    for group in &groups {
        convert_group(estate, group, target, &mut progress).await?;
    }
    convert_stashes(estate, target, &mut progress);
    let Progress {
        providers,
        functions,
        resources,
        errors,
    } = progress;
    ensure!(
        errors.is_empty(),
        "{}",
        abridged(errors.into_iter(), MAX_LINES).join("\n")
    );
    Ok(Converted::new(
        &estate.file,
        &estate.configuration,
        providers,
        functions,
        resources.into_values().collect(),
    ))
}

fn groups<'a>(estate: &'a Estate, packages: &Packages) -> Result<Vec<Group<'a>>> {
    let mut groups = BTreeMap::new();
    let empty = |package, config| Group {
        package,
        config,
        positions: Vec::new(),
        ephemerals: Vec::new(),
    };
    for (position, instance) in estate
        .file
        .instances
        .iter()
        .enumerate()
        .filter(|(_, it)| !it.provider.is_built_in())
    {
        let config = &instance.provider;
        let package = packages.choose(config, instance.address.type_name())?;
        groups
            .entry((package, config.name()))
            .or_insert_with(|| empty(package, config))
            .positions
            .push(position);
    }
    // With no release for an ephemeral resource, the user gives its value.
    for (position, ephemeral) in estate.configuration.ephemerals.iter().enumerate() {
        if let Some(config) = &ephemeral.provider
            && let Ok(package) = packages.choose(config, &ephemeral.type_name)
        {
            groups
                .entry((package, config.name()))
                .or_insert_with(|| empty(package, config))
                .ephemerals
                .push(position);
        }
    }
    Ok(groups.into_values().collect())
}

/// Gives the group's package its types and, if it has relative paths, the folder that those start from.
fn fit_package(estate: &Estate, group: &Group, target: &mut Target) -> Result<()> {
    let instances = || group.positions.iter().map(|position| &estate.file.instances[*position]);
    let ephemerals = group
        .ephemerals
        .iter()
        .map(|position| &estate.configuration.ephemerals[*position]);
    let types = instances()
        .map(|it| it.address.type_name())
        .chain(ephemerals.map(|it| it.type_name.as_str()));
    target.packages.include(group.package, types);

    let block = estate.configuration.providers.get(&group.config.name());
    if instances().any(|instance| estate.origin.is_needed_by(instance)) || estate.origin.is_needed_by_block(block) {
        let sdk = &target.packages.all[group.package].sdk;
        let folder = estate.origin.working_dir_for(&sdk.spec, &target.stack.state)?;
        target.packages.set_working_dir(group.package, folder);
    }
    Ok(())
}

async fn convert_group(estate: &Estate, group: &Group<'_>, target: &Target, progress: &mut Progress) -> Result<()> {
    let choice = &target.packages.all[group.package];
    let (sdk, name) = (&choice.sdk, group.config.name());
    let urn = target.name.provider_urn(sdk, group.config);
    if progress.providers.iter().any(|provider| provider.urn == urn) {
        bail!(
            "two providers would both be the package {}; add one with --provider-name",
            sdk.spec.name()
        );
    }
    say(&format!(
        "Provider {name}: {}, from {}",
        sdk.spec.source,
        choice.origin.name()
    ));
    if let Some(other) = target.packages.other_release(sdk) {
        say(&format!(
            "warning: a program runs the project's release, {other}; see `causeway upgrade-check`"
        ));
    }
    let wanted = WantedProvider {
        urn,
        sdk,
        config: group.config,
        block: estate.configuration.providers.get(&name),
        has_configuration: !estate.configuration.is_empty(),
        stack: &target.stack,
        allows_no_settings: target.allows_no_settings,
    };
    Session::with(&sdk.spec, async |session| {
        hide_stored_secrets(&session.package, &estate.file.instances);
        let provider = wanted.configure(session).await?;
        convert_objects(session, estate, group, target, progress).await?;
        for position in &group.ephemerals {
            let function = function_for(session, &estate.configuration.ephemerals[*position].type_name);
            progress
                .functions
                .extend(function.map(|function| (*position, function)));
        }
        progress.providers.push(provider);
        Ok(())
    })
    .await
}

async fn convert_objects(
    session: &Arc<Session>,
    estate: &Estate,
    group: &Group<'_>,
    target: &Target,
    progress: &mut Progress,
) -> Result<()> {
    let tokens = session.package.tokens.by_resource_type();
    let provider = progress.providers.len();
    let jobs = group.positions.iter().map(|position| {
        let session = session.clone();
        let subject = Subject {
            instance: estate.file.instances[*position].clone(),
            configured: estate.configuration.resource(*position).cloned(),
            claims: estate.claims[*position].clone(),
        };
        let address = &subject.instance.address;
        let urn = tokens
            .get(address.type_name())
            .map(|token| target.name.urn(token, &address.to_string()));
        async move {
            let urn = urn.with_context(|| no_such_type(&subject.instance.address))?;
            anyhow::Ok(convert_object(&session, urn, provider, subject).await?)
        }
    });
    let results = run_all(&format!("Upgrading {}", group.config.name()), jobs).await?;
    for (position, result) in group.positions.iter().zip(results) {
        match result {
            Ok(resource) => _ = progress.resources.insert(*position, resource),
            Err(error) => progress.errors.push(format!("{error:#}")),
        }
    }
    Ok(())
}

fn function_for(session: &Session, ephemeral_type: &str) -> Option<Function> {
    let mut functions = session.package.tokens.functions.iter();
    let (token, _) = functions.find(|(_, ty)| ty.category == Category::Ephemeral && ty.name == ephemeral_type)?;
    Some(Function {
        token: token.clone(),
        shape: session.package.invocable(token).ok()?.result,
    })
}

/// Each `terraform_data` goes to the engine's own provider.
fn convert_stashes(estate: &Estate, target: &Target, progress: &mut Progress) {
    let urn = target.name.urn(&format!("{PROVIDER_TYPES}pulumi"), "default");
    for (position, instance) in estate
        .file
        .instances
        .iter()
        .enumerate()
        .filter(|(_, it)| it.provider.is_built_in())
    {
        let stash = terraform_data::to_stash(instance);
        let shape = terraform_data::shape();
        if let Some(arguments) = estate
            .configuration
            .resource(position)
            .filter(|it| it.ignore_changes.is_empty())
            .map(|it| &it.arguments)
            && let Some(written) = arguments.trace.member("input").text()
            && spelling(&literal(stash.inputs.get("input"))).is_none_or(|stored| !is_same_text(&stored, &written))
        {
            progress.errors.push(format!(
                "{}: a plan would change `input`, so {MISMATCH}",
                arguments.place_of("input")
            ));
        }
        let resource = ImportedResource {
            urn: target.name.urn(STASH, &instance.address.to_string()),
            id: stash.id,
            inputs: stash.inputs,
            outputs: stash.outputs,
            provider: progress.providers.len(),
            ignore_changes: ignored_properties(estate.configuration.resource(position), &shape),
            shape,
            triggers: stash.triggers,
            difference: None,
            warnings: Vec::new(),
        };
        progress.resources.insert(position, resource);
    }
    progress.providers.push(ImportedProvider {
        id: provider_id(existing_provider(&target.stack, &urn)),
        urn,
        sdk: None,
        is_default: true,
        outdated: Vec::new(),
        new_config: Property::Null,
        shape: Shape::Dynamic,
        inputs: Property::empty_object(),
    });
}

fn no_such_type(address: &InstanceAddress) -> String {
    let remedy = "use the release that wrote the state, as with --provider";
    format!(
        "resource '{address}': this release of the provider has no type `{}`; {remedy}",
        address.type_name()
    )
}
