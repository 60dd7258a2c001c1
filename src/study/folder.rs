//! A study and its result folder.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::outputs::{HISTOGRAMS, draft_long_tables};
use super::stored::STUDY_COPY;
use super::{Findings, Study};
use crate::error::{Error, InputError, Result};
use crate::model::{Point, Registry};
use crate::store::{Archive, Contents, EarlierOptima, Files, Graphs, Journal, Kept, Manifest, Results, Unfinished};
use crate::sweep::{Row, Runner, Sampling};

/// How often finished work is saved, and so about the most that a crash loses.
const SAVE_EVERY: Duration = Duration::from_secs(2);

/// How often the saver looks for an interruption, and how long the samplers then get to hand in what they have.
const POLL: Duration = Duration::from_millis(100);

/// A result folder that a study can be run into without losing anything.
pub struct Folder<'a> {
    study: &'a Study,
    path: PathBuf,
    /// What the folder held when it was opened.
    earlier: Archive,
    /// The folders that have been merged into it.
    sources: Vec<PathBuf>,
    /// The files that have been moved out of the way so far.
    kept: Vec<Kept>,
}

/// What a folder's tables say, and what they leave out.
pub struct Report {
    /// The findings of all the finished requests.
    pub findings: Findings,
    /// The other requests.
    pub unfinished: Vec<Unfinished>,
    /// The tables and figures of other commands, which were not written again.
    pub stale: Vec<String>,
    /// The files that had been altered, and were moved out of the way.
    pub kept: Vec<Kept>,
    /// How many requests have exact values that their protocol has since corrected.
    pub outdated: usize,
    /// Why the folder's own study could not be read. Its fits and claims were then left as they were.
    pub unread_study: Option<InputError>,
}

/// Whether a point is the same when it is read from its key. One from a file would then name the folder's copy instead.
fn reads_back_alike(point: &Point) -> bool {
    point.settings().all(|(_, value)| value.custom().is_none_or(|text| text.typed.is_none()))
}

impl<'a> Folder<'a> {
    /// Opens or creates `path`, and checks it against the study.
    pub fn open(study: &'a Study, path: &Path) -> Result<Self> {
        Files::check(path, &study.file_names())?;
        let earlier = Archive::open([path])?;
        study.first_jobs().try_for_each(|job| earlier.check(job))?;
        let kept = Graphs::of(path).keep(study.points())?;
        Ok(Self { study, path: path.to_owned(), earlier, sources: Vec::new(), kept })
    }

    /// Opens or creates `path`, and adds the records of `others` to it.
    pub fn merge(study: &'a Study, path: &Path, others: &[PathBuf]) -> Result<Self> {
        if let Some(empty) = others.iter().find(|folder| !Archive::is_in(folder) && !EarlierOptima { folder }.exist()) {
            let problem = "this folder has no parts to merge; name one that --out or a study wrote";
            return Err(InputError::new(problem).at(empty.display().to_string()).into());
        }
        let records = Archive::open(others.iter().map(PathBuf::as_path).filter(|other| *other != path))?;
        let folder = Self::open(study, path)?;
        folder.earlier.take_in(&records, path)?;
        for other in others {
            Graphs::of(path).take_in(&Graphs::of(other))?;
            EarlierOptima { folder: other }.copy_into(path)?;
        }
        Ok(Self { sources: others.iter().filter(|other| *other != path).cloned().collect(), ..folder })
    }

    /// For each of the study's points, the share of its work that the folder lacks.
    pub fn missing_shares(&self) -> Vec<f64> {
        Vec::from_iter(self.study.first_jobs()).par_iter().map(|job| self.earlier.missing_share(job)).collect()
    }

    /// Does the part of the study's work that the folder lacks, and saves it on the way, also if it is interrupted.
    pub fn run(&mut self, runner: Runner<'_>) -> Result<Findings> {
        let journal = &Journal::new(&self.path, std::mem::take(&mut self.earlier));
        let (running, ended) = channel::<()>();
        std::thread::scope(|scope| {
            let saver = scope.spawn(move || keep_saving(journal, &ended, runner));
            let running = running;
            let findings = self.study.run(Runner { ledger: journal, ..runner });
            drop(running);
            saver.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(findings)
        })
    }

