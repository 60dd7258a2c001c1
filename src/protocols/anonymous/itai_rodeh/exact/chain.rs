//! The Markov chain of the number of candidates.
//!
//! Let p_t(k) be the chance that k ≥ 2 candidates are left after t rounds, and q(k, j) the chance that j of k survive a
//! round. The election begins with p_0(N) = 1, and is over when one candidate is left. If R is its number of rounds:
//!
//! ```text
//! p_{t+1}(j) = Σ_k p_t(k) q(k, j)         P(R > t) = Σ_k p_t(k)
//! E[R] = Σ_t P(R > t)                     E[R²] = Σ_t (2t + 1) P(R > t)
//! E[messages] = N Σ_t Σ_k p_t(k) laps(k)
//! ```
//!
//! Here laps(k) is the mean distance that all messages of a round cover, in laps of the ring. No term is subtracted,
//! so even tiny chances keep their relative accuracy.

use std::collections::BTreeMap;

use super::thinning::Thinning;
use crate::markov::TailTable;
use crate::model::{Cancel, Exact};
use crate::numerics::counts::NEGLIGIBLE;
use crate::numerics::waiting::Tails;

/// The rounds are followed until an election outlasts them with less than this probability.
const MIN_TAIL: f64 = 1e-290;

pub struct ChainSolution {
    tails: TailTable,
    pub(super) mean_rounds: Exact,
    pub(super) deviation_of_rounds: Exact,
    /// The mean of the messages, unless every round has the same number of them.
    pub(super) mean_messages: Option<Exact>,
}

impl ChainSolution {
    /// Returns `None` if it is cancelled.
    pub(super) fn new(thinning: Thinning, n: u64, cancel: &Cancel) -> Option<Self> {
        let laps = thinning.mean_laps(n);
        // What one round can add to the relative error. A binomial table's rounding grows with its width.
        let error_per_round = f64::EPSILON * (60.0 + 2.0 * (n as f64).sqrt());

        let mut chances = BTreeMap::from([(n, 1.0)]);
        let mut tails = TailTable::new();
        let mut finished = 0.0;
        let mut mean_rounds = 0.0;
        let mut mean_square_rounds = 0.0;
        let mut mean_laps = 0.0;
        while tails.remaining() > MIN_TAIL {
            let round = tails.next_step() as f64;
            let unfinished = tails.remaining();
            mean_rounds += unfinished;
            mean_square_rounds += (2.0 * round - 1.0) * unfinished;

            let min_chance = NEGLIGIBLE * NEGLIGIBLE * unfinished;
            let mut next_chances = BTreeMap::new();
            for (&candidates, &chance) in chances.iter().filter(|&(_, &chance)| chance > min_chance) {
                if cancel.is_raised() {
                    return None;
                }
                if let Some(laps) = &laps {
                    mean_laps += chance * laps.of(candidates);
                }
                thinning.for_each_outcome(candidates, |survivors, step_chance| {
                    *next_chances.entry(survivors).or_insert(0.0) += chance * step_chance;
                });
            }
            chances = next_chances;
            finished += chances.remove(&1).unwrap_or(0.0);
            tails.push(with_errors(finished, chances.values().sum(), round, error_per_round));
        }

        let relative_error = 2.0 * (mean_rounds + 1.0) * error_per_round;
        let mean_rounds = Exact::relative(mean_rounds, relative_error);
        Some(Self {
            tails,
            mean_rounds,
            deviation_of_rounds: Exact::std_dev(mean_rounds, Exact::relative(mean_square_rounds, relative_error)),
            mean_messages: laps.is_some().then(|| Exact::relative(mean_laps, relative_error).times(n as f64)),
        })
    }

    /// The chances that the election is over after a number of rounds, and that it is not.
    pub(super) fn tails(&self, rounds: usize) -> Tails {
        let past_the_end =
            Tails { within: Exact::relative(1.0, f64::EPSILON), beyond: Exact { value: 0.0, error: MIN_TAIL } };
        self.tails.get(rounds).unwrap_or(past_the_end)
    }
}

/// Puts bounds on the errors of the chances that the election is `finished` and `unfinished` after a `round`.
fn with_errors(finished: f64, unfinished: f64, round: f64, error_per_round: f64) -> Tails {
    let rounding = finished * round.min(50.0) * error_per_round;
    // In each round the binomial tables leave out their far ends.
    let truncation = round * 1e3 * NEGLIGIBLE;
    Tails {
        within: Exact { value: finished.min(1.0), error: rounding + truncation },
        beyond: Exact::relative(unfinished, round * error_per_round),
    }
}
