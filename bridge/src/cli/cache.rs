//! `causeway cache`.

use std::collections::BTreeSet;

use anyhow::{Context, Error, Result, ensure};
use causeway_shim::{Address, Cached, Constraint, DocsCache, SchemaCache};

use crate::host::{docs_cache, provider_cache, schema_cache};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Show each provider in the cache with its size, and that of the cached schemas and documentation
    List,
    /// Remove providers from the cache, with their schemas and documentation; a stack that needs one fetches it again
    Prune(Prune),
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).args(["source", "all", "schemas"]))]
pub(super) struct Prune {
    /// The provider whose releases go: [HOST/]NAMESPACE/TYPE
    source: Option<Address>,
    /// Only the releases that fit, such as 3.9.0 or "< 4"
    constraint: Option<Constraint>,
    /// Every provider
    #[arg(long)]
    all: bool,
    /// Only the cached schemas, of every provider
    #[arg(long, conflicts_with = "keep")]
    schemas: bool,
    /// Spare each provider's newest N releases
    #[arg(long, value_name = "N", default_value_t = 0)]
    keep: usize,
    /// Show what would go, and remove nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(command: &Command) -> Result<String> {
    let cache = provider_cache().map_err(Error::msg)?;
    let schemas = schema_cache().context("there is no home folder; set PULUMI_HOME")?;
    let docs = docs_cache().context("there is no home folder; set PULUMI_HOME")?;
    let (held, root) = (cache.list(), cache.root().display());
    let Command::Prune(prune) = command else {
        let packages = table(&held.iter().collect::<Vec<_>>(), &schemas);
        let place = format!("in {}", schemas.root().display());
        let of_schemas = size_line("Schemas", schemas.size(None), &place);
        let of_docs = size_line("Documentation", docs.size(), &format!("in {}", docs.root().display()));
        return Ok(format!("{packages} in {root}\n{of_schemas}{of_docs}"));
    };
    let named: Vec<_> = held.iter().filter(|cached| prune.names(cached)).collect();
    ensure!(
        prune.source.is_none() || !named.is_empty(),
        "nothing in {root} fits; `causeway cache list` shows what is there"
    );
    let chosen: Vec<_> = named
        .into_iter()
        .filter(|cached| !prune.spares(cached, &held))
        .collect();
    // That includes those of binaries, and of packages that another program has removed.
    let takes_all_schemas = prune.source.is_none() && prune.keep == 0;
    let size = if takes_all_schemas {
        schemas.size(None)
    } else {
        chosen.iter().map(|cached| schemas.size(Some(&cached.package))).sum()
    };
    let takes_all_docs = takes_all_schemas && !prune.schemas;
    let docs_size = if takes_all_docs {
        docs.size()
    } else {
        size_of_docs(&chosen, &docs)
    };
    let fate = if prune.dry_run { "would be removed" } else { "removed" };
    let report = if prune.schemas {
        format!("Schemas ({}) {fate}\n", megabytes(size))
    } else {
        let of_schemas = size_line("Schemas", size, fate);
        let of_docs = size_line("Documentation", docs_size, fate);
        format!("{} {fate}\n{of_schemas}{of_docs}", table(&chosen, &schemas))
    };
    if prune.dry_run {
        return Ok(report);
    }
    for (done, Cached { package, .. }) in chosen.iter().enumerate() {
        (cache.remove(package))
            .and_then(|()| schemas.remove(Some(package)))
            .and_then(|()| docs.remove(&package.address, &package.version))
            .with_context(|| format!("stopped with {done} of {} removed", chosen.len()))?;
    }
    if takes_all_schemas {
        schemas.remove(None)?;
    }
    if takes_all_docs {
        docs.clear()?;
    }
    Ok(report)
}

impl Prune {
    fn names(&self, Cached { package, .. }: &Cached) -> bool {
        !self.schemas
            && self.source.as_ref().is_none_or(|address| *address == package.address)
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
fn table(packages: &[&Cached], schemas: &SchemaCache) -> String {
    let line = |cached: &&Cached| {
        let note = match schemas.size(Some(&cached.package)) {
            _ if !cached.complete => ", unfinished",
            0 => "",
            _ => ", schemas cached",
        };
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

/// The platforms of a release share its pages.
fn size_of_docs(packages: &[&Cached], docs: &DocsCache) -> u64 {
    let releases = packages.iter().map(|it| (&it.package.address, &it.package.version));
    let releases = BTreeSet::from_iter(releases).into_iter();
    releases.map(|(address, version)| docs.size_of(address, version)).sum()
}

fn size_line(what: &str, size: u64, ending: &str) -> String {
    match size {
        0 => String::new(),
        _ => format!("{what} ({}) {ending}\n", megabytes(size)),
    }
}

fn megabytes(size: u64) -> String {
    // What is there at all is never shown as nothing.
    let shown = if size == 0 { 0 } else { size.max(100_000) };
    format!("{:.1} MB", shown as f64 / 1e6)
}
