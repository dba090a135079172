//! Turns what a user gave into the config value that core would build from the same HCL.

use std::mem::take;

use super::{Block, Kind, Member, Nested, Nesting};
use crate::value::{Step, Value, ValueError};

impl Block {
    /// Gives a config every member of this schema, each of its declared type, or lists all that is wrong with it.
    ///
    /// Whether a required attribute is set is the provider's to say, since that may depend on its environment.
    pub fn coerce(&self, config: Value) -> Result<Value, Vec<ValueError>> {
        let mut coercion = Coercion::default();
        let config = coercion.object(self, config);
        if coercion.errors.is_empty() {
            Ok(config)
        } else {
            Err(coercion.errors)
        }
    }
}

#[derive(Default)]
struct Coercion {
    errors: Vec<ValueError>,
}

impl Coercion {
    fn fail(&mut self, reason: impl Into<String>) -> Value {
        self.errors.push(ValueError::new(reason));
        Value::Null
    }

    fn under(&mut self, step: impl Fn() -> Step, work: impl FnOnce(&mut Self) -> Value) -> Value {
        let earlier = self.errors.len();
        let value = work(self);
        let within = self.errors.split_off(earlier);
        self.errors.extend(within.into_iter().map(|error| error.under(step())));
        value
    }

    fn converted(&mut self, result: Result<Value, ValueError>) -> Value {
        result.unwrap_or_else(|error| {
            self.errors.push(error);
            Value::Null
        })
    }

    fn object(&mut self, block: &Block, value: Value) -> Value {
        let Value::Object(mut given) = value else {
            return self.fail(format!("expected an object, found {}", value.kind()));
        };
        let members = block.members.iter().map(|(name, member)| {
            let value = given.remove(name).unwrap_or_default();
            (
                name,
                self.under(|| Step::Attribute(name.clone()), |this| this.member(member, value)),
            )
        });
        let object = members.collect();
        for name in given.into_keys() {
            self.under(
                || Step::Attribute(name.clone()),
                |this| this.fail("unsupported attribute"),
            );
        }
        object
    }

    fn member(&mut self, member: &Member, value: Value) -> Value {
        let nested = match &member.kind {
            Kind::Plain(ty) => return self.converted(value.convert(ty)),
            Kind::Nested(nested) => nested,
        };
        let value = match value {
            Value::Unknown => return value,
            Value::Null if nested.min_items > 0 => return self.fail("is required"),
            Value::Null => return member.empty_value(),
            _ if nested.is_single() => self.object(&nested.body, value),
            _ => self.collection(nested, value),
        };
        if nested.is_block {
            return value;
        }
        // Unlike blocks, the elements of an attribute must agree on the type of any dynamic member.
        let ty = member.implied_type();
        if ty.has_dynamic() && self.errors.is_empty() {
            self.converted(value.convert(&ty))
        } else {
            value
        }
    }

    fn collection(&mut self, nested: &Nested, value: Value) -> Value {
        let mut value = match (value, nested.nesting) {
            (Value::List(elements) | Value::Set(elements), Nesting::List | Nesting::Set) => Value::List(elements),
            (map @ Value::Object(_), Nesting::Map) => map,
            (other, Nesting::Map) => return self.fail(format!("expected a map, found {}", other.kind())),
            (other, _) => return self.fail(format!("expected a list, found {}", other.kind())),
        };
        value.edit(|key, element| {
            *element = self.under(
                || key.into(),
                |this| match take(element) {
                    Value::Unknown if nested.is_block => unknown_block(&nested.body),
                    element @ (Value::Null | Value::Unknown) if !nested.is_block => element,
                    element => this.object(&nested.body, element),
                },
            );
        });
        let Value::List(elements) = value else { return value };
        match (elements.len(), nested.max_items) {
            (count, _) if count < nested.min_items => {
                self.fail(format!("needs at least {} item(s), found {count}", nested.min_items))
            }
            (count, Some(max)) if count > max => self.fail(format!("takes at most {max} item(s), found {count}")),
            _ if nested.nesting == Nesting::Set => Value::set(elements),
            _ => Value::List(elements),
        }
    }
}

/// HCL cannot say that one block of several is unknown, only that all its arguments are.
fn unknown_block(block: &Block) -> Value {
    let argument = |member: &Member| {
        if member.usage.required || member.usage.optional {
            Value::Unknown
        } else {
            Value::Null
        }
    };
    block
        .members
        .iter()
        .map(|(name, member)| (name, argument(member)))
        .collect()
}
