//! One point that has passed every check.

use std::sync::Arc;

use super::rows::metadata::usual_levels;
use super::{Assignment, Method, PointMetadata, PreparedJob, Progress, Row, Runner, Sampling, Sweep, Task};
use crate::error::{InputError, Result};
use crate::input::split_command;
use crate::model::{Cancel, Cell, Point, Reach, RegisteredProtocol, Registry, Statistic, TIME, Tallies};
use crate::sampler::{Sampler, Shard};

/// A block is meant to take about this many seconds.
const SECONDS_PER_BLOCK: f64 = 1e-3;

/// A point, its protocol and the settings for its trials.
#[derive(Clone)]
pub struct Job {
    /// The point.
    pub point: Arc<Point>,
    /// The settings.
    pub sampling: Arc<Sampling>,
    entry: RegisteredProtocol,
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
        let entry = registry.find(&description.name)?.clone();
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

    /// The jobs of a sweep that is written as on the command line, such as `herman --n 3..9 --trials 1e4`.
    pub fn parse(registry: &Registry, command: &str) -> Result<Vec<Self>, InputError> {
        let (protocols, options) = split_command(command);
        let (mut sweep, mut sampling) = (Sweep::new(protocols), Sampling::default());
        for (name, text) in options {
            if Sampling::SETTINGS.iter().any(|runner| runner.0 == name) {
                sampling.set(name, text)?;
            } else {
                sweep = sweep.with(name, text);
            }
        }
        let sampling = Arc::new(sampling);
        sweep.points(registry)?.into_iter().map(|point| Self::new(registry, point, sampling.clone())).collect()
    }

    /// Whether the mean of the measure at `index` can be computed exactly, and there are no violations to look for.
    pub fn needs_no_trials(&self, index: usize) -> bool {
        self.entry
            .model(&self.point)
            .is_ok_and(|model| !model.is_monitored() && model.reach(index, Statistic::Mean).is_ok())
    }

    /// A guess at a shard's units of work on it, as a [`Task`] counts them.
    pub fn expected_units(&self, shard: Shard) -> u64 {
        let trials = match (self.sampling.method, self.sampling.precision) {
            (Method::Exact, _) => 1,
            // Until a pilot has run, a spread is taken to be a little less than its mean.
            (_, Some(precision)) => (3.0 / precision.to_f64().powi(2)) as u64,
            (_, None) => self.sampling.trials,
        };
        trials.div_ceil(shard.count())
    }

    /// A guess at the seconds that one of those units takes, without any timing.
    pub fn usual_pace(&self) -> f64 {
        match self.sampling.method {
            Method::Exact if self.sampling.means_only => SECONDS_PER_BLOCK + self.exact_seconds(Statistic::Mean),
            Method::Exact => {
                // The lower quantiles are found on the way to the highest.
                let [.., highest] = usual_levels();
                SECONDS_PER_BLOCK
                    + self.exact_seconds(Statistic::StdDev)
                    + self.exact_seconds(Statistic::Quantile(highest))
            }
            Method::Sample => SECONDS_PER_BLOCK / self.block_size() as f64,
        }
    }

    /// The task of doing a shard's share of it.
    pub fn task(&self, shard: Shard) -> Task {
        Task::new(self.expected_units(shard), self.usual_pace())
    }

    /// Roughly how many bytes it needs, if that can be a lot.
    pub fn memory(&self) -> u64 {
        self.entry.model(&self.point).map_or(0, |model| model.memory(self.sampling.method == Method::Exact))
    }

    /// The same at another size, if the protocol takes that with the other parameters.
    #[cfg(feature = "cli")]
    pub(crate) fn resized(&self, n: u64) -> Option<Self> {
        let size = &self.point.description().parameters[0];
        let value = [n, n + 1].into_iter().find_map(|n| size.domain.admit(crate::model::Number::whole(n)).ok())?;
        let point = self.point.toward(&self.point, &size.name, &value);
        self.entry.model(&point).ok().map(|_| Self { point: Arc::new(point), ..self.clone() })
    }

    /// The rows that follow from its `facts`, and from its `tallies` if it is sampled.
    pub(super) fn rows(&self, facts: &PointMetadata, tallies: Option<&Tallies>) -> Vec<Row> {
        let mut rows = facts.rows(&self.point, &self.sampling, tallies);
        Row::refresh_all(&mut rows, &self.entry);
        rows
    }

    /// Whether a column has a value here.
    pub fn has(&self, column: &str) -> bool {
        let derived = self.entry.model(&self.point).map(|model| model.derived()).unwrap_or_default();
        self.point.cell(&derived, column) != Cell::Empty
            || self.point.description().columns().all(|known| known != column)
            || column == "measure"
    }

    /// Very roughly how long a statistic of all its measures takes to compute.
    pub fn exact_seconds(&self, statistic: Statistic) -> f64 {
        let indices = 0..self.point.description().measures.len();
        self.entry
            .model(&self.point)
            .map_or(0.0, |model| indices.filter_map(|index| model.reach(index, statistic).ok()).sum())
    }

    /// The trials in a block, as far as that is known before any search.
    pub fn block_size(&self) -> u64 {
        self.entry.model(&self.point).map_or(1, |model| model.block_size() as u64)
    }

    /// The `measure` of each row that it can have.
    pub fn measures(&self) -> impl Iterator<Item = String> {
        let measures = self.point.description().measures.iter();
        measures.flat_map(|measure| self.sampling.statistics(measure).map(|statistic| statistic.label(&measure.name)))
    }

    /// Sets the protocol up at this point, which may take a search.
    pub fn prepare(&self, cancel: &Cancel) -> Result<PreparedJob> {
        let mut model = self.entry.model(&self.point)?;
        model.prepare(cancel)?;
        Ok(PreparedJob { model, point: self.point.clone(), sampling: self.sampling.clone() })
    }

    /// Samples or computes its rows, on the current rayon pool.
    pub fn run(&self, sampler: &Sampler<'_>) -> Result<Vec<Row>> {
        let progress = Progress::default();
        Runner::new(*sampler, &progress).run(&[Assignment { job: self, task: &self.task(Shard::ALL) }])
    }
}
