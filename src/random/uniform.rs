//! Uniform variates: real numbers between 0 and 1, and whole numbers below a bound.

use rand::Rng;

use super::Stream;

/// A uniform variate strictly between 0 and 1.
#[inline]
pub fn uniform(rng: &mut Stream) -> f64 {
    uniform_from_bits(rng.next_u64())
}

/// The midpoint of one of 2⁵² equal parts of the unit interval, picked by the high 52 of `bits`.
#[inline(always)]
pub(super) fn uniform_from_bits(bits: u64) -> f64 {
    let part = (bits >> 12) as i64;
    (part as f64 + 0.5) * f64::EPSILON
}

/// A whole number from 0 to `bound - 1`, each equally likely (Lemire 2019). The bound should be positive.
#[inline]
pub fn below(rng: &mut Stream, bound: u64) -> u64 {
    loop {
        // The draw, read as a fraction of 2⁶⁴, is scaled by the bound. The whole part is the outcome.
        let product = u128::from(rng.next_u64()) * u128::from(bound);
        let fraction = product as u64;
        // Rejecting the fractions below 2⁶⁴ mod `bound` leaves equally many draws for each outcome.
        // The first test nearly always saves the division.
        if fraction >= bound || fraction >= bound.wrapping_neg() % bound {
            return (product >> 64) as u64;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_law;

    #[test]
    fn bounded_numbers_are_even_where_a_plain_product_is_not() {
        let residue = |rng: &mut Stream| (below(rng, 3 << 62) % 3) as f64;
        assert_law(1_000_000, 0.0..3.0, residue, |x| (x.floor() + 1.0) / 3.0);
    }
}
