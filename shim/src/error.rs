//! What can go wrong, in the provider's words or in ours.

use std::{fmt, path::PathBuf};

use crate::value::{Path, ValueError};

/// The result of anything that involves a provider.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A warning or an error about an object. A provider's own text may quote any value that it was given.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// What happened, in a line.
    pub summary: String,
    /// More about it, or nothing.
    pub detail: String,
    /// The attribute concerned, or the empty path.
    pub path: Path,
}

impl fmt::Display for Diagnostic {
    /// Leaves the path out, for the caller to spell in its user's terms.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.detail.trim() {
            "" => write!(f, "{}", self.summary.trim()),
            detail => write!(f, "{}: {detail}", self.summary.trim().trim_end_matches([':', '.'])),
        }
    }
}

/// Why an operation failed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The config does not fit the schema, or the provider refused, or it broke a rule of the protocol.
    #[error("{}", list(.0))]
    Diagnostics(Vec<Diagnostic>),
    /// A provider's address or version constraint cannot be read, or the provider cannot be got from there.
    #[error("{0}")]
    Source(String),
    /// The provider could not be started.
    #[error("cannot start the provider {}: {reason}", path.display())]
    Start {
        /// Its binary.
        path: PathBuf,
        /// What went wrong, with what it printed.
        reason: String,
    },
    /// The provider's process ended before it answered.
    #[error("the provider exited during {call} ({status}){last_words}")]
    Exited {
        /// The call that got no answer.
        call: &'static str,
        /// Its exit status or signal.
        status: String,
        /// What it printed last, as lines to append to a sentence.
        last_words: String,
    },
    /// A call failed, though the provider still runs.
    #[error("the provider's {call} call failed: {reason}")]
    Call {
        /// The call.
        call: &'static str,
        /// gRPC's account of it.
        reason: String,
    },
    /// The provider has no resource type, data source, ephemeral resource, function or action of this name.
    #[error("the provider has no type `{0}`")]
    UnknownType(String),
    /// The state was written under a later schema than this provider's.
    #[error(
        "the state was written by a newer release of the provider (it has schema version {stored}, and this release \
         reads up to version {current}); go back to the newer release"
    )]
    NewerState {
        /// The state's schema version.
        stored: i64,
        /// The provider's.
        current: i64,
    },
    /// The identity was written under a later identity schema than this provider's.
    #[error(
        "the object's identity was written by a newer release of the provider (it has version {stored}, and this \
         release reads up to version {current}); go back to the newer release"
    )]
    NewerIdentity {
        /// The version of the stored identity.
        stored: i64,
        /// The provider's.
        current: i64,
    },
    /// The provider cannot plan or read this until something else has been applied. Nothing has changed.
    #[error("the provider has deferred this: {0}")]
    Deferred(&'static str),
    /// The provider lacks the feature that was used.
    #[error("{0}")]
    Unsupported(String),
}

impl Error {
    /// Whether the provider refused a config because it combines attributes that exclude each other.
    pub fn is_attribute_conflict(&self) -> bool {
        // The protocol has no code for this, so it goes by the summaries that HashiCorp's SDKs write.
        const SUMMARIES: [&str; 3] = [
            "Conflicting configuration arguments",
            "Invalid combination of arguments",
            "Invalid Attribute Combination",
        ];
        let Error::Diagnostics(errors) = self else {
            return false;
        };
        errors.iter().any(|error| SUMMARIES.contains(&error.summary.as_str()))
    }

    /// The provider broke a rule of the protocol in each of these places.
    pub(crate) fn provider_bug(summary: &str, faults: impl IntoIterator<Item = ValueError>) -> Error {
        let diagnostic = |fault: ValueError| Diagnostic {
            summary: format!("the provider {summary}"),
            detail: format!(
                "{}. This is a bug in the provider; report it to its maintainers",
                fault.reason
            ),
            path: fault.path,
        };
        Error::Diagnostics(faults.into_iter().map(diagnostic).collect())
    }
}

impl From<Vec<ValueError>> for Error {
    fn from(faults: Vec<ValueError>) -> Self {
        let diagnostic = |ValueError { path, reason }| Diagnostic {
            summary: reason,
            detail: String::new(),
            path,
        };
        Error::Diagnostics(faults.into_iter().map(diagnostic).collect())
    }
}

fn list(diagnostics: &[Diagnostic]) -> String {
    let line = |each: &Diagnostic| {
        if each.path.is_empty() {
            each.to_string()
        } else {
            format!("{}: {each}", each.path)
        }
    };
    diagnostics.iter().map(line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_conflict_is_known_by_the_whole_summary_of_any_one_error() {
        let refusal = |summaries: &[&str]| {
            Error::from(Vec::from_iter(
                summaries.iter().map(|summary| ValueError::new(*summary)),
            ))
        };
        assert!(refusal(&["Missing required argument", "Invalid Attribute Combination"]).is_attribute_conflict());
        assert!(!refusal(&["Invalid Attribute Combination of ours"]).is_attribute_conflict());
        assert!(!Error::Source("Invalid Attribute Combination".to_owned()).is_attribute_conflict());
    }
}
