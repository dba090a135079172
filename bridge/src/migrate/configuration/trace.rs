//! Where an expression's value comes from. Nothing is computed, since the state has the value itself.

use std::{collections::BTreeMap, sync::Arc};

use causeway_shim::{Type, Value};

use crate::{shape::Shape, values::scalar_text};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Trace {
    /// An argument that is not written, or a member or an instance that is not there.
    Missing,
    /// Null, a bool, a number or a string.
    Literal(Value),
    Output(Reference),
    /// A variable of the root module. A run may have given it any value, whatever its default.
    Variable(Arc<str>),
    Unknown(Origin),
    Template(Arc<[Trace]>),
    List(Arc<[Trace]>),
    Object(Arc<BTreeMap<String, Trace>>),
    /// A collection of any size, each of whose elements is this.
    Each(Arc<Trace>),
    /// One of these.
    Either(Arc<[Trace]>),
    /// What some function makes of these.
    Derived(Arc<[Trace]>),
}

/// An object, or a part of one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reference {
    pub(crate) object: Referent,
    /// Terraform names, keys and indexes.
    pub(crate) path: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Referent {
    /// A position among the state file's instances.
    Instance(usize),
    /// A position among the configuration's ephemeral resources.
    Ephemeral(usize),
}

/// What a value comes from that neither the configuration nor a managed object has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    /// Anything that the user chose.
    Given,
    /// A file, a data source or the clock, which Terraform reads again in every run.
    Read,
    /// A function or an operator that changes what other objects have given it.
    Function,
}

pub(crate) const NULL: Trace = Trace::Literal(Value::Null);
pub(crate) const GIVEN: Trace = Trace::Unknown(Origin::Given);

impl Trace {
    pub(crate) fn either(traces: impl IntoIterator<Item = Trace>) -> Trace {
        let mut all = Vec::new();
        for trace in traces {
            all.extend_from_slice(trace.alternatives());
        }
        all.dedup();
        match &all[..] {
            [] => Trace::Missing,
            [only] => only.clone(),
            _ => Trace::Either(all.into()),
        }
    }

    /// Joins the parts that are literal.
    pub(crate) fn template(parts: impl IntoIterator<Item = Trace>) -> Trace {
        let mut joined = Vec::<Trace>::new();
        let mut text = String::new();
        for part in parts {
            let within = if let Trace::Template(within) = &part {
                within
            } else {
                std::slice::from_ref(&part)
            };
            for part in within {
                match part.text() {
                    Some(more) if text.len() + more.len() <= MAX_TEXT => text += &more,
                    Some(_) => return GIVEN,
                    None => {
                        joined.extend((!text.is_empty()).then(|| Trace::Literal(text.as_str().into())));
                        joined.push(part.clone());
                        text.clear();
                    }
                }
            }
        }
        let last = Trace::Literal(text.as_str().into());
        if joined.is_empty() {
            return last;
        }
        joined.extend((!text.is_empty()).then_some(last));
        Trace::Template(joined.into())
    }

