//! A plugin's `archive`: itself, under the name that Pulumi downloads.

use std::{
    collections::BTreeMap,
    env,
    io::Write,
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use causeway_shim::Platform;
use flate2::{Compression, write::GzEncoder};
use fs_err as fs;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::plugin::beside;
use crate::property::hex;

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
pub(super) fn run(arguments: &Arguments, (name, version): (&str, &str), companions: &[PathBuf]) -> Result<String> {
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
        members.insert(path.clone(), beside(path)?);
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
    let checksum = format!("{}  {file}\n", hex(&Sha256::digest(&packed)));
    fs::create_dir_all(&arguments.folder)?;
    for (name, contents) in [
        (file.clone(), &packed[..]),
        (format!("{file}.sha256"), checksum.as_bytes()),
    ] {
        let mut aside = readable_file_in(&arguments.folder)?;
        aside.write_all(contents)?;
        aside.persist(arguments.folder.join(name))?;
    }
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

/// A temporary file that, once renamed into place, others can read as they can any new file.
pub(super) fn readable_file_in(folder: &Path) -> std::io::Result<NamedTempFile> {
    tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))
}
