//! A protocol that is set up at one point, and the rows that come of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::rows::metadata::usual_levels;
use super::{MeasureMetadata, Method, PointMetadata, Row, Sampling};
use crate::error::{Error, Result};
use crate::model::{Cancel, Cell, Exact, Model, Number, Point, Statistic, TIME, Tallies};
use crate::random::Streams;
use crate::sampler::Sampler;

/// A sampled row gets the exact value too if that is expected to take no more seconds than this.
const CHEAP: f64 = 0.03;

/// A point that is ready to be sampled or computed.
pub struct PreparedJob {
    /// The point.
    pub point: Arc<Point>,
    /// The protocol at that point.
    pub model: Box<dyn Model>,
    /// The settings.
    pub sampling: Arc<Sampling>,
}

impl PreparedJob {
    /// The streams that the seed and the point fix.
    pub fn streams(&self) -> Streams {
        Streams::new(self.sampling.seed, &self.point.key())
    }

    /// Tallies with this point's cut and thresholds, and no trials.
    pub fn empty_tallies(&self) -> Tallies {
        let description = self.point.description();
        let [a, b] = self.model.ticks_per_unit(description.measure(TIME).unwrap_or(0));
        let ticks = |&time: &Number| Number::whole_part_of_product([time, a, b]);
        let limits: Vec<u64> = self.sampling.limits().iter().map(ticks).collect();
        Tallies::new(description, self.sampling.censor_at.as_ref().map(ticks), &limits)
    }

    /// Samples the trials with the protocol's fastest kernel.
    pub fn sample(&self, sampler: &Sampler<'_>) -> Result<Tallies> {
        sampler.sample(
            &*self.model.tuned(),
            &self.streams(),
            self.model.block_size(),
            self.trials(sampler)?,
            &self.empty_tallies(),
        )
    }

    /// The result rows of this point's tallies, without exact values.
    pub fn rows(&self, tallies: &Tallies) -> Vec<Row> {
        self.plain_facts().rows(&self.point, &self.sampling, Some(tallies))
    }

    fn plain_facts(&self) -> PointMetadata {
        let description = self.point.description();
        PointMetadata {
            derived: description
                .derived
                .iter()
                .map(|column| column.name.to_owned())
                .zip(self.model.derived())
                .filter(|(_, cell)| *cell != Cell::Empty)
                .collect(),
            monitored: self.model.is_monitored(),
            block_size: self.model.block_size() as u64,
            measures: (0..description.measures.len()).map(|index| MeasureMetadata::of(&*self.model, index)).collect(),
            exact: BTreeMap::new(),
            exact_version: description.exact_version,
        }
    }

    /// The facts of this point, with the exact value of each row: of all if the method is exact, and else of those that cost little.
    ///
    /// An exact point gets its standard deviation and the usual quantiles too, unless only the means are wanted.
    pub fn facts(&self, cancel: &Cancel) -> Result<PointMetadata> {
        let spread = self.sampling.method == Method::Exact && !self.sampling.means_only;
        let (mut facts, sampled) = (self.plain_facts(), self.sampling.method == Method::Sample);
        for (index, measure) in self.point.description().measures.iter().enumerate() {
            let extras =
                [Statistic::StdDev].into_iter().chain(usual_levels().map(Statistic::Quantile)).filter(|_| spread);
            let affordable = |statistic: &Statistic| {
                self.model.reach(index, *statistic).is_ok_and(|seconds| !sampled || seconds <= CHEAP)
            };
            let wanted: Vec<_> = self.sampling.statistics(measure).chain(extras).filter(affordable).collect();
            let values = match self.exact_values(index, &wanted, cancel) {
                // The samples stand without them.
                Err(Error::Failed { .. }) if sampled => continue,
                values => values?,
            };
            let labels = wanted.iter().map(|statistic| statistic.label(&measure.name));
            facts.exact.extend(labels.zip(values).filter_map(|(label, value)| Some((label, value?))));
        }
        Ok(facts)
    }

    /// The exact value of each statistic of the measure at `index`, if the protocol finds it.
    fn exact_values(&self, index: usize, statistics: &[Statistic], cancel: &Cancel) -> Result<Vec<Option<Exact>>> {
        if statistics.is_empty() {
            return Ok(Vec::new());
        }
        let values = self.model.exact(index, statistics, cancel)?;
        if values.len() == statistics.len() {
            return Ok(values.into_iter().map(Some).collect());
        }
        // A short answer does not say which are missing.
        let alone = |&statistic| {
            let values = self.model.exact(index, &[statistic], cancel)?;
            Ok(if let [value] = values[..] { Some(value) } else { None })
        };
        statistics.iter().map(alone).collect()
    }
}
