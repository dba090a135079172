//! `causeway state export`.

use std::{collections::HashMap, io::Write, path::PathBuf};

use anyhow::{Context, Result, ensure};
use causeway_shim::{Address, Value, statefile::ProviderConfig};

use super::{
    import::counted,
    pulumi::{Stack, ensure_settled},
    uuid, write_private,
};
use crate::{
    info::Source,
    moving::{
        deployment::{resources, users},
        export::{Aliases, Released, objection, provider_config, state_file},
    },
    project::Project,
    property::Property,
    provider::{Direct, runtime},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The state file to write, which must not exist. It holds secrets in plain text [default: standard output]
    file: Option<PathBuf>,
    #[command(flatten)]
    stack: Stack,
}

pub(super) fn run(arguments: &Arguments) -> Result<String> {
    let path = arguments
        .file
        .as_ref()
        .filter(|path| *path != "-")
        .map(std::path::absolute)
        .transpose()?;
    if let Some(path) = &path {
        ensure!(
            !path.exists(),
            "{} exists; move it away, or give another name",
            path.display()
        );
    }
    Project::current()
        .map(|project| std::env::set_current_dir(project.folder()))
        .transpose()?;
    let (state, mut notes) = (arguments.stack.reveal()?, Vec::new());
    ensure_settled(&state)?;
    Direct::remember_stack(&state, &Property::Null);
    let released = runtime()?
        .block_on(release(&state, &mut notes))
        .context("nothing was exported")?;
    let (mut file, left_out) = state_file(&state, released)?;
    file.lineage = uuid();
    let text = file.write()?;
    match &path {
        Some(path) => write_private(path, &text)?,
        // Unlike a report, a state that is cut short must be an error.
        None => std::io::stdout()
            .write_all(text.as_bytes())
            .context("cannot write the state")?,
    }
    notes.extend(left_out.iter().map(|line| format!("Left out {line}")));
    notes.push(format!(
        "Exported {}. The stack is unchanged.",
        counted(file.instances.len())
    ));
    _ = writeln!(std::io::stderr(), "{}", notes.join("\n"));
    Ok(String::new())
}

/// Each bridged resource, by its position in the state.
async fn release(state: &Value, notes: &mut Vec<String>) -> Result<HashMap<usize, (Released, ProviderConfig)>> {
    let (mut released, mut aliases, mut users) = (HashMap::new(), Aliases::default(), users(state));
    for provider in resources(state) {
        let (Some(info), Some(users)) = (provider.package()?, users.remove(provider.reference().as_str())) else {
            continue;
        };
        let source: Address = match &info.source {
            Source::Remote { url, .. } => url.parse()?,
            Source::Local { path } => {
                let guess: Address = info.source.release().0.parse().or_else(|_| info.name().parse())?;
                let remedy = "if that is wrong, run `tofu state replace-provider`";
                notes.push(format!(
                    "warning: {path} has no address, and is written as {guess}; {remedy}"
                ));
                guess
            }
        };
        let config = provider_config(provider, &source, &mut aliases);
        Direct::with(&info, async |direct| {
            for (position, resource) in users.into_iter().filter(|(_, resource)| objection(*resource).is_none()) {
                let (inputs, outputs) = (resource.properties("inputs"), resource.properties("outputs"));
                let object = direct
                    .release(resource.urn(), resource.text("id"), &inputs, &outputs)
                    .await?;
                notes.extend(
                    direct
                        .take_notes(resource.urn())
                        .iter()
                        .map(|note| format!("warning: {note}")),
                );
                released.insert(position, (object, config.clone()));
            }
            Ok(())
        })
        .await?;
    }
    Ok(released)
}
