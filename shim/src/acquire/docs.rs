//! Getting a release's pages from the OpenTofu registry's docs API, as its OpenAPI document describes it.

use std::{
    collections::BTreeSet,
    io::Write,
    path::{Path, PathBuf},
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use fs_err as fs;
use reqwest::Url;
use semver::Version;
use serde::{Deserialize, Serialize};

use super::{
    Notice, Outcome,
    address::{Address, DEFAULT_HOST},
    client::{Failure, host},
    config::Config,
    docs_cache::DocsCache,
    http::{Http, Request, Web},
    renaming::rename,
    reply::{Document, Reply},
    text::suits_windows,
};
use crate::error::{Error, Result};

const API: &str = "https://api.opentofu.org/registry/docs/providers";
/// Both take a provider from the same repository, so its pages are the same.
const PUBLIC_HOSTS: [&str; 2] = [DEFAULT_HOST, "registry.terraform.io"];
/// An SDK can do without its documentation, so nobody should wait long for a host that does not answer.
const TIMEOUT: Duration = Duration::from_secs(5);
const PARALLEL_REQUESTS: usize = 16;
const PROGRESS_INTERVAL: Duration = Duration::from_secs(5);
const LISTING_FILE: &str = "listing.json";

/// What a page is about. The API has none for ephemeral resources or actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PageKind {
    /// A resource type.
    Resource,
    /// A data source.
    DataSource,
    /// A provider's function.
    Function,
}

/// Says whether the page of a kind and a name is wanted.
pub type PageFilter<'a> = &'a dyn Fn(PageKind, &str) -> bool;

#[derive(Deserialize)]
struct ProviderVersion {
    docs: Listing,
    #[serde(default)]
    incompatible_license: bool,
}

/// The pages that a release has. The server writes an empty list as null.
#[derive(Deserialize, Serialize)]
struct Listing {
    index: Option<Listed>,
    resources: Option<Vec<Listed>>,
    datasources: Option<Vec<Listed>>,
    functions: Option<Vec<Listed>>,
}

#[derive(Deserialize, Serialize)]
struct Listed {
    #[serde(default)]
    name: String,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Download {
    /// From the release's URL.
    path: String,
    file: PathBuf,
}

/// Puts those of a release's pages in the cache that are `wanted`, with the page about the provider itself. If all are
/// there, it makes no network call. It blocks. After an error, the pages that came before it are in the cache.
pub fn fetch_docs(
    cache: &DocsCache,
    address: &Address,
    version: &Version,
    wanted: PageFilter,
    notify: &(dyn Fn(Notice) + Sync),
) -> Result<()> {
    let fetch = || -> Outcome<()> {
        if !PUBLIC_HOSTS.contains(&address.host.as_str()) {
            return Err(format!("the OpenTofu registry has none for providers of {}", address.host).into());
        }
        let fetcher = Fetcher {
            base: Url::parse(&format!("{API}/{}/{}/v{version}/", address.namespace, address.name))?,
            folder: cache.folder(address, version),
            label: format!("{} {version}", address.name),
            notify,
        };
        fetcher.fetch(wanted)
    };
    fetch().map_err(|reason| Error::Source(reason.to_string()))
}

struct Fetcher<'a> {
    base: Url,
    folder: PathBuf,
    /// What the progress calls the release.
    label: String,
    notify: &'a (dyn Fn(Notice) + Sync),
}

