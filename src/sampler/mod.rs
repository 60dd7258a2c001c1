//! Cuts a point's trials into blocks and samples them on all threads.

use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::model::{Block, Cancel, Kernel, Tallies};
use crate::random::{InstructionSet, Streams};

/// The most blocks that a thread takes at once. Few enough that all threads finish together, and
/// enough that setting up a worker and merging its tallies cost little.
const BLOCKS_AT_ONCE: usize = 32;

/// How sampling is carried out and watched. None of it changes a result.
#[derive(Clone, Copy)]
pub struct Sampler<'a> {
    /// The instructions for vector lanes.
    pub instructions: InstructionSet,
    /// Stops sampling when raised.
    pub cancel: &'a Cancel,
    /// Hears the number of trials in each finished block.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

impl Default for Sampler<'_> {
    fn default() -> Self {
        static NEVER: Cancel = Cancel::new();
        Self { instructions: InstructionSet::default(), cancel: &NEVER, progress: &|_| {} }
    }
}

impl Sampler<'_> {
    /// Samples `trials` trials into a copy of the `empty` tallies, on the current rayon pool.
    pub fn sample(
        &self,
        kernel: &dyn Kernel,
        streams: &Streams,
        block_size: usize,
        trials: u64,
        empty: &Tallies,
    ) -> Result<Tallies> {
        let size = block_size as u64;
        let blocks = usize::try_from(trials.div_ceil(size))
            .map_err(|_| Error::Failed("too many blocks for this machine".into()))?;
        let block = |index: u64| Block {
            streams,
            index,
            first: index * size,
            trials: size.min(trials - index * size) as usize,
            instructions: self.instructions,
            cancel: self.cancel,
        };
        (0..blocks)
            .into_par_iter()
            .with_max_len(BLOCKS_AT_ONCE.min(blocks / (16 * rayon::current_num_threads())).max(1))
            .try_fold(
                || (kernel.worker(), empty.clone()),
                |(mut worker, mut tallies), index| {
                    let block = block(index as u64);
                    worker(&block, &mut tallies);
                    (self.progress)(block.trials as u64);
                    if self.cancel.is_raised() { Err(Error::Interrupted) } else { Ok((worker, tallies)) }
                },
            )
            .map(|done| done.map(|(_, tallies)| tallies))
            .try_reduce(
                || empty.clone(),
                |mut all, more| {
                    all.merge(&more);
                    Ok(all)
                },
            )
    }
}
