//! `causeway state import`.

use std::{
    collections::{BTreeMap, HashSet},
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Error, Result, bail, ensure};
use causeway_shim::{
    Address, Locked, Value,
    statefile::{InstanceAddress, StateFile},
};
use fs_err as fs;
use semver::Version;

use super::{
    installer,
    jobs::run_all,
    mirror::request,
    program_file::ProgramFile,
    pulumi::{Stack, ensure_settled},
    say, uuid,
};
use crate::{
    VERSION,
    info::Source,
    moving::{
        deployment::{self, STACK, resources},
        fates::Fate,
        import::{Home, Moved, Provider},
        packages::Packages,
        program,
    },
    project::{Project, Sdk},
    property::Property,
    provider::{Direct, abridged, runtime},
};

/// The most lines in a list of messages.
const MAX_LINES: usize = 50;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A terraform.tfstate, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    stack: Stack,
    /// Use this release of a provider [default: the project's package, or else that in .terraform.lock.hcl]
    #[arg(long = "provider", value_name = "SOURCE[@CONSTRAINT]")]
    providers: Vec<String>,
    /// Also write a matching Pulumi YAML program, such as Main.yaml. Its secrets go into the stack's config
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
    /// Let a provider with an alias, or in a module, take all its settings from the environment
    #[arg(long)]
    allow_no_settings: bool,
    /// Show what would be imported, and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// What the import starts from.
struct Scene {
    home: Home,
    packages: Packages,
    /// The stack's state with its secrets shown, and its config.
    revealed: Value,
    settings: Property,
    allows_no_settings: bool,
}

pub(super) fn run(arguments: &Arguments) -> Result<String> {
    let Arguments { stack, dry_run, .. } = arguments;
    let file = read(&arguments.file).with_context(|| format!("cannot import {}", arguments.file.display()))?;
    let project = Project::current().context("there is no Pulumi.yaml here; run this in a Pulumi project")?;
    let (packages, path) = (
        packages(arguments, &project)?,
        arguments.program.as_ref().map(std::path::absolute),
    );
    // Providers start where the engine would start them.
    std::env::set_current_dir(project.folder())?;
    let before = stack.export()?;
    ensure_settled(&before)?;
    ensure!(
        !before.get("deployment").get("secrets_providers").is_null(),
        "the stack's state names no secrets provider yet; first run `pulumi up` with a program that has no resources"
    );
    let scene = Scene {
        home: home(stack, &project, &before)?,
        packages,
        revealed: if resources(&before).next().is_some() {
            stack.reveal()?
        } else {
            Value::Null
        },
        settings: stack.settings()?,
        allows_no_settings: arguments.allow_no_settings,
    };
    Direct::remember_stack(&scene.revealed, &scene.settings);
    let prepare = || {
        let mut moved = runtime()?.block_on(adopt(&file, &scene))?;
        let fates = moved.fates(&scene.revealed)?;
        let joined = moved
            .resources
            .iter()
            .zip(&fates)
            .filter(|(_, fate)| **fate == Fate::Added);
        if let Some(provider) = joined
            .map(|((_, at), _)| &moved.providers[*at])
            .find(|it| it.is_outdated)
        {
            bail!(
                "the config has other settings than {} was deployed with; run `pulumi up` first",
                provider.urn
            );
        }
        let place = |path| {
            ProgramFile::new(
                path,
                program::write(&moved),
                &project,
                &scene.settings,
                moved.has_others(&before),
            )
        };
        let program = path.transpose()?.map(place).transpose()?;
        anyhow::Ok((moved, fates, program))
    };
    let (moved, fates, program) = prepare().context("nothing was imported")?;
    if file.is_early {
        say(
            "warning: Terraform 0.x marked few secrets, and recorded no dependency that passed through a variable; \
             read the program before you commit it, and a preview before you destroy",
        );
    }
    let mut report = describe(&moved, &fates, *dry_run);
    let (added, name) = (
        fates.iter().filter(|fate| **fate == Fate::Added).count(),
        &scene.home.stack,
    );
    if *dry_run {
        return Ok(format!(
            "{report}Would import {} into {name}. Nothing was changed.\n",
            counted(added)
        ));
    }
    if added > 0 {
        let mut after = before.clone();
        moved.add_to(&mut after, &scene.home, &fates);
        stack.change_state(&before, &after)?;
    }
    report += &format!("Imported {} into {name}.\n", counted(added));
    let is_used = |sdk: &Sdk| moved.providers.iter().any(|provider| provider.sdk == *sdk);
    let additions: Vec<_> = scene
        .packages
        .lacking()
        .filter(|sdk| is_used(sdk))
        .filter_map(package_add)
        .collect();
    match program {
        Some(program) => {
            let unfinished = "the objects are in the stack, but the program is not complete; run this command again";
            report += &program.write(stack, &additions).context(unfinished)?;
        }
        None => {
            report += "`pulumi up` deletes what the program does not declare; --program writes one that matches.\n";
            report.extend(
                additions
                    .iter()
                    .map(|words| format!("A program needs: pulumi {}\n", words.join(" "))),
            );
        }
    }
    Ok(report)
}

