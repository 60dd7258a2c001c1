//! A protocol that is set up at one point, and the rows that come of it.

use std::sync::Arc;

use super::{Evidence, Row, Sampling};
use crate::error::{Error, Result};
use crate::model::{Cancel, Exact, Model, Number, Point, Statistic, TIME, Tallies};
use crate::random::Streams;
use crate::sampler::Sampler;
use crate::stats::{Interval, Moments, Tally, quantile_ranks};

/// A sampled row gets the exact value too if that is expected to take no more seconds than this.
const CHEAP: f64 = 0.03;

/// A point that is ready to be sampled or computed.
pub struct Work {
    /// The point.
    pub point: Arc<Point>,
    /// The protocol at that point.
    pub model: Box<dyn Model>,
    /// The settings.
    pub sampling: Arc<Sampling>,
}

/// The levels of the columns `median`, `p90` and `p99`.
fn usual_levels() -> [Number; 3] {
    [50, 90, 99].map(|percent| Number::fraction(percent, 100))
}

impl Work {
    /// The streams that the seed and the point fix.
    pub fn streams(&self) -> Streams {
        Streams::new(self.sampling.seed, &self.point.key())
    }

    /// Tallies with this point's cut and thresholds, and no trials.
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

    fn row(&self, index: usize, statistic: Statistic, evidence: Evidence) -> Row {
        Row {
            point: self.point.clone(),
            derived: self.model.derived(),
            measure: statistic.label(self.point.description().measures[index].name),
            statistic: (index, statistic),
            sampling: self.sampling.clone(),
            trials: 0,
            censored: 0,
            violations: None,
            evidence,
            quantiles: [None; 4],
            exact: None,
            standing: None,
        }
    }

    /// The result rows of this point's tallies.
    pub fn rows(&self, tallies: &Tallies) -> Vec<Row> {
        let mut rows = Vec::new();
        for (index, (measure, tally)) in self.point.description().measures.iter().zip(tallies.measures()).enumerate() {
            let [a, b] = self.model.ticks_per_unit(index).map(Number::to_f64);
            let units = |ticks: f64| ticks / a / b;
            let (trials, censored, violations) =
                (tally.count(), tally.censored(), self.model.is_monitored().then(|| tallies.violations()));
            let quantile = |level: Number| {
                let rank = trials
                    - Number::whole_part_of_product([Number::ONE.minus(level)?, Number::whole(trials), Number::ONE]);
                tally.ranked(rank).map(|(low, high)| units(low.midpoint(high) as f64))
            };
            let mut shares = tally.within();
            for statistic in self.sampling.statistics(measure.name) {
                let evidence = match statistic {
                    Statistic::Within(_) => shares.next().map(Evidence::Share),
                    Statistic::Beyond(_) => shares.next().map(|share| Evidence::Share(share.complement())),
                    Statistic::Quantile(level) => {
                        let interval = quantile_interval(tally, level.to_f64(), 1.0 - self.sampling.confidence);
                        Some(Evidence::Quantile(quantile(level), interval.map(units)))
                    }
                    Statistic::Mean | Statistic::StdDev => {
                        tally.moments().map(|moments| match self.model.is_certain(index) && censored == 0 {
                            true => Evidence::Certain(units(moments.mean)),
                            false => Evidence::Mean(
                                Moments { tail_scale: self.model.tail_scale(index), ..moments }.map(units),
                            ),
                        })
                    }
                };
                let mut row = Row {
                    trials,
                    censored,
                    violations,
                    ..self.row(index, statistic, evidence.unwrap_or(Evidence::None))
                };
                if statistic == Statistic::Mean {
                    let [median, p90, p99] = usual_levels().map(quantile);
                    row.quantiles = [median, p90, p99, tally.max().map(|ticks| units(ticks as f64))];
                }
                rows.push(row);
            }
        }
        rows
    }

    /// The statistics of one measure that are expected to take at most so many seconds each.
    fn compute(
        &self,
        index: usize,
        wanted: impl Iterator<Item = Statistic>,
        seconds: f64,
        cancel: &Cancel,
    ) -> Result<Vec<(Statistic, Exact)>> {
        let wanted: Vec<_> =
            wanted.filter(|&statistic| self.model.reach(index, statistic).is_ok_and(|cost| cost <= seconds)).collect();
        let values = if wanted.is_empty() { Vec::new() } else { self.model.exact(index, &wanted, cancel)? };
        Ok(wanted.into_iter().zip(values).collect())
    }

    /// Gives sampled rows their exact values where those cost little.
    pub fn add_cheap_exact_values(&self, rows: &mut [Row], cancel: &Cancel) -> Result<()> {
        for rows in rows.chunk_by_mut(|a, b| a.statistic.0 == b.statistic.0) {
            let values = match self.compute(rows[0].statistic.0, rows.iter().map(|row| row.statistic.1), CHEAP, cancel)
            {
                // The samples stand without them.
                Err(Error::Failed(_)) => continue,
                values => values?,
            };
            rows.iter_mut().for_each(|row| row.exact = find(&values, row.statistic.1));
        }
        Ok(())
    }

    /// A row for everything that can be computed; with the standard deviation and the usual quantiles if `in_full`.
    pub fn exact_rows(&self, in_full: bool, cancel: &Cancel) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        for (index, measure) in self.point.description().measures.iter().enumerate() {
            let extras =
                [Statistic::StdDev].into_iter().chain(usual_levels().map(Statistic::Quantile)).filter(|_| in_full);
            let values =
                self.compute(index, self.sampling.statistics(measure.name).chain(extras), f64::INFINITY, cancel)?;
            let digits = |statistic| find(&values, statistic)?.digits();
            for (statistic, exact) in self
                .sampling
                .statistics(measure.name)
                .filter_map(|statistic| Some((statistic, find(&values, statistic)?)))
            {
                let mut row = Row { exact: Some(exact), ..self.row(index, statistic, Evidence::Exact(None)) };
                if statistic == Statistic::Mean {
                    let [median, p90, p99] = usual_levels().map(|level| digits(Statistic::Quantile(level)));
                    (row.evidence, row.quantiles) =
                        (Evidence::Exact(digits(Statistic::StdDev)), [median, p90, p99, None]);
                }
                rows.push(row);
            }
        }
        Ok(rows)
    }
}

fn find(values: &[(Statistic, Exact)], wanted: Statistic) -> Option<Exact> {
    values.iter().find(|(statistic, _)| *statistic == wanted).map(|&(_, exact)| exact)
}

/// The interval between two order statistics, in ticks.
fn quantile_interval(tally: &Tally, level: f64, alpha: f64) -> Interval {
    let (low, high) = quantile_ranks(tally.count(), level, alpha);
    let least = if low == 0 { 0 } else { tally.ranked(low).map_or_else(|| tally.hidden_from(), |cell| cell.0) };
    Interval { low: least as f64, high: tally.ranked(high).map(|cell| cell.1 as f64) }
}
