//! The exact rounds and flips, from the Markov chain of the number of candidates.
//!
//! Let p_t(k) be the chance of k candidates after t rounds. The election is over at k = 0 or 1. From any greater k the
//! number that stay is Binomial(k, r), except that with replay none staying leads back to k. So
//!
//! ```text
//! P(rounds > t) = Σ p_t(k)        E[flips] = Σ_t Σ k p_t(k)        over k ≥ 2
//! ```
//!
//! While many are left, no round is replayed and nobody wins. So after t such rounds each process is still there with
//! chance r^t, whatever became of the others, and p_t is Binomial(N, r^t). That skips all the large values of k.

use super::rules::CoinFlip;
use crate::error::{Error, Result};
use crate::markov::TailTable;
use crate::model::{Cancel, Exact};
use crate::numerics::counts::{Counts, NEGLIGIBLE};

/// If this many candidates are expected to be left, the chance that fewer than two are is negligible.
const MANY_CANDIDATES: f64 = 64.0;

/// All that is known exactly about one election.
pub(super) struct Solution {
    pub(super) rounds: TailTable,
    pub(super) mean_flips: Exact,
    pub(super) winner_chance: Exact,
}

impl Solution {
    pub(super) fn new(election: &CoinFlip, cancel: &Cancel) -> Result<Self> {
        let mut totals = Totals { election, rounds: TailTable::new(), mean_flips: Exact::sure(0.0) };
        let survival_chance = totals.skip_crowded_rounds();
        let mut chain = CandidateChain::new(election, survival_chance);
        while totals.rounds.remaining() > NEGLIGIBLE {
            if cancel.is_raised() {
                return Err(Error::Interrupted);
            }
            let mean_candidates = chain.play_round();
            totals.add_round(mean_candidates, &chain);
        }

        let winner_chance = chain.winner_chance();
        let error = winner_chance * totals.relative_error() + totals.absolute_error();
        Ok(Self {
            rounds: totals.rounds,
            mean_flips: totals.mean_flips,
            winner_chance: Exact { value: winner_chance, error },
        })
    }
}

/// The distribution of the number of candidates, from round to round.
struct CandidateChain<'a> {
    election: &'a CoinFlip,
    /// The chances p_t(k), by k. Elections that are over gather at 0 and 1.
    chances: Vec<f64>,
    /// The distribution of how many of k candidates stay, by k. Each is made when it is first needed.
    stayer_tables: Vec<Option<Counts>>,
}

impl<'a> CandidateChain<'a> {
    /// Begins where each process is still a candidate with a `survival_chance` of its own.
    fn new(election: &'a CoinFlip, survival_chance: f64) -> Self {
        let candidates = if survival_chance < 1.0 {
            Counts::binomial(election.n, survival_chance)
        } else {
            Counts { min_value: election.n, probabilities: vec![1.0] }
        };
        let mut chances = vec![0.0; candidates.min_value as usize];
        chances.extend(candidates.probabilities);
        let stayer_tables = chances.iter().map(|_| None).collect();
        Self { election, chances, stayer_tables }
    }

    /// Goes on by one round, and returns the mean number of candidates that flip in it.
    fn play_round(&mut self) -> f64 {
        let mut mean_candidates = 0.0;
        // The number of candidates never rises, so going upward can work in place and moves no chance twice.
        for candidates in 2..self.chances.len() {
            let chance = std::mem::take(&mut self.chances[candidates]);
            if chance <= NEGLIGIBLE * NEGLIGIBLE {
                continue;
            }
            mean_candidates += chance * candidates as f64;
            let table = self.stayer_tables[candidates]
                .get_or_insert_with(|| Counts::binomial(candidates as u64, self.election.stay_chance));
            for (stayers, step_chance) in table.iter() {
                let next = self.election.next_candidates(candidates as u64, stayers);
                self.chances[next as usize] += chance * step_chance;
            }
        }
        let max_candidates = self.chances.iter().rposition(|&chance| chance > 0.0).unwrap_or(0);
        self.chances.truncate(max_candidates.max(1) + 1);
        mean_candidates
    }

    fn winner_chance(&self) -> f64 {
        self.chances[1]
    }

    fn finished_chance(&self) -> f64 {
        self.chances[0] + self.chances[1]
    }

    fn unfinished_chance(&self) -> f64 {
        self.chances[2..].iter().sum()
    }
}

/// What the rounds so far add up to, with bounds on the errors.
struct Totals<'a> {
    election: &'a CoinFlip,
    rounds: TailTable,
    mean_flips: Exact,
}

impl Totals<'_> {
    /// Adds the rounds after which many candidates are left. Returns the chance that a process survives them all.
    fn skip_crowded_rounds(&mut self) -> f64 {
        let n = self.election.n as f64;
        let mut survival_chance = 1.0;
        while n * survival_chance * self.election.stay_chance >= MANY_CANDIDATES {
            self.add_flips(n * survival_chance);
            self.rounds.push_chances(0.0, 1.0, 0.0, NEGLIGIBLE);
            survival_chance *= self.election.stay_chance;
        }
        survival_chance
    }

    /// Adds a round that the `chain` has just played.
    fn add_round(&mut self, mean_candidates: f64, chain: &CandidateChain<'_>) {
        self.add_flips(mean_candidates);
        let relative_error = self.relative_error();
        let absolute_error = self.absolute_error();
        self.rounds.push_chances(chain.finished_chance(), chain.unfinished_chance(), relative_error, absolute_error);
    }

    fn add_flips(&mut self, mean_candidates: f64) {
        let rounding = mean_candidates * (self.relative_error() + f64::EPSILON * self.next_round());
        let truncation = self.absolute_error() * self.election.n as f64;
        self.mean_flips.value += mean_candidates;
        self.mean_flips.error += rounding + truncation;
    }

    /// The rounding of a chance in the next round. It grows with the rounds, and with the width of the binomial tables.
    fn relative_error(&self) -> f64 {
        200.0 * f64::EPSILON * (self.next_round() + 1.0 / self.election.rare_chance())
    }

    /// The chance that is lost by the next round, because the binomial tables leave out their far ends.
    fn absolute_error(&self) -> f64 {
        10.0 * NEGLIGIBLE * self.next_round()
    }

    fn next_round(&self) -> f64 {
        self.rounds.next_step() as f64
    }
}
