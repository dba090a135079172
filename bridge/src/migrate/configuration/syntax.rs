//! What a configuration's files say, in HCL or in JSON, as far as an import needs it.

use std::{fmt, sync::Arc};

use causeway_shim::Value;

#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub(crate) file: Arc<str>,
    pub(crate) line: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// A block at the top of a file.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    /// Its type and its labels, such as `resource.aws_vpc.main`.
    pub(crate) name: String,
    pub(crate) place: Place,
    pub(crate) body: Vec<Entry>,
}

/// An argument, all the nested blocks of one type, or a member of an object.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) key: Expr,
    pub(crate) value: Expr,
    pub(crate) place: Place,
}

#[derive(Clone, Debug)]
pub(crate) enum Expr {
    /// Null, a bool, a number or a string.
    Literal(Value),
    Template(Vec<Expr>),
    List(Vec<Expr>),
    Object(Vec<Entry>),
    Variable(String),
    /// An attribute is a key too.
    Access {
        of: Box<Expr>,
        keys: Vec<Expr>,
    },
    Call {
        name: String,
        arguments: Vec<Expr>,
    },
    Conditional {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    For(Box<For>),
    /// Anything else that is worked out from these.
    Operation(Vec<Expr>),
    /// Nested blocks of one type. Each is an [`Expr::Object`] or an [`Expr::Dynamic`].
    Blocks(Vec<Expr>),
    Dynamic {
        iterator: String,
        for_each: Box<Expr>,
        content: Box<Expr>,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct For {
    pub(crate) key_variable: Option<String>,
    pub(crate) value_variable: String,
    pub(crate) collection: Expr,
    /// With one, the result is an object.
    pub(crate) key: Option<Expr>,
    pub(crate) value: Expr,
    pub(crate) condition: Option<Expr>,
}

/// The name under which a splat calls for its operand as a list. No function can have it.
pub(crate) const SPLAT: &str = "[*]";

impl Expr {
    pub(crate) fn text(text: &str) -> Expr {
        Expr::Literal(text.into())
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        match self {
            Expr::Literal(Value::String(text)) => Some(text),
            _ => None,
        }
    }

    /// The items of a list. Any other expression is its own one item.
    pub(crate) fn items(&self) -> &[Expr] {
        match self {
            Expr::List(items) | Expr::Blocks(items) => items,
            only => std::slice::from_ref(only),
        }
    }

    /// The entries of an object, or of all the blocks that this is.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.items().iter().flat_map(|item| match item {
            Expr::Object(entries) => &entries[..],
            _ => &[],
        })
    }
}

impl Block {
    pub(crate) fn entry(&self, name: &str) -> Option<&Entry> {
        self.body.iter().rfind(|entry| entry.key.as_str() == Some(name))
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Expr> {
        self.entry(name).map(|entry| &entry.value)
    }

    pub(crate) fn is_repeated(&self) -> bool {
        self.get("count").is_some() || self.get("for_each").is_some()
    }

    /// An argument of its `lifecycle` block.
    pub(crate) fn lifecycle(&self, name: &str) -> Option<&Expr> {
        let blocks = self.body.iter().filter(|entry| entry.key.as_str() == Some("lifecycle"));
        let arguments = blocks.flat_map(|block| block.value.entries());
        let found = arguments.filter(|entry| entry.key.as_str() == Some(name)).last();
        found.map(|entry| &entry.value)
    }
}

/// Adds a nested block to those of its type in `body`.
pub(crate) fn add_block(body: &mut Vec<Entry>, name: &str, block: Expr, place: Place) {
    let Some(known) = body.iter_mut().find(|entry| entry.key.as_str() == Some(name)) else {
        return body.push(Entry {
            key: Expr::text(name),
            value: Expr::Blocks(vec![block]),
            place,
        });
    };
    match &mut known.value {
        Expr::Blocks(blocks) => blocks.push(block),
        // JSON writes blocks as it writes any object or list.
        plain => *plain = Expr::Blocks([plain.items(), &[block]].concat()),
    }
}

/// The `dynamic` block of this type that has these arguments.
pub(crate) fn dynamic(name: &str, arguments: &Expr) -> Option<Expr> {
    let get = |wanted| arguments.entries().find(|entry| entry.key.as_str() == Some(wanted));
    let iterator = match get("iterator").map(|entry| &entry.value) {
        Some(Expr::Variable(iterator)) => iterator,
        quoted => quoted.and_then(Expr::as_str).unwrap_or(name),
    };
    Some(Expr::Dynamic {
        iterator: iterator.to_owned(),
        for_each: Box::new(get("for_each")?.value.clone()),
        content: Box::new(get("content")?.value.items().first()?.clone()),
    })
}

/// Finds the line of an offset in one file.
pub(crate) struct Lines {
    file: Arc<str>,
    ends: Vec<usize>,
}

impl Lines {
    pub(crate) fn of(file: &str, text: &str) -> Lines {
        Lines {
            file: file.into(),
            ends: text.match_indices('\n').map(|(at, _)| at).collect(),
        }
    }

    pub(crate) fn place(&self, offset: usize) -> Place {
        Place {
            file: self.file.clone(),
            line: self.ends.partition_point(|end| *end < offset) + 1,
        }
    }
}
