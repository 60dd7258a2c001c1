//! The exact law of a number of rounds, slots or steps.

use crate::model::{Exact, Statistic};
use crate::numerics::waiting::Tails;

/// The tails after 0, 1, 2, … steps, up to where the wait is as good as over.
pub struct TailTable(Vec<Tails>);

impl TailTable {
    /// A wait that takes at least one step.
    pub fn new() -> Self {
        Self(vec![Tails::NOT_YET])
    }

    /// The step that the next entry is for.
    pub fn next_step(&self) -> f64 {
        self.0.len() as f64
    }

    /// The chance that the wait outlasts the table.
    pub fn beyond(&self) -> Exact {
        self.0[self.0.len() - 1].beyond
    }

    /// Adds a step. Each chance may be wrong by a `share` of itself, and by the probability that was `dropped`.
    pub fn push(&mut self, within: f64, beyond: f64, share: f64, dropped: f64) {
        let [within, beyond] =
            [within, beyond].map(|chance| Exact { value: chance.min(1.0), error: chance * share + dropped });
        self.0.push(Tails { within, beyond });
    }

    /// The mean of a total that grows by `gain(t)` if the wait outlasts step t.
    pub fn total(&self, gain: impl Fn(usize) -> f64) -> Exact {
        // What outlasts the table is expected to end in less time than the table has taken.
        let unseen = self.unseen() * (0..self.0.len()).map(|step| gain(step + self.0.len())).sum::<f64>();
        self.0.iter().enumerate().rev().fold(Exact { value: 0.0, error: unseen }, |sum, (step, tails)| {
            let value = sum.value + gain(step) * tails.beyond.value;
            Exact { value, error: sum.error + gain(step) * tails.beyond.error + f64::EPSILON * value }
        })
    }

    pub fn statistics(&self, statistics: &[Statistic]) -> Vec<Exact> {
        let mean = self.total(|_| 1.0);
        let over = Tails {
            within: Exact { value: 1.0, error: self.unseen() },
            beyond: Exact { value: 0.0, error: self.unseen() },
        };
        let answer = |&statistic: &Statistic| match statistic {
            Statistic::Mean => Some(mean),
            Statistic::StdDev => Some(Exact::deviation(mean, self.total(|step| 2.0 * step as f64 + 1.0))),
            _ => statistic.of_tails(true, mean.value, |t| Some(self.0.get(t as usize).copied().unwrap_or(over))),
        };
        statistics.iter().filter_map(answer).collect()
    }

    fn unseen(&self) -> f64 {
        self.beyond().value + self.beyond().error
    }
}
