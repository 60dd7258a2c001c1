//! Each [`Motion`](super::Motion) as operations on vector lanes.

use fearless_simd::{prelude::*, u8x16, u8x64, u16x32, u32x16};

use super::crowded::{Shape, Watch};
use crate::random::Coin;
use crate::random::lane_binomial::LaneBinomial;
use crate::random::lanes::LaneStream;

/// The law of the moves, for the two vector engines.
pub trait Moves: Copy {
    /// Whether a crowded ring is kept as its processes' bits, and each lone token carries its holder's bit
    /// below its position. Otherwise only the tokens are kept.
    const KEEPS_BITS: bool = false;

    /// How many steps [`Moves::step`] takes.
    const STEPS: u32 = 1;

    /// What it costs to pack a vector of trials, in calls of [`Moves::step`] and of [`Moves::leap`].
    const PACKING: [f32; 2];

    /// Steps a crowded ring, and shows the watch its token count after each step.
    fn step<S: Simd>(self, rng: &mut LaneStream<S>, shape: Shape, ring: &mut [u32x16<S>], watch: &mut Watch<S>);

    /// Moves lone tokens through at most `most` steps, which is at most 15, and returns how many.
    fn leap<S: Simd>(self, rng: &mut LaneStream<S>, tokens: &mut [u16x32<S>], most: u16x32<S>) -> u16x32<S>;
}

/// A lane with its lowest `count` bits set. Shifts of 16-bit lanes are slow before AVX-512; a byte lookup is not.
#[inline(always)]
fn lowest_bits<S: Simd>(count: u16x32<S>) -> u16x32<S> {
    let table = u8x16::simd_from(count.simd, [0, 1, 3, 7, 15, 31, 63, 127, 255, 255, 255, 255, 255, 255, 255, 255]);
    let counts = (count * 0x0101).to_bytes().saturating_sub(u16x32::splat(count.simd, 0x0800).to_bytes());
    u8x64::block_splat(table).swizzle_dyn_within_blocks(counts).bitcast()
}

/// Passes on the tokens that `moving` picks from each word, and returns how many are left.
#[inline(always)]
fn pass_on<S: Simd>(
    shape: Shape,
    ring: &mut [u32x16<S>],
    mut moving: impl FnMut(usize, u32x16<S>) -> u32x16<S>,
) -> u32x16<S> {
    let last = ring.len() - 1;
    let last_moving = moving(last, ring[last]);
    let mut carry = last_moving >> shape.last_bit();
    let mut count = u32x16::splat(carry.simd, 0);
    for (index, word) in ring[..last].iter_mut().enumerate() {
        let moving = moving(index, *word);
        *word ^= moving ^ (moving << 1 | carry);
        carry = moving >> 31;
        count += word.count_ones();
    }
    ring[last] ^= last_moving ^ (last_moving << 1 & shape.last_mask() | carry);
    count + ring[last].count_ones()
}

/// Each token moves on the toss of a fair coin, which is one random bit.
#[derive(Clone, Copy)]
pub struct Fair;

impl Moves for Fair {
    const PACKING: [f32; 2] = [0.8, 1.5];

    #[inline(always)]
    fn step<S: Simd>(self, rng: &mut LaneStream<S>, shape: Shape, ring: &mut [u32x16<S>], watch: &mut Watch<S>) {
        watch.step(pass_on(
            shape,
            ring,
            #[inline(always)]
            |_, tokens| tokens & rng.bits::<u32x16<S>>(),
        ));
    }

    #[inline(always)]
    fn leap<S: Simd>(self, rng: &mut LaneStream<S>, tokens: &mut [u16x32<S>], most: u16x32<S>) -> u16x32<S> {
        let window = lowest_bits(most);
        for token in tokens {
            *token += (window & rng.bits::<u16x32<S>>()).count_ones();
        }
        most
    }
}

/// Each token moves on heads.
#[derive(Clone, Copy)]
pub struct Biased<'a>(pub Coin, pub &'a LaneBinomial);

impl Moves for Biased<'_> {
    const PACKING: [f32; 2] = [0.1, 0.8];

    #[inline(always)]
    fn step<S: Simd>(self, rng: &mut LaneStream<S>, shape: Shape, ring: &mut [u32x16<S>], watch: &mut Watch<S>) {
        watch.step(pass_on(
            shape,
            ring,
            #[inline(always)]
            |_, tokens| self.0.toss_lanes(rng, tokens, shape.0 <= 16),
        ));
    }

    #[inline(always)]
    fn leap<S: Simd>(self, rng: &mut LaneStream<S>, tokens: &mut [u16x32<S>], most: u16x32<S>) -> u16x32<S> {
        let choice = self.1.choose(most);
        for token in tokens {
            *token += self.1.draw(rng, choice);
        }
        choice.tosses
    }
}