fn read(path: &Path) -> Result<StateFile> {
    let source: Box<dyn Read> = if path == "-" {
        Box::new(std::io::stdin())
    } else {
        Box::new(fs::File::open(path)?)
    };
    let mut bytes = Vec::new();
    source.take(StateFile::MAX_SIZE as u64 + 1).read_to_end(&mut bytes)?;
    Ok(StateFile::read(&bytes)?)
}

fn packages(arguments: &Arguments, project: &Project) -> Result<Packages> {
    let release = |provider: &String| -> Result<(Address, Version)> {
        let (address, constraint) = request(provider)?;
        let version = installer()?.choose(&address, &constraint)?;
        Ok((address, version))
    };
    let flags = arguments.providers.iter().map(release).collect::<Result<Vec<_>>>()?;
    let lock = arguments.file.with_file_name(".terraform.lock.hcl");
    let locked = if lock.is_file() {
        Locked::read(&fs::read(&lock)?)
    } else {
        Ok(Vec::new())
    };
    let locked = locked.with_context(|| format!("cannot read {}; correct it, or move it away", lock.display()))?;
    let listed = project.requests()?.into_iter().map(|(address, _)| address).collect();
    Packages::new(
        &flags,
        project.packages().into_iter().collect::<Result<_>>()?,
        listed,
        &locked,
    )
}

fn home(stack: &Stack, project: &Project, state: &Value) -> Result<Home> {
    let root = resources(state)
        .find(|resource| resource.text("type") == STACK)
        .map(|root| root.urn());
    if let Some([stack, project]) = root.and_then(|urn| urn.strip_prefix("urn:pulumi:")).map(first_two) {
        return Ok(Home { stack, project });
    }
    Ok(Home {
        stack: stack.short_name()?,
        project: project.name()?,
    })
}

fn first_two(urn: &str) -> [String; 2] {
    let mut parts = urn.split("::");
    [(); 2].map(|()| parts.next().unwrap_or_default().to_owned())
}

/// Runs each provider configuration in turn on its objects.
async fn adopt<'a>(file: &'a StateFile, scene: &Scene) -> Result<Moved<'a>> {
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    for (position, instance) in file.instances.iter().enumerate() {
        let package = scene
            .packages
            .choose(&instance.provider, instance.address.type_name())?;
        groups
            .entry((package, instance.provider.name()))
            .or_default()
            .push(position);
    }
    let (mut providers, mut adopted) = (Vec::<Provider>::new(), BTreeMap::new());
    let (mut notes, mut errors) = (Vec::new(), Vec::new());
    for ((package, name), positions) in groups {
        let ((sdk, origin), config) = (&scene.packages.all[package], &file.instances[positions[0]].provider);
        let urn = scene.home.provider_urn(sdk, config);
        if providers.iter().any(|provider| provider.urn == urn) {
            bail!(
                "two providers would both be the package {}; add one with --provider-name",
                sdk.info.name()
            );
        }
        let existing = resources(&scene.revealed).find(|resource| resource.urn() == urn && !resource.is("delete"));
        let namespace = if config.is_default() { sdk.info.name() } else { &name };
        let settings = match (scene.settings.get(namespace), existing) {
            (Property::Null, Some(existing)) => existing.settings(),
            (settings, _) => settings.clone(),
        };
        let remedy = format!("a state holds no settings, so give each with `pulumi config set {namespace}:NAME VALUE`");
        say(&format!(
            "Provider {name}: {}, from {}",
            spell(&sdk.info.source),
            origin.name()
        ));
        if let Some(rival) = scene.packages.rival(sdk) {
            say(&format!(
                "warning: a program runs the project's release, {rival}; see `causeway upgrade-check`"
            ));
        }
        let provider = Direct::with(&sdk.info, async |direct| {
            direct.remember_objects(&file.instances);
            if direct.has_settings() && settings.is_null() {
                let lack = format!("the provider {name} has no settings but the environment's; {remedy}");
                // In another region or account it would take its objects for gone, or delete their namesakes.
                ensure!(
                    config.is_default() || scene.allows_no_settings,
                    "{lack}, or give --allow-no-settings"
                );
                say(&format!("warning: {lack}"));
            }
            let inputs = direct.configure(&settings).await;
            let inputs = inputs.with_context(|| format!("cannot configure the provider {name} ({remedy})"))?;
            let tokens = direct.tokens();
            let jobs = positions.iter().map(|position| {
                let (direct, instance) = (direct.clone(), file.instances[*position].clone());
                let token = tokens
                    .get(instance.address.type_name())
                    .map(|token| (*token).to_owned());
                let urn = scene
                    .home
                    .urn(token.as_deref().unwrap_or_default(), &instance.address.to_string());
                async move {
                    let token = token.with_context(|| no_such_type(&instance.address))?;
                    direct.adopt(urn, token, instance).await
                }
            });
            for (position, result) in positions.iter().zip(run_all(&format!("Upgrading {name}"), jobs).await?) {
                match result {
                    Ok(resource) => {
                        notes.extend(direct.take_notes(&resource.urn));
                        adopted.insert(*position, (resource, providers.len()));
                    }
                    Err(error) => errors.push(format!("{error:#}")),
                }
            }
            let id = existing.map_or_else(uuid, |it| it.text("id").into());
            // Secrets are left aside, since short-lived credentials differ in every run.
            let is_outdated = existing.is_some_and(|existing| {
                let [old, new] = [&existing.settings(), &inputs].map(|settings| direct.typed(settings));
                let differs =
                    |key| !old.get(key).is_secret() && !new.get(key).is_secret() && old.get(key) != new.get(key);
                old.members().chain(new.members()).any(|(key, _)| differs(key))
            });
            let inputs = if config.is_default() {
                inputs
            } else {
                direct.typed(&inputs)
            };
            Ok(Provider {
                urn,
                id,
                sdk: sdk.clone(),
                is_default: config.is_default(),
                is_outdated,
                inputs,
            })
        });
        let provider = provider.await?;
        providers.push(provider);
    }
    abridged(notes.into_iter(), MAX_LINES)
        .iter()
        .for_each(|note| say(&format!("warning: {note}")));
    if !errors.is_empty() {
        return Err(Error::msg(abridged(errors.into_iter(), MAX_LINES).join("\n")));
    }
    Ok(Moved::new(file, providers, adopted.into_values().collect()))
}

