//! The tables of a manifest that hold types.

/// The kinds of thing that a provider offers. One name may be of several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Category {
    Resource,
    DataSource,
    Ephemeral,
    Function,
    Action,
}

impl Category {
    pub(crate) const ALL: [Category; 5] = [
        Category::Resource,
        Category::DataSource,
        Category::Ephemeral,
        Category::Function,
        Category::Action,
    ];

    /// Whether it is a resource to Pulumi. The others are functions.
    pub(crate) fn is_pulumi_resource(self) -> bool {
        matches!(self, Category::Resource | Category::Action)
    }

    /// Its table in a manifest.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Category::Resource => "resources",
            Category::DataSource => "data_sources",
            Category::Ephemeral => "ephemeral_resources",
            Category::Function => "functions",
            Category::Action => "actions",
        }
    }
}
