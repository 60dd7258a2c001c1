//! The engine for crowded rings: every process is a bit, and every lane is a trial.

use fearless_simd::{mask32x16, prelude::*, u32x16};

use super::moves::Moves;
use super::pool::{Burst, Context, Pool, drain};
use crate::random::lanes::LaneStream;
use crate::tokens::Configuration;

/// How a ring of this many processes lies in 32-bit words.
#[derive(Clone, Copy)]
pub struct Shape(pub u32);

impl Shape {
    pub fn words(self) -> usize {
        self.0.div_ceil(32) as usize
    }

    /// The place of the last process in the last word.
    #[inline(always)]
    pub fn last_bit(self) -> u32 {
        (self.0 - 1) % 32
    }

    #[inline(always)]
    pub fn last_mask(self) -> u32 {
        u32::MAX >> (31 - self.last_bit())
    }

    /// The slots on which an event can fall, in continuous time.
    #[inline(always)]
    pub fn slots(self) -> u32 {
        self.0.next_power_of_two()
    }

    /// Visits each word of a ring of bits with the processes in it that hold a token. The word may be changed.
    #[inline(always)]
    pub fn for_each_holders<S: Simd>(self, ring: &mut [u32x16<S>], mut visit: impl FnMut(&mut u32x16<S>, u32x16<S>)) {
        let last = ring.len() - 1;
        let mut carry = ring[last] >> self.last_bit();
        for (index, bits) in ring.iter_mut().enumerate() {
            let holders = !(*bits ^ (*bits << 1 | carry)) & if index == last { self.last_mask() } else { u32::MAX };
            carry = *bits >> 31;
            visit(bits, holders);
        }
    }

    #[inline(always)]
    pub fn count<S: Simd, M: Moves>(self, ring: &mut [u32x16<S>]) -> u32x16<S> {
        let mut count = u32x16::splat(ring[0].simd, 0);
        self.for_each_holders(
            ring,
            #[inline(always)]
            |word, holders| count += if M::KEEPS_BITS { holders } else { *word }.count_ones(),
        );
        count
    }

    /// The words of one ring.
    pub fn pack<M: Moves>(self, ring: &Configuration, words: &mut Vec<u32>) {
        words.clear();
        words.resize(self.words(), 0);
        let set = |process: u32| words[process as usize / 32] |= 1 << (process % 32);
        if M::KEEPS_BITS {
            (0..).zip(ring.bits(self.0)).filter_map(|(process, bit)| bit.then_some(process)).for_each(set);
        } else {
            ring.tokens.iter().copied().for_each(set);
        }
    }

    /// The ring that some words hold.
    #[inline(always)]
    pub fn unpack<M: Moves>(self, words: impl ExactSizeIterator<Item = u32>, ring: &mut Configuration) {
        ring.tokens.clear();
        let (last, mut carry) = (words.len() - 1, 0);
        for (index, word) in words.enumerate() {
            let mut holders = word;
            if M::KEEPS_BITS {
                if index == 0 {
                    // Process 0 is settled by parity below.
                    (ring.first_bit, carry) = (word & 1 == 1, !word & 1);
                }
                holders = !(word ^ (word << 1 | carry)) & if index == last { self.last_mask() } else { u32::MAX };
                carry = word >> 31;
            }
            while holders != 0 {
                ring.tokens.push(32 * index as u32 + holders.trailing_zeros());
                holders &= holders - 1;
            }
        }
        if ring.tokens.len().is_multiple_of(2) {
            ring.tokens.insert(0, 0);
        }
    }

