//! What an import tells the user, by cause. A state may have thousands of objects with the same thing to say.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::preview::Preview;
use crate::{
    migrate::import::{Converted, Declared, Gap, ImportOutcome},
    pulumi::{STACK_TYPE, Urn},
    steps::Difference,
    text::{abridged, counted},
};

const MAX_CAUSES: usize = 20;
const MAX_NAMES: usize = 3;

/// The names of the resources that each cause holds for.
#[derive(Default)]
struct Causes(BTreeMap<String, Vec<String>>);

impl Causes {
    fn add(&mut self, cause: String, name: impl Into<String>) {
        self.0.entry(cause).or_default().push(name.into());
    }

    fn add_gaps(&mut self, gaps: &BTreeSet<Gap>, name: &str) {
        for gap in gaps {
            match gap {
                Gap::Computed => self.add(COMPUTED.into(), name),
                Gap::Read => self.add(READ.into(), name),
                Gap::WriteOnly(key) => self.add(WRITE_ONLY.into(), key),
            }
        }
    }

    fn lines(self, heading: &str) -> String {
        let line = |(cause, names): (String, Vec<String>)| {
            let count = names.len();
            format!(
                "{cause}\n    {count}: {}",
                abridged(names.into_iter(), MAX_NAMES).join(", ")
            )
        };
        let lines = abridged(self.0.into_iter().map(line), MAX_CAUSES);
        let body: String = lines.iter().map(|line| format!("  {line}\n")).collect();
        if body.is_empty() {
            body
        } else {
            format!("\n{heading}\n{body}")
        }
    }
}

