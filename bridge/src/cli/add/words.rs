//! A package's source and flags as words, and what a later `causeway add` makes of them.
//!
//! It goes by the declaration of [`Flags`], so a new flag needs nothing here.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, parser::ValueSource};

use crate::{spec::Flags, text::suggestion};

const INCLUDE: &str = "include";
const EXCLUDE: &str = "exclude";

#[derive(Clone, Debug, Default)]
pub(super) struct PackageWords {
    pub(super) source: Option<String>,
    pub(super) constraint: Option<String>,
    /// By name, without the dashes. A switch has no values.
    flags: BTreeMap<String, Vec<String>>,
}

impl PackageWords {
    /// What a package starts from. `pulumi package add` has the Go bridge's defaults, which programs depend on.
    pub(super) fn of_new_package(typed: &PackageWords, runtime: Option<&str>) -> PackageWords {
        let mut words = PackageWords::default();
        // A manifest has keys for these.
        if typed.values("manifest").is_empty() {
            words.flags.insert("share-types".to_owned(), Vec::new());
            // An integer in .NET and Java has 32 bits, and most of a provider's may need 64. YAML and HCL have no SDK.
            if !matches!(runtime, Some("dotnet" | "java" | "yaml" | "hcl")) {
                words.flags.insert("integers".to_owned(), Vec::new());
            }
        }
        words
    }

    pub(super) fn read(words: &[String]) -> Result<PackageWords> {
        let matches = declaration().no_binary_name(true).try_get_matches_from(words)?;
        Ok(PackageWords::from_arg_matches(&matches)?)
    }

    pub(super) fn to_words(&self) -> Vec<String> {
        let spell = |(name, values): (&String, &Vec<String>)| match values.join(",") {
            values if values.is_empty() => format!("--{name}"),
            values => format!("--{name}={values}"),
        };
        let source = self.source.iter().chain(&self.constraint).cloned();
        source.chain(self.flags.iter().map(spell)).collect()
    }

    pub(super) fn values(&self, flag: &str) -> &[String] {
        self.flags.get(flag).map_or(&[], Vec::as_slice)
    }

    /// The types that it includes or excludes by name.
    pub(super) fn types(&self) -> Vec<String> {
        [self.values(INCLUDE), self.values(EXCLUDE)].concat()
    }

    /// Takes out `FLAG`, or for `FLAG=VALUE,...` those values of it.
    pub(super) fn remove(&mut self, unwanted: &str) -> Result<()> {
        let (flag, values) = flag_and_values(unwanted);
        let declaration = declaration();
        let known: Vec<_> = declaration.get_arguments().filter_map(Arg::get_long).collect();
        ensure!(
            known.contains(&flag),
            "--without: a package has no flag `{flag}`{}",
            suggestion(flag, known)
        );
        let Some(values) = values else {
            self.flags.remove(flag);
            return Ok(());
        };
        for value in values.split(',') {
            let own = self.values(flag);
            if !own.iter().any(|it| it == value) {
                let near = suggestion(value, own.iter().map(String::as_str));
                bail!("--without: the package's --{flag} does not have `{value}`{near}");
            }
            self.remove_value(flag, value);
        }
        Ok(())
    }

    /// Adds to each list, and replaces each other flag. A package that `has_every_type` must not shrink to the types
    /// that were meant to widen it.
    pub(super) fn add_flags(&mut self, typed: &PackageWords, has_every_type: bool) -> Result<()> {
        let declaration = declaration();
        for argument in declaration.get_arguments() {
            let Some((flag, values)) = argument.get_long().and_then(|flag| typed.flags.get_key_value(flag)) else {
                continue;
            };
            if flag == INCLUDE && has_every_type {
                continue;
            }
            let own = self.flags.entry(flag.clone()).or_default();
            if !matches!(argument.get_action(), ArgAction::Append) {
                own.clear();
            }
            for value in values {
                if !own.contains(value) {
                    own.push(value.clone());
                }
            }
        }
        for (flag, opposite) in [(INCLUDE, EXCLUDE), (EXCLUDE, INCLUDE)] {
            for name in typed.values(flag) {
                ensure!(
                    !typed.values(opposite).contains(name),
                    "`{name}` is given to both --include and --exclude; take it out of one"
                );
                self.remove_value(opposite, name);
            }
        }
        ensure!(
            self.flags.get(INCLUDE).is_none_or(|types| !types.is_empty()),
            "that takes out the package's last type; include another, or give `--without include` for all of them"
        );
        Ok(())
    }

