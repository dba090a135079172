//! `causeway cache`.

use anyhow::{Context, Error, Result, ensure};
use causeway_shim::{Address, Cached, Constraint};

use crate::host::provider_cache;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Show each provider in the cache, and its size
    List,
    /// Remove providers from the cache; a stack that needs one fetches it again
    Prune(Prune),
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).args(["source", "all"]))]
pub(super) struct Prune {
    /// The provider whose releases go: [HOST/]NAMESPACE/TYPE
    source: Option<Address>,
    /// Only the releases that fit, such as 3.9.0 or "< 4"
    constraint: Option<Constraint>,
    /// Every provider
    #[arg(long)]
    all: bool,
    /// Spare each provider's newest N releases
    #[arg(long, value_name = "N", default_value_t = 0)]
    keep: usize,
    /// Show what would go, and remove nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(command: &Command) -> Result<String> {
    let cache = provider_cache().map_err(Error::msg)?;
    let (held, root) = (cache.list(), cache.root().display());
    let Command::Prune(prune) = command else {
        return Ok(format!("{} in {root}\n", table(&held.iter().collect::<Vec<_>>())));
    };
    let named: Vec<_> = held.iter().filter(|cached| prune.names(cached)).collect();
    ensure!(
        prune.all || !named.is_empty(),
        "nothing in {root} fits; `causeway cache list` shows what is there"
    );
    let chosen: Vec<_> = named
        .into_iter()
        .filter(|cached| !prune.spares(cached, &held))
        .collect();
    if prune.dry_run {
        return Ok(format!("{} would be removed\n", table(&chosen)));
    }
    for (done, cached) in chosen.iter().enumerate() {
        cache
            .remove(&cached.package)
            .with_context(|| format!("stopped with {done} of {} removed", chosen.len()))?;
    }
    Ok(format!("{} removed\n", table(&chosen)))
}

impl Prune {
    fn names(&self, Cached { package, .. }: &Cached) -> bool {
        self.source.as_ref().is_none_or(|address| *address == package.address)
            && self
                .constraint
                .as_ref()
                .is_none_or(|constraint| constraint.allows(&package.version))
    }

    /// Only a release that could be run in its place counts as newer.
    fn spares(&self, Cached { package, .. }: &Cached, held: &[Cached]) -> bool {
        let is_newer = |Cached {
                            package: other,
                            complete,
                            ..
                        }: &&Cached| {
            (&other.address, &other.platform) == (&package.address, &package.platform)
                && other.version > package.version
                && (other.version.pre.is_empty() || !package.version.pre.is_empty())
                && *complete
        };
        held.iter().filter(is_newer).count() < self.keep
    }
}

/// A line for each package, then the start of one that sums them up.
fn table(packages: &[&Cached]) -> String {
    let megabytes = |size: u64| format!("{:.1} MB", size as f64 / 1e6);
    let line = |cached: &&Cached| {
        let note = if cached.complete { "" } else { ", unfinished" };
        format!("{:>9}  {}{note}\n", megabytes(cached.size), cached.package)
    };
    let (count, total) = (
        packages.len(),
        megabytes(packages.iter().map(|cached| cached.size).sum()),
    );
    format!(
        "{}{count} package{} ({total})",
        String::from_iter(packages.iter().map(line)),
        if count == 1 { "" } else { "s" }
    )
}
