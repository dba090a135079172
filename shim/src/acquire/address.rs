//! Which provider is meant: its address, release and platform.

use std::{collections::BTreeSet, fmt, str::FromStr};

use semver::Version;

use crate::error::{Error, Result};

pub(super) const DEFAULT_HOST: &str = "registry.opentofu.org";

/// A host as addresses spell it.
pub(super) fn host_key(host: &str) -> String {
    host.trim().trim_end_matches(":443").to_lowercase()
}

/// A provider's address in a registry: `[host/]namespace/type`, or a bare type under `hashicorp`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Address {
    /// The registry's host, with its port if it has one.
    pub host: String,
    /// The publisher.
    pub namespace: String,
    /// The provider's type, such as `aws`.
    pub name: String,
}

impl FromStr for Address {
    type Err = Error;

    fn from_str(text: &str) -> Result<Address> {
        let lower = text.to_lowercase();
        // Each part becomes the name of a folder, so none may be empty, `..` or the like.
        let valid = |part: &str, also: &str| {
            part.starts_with(char::is_alphanumeric) && part.chars().all(|c| c.is_alphanumeric() || also.contains(c))
        };
        let (host, namespace, name) = match lower.split('/').collect::<Vec<_>>()[..] {
            [name] => (DEFAULT_HOST, "hashicorp", name),
            [namespace, name] => (DEFAULT_HOST, namespace, name),
            [host, namespace, name] => (host.trim_end_matches(":443"), namespace, name),
            _ => ("", "", ""),
        };
        if !(valid(host, "-.:") && valid(namespace, "-_") && valid(name, "-_")) {
            return Err(Error::Source(format!(
                "`{text}` is not a provider's address; write [HOST/]NAMESPACE/TYPE, such as hashicorp/random, or \
                 start a path with ./"
            )));
        }
        Ok(Address {
            host: host.into(),
            namespace: namespace.into(),
            name: name.into(),
        })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}/{}", self.host, self.namespace, self.name)
    }
}

/// Terraform's version constraints, such as `>= 1.2, != 1.4.0` or `~> 3.1`. The default allows any release.
#[derive(Clone, Debug, Default)]
pub struct Constraint {
    text: String,
    parts: Vec<(Operator, Version)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operator {
    Equal,
    NotEqual,
    Greater,
    AtLeast,
    Less,
    AtMost,
    SameMajor,
    SameMinor,
}

impl Constraint {
    /// Whether `version` meets every part. A pre-release must be asked for exactly.
    pub fn allows(&self, version: &Version) -> bool {
        let meets = |(operator, bound): &(Operator, Version)| {
            let order = version.cmp_precedence(bound);
            match operator {
                Operator::Equal => order.is_eq(),
                Operator::NotEqual => order.is_ne(),
                Operator::Greater => order.is_gt(),
                Operator::AtLeast => order.is_ge(),
                Operator::Less => order.is_lt(),
                Operator::AtMost => order.is_le(),
                Operator::SameMajor => order.is_ge() && version.major == bound.major,
                Operator::SameMinor => order.is_ge() && (version.major, version.minor) == (bound.major, bound.minor),
            }
        };
        let exact = self.parts.iter().any(|(operator, _)| *operator == Operator::Equal);
        (exact || version.pre.is_empty()) && self.parts.iter().all(meets)
    }

    /// The releases on either side of each version that it names, oldest first.
    pub(super) fn nearest<'a>(&self, releases: &'a BTreeSet<Version>) -> BTreeSet<&'a Version> {
        let mut nearest = BTreeSet::new();
        for (_, bound) in &self.parts {
            nearest.extend(releases.range(..bound).next_back());
            nearest.extend(releases.range(bound..).next());
        }
        nearest
    }
}

