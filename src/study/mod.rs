//! Studies: sweeps together with the fits, claims and figures that are wanted of them.

mod estimate;
mod file;
mod findings;
mod folder;
mod inputs;
mod outputs;
mod pace;
mod sbatch_options;
mod section;
mod slurm;
mod stored;

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

pub use estimate::{Estimate, Plan};
pub use findings::Findings;
pub use folder::{Folder, Report};
use inputs::Inputs;
pub use outputs::REPORT;
pub use slurm::{Queued, Request, Submission};
pub use stored::Stored;

use crate::analysis::{Optimization, Searched, SeriesFit, judge};
use crate::error::{InputError, Result};
use crate::model::{Assertion, Claim, Point, Registry, protocols_of};
use crate::random::{digest, fingerprint};
use crate::report::figure::Plot;
use crate::report::table::pivot::TableSpec;
use crate::stats::Law;
use crate::store::{Kept, write_keeping};
use crate::sweep::{Assignment, Filter, Job, MAX_POINTS, Method, Row, Runner, Sampling, Sweep};

/// A request that has passed every check.
#[derive(Default)]
pub struct Study {
    /// The title, which may be empty.
    pub title: String,
    /// The command that runs it, which its figures carry.
    pub command: String,
    /// Its file's text, if it has one.
    text: String,
    inputs: Inputs,
    jobs: Vec<Job>,
    /// Where each point stands among the jobs.
    places: HashMap<JobName, usize>,
    searches: Vec<Optimization>,
    /// The series to fit, and the law for each. Without any, every series is fitted.
    fits: Vec<(Filter, Option<Law>)>,
    /// The user's own claims.
    claims: Vec<Claim>,
    tables: Vec<Output<(Filter, TableSpec)>>,
    figures: Vec<Output<Plot>>,
}

/// What tells a job from the others: a digest of its key and its method, which takes far less memory than those.
#[derive(PartialEq, Eq, Hash)]
struct JobName([u8; 16]);

impl JobName {
    fn of(key: &str, method: Method) -> Self {
        Self(fingerprint(format!("{method:?} {key}").as_bytes()))
    }
}

/// Something that a study writes to one or more files.
struct Output<T> {
    /// The name of each file, and its ending.
    files: Vec<(String, &'static str)>,
    content: T,
}

impl Study {
    /// Adds a sweep's points. A point that is there already keeps the greater trial count or the finer precision.
    pub fn add(&mut self, registry: &Registry, sweep: &Sweep, sampling: Sampling) -> Result<(), InputError> {
        let sampling = Arc::new(sampling);
        for point in sweep.points(registry)? {
            let place = *self.places.entry(JobName::of(&point.key(), sampling.method)).or_insert(self.jobs.len());
            let job = Job::new(registry, point, sampling.clone())?;
            match self.jobs.get_mut(place) {
                Some(earlier) => match (earlier.sampling.precision, sampling.precision) {
                    _ if sampling.method == Method::Exact => {}
                    (None, None) if earlier.sampling.trials >= sampling.trials => {}
                    (Some(before), Some(now)) if before <= now => {}
                    (None, None) | (Some(_), Some(_)) => *earlier = job,
                    _ => {
                        return Err(InputError::new(format!(
                            "{} has a precision in one sweep and trials in another; use one kind for both",
                            job.point
                        )));
                    }
                },
                None if place < MAX_POINTS => self.jobs.push(job),
                None => {
                    return Err(InputError::new(format!(
                        "the sweeps have more than {MAX_POINTS} points, the most for one run; split the study"
                    )));
                }
            }
        }
        Ok(())
    }

    /// Adds a search for the value of the parameter `over` with the least mean `measure`, at each point of a sweep.
    /// It is exact where it can be, unless it `must_sample`.
    pub fn add_search(
        &mut self,
        registry: &Registry,
        sweep: &Sweep,
        over: &str,
        measure: Option<&str>,
        sampling: &Sampling,
        must_sample: bool,
    ) -> Result<(), InputError> {
        self.searches.extend(Optimization::plan(registry, sweep, over, measure, sampling, must_sample)?);
        Ok(())
    }

    /// The points to sample.
    pub fn jobs(&self) -> &[Job] {
        &self.jobs
    }

    /// The points that each of its searches begins with.
    pub fn grids(&self) -> impl Iterator<Item = &[Job]> {
        self.searches.iter().map(Optimization::grid)
    }

