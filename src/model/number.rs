//! Exact numbers, so that `0.3`, `.30` and `3/10` are one value.

use std::fmt::{self, Display};
use std::str::FromStr;

use ethnum::I256;
use num_rational::Ratio;
use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, CheckedSub};

use crate::random::Coin;

/// A fraction whose numerator and denominator fit in 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Number(Ratio<i128>);

pub(super) const NOT_A_NUMBER: &str = "this is not a number; write one like 9, 0.3, 3/10 or 1e6";
const TOO_LONG: &str = "a number may have at most 19 digits, counting the zeros of its exponent; write a shorter one";

const MAX_PLACES: u32 = 19;

impl Number {
    /// 0
    pub const ZERO: Self = Self::whole(0);
    /// 1
    pub const ONE: Self = Self::whole(1);

    /// A whole number.
    pub const fn whole(value: u64) -> Self {
        Self(Ratio::new_raw(value as i128, 1))
    }

    /// # Panics
    /// If the denominator is zero.
    pub fn fraction(numerator: u64, denominator: u64) -> Self {
        Self(Ratio::new(numerator.into(), denominator.into()))
    }

    fn bounded(ratio: Option<Ratio<i128>>) -> Option<Self> {
        ratio.filter(|ratio| ratio.numer().abs().max(*ratio.denom()) <= i128::from(u64::MAX)).map(Self)
    }

    /// The value, if it is whole and not negative.
    pub fn as_whole(self) -> Option<u64> {
        self.0.is_integer().then(|| u64::try_from(*self.0.numer()).ok())?
    }

    /// The value in floating point.
    pub fn to_f64(self) -> f64 {
        *self.0.numer() as f64 / *self.0.denom() as f64
    }

    /// So many `ticks` in a unit whose own are the product of two factors.
    pub(crate) fn units(ticks: u64, per_unit: [Self; 2]) -> f64 {
        ticks as f64 / per_unit[0].to_f64() / per_unit[1].to_f64()
    }

    /// The numerator's size and the denominator, in lowest terms.
    pub fn parts(self) -> (u64, u64) {
        (self.0.numer().unsigned_abs() as u64, *self.0.denom() as u64)
    }

    /// A coin that shows heads with this probability, which is below 1.
    pub fn coin(self) -> Coin {
        Coin::new(self.parts().0, self.parts().1)
    }

    /// The sum, unless it has too many digits.
    pub fn plus(self, other: Self) -> Option<Self> {
        Self::bounded(self.0.checked_add(&other.0))
    }

    /// The difference, unless it has too many digits.
    pub fn minus(self, other: Self) -> Option<Self> {
        Self::bounded(self.0.checked_sub(&other.0))
    }

    /// The product, unless it has too many digits.
    pub fn times(self, other: Self) -> Option<Self> {
        Self::bounded(self.0.checked_mul(&other.0))
    }

    /// The quotient, unless it has too many digits or the divisor is zero.
    pub fn over(self, other: Self) -> Option<Self> {
        Self::bounded(self.0.checked_div(&other.0))
    }

    /// The whole part of the product of some numbers, kept within 0 and `u64::MAX`.
    pub fn whole_part_of_product(factors: [Self; 3]) -> u64 {
        let product =
            |part: fn(&Ratio<i128>) -> &i128| factors.iter().map(|x| I256::new(*part(&x.0))).product::<I256>();
        (product(Ratio::numer) / product(Ratio::denom)).clamp(I256::ZERO, u64::MAX.into()).as_u64()
    }
}

fn parse_decimal(text: &str) -> Result<Number, &'static str> {
    let text = text.trim().replace('_', "");
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
    let exponent: i32 = exponent.parse().map_err(|_| NOT_A_NUMBER)?;
    let sign = if mantissa.starts_with('-') { -1 } else { 1 };
    let mantissa = mantissa.strip_prefix(['+', '-']).unwrap_or(mantissa);
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(NOT_A_NUMBER);
    }
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Ok(Number::ZERO);
    }
    let shift = i64::from(exponent) + (digits.len() - significant.len()) as i64 - fraction.len() as i64;
    let scaled = || {
        let value = sign * significant.parse::<i128>().ok()?;
        let power = 10i128.checked_pow(shift.unsigned_abs().try_into().ok()?)?;
        Some(if shift < 0 { Ratio::new(value, power) } else { value.checked_mul(power)?.into() })
    };
    Number::bounded(scaled()).ok_or(TOO_LONG)
}

impl FromStr for Number {
    /// The rule and the remedy.
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let Some((numerator, denominator)) = text.split_once('/') else {
            // A decimal must be written back as one, since a slash also separates arguments.
            return parse_decimal(text).and_then(|number| {
                10u64.pow(MAX_PLACES).is_multiple_of(number.parts().1).then_some(number).ok_or(TOO_LONG)
            });
        };
        match (parse_decimal(numerator)?, parse_decimal(denominator)?) {
            (_, denominator) if denominator == Self::ZERO => Err(NOT_A_NUMBER),
            (numerator, denominator) => numerator.over(denominator).ok_or(TOO_LONG),
        }
    }
}

/// A decimal where one of at most 19 places is exact, and otherwise a fraction.
impl Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (numerator, denominator) = self.parts();
        let sign = if *self < Self::ZERO { "-" } else { "" };
        match (0..=MAX_PLACES).find(|&places| 10u64.pow(places).is_multiple_of(denominator)) {
            Some(0) => write!(f, "{sign}{numerator}"),
            Some(places) => {
                let decimals = numerator % denominator * (10u64.pow(places) / denominator);
                write!(f, "{sign}{}.{decimals:0width$}", numerator / denominator, width = places as usize)
            }
            None => write!(f, "{sign}{numerator}/{denominator}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Streams, below};

    #[test]
    fn spellings_of_one_value_agree() {
        for (canonical, spellings) in [
            ("0.3", &[".30", "3/10", "3e-1", "+0.3", " 0.6/2 ", "0.300000000000000000000000000000000000000000000"][..]),
            ("1000000", &["1e6", "1_000_000", "1E+6", "1000000.0", "0.001e9"]),
            ("0", &["0", "-0", "0e99", "0/5"]),
            ("-1/3", &["-2/6", "1/-3"]),
        ] {
            spellings.iter().for_each(|text| assert_eq!(text.parse::<Number>().unwrap().to_string(), canonical));
        }
    }

    #[test]
    fn other_text_is_refused() {
        for text in ["", "NaN", "inf", ".", "1e", "e5", "1/0", "1/2/3", "--1", "1.2.3", "0x10", "１"] {
            assert_eq!(text.parse::<Number>(), Err(NOT_A_NUMBER), "{text}");
        }
        for text in ["1e20", "1e-20", "1e2000000000", "1e-2147483648", "123456789012345678901234567890123456789012"] {
            assert_eq!(text.parse::<Number>(), Err(TOO_LONG), "{text}");
        }
    }

    #[test]
    fn what_is_printed_reads_back() {
        let mut rng = Streams::new(1, "number").block(0);
        for _ in 0..5000 {
            let mut part = || 1 + (below(&mut rng, u64::MAX) >> below(&mut rng, 64));
            let number = Number::fraction(part(), part());
            assert_eq!(number.to_string().parse(), Ok(number));
        }
    }
}
