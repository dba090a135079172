//! Lists and maps of blocks that have a dynamic attribute inside.
//!
//! Their elements may differ in type, so on the wire and in state each is *sealed*: one dynamic value, holding a
//! tuple or an object. Everywhere else we keep them open, so that they are like any other block.

use std::mem::take;

use super::{Block, Kind, Nested, Nesting};
use crate::value::{Key, Type, Value, ValueError};

impl Block {
    /// Whether any block within this one is sealed on the wire. Neither of HashiCorp's SDKs can declare one.
    pub(crate) fn has_sealed(&self) -> bool {
        let mut blocks = self.members.values().filter_map(|member| member.block());
        blocks.any(|nested| {
            if nested.is_single() {
                nested.body.has_sealed()
            } else {
                nested.is_sealed()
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
    pub(crate) fn seal(&self, object: &mut Value) -> Result<(), ValueError> {
        self.edit_blocks(object, |nested, value| {
            if nested.is_single() {
                return nested.body.seal(value);
            }
            if nested.is_sealed() {
                let element_type = nested.body.implied_type();
                value.try_edit(|_, element| {
                    nested.body.seal(element)?;
                    take(element).wrap(&element_type).map(|wrapped| *element = wrapped)
                })?;
                *value = take(value).wrap(&Type::Dynamic)?;
            }
            Ok(())
        })
    }

    /// The reverse of [`Block::seal`].
    pub(crate) fn unseal(&self, object: &mut Value) -> Result<(), ValueError> {
        self.edit_blocks(object, |nested, value| {
            if nested.is_single() {
                return nested.body.unseal(value);
            }
            let Value::Dynamic(concrete, inner) = value else {
                return Ok(());
            };
            let element_type = nested.body.implied_type();
            inner.try_edit(|key, element| {
                element.reopen(concrete.child(key).unwrap_or(&element_type), &element_type);
                *element = take(element).convert(&element_type)?;
                nested.body.unseal(element)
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
    fn is_sealed(&self) -> bool {
        matches!(self.nesting, Nesting::List | Nesting::Map) && self.body.has_dynamic()
    }
}
