//! Which provider is meant, and where it lies on disk.

use std::{
    fmt,
    path::{Path, PathBuf},
    str::FromStr,
};

use semver::Version;

use crate::error::{Error, Result};

/// A provider's address in a registry: `[host/]namespace/type`, or a bare type under `hashicorp`.
#[derive(Clone, Debug, PartialEq, Eq)]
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
            [name] => ("registry.opentofu.org", "hashicorp", name),
            [namespace, name] => ("registry.opentofu.org", namespace, name),
            [host, namespace, name] => (host, namespace, name),
            _ => ("", "", ""),
        };
        if !(valid(host, "-.:") && valid(namespace, "-_") && valid(name, "-_")) {
            return Err(Error::Source(format!(
                "`{text}` is not a provider's address; write [HOST/]NAMESPACE/TYPE, such as hashicorp/random, or \
                 start a path with ./"
            )));
        }
        Ok(Address { host: host.into(), namespace: namespace.into(), name: name.into() })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}/{}", self.host, self.namespace, self.name)
    }
}

/// Terraform's version constraints, such as `>= 1.2, != 1.4.0` or `~> 3.1`. The default allows any release.
#[derive(Clone, Debug, Default)]
pub struct Constraint(Vec<(Operator, Version)>);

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
        let exact = self.0.iter().any(|(operator, _)| *operator == Operator::Equal);
        (exact || version.pre.is_empty()) && self.0.iter().all(meets)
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
            Some((operator, format!("{numbers}{}{suffix}", ".0".repeat(missing)).parse().ok()?))
        };
        text.split(',').map(part).collect::<Option<_>>().map(Constraint).ok_or_else(|| {
            Error::Source(format!("`{text}` is not a version constraint; write one such as 3.9.0, ~> 3.9 or >= 3, < 4"))
        })
    }
}

/// A folder of unpacked providers, laid out as `HOST/NAMESPACE/TYPE/VERSION/OS_ARCH/`.
#[derive(Clone, Debug)]
pub struct ProviderCache(PathBuf);

impl ProviderCache {
    /// The cache in this folder, which need not exist.
    pub fn new(folder: impl Into<PathBuf>) -> ProviderCache {
        ProviderCache(folder.into())
    }

    /// The folder that holds, or would hold, a version's binary for this machine.
    pub fn folder(&self, address: &Address, version: &str) -> PathBuf {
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
        self.0.join(address.to_string()).join(version).join(format!("{os}_{arch}"))
    }

    /// Each version that is there for this machine, with its binary, newest first.
    pub fn versions(&self, address: &Address) -> Vec<(Version, PathBuf)> {
        let prefix = format!("terraform-provider-{}", address.name);
        let is_binary =
            |name: &&String| name.strip_prefix(&prefix).is_some_and(|s| s.is_empty() || s.starts_with(['_', '.']));
        let release = |version: &String| {
            let folder = self.folder(address, version);
            Some((version.parse().ok()?, folder.join(names(&folder).iter().filter(is_binary).min()?)))
        };
        let mut releases: Vec<_> = names(&self.0.join(address.to_string())).iter().filter_map(release).collect();
        releases.sort_by(|a, b| b.cmp(a));
        releases
    }
}

fn names(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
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
            let allowed: Vec<_> = versions.into_iter().filter(|v| constraint.allows(&v.parse().unwrap())).collect();
            assert_eq!(allowed.join(" "), expected);
        }
        assert!(["", "latest", "^1", "1.2.3.4", "=> 1"].iter().all(|text| text.parse::<Constraint>().is_err()));
    }

    #[test]
    fn an_address_gets_its_defaults_and_cannot_leave_the_cache() {
        assert_eq!("Random".parse::<Address>().unwrap().to_string(), "registry.opentofu.org/hashicorp/random");
        assert_eq!("example.com:8443/a/b".parse::<Address>().unwrap().host, "example.com:8443");
        assert!(["", "a//b", "a/../b", "a/b/c/d", "a b"].iter().all(|text| text.parse::<Address>().is_err()));
    }
}
