//! The value of a parameter with the least mean.
//!
//! A grid covers the whole range, since there may be several dips, and is then halved around each.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use crate::error::{InputError, Result, suggestion};
use crate::model::{
    Description, Domain, MeasureKind, Number, Parameter, Point, Registry, SIZE, Statistic, TIME, Value,
};
use crate::sampler::Shard;
use crate::stats::Interval;
use crate::sweep::{Assignment, Job, Method, Row, Runner, Sampling, Search, SearchRank, Sweep, Task};

/// An exact search ends when its steps are this share of the value, or for a probability this size.
const RESOLUTION: f64 = 1e-4;

/// Minima that agree to this share are equally good, given that resolution.
const TIE: f64 = 1e-6;

/// A sampled search ends once this many values cannot be told from the best.
const ENOUGH_CONTENDERS: usize = 5;

/// About this many values are added to the grid.
const REFINEMENTS: u64 = 20;

/// One search: a point with one parameter left open.
pub struct Optimization {
    registry: Registry,
    over: Parameter,
    /// The points that it tries first.
    grid: Vec<Job>,
    measure: usize,
    sampling: Arc<Sampling>,
    search: Arc<Search>,
}

/// Where a search stands.
enum Step {
    /// It needs these points next.
    Evaluate(Vec<Job>),
    /// It has ended with these rows: every dip if they are exact, and otherwise all that cannot be told from the best.
    /// The row of the default value is among them, for comparison.
    Found(Vec<Row>),
}

/// What some searches have found.
pub struct Searched {
    /// The rows of all the points that they tried.
    pub tried: Vec<Row>,
    /// The rows at the minima, and at the default value for comparison.
    pub optima: Vec<Row>,
}

/// Makes some searches, each with one of the `tasks`, and returns what they find. A shard does only its share of their grids.
///
/// They go step by step together, so that each step is one set of ordinary jobs, which the runner keeps and shares out.
pub fn run_all(searches: &[Optimization], tasks: &[Task], runner: Runner<'_>) -> Result<Searched> {
    searches.iter().for_each(|search| runner.ledger.note_search(&search.grid[0], &search.search, None));
    let mut steps = Vec::from_iter(searches.iter().map(|search| Step::Evaluate(search.grid.clone())));
    let mut tried = vec![BTreeMap::<Value, Row>::new(); searches.len()];
    let mut all_rows = Vec::new();
    loop {
        let mut assignments = Vec::new();
        for (step, task) in steps.iter().zip(tasks) {
            if let Step::Evaluate(jobs) = step {
                assignments.extend(jobs.iter().map(|job| Assignment { job, task }));
            }
        }
        let rows = runner.run(&assignments)?;
        if assignments.is_empty() || runner.shard != Shard::ALL {
            break;
        }
        let mut rows_of_jobs = rows.chunk_by(Row::has_same_request).peekable();
        for (place, search) in searches.iter().enumerate() {
            let Step::Evaluate(jobs) = &steps[place] else { continue };
            for job in jobs {
                let rows = rows_of_jobs.next_if(|rows| Arc::ptr_eq(&rows[0].point, &job.point)).unwrap_or_default();
                tried[place].insert(job.point.value(&search.over.name).clone(), search.objective_row(job, rows)?);
            }
            steps[place] = search.next_step(&Vec::from_iter(tried[place].values()))?;
            if let Step::Found(optima) = &steps[place] {
                runner.ledger.note_search(&search.grid[0], &search.search, Some(optima));
                tasks[place].finish();
            }
        }
        all_rows.extend(rows);
    }
    let optima = steps.into_iter().flat_map(|step| if let Step::Found(optima) = step { optima } else { Vec::new() });
    Ok(Searched { tried: all_rows, optima: optima.collect() })
}

/// A value at which any trial broke the safety property cannot be the best.
fn is_safe(row: &Row) -> bool {
    row.violations.unwrap_or(0) == 0
}

