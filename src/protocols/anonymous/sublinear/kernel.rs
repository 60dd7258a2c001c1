//! All the requests of a candidate in a few draws.
//!
//! Take the candidates by falling rank. A referee answers the first that asks it, so all that matters
//! is how many of a candidate's referees are fresh: not asked before.

use super::{Sublinear, outcome};
use crate::model::{Kernel, Outcome, Worker};
use crate::random::{Stream, below, binomial};

pub struct ByCandidates(pub Sublinear);

/// How many are marked among `drawn` that are taken without replacement from `all`, of which `marked` are marked.
///
/// Taking each by a coin gives a fair sample of nearly the right size, and a much smaller draw puts that right.
fn hypergeometric(rng: &mut Stream, all: u64, marked: u64, drawn: u64) -> u64 {
    // The law is the same with these two swapped.
    let (drawn, marked) = (drawn.min(marked), drawn.max(marked));
    if marked == all {
        return drawn;
    }
    if drawn <= 48 {
        return (0..drawn).fold(0, |hits, taken| hits + u64::from(below(rng, all - taken) < marked - hits));
    }
    let share = drawn as f64 / all as f64;
    let hits = binomial(rng, marked, share);
    let taken = hits + binomial(rng, all - marked, share);
    if taken <= drawn {
        hits + hypergeometric(rng, all - taken, marked - hits, drawn - taken)
    } else {
        hits - hypergeometric(rng, taken, hits, taken - drawn)
    }
}

impl ByCandidates {
    fn elect(&self, rng: &mut Stream) -> Outcome {
        let Sublinear { n, chance, referees } = self.0;
        let candidates = binomial(rng, n, chance);
        // Nobody asks itself, so it matters which of the candidates still to come are fresh.
        let (mut fresh, mut fresh_to_come, mut leaders) = (n, candidates, 0);
        for to_come in (1..=candidates).rev() {
            let itself = u64::from(below(rng, to_come) < fresh_to_come);
            fresh_to_come -= itself;
            let answers = hypergeometric(rng, n - 1, fresh - itself, referees);
            fresh_to_come -= hypergeometric(rng, fresh - itself, fresh_to_come, answers);
            fresh -= answers;
            leaders += u64::from(answers == referees);
        }
        outcome(candidates * referees, n - fresh, leaders)
    }
}

impl Kernel for ByCandidates {
    fn worker(&self) -> Worker<'_> {
        Box::new(move |block, tallies| {
            let mut rng = block.streams.block(block.index);
            for _ in (0..block.trials).take_while(|_| !block.cancel.is_raised()) {
                tallies.record(self.elect(&mut rng));
            }
        })
    }
}
