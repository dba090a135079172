//! The names of OCI repositories, and the template that gives each provider one.

use std::fmt;

use url::Url;

use crate::acquire::address::{Address, host_key};

/// `HOST[:PORT]/PATH`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::acquire) struct Repository {
    /// As written, which is how a credentials helper knows it.
    pub(in crate::acquire) host: String,
    pub(in crate::acquire) path: String,
    /// Where the registry serves it. It ends in `/`.
    pub(in crate::acquire) url: Url,
}

/// A `repository_template`. Of HCL's templates, only plain variables are read.
#[derive(Clone, PartialEq)]
pub(in crate::acquire) struct Template(Vec<Piece>);

#[derive(Clone, PartialEq)]
enum Piece {
    Text(String),
    /// By its place in [`Template::VARIABLES`].
    Variable(usize),
}

impl Repository {
    pub(super) fn parse(name: &str) -> Option<Repository> {
        let (host, path) = name.split_once('/')?;
        if !is_host(host) || !path.split('/').all(is_path_part) {
            return None;
        }
        // Docker Hub is named by one host and served by another.
        let server = if host == "docker.io" {
            "registry-1.docker.io"
        } else {
            host
        };
        Some(Repository {
            host: host.into(),
            path: path.into(),
            url: format!("https://{server}/v2/{path}/").parse().ok()?,
        })
    }

    /// How many parts of this name `prefix` spells, if it is `HOST` or `HOST/PATH` and the name starts with it.
    pub(super) fn parts_in(&self, prefix: &str) -> Option<usize> {
        let (mut wanted, mut own) = (prefix.split('/'), self.path.split('/'));
        let is_host = host_key(wanted.next()?) == host_key(&self.host);
        let is_within = is_host && wanted.all(|part| own.next() == Some(part));
        is_within.then(|| prefix.split('/').count())
    }
}

impl fmt::Display for Repository {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.host, self.path)
    }
}

pub(super) fn is_host(text: &str) -> bool {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "-_.:[]".contains(c));
    is_plain && text.len() <= 255 && Url::parse(&format!("https://{text}")).is_ok()
}

/// Lower-case letters and digits, joined by `.`, `_`, `__` or any number of `-`.
fn is_path_part(part: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_joint = |joint: &str| [".", "_", "__"].contains(&joint) || joint.chars().all(|c| c == '-');
    part.starts_with(is_letter) && part.ends_with(is_letter) && part.split(is_letter).all(is_joint)
}

impl Template {
    /// The parts of an address, in its order.
    pub(in crate::acquire) const VARIABLES: [&str; 3] = ["hostname", "namespace", "type"];

    /// An error is the end of a sentence about the template, and does not quote it: it may hold a password.
    pub(in crate::acquire) fn parse(text: &str) -> Result<Template, String> {
        let mut parts = text.split("${");
        let mut pieces = vec![Piece::Text(parts.next().unwrap_or_default().into())];
        for part in parts {
            let (name, rest) = part.split_once('}').unwrap_or_default();
            let Some(index) = Self::VARIABLES.iter().position(|known| *known == name.trim()) else {
                return Err(
                    "holds an expression other than `${hostname}`, `${namespace}` and `${type}`; use only \
                            those, with an `oci_mirror` block for each case"
                        .into(),
                );
            };
            pieces.extend([Piece::Variable(index), Piece::Text(rest.into())]);
        }
        let template = Template(pieces);
        match Repository::parse(&template.fill(["example.com", "namespace", "type"])) {
            Some(_) => Ok(template),
            None => Err("is not HOST/PATH; write it with no `https://` and no tag, and its path in lower case".into()),
        }
    }

    pub(in crate::acquire) fn uses(&self, variable: &str) -> bool {
        let is_it = |piece: &Piece| matches!(piece, Piece::Variable(index) if Self::VARIABLES[*index] == variable);
        self.0.iter().any(is_it)
    }

    pub(in crate::acquire) fn expand(&self, address: &Address) -> Result<Repository, String> {
        let name = self.fill([&address.host, &address.namespace, &address.name]);
        Repository::parse(&name).ok_or_else(|| {
            format!(
                "the `repository_template` in the CLI config gives {name}, which no OCI repository can be called; \
                 give this provider an `oci_mirror` block of its own"
            )
        })
    }

    fn fill(&self, values: [&str; 3]) -> String {
        let texts = self.0.iter().map(|piece| match piece {
            Piece::Text(text) => text,
            Piece::Variable(index) => values[*index],
        });
        texts.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expand(template: &str, address: &str) -> Result<String, String> {
        let repository = Template::parse(template)?.expand(&address.parse().unwrap())?;
        Ok(repository.url.into())
    }

    #[test]
    fn a_template_gives_a_repository() {
        assert_eq!(
            expand("r.test:5000/${ hostname }/${namespace}_${type}", "DataDog/datadog").unwrap(),
            "https://r.test:5000/v2/registry.opentofu.org/datadog_datadog/"
        );
        assert_eq!(
            expand("docker.io/acme/${type}", "google-beta").unwrap(),
            "https://registry-1.docker.io/v2/acme/google-beta/"
        );
        let error = expand("r.test/${hostname}", "example.com:8443/a/b").unwrap_err();
        assert!(error.contains("gives r.test/example.com:8443, which no"), "{error}");
    }

    #[test]
    fn a_wrong_template_is_refused_and_not_quoted() {
        for (template, expected) in [
            ("r.test/${name}", "holds an expression"),
            ("r.test/${type", "holds an expression"),
            ("r.test", "is not HOST/PATH"),
            ("https://r.test/${type}", "is not HOST/PATH"),
            ("me:s3cret@r.test/${type}", "is not HOST/PATH"),
            ("r.test/${type}:1.0.0", "is not HOST/PATH"),
            ("r.test/../${type}", "is not HOST/PATH"),
            ("r.test/Acme/${type}", "is not HOST/PATH"),
        ] {
            let error = expand(template, "random").unwrap_err();
            assert!(
                error.contains(expected) && !error.contains("s3cret"),
                "{template}: {error}"
            );
        }
    }
}
