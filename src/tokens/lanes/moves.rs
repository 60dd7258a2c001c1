//! Each [`Motion`](crate::tokens::Motion) as operations on vectors: a step for the crowded engine, and a leap for the
//! near engine.
//!
//! A leap has at most 15 steps, so a token's 16-bit lane has room for a random bit for each. The *window* is the mask
//! with one low bit for each step that the lane takes, and a token's advance is the count of its moves in the window.

use fearless_simd::{prelude::*, u8x16, u8x64, u16x32, u32x16};

use super::layout::RingLayout;
use crate::random::Coin;
use crate::random::lane_binomial::LaneBinomial;
use crate::random::lane_stream::LaneStream;

/// A law of the moves, for the two vector engines.
pub trait LaneMoves: Copy {
    /// Whether the moves depend on the processes' bits.
    ///
    /// If so, the crowded engine keeps a ring of bits, and the near engine's word for a token is twice its position
    /// plus its holder's bit. If not, they keep a ring of tokens and bare positions.
    const KEEPS_BITS: bool = false;

    /// How many steps one call of [`LaneMoves::step`] takes.
    const STEPS_PER_CALL: u32 = 1;

    /// What it costs the crowded engine to pack a vector of trials, in calls of [`LaneMoves::step`].
    const CROWDED_PACKING_COST: f32;

    /// What it costs the near engine to pack a vector of trials, in calls of [`LaneMoves::leap`].
    const NEAR_PACKING_COST: f32;

    /// Steps a crowded ring, and gives `counter` the token count after each step.
    fn step<S: Simd>(
        self,
        rng: &mut LaneStream<S>,
        layout: RingLayout,
        ring: &mut [u32x16<S>],
        counter: &mut StepCounter<S>,
    );

    /// Moves the tokens freely through at most `max_steps` steps, which is at most 15, and returns the steps taken.
    fn leap<S: Simd>(self, rng: &mut LaneStream<S>, tokens: &mut [u16x32<S>], max_steps: u16x32<S>) -> u16x32<S>;
}

/// Counts the steps that each lane takes while it has several tokens. A stable ring can thus be stepped on harmlessly.
pub struct StepCounter<S: Simd> {
    pub steps: u32x16<S>,
    /// The token count after the latest step.
    pub tokens: u32x16<S>,
}

impl<S: Simd> StepCounter<S> {
    #[inline(always)]
    pub fn new(tokens: u32x16<S>) -> Self {
        Self { steps: u32x16::splat(tokens.simd, 0), tokens }
    }

    #[inline(always)]
    fn record_step(&mut self, tokens_left: u32x16<S>) {
        let was_unstable = self.tokens.simd_gt(1);
        self.steps = was_unstable.select(self.steps + 1, self.steps);
        self.tokens = tokens_left;
    }
}

/// The window for a leap of `steps` steps: each lane has that many of its lowest bits set.
///
/// Shifts of 16-bit lanes are slow before AVX-512, so each byte of the window is looked up in a table instead.
#[inline(always)]
fn step_window<S: Simd>(steps: u16x32<S>) -> u16x32<S> {
    const BYTE_WITH_LOW_BITS: [u8; 16] = [0, 1, 3, 7, 15, 31, 63, 127, 255, 255, 255, 255, 255, 255, 255, 255];
    let table = u8x64::block_splat(u8x16::simd_from(steps.simd, BYTE_WITH_LOW_BITS));
    let steps_in_both_bytes = (steps * 0x0101).to_bytes();
    // The high byte gets only the steps beyond the low byte's eight.
    let eight_in_high_byte = u16x32::splat(steps.simd, 0x0800).to_bytes();
    table.swizzle_dyn_within_blocks(steps_in_both_bytes.saturating_sub(eight_in_high_byte)).bitcast()
}

/// Each token moves on the toss of a fair coin, which is one random bit.
#[derive(Clone, Copy)]
pub struct FairMoves;

impl LaneMoves for FairMoves {
    const CROWDED_PACKING_COST: f32 = 0.8;
    const NEAR_PACKING_COST: f32 = 1.5;

