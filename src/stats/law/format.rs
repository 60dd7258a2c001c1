//! Writing a law, either as it is typed (`n^2 log n`) or as it is printed (`N² log N`).

use std::fmt::{self, Display};

use num_rational::Rational64;

use super::Law;

/// An exponent whose decimal form has more characters than this is written as a fraction, if it is one.
const MAX_DECIMAL_LENGTH: usize = 8;

/// The greatest denominator of such a fraction.
const MAX_DENOMINATOR: i64 = 12;

/// An exponent is taken for a fraction that is nearer than this.
const FRACTION_TOLERANCE: f64 = 1e-12;

impl Law {
    /// The law as study files and the table of fits write it: `n^2 log n`.
    pub fn name(self) -> String {
        let mut factors = Vec::new();
        if self.power != 0.0 {
            factors.push(format!("n{}", typed_exponent(self.power)));
        }
        if self.log_power != 0.0 {
            factors.push(format!("log{} n", typed_exponent(self.log_power)));
        }
        product(&factors)
    }
}

/// The law as in print: `N² log N`, `√N`, `1/N`.
impl Display for Law {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut numerator = Vec::new();
        if self.power > 0.0 {
            numerator.push(printed_power(self.power));
        }
        if self.log_power != 0.0 {
            numerator.push(format!("log{} N", printed_exponent(self.log_power)));
        }
        f.write_str(&product(&numerator))?;
        if self.power < 0.0 {
            write!(f, "/{}", printed_power(-self.power))?;
        }
        Ok(())
    }
}

/// The `factors` side by side. The empty product is 1.
fn product(factors: &[String]) -> String {
    if factors.is_empty() { "1".to_owned() } else { factors.join(" ") }
}

/// A positive power of N as it is printed.
fn printed_power(power: f64) -> String {
    if power == 0.5 { "√N".to_owned() } else { format!("N{}", printed_exponent(power)) }
}

/// An exponent as it is printed, which is as it is typed except for squares and cubes.
fn printed_exponent(exponent: f64) -> String {
    match exponent {
        2.0 => "²".to_owned(),
        3.0 => "³".to_owned(),
        _ => typed_exponent(exponent),
    }
}

/// An exponent as it is typed: `^1.5`, `^(1/3)`, or nothing for 1.
fn typed_exponent(exponent: f64) -> String {
    if exponent == 1.0 {
        return String::new();
    }
    let decimal = exponent.to_string();
    if decimal.len() > MAX_DECIMAL_LENGTH
        && let Some(fraction) = as_simple_fraction(exponent)
    {
        return format!("^({fraction})");
    }
    format!("^{decimal}")
}

/// The fraction with a small denominator that `number` stands for, if there is one.
fn as_simple_fraction(number: f64) -> Option<Rational64> {
    for denominator in 2..=MAX_DENOMINATOR {
        let numerator = (number * denominator as f64).round();
        if (numerator / denominator as f64 - number).abs() < FRACTION_TOLERANCE {
            return Some(Rational64::new(numerator as i64, denominator));
        }
    }
    None
}
