//! A Pulumi program, in no language yet.

use crate::{
    host::Sdk,
    pulumi::{Property, PropertyPath},
    values::{json_text, literal},
};

/// The type of the engine's own resource that holds a value. It takes the place of `terraform_data`.
pub(crate) const STASH: &str = "pulumi:index:Stash";

/// Each `name` in it is an identifier in lower camel case, and no two are alike.
#[derive(Default)]
pub(crate) struct Program {
    /// Those that its tokens come from.
    pub(crate) packages: Vec<Sdk>,
    pub(crate) secrets: Vec<ConfigSecret>,
    pub(crate) calls: Vec<Call>,
    pub(crate) groups: Vec<Group>,
    /// The explicit providers, and then the resources, module by module. One may refer to a later one.
    pub(crate) resources: Vec<Declaration>,
    pub(crate) outputs: Vec<Member>,
}

/// A secret that the program reads from the stack's config, where its key is `name`.
pub(crate) struct ConfigSecret {
    pub(crate) name: String,
    /// A string, a number, a bool or an object.
    pub(crate) value: Property,
}

impl ConfigSecret {
    /// Its value as the config holds it.
    pub(crate) fn text(&self) -> String {
        self.value
            .as_str()
            .map_or_else(|| json_text(&literal(&self.value)), String::from)
    }
}

/// The result of a package's function that stands for an ephemeral resource.
#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) name: String,
    pub(crate) token: String,
    pub(crate) arguments: Vec<Member>,
    /// The name of an explicit provider.
    pub(crate) provider: Option<String>,
}

/// A long list of resources that several others depend on, and that is written only once.
pub(crate) struct Group {
    pub(crate) name: String,
    pub(crate) resources: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Declaration {
    /// What the program calls it.
    pub(crate) name: String,
    /// The name in its URN, which is a Terraform address and may hold any letter.
    pub(crate) logical_name: String,
    pub(crate) token: String,
    /// The module instance that it comes from, such as `module.site["eu"]`. It is empty for the root.
    pub(crate) module: String,
    pub(crate) inputs: Vec<Member>,
    pub(crate) options: Options,
}

/// Resource options, under Pulumi's names. Resources go by their names in the program.
#[derive(Default)]
pub(crate) struct Options {
    pub(crate) provider: Option<String>,
    pub(crate) depends_on: DependsOn,
    pub(crate) protect: bool,
    pub(crate) retain_on_delete: bool,
    pub(crate) delete_before_replace: bool,
    /// The path `*` stands for every input.
    pub(crate) ignore_changes: Vec<PropertyPath>,
    pub(crate) replace_with: Vec<String>,
    pub(crate) replacement_trigger: Option<Expression>,
}

/// A path of `ignoreChanges` as the engine reads it.
pub(crate) fn spell_ignored(path: &PropertyPath) -> String {
    if *path == PropertyPath::root("*") {
        "*".to_owned()
    } else {
        path.to_string()
    }
}

pub(crate) enum DependsOn {
    Resources(Vec<String>),
    /// The name of a [`Group`].
    Group(String),
}

impl Default for DependsOn {
    fn default() -> Self {
        DependsOn::Resources(Vec::new())
    }
}

/// A property, an entry of a map or a stack output. Its key may hold any letter.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Member {
    pub(crate) key: String,
    pub(crate) value: Expression,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expression {
    Null,
    Bool(bool),
    Number(f64),
    String(String),
    List(Vec<Expression>),
    Object(Vec<Member>),
    /// A [`ConfigSecret`] if `path` is empty, and otherwise an output of a resource or a [`Call`].
    Reference {
        name: String,
        path: PropertyPath,
        /// Some languages would put it into a template as `80.0`.
        is_number: bool,
        /// Whether the package schema lets it, or anything on the way to it, be absent. SDKs give that another type.
        is_optional: bool,
    },
    /// One string, joined from strings and references. A reference may be to a small whole number. In YAML, a part
    /// may also be JSON.
    Template(Vec<Expression>),
    /// A value that the program makes secret. It holds no secret itself, but may refer to one.
    Secret(Box<Expression>),
    /// The JSON text of a document.
    Json(Box<Expression>),
    /// A string in base64.
    Base64(Box<Expression>),
}
