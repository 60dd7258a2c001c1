//! A study and its result folder.
//!
//! This file runs a study into a folder. `report` then writes what the folder holds, with the files that `outputs`
//! drafts. `rerun` writes the script that makes it all again. `stored` reads a folder without running anything.

mod outputs;
mod report;
mod rerun;
mod stored;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::Study;
use crate::analysis::Findings;
use crate::error::{InputError, Result};
use crate::store::{Archive, FolderWriter, Journal, KeptFile, UnrecordedSearches, merge_inputs, save_inputs};
use crate::sweep::Runner;
use crate::threads::{Watched, WorkInProgress, watch};
pub(crate) use outputs::REPORT;
pub(super) use outputs::{FILES_OF_STUDY_FILE, TABLE_ENDINGS};
pub use report::FolderReport;
pub use stored::Stored;

/// How often finished work is saved, and so about the most that a crash loses.
const SAVE_EVERY: Duration = Duration::from_secs(2);

/// How often the saver looks for an interruption, and how long the samplers then get to hand in what they have.
const POLL: Duration = Duration::from_millis(100);

/// A result folder that a study can be run into without losing anything.
///
/// [`Study::run_into`] is the short way. This one lets several processes share the work:
///
/// ```
/// use selfstab::sampler::{Sampler, Shard};
/// use selfstab::study::{Folder, Study};
/// use selfstab::sweep::{Progress, Runner, Sampling, Sweep};
///
/// let registry = selfstab::protocols::registry();
/// let mut study = Study::default();
/// study.add(&registry, &Sweep::new("herman").value("n", 9), &Sampling::default())?;
/// # let temporary = tempfile::tempdir().unwrap();
/// # let path = temporary.path();
/// for index in 0..2 {
///     let progress = Progress::default();
///     let mut runner = Runner::new(Sampler::default(), &progress);
///     runner.shard = Shard::new(index, 2).unwrap();
///     Folder::open(&study, path)?.run(runner)?;
/// }
/// let report = Folder::open(&study, path)?.report(&registry, None)?;
/// assert_eq!(report.findings.rows[0].trials, 100_000);
/// # Ok::<(), selfstab::Error>(())
/// ```
pub struct Folder<'a> {
    study: &'a Study,
    path: PathBuf,
    /// What the folder held when it was opened.
    earlier: Archive,
    /// The folders that have been merged into it.
    sources: Vec<PathBuf>,
    /// The files that have been moved out of the way so far.
    kept: Vec<KeptFile>,
}

impl<'a> Folder<'a> {
    /// Opens or creates `path`, and checks it against the study.
    pub fn open(study: &'a Study, path: &Path) -> Result<Self> {
        FolderWriter::validate_folder(path, &study.file_names())?;
        let earlier = Archive::open([path])?;
        study.first_jobs().try_for_each(|job| earlier.validate_job(job))?;
        let kept = save_inputs(path, study.points())?;
        Ok(Self { study, path: path.to_owned(), earlier, sources: Vec::new(), kept })
    }

    /// Opens or creates `path`, and adds the records of `others` to it.
    pub fn merge(study: &'a Study, path: &Path, others: &[PathBuf]) -> Result<Self> {
        if let Some(empty) =
            others.iter().find(|folder| !Archive::exists_in(folder) && !UnrecordedSearches { folder }.exist())
        {
            let problem = "this folder has no parts to merge; name one that --out or a study wrote";
            return Err(InputError::new(problem).at(empty.display().to_string()).into());
        }
        let sources: Vec<PathBuf> = others.iter().filter(|other| *other != path).cloned().collect();
        let records = Archive::open(sources.iter().map(PathBuf::as_path))?;
        let mut folder = Self::open(study, path)?;
        folder.earlier.merge_from(&records, path)?;
        folder.kept.extend(merge_inputs(path, &sources)?);
        for other in others {
            UnrecordedSearches { folder: other }.copy_into(path)?;
        }
        Ok(Self { sources, ..folder })
    }

    /// For each of the study's points, the share of its work that the folder lacks.
    pub fn missing_shares(&self) -> Vec<f64> {
        let jobs: Vec<_> = self.study.first_jobs().collect();
        jobs.par_iter().map(|job| self.earlier.missing_share(job)).collect()
    }

    /// Does the part of the study's work that the folder lacks, and saves it on the way, also if it is interrupted.
    pub fn run(&mut self, runner: Runner<'_>) -> Result<Findings> {
        let journal = Journal::new(&self.path, std::mem::take(&mut self.earlier));
        let Watched { work: findings, watcher: saved } = watch(
            |work| keep_saving(&journal, work, runner),
            || self.study.run_share(Runner { checkpoint: &journal, ..runner }),
        );
        // A failure to save cancels the work, so it is the error to report.
        saved.and(findings)
    }
}

/// Saves the journal every little while, soon after an interruption, and once the work has ended.
fn keep_saving(journal: &Journal, work: &WorkInProgress, runner: Runner<'_>) -> Result<()> {
    let cancel = runner.sampler.cancel;
    let mut last_save = Instant::now();
    loop {
        // This is read before the wait, which gives the samplers time to hand in what they have.
        let is_newly_interrupted = cancel.is_raised() && !runner.progress.is_settled();
        let has_ended = !work.goes_on_for(POLL);
        if has_ended || is_newly_interrupted || last_save.elapsed() >= SAVE_EVERY {
            // Work that cannot be kept is not worth going on with.
            let has_results = journal.save().inspect_err(|_| cancel.raise())?;
            runner.progress.note_save(has_results, is_newly_interrupted || has_ended);
            last_save = Instant::now();
        }
        if has_ended {
            return Ok(());
        }
    }
}
