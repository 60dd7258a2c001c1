//! The kernel of coin flipping. Only the number that stay matters, so a round is one binomial draw.

use rand::Rng;

use super::rules::CoinFlip;
use crate::model::{Kernel, Worker};
use crate::numerics::counts::Counts;
use crate::random::alias::AliasTable;
use crate::random::{Stream, binomial};

/// Up to this many candidates, the draw comes from a table. With so few, no table leaves out the count 0, so an index
/// into a table is the count itself.
const MAX_TABULATED: u64 = 64;

pub(super) struct RoundKernel<'a> {
    election: &'a CoinFlip,
    /// The distribution of the flips that show the rarer side, for 2, 3, … [`MAX_TABULATED`] candidates.
    tables: Vec<AliasTable>,
}

impl<'a> RoundKernel<'a> {
    pub(super) fn new(election: &'a CoinFlip) -> Self {
        let table = |candidates| AliasTable::new(&Counts::binomial(candidates, election.rare_chance()).probabilities);
        Self { election, tables: (2..=MAX_TABULATED).map(table).collect() }
    }

    #[inline(always)]
    fn draw_stayers(&self, rng: &mut Stream, candidates: u64) -> u64 {
        let rare_flips = match self.tables.get(candidates as usize - 2) {
            Some(table) => table.pick(rng.next_u64()) as u64,
            None => binomial(rng, candidates, self.election.rare_chance()),
        };
        self.election.stayers(candidates, rare_flips)
    }
}

impl Kernel for RoundKernel<'_> {
    fn worker(&self) -> Worker<'_> {
        Box::new(move |block, tallies| {
            let mut rng = block.streams.block(block.index);
            for _ in 0..block.trials {
                let outcome = self.election.elect(tallies.cut(), |_, candidates| {
                    let stayers = self.draw_stayers(&mut rng, candidates);
                    (!block.cancel.is_raised()).then_some(stayers)
                });
                tallies.record(outcome);
            }
        })
    }
}
