//! One point that has passed every check.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Method, Row, Sampling, Work};
use crate::error::{InputError, Result};
use crate::model::{Cancel, Entry, Point, Reach, Registry, Statistic, TIME};
use crate::sampler::Sampler;

/// A point, its protocol and the settings for its trials.
#[derive(Clone)]
pub struct Job {
    /// The point.
    pub point: Arc<Point>,
    /// The settings.
    pub sampling: Arc<Sampling>,
    entry: Entry,
}

impl Job {
    /// Checks a point and its settings.
    pub fn new(registry: &Registry, point: Point, sampling: Arc<Sampling>) -> Result<Self, InputError> {
        sampling.check()?;
        let description = point.description();
        let timed = sampling.censor_at.is_some() || sampling.thresholds().next().is_some();
        if timed && description.measure(TIME).is_none() {
            return Err(InputError::new(format!(
                "{} does not measure time; leave out within, beyond and censor-at",
                description.name
            )));
        }
        let entry = registry.find(description.name)?.clone();
        let model = entry.model(&point)?;
        let reach = |index, statistic| model.reach(index, statistic);
        if sampling.method == Method::Exact {
            // Some measures may lack exact values, but not all, and nothing that was asked for by name.
            let means: Vec<_> = (0..description.measures.len()).map(|index| reach(index, Statistic::Mean)).collect();
            let known: Vec<_> = (0..means.len()).filter(|&index| means[index].is_ok()).collect();
            let time = description.measure(TIME).unwrap_or(0);
            let thresholds = sampling.thresholds().map(|statistic| reach(time, statistic));
            let quantiles = known
                .iter()
                .take(1)
                .flat_map(|&index| sampling.quantiles.iter().map(move |&level| (index, Statistic::Quantile(level))));
            let needed = means
                .into_iter()
                .filter(|_| known.is_empty())
                .chain(thresholds)
                .chain(quantiles.map(|(index, statistic)| reach(index, statistic)));
            if let Some(limit) = needed.filter_map(Reach::err).next() {
                let command = format!("selfstab run {point}{}", sampling.extra_options());
                return Err(InputError::new(format!("this is out of exact reach: {limit}; sample it with: {command}")));
            }
        }
        Ok(Self { entry, point: Arc::new(point), sampling })
    }

    /// Whether the mean of the measure at `index` can be computed exactly.
    pub fn has_exact_mean(&self, index: usize) -> bool {
        self.entry.model(&self.point).is_ok_and(|model| model.reach(index, Statistic::Mean).is_ok())
    }

    /// Whether a parameter or a derived column is a number here.
    pub fn has_number(&self, column: &str) -> bool {
        let derived = self.entry.model(&self.point).map(|model| model.derived()).unwrap_or_default();
        self.point.cell(&derived, column).number().is_some()
    }

    /// A command that asks for just this, less its trial count.
    pub fn command(&self) -> String {
        let Sampling { method, seed, censor_at, .. } = *self.sampling;
        let (point, extra, cut) = (
            &self.point,
            self.sampling.extra_options(),
            censor_at.map_or(String::new(), |cut| format!(" --censor-at {cut}")),
        );
        if method == Method::Exact {
            format!("exact {point}{extra}")
        } else {
            format!("run {point} --seed {seed}{cut}{extra}")
        }
    }

    /// The `measure` of each row that it can have.
    pub fn measures(&self) -> impl Iterator<Item = String> {
        let measures = self.point.description().measures.iter();
        measures
            .flat_map(|measure| self.sampling.statistics(measure.name).map(|statistic| statistic.label(measure.name)))
    }

    /// Sets the protocol up at this point, which may take a search.
    pub fn prepare(&self, cancel: &Cancel) -> Result<Work> {
        let mut model = self.entry.model(&self.point)?;
        model.prepare(cancel)?;
        Ok(Work { model, point: self.point.clone(), sampling: self.sampling.clone() })
    }

    /// Samples or computes its rows, on the current rayon pool.
    pub fn run(&self, sampler: &Sampler<'_>) -> Result<Vec<Row>> {
        let work = self.prepare(sampler.cancel)?;
        if self.sampling.method == Method::Exact {
            return work.exact_rows(true, sampler.cancel).inspect(|_| (sampler.progress)(1));
        }
        let mut rows = work.rows(&work.sample(sampler)?);
        work.add_cheap_exact_values(&mut rows, sampler.cancel)?;
        Ok(rows)
    }

    /// The rows of all the jobs, in order.
    pub fn run_all(jobs: &[Self], sampler: &Sampler<'_>) -> Result<Vec<Row>> {
        let rows = jobs.par_iter().with_max_len(1).map(|job| job.run(sampler)).collect::<Result<Vec<_>>>()?;
        Ok(rows.into_iter().flatten().collect())
    }
}
