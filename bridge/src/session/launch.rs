//! Where a provider's log and its schemas go.

use std::{io::Write, sync::Arc};

use causeway_shim::{Launch, LogLevel, Provider};

use super::reporter::{Reporter, Severity};
use crate::{
    error::{Error, Result},
    host::{is_first_today, private_file, schema_cache, variable},
    pulumi::Urn,
    secrets::Secrets,
};

/// What `causeway add` sets for the plugin, once it has asked the provider for its schemas itself.
pub(crate) const SCHEMAS_ARE_FRESH: &str = "CAUSEWAY_SCHEMAS_ARE_FRESH";

/// A package that is being added is made of the provider's own answer, which also mends whatever the cache holds.
pub(crate) fn with_schema_cache(launch: Launch, is_added: bool) -> Launch {
    let Some(cache) = schema_cache().filter(|_| variable("CAUSEWAY_NO_SCHEMA_CACHE").is_none()) else {
        return launch;
    };
    let launch = launch.schema_cache(cache.root());
    if is_added && variable(SCHEMAS_ARE_FRESH).is_none() {
        launch.refresh_schemas()
    } else {
        launch
    }
}

/// What to tell the user if the schema cache cannot be written, unless they have been told.
pub(crate) fn schema_cache_warning(provider: &Provider) -> Option<String> {
    let fault = provider.schema_cache_fault()?;
    let folder = schema_cache()?.root().display().to_string();
    is_first_today(&folder).then(|| {
        format!(
            "cannot write the schema cache in {folder}: {fault}. Providers start more slowly without it; make that \
             folder writable, or set CAUSEWAY_NO_SCHEMA_CACHE=1"
        )
    })
}

/// Passes a provider's log on without secrets, if the user has asked for it.
pub(crate) fn with_log(launch: Launch, reporter: &Arc<Reporter>) -> Result<Launch> {
    let level = variable("TF_LOG_PROVIDER").or_else(|| variable("TF_LOG"));
    let Some(level) = level.filter(|level| !level.eq_ignore_ascii_case("off")) else {
        return Ok(launch);
    };
    // As in Terraform, any other word means everything.
    let level = level.parse().unwrap_or(LogLevel::Trace);
    let sink = sink(reporter)?;
    Ok(launch.log(move |of_line, line| {
        if of_line >= level {
            sink(format!("[{}] {line}", format!("{of_line:?}").to_uppercase()));
        }
    }))
}

/// Where log lines go: to `TF_LOG_PATH`, or else to the engine.
fn sink(reporter: &Arc<Reporter>) -> Result<Box<dyn Fn(String) + Send + Sync>> {
    let redact = |line: String| Secrets::default().redacted_output(&line).text;
    if let Some(path) = variable("TF_LOG_PATH") {
        let unusable = |error| {
            Error::new(format!(
                "cannot write to TF_LOG_PATH ({path}): {error}; correct or unset it"
            ))
        };
        let file = private_file().create(true).append(true).open(&path).map_err(unusable)?;
        return Ok(Box::new(move |line| {
            _ = (&file).write_all((redact(line) + "\n").as_bytes())
        }));
    }
    // Lines that come faster than the engine takes them are dropped, so that the provider never waits.
    let (lines, mut queue) = tokio::sync::mpsc::channel(1024);
    let reporter = reporter.clone();
    tokio::spawn(async move {
        while let Some(line) = queue.recv().await {
            reporter.show(Severity::Info, &Urn::default(), redact(line)).await;
        }
    });
    Ok(Box::new(move |line| _ = lines.try_send(line)))
}