fn default_grid(domain: &Domain) -> Option<String> {
    match *domain {
        Domain::Probability => Some("0.01,0.02..0.98:0.02,0.99".to_owned()),
        Domain::Positive | Domain::NotNegative => Some("1e-3..1e3:x10,2e-3..1e3:x10,5e-3..1e3:x10".to_owned()),
        Domain::Whole { least, most, odd } => {
            let next = |&value: &u64| Some(value.checked_add(value / 2 + 1)? | u64::from(odd));
            let values = std::iter::successors(Some(least), next).take_while(|&value| value < most).chain([most]);
            Some(values.map(|value| value.to_string()).collect::<Vec<_>>().join(","))
        }
        Domain::Share => Some("0..0.98:0.02".to_owned()),
        Domain::Choices(_) | Domain::Other(..) => None,
    }
}

/// The parameter that a user calls `name`, if a search can vary it.
fn searchable<'a>(description: &'a Description, name: &str) -> Result<&'a Parameter, InputError> {
    let can_vary =
        |parameter: &&Parameter| parameter.search_grid.is_some() || default_grid(&parameter.domain).is_some();
    let candidates = || description.parameters.iter().filter(can_vary);
    candidates().find(|parameter| parameter.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let remedy = suggestion(name, candidates().map(|parameter| parameter.name.as_str()));
        InputError::setting("over", name, format!("{} has no such numeric parameter; {remedy}", description.name))
    })
}

/// The place of the measure to minimise: the named one, or else the time, or else the first.
fn objective(description: &Description, name: Option<&str>) -> Result<usize, InputError> {
    let name = name.unwrap_or(&description.measures[description.measure(TIME).unwrap_or(0)].name).to_lowercase();
    let measure = description.measure(&name).ok_or_else(|| {
        let remedy = suggestion(&name, description.measures.iter().map(|measure| measure.name.as_str()));
        InputError::setting("measure", &name, format!("{} has no such measure; {remedy}", description.name))
    })?;
    if description.measures[measure].kind == MeasureKind::Rate {
        let problem = "a search finds the least mean, and more of this is better; name a time or a count";
        return Err(InputError::setting("measure", &name, problem));
    }
    Ok(measure)
}

/// The points of a sweep at the values that it gives to `over`, or else over that parameter's whole range.
fn grid_points(registry: &Registry, sweep: &Sweep, over: &Parameter) -> Result<Vec<Point>, InputError> {
    let refuse = |problem: String| Err(InputError::setting("over", over.name.as_str(), problem));
    if let Some(condition) = &over.condition
        && sweep.points(registry).is_ok_and(|points| points.iter().any(|point| !point.meets(Some(condition))))
    {
        return refuse(format!("this applies only with {condition}; choose just that"));
    }
    match (over.search_grid, default_grid(&over.domain)) {
        _ if sweep.has(&over.name) => sweep.points(registry),
        _ if over.name == SIZE => refuse("the size has no natural range; give one, such as --n 3..99".to_owned()),
        (Some(values_at), _) => {
            let mut points = Vec::new();
            for point in sweep.points(registry)? {
                // The values follow from the other parameters, so those are checked first.
                registry.find(&point.description().name)?.model(&point)?;
                points.extend(values_at(&point).iter().map(|value| point.clone().with(&over.name, value)));
            }
            Ok(points)
        }
        (None, values) => sweep.clone().with(&over.name, &values.unwrap_or_default()).points(registry),
    }
}

