//! Making a value fit a type, by the conversions that core applies to config.

use std::{mem::take, sync::Arc};

use super::{
    Key, Step, Type, Value, ValueError,
    limits::MAX_DYNAMIC_DEPTH,
    unicode::{nfc_keys, nfc_shared},
};

impl Value {
    /// Gives the value that core would hold for this one in an attribute of type `ty`.
    ///
    /// Numbers and bools convert to and from strings, lists to sets, and text to Unicode normal form C. A missing
    /// attribute is null. Where the type is dynamic, lists become tuples and maps objects, as HCL's literals do.
    pub fn convert(self, ty: &Type) -> Result<Value, ValueError> {
        let mut value = match (self, ty) {
            (value @ (Value::Null | Value::Unknown), _) => return Ok(value),
            (Value::Dynamic(own, value), Type::Dynamic) => return value.convert(&own)?.wrap(&own),
            (mut value, Type::Dynamic) => {
                value.convert_typed_parts(0)?;
                return value.wrap(ty);
            }
            (Value::Dynamic(_, value), _) => return value.convert(ty),
            (Value::String(text), Type::String) => return Ok(Value::String(nfc_shared(text))),
            (value @ Value::Number(_), Type::Number) | (value @ Value::Bool(_), Type::Bool) => return Ok(value),
            (Value::Number(number), Type::String) => return Ok(number.to_string().as_str().into()),
            (Value::Bool(flag), Type::String) => return Ok(if flag { "true" } else { "false" }.into()),
            (Value::String(text), Type::Number) => return text.parse().map(Value::Number),
            (Value::String(text), Type::Bool) if matches!(&*text, "true" | "1") => return Ok(Value::Bool(true)),
            (Value::String(text), Type::Bool) if matches!(&*text, "false" | "0") => return Ok(Value::Bool(false)),
            (Value::List(elements) | Value::Set(elements), Type::List(_) | Type::Set(_)) => Value::List(elements),
            (Value::List(elements), Type::Tuple(types)) if elements.len() == types.len() => Value::List(elements),
            (Value::List(elements), Type::Tuple(types)) => {
                return Err(ValueError::new(format!(
                    "expected {} elements, found {}",
                    types.len(),
                    elements.len()
                )));
            }
            (Value::Object(members), Type::Map(_)) => Value::Object(nfc_keys(members)?),
            (Value::Object(members), Type::Object(attributes)) => {
                let mut members = nfc_keys(members)?;
                for name in attributes.keys() {
                    if !members.contains_key(name) {
                        members.insert(name.clone(), Value::Null);
                    }
                }
                Value::Object(members)
            }
            (value, _) => {
                return Err(ValueError::new(format!(
                    "expected {}, found {}",
                    ty.kind(),
                    value.kind()
                )));
            }
        };
        value.try_edit(|key, child| {
            let converted = match ty.child(key) {
                Some(ty) => take(child).convert(ty),
                None => Err(ValueError::new("unsupported attribute")),
            };
            converted
                .map(|converted| *child = converted)
                .map_err(|error| match (ty, key) {
                    (Type::Object(_), Key::Name(name)) => error.under(Step::Attribute(name.to_owned())),
                    _ => error.under(key),
                })
        })?;
        if let (Value::List(elements), Type::Set(_)) = (&mut value, ty) {
            value = Value::set(take(elements));
        }
        if matches!(ty, Type::List(_) | Type::Set(_) | Type::Map(_)) && ty.has_dynamic() {
            // Even where the schema leaves it open, all the elements of a collection have one type.
            let concrete = value.strip_dynamic(ty)?;
            value.restore_dynamic(&concrete, ty);
        }
        Ok(value)
    }

    /// Holds each dynamic value inside this one to the type that it claims.
    fn convert_typed_parts(&mut self, depth: usize) -> Result<(), ValueError> {
        match self {
            _ if depth > MAX_DYNAMIC_DEPTH => Err(too_deep()),
            Value::Dynamic(..) => take(self).convert(&Type::Dynamic).map(|converted| *self = converted),
            _ => self.try_edit(|_, child| child.convert_typed_parts(depth + 1)),
        }
    }

    /// Puts a value that fits `declared` into a dynamic place.
    pub(crate) fn wrap(mut self, declared: &Type) -> Result<Value, ValueError> {
        Ok(match self.strip_dynamic(declared)? {
            Type::Dynamic => self,
            ty if ty.depth() > MAX_DYNAMIC_DEPTH => return Err(too_deep()),
            ty => Value::Dynamic(Arc::new(ty), Box::new(self)),
        })
    }

    /// Takes the types out of the dynamic places in a value that fits `declared`, and gives the type of the whole.
    pub(crate) fn strip_dynamic(&mut self, declared: &Type) -> Result<Type, ValueError> {
        match self {
            Value::Dynamic(ty, value) => {
                let ty = Type::clone(ty);
                *self = take(value);
                return Ok(ty);
            }
            Value::Null | Value::Unknown => return Ok(declared.clone()),
            _ if !declared.has_dynamic() => return Ok(declared.clone()),
            Value::Bool(_) => return Ok(Type::Bool),
            Value::Number(_) => return Ok(Type::Number),
            Value::String(text) => {
                *text = nfc_shared(text.clone());
                return Ok(Type::String);
            }
            Value::Object(members) => *members = nfc_keys(take(members))?,
            Value::List(_) | Value::Set(_) => {}
        }
        let mut types = Vec::new();
        self.try_edit(|key, child| {
            let ty = child.strip_dynamic(declared.child(key).unwrap_or(&Type::Dynamic));
            ty.map(|ty| types.push(ty)).map_err(|error| error.under(key))
        })?;
        let (collection, element): (fn(Box<Type>) -> Type, _) = match (declared, &*self) {
            (Type::List(element), _) => (Type::List, &**element),
            (Type::Map(element), _) => (Type::Map, &**element),
            (Type::Set(element), _) => (Type::Set, &**element),
            (_, Value::Set(_)) => (Type::Set, &Type::Dynamic),
            (_, Value::Object(members)) => return Ok(Type::Object(members.keys().cloned().zip(types).collect())),
            _ => return Ok(Type::Tuple(types)),
        };
        let agree = types.windows(2).all(|pair| pair[0] == pair[1]);
        let element = types.into_iter().try_fold(element.clone(), Type::unify);
        let ty = collection(Box::new(
            element.ok_or_else(|| ValueError::new("all elements must have one type"))?,
        ));
        if !agree {
            self.try_edit(|key, child| {
                let converted = take(child).convert(ty.child(key).unwrap_or(&Type::Dynamic));
                converted
                    .map(|converted| *child = converted)
                    .map_err(|error| error.under(key))
            })?;
        }
        Ok(ty)
    }

    /// The reverse of [`Value::strip_dynamic`]: each place that is dynamic in `declared` gets its part of `concrete`.
    pub(crate) fn restore_dynamic(&mut self, concrete: &Type, declared: &Type) {
        match declared {
            _ if concrete == declared => {}
            Type::Dynamic => *self = Value::Dynamic(Arc::new(concrete.clone()), Box::new(take(self))),
            _ => self.edit(|key, child| {
                if let (Some(concrete), Some(declared)) = (concrete.child(key), declared.child(key)) {
                    child.restore_dynamic(concrete, declared);
                }
            }),
        }
    }
}

fn too_deep() -> ValueError {
    ValueError::new(format!(
        "a dynamic value may nest at most {MAX_DYNAMIC_DEPTH} levels deep"
    ))
}

#[cfg(test)]
mod tests;
