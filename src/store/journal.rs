//! Saving work into a folder while it goes on.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::record::{self, Content, Label, Optima, Optimum, Records, Request, Subject, TRIALS};
use super::{Archive, part};
use crate::error::Result;
use crate::model::Tallies;
use crate::sampler::{BlockRun, Extent};
use crate::sweep::{Checkpoint, Job, Method, PointMetadata, Recalled, Row, Search};

/// A part with more data than this is left as it is, unless much of it may yet be joined with later runs.
const FULL_PART_BYTES: usize = 2 << 20;

/// A point that is still being sampled has at most about this many runs that cannot be joined.
const MAX_LOOSE_RUNS: usize = 64;

/// A folder's earlier work, and the new work that is on its way there.
pub struct Journal {
    folder: PathBuf,
    earlier: Archive,
    unsaved: Mutex<Unsaved>,
    /// The parts that this process has written and may yet replace, oldest first.
    saved: Mutex<Vec<SavedPart>>,
}

/// The records of one save. They take more than one file only if there are very many.
struct SavedPart {
    paths: Vec<PathBuf>,
    records: Records,
}

/// A subject and its stream version.
type Series = (Arc<Subject>, u32);

#[derive(Default)]
struct Unsaved {
    /// Whether there are trials or exact values among these, and not only requests for them.
    has_results: bool,
    records: Vec<(Label, Box<str>)>,
    /// The runs of the points that are being sampled. As tallies they can be joined, but take far more memory.
    runs: BTreeMap<Series, BTreeMap<BlockRun, Tallies>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn series_of(job: &Job) -> Series {
    (Subject::of(&job.point, &job.sampling), job.point.stream_version())
}

fn as_records((subject, stream_version): Series, runs: BTreeMap<BlockRun, Tallies>) -> Vec<(Label, Box<str>)> {
    let label = |run| Label { subject: subject.clone(), stream_version, content: Content::Tallies(run) };
    runs.into_iter().map(|(run, tallies)| (label(run), record::write(&tallies))).collect()
}

impl Journal {
    /// A journal for `folder`, which holds the `earlier` work.
    pub fn new(folder: &Path, earlier: Archive) -> Self {
        Self { folder: folder.to_owned(), earlier, unsaved: Mutex::default(), saved: Mutex::default() }
    }

    /// Writes what has finished since the last time, and says whether that was any result.
    ///
    /// The new part takes in this process's latest ones while they are no larger, so that a run of any
    /// length leaves few files. Those are removed only once it is safely written.
    pub fn save(&self) -> Result<bool> {
        let mut saved = lock(&self.saved);
        let unsaved = std::mem::take(&mut *lock(&self.unsaved));
        let open = Vec::from_iter(unsaved.runs.into_iter().flat_map(|(series, runs)| as_records(series, runs)));
        let open_bytes: usize = open.iter().map(|(_, data)| data.len()).sum();
        let mut records = record::unite(unsaved.records.into_iter().chain(open).collect());
        if records.is_empty() {
            return Ok(false);
        }
        let mut replaced = Vec::new();
        while let Some(older) = saved.pop_if(|older| older.records.len() <= 2 * records.len()) {
            older.records.into_iter().try_for_each(|(label, data)| add_joined(&mut records, label, data))?;
            replaced.extend(older.paths);
        }
        let paths = part::write(&self.folder, &Vec::from_iter(&records))?;
        // The new name must be on the disk before the old ones go. Not every system can sync a folder.
        let _ = std::fs::File::open(self.folder.join(part::PARTS)).and_then(|parts| parts.sync_all());
        // A part that stays behind only repeats records.
        replaced.iter().filter(|old| !paths.contains(old)).for_each(|old| drop(std::fs::remove_file(old)));
        if records.values().map(|data| data.len()).sum::<usize>() <= FULL_PART_BYTES + MAX_LOOSE_RUNS * open_bytes {
            saved.push(SavedPart { paths, records });
        }
        Ok(unsaved.has_results)
    }

