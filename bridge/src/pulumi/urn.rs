//! The name by which the engine knows a resource.

use std::fmt;

use serde::{Deserialize, Serialize};

/// `urn:pulumi:STACK::PROJECT::PARENT_TYPE$TYPE::NAME`. The empty one stands for no resource.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Urn(String);

const SCHEME: &str = "urn:pulumi:";

impl Urn {
    pub(crate) fn new(stack: &str, project: &str, token: &str, name: &str) -> Urn {
        Urn(format!("{SCHEME}{stack}::{project}::{token}::{name}"))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn stack(&self) -> &str {
        self.part(0).strip_prefix(SCHEME).unwrap_or_default()
    }

    pub(crate) fn project(&self) -> &str {
        self.part(1)
    }

    /// The token of the resource's own type, without those of its parents.
    pub(crate) fn token(&self) -> &str {
        self.part(2).rsplit('$').next().unwrap_or_default()
    }

    /// The resource's name in the program.
    pub(crate) fn name(&self) -> &str {
        self.part(3)
    }

    /// A name may itself hold `::`, so the last part is all the rest.
    fn part(&self, position: usize) -> &str {
        self.0.splitn(4, "::").nth(position).unwrap_or_default()
    }
}

impl From<String> for Urn {
    fn from(text: String) -> Self {
        Urn(text)
    }
}

impl From<&str> for Urn {
    fn from(text: &str) -> Self {
        Urn(text.to_owned())
    }
}

impl fmt::Display for Urn {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[test]
fn a_urn_comes_apart() {
    let urn = Urn::new("dev", "shop", "my:index:Site$aws:index/vpc:Vpc", "a::b");
    assert_eq!(
        [urn.stack(), urn.project(), urn.token(), urn.name()],
        ["dev", "shop", "aws:index/vpc:Vpc", "a::b"]
    );
    let none = Urn::default();
    assert_eq!([none.stack(), none.project(), none.token(), none.name()], [""; 4]);
}
