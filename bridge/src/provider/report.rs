//! All that one request tells the user. Nothing reaches the engine as text but through here, with secrets removed.

use std::sync::Arc;

use causeway_proto::pulumi::{CheckFailure, log_request::Severity};
use causeway_shim::Diagnostic;
use tonic::Status;

use super::engine::Engine;
use crate::{
    error::{Error, Fault, Result},
    mapping::Shape,
    path::Segment,
    property::Property,
    secrets::Secrets,
};

/// An error's text travels in a header, and is for people to read.
const MAX_TEXT: usize = 16 << 10;
const MAX_FAULTS: usize = 50;

pub(super) struct Report {
    engine: Arc<Engine>,
    pub(super) urn: String,
    /// What the provider's paths lead into.
    shape: Shape,
    /// The secrets of this request and of the provider's settings. Messages hide those of all other requests too.
    pub(super) secrets: Secrets,
    pub(super) warnings: Vec<Diagnostic>,
    notes: Vec<(Severity, Fault)>,
}

impl Report {
    pub(super) fn new(engine: Arc<Engine>, urn: &str, shape: Shape) -> Report {
        let secrets = Secrets::default();
        Report {
            engine,
            urn: urn.to_owned(),
            shape,
            secrets,
            warnings: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// A report for what goes on after this request, about the same secrets.
    pub(super) fn fork(&self) -> Report {
        Report {
            secrets: self.secrets.clone(),
            ..Report::new(self.engine.clone(), &self.urn, self.shape.clone())
        }
    }

    /// From here on, paths lead into another object.
    pub(super) fn turn_to(&mut self, shape: Shape) {
        self.shape = shape;
    }

    /// Reads one of a request's objects, and notes its secrets.
    pub(super) fn receive(&mut self, object: prost::bytes::Bytes) -> Property {
        let property = Property::decode(object);
        self.learn(&property);
        property
    }

    pub(super) fn learn(&mut self, property: &Property) {
        self.secrets.learn(property, &self.shape);
        self.secrets.learn_open(property);
    }

    /// Whether `topic` comes up for the first time in this run.
    pub(super) fn is_new(&self, topic: impl std::hash::Hash) -> bool {
        self.engine.is_new(topic)
    }

    pub(super) fn warn(&mut self, warning: Fault) {
        self.notes.push((Severity::Warning, warning));
    }

    pub(super) fn inform(&mut self, text: String) {
        self.notes.push((Severity::Info, Fault::new(text)));
    }

    /// Turns a fault in the user's values into check failures. Any other error stays one.
    pub(super) fn failures(&self, result: Result<()>) -> Result<Vec<CheckFailure>> {
        match result {
            Ok(()) => Ok(Vec::new()),
            Err(error @ (Error::Ours(_) | Error::Provider(causeway_shim::Error::Diagnostics(_)))) => {
                // Given the property apart, the engine would print its value.
                Ok(self
                    .lines(error)
                    .into_iter()
                    .map(|reason| CheckFailure {
                        property: String::new(),
                        reason,
                    })
                    .collect())
            }
            Err(error) => Err(error),
        }
    }

    /// An error in the user's terms, a line for each fault.
    pub(super) fn lines(&self, error: Error) -> Vec<String> {
        use causeway_shim::Error::{Diagnostics, Exited, Start};
        match error {
            Error::Ours(faults) => abridged(faults.iter().map(|fault| self.spell(fault)), MAX_FAULTS),
            Error::Provider(Diagnostics(all)) => abridged(all.iter().map(|each| self.quote(each)), MAX_FAULTS),
            Error::Provider(Exited {
                call,
                status,
                last_words,
            }) => {
                let last_words = self.secrets.redact_output(&last_words);
                vec![cut(Exited {
                    call,
                    status,
                    last_words,
                }
                .to_string())]
            }
            Error::Provider(Start { path, reason }) => {
                let reason = self.secrets.redact_output(&reason);
                vec![cut(Start { path, reason }.to_string())]
            }
            Error::Provider(error) => vec![cut(self.secrets.redact(&error.to_string()))],
        }
    }

    /// A provider's diagnostic, which may quote anything.
    fn quote(&self, diagnostic: &Diagnostic) -> String {
        self.spell(&Fault::at(
            &self.shape.property_path(&diagnostic.path),
            self.secrets.redact(&diagnostic.to_string()),
        ))
    }

    /// A fault whose text is safe. Its path may still hold a key of a secret map.
    fn spell(&self, fault: &Fault) -> String {
        let (mut shape, mut path) = (&self.shape, fault.path.clone());
        for segment in &mut path.0 {
            shape = match segment {
                Segment::Index(index) => shape.element(*index),
                Segment::Key(key) if matches!(shape.flattened(), Shape::Object(_)) => shape.member(key),
                Segment::Key(key) => {
                    *key = self.secrets.redact(key);
                    shape.element(0)
                }
            };
        }
        cut(Fault::at(&path, &fault.reason).to_string())
    }

    /// Shows the warnings, and turns an error into the reply.
    pub(super) async fn finish<T>(&self, result: Result<T>) -> Result<T, Status> {
        let warnings = self
            .warnings
            .iter()
            .take(MAX_FAULTS)
            .map(|warning| (Severity::Warning, self.quote(warning)));
        for (severity, text) in warnings.chain(self.notes.iter().map(|(severity, note)| (*severity, self.spell(note))))
        {
            if self.engine.is_new((&self.urn, &text)) {
                self.engine.log(severity, &self.urn, self.named(text)).await;
            }
        }
        result.map_err(|error| Status::unknown(cut(self.named(self.lines(error).join("\n")))))
    }

    /// The resource's name in the program.
    pub(super) fn name(&self) -> &str {
        resource_name(&self.urn)
    }

    /// With `--diff`, Pulumi does not say which resource a message is about.
    fn named(&self, text: String) -> String {
        if self.name().is_empty() {
            text
        } else {
            format!("resource '{}': {text}", self.name())
        }
    }
}

/// A resource's name in the program.
pub(super) fn resource_name(urn: &str) -> &str {
    urn.splitn(4, "::").nth(3).unwrap_or_default()
}

/// The first `most` lines, and a count of the rest.
pub(crate) fn abridged(lines: impl ExactSizeIterator<Item = String>, most: usize) -> Vec<String> {
    let rest = (lines.len() > most).then(|| format!("and {} more", lines.len() - most));
    lines.take(most).chain(rest).collect()
}

fn cut(mut text: String) -> String {
    if text.len() > MAX_TEXT {
        text.truncate(text.floor_char_boundary(MAX_TEXT));
        text.push_str(" [...]");
    }
    text
}
