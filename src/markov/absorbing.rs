//! The time until a Markov chain reaches a stable state, computed for every start at once.
//!
//! Let P be the transition matrix, with the rows of the stable states set to 0. If a step out of each state has a cost
//! c, the expected total costs x solve (I − P)·x = c. The mean time and its mean square are two such totals.

use super::stepping::SteppedTails;
use super::transitions::{StartDistribution, TimeKind, Transitions, averaging_error};
use crate::error::{Error, Result};
use crate::model::{Cancel, Statistic};
use crate::numerics::{Exact, solver};

/// The solver aims for this relative residual, where rounding allows it.
const TARGET_RESIDUAL: f64 = 1e-12;

/// A solution with a larger relative error is reported as a failure.
const MAX_RELATIVE_ERROR: f64 = 1e-4;

/// A Markov chain that ends when it reaches a stable state.
pub struct AbsorbingChain<'a, T> {
    transitions: T,
    time: TimeKind,
    /// For each state, the mean time until the next step. It is 0 for the stable states, and only for them.
    holding_times: Vec<f64>,
    cancel: &'a Cancel,
}

/// A value for each state of a chain.
pub struct StateValues {
    pub values: Vec<f64>,
    /// A bound on the relative error of every value.
    pub relative_error: f64,
}

impl StateValues {
    /// The expected value at the first state.
    pub fn average(&self, start: &StartDistribution) -> Exact {
        Exact::relative(start.average(&self.values), self.relative_error)
    }
}

impl<'a, T: Transitions> AbsorbingChain<'a, T> {
    /// `holding_times` has the mean time until the next step for each state, and 0 for a stable one.
    pub fn new(transitions: T, time: TimeKind, holding_times: Vec<f64>, cancel: &'a Cancel) -> Self {
        Self { transitions, time, holding_times, cancel }
    }

    pub fn transitions(&self) -> &T {
        &self.transitions
    }

    /// Statistics of the time from a `start` until a stable state.
    ///
    /// `known_means` saves solving for [`AbsorbingChain::mean_times`] again. For probabilities and quantiles the chain
    /// is stepped, at most `max_steps` times.
    pub fn statistics(
        &mut self,
        start: &StartDistribution,
        statistics: &[Statistic],
        known_means: Option<&StateValues>,
        max_steps: usize,
    ) -> Result<Vec<Exact>> {
        let wants_std_dev = statistics.contains(&Statistic::StdDev);
        let mut mean = None;
        let mut std_dev = None;
        if wants_std_dev || statistics.contains(&Statistic::Mean) {
            let means = match known_means {
                Some(means) => means,
                None => &self.mean_times()?,
            };
            let mean_time = means.average(start);
            mean = Some(mean_time);
            if wants_std_dev {
                std_dev = Some(Exact::std_dev(mean_time, self.mean_squares(means)?.average(start)));
            }
        }

        let mut tails = SteppedTails::new(&mut self.transitions, &self.holding_times, start, max_steps, self.cancel);
        let mut values = Vec::new();
        for &statistic in statistics {
            let value = match statistic {
                Statistic::Mean => mean,
                Statistic::StdDev => std_dev,
                _ => statistic.of_tails(true, 1.0, |steps| tails.after(steps)),
            };
            values.push(value.ok_or_else(|| stepping_failure(self.cancel))?);
        }
        Ok(values)
    }

    /// The mean time to stabilize from each state.
    pub fn mean_times(&mut self) -> Result<StateValues> {
        self.solve(&self.holding_times.clone())
    }

    /// The mean total cost from each state, where a step out of a state has a positive `cost(state)`.
    pub fn mean_costs(&mut self, mut cost: impl FnMut(usize) -> f64) -> Result<StateValues> {
        let mut costs = vec![0.0; self.holding_times.len()];
        for (state, &holding_time) in self.holding_times.iter().enumerate() {
            if holding_time > 0.0 {
                costs[state] = cost(state);
            }
        }
        self.solve(&costs)
    }

    /// The mean square of the time from each state.
    ///
    /// A step that takes H and leaves a time T′ adds `E[H²] + 2·E[H]·E[T′]` to the mean square. With the mean time m from
    /// its state, that is 2m − 1 in discrete time, and `2m·E[H]` for an exponential H.
    fn mean_squares(&mut self, means: &StateValues) -> Result<StateValues> {
        let correction = f64::from(self.time == TimeKind::Discrete);
        let cost = |(holding_time, mean): (&f64, &f64)| holding_time * (2.0 * mean - correction);
        let costs: Vec<f64> = self.holding_times.iter().zip(&means.values).map(cost).collect();
        let mut squares = self.solve(&costs)?;
        squares.relative_error += 2.0 * means.relative_error;
        Ok(squares)
    }

    /// Solves (I − P)·x = `costs`.
    ///
    /// The inverse of I − P has no negative entry. So if the residual is at most some share of each cost, the error is
    /// at most the same share of each total.
    fn solve(&mut self, costs: &[f64]) -> Result<StateValues> {
        let rounding = self.transitions.rounding();
        let min_cost = costs.iter().copied().filter(|&cost| cost > 0.0).fold(f64::INFINITY, f64::min);
        // The relative residual that rounding alone can cause or hide.
        let noise = |x: &[f64]| rounding * max_magnitude(x) / min_cost;
        let tolerance = |x: &[f64]| noise(x).max(TARGET_RESIDUAL);
        let multiply = |x: &[f64], product: &mut [f64]| {
            self.multiply(x, product);
            !self.cancel.is_raised()
        };
        let solution = solver::solve(costs, tolerance, multiply).ok_or(Error::Interrupted)?;

        let values = solution.x;
        let relative_error = solution.residual + noise(&values) + averaging_error(values.len());
        if relative_error > MAX_RELATIVE_ERROR || !values.iter().all(|value| value.is_finite()) {
            return Err(Error::failed(format!(
                "the Markov chain could be solved only to {relative_error:.0e}; \
                 use a less extreme probability, and check that every start can stabilize"
            )));
        }
        Ok(StateValues { values, relative_error })
    }

    /// Writes (I − P)·x.
    fn multiply(&mut self, x: &[f64], product: &mut [f64]) {
        self.transitions.apply(x, product);
        for (entry, (&x, &holding_time)) in product.iter_mut().zip(x.iter().zip(&self.holding_times)) {
            *entry = if holding_time > 0.0 { x - *entry } else { x };
        }
    }
}

fn max_magnitude(vector: &[f64]) -> f64 {
    vector.iter().fold(0.0, |largest, x| largest.max(x.abs()))
}

/// Why stepping gave no answer.
fn stepping_failure(cancel: &Cancel) -> Error {
    if cancel.is_raised() {
        return Error::Interrupted;
    }
    Error::failed("the Markov chain's tail did not settle in time; ask for an earlier time or a lower quantile")
}
