//! Short spellings of schemas, values and specs, for the unit tests.

use causeway_shim::{Block, Kind, Member, Nested, Nesting, Type, Usage, Value, json};

use crate::{
    error::{Error, Result},
    model::mapping,
    pulumi::{Property, SIGNATURE, UNKNOWNS},
    shape::Shape,
    spec::{Flags, PackageSpec, Source, WantedSource, manifest::Manifest},
};

/// A schema from JSON such as `{"name required": "string", "rule set block": {"port": "number"}}`.
///
/// A key is a member's name and then its traits. With none of `required` and `computed`, it is optional. A value is a
/// type as Terraform spells it, or a nested schema, whose traits give its nesting, `block`, and `one` for a limit.
pub(crate) fn block(text: &str) -> Block {
    block_of(&json::parse(text).unwrap())
}

fn block_of(description: &Value) -> Block {
    let mut block = Block::default();
    for (key, ty) in crate::values::members(description) {
        let words: Vec<_> = key.split(' ').collect();
        let has = |word| words[1..].contains(&word);
        let mut usage = Usage::default();
        usage.required = has("required");
        usage.computed = has("computed");
        usage.optional = has("optional") || !(usage.required || usage.computed);
        usage.sensitive = has("sensitive");
        usage.write_only = has("write_only");
        usage.deprecated = has("deprecated");
        let kind = if let Value::Object(_) = ty {
            let nestings = [("list", Nesting::List), ("set", Nesting::Set), ("map", Nesting::Map)];
            let nesting = nestings
                .into_iter()
                .find(|(word, _)| has(word))
                .map_or(Nesting::Single, |(_, it)| it);
            let mut nested = Nested::new(nesting, block_of(ty));
            nested.is_block = has("block");
            nested.max_items = has("one").then_some(1);
            Kind::Nested(nested)
        } else {
            Kind::Plain(Type::from_description(ty).unwrap())
        };
        block.members.insert(words[0].to_owned(), Member::new(kind, usage));
    }
    block
}

pub(crate) fn shape(schema: &str) -> Shape {
    mapping::of_plain_block(&block(schema))
}

/// A property from JSON in which `{"!": V}` is a secret and `"?"` is unknown.
pub(crate) fn property(text: &str) -> Property {
    let text = text.replace(
        r#""!""#,
        &format!(r#""{SIGNATURE}":"1b47061264138c4ac30d75fd1eb44270","value""#),
    );
    let text = text.replace(r#""?""#, &format!("{:?}", UNKNOWNS[0]));
    serde_json::from_str::<serde_json::Value>(&text).unwrap().into()
}

/// A value from JSON in which `"?"` is unknown.
pub(crate) fn value(text: &str) -> Value {
    fn with_unknowns(value: &Value) -> Value {
        match value {
            Value::String(text) if &**text == "?" => Value::Unknown,
            Value::List(elements) => Value::List(elements.iter().map(with_unknowns).collect()),
            Value::Object(members) => members
                .iter()
                .map(|(key, member)| (key, with_unknowns(member)))
                .collect(),
            other => other.clone(),
        }
    }
    with_unknowns(&json::parse(text).unwrap())
}

/// [`value`], as an object of a schema, with null for what it leaves out.
pub(crate) fn object(schema: &str, text: &str) -> Value {
    filled(value(text), &block(schema).implied_type())
}

/// `value` with all the attributes of its type, and with sets where that has them.
pub(crate) fn filled(value: Value, ty: &Type) -> Value {
    match (value, ty) {
        (given @ Value::Object(_), Type::Object(all)) => all
            .iter()
            .map(|(name, ty)| (name, filled(given.get(name).clone(), ty)))
            .collect(),
        (Value::List(all), Type::List(ty)) => Value::List(all.into_iter().map(|it| filled(it, ty)).collect()),
        (Value::List(all), Type::Set(ty)) => Value::set(all.into_iter().map(|it| filled(it, ty)).collect()),
        (other, _) => other,
    }
}

/// The spec that the arguments of `pulumi package add` give, if the newest release is 3.9.0.
pub(crate) fn spec(arguments: &str) -> Result<PackageSpec> {
    spec_with(arguments, "")
}

pub(crate) fn spec_with(arguments: &str, manifest: &str) -> Result<PackageSpec> {
    let flags = Flags::read(&arguments.split(' ').map(String::from).collect::<Vec<_>>())?;
    let manifest: Manifest = manifest.parse()?;
    let source = match flags.wanted_source(&manifest)? {
        WantedSource::Binary(path) => Source::Local { path },
        WantedSource::Registry(wanted) => wanted.at(&semver::Version::new(3, 9, 0)),
    };
    flags.to_spec(source, manifest)
}

pub(crate) fn message(error: Error) -> String {
    error.into_unredacted().to_string()
}
