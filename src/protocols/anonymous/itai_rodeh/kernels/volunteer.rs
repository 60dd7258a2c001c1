//! The kernel of `volunteer`. Only the number of volunteers matters, so a round is one binomial draw from a table.

use rand::Rng;

use super::rounds::{Round, elect};
use crate::model::{Kernel, Worker};
use crate::numerics::counts::Counts;
use crate::random::Stream;
use crate::random::alias::AliasTable;

/// More volunteers than this are too unlikely to be in a table, however many candidates there are.
const MAX_VOLUNTEERS: u64 = 24;

pub struct VolunteerKernel {
    n: u64,
    /// The distribution of the volunteers among 2, 3, … [`MAX_VOLUNTEERS`] candidates, and last among all N.
    tables: Vec<AliasTable>,
}

impl VolunteerKernel {
    pub fn new(n: u64) -> Self {
        let table =
            |candidates: u64| AliasTable::new(&Counts::binomial(candidates, 1.0 / candidates as f64).probabilities);
        Self { n, tables: (2..=MAX_VOLUNTEERS).chain([n]).map(table).collect() }
    }

    #[inline(always)]
    fn play_round(&self, rng: &mut Stream, candidates: u64) -> Round {
        // There are more candidates than `MAX_VOLUNTEERS` only while all N stand.
        let table = &self.tables[candidates.min(MAX_VOLUNTEERS + 1) as usize - 2];
        let volunteers = table.pick(rng.next_u64()) as u64;
        let survivors = if volunteers == 0 { candidates } else { volunteers };
        Round { messages: volunteers * self.n, survivors }
    }
}

impl Kernel for VolunteerKernel {
    fn worker(&self) -> Worker<'_> {
        Box::new(move |block, tallies| {
            let mut rng = block.streams.block(block.index);
            for _ in 0..block.trials {
                let outcome = elect(self.n, block, tallies.cut(), |candidates| self.play_round(&mut rng, candidates));
                tallies.record(outcome);
            }
        })
    }
}
