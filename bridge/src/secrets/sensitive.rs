//! Terraform's sensitive paths as Pulumi's secrets, and back.

use std::mem::take;

use causeway_shim::{Path, Step};

use crate::{pulumi::Property, shape::Shape};

/// Makes secret what `path` leads to. A set's elements have no paths, so it is secret as a whole, as in Terraform.
pub(crate) fn mark(property: &mut Property, shape: &Shape, path: &[Step]) {
    let inner = match (&mut *property, shape, path.first()) {
        (Property::Null | Property::Secret(_), ..) => return,
        (_, Shape::Set(_), _) | (.., None) => return *property = take(property).secret(),
        (_, Shape::One(element), _) => Some((property, &**element)),
        (Property::Array(items), _, Some(Step::Index(at))) => items.get_mut(*at).zip(Some(shape.element(*at))),
        (Property::Object(members), _, Some(Step::Attribute(name) | Step::Key(name))) => {
            let key = shape.by_name(name).map_or(name, |field| &field.property);
            members.get_mut(key).zip(Some(shape.member(key)))
        }
        // The path is of an earlier schema, under which this value had parts.
        _ => return *property = take(property).secret(),
    };
    if let Some((property, shape)) = inner {
        mark(property, shape, &path[1..]);
    }
}

/// The paths that core would mark: what the schema calls sensitive, and what is secret among the inputs. A mark on an
/// output that merely copies a secret would make core plan an update, to take it off.
pub(crate) fn paths(inputs: &Property, outputs: &Property, shape: &Shape) -> Vec<Path> {
    let mut found = Vec::new();
    collect(inputs, outputs, shape, &mut Vec::new(), &mut found);
    found
}

fn collect(input: &Property, output: &Property, shape: &Shape, path: &mut Vec<Step>, found: &mut Vec<Path>) {
    if input.is_secret() || (matches!(shape, Shape::Set(_)) && input.any(&Property::is_secret)) {
        return found.push(Path(path.clone()));
    }
    let mut within = |step, input, output, shape, is_sensitive| {
        path.push(step);
        if is_sensitive {
            found.push(Path(path.clone()))
        } else {
            collect(input, output, shape, path, found)
        }
        path.pop();
    };
    match shape {
        Shape::Set(_) => {}
        _ if output.is_null() => {}
        Shape::One(element) => within(Step::Index(0), input, output, element, false),
        Shape::Object(_) => {
            for field in shape
                .fields()
                .iter()
                .filter(|field| field.usage.sensitive || !field.usage.write_only)
            {
                let (step, key) = (Step::Attribute(field.name.clone()), &field.property);
                within(
                    step,
                    input.get(key),
                    output.get(key),
                    &field.shape,
                    field.usage.sensitive,
                );
            }
        }
        _ => {
            for (at, item) in output.items().iter().enumerate() {
                within(Step::Index(at), input.item(at), item, shape.element(at), false);
            }
            for (key, member) in output.members() {
                let step = if let Shape::Map(_) = shape {
                    Step::Key(key.into())
                } else {
                    Step::Attribute(key.into())
                };
                within(step, input.get(key), member, shape.element(0), false);
            }
        }
    }
}
