//! A study and its result folder.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use super::{Findings, Study};
use crate::error::{InputError, Result};
use crate::model::Registry;
use crate::store::{Archive, Contents, Files, Journal, Results, Unfinished, encode_histograms};
use crate::sweep::Setting;

/// How often finished work is saved, and so about the most that a crash loses.
const SAVE_EVERY: Duration = Duration::from_secs(2);

pub(super) const HISTOGRAMS: &str = "histograms.parquet";

/// A result folder that a study can be run into without losing anything.
pub struct Folder<'a> {
    study: &'a Study,
    path: PathBuf,
    files: Files,
    archive: Archive,
}

impl<'a> Folder<'a> {
    /// Opens or creates `path`, and checks it against the study.
    pub fn open(study: &'a Study, path: &Path) -> Result<Self> {
        let names: Vec<String> = study.file_names().into_iter().chain([HISTOGRAMS.to_owned()]).collect();
        let (files, archive) = (Files::prepare(path, &names)?, Archive::open([path])?);
        study.jobs.iter().try_for_each(|job| archive.check(job))?;
        let mut results = archive.requests()?;
        for job in &study.jobs {
            let most = results.entry(job.sampling.command(&job.point.key())).or_default();
            *most = job.sampling.precision.map_or(job.sampling.trials, |_| u64::MAX).max(*most);
        }
        results.extend(study.search_results());
        files.protect(&["run", "exact", "optimize"][..2 + usize::from(!study.searches.is_empty())], &results)?;
        Ok(Self { study, path: path.to_owned(), files, archive })
    }

    /// Adds the records of other folders.
    pub fn merge(&mut self, others: &[PathBuf]) -> Result<()> {
        for other in others {
            if Archive::open([other.as_path()])?.is_empty() {
                return Err(InputError::new("this folder has no parts to merge; name one that --out wrote")
                    .at(other.display().to_string())
                    .into());
            }
        }
        let all = Archive::open(others.iter().chain([&self.path]).map(PathBuf::as_path))?;
        all.copy_to(&self.path, &self.archive)?;
        self.archive = all;
        Ok(())
    }

    /// Does the part of the study's work that the folder lacks, and saves it on the way, also if it is interrupted.
    pub fn run(&mut self, setting: Setting<'_>) -> Result<Findings> {
        let journal = Journal::new(&self.path, std::mem::take(&mut self.archive));
        let (running, ended) = channel::<()>();
        let (findings, saved) = std::thread::scope(|scope| {
            let journal = &journal;
            let saver = scope.spawn(move || {
                loop {
                    let last = ended.recv_timeout(SAVE_EVERY) != Err(RecvTimeoutError::Timeout);
                    // Work that cannot be kept is not worth going on with.
                    journal.save().inspect_err(|_| setting.sampler.cancel.raise())?;
                    if last {
                        return Ok(());
                    }
                }
            });
            let running = running;
            let findings = self.study.run(Setting { ledger: journal, ..setting });
            drop(running);
            (findings, saver.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        self.archive = journal.into_archive();
        saved.and(findings)
    }

    /// Writes the tables and figures of everything that the folder holds, and returns that with the unfinished requests.
    ///
    /// `own` are the findings of the run that has just been made, if any.
    pub fn report(&mut self, registry: &Registry, own: Option<&Findings>) -> Result<(Findings, Unfinished)> {
        let Contents { rows, histograms, finished, unfinished } = self.archive.contents(registry)?;
        let findings = self.study.analyse(rows, own.map(|own| own.optima.clone()).unwrap_or_default());
        let mut tables = self.study.table_files(&findings)?;
        // The histograms are large. They are written first, so an unchanged summary vouches for them.
        let unchanged =
            |(name, bytes): &(String, Vec<u8>)| std::fs::read(self.path.join(name)).is_ok_and(|old| old == *bytes);
        if !tables.first().is_some_and(unchanged) || !self.path.join(HISTOGRAMS).exists() {
            tables.insert(0, (HISTOGRAMS.to_owned(), encode_histograms(&histograms)?));
        }
        self.files.write(&tables, finished.into_iter().chain(self.study.search_results()).collect())?;
        self.files.write(&self.study.figure_files(&findings)?, Results::new())?;
        Ok((findings, unfinished))
    }
}
