//! A provider's documentation pages, and the text that they give a type and its properties.
//!
//! A page is Markdown for people, with conventions but no grammar. So it is read with no regard to the schema, and the
//! type's shape then decides what each of its lists is about.

mod blocks;
mod body;
mod documented;
mod entry;
mod import;
mod layout;
mod page;
mod placing;
mod renaming;
#[cfg(test)]
mod tests;

pub(crate) use self::{
    body::MAX_PAGE_SIZE,
    documented::Documented,
    layout::{INDEX, ROOTS, folders_of, page_name, page_names},
    page::Page,
};