/// Each holder draws a bit, 0 on heads, and the others copy their predecessor.
#[derive(Clone, Copy)]
pub struct Bit(pub Coin);

impl Moves for Bit {
    const KEEPS_BITS: bool = true;
    const PACKING: [f32; 2] = [0.1, 0.15];

    #[inline(always)]
    fn step<S: Simd>(self, rng: &mut LaneStream<S>, shape: Shape, ring: &mut [u32x16<S>], watch: &mut Watch<S>) {
        shape.for_each_holders(
            ring,
            #[inline(always)]
            |bits, holders| {
                // A process without a token differs from its predecessor, so copying is inverting.
                *bits = (!*bits | holders) ^ self.0.toss_lanes(rng, holders, shape.0 <= 16);
            },
        );
        let last = ring.len() - 1;
        ring[last] &= shape.last_mask();
        watch.step(shape.count::<S, Self>(ring));
    }

    /// A token's bit is always its latest draw, and it moves whenever two draws in a row agree.
    #[inline(always)]
    fn leap<S: Simd>(self, rng: &mut LaneStream<S>, tokens: &mut [u16x32<S>], most: u16x32<S>) -> u16x32<S> {
        let window = lowest_bits(most);
        for token in tokens {
            let draws = !self.0.toss_lanes(rng, window, false);
            let history = draws << 1 | *token & 1;
            let moves = (!(history ^ draws) & window).count_ones();
            *token = (*token & !1) + (moves << 1) + (history & (window + 1)).min(1);
        }
        most
    }
}

/// Continuous time. A step is one event, which falls on any one of a power-of-two number of slots;
/// a slot without a token is idle. So raw bits do the choosing.
#[derive(Clone, Copy)]
pub struct OneAtATime;

impl OneAtATime {
    /// An event costs a pass over the ring, which does not pay beyond this.
    pub const MAX_PROCESSES: u32 = 2048;
    /// Six bits pick a token.
    pub const MAX_TOKENS: usize = 64;
}

impl Moves for OneAtATime {
    const STEPS: u32 = 4;
    const PACKING: [f32; 2] = [0.4, 1.5];

    #[inline(always)]
    fn step<S: Simd>(self, rng: &mut LaneStream<S>, shape: Shape, ring: &mut [u32x16<S>], watch: &mut Watch<S>) {
        let (zero, one) = (u32x16::splat(rng.simd, 0), u32x16::splat(rng.simd, 1));
        let mut bytes: u32x16<S> = rng.bits();
        // A byte picks a process, or on a wide ring two bytes.
        let wide = ring.len() > 8;
        for step in 0..Self::STEPS {
            if wide && step == 2 {
                bytes = rng.bits();
            }
            let slot = bytes & (shape.slots() - 1);
            let (word, bit, alone) = (slot >> 5, one << (slot & 31), ring.len() == 1);
            watch.step(pass_on(
                shape,
                ring,
                #[inline(always)]
                |index, tokens| {
                    if alone { tokens & bit } else { word.simd_eq(index as u32).select(tokens & bit, zero) }
                },
            ));
            bytes >>= if wide { 16 } else { 8 };
        }
    }

    #[inline(always)]
    fn leap<S: Simd>(self, rng: &mut LaneStream<S>, tokens: &mut [u16x32<S>], most: u16x32<S>) -> u16x32<S> {
        // Two random words share the events among four slots, two more among four groups of those, and so on.
        let (window, count) = (lowest_bits(most), tokens.len());
        let (slots, groups) = (quarters(rng, count), quarters(rng, count.div_ceil(4)));
        for (sixteen, share) in tokens.chunks_mut(16).zip(quarters(rng, count.div_ceil(16))) {
            for (four, group) in sixteen.chunks_mut(4).zip(groups) {
                let group = window & share & group;
                for (token, slot) in four.iter_mut().zip(slots) {
                    *token += (group & slot).count_ones();
                }
            }
        }
        most
    }
}

/// Gives each bit at random to one of the first one, two or four parts: as many as `wanted` rounds up to.
#[inline(always)]
fn quarters<S: Simd>(rng: &mut LaneStream<S>, wanted: usize) -> [u16x32<S>; 4] {
    let none = u16x32::splat(rng.simd, 0);
    let low = if wanted > 1 { rng.bits() } else { none };
    let high = if wanted > 2 { rng.bits() } else { none };
    [!low & !high, low & !high, !low & high, low & high]
}
