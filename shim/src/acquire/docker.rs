//! Finding the credentials for an OCI repository, also where Docker and Podman keep them.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use serde::Deserialize;

use super::{
    Notice, Outcome, helper,
    http::Web,
    oci::{Candidate, DockerFiles, Repository, Secret, Source, closest, docker_candidates},
    settings::{read_file, variable},
};

/// What a helper prints, as it fails, for a registry that it does not know.
const NOT_FOUND: &[u8] = b"credentials not found in native keychain";
/// The user name with which a helper marks its secret as a refresh token.
const TOKEN_USER: &str = "<token>";

pub(super) struct Found {
    pub(super) secret: Secret,
    /// Where it came from, for a message.
    pub(super) place: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct HelperReply {
    username: Option<String>,
    secret: Option<String>,
}

pub(super) fn credentials(web: &Web, repository: &Repository) -> Outcome<Option<Found>> {
    let Some(Candidate { source, place, .. }) = closest(candidates(web)?, repository) else {
        return Ok(None);
    };
    match source {
        Source::Secret(secret) => Ok(Some(Found { secret, place })),
        Source::Helper(name) => {
            let program = format!("docker-credential-{name}");
            let server = format!("https://{}", repository.host);
            let secret = ask_helper(&program, &server, web.http.helper_timeout).map_err(|how| {
                format!(
                    "the credentials helper {program}, which {place} names, {how}; run \
                     `echo {server} | {program} get` to see why"
                )
            })?;
            Ok(secret.map(|secret| Found { secret, place: program }))
        }
    }
}

/// In the order that settles a tie.
fn candidates(web: &Web) -> Outcome<Vec<Candidate>> {
    let logins = &web.config.oci_logins;
    let mut candidates = logins.candidates.clone();
    match &logins.docker_files {
        DockerFiles::Named(files) => {
            for file in files {
                candidates.extend(read(file)?);
            }
        }
        DockerFiles::Usual => {
            for file in usual_files().iter().filter(|file| file.exists()) {
                // The user did not name it, and may not need it.
                match read(file) {
                    Ok(more) => candidates.extend(more),
                    Err(reason) => (web.notify)(Notice::Warning(reason.to_string())),
                }
            }
        }
    }
    Ok(candidates)
}

fn read(path: &Path) -> Outcome<Vec<Candidate>> {
    let place = path.display().to_string();
    let candidates = docker_candidates(&read_file(path)?, &place);
    Ok(candidates.map_err(|reason| format!("cannot read {place}: {reason}"))?)
}

/// Podman's, and then Docker's. Like OpenTofu, we do not look at `DOCKER_CONFIG`.
fn usual_files() -> Vec<PathBuf> {
    let in_home = |path: &str| Some(env::home_dir()?.join(path));
    let own = if cfg!(target_os = "linux") {
        variable("XDG_RUNTIME_DIR").map(PathBuf::from)
    } else {
        in_home(".config")
    };
    let shared = variable("XDG_CONFIG_HOME")
        .map(PathBuf::from)
        .or_else(|| in_home(".config"));
    let podman = [own, shared].map(|folder| Some(folder?.join("containers/auth.json")));
    let docker = [".docker/config.json", ".dockercfg"].map(in_home);
    let mut files: Vec<_> = podman.into_iter().chain(docker).flatten().collect();
    files.dedup();
    files
}

fn ask_helper(program: &str, server: &str, timeout: Duration) -> Result<Option<Secret>, String> {
    let mut command = Command::new(locate(program));
    command.arg("get");
    let answer = helper::run(command, server, timeout)?;
    if answer.output.trim_ascii() == NOT_FOUND {
        return Ok(None);
    }
    let HelperReply { username, secret } = answer.json()?;
    let secret = secret.filter(|secret| !secret.is_empty());
    Ok(secret.map(|secret| match username.as_deref() {
        Some(TOKEN_USER) => Secret::Tokens {
            access: None,
            refresh: secret,
        },
        name => Secret::password(name.unwrap_or_default(), &secret),
    }))
}

/// On Windows a bare name finds only an `.exe`, and Google's helper is a `.cmd`.
fn locate(program: &str) -> PathBuf {
    let Some(path) = env::var_os("PATH").filter(|_| cfg!(windows)) else {
        return program.into();
    };
    let folders = env::split_paths(&path).filter(|folder| folder.is_absolute());
    let mut files =
        folders.flat_map(|folder| ["exe", "bat", "cmd"].map(|kind| folder.join(format!("{program}.{kind}"))));
    files.find(|file| file.is_file()).unwrap_or_else(|| program.into())
}