    #[inline(always)]
    fn step<S: Simd>(
        self,
        rng: &mut LaneStream<S>,
        layout: RingLayout,
        ring: &mut [u32x16<S>],
        counter: &mut StepCounter<S>,
    ) {
        let tokens_left = layout.pass_tokens(
            ring,
            #[inline(always)]
            |_, tokens| tokens & rng.bits::<u32x16<S>>(),
        );
        counter.record_step(tokens_left);
    }

    #[inline(always)]
    fn leap<S: Simd>(self, rng: &mut LaneStream<S>, tokens: &mut [u16x32<S>], max_steps: u16x32<S>) -> u16x32<S> {
        let window = step_window(max_steps);
        for token in tokens {
            let moves = window & rng.bits::<u16x32<S>>();
            *token += moves.count_ones();
        }
        max_steps
    }
}

/// Each token moves when a biased coin shows heads.
#[derive(Clone, Copy)]
pub struct BiasedMoves<'a> {
    pub coin: Coin,
    /// The number of heads in several tosses of that coin.
    pub binomial: &'a LaneBinomial,
}

impl LaneMoves for BiasedMoves<'_> {
    const CROWDED_PACKING_COST: f32 = 0.1;
    const NEAR_PACKING_COST: f32 = 0.8;

    #[inline(always)]
    fn step<S: Simd>(
        self,
        rng: &mut LaneStream<S>,
        layout: RingLayout,
        ring: &mut [u32x16<S>],
        counter: &mut StepCounter<S>,
    ) {
        let tokens_left = layout.pass_tokens(
            ring,
            #[inline(always)]
            |_, tokens| self.coin.toss_lanes(rng, tokens, layout.fits_in_half_a_word()),
        );
        counter.record_step(tokens_left);
    }

    /// Only some numbers of tosses have a table, so the leap may be shorter than `max_steps`.
    #[inline(always)]
    fn leap<S: Simd>(self, rng: &mut LaneStream<S>, tokens: &mut [u16x32<S>], max_steps: u16x32<S>) -> u16x32<S> {
        let tables = self.binomial.select(max_steps);
        for token in tokens {
            *token += self.binomial.draw(rng, tables);
        }
        tables.tosses
    }
}

/// Each holder draws a bit, 0 on heads, and each other process copies its predecessor's.
#[derive(Clone, Copy)]
pub struct BitMoves {
    pub coin: Coin,
}

impl LaneMoves for BitMoves {
    const KEEPS_BITS: bool = true;
    const CROWDED_PACKING_COST: f32 = 0.1;
    const NEAR_PACKING_COST: f32 = 0.15;

    #[inline(always)]
    fn step<S: Simd>(
        self,
        rng: &mut LaneStream<S>,
        layout: RingLayout,
        ring: &mut [u32x16<S>],
        counter: &mut StepCounter<S>,
    ) {
        layout.for_each_word(
            ring,
            #[inline(always)]
            |_, bits, holders| {
                // A process without a token differs from its predecessor, so copying is inverting.
                // A holder's bit is set to 1, and then cleared on heads.
                let heads = self.coin.toss_lanes(rng, holders, layout.fits_in_half_a_word());
                *bits = (!*bits | holders) ^ heads;
            },
        );
        // The inversion also set the bits beyond the last process.
        let last = ring.len() - 1;
        ring[last] &= layout.last_word_mask();
        counter.record_step(layout.count_holders(ring));
    }

    /// The bit of a token's holder is always the token's latest draw, and it moves whenever two draws in a row agree.
    #[inline(always)]
    fn leap<S: Simd>(self, rng: &mut LaneStream<S>, tokens: &mut [u16x32<S>], max_steps: u16x32<S>) -> u16x32<S> {
        let window = step_window(max_steps);
        for token in tokens {
            // Bit i of `draws` is drawn in step i, and bit i of `held` is the holder's bit before that step.
            let draws = !self.coin.toss_lanes(rng, window, false);
            let held = (draws << 1) | (*token & 1);
            let moves = (!(held ^ draws) & window).count_ones();
            // The bit just above the window is what is held after the last step.
            let last_held = (held & (window + 1)).min(1);
            *token = (*token & !1) + (moves << 1) + last_held;
        }
        max_steps
    }
}

