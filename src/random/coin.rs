//! Coins whose bias is an exact fraction.
//!
//! A toss compares a uniform number with the bias digit by digit, and stops at the first difference.

use fearless_simd::{prelude::*, u64x8};
use rand::Rng;

use super::Stream;
use super::lanes::{LaneStream, Lanes};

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
    /// # Panics
    /// Unless `numerator < denominator`.
    pub fn new(numerator: u64, denominator: u64) -> Self {
        assert!(numerator < denominator, "a coin must be able to show tails");
        let (scaled, by) = (u128::from(numerator) << 64, u128::from(denominator));
        Self { digits: (scaled / by) as u64, remainder: (scaled % by) as u64, denominator }
    }

    /// One toss; true for heads.
    #[inline]
    pub fn toss(&self, rng: &mut Stream) -> bool {
        let draw = rng.next_u64();
        if draw == self.digits { self.later_digits().toss(rng) } else { draw < self.digits }
    }

    #[cold]
    fn later_digits(self) -> Self {
        Self::new(self.remainder, self.denominator)
    }

    /// How many binary digits the bias has, or `None` if they never end.
    pub(crate) fn length(&self) -> Option<u32> {
        (self.remainder == 0).then_some(64 - self.digits.trailing_zeros())
    }

    /// One toss for each set bit of `wanted`; heads stay set.
    ///
    /// If `narrow`, only the low 16 of every 32 bits are wanted, and one random word serves for two digits.
    #[inline(always)]
    pub(crate) fn toss_lanes<S: Simd, V: Lanes<S>>(&self, rng: &mut LaneStream<S>, wanted: V, narrow: bool) -> V {
        // Testing costs more than the few digits that it could save at the start.
        const UNTESTED: u32 = 8;
        let mut tossing = Tossing { open: wanted.bitcast(), heads: u64x8::splat(rng.simd, 0), digits: self.digits };
        if let Some(length) = self.length() {
            for place in 0..length {
                tossing.compare(rng.bits());
                if place >= UNTESTED && tossing.is_done() {
                    break;
                }
            }
            return tossing.heads.bitcast();
        }
        for _ in 0..UNTESTED / 2 {
            tossing.compare_two(rng, narrow);
        }
        let (mut coin, mut left) = (*self, 64 - UNTESTED);
        while !tossing.is_done() {
            if left == 0 {
                coin = coin.later_digits();
                (tossing.digits, left) = (coin.digits, 64);
            }
            tossing.compare_two(rng, narrow);
            left -= 2;
        }
        tossing.heads.bitcast()
    }
}

/// Tosses of which some are still open, having matched every digit so far.
struct Tossing<S: Simd> {
    open: u64x8<S>,
    heads: u64x8<S>,
    digits: u64,
}

impl<S: Simd> Tossing<S> {
    /// An open toss that differs from the next digit is heads if that digit is 1.
    #[inline(always)]
    fn compare(&mut self, differs: u64x8<S>) {
        self.heads |= self.open & differs & (self.digits as i64 >> 63) as u64;
        self.open &= !differs;
        self.digits <<= 1;
    }

    #[inline(always)]
    fn compare_two(&mut self, rng: &mut LaneStream<S>, narrow: bool) {
        let first: u64x8<S> = rng.bits();
        self.compare(first);
        self.compare(if narrow { first >> 16 } else { rng.bits() });
    }

    #[inline(always)]
    fn is_done(&self) -> bool {
        self.open.simd_eq(0).all_true()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{InstructionSet, Streams};
    use crate::testing::assert_frequencies;

    #[test]
    fn single_and_vector_tosses_have_the_bias() {
        let streams = Streams::new(1, "coin");
        for (numerator, denominator) in [(1, 2), (3, 8), (3, 10), (1, 3), (999, 1000), (1, 10_000)] {
            let (coin, bias) = (Coin::new(numerator, denominator), numerator as f64 / denominator as f64);
            let mut rng = streams.block(0);
            let heads = (0..1 << 22).filter(|_| coin.toss(&mut rng)).count() as u64;
            assert_frequencies(&[heads, (1 << 22) - heads], &[bias, 1.0 - bias]);

            let heads: u64 = crate::random::lanes::with_instructions!(InstructionSet::default(), simd => {
                let mut rng = LaneStream::new(simd, streams.lanes(0));
                let low_halves = u64x8::splat(simd, 0xffff_0000_ffff);
                (0..1 << 16).map(|i| coin.toss_lanes(&mut rng, low_halves, i % 2 == 0).count_ones().reduce_sum()).sum()
            });
            assert_frequencies(&[heads, (1 << 24) - heads], &[bias, 1.0 - bias]);
        }
    }
}