impl Fetcher<'_> {
    fn fetch(&self, wanted: PageFilter) -> Outcome<()> {
        let mut http = None;
        let listing = match self.cached_listing() {
            Some(listing) => listing,
            None => self.listing(http.insert(self.http()?))?,
        };
        let mut missing = Vec::from_iter(listing.downloads(&self.folder, wanted));
        missing.retain(|download| !download.file.is_file());
        if missing.is_empty() {
            return Ok(());
        }
        self.download_all(&http.map_or_else(|| self.http(), Ok)?, &missing)
    }

    fn http(&self) -> Outcome<Http> {
        Http::with_timeout(TIMEOUT, self.notify)
    }

    fn cached_listing(&self) -> Option<Listing> {
        serde_json::from_slice(&fs::read(self.folder.join(LISTING_FILE)).ok()?).ok()
    }

    /// A release that the registry lacks is asked for again each time, since it may be new.
    fn listing(&self, http: &Http) -> Outcome<Listing> {
        let document = self.get(http, "index.json").map_err(|failure| self.reason(failure))?;
        let release: ProviderVersion = document.ok_or("the OpenTofu registry has none")?.json()?;
        if release.incompatible_license {
            return Err("the OpenTofu registry withholds it, because of the provider's licence".into());
        }
        write_whole(&self.folder.join(LISTING_FILE), &serde_json::to_vec(&release.docs)?)?;
        Ok(release.docs)
    }

    /// Stops at the first page that fails.
    fn download_all(&self, http: &Http, downloads: &[Download]) -> Outcome<()> {
        let total = downloads.len();
        let pages = if total == 1 { "page" } else { "pages" };
        self.say(format!(
            "Downloading the documentation of {}: {total} {pages}",
            self.label
        ));
        let next = AtomicUsize::new(0);
        let failure = OnceLock::new();
        let work = |http: Http, reports: bool| {
            let mut said = Instant::now();
            while failure.get().is_none() {
                let position = next.fetch_add(1, Ordering::Relaxed);
                let Some(download) = downloads.get(position) else { break };
                if reports && said.elapsed() > PROGRESS_INTERVAL {
                    said = Instant::now();
                    let share = position * 100 / total;
                    self.say(format!("Downloading the documentation of {}: {share}%", self.label));
                }
                if let Err(reason) = self.download(&http, download) {
                    _ = failure.set(reason);
                }
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..total.min(PARALLEL_REQUESTS) {
                let http = http.clone();
                // With fewer threads it only takes longer.
                _ = std::thread::Builder::new().spawn_scoped(scope, || work(http, false));
            }
            work(http.clone(), true);
        });
        failure.into_inner().map_or(Ok(()), Err)
    }

    /// A page that is listed but absent is kept as an empty one, so that it is not asked for again.
    fn download(&self, http: &Http, Download { path, file }: &Download) -> Outcome<()> {
        let document = match self.get(http, path) {
            Err(Failure::Transient(_, pause)) => {
                std::thread::sleep(pause.unwrap_or_default().min(TIMEOUT));
                self.get(http, path)
            }
            answer => answer,
        };
        let document = document.map_err(|failure| self.reason(failure))?;
        write_whole(file, &document.map(|document| document.body).unwrap_or_default())
    }

    fn get(&self, http: &Http, path: &str) -> Result<Option<Document>, Failure> {
        let web = Web {
            http,
            config: &Config::default(),
            notify: self.notify,
        };
        let reply = web.send(&self.base.join(path)?, &Request::default())?;
        if reply.is_refusal() {
            return Err(reply.summary().into());
        }
        reply.found()?.map(Reply::read).transpose()
    }

    fn reason(&self, failure: Failure) -> Box<dyn std::error::Error + Send + Sync> {
        match failure {
            Failure::Permanent(reason) => reason,
            Failure::Transient(reason, _) => format!("cannot reach {}: {reason}", host(&self.base)).into(),
        }
    }

    fn say(&self, progress: String) {
        (self.notify)(Notice::Progress(progress));
    }
}

impl Listing {
    fn downloads(&self, folder: &Path, wanted: PageFilter) -> BTreeSet<Download> {
        let mut downloads = BTreeSet::new();
        downloads.extend(self.index.as_ref().map(|_| Download {
            path: "index.md".to_owned(),
            file: folder.join("index.md"),
        }));
        for (kind, pages, in_url, in_folder) in [
            (PageKind::Resource, &self.resources, "resources", "resources"),
            (PageKind::DataSource, &self.datasources, "datasources", "data-sources"),
            (PageKind::Function, &self.functions, "functions", "functions"),
        ] {
            let names = pages.iter().flatten().map(|page| page.name.as_str());
            for name in names.filter(|name| is_plain(name) && wanted(kind, name)) {
                downloads.insert(Download {
                    path: format!("{in_url}/{name}.md"),
                    file: folder.join(in_folder).join(format!("{name}.md")),
                });
            }
        }
        downloads
    }
}

/// Whether a server's name for a page means only itself, in a URL and as the name of a file.
fn is_plain(name: &str) -> bool {
    let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    is_word && (1..=200).contains(&name.len()) && suits_windows(name)
}

/// Another process may be reading the cache, and must not see half a page.
fn write_whole(file: &Path, contents: &[u8]) -> Outcome<()> {
    let folder = file.with_file_name("");
    fs::create_dir_all(&folder)?;
    let mut aside = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    aside.write_all(contents)?;
    Ok(rename(aside.into_temp_path(), file)?)
}

#[test]
fn a_name_that_would_be_more_than_a_name_is_not_fetched() {
    let names = [
        "disk", "../disk", "a/b", r"a\b", "a?b", "a#b", "%2e", "https:", "nul", "", "unwanted",
    ];
    let listed = |name: &str| Listed { name: name.to_owned() };
    let listing = Listing {
        index: None,
        resources: None,
        datasources: Some(names.map(listed).into()),
        functions: None,
    };
    let downloads = listing.downloads(Path::new("cache"), &|_, name| name != "unwanted");
    let found: Vec<_> = downloads
        .iter()
        .map(|it| (it.path.as_str(), it.file.as_path()))
        .collect();
    assert_eq!(
        found,
        [("datasources/disk.md", Path::new("cache/data-sources/disk.md"))]
    );
}
