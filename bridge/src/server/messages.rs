//! The engine's messages as the requests and results of operations.

use causeway_proto::pulumi::{
    self as wire, check_request::autonaming::Mode, diff_response::Changes, property_diff::Kind,
};
use prost::Message;
use tonic::{Code, Status};

use crate::{
    error::{Failure, FailureKind},
    ops::{
        CheckRequest, Checked, CreateRequest, Created, DeleteRequest, DiffRequest, Diffed, InvokeRequest, Invoked,
        PropertyDiff, ReadRequest, ReadResult, UpdateRequest, Updated, Verdict,
    },
    pulumi::Property,
    steps::Autonaming,
    values::ChangeKind,
};

impl From<wire::CheckRequest> for CheckRequest {
    fn from(request: wire::CheckRequest) -> Self {
        let autonaming = request.autonaming.map(|options| match options.mode() {
            Mode::Propose => Autonaming::Propose(options.proposed_name),
            Mode::Enforce => Autonaming::Enforce(options.proposed_name),
            Mode::Disable => Autonaming::Disable,
        });
        CheckRequest {
            urn: request.urn.into(),
            inputs: Property::decode(request.news),
            old_inputs: Property::decode(request.olds),
            old_outputs: Property::decode(request.old_outputs),
            random_seed: request.random_seed.to_vec(),
            autonaming: autonaming.unwrap_or_default(),
        }
    }
}

impl From<Checked> for wire::CheckResponse {
    fn from(checked: Checked) -> Self {
        wire::CheckResponse {
            inputs: Some(checked.inputs.to_struct()),
            failures: check_failures(checked.failures),
        }
    }
}

fn check_failures(reasons: Vec<String>) -> Vec<wire::CheckFailure> {
    // Given the property apart, the engine would print its value.
    reasons
        .into_iter()
        .map(|reason| wire::CheckFailure {
            property: String::new(),
            reason,
        })
        .collect()
}

impl From<wire::DiffRequest> for DiffRequest {
    fn from(request: wire::DiffRequest) -> Self {
        DiffRequest {
            urn: request.urn.into(),
            id: request.id,
            inputs: Property::decode(request.news),
            old_inputs: Property::decode(request.old_inputs),
            old_outputs: Property::decode(request.olds),
            ignore_changes: request.ignore_changes,
        }
    }
}

impl From<Diffed> for wire::DiffResponse {
    fn from(diffed: Diffed) -> Self {
        let response = match diffed.verdict {
            Verdict::Unknown => wire::DiffResponse::default(),
            // For a path the engine would print the old value, which may be secret now, and `replaceOnChanges` would act.
            // Given no path it prints all the old inputs, and given only a key that nothing has it prints none.
            Verdict::StoreOnly | Verdict::Deferred => diff_of_keys(vec![String::new()]),
            Verdict::Changes(_) | Verdict::InputChanges(_) => {
                let is_of_inputs = matches!(diffed.verdict, Verdict::InputChanges(_));
                let shown = diffed.changes().iter().filter(|change| change.is_shown);
                wire::DiffResponse {
                    replaces: diffed.replacing_properties(),
                    detailed_diff: shown.map(|change| detail(change, is_of_inputs)).collect(),
                    has_detailed_diff: true,
                    ..diff_of_keys(diffed.changed_properties())
                }
            }
        };
        wire::DiffResponse {
            delete_before_replace: diffed.delete_before_replace,
            ..response
        }
    }
}

/// A diff in which these top-level keys differ.
pub(crate) fn diff_of_keys(diffs: Vec<String>) -> wire::DiffResponse {
    let changes = if diffs.is_empty() {
        Changes::DiffNone
    } else {
        Changes::DiffSome
    };
    wire::DiffResponse {
        changes: changes.into(),
        diffs,
        ..Default::default()
    }
}

fn detail(change: &PropertyDiff, input_diff: bool) -> (String, wire::PropertyDiff) {
    let kind = match (change.kind, change.replaces) {
        (ChangeKind::Add, false) => Kind::Add,
        (ChangeKind::Add, true) => Kind::AddReplace,
        (ChangeKind::Delete, false) => Kind::Delete,
        (ChangeKind::Delete, true) => Kind::DeleteReplace,
        (ChangeKind::Update, false) => Kind::Update,
        (ChangeKind::Update, true) => Kind::UpdateReplace,
    };
    (
        change.path.to_string(),
        wire::PropertyDiff {
            kind: kind.into(),
            input_diff,
        },
    )
}

