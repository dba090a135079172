//! What a provider says its objects look like.

mod config;
mod decode;
mod fractions;
mod signature;
mod wrapped;
mod write_only;

use std::collections::BTreeMap;

pub(crate) use decode::{Protocol, decode, decode_identity};
pub(crate) use fractions::{Place, refused_place};
pub use signature::{Parameter, Signature};

use crate::value::{Type, Value};

/// The schema of an object: a resource, its identity, a data source, the provider's own config and the like.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Schema {
    /// Raised by the provider when stored state needs upgrading.
    pub version: i64,
    /// The object's members.
    pub block: Block,
}

/// The members of an object.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Block {
    /// Attributes and nested blocks alike, by name.
    pub members: BTreeMap<String, Member>,
    /// The provider's documentation.
    pub description: String,
    /// Whether the provider advises against using it.
    pub deprecated: bool,
}

/// An attribute or a nested block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Member {
    /// What it holds.
    pub kind: Kind,
    /// Who sets it.
    pub usage: Usage,
    /// The provider's documentation.
    pub description: String,
}

/// Who sets a member, and how it is to be treated. A block is required if it needs an item, and otherwise optional.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// Config must set it.
    pub required: bool,
    /// Config may set it.
    pub optional: bool,
    /// The provider may fill it in where config does not.
    pub computed: bool,
    /// Its value is a secret.
    pub sensitive: bool,
    /// It is in config only, and null in every plan and state.
    pub write_only: bool,
    /// The provider advises against using it.
    pub deprecated: bool,
}

/// What a member holds.
#[derive(Clone, Debug)]
pub enum Kind {
    /// A value of one type, taken as a whole.
    Plain(Type),
    /// Objects with members of their own.
    Nested(Nested),
}

/// A nested block, or an attribute of nested type.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Nested {
    /// How many objects there are, and how they are held.
    pub nesting: Nesting,
    /// The members of each.
    pub body: Block,
    /// Whether this is a block. An absent collection of blocks is empty; an absent attribute is null.
    pub is_block: bool,
    /// The fewest blocks that config may give.
    pub min_items: usize,
    /// The most, if there is a limit.
    pub max_items: Option<usize>,
}

/// How nested objects are held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nesting {
    /// One object, or null.
    Single,
    /// One object that is never null.
    Group,
    /// A list of objects.
    List,
    /// A set of objects.
    Set,
    /// A map of objects.
    Map,
}

impl Block {
    /// The type of an object with these members, on the wire and in state.
    pub fn implied_type(&self) -> Type {
        Type::Object(
            self.members
                .iter()
                .map(|(name, member)| (name.clone(), member.implied_type()))
                .collect(),
        )
    }

    /// The object that a config with nothing in it gives.
    fn empty_value(&self) -> Value {
        self.members
            .iter()
            .map(|(name, member)| (name, member.empty_value()))
            .collect()
    }
}

impl Nested {
    /// Nested attributes, with no limit on their number.
    pub fn new(nesting: Nesting, body: Block) -> Nested {
        Nested {
            nesting,
            body,
            is_block: false,
            min_items: 0,
            max_items: None,
        }
    }
}

impl Member {
    /// A member with no description.
    pub fn new(kind: Kind, usage: Usage) -> Member {
        Member {
            kind,
            usage,
            description: String::new(),
        }
    }

    /// Its nested objects' schema, if it has one.
    pub fn nested(&self) -> Option<&Nested> {
        if let Kind::Nested(nested) = &self.kind {
            Some(nested)
        } else {
            None
        }
    }

    pub(crate) fn block(&self) -> Option<&Nested> {
        self.nested().filter(|nested| nested.is_block)
    }

    fn implied_type(&self) -> Type {
        let nested = match &self.kind {
            Kind::Plain(ty) => return ty.clone(),
            Kind::Nested(nested) => nested,
        };
        let object = nested.body.implied_type();
        match nested.nesting {
            Nesting::Single | Nesting::Group => object,
            Nesting::List | Nesting::Map if nested.is_block && object.has_dynamic() => Type::Dynamic,
            Nesting::List => Type::List(Box::new(object)),
            Nesting::Set => Type::Set(Box::new(object)),
            Nesting::Map => Type::Map(Box::new(object)),
        }
    }

    /// What it is when config leaves it out.
    pub(crate) fn empty_value(&self) -> Value {
        self.block().map_or(Value::Null, |block| match block.nesting {
            Nesting::Single => Value::Null,
            Nesting::Group => block.body.empty_value(),
            Nesting::List => Value::List(Vec::new()),
            Nesting::Set => Value::Set(Vec::new()),
            Nesting::Map => Value::Object(BTreeMap::new()),
        })
    }
}

impl Nested {
    /// Whether a value of this member is the object itself, and not a collection of them.
    pub fn is_single(&self) -> bool {
        matches!(self.nesting, Nesting::Single | Nesting::Group)
    }

    /// Lets `change` edit each object in a value of this member.
    pub(crate) fn edit_objects(&self, value: &mut Value, mut change: impl FnMut(&mut Value)) {
        if self.is_single() {
            change(value)
        } else {
            value.edit(|_, object| change(object))
        }
    }
}
