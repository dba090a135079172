//! Finding partners for the elements of a set, without comparing each with each.
//!
//! A pattern comes down to its *facts*: that a certain place holds a certain known value. An index lists the values
//! that bear out each fact, and a pattern is compared only with those that are in all its lists.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    hash::{DefaultHasher, Hash, Hasher},
};

use super::{Key, Value};

/// Up to this many values, every pair is offered to `accept`, exactly as core does it.
const FEW: usize = 64;
/// The values in a [`Group`].
const GROUP: usize = u64::BITS as usize;

/// Gives each pattern, in turn, the index of the first value that is still free and that `accept` agrees to.
///
/// `accept` gets the pattern's index and the value's. Where there are many values it is only asked about those that
/// equal the pattern wherever the pattern is known, which keeps the time near linear.
pub fn pair(patterns: &[Value], values: &[Value], accept: impl Fn(usize, usize) -> bool) -> Vec<Option<usize>> {
    let mut index = Index::new(patterns, values);
    let partner = |pattern| {
        let found = index.candidates(pattern).find(|&value| accept(pattern, value))?;
        index.take(found);
        Some(found)
    };
    (0..patterns.len()).map(partner).collect()
}

/// Whether each pattern fits some value, and each value some pattern.
pub(crate) fn cover(patterns: &[Value], values: &[Value], fits: impl Fn(usize, usize) -> bool) -> bool {
    let mut index = Index::new(patterns, values);
    // The index may be stricter than `fits`, so its no is confirmed by trying all. One no ends the search.
    let is_indexed = values.len() > FEW;
    let mut first_fits = Vec::new();
    for pattern in 0..patterns.len() {
        let all = (0..values.len()).take_while(|_| is_indexed);
        let Some(value) = index.candidates(pattern).chain(all).find(|&value| fits(pattern, value)) else {
            return false;
        };
        first_fits.push(value);
    }
    first_fits.into_iter().for_each(|value| index.take(value));
    for pattern in 0..patterns.len() {
        let others: Vec<_> = index
            .candidates(pattern)
            .filter(|&value| fits(pattern, value))
            .collect();
        others.into_iter().for_each(|value| index.take(value));
    }
    let has_pattern = |value| is_indexed && (0..patterns.len()).any(|pattern| fits(pattern, value));
    (0..values.len()).all(|value| index.is_taken(value) || has_pattern(value))
}

struct Index {
    /// For each pattern, the lists of its facts. The shortest comes first.
    lists_of: Vec<Vec<usize>>,
    /// For each fact, the values that bear it out, in order. The first list has every value.
    lists: Vec<VecDeque<Group>>,
    /// For each group, a bit for each value that has been taken.
    taken: Vec<u64>,
}

/// Some of 64 neighbouring values. Where no fact is rare, as among flags, one step rules out that many.
struct Group {
    number: usize,
    members: u64,
}

impl Index {
    fn new(patterns: &[Value], values: &[Value]) -> Index {
        let mut facts = Facts::default();
        let mut lists_of = vec![vec![0]; patterns.len()];
        if values.len() > FEW {
            for (pattern, lists) in patterns.iter().zip(&mut lists_of) {
                facts.add_pattern(pattern, Place::default(), lists);
            }
        }
        let mut lists: Vec<VecDeque<Group>> = (0..=facts.lists.len()).map(|_| VecDeque::new()).collect();
        for (position, value) in values.iter().enumerate() {
            let (number, member) = (position / GROUP, 1 << (position % GROUP));
            let mut add_to = |list: usize| match lists[list].back_mut() {
                Some(last) if last.number == number => last.members |= member,
                _ => lists[list].push_back(Group {
                    number,
                    members: member,
                }),
            };
            add_to(0);
            facts.find(value, Place::default(), &mut add_to);
        }
        lists_of
            .iter_mut()
            .for_each(|own| own.sort_by_key(|&list| lists[list].len()));
        Index {
            lists_of,
            lists,
            taken: vec![0; values.len().div_ceil(GROUP)],
        }
    }

    /// The free values that bear out all of a pattern's facts, in order.
    fn candidates(&mut self, pattern: usize) -> impl Iterator<Item = usize> {
        let Index { lists_of, lists, taken } = self;
        let (shortest, others) = (lists_of[pattern][0], &lists_of[pattern][1..]);
        while lists[shortest]
            .pop_front_if(|group| group.members & !taken[group.number] == 0)
            .is_some()
        {}
        let lists = &*lists;
        lists[shortest].iter().flat_map(move |&Group { number, members }| {
            let mut left = members & !taken[number];
            for other in others.iter().map(|&list| &lists[list]) {
                if left == 0 {
                    break;
                }
                left &= other
                    .binary_search_by_key(&number, |group| group.number)
                    .map_or(0, |at| other[at].members);
            }
            std::iter::from_fn(move || {
                let lowest = (left != 0).then(|| left.trailing_zeros() as usize)?;
                left &= left - 1;
                Some(number * GROUP + lowest)
            })
        })
    }

    fn take(&mut self, value: usize) {
        self.taken[value / GROUP] |= 1 << (value % GROUP);
    }

    fn is_taken(&self, value: usize) -> bool {
        self.taken[value / GROUP] & (1 << (value % GROUP)) != 0
    }
}

/// What the patterns know.
#[derive(Default)]
struct Facts {
    /// The number of each fact's list, from 1, by a hash of its place and value.
    lists: HashMap<u64, usize>,
    /// The places that some pattern knows wholly.
    known: HashSet<Place>,
    /// Those that some pattern knows in part.
    partly_known: HashSet<Place>,
}

