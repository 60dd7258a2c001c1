//! The engine for a few tokens near one another: exact leaps, and every lane is a trial.
//!
//! A gap shrinks by at most one a step, so no two tokens can meet in fewer steps than the smallest
//! gap, and all can make those steps at once. Positions are kept modulo 2¹⁶; only their differences matter.

use fearless_simd::{mask16x32, prelude::*, u16x32};

use super::moves::Moves;
use super::pool::{Burst, Context, Pool, drain};
use crate::random::lanes::LaneStream;
use crate::tokens::Configuration;

/// The most steps in a leap: one bit of a lane for each, and one to spare.
pub const LONGEST_LEAP: u16 = 15;

/// The largest ring on which a position and a bit fit in a lane.
pub const MAX_PROCESSES: u32 = (1 << 15) - 1;

/// Leaps `tokens` tokens on a ring of `n` until two meet.
pub struct Near<M> {
    pub moves: M,
    pub n: u16,
    pub tokens: usize,
}

/// The words that stand for a ring's tokens.
#[inline(always)]
pub fn pack<M: Moves>(ring: &Configuration) -> impl Iterator<Item = u16> {
    let word = |(&process, bit): (&u32, bool)| {
        if M::KEEPS_BITS { 2 * process as u16 + u16::from(bit) } else { process as u16 }
    };
    ring.tokens.iter().zip(ring.holder_bits()).map(word)
}

/// The ring that some words without bits stand for, turned so that a token is at 0 and less any that have met.
#[inline(always)]
pub fn unpack(words: impl Iterator<Item = u16>, ring: &mut Configuration) {
    let mut first = None;
    ring.tokens.clear();
    for word in words {
        let position = word.wrapping_sub(*first.get_or_insert(word)).into();
        if ring.tokens.pop_if(|last| *last == position).is_none() {
            ring.tokens.push(position);
        }
    }
}

impl<M: Moves> Near<M> {
    /// The distance from one token to the next, plus `lap` if that passes the end of the list.
    #[inline(always)]
    fn gap<S: Simd>(from: u16x32<S>, to: u16x32<S>, lap: u16) -> u16x32<S> {
        if M::KEEPS_BITS { ((to | 1) - (from | 1) + 2 * lap) >> 1 } else { to - from + lap }
    }

    #[inline(always)]
    fn smallest_gap<S: Simd>(&self, tokens: &[u16x32<S>]) -> u16x32<S> {
        let mut smallest = Self::gap(tokens[tokens.len() - 1], tokens[0], self.n);
        for pair in tokens.windows(2) {
            smallest = smallest.min(Self::gap(pair[0], pair[1], 0));
        }
        smallest
    }

    /// Works off `pool` into `met`, where two tokens of each trial stand on one process.
    #[inline(always)]
    pub fn drain<S: Simd>(&self, context: &mut Context<'_, S>, pool: &mut Pool<u16>, met: &mut Pool<u16>) {
        let (simd, zero) = (context.lanes.simd, u16x32::splat(context.lanes.simd, 0));
        // A state of known length stays in registers.
        match self.tokens {
            3 => simd.vectorize(
                #[inline(always)]
                || drain(self, context, pool, met, &mut [zero; 3]),
            ),
            5 => simd.vectorize(
                #[inline(always)]
                || drain(self, context, pool, met, &mut [zero; 5]),
            ),
            tokens => simd.vectorize(
                #[inline(always)]
                || drain(self, context, pool, met, &mut vec![zero; tokens]),
            ),
        }
    }

    /// Adds the trials of `met` to `fewer`, each less one pair of tokens that have met: the last and the first if those have.
    #[inline(always)]
    pub fn annihilate<S: Simd>(&self, simd: S, met: &Pool<u16>, fewer: &mut Pool<u16>) {
        let first = fewer.adopt(met);
        for row in (0..met.len()).step_by(32) {
            let token = |index| met.load::<S, u16x32<S>>(simd, index, row);
            let around = Self::gap(token(self.tokens - 1), token(0), self.n).simd_eq(0);
            let mut passed = mask16x32::splat(simd, false);
            for index in 0..self.tokens - 2 {
                let (here, next) = (token(index), token(index + 1));
                passed |= Self::gap(here, next, 0).simd_eq(0);
                fewer.store(index, first + row, around.select(next, passed.select(token(index + 2), here)));
            }
        }
    }
}

impl<S: Simd, M: Moves> Burst<S> for Near<M> {
    type Vector = u16x32<S>;
    const STEPS_PER_ROUND: u32 = LONGEST_LEAP as u32;

    fn packing(&self) -> f32 {
        M::PACKING[1]
    }

    fn rate(&self) -> u32 {
        self.tokens.next_power_of_two() as u32
    }

    #[inline(always)]
    fn run(&self, rng: &mut LaneStream<S>, tokens: &mut [u16x32<S>], rounds: u32) -> (u16x32<S>, mask16x32<S>) {
        let mut steps = u16x32::splat(rng.simd, 0);
        let mut smallest = self.smallest_gap(tokens);
        for _ in 0..rounds {
            // Once two tokens have met, the lane leaps no steps.
            steps += self.moves.leap(rng, tokens, smallest.min(LONGEST_LEAP));
            smallest = self.smallest_gap(tokens);
        }
        (steps, smallest.simd_eq(0))
    }
}
