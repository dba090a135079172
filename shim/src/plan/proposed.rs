//! The proposed state: config, with what the provider computed before wherever config is silent.
//!
//! It must be exact. If it differs from the prior state at all, the Framework plans an update.

use crate::{
    schema::{Block, Kind, Member, Nested, Nesting},
    value::{Type, Value, pair},
};

/// Merges `prior` into `config`: a computed attribute that config leaves null keeps its prior value.
pub(crate) fn proposed_new(block: &Block, prior: &Value, config: &Value) -> Value {
    if config.is_null() {
        return Value::Null;
    }
    let proposed = |member: &Member, prior: &Value, config: &Value| match member.nested() {
        // A prior value with members that only config can set was configured, and has now been taken out.
        Some(nested) if config.is_null() && member.usage.optional && was_configured(nested, prior) => config.clone(),
        _ if config.is_null() && member.usage.computed => prior.clone(),
        Some(nested) => proposed_nested(nested, prior, config),
        None => config.clone(),
    };
    block
        .members
        .iter()
        .map(|(name, member)| (name, proposed(member, prior.get(name), config.get(name))))
        .collect()
}

fn proposed_nested(nested: &Nested, prior: &Value, config: &Value) -> Value {
    let body = &nested.body;
    match config {
        Value::Null | Value::Unknown => config.clone(),
        _ if nested.is_single() => proposed_new(body, prior, config),
        Value::Set(elements) => {
            let priors = prior.elements();
            let patterns: Vec<_> = elements.iter().map(|element| pattern(body, element)).collect();
            let partners = pair(&patterns, priors, |new, old| {
                could_come_from(body, &priors[old], &elements[new])
            });
            let merge = |(element, partner): (_, Option<usize>)| {
                proposed_new(body, partner.map_or(&Value::Null, |old| &priors[old]), element)
            };
            Value::set(elements.iter().zip(partners).map(merge).collect())
        }
        _ => {
            let mut proposed = config.clone();
            proposed.edit(|key, element| {
                if let Some(prior) = prior.child(key) {
                    *element = proposed_new(body, prior, element);
                }
            });
            proposed
        }
    }
}

/// Whether `prior` holds a value that is not computed, and so must have come from config.
fn was_configured(nested: &Nested, prior: &Value) -> bool {
    let configured = |object: &Value| {
        nested
            .body
            .members
            .iter()
            .any(|(name, member)| match (object.get(name), member.nested()) {
                (value, _) if value.is_null() => false,
                (value, Some(nested)) if member.usage.computed => was_configured(nested, value),
                _ => !member.usage.computed,
            })
    };
    if nested.is_single() {
        configured(prior)
    } else {
        prior.children().any(|(_, object)| configured(object))
    }
}

/// Whether applying `config` could have given `prior`: they differ only where the provider may have filled in.
///
/// Like core, this looks only at what `prior` has, so config may have gained nested objects.
fn could_come_from(block: &Block, prior: &Value, config: &Value) -> bool {
    if prior.is_null() || config.is_null() {
        return prior.is_null();
    }
    block.members.iter().all(|(name, member)| {
        let (prior, config) = (prior.get(name), config.get(name));
        match &member.kind {
            _ if prior == config => true,
            Kind::Plain(Type::Set(_))
            | Kind::Nested(Nested {
                nesting: Nesting::Set, ..
            }) => false,
            Kind::Plain(_) => member.usage.computed && config.is_null(),
            Kind::Nested(nested) if nested.is_single() => could_come_from(&nested.body, prior, config),
            Kind::Nested(nested) => prior.children().all(|(key, prior)| {
                config
                    .child(key)
                    .is_some_and(|config| could_come_from(&nested.body, prior, config))
            }),
        }
    })
}

/// A config object, unknown wherever the provider may have filled in.
fn pattern(block: &Block, config: &Value) -> Value {
    let Value::Object(members) = config else {
        return config.clone();
    };
    let part = |member: &Member, value: &Value| match member.nested() {
        _ if member.usage.computed && value.is_null() => Value::Unknown,
        Some(nested) if nested.nesting != Nesting::Set => {
            let mut value = value.clone();
            nested.edit_objects(&mut value, |object| *object = pattern(&nested.body, object));
            value
        }
        _ => value.clone(),
    };
    members
        .iter()
        .filter_map(|(name, value)| Some((name, part(block.members.get(name)?, value))))
        .collect()
}

#[cfg(test)]
mod tests;
