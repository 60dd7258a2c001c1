//! The exact distribution of a waiting time that is a whole number of rounds, slots or steps.
//!
//! A protocol computes the two *tails* of the wait W, P(W ≤ t) and P(W > t), for t = 1, 2, … in turn, and stops when
//! the second is negligible. Every statistic follows from that table. The moments are sums over it:
//!
//! ```text
//! E[W] = Σ P(W > t)        E[W²] = Σ (2t + 1) P(W > t)        over t = 0, 1, 2, …
//! ```

use crate::model::{Exact, Statistic};
use crate::numerics::waiting::Tails;

/// The tails of a wait after 0, 1, 2, … steps, up to where it is as good as over.
pub(crate) struct TailTable {
    rows: Vec<Tails>,
}

impl TailTable {
    /// The start of the table for a wait that takes at least one step.
    pub(crate) fn new() -> Self {
        Self { rows: vec![Tails::NOT_YET] }
    }

    /// The step that the next row is for.
    pub(crate) fn next_step(&self) -> usize {
        self.rows.len()
    }

    /// The chance that the wait outlasts the table.
    pub(crate) fn remaining(&self) -> f64 {
        self.last_row().beyond.value
    }

    /// Adds the row for the next step.
    pub(crate) fn push(&mut self, tails: Tails) {
        self.rows.push(tails);
    }

    /// Adds the row for the next step, from two chances that have the same bounds on their errors.
    pub(crate) fn push_chances(&mut self, within: f64, beyond: f64, relative_error: f64, absolute_error: f64) {
        let with_error =
            |chance: f64| Exact { value: chance.min(1.0), error: chance * relative_error + absolute_error };
        self.push(Tails { within: with_error(within), beyond: with_error(beyond) });
    }

    /// The tails after a number of steps, if the table reaches that far.
    pub(crate) fn get(&self, step: usize) -> Option<Tails> {
        self.rows.get(step).copied()
    }

    /// The mean of a total that grows by `gain(t)` for each step t that the wait outlasts: Σ gain(t) P(W > t).
    ///
    /// `gain` is called for steps up to twice the length of the table.
    pub(crate) fn expected_total(&self, gain: impl Fn(usize) -> f64) -> Exact {
        // A wait that outlasts the table is expected to end in less time than the table has taken.
        let length = self.rows.len();
        let gain_past_the_end: f64 = (length..2 * length).map(&gain).sum();
        let mut total = Exact { value: 0.0, error: self.max_remaining() * gain_past_the_end };
        // The smallest terms come first, so that rounding does not lose them.
        for (step, tails) in self.rows.iter().enumerate().rev() {
            total.value += gain(step) * tails.beyond.value;
            total.error = total.error + gain(step) * tails.beyond.error + f64::EPSILON * total.value;
        }
        total
    }

    /// The given statistics of the wait, in their order.
    pub(crate) fn statistics(&self, statistics: &[Statistic]) -> Vec<Exact> {
        let mean = self.expected_total(|_| 1.0);
        let past_the_end = Tails {
            within: Exact { value: 1.0, error: self.max_remaining() },
            beyond: Exact { value: 0.0, error: self.max_remaining() },
        };
        let tails = |step: f64| Some(self.get(step as usize).unwrap_or(past_the_end));
        let compute = |&statistic: &Statistic| match statistic {
            Statistic::Mean => Some(mean),
            Statistic::StdDev => Some(Exact::std_dev(mean, self.mean_square())),
            _ => statistic.of_tails(true, mean.value, tails),
        };
        statistics.iter().filter_map(compute).collect()
    }

    fn mean_square(&self) -> Exact {
        self.expected_total(|step| 2.0 * step as f64 + 1.0)
    }

    /// An upper bound on [`TailTable::remaining`] that allows for its error.
    fn max_remaining(&self) -> f64 {
        let beyond = self.last_row().beyond;
        beyond.value + beyond.error
    }

    fn last_row(&self) -> &Tails {
        &self.rows[self.rows.len() - 1]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Number;

    #[test]
    fn the_wait_for_heads_has_its_geometric_statistics() {
        let mut table = TailTable::new();
        while table.remaining() > 1e-22 {
            let beyond = table.remaining() / 2.0;
            table.push_chances(1.0 - beyond, beyond, f64::EPSILON, 0.0);
        }
        for (statistic, truth) in [
            (Statistic::Mean, 2.0),
            (Statistic::StdDev, 2f64.sqrt()),
            (Statistic::Within(Number::whole(2)), 0.75),
            (Statistic::Beyond(Number::whole(10)), 1.0 / 1024.0),
            (Statistic::Beyond(Number::whole(200)), 0.5f64.powi(200)),
            (Statistic::Quantile(Number::fraction(9, 10)), 4.0),
        ] {
            let exact = table.statistics(&[statistic])[0];
            assert!((exact.value - truth).abs() <= exact.error, "{statistic:?}: {exact:?} misses {truth}");
            assert!(exact.error < 1e-12, "{statistic:?}: {exact:?} is too rough");
        }
    }
}
