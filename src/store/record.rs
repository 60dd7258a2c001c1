//! The records of a result folder. docs/result-folders.md specifies them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::model::{Number, Point, Tallies};
use crate::sampler::BlockRun;
use crate::sweep::{PointMetadata, Sampling};

/// What must agree for trials to add up.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Subject {
    pub key: Box<str>,
    pub seed: u64,
    /// The cut; empty if there is none.
    pub censor_at: Box<str>,
    /// The thresholds, in increasing order.
    pub thresholds: Box<str>,
}

impl Subject {
    pub fn of(point: &Point, sampling: &Sampling) -> Arc<Self> {
        Arc::new(Self {
            key: point.key().into(),
            seed: sampling.seed,
            censor_at: sampling.censor_at.as_ref().map(Number::to_string).unwrap_or_default().into(),
            thresholds: sampling.limits().iter().map(Number::to_string).collect::<Vec<_>>().join(",").into(),
        })
    }
}

/// What tells a record from the others.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Label {
    pub subject: Arc<Subject>,
    pub stream_version: u32,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    /// A point that was asked for with these settings. The data is a [`Request`].
    Request(Arc<str>),
    /// An exact point with these settings that was left to another shard. The data is null.
    Awaited(Arc<str>),
    /// A search with these options that begins at this point. The data is its [`Optima`], or null until it has ended.
    Search(Arc<str>),
    /// The data is the [`Tallies`] of this run.
    Tallies(BlockRun),
}

/// What comes before the trial count at the end of the options of a search that has not ended.
pub const TRIALS: &str = " --trials ";

const AWAITED: &str = "awaited ";
const SEARCH: &str = "optimize ";

impl Content {
    /// What the column `request` says of it.
    pub fn request(&self) -> Option<String> {
        match self {
            Self::Request(settings) => Some(settings.to_string()),
            Self::Awaited(settings) => Some(format!("{AWAITED}{settings}")),
            Self::Search(options) => Some(format!("{SEARCH}{options}")),
            Self::Tallies(_) => None,
        }
    }

    /// The reverse of [`Content::request`].
    pub fn of_request(text: &str) -> Self {
        let awaited = text.strip_prefix(AWAITED).map(|settings| Self::Awaited(settings.into()));
        let search = text.strip_prefix(SEARCH).map(|options| Self::Search(options.into()));
        awaited.or(search).unwrap_or_else(|| Self::Request(text.into()))
    }

    pub fn run(&self) -> Option<BlockRun> {
        if let Self::Tallies(run) = self { Some(*run) } else { None }
    }
}

/// The data of a request.
#[derive(Serialize, Deserialize)]
pub struct Request {
    /// The trial count, which a target precision leaves out of the settings; 0 for exact values.
    pub trials: u64,
    pub facts: PointMetadata,
}

/// The data of a search that has ended. Its rows follow from the requests of its points.
#[derive(Serialize, Deserialize)]
pub struct Optima {
    pub over: String,
    pub measure: String,
    pub values: Option<String>,
    /// The settings of its points' requests.
    pub settings: String,
    /// The most trials that one of them has, and the version of their exact values.
    pub trials: u64,
    pub exact_version: u32,
    pub points: Vec<Optimum>,
}

/// One row of a search's result.
#[derive(Serialize, Deserialize)]
pub struct Optimum {
    pub key: String,
    pub best: bool,
    pub is_minimum: bool,
    pub edge: bool,
}

/// Records in order, each with its data as JSON.
pub type Records = BTreeMap<Label, Box<str>>;

pub fn write(data: &impl Serialize) -> Box<str> {
    let text = serde_json::to_string(data).expect("records hold only numbers, text and maps with text keys");
    // Shrinking it in place would leave a gap that is too small to be used again.
    text.as_str().into()
}

pub fn read<'a, T: Deserialize<'a>>(subject: &Subject, data: &'a str) -> Result<T> {
    serde_json::from_str(data)
        .map_err(|cause| Error::failed(format!("a stored record of {} cannot be read: {cause}", subject.key)))
}

/// Adds a run's tallies, joined with every neighbour that makes a longer aligned run.
pub fn join(runs: &mut BTreeMap<BlockRun, Tallies>, mut run: BlockRun, mut tallies: Tallies) {
    while let Some(other) = runs.remove(&sibling(run)) {
        tallies.merge(&other);
        run = parent(run);
    }
    runs.insert(run, tallies);
}

/// The other half of the run twice as long. A short block has no sibling, since no other block has its length.
pub fn sibling(run: BlockRun) -> BlockRun {
    BlockRun { first: run.first ^ run.blocks, ..run }
}

pub fn parent(run: BlockRun) -> BlockRun {
    BlockRun { first: run.first & !run.blocks, blocks: 2 * run.blocks, trials: 2 * run.trials }
}

/// Adds a record, if it is [new](is_new).
pub fn add(records: &mut Records, label: Label, data: Box<str>) {
    if is_new(records, &label, &data) {
        records.insert(label, data);
    }
}

/// Some records, with the best of those that have one label. A map that is built at once takes half the memory.
pub fn unite(mut all: Vec<(Label, Box<str>)>) -> Records {
    all.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
    all.dedup_by(|(label, later), (earlier_label, earlier)| {
        if label == earlier_label && is_better(label, later, earlier) {
            std::mem::swap(later, earlier);
        }
        label == earlier_label
    });
    all.into_iter().collect()
}

/// Whether the `records` lack a record, or have a worse one with its label.
pub fn is_new(records: &Records, label: &Label, data: &str) -> bool {
    records.get(label).is_none_or(|present| is_better(label, data, present))
}

/// Whether some `data` has newer exact values than the `other` under its label or, for a search, more trials.
fn is_better(label: &Label, data: &str, other: &str) -> bool {
    let merit = |data: &str| match label.content {
        Content::Request(_) => read(&label.subject, data).ok().map(|request: Request| (request.facts.exact_version, 0)),
        Content::Search(_) => read(&label.subject, data).ok().map(|found: Optima| (found.exact_version, found.trials)),
        Content::Awaited(_) | Content::Tallies(_) => None,
    };
    data != other && merit(data) > merit(other)
}