impl From<wire::CreateRequest> for CreateRequest {
    fn from(request: wire::CreateRequest) -> Self {
        CreateRequest {
            urn: request.urn.into(),
            inputs: Property::decode(request.properties),
            timeout: request.timeout,
            is_preview: request.preview,
        }
    }
}

impl From<Created> for wire::CreateResponse {
    fn from(created: Created) -> Self {
        wire::CreateResponse {
            id: created.id,
            properties: Some(created.outputs.to_struct()),
        }
    }
}

impl From<wire::ReadRequest> for ReadRequest {
    fn from(request: wire::ReadRequest) -> Self {
        ReadRequest {
            urn: request.urn.into(),
            id: request.id,
            inputs: Property::decode(request.inputs),
            outputs: Property::decode(request.properties),
            timeout: request.timeout,
        }
    }
}

impl From<ReadResult> for wire::ReadResponse {
    fn from(found: ReadResult) -> Self {
        let inputs = found.inputs.as_ref().map(Property::to_struct);
        wire::ReadResponse {
            id: found.id,
            properties: Some(found.outputs.to_struct()),
            inputs,
        }
    }
}

impl From<wire::UpdateRequest> for UpdateRequest {
    fn from(request: wire::UpdateRequest) -> Self {
        UpdateRequest {
            urn: request.urn.into(),
            id: request.id,
            inputs: Property::decode(request.news),
            old_inputs: Property::decode(request.old_inputs),
            old_outputs: Property::decode(request.olds),
            ignore_changes: request.ignore_changes,
            timeout: request.timeout,
            is_preview: request.preview,
        }
    }
}

impl From<Updated> for wire::UpdateResponse {
    fn from(updated: Updated) -> Self {
        wire::UpdateResponse {
            properties: Some(updated.outputs.to_struct()),
            refresh_before_update: updated.has_new_id,
        }
    }
}

impl From<wire::DeleteRequest> for DeleteRequest {
    fn from(request: wire::DeleteRequest) -> Self {
        DeleteRequest {
            urn: request.urn.into(),
            id: request.id,
            inputs: Property::decode(request.old_inputs),
            outputs: Property::decode(request.properties),
            timeout: request.timeout,
        }
    }
}

impl From<wire::InvokeRequest> for InvokeRequest {
    fn from(request: wire::InvokeRequest) -> Self {
        InvokeRequest {
            token: request.tok,
            arguments: Property::decode(request.args),
            is_preview: request.preview,
        }
    }
}

impl From<Invoked> for wire::InvokeResponse {
    fn from(invoked: Invoked) -> Self {
        match invoked {
            Invoked::Returned(result) => wire::InvokeResponse {
                r#return: Some(result.to_struct()),
                failures: Vec::new(),
            },
            Invoked::Refused(reasons) => wire::InvokeResponse {
                r#return: None,
                failures: check_failures(reasons),
            },
        }
    }
}

impl From<Failure> for Status {
    fn from(failure: Failure) -> Self {
        let message = failure.to_string();
        let code = match failure.kind {
            FailureKind::UnknownType => Code::NotFound,
            FailureKind::Other => Code::Unknown,
        };
        let Some(partial) = failure.partial else {
            return Status::new(code, message);
        };
        // This detail makes the engine store an object whose create or update has failed.
        let detail = wire::ErrorResourceInitFailed {
            id: partial.id,
            properties: Some(partial.outputs.to_struct()),
            reasons: vec![message.clone()],
            inputs: None,
        };
        let type_url = "type.googleapis.com/pulumirpc.ErrorResourceInitFailed".to_owned();
        let details = vec![prost_types::Any {
            type_url,
            value: detail.encode_to_vec(),
        }];
        let rich = wire::RichStatus {
            code: code.into(),
            message: message.clone(),
            details,
        };
        Status::with_details(code, message, rich.encode_to_vec().into())
    }
}
