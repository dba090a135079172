//! Lists and maps of blocks that have a dynamic attribute inside.
//!
//! Their elements may differ in type, so on the wire and in state each is wrapped in one dynamic value, which
//! holds a tuple or an object. Everywhere else we keep them unwrapped, so that they are like any other block.

use std::mem::take;

use super::{Block, Kind, Nested, Nesting};
use crate::value::{Key, Type, Value, ValueError};

impl Block {
    /// Whether any block within this one is wrapped on the wire. Neither of HashiCorp's SDKs can declare one.
    pub(crate) fn has_wrapped_blocks(&self) -> bool {
        let mut blocks = self.members.values().filter_map(|member| member.block());
        blocks.any(|nested| {
            if nested.is_single() {
                nested.body.has_wrapped_blocks()
            } else {
                nested.is_wrapped()
            }
        })
    }

    fn has_dynamic(&self) -> bool {
        self.members.values().any(|member| match &member.kind {
            Kind::Plain(ty) => ty.has_dynamic(),
            Kind::Nested(nested) => nested.body.has_dynamic(),
        })
    }

    /// Turns an object into a value of the implied type.
    pub(crate) fn wrap_blocks(&self, object: &mut Value) -> Result<(), ValueError> {
        self.edit_blocks(object, |nested, value| {
            if nested.is_single() {
                return nested.body.wrap_blocks(value);
            }
            if nested.is_wrapped() {
                let element_type = nested.body.implied_type();
                value.try_edit(|_, element| {
                    nested.body.wrap_blocks(element)?;
                    take(element).wrap(&element_type).map(|wrapped| *element = wrapped)
                })?;
                *value = take(value).wrap(&Type::Dynamic)?;
            }
            Ok(())
        })
    }

    /// The reverse of [`Block::wrap_blocks`].
    pub(crate) fn unwrap_blocks(&self, object: &mut Value) -> Result<(), ValueError> {
        self.edit_blocks(object, |nested, value| {
            if nested.is_single() {
                return nested.body.unwrap_blocks(value);
            }
            let Value::Dynamic(concrete, inner) = value else {
                return Ok(());
            };
            let element_type = nested.body.implied_type();
            inner.try_edit(|key, element| {
                element.restore_dynamic(concrete.child(key).unwrap_or(&element_type), &element_type);
                *element = take(element).convert(&element_type)?;
                nested.body.unwrap_blocks(element)
            })?;
            *value = take(inner);
            Ok(())
        })
    }

    fn edit_blocks(
        &self,
        object: &mut Value,
        change: impl Fn(&Nested, &mut Value) -> Result<(), ValueError>,
    ) -> Result<(), ValueError> {
        object.try_edit(|key, value| {
            let Key::Name(name) = key else { return Ok(()) };
            let block = self.members.get(name).and_then(|member| member.block());
            block.map_or(Ok(()), |nested| change(nested, value).map_err(|error| error.under(key)))
        })
    }
}

impl Nested {
    fn is_wrapped(&self) -> bool {
        matches!(self.nesting, Nesting::List | Nesting::Map) && self.body.has_dynamic()
    }
}
