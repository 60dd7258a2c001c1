//! One search: a point with one parameter left open.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::minima::{contenders, dips, is_safe};
use super::{Objective, grid};
use crate::error::{InputError, suggestion};
use crate::model::{CORRUPTION, Description, Domain, MeasureKind, Parameter, Point, Registry, Statistic, TIME, Value};
use crate::sampler::Shard;
use crate::sweep::{Checkpoint, Job, Method, Row, Sampling, Search, SearchRank, Sweep, Task};

/// Exact minima that agree to this share are equally good, given the resolution of the search.
const TIE: f64 = 1e-6;

/// A sampled search ends once this many values are indistinguishable from the best.
const ENOUGH_CONTENDERS: usize = 5;

/// About this many values are added to the grid. It serves only to guess how long a search takes.
const USUAL_REFINEMENTS: u64 = 20;

/// How often an interval is halved again in search of a value that the protocol takes.
const DETOURS: u32 = 2;

/// A search that has passed every check.
pub struct Optimization {
    registry: Registry,
    over: Parameter,
    /// The domain that it is searched over, which sets the resolution.
    domain: Domain,
    /// Whether the parameter takes any number, but its default and its grid are whole. It may well be a count, and the
    /// rules would show that only by failing at a fraction.
    keeps_to_whole_values: bool,
    /// The points that it tries first, by increasing value.
    grid: Vec<Job>,
    /// The index of the grid's [typical](Optimization::typical) point.
    typical: usize,
    /// The index of the measure that it minimises.
    measure: usize,
    sampling: Arc<Sampling>,
    search: Arc<Search>,
}

/// Where a search stands.
pub(super) enum Step {
    /// It needs these points next.
    Evaluate(Vec<Job>),
    /// It has ended with these rows: its minima, and the default value for comparison.
    Found(Vec<Row>),
}

/// The index of the measure to minimise: the named one, or else the time, or else the first.
fn measure_to_minimise(description: &Description, name: Option<&str>) -> Result<usize, InputError> {
    let measures = description.outcome_measures();
    let find = |name: &str| measures.iter().position(|measure| measure.name.eq_ignore_ascii_case(name));
    let index = match name {
        None => description.measure(TIME).unwrap_or(0),
        Some(name) => find(name).ok_or_else(|| {
            let remedy = suggestion(name, measures.iter().map(|measure| &measure.name));
            InputError::setting(
                "measure",
                name,
                format!("{} has no such measure to minimise; {remedy}", description.name),
            )
        })?,
    };
    let measure = &description.measures[index];
    if measure.kind == MeasureKind::Rate || measure.kind.is_of_long_run() {
        let problem = "a search finds the least mean, and more of this is better; name a time or a count";
        return Err(InputError::setting("measure", &measure.name, problem));
    }
    Ok(index)
}

/// The first jobs of each search in a sweep, in groups that differ only in the parameter `over`.
fn first_jobs(
    registry: &Registry,
    sweep: &Sweep,
    over: &Parameter,
    sampling: &Sampling,
) -> Result<Vec<Vec<Job>>, InputError> {
    let sampling = Arc::new(sampling.clone());
    let mut groups: Vec<Vec<Job>> = Vec::new();
    let mut indices = HashMap::new();
    for point in grid::first_points(registry, sweep, over)? {
        if point.is_long_run() {
            let problem = "a search finds the least mean, and more availability is better; sweep the values with run";
            return Err(InputError::setting(CORRUPTION, point.value(CORRUPTION), problem));
        }
        let other_settings = point.key_without(&over.name);
        let job = match Job::new(registry, point, sampling.clone()) {
            // The other parameters can narrow the range. That is an error only for values that the user gave.
            Err(error) if !sweep.has(&over.name) && error.name() == Some(&over.name) => continue,
            job => job?,
        };
        let index = *indices.entry(other_settings).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[index].push(job);
    }
    Ok(groups)
}

