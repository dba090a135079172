//! The pages that document a package, from the folder or the registry that it names.
//!
//! An SDK works without them, so their absence is only a warning. A faulty page in the user's own folder is an error,
//! since they can mend it.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use causeway_shim::{Address, DocsCache, Notice, PageKind, fetch_docs};
use semver::Version;
use tokio::runtime::Handle;

use super::{
    launch::SCHEMAS_ARE_FRESH,
    package::RunningPackage,
    reporter::{Reporter, Severity},
};
use crate::{
    error::{Error, Result},
    host::{DocsFolder, Project, docs_cache, read_page, variable},
    pages::{Page, page_names},
    pulumi::Urn,
    spec::{Category, Source, manifest::REGISTRY_DOCS},
};

pub(crate) struct Docs<'a> {
    package: &'a RunningPackage,
    reporter: &'a Reporter,
    runtime: Handle,
    folder: DocsFolder,
    is_from_registry: bool,
}

impl<'a> Docs<'a> {
    /// Finds the pages, downloaded if need be. It blocks, so it is not for the thread that runs the requests.
    pub(crate) fn open(package: &'a RunningPackage, reporter: &'a Reporter) -> Docs<'a> {
        let source = package.spec.manifest.docs.as_deref();
        let mut docs = Docs {
            package,
            reporter,
            runtime: Handle::current(),
            folder: DocsFolder::default(),
            is_from_registry: source == Some(REGISTRY_DOCS),
        };
        let found = match source {
            None => return docs,
            Some(REGISTRY_DOCS) => docs.registry_folder(),
            Some(typed) => docs.named_folder(typed),
        };
        match found {
            Ok(folder) => docs.folder = folder,
            // The folder is its maker's, and does not come with an installed plugin.
            Err(_) if package.spec.is_plugin && !docs.is_from_registry && !reporter.is_for_terminal() => {}
            Err(reason) => docs.warn_of_absence(&reason),
        }
        docs
    }

    /// A type's page. It is empty if there is none.
    pub(crate) fn of_type(&self, category: Category, type_name: &str) -> Result<Page> {
        self.read(self.folder.file(category, type_name, &self.package.tokens.prefix))
    }

    /// The page about the provider's settings.
    pub(crate) fn of_provider(&self) -> Result<Page> {
        self.read(self.folder.index())
    }

    /// Reads each page that the package's schema will need.
    pub(super) fn check(&self) -> Result<()> {
        self.of_provider()?;
        types(self.package).try_for_each(|(category, name)| self.of_type(category, name).map(drop))
    }

    fn read(&self, file: Option<&Path>) -> Result<Page> {
        match file.map(read_page) {
            None => Ok(Page::default()),
            Some(Ok(page)) => Ok(page),
            Some(Err(fault)) if self.is_from_registry => {
                self.show(Notice::Warning(format!("{fault}. The SDK does without it")));
                Ok(Page::default())
            }
            Some(Err(fault)) => Err(Error::new(fault)),
        }
    }

    fn named_folder(&self, typed: &str) -> Result<DocsFolder, String> {
        let project = Project::current().filter(|_| self.package.is_added);
        let start = project.map_or(PathBuf::new(), |project| project.folder().to_owned());
        let path = start.join(typed);
        if !path.is_dir() {
            return Err(format!(
                "there is no folder {}; name the provider's `docs` or `website/docs`",
                path.display()
            ));
        }
        let prefix = &self.package.tokens.prefix;
        let is_ours = |folder: &DocsFolder| {
            types(self.package).any(|(category, name)| folder.file(category, name, prefix).is_some())
        };
        DocsFolder::find(&path).filter(is_ours).ok_or_else(|| {
            format!(
                "{} has no page for any of its types; name the folder that has `resources` or `r` in it",
                path.display()
            )
        })
    }

    /// If the download fails, what the cache has is still used.
    fn registry_folder(&self) -> Result<DocsFolder, String> {
        let Source::Remote { url, version } = &self.package.spec.source else {
            return Err("the registry has none for a binary; name a folder with --docs".to_owned());
        };
        let address = url.parse::<Address>().map_err(|error| error.to_string())?;
        let version = version.parse::<Version>().map_err(|error| error.to_string())?;
        let cache = docs_cache().ok_or("there is no home folder; set PULUMI_HOME")?;
        // `causeway add` has just tried, and has said what came of it.
        if variable(SCHEMAS_ARE_FRESH).is_none()
            && let Err(error) = self.download(&cache, &address, &version)
        {
            self.warn_of_absence(&format!("{error}; add it again later, or name a folder with --docs"));
        }
        Ok(DocsFolder::at(&cache.folder(&address, &version)))
    }

    fn download(&self, cache: &DocsCache, address: &Address, version: &Version) -> causeway_shim::Result<()> {
        let mut wanted = BTreeSet::new();
        for (category, type_name) in types(self.package) {
            let Some(kind) = page_kind(category) else { continue };
            let names = page_names(category, type_name, &self.package.tokens.prefix);
            wanted.extend(names.into_iter().map(|name| (kind, name)));
        }
        let fetch = || {
            let is_wanted = |kind, name: &str| wanted.contains(&(kind, name));
            fetch_docs(cache, address, version, &is_wanted, &|notice| self.show(notice))
        };
        outside_runtime(fetch).unwrap_or(Ok(()))
    }

    fn warn_of_absence(&self, reason: &str) {
        let (name, version) = (self.package.spec.name(), self.package.spec.version());
        self.show(Notice::Warning(format!(
            "the SDK of {name} {version} lacks documentation: {reason}"
        )));
    }

    fn show(&self, notice: Notice) {
        let (severity, text) = match notice {
            Notice::Progress(text) => (Severity::Info, text),
            Notice::Warning(text) => (Severity::Warning, text),
        };
        let Docs { runtime, reporter, .. } = self;
        outside_runtime(|| runtime.block_on(reporter.show(severity, &Urn::default(), text)));
    }
}

/// The types that the package's SDK has.
fn types(package: &RunningPackage) -> impl Iterator<Item = (Category, &str)> {
    let tokens = &package.tokens;
    let resources = tokens.resources.values().map(|it| (Category::Resource, it.as_str()));
    let functions = tokens.functions.values().map(|it| (it.category, it.name.as_str()));
    let actions = tokens.actions.values().map(|it| (Category::Action, it.as_str()));
    resources.chain(functions).chain(actions)
}

fn page_kind(category: Category) -> Option<PageKind> {
    match category {
        Category::Resource => Some(PageKind::Resource),
        Category::DataSource => Some(PageKind::DataSource),
        Category::Function => Some(PageKind::Function),
        Category::Ephemeral | Category::Action => None,
    }
}

/// A command calls us from within the runtime, where nothing may wait for a future. None if the thread fails.
fn outside_runtime<T: Send>(work: impl FnOnce() -> T + Send) -> Option<T> {
    std::thread::scope(|scope| std::thread::Builder::new().spawn_scoped(scope, work).ok()?.join().ok())
}
