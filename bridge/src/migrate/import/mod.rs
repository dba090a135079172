//! A state file's objects as a stack's resources. The objects themselves are never read or changed.

mod converted;
mod object;
mod outcomes;
pub(crate) mod program;
mod stored_secrets;

use std::{collections::BTreeMap, sync::Arc};

use anyhow::{Context as _, Result, bail, ensure};
use causeway_shim::statefile::{InstanceAddress, ProviderConfig, StateFile};
use uuid::Uuid;

pub(crate) use self::{
    converted::{Converted, StackName},
    outcomes::{ImportOutcome, import_outcomes},
};
use self::{
    converted::{ImportedProvider, ImportedResource},
    object::convert_object,
    stored_secrets::hide_stored_secrets,
};
use super::{
    jobs::run_all,
    packages::{PackageChoice, Packages},
    stack::{RevealedStack, check_and_configure},
};
use crate::{
    host::say,
    pulumi::{Property, Urn},
    session::Session,
    text::abridged,
    values::typed_settings,
};

/// The most lines in a list of messages.
const MAX_LINES: usize = 50;

/// Where the objects go.
pub(crate) struct Target {
    pub(crate) name: StackName,
    pub(crate) stack: RevealedStack,
    pub(crate) packages: Packages,
    /// Whether a provider with an alias, or in a module, may take all its settings from the environment.
    pub(crate) allows_no_settings: bool,
}

/// The instances that one package and one provider configuration have in common.
struct Group<'a> {
    choice: &'a PackageChoice,
    config: &'a ProviderConfig,
    positions: Vec<usize>,
}

/// What has come of the instances so far.
#[derive(Default)]
struct Progress {
    providers: Vec<ImportedProvider>,
    /// By position in the file.
    resources: BTreeMap<usize, ImportedResource>,
    notes: Vec<String>,
    errors: Vec<String>,
}

/// Runs each provider configuration in turn on its objects.
pub(crate) async fn convert<'a>(file: &'a StateFile, target: &Target) -> Result<Converted<'a>> {
    let mut progress = Progress::default();
    for group in groups(file, &target.packages)? {
        let PackageChoice { sdk, origin } = group.choice;
        let urn = target.name.provider_urn(sdk, group.config);
        if progress.providers.iter().any(|provider| provider.urn == urn) {
            bail!(
                "two providers would both be the package {}; add one with --provider-name",
                sdk.spec.name()
            );
        }
        say(&format!(
            "Provider {}: {}, from {}",
            group.config.name(),
            sdk.spec.source,
            origin.name()
        ));
        if let Some(other) = target.packages.other_release(sdk) {
            say(&format!(
                "warning: a program runs the project's release, {other}; see `causeway upgrade-check`"
            ));
        }
        Session::with(&sdk.spec, async |session| {
            hide_stored_secrets(&session.package, &file.instances);
            let provider = configure(session, &group, urn, target).await?;
            convert_objects(session, file, &group, target, &mut progress).await?;
            progress.providers.push(provider);
            Ok(())
        })
        .await?;
    }
    for note in abridged(progress.notes.into_iter(), MAX_LINES) {
        say(&format!("warning: {note}"));
    }
    ensure!(
        progress.errors.is_empty(),
        "{}",
        abridged(progress.errors.into_iter(), MAX_LINES).join("\n")
    );
    Ok(Converted::new(
        file,
        progress.providers,
        progress.resources.into_values().collect(),
    ))
}

fn groups<'a>(file: &'a StateFile, packages: &'a Packages) -> Result<Vec<Group<'a>>> {
    let mut groups = BTreeMap::new();
    for (position, instance) in file.instances.iter().enumerate() {
        let config = &instance.provider;
        let package = packages.choose(config, instance.address.type_name())?;
        let group = || Group {
            choice: &packages.all[package],
            config,
            positions: Vec::new(),
        };
        groups
            .entry((package, config.name()))
            .or_insert_with(group)
            .positions
            .push(position);
    }
    Ok(groups.into_values().collect())
}

/// Configures the provider from the stack's config or, with none, as the stack has deployed it.
async fn configure(session: &Session, group: &Group<'_>, urn: Urn, target: &Target) -> Result<ImportedProvider> {
    let (sdk, name, is_default) = (&group.choice.sdk, group.config.name(), group.config.is_default());
    let existing = target
        .stack
        .state
        .resources()
        .iter()
        .find(|resource| resource.urn == urn && !resource.delete);
    let namespace = if is_default { sdk.spec.name() } else { &name };
    let settings = match (target.stack.config.get(namespace), existing) {
        (Property::Null, Some(existing)) => existing.settings(),
        (settings, _) => settings.clone(),
    };
    let remedy = format!("a state holds no settings, so give each with `pulumi config set {namespace}:NAME VALUE`");
    let shape = &session.package.config_shape;
    if settings.is_null() && !shape.fields().is_empty() {
        let lack = format!("the provider {name} has no settings but the environment's; {remedy}");
        // In another region or account it would take its objects for gone, or delete their namesakes.
        ensure!(
            is_default || target.allows_no_settings,
            "{lack}, or give --allow-no-settings"
        );
        say(&format!("warning: {lack}"));
    }
    let inputs = check_and_configure(session, &settings).await;
    let inputs = inputs.with_context(|| format!("cannot configure the provider {name} ({remedy})"))?;

    let typed = typed_settings(&inputs, shape);
    Ok(ImportedProvider {
        urn,
        id: existing.map_or_else(|| Uuid::new_v4().to_string(), |existing| existing.id.clone()),
        sdk: sdk.clone(),
        is_default,
        is_outdated: existing.is_some_and(|existing| differ(&typed_settings(&existing.settings(), shape), &typed)),
        inputs: if is_default { inputs } else { typed },
    })
}

/// Secrets are left aside, since short-lived credentials differ in every run.
fn differ(old: &Property, new: &Property) -> bool {
    let differs = |key| !old.get(key).is_secret() && !new.get(key).is_secret() && old.get(key) != new.get(key);
    old.members().chain(new.members()).any(|(key, _)| differs(key))
}

async fn convert_objects(
    session: &Arc<Session>,
    file: &StateFile,
    group: &Group<'_>,
    target: &Target,
    progress: &mut Progress,
) -> Result<()> {
    let tokens = session.package.tokens.by_resource_type();
    let provider = progress.providers.len();
    let jobs = group.positions.iter().map(|position| {
        let session = session.clone();
        let instance = file.instances[*position].clone();
        let token = tokens.get(instance.address.type_name());
        let urn = token.map(|token| target.name.urn(token, &instance.address.to_string()));
        async move {
            let urn = urn.with_context(|| no_such_type(&instance.address))?;
            anyhow::Ok(convert_object(&session, urn, provider, instance).await?)
        }
    });
    let results = run_all(&format!("Upgrading {}", group.config.name()), jobs).await?;
    for (position, result) in group.positions.iter().zip(results) {
        match result {
            Ok(resource) => {
                progress.notes.extend(session.reporter.take_notes(&resource.urn));
                progress.resources.insert(*position, resource);
            }
            Err(error) => progress.errors.push(format!("{error:#}")),
        }
    }
    Ok(())
}

fn no_such_type(address: &InstanceAddress) -> String {
    let remedy = "use the release that wrote the state, as with --provider";
    format!(
        "resource '{address}': this release of the provider has no type `{}`; {remedy}",
        address.type_name()
    )
}
