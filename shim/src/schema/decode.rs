//! Decodes one schema from the bytes that the provider sent for it.

use bytes::Bytes;
use causeway_proto::{tfplugin, tfplugin5, tfplugin6};
use prost::Message;

use super::{Block, Kind, Member, Nested, Nesting, Schema, Usage};
use crate::{
    codec::json,
    value::{MAX_DEPTH, Step, Type, ValueError},
};

/// The version of the plugin protocol that a provider speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Protocol {
    V5,
    V6,
}

pub(crate) fn decode(bytes: Bytes, protocol: Protocol) -> Result<Schema, ValueError> {
    let schema: tfplugin::Schema = message(bytes, 0)?;
    Ok(Schema {
        version: schema.version,
        block: block(schema.block.unwrap_or_default(), protocol, 0)?,
    })
}

/// An identity is an object of plain attributes. Those that an import must give are required.
pub(crate) fn decode_identity(bytes: Bytes) -> Result<Schema, ValueError> {
    let schema: tfplugin::IdentitySchema = message(bytes, 0)?;
    let members = schema.identity_attributes.into_iter().map(|wire| {
        let kind = Kind::Plain(ty(&wire.r#type).map_err(|error| error.under(Step::Attribute(wire.name.clone())))?);
        let usage = Usage {
            required: wire.required_for_import,
            optional: !wire.required_for_import,
            ..Usage::default()
        };
        Ok((
            wire.name,
            Member {
                kind,
                usage,
                description: wire.description,
            },
        ))
    });
    Ok(Schema {
        version: schema.version,
        block: Block {
            members: members.collect::<Result<_, _>>()?,
            ..Block::default()
        },
    })
}

pub(super) fn ty(json: &[u8]) -> Result<Type, ValueError> {
    // Nearly all of a large provider's hundreds of thousands of attributes have one of the first three.
    match json {
        br#""string""# => Ok(Type::String),
        br#""number""# => Ok(Type::Number),
        br#""bool""# => Ok(Type::Bool),
        _ => Type::from_description(&json::parse(&String::from_utf8_lossy(json))?),
    }
}

pub(super) fn message<M: Message + Default>(bytes: Bytes, depth: usize) -> Result<M, ValueError> {
    // Each level of a schema is up to two levels of a value.
    if 2 * depth > MAX_DEPTH {
        return Err(ValueError::too_deep());
    }
    M::decode(bytes).map_err(|error| ValueError::new(error.to_string()))
}

fn block(wire: tfplugin::Block, protocol: Protocol, depth: usize) -> Result<Block, ValueError> {
    let attributes = wire
        .attributes
        .into_iter()
        .map(|bytes| attribute(bytes, protocol, depth));
    let blocks = wire.block_types.into_iter().map(|nested| {
        let name = nested.type_name.clone();
        match nested_block(nested, protocol, depth + 1) {
            Ok(member) => Ok((name, member)),
            Err(error) => Err(error.under(Step::Attribute(name))),
        }
    });
    let members = blocks.chain(attributes).collect::<Result<_, _>>()?;
    Ok(Block {
        members,
        description: wire.description,
        deprecated: wire.deprecated,
    })
}

fn nested_block(wire: tfplugin::NestedBlock, protocol: Protocol, depth: usize) -> Result<Member, ValueError> {
    let body = block(message(wire.block, depth)?, protocol, depth)?;
    let min_items = usize::try_from(wire.min_items).unwrap_or(0);
    let max_items = usize::try_from(wire.max_items).ok().filter(|max| *max > 0);
    Ok(Member {
        usage: Usage {
            required: min_items > 0,
            optional: min_items == 0,
            deprecated: body.deprecated,
            ..Usage::default()
        },
        description: body.description.clone(),
        kind: Kind::Nested(Nested {
            nesting: nesting(wire.nesting)?,
            body,
            is_block: true,
            min_items,
            max_items,
        }),
    })
}

fn attribute(bytes: Bytes, protocol: Protocol, depth: usize) -> Result<(String, Member), ValueError> {
    // The protocols number their last fields differently; the rest has the same names in both.
    macro_rules! parts {
        ($wire:ident, $nested_type:expr) => {{
            let (required, optional, computed) = ($wire.required, $wire.optional, $wire.computed);
            let (sensitive, write_only, deprecated) = ($wire.sensitive, $wire.write_only, $wire.deprecated);
            let usage = Usage {
                required,
                optional,
                computed,
                sensitive,
                write_only,
                deprecated,
            };
            ($wire.name, $wire.r#type, $nested_type, usage, $wire.description)
        }};
    }
    let (name, plain, nested_type, usage, description) = match protocol {
        Protocol::V5 => message(bytes, depth).map(|wire: tfplugin5::Attribute| parts!(wire, None))?,
        Protocol::V6 => message(bytes, depth).map(|wire: tfplugin6::Attribute| parts!(wire, wire.nested_type))?,
    };
    let kind = match nested_type {
        Some(nested_type) => nested_attribute(nested_type, depth + 1),
        None => ty(&plain).map(Kind::Plain),
    };
    match kind {
        Ok(kind) => Ok((
            name,
            Member {
                kind,
                usage,
                description,
            },
        )),
        Err(error) => Err(error.under(Step::Attribute(name))),
    }
}

fn nested_attribute(wire: tfplugin6::NestedType, depth: usize) -> Result<Kind, ValueError> {
    let body = block(
        tfplugin::Block {
            attributes: wire.attributes,
            ..Default::default()
        },
        Protocol::V6,
        depth,
    )?;
    Ok(Kind::Nested(Nested {
        nesting: nesting(wire.nesting)?,
        body,
        is_block: false,
        min_items: 0,
        max_items: None,
    }))
}

/// Blocks and nested attributes number their modes alike.
fn nesting(wire: i32) -> Result<Nesting, ValueError> {
    use tfplugin::NestingMode as Mode;
    match Mode::try_from(wire).unwrap_or(Mode::Invalid) {
        Mode::Single => Ok(Nesting::Single),
        Mode::Group => Ok(Nesting::Group),
        Mode::List => Ok(Nesting::List),
        Mode::Set => Ok(Nesting::Set),
        Mode::Map => Ok(Nesting::Map),
        Mode::Invalid => Err(ValueError::new(format!("unknown nesting mode {wire}"))),
    }
}
