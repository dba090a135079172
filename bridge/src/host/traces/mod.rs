//! Exporting our spans as OpenTelemetry traces. Like the log, they name resources, types and calls, and never a value.

mod destination;
mod exporter;

use std::{collections::HashMap, sync::OnceLock, time::Duration};

use anyhow::Result;
use opentelemetry::{
    Context, KeyValue,
    propagation::TextMapPropagator,
    trace::{TraceContextExt, Tracer, TracerProvider},
};
use opentelemetry_sdk::{
    Resource,
    propagation::TraceContextPropagator,
    trace::{BatchConfigBuilder, BatchSpanProcessor, SdkTracer, SdkTracerProvider},
};
use tracing::{Metadata, Subscriber};
use tracing_subscriber::{Layer, filter::filter_fn, registry::LookupSpan};

use self::{
    destination::{Destination, Receiver},
    exporter::Exporter,
};
use super::environment::variable;

/// How long our end waits for the collector. Of the engine's five seconds, ending the provider may have taken two.
const MAX_FLUSH: Duration = Duration::from_secs(1);

/// Set only if traces are on.
static TRACES: OnceLock<Traces> = OnceLock::new();

struct Traces {
    provider: SdkTracerProvider,
    tracer: SdkTracer,
    receiver: Receiver,
    /// The span of this process. It begins with the first runtime, so a command that runs no provider sends nothing.
    process: OnceLock<Context>,
}

/// Sends the last spans when it is dropped.
pub(super) struct Flush;

impl Drop for Flush {
    fn drop(&mut self) {
        let Some(traces) = TRACES.get() else { return };
        if let Some(process) = traces.process.get() {
            process.span().end();
        }
        _ = traces.provider.shutdown_with_timeout(MAX_FLUSH);
    }
}

/// Starts the exporter, if Pulumi or the environment asks for traces.
pub(super) fn start() -> Result<()> {
    let Some(destination) = Destination::find(variable)? else {
        return Ok(());
    };
    // A plugin may be killed, so spans wait only a moment. The queue holds what a busy run makes meanwhile.
    let batches = BatchConfigBuilder::default()
        .with_scheduled_delay(Duration::from_secs(1))
        .with_max_export_batch_size(512)
        .with_max_queue_size(16_384);
    let processor = BatchSpanProcessor::new(Exporter::new(&destination)?, batches.build());
    let provider = SdkTracerProvider::builder()
        .with_resource(resource())
        .with_span_processor(processor)
        .build();
    _ = TRACES.set(Traces {
        tracer: provider.tracer("causeway"),
        provider,
        receiver: destination.receiver,
        process: OnceLock::new(),
    });
    Ok(())
}

/// What hands spans to the exporter, if there is one. Events stay in the log.
pub(super) fn layer<S: Subscriber + for<'a> LookupSpan<'a>>() -> Option<impl Layer<S>> {
    let layer = tracing_opentelemetry::layer()
        .with_tracer(TRACES.get()?.tracer.clone())
        .with_location(false)
        .with_target(false)
        .with_threads(false)
        .with_tracked_inactivity(false);
    Some(layer.with_filter(filter_fn(|it: &Metadata| it.is_span())))
}

pub(crate) fn is_tracing() -> bool {
    TRACES.get().is_some()
}

/// The caller's span, if `header` gives valid fields of W3C Trace Context.
pub(crate) fn remote_parent(header: impl Fn(&str) -> Option<String>) -> Option<Context> {
    let propagator = TraceContextPropagator::new();
    let fields: HashMap<String, String> = propagator
        .fields()
        .filter_map(|name| Some((name.to_owned(), header(name)?)))
        .collect();
    let parent = propagator.extract_with_context(&Context::new(), &fields);
    parent.has_active_span().then_some(parent)
}

/// Puts this thread's spans that have no parent under that of the process, so that each is not a trace by itself.
pub(super) fn adopt_thread() {
    // An engine that traces names the parent of each call, and a span of ours would lie outside its trace.
    let Some(traces) = TRACES.get().filter(|it| it.receiver != Receiver::Engine) else {
        return;
    };
    let process = traces.process.get_or_init(|| {
        let parent = remote_parent(|name| variable(&name.to_uppercase())).unwrap_or_default();
        parent.with_span(traces.tracer.start_with_context(program(), &parent))
    });
    // It holds for the rest of the thread's life.
    std::mem::forget(process.clone().attach());
}

/// What the variables say of this process, which is named for its program unless they name a service.
fn resource() -> Resource {
    let named = Resource::builder().build().get(&"service.name".into());
    let mut resource = Resource::builder();
    if named.is_none_or(|name| name.as_str().starts_with("unknown_service")) {
        resource = resource.with_service_name(program());
    }
    resource
        .with_attribute(KeyValue::new("causeway.version", crate::VERSION))
        .with_attribute(KeyValue::new("process.pid", i64::from(std::process::id())))
        .build()
}

fn program() -> String {
    let path = std::path::PathBuf::from(std::env::args_os().next().unwrap_or_default());
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