impl Facts {
    /// Adds the facts of a pattern, and gives their lists to `lists`.
    fn add_pattern(&mut self, pattern: &Value, place: Place, lists: &mut Vec<usize>) {
        if pattern.is_wholly_known() {
            let next = self.lists.len() + 1;
            lists.push(*self.lists.entry(hash((place, pattern))).or_insert(next));
            self.known.insert(place);
            return;
        }
        for (key, child) in pattern.children() {
            self.add_pattern(child, place.below(pattern, key), lists);
        }
        self.partly_known.insert(place);
    }

    /// Calls `found` with the list of each fact that `value` bears out.
    fn find(&self, value: &Value, place: Place, found: &mut impl FnMut(usize)) {
        if self.known.contains(&place)
            && let Some(&list) = self.lists.get(&hash((place, value)))
        {
            found(list);
        }
        if self.partly_known.contains(&place) {
            value
                .children()
                .for_each(|(key, child)| self.find(child, place.below(value, key), found));
        }
    }
}

/// A hash of a path within an element.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Place(u64);

impl Place {
    fn below(self, parent: &Value, key: Key) -> Place {
        Place(match (parent.inner(), key) {
            // An unknown leaves the order of a set's elements open, so they all have one place.
            (Value::Set(_), _) => hash(self),
            (_, Key::Index(index)) => hash((self, index)),
            (_, Key::Name(name)) => hash((self, name)),
        })
    }
}

/// A collision only costs a comparison.
fn hash(what: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    what.hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn a_large_set_takes_one_comparison_per_element() {
        let element = |n: i64, id| {
            [("port", Value::Number(n.into())), ("id", id)]
                .into_iter()
                .collect::<Value>()
        };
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
            let flag = |bit: u32| {
                (
                    format!("flag{bit}"),
                    if n >> bit & 1 == 1 {
                        Value::Bool(true)
                    } else {
                        blank.clone()
                    },
                )
            };
            (0..12)
                .map(flag)
                .chain([("port".into(), Value::Number(n.into()))])
                .collect::<Value>()
        };
        let [patterns, values] =
            [Value::Unknown, Value::Null].map(|v| (0..4000).map(|n| element(n, v.clone())).collect::<Vec<_>>());
        let partners = pair(&patterns, &values, |pattern, value| {
            assert_eq!(pattern, value);
            true
        });
        assert!(partners.iter().all(Option::is_some));
    }

    /// Pairs each of `patterns` with the value at its own index, from the far end. Returns the comparisons that
    /// `pair` and `cover` made between them.
    fn comparisons(mut patterns: Vec<Value>, values: &[Value]) -> usize {
        patterns.reverse();
        let asked = Cell::new(0);
        let accept = |pattern: usize, value: usize| {
            asked.set(asked.get() + 1);
            pattern + value + 1 == values.len()
        };
        assert!(pair(&patterns, values, accept).iter().all(Option::is_some));
        assert!(cover(&patterns, values, accept));
        asked.get()
    }

    #[test]
    fn elements_that_share_no_known_member_take_one_comparison_each() {
        // Each knows one member of forty.
        let element = |n: i64, blank: &Value| {
            let member = |m| {
                (
                    format!("member{m}"),
                    if n % 40 == m {
                        Value::Number(n.into())
                    } else {
                        blank.clone()
                    },
                )
            };
            (0..40).map(member).collect::<Value>()
        };
        let [patterns, values] =
            [Value::Unknown, "made".into()].map(|v| Vec::from_iter((0..3000).map(|n| element(n, &v))));
        assert_eq!(comparisons(patterns, &values), 2 * 3000);
    }

    #[test]
    fn elements_that_differ_only_within_a_set_take_one_comparison_each() {
        let element = |n: i64, id: &Value| {
            let rule = Value::from_iter([("port", Value::Number(n.into())), ("id", id.clone())]);
            Value::from_iter([("rules", Value::set(vec![rule]))])
        };
        let [patterns, values] =
            [Value::Unknown, "made".into()].map(|v| Vec::from_iter((0..3000).map(|n| element(n, &v))));
        assert_eq!(comparisons(patterns, &values), 2 * 3000);
    }

    proptest::proptest! {
        /// A digit of 3 or more is unknown in a pattern.
        #[test]
        fn the_index_changes_no_result(
            patterns in proptest::collection::vec([0..6i64, 0..6i64, 0..6i64], 0..200),
            values in proptest::collection::vec([0..3i64, 0..3i64, 0..3i64], 0..200),
        ) {
            let fits = |p: usize, v: usize| patterns[p].iter().zip(values[v]).all(|(&p, v)| p >= 3 || p == v);
            let digit = |n: i64| if n < 3 { Value::Number(n.into()) } else { Value::Unknown };
            let lists = |all: &[[i64; 3]]| Vec::from_iter(all.iter().map(|each| Value::List(each.map(digit).into())));
            let mut free = Vec::from_iter(0..values.len());
            let first_free = |p| free.iter().position(|&v| fits(p, v)).map(|at| free.remove(at));
            let expected: Vec<_> = (0..patterns.len()).map(first_free).collect();
            assert_eq!(pair(&lists(&patterns), &lists(&values), fits), expected);

            let is_covered = (0..patterns.len()).all(|p| (0..values.len()).any(|v| fits(p, v)))
                && (0..values.len()).all(|v| (0..patterns.len()).any(|p| fits(p, v)));
            assert_eq!(cover(&lists(&patterns), &lists(&values), fits), is_covered);
        }
    }
}
