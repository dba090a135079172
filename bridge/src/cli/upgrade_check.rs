//! `causeway upgrade-check`.

use std::{collections::BTreeMap, process::ExitCode};

use anyhow::{Result, ensure};

use super::{pulumi::Stack, table::table};
use crate::{
    host::{Printed, Project, runtime, terminal_installer},
    migrate::{
        PropertyChange,
        upgrade_check::{self, Forecast, Outcome},
    },
    spec::{Source, WantedRelease, is_path},
    text::{abridged, counted},
};

/// The exit statuses of a check that has run. 1 and 2 are those of an error and of a wrong argument.
const CHANGES: u8 = 3;
const BREAKS: u8 = 4;

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 if nothing would change; 3 if there are updates, or properties that differ; 4 \
                        if a resource would be replaced or fail; 1 if the check could not run."
)]
pub(super) struct Arguments {
    /// The provider, as [HOST/]NAMESPACE/TYPE; or the path of its new binary
    source: String,
    /// The release to try, such as 6.46.0 or "~> 6.0" [default: the newest]
    #[arg(value_name = "VERSION")]
    release: Option<String>,
    #[command(flatten)]
    stack: Stack,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments) -> Result<Printed> {
    let source = new_source(arguments)?;
    Project::current().as_ref().map(Project::enter).transpose()?;
    let stack = arguments.stack.reveal()?;
    let forecasts = runtime()?.block_on(upgrade_check::run(&stack, &source))?;
    ensure!(
        !forecasts.is_empty(),
        "the stack has no resource of {}; check the address and the stack",
        arguments.source
    );

    let status = match forecasts.iter().map(|forecast| forecast.outcome).max() {
        Some(Outcome::Replace | Outcome::Fail) => BREAKS,
        Some(Outcome::Update) => CHANGES,
        _ if forecasts.iter().any(|forecast| !forecast.properties.is_empty()) => CHANGES,
        _ => 0,
    };
    let (name, version) = (source.provider_type(), source.version());
    let text = if arguments.json {
        format!(
            "{:#}\n",
            serde_json::json!({"provider": name, "version": version, "resources": forecasts})
        )
    } else {
        describe(&forecasts, &format!("{name} {version}")) + " Nothing was changed.\n"
    };
    Ok(Printed {
        text,
        status: ExitCode::from(status),
    })
}

fn new_source(Arguments { source, release, .. }: &Arguments) -> Result<Source> {
    if is_path(source) {
        ensure!(
            release.is_none(),
            "`{source}` is a path, and takes no version; leave the version out"
        );
        return Ok(Source::Local {
            path: std::path::absolute(source)?.to_string_lossy().into(),
        });
    }
    ensure!(
        !source.contains('@'),
        "give the version as an argument of its own: {}",
        source.replace('@', " ")
    );
    let wanted = WantedRelease::new(source, release.as_deref())?;
    Ok(wanted.at(&terminal_installer()?.choose(&wanted.address, &wanted.constraint)?))
}

pub(super) fn describe(forecasts: &[Forecast], release: &str) -> String {
    let word = |outcome: Outcome| format!("{outcome:?}").to_lowercase();
    let mut lines = vec![["RESOURCE", "TYPE", "OUTCOME", "WHY"].map(String::from)];
    let (mut properties, mut notes) = (BTreeMap::<_, usize>::new(), String::new());
    for forecast in forecasts {
        let Forecast {
            name, token, follows, ..
        } = forecast;
        let paths = if forecast.replaces.is_empty() {
            &forecast.changes
        } else {
            &forecast.replaces
        };
        let mut why = abridged(paths.iter().cloned(), 6);
        let error = forecast.error.as_ref().map(|failure| &failure.reason);
        why.extend(error.map(|error| error.split_whitespace().collect::<Vec<_>>().join(" ")));
        why.extend((!follows.is_empty()).then(|| {
            format!(
                "may change with {}",
                Vec::from_iter(follows.iter().cloned()).join(" and ")
            )
        }));
        lines.push([name.clone(), token.clone(), word(forecast.outcome), why.join(", ")]);
        forecast
            .properties
            .iter()
            .for_each(|change| *properties.entry((token, change)).or_default() += 1);
        notes.extend(forecast.notes.iter().map(|note| format!("warning: {note}\n")));
    }
    let mut text = table(&lines);
    if !properties.is_empty() {
        let line = |((token, it), count): ((&String, &PropertyChange), usize)| {
            let used = format!("{} of {}", if it.input { "input" } else { "output" }, counted(count));
            [token.clone(), it.property.clone(), used, it.change.to_string()]
        };
        let head = [["TYPE", "PROPERTY", "USED AS", "CHANGE"].map(String::from)];
        text += &format!(
            "\n{}",
            table(
                &head
                    .into_iter()
                    .chain(properties.into_iter().map(line))
                    .collect::<Vec<_>>()
            )
        );
    }
    let count = |outcome| forecasts.iter().filter(|forecast| forecast.outcome == outcome).count();
    let counts = [Outcome::Same, Outcome::Update, Outcome::Replace, Outcome::Fail].map(count);
    let [same, update, replace, fail] = counts;
    format!(
        "{text}\n{notes}{}With {release}: {same} the same, {update} to update, {replace} to replace, {fail} failing.",
        if notes.is_empty() { "" } else { "\n" }
    )
}