    /// Queues a record about a job, unless the folder has it already.
    fn note_record(&self, job: &Job, content: Content, data: Box<str>, is_result: bool) {
        let (subject, stream_version) = series_of(job);
        let label = Label { subject, stream_version, content };
        if record::is_new(&self.earlier.records, &label, &data) {
            let mut unsaved = lock(&self.unsaved);
            unsaved.has_results |= is_result;
            unsaved.records.push((label, data));
        }
    }
}

/// Adds a record, joined with every neighbour that makes a longer aligned run.
fn add_joined(records: &mut Records, mut label: Label, mut data: Box<str>) -> Result<()> {
    while let Content::Tallies(run) = label.content
        && let Some(other) = records.remove(&Label { content: Content::Tallies(record::sibling(run)), ..label.clone() })
    {
        let mut tallies: Tallies = record::read(&label.subject, &data)?;
        tallies.merge(&record::read(&label.subject, &other)?);
        label.content = Content::Tallies(record::parent(run));
        data = record::write(&tallies);
    }
    record::add(records, label, data);
    Ok(())
}

impl Checkpoint for Journal {
    fn recall(&self, job: &Job) -> Option<Recalled> {
        let (_, Request { trials, facts }) = self.earlier.request_for(&job.point, &job.sampling)?;
        let is_current = !self.earlier.is_outdated(&job.point, &facts);
        Some(Recalled { trials, facts: is_current.then_some(facts) })
    }

    fn note(&self, job: &Job, known: Option<(u64, &PointMetadata)>) {
        let request = known.map(|(trials, facts)| Request { trials, facts: facts.clone() });
        let settings = job.sampling.to_string().into();
        let content = if request.is_some() { Content::Request(settings) } else { Content::Awaited(settings) };
        self.note_record(
            job,
            content,
            record::write(&request),
            request.is_some() && job.sampling.method == Method::Exact,
        );
    }

    fn gather(&self, job: &Job, extent: Extent) -> Result<(Option<Tallies>, Vec<Range<u64>>)> {
        self.earlier.gather(job, extent)
    }

    fn keep(&self, job: &Job, run: BlockRun, tallies: &Tallies) {
        let series = series_of(job);
        let tallies = tallies.clone();
        let mut unsaved = lock(&self.unsaved);
        unsaved.has_results = true;
        record::join(unsaved.runs.entry(series).or_default(), run, tallies);
    }

    fn close(&self, job: &Job) {
        let series = series_of(job);
        let Some(runs) = lock(&self.unsaved).runs.remove(&series) else { return };
        let records = as_records(series, runs);
        let mut unsaved = lock(&self.unsaved);
        unsaved.has_results = true;
        unsaved.records.extend(records);
    }

    fn note_search(&self, first: &Job, search: &Search, rows: Option<&[Row]>) {
        let optimum = |row: &Row| {
            let standing = row.search_rank.as_ref()?;
            Some(Optimum {
                key: row.point.key(),
                best: standing.best,
                is_minimum: standing.is_minimum,
                edge: standing.edge,
            })
        };
        let optima = rows.map(|rows| Optima {
            over: search.over.to_owned(),
            measure: search.measure.to_owned(),
            values: search.values.clone(),
            settings: first.sampling.to_string(),
            trials: match first.sampling.precision {
                Some(_) => rows.iter().map(|row| row.trials).max().unwrap_or(0),
                None => first.sampling.trials,
            },
            exact_version: first.point.description().exact_version,
            points: rows.iter().filter_map(optimum).collect(),
        });
        let mut arguments = search.arguments(&first.point, &first.sampling);
        // Until it ends it has a label of its own, so that it does not displace the same search with fewer trials.
        if rows.is_none() && first.sampling.method == Method::Sample && first.sampling.precision.is_none() {
            arguments += &format!("{TRIALS}{}", first.sampling.trials);
        }
        let content = Content::Search(arguments.into());
        self.note_record(first, content, record::write(&optima), false);
    }
}
