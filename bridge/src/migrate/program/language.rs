//! The languages that Pulumi generates from PCL.

use std::fmt;

use crate::pulumi::{PropertyPath, Segment};

/// What an output has itself in Python or TypeScript, and so does not look up in its value.
const OUTPUT_MEMBERS: &str =
    "all allResources apply concat format future get isKnown isSecret promise resources secret then unsecret";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Language {
    Python,
    TypeScript,
    Go,
    CSharp,
    Java,
}

impl Language {
    /// Whether its generator can write this [reference](super::Expression::Reference). Where it cannot, write the value.
    ///
    /// The generators of Go, C# and Java take a map's key for a field, and do not unwrap an optional value. In Go, a
    /// template would get the address of one.
    pub(crate) fn can_refer(self, path: &PropertyPath, is_optional: bool) -> bool {
        if !self.is_scripted() {
            return path.0.len() <= 1 && !is_optional;
        }
        let is_hidden = |segment: &Segment| OUTPUT_MEMBERS.split(' ').any(|member| *segment == member.into());
        !path.0.iter().skip(1).any(is_hidden)
    }

    /// Whether lists and maps need no declared type in it.
    pub(super) fn is_scripted(self) -> bool {
        matches!(self, Language::Python | Language::TypeScript)
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Language::Python => "Python",
            Language::TypeScript => "TypeScript",
            Language::Go => "Go",
            Language::CSharp => "C#",
            Language::Java => "Java",
        })
    }
}
