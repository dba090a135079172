//! `ignoreChanges` as Terraform's `ignore_changes`.
//!
//! The engine has already copied the old *inputs* to these paths. Terraform copies the prior *state*, so that drift
//! which a refresh has found is not undone.

use std::collections::BTreeSet;

use causeway_shim::{Path, Step, Value};

use super::{literal::members, set_order::positions};
use crate::{
    pulumi::{Property, PropertyPath, Segment},
    shape::{Field, Shape},
};

/// The Terraform paths in `prior` or `config` that the user's `patterns` stand for.
pub(crate) fn ignored_paths(patterns: &[String], shape: &Shape, prior: &Value, config: &Value) -> Vec<Path> {
    let mut found = Vec::new();
    for pattern in parse(patterns) {
        expand(&pattern.0, shape, [prior, config], &mut Vec::new(), &mut found);
    }
    found
}

/// The engine refuses a path that it cannot read before we see it.
fn parse(patterns: &[String]) -> Vec<PropertyPath> {
    let paths = patterns
        .iter()
        .filter_map(|pattern| pattern.parse::<PropertyPath>().ok());
    paths.filter(|path| !path.0.is_empty()).collect()
}

fn expand(pattern: &[Segment], shape: &Shape, sides: [&Value; 2], path: &mut Vec<Step>, found: &mut Vec<Path>) {
    let Some((segment, rest)) = pattern.split_first() else {
        return found.push(Path(path.clone()));
    };
    let is_root = path.is_empty();
    let mut descend = |step: Step, pattern, shape| {
        let sides = sides.map(|side| side.at(std::slice::from_ref(&step)).unwrap_or(&Value::Null));
        path.push(step);
        expand(pattern, shape, sides, path, found);
        path.pop();
    };
    let is_any = *segment == "*".into();
    match (shape, segment) {
        (Shape::One(element), _) => descend(Step::Index(0), pattern, element),
        (Shape::Object(_), Segment::Key(key)) => {
            // Config cannot hold the others, and the legacy SDK's `id` only claims to be an input.
            let is_wanted = |field: &&Field| {
                let is_own_id = is_root && field.name == "id" && field.usage.computed;
                if is_any { !is_own_id } else { field.property == *key }
            };
            let inputs = shape
                .fields()
                .iter()
                .filter(|field| field.is_input() && !field.usage.write_only);
            inputs
                .filter(is_wanted)
                .for_each(|field| descend(Step::Attribute(field.name.clone()), rest, &field.shape));
        }
        (Shape::Map(element), _) if is_any => {
            let keys: BTreeSet<_> = sides
                .iter()
                .flat_map(|side| members(side))
                .map(|(key, _)| key)
                .collect();
            keys.into_iter()
                .for_each(|key| descend(Step::Key(key.to_owned()), rest, element));
        }
        (Shape::Map(element), Segment::Key(key)) => descend(Step::Key(key.clone()), rest, element),
        (Shape::List(_) | Shape::Tuple(_), _) => {
            let indexes = (0..sides[0].elements().len()).filter(|index| is_any || *segment == Segment::Index(*index));
            indexes.for_each(|index| descend(Step::Index(index), rest, shape.element(index)));
        }
        // Terraform has no path into a set or a dynamic value, so `ignore_within` sees to those.
        _ => {}
    }
}

/// Gives `config`, as made of `inputs`, the prior value at each of the `patterns` that leads into a set or a dynamic
/// value. An item of a set is the prior element that it equals apart from what is ignored.
pub(crate) fn ignore_within(config: &mut Value, inputs: &Property, prior: &Value, shape: &Shape, patterns: &[String]) {
    let patterns = parse(patterns);
    let patterns: Vec<_> = patterns.iter().map(|pattern| &pattern.0[..]).collect();
    overlay(
        config,
        Place {
            inputs,
            prior,
            shape,
            is_within: false,
        },
        &patterns,
    );
}

#[derive(Clone, Copy)]
struct Place<'a> {
    inputs: &'a Property,
    prior: &'a Value,
    shape: &'a Shape,
    /// Whether the way here has led into a set or a dynamic value.
    is_within: bool,
}

