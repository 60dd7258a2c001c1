//! The kernel of `unique-id`, which finds out whether a round has a unique id without drawing all the ids.
//!
//! It takes any process and draws the number of its *sharers*: the other processes that have the same id. If there
//! are any, it sets the whole group and its id aside. The rest have drawn evenly from the other ids, so it goes on in
//! the same way until a process is alone or none is left.

use rand::Rng;

use super::rounds::{Round, elect};
use crate::model::{Kernel, Worker};
use crate::numerics::counts::Counts;
use crate::protocols::anonymous::itai_rodeh::unique_id::UniqueId;
use crate::random::alias::AliasTable;
use crate::random::{Stream, binomial};

pub struct UniqueIdKernel {
    election: UniqueId,
    /// The first process always has the same distribution of sharers: this many, and a draw from `extra_sharers`.
    min_sharers: u64,
    extra_sharers: AliasTable,
}

impl UniqueIdKernel {
    pub fn new(election: UniqueId) -> Self {
        let sharers = Counts::binomial(election.n - 1, 1.0 / election.ids as f64);
        Self { election, min_sharers: sharers.min_value, extra_sharers: AliasTable::new(&sharers.probabilities) }
    }

    #[inline(always)]
    fn play_round(&self, rng: &mut Stream) -> Round {
        let n = self.election.n;
        Round { messages: n * n, survivors: if self.has_unique_id(rng) { 1 } else { n } }
    }

    #[inline]
    fn has_unique_id(&self, rng: &mut Stream) -> bool {
        let mut processes_left = self.election.n;
        let mut ids_left = self.election.ids;
        let mut sharers = self.min_sharers + self.extra_sharers.pick(rng.next_u64()) as u64;
        while sharers > 0 {
            processes_left -= 1 + sharers;
            ids_left -= 1;
            if processes_left <= 1 || ids_left == 1 {
                return processes_left == 1;
            }
            sharers = binomial(rng, processes_left - 1, 1.0 / ids_left as f64);
        }
        true
    }
}

impl Kernel for UniqueIdKernel {
    fn worker(&self) -> Worker<'_> {
        Box::new(move |block, tallies| {
            let n = self.election.n;
            let cut = self.election.effective_cut(tallies.cut());
            let mut rng = block.streams.block(block.index);
            for _ in 0..block.trials {
                tallies.record(elect(n, block, cut, |_| self.play_round(&mut rng)));
            }
        })
    }
}
