//! Null elements of maps, which Terraform keeps and Pulumi's SDKs drop.

use causeway_shim::Value;

use super::literal::members;
use crate::shape::Shape;

/// Gives each map in `config` the null elements that it has in `prior`. No program can say that it keeps one, so its
/// absence is no change.
pub(crate) fn keep_nulls(config: &mut Value, prior: &Value, shape: &Shape) {
    match (config, shape) {
        (Value::Object(given), Shape::Object(_)) => {
            for (name, member) in given {
                // A null in a computed map may be the provider's, which no configuration ever gave.
                if let Some(field) = shape.by_name(name).filter(|field| !field.usage.computed) {
                    keep_nulls(member, prior.get(name), &field.shape);
                }
            }
        }
        (Value::Object(given), Shape::Map(_) | Shape::Dynamic) => {
            for (key, element) in members(prior) {
                match given.get_mut(key) {
                    Some(member) => keep_nulls(member, element, shape.element(0)),
                    None if element.is_null() => _ = given.insert(key.to_owned(), Value::Null),
                    None => {}
                }
            }
        }
        // The elements of a set are in no order that would pair them.
        (Value::List(items), _) if !matches!(shape, Shape::Set(_)) => {
            for (index, (item, element)) in items.iter_mut().zip(prior.elements()).enumerate() {
                keep_nulls(item, element, shape.element(index));
            }
        }
        _ => {}
    }
}
