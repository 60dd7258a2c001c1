//! Each [`Motion`](super::Motion) as operations on vector lanes.

use fearless_simd::{prelude::*, u16x32, u32x16};

use super::crowded::{Shape, Watch};
use crate::random::Coin;
use crate::random::lanes::{LaneStream, Lanes};

/// The law of the moves, for the two vector engines.
pub trait Moves: Copy {
    /// Whether a crowded ring is kept as its processes' bits, and each lone token carries its holder's bit
    /// below its position. Otherwise only the tokens are kept.
    const KEEPS_BITS: bool = false;

    /// How many steps [`Moves::step`] takes.
    const STEPS: u32 = 1;

    /// Steps a crowded ring, and shows the watch its token count after each step.
    fn step<S: Simd>(self, rng: &mut LaneStream<S>, shape: Shape, ring: &mut [u32x16<S>], watch: &mut Watch<S>);

    /// Moves lone tokens through as many steps as `window` has bits, which are its lowest.
    fn leap<S: Simd>(self, rng: &mut LaneStream<S>, tokens: &mut [u16x32<S>], window: u16x32<S>);
}

/// A coin for every lane.
pub trait Toss: Copy {
    fn toss<S: Simd, V: Lanes<S>>(self, rng: &mut LaneStream<S>, wanted: V) -> V;
}

/// The fair coin, as a type of its own so that a toss compiles to one instruction.
#[derive(Clone, Copy)]
pub struct Fair;

impl Toss for Fair {
    #[inline(always)]
    fn toss<S: Simd, V: Lanes<S>>(self, rng: &mut LaneStream<S>, wanted: V) -> V {
        wanted & rng.bits::<V>()
    }
}

impl Toss for Coin {
    #[inline(always)]
    fn toss<S: Simd, V: Lanes<S>>(self, rng: &mut LaneStream<S>, wanted: V) -> V {
        self.toss_lanes(rng, wanted)
    }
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

/// Each token moves on heads.
#[derive(Clone, Copy)]
pub struct Pass<T>(pub T);

impl<T: Toss> Moves for Pass<T> {
    #[inline(always)]
    fn step<S: Simd>(self, rng: &mut LaneStream<S>, shape: Shape, ring: &mut [u32x16<S>], watch: &mut Watch<S>) {
        watch.step(pass_on(
            shape,
            ring,
            #[inline(always)]
            |_, tokens| self.0.toss(rng, tokens),
        ));
    }

    #[inline(always)]
    fn leap<S: Simd>(self, rng: &mut LaneStream<S>, tokens: &mut [u16x32<S>], window: u16x32<S>) {
        for token in tokens {
            *token += self.0.toss(rng, window).count_ones();
        }
    }
}

/// Each holder draws a bit, 0 on heads, and the others copy their predecessor.
#[derive(Clone, Copy)]
pub struct Bit(pub Coin);

impl Moves for Bit {
    const KEEPS_BITS: bool = true;

    #[inline(always)]
    fn step<S: Simd>(self, rng: &mut LaneStream<S>, shape: Shape, ring: &mut [u32x16<S>], watch: &mut Watch<S>) {
        shape.for_each_holders(
            ring,
            #[inline(always)]
            |bits, holders| {
                // A process without a token differs from its predecessor, so copying is inverting.
                *bits = (!*bits | holders) ^ self.0.toss(rng, holders);
            },
        );
        let last = ring.len() - 1;
        ring[last] &= shape.last_mask();
        watch.step(shape.count::<S, Self>(ring));
    }

    /// A token's bit is always its latest draw, and it moves whenever two draws in a row agree.
    #[inline(always)]
    fn leap<S: Simd>(self, rng: &mut LaneStream<S>, tokens: &mut [u16x32<S>], window: u16x32<S>) {
        for token in tokens {
            let draws = !self.0.toss(rng, window);
            let history = draws << 1 | *token & 1;
            let moves = (!(history ^ draws) & window).count_ones();
            *token = (*token & !1) + (moves << 1) + (history & (window + 1)).min(1);
        }
    }
}

/// Continuous time. A step is one event, which falls on any one of a power-of-two number of slots;
/// a slot without a token is idle. So raw bits do the choosing.
#[derive(Clone, Copy)]
pub struct OneAtATime;

impl OneAtATime {
    /// A byte picks a process.
    pub const MOST_PROCESSES: u32 = 256;
    /// Four bits pick a token.
    pub const MOST_TOKENS: usize = 16;
}

impl Moves for OneAtATime {
    const STEPS: u32 = 4;

    #[inline(always)]
    fn step<S: Simd>(self, rng: &mut LaneStream<S>, shape: Shape, ring: &mut [u32x16<S>], watch: &mut Watch<S>) {
        let (zero, one) = (u32x16::splat(rng.simd, 0), u32x16::splat(rng.simd, 1));
        let mut bytes: u32x16<S> = rng.bits();
        for _ in 0..Self::STEPS {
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
            bytes >>= 8;
        }
    }

    #[inline(always)]
    fn leap<S: Simd>(self, rng: &mut LaneStream<S>, tokens: &mut [u16x32<S>], window: u16x32<S>) {
        let low: u16x32<S> = rng.bits();
        let high: u16x32<S> = rng.bits();
        let quarters = [!low & !high, low & !high, !low & high, low & high];
        let none = u16x32::splat(rng.simd, 0);
        // Two more bits share the events among groups of four slots.
        let odd = if tokens.len() > 4 { rng.bits::<u16x32<S>>() & window } else { none };
        let upper = if tokens.len() > 8 { rng.bits::<u16x32<S>>() & window } else { none };
        let groups = [window & !odd & !upper, odd & !upper, !odd & upper, odd & upper];
        for (four, group) in tokens.chunks_mut(4).zip(groups) {
            for (token, quarter) in four.iter_mut().zip(quarters) {
                *token += (group & quarter).count_ones();
            }
        }
    }
}
