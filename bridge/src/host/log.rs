//! The log of what Causeway itself does. Events name resources, types and calls, and never a value.

use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow};
use tracing::{Subscriber, level_filters::LevelFilter};
use tracing_subscriber::{
    Layer,
    filter::Targets,
    fmt::{
        format::Writer,
        time::{FormatTime, SystemTime},
        writer::BoxMakeWriter,
    },
    prelude::*,
    registry::LookupSpan,
};

use super::{environment::variable, files::private_file, traces};

/// What each line starts with. The processes of a run all write to one file.
struct TimeAndProcess;

impl FormatTime for TimeAndProcess {
    fn format_time(&self, line: &mut Writer) -> std::fmt::Result {
        SystemTime.format_time(line)?;
        write!(line, " [{}]", std::process::id())
    }
}

/// Starts the log, if `CAUSEWAY_LOG` asks for one, and passes spans on if traces are on.
pub(crate) fn start_log() -> Result<()> {
    let log = variable("CAUSEWAY_LOG").map(|level| log_layer(&level)).transpose()?;
    let traces = traces::layer();
    // With no subscriber, a span or an event costs one comparison.
    if log.is_none() && traces.is_none() {
        return Ok(());
    }
    // Only our own crates are let through, since the gRPC and HTTP libraries log what they carry.
    let ours = Targets::new()
        .with_target("causeway_bridge", LevelFilter::TRACE)
        .with_target("causeway_shim", LevelFilter::TRACE);
    tracing_subscriber::registry()
        .with(log)
        .with(traces)
        .with(ours)
        .try_init()?;
    tracing::info!(version = crate::VERSION, os = std::env::consts::OS, "Causeway starts");
    Ok(())
}

fn log_layer<S: Subscriber + for<'a> LookupSpan<'a>>(level: &str) -> Result<impl Layer<S> + use<S>> {
    let level: LevelFilter = level
        .trim()
        .parse()
        .map_err(|_| anyhow!("CAUSEWAY_LOG is `{level}`; set it to off, error, warn, info, debug or trace"))?;
    let writer = match variable("CAUSEWAY_LOG_FILE") {
        None => BoxMakeWriter::new(std::io::stderr),
        Some(path) => {
            let file = private_file().create(true).append(true).open(&path);
            let file =
                file.with_context(|| format!("cannot write to CAUSEWAY_LOG_FILE ({path}); correct or unset it"))?;
            BoxMakeWriter::new(Arc::new(file))
        }
    };
    let format = tracing_subscriber::fmt::layer()
        .with_writer(writer)
        .with_timer(TimeAndProcess)
        .with_target(false);
    Ok(format.with_filter(level))
}
