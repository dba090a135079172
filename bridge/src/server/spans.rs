//! The span of each call from the engine.

use opentelemetry::trace::Status as SpanStatus;
use tonic::{Code, Status, metadata::MetadataMap};
use tracing::{Instrument, Span};
use tracing_opentelemetry::OpenTelemetrySpanExt;

use crate::host::{is_tracing, remote_parent};

/// The span of a request, from its name and any fields. Those are exported, so none may hold a value.
macro_rules! span_of {
    ($request:expr, $name:literal $(, $field:ident = $value:expr)* $(,)?) => {
        $crate::server::spans::join_trace(
            tracing::debug_span!($name, $($field = $value,)* otel.kind = tracing::field::Empty),
            $request.metadata(),
        )
    };
}
pub(super) use span_of;

/// Makes `span` a child of the engine's own for this call.
pub(super) fn join_trace(span: Span, metadata: &MetadataMap) -> Span {
    if is_tracing() {
        span.record("otel.kind", "server");
        let header = |name: &str| Some(metadata.get(name)?.to_str().ok()?.to_owned());
        if let Some(parent) = remote_parent(header) {
            _ = span.set_parent(parent);
        }
    }
    span
}

/// Does a request's work within its span.
pub(super) async fn within<T>(span: Span, work: impl Future<Output = Result<T, Status>>) -> Result<T, Status> {
    let mut outcome = Outcome {
        span,
        code: Code::Internal,
    };
    let result = work.instrument(outcome.span.clone()).await;
    outcome.code = result.as_ref().map_or_else(Status::code, |_| Code::Ok);
    result
}

/// Records itself when dropped, so that work that panics or is abandoned has one too. An error's message is left out,
/// since it may quote a value.
struct Outcome {
    span: Span,
    code: Code,
}

impl Drop for Outcome {
    fn drop(&mut self) {
        if !is_tracing() {
            return;
        }
        self.span.set_attribute("outcome", format!("{:?}", self.code));
        if self.code != Code::Ok {
            self.span.set_status(SpanStatus::error(""));
        }
    }
}