fn overlay(config: &mut Value, place: Place, patterns: &[&[Segment]]) {
    let Place {
        inputs, prior, shape, ..
    } = place;
    if patterns.iter().any(|pattern| pattern.is_empty()) {
        if place.is_within {
            *config = configurable(prior, shape);
        }
        return;
    }
    if patterns.is_empty() {
        return;
    }
    let is_within = place.is_within || matches!(shape, Shape::Set(_) | Shape::Dynamic);
    match (config, shape) {
        (Value::List(only), Shape::One(shape)) => {
            for (config, prior) in only.iter_mut().zip(prior.elements()) {
                overlay(config, Place { prior, shape, ..place }, patterns);
            }
        }
        (Value::List(items), _) => {
            let partners = partners(place, patterns);
            for (element, index) in prior.elements().iter().zip(partners) {
                let Some((index, item)) = index.and_then(|index| Some((index, items.get_mut(index)?))) else {
                    continue;
                };
                let place = Place {
                    inputs: inputs.item(index),
                    prior: element,
                    shape: shape.element(index),
                    is_within,
                };
                overlay(item, place, &below(patterns, &Segment::Index(index)));
            }
        }
        (Value::Object(given), Shape::Object(_)) => {
            for field in shape
                .fields()
                .iter()
                .filter(|field| field.is_input() && !field.usage.write_only)
            {
                let patterns = below(patterns, &field.property.as_str().into());
                if !patterns.is_empty() {
                    let (inputs, prior) = (inputs.get(&field.property), prior.get(&field.name));
                    let member = given.entry(field.name.clone()).or_default();
                    overlay(
                        member,
                        Place {
                            inputs,
                            prior,
                            shape: &field.shape,
                            is_within,
                        },
                        &patterns,
                    );
                }
            }
        }
        (Value::Object(given), _) => {
            let keys: BTreeSet<_> = given
                .keys()
                .cloned()
                .chain(members(prior).map(|(key, _)| key.to_owned()))
                .collect();
            for key in keys {
                let place = Place {
                    inputs: inputs.get(&key),
                    prior: prior.get(&key),
                    shape: shape.element(0),
                    is_within,
                };
                let before = given.remove(&key);
                let mut member = before.clone().unwrap_or_default();
                overlay(&mut member, place, &below(patterns, &key.as_str().into()));
                // A key that only one side has comes or goes with the prior.
                if !member.is_null() || before.is_some_and(|before| before.is_null()) {
                    given.insert(key, member);
                }
            }
        }
        _ => {}
    }
}

/// For each prior element, the index of the input item that stands for it.
fn partners(place: Place, patterns: &[&[Segment]]) -> Vec<Option<usize>> {
    match place.shape {
        Shape::Set(element) => positions(place.prior.elements(), element, &masked(place.inputs, patterns)),
        _ => (0..place.prior.elements().len()).map(Some).collect(),
    }
}

/// `input` with an unknown at each of the `patterns`.
fn masked(input: &Property, patterns: &[&[Segment]]) -> Property {
    match input.revealed() {
        _ if patterns.iter().any(|pattern| pattern.is_empty()) => Property::Unknown,
        Property::Array(items) => {
            let item = |(index, item)| masked(item, &below(patterns, &Segment::Index(index)));
            Property::Array(items.iter().enumerate().map(item).collect())
        }
        Property::Object(_) => input
            .members()
            .map(|(key, member)| (key, masked(member, &below(patterns, &key.into()))))
            .collect(),
        other => other.clone(),
    }
}

/// What is left of the patterns that lead through `segment`.
fn below<'a>(patterns: &[&'a [Segment]], segment: &Segment) -> Vec<&'a [Segment]> {
    let is_any = |first: &Segment| matches!(first, Segment::Key(key) if key == "*");
    let steps = patterns.iter().filter_map(|pattern| pattern.split_first());
    steps
        .filter(|(first, _)| *first == segment || is_any(first))
        .map(|(_, rest)| rest)
        .collect()
}

/// A prior value without the attributes that config cannot hold.
fn configurable(prior: &Value, shape: &Shape) -> Value {
    match (prior, shape) {
        (Value::Object(_), Shape::Object(_)) => {
            let inputs = shape.fields().iter().filter(|field| field.is_input());
            inputs
                .map(|field| (&field.name, configurable(prior.get(&field.name), &field.shape)))
                .collect()
        }
        (Value::Object(_), Shape::Map(element)) => members(prior)
            .map(|(key, member)| (key, configurable(member, element)))
            .collect(),
        (Value::List(all) | Value::Set(all), Shape::List(element) | Shape::Set(element) | Shape::One(element)) => {
            Value::List(all.iter().map(|each| configurable(each, element)).collect())
        }
        _ => prior.clone(),
    }
}
