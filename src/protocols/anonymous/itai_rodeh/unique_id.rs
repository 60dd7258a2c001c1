//! `unique-id` (Itai and Rodeh 1990, in the form of PRISM's synchronous case study).
//!
//! In every round all N processes draw an id and send it round the ring. The greatest id that was drawn only once wins.

use rand::Rng;

use super::rounds::{elect, show_lap};
use crate::model::{Event, Kernel, Observer, Outcome, Role, Trial, Worker};
use crate::numerics::counts::Counts;
use crate::random::alias::Alias;
use crate::random::{Stream, below, binomial};
use crate::stats::Tally;

/// A point is hopeless if a trial is expected to take the kernel more draws than this.
const MAX_DRAWS: f64 = 10_000.0;

/// The draws after which a trial at a hopeless point is censored.
const TOKEN_DRAWS: u64 = 1000;

#[derive(Clone, Copy, Debug)]
pub struct UniqueId {
    pub n: u64,
    pub ids: u64,
}

#[derive(Debug)]
struct Id(#[expect(dead_code, reason = "only a trace reads it")] u64);

impl UniqueId {
    /// The mean number of ids that are drawn only once in a round. It guides the effort, never an outcome.
    pub fn loners(self) -> f64 {
        self.n as f64 * libm::exp((self.n - 1) as f64 * libm::log1p(-1.0 / self.ids as f64))
    }

    /// The most draws that the kernel takes for a round.
    fn draws(self) -> u64 {
        (self.ids - 1).min(self.n / 2)
    }

    /// The time at which a trial is censored: the one that was asked for, or else an early one if there is no hope.
    fn cut(self, asked: u64) -> u64 {
        let is_hopeless = self.loners() < (self.draws() as f64 / MAX_DRAWS).min(0.1);
        if is_hopeless && asked == Tally::MAX { TOKEN_DRAWS.div_ceil(self.draws()) * self.n } else { asked }
    }

    pub fn block_size(self) -> usize {
        (2.0 * MAX_DRAWS / (self.draws() as f64 / self.loners()).clamp(1.0, MAX_DRAWS)) as usize
    }

    /// One plain trial. `drawn` is room for each id with its owner.
    pub fn elect<O: Observer>(self, drawn: &mut Vec<(u64, usize)>, trial: &mut Trial<'_, O>) -> Outcome {
        let (n, cut) = (self.n, self.cut(trial.cut()));
        let messages = |rounds: u64| rounds.saturating_mul(n * n);
        (0..n as usize).for_each(|process| trial.observer.see(0, Event::Role(process, Role::Candidate)));
        let mut rounds = 1;
        while rounds * n <= cut && !trial.must_stop(rounds * n) {
            drawn.clear();
            drawn.extend((0..n as usize).map(|process| (below(&mut trial.rng, self.ids), process)));
            show_lap(trial, (rounds - 1) * n, n, drawn.iter().map(|&(id, process)| (process, Id(id))));
            drawn.sort_unstable();
            if let Some(&[(_, winner)]) = drawn.chunk_by(|a, b| a.0 == b.0).rfind(|sharers| sharers.len() == 1) {
                for process in 0..n as usize {
                    let role = if process == winner { Role::Leader } else { Role::Passive };
                    trial.observer.see(rounds * n, Event::Role(process, role));
                }
                return Outcome::settled([rounds, messages(rounds), rounds * n]);
            }
            rounds += 1;
        }
        Outcome::settled([rounds, messages(rounds - 1), (rounds * n).min(cut)]).censored_if(true)
    }
}

/// The kernel. It takes any process, draws how many others share its id, and sets those and the id aside.
/// The rest have drawn evenly from the other ids, so it goes on alike until a process is alone or none is left.
pub struct Groups {
    point: UniqueId,
    /// The least number that can share the first process's id, and the law of how many more do.
    first: (u64, Alias),
}

impl Groups {
    pub fn new(point: UniqueId) -> Self {
        let sharers = Counts::binomial(point.n - 1, 1.0 / point.ids as f64);
        Self { point, first: (sharers.least, Alias::new(&sharers.probabilities)) }
    }

    #[inline]
    fn has_loner(&self, rng: &mut Stream) -> bool {
        let UniqueId { n: mut left, mut ids } = self.point;
        let mut sharers = self.first.0 + self.first.1.pick(rng.next_u64()) as u64;
        while sharers > 0 {
            (left, ids) = (left - 1 - sharers, ids - 1);
            if left <= 1 || ids == 1 {
                return left == 1;
            }
            sharers = binomial(rng, left - 1, 1.0 / ids as f64);
        }
        true
    }
}

impl Kernel for Groups {
    fn worker(&self) -> Worker<'_> {
        Box::new(move |block, tallies| {
            let (n, cut, mut rng) = (self.point.n, self.point.cut(tallies.cut()), block.streams.block(block.index));
            for _ in 0..block.trials {
                tallies.record(elect(n, block, cut, |_| (n * n, if self.has_loner(&mut rng) { 1 } else { n })));
            }
        })
    }
}
