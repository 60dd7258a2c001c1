//! The kernel of `max-id` on the synchronous ring.
//!
//! A bid travels to the next candidate with a greater id, which is still a candidate when the bid arrives. The
//! greatest bids go all the way round, and their owners go on to the next round. So a round needs no messages to be
//! simulated: it draws the ids, and searches for the next greater one after each, with vector comparisons.

use fearless_simd::{prelude::*, u64x8};

use super::rounds::{Round, elect};
use crate::model::{Block, Kernel, Tallies, Worker};
use crate::random::lanes::with_instructions;
use crate::random::{Stream, below};

/// The ids in one vector.
const LANES: usize = 8;

/// The ids that one step of a search compares.
const SCAN_WIDTH: usize = 2 * LANES;

pub struct MaxIdKernel {
    n: u64,
    /// How many ids there are to draw from.
    ids: u64,
}

/// The candidates of a round, in their order on the ring.
///
/// With k candidates, the entries from k to 2k repeat them as a second lap, so that a search need not wrap round. After
/// that there is room for a search to read [`SCAN_WIDTH`] entries too far.
struct Candidates {
    /// Each one's distance from process 0, which in the second lap is greater by N.
    positions: Vec<u64>,
    ids: Vec<u64>,
}

impl Kernel for MaxIdKernel {
    fn worker(&self) -> Worker<'_> {
        let mut candidates = Candidates::new(self.n as usize);
        Box::new(move |block, tallies| {
            with_instructions!(block.instructions, simd => self.sample(simd, &mut candidates, block, tallies));
        })
    }
}

// Everything below is inlined into `with_instructions!`, so that it is compiled for each instruction set.
impl MaxIdKernel {
    pub fn new(n: u64, ids: u64) -> Self {
        Self { n, ids }
    }

    #[inline(always)]
    fn sample<S: Simd>(&self, simd: S, candidates: &mut Candidates, block: &Block<'_>, tallies: &mut Tallies) {
        let mut rng = block.streams.block(block.index);
        for _ in 0..block.trials {
            candidates.reset(self.n);
            let outcome = elect(
                self.n,
                block,
                tallies.cut(),
                #[inline(always)]
                |count| self.play_round(simd, &mut rng, candidates, count as usize),
            );
            tallies.record(outcome);
        }
    }

    #[inline(always)]
    fn play_round<S: Simd>(&self, simd: S, rng: &mut Stream, candidates: &mut Candidates, count: usize) -> Round {
        let greatest = self.draw_ids(rng, candidates, count);
        let swallowed_hops = candidates.hops_of_bids_below(simd, greatest, count);
        let survivors = candidates.keep_owners_of(greatest, count) as u64;
        Round { messages: swallowed_hops + survivors * self.n, survivors }
    }

    /// Draws an id for each of `count` candidates, and lays out the second lap. Returns the greatest id.
    #[inline(always)]
    fn draw_ids(&self, rng: &mut Stream, candidates: &mut Candidates, count: usize) -> u64 {
        // Slices of one known length need no bounds checks in the loop.
        let (ids, second_ids) = candidates.ids[..2 * count].split_at_mut(count);
        let (positions, second_positions) = candidates.positions[..2 * count].split_at_mut(count);
        let mut greatest = 0;
        for candidate in 0..count {
            let id = below(rng, self.ids);
            ids[candidate] = id;
            second_ids[candidate] = id;
            second_positions[candidate] = positions[candidate] + self.n;
            greatest = greatest.max(id);
        }
        greatest
    }
}

impl Candidates {
    fn new(n: usize) -> Self {
        let length = 2 * n + SCAN_WIDTH;
        Self { positions: vec![0; length], ids: vec![0; length] }
    }

    /// Makes all `n` processes candidates.
    #[inline(always)]
    fn reset(&mut self, n: u64) {
        for (process, position) in (0..n).zip(&mut self.positions) {
            *position = process;
        }
    }

    /// The total hops of the bids that are swallowed, which are all those below the `greatest`.
    #[inline(always)]
    fn hops_of_bids_below<S: Simd>(&self, simd: S, greatest: u64, count: usize) -> u64 {
        let mut hops = 0;
        for (bidder, (&id, &from)) in self.ids[..count].iter().zip(&self.positions[..count]).enumerate() {
            if id != greatest {
                let swallower = self.first_id_above(simd, id, bidder + 1);
                hops += self.positions[swallower] - from;
            }
        }
        hops
    }

    /// The index of the first entry from `start` on whose id is above `id`.
    ///
    /// There must be one within a lap. So the stale entries after the second lap may be read, but are never the first.
    #[inline(always)]
    fn first_id_above<S: Simd>(&self, simd: S, id: u64, mut start: usize) -> usize {
        loop {
            let (first, second) = self.ids[start..start + SCAN_WIDTH].split_at(LANES);
            let mask = mask_above(simd, id, first) | mask_above(simd, id, second) << LANES;
            if mask != 0 {
                return start + mask.trailing_zeros() as usize;
            }
            start += SCAN_WIDTH;
        }
    }

    /// Moves the candidates that drew the `greatest` id to the front, and returns how many they are.
    #[inline(always)]
    fn keep_owners_of(&mut self, greatest: u64, count: usize) -> usize {
        let mut kept = 0;
        let positions = &mut self.positions[..count];
        for (candidate, &id) in self.ids[..count].iter().enumerate() {
            // Copying every candidate avoids a branch. One that has lost is overwritten by the next.
            positions[kept] = positions[candidate];
            kept += usize::from(id == greatest);
        }
        kept
    }
}

/// A bit for each of [`LANES`] `ids`, which is set if that id is above `id`.
#[inline(always)]
fn mask_above<S: Simd>(simd: S, id: u64, ids: &[u64]) -> u64 {
    u64x8::from_slice(simd, ids).simd_gt(id).to_bitmask()
}
