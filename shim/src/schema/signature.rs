//! What a provider's function takes and returns.

use bytes::Bytes;
use causeway_proto::tfplugin as wire;

use super::decode::{message, ty};
use crate::value::{Type, ValueError};

/// A function's parameters and result.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Signature {
    /// The parameters that every call gives, in order.
    pub parameters: Vec<Parameter>,
    /// The parameter that takes any further arguments.
    pub variadic: Option<Parameter>,
    /// The type of its result.
    pub returns: Type,
    /// The provider's documentation.
    pub description: String,
    /// Whether the provider advises against using it.
    pub deprecated: bool,
}

/// One parameter of a function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name. That is only for people, and may be empty or another's too.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// Whether its argument may be null.
    pub allows_null: bool,
    /// The provider's documentation.
    pub description: String,
    pub(crate) allows_unknown: bool,
}

impl Parameter {
    /// A parameter with no documentation, whose argument must be known and not null.
    pub fn new(name: &str, ty: Type) -> Parameter {
        Parameter {
            name: name.to_owned(),
            ty,
            allows_null: false,
            description: String::new(),
            allows_unknown: false,
        }
    }
}

impl Signature {
    /// A function with no documentation.
    pub fn new(parameters: Vec<Parameter>, variadic: Option<Parameter>, returns: Type) -> Signature {
        Signature {
            parameters,
            variadic,
            returns,
            description: String::new(),
            deprecated: false,
        }
    }

    pub(crate) fn decode(bytes: Bytes) -> Result<Signature, ValueError> {
        let function: wire::Function = message(bytes, 0)?;
        let parameter = |wire: wire::function::Parameter| {
            Ok(Parameter {
                ty: ty(&wire.r#type)?,
                name: wire.name,
                allows_null: wire.allow_null_value,
                description: wire.description,
                allows_unknown: wire.allow_unknown_values,
            })
        };
        Ok(Signature {
            parameters: function
                .parameters
                .into_iter()
                .map(parameter)
                .collect::<Result<_, _>>()?,
            variadic: function.variadic_parameter.map(parameter).transpose()?,
            returns: ty(&function.r#return.unwrap_or_default().r#type)?,
            description: if function.description.is_empty() {
                function.summary
            } else {
                function.description
            },
            deprecated: !function.deprecation_message.is_empty(),
        })
    }
}
