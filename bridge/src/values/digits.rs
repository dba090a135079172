//! The digits that a double cannot hold.

use std::collections::BTreeMap;

use causeway_shim::{Number, Value};
use serde::{Deserialize, Serialize};

use super::literal::members;
use crate::{error::Result, shape::Shape};

/// From here up, not every integer is a double.
pub(crate) const FIRST_INEXACT: f64 = 9_007_199_254_740_992.0;

/// Exact numbers, by *place* and by the double that shows them.
///
/// A place is a dotted path of Terraform names with no indexes or keys, so reordering a collection moves nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub(crate) struct Digits(BTreeMap<String, BTreeMap<u64, Vec<Number>>>);

type Written = BTreeMap<String, Vec<String>>;

impl Digits {
    /// The numbers in `value` that Pulumi would show rounded, and any others that show the same.
    pub(crate) fn of(value: &Value, shape: &Shape) -> Digits {
        let mut digits = Digits::default();
        digits.add(value, shape, |_, _, number| !number.fits_f64() && !is_spelt_out(number));
        if !digits.is_empty() {
            digits.add(value, shape, |digits, place, number| {
                !is_spelt_out(number) && !digits.find(place, nearest_double(number)).is_empty()
            });
        }
        digits
    }

    /// The numbers in `value` that outputs show as strings of digits, though their type says otherwise.
    pub(crate) fn spelt_out(value: &Value, shape: &Shape) -> Digits {
        let mut digits = Digits::default();
        digits.add(value, shape, |_, _, number| is_spelt_out(number));
        digits
    }

    /// Every number in `value` that an input could only give rounded.
    pub(crate) fn large(value: &Value, shape: &Shape) -> Digits {
        let mut digits = Digits::default();
        digits.add(value, shape, |_, _, number| is_long(nearest_double(number)));
        digits
    }

    fn add(&mut self, value: &Value, shape: &Shape, wanted: impl Fn(&Digits, &[&str], &Number) -> bool) {
        visit_leaves(value, shape, &mut Vec::new(), &mut |place, shape, leaf| {
            if matches!(shape, Shape::Number | Shape::Dynamic) {
                numbers(leaf, &mut |number| {
                    if wanted(self, place, number) {
                        self.insert(place.join("."), number.clone());
                    }
                });
            }
        });
    }

    fn insert(&mut self, place: String, number: Number) {
        let alike = self
            .0
            .entry(place)
            .or_default()
            .entry(bits(nearest_double(&number)))
            .or_default();
        if !alike.contains(&number) {
            alike.push(number);
        }
    }

    /// The numbers at `place` that show as `double`. If there are two, nothing tells which is meant.
    pub(crate) fn find(&self, place: &[&str], double: f64) -> &[Number] {
        let alike = (!self.is_empty()).then(|| self.0.get(&place.join("."))?.get(&bits(double)));
        alike.flatten().map_or(&[], Vec::as_slice)
    }

    pub(crate) fn places(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Whether a double may be all that is left of a longer number.
pub(crate) fn is_long(double: f64) -> bool {
    double.abs() >= 1e15 || (double.fract() != 0.0 && significant_digits(double) > 15)
}

/// Whether a number is whole, and too long to be told from its neighbours as a double. An input may not be such a
/// double, so outputs show its digits instead.
pub(crate) fn is_spelt_out(number: &Number) -> bool {
    let double = number.to_f64();
    let is_round = || number.fits_f64() && significant_digits(double) <= 15;
    double.abs() >= FIRST_INEXACT && number.is_finite() && !is_round() && !number.to_string().contains('.')
}

pub(crate) fn significant_digits(double: f64) -> usize {
    format!("{double:e}")
        .chars()
        .take_while(|letter| *letter != 'e')
        .filter(char::is_ascii_digit)
        .count()
}

/// The double that stands for a number. A stack's state cannot hold an infinity.
pub(crate) fn nearest_double(number: &Number) -> f64 {
    number.to_f64().clamp(f64::MIN, f64::MAX)
}

/// Adding zero makes a negative zero positive.
fn bits(double: f64) -> u64 {
    (double + 0.0).to_bits()
}

fn numbers(value: &Value, visit: &mut impl FnMut(&Number)) {
    match value.inner() {
        Value::Number(number) => visit(number),
        other => other
            .elements()
            .iter()
            .chain(members(other).map(|(_, member)| member))
            .for_each(|v| numbers(v, visit)),
    }
}

/// Visits each primitive or dynamic value, with its place and shape.
pub(crate) fn visit_leaves<'a>(
    value: &Value,
    shape: &'a Shape,
    place: &mut Vec<&'a str>,
    visit: &mut impl FnMut(&[&str], &Shape, &Value),
) {
    match (shape, value) {
        (Shape::Object(_), Value::Object(_)) => {
            for field in shape.fields() {
                place.push(&field.name);
                visit_leaves(value.get(&field.name), &field.shape, place, visit);
                place.pop();
            }
        }
        (Shape::Map(element), _) => members(value).for_each(|(_, member)| visit_leaves(member, element, place, visit)),
        (Shape::List(_) | Shape::Set(_) | Shape::One(_) | Shape::Tuple(_), _) => {
            for (index, element) in value.elements().iter().enumerate() {
                visit_leaves(element, shape.element(index), place, visit);
            }
        }
        _ => visit(place, shape, value),
    }
}

impl From<Digits> for Written {
    fn from(digits: Digits) -> Self {
        let texts = |numbers: BTreeMap<u64, Vec<Number>>| numbers.values().flatten().map(Number::to_string).collect();
        digits
            .0
            .into_iter()
            .map(|(place, numbers)| (place, texts(numbers)))
            .collect()
    }
}

impl TryFrom<Written> for Digits {
    type Error = causeway_shim::ValueError;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let mut digits = Digits::default();
        for (place, texts) in written {
            for text in texts {
                digits.insert(place.clone(), text.parse()?);
            }
        }
        Ok(digits)
    }
}
