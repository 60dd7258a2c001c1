//! How long a study takes, from brief trials of some of its points.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::Study;
use super::pace::Pace;
use crate::error::{Error, Result};
use crate::model::Cancel;
use crate::report::table::display::{self, DisplayTable};
use crate::report::{Forms, Pieces};
use crate::sampler::{Sampler, Shard};
use crate::sweep::{ColumnType, FIRST_PILOT, Job, Method, Pilot, Table, Task};

/// Of up to this many points each is timed. Of more, one is timed in each group of like ones.
const MAX_TIMED_SINGLY: usize = 200;

/// Like points lie in the same one of so many stretches of the study, and their sizes in the same third of a doubling.
const STRETCHES: usize = 8;
const SIZE_CLASSES_PER_DOUBLING: f64 = 3.0;

/// A dry run stops timing after this long, and guesses the rest.
const MAX_DRY_RUN: Duration = Duration::from_secs(20);

/// Pilots that take longer are given up.
const PILOT_PATIENCE: Duration = Duration::from_secs(1);

/// A guess at the cost of one point or one search.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// The trials at a point; none if it is exact.
    pub trials: Option<u64>,
    /// Its time on one thread.
    pub seconds: f64,
    /// Whether a probe was given up, so that the time is only a lower limit.
    pub at_least: bool,
}

impl Estimate {
    /// Its time on some threads, in words.
    pub fn in_words(&self, threads: usize) -> String {
        format!("{} {}", if self.at_least { "over" } else { "about" }, display::duration(self.seconds / threads as f64))
    }
}

/// A study's points, each with its estimate.
pub struct Plan<'a> {
    /// The points.
    pub jobs: &'a [Job],
    /// One for each.
    pub estimates: &'a [Estimate],
    /// The threads that the short form reckons with.
    pub threads: usize,
}

impl Forms for Plan<'_> {
    fn full(&self) -> Pieces<'_> {
        let points = self.jobs.iter().map(|job| &*job.point);
        let mut table = Table::of_parameters(points, self.jobs, |job, name| job.point.cell(&[], name));
        table.add("trials", ColumnType::Whole, self.estimates, |estimate| estimate.trials);
        table.add("thread_seconds", ColumnType::Real, self.estimates, |estimate| estimate.seconds);
        Box::new(std::iter::once(table))
    }

    fn short(&self) -> DisplayTable {
        let points = self.jobs.iter().zip(self.estimates);
        display::plan(&Vec::from_iter(
            points.map(|(job, estimate)| (&*job.point, estimate.trials, estimate.in_words(self.threads))),
        ))
    }
}

/// The places of jobs that should take about as long for a block, in groups.
/// The largest sizes come first, since a guess without timing is worst for them.
fn groups_of_like(jobs: &[&Job], places: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    for place in places {
        let Job { point, sampling, .. } = jobs[place];
        let size_class = ((point.n() as f64).log2() * SIZE_CLASSES_PER_DOUBLING) as u32;
        let stretch = if jobs.len() <= MAX_TIMED_SINGLY { place } else { place * STRETCHES / jobs.len() };
        let choices = Vec::from_iter(point.settings().map(|(_, value)| value.name()));
        let kind = (point.description().name.as_str(), choices, sampling.method == Method::Exact, sampling.precision);
        groups.entry((size_class, stretch, kind)).or_default().push(place);
    }
    groups.into_values().rev().collect()
}

fn one_thread() -> Result<rayon::ThreadPool> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(|cause| Error::failed(cause.to_string()))
}

impl Study {
    /// A job that stands for each of its tasks: each point, and then one evaluation of each search.
    fn typical_jobs(&self) -> Vec<&Job> {
        self.jobs.iter().chain(self.searches.iter().map(|search| search.typical())).collect()
    }

    /// Times the sampled `tasks` of a run that is going on, and tells them their pace.
    ///
    /// After each probe, `goes_on` hears whether that found only a lower limit. It may wait, to leave the run its processor.
    pub fn time_tasks(
        &self,
        tasks: &[Task],
        sampler: Sampler<'_>,
        mut goes_on: impl FnMut(bool) -> bool,
    ) -> Result<()> {
        let jobs = self.typical_jobs();
        let pool = one_thread()?;
        let sampled = (0..tasks.len()).filter(|&place| jobs[place].sampling.method == Method::Sample);
        for group in groups_of_like(&jobs, sampled) {
            let timed = jobs[group[group.len() / 2]];
            let pace = pool.install(|| Pace::of(timed, sampler))?;
            let correction = pace.seconds / timed.usual_pace();
            group.into_iter().for_each(|place| tasks[place].set_pace(correction * jobs[place].usual_pace()));
            if !goes_on(pace.at_least) {
                break;
            }
        }
        Ok(())
    }

    /// A guess for each point, and then for each search. It samples a little, on one thread, and keeps nothing.
    pub fn estimate(&self, sampler: Sampler<'_>) -> Result<Vec<Estimate>> {
        let jobs = self.typical_jobs();
        let pool = one_thread()?;
        let began = Instant::now();
        let mut estimates = vec![Estimate { trials: None, seconds: 0.0, at_least: false }; jobs.len()];
        for group in groups_of_like(&jobs, 0..jobs.len()) {
            let timed = jobs[group[group.len() / 2]];
            let mut pace = Pace { seconds: timed.usual_pace(), at_least: false };
            let mut pilot = None;
            if began.elapsed() < MAX_DRY_RUN {
                pace = pool.install(|| Pace::of(timed, sampler))?;
                pilot = pool.install(|| run_pilots(timed, pace, sampler))?;
            }
            for place in group {
                let job = jobs[place];
                let units = pilot
                    .map_or(job.expected_units(Shard::ALL), |(Pilot::Chose(trials) | Pilot::TooSmall(trials))| trials);
                estimates[place] = Estimate {
                    trials: (job.sampling.method == Method::Sample).then_some(units),
                    seconds: units as f64 * job.usual_pace() * pace.seconds / timed.usual_pace(),
                    at_least: pace.at_least || matches!(pilot, Some(Pilot::TooSmall(_))),
                };
            }
        }
        for (estimate, search) in estimates[self.jobs.len()..].iter_mut().zip(&self.searches) {
            estimate.seconds *= search.evaluations() as f64;
        }
        Ok(estimates)
    }
}

/// What the pilots of a job with a target precision find in a short time, if the first can end in that.
fn run_pilots(job: &Job, pace: Pace, sampler: Sampler<'_>) -> Result<Option<Pilot>> {
    let is_in_time = pace.seconds * (FIRST_PILOT as f64) < PILOT_PATIENCE.as_secs_f64();
    let Some(precision) = job.sampling.precision.filter(|_| is_in_time && job.sampling.method == Method::Sample) else {
        return Ok(None);
    };
    let mut found = Pilot::TooSmall(FIRST_PILOT);
    let piloted = Cancel::after(PILOT_PATIENCE, |cancel| {
        let work = job.prepare(cancel)?;
        let kernel = work.model.tuned();
        while let Pilot::TooSmall(size) = found {
            found = work.pilot(&Sampler { cancel, ..sampler }, &*kernel, size, precision.to_f64())?;
        }
        Ok(())
    });
    match piloted {
        Ok(()) | Err(Error::Interrupted) => Ok(Some(found)),
        Err(error) => Err(error),
    }
}