fn no_such_type(address: &InstanceAddress) -> String {
    let remedy = "use the release that wrote the state, as with --provider";
    format!(
        "resource '{address}': this release of the provider has no type `{}`; {remedy}",
        address.type_name()
    )
}

fn spell(source: &Source) -> String {
    match source {
        Source::Remote { url, version } => format!("{url} {version}"),
        Source::Local { path } => path.clone(),
    }
}

/// A line for each object that needs a word, or in a dry run for all.
fn describe(moved: &Moved, fates: &[Fate], lists_all: bool) -> String {
    let mut lines = Vec::new();
    let needed: HashSet<_> = moved
        .file
        .instances
        .iter()
        .flat_map(|instance| &instance.dependencies)
        .collect();
    for (position, (instance, fate)) in moved.file.instances.iter().zip(fates).enumerate() {
        let (resource, _) = &moved.resources[position];
        let (sign, remark) = match fate {
            Fate::Added if instance.is_deposed => ('+', "; deposed, so the next `pulumi up` deletes it"),
            Fate::Added if instance.is_tainted && needed.contains(&position) => (
                '+',
                "; tainted, so the next `pulumi up` replaces it. Make its dependents refer to it first",
            ),
            Fate::Added if instance.is_tainted => ('+', "; tainted, so the next `pulumi up` replaces it"),
            Fate::Changed => ('!', "; the stack has it with other outputs, and keeps those"),
            Fate::Superseded => (
                '!',
                "; deposed, and left out because this file has been imported before",
            ),
            _ if !lists_all => continue,
            Fate::Added => ('+', ""),
            Fate::Present => ('=', "; in the stack already"),
        };
        lines.push(format!(
            "{sign} {} ({}){remark}\n",
            deployment::name(&resource.urn),
            resource.token
        ));
    }
    let (data, own): (Vec<_>, Vec<_>) = moved.file.left_out.iter().partition(|address| address.is_data());
    lines.extend(
        own.iter()
            .map(|address| format!("- {address}; left out, since no provider manages it\n")),
    );
    lines.extend((!data.is_empty()).then(|| format!("Data sources left out: {}\n", data.len())));
    let present = fates.iter().filter(|fate| **fate == Fate::Present).count();
    lines.extend((present > 0).then(|| format!("In the stack already: {present}\n")));
    lines.concat()
}

pub(super) fn counted(resources: usize) -> String {
    format!("{resources} resource{}", if resources == 1 { "" } else { "s" })
}

/// The words that add a package to the project.
fn package_add(sdk: &Sdk) -> Option<Vec<String>> {
    let Source::Remote { url, version } = &sdk.info.source else {
        return None;
    };
    Some(
        ["package", "add", &format!("causeway@{VERSION}"), url, version]
            .map(String::from)
            .into(),
    )
}
