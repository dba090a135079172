//! A plugin's `archive`: itself, under the name that Pulumi downloads.

use std::{
    collections::BTreeMap,
    env,
    path::{Component, PathBuf},
};

use anyhow::{Context, Result, ensure};
use causeway_shim::Platform;
use flate2::{Compression, write::GzEncoder};
use fs_err as fs;
use sha2::{Digest, Sha256};

use crate::{
    host::{beside_binary, write_whole},
    pulumi::PluginName,
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Where to write the archive and its checksum
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// More files to put in it, such as a licence
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

/// `companions` are paths from the plugin's folder.
pub(super) fn run(arguments: &Arguments, plugin: &PluginName, companions: &[PathBuf]) -> Result<String> {
    let PluginName { name, version } = plugin;
    let program = format!("pulumi-resource-{name}");
    let mut members = BTreeMap::from([(
        PathBuf::from(program.clone() + env::consts::EXE_SUFFIX),
        env::current_exe()?,
    )]);
    for path in companions {
        ensure!(
            path.components()
                .all(|part| matches!(part, Component::Normal(_) | Component::CurDir)),
            "the manifest's binary, {}, is outside the plugin's folder; put it there, and name it by its path from there",
            path.display()
        );
        members.insert(path.clone(), beside_binary(path)?);
    }
    for file in &arguments.files {
        let own = file
            .file_name()
            .filter(|_| file.is_file())
            .with_context(|| format!("{} is no file", file.display()))?;
        ensure!(
            members.insert(own.into(), file.clone()).is_none(),
            "two files are named {}; rename one",
            own.display()
        );
    }
    let packed = pack(&members)?;

    let file = format!(
        "{program}-v{version}-{}.tar.gz",
        Platform::current().to_string().replace('_', "-")
    );
    let checksum = format!("{}  {file}\n", hex::encode(Sha256::digest(&packed)));
    fs::create_dir_all(&arguments.folder)?;
    write_whole(&arguments.folder.join(&file), &packed)?;
    write_whole(&arguments.folder.join(format!("{file}.sha256")), checksum.as_bytes())?;
    Ok(format!("{}\n", arguments.folder.join(file).display()))
}

/// The same files give the same bytes, whoever packs them and when.
fn pack(members: &BTreeMap<PathBuf, PathBuf>) -> Result<Vec<u8>> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    archive.mode(tar::HeaderMode::Deterministic);
    // A linker may leave holes in a binary, and Pulumi unpacks no sparse file.
    archive.sparse(false);
    for (name, file) in members {
        archive.append_file(name, fs::File::open(file)?.file_mut())?;
    }
    Ok(archive.into_inner()?.finish()?)
}
