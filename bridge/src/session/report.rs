//! All that one request tells the user. Nothing reaches the engine as text but through here, with secrets removed.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use causeway_shim::Diagnostic;

use super::reporter::{Reporter, Severity};
use crate::{
    error::{Error, Failure, FailureKind, Fault, Result, about_resource},
    pulumi::{Property, Segment, Urn},
    secrets::{Redacted, Secrets},
    shape::Shape,
    text::abridged,
};

/// An error's text travels in a header, and is for people to read.
const MAX_TEXT: usize = 16 << 10;
const MAX_FAULTS: usize = 50;

pub(crate) struct Report {
    reporter: Arc<Reporter>,
    pub(crate) urn: Urn,
    /// What the provider's paths lead into.
    pub(crate) shape: Shape,
    /// The secrets of this request and of the provider's settings. Messages hide those of all other requests too.
    pub(crate) secrets: Secrets,
    /// The provider's own.
    pub(crate) warnings: Vec<Diagnostic>,
    notes: Vec<Note>,
    has_hidden: AtomicBool,
}

struct Note {
    severity: Severity,
    fault: Fault,
}

impl Report {
    pub(crate) fn new(reporter: Arc<Reporter>, urn: &Urn, shape: Shape) -> Report {
        Report {
            reporter,
            urn: urn.clone(),
            shape,
            secrets: Secrets::default(),
            warnings: Vec::new(),
            notes: Vec::new(),
            has_hidden: AtomicBool::new(false),
        }
    }

    /// A report for what goes on after this request, about the same secrets.
    pub(crate) fn fork(&self) -> Report {
        Report {
            secrets: self.secrets.clone(),
            ..Report::new(self.reporter.clone(), &self.urn, self.shape.clone())
        }
    }

    /// Notes which parts of an object are secret, and which are in the open.
    pub(crate) fn register(&mut self, object: &Property) {
        self.secrets.register(object, &self.shape);
        self.secrets.register_open(object);
    }

    /// Whether `topic` comes up for the first time in this run.
    pub(crate) fn is_new(&self, topic: impl std::hash::Hash) -> bool {
        self.reporter.is_new(topic)
    }

    pub(crate) fn warn(&mut self, fault: Fault) {
        self.notes.push(Note {
            severity: Severity::Warning,
            fault,
        });
    }

    pub(crate) fn inform(&mut self, text: impl Into<String>) {
        self.notes.push(Note {
            severity: Severity::Info,
            fault: Fault::new(text),
        });
    }

    /// Warns that a preview cannot tell what will happen, since the provider has answered with a `deferral`.
    pub(crate) fn warn_of_deferral(&mut self, type_name: &str, deferral: Error) {
        match deferral {
            Error::Hinted { cause, .. } => self.warn_of_deferral(type_name, *cause),
            Error::Provider(error) => self.warn(Fault::new(format!(
                "{error}. So the result of `{type_name}` is unknown, and `pulumi up` fails if the provider still defers it then"
            ))),
            Error::Ours(_) | Error::Hook(_) => {}
        }
    }

    /// Shows at once what the provider says of its work.
    pub(crate) async fn show_progress(&self, text: &str) {
        let text = cut(self.noted(self.secrets.redacted_output(text.trim_end())));
        self.reporter.show(Severity::Info, &self.urn, text).await;
    }

    /// Turns a fault in the user's values into the reasons of a failed check. Any other error stays one.
    pub(crate) fn check_failures(&self, result: Result<()>) -> Result<Vec<String>> {
        match result {
            Ok(()) => Ok(Vec::new()),
            Err(error) if error.is_refusal() || !matches!(error, Error::Provider(_)) => {
                tracing::debug!(by_provider = !error.diagnostics().is_empty(), "the inputs are refused");
                Ok(self.lines(error))
            }
            Err(error) => Err(error),
        }
    }

    /// An error in the user's terms, on one line.
    pub(crate) fn one_line(&self, error: impl Into<Error>) -> String {
        self.lines(error.into()).join("; ")
    }

