//! The pins in a project's SDKs. `pulumi install` adds each package anew, which must not undo them.

use std::path::Path;

use semver::Version;
use walkdir::{DirEntry, WalkDir};

use super::project::{HCL_SDK, Project, stored_spec};
use crate::{
    error::{Error, Result},
    spec::{PackageSpec, Source, WantedRelease},
};

/// `{"remote"` in base64, with which the parameter of a registry's package begins.
const PARAMETER_START: &str = "eyJyZW1vdGUi";

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Pinned {
    pub(crate) version: Version,
    pub(crate) hashes: Vec<String>,
}

/// The newest release that fits of those that the SDKs pin. Failing that, an SDK that cannot be read may have been it.
pub(crate) fn release(project: &Project, wanted: &WantedRelease) -> Result<Option<Pinned>> {
    let WantedRelease { address, constraint } = wanted;
    let (mut releases, mut unreadable) = (Vec::new(), None);
    let declared = project.sdks().into_iter().map(|sdk| Ok(sdk?.spec));
    for sdk in declared.chain(overlooked(&project.folder().join("sdks"))) {
        match sdk {
            Ok(PackageSpec {
                source: Source::Remote { url, version },
                hashes,
                ..
            }) if url == address.to_string() => {
                releases.extend(version.parse().ok().map(|version| Pinned { version, hashes }));
            }
            Ok(_) => {}
            Err(error) => unreadable = Some(error),
        }
    }
    let newest = releases
        .into_iter()
        .filter(|it| constraint.allows(&it.version) && !it.hashes.is_empty())
        .max();
    match (newest, unreadable) {
        (None, Some(error)) => Err(Error::new(format!(
            "an SDK that may pin {address} is unreadable ({error:#}). Restore it from version control or, to pin the \
             package anew, delete that SDK's folder"
        ))),
        (newest, _) => Ok(newest),
    }
}

/// The package that an SDK in any language declares under this name.
pub(crate) fn sdk_spec(project: &Project, package: &str) -> Option<PackageSpec> {
    let declared = project.sdk(package).map(|sdk| sdk.spec);
    declared.or_else(|| {
        let mut others = overlooked(&project.folder().join("sdks")).into_iter().flatten();
        others.find(|spec| spec.name() == package)
    })
}

/// What [`Project::sdks`] takes for no SDK at all: one for Java, and one whose file is empty or was cut short.
fn overlooked(sdks: &Path) -> Vec<anyhow::Result<PackageSpec>> {
    let declaring = WalkDir::new(sdks)
        .min_depth(2)
        .max_depth(3)
        .follow_links(true)
        .into_iter();
    let mut found: Vec<_> = declaring
        .flatten()
        .filter(is_cut_short)
        .map(|file| Err(cut_short(&file)))
        .collect();
    for sdk in sdks.read_dir().into_iter().flatten().flatten() {
        if let Err(error) = fs_err::read_dir(sdk.path())
            && error.kind() == std::io::ErrorKind::PermissionDenied
        {
            found.push(Err(error.into()));
        }
        let sources = WalkDir::new(sdk.path().join("src/main/java")).into_iter().flatten();
        let utilities = sources.filter(|file| file.file_name() == "Utilities.java");
        found.extend(utilities.filter_map(|file| java_parameter(file.path()).transpose()));
    }
    found
}

fn is_cut_short(file: &DirEntry) -> bool {
    let is_top = file.depth() == 2;
    let is_yaml = is_top && file.path().extension().is_some_and(|extension| extension == "yaml");
    let is_json = file.file_name() == "pulumi-plugin.json"
        || is_top && ["package.json", HCL_SDK].iter().any(|name| file.file_name() == *name);
    if !is_yaml && !is_json {
        return false;
    }
    let Ok(text) = std::fs::read_to_string(file.path()) else {
        return false;
    };
    let is_ours = text
        .lines()
        .any(|line| ["name: causeway", "name: terraform-provider"].contains(&line));
    text.trim().is_empty() || is_ours && !text.contains("value: ey")
}

fn cut_short(file: &DirEntry) -> anyhow::Error {
    anyhow::anyhow!("{} lacks the package's parameter", file.path().display())
}

/// A Java SDK has its parameter only in its source, as a string.
fn java_parameter(file: &Path) -> anyhow::Result<Option<PackageSpec>> {
    let source = fs_err::read_to_string(file)?;
    let Some(parameter) = source.split('"').find(|text| text.starts_with(PARAMETER_START)) else {
        return Ok(None);
    };
    stored_spec("causeway", parameter).map_err(|error| error.context(format!("cannot use {}", file.display())))
}
