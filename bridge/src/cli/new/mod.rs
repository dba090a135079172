//! `causeway new`: the repository of a provider binary.

mod from_static;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use causeway_shim::Constraint;
use fs_err as fs;

use self::from_static::StaticProvider;
use crate::{
    ops,
    plugin::{inspect, pin},
    spec::{ProviderInfo, is_package_name, is_path},
};

const FILES: [(&str, &str); 8] = [
    (
        ".github/workflows/release.yml",
        include_str!("../../../templates/release.yml"),
    ),
    (".gitignore", include_str!("../../../templates/gitignore.in")),
    ("Cargo.toml", include_str!("../../../templates/Cargo.toml.in")),
    ("README.md", include_str!("../../../templates/README.md.in")),
    ("generate-sdks.sh", include_str!("../../../templates/generate-sdks.sh")),
    ("notices.sh", include_str!("../../../templates/notices.sh")),
    ("src/main.rs", include_str!("../../../templates/main.rs.in")),
    ("tests/names.rs", include_str!("../../../templates/names.rs.in")),
];

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The package's name [with --from, by default the static provider's]
    #[arg(required_unless_present = "from")]
    name: Option<String>,
    /// [HOST/]NAMESPACE/TYPE, or the path of a provider's binary, starting with . or / [with --from, by default the one that it credits]
    #[arg(required_unless_present = "from")]
    source: Option<String>,
    /// Which release to pin, such as 3.9.0 or "~> 3.9" [default: the newest]
    constraint: Option<Constraint>,
    /// Reproduce the package of the static provider whose repository is in this folder
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// Write the repository even if the package could not be reproduced wholly
    #[arg(long, requires = "from")]
    allow_breaking: bool,
    /// The package's version [default: 0.1.0, or with --from the static provider's as far as its schema tells]
    #[arg(long, value_name = "VERSION")]
    package_version: Option<semver::Version>,
    /// The folder to make [default: pulumi-NAME]
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// Depend on Causeway at this git URL [default: the source that this command was built from]
    #[arg(long, value_name = "URL")]
    git: Option<String>,
}

pub(super) fn run(arguments: &Arguments) -> Result<String> {
    let old = arguments.from.as_deref().map(StaticProvider::read).transpose()?;
    let (name, source) = match &old {
        Some(old) => (
            old.name(arguments.name.as_deref())?,
            old.source(arguments.source.as_deref())?,
        ),
        None => (
            arguments.name.clone().unwrap_or_default(),
            arguments.source.clone().unwrap_or_default(),
        ),
    };
    let name = &name;
    let version = arguments.package_version.as_ref().map(ToString::to_string);
    let version = version
        .or(old.as_ref().map(StaticProvider::version))
        .unwrap_or("0.1.0".to_owned());
    ensure!(
        is_package_name(name) && !["causeway", "terraform-provider"].contains(&name.as_str()),
        "`{name}` cannot be a package's name; choose another, of letters, digits, `-` and `_`"
    );
    let folder = arguments.dir.clone().unwrap_or_else(|| format!("pulumi-{name}").into());
    ensure!(
        folder.symlink_metadata().is_err(),
        "{} exists; remove it, or give another with --dir",
        folder.display()
    );
    let mut notes = String::new();
    let causeway = dependency(arguments.git.as_deref(), &mut notes)?;
    let provider = provider(&source, arguments.constraint.as_ref(), &mut notes)?;
    // The name comes first, since the others could hold any text.
    let mut manifest = include_str!("../../../templates/causeway.toml.in")
        .replace("@NAME@", name)
        .replace("@VERSION@", &toml::Value::from(version.as_str()).to_string())
        .replace("@PROVIDER@", &provider);
    let mut more_files = Vec::new();
    if let Some(old) = &old {
        let reproduced = old.reproduce(&manifest, arguments.allow_breaking)?;
        manifest = reproduced.manifest;
        notes.insert_str(0, &reproduced.summary);
        if arguments.package_version.is_none() {
            notes += &format!(
                "Its version is {version}. A published SDK runs only on the version that it asks for, so see to `version` \
                 in causeway.toml.\n"
            );
        }
        more_files.extend(reproduced.to_do.map(|text| (from_static::TO_DO, text)));
    }
    let names = inspect(&ProviderInfo::from_manifest(&manifest)?.0, ops::names_record)?;

    let parent = std::path::absolute(&folder)?.with_file_name("");
    fs::create_dir_all(&parent)?;
    let aside = tempfile::tempdir_in(parent)?;
    let staged = aside.path().join("repository");
    let fill_in = |text: &str| {
        text.replace("@NAME@", name)
            .replace("@VERSION@", &version)
            .replace("@CAUSEWAY@", &causeway)
    };
    let files = FILES.map(|(path, text)| (path, fill_in(text)));
    more_files.extend([("causeway.toml", manifest), ("names.txt", names.to_text())]);
    for (path, text) in files.into_iter().chain(more_files) {
        let file = staged.join(path);
        fs::create_dir_all(file.with_file_name(""))?;
        fs::write(&file, text)?;
        #[cfg(unix)]
        if path.ends_with(".sh") {
            fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        }
    }
    causeway_shim::rename(staged, &folder)?;
    Ok(format!(
        "Wrote {}. Run `cargo test` there, and see its README.md.\n{notes}",
        folder.display()
    ))
}

/// How Cargo.toml names Causeway. It is in no registry, where its name could be another's. Its default feature is this
/// command, which a plugin does not need.
fn dependency(git: Option<&str>, notes: &mut String) -> Result<String> {
    if let Some(url) = git {
        return Ok(format!(
            "{{ git = {}, default-features = false }}",
            toml::Value::from(url)
        ));
    }
    let source = env!("CARGO_MANIFEST_DIR");
    ensure!(
        Path::new(source).join("templates").is_dir(),
        "the source that this command was built from is not on this machine; say where Causeway is with --git URL"
    );
    *notes += "Its Cargo.toml names Causeway by a path on this machine. To build elsewhere, make that a `git` URL.\n";
    Ok(format!(
        "{{ path = {}, package = \"causeway-bridge\" }}",
        toml::Value::from(source)
    ))
}

/// The keys of the manifest's `[provider]` table.
fn provider(source: &str, constraint: Option<&Constraint>, notes: &mut String) -> Result<String> {
    if !is_path(source) {
        return pin::keys(&source.parse()?, &constraint.cloned().unwrap_or_default());
    }
    ensure!(
        constraint.is_none(),
        "`{source}` is a path, and takes no version; leave the version out"
    );
    let path = std::path::absolute(source)?;
    *notes += "Its manifest names the provider by a path on this machine. To ship it, put the binary beside the \
               built plugin, and give `binary` its file name alone.\n";
    Ok(format!(
        "binary = {}",
        toml::Value::from(path.to_str().context("the provider's path is not Unicode")?)
    ))
}
