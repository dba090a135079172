//! An object's config: the values of its state, at the arguments that its configuration sets.

use std::collections::{BTreeMap, BTreeSet};

use causeway_shim::Value;

use crate::{
    migrate::configuration::{Trace, spelling},
    shape::{Field, Shape},
    steps::{Draft, input_fields, stored_input},
    values::{is_blank, members},
};

pub(crate) struct Written {
    pub(crate) draft: Draft,
    /// The attributes for which the configuration surely says something else than the state.
    pub(crate) disputed: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Set,
    Unset,
    /// It depends on what we do not work out.
    Doubtful,
}

/// Walks one attribute.
#[derive(Default)]
struct Reader {
    is_disputed: bool,
}

/// A write-only argument is unknown in the draft.
pub(crate) fn written(object: &Value, shape: &Shape, arguments: &Trace, ignore_changes: Vec<String>) -> Written {
    let (mut config, mut doubtful, mut disputed) = (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
    for field in input_fields(shape) {
        let (name, trace) = (&field.name, arguments.member(&field.name));
        let mut reader = Reader::default();
        config.insert(name.clone(), reader.member(object, field, &trace));
        if presence(&trace, object.get(name), field) == Presence::Doubtful && !field.usage.write_only {
            doubtful.insert(name.clone());
        }
        disputed.extend(reader.is_disputed.then(|| name.clone()));
    }
    Written {
        draft: Draft {
            config: Value::Object(config),
            doubtful,
            ignore_changes,
        },
        disputed,
    }
}

fn presence(trace: &Trace, stored: &Value, field: &Field) -> Presence {
    let alternatives = trace.alternatives();
    let is_stored =
        |trace: &Trace| matches!(trace, Trace::Literal(value) if is_same(value, stored) && !is_blank(stored));
    if alternatives.iter().all(Trace::is_null) {
        Presence::Unset
    } else if field.usage.required || !alternatives.iter().any(Trace::is_null) || alternatives.iter().any(is_stored) {
        Presence::Set
    } else if field.usage.computed
        && alternatives
            .iter()
            .all(|it| it.is_null() || matches!(it, Trace::Literal(_)))
    {
        Presence::Unset
    } else {
        Presence::Doubtful
    }
}

impl Reader {
    fn member(&mut self, object: &Value, field: &Field, trace: &Trace) -> Value {
        let stored = object.get(&field.name);
        match presence(trace, stored, field) {
            Presence::Unset => {
                self.is_disputed |= !field.usage.computed && !is_blank(stored);
                Value::Null
            }
            Presence::Set if field.usage.write_only => Value::Unknown,
            // By convention a version beside it is set just when it is.
            Presence::Doubtful if field.usage.write_only => {
                let has_version = !is_blank(object.get(&format!("{}_version", field.name)));
                if has_version { Value::Unknown } else { Value::Null }
            }
            Presence::Doubtful if stored_input(object, field).is_null() => Value::Null,
            Presence::Doubtful => self.value(stored, &field.shape, &trace.without_null()),
            Presence::Set => {
                let value = self.value(stored, &field.shape, trace);
                // What is worked out to nothing, such as the merge of no tags, would only clutter the program.
                let is_idle = !field.usage.required && !field.usage.computed && !matches!(trace, Trace::Literal(_));
                let is_empty = is_blank(&value) && !matches!(value, Value::Bool(_) | Value::Number(_));
                if is_idle && is_empty && !matches!(field.shape, Shape::Object(_)) {
                    Value::Null
                } else {
                    value
                }
            }
        }
    }

    fn value(&mut self, stored: &Value, shape: &Shape, trace: &Trace) -> Value {
        // A provider may store another form than it was given, such as a hash. A replacement needs the given one.
        if let Some(constant) = trace
            .constant(shape)
            .filter(|constant| differs(constant, stored, shape))
        {
            self.is_disputed = true;
            return constant;
        }
        match (stored, shape) {
            (Value::Object(_), Shape::Object(_)) => {
                let trace = trace.as_single();
                let inputs = shape.fields().iter().filter(|field| field.is_input());
                inputs
                    .map(|field| (&field.name, self.member(stored, field, &trace.member(&field.name))))
                    .collect()
            }
            (Value::Object(_), Shape::Map(element)) => self.map(stored, element, trace),
            (Value::List(all) | Value::Set(all), Shape::List(element) | Shape::Set(element) | Shape::One(element)) => {
                let item = |(index, stored)| {
                    let traces = trace.element(shape, index, all.len());
                    self.value(stored, element, &agreeing(traces, stored, element))
                };
                Value::List(all.iter().enumerate().map(item).collect())
            }
            _ => stored.clone(),
        }
    }

    fn map(&mut self, stored: &Value, element: &Shape, trace: &Trace) -> Value {
        let mut config = BTreeMap::new();
        for (key, stored) in members(stored) {
            match trace.member(key) {
                Trace::Missing if matches!(trace, Trace::Object(_)) => self.is_disputed = true,
                Trace::Missing => _ = config.insert(key.to_owned(), stored.clone()),
                member => _ = config.insert(key.to_owned(), self.value(stored, element, &member)),
            }
        }
        if let Trace::Object(written) = trace {
            for (key, member) in written.iter().filter(|(key, _)| stored.get(key).is_null()) {
                if let Some(constant) = member.constant(element).filter(|constant| !constant.is_null()) {
                    self.is_disputed = true;
                    config.insert(key.clone(), constant);
                }
            }
        }
        Value::Object(config)
    }
}

/// Of several blocks that `stored` may have come from, those whose literals it has.
fn agreeing(blocks: Trace, stored: &Value, shape: &Shape) -> Trace {
    let agrees = |block: &&Trace| {
        shape.fields().iter().all(|field| match block.member(&field.name) {
            Trace::Literal(value) => value.is_null() || is_same(&value, stored.get(&field.name)),
            _ => true,
        })
    };
    if shape.fields().is_empty() {
        return blocks;
    }
    match Trace::either(blocks.alternatives().iter().filter(agrees).cloned()) {
        Trace::Missing => blocks,
        agreeing => agreeing,
    }
}

/// Whether the two are unlike as a whole. Objects of the same number are compared member by member, later.
fn differs(constant: &Value, stored: &Value, shape: &Shape) -> bool {
    let (given, kept) = (constant.elements(), stored.elements());
    match (constant, shape) {
        (Value::Null, _) | (_, Shape::Dynamic) => false,
        (Value::List(_), Shape::Set(element)) if element.fields().is_empty() => {
            let texts = |all: &[Value]| all.iter().map(spelling).collect::<BTreeSet<_>>();
            texts(given) != texts(kept)
        }
        (Value::List(_), Shape::Set(_)) => given.iter().collect::<BTreeSet<_>>().len() != kept.len(),
        (Value::List(_), _) => given.len() != kept.len(),
        (Value::Object(_), _) => stored.is_null() && !is_blank(constant),
        _ => !is_same(constant, stored),
    }
}

fn is_same(literal: &Value, stored: &Value) -> bool {
    match (spelling(literal), spelling(stored)) {
        (Some(literal), Some(stored)) => is_same_text(&literal, &stored),
        (literal, stored) => literal == stored,
    }
}

/// Whitespace does not count, since a heredoc's depends on the line ends that its file had, and on its indentation.
pub(crate) fn is_same_text(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|text| text.chars().filter(|letter| !letter.is_whitespace()));
    a.eq(b)
}
