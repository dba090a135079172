//! A whole provider binary. All that is particular to it is in `causeway.toml`.

use std::process::ExitCode;

use causeway::{ProviderInfo, manifest};

fn main() -> Result<ExitCode, manifest::Error> {
    let info = ProviderInfo::from_manifest(include_str!("../causeway.toml"))?;
    Ok(causeway::serve(info))
}