    /// Writes the tables and figures of everything that the folder holds. `own` are the findings of [`Folder::run`], if any.
    ///
    /// It reads the parts afresh, and one process at a time. So whichever run ends last writes the union of all.
    pub fn report(self, registry: &Registry, own: Option<Findings>) -> Result<Report> {
        let Self { study, path, earlier, sources, mut kept } = self;
        drop(earlier);
        let mut files = Files::lock(&path)?;
        let archive = Archive::open([path.as_path()])?;
        let mut own = own.unwrap_or_default();
        let own_count = own.rows.len();
        let is_in_order = own.rows.is_sorted_by(|a, b| a.compare_places(b).is_le());
        let mut contents = read_contents(registry, study, &path, &archive, std::mem::take(&mut own.rows))?;
        guard_results(&mut files, &path, &contents.finished)?;
        contents.unfinished.extend(lost_on_the_way(&sources, &contents.finished));
        files.set_results(std::mem::take(&mut contents.finished));
        let Contents { rows, optima, unfinished, outdated, has_only_known_rows, .. } = contents;

        // A command without a study file goes on with the fits and the claims of the folder's study.
        let folder_study = study.text.is_empty().then(|| Study::kept_in(registry, &path, &rows)).transpose();
        let other_study = folder_study.as_ref().ok().and_then(Option::as_ref).filter(|other| !other.text.is_empty());
        let analyst = other_study.unwrap_or(study);
        // In a new folder, the fits and the verdicts are mostly those that the run has just found.
        let is_own = own_count > 0 && is_in_order && has_only_known_rows && optima.is_empty() && other_study.is_none();
        let findings = if is_own { Findings { rows, ..own } } else { analyst.analyse(rows, optima) };

        let mut drafts = draft_long_tables(&files, &archive, &findings.rows)?;
        let own_files = study.draft_own_files(&files, &findings, &archive);
        // The short form of a long table needs the memory that this held.
        drop(archive);
        drafts.extend(analyst.draft_usual_tables(&files, &findings, folder_study.is_ok())?);
        // A figure that cannot be drawn must not cost the tables.
        let own_files = own_files.map(|own_files| drafts.extend(own_files));

        let is_current = |name: &str| {
            name == HISTOGRAMS || name.starts_with(STUDY_COPY) || drafts.iter().any(|draft| draft.name == name)
        };
        let stale = files.names().filter(|name| !is_current(name)).map(str::to_owned).collect();
        kept.extend(files.commit(drafts)?);
        own_files.map(|()| Report { findings, unfinished, stale, kept, outdated, unread_study: folder_study.err() })
    }
}

/// All the results of a folder, given the `own` rows that a study has just found there.
fn read_contents(
    registry: &Registry,
    study: &Study,
    folder: &Path,
    archive: &Archive,
    mut own: Vec<Row>,
) -> Result<Contents> {
    own.retain(|row| reads_back_alike(&row.point));
    let is_own =
        |key: &str, sampling: &Sampling| study.job(key, sampling).is_some_and(|job| reads_back_alike(&job.point));
    let mut contents = archive.contents(registry, &Graphs::of(folder), own, is_own)?;
    let earlier_optima = EarlierOptima { folder };
    earlier_optima.copy_into(folder)?;
    earlier_optima.add_to(&mut contents.optima, registry, false)?;
    Ok(contents)
}

/// Refuses to replace a summary that has more than the `finished` results.
/// If the user has deleted its CSV file to go on, its other files are kept.
fn guard_results(files: &mut Files, folder: &Path, finished: &Results) -> Result<()> {
    let lacking = Vec::from_iter(files.manifest().results_beyond(finished));
    let summary = folder.join("summary.csv");
    let Some(first) = lacking.first() else { return Ok(()) };
    if !summary.exists() {
        files.keep_all();
        return Ok(());
    }
    Err(Error::failed(format!(
        "the work is saved, but the tables were not written: {} holds {} result(s) that a new one would lose ({first}{}); run their command or study into the folder again, or delete that file",
        summary.display(),
        lacking.len(),
        if lacking.len() > 1 { ", and so on" } else { "" },
    )))
}

/// The results that the tables of the merged `sources` have, and the `finished` ones lack.
fn lost_on_the_way(sources: &[PathBuf], finished: &Results) -> Vec<Unfinished> {
    let mut lost = Vec::new();
    for source in sources.iter().filter(|source| source.join("summary.parquet").exists()) {
        let note = |command| format!("{command}, which only the tables of {} have", source.display());
        let manifest = Manifest::of(source);
        lost.extend(manifest.results_beyond(finished).map(|command| Unfinished {
            command: note(command),
            trials: 0,
            missing: 0,
        }));
    }
    lost
}

/// Saves the journal every little while, soon after an interruption, and once the work has `ended`.
fn keep_saving(journal: &Journal, ended: &Receiver<()>, runner: Runner<'_>) -> Result<()> {
    let cancel = runner.sampler.cancel;
    let mut last_save = Instant::now();
    loop {
        let settles = cancel.is_raised() && !runner.progress.is_settled();
        let has_ended = ended.recv_timeout(POLL) != Err(RecvTimeoutError::Timeout);
        if has_ended || settles || last_save.elapsed() >= SAVE_EVERY {
            // Work that cannot be kept is not worth going on with.
            let has_results = journal.save().inspect_err(|_| cancel.raise())?;
            runner.progress.note_save(has_results, settles || has_ended);
            last_save = Instant::now();
        }
        if has_ended {
            return Ok(());
        }
    }
}
