//! Coins whose bias is an exact fraction.
//!
//! A toss compares a uniform number with the bias, binary digit by digit, and stops at the first difference. It is
//! heads if the uniform number is the smaller. Nothing is rounded, since later digits are worked out when needed.
//!
//! A single toss compares 64 digits at once. A vector holds one toss in each bit, and compares one digit for all of
//! them at a time. Each digit decides half of the tosses that are still undecided.

use fearless_simd::{prelude::*, u64x8};
use rand::Rng;

use super::Stream;
use super::lane_stream::LaneStream;
use super::lanes::Lanes;

/// A vector of tosses compares this many digits before it first tests whether all are decided.
/// Testing costs more than the few digits that it could save at the start.
const UNTESTED_DIGITS: u32 = 8;

/// A coin that shows heads with probability `numerator / denominator`.
#[derive(Clone, Copy, Debug)]
pub struct Coin {
    /// The first 64 binary digits of the bias.
    digits: u64,
    /// The digits after those are the digits of `remainder / denominator`.
    remainder: u64,
    denominator: u64,
}

impl Coin {
    /// The coin with this bias.
    ///
    /// # Panics
    /// Unless `numerator < denominator`.
    pub fn new(numerator: u64, denominator: u64) -> Self {
        assert!(numerator < denominator, "a coin must be able to show tails");
        let dividend = u128::from(numerator) << 64;
        let divisor = u128::from(denominator);
        Self { digits: (dividend / divisor) as u64, remainder: (dividend % divisor) as u64, denominator }
    }

    /// Tosses the coin once, and returns true for heads.
    #[inline]
    pub fn toss(&self, rng: &mut Stream) -> bool {
        let draw = rng.next_u64();
        if draw == self.digits { self.later_digits().toss(rng) } else { draw < self.digits }
    }

    /// The coin whose bias has the digits that follow the first 64 of this one's.
    #[cold]
    fn later_digits(self) -> Self {
        Self::new(self.remainder, self.denominator)
    }

    /// How many binary digits the bias has, or `None` if they never end.
    pub(crate) fn digit_count(&self) -> Option<u32> {
        (self.remainder == 0).then_some(64 - self.digits.trailing_zeros())
    }

    /// Tosses the coin once for each set bit of `wanted`, and returns the bits that came up heads.
    ///
    /// `low_halves_only` promises that only the low 16 of every 32 bits are wanted. One random vector then serves for
    /// two digits.
    #[inline(always)]
    pub(crate) fn toss_lanes<S: Simd, V: Lanes<S>>(
        &self,
        rng: &mut LaneStream<S>,
        wanted: V,
        low_halves_only: bool,
    ) -> V {
        let mut tosses = Tosses { undecided: wanted.bitcast(), heads: u64x8::splat(rng.simd, 0), digits: self.digits };

        if let Some(digit_count) = self.digit_count() {
            for index in 0..digit_count {
                tosses.compare_digit(rng.bits());
                if index >= UNTESTED_DIGITS && tosses.are_all_decided() {
                    break;
                }
            }
            // A toss that has matched every digit is not below the bias, so it is tails.
            return tosses.heads.bitcast();
        }

        for _ in 0..UNTESTED_DIGITS / 2 {
            tosses.compare_two_digits(rng, low_halves_only);
        }
        let mut coin = *self;
        let mut digits_left = 64 - UNTESTED_DIGITS;
        while !tosses.are_all_decided() {
            if digits_left == 0 {
                coin = coin.later_digits();
                tosses.digits = coin.digits;
                digits_left = 64;
            }
            tosses.compare_two_digits(rng, low_halves_only);
            digits_left -= 2;
        }
        tosses.heads.bitcast()
    }
}

/// A vector of tosses in progress, one in each bit.
struct Tosses<S: Simd> {
    /// The tosses that have matched every digit so far.
    undecided: u64x8<S>,
    heads: u64x8<S>,
    /// The digits of the bias that are still to be compared, the next one in the highest bit.
    digits: u64,
}

impl<S: Simd> Tosses<S> {
    /// Compares the next digit. `differs` has a fair bit for each toss, set if its own digit differs from the bias's.
    /// An undecided toss that differs is heads if the bias's digit is 1, and tails if it is 0.
    #[inline(always)]
    fn compare_digit(&mut self, differs: u64x8<S>) {
        // The arithmetic shift copies the digit into every bit.
        let digit_everywhere = (self.digits as i64 >> 63) as u64;
        self.heads |= self.undecided & differs & digit_everywhere;
        self.undecided &= !differs;
        self.digits <<= 1;
    }

    #[inline(always)]
    fn compare_two_digits(&mut self, rng: &mut LaneStream<S>, low_halves_only: bool) {
        let first: u64x8<S> = rng.bits();
        self.compare_digit(first);
        let second = if low_halves_only { first >> 16 } else { rng.bits() };
        self.compare_digit(second);
    }

    #[inline(always)]
    fn are_all_decided(&self) -> bool {
        self.undecided.simd_eq(0).all_true()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::lanes::with_instructions;
    use crate::random::{InstructionSet, Streams};
    use crate::testing::assert_frequencies;

    const BIASES: [(u64, u64); 6] = [(1, 2), (3, 8), (3, 10), (1, 3), (999, 1000), (1, 10_000)];

    #[track_caller]
    fn assert_bias(heads: u64, tosses: u64, bias: f64) {
        assert_frequencies(&[heads, tosses - heads], &[bias, 1.0 - bias]);
    }

    #[test]
    fn single_tosses_have_the_bias() {
        const TOSSES: u64 = 1 << 22;
        for (numerator, denominator) in BIASES {
            let coin = Coin::new(numerator, denominator);
            let mut rng = Streams::new(1, "coin").block(0);
            let heads = (0..TOSSES).filter(|_| coin.toss(&mut rng)).count() as u64;
            assert_bias(heads, TOSSES, numerator as f64 / denominator as f64);
        }
    }

    #[test]
    fn vector_tosses_have_the_bias() {
        const VECTORS: u64 = 1 << 16;
        const TOSSES_PER_VECTOR: u64 = 256;
        for (numerator, denominator) in BIASES {
            let coin = Coin::new(numerator, denominator);
            let mut heads = 0;
            with_instructions!(InstructionSet::default(), simd => {
                let mut rng = LaneStream::new(simd, Streams::new(1, "coin").lane_states(0));
                let low_halves = u64x8::splat(simd, 0xffff_0000_ffff);
                for index in 0..VECTORS {
                    heads += coin.toss_lanes(&mut rng, low_halves, index % 2 == 0).count_ones().reduce_sum();
                }
            });
            assert_bias(heads, VECTORS * TOSSES_PER_VECTOR, numerator as f64 / denominator as f64);
        }
    }
}