    /// An empty `--include` stays, since without it the package would have every type.
    fn remove_value(&mut self, flag: &str, value: &str) {
        let Some(own) = self.flags.get_mut(flag) else {
            return;
        };
        own.retain(|it| it != value);
        if own.is_empty() && flag != INCLUDE {
            self.flags.remove(flag);
        }
    }
}

/// Whether `unwanted` takes out the whole of `--include`.
pub(super) fn is_all_includes(unwanted: &str) -> bool {
    flag_and_values(unwanted) == (INCLUDE, None)
}

fn flag_and_values(unwanted: &str) -> (&str, Option<&str>) {
    let unwanted = unwanted.trim_start_matches('-');
    match unwanted.split_once('=') {
        Some((flag, values)) => (flag, Some(values)),
        None => (unwanted, None),
    }
}

fn declaration() -> Command {
    Flags::augment_args(Command::new("causeway").args_override_self(true))
}

impl Args for PackageWords {
    fn augment_args(command: Command) -> Command {
        Flags::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Flags::augment_args_for_update(command)
    }
}

impl FromArgMatches for PackageWords {
    fn from_arg_matches(matches: &ArgMatches) -> Result<PackageWords, clap::Error> {
        // As for the Go bridge, an empty word is none: scripts pass unset variables.
        let values_of = |id: &str| -> Vec<String> {
            let values = matches.get_raw(id).into_iter().flatten();
            let values = values.filter(|value| !value.is_empty());
            values.map(|value| value.to_string_lossy().into_owned()).collect()
        };
        let mut flags = BTreeMap::new();
        for argument in declaration().get_arguments() {
            let id = argument.get_id().as_str();
            let (Some(flag), Some(ValueSource::CommandLine)) = (argument.get_long(), matches.value_source(id)) else {
                continue;
            };
            if matches!(argument.get_action(), ArgAction::SetTrue) {
                flags.insert(flag.to_owned(), Vec::new());
            } else if !values_of(id).is_empty() {
                flags.insert(flag.to_owned(), values_of(id));
            }
        }
        Ok(PackageWords {
            source: values_of("source").pop(),
            constraint: values_of("constraint").pop(),
            flags,
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        PackageWords::from_arg_matches(matches).map(|words| *self = words)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> PackageWords {
        PackageWords::read(&text.split(' ').map(String::from).collect::<Vec<_>>()).unwrap()
    }

    /// The flags of a package that had `before`, after an add with `typed` and `--without unwanted`; or the error.
    fn changed(before: &str, typed: &str, unwanted: &str) -> String {
        let mut words = read(&format!("aws {before}"));
        let has_every_type = words.values(INCLUDE).is_empty() && !is_all_includes(unwanted);
        let removed = unwanted.split_terminator(' ').try_for_each(|it| words.remove(it));
        match removed.and_then(|()| words.add_flags(&read(&format!("aws {typed}")), has_every_type)) {
            Ok(()) => words.to_words()[1..].join(" "),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn a_flag_that_is_not_typed_again_is_kept() {
        for (before, typed, unwanted, after) in [
            (
                "--include a --share-types",
                "--include b,a",
                "",
                "--include=a,b --share-types",
            ),
            (
                "--working-dir a,b --fullDocs",
                "",
                "",
                "--fullDocs=true --working-dir=a,b",
            ),
            ("--working-dir a", "--working-dir b", "", "--working-dir=b"),
            ("--exclude a,b", "--include a", "", "--exclude=b"),
            ("--refresh-first", "--include a", "", "--refresh-first"),
            (
                "--refresh-first",
                "--include a",
                "include",
                "--include=a --refresh-first",
            ),
            ("--include a,b", "--exclude a", "", "--exclude=a --include=b"),
            ("--include a,b", "--include c", "include", "--include=c"),
            (
                "--exact a.x,a.y --share-types",
                "",
                "--share-types exact=a.x",
                "--exact=a.y",
            ),
            ("--asset a.x", "", "asset=a.x", ""),
        ] {
            assert_eq!(changed(before, typed, unwanted), after, "{before} | {typed}");
        }
    }

    #[test]
    fn a_change_that_cannot_be_meant_is_refused() {
        for (typed, unwanted, cause) in [
            ("--exclude aws_vpc", "", "last type"),
            ("", "include=aws_vpc", "last type"),
            ("", "include=aws_vcp", "did you mean `aws_vpc`"),
            ("", "shared-types", "did you mean `share-types`"),
            ("--include a --exclude a", "", "both"),
        ] {
            let error = changed("--include aws_vpc", typed, unwanted);
            assert!(error.contains(cause), "{error}");
        }
    }
}