    /// Adds the rings of `rings` to `near`, whose trials have `tokens` tokens each.
    ///
    /// A ring with fewer has its last token repeated. The copies have met already, so they vanish in no time.
    #[inline(always)]
    pub fn unpack_lanes<S: Simd, M: Moves>(self, simd: S, rings: &Pool<u32>, near: &mut Pool<u16>, tokens: usize) {
        let (first, zero) = (near.adopt(rings), u32x16::splat(simd, 0));
        let mut words = vec![[zero; 2]; self.words()];
        let (mut ring, mut halves) = (vec![zero; self.words()], vec![[zero; 2]; tokens]);
        for row in (0..rings.len()).step_by(32) {
            for half in 0..2 {
                for (index, word) in ring.iter_mut().enumerate() {
                    *word = rings.load(simd, index, row + 16 * half);
                }
                let mut each = words.iter_mut();
                self.for_each_holders(
                    &mut ring,
                    #[inline(always)]
                    |bits, holders| {
                        each.next()
                            .into_iter()
                            .for_each(|word| *word = [if M::KEEPS_BITS { holders } else { *bits }, *bits]);
                    },
                );
                let mut token = zero;
                for found in &mut halves {
                    let (mut wanted, mut lowest, mut base, mut bit) = (mask32x16::splat(simd, true), zero, zero, zero);
                    for (index, [holders, bits]) in (0..).zip(&mut words) {
                        let here = wanted & holders.simd_ne(0);
                        lowest = here.select(*holders & (zero - *holders), lowest);
                        base = here.select(u32x16::splat(simd, 32 * index), base);
                        bit = here.select(*bits, bit);
                        *holders = here.select(*holders ^ lowest, *holders);
                        wanted &= !here;
                    }
                    let position = base + (lowest - 1).count_ones();
                    token = wanted
                        .select(token, if M::KEEPS_BITS { position << 1 | (bit & lowest).min(1) } else { position });
                    found[half] = token;
                }
            }
            for (index, [low, high]) in halves.iter().enumerate() {
                near.store(index, first + row, low.narrow(*high));
            }
        }
    }

    /// Starts all of a block's trials from independent fair bits.
    #[inline(always)]
    pub fn fill_randomly<S: Simd, M: Moves>(self, rng: &mut LaneStream<S>, pool: &mut Pool<u32>, trials: usize) {
        pool.fill(trials, std::iter::empty());
        let mut ring = vec![u32x16::splat(rng.simd, 0); self.words()];
        for row in (0..trials).step_by(16) {
            for word in &mut ring {
                *word = rng.bits();
            }
            ring[self.words() - 1] &= self.last_mask();
            let mut index = 0;
            self.for_each_holders(
                &mut ring,
                #[inline(always)]
                |bits, holders| {
                    pool.store(index, row, if M::KEEPS_BITS { *bits } else { holders });
                    index += 1;
                },
            );
        }
    }
}

/// Counts the steps that each lane takes while it has several tokens. A stable ring can be stepped on harmlessly.
pub struct Watch<S: Simd> {
    steps: u32x16<S>,
    tokens: u32x16<S>,
}

impl<S: Simd> Watch<S> {
    /// Takes note of a step that left `tokens`.
    #[inline(always)]
    pub fn step(&mut self, tokens: u32x16<S>) {
        self.steps = self.tokens.simd_gt(1).select(self.steps + 1, self.steps);
        self.tokens = tokens;
    }
}

/// Steps rings until they have at most `sparse` tokens.
pub struct Crowded<M> {
    pub moves: M,
    pub shape: Shape,
    pub sparse: u32,
}

impl<S: Simd, M: Moves> Burst<S> for Crowded<M> {
    type Vector = u32x16<S>;
    const STEPS_PER_ROUND: u32 = M::STEPS;

    fn packing(&self) -> f32 {
        M::PACKING[0] * (1.0 + 2.0 / self.shape.words() as f32)
    }

    fn rate(&self) -> u32 {
        self.shape.slots()
    }

    #[inline(always)]
    fn run(&self, rng: &mut LaneStream<S>, ring: &mut [u32x16<S>], rounds: u32) -> (u32x16<S>, mask32x16<S>) {
        let mut watch = Watch { steps: u32x16::splat(rng.simd, 0), tokens: self.shape.count::<S, M>(ring) };
        for _ in 0..rounds {
            self.moves.step(rng, self.shape, ring, &mut watch);
        }
        (watch.steps, watch.tokens.simd_le(self.sparse))
    }
}

impl<M: Moves> Crowded<M> {
    /// Works off `pool` into `done`.
    #[inline(always)]
    pub fn drain<S: Simd>(&self, context: &mut Context<'_, S>, pool: &mut Pool<u32>, done: &mut Pool<u32>) {
        let (simd, zero) = (context.lanes.simd, u32x16::splat(context.lanes.simd, 0));
        // A state of known length stays in registers.
        match self.shape.words() {
            1 => simd.vectorize(
                #[inline(always)]
                || drain(self, context, pool, done, &mut [zero; 1]),
            ),
            2 => simd.vectorize(
                #[inline(always)]
                || drain(self, context, pool, done, &mut [zero; 2]),
            ),
            4 => simd.vectorize(
                #[inline(always)]
                || drain(self, context, pool, done, &mut [zero; 4]),
            ),
            words => simd.vectorize(
                #[inline(always)]
                || drain(self, context, pool, done, &mut vec![zero; words]),
            ),
        }
    }
}
