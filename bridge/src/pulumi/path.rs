//! Property paths in the engine's syntax, such as `rules[0].tags["a.b"]`.

use std::{fmt, str::FromStr};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Segment {
    /// A member of an object or a map. In `ignoreChanges`, the key `*` is every member or item.
    Key(String),
    Index(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct PropertyPath(pub(crate) Vec<Segment>);

impl PropertyPath {
    /// The path of a top-level property.
    pub(crate) fn root(key: &str) -> PropertyPath {
        PropertyPath(vec![key.into()])
    }

    /// The top-level property that this leads into.
    pub(crate) fn root_key(&self) -> Option<&str> {
        match self.0.first()? {
            Segment::Key(key) => Some(key),
            Segment::Index(_) => None,
        }
    }
}

impl From<&str> for Segment {
    fn from(key: &str) -> Self {
        Segment::Key(key.to_owned())
    }
}

/// Whether the engine reads this key back from a path. It has no escape for a backslash or for a wildcard.
pub(crate) fn can_spell(key: &str) -> bool {
    !key.is_empty() && key != "*" && !key.contains('\\')
}

impl fmt::Display for PropertyPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let is_name = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        self.0
            .iter()
            .enumerate()
            .try_for_each(|(position, segment)| match segment {
                Segment::Key(key) if is_name(key) => write!(f, "{}{key}", if position > 0 { "." } else { "" }),
                Segment::Key(key) => write!(f, "[\"{}\"]", key.replace('"', "\\\"")),
                Segment::Index(index) => write!(f, "[{index}]"),
            })
    }
}

impl FromStr for PropertyPath {
    type Err = &'static str;

    fn from_str(mut rest: &str) -> Result<Self, Self::Err> {
        let mut segments = Vec::new();
        while !rest.is_empty() {
            let segment;
            (segment, rest) = if let Some(quoted) = rest.strip_prefix("[\"") {
                let mut quotes = quoted.match_indices('"').map(|(at, _)| quoted.split_at(at));
                let (key, after) = quotes
                    .find(|(key, _)| !key.ends_with('\\'))
                    .ok_or("a quote is not closed")?;
                (
                    Segment::Key(key.replace("\\\"", "\"")),
                    after.strip_prefix("\"]").ok_or("a bracket is not closed")?,
                )
            } else if let Some(bracketed) = rest.strip_prefix('[') {
                match bracketed.split_once(']').ok_or("a bracket is not closed")? {
                    ("*", after) => ("*".into(), after),
                    (index, after) => (
                        Segment::Index(index.parse().map_err(|_| "an index is no number")?),
                        after,
                    ),
                }
            } else {
                let name = if segments.is_empty() {
                    rest
                } else {
                    rest.strip_prefix('.').unwrap_or(rest)
                };
                match name.split_at(name.find(['.', '[']).unwrap_or(name.len())) {
                    // The engine lets a dot stand before a bracket.
                    ("", after) if after.starts_with('[') => {
                        rest = after;
                        continue;
                    }
                    ("", _) => return Err("a name is missing"),
                    (name, after) => (name.into(), after),
                }
            };
            segments.push(segment);
        }
        Ok(PropertyPath(segments))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_prints_as_it_is_read() {
        for text in ["a", "a.b[0].c", r#"["a.b"][1]"#, r#"tags["say \"hi\" [é]"].x"#] {
            assert_eq!(text.parse::<PropertyPath>().unwrap().to_string(), text);
        }
        assert_eq!("a.[*].b".parse(), "a.*[\"b\"]".parse::<PropertyPath>());
        for text in [".a", "a.", "a..b", "a[", "a[x]", "a[\"x", "a[\"x\"", "a[-1]"] {
            assert!(text.parse::<PropertyPath>().is_err(), "{text}");
        }
    }
}
