//! `ignoreChanges` as Terraform's `ignore_changes`.
//!
//! The engine has already copied the old *inputs* to these paths. Terraform copies the prior *state*, so that drift
//! which a refresh has found is not undone.

use std::collections::BTreeSet;

use causeway_shim::{Path, Step, Value};

use super::members;
use crate::{
    mapping::{Field, Shape},
    path::{PropertyPath, Segment},
};

/// The Terraform paths in `prior` or `config` that the user's `patterns` stand for.
pub(crate) fn ignored_paths(patterns: &[String], shape: &Shape, prior: &Value, config: &Value) -> Vec<Path> {
    let mut found = Vec::new();
    // The engine refuses a path that it cannot read before we see it.
    for pattern in patterns.iter().filter_map(|pattern| pattern.parse::<PropertyPath>().ok()) {
        if !pattern.0.is_empty() {
            expand(&pattern.0, shape, [prior, config], &mut Vec::new(), &mut found);
        }
    }
    found
}

fn expand(pattern: &[Segment], shape: &Shape, sides: [&Value; 2], path: &mut Vec<Step>, found: &mut Vec<Path>) {
    let Some((segment, rest)) = pattern.split_first() else { return found.push(Path(path.clone())) };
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
            let is_wanted = |field: &&Field| match is_any {
                true => !(is_root && field.name == "id" && field.usage.computed),
                false => field.property == *key,
            };
            let inputs = shape.fields().iter().filter(|field| field.is_input() && !field.usage.write_only);
            inputs.filter(is_wanted).for_each(|field| descend(Step::Attribute(field.name.clone()), rest, &field.shape));
        }
        (Shape::Map(element), _) if is_any => {
            let keys: BTreeSet<_> = sides.iter().flat_map(|side| members(side)).map(|(key, _)| key).collect();
            keys.into_iter().for_each(|key| descend(Step::Key(key.to_owned()), rest, element));
        }
        (Shape::Map(element), Segment::Key(key)) => descend(Step::Key(key.clone()), rest, element),
        (Shape::List(_) | Shape::Tuple(_), _) => {
            let indexes = (0..sides[0].elements().len()).filter(|index| is_any || *segment == Segment::Index(*index));
            indexes.for_each(|index| descend(Step::Index(index), rest, shape.element(index)));
        }
        // Terraform has no path into a set, so there the engine's copy stands.
        _ => {}
    }
}