/// A line for each object that needs a word, or in a dry run for all.
pub(super) fn objects(converted: &Converted, outcomes: &[ImportOutcome], lists_all: bool) -> String {
    let mut lines = Vec::new();
    for ((instance, resource), outcome) in converted.file.instances.iter().zip(&converted.resources).zip(outcomes) {
        let (sign, remark) = match outcome {
            ImportOutcome::Added if instance.is_deposed => ('+', "; deposed, so the next `pulumi up` deletes it"),
            ImportOutcome::Added if instance.is_tainted => ('+', "; tainted, so the next `pulumi up` replaces it"),
            ImportOutcome::Changed => ('!', "; the stack has it with other outputs, and keeps those"),
            ImportOutcome::Superseded => (
                '!',
                "; deposed, and left out because this file has been imported before",
            ),
            _ if !lists_all => continue,
            ImportOutcome::Added => ('+', ""),
            ImportOutcome::Present => ('=', "; in the stack already"),
        };
        lines.push(format!(
            "{sign} {} ({}){remark}",
            resource.urn.name(),
            resource.urn.token()
        ));
    }
    let mut lines = abridged(lines.into_iter(), if lists_all { usize::MAX } else { MAX_CAUSES });
    let data_sources = converted.file.left_out.len();
    lines.extend((data_sources > 0).then(|| format!("Data sources left out: {data_sources}")));
    let present = outcomes
        .iter()
        .filter(|outcome| **outcome == ImportOutcome::Present)
        .count();
    lines.extend((present > 0).then(|| format!("In the stack already: {present}")));
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// What the user must look at in the resources at `added`.
pub(super) fn remarks(converted: &Converted, declared: &Declared, added: &[usize]) -> String {
    let (mut gaps, mut warnings) = (Causes::default(), Causes::default());
    for position in added {
        let resource = &converted.resources[*position];
        let (name, type_name) = (
            resource.urn.name(),
            converted.file.instances[*position].address.type_name(),
        );
        for (input, all) in &declared.links[*position].gaps {
            gaps.add_gaps(all, &format!("{name}.{input}"));
        }
        if converted
            .configuration
            .resource(*position)
            .is_some_and(|configured| configured.has_provisioner)
        {
            gaps.add(PROVISIONER.into(), name);
        }
        for warning in &resource.warnings {
            warnings.add(
                format!(
                    "{type_name}: {}",
                    warning.split_whitespace().collect::<Vec<_>>().join(" ")
                ),
                name,
            );
        }
    }
    for (output, all) in &declared.output_gaps {
        gaps.add_gaps(all, &format!("the output {output}"));
    }
    gaps.lines("The program does less than the configuration:") + &warnings.lines("Warnings:")
}

const COMPUTED: &str =
    "These were worked out from other resources, as by a function, and will not follow them in full.";
const READ: &str = "These came from a file, a data source or the clock, which the program does not read again.";
const WRITE_ONLY: &str = "No state has these write-only values. Set each with `pulumi config set --secret KEY`; until \
                          then, a change that needs one is refused.";
const PROVISIONER: &str = "These resources have provisioners, which will not run.";

/// How the next `pulumi up` would change what was imported.
#[derive(Default)]
pub(super) struct Forecast {
    causes: Causes,
    updates: usize,
    /// The objects that would be replaced or deleted, or made a second time.
    pub(super) losses: usize,
    refusals: usize,
    /// The changes to resources of the project's own.
    others: usize,
}

impl Forecast {
    /// As the providers have planned it during the import.
    pub(super) fn planned(converted: &Converted, added: &[usize]) -> Forecast {
        let mut forecast = Forecast::default();
        for position in added {
            let (instance, resource) = (&converted.file.instances[*position], &converted.resources[*position]);
            let tainted = (instance.is_tainted && !instance.is_deposed).then_some(Difference::Replace(Vec::new()));
            if let Some(difference) = tainted.or(resource.difference.clone()) {
                forecast.add(&resource.urn, instance.address.type_name(), &difference);
            }
        }
        forecast
    }

    /// A delete counts if the program `declares_all`. Otherwise it is of a protected resource, and is refused.
    pub(super) fn previewed(converted: &Converted, preview: &Preview, declares_all: bool) -> Forecast {
        let all = || converted.file.instances.iter().zip(&converted.resources);
        let current = all().filter(|(instance, _)| !instance.is_deposed);
        let mut types: HashMap<_, _> = current
            .map(|(instance, it)| (&it.urn, instance.address.type_name()))
            .collect();
        let deposed: Vec<_> = all()
            .filter(|(instance, _)| instance.is_deposed)
            .map(|(_, it)| &it.urn)
            .collect();
        types.extend(converted.providers.iter().map(|provider| (&provider.urn, "provider")));
        let mut forecast = Forecast::default();
        for step in preview.steps.iter().filter(|step| declares_all || step.op != "delete") {
            let is_whole = ["create", "delete"].contains(&step.op.as_str()) && !deposed.contains(&&step.urn);
            match (types.get(&step.urn), step.difference()) {
                (Some(type_name), Some(difference)) => forecast.add(&step.urn, type_name, &difference),
                (Some(type_name), None) if is_whole && *type_name != "provider" => {
                    forecast.losses += 1;
                    forecast
                        .causes
                        .add(format!("{} of {type_name}", step.op), step.urn.name());
                }
                (None, difference) if step.urn.token() != STACK_TYPE => {
                    forecast.others += usize::from(is_whole || difference.is_some());
                }
                _ => {}
            }
        }
        forecast
    }

    fn add(&mut self, urn: &Urn, type_name: &str, difference: &Difference) {
        let because = |properties: &[String]| match properties {
            [] => String::new(),
            _ => format!(", for {}", properties.join(", ")),
        };
        let (count, cause) = match difference {
            Difference::Update(all) => (
                &mut self.updates,
                format!("update in place of {type_name}{}", because(all)),
            ),
            Difference::Replace(all) => (&mut self.losses, format!("REPLACEMENT of {type_name}{}", because(all))),
            Difference::Refused(why) => (
                &mut self.refusals,
                format!("inputs of {type_name} to complete by hand: {why}"),
            ),
        };
        *count += 1;
        self.causes.add(cause, urn.name());
    }

    /// `source` says who has found this.
    pub(super) fn describe(self, source: &str) -> String {
        let Forecast {
            causes,
            updates,
            losses,
            refusals,
            others,
        } = self;
        let mut text = causes.lines(&format!("{source}: {updates} to update, {losses} to replace."));
        if updates + losses + refusals == 0 {
            text += &format!("\n{source}: no changes.\n");
        }
        if losses > 0 {
            text += "Do not run `pulumi up` until you have seen why in `pulumi preview --diff`. Correct the input, or list \
                     it in `ignoreChanges`.\n";
        }
        if others > 0 {
            text += &format!("The program also has changes to {} of its own.\n", counted(others));
        }
        text
    }
}
