//! The exact rounds of `unique-id`.
//!
//! All rounds are alike, so their number is geometric, and only the chance that a round has a unique id is needed.
//! Where success is rare, that chance is summed directly. Elsewhere the chance of failure is computed, as it may be the
//! tiny one. In the formulas, K is the number of ids.

use crate::model::{Cancel, Exact, Reach, Statistic};
use crate::numerics::counts::{Counts, NEGLIGIBLE};
use crate::numerics::waiting::Tails;
use crate::protocols::anonymous::itai_rodeh::unique_id::UniqueId;

/// If a round is expected to have fewer unique ids than this, success is rare enough to be summed directly.
const FEW_UNIQUE_IDS: f64 = 0.9;

/// The sum for the chance of success stops before this term.
const MAX_TERMS: u64 = 30;

/// The longest computation that is attempted.
const MAX_SECONDS: f64 = 30.0;

/// The chances that a round succeeds and that it fails. Each has its own accuracy.
#[derive(Clone, Copy)]
pub struct Geometric {
    success: Exact,
    failure: Exact,
}

impl Geometric {
    /// Roughly how many seconds [`Geometric::new`] takes, or why it does not give this statistic.
    pub(super) fn reach(election: UniqueId, statistic: Statistic) -> Reach {
        let unique_ids = election.mean_unique_ids();
        if unique_ids < 1e-250 {
            return Err("the mean is above 1e250 rounds".to_owned());
        }
        if matches!(statistic, Statistic::Quantile(_)) && unique_ids < 5e-18 {
            return Err("quantiles need a mean below 2e17 rounds".to_owned());
        }
        if unique_ids < FEW_UNIQUE_IDS {
            return Ok(0.0);
        }
        let seconds = seconds_for_failure_chance(election);
        if seconds > MAX_SECONDS {
            return Err("this many processes need more ids, or far fewer".to_owned());
        }
        Ok(seconds)
    }

    /// Returns `None` if it is cancelled.
    pub(super) fn new(election: UniqueId, cancel: &Cancel) -> Option<Self> {
        if election.mean_unique_ids() < FEW_UNIQUE_IDS {
            let success = success_chance(election);
            Some(Self { success, failure: complement(success) })
        } else {
            let failure = failure_chance(election, cancel)?;
            Some(Self { success: complement(failure), failure })
        }
    }

    /// The mean rounds, 1/success.
    pub(super) fn mean(self) -> Exact {
        Exact::relative(1.0 / self.success.value, 2.0 * self.success.error / self.success.value)
    }

    /// The standard deviation of the rounds, √failure/success.
    pub(super) fn deviation(self) -> Exact {
        let mean = self.mean();
        let root = self.failure.value.sqrt();
        let root_error = self.failure.error.sqrt().min(self.failure.error / root);
        Exact { value: root * mean.value, error: 2.0 * (root_error * mean.value + root * mean.error) }
    }

    /// The tails after a whole number of rounds, from 1 up. The election goes beyond them with chance failure^rounds.
    pub(super) fn tails(self, rounds: f64) -> Tails {
        let estimate = self.log_chance_all_fail(rounds, 0.0);
        let lower = self.log_chance_all_fail(rounds, -1.0);
        let upper = self.log_chance_all_fail(rounds, 1.0);
        let bracket = |chance_from_log: fn(f64) -> f64| {
            let value = chance_from_log(estimate);
            let width = (chance_from_log(upper) - chance_from_log(lower)).abs();
            Exact { value, error: width + f64::EPSILON * value + f64::MIN_POSITIVE }
        };
        Tails { within: bracket(|log| -libm::expm1(log)), beyond: bracket(libm::exp) }
    }

    /// The logarithm of the chance that all `rounds` fail, shifted by `shift` times the bound on its error.
    fn log_chance_all_fail(self, rounds: f64, shift: f64) -> f64 {
        // The smaller of the two chances is the more accurate one.
        let log_failure = if self.success.value < 0.5 {
            libm::log1p(shift * self.success.error - self.success.value)
        } else {
            libm::log((self.failure.value + shift * self.failure.error).max(0.0))
        };
        rounds * log_failure * (1.0 - shift * 4.0 * f64::EPSILON)
    }
}

fn complement(chance: Exact) -> Exact {
    Exact { value: 1.0 - chance.value, error: chance.error + f64::EPSILON }
}

