//! The JSON in which providers and state files spell a type.

use super::{Type, Value, ValueError, unicode::nfc};

impl Type {
    /// The type's JSON form, such as `["list","string"]`, as a value.
    pub fn describe(&self) -> Value {
        let of = |kind: &str, argument| Value::List(vec![kind.into(), argument]);
        match self {
            Type::String => "string".into(),
            Type::Number => "number".into(),
            Type::Bool => "bool".into(),
            Type::Dynamic => "dynamic".into(),
            Type::List(element) => of("list", element.describe()),
            Type::Set(element) => of("set", element.describe()),
            Type::Map(element) => of("map", element.describe()),
            Type::Tuple(elements) => of("tuple", Value::List(elements.iter().map(Type::describe).collect())),
            Type::Object(attributes) => of("object", attributes.iter().map(|(k, ty)| (k, ty.describe())).collect()),
        }
    }

    /// The reverse of [`Type::describe`].
    pub fn from_description(description: &Value) -> Result<Type, ValueError> {
        let (kind, argument) = match description.elements() {
            // An object may have a third part, its optional attributes; every attribute is optional to us.
            [kind, argument] | [kind, argument, _] => (kind, Some(argument)),
            _ => (description, None),
        };
        let kind = if let Value::String(kind) = kind { &**kind } else { "" };
        let element = |description| Type::from_description(description).map(Box::new);
        Ok(match (kind, argument) {
            ("string", None) => Type::String,
            ("number", None) => Type::Number,
            ("bool", None) => Type::Bool,
            ("dynamic", None) => Type::Dynamic,
            ("list", Some(argument)) => Type::List(element(argument)?),
            ("set", Some(argument)) => Type::Set(element(argument)?),
            ("map", Some(argument)) => Type::Map(element(argument)?),
            ("tuple", Some(Value::List(elements))) => {
                Type::Tuple(elements.iter().map(Type::from_description).collect::<Result<_, _>>()?)
            }
            ("object", Some(Value::Object(attributes))) => Type::Object(
                attributes
                    .iter()
                    .map(|(name, ty)| Ok((nfc(name).into_owned(), Type::from_description(ty)?)))
                    .collect::<Result<_, _>>()?,
            ),
            _ => return Err(ValueError::new("not a valid type")),
        })
    }
}
