//! Studies: sweeps together with the fits, claims, tables and figures that are wanted of them.
//!
//! A [`Study`] is read from a file, or put together from sweeps. It runs in memory, or into a result [`Folder`] that
//! keeps its work. [`Stored`] reads such a folder, and a [`Submission`] hands a study to Slurm.
//!
//! ```
//! use selfstab::study::{Stored, Study};
//!
//! let registry = selfstab::protocols::registry();
//! let text = r#"
//!     trials = 1000
//!
//!     [[sweep]]
//!     protocol = "herman"
//!     n = "3..15"
//!
//!     [[figure]]
//!     out = "time.svg"
//! "#;
//! let study = Study::parse(&registry, "small.toml", text)?;
//! assert_eq!(study.findings()?.rows.len(), 7);
//!
//! # let temporary = tempfile::tempdir().unwrap();
//! # let folder = temporary.path();
//! study.run_into(&registry, folder)?;
//! assert!(folder.join("time.svg").exists());
//! assert_eq!(Stored::open(&registry, folder)?.rows.len(), 7);
//! # Ok::<(), selfstab::Error>(())
//! ```

mod estimate;
mod file;
mod folder;
mod shell;
mod slurm;

use std::collections::HashMap;
use std::path::Path;

use rayon::prelude::*;

pub(crate) use estimate::{CostTable, Estimate};
use file::StudyFile;
pub(crate) use folder::REPORT;
pub use folder::{Folder, FolderReport, Stored};
#[cfg(feature = "cli")]
pub(crate) use shell::quoted;
pub use slurm::{QueuedJob, SlurmRequest, Submission};

use crate::analysis::{
    AttributedClaim, Findings, Objective, Optimization, SearchCurves, SearchResults, SeriesFit, run_searches,
};
use crate::error::{InputError, Result};
use crate::model::{Claim, Point, Registry};
use crate::random::fingerprint;
use crate::report::figure::Plot;
use crate::report::table::Caption;
use crate::report::table::pivot::TableSpec;
use crate::sampler::{Sampler, Shard};
use crate::stats::Law;
use crate::sweep::{Assignment, Filter, Job, MAX_POINTS, Method, Progress, Row, Runner, Sampling, Sweep};

/// A request that has passed every check.
#[derive(Default)]
pub struct Study {
    /// The title, which may be empty.
    pub title: String,
    /// The command that runs it, which its figures carry.
    pub command: String,
    /// The file that it was read from, if it was.
    file: Option<StudyFile>,
    jobs: Vec<Job>,
    job_indices: HashMap<JobId, usize>,
    searches: Vec<Optimization>,
    /// Without any, every series is fitted.
    fits: Vec<FitRequest>,
    /// The user's own claims.
    claims: Vec<Claim>,
    tables: Vec<TableRequest>,
    figures: Vec<FigureRequest>,
}

/// What tells a job from the others: a digest of its written key and its method, which takes far less memory than those.
#[derive(PartialEq, Eq, Hash)]
struct JobId([u8; 16]);

impl JobId {
    fn of(key: &str, method: Method) -> Self {
        Self(fingerprint(format!("{method:?} {key}").as_bytes()))
    }
}

/// A `[[fit]]` of a study file: the series to fit, and perhaps the law.
struct FitRequest {
    filter: Filter,
    law: Option<Law>,
}

/// A `[[table]]` of a study file.
struct TableRequest {
    files: Vec<OutputFile>,
    filter: Filter,
    spec: TableSpec,
    caption: Caption,
}

/// A `[[figure]]` of a study file.
struct FigureRequest {
    files: Vec<OutputFile>,
    plot: Plot,
}

/// A file that a study writes into its folder.
#[derive(Clone)]
struct OutputFile {
    name: String,
    /// The name's ending in lower case, which chooses the format.
    ending: &'static str,
}

impl OutputFile {
    /// Its name without the ending.
    fn stem(&self) -> &str {
        &self.name[..self.name.len() - self.ending.len() - 1]
    }
}

/// The job that does all that a `new` and an `earlier` job for one point ask for.
fn unite(registry: &Registry, new: &Job, earlier: &Job) -> Result<Job, InputError> {
    let ours = &*earlier.sampling;
    let theirs = &*new.sampling;
    if ours.seed != theirs.seed || ours.confidence != theirs.confidence || ours.censor_at != theirs.censor_at {
        return Err(InputError::new(format!(
            "{} is in two sweeps that differ in their seed, confidence or cut; give each a study of its own",
            new.point
        )));
    }
    let mut sampling = ours.clone();
    sampling.add_extra_rows_of(theirs)?;
    sampling.means_only &= theirs.means_only;
    if asks_for_more_trials(new, earlier)? {
        sampling.trials = theirs.trials;
        sampling.has_default_trials = theirs.has_default_trials;
        sampling.precision = theirs.precision;
    }
    Job::new(registry, Point::clone(&new.point), sampling)
}

/// Whether a `new` job asks for more trials than an `earlier` one for the same point does.
fn asks_for_more_trials(new: &Job, earlier: &Job) -> Result<bool, InputError> {
    if new.sampling.method == Method::Exact {
        return Ok(false);
    }
    match (new.sampling.precision, earlier.sampling.precision) {
        (None, None) => Ok(new.sampling.trials > earlier.sampling.trials),
        (Some(new), Some(earlier)) => Ok(new < earlier),
        _ => Err(InputError::new(format!(
            "{} has a precision in one sweep and trials in another; use one kind for both",
            new.point
        ))),
    }
}

