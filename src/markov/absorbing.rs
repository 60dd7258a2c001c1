//! Exact times until a Markov chain reaches a stable state, from every start at once.

use crate::error::{Error, Result};
use crate::model::{Cancel, Statistic};
use crate::numerics::waiting::Tails;
use crate::numerics::{Exact, solver};

/// The longest that a chain may be expected to be stepped.
pub const MAX_SECONDS: f64 = 300.0;

/// A chance below this is not followed further.
pub const SPENT: f64 = 1e-280;

/// The steps of a chain. A *place* numbers one of its states.
pub trait Transitions {
    /// Writes, for each place that is not stable, the expectation of `values` after a step.
    fn apply(&mut self, values: &[f64], expected: &mut [f64]);

    /// The relative error of that on positive values.
    fn rounding(&self) -> f64;
}

/// A Markov chain whose stable states end it.
pub struct Absorbing<'a, T> {
    pub(crate) transitions: T,
    pub(crate) in_steps: bool,
    /// The mean time until the next step or move; 0 once stable.
    pub(crate) waits: Vec<f64>,
    pub(crate) cancel: &'a Cancel,
}

/// A value for each place, all with one bound on their relative error.
pub struct Values {
    /// The values.
    pub values: Vec<f64>,
    /// The bound.
    pub error: f64,
}

/// The places that a trial can start from, each with its probability.
pub type Weights = [(usize, f64)];

impl Values {
    /// The mean over a start.
    pub fn at(&self, start: &Weights) -> Exact {
        Exact::relative(average(&self.values, start), self.error)
    }
}

/// Sums in runs, so that rounding grows with the root of the length.
fn average(values: &[f64], start: &Weights) -> f64 {
    start
        .chunks(start.len().isqrt().max(1))
        .map(|run| run.iter().map(|&(place, weight)| weight * values[place]).sum::<f64>())
        .sum()
}

impl<'a, T: Transitions> Absorbing<'a, T> {
    /// Statistics of the time from a start, for which the chain is stepped at most `most_steps` times. `means` may be known already.
    pub fn answer(
        &mut self,
        start: &Weights,
        statistics: &[Statistic],
        means: Option<&Values>,
        most_steps: usize,
    ) -> Result<Vec<Exact>> {
        let (wants, cancel) = (|wanted| statistics.contains(&wanted), self.cancel);
        let solved = (means.is_none() && (wants(Statistic::Mean) || wants(Statistic::StdDev)))
            .then(|| self.means())
            .transpose()?;
        let means = means.or(solved.as_ref());
        let mean = means.map(|means| means.at(start));
        let squares = means.filter(|_| wants(Statistic::StdDev)).map(|means| self.squares(means)).transpose()?;
        let mut tails = self.tails(start, most_steps);
        let answer = |&statistic| match statistic {
            Statistic::Mean => mean,
            Statistic::StdDev => Some(Exact::deviation(mean?, squares.as_ref()?.at(start))),
            statistic => statistic.of_tails(true, 1.0, |t| tails.at(t)),
        };
        statistics.iter().map(answer).collect::<Option<_>>().ok_or_else(|| match cancel.is_raised() {
            true => Error::Interrupted,
            false => Error::failed(
                "the Markov chain's tail did not settle in time; ask for an earlier time or a lower quantile",
            ),
        })
    }

    /// The expected sum of `costs` along the way to a stable state.
    ///
    /// The inverse of I − P has no negative entry, so a residual that is a small share of each cost
    /// means an error that is no greater a share of each sum.
    fn accumulate(&mut self, costs: &[f64]) -> Result<Values> {
        let (rounding, least) = (
            self.transitions.rounding(),
            costs.iter().copied().filter(|&cost| cost > 0.0).fold(f64::INFINITY, f64::min),
        );
        let noise = |x: &[f64]| rounding * x.iter().fold(0.0f64, |most, x| most.max(x.abs())) / least;
        let apply = |x: &[f64], out: &mut [f64]| {
            self.transitions.apply(x, out);
            out.iter_mut()
                .zip(x.iter().zip(&self.waits))
                .for_each(|(out, (x, &wait))| *out = if wait > 0.0 { x - *out } else { *x });
            !self.cancel.is_raised()
        };
        let (values, residual) = solver::solve(costs, |x| noise(x).max(1e-12), apply).ok_or(Error::Interrupted)?;
        let error = residual + noise(&values) + 2.0 * (costs.len() as f64).sqrt() * f64::EPSILON;
        if error > 1e-4 || !values.iter().all(|value| value.is_finite()) {
            return Err(Error::failed(format!(
                "the Markov chain could be solved only to {error:.0e}; use a less extreme probability, and check that every start can stabilize"
            )));
        }
        Ok(Values { values, error })
    }

