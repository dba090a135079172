//! `causeway upgrade-check`.

use std::{
    collections::{BTreeMap, HashSet},
    process::ExitCode,
};

use anyhow::{Context, Result, anyhow, ensure};
use causeway_shim::Value;
use serde::Serialize;

use super::{import::counted, installer, jobs::run_all, pulumi::Stack};
use crate::{
    info::{ProviderInfo, Source, is_path},
    moving::{
        changes::PropertyChange,
        deployment::{self, Resource, resources, users},
        export::objection,
        packages::is_from,
    },
    project::Project,
    property::Property,
    provider::{Direct, Forecast, Outcome, abridged, runtime},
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

#[derive(Serialize)]
struct Row<'a> {
    urn: &'a str,
    name: &'a str,
    #[serde(rename = "type")]
    token: &'a str,
    /// The release that it is on now.
    from: String,
    #[serde(flatten)]
    forecast: Forecast,
    /// The resources that it takes inputs from and that would be replaced. It may change with them.
    follows: Vec<&'a str>,
}

pub(super) fn run(arguments: &Arguments, status: &mut ExitCode) -> Result<String> {
    let source = new_source(arguments)?;
    Project::current()
        .map(|project| std::env::set_current_dir(project.folder()))
        .transpose()?;
    let (state, settings) = (arguments.stack.reveal()?, arguments.stack.settings()?);
    Direct::remember_stack(&state, &settings);
    let rows = runtime()?.block_on(rehearse(&state, &settings, &source))?;
    ensure!(
        !rows.is_empty(),
        "the stack has no resource of {}; check the address and the stack",
        arguments.source
    );
    *status = ExitCode::from(match rows.iter().map(|row| row.forecast.outcome).max() {
        Some(Outcome::Replace | Outcome::Fail) => BREAKS,
        Some(Outcome::Update) => CHANGES,
        _ if rows.iter().any(|row| !row.forecast.properties.is_empty()) => CHANGES,
        _ => 0,
    });
    let (name, version) = source.release();
    Ok(match arguments.json {
        true => format!(
            "{:#}\n",
            serde_json::json!({"provider": name, "version": version, "resources": rows})
        ),
        false => describe(&rows, &format!("{name} {version}")),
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
    let (address, constraint) = (source.parse()?, release.as_deref().map(str::parse).transpose()?);
    let version = installer()?.choose(&address, &constraint.unwrap_or_default())?;
    Ok(Source::Remote {
        url: address.to_string(),
        version: version.to_string(),
    })
}

/// Runs the new release in the place of each provider of the stack that is an earlier one.
async fn rehearse<'a>(state: &'a Value, config: &Property, source: &Source) -> Result<Vec<Row<'a>>> {
    let is_earlier = |old: &ProviderInfo| match source {
        Source::Remote { url, .. } => url.parse().is_ok_and(|address| is_from(&old.source, &address)),
        Source::Local { .. } => old.source.release().0 == source.release().0,
    };
    let (mut checked, mut users) = (BTreeMap::new(), users(state));
    for provider in resources(state) {
        let Some(old) = provider.package()?.filter(is_earlier) else {
            continue;
        };
        let mut users = users.remove(provider.reference().as_str()).unwrap_or_default();
        users.retain(|(_, resource)| !resource.is("delete") && objection(*resource).is_none());
        if users.is_empty() {
            continue;
        }
        let settings = if provider.is_default_provider() {
            config.get(old.name()).clone()
        } else {
            provider.settings()
        };
        let info = ProviderInfo {
            source: source.clone(),
            hashes: Vec::new(),
            ..old.clone()
        };
        let forecasts = Direct::with(&info, async |direct| {
            let configured = direct.configure(&settings).await;
            match configured.with_context(|| format!("the settings of the provider {}", provider.name())) {
                Ok(_) => run_all("Planning", users.iter().map(|(_, resource)| direct.rehearse(*resource))).await,
                Err(error) => Ok(users.iter().map(|_| Forecast::failed(anyhow!("{error:#}"))).collect()),
            }
        });
        for ((position, resource), forecast) in users.iter().zip(forecasts.await?) {
            checked.insert(
                *position,
                (
                    *resource,
                    old.source.release().1.to_owned(),
                    forecast.under_engine(*resource),
                ),
            );
        }
    }
    let replaced = checked
        .values()
        .filter(|(.., forecast)| forecast.outcome == Outcome::Replace);
    let replaced: HashSet<_> = replaced.map(|(resource, ..)| resource.urn()).collect();
    let row = |(resource, from, forecast): (Resource<'a>, _, _)| {
        let mut follows: Vec<_> = resource
            .sources()
            .filter(|urn| replaced.contains(urn))
            .map(deployment::name)
            .collect();
        follows.sort_unstable();
        follows.dedup();
        Row {
            urn: resource.urn(),
            name: resource.name(),
            token: resource.text("type"),
            from,
            forecast,
            follows,
        }
    };
    Ok(checked.into_values().map(row).collect())
}

fn describe(rows: &[Row], release: &str) -> String {
    let word = |outcome: Outcome| format!("{outcome:?}").to_lowercase();
    let mut lines = vec![["RESOURCE", "TYPE", "OUTCOME", "WHY"].map(String::from)];
    let (mut properties, mut notes) = (BTreeMap::<_, usize>::new(), String::new());
    for Row {
        name,
        token,
        forecast,
        follows,
        ..
    } in rows
    {
        let paths = if forecast.replaces.is_empty() {
            &forecast.changes
        } else {
            &forecast.replaces
        };
        let mut why = abridged(paths.iter().cloned(), 6);
        let error = forecast
            .error
            .as_deref()
            .map(|error| error.trim_start_matches(&format!("resource '{name}': ")));
        why.extend(error.map(|error| error.split_whitespace().collect::<Vec<_>>().join(" ")));
        why.extend((!follows.is_empty()).then(|| format!("may change with {}", follows.join(" and "))));
        lines.push([(*name).into(), (*token).into(), word(forecast.outcome), why.join(", ")]);
        forecast
            .properties
            .iter()
            .for_each(|change| *properties.entry((token, change)).or_default() += 1);
        notes.extend(forecast.notes.iter().map(|note| format!("warning: {note}\n")));
    }
    let mut text = table(&lines);
    if !properties.is_empty() {
        let line = |((token, it), count): ((&&str, &PropertyChange), usize)| {
            let used = format!("{} of {}", if it.input { "input" } else { "output" }, counted(count));
            [(*token).into(), it.property.clone(), used, it.change.to_string()]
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
    let count = |outcome| rows.iter().filter(|row| row.forecast.outcome == outcome).count();
    let counts = [Outcome::Same, Outcome::Update, Outcome::Replace, Outcome::Fail].map(count);
    let [same, update, replace, fail] = counts;
    format!(
        "{text}\n{notes}{}With {release}: {same} the same, {update} to update, {replace} to replace, {fail} failing. \
         Nothing was changed.\n",
        if notes.is_empty() { "" } else { "\n" }
    )
}

fn table(lines: &[[String; 4]]) -> String {
    let width = |column: usize| {
        lines
            .iter()
            .map(|line| line[column].chars().count())
            .max()
            .unwrap_or(0)
            .min(60)
    };
    let [a, b, c] = [0, 1, 2].map(width);
    let line = |[first, second, third, last]: &[String; 4]| {
        format!(
            "{}\n",
            format!("{first:a$}  {second:b$}  {third:c$}  {last}").trim_end()
        )
    };
    lines.iter().map(line).collect()
}
