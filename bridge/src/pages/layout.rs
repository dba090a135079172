//! Where in a folder of documentation a type's page is, in the registry's layout and in the one before it.

use crate::{go_bridge::short_name, spec::Category};

/// Where the pages may start, from the folder that the user has named. A repository that has both of the latter keeps
/// its contributors' guide in `docs`.
pub(crate) const ROOTS: [&str; 3] = ["", "website/docs", "docs"];

/// The name of the page about the provider's own settings.
pub(crate) const INDEX: &str = "index";

const ENDINGS: [&str; 4] = [".html.markdown", ".html.md", ".markdown", ".md"];

pub(crate) fn folders_of(category: Category) -> &'static [&'static str] {
    match category {
        Category::Resource => &["resources", "r"],
        Category::DataSource => &["data-sources", "d"],
        Category::Ephemeral => &["ephemeral-resources"],
        Category::Function => &["functions", "f"],
        Category::Action => &["actions"],
    }
}

/// The name of the page in a file, if it is one.
pub(crate) fn page_name(file: &str) -> Option<&str> {
    ENDINGS.iter().find_map(|ending| file.strip_suffix(ending))
}

/// What a type's page may be called, the likeliest first. `prefix` is what the provider's type names start with.
pub(crate) fn page_names<'a>(category: Category, type_name: &'a str, prefix: &str) -> Vec<&'a str> {
    match category {
        Category::Function => vec![type_name],
        _ => vec![short_name(type_name, prefix), type_name],
    }
}
