//! The records of one or more result folders, and what they hold of a job.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::part;
use super::record::{self, Content, Label, Records, Request, Subject};
use crate::error::{InputError, Result};
use crate::model::{Point, Statistic, Tallies};
use crate::sampler::{BlockRun, Extent};
use crate::sweep::{Distribution, Job, Method, PointMetadata, Row, Sampling};

/// The records of one or more folders. Each key has one stream version here.
#[derive(Default)]
pub struct Archive {
    pub(super) records: Records,
}

/// The stored runs that make up as much of an extent as they can.
pub(super) struct Cover<'a> {
    /// The data of each.
    runs: Vec<&'a str>,
    /// The blocks that are left.
    missing: Vec<Range<u64>>,
    pub missing_trials: u64,
}

impl Cover<'_> {
    /// The sum of its runs, if it has any.
    pub fn tallies(&self, subject: &Subject) -> Result<Option<Tallies>> {
        let mut sum: Option<Tallies> = None;
        for data in &self.runs {
            let tallies = record::read(subject, data)?;
            match &mut sum {
                Some(sum) => sum.merge(&tallies),
                None => sum = Some(tallies),
            }
        }
        Ok(sum)
    }
}

impl Request {
    pub(super) fn extent(&self) -> Extent {
        Extent { trials: self.trials, block_size: self.facts.block_size }
    }
}

