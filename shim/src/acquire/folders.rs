//! The layout that filesystem mirrors and caches share: `HOST/NAMESPACE/TYPE/`, then archives or `VERSION/OS_ARCH/`.

use std::path::{Path, PathBuf};

use super::address::{Address, Package};

/// What stands before a host's port in the name of its folder. Windows allows no colon there, and no host has a `_`.
pub(super) const PORT_MARK: &str = if cfg!(windows) { "_" } else { ":" };

/// The folder below `root` that a provider's releases belong in.
pub(super) fn of_provider(root: &Path, address: &Address) -> PathBuf {
    root.join(host_folder(address))
        .join(&address.namespace)
        .join(&address.name)
}

fn host_folder(address: &Address) -> String {
    address.host.replace(':', PORT_MARK)
}

/// What a folder holds, in order. One that cannot be read holds nothing.
pub(super) fn names(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut names: Vec<_> = entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    names.sort();
    names
}

/// Whether a file is named `program`, with or without a version or an extension.
pub(super) fn is_program(file: &str, program: &str) -> bool {
    file.strip_prefix(program)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['_', '.']))
}

pub(super) fn program(folder: &Path, program: &str) -> Option<PathBuf> {
    let named = names(folder).into_iter().filter(|file| is_program(file, program));
    named.map(|file| folder.join(file)).find(|path| path.is_file())
}

/// The provider's binary in an unpacked package.
pub(super) fn binary(folder: &Path, address: &Address) -> Option<PathBuf> {
    program(folder, &format!("terraform-provider-{}", address.name))
}

/// Each package of a provider below `root`, with its archive or its folder.
pub(super) fn packages_in(root: &Path, address: &Address) -> Vec<(Package, PathBuf)> {
    // People make these folders by hand, and spell them as the publisher does: `DataDog`.
    let entries = |folders: Vec<PathBuf>| {
        folders
            .into_iter()
            .flat_map(|folder| names(&folder).into_iter().map(move |name| (folder.join(&name), name)))
    };
    let spelt = |folders, part: &String| {
        entries(folders)
            .filter(|(_, name)| name.to_lowercase() == *part)
            .map(|(path, _)| path)
            .collect()
    };
    let folders = [&host_folder(address), &address.namespace, &address.name]
        .into_iter()
        .fold(vec![root.to_owned()], spelt);
    let package = |version: &str, platform: &str| {
        Some(Package::new(
            address.clone(),
            version.parse().ok()?,
            platform.parse().ok()?,
        ))
    };
    let prefix = format!("terraform-provider-{}_", address.name);
    let mut found = Vec::new();
    for (path, name) in entries(folders) {
        if let Some(rest) = name.strip_prefix(&prefix).and_then(|rest| rest.strip_suffix(".zip")) {
            found.extend(
                rest.split_once('_')
                    .and_then(|(version, platform)| Some((package(version, platform)?, path))),
            );
        } else {
            let unpacked = |platform: String| Some((package(&name, &platform)?, path.join(platform)));
            found.extend(
                names(&path)
                    .into_iter()
                    .filter_map(unpacked)
                    .filter(|(_, at)| binary(at, address).is_some()),
            );
        }
    }
    found
}
