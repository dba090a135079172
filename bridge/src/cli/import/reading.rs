//! Reading what is to be imported: the state, the configuration and the releases.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use causeway_shim::{Address, Locked, statefile::StateFile};
use fs_err as fs;
use semver::Version;

use crate::{
    cli::package_add::usual_server,
    host::{Project, say, terminal_installer},
    migrate::{
        Packages,
        configuration::{self, Configuration, has_configuration},
        import::{Estate, Origin, claims, selection},
    },
    spec::WantedRelease,
};

/// The arguments that say what is imported.
#[derive(clap::Args)]
pub(super) struct Wanted {
    /// A terraform.tfstate, or - for standard input
    file: PathBuf,
    /// Read the Terraform configuration in this folder [default: the one beside the state, if there is one]
    #[arg(long, value_name = "DIR")]
    config: Option<PathBuf>,
    /// Go by the state alone
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
    /// Import only this resource or module, and what it depends on. It can be repeated
    #[arg(long = "target", value_name = "ADDRESS")]
    targets: Vec<String>,
    /// Use this release of a provider [default: the project's package, or else that in .terraform.lock.hcl]
    #[arg(long = "provider", value_name = "SOURCE[@CONSTRAINT]")]
    providers: Vec<String>,
    /// The folder that the objects' relative paths start from [default: the configuration's]
    #[arg(long, value_name = "DIR")]
    working_dir: Option<PathBuf>,
}

pub(super) struct Reading {
    pub(super) estate: Estate,
    pub(super) packages: Packages,
    /// For a part of a state, what the user must do in Terraform.
    pub(super) hand_over: String,
}

impl Wanted {
    pub(super) fn read(&self, project: &Project) -> Result<Reading> {
        let mut file = read_state(&self.file).with_context(|| format!("cannot import {}", self.file.display()))?;
        let mut claims = claims(&file.instances);
        let addresses = file
            .instances
            .iter()
            .map(|instance| instance.address.to_string())
            .collect();
        let mut hand_over = String::new();
        if !self.targets.is_empty() {
            let selected = selection::select(&file.instances, &self.targets)?;
            hand_over = selection::hand_over(&file.instances, &selected);
            claims = claims
                .into_iter()
                .zip(&selected)
                .filter(|(_, is_in)| **is_in)
                .map(|(own, _)| own)
                .collect();
            file = selection::part_of(file, &selected);
        }
        let folder = self.folder();
        let has_files = has_configuration(&folder);
        ensure!(
            has_files || self.config.is_none(),
            "{} has no .tf file; name the root module's folder",
            folder.display()
        );
        let configuration = if has_files && !self.no_config {
            say(&format!("Reading the configuration in {}", folder.display()));
            configuration::read(&folder, &file, self.targets.is_empty())?
        } else {
            say("With no configuration, inputs and references are worked out from the state alone");
            Configuration::default()
        };
        let start = self.working_dir.as_ref().unwrap_or(&folder);
        let origin = Origin::new(start, project.folder(), has_files || self.working_dir.is_some())?;
        let packages = self.packages(&folder, project)?;
        Ok(Reading {
            estate: Estate {
                file,
                configuration,
                claims,
                origin,
                addresses,
            },
            packages,
            hand_over,
        })
    }

    /// The root module's folder, or the best guess at it. A workspace's state lies two folders below that.
    fn folder(&self) -> PathBuf {
        let beside = self.file.parent().unwrap_or(Path::new(""));
        let workspaces = beside.parent().filter(|above| above.ends_with("terraform.tfstate.d"));
        let folder = self
            .config
            .as_deref()
            .or(workspaces.and_then(Path::parent))
            .unwrap_or(beside);
        if folder.as_os_str().is_empty() {
            ".".into()
        } else {
            folder.to_owned()
        }
    }

    fn packages(&self, folder: &Path, project: &Project) -> Result<Packages> {
        let release = |provider: &String| -> Result<(Address, Version)> {
            let WantedRelease { address, constraint } = WantedRelease::parse(provider)?;
            let version = terminal_installer()?.choose(&address, &constraint)?;
            Ok((address, version))
        };
        let flags = self.providers.iter().map(release).collect::<Result<Vec<_>>>()?;
        let name = ".terraform.lock.hcl";
        let mut locked = Vec::new();
        if let Some(lock) = [folder.join(name), self.file.with_file_name(name)]
            .iter()
            .find(|lock| lock.is_file())
        {
            let read = Locked::read(&fs::read(lock)?);
            locked = read.with_context(|| format!("cannot read {}; correct it, or move it away", lock.display()))?;
        }
        let listed = project
            .wanted_releases()?
            .into_iter()
            .map(|wanted| wanted.address)
            .collect();
        let sdks = project.sdks().into_iter().collect::<Result<_>>()?;
        let mut packages = Packages::new(&flags, sdks, listed, &locked)?;
        packages.set_server(usual_server(&project.listed_packages()?));
        Ok(packages)
    }
}

fn read_state(path: &Path) -> Result<StateFile> {
    ensure!(
        !path.is_dir(),
        "it is a folder; name the state file, such as its terraform.tfstate"
    );
    let source: Box<dyn Read> = if path == "-" {
        Box::new(std::io::stdin())
    } else {
        Box::new(fs::File::open(path)?)
    };
    let mut bytes = Vec::new();
    source.take(StateFile::MAX_SIZE as u64 + 1).read_to_end(&mut bytes)?;
    Ok(StateFile::read(&bytes)?)
}