impl Archive {
    /// Reads the parts of some folders. What several of them hold counts once.
    pub fn open<'a>(folders: impl IntoIterator<Item = &'a Path>) -> Result<Self, InputError> {
        let mut archive = Self::default();
        for folder in folders {
            part::read_all(folder, &mut archive.records)?;
            archive.check_versions(folder)?;
        }
        Ok(archive)
    }

    /// Refuses a key with two stream versions, which the latest `folder` has brought.
    fn check_versions(&self, folder: &Path) -> Result<(), InputError> {
        let mut neighbours = self.records.keys().zip(self.records.keys().skip(1));
        match neighbours.find(|(a, b)| a.stream_version != b.stream_version && a.subject.key == b.subject.key) {
            Some((a, b)) => Err(clash(a, b.stream_version, folder)),
            None => Ok(()),
        }
    }

    /// Whether a folder has a place for parts.
    pub fn is_in(folder: &Path) -> bool {
        folder.join(part::PARTS).is_dir()
    }

    /// The records from the first of a subject on.
    fn records_from(&self, subject: Arc<Subject>) -> impl Iterator<Item = (&Label, &str)> {
        let start = Label { subject, stream_version: 0, content: Content::Request(Arc::default()) };
        self.records.range(start..).map(|(label, data)| (label, &**data))
    }

    fn records_of<'a>(&'a self, subject: &Arc<Subject>) -> impl Iterator<Item = (&'a Label, &'a str)> {
        self.records_from(subject.clone()).take_while(move |(label, _)| label.subject == *subject)
    }

    /// The stream version that a key has here.
    fn version(&self, key: &str) -> Option<u32> {
        let (label, _) = self.records_from(Arc::new(Subject { key: key.into(), ..Subject::default() })).next()?;
        (*label.subject.key == *key).then_some(label.stream_version)
    }

    pub(super) fn request(&self, subject: &Arc<Subject>, settings: &str) -> Option<Request> {
        let is_wanted =
            |(label, _): &(&Label, &str)| matches!(&label.content, Content::Request(own) if **own == *settings);
        record::read(subject, self.records_of(subject).find(is_wanted)?.1).ok()
    }

    /// The request for a point with some settings, and its subject.
    pub(super) fn request_for(&self, point: &Point, sampling: &Sampling) -> Option<(Arc<Subject>, Request)> {
        if self.records.is_empty() {
            return None;
        }
        let subject = Subject::of(point, sampling);
        self.request(&subject, &sampling.to_string()).map(|request| (subject, request))
    }

    /// Whether the protocol has corrected its exact values since these were stored.
    /// Those of another stream version belong to other rules, and stay as they are.
    pub(super) fn is_outdated(&self, point: &Point, facts: &PointMetadata) -> bool {
        facts.exact_version < point.description().exact_version
            && self.version(&point.key()) == Some(point.stream_version())
    }

    pub(super) fn cover(&self, subject: &Arc<Subject>, extent: Extent) -> Cover<'_> {
        let runs = self.records_of(subject).filter_map(|(label, data)| Some((label.content.run()?, data)));
        let mut runs: Vec<(BlockRun, &str)> = runs.filter(|(run, _)| extent.contains(*run)).collect();
        // Runs are nested or disjoint, so the longest at each place covers the rest.
        runs.sort_by_key(|(run, _)| (run.first, std::cmp::Reverse(run.blocks)));
        let mut chosen = Vec::new();
        let mut missing = Vec::new();
        let mut next = 0;
        for (run, data) in runs {
            if run.first >= next {
                missing.push(next..run.first);
                chosen.push(data);
                next = run.first + run.blocks;
            }
        }
        missing.push(next..extent.blocks().end);
        missing.retain(|blocks| !blocks.is_empty());
        Cover { runs: chosen, missing_trials: missing.iter().map(|blocks| extent.trials_in(blocks)).sum(), missing }
    }

    /// The tallies of the blocks of a job that are here, if any, and the blocks that are missing.
    pub(super) fn gather(&self, job: &Job, extent: Extent) -> Result<(Option<Tallies>, Vec<Range<u64>>)> {
        let subject = Subject::of(&job.point, &job.sampling);
        let cover = self.cover(&subject, extent);
        Ok((cover.tallies(&subject)?, cover.missing))
    }

    /// Refuses a job that would add to a point of another stream version. What is there already stays readable.
    pub fn check(&self, job: &Job) -> Result<(), InputError> {
        if self.records.is_empty() {
            return Ok(());
        }
        let key = job.point.key();
        let current = job.point.stream_version();
        match self.version(&key) {
            Some(stored) if stored != current && self.missing_share(job) > 0.0 => Err(InputError::new(format!(
                "{key} was sampled here with stream version {stored}, and this selfstab has {current}, so it cannot be extended; use a new folder for it"
            ))),
            _ => Ok(()),
        }
    }

    /// The share of a job's work that is not here.
    pub fn missing_share(&self, job: &Job) -> f64 {
        let extent = match (self.request_for(&job.point, &job.sampling), job.sampling.method) {
            _ if self.records.is_empty() => return 1.0,
            (Some((_, request)), Method::Exact) => return f64::from(self.is_outdated(&job.point, &request.facts)),
            (Some((_, request)), Method::Sample) => request.extent(),
            (None, Method::Sample)
                if job.sampling.precision.is_none()
                    && self.version(&job.point.key()) == Some(job.point.stream_version()) =>
            {
                Extent { trials: job.sampling.trials, block_size: job.block_size() }
            }
            (None, _) => return 1.0,
        };
        self.cover(&Subject::of(&job.point, &job.sampling), extent).missing_trials as f64 / extent.trials as f64
    }

    /// The distribution of each of some rows from one request. It is empty for a row that has none here.
    pub fn distributions(&self, rows: &[Row]) -> Result<Vec<Distribution>> {
        let has_one = |row: &Row| row.is_sampled() && row.statistic == Statistic::Mean && !row.is_rate();
        let mut distributions = vec![Distribution::default(); rows.len()];
        let found = rows.iter().find(|row| has_one(row)).and_then(|row| self.request_for(&row.point, &row.sampling));
        let Some((subject, request)) = found else { return Ok(distributions) };
        let cover = self.cover(&subject, request.extent());
        if let Some(tallies) = cover.tallies(&subject)?.filter(|_| cover.missing_trials == 0) {
            for (distribution, row) in distributions.iter_mut().zip(rows).filter(|(_, row)| has_one(row)) {
                let index = row.measure_index;
                *distribution = Distribution::new(&tallies.measures()[index], &request.facts.measures[index]);
            }
        }
        Ok(distributions)
    }

    /// The distribution of one row, or an empty one.
    pub fn distribution(&self, row: &Row) -> Distribution {
        self.distributions(std::slice::from_ref(row)).ok().and_then(|mut all| all.pop()).unwrap_or_default()
    }

    /// Writes the records of `others` that this archive lacks into the `folder` that it was read from.
    pub fn take_in(&self, others: &Self, folder: &Path) -> Result<()> {
        let fresh =
            Vec::from_iter(others.records.iter().filter(|(label, data)| record::is_new(&self.records, label, data)));
        for (label, _) in &fresh {
            if let Some(version) = self.version(&label.subject.key).filter(|&version| version != label.stream_version) {
                return Err(clash(label, version, folder).into());
            }
        }
        part::write(folder, &fresh).map(drop)
    }
}

fn clash(label: &Label, other_version: u32, folder: &Path) -> InputError {
    let problem = format!(
        "{} was sampled with stream versions {} and {other_version}, which do not mix; keep them in separate folders",
        label.subject.key, label.stream_version
    );
    InputError::new(problem).at(folder.display().to_string())
}