    pub(crate) fn failure(&self, error: Error) -> Failure {
        let reason = cut(self.lines(error).join("\n"));
        Failure {
            kind: FailureKind::Other,
            resource: self.urn.name().to_owned(),
            reason,
            partial: None,
        }
    }

    /// Whether anything has been hidden in what this has put in words so far.
    pub(crate) fn has_hidden(&self) -> bool {
        self.has_hidden.load(Ordering::Relaxed)
    }

    /// Shows the warnings and notes that have not been shown yet.
    pub(crate) async fn flush(&self) {
        let warnings = self
            .warnings
            .iter()
            .take(MAX_FAULTS)
            .map(|warning| (Severity::Warning, self.quote(warning)));
        let notes = self.notes.iter().map(|note| (note.severity, self.spell(&note.fault)));
        for (severity, text) in warnings.chain(notes) {
            if self.reporter.is_new((&self.urn, &text)) {
                self.reporter
                    .show(severity, &self.urn, about_resource(self.urn.name(), &text))
                    .await;
            }
        }
    }

    /// Ends a request: shows the warnings, and puts its error in words.
    pub(crate) async fn finish<T>(&self, result: Result<T>) -> Result<T, Failure> {
        self.flush().await;
        result.map_err(|error| self.failure(error))
    }

    /// A line for each fault.
    fn lines(&self, error: Error) -> Vec<String> {
        use causeway_shim::Error::{Deferred, Diagnostics, Exited, Start};
        match error {
            Error::Ours(faults) => abridged(faults.iter().map(|fault| self.spell(fault)), MAX_FAULTS),
            Error::Hook(text) => vec![cut(self.redact(&text))],
            Error::Hinted { cause, hint } => [self.lines(*cause), vec![hint]].concat(),
            Error::Provider(Diagnostics(all)) => abridged(all.iter().map(|each| self.quote(each)), MAX_FAULTS),
            Error::Provider(Exited {
                call,
                status,
                last_words,
            }) => {
                let last_words = self.noted(self.secrets.redacted_output(&last_words));
                vec![cut(Exited {
                    call,
                    status,
                    last_words,
                }
                .to_string())]
            }
            Error::Provider(Start { path, reason }) => {
                let reason = self.noted(self.secrets.redacted_output(&reason));
                vec![cut(Start { path, reason }.to_string())]
            }
            Error::Provider(error @ Deferred(_)) => vec![format!(
                "{error}. Run this again once what it waits for exists, even if this run has made that. \
                 If this stack declares it, name it in `dependsOn`"
            )],
            Error::Provider(error) => vec![cut(self.redact(&error.to_string()))],
        }
    }

    /// A provider's diagnostic, which may quote anything.
    fn quote(&self, diagnostic: &Diagnostic) -> String {
        let path = self.shape.property_path(&diagnostic.path);
        self.spell(&Fault::at(&path, self.redact(&diagnostic.to_string())))
    }

    /// A fault whose text is safe. Its path may still hold a key of a secret map.
    fn spell(&self, fault: &Fault) -> String {
        let mut shape = &self.shape;
        let mut path = fault.path.clone();
        for segment in &mut path.0 {
            shape = match segment {
                Segment::Index(index) => shape.element(*index),
                Segment::Key(key) if matches!(shape.flattened(), Shape::Object(_)) => shape.member(key),
                Segment::Key(key) => {
                    *key = self.redact(key);
                    shape.element(0)
                }
            };
        }
        cut(Fault::at(&path, &fault.reason).to_string())
    }

    fn redact(&self, text: &str) -> String {
        self.noted(self.secrets.redacted(text))
    }

    fn noted(&self, redacted: Redacted) -> String {
        self.has_hidden.fetch_or(redacted.has_hidden, Ordering::Relaxed);
        redacted.text
    }
}

fn cut(mut text: String) -> String {
    if text.len() > MAX_TEXT {
        text.truncate(text.floor_char_boundary(MAX_TEXT));
        text.push_str(" [...]");
    }
    text
}
