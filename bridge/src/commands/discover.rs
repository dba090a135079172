//! `causeway discover`.

use std::{io::Write, num::NonZeroUsize, path::PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{import::counted, pulumi::Stack, write_private};
use crate::{
    error::suggestion,
    moving::{deployment::resources, discovery::import_file},
    project::{Project, Sdk},
    provider::{Direct, runtime},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The resource type, by its Terraform name or its Pulumi token
    #[arg(value_name = "TYPE")]
    wanted: String,
    /// Set an input of the provider's query. Write a list or an object as JSON
    #[arg(long, value_name = "NAME=VALUE")]
    filter: Vec<String>,
    /// Find at most this many
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// Write the file for `pulumi import --file` here [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    stack: Stack,
}

pub(super) fn run(arguments: &Arguments) -> Result<String> {
    let Arguments {
        wanted,
        filter,
        limit,
        stack,
        ..
    } = arguments;
    let filters = filter
        .iter()
        .map(|it| it.split_once('=').context("write each --filter as NAME=VALUE"));
    let filters = filters.collect::<Result<Vec<_>>>()?;
    let out = arguments.out.as_deref().map(std::path::absolute).transpose()?;
    if let Some(out) = &out {
        ensure!(
            !out.exists(),
            "{} exists; remove it, or name another file",
            out.display()
        );
    }
    let project = Project::current().context("there is no Pulumi.yaml here or above; run this in a Pulumi project")?;
    std::env::set_current_dir(project.folder())?;
    let packages = likely(project.packages().into_iter().collect::<Result<_>>()?, wanted);
    ensure!(
        !packages.is_empty(),
        "the project has no package of a Terraform provider; run `pulumi package add` first"
    );
    let (state, settings, mut known) = (stack.reveal()?, stack.settings()?, Vec::new());
    Direct::remember_stack(&state, &settings);
    for sdk in &packages {
        let found = runtime()?.block_on(Direct::with(&sdk.info, async |direct| {
            let tokens = direct.tokens();
            let Some(token) = tokens
                .iter()
                .find(|(name, token)| spellings(name, token).contains(wanted))
            else {
                known.extend(tokens.iter().flat_map(|(name, token)| spellings(name, token)));
                return Ok(None);
            };
            let (token, settings) = (*token.1, settings.get(sdk.info.name()));
            direct
                .configure(settings)
                .await
                .with_context(|| format!("the stack's config for {}", sdk.info.name()))?;
            let managed: Vec<_> = resources(&state)
                .filter(|it| it.text("type") == token && !it.is("external"))
                .collect();
            let found = direct
                .discover(token, &filters, limit.map(usize::from), &managed)
                .await?;
            Ok(Some((
                import_file(sdk, token, &found.new, resources(&state).map(|it| it.name())),
                found,
            )))
        }))?;
        let Some((file, found)) = found else { continue };
        let mut report = format!("Found {}", counted(found.new.len()));
        if found.managed > 0 {
            report += &format!(", and {} that the stack has already", found.managed);
        }
        report += ".\n";
        if found.unidentified > 0 {
            report += &format!(
                "warning: the stack has {} of this type with no identity to compare, and the file may have them again; \
                 run `pulumi refresh`, and then this command\n",
                counted(found.unidentified)
            );
        }
        let (Some(out), Some(typed)) = (&out, &arguments.out) else {
            _ = write!(std::io::stderr(), "{report}");
            return Ok(file);
        };
        write_private(out, &file)?;
        return Ok(format!(
            "{report}To import what {} lists, give it to `pulumi import --file`.\n",
            typed.display()
        ));
    }
    bail!(
        "no package of the project has the resource type `{wanted}`{}",
        suggestion(wanted, known.iter().map(|it| &**it))
    )
}

/// The packages that a type's name points to, or else all. Each takes a provider's start to look into.
fn likely(mut packages: Vec<Sdk>, wanted: &str) -> Vec<Sdk> {
    let prefix = wanted.split([':', '_']).next().unwrap_or_default();
    let is_named = |sdk: &Sdk| sdk.info.name() == prefix || sdk.info.source.release().0 == prefix;
    if packages.iter().any(is_named) {
        packages.retain(is_named);
    }
    packages.dedup();
    packages
}

/// A type's Terraform name, its token, and that as YAML programs shorten it.
fn spellings(name: &str, token: &str) -> [String; 3] {
    let short = match token.split(':').collect::<Vec<_>>()[..] {
        [package, module, name] => match module.rsplit_once('/').map_or(module, |(module, _)| module) {
            "index" => format!("{package}:{name}"),
            module => format!("{package}:{module}:{name}"),
        },
        _ => token.to_owned(),
    };
    [name.to_owned(), token.to_owned(), short]
}
