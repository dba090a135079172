//! Finding the CLI config, and the settings that lie beside it: variables, default folders and a credentials helper.

use std::{
    env,
    io::Read,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use fs_err as fs;

use super::{
    Outcome,
    address::{Address, host_key},
    config::{Config, Origin, expand},
    folders::{self, names},
    helper,
    netrc::{self, Login},
};

const MAX_FILE: u64 = 1 << 20;

/// An environment variable. An empty one is unset.
pub(super) fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Reads the files that OpenTofu would.
pub(super) fn load() -> Outcome<Config> {
    let mut config = Config::default();
    for path in files()? {
        let read = config.read(&read_file(&path)?);
        read.map_err(|reason| format!("cannot read the CLI config {}: {reason}", path.display()))?;
        config.oci_logins.anchor_files(&std::path::absolute(path)?);
    }
    Ok(config)
}

/// A file of settings, which is never large.
pub(super) fn read_file(path: &Path) -> Outcome<Vec<u8>> {
    let mut file = Vec::new();
    fs::File::open(path)?.take(MAX_FILE + 1).read_to_end(&mut file)?;
    if file.len() as u64 > MAX_FILE {
        let path = path.display();
        return Err(format!("cannot read {path}: it is larger than 1 MiB; check that it is the right file").into());
    }
    Ok(file)
}

fn files() -> Outcome<Vec<PathBuf>> {
    for name in ["TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG"] {
        match variable(name).map(PathBuf::from) {
            Some(path) if path.exists() => return Ok(vec![path]),
            // To go on would be to ask the registry for what the file may send to a mirror.
            Some(path) => Err(format!(
                "{name} names {}, which does not exist; correct or unset it",
                path.display()
            ))?,
            None => {}
        }
    }
    let own = if cfg!(windows) {
        ["tofu.rc", "terraform.rc"]
    } else {
        [".tofurc", ".terraformrc"]
    };
    let own = own.into_iter().filter_map(|name| Some(home()?.join(name)));
    let mut files = Vec::from_iter(
        own.chain(xdg_config().map(|folder| folder.join("tofurc")))
            .find(|f| f.exists()),
    );
    if let Some(folder) = config_folder() {
        let more = names(&folder)
            .into_iter()
            .filter(|name| name.ends_with(".tfrc") || name.ends_with(".tfrc.json"));
        files.extend(more.map(|name| folder.join(name)));
    }
    Ok(files)
}

fn home() -> Option<PathBuf> {
    if cfg!(windows) {
        variable("APPDATA").map(PathBuf::from)
    } else {
        env::home_dir()
    }
}

fn xdg_config() -> Option<PathBuf> {
    Some(Path::new(&variable("XDG_CONFIG_HOME")?).join("opentofu"))
}

fn config_folder() -> Option<PathBuf> {
    let own = home().map(|home| home.join(if cfg!(windows) { "terraform.d" } else { ".terraform.d" }));
    own.filter(|folder| folder.is_dir()).or_else(xdg_config)
}

/// The folders that are mirrors when the config names none, and that hold credentials helpers.
fn plugin_folders() -> Vec<PathBuf> {
    let own = variable("XDG_DATA_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(home()?.join(".local/share")));
    let shared = variable("XDG_DATA_DIRS").unwrap_or("/usr/local/share:/usr/share".into());
    let data = own.into_iter().chain(env::split_paths(&shared));
    let data = data.flat_map(|folder| ["opentofu", "terraform"].map(|name| folder.join(name)));
    config_folder()
        .into_iter()
        .chain(data)
        .map(|folder| folder.join("plugins"))
        .collect()
}

/// Where to look for a provider, in order.
pub(super) fn origins(config: &Config, address: &Address) -> Vec<Origin> {
    if let Some(methods) = &config.methods {
        return methods
            .iter()
            .filter(|method| method.serves(address))
            .map(|method| method.origin.clone())
            .collect();
    }
    let local = [PathBuf::from("terraform.d/plugins")]
        .into_iter()
        .chain(plugin_folders());
    let local: Vec<_> = local
        .filter(|root| !folders::packages_in(root, address).is_empty())
        .map(Origin::Folder)
        .collect();
    if local.is_empty() {
        vec![Origin::Registry]
    } else {
        local
    }
}

/// OpenTofu's own cache, and whether what it holds may be used with no hash to check it by.
pub(super) fn plugin_cache(config: &Config) -> Option<(PathBuf, bool)> {
    let folder = variable("TF_PLUGIN_CACHE_DIR").or_else(|| Some(expand(config.plugin_cache.as_ref()?, variable)))?;
    let trusted = variable("TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE").is_some_and(|value| value != "0");
    Some((folder.into(), trusted || config.trusts_plugin_cache))
}

/// The token for exactly this host and port. A helper is given `timeout` to answer.
pub(super) fn token(config: &Config, host: &str, timeout: Duration) -> Outcome<Option<String>> {
    let of_variable = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
        let named = name
            .to_str()?
            .strip_prefix("TF_TOKEN_")?
            .replace("__", "-")
            .replace('_', ".");
        Some(value.to_str()?.trim().to_owned()).filter(|token| host_key(&named) == host && !token.is_empty())
    };
    match (
        env::vars_os()
            .find_map(of_variable)
            .or_else(|| config.tokens.get(host).cloned()),
        &config.helper,
    ) {
        (None, Some((name, arguments))) => ask_helper(name, arguments, host, timeout),
        (token, _) => Ok(token),
    }
}

fn ask_helper(name: &str, arguments: &[String], host: &str, timeout: Duration) -> Outcome<Option<String>> {
    let program = format!("terraform-credentials-{name}");
    let folders = plugin_folders().into_iter();
    let mut folders = folders.flat_map(|folder| [folder.join(super::Platform::current().to_string()), folder]);
    // A config that is shared among machines may name a helper that only some have.
    let Some(path) = folders.find_map(|folder| folders::program(&folder, &program)) else {
        return Ok(None);
    };
    let failed = |how: String| {
        format!(
            "the credentials helper {} {how}; run it with `get {host}` to see why",
            path.display()
        )
    };
    let mut command = Command::new(&path);
    command.args(arguments).args(["get", host]);
    let answer = helper::run(command, "", timeout).map_err(failed)?;
    let reply: serde_json::Value = answer.json().map_err(failed)?;
    Ok(reply["token"].as_str().map(String::from))
}

/// Where the user's `.netrc` is, or would be.
pub(super) fn netrc_file() -> PathBuf {
    let name = if cfg!(windows) { "_netrc" } else { ".netrc" };
    variable("NETRC").map_or_else(|| env::home_dir().unwrap_or_default().join(name), PathBuf::from)
}

/// What the user's `.netrc` has for exactly this host and port.
pub(super) fn netrc_login(host: &str) -> Outcome<Option<Login>> {
    let path = netrc_file();
    if !path.exists() || path.is_dir() {
        return Ok(None);
    }
    let login = netrc::find(&read_file(&path)?, host);
    Ok(login.map_err(|reason| format!("cannot read {}: {reason}", path.display()))?)
}
