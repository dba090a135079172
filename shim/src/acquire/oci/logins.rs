//! Which credentials a repository gets, of those in the CLI config and in Docker's config files.
//!
//! These types hold secrets, so they have no `Debug`, and no error quotes a value.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::Deserialize;

use super::repository::{Repository, is_host};
use crate::acquire::hcl::Item;

/// What the blocks `oci_credentials` and `oci_default_credentials` say.
#[derive(Default, PartialEq)]
pub(in crate::acquire) struct Logins {
    pub(in crate::acquire) candidates: Vec<Candidate>,
    pub(in crate::acquire) docker_files: DockerFiles,
    has_defaults: bool,
}

#[derive(Default, PartialEq)]
pub(in crate::acquire) enum DockerFiles {
    /// Those that Docker and Podman write, if they exist.
    #[default]
    Usual,
    Named(Vec<PathBuf>),
}

#[derive(Clone, PartialEq)]
pub(in crate::acquire) struct Candidate {
    /// `HOST` or `HOST/PATH`. With none it is for every repository.
    prefix: Option<String>,
    pub(in crate::acquire) source: Source,
    /// Where the user has set it, for a message.
    pub(in crate::acquire) place: String,
}

#[derive(Clone, PartialEq)]
pub(in crate::acquire) enum Source {
    Secret(Secret),
    /// The program `docker-credential-NAME`.
    Helper(String),
}