impl Study {
    /// Adds a sweep's points, or after an error none of them.
    ///
    /// A point that is there already gets the greater trial count or the finer precision, and the extra rows of both
    /// sweeps. Its seed, confidence and cut must be the same.
    pub fn add(&mut self, registry: &Registry, sweep: &Sweep, sampling: &Sampling) -> Result<(), InputError> {
        let mut united = Vec::new();
        let mut added = Vec::new();
        for job in sweep.jobs(registry, sampling)? {
            let id = JobId::of(&job.point.written_key(), sampling.method);
            match self.job_indices.get(&id) {
                Some(&index) => united.push((index, unite(registry, &job, &self.jobs[index])?)),
                None => added.push((id, job)),
            }
        }
        if self.jobs.len() + added.len() > MAX_POINTS {
            return Err(InputError::new(format!(
                "the sweeps have more than {MAX_POINTS} points, the most for one run; split the study"
            )));
        }
        for (index, job) in united {
            self.jobs[index] = job;
        }
        for (id, job) in added {
            self.job_indices.insert(id, self.jobs.len());
            self.jobs.push(job);
        }
        Ok(())
    }

    /// Adds a search at each point of a sweep; see [`optimize`](crate::analysis::optimize).
    pub fn add_search(
        &mut self,
        registry: &Registry,
        sweep: &Sweep,
        objective: &Objective,
        sampling: &Sampling,
    ) -> Result<(), InputError> {
        self.searches.extend(Optimization::plan(registry, sweep, objective, sampling)?);
        Ok(())
    }

    /// The jobs of its sweeps.
    pub fn jobs(&self) -> &[Job] {
        &self.jobs
    }

    /// The jobs that each of its searches begins with.
    pub(crate) fn grids(&self) -> impl Iterator<Item = &[Job]> + Clone {
        self.searches.iter().map(Optimization::grid)
    }

    /// The jobs that are known before it runs: those of its sweeps, and those that its searches begin with.
    fn first_jobs(&self) -> impl Iterator<Item = &Job> + Clone {
        self.jobs.iter().chain(self.grids().flatten())
    }

    /// The points of its sweeps, and those that its searches begin with.
    pub fn points(&self) -> impl Iterator<Item = &Point> + Clone {
        self.first_jobs().map(|job| &*job.point)
    }

    /// The job for the point with a written key, if the sweeps have that with just these settings.
    fn job(&self, key: &str, sampling: &Sampling) -> Option<&Job> {
        let job = &self.jobs[*self.job_indices.get(&JobId::of(key, sampling.method))?];
        (*job.sampling == *sampling).then_some(job)
    }

    /// Runs it on the current rayon pool, and writes nothing.
    pub fn findings(&self) -> Result<Findings> {
        self.run(Runner::new(Sampler::default(), &Progress::default()))
    }

    /// Does the work that a result folder lacks, and writes the folder's tables and figures, as `--out` does.
    pub fn run_into(&self, registry: &Registry, folder: impl AsRef<Path>) -> Result<FolderReport> {
        let mut folder = Folder::open(self, folder.as_ref())?;
        let findings = folder.run(Runner::new(Sampler::default(), &Progress::default()))?;
        folder.report(registry, Some(findings))
    }

    /// Runs it with a `runner` that another thread can watch or cancel, and writes nothing.
    pub fn run(&self, runner: Runner<'_>) -> Result<Findings> {
        if runner.shard != Shard::ALL {
            return Err(InputError::new("a shard saves its work in a folder; run it with Folder::run").into());
        }
        self.run_share(runner)
    }

    /// Does the runner's share of the work. Only [`Shard::ALL`] goes beyond the grids of the searches, and has findings.
    fn run_share(&self, runner: Runner<'_>) -> Result<Findings> {
        let mut tasks: Vec<_> = self.jobs.par_iter().map(|job| job.task(runner.shard)).collect();
        tasks.extend(self.searches.iter().map(|search| search.task(runner.shard)));
        let tasks = runner.progress.begin(tasks);
        let (job_tasks, search_tasks) = tasks.split_at(self.jobs.len());

        let rows = runner.run(&Assignment::pairs(&self.jobs, job_tasks))?;
        let SearchResults { mut tried, optima } = run_searches(&self.searches, search_tasks, runner)?;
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
        let mut fits = Vec::new();
        if self.fits.is_empty() {
            // Each value that an exact search tried would make a series, and nobody has asked about those.
            let curves = SearchCurves::new(&optima);
            let was_only_tried = |row: &Row| row.sampling.means_only && curves.search_through(row).is_some();
            fits = SeriesFit::all(rows.iter().filter(|row| !was_only_tried(row)), None);
        }
        for FitRequest { filter, law } in &self.fits {
            fits.extend(SeriesFit::picked(&rows, filter, *law));
        }
        Findings::with_claims(rows, optima, fits, &self.claims)
    }

    /// The published claims about the protocols of some points, and then its own.
    pub(crate) fn all_claims<'a>(&self, points: impl Iterator<Item = &'a Point>) -> Vec<Claim> {
        let mut claims = AttributedClaim::published_as_claims(points);
        claims.extend_from_slice(&self.claims);
        claims
    }
}
