//! The program that matches an import, and its text. Whatever a state holds stays text in it, and no secret is in it.

mod declarations;
mod language;
pub(crate) mod pcl;
#[cfg(test)]
mod tests;
pub(crate) mod yaml;
mod yaml_file;

pub(crate) use self::{declarations::*, language::Language, yaml_file::YamlFile};