/// The chance that some id is unique, by inclusion and exclusion over the sets of j ids that are:
///
/// ```text
/// Σ_j (−1)^(j + 1) · C(K, j) · N(N − 1)…(N − j + 1)/K^j · (1 − j/K)^(N − j)
/// ```
///
/// The last factor is the chance that the other processes avoid those ids. The j-th term falls like 1/j!, so little cancels.
fn success_chance(UniqueId { n, ids }: UniqueId) -> Exact {
    let mut sum = Exact::sure(0.0);
    // This is the j-th term without its last factor.
    let mut coefficient = -1.0;
    for j in 1..ids.min(MAX_TERMS) {
        coefficient *= -((ids + 1 - j) as f64) / ids as f64 * (n + 1 - j) as f64 / j as f64;
        let log_others_avoid = (n - j) as f64 * libm::log1p(-(j as f64) / ids as f64);
        let term = coefficient * libm::exp(log_others_avoid);
        sum.value += term;
        // An exponential magnifies the rounding of its argument by the size of that argument.
        sum.error += term.abs() * f64::EPSILON * (40.0 - 8.0 * log_others_avoid);
    }
    sum
}

/// The chance that no id is unique, by a recurrence that never subtracts.
///
/// It sets aside one *group* after another: any process, and all the others that share its id. If m processes and i ids
/// are left, the number of those others is Binomial(m − 1, 1/i). The round fails if every group has at least two.
fn failure_chance(election: UniqueId, cancel: &Cancel) -> Option<Exact> {
    let mut grouping = Grouping { groups: 0, min_grouped: 0, chances: vec![1.0], failure: 0.0, dropped: 0.0 };
    while !grouping.chances.is_empty() {
        if cancel.is_raised() {
            return None;
        }
        grouping.add_group(election);
        grouping.drop_negligible_ends();
    }
    let rounding = grouping.failure * grouping.groups as f64 * 200.0 * f64::EPSILON;
    Some(Exact { value: grouping.failure, error: grouping.dropped + rounding })
}

/// The state of the recurrence in [`failure_chance`].
struct Grouping {
    /// How many groups have been set aside.
    groups: u64,
    /// The number of processes that the first entry of `chances` is for.
    min_grouped: u64,
    /// The chances that each group so far has at least two processes, and that together they have `min_grouped`,
    /// `min_grouped + 1`, … of them.
    chances: Vec<f64>,
    /// The chance that the round is already known to fail.
    failure: f64,
    /// The total of the chances that were left out as negligible.
    dropped: f64,
}

impl Grouping {
    fn add_group(&mut self, UniqueId { n, ids }: UniqueId) {
        let ids_left = ids - self.groups;
        let mut next_chances = Vec::new();
        for (grouped, &chance) in (self.min_grouped..=n).zip(&self.chances) {
            let processes_left = n - grouped;
            // With one id left, all the remaining processes are the last group.
            if processes_left == 0 || ids_left == 1 {
                if processes_left != 1 {
                    self.failure += chance;
                }
                continue;
            }
            for (sharers, sharers_chance) in Counts::binomial(processes_left - 1, 1.0 / ids_left as f64).iter() {
                if sharers > 0 {
                    let index = (grouped + 1 + sharers - self.min_grouped) as usize;
                    next_chances.resize(next_chances.len().max(index + 1), 0.0);
                    next_chances[index] += chance * sharers_chance;
                }
            }
            // The binomial table leaves out its far ends.
            self.dropped += 10.0 * NEGLIGIBLE * chance;
        }
        self.chances = next_chances;
        self.groups += 1;
    }

    fn drop_negligible_ends(&mut self) {
        let matters = |chance: &f64| *chance > NEGLIGIBLE;
        let start = self.chances.iter().position(matters).unwrap_or(0);
        let end = self.chances.iter().rposition(matters).map_or(0, |last| last + 1);
        self.dropped += self.chances[..start].iter().chain(&self.chances[end..]).sum::<f64>();
        self.chances.truncate(end);
        self.chances.drain(..start);
        self.min_grouped += start as u64;
    }
}

/// Roughly how long [`failure_chance`] takes.
fn seconds_for_failure_chance(UniqueId { n, ids }: UniqueId) -> f64 {
    let processes_per_id = n as f64 / ids as f64;
    // Each group is a single process with a chance of about exp(−N/K), which soon leaves nothing to follow.
    let groups = (50.0 * libm::exp(processes_per_id)).min(ids.min(n) as f64);
    let spread_of_totals = 1.0 + (groups * processes_per_id).sqrt();
    let table_width = 25.0 + 20.0 * processes_per_id.sqrt();
    1e-7 * groups * spread_of_totals * table_width
}
