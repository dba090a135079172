//! The span of a call to the provider. It takes only names from the messages, since any other text may hold a secret.

use causeway_proto::tfplugin::{diagnostic::Severity, *};
use tracing::{Span, field};

/// The fields that start with `otel.` are those that `tracing-opentelemetry` reads.
pub(crate) fn begin(call: &'static str, request: &impl Request) -> Span {
    tracing::debug_span!(
        "provider",
        otel.name = call,
        otel.kind = "client",
        otel.status_code = field::Empty,
        "type" = request.subject(),
        outcome = field::Empty,
    )
}

pub(crate) fn end(span: Span, reply: &Result<tonic::Response<impl Reply>, tonic::Status>) {
    if span.is_disabled() {
        return;
    }
    let has_failed = match reply {
        Ok(reply) => {
            let has_errors = reply.get_ref().has_errors();
            span.record("outcome", if has_errors { "Diagnostics" } else { "Ok" });
            has_errors
        }
        Err(status) => {
            span.record("outcome", field::debug(status.code()));
            // This is how an older provider says that it lacks a feature.
            status.code() != tonic::Code::Unimplemented
        }
    };
    if has_failed {
        span.record("otel.status_code", "error");
    }
}

pub(crate) trait Request {
    /// The type or function that it is about.
    fn subject(&self) -> Option<&str> {
        None
    }
}

pub(crate) trait Reply {
    fn has_errors(&self) -> bool {
        false
    }
}

macro_rules! subjects {
    ($field:ident: $($request:ty),*) => {$(
        impl Request for $request {
            fn subject(&self) -> Option<&str> {
                Some(&self.$field)
            }
        }
    )*};
}

impl Request for Empty {}
impl Request for ValidateProviderRequest {}
impl Request for ConfigureRequest {}
subjects!(name: CallRequest);
subjects!(action_type: ActionRequest, ValidateActionRequest);
subjects!(target_type_name: MoveRequest);
subjects!(type_name:
    ApplyRequest, ImportRequest, LeaseRequest, ListRequest, OpenRequest, PlanRequest, ReadDataSourceRequest, ReadRequest,
    UpgradeIdentityRequest, UpgradeRequest, ValidateDataSourceRequest, ValidateListRequest, ValidateResourceRequest
);

macro_rules! with_diagnostics {
    ($($reply:ty),*) => {$(
        impl Reply for $reply {
            fn has_errors(&self) -> bool {
                self.diagnostics.iter().any(|it| it.severity() != Severity::Warning)
            }
        }
    )*};
}

impl Reply for Empty {}
impl<T> Reply for tonic::Streaming<T> {}
impl Reply for CallResponse {
    fn has_errors(&self) -> bool {
        self.error.is_some()
    }
}
with_diagnostics! {
    ApplyResponse, Diagnostics, IdentitySchemasResponse, ImportResponse, MoveResponse, OpenResponse, PlanActionResponse,
    PlanResponse, ReadDataSourceResponse, ReadResponse, RenewResponse, SchemaResponse, UpgradeIdentityResponse,
    UpgradeResponse, ValidateProviderResponse
}