impl Optimization {
    /// A search for each point of a sweep; see [`optimize`](super::optimize).
    pub fn plan(
        registry: &Registry,
        sweep: &Sweep,
        objective: &Objective,
        sampling: &Sampling,
    ) -> Result<Vec<Self>, InputError> {
        let registry = &mut registry.clone();
        registry.load(sweep.protocols(), None)?;
        let description = &registry.find(sweep.protocols())?.description;
        let over = grid::searchable(description, &objective.over)?;
        let measure = measure_to_minimise(description, objective.measure.as_deref())?;
        let exact = Arc::new(Sampling { means_only: true, ..Sampling::exact() });

        let mut searches = Vec::new();
        for mut grid in first_jobs(registry, sweep, over, sampling)? {
            if let [only] = &grid[..] {
                let problem = "a search needs several values; give a range, or leave it out to search them all";
                return Err(InputError::setting(&over.name, only.point.value(&over.name), problem));
            }
            grid.sort_by(|a, b| a.point.value(&over.name).cmp(b.point.value(&over.name)));
            if !objective.must_sample && grid.iter().all(|job| job.needs_no_trials(measure)) {
                for job in &mut grid {
                    job.sampling = exact.clone();
                }
            }
            let search = Search {
                over: over.name.clone(),
                measure: description.measures[measure].name.clone(),
                values: sweep.has(&over.name).then(|| list_of_values(&grid, over)),
            };
            let sampling = grid[0].sampling.clone();
            searches.push(Self {
                registry: registry.clone(),
                over: over.clone(),
                domain: if sweep.has(&over.name) { &over.domain } else { grid::search_domain(over) }.clone(),
                keeps_to_whole_values: matches!(over.domain, Domain::Any) && has_only_whole_values(&grid, over),
                typical: typical_index(&grid),
                grid,
                measure,
                sampling,
                search: Arc::new(search),
            });
        }
        Ok(searches)
    }

    /// Whether it is the very search that found an `optimum`.
    #[cfg(feature = "study")]
    pub(crate) fn has_found(&self, optimum: &Row) -> bool {
        let own = self.search.arguments(&self.grid[0].point, &self.sampling);
        let has_same_trials = self.sampling.method == Method::Exact || self.sampling.trials == optimum.sampling.trials;
        has_same_trials
            && optimum.search().is_some_and(|search| search.arguments(&optimum.point, &optimum.sampling) == own)
    }

    /// The points that it tries first.
    pub fn grid(&self) -> &[Job] {
        &self.grid
    }

    /// A point that stands for all that it tries, in guesses at its cost.
    pub(crate) fn typical(&self) -> &Job {
        &self.grid[self.typical]
    }

    /// A guess at how many points it tries.
    pub(crate) fn evaluations(&self) -> u64 {
        self.grid.len() as u64 + USUAL_REFINEMENTS
    }

    /// The task of doing a shard's share of it.
    pub fn task(&self, shard: Shard) -> Task {
        let evaluations = if shard == Shard::ALL { self.evaluations() } else { self.grid.len() as u64 };
        Task::new(self.typical().expected_units(shard).saturating_mul(evaluations), self.typical().usual_pace())
    }

    /// Tells a checkpoint of this search, and of its `optima` once it has found them.
    pub(super) fn note(&self, checkpoint: &dyn Checkpoint, optima: Option<&[Row]>) {
        checkpoint.note_search(&self.grid[0], &self.search, optima);
    }