impl FromStr for Constraint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Constraint> {
        let part = |part: &str| {
            let (operator, version) = part.split_at(part.find(|c| !"=!<>~ ".contains(c))?);
            let version = version.trim().trim_start_matches('v');
            let (numbers, suffix) = version.split_at(version.find(['-', '+']).unwrap_or(version.len()));
            let missing = 2_usize.checked_sub(numbers.matches('.').count())?;
            let operator = match operator.trim() {
                "" | "=" => Operator::Equal,
                "!=" => Operator::NotEqual,
                ">" => Operator::Greater,
                ">=" => Operator::AtLeast,
                "<" => Operator::Less,
                "<=" => Operator::AtMost,
                "~>" if missing == 0 => Operator::SameMinor,
                "~>" => Operator::SameMajor,
                _ => return None,
            };
            Some((
                operator,
                format!("{numbers}{}{suffix}", ".0".repeat(missing)).parse().ok()?,
            ))
        };
        let parts = text.split(',').map(part).collect::<Option<_>>();
        parts
            .map(|parts| Constraint {
                text: text.into(),
                parts,
            })
            .ok_or_else(|| {
                Error::Source(format!(
                    "`{text}` is not a version constraint; write one such as 3.9.0, ~> 3.9 or >= 3, < 4"
                ))
            })
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// An operating system and a processor by Go's names, such as `linux_amd64`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Platform {
    pub(super) os: String,
    pub(super) arch: String,
}

impl Platform {
    /// This machine's.
    pub fn current() -> Platform {
        let os = match std::env::consts::OS {
            "macos" => "darwin",
            os => os,
        };
        let arch = match std::env::consts::ARCH {
            "x86_64" => "amd64",
            "aarch64" => "arm64",
            "x86" => "386",
            arch => arch,
        };
        Platform {
            os: os.into(),
            arch: arch.into(),
        }
    }
}

impl FromStr for Platform {
    type Err = Error;

    fn from_str(text: &str) -> Result<Platform> {
        let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9'));
        match text.split_once('_') {
            Some((os, arch)) if is_word(os) && is_word(arch) => Ok(Platform {
                os: os.into(),
                arch: arch.into(),
            }),
            _ => Err(Error::Source(format!(
                "`{text}` is not a platform; write OS_ARCH, such as linux_amd64"
            ))),
        }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}_{}", self.os, self.arch)
    }
}

/// One release of a provider, built for one platform.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Package {
    /// The provider.
    pub address: Address,
    /// The release.
    pub version: Version,
    /// What it runs on.
    pub platform: Platform,
}

impl Package {
    /// The package of these three.
    pub fn new(address: Address, version: Version, platform: Platform) -> Package {
        Package {
            address,
            version,
            platform,
        }
    }

    pub(super) fn archive_name(&self) -> String {
        format!(
            "terraform-provider-{}_{}_{}.zip",
            self.address.name, self.version, self.platform
        )
    }
}

impl fmt::Display for Package {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {} ({})", self.address, self.version, self.platform)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constraints_mean_what_they_do_in_terraform() {
        let versions = ["1.2.0", "1.2.5", "1.3.0", "2.0.0-rc1", "2.0.0"];
        for (constraint, expected) in [
            ("1.2", "1.2.0"),
            ("v1.2.5", "1.2.5"),
            ("~> 1", "1.2.0 1.2.5 1.3.0"),
            ("~>1.2", "1.2.0 1.2.5 1.3.0"),
            ("~> 1.2.1", "1.2.5"),
            (">= 1.2.5 , != 1.3.0", "1.2.5 2.0.0"),
            ("= 2.0.0-rc1", "2.0.0-rc1"),
        ] {
            let constraint: Constraint = constraint.parse().unwrap();
            let allowed: Vec<_> = versions
                .into_iter()
                .filter(|v| constraint.allows(&v.parse().unwrap()))
                .collect();
            assert_eq!(allowed.join(" "), expected);
        }
        assert!(
            ["", "latest", "^1", "1.2.3.4", "=> 1"]
                .iter()
                .all(|text| text.parse::<Constraint>().is_err())
        );
    }

    #[test]
    fn an_address_gets_its_defaults_and_cannot_leave_the_cache() {
        assert_eq!(
            "Random".parse::<Address>().unwrap().to_string(),
            "registry.opentofu.org/hashicorp/random"
        );
        assert_eq!(
            "example.com:8443/a/b".parse::<Address>().unwrap().host,
            "example.com:8443"
        );
        assert!(
            ["", "a//b", "a/../b", "a/b/c/d", "a b"]
                .iter()
                .all(|text| text.parse::<Address>().is_err())
        );
    }
}
