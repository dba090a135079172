//! What the names of types and attributes say, by the conventions that providers share.

use super::leaf::Leaf;

/// Inputs that name their own object in any type.
const NAMES: [&str; 6] = [
    "name",
    "metadata.name",
    "filename",
    "identifier",
    "slug",
    "creation_token",
];

/// The last words of inputs that name an object or a place.
const REFERENCES: [&str; 19] = [
    "id",
    "ids",
    "arn",
    "arns",
    "name",
    "names",
    "url",
    "user",
    "users",
    "group",
    "groups",
    "role",
    "roles",
    "bucket",
    "database",
    "schema",
    "namespace",
    "project",
    "region",
];

/// The last words of types whose objects only join others.
const LINKS: [&str; 16] = [
    "assignment",
    "association",
    "attachment",
    "binding",
    "entry",
    "grant",
    "mapping",
    "member",
    "membership",
    "permission",
    "policy",
    "record",
    "route",
    "rule",
    "subscription",
    "tag",
];

/// The name of a resource type, such as `aws_iam_role_policy`, without the provider's own or a version such as `_v1`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct TypeWords<'a>(&'a str);

impl<'a> TypeWords<'a> {
    pub(crate) fn of(type_name: &'a str) -> Self {
        let words = type_name.split_once('_').map_or(type_name, |(_, rest)| rest);
        let versioned = words
            .rsplit_once("_v")
            .filter(|(_, version)| version.starts_with(char::is_numeric));
        let stem = versioned.filter(|(_, version)| !version.contains('_'));
        TypeWords(stem.map_or(words, |(stem, _)| stem))
    }

    /// What an object of the type is: `policy`.
    pub(crate) fn noun(self) -> &'a str {
        last_word(self.0)
    }

    pub(crate) fn is_link(self) -> bool {
        LINKS.contains(&self.noun())
    }

    /// Whether two such objects collide if they join the same things, whatever their names.
    pub(crate) fn has_idle_name(self) -> bool {
        self.0.ends_with("role_assignment")
    }

    /// Whether an input is the object's own name, as `function_name` is of a function but not of its permission.
    pub(super) fn is_own_name(self, leaf: &Leaf) -> bool {
        let is_named_after_type = |suffix: &str| {
            let rest = leaf
                .path
                .strip_suffix(suffix)
                .and_then(|subject| self.0.strip_suffix(subject));
            rest.is_some_and(|rest| rest.is_empty() || rest.ends_with('_'))
        };
        let has_prefix_form = leaf.owner.by_name(&format!("{}_prefix", leaf.field.name)).is_some();
        // A database server has a name of its own beside that of its first user.
        let is_only_name = || NAMES.iter().all(|name| leaf.owner.by_name(name).is_none());
        NAMES.contains(&leaf.path.as_str())
            || (leaf.path == "username" && is_only_name())
            || ["_name", "_identifier", "_id"].into_iter().any(is_named_after_type)
            || (has_prefix_form && leaf.field.usage.computed)
    }

    /// Whether an input names something else, as `role` does in `iam_role_policy`.
    pub(crate) fn is_reference(self, attribute: &str) -> bool {
        let is_word_of_type = self.0.split('_').any(|word| word == attribute);
        attribute != self.noun() && (is_word_of_type || REFERENCES.contains(&last_word(attribute)))
    }

    /// Whether an input takes something that only one object can have at a time, such as an address.
    pub(crate) fn is_exclusive(self, attribute: &str) -> bool {
        match attribute {
            "allocation_id" | "device_index" | "device_name" | "ip_address" | "private_ip" | "rule_number" => true,
            "address_prefixes" | "cidr" | "cidr_block" | "ip_cidr_range" | "ip_range" => {
                self.noun().starts_with("subnet") || self.is_association()
            }
            "priority" => self.noun() == "rule",
            "port" => self.noun() == "listener",
            _ => false,
        }
    }

    fn is_association(self) -> bool {
        self.noun() == "association"
    }
}

fn last_word(name: &str) -> &str {
    name.rsplit(['_', '.']).next().unwrap_or(name)
}