impl Optimization {
    /// A search for each point of `sweep`. Values that the sweep gives to `over` are the grid; by default it is the whole range.
    pub fn plan(
        registry: &Registry,
        sweep: &Sweep,
        over: &str,
        measure: Option<&str>,
        sampling: &Sampling,
        must_sample: bool,
    ) -> Result<Vec<Self>, InputError> {
        let description = &registry.find(sweep.protocols())?.description;
        let over = searchable(description, over)?;
        let measure = objective(description, measure)?;
        let whole_range = !sweep.has(&over.name);
        let sampled = Arc::new(sampling.clone());
        let exact = Arc::new(Sampling { method: Method::Exact, means_only: true, ..Sampling::default() });

        let mut grids: Vec<Vec<Job>> = Vec::new();
        let mut places = HashMap::new();
        for point in grid_points(registry, sweep, over)? {
            let is_other = |&(other, value): &(&Parameter, &Value)| {
                other.name != over.name && point.fallback(other) != Some(value)
            };
            let others: Vec<_> =
                point.settings().filter(is_other).map(|(other, value)| (other.name.clone(), value.clone())).collect();
            let job = match Job::new(registry, point, sampled.clone()) {
                // The other parameters can narrow the range.
                Err(error) if whole_range && error.name() == Some(&over.name) => continue,
                job => job?,
            };
            let place = *places.entry(others).or_insert(grids.len());
            grids.resize_with(grids.len().max(place + 1), Vec::new);
            grids[place].push(job);
        }

        let search = |mut grid: Vec<Job>| {
            if let [only] = &grid[..] {
                let problem = "a search needs several values; give a range, or leave it out to search them all";
                return Err(InputError::setting(&over.name, only.point.value(&over.name), problem));
            }
            let is_exact = !must_sample && grid.iter().all(|job| job.needs_no_trials(measure));
            let sampling = if is_exact { &exact } else { &sampled }.clone();
            grid.iter_mut().for_each(|job| job.sampling = sampling.clone());
            grid.sort_by(|a, b| a.point.value(&over.name).cmp(b.point.value(&over.name)));
            let values = Vec::from_iter(grid.iter().map(|job| job.point.value(&over.name).to_string())).join(",");
            let search = Search {
                over: over.name.clone(),
                measure: description.measures[measure].name.clone(),
                values: (!whole_range).then_some(values),
            };
            Ok(Self {
                registry: registry.clone(),
                over: over.clone(),
                grid,
                measure,
                sampling,
                search: Arc::new(search),
            })
        };
        grids.into_iter().map(search).collect()
    }

    /// The points that it tries first.
    pub fn grid(&self) -> &[Job] {
        &self.grid
    }

    /// One of its evaluations.
    pub fn typical(&self) -> &Job {
        &self.grid[self.grid.len() / 3]
    }

    /// A guess at how many it makes.
    pub fn evaluations(&self) -> u64 {
        self.grid.len() as u64 + REFINEMENTS
    }

    /// The task of doing a shard's share of it.
    pub fn task(&self, shard: Shard) -> Task {
        let evaluations = if shard == Shard::ALL { self.evaluations() } else { self.grid.len() as u64 };
        Task::new(self.typical().expected_units(shard).saturating_mul(evaluations), self.typical().usual_pace())
    }

    /// The row that it minimises, among those of a `job`.
    fn objective_row(&self, job: &Job, rows: &[Row]) -> Result<Row, InputError> {
        rows.iter()
            .find(|row| row.measure_index == self.measure && row.statistic == Statistic::Mean)
            .cloned()
            .ok_or_else(|| {
                let help = job.point.description().measures[self.measure].help.as_str();
                InputError::setting(
                    "measure",
                    self.search.measure.as_str(),
                    format!("no trial of {} has this, which is {help}", job.point),
                )
            })
    }

    /// What follows from the rows of the values that it has tried, by increasing value.
    fn next_step(&self, rows: &[&Row]) -> Result<Step, InputError> {
        let minima = self.minima(rows);
        let jobs = self.refinements(rows, &minima)?;
        let has_ended = jobs.is_empty() || self.sampling.method == Method::Sample && minima.len() >= ENOUGH_CONTENDERS;
        Ok(if has_ended { Step::Found(self.rank(rows, &minima)) } else { Step::Evaluate(jobs) })
    }

    /// The points halfway between each minimum and its neighbours.
    fn refinements(&self, rows: &[&Row], minima: &[usize]) -> Result<Vec<Job>, InputError> {
        let name = &self.over.name;
        let gaps: BTreeSet<usize> = minima.iter().flat_map(|&place| [place.saturating_sub(1), place]).collect();
        let halfway = |gap: usize| {
            let (low, high) = (&rows[gap].point, &rows.get(gap + 1)?.point);
            let value = self.value_between(low.value(name), high.value(name))?;
            Some(Job::new(&self.registry, low.toward(high, name, &value), self.sampling.clone()))
        };
        gaps.into_iter().filter_map(halfway).collect()
    }

