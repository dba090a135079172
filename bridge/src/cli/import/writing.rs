//! Carrying an import out: the packages, the config, the stack's state and the program.

use anyhow::{Context, Result};

use super::destination::Destination;
use crate::{
    cli::{
        install, package_add,
        pulumi::{Export, Stack, run_pulumi_quietly},
    },
    host::{Project, say},
    migrate::{
        PackageChoice,
        import::{Addition, Converted, Declared, ImportOutcome, Target},
        program::ConfigSecret,
    },
    spec::Source,
    text::abridged,
};

/// An import that has passed every check, and is yet to be written.
pub(super) struct Prepared<'a> {
    pub(super) converted: Converted<'a>,
    pub(super) outcomes: Vec<ImportOutcome>,
    /// The positions of the resources that the stack lacks.
    pub(super) added: Vec<usize>,
    pub(super) declared: Declared,
    /// There is none if the user wants no program, or there is nothing to add to it.
    pub(super) destination: Option<Destination>,
    /// Whether the program that Pulumi runs declares all the resources, once it is written.
    pub(super) is_run: bool,
}

impl Prepared<'_> {
    /// All that can fail comes before the stack changes, and the program's file directly after. Returns what was done.
    pub(super) fn write(
        &mut self,
        target: &Target,
        project: &Project,
        stack: &Stack,
        before: &Export,
    ) -> Result<String> {
        let mut text = self.add_packages(target, project)?;
        let Prepared {
            converted,
            added,
            declared,
            destination,
            is_run,
            ..
        } = self;
        let file = destination
            .take()
            .map(|it| it.render(&declared.program, project))
            .transpose()?;
        *is_run &= file.as_ref().is_none_or(|(destination, _)| destination.is_run());
        let new_secrets = file.iter().flat_map(|_| &declared.program.secrets);
        store_config(
            converted,
            new_secrets.chain(&declared.known_secrets).collect(),
            target,
            stack,
        )?;

        if !added.is_empty() {
            let mut after = before.state.clone();
            let addition = Addition {
                converted,
                links: &declared.links,
                positions: added,
                protects_all: !*is_run,
            };
            addition.add_to(&mut after, &target.name);
            stack.change_state(before, &after)?;
        }
        if let Some((destination, contents)) = &file {
            let unfinished = "the objects are in the stack, but no program declares them. Run this command again \
                              before any `pulumi up`, which would delete them";
            destination.write(contents).context(unfinished)?;
            text += &destination.describe();
        }
        if !*is_run && !added.is_empty() {
            text += "Until the program declares these resources they are protected, so `pulumi up` fails and deletes none.\n";
        }
        Ok(text)
    }

    /// With no program to use them, it only says how.
    fn add_packages(&self, target: &Target, project: &Project) -> Result<String> {
        let mut text = String::new();
        let has_program = self.is_run || self.destination.is_some();
        let is_used = |choice: &&PackageChoice| self.declared.program.packages.contains(&choice.sdk);
        let changed = || {
            target
                .packages
                .all
                .iter()
                .filter(is_used)
                .filter(|choice| !choice.added_flags().is_empty())
        };
        for choice in changed() {
            let words = add_words(choice, project)?;
            if has_program {
                say(&format!("Adding the package {}", choice.sdk.spec.name()));
                install::if_missing(&choice.sdk.plugin, project)?;
                run_pulumi_quietly(&words.iter().map(String::as_str).collect::<Vec<_>>())?;
                text += &describe_package(choice);
            } else {
                text += &format!("A program needs: pulumi {}\n", words.join(" "));
            }
        }
        if has_program && changed().any(|choice| !choice.added_types.is_empty()) {
            text += "To use another type, run `causeway add PACKAGE --include TYPE`.\n";
        }
        Ok(text)
    }
}

/// The words that add a package to the project, or add it again with more flags.
fn add_words(choice: &PackageChoice, project: &Project) -> Result<Vec<String>> {
    let sdk = &choice.sdk;
    let source = match &sdk.spec.source {
        Source::Remote { url, version } => vec![url.clone(), version.clone()],
        Source::Local { path } => vec![path.clone()],
    };
    let mut listed = project.listed_packages()?.into_iter();
    let own = listed.find(|package| package.name == sdk.spec.name());
    own.iter().try_for_each(package_add::ensure_no_checksums)?;
    let own = own.map_or(source, |package| package.words);
    let package = [own, choice.added_flags()].concat();
    Ok(package_add::words(&sdk.plugin, sdk.server.as_deref(), &package))
}

fn describe_package(choice: &PackageChoice) -> String {
    let (spec, mut text) = (&choice.sdk.spec, String::new());
    if !choice.added_types.is_empty() {
        let types = abridged(choice.added_types.iter().cloned(), 3).join(", ");
        text += &format!("Added to the package {} only the types in use: {types}.\n", spec.name());
    }
    if let Some(folder) = spec.working_dir.as_ref().filter(|_| choice.has_new_working_dir) {
        text += &format!(
            "The provider {} runs in {folder}, which its relative paths start from.\n",
            spec.name()
        );
    }
    text
}

/// Stores the settings that only the configuration had, and those of the program's `secrets` that the stack lacks.
fn store_config(converted: &Converted, mut secrets: Vec<&ConfigSecret>, target: &Target, stack: &Stack) -> Result<()> {
    let mut plain = Vec::new();
    for provider in &converted.providers {
        let package = provider.sdk.as_ref().map_or("", |sdk| sdk.spec.name());
        for (name, setting) in provider.new_config.members() {
            let (key, text) = (format!("{package}:{name}"), setting.as_str().unwrap_or_default());
            if setting.is_secret() {
                stack.set_secret(&key, text)?;
            } else {
                plain.push(format!("--plaintext={key}={text}"));
            }
        }
    }
    if !plain.is_empty() {
        stack.run(
            &["config", "set-all"]
                .into_iter()
                .chain(plain.iter().map(String::as_str))
                .collect::<Vec<_>>(),
            "",
        )?;
    }
    let stored = target.stack.config.get(&target.name.project);
    secrets.retain(|secret| !stored.get(&secret.name).is_secret());
    if secrets.len() > 1 {
        // Pulumi takes several at once only as arguments, which other users of the machine could read.
        say(&format!(
            "Storing {} secrets in the stack's config, one at a time",
            secrets.len()
        ));
    }
    for secret in secrets {
        stack.set_secret(&secret.name, &secret.text())?;
    }
    Ok(())
}