    /// The points to sample, and those that its searches begin with.
    fn first_jobs(&self) -> impl Iterator<Item = &Job> {
        self.jobs.iter().chain(self.grids().flatten())
    }

    /// The points of those.
    pub fn points(&self) -> impl Iterator<Item = &Point> {
        self.first_jobs().map(|job| &*job.point)
    }

    /// The job for the point with a key, if the sweeps have that with just these settings.
    fn job(&self, key: &str, sampling: &Sampling) -> Option<&Job> {
        let job = &self.jobs[*self.places.get(&JobName::of(key, sampling.method))?];
        (*job.sampling == *sampling).then_some(job)
    }

    /// Writes a copy of its file, and of the files that it names, into a subfolder of `folder` that no other
    /// study has. The copy runs from anywhere, and keeps the `name`, which figures carry.
    /// It returns any earlier copies that had been altered, and were moved away.
    pub fn copy_into(&self, folder: &Path, name: &OsStr) -> Result<Vec<Kept>> {
        let copy = self.place_of_copy(folder, name);
        let files = self.inputs.copies_for(&copy).into_iter().chain([(copy.clone(), self.text.as_bytes())]);
        files.filter_map(|(path, bytes)| write_keeping(folder, &path, bytes).transpose()).collect()
    }

    /// Where [`Study::copy_into`] puts it.
    pub fn place_of_copy(&self, folder: &Path, name: &OsStr) -> PathBuf {
        let everything: Vec<u8> = self.text.bytes().chain(self.inputs.bytes()).collect();
        folder.join(format!("study-{}", &digest(&everything)[..12])).join(name)
    }

    /// Does a shard's share of the work on the current rayon pool.
    /// Only [`Shard::ALL`](crate::sampler::Shard::ALL) goes beyond the grids of the searches, and has findings.
    pub fn run(&self, runner: Runner<'_>) -> Result<Findings> {
        let mut tasks: Vec<_> = self.jobs.par_iter().map(|job| job.task(runner.shard)).collect();
        tasks.extend(self.searches.iter().map(|search| search.task(runner.shard)));
        let tasks = runner.progress.begin(tasks);
        let (of_jobs, of_searches) = tasks.split_at(self.jobs.len());
        let assignments = self.jobs.iter().zip(of_jobs).map(|(job, task)| Assignment { job, task });
        let rows = runner.run(&Vec::from_iter(assignments))?;
        let Searched { mut tried, optima } = crate::analysis::run_all(&self.searches, of_searches, runner)?;
        if tried.is_empty() {
            return Ok(self.analyse(rows, optima));
        }
        // The fits and the claims cover what the searches tried too, as they do in the folder.
        tried.extend(rows.iter().cloned());
        Row::unite(&mut tried);
        Ok(Findings { rows, ..self.analyse(tried, optima) })
    }

    /// Fits the series and judges the claims.
    fn analyse(&self, rows: Vec<Row>, optima: Vec<Row>) -> Findings {
        let everything = [(Filter::default(), None)];
        let wanted = if self.fits.is_empty() { &everything[..] } else { &self.fits };
        let fits = wanted
            .iter()
            .flat_map(|(filter, law)| SeriesFit::all(rows.iter().filter(|row| filter.admits_row(row, true)), *law));
        let fits = fits.collect();
        let agreement = Claim::new("exact", "Samples agree with exact values", "computed", Assertion::Exact).about("");
        let own = [agreement].into_iter().chain(self.claims.iter().cloned()).map(|claim| (None, claim));
        let published = published_claims(rows.iter().chain(&optima).map(|row| &*row.point));
        let judgements = judge(&published.chain(own).collect::<Vec<_>>(), &rows, &optima);
        Findings { rows, optima, fits, judgements }
    }

    /// Its own claims, and the published ones about the protocols of some points.
    pub fn all_claims<'a>(&self, points: impl Iterator<Item = &'a Point>) -> Vec<Claim> {
        let published = published_claims(points)
            .map(|(protocol, claim)| claim.only_if(move |point| Some(&point.description().name) == protocol.as_ref()));
        published.chain(self.claims.iter().cloned()).collect()
    }
}

/// The claims of the protocols of some points.
fn published_claims<'a>(points: impl Iterator<Item = &'a Point>) -> impl Iterator<Item = (Option<String>, Claim)> {
    let protocols = protocols_of(points).into_iter();
    protocols.flat_map(|protocol| protocol.claims.iter().map(|claim| (Some(protocol.name.clone()), claim.clone())))
}
