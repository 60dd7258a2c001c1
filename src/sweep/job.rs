//! One point that has passed every check and can be sampled.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Evidence, Row, Sampling};
use crate::error::{InputError, Result};
use crate::model::{Model, Number, Point, Registry, TIME, Tallies};
use crate::random::Streams;
use crate::sampler::Sampler;
use crate::stats::{Interval, Moments, Tally, quantile_ranks};

/// A point, its protocol and the settings for its trials.
pub struct Job {
    /// The point.
    pub point: Arc<Point>,
    /// The protocol at that point.
    pub model: Box<dyn Model>,
    /// The settings.
    pub sampling: Arc<Sampling>,
}

impl Job {
    /// Checks a point and its settings.
    pub fn new(registry: &Registry, point: Point, sampling: Arc<Sampling>) -> std::result::Result<Self, InputError> {
        sampling.check()?;
        let description = point.description();
        let timed = sampling.censor_at.is_some() || !sampling.within.is_empty() || !sampling.beyond.is_empty();
        if timed && description.measure(TIME).is_none() {
            return Err(InputError::new(format!(
                "{} does not measure time; leave out within, beyond and censor-at",
                description.name
            )));
        }
        Ok(Self { model: registry.find(description.name)?.model(&point)?, point: Arc::new(point), sampling })
    }

    /// Samples all the jobs on the current rayon pool, and returns their rows in order.
    pub fn run_all(jobs: &[Self], sampler: &Sampler<'_>) -> Result<Vec<Row>> {
        let rows = jobs
            .par_iter()
            .with_max_len(1)
            .map(|job| Ok(job.rows(&job.sample(sampler)?)))
            .collect::<Result<Vec<_>>>()?;
        Ok(rows.into_iter().flatten().collect())
    }

    /// The `measure` of each of its rows.
    pub fn measures(&self) -> Vec<String> {
        self.rows(&self.empty_tallies()).into_iter().map(|row| row.measure).collect()
    }

    /// The streams that the seed and the point fix.
    pub fn streams(&self) -> Streams {
        Streams::new(self.sampling.seed, &self.point.key())
    }

    /// Tallies with this job's cut and thresholds, and no trials.
    pub fn empty_tallies(&self) -> Tallies {
        let description = self.point.description();
        let [a, b] = self.model.ticks_per_unit(description.measure(TIME).unwrap_or(0));
        let ticks = |&time: &Number| Number::whole_part_of_product([time, a, b]);
        let limits: Vec<u64> = self.sampling.within.iter().chain(&self.sampling.beyond).map(ticks).collect();
        Tallies::new(description, self.sampling.censor_at.as_ref().map(ticks), &limits)
    }

    /// Samples the trials with the protocol's fastest kernel.
    pub fn sample(&self, sampler: &Sampler<'_>) -> Result<Tallies> {
        sampler.sample(
            &*self.model.tuned(),
            &self.streams(),
            self.model.block_size(),
            self.sampling.trials,
            &self.empty_tallies(),
        )
    }

    /// The result rows of this job's tallies.
    pub fn rows(&self, tallies: &Tallies) -> Vec<Row> {
        let (sampling, derived) = (&self.sampling, self.model.derived());
        let mut rows = Vec::new();
        for (index, (measure, tally)) in self.point.description().measures.iter().zip(tallies.measures()).enumerate() {
            let [a, b] = self.model.ticks_per_unit(index).map(Number::to_f64);
            let units = |ticks: f64| ticks / a / b;
            let row = |measure: String, evidence| Row {
                point: self.point.clone(),
                derived: derived.clone(),
                measure,
                sampling: sampling.clone(),
                trials: tally.count(),
                censored: tally.censored(),
                violations: self.model.is_monitored().then(|| tallies.violations()),
                evidence,
                quantiles: [None; 4],
            };
            let quantile = |level: Number| {
                let rank = tally.count()
                    - Number::whole_part_of_product([
                        Number::ONE.minus(level)?,
                        Number::whole(tally.count()),
                        Number::ONE,
                    ]);
                tally.ranked(rank).map(|(low, high)| units(low.midpoint(high) as f64))
            };
            let evidence = match tally
                .moments()
                .map(|moments| Moments { tail_scale: self.model.tail_scale(index), ..moments }.map(units))
            {
                Some(moments) if self.model.is_certain(index) && tally.censored() == 0 => {
                    Evidence::Certain(moments.mean)
                }
                Some(moments) => Evidence::Mean(moments),
                None => Evidence::None,
            };
            let [median, p90, p99] = [50, 90, 99].map(|percent| quantile(Number::fraction(percent, 100)));
            let max = tally.max().map(|ticks| units(ticks as f64));
            rows.push(Row { quantiles: [median, p90, p99, max], ..row(measure.name.to_owned(), evidence) });

            let limits = sampling
                .within
                .iter()
                .map(|limit| (limit, true))
                .chain(sampling.beyond.iter().map(|limit| (limit, false)));
            for ((limit, within), share) in limits.zip(tally.within()) {
                let (sign, share) = if within { ("<=", share) } else { (">", share.complement()) };
                rows.push(row(format!("{TIME}{sign}{limit}"), Evidence::Share(share)));
            }
            for &level in &sampling.quantiles {
                let interval = quantile_interval(tally, level.to_f64(), 1.0 - sampling.confidence).map(units);
                rows.push(row(format!("{}:q{level}", measure.name), Evidence::Quantile(quantile(level), interval)));
            }
        }
        rows
    }
}

/// The interval between two order statistics, in ticks.
fn quantile_interval(tally: &Tally, level: f64, alpha: f64) -> Interval {
    let (low, high) = quantile_ranks(tally.count(), level, alpha);
    let least = if low == 0 { 0 } else { tally.ranked(low).map_or_else(|| tally.hidden_from(), |cell| cell.0) };
    Interval { low: least as f64, high: tally.ranked(high).map(|cell| cell.1 as f64) }
}
