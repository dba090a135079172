//! What goes wrong on the Pulumi side.

use std::fmt;

use crate::path::{PropertyPath, Segment};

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
        match self.path.0.is_empty() {
            true => f.write_str(&self.reason),
            false => write!(f, "{}: {}", self.path, self.reason),
        }
    }
}

/// Why a request failed. It has no `Display`: its text must first be put in Pulumi's terms and rid of secrets.
#[derive(Clone, Debug)]
pub(crate) enum Error {
    Ours(Vec<Fault>),
    Provider(causeway_shim::Error),
}

impl Error {
    pub(crate) fn new(reason: impl Into<String>) -> Error {
        Fault::new(reason).into()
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

/// `; did you mean ...?` with the name nearest to `wrong`, or nothing if none is near.
pub(crate) fn suggestion<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    nearest(wrong, names)
        .map(|name| format!("; did you mean `{name}`?"))
        .unwrap_or_default()
}

pub(crate) fn nearest<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |name: &str| {
        name.chars()
            .filter(|c| *c != '_')
            .take(100)
            .collect::<String>()
            .to_lowercase()
    };
    let wrong = plain(wrong);
    let likeness = |name: &str| {
        let name = plain(name);
        let edits = strsim::normalized_damerau_levenshtein(&wrong, &name);
        // A renamed property often keeps its old name as a part of the new one.
        if name.len().min(wrong.len()) > 2 && (name.contains(&wrong) || wrong.contains(&name)) {
            0.5 + edits / 2.0
        } else {
            edits
        }
    };
    let near = names
        .into_iter()
        .map(|name| (likeness(name), name))
        .filter(|(likeness, _)| *likeness >= 0.5);
    near.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}
