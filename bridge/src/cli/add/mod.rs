//! `causeway add`. All that can be checked is checked before the project changes.

mod backup;
mod generate;
mod request;
mod words;

use anyhow::{Result, anyhow, ensure};
use tokio::runtime::Runtime;

use self::{backup::LockedProject, generate::generate, request::Request, words::PackageWords};
use super::{install, package_add, pulumi::Stack, sources::with_nearest_source, upgrade_check};
use crate::{
    VERSION,
    host::{ListedPackage, Project, Spinner, pins::sdk_spec, runtime, say},
    migrate,
    pulumi::Token,
    session::Session,
    spec::{PackageSpec, WantedSource},
    text::abridged,
};

#[derive(clap::Args)]
#[command(
    args_override_self = true,
    after_help = "For a package that the project has, SOURCE can be its name. It keeps the release, flags and pins that \
                  you do not change, and a flag that takes types adds to its list."
)]
pub(super) struct Arguments {
    #[command(flatten)]
    package: PackageWords,
    /// Take out a flag that the package has, or some of its values. A new package has share-types, and as a rule docs and integers
    #[arg(long, value_name = "FLAG[=VALUE]", allow_hyphen_values = true)]
    without: Vec<String>,
    /// Where Pulumi downloads Causeway's plugin on a teammate's machine [default: the project's, or this release's]
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    /// Move to another release without showing what that does to the stack
    #[arg(long, conflicts_with = "stack")]
    no_check: bool,
    #[command(flatten)]
    stack: Stack,
    #[arg(last = true, hide = true)]
    after_dashes: Vec<String>,
}

pub(super) fn run(arguments: &Arguments) -> Result<String> {
    ensure!(
        arguments.after_dashes.is_empty(),
        "write the flags with no `--` before them"
    );
    if let Some(server) = &arguments.server {
        package_add::check_server(server).map_err(|reason| anyhow!("cannot use --server: {reason}"))?;
    }
    let project = Project::required()?;
    project.enter()?;
    let locked = LockedProject::new(&project)?;
    let mut request = Request::new(&project, &arguments.package, &arguments.without)?;
    let runtime = runtime()?;
    let spec = try_package(&request, &project, &runtime)?;
    request.settle(&project, &spec)?;

    let name = spec.name();
    let earlier = sdk_spec(&project, name);
    let is_other_release = match &earlier {
        Some(earlier) => earlier.source != spec.source,
        None => request.listed.is_some(),
    };
    if is_other_release && !arguments.no_check {
        show_upgrade(&arguments.stack, &spec, &runtime)?;
    }

    let plugin = request.plugin();
    install::if_missing(&plugin, &project)?;
    let listed = project.listed_packages()?;
    let own_server = request.listed.as_ref().and_then(|package| package.server.as_deref());
    let usual_server = package_add::usual_server(&listed).filter(|_| plugin.name == "causeway");
    let server = arguments.server.as_deref().or(own_server).or(usual_server);
    let words = package_add::words(&plugin, server, &request.words.to_words());
    let instructions = runtime.block_on(generate(&locked, name, &words))?;

    let mut lines = Vec::from_iter((!instructions.is_empty()).then_some(instructions));
    lines.push(summary(&spec, earlier.as_ref()));
    if request.listed.as_ref().is_some_and(|package| package.plugin != plugin) {
        lines.push(format!("It now runs on Causeway {VERSION}."));
    }
    if server.is_none() && plugin.name == "causeway" {
        lines.push(format!(
            "On another machine, install Causeway {} and run `causeway install` before `pulumi install`. With \
             --server URL, Pulumi does that by itself.",
            plugin.version
        ));
    }
    let is_serverless = |other: &&ListedPackage| other.plugin == plugin && other.server.is_none() && other.name != name;
    for other in listed.iter().filter(is_serverless).filter(|_| server.is_some()) {
        let name = &other.name;
        lines.push(format!(
            "A clone needs the server for {name} too. To record it, run: causeway add {name}"
        ));
    }
    Ok(lines.join("\n") + "\n")
}

/// Gets the provider and holds the flags to it, as the plugin will, but with messages of our own.
fn try_package(request: &Request, project: &Project, runtime: &Runtime) -> Result<PackageSpec> {
    let package = request.package(project)?;
    let address = match &package.source {
        WantedSource::Registry(release) => Some(release.address.clone()),
        WantedSource::Binary(_) => None,
    };
    let _spinner = Spinner::start("Reading the provider's schema");
    let tried = runtime.block_on(Session::try_package(package));
    tried.map_err(|failure| match &address {
        Some(address) if request.listed.is_none() => with_nearest_source(failure.into(), address),
        _ => failure.into(),
    })
}

/// An add changes no object, so it goes on whatever the check finds, and even if there is no stack to check.
fn show_upgrade(stack: &Stack, spec: &PackageSpec, runtime: &Runtime) -> Result<()> {
    let check = || -> Result<()> {
        if stack.stack.is_none() && !Stack::is_any_deployed()? {
            return Ok(());
        }
        let mut forecasts = runtime.block_on(migrate::upgrade_check::run(&stack.reveal()?, &spec.source))?;
        forecasts.retain(|it| Token::parse(&it.token).is_some_and(|token| token.package == spec.name()));
        if !forecasts.is_empty() {
            let release = format!("{} {}", spec.source.provider_type(), spec.source.version());
            say(&upgrade_check::describe(&forecasts, &release));
        }
        Ok(())
    };
    match check() {
        Err(error) if stack.stack.is_none() => {
            say(&format!(
                "warning: cannot show what the release does to the stack: {error:#}. Preview before you deploy"
            ));
            Ok(())
        }
        checked => checked,
    }
}

fn summary(spec: &PackageSpec, earlier: Option<&PackageSpec>) -> String {
    let (name, version) = (spec.name(), spec.version());
    let done = match earlier.map(PackageSpec::version) {
        None => format!("Added {name} {version}"),
        Some(old) if old == version => format!("Updated {name} {version}"),
        Some(old) => format!("Moved {name} from {old} to {version}"),
    };
    let listed = |types: &[String]| abridged(types.iter().cloned(), 5).join(", ");
    let types = match (&spec.manifest.include[..], &spec.manifest.exclude[..]) {
        ([], []) => "all its types".to_owned(),
        ([], excluded) => format!("all its types but {}", listed(excluded)),
        (included, _) => listed(included),
    };
    format!("{done}, with {types}.")
}