    /// A value of several numbers, such as the range of a timeout, moves them all by the same share of the way.
    fn value_between(&self, low: &Value, high: &Value) -> Option<Value> {
        if let (Some(low), Some(high)) = (low.number(), high.number()) {
            return self.between(low, high).map(Value::Number);
        }
        let halfway = |(low, high): (&Number, &Number)| format!("{:.3e}", low.to_f64().midpoint(high.to_f64()));
        let numbers: Vec<_> = low.arguments().iter().zip(high.arguments()).map(halfway).collect();
        self.over.domain.parse(&numbers.join("/")).ok().filter(|value| low < value && value < high)
    }

    /// The places of the dips, or of the contenders if the rows are sampled.
    fn minima(&self, rows: &[&Row]) -> Vec<usize> {
        // The intervals hold all at once, so the best value is among the contenders at the stated confidence.
        let alpha = (1.0 - self.sampling.confidence) / rows.len() as f64;
        let intervals: Vec<_> = rows
            .iter()
            .map(|row| row.interval_at(alpha).filter(|_| is_safe(row)).unwrap_or(Interval { low: 0.0, high: None }))
            .collect();
        let high = |place: usize| intervals[place].high.unwrap_or(f64::INFINITY);
        if self.sampling.method == Method::Sample {
            let ceiling = (0..rows.len()).map(high).fold(f64::INFINITY, f64::min);
            let any_safe = rows.iter().any(|row| is_safe(row));
            return (0..rows.len())
                .filter(|&place| intervals[place].low <= ceiling && is_safe(rows[place]) == any_safe)
                .collect();
        }
        // A dip is the first of a level run that was entered from above and is left upward.
        let (mut dips, mut candidate) = (Vec::new(), Some(0));
        for place in 1..rows.len() {
            let from = candidate.unwrap_or(place - 1);
            if high(place) < intervals[from].low {
                candidate = Some(place);
            } else if intervals[place].low > high(from) {
                dips.extend(candidate.take());
            }
        }
        // One that is never left is still falling at the far edge, if only by less than the error.
        dips.into_iter().chain(candidate.map(|first| if first == 0 { 0 } else { rows.len() - 1 })).collect()
    }

    /// A round value near the middle of two, unless they are as close as values get.
    fn between(&self, low: Number, high: Number) -> Option<Number> {
        if let Domain::Whole { odd, .. } = self.over.domain {
            let middle = low.as_whole()?.midpoint(high.as_whole()?) | u64::from(odd);
            return Some(Number::whole(middle)).filter(|&middle| low < middle && middle < high);
        }
        let scale =
            if let Domain::Probability = self.over.domain { (100.0 * high.to_f64()).min(1.0) } else { high.to_f64() };
        let gap = high.to_f64() - low.to_f64();
        let exponent = (gap / 1.9).log10().floor();
        let middle = format!("{:.0}e{exponent}", (low.to_f64() + gap / 2.0) / 10f64.powf(exponent));
        middle.parse().ok().filter(|&middle| gap > 1.5 * RESOLUTION * scale && low < middle && middle < high)
    }

    fn rank(&self, rows: &[&Row], minima: &[usize]) -> Vec<Row> {
        let mean = |place: usize| rows[place].mean().filter(|_| is_safe(rows[place])).unwrap_or(f64::INFINITY);
        let least = minima.iter().map(|&place| mean(place)).fold(f64::INFINITY, f64::min);
        let tie = if self.sampling.method == Method::Exact { TIE } else { 0.0 };
        let ranked = |&place: &usize| {
            let best = minima.contains(&place) && least.is_finite() && mean(place) <= least * (1.0 + tie);
            let standing = SearchRank {
                search: self.search.clone(),
                best,
                is_minimum: minima.contains(&place),
                edge: place == 0 || place + 1 == rows.len(),
            };
            Row { search_rank: Some(standing), ..rows[place].clone() }
        };
        let is_default = |row: &&Row| {
            row.point.settings().any(|(parameter, value)| {
                parameter.name == self.over.name && row.point.fallback(parameter) == Some(value)
            })
        };
        BTreeSet::from_iter(minima.iter().copied().chain(rows.iter().position(is_default))).iter().map(ranked).collect()
    }
}
