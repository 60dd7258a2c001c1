//! Where finished work is kept and found again.

use std::ops::Range;

use super::{Job, PointMetadata, Row, Search};
use crate::error::Result;
use crate::model::Tallies;
use crate::sampler::{BlockRun, Extent};

/// What is known of a job that was asked for before.
pub struct Recalled {
    /// Its trial count.
    pub trials: u64,
    /// Its metadata, unless the protocol has since corrected its exact values.
    pub metadata: Option<PointMetadata>,
}

/// What is recorded of a job once it has been set up.
pub struct JobRecord<'a> {
    /// Its trial count.
    pub trials: u64,
    pub metadata: &'a PointMetadata,
}

/// What is kept of a job's trials.
pub struct KeptBlocks {
    /// The sum of the blocks that are kept, if there are any.
    pub tallies: Option<Tallies>,
    /// The indices of the other blocks.
    pub missing: Vec<Range<u64>>,
}

/// A record of finished work, from which an interrupted run can go on. The checkpoint `()` keeps nothing.
pub trait Checkpoint: Sync {
    /// What is known of a job, if the same point was asked for before with the same settings.
    fn recall(&self, _job: &Job) -> Option<Recalled> {
        None
    }

    /// Records that a job is asked for. Its trial count and metadata are `known` unless another shard is to find them.
    fn note(&self, _job: &Job, _known: Option<JobRecord<'_>>) {}

    /// Which of the blocks in a job's `extent` are kept already.
    fn gather(&self, _job: &Job, extent: Extent) -> Result<KeptBlocks> {
        Ok(KeptBlocks { tallies: None, missing: vec![extent.blocks()] })
    }

    /// Keeps a finished run of blocks.
    fn keep(&self, _job: &Job, _run: BlockRun, _tallies: &Tallies) {}

    /// Hears that a job has no more runs to keep.
    fn close(&self, _job: &Job) {}

    /// Records a search that begins with the job `first`, and its `optima` once it has found them.
    fn note_search(&self, _first: &Job, _search: &Search, _optima: Option<&[Row]>) {}
}

impl Checkpoint for () {}
