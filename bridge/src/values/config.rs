//! Inputs to config. Whether each value has the right type is left to the shim, which converts as core does.

use causeway_shim::{Number, Value};

use super::{
    digits::{Digits, FIRST_INEXACT, significant_digits},
    literal::literal,
};
use crate::{
    error::{Error, Fault, Result},
    pulumi::{Asset, Property, PropertyPath, Segment},
    shape::Shape,
};

/// How deep inputs may nest.
const MAX_DEPTH: usize = 256;

/// Gives inputs their Terraform names and forms. `prior` has the digits that a large number may stand for.
pub(crate) fn to_config(inputs: &Property, shape: &Shape, type_name: Option<&str>, prior: &Digits) -> Result<Value> {
    let mut reader = Reader {
        type_name,
        prior,
        path: PropertyPath::default(),
        place: Vec::new(),
        faults: Vec::new(),
    };
    let config = reader.value(inputs, shape);
    if reader.faults.is_empty() {
        Ok(config)
    } else {
        Err(Error::Ours(reader.faults))
    }
}

struct Reader<'a> {
    /// The resource type or data source, unless these are the provider's settings.
    type_name: Option<&'a str>,
    prior: &'a Digits,
    path: PropertyPath,
    place: Vec<&'a str>,
    faults: Vec<Fault>,
}

impl<'a> Reader<'a> {
    fn value(&mut self, property: &Property, shape: &'a Shape) -> Value {
        if self.path.0.len() > MAX_DEPTH {
            let root = PropertyPath(self.path.0[..1].to_vec());
            self.faults.push(Fault::at(
                &root,
                format!("it is nested more than {MAX_DEPTH} levels deep; flatten it"),
            ));
            return Value::Null;
        }
        match (property.revealed(), shape) {
            (Property::Null, _) => Value::Null,
            (Property::Unknown, _) => Value::Unknown,
            (Property::Special(_), _) => match (Asset::of(property), shape, self.type_name) {
                (Some(asset), Shape::String | Shape::Dynamic, Some(_)) => asset.path().as_str().into(),
                // A provider may read a file that its settings name at any time, and an asset's is only lent.
                (Some(_), _, None) => self.fail("a setting cannot be an asset or archive; give a path or the text"),
                _ => self.fail("an asset or archive can stand only for the path of a file; give a plain value here"),
            },
            (_, Shape::One(element)) => Value::List(vec![self.value(property, element)]),
            (Property::Number(double), _) => self.number(*double, shape),
            (Property::Array(items), _) => {
                let item =
                    |(index, item)| self.under(Segment::Index(index), |this| this.value(item, shape.element(index)));
                Value::List(items.iter().enumerate().map(item).collect())
            }
            (Property::Object(_), Shape::Object(_)) => self.object(property, shape),
            (Property::Object(_), _) => {
                // Under a list's shape this is a misfit, which its members must not add to.
                let element = if let Shape::Map(element) = shape {
                    element
                } else {
                    &Shape::Dynamic
                };
                let members = property.members();
                members
                    .map(|(key, member)| (key, self.under(key.into(), |this| this.value(member, element))))
                    .collect()
            }
            (primitive, _) => literal(primitive),
        }
    }

    fn object(&mut self, object: &Property, shape: &'a Shape) -> Value {
        let member = |(key, member): (&str, &Property)| match shape.by_property(key) {
            Some(field) => {
                self.place.push(&field.name);
                let value = self.under(key.into(), |this| this.value(member, &field.shape));
                self.place.pop();
                Some((&field.name, value))
            }
            // The engine and other bridges keep notes of their own among the inputs.
            None if ["__internal", "__defaults"].contains(&key) => None,
            None => {
                self.under(key.into(), |this| this.fail(shape.no_such_property(key)));
                None
            }
        };
        object.members().filter_map(member).collect()
    }

    fn number(&mut self, double: f64, shape: &Shape) -> Value {
        let Some(number) = Number::from_f64(double).filter(Number::is_finite) else {
            return self.fail("NaN and infinities cannot be stored; give a finite number");
        };
        match self.prior.find(&self.place, double) {
            [exact] => Value::Number(exact.clone()),
            _ if double.abs() < FIRST_INEXACT => Value::Number(number),
            [] if significant_digits(double) <= 15 => Value::Number(number),
            _ => {
                let flag = self
                    .type_name
                    .filter(|_| matches!(shape, Shape::Number))
                    .map(|type_name| {
                        format!(
                            ", and to type it so add the package with `--exact {type_name}.{}`",
                            self.place.join(".")
                        )
                    });
                self.fail(format!(
                    "this number is too long for Pulumi to carry, and may have been rounded; give it as a string of \
                     digits{}",
                    flag.unwrap_or_default()
                ))
            }
        }
    }

    fn under(&mut self, segment: Segment, work: impl FnOnce(&mut Self) -> Value) -> Value {
        self.path.0.push(segment);
        let value = work(self);
        self.path.0.pop();
        value
    }

    fn fail(&mut self, reason: impl Into<String>) -> Value {
        self.faults.push(Fault::at(&self.path, reason));
        Value::Null
    }
}
