//! A short way to write values, types and schemas in the tables of unit tests.
//!
//! It is JSON whose strings need no quotes, such as `{name: web, ports: [80], id: ?}`. A `?` is an unknown.

use crate::{Block, Kind, Member, Nested, Nesting, Number, Path, Step, Type, Usage, Value, ValueError, json};

/// A value with no type to go by. `inf` is infinity, `[set, A, B]` a set, and `[as, TYPE, VALUE]` a dynamic value.
pub(crate) fn value(text: &str) -> Value {
    let is_separator = |c: char| "{}[]:, \n".contains(c);
    let mut quoted = String::new();
    for piece in text.split_inclusive(is_separator) {
        let word = piece.trim_end_matches(is_separator);
        if word.is_empty() || json::parse(word).is_ok() {
            quoted += piece;
        } else {
            quoted += &format!("\"{word}\"{}", &piece[word.len()..]);
        }
    }
    let mut value = json::parse(&quoted).unwrap_or_else(|error| panic!("{text}: {error}"));
    read_special_words(&mut value);
    value
}

fn read_special_words(value: &mut Value) {
    match value.elements() {
        [word, description, inner] if *word == "as".into() => {
            let mut inner = inner.clone();
            read_special_words(&mut inner);
            *value = Value::Dynamic(Type::from_description(description).unwrap().into(), inner.into());
        }
        [word, elements @ ..] if *word == "set".into() => {
            let mut elements = elements.to_vec();
            elements.iter_mut().for_each(read_special_words);
            *value = Value::set(elements);
        }
        _ if *value == "?".into() => *value = Value::Unknown,
        _ if *value == "inf".into() => *value = Value::Number(Number::from_f64(f64::INFINITY).unwrap()),
        _ => value.edit(|_, child| read_special_words(child)),
    }
}

/// A type in its JSON form, such as `[list, string]`.
pub(crate) fn ty(text: &str) -> Type {
    let dynamic = value(&format!("[as, {text}, null]"));
    let Value::Dynamic(ty, _) = dynamic else { unreachable!() };
    Type::clone(&ty)
}

/// A schema, such as `{id: computed, tags: optional+map, rule: [list+block, {port: required}]}`.
///
/// An attribute holds a string or a collection of strings. A pair is a nested attribute, or with `block` a block.
pub(crate) fn schema(text: &str) -> Block {
    block(&value(text))
}

fn block(members: &Value) -> Block {
    let Value::Object(members) = members else {
        panic!("not a schema: {members:?}")
    };
    Block {
        members: members.iter().map(|(name, it)| (name.clone(), member(it))).collect(),
        ..Block::default()
    }
}

fn member(description: &Value) -> Member {
    let (words, body) = match description.elements() {
        [words, body] => (words, Some(block(body))),
        _ => (description, None),
    };
    let Value::String(words) = words else {
        panic!("not a member: {description:?}")
    };
    let mut usage = Usage::default();
    let mut nesting = Nesting::Single;
    let mut is_block = false;
    for word in words.split('+') {
        match word {
            "required" => usage.required = true,
            "optional" => usage.optional = true,
            "computed" => usage.computed = true,
            "write_only" => usage.write_only = true,
            "block" => (is_block, usage.optional) = (true, true),
            "single" => nesting = Nesting::Single,
            "group" => nesting = Nesting::Group,
            "list" => nesting = Nesting::List,
            "set" => nesting = Nesting::Set,
            "map" => nesting = Nesting::Map,
            other => panic!("`{other}` means nothing in a schema"),
        }
    }
    let kind = match (body, nesting) {
        (Some(body), _) => Kind::Nested(Nested {
            nesting,
            body,
            is_block,
            min_items: 0,
            max_items: None,
        }),
        (None, Nesting::Single | Nesting::Group) => Kind::Plain(Type::String),
        (None, Nesting::List) => Kind::Plain(ty("[list, string]")),
        (None, Nesting::Set) => Kind::Plain(ty("[set, string]")),
        (None, Nesting::Map) => Kind::Plain(ty("[map, string]")),
    };
    Member {
        kind,
        usage,
        description: String::new(),
    }
}

/// An object of a schema. Whatever the text leaves out is null, and a list is a set where the schema says so.
pub(crate) fn object(block: &Block, text: &str) -> Value {
    let converted = value(text).convert(&block.implied_type());
    converted.unwrap_or_else(|error| panic!("{text}: {error}"))
}

/// A path such as `rule.0.port`. A map's key is quoted: `tags.'env'`.
pub(crate) fn path(text: &str) -> Path {
    let step = |word: &str| match word.parse() {
        Ok(index) => Step::Index(index),
        Err(_) if word.starts_with('\'') => Step::Key(word.trim_matches('\'').to_owned()),
        Err(_) => Step::Attribute(word.to_owned()),
    };
    Path(text.split_terminator('.').map(step).collect())
}

/// The errors as one line, which is empty if there are none.
pub(crate) fn messages(errors: &[ValueError]) -> String {
    Vec::from_iter(errors.iter().map(ValueError::to_string)).join("; ")
}
