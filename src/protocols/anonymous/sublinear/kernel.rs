//! The kernel of the sublinear election, which samples all the requests of a candidate in a few draws.
//!
//! It takes the candidates by falling rank, so that a referee answers the first one that asks it. A process is *fresh*
//! if nobody has asked it yet. All that matters about a candidate is how many of its referees are fresh, since just
//! those answer it, and that number is hypergeometric.

use super::rules::{Sublinear, Totals};
use crate::model::{Kernel, Outcome, Worker};
use crate::random::{Stream, below, binomial};

/// A hypergeometric sample of up to this size is drawn one item at a time.
const MAX_DIRECT_DRAWS: u64 = 48;

pub(super) struct CandidateKernel {
    election: Sublinear,
}

impl CandidateKernel {
    pub(super) fn new(election: Sublinear) -> Self {
        Self { election }
    }

    fn elect(&self, rng: &mut Stream) -> Outcome {
        let Sublinear { n, candidate_chance, referees } = self.election;
        let candidates = binomial(rng, n, candidate_chance);
        let mut fresh = n;
        // Nobody asks itself, so it matters how many of the candidates still to come are fresh.
        let mut fresh_candidates = candidates;
        let mut leaders = 0;
        for candidates_left in (1..=candidates).rev() {
            let is_fresh_itself = below(rng, candidates_left) < fresh_candidates;
            let fresh_others = fresh - u64::from(is_fresh_itself);
            fresh_candidates -= u64::from(is_fresh_itself);

            let answers = hypergeometric(rng, n - 1, fresh_others, referees);
            let answers_from_candidates = hypergeometric(rng, fresh_others, fresh_candidates, answers);
            fresh -= answers;
            fresh_candidates -= answers_from_candidates;
            leaders += u64::from(answers == referees);
        }
        Totals { requests: candidates * referees, answers: n - fresh, leaders }.outcome()
    }
}

impl Kernel for CandidateKernel {
    fn worker(&self) -> Worker<'_> {
        Box::new(move |block, tallies| {
            let mut rng = block.streams.block(block.index);
            for _ in 0..block.trials {
                if block.cancel.is_raised() {
                    return;
                }
                tallies.record(self.elect(&mut rng));
            }
        })
    }
}

/// How many marked items are among `drawn` that are taken without replacement from a `population` with `marked` of them.
///
/// Taking each item by a coin gives a fair sample of nearly the right size. A much smaller draw then adds what is
/// missing, or puts back what is too many.
fn hypergeometric(rng: &mut Stream, population: u64, marked: u64, drawn: u64) -> u64 {
    // The distribution stays the same if these two are swapped, so the smaller is drawn.
    let (drawn, marked) = if drawn <= marked { (drawn, marked) } else { (marked, drawn) };
    if marked == population {
        return drawn;
    }
    if drawn <= MAX_DIRECT_DRAWS {
        let mut hits = 0;
        for taken in 0..drawn {
            hits += u64::from(below(rng, population - taken) < marked - hits);
        }
        return hits;
    }

    let chance = drawn as f64 / population as f64;
    let hits = binomial(rng, marked, chance);
    let misses = binomial(rng, population - marked, chance);
    let taken = hits + misses;
    if taken <= drawn {
        hits + hypergeometric(rng, population - taken, marked - hits, drawn - taken)
    } else {
        hits - hypergeometric(rng, taken, hits, taken - drawn)
    }
}
