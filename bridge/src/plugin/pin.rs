//! A package's `pin`: a release of its provider, as a manifest pins it.

use anyhow::{Result, bail};
use causeway_shim::{Address, Constraint, Package, Platform};

use crate::{
    host::terminal_installer,
    spec::{PackageSpec, Source},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Which release, such as 3.9.0 or "~> 3.9"
    constraint: Constraint,
}

pub(super) fn run(arguments: &Arguments, spec: &PackageSpec) -> Result<String> {
    let Source::Remote { url, .. } = &spec.source else {
        bail!("the provider is a binary, which has no releases; replace that file")
    };
    Ok(format!("[provider]\n{}\n", keys(&url.parse()?, &arguments.constraint)?))
}

/// The keys of a `[provider]` table. The release is downloaded, since its hashes are to be vouched for.
pub(crate) fn keys(address: &Address, constraint: &Constraint) -> Result<String> {
    let installer = terminal_installer()?;
    let version = installer.choose(address, constraint)?;
    let hashes = installer
        .install(
            &Package::new(address.clone(), version.clone(), Platform::current()),
            &[],
        )?
        .hashes;
    let hashes = match hashes
        .into_iter()
        .map(|hash| format!("  {},\n", toml::Value::from(hash)))
        .collect::<String>()
    {
        none if none.is_empty() => {
            "# No hashes are known, since another program cached this release. Copy them from a .terraform.lock.hcl.\n\
             hashes = []"
                .to_owned()
        }
        lines => format!("hashes = [\n{lines}]"),
    };
    Ok(format!(
        "source = {}\nversion = \"{version}\"\n{hashes}",
        toml::Value::from(address.to_string())
    ))
}
