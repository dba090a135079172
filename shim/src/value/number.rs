//! Exact decimal numbers.

use std::{cmp::Ordering, fmt, str::FromStr};

use bigdecimal::{BigDecimal, ToPrimitive};

use super::ValueError;

/// The most digits that a number may have when written out. cty itself keeps about 150 significant ones.
const MAX_DIGITS: usize = 4096;

/// A decimal number with all its digits, or an infinity. There is no NaN.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Number(Repr);

/// Each number has one form only, so that the derived equality and hash are right.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Repr {
    Integer(i64),
    Decimal(Box<BigDecimal>),
    Infinity { negative: bool },
}

impl Number {
    /// Reads a double as the shortest decimal that gives it, so `0.1` is one tenth. NaN is no number.
    pub fn from_f64(double: f64) -> Option<Number> {
        if double.is_infinite() {
            Some(Number(Repr::Infinity { negative: double < 0.0 }))
        } else if double.fract() == 0.0 && double.abs() < 1e15 {
            Some(Number::from(double as i64))
        } else {
            format!("{double:e}").parse().ok()
        }
    }

    /// The very value of a double's bits, which for most fractions has some fifty digits.
    pub(crate) fn from_f64_bits(double: f64) -> Option<Number> {
        BigDecimal::try_from(double).ok().map(Number::decimal)
    }

    fn decimal(decimal: BigDecimal) -> Number {
        match decimal.to_i64() {
            Some(integer) if decimal.is_integer() => Number(Repr::Integer(integer)),
            _ => Number(Repr::Decimal(Box::new(decimal.normalized()))),
        }
    }

    /// The nearest double. Past the largest one, that is an infinity.
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Repr::Integer(integer) => *integer as f64,
            // Only the standard library's parser promises to round correctly.
            Repr::Decimal(decimal) => decimal.to_scientific_notation().parse().unwrap_or(f64::INFINITY),
            Repr::Infinity { negative: true } => f64::NEG_INFINITY,
            Repr::Infinity { negative: false } => f64::INFINITY,
        }
    }

    /// The number, if it is an integer that fits.
    pub fn to_i64(&self) -> Option<i64> {
        if let Repr::Integer(integer) = self.0 {
            Some(integer)
        } else {
            None
        }
    }

    /// Whether [`Number::to_f64`] and then [`Number::from_f64`] give this number back.
    pub fn fits_f64(&self) -> bool {
        Number::from_f64(self.to_f64()).as_ref() == Some(self)
    }

    /// Whether this is not an infinity.
    pub fn is_finite(&self) -> bool {
        !matches!(self.0, Repr::Infinity { .. })
    }
}

impl From<i64> for Number {
    fn from(integer: i64) -> Self {
        Number(Repr::Integer(integer))
    }
}

impl From<u64> for Number {
    fn from(integer: u64) -> Self {
        i64::try_from(integer).map_or_else(|_| Number::decimal(integer.into()), Number::from)
    }
}

/// Reads a finite decimal, with or without an exponent.
impl FromStr for Number {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        if let Ok(integer) = text.parse::<i64>() {
            return Ok(integer.into());
        }
        // The standard library knows the grammar; BigDecimal alone would let underscores and stray signs pass.
        let is_decimal = text.bytes().any(|byte| byte.is_ascii_digit()) && text.parse::<f64>().is_ok();
        if !is_decimal {
            return Err(ValueError::new("expected a number, found a string that is not one"));
        }
        let written_out = |decimal: &BigDecimal| decimal.digits().max(decimal.fractional_digit_count().unsigned_abs());
        (text.len() <= 3 * MAX_DIGITS)
            .then(|| BigDecimal::from_str(text).ok())
            .flatten()
            .filter(|decimal| decimal.fractional_digit_count().unsigned_abs() <= 3 * MAX_DIGITS as u64)
            .map(|decimal| decimal.normalized())
            .filter(|decimal| written_out(decimal) <= MAX_DIGITS as u64)
            .map(Number::decimal)
            .ok_or_else(|| ValueError::new(format!("a number may have at most {MAX_DIGITS} digits")))
    }
}

/// Writes every digit, with no exponent.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Repr::Integer(integer) => write!(f, "{integer}"),
            Repr::Decimal(decimal) => decimal.write_plain_string(f),
            Repr::Infinity { negative } => f.write_str(if *negative { "-Inf" } else { "+Inf" }),
        }
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Repr::Integer(a), Repr::Integer(b)) => a.cmp(b),
            (Repr::Decimal(a), Repr::Decimal(b)) => a.cmp(b),
            (Repr::Integer(a), Repr::Decimal(b)) => BigDecimal::from(*a).cmp(b),
            (Repr::Infinity { negative: a }, Repr::Infinity { negative: b }) => b.cmp(a),
            (Repr::Infinity { negative: true }, _) => Ordering::Less,
            (Repr::Infinity { negative: false }, _) => Ordering::Greater,
            _ => other.cmp(self).reverse(),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Number {
        text.parse().unwrap()
    }

    #[test]
    fn each_number_has_one_spelling() {
        for (text, plain) in [
            ("1.50", "1.5"),
            ("-0.0", "0"),
            ("+7", "7"),
            (".5", "0.5"),
            ("1e3", "1000"),
            ("1E-3", "0.001"),
            ("1e30", "1000000000000000000000000000000"),
            ("18446744073709551615", "18446744073709551615"),
        ] {
            assert_eq!(number(text).to_string(), plain);
            assert_eq!(number(text), number(plain));
        }
    }

    #[test]
    fn what_is_no_finite_decimal_is_refused() {
        let long = "9".repeat(5000);
        for text in [
            "",
            " 1",
            "1_000",
            "0x10",
            "NaN",
            "inf",
            "+Inf",
            "1e",
            "1.-5",
            "1e999999999",
            "0e99999999999",
            &long,
        ] {
            assert!(text.parse::<Number>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_double_is_its_shortest_decimal() {
        assert_eq!(Number::from_f64(0.1), Some(number("0.1")));
        assert_eq!(Number::from_f64(f64::NAN), None);
        assert!(number("0.1").fits_f64() && number("9007199254740992").fits_f64() && number("1e300").fits_f64());
        assert!(!number("9007199254740993").fits_f64() && !number("1e400").fits_f64());
    }

    #[test]
    fn numbers_sort_by_size() {
        let infinity = |double| Number::from_f64(double).unwrap();
        let finite = [
            "-1e400",
            "-2",
            "-0.5",
            "0",
            "9007199254740992.5",
            "9007199254740993",
            "1e400",
        ]
        .map(number);
        let sorted = [&[infinity(f64::NEG_INFINITY)], &finite[..], &[infinity(f64::INFINITY)]].concat();
        for (i, a) in sorted.iter().enumerate() {
            assert!(sorted.iter().enumerate().all(|(j, b)| a.cmp(b) == i.cmp(&j)), "{a}");
        }
    }
}
