//! Finding partners for the elements of a set, without comparing each with each.

use std::{
    collections::{BTreeMap, HashMap, HashSet, VecDeque},
    hash::{DefaultHasher, Hash, Hasher},
};

use super::{Step, Value};

/// Up to this many values, every pair is offered to `accept`, exactly as core does it.
const FEW: usize = 64;
/// Each mask costs an index of all the values.
const MAX_MASKS: usize = 16;

/// Gives each pattern, in turn, the index of the first value that is still free and that `accept` agrees to.
///
/// `accept` gets the pattern's index and the value's. Where there are many values it is only asked about those that
/// equal the pattern wherever the pattern is known, which keeps the time linear.
pub fn pair(patterns: &[Value], values: &[Value], accept: impl Fn(usize, usize) -> bool) -> Vec<Option<usize>> {
    let mut taken = vec![false; values.len()];
    let mut indexes: HashMap<Mask, HashMap<u64, VecDeque<usize>>> = HashMap::new();
    let shared = if values.len() <= FEW { Some(Mask::Nothing) } else { Mask::shared(patterns) };
    let partner = |(position, pattern): (usize, &Value)| {
        let mask = shared.clone().unwrap_or_else(|| Mask::of(pattern));
        let digest = mask.digest(pattern);
        let index = indexes.entry(mask).or_insert_with_key(|mask| {
            let mut index: HashMap<_, VecDeque<_>> = HashMap::new();
            for (candidate, value) in values.iter().enumerate().filter(|(candidate, _)| !taken[*candidate]) {
                index.entry(mask.digest(value)).or_default().push_back(candidate);
            }
            index
        });
        let candidates = index.get_mut(&digest)?;
        while candidates.pop_front_if(|candidate| taken[*candidate]).is_some() {}
        let found = *candidates.iter().find(|&&candidate| !taken[candidate] && accept(position, candidate))?;
        taken[found] = true;
        Some(found)
    };
    patterns.iter().enumerate().map(partner).collect()
}

/// The parts of a pattern that are known. The patterns of one set share a few masks.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Mask {
    All,
    Nothing,
    Parts(BTreeMap<Step, Mask>),
}

impl Mask {
    fn of(pattern: &Value) -> Mask {
        let parts: Vec<_> = pattern.children().map(|(key, child)| (key, Mask::of(child))).collect();
        match pattern.inner() {
            Value::Unknown => Mask::Nothing,
            _ if parts.iter().all(|(_, mask)| *mask == Mask::All) => Mask::All,
            // An unknown leaves the order of a set's elements open.
            Value::Set(_) => Mask::Nothing,
            _ => Mask::Parts(parts.into_iter().map(|(key, mask)| (key.into(), mask)).collect()),
        }
    }

    /// Where the patterns have too many masks, the parts that all of them know.
    fn shared(patterns: &[Value]) -> Option<Mask> {
        let masks: HashSet<_> = patterns.iter().map(Mask::of).collect();
        (masks.len() > MAX_MASKS).then(|| masks.into_iter().fold(Mask::All, Mask::meet))
    }

    fn meet(self, other: Mask) -> Mask {
        match (self, other) {
            (Mask::All, mask) | (mask, Mask::All) => mask,
            (Mask::Parts(own), Mask::Parts(mut other)) => Mask::Parts(
                own.into_iter().filter_map(|(step, mask)| other.remove(&step).map(|o| (step, mask.meet(o)))).collect(),
            ),
            _ => Mask::Nothing,
        }
    }

    fn digest(&self, value: &Value) -> u64 {
        let mut hasher = DefaultHasher::new();
        match self {
            Mask::All => value.hash(&mut hasher),
            Mask::Nothing => {}
            Mask::Parts(parts) => {
                for (step, mask) in parts {
                    mask.digest(value.child(step.key()).unwrap_or(&Value::Null)).hash(&mut hasher);
                }
            }
        }
        hasher.finish()
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn a_large_set_takes_one_comparison_per_element() {
        let element = |n: i64, id| [("port", Value::Number(n.into())), ("id", id)].into_iter().collect::<Value>();
        let values: Vec<_> = (0..10_000).map(|n| element(n, "made".into())).collect();
        let patterns: Vec<_> = (1..=10_000).rev().map(|n| element(n, Value::Unknown)).collect();
        let asked = Cell::new(0);
        let partners = pair(&patterns, &values, |_, _| {
            asked.set(asked.get() + 1);
            true
        });
        assert_eq!(partners[..3], [None, Some(9999), Some(9998)]);
        assert_eq!(asked.get(), 9999);
    }

    #[test]
    fn patterns_that_know_different_parts_share_one_index() {
        let element = |n: i64, blank: Value| {
            let flag =
                |bit: u32| (format!("flag{bit}"), if n >> bit & 1 == 1 { Value::Bool(true) } else { blank.clone() });
            (0..12).map(flag).chain([("port".into(), Value::Number(n.into()))]).collect::<Value>()
        };
        let [patterns, values] =
            [Value::Unknown, Value::Null].map(|v| (0..4000).map(|n| element(n, v.clone())).collect::<Vec<_>>());
        assert!(Mask::shared(&patterns).is_some());
        let partners = pair(&patterns, &values, |pattern, value| {
            assert_eq!(pattern, value);
            true
        });
        assert!(partners.iter().all(Option::is_some));
    }
}
