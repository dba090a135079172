//! `causeway new`: the repository of a provider binary.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use causeway_shim::Constraint;
use fs_err as fs;

use crate::{
    ops,
    plugin::{inspect, pin},
    spec::{ProviderInfo, is_package_name, is_path},
};

const FILES: [(&str, &str); 8] = [
    (
        ".github/workflows/release.yml",
        include_str!("../../templates/release.yml"),
    ),
    (".gitignore", include_str!("../../templates/gitignore.in")),
    ("Cargo.toml", include_str!("../../templates/Cargo.toml.in")),
    ("README.md", include_str!("../../templates/README.md.in")),
    ("generate-sdks.sh", include_str!("../../templates/generate-sdks.sh")),
    ("notices.sh", include_str!("../../templates/notices.sh")),
    ("src/main.rs", include_str!("../../templates/main.rs.in")),
    ("tests/names.rs", include_str!("../../templates/names.rs.in")),
];

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The package's name
    name: String,
    /// [HOST/]NAMESPACE/TYPE, or the path of a provider's binary, starting with . or /
    source: String,
    /// Which release to pin, such as 3.9.0 or "~> 3.9" [default: the newest]
    constraint: Option<Constraint>,
    /// The folder to make [default: pulumi-NAME]
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// Depend on Causeway at this git URL [default: the source that this command was built from]
    #[arg(long, value_name = "URL")]
    git: Option<String>,
}

pub(super) fn run(arguments: &Arguments) -> Result<String> {
    let name = &arguments.name;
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
    let provider = provider(arguments, &mut notes)?;
    // The name comes first, since the others could hold any text.
    let manifest = include_str!("../../templates/causeway.toml.in")
        .replace("@NAME@", name)
        .replace("@PROVIDER@", &provider);
    let names = inspect(&ProviderInfo::from_manifest(&manifest)?.0, ops::names_record)?;

    let parent = std::path::absolute(&folder)?.with_file_name("");
    fs::create_dir_all(&parent)?;
    let aside = tempfile::tempdir_in(parent)?;
    let staged = aside.path().join("repository");
    let files = FILES.map(|(path, text)| (path, text.replace("@NAME@", name).replace("@CAUSEWAY@", &causeway)));
    for (path, text) in files
        .into_iter()
        .chain([("causeway.toml", manifest), ("names.txt", names.to_text())])
    {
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
fn provider(Arguments { source, constraint, .. }: &Arguments, notes: &mut String) -> Result<String> {
    if !is_path(source) {
        return pin::keys(&source.parse()?, &constraint.clone().unwrap_or_default());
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
