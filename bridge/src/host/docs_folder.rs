//! A folder of a provider's documentation.

use std::{
    collections::HashMap,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use super::project::children;
use crate::{
    pages::{INDEX, MAX_PAGE_SIZE, Page, ROOTS, folders_of, page_name, page_names},
    spec::Category,
};

/// By the name of its page, each file of a folder. A type's name is looked up here, and never made into a path.
type Files = HashMap<String, PathBuf>;

#[derive(Default)]
pub(crate) struct DocsFolder {
    index: Option<PathBuf>,
    /// By [`Category::key`].
    types: HashMap<&'static str, Files>,
}

impl DocsFolder {
    /// The pages in `folder`, or in the usual places of a repository there. None unless there is one about a type.
    pub(crate) fn find(folder: &Path) -> Option<DocsFolder> {
        let mut candidates = ROOTS.iter().map(|root| DocsFolder::at(&folder.join(root)));
        candidates.find(|found| found.types.values().any(|files| !files.is_empty()))
    }

    pub(crate) fn at(root: &Path) -> DocsFolder {
        let of_category = |category: Category| {
            // Where both layouts have a page, the newer one's stays.
            let folders = folders_of(category).iter().rev();
            (category.key(), folders.flat_map(|it| files(&root.join(it))).collect())
        };
        DocsFolder {
            index: files(root).remove(INDEX),
            types: Category::ALL.map(of_category).into(),
        }
    }

    /// The page about the provider's settings.
    pub(crate) fn index(&self) -> Option<&Path> {
        self.index.as_deref()
    }

    /// `prefix` is what the provider's type names start with.
    pub(crate) fn file(&self, category: Category, type_name: &str, prefix: &str) -> Option<&Path> {
        let files = self.types.get(category.key())?;
        let mut names = page_names(category, type_name, prefix).into_iter();
        names.find_map(|name| files.get(name)).map(PathBuf::as_path)
    }
}

/// An error names the file, the cause and the remedy.
pub(crate) fn read_page(file: &Path) -> Result<Page, String> {
    let mut bytes = Vec::new();
    // One byte past the limit, so that the parser can refuse it.
    let read = File::open(file).and_then(|it| it.take(MAX_PAGE_SIZE as u64 + 1).read_to_end(&mut bytes));
    let read = read.map_err(|error| format!("{error}; make it readable"));
    let page = read.and_then(|_| Page::parse(&bytes));
    page.map_err(|reason| format!("cannot read the page {}: {reason}", file.display()))
}

fn files(folder: &Path) -> Files {
    let named = |file: PathBuf| Some((page_name(file.file_name()?.to_str()?)?.to_owned(), file));
    let plain_files = children(folder).into_iter().filter(|file| file.is_file());
    plain_files.filter_map(named).collect()
}
