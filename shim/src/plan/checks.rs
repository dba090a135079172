//! Core's checks on what a provider plans, and on what it returns from an apply.

use crate::{
    schema::{Block, Member, Nested, Nesting},
    value::{Key, Path, Step, Value, ValueError, cover},
};

/// The places where a plan differs from config, although the provider may not change them.
pub(crate) fn plan_errors(block: &Block, prior: &Value, config: &Value, planned: &Value) -> Vec<ValueError> {
    if planned.is_null() != config.is_null() {
        return vec![null_mismatch(config, "config")];
    }
    if planned == config {
        return Vec::new();
    }
    let each = block.members.iter().flat_map(|(name, member)| {
        let faults = member_errors(member, prior.get(name), config.get(name), planned.get(name));
        faults
            .into_iter()
            .map(|fault| fault.under(Step::Attribute(name.clone())))
    });
    each.collect()
}

fn member_errors(member: &Member, prior: &Value, config: &Value, planned: &Value) -> Vec<ValueError> {
    let usage = member.usage;
    // An attribute may keep its prior value, which is how a provider says that two spellings mean the same.
    let kept = planned == prior && !prior.is_null() && !config.is_null();
    let computed = usage.computed && (config.is_null() || !usage.optional);
    let withheld = usage.write_only && planned.is_null();
    match member.nested() {
        _ if planned == config || (planned.is_null() && config.is_null()) => Vec::new(),
        _ if member.block().is_none() && (kept || computed || withheld) => Vec::new(),
        _ if planned.is_null() != config.is_null() => vec![null_mismatch(config, "config")],
        Some(nested) if *config != Value::Unknown && *planned != Value::Unknown => {
            nested_errors(nested, prior, config, planned)
        }
        _ => vec![ValueError::new(
            "the planned value is neither the configured nor the prior one",
        )],
    }
}

fn nested_errors(nested: &Nested, prior: &Value, config: &Value, planned: &Value) -> Vec<ValueError> {
    let (wanted, got) = (config.children().count(), planned.children().count());
    let miscount = || {
        vec![ValueError::new(format!(
            "the plan has {got} element(s) where config has {wanted}"
        ))]
    };
    match nested.nesting {
        Nesting::Single | Nesting::Group => plan_errors(&nested.body, prior, config, planned),
        // A set's elements cannot be told apart, and unknowns may yet make two of them one.
        Nesting::Set if nested.is_block || !config.is_wholly_known() => Vec::new(),
        Nesting::Set if got == wanted || (!planned.is_wholly_known() && (1..=got).contains(&wanted)) => Vec::new(),
        _ if got != wanted => miscount(),
        _ => {
            let each = planned.children().flat_map(|(key, planned)| {
                let [prior, config] = [prior, config].map(|value| value.child(key).unwrap_or(&Value::Null));
                plan_errors(&nested.body, prior, config, planned)
                    .into_iter()
                    .map(move |fault| fault.under(key))
            });
            each.collect()
        }
    }
}

fn null_mismatch(expected: &Value, source: &str) -> ValueError {
    let (is, was) = if expected.is_null() {
        ("set", "null")
    } else {
        ("null", "set")
    };
    ValueError::new(format!("it is {is}, but was {was} in {source}"))
}

/// The places where the result of an apply differs from what was known in its plan.
pub(crate) fn apply_errors(planned: &Value, actual: &Value) -> Vec<ValueError> {
    let differs = || vec![ValueError::new("the value is not the planned one")];
    match (planned.inner(), actual.inner()) {
        (Value::Unknown, _) => Vec::new(),
        _ if planned.is_null() != actual.is_null() => vec![null_mismatch(planned, "the plan")],
        (Value::Set(planned), Value::Set(actual)) if could_become(planned, actual) => Vec::new(),
        (Value::List(_), Value::List(_)) | (Value::Object(_), Value::Object(_))
            if planned.children().count() == actual.children().count() =>
        {
            let each = planned.children().flat_map(|(key, planned)| {
                let faults = actual
                    .child(key)
                    .map_or_else(differs, |actual| apply_errors(planned, actual));
                faults.into_iter().map(move |fault| fault.under(key))
            });
            each.collect()
        }
        (planned, actual) if planned == actual => Vec::new(),
        _ => differs(),
    }
}

/// Whether each element on either side has a counterpart. Planned elements may merge once they are known.
fn could_become(planned: &[Value], actual: &[Value]) -> bool {
    let fits = |p: usize, a: usize| apply_errors(&planned[p], &actual[a]).is_empty();
    actual.len() <= planned.len() && cover(planned, actual, fits)
}

/// Makes null whatever state cannot hold, and says where that was.
pub(crate) fn take_unstorable(value: &mut Value) -> Vec<ValueError> {
    fn storable(value: &Value) -> bool {
        match value.inner() {
            Value::Unknown => false,
            Value::Number(number) => number.is_finite(),
            _ => value.children().all(|(_, child)| storable(child)),
        }
    }
    let mut faults = Vec::new();
    match value.inner() {
        _ if storable(value) => {}
        Value::Unknown | Value::Number(_) => {
            let what = if value.is_wholly_known() {
                "infinite"
            } else {
                "still unknown"
            };
            faults.push(ValueError::new(format!("the value is {what}, which state cannot hold")));
            *value = Value::Null;
        }
        _ => value.edit(|key, child| faults.extend(take_unstorable(child).into_iter().map(|fault| fault.under(key)))),
    }
    faults
}

/// Of the paths at which the provider says a change needs a new object, those that do change.
pub(crate) fn replace_paths(
    block: &Block,
    prior: &Value,
    planned: &Value,
    candidates: Vec<Path>,
) -> Result<Vec<Path>, ValueError> {
    let mut changed = Vec::new();
    for path in candidates {
        match [prior, planned].map(|value| value.at(&path).map(Value::inner)) {
            [None, None] => return Err(ValueError::at(&path, "it requires replacement, but does not exist")),
            [old, new] if old.unwrap_or(&Value::Null) != new.unwrap_or(&Value::Null) => changed.push(path),
            // A write-only value is null on both sides, so only the provider can know that it changed.
            _ if is_write_only(block, &path) => changed.push(path),
            _ => {}
        }
    }
    Ok(changed)
}

fn is_write_only(block: &Block, path: &[Step]) -> bool {
    let Some((Key::Name(name), rest)) = path.split_first().map(|(step, rest)| (step.key(), rest)) else {
        return false;
    };
    block.members.get(name).is_some_and(|member| {
        let within = |nested: &Nested| {
            is_write_only(
                &nested.body,
                rest.get(usize::from(!nested.is_single())..).unwrap_or(&[]),
            )
        };
        member.usage.write_only || member.nested().is_some_and(within)
    })
}

#[cfg(test)]
mod tests;
