//! What goes wrong on the Pulumi side.

use std::fmt;

use crate::pulumi::{Property, PropertyPath, Segment};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Something to tell the user about one property, or about the whole object if the path is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    pub(crate) path: PropertyPath,
    pub(crate) reason: String,
}

impl Fault {
    pub(crate) fn new(reason: impl Into<String>) -> Fault {
        Fault {
            path: PropertyPath::default(),
            reason: reason.into(),
        }
    }

    pub(crate) fn at(path: &PropertyPath, reason: impl Into<String>) -> Fault {
        Fault {
            path: path.clone(),
            reason: reason.into(),
        }
    }

    /// The same fault, seen from the property that holds this one at `segment`.
    pub(crate) fn under(mut self, segment: impl Into<Segment>) -> Fault {
        self.path.0.insert(0, segment.into());
        self
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.path.0.is_empty() {
            f.write_str(&self.reason)
        } else {
            write!(f, "{}: {}", self.path, self.reason)
        }
    }
}

/// Why a request failed. It has no `Display`: its text must first be put in Pulumi's terms and rid of secrets.
#[derive(Clone, Debug)]
pub(crate) enum Error {
    Ours(Vec<Fault>),
    Provider(causeway_shim::Error),
    /// What a plugin's hook has said, which like a provider's text may quote anything.
    Hook(String),
    /// An error, and a line that says what to do about it.
    Hinted {
        cause: Box<Error>,
        hint: String,
    },
}

impl Error {
    pub(crate) fn new(reason: impl Into<String>) -> Error {
        Fault::new(reason).into()
    }

    pub(crate) fn with_hint(self, hint: impl Into<String>) -> Error {
        Error::Hinted {
            cause: Box::new(self),
            hint: hint.into(),
        }
    }

    /// The provider's own diagnostics, if it has refused.
    pub(crate) fn diagnostics(&self) -> &[causeway_shim::Diagnostic] {
        match self {
            Error::Hinted { cause, .. } => cause.diagnostics(),
            Error::Provider(causeway_shim::Error::Diagnostics(all)) => all,
            _ => &[],
        }
    }

    /// Whether the provider has answered, and said no.
    pub(crate) fn is_refusal(&self) -> bool {
        matches!(self, Error::Provider(causeway_shim::Error::Diagnostics(_)))
    }

    /// Whether the provider has answered that it cannot say yet.
    pub(crate) fn is_deferral(&self) -> bool {
        match self {
            Error::Hinted { cause, .. } => cause.is_deferral(),
            error => matches!(error, Error::Provider(causeway_shim::Error::Deferred(_))),
        }
    }

    /// The text as it is, with no secret removed. This is only for an error in arguments or in a parameter, which hold
    /// none. Any other goes through a `Report`.
    pub(crate) fn into_unredacted(self) -> anyhow::Error {
        match self {
            Error::Ours(faults) => anyhow::Error::msg(faults.iter().map(Fault::to_string).collect::<String>()),
            Error::Provider(error) => error.into(),
            Error::Hook(text) => anyhow::Error::msg(text),
            Error::Hinted { cause, hint } => anyhow::anyhow!("{:#}\n{hint}", cause.into_unredacted()),
        }
    }
}

/// A request that has failed, in words that are safe to show.
#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) kind: FailureKind,
    /// The name of the resource concerned, or nothing.
    pub(crate) resource: String,
    pub(crate) reason: String,
    /// What must be stored all the same.
    pub(crate) partial: Option<Box<PartialState>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FailureKind {
    /// The package has no such resource type.
    UnknownType,
    Other,
}

/// An object whose create or update has failed half-way.
pub(crate) struct PartialState {
    pub(crate) id: String,
    pub(crate) outputs: Property,
}

/// Leaves out the outputs, which may be secret.
impl fmt::Debug for PartialState {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("PartialState").finish_non_exhaustive()
    }
}

impl Failure {
    /// One that names no resource.
    pub(crate) fn new(reason: impl Into<String>) -> Failure {
        Failure {
            kind: FailureKind::Other,
            resource: String::new(),
            reason: reason.into(),
            partial: None,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&about_resource(&self.resource, &self.reason))
    }
}

impl std::error::Error for Failure {}

/// With `--diff`, Pulumi does not say which resource a message is about.
pub(crate) fn about_resource(name: &str, text: &str) -> String {
    if name.is_empty() {
        text.to_owned()
    } else {
        format!("resource '{name}': {text}")
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Error::Ours(vec![fault])
    }
}

impl From<causeway_shim::Error> for Error {
    fn from(error: causeway_shim::Error) -> Self {
        Error::Provider(error)
    }
}

impl From<Vec<causeway_shim::ValueError>> for Error {
    fn from(faults: Vec<causeway_shim::ValueError>) -> Self {
        Error::Provider(faults.into())
    }
}