    /// The value that a job tries.
    pub(super) fn value_at<'a>(&self, job: &'a Job) -> &'a Value {
        job.point.value(&self.over.name)
    }

    /// The row that it minimises, among the `rows` of a job.
    pub(super) fn objective_row(&self, job: &Job, rows: &[Row]) -> Result<Row, InputError> {
        let found = rows.iter().find(|row| row.measure_index == self.measure && row.statistic == Statistic::Mean);
        found.cloned().ok_or_else(|| {
            let measure = &job.point.description().measures[self.measure];
            let problem = format!("no trial of {} has this, which is {}", job.point, measure.help);
            InputError::setting("measure", &measure.name, problem)
        })
    }

    /// What follows from the `rows` of the values that it has tried, which come by increasing value.
    pub(super) fn next_step(&self, rows: &[&Row]) -> Result<Step, InputError> {
        let is_sampled = self.sampling.method == Method::Sample;
        let confidence = self.sampling.confidence;
        let minima = if is_sampled { contenders(rows, confidence) } else { dips(rows, confidence) };
        if minima.is_empty() {
            // Every mean is infinite. One row stands for them all, so that the table and its note say so.
            return Ok(Step::Found(self.ranked_rows(rows, &[0])));
        }
        let jobs = self.refinements(rows, &minima)?;
        let has_ended = jobs.is_empty() || is_sampled && minima.len() >= ENOUGH_CONTENDERS;
        Ok(if has_ended { Step::Found(self.ranked_rows(rows, &minima)) } else { Step::Evaluate(jobs) })
    }

    /// The jobs halfway between each of the `minima` and its neighbours.
    fn refinements(&self, rows: &[&Row], minima: &[usize]) -> Result<Vec<Job>, InputError> {
        let mut jobs = Vec::new();
        for (index, pair) in rows.windows(2).enumerate() {
            if minima.binary_search(&index).is_ok() || minima.binary_search(&(index + 1)).is_ok() {
                jobs.extend(self.jobs_between(&pair[0].point, &pair[1].point, DETOURS)?);
            }
        }
        Ok(jobs)
    }

    /// The job halfway between two points. If the protocol does not take that value, they are those halfway to it from
    /// either side, and so on for this many `detours`.
    fn jobs_between(&self, low: &Point, high: &Point, detours: u32) -> Result<Vec<Job>, InputError> {
        let name = &self.over.name;
        let Some(value) = grid::value_between(&self.domain, low.value(name), high.value(name)) else {
            return Ok(Vec::new());
        };
        if self.keeps_to_whole_values && !grid::is_integer(&value) {
            return Ok(Vec::new());
        }
        let Some(middle) = low.toward(high, name, &value) else { return Ok(Vec::new()) };
        Ok(match self.job_at(middle.clone())? {
            Some(job) => vec![job],
            None if detours == 0 => Vec::new(),
            None => {
                [self.jobs_between(low, &middle, detours - 1)?, self.jobs_between(&middle, high, detours - 1)?].concat()
            }
        })
    }

    /// The job at a point between two that it has tried, unless the protocol does not take the value there.
    fn job_at(&self, point: Point) -> Result<Option<Job>, InputError> {
        if point.check_requirement().is_err() {
            return Ok(None);
        }
        match Job::new(&self.registry, point, self.sampling.clone()) {
            // Such a domain does not say which numbers the protocol takes.
            Err(_) if matches!(self.over.domain, Domain::Any) => Ok(None),
            job => job.map(Some),
        }
    }

    /// The rows at the `minima` and at the default value, each with its rank.
    fn ranked_rows(&self, rows: &[&Row], minima: &[usize]) -> Vec<Row> {
        let mean = |index: usize| match rows[index].mean() {
            Some(mean) if is_safe(rows[index]) && !rows[index].is_infinite() => mean,
            _ => f64::INFINITY,
        };
        let lowest = minima.iter().map(|&index| mean(index)).fold(f64::INFINITY, f64::min);
        let tie = if self.sampling.method == Method::Exact { TIE } else { 0.0 };
        let with_rank = |index: usize| {
            let is_minimum = minima.contains(&index);
            let rank = SearchRank {
                search: self.search.clone(),
                best: is_minimum && lowest.is_finite() && mean(index) <= lowest * (1.0 + tie),
                is_minimum,
                edge: index == 0 || index + 1 == rows.len(),
            };
            Row { search_rank: Some(rank), ..rows[index].clone() }
        };
        let default = rows.iter().position(|row| self.has_default_value(&row.point));
        let listed: BTreeSet<usize> = minima.iter().copied().chain(default).collect();
        listed.into_iter().map(with_rank).collect()
    }

    fn has_default_value(&self, point: &Point) -> bool {
        point.fallback(&self.over) == Some(point.value(&self.over.name))
    }
}

/// The index of a job that costs about as much as those of a `grid` do on average.
fn typical_index(grid: &[Job]) -> usize {
    if grid[0].sampling.method == Method::Sample {
        // Nothing is known of the costs yet, and the ends of a range are often unusual.
        return grid.len() / 3;
    }
    let costs: Vec<f64> = grid.iter().map(Job::usual_pace).collect();
    let mean = costs.iter().sum::<f64>() / costs.len() as f64;
    let distance = |index: usize| (costs[index] / mean).ln().abs();
    (0..grid.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
}

/// Whether a parameter is a whole number throughout a `grid`, and by default.
fn has_only_whole_values(grid: &[Job], over: &Parameter) -> bool {
    let values = grid.iter().map(|job| job.point.value(&over.name));
    values.chain(grid[0].point.fallback(over)).all(grid::is_integer)
}

/// The values of a `grid` as a list with commas, which is how tables and result folders hold them.
fn list_of_values(grid: &[Job], over: &Parameter) -> String {
    let values: Vec<_> = grid.iter().map(|job| job.point.value(&over.name).to_string()).collect();
    values.join(",")
}