    /// The mean time to stabilize.
    pub fn means(&mut self) -> Result<Values> {
        self.accumulate(&self.waits.clone())
    }

    /// The mean sum of a `cost` that each step has in the place that it leaves.
    pub fn costs(&mut self, mut cost: impl FnMut(usize) -> f64) -> Result<Values> {
        let each = self.waits.iter().enumerate().map(|(place, &wait)| if wait > 0.0 { cost(place) } else { 0.0 });
        self.accumulate(&each.collect::<Vec<_>>())
    }

    /// The mean square of the time.
    fn squares(&mut self, means: &Values) -> Result<Values> {
        let cost = |(wait, mean): (&f64, &f64)| wait * (2.0 * mean - f64::from(self.in_steps));
        let squares = self.accumulate(&self.waits.iter().zip(&means.values).map(cost).collect::<Vec<_>>())?;
        Ok(Values { error: squares.error + 2.0 * means.error, ..squares })
    }

    /// The tails of the number of steps from a start, worked out as far as they are asked for and at most to `most_steps`.
    fn tails<'b>(&'b mut self, start: &'b Weights, most_steps: usize) -> Stepwise<'a, 'b, T> {
        let track = |stable: bool| {
            let values: Vec<f64> = self.waits.iter().map(|&wait| f64::from((wait == 0.0) == stable)).collect();
            Track { history: vec![average(&values, start)], values, stable, decay: None }
        };
        Stepwise {
            beyond: track(false),
            within: track(true),
            next: vec![0.0; self.waits.len()],
            chain: self,
            start,
            most_steps,
        }
    }
}

/// Both tails, step by step. Neither is ever a difference, so both keep their relative accuracy.
struct Stepwise<'a, 'b, T> {
    chain: &'b mut Absorbing<'a, T>,
    start: &'b Weights,
    most_steps: usize,
    beyond: Track,
    within: Track,
    next: Vec<f64>,
}

struct Track {
    /// Whether this is the chance of being stable, or of not being.
    stable: bool,
    /// That chance from every place, after the steps so far.
    values: Vec<f64>,
    /// That chance from the start, after each step.
    history: Vec<f64>,
    /// Once all values shrink by nearly one factor, the least and the greatest. Those bound every later step too.
    decay: Option<(f64, f64)>,
}

impl<T: Transitions> Stepwise<'_, '_, T> {
    /// The chances of being stable after `steps` steps and of not being, unless that takes too many or is cancelled.
    fn at(&mut self, steps: f64) -> Option<Tails> {
        let beyond = self.chance(false, steps)?;
        let rest = Exact { value: 1.0 - beyond.value, error: beyond.error + f64::EPSILON };
        Some(Tails { within: if rest.value < 1e-3 { self.chance(true, steps)? } else { rest }, beyond })
    }

    fn chance(&mut self, stable: bool, steps: f64) -> Option<Exact> {
        let (track, rounding) =
            (if stable { &mut self.within } else { &mut self.beyond }, self.chain.transitions.rounding());
        while track.history.len() as f64 <= steps && track.decay.is_none() {
            if track.history.len() > self.most_steps || self.chain.cancel.is_raised() {
                return None;
            }
            self.chain.transitions.apply(&track.values, &mut self.next);
            let (mut least, mut greatest) = (1.0f64, 0.0f64);
            for ((value, &next), _) in
                track.values.iter_mut().zip(&self.next).zip(&self.chain.waits).filter(|(_, wait)| **wait > 0.0)
            {
                let ratio = next / std::mem::replace(value, next);
                (least, greatest) = (least.min(ratio), greatest.max(ratio));
            }
            track.history.push(average(&track.values, self.start));
            let spent = track.history[track.history.len() - 1] < SPENT;
            track.decay = (!track.stable && (greatest - least <= 8.0 * rounding || spent))
                .then_some((least - rounding, (greatest + rounding).min(1.0)));
        }
        let known = (steps as usize).min(track.history.len() - 1);
        let summing = 2.0 * (self.start.len() as f64).sqrt() * f64::EPSILON;
        let chance = Exact::relative(track.history[known], known as f64 * rounding + summing);
        let Some((least, greatest)) = track.decay.filter(|_| steps > known as f64 && chance.value > 0.0) else {
            return Some(chance);
        };
        let [low, high] = [least.max(0.0), greatest].map(|ratio| chance.value * libm::pow(ratio, steps - known as f64));
        Some(Exact {
            value: low.midpoint(high),
            error: (high - low) / 2.0 + high * (known as f64 * rounding + summing) + 1e-300,
        })
    }
}
