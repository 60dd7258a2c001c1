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
    pub facts: Option<PointMetadata>,
}

/// A record of finished work, from which an interrupted run can go on. The checkpoint `()` keeps nothing.
pub trait Checkpoint: Sync {
    /// What is known of a job, if the same point was asked for before with the same settings.
    fn recall(&self, _job: &Job) -> Option<Recalled> {
        None
    }

    /// Records that a job is asked for. Its trial count and metadata are `known` unless another shard is to find them.
    fn note(&self, _job: &Job, _known: Option<(u64, &PointMetadata)>) {}

    /// The tallies of a job's blocks that are kept already, if any, and the blocks that are missing.
    fn gather(&self, _job: &Job, extent: Extent) -> Result<(Option<Tallies>, Vec<Range<u64>>)> {
        Ok((None, vec![extent.blocks()]))
    }

    /// Keeps a finished run of blocks.
    fn keep(&self, _job: &Job, _run: BlockRun, _tallies: &Tallies) {}

    /// Hears that a job has no more runs to keep.
    fn close(&self, _job: &Job) {}

    /// Records a search that begins with the job `first`, and its `optima` once it has found them.
    fn note_search(&self, _first: &Job, _search: &Search, _optima: Option<&[Row]>) {}
}

impl Checkpoint for () {}