    pub(crate) fn alternatives(&self) -> &[Trace] {
        if let Trace::Either(all) = self {
            all
        } else {
            std::slice::from_ref(self)
        }
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self, Trace::Missing | Trace::Literal(Value::Null))
    }

    /// This trace, where its value is known not to be null.
    pub(crate) fn without_null(&self) -> Trace {
        Trace::either(self.alternatives().iter().filter(|trace| !trace.is_null()).cloned())
    }

    /// A literal as a template would spell it.
    pub(crate) fn text(&self) -> Option<String> {
        if let Trace::Literal(value) = self {
            spelling(value)
        } else {
            None
        }
    }

    pub(crate) fn member(&self, key: &str) -> Trace {
        match self {
            Trace::Object(members) => members.get(key).cloned().unwrap_or(Trace::Missing),
            Trace::List(items) => {
                let item = key.parse().ok().and_then(|index: usize| items.get(index));
                item.cloned().unwrap_or(Trace::Missing)
            }
            Trace::Output(reference) => {
                let mut reference = reference.clone();
                reference.path.push(key.to_owned());
                Trace::Output(reference)
            }
            Trace::Either(all) => Trace::either(all.iter().map(|each| each.member(key))),
            Trace::Missing | Trace::Literal(_) | Trace::Template(_) => Trace::Missing,
            Trace::Each(_) | Trace::Variable(_) | Trace::Unknown(_) | Trace::Derived(_) => {
                Trace::either([self.any_element(), NULL])
            }
        }
    }

    pub(crate) fn any_element(&self) -> Trace {
        match self {
            Trace::List(items) => Trace::either(items.iter().cloned()),
            Trace::Object(members) => Trace::either(members.values().cloned()),
            Trace::Each(element) => (**element).clone(),
            Trace::Either(all) => {
                let elements = all.iter().map(Trace::any_element);
                Trace::either(elements.filter(|element| *element != Trace::Missing))
            }
            Trace::Output(_) => Trace::Derived([self.clone()].into()),
            Trace::Variable(_) => GIVEN,
            Trace::Unknown(_) | Trace::Derived(_) => self.clone(),
            Trace::Missing | Trace::Literal(_) | Trace::Template(_) => Trace::Missing,
        }
    }

    /// The one object that this is, whether it is written as an object or as a block.
    pub(crate) fn as_single(&self) -> Trace {
        let single = |trace: &Trace| match trace {
            Trace::List(_) | Trace::Each(_) => trace.any_element(),
            _ => trace.clone(),
        };
        Trace::either(self.without_null().alternatives().iter().map(single))
    }

    /// The element at `index` of a list or set that has `count` elements, and this `shape`.
    pub(crate) fn element(&self, shape: &Shape, index: usize, count: usize) -> Trace {
        let is_ordered = !matches!(shape, Shape::Set(_));
        let element = |trace: &Trace| match trace {
            Trace::List(items) if is_ordered && items.len() == count => trace.member(&index.to_string()),
            Trace::Output(_) if is_ordered => trace.member(&index.to_string()),
            // JSON needs no list around one block.
            Trace::Object(_) => trace.clone(),
            _ => trace.any_element(),
        };
        let elements = self.without_null();
        Trace::either(
            elements
                .alternatives()
                .iter()
                .map(element)
                .filter(|it| *it != Trace::Missing),
        )
    }

    /// The value in this `shape`, if all of it is written out.
    pub(crate) fn constant(&self, shape: &Shape) -> Option<Value> {
        match (self, shape) {
            (Trace::Missing, _) => Some(Value::Null),
            (Trace::Literal(value), Shape::String) => value.clone().convert(&Type::String).ok(),
            (Trace::Literal(value), Shape::Number | Shape::Exact) => value.clone().convert(&Type::Number).ok(),
            (Trace::Literal(value), Shape::Bool) => value.clone().convert(&Type::Bool).ok(),
            (Trace::Literal(value), _) => Some(value.clone()),
            (Trace::List(only), Shape::Object(_)) if only.len() == 1 => only[0].constant(shape),
            (Trace::List(items), _) => {
                let items = items
                    .iter()
                    .enumerate()
                    .map(|(index, item)| item.constant(shape.element(index)));
                Some(Value::List(items.collect::<Option<_>>()?))
            }
            (Trace::Object(_), Shape::List(element) | Shape::Set(element) | Shape::One(element)) => {
                Some(Value::List(vec![self.constant(element)?]))
            }
            (Trace::Object(members), _) => {
                let shape_of = |name| shape.by_name(name).map_or(shape.element(0), |field| &field.shape);
                let present = members.iter().filter(|(_, member)| **member != Trace::Missing);
                present
                    .map(|(name, member)| Some((name, member.constant(shape_of(name))?)))
                    .collect()
            }
            _ => None,
        }
    }

    /// Whether `test` holds for this trace or any within it.
    pub(crate) fn any<'a>(&'a self, test: &mut impl FnMut(&'a Trace) -> bool) -> bool {
        test(self)
            || match self {
                Trace::Template(all) | Trace::List(all) | Trace::Either(all) | Trace::Derived(all) => {
                    all.iter().any(|each| each.any(test))
                }
                Trace::Object(members) => members.values().any(|member| member.any(test)),
                Trace::Each(element) => element.any(test),
                Trace::Missing | Trace::Literal(_) | Trace::Output(_) | Trace::Variable(_) | Trace::Unknown(_) => false,
            }
    }

    pub(crate) fn references(&self) -> Vec<&Reference> {
        let mut found = Vec::new();
        self.any(&mut |trace| {
            if let Trace::Output(reference) = trace {
                found.push(reference);
            }
            false
        });
        found
    }

    /// The references that the value is made of whichever way its conditions go.
    pub(crate) fn sure_references(&self) -> Vec<&Reference> {
        match self {
            Trace::Output(reference) => vec![reference],
            Trace::Template(all) | Trace::List(all) | Trace::Derived(all) => {
                all.iter().flat_map(Trace::sure_references).collect()
            }
            Trace::Object(members) => members.values().flat_map(Trace::sure_references).collect(),
            _ => Vec::new(),
        }
    }

    /// Parts are shared, so a few lines can make a trace that is too large to walk. The state must then tell it all.
    pub(crate) fn bounded(self) -> Trace {
        let mut parts = 0;
        let is_too_large = self.any(&mut |_| {
            parts += 1;
            parts > MAX_PARTS
        });
        if is_too_large { GIVEN } else { self }
    }
}

const MAX_PARTS: usize = 500_000;
const MAX_TEXT: usize = 16 << 20;

/// A bool, a number or a string as a template would spell it.
pub(crate) fn spelling(value: &Value) -> Option<String> {
    match value.inner() {
        Value::Bool(flag) => Some(flag.to_string()),
        Value::String(text) => Some(text.to_string()),
        other => scalar_text(other),
    }
}
