//! Making properties secret by their paths.

use std::{collections::BTreeMap, mem::take};

use crate::{pulumi::Property, shape::Shape};

/// Visits the children of a property that is not secret.
pub(super) fn visit_children(property: &mut Property, shape: &Shape, mut visit: impl FnMut(&mut Property, &Shape)) {
    match property {
        Property::Array(items) => items
            .iter_mut()
            .enumerate()
            .for_each(|(at, item)| visit(item, shape.element(at))),
        Property::Object(members) => members
            .iter_mut()
            .for_each(|(key, member)| visit(member, shape.member(key))),
        _ => {}
    }
}

/// Makes each output secret whose path is secret in any of `sources`, whatever the provider has made of its value.
///
/// Items may have been reordered, so a secret in one item of an array counts for all of them.
pub(crate) fn mark_paths(outputs: &mut Property, sources: &[&Property]) {
    if sources.iter().any(|source| source.is_secret()) && !outputs.is_null() {
        *outputs = take(outputs).secret();
    }
    let holds_secret = |source: &&Property| source.any(&Property::is_secret);
    match outputs {
        Property::Array(items) => {
            // Merged, the sources stay few however many items there are.
            let mut merged = Property::Null;
            sources
                .iter()
                .flat_map(|source| source.items())
                .for_each(|item| merge(&mut merged, item));
            if holds_secret(&&merged) {
                items.iter_mut().for_each(|item| mark_paths(item, &[&merged]));
            }
        }
        Property::Object(members) => {
            for (key, member) in members {
                let sources: Vec<_> = sources
                    .iter()
                    .map(|source| source.get(key))
                    .filter(holds_secret)
                    .collect();
                if !sources.is_empty() {
                    mark_paths(member, &sources);
                }
            }
        }
        _ => {}
    }
}

/// Adds the paths of the secrets in `source` to `paths`, in which each array has one item.
fn merge(paths: &mut Property, source: &Property) {
    match (&mut *paths, source) {
        (Property::Secret(_), _) => {}
        (_, Property::Secret(_)) => *paths = Property::Null.secret(),
        (Property::Array(merged), Property::Array(items)) => items.iter().for_each(|item| merge(&mut merged[0], item)),
        (Property::Object(merged), Property::Object(members)) => {
            members
                .iter()
                .for_each(|(key, member)| merge(merged.entry(key.clone()).or_default(), member));
        }
        (Property::Null, Property::Array(_) | Property::Object(_)) => {
            let is_array = matches!(source, Property::Array(_));
            *paths = if is_array {
                Property::Array(vec![Property::Null])
            } else {
                Property::Object(BTreeMap::new())
            };
            merge(paths, source);
        }
        // The items of a dynamic value may differ in kind.
        _ if source.any(&Property::is_secret) => *paths = Property::Null.secret(),
        _ => {}
    }
}

/// Makes each input secret that `shape` says is sensitive.
pub(crate) fn mark_sensitive(inputs: &mut Property, shape: &Shape) {
    if let Property::Object(members) = inputs {
        for (key, member) in members.iter_mut().filter(|(_, member)| !member.is_null()) {
            if shape
                .flattened()
                .by_property(key)
                .is_some_and(|field| field.is_secret())
            {
                *member = take(member).secret();
            }
        }
    }
    visit_children(inputs, shape, mark_sensitive);
}