#[derive(Clone, PartialEq)]
pub(in crate::acquire) enum Secret {
    Password {
        name: String,
        password: String,
    },
    /// OAuth's: one to show to the registry, and one to get another with.
    Tokens {
        access: Option<String>,
        refresh: String,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DockerConfig {
    auths: Option<BTreeMap<String, Option<DockerLogin>>>,
    cred_helpers: Option<BTreeMap<String, String>>,
    creds_store: Option<String>,
}

#[derive(Deserialize)]
struct DockerLogin {
    /// `NAME:PASSWORD` in base64.
    auth: Option<String>,
    identitytoken: Option<String>,
}

/// The candidate that spells most of the repository's name, and of several such the first.
pub(in crate::acquire) fn closest(candidates: Vec<Candidate>, repository: &Repository) -> Option<Candidate> {
    let closeness = |candidate: &Candidate| match &candidate.prefix {
        Some(prefix) => repository.parts_in(prefix),
        None => Some(0),
    };
    let fitting = candidates
        .into_iter()
        .filter(|candidate| closeness(candidate).is_some());
    fitting.rev().max_by_key(closeness)
}

/// What a Docker config file offers. `place` is its path.
pub(in crate::acquire) fn docker_candidates(file: &[u8], place: &str) -> Result<Vec<Candidate>, String> {
    let config: DockerConfig = serde_json::from_str(&encoding_rs::UTF_8.decode(file).0).map_err(|error| {
        let (line, column) = (error.line(), error.column());
        format!("it is not a Docker config (line {line}, column {column}); correct it")
    })?;
    let mut candidates = Vec::new();
    let mut add = |prefix, source| {
        let place = place.to_owned();
        candidates.push(Candidate { prefix, source, place });
    };
    for (prefix, login) in config.auths.into_iter().flatten() {
        // Where a helper keeps the secret, Docker leaves an empty entry.
        if let Some(secret) = login.and_then(DockerLogin::secret) {
            add(Some(prefix), Source::Secret(secret));
        }
    }
    let helpers = config.cred_helpers.into_iter().flatten();
    let helpers = helpers.map(|(host, name)| (Some(host), name));
    for (host, name) in helpers.chain(config.creds_store.map(|name| (None, name))) {
        if is_helper_name(&name) {
            add(host, Source::Helper(name));
        }
    }
    Ok(candidates)
}

impl DockerLogin {
    fn secret(self) -> Option<Secret> {
        if let Some(refresh) = self.identitytoken.filter(|token| !token.is_empty()) {
            return Some(Secret::Tokens { access: None, refresh });
        }
        // `base64` breaks a long line.
        let encoded = self.auth?.replace(['\r', '\n'], "");
        let pair = String::from_utf8(STANDARD.decode(encoded).ok()?).ok()?;
        let (name, password) = pair.split_once(':')?;
        Some(Secret::password(name, password))
    }
}

impl Secret {
    pub(in crate::acquire) fn password(name: &str, password: &str) -> Secret {
        let (name, password) = (name.into(), password.into());
        Secret::Password { name, password }
    }
}

impl Logins {
    pub(in crate::acquire) fn read_credentials(&mut self, blocks: &Item) -> Result<(), String> {
        for block in blocks.members()? {
            let prefix = Some(block.key.clone());
            if !is_host(&block.key) && Repository::parse(&block.key).is_none() {
                return Err(blocks.fault("needs a label that is HOST or HOST/PATH; write it with no `https://`"));
            }
            if self.candidates.iter().any(|known| known.prefix == prefix) {
                return Err(block.fault("has two `oci_credentials` blocks; remove one"));
            }
            self.candidates.push(Candidate {
                prefix,
                source: source(block)?,
                place: format!("the block `oci_credentials \"{}\"`", block.key),
            });
        }
        Ok(())
    }

    pub(in crate::acquire) fn read_defaults(&mut self, block: &Item) -> Result<(), String> {
        if std::mem::replace(&mut self.has_defaults, true) {
            return Err(block.fault("is given twice in the CLI config; merge the two blocks"));
        }
        let discovers = block
            .member("discover_ambient_credentials")?
            .map_or(Ok(true), Item::flag)?;
        let names_files = block.member("docker_style_config_files")?.is_some();
        if names_files && !discovers {
            return Err(block.fault("names config files and turns their discovery off; remove one of the two settings"));
        }
        if names_files || !discovers {
            let files = block.texts("docker_style_config_files")?;
            self.docker_files = DockerFiles::Named(files.into_iter().map(PathBuf::from).collect());
        }
        if let Some(source) = helper(block)? {
            let (prefix, place) = (None, "the block `oci_default_credentials`".into());
            self.candidates.push(Candidate { prefix, source, place });
        }
        Ok(())
    }

    /// Takes relative paths to be beside the CLI config that was just read, whose path must be absolute.
    pub(in crate::acquire) fn anchor_files(&mut self, config: &Path) {
        if let (DockerFiles::Named(files), Some(folder)) = (&mut self.docker_files, config.parent()) {
            files.iter_mut().for_each(|file| *file = folder.join(&file));
        }
    }
}

fn source(block: &Item) -> Result<Source, String> {
    let password = [block.text_of("username")?, block.text_of("password")?];
    let tokens = [block.text_of("access_token")?, block.text_of("refresh_token")?];
    match (password, tokens, helper(block)?) {
        ([Some(name), Some(password)], [None, None], None) => Ok(Source::Secret(Secret::password(name, password))),
        ([None, None], [Some(access), Some(refresh)], None) => Ok(Source::Secret(Secret::Tokens {
            access: Some(access.into()),
            refresh: refresh.into(),
        })),
        ([None, None], [None, None], Some(_)) if block.key.contains('/') => {
            Err(block.fault("has a helper, which serves only a whole host; remove the path from the label"))
        }
        ([None, None], [None, None], Some(helper)) => Ok(helper),
        _ => Err(block.fault(
            "needs one kind of credentials; set `username` and `password`, or `access_token` and `refresh_token`, or \
             `docker_credentials_helper`",
        )),
    }
}

fn helper(block: &Item) -> Result<Option<Source>, String> {
    match block.text_of("docker_credentials_helper")? {
        Some(name) if !is_helper_name(name) => Err(block.fault(
            "has a `docker_credentials_helper` that is not a name; write what follows `docker-credential-` in the \
             program's",
        )),
        name => Ok(name.map(|name| Source::Helper(name.into()))),
    }
}

/// With a separator it would be run from the current folder, and not from `PATH`.
fn is_helper_name(name: &str) -> bool {
    !name.is_empty() && !name.contains(['/', '\\']) && !name.contains(char::is_control)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::acquire::hcl;

    fn read(config: &str) -> Result<Logins, String> {
        let mut logins = Logins::default();
        for item in hcl::parse(config)? {
            match item.key.as_str() {
                "oci_credentials" => logins.read_credentials(&item)?,
                _ => logins.read_defaults(&item)?,
            }
        }
        Ok(logins)
    }

    #[test]
    fn the_closest_credentials_win_and_then_the_first() {
        let config = r#"
            oci_default_credentials { docker_credentials_helper = "default" }
            oci_credentials "a.test" { username = "host", password = "x" }
            oci_credentials "a.test/team/one" { access_token = "x", refresh_token = "one" }"#;
        let docker = r#"{"credsStore": "store", "credHelpers": {"b.test": "b", "c.test": "c", "d.test": "../d"},
            "auths": {"a.test": {"auth": "bGF0ZTp4"}, "a.test/team": {"auth": "dGVhbTp4"}, "b.test": {},
                      "c.test": {"auth": "ZmlsZTp4"}, "e.test": {"auth": "MDo=", "identitytoken": "e"}, "f": null}}"#;
        let mut candidates = read(config).unwrap().candidates;
        candidates.extend(docker_candidates(docker.as_bytes(), "config.json").unwrap());
        for (repository, expected) in [
            ("a.test/x", "host"),
            ("A.test:443/teams", "host"),
            ("a.test/team/two", "team"),
            ("a.test/team/one/x", "one"),
            ("a.test:5000/team", "default"),
            ("b.test/x", "b"),
            ("c.test/x", "file"),
            ("d.test/x", "default"),
            ("e.test/x", "e"),
        ] {
            let chosen = closest(candidates.clone(), &Repository::parse(repository).unwrap());
            let (Source::Helper(name)
            | Source::Secret(Secret::Password { name, .. } | Secret::Tokens { refresh: name, .. })) =
                chosen.unwrap().source;
            assert_eq!(name, expected, "{repository}");
        }
    }

    #[test]
    fn an_error_never_quotes_a_secret() {
        let twice = r#""a" { docker_credentials_helper = "x" } oci_credentials "a" { password = "s3cret" }"#;
        for (block, expected) in [
            (r#""a" { password = "s3cret" }"#, "needs one kind"),
            (
                r#""a" { username = "x", password = "s3cret", access_token = "x" }"#,
                "needs one kind",
            ),
            (r#""https://me:s3cret@a" {}"#, "needs a label"),
            (r#""a/b" { docker_credentials_helper = "x" }"#, "only a whole host"),
            (r#""a" { docker_credentials_helper = "/bin/x" }"#, "is not a name"),
            (twice, "has two"),
        ] {
            let error = read(&format!("oci_credentials {block}")).err().unwrap();
            assert!(error.contains(expected) && !error.contains("s3cret"), "{error}");
        }
        let error = docker_candidates(br#"{"auths": "s3cret"}"#, "").err().unwrap();
        assert!(error.contains("line 1") && !error.contains("s3cret"), "{error}");
    }
}
