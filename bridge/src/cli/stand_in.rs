//! Taking the Go bridge's place in Pulumi's plugin folder, and giving it back.
//!
//! Each step is one rename, so that Pulumi finds a whole plugin or none wherever a command is cut short, and a second
//! run completes the first. What is displaced stays in the plugin's folder, and so goes when Pulumi removes that.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use causeway_shim::rename;
use fs_err as fs;
use semver::Version;

use crate::{
    host::{forget_package_schemas, link_or_copy},
    shape::RECORD,
};

const NAME: &str = "terraform-provider";
/// The binary that was there before ours.
const DISPLACED: &str = "causeway-displaced";
/// An empty file, which says that there was none.
const VACANT: &str = "causeway-displaced-nothing";

/// The place of one version of the Go bridge's plugin, locked against Pulumi and other runs of this command.
pub(super) struct PluginFolder {
    home: PathBuf,
    version: Version,
    folder: PathBuf,
    binary: PathBuf,
    /// Where things are prepared and discarded. Pulumi takes no folder of this name for a plugin.
    aside: PathBuf,
    _lock: std::fs::File,
}

impl PluginFolder {
    pub(super) fn lock(home: &Path, version: &Version) -> Result<PluginFolder> {
        let (plugins, name) = (home.join("plugins"), format!("resource-{NAME}-v{version}"));
        fs::create_dir_all(&plugins)?;
        let lock = fs::File::create(plugins.join(format!("{name}.lock")))?.into_parts().0;
        lock.lock()?;
        let (folder, aside) = (plugins.join(&name), plugins.join(format!(".causeway-{version}")));
        if aside.exists() {
            fs::remove_dir_all(&aside)?;
        }
        let binary = folder.join(format!("pulumi-resource-{NAME}{}", env::consts::EXE_SUFFIX));
        Ok(PluginFolder {
            home: home.into(),
            version: version.clone(),
            folder,
            binary,
            aside,
            _lock: lock,
        })
    }

    pub(super) fn take(&self, plugin: &Path) -> Result<String> {
        let (
            PluginFolder {
                folder,
                binary,
                aside,
                version,
                ..
            },
            name,
        ) = (self, self.binary.file_name().unwrap_or_default());
        // Pulumi would empty the folder and download its own plugin again.
        let partial = folder.with_added_extension("partial");
        ensure!(
            !partial.exists(),
            "Pulumi has not finished installing {NAME} {version}; run `pulumi plugin install resource {NAME} \
             {version}`, or delete {} and {}",
            folder.display(),
            partial.display(),
        );
        self.check_binary()?;
        fs::create_dir(aside)?;
        // Not a link: whoever copies another plugin over this one would write through it.
        fs::copy(plugin, aside.join(name))?;
        if folder.exists() {
            self.keep_displaced()?;
            rename(aside.join(name), binary)?;
            fs::remove_dir_all(aside)?;
        } else {
            fs::write(aside.join(VACANT), "")?;
            rename(aside, folder)?;
        }
        forget_package_schemas(&self.home, NAME, &version.to_string())?;
        let paths = env::var_os("PATH").unwrap_or_default();
        let rival = env::split_paths(&paths)
            .map(|on_path| on_path.join(name))
            .find(|rival| rival.is_file());
        let rival = rival.map(|rival| format!("Pulumi prefers {}, which is on PATH; remove it.\n", rival.display()));
        let was_vacant = is_there(&folder.join(VACANT));
        let note = if was_vacant {
            "That version was not installed. If `pulumi plugin ls` shows others, they are as they were.\n"
        } else {
            ""
        };
        Ok(format!(
            "Causeway now stands in for {NAME} {version}, in {}.\nTo undo that, run: causeway install --stand-in \
             {version} --undo\n{note}{}",
            folder.display(),
            rival.unwrap_or_default(),
        ))
    }

    /// Refuses to overwrite a binary that someone has put in the place of ours.
    fn check_binary(&self) -> Result<()> {
        let markers = [DISPLACED, VACANT].map(|name| self.folder.join(name));
        let (Some(marker), Ok(binary)) = (markers.iter().find(|file| is_there(file)), fs::read(&self.binary)) else {
            return Ok(());
        };
        // Every release of our plugin holds the name of its record.
        let is_ours = aho_corasick::AhoCorasick::new([RECORD])?.is_match(&binary);
        ensure!(
            is_ours || fs::read(marker).is_ok_and(|displaced| displaced == binary),
            "{} is no longer Causeway's stand-in; move it away, or delete {} to keep it",
            self.binary.display(),
            marker.display(),
        );
        Ok(())
    }

    /// Notes what is in the folder, unless an earlier run has: by now the binary may be ours.
    fn keep_displaced(&self) -> Result<()> {
        let (displaced, vacant) = (self.folder.join(DISPLACED), self.folder.join(VACANT));
        if is_there(&displaced) || is_there(&vacant) {
            return Ok(());
        }
        if is_there(&self.binary) {
            link_or_copy(&self.binary, &self.aside.join(DISPLACED))?;
            rename(self.aside.join(DISPLACED), displaced)?;
        } else {
            fs::write(vacant, "")?;
        }
        Ok(())
    }

    pub(super) fn give_back(&self) -> Result<String> {
        let PluginFolder {
            folder,
            binary,
            aside,
            version,
            ..
        } = self;
        let (displaced, vacant) = (folder.join(DISPLACED), folder.join(VACANT));
        self.check_binary()?;
        let report = if is_there(&displaced) {
            rename(&displaced, binary)?;
            // Renaming one link to a file onto another does nothing.
            remove_if_there(&displaced)?;
            format!("Put back the {NAME} {version} that was there before.\n")
        } else if is_there(&vacant) {
            if fs::read_dir(folder)?
                .flatten()
                .all(|entry| [binary, &vacant].contains(&&entry.path()))
            {
                // Pulumi would take an empty folder for an installed plugin.
                rename(folder, aside)?;
                fs::remove_dir_all(aside)?;
                format!("Removed the stand-in. Pulumi downloads {NAME} {version} when it next needs it.\n")
            } else {
                remove_if_there(binary)?;
                fs::remove_file(vacant)?;
                format!(
                    "Removed the stand-in. {} holds other files, so Pulumi still takes it for a plugin.\nTo replace \
                     them with the Go bridge, run: pulumi plugin install resource {NAME} {version} --reinstall\n",
                    folder.display()
                )
            }
        } else {
            format!("Causeway does not stand in for {NAME} {version}, so there is nothing to undo.\n")
        };
        forget_package_schemas(&self.home, NAME, &version.to_string())?;
        Ok(report)
    }
}

/// Whether there is anything at `path`, if only a broken link.
fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn remove_if_there(file: &Path) -> std::io::Result<()> {
    if is_there(file) { fs::remove_file(file) } else { Ok(()) }
}
