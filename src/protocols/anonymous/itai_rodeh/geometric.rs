//! The exact rounds of `unique-id`. All rounds are alike, so only the chance that one has a unique id is needed.

use super::unique_id::UniqueId;
use crate::model::{Cancel, Reach, Statistic};
use crate::numerics::Exact;
use crate::numerics::counts::{Counts, NEGLIGIBLE};
use crate::numerics::waiting::Tails;

/// With fewer unique ids than this to be expected, success is rare enough to be summed directly.
const FEW: f64 = 0.9;

/// The longest computation that is attempted.
const MAX_SECONDS: f64 = 30.0;

/// The chances that a round succeeds and that it fails. Each has its own accuracy.
#[derive(Clone, Copy)]
pub struct Geometric {
    success: Exact,
    failure: Exact,
}

/// By inclusion and exclusion over the ids that are unique. The j-th term falls like 1/j!, so little cancels.
fn success(UniqueId { n, ids }: UniqueId) -> Exact {
    let (mut sum, mut ways, k) = (Exact::sure(0.0), -1.0, ids as f64);
    for j in 1..ids.min(30) {
        ways *= -((ids + 1 - j) as f64) / k * (n + 1 - j) as f64 / j as f64;
        let exponent = (n - j) as f64 * libm::log1p(-(j as f64) / k);
        let term = ways * libm::exp(exponent);
        sum.value += term;
        sum.error += term.abs() * f64::EPSILON * (40.0 - 8.0 * exponent);
    }
    sum
}

/// By setting aside one group of processes with the same id after another, which never subtracts.
fn failure(UniqueId { n, ids }: UniqueId, cancel: &Cancel) -> Option<Exact> {
    // The chance that the groups so far, none of one process, hold `least`, `least + 1`, … processes.
    let (mut least, mut chances) = (0, vec![1.0]);
    let (mut failure, mut dropped, mut groups) = (0.0, 0.0, 0);
    while !chances.is_empty() {
        (!cancel.is_raised()).then_some(())?;
        let mut next = Vec::new();
        for (left, &chance) in (0..=n - least).rev().zip(&chances) {
            if left == 0 || groups + 1 == ids {
                failure += if left == 1 { 0.0 } else { chance };
                continue;
            }
            let sharers = Counts::binomial(left - 1, 1.0 / (ids - groups) as f64);
            for (count, share) in sharers.iter().filter(|&(count, _)| count > 0) {
                let index = (n - left + 1 + count - least) as usize;
                next.resize(next.len().max(index + 1), 0.0);
                next[index] += chance * share;
            }
            // What the table leaves out.
            dropped += 10.0 * NEGLIGIBLE * chance;
        }
        let matters = |chance: &f64| *chance > NEGLIGIBLE;
        let first = next.iter().position(matters).unwrap_or(0);
        let end = next.iter().rposition(matters).map_or(0, |last| last + 1);
        dropped += next[..first].iter().chain(&next[end..]).sum::<f64>();
        (least, chances, groups) = (least + first as u64, next[first..end].to_vec(), groups + 1);
    }
    Some(Exact { value: failure, error: dropped + failure * groups as f64 * 200.0 * f64::EPSILON })
}

impl Geometric {
    pub fn reach(point: UniqueId, statistic: Statistic) -> Reach {
        let (loners, crowding) = (point.loners(), point.n as f64 / point.ids as f64);
        // Each group is a single process with a chance of about exp(−crowding), which soon leaves nothing to follow.
        let groups = (50.0 * libm::exp(crowding)).min(point.ids.min(point.n) as f64);
        let seconds = 1e-7 * groups * (1.0 + (groups * crowding).sqrt()) * (25.0 + 20.0 * crowding.sqrt());
        match statistic {
            _ if loners < 1e-250 => Err("the mean is above 1e250 rounds".to_owned()),
            Statistic::Quantile(_) if loners < 5e-18 => Err("quantiles need a mean below 2e17 rounds".to_owned()),
            _ if loners < FEW => Ok(0.0),
            _ if seconds > MAX_SECONDS => Err("this many processes need more ids, or far fewer".to_owned()),
            _ => Ok(seconds),
        }
    }

    /// There is no result if it is cancelled.
    pub fn new(point: UniqueId, cancel: &Cancel) -> Option<Self> {
        let rest = |chance: Exact| Exact { value: 1.0 - chance.value, error: chance.error + f64::EPSILON };
        if point.loners() < FEW {
            let success = success(point);
            return Some(Self { success, failure: rest(success) });
        }
        failure(point, cancel).map(|failure| Self { success: rest(failure), failure })
    }

    pub fn mean(self) -> Exact {
        Exact::relative(1.0 / self.success.value, 2.0 * self.success.error / self.success.value)
    }

    pub fn deviation(self) -> Exact {
        let (mean, Exact { value, error }) = (self.mean(), self.failure);
        let root_error = error.sqrt().min(error / value.sqrt());
        Exact { value: value.sqrt() * mean.value, error: 2.0 * (root_error * mean.value + value.sqrt() * mean.error) }
    }

    /// The tails after a whole number of rounds, from 1 up.
    pub fn tails(self, rounds: f64) -> Tails {
        // The logarithm of the chance that all fail: as computed, at its least and at its most.
        let logarithms = [0.0, -1.0, 1.0].map(|side: f64| {
            let one = match self.success.value < 0.5 {
                true => libm::log1p(side * self.success.error - self.success.value),
                false => libm::log((self.failure.value + side * self.failure.error).max(0.0)),
            };
            rounds * one * (1.0 - side * 4.0 * f64::EPSILON)
        });
        let bracket = |chance: fn(f64) -> f64| {
            let [value, least, most] = logarithms.map(chance);
            Exact { value, error: (most - least).abs() + f64::EPSILON * value + f64::MIN_POSITIVE }
        };
        Tails { within: bracket(|logarithm| -libm::expm1(logarithm)), beyond: bracket(libm::exp) }
    }
}