/// Each token moves at rate 1 in continuous time.
///
/// A step is one event, which falls on a random *slot*. The slots are the processes in the crowded engine and the
/// tokens in the near engine, padded to a power of two so that raw random bits can pick one. An event on a slot without
/// a token does nothing. Every slot has rate 1, so the rate of the events is the number of slots.
#[derive(Clone, Copy)]
pub struct ContinuousMoves;

impl ContinuousMoves {
    /// In the crowded engine an event costs a pass over the ring, which does not pay beyond this size.
    pub const MAX_PROCESSES: u32 = 2048;
    /// In the near engine six bits pick a token.
    pub const MAX_TOKENS: u32 = 64;
}

impl LaneMoves for ContinuousMoves {
    const STEPS_PER_CALL: u32 = 4;
    const CROWDED_PACKING_COST: f32 = 0.4;
    const NEAR_PACKING_COST: f32 = 1.5;

    #[inline(always)]
    fn step<S: Simd>(
        self,
        rng: &mut LaneStream<S>,
        layout: RingLayout,
        ring: &mut [u32x16<S>],
        counter: &mut StepCounter<S>,
    ) {
        let zero = u32x16::splat(rng.simd, 0);
        let one = u32x16::splat(rng.simd, 1);
        let is_one_word = ring.len() == 1;
        // One byte picks among the 256 processes of eight words, so a lane's random word lasts for four steps.
        let needs_two_bytes = ring.len() > 8;
        let mut random: u32x16<S> = rng.bits();
        for step in 0..Self::STEPS_PER_CALL {
            if needs_two_bytes && step == 2 {
                random = rng.bits();
            }
            let slot = random & (layout.slots() - 1);
            let slot_word = slot >> 5;
            let slot_bit = one << (slot & 31);
            let tokens_left = layout.pass_tokens(
                ring,
                #[inline(always)]
                |index, tokens| {
                    let mover = tokens & slot_bit;
                    if is_one_word { mover } else { slot_word.simd_eq(index as u32).select(mover, zero) }
                },
            );
            counter.record_step(tokens_left);
            random >>= if needs_two_bytes { 16 } else { 8 };
        }
    }

    /// Each bit of the window is an event, and the slot that it falls on is a number of up to three digits in base 4.
    /// A token's moves are the events whose digits all match those of its own index.
    #[inline(always)]
    fn leap<S: Simd>(self, rng: &mut LaneStream<S>, tokens: &mut [u16x32<S>], max_steps: u16x32<S>) -> u16x32<S> {
        let window = step_window(max_steps);
        let low_digits = draw_digit_masks(rng, tokens.len());
        let middle_digits = draw_digit_masks(rng, tokens.len().div_ceil(4));
        let high_digits = draw_digit_masks(rng, tokens.len().div_ceil(16));
        for (sixteen_tokens, high_digit) in tokens.chunks_mut(16).zip(high_digits) {
            for (four_tokens, middle_digit) in sixteen_tokens.chunks_mut(4).zip(middle_digits) {
                let events = window & high_digit & middle_digit;
                for (token, low_digit) in four_tokens.iter_mut().zip(low_digits) {
                    *token += (events & low_digit).count_ones();
                }
            }
        }
        max_steps
    }
}

/// Draws a digit in base 4 for each bit of a vector, and returns for each value the mask of the bits that drew it.
/// Only the first one, two or four values occur: as many as `values_needed` rounds up to.
#[inline(always)]
fn draw_digit_masks<S: Simd>(rng: &mut LaneStream<S>, values_needed: usize) -> [u16x32<S>; 4] {
    let zero = u16x32::splat(rng.simd, 0);
    let low = if values_needed > 1 { rng.bits() } else { zero };
    let high = if values_needed > 2 { rng.bits() } else { zero };
    [!low & !high, low & !high, !low & high, low & high]
}
