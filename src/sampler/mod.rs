//! Cuts a point's trials into blocks and samples them on all threads.

mod runs;

use std::ops::Range;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rayon::prelude::*;
pub use runs::{BlockRun, Extent, Shard};

use crate::error::{Error, Result};
use crate::model::{Block, Cancel, Kernel, Tallies};
use crate::random::{InstructionSet, Streams};

/// The most blocks that a thread takes at once. Few enough that all threads finish together, and
/// enough that setting up a worker costs little.
const BLOCKS_AT_ONCE: u64 = 32;

/// Runs stop growing when they take this long, which is what an interruption can lose.
const LONG_RUN: Duration = Duration::from_millis(100);

/// How sampling is carried out. None of it changes a result.
#[derive(Clone, Copy)]
pub struct Sampler<'a> {
    /// The instructions for vector lanes.
    pub instructions: InstructionSet,
    /// Stops sampling when raised.
    pub cancel: &'a Cancel,
}

impl Default for Sampler<'_> {
    fn default() -> Self {
        static NEVER: Cancel = Cancel::new();
        Self { instructions: InstructionSet::default(), cancel: &NEVER }
    }
}

/// What fixes the trials of one point.
#[derive(Clone, Copy)]
pub struct SampleRequest<'a> {
    /// Samples the blocks.
    pub kernel: &'a dyn Kernel,
    /// Their random streams.
    pub streams: &'a Streams,
    /// Their sizes.
    pub extent: Extent,
    /// Tallies with the cut and the thresholds, and no trials.
    pub empty: &'a Tallies,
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
        let extent = Extent { trials, block_size: block_size as u64 };
        self.sample_blocks(SampleRequest { kernel, streams, extent, empty }, &[extent.blocks()], &|_, _| {})
    }

    /// Samples some of the blocks, and shows `finished` each run of them as it is done.
    pub fn sample_blocks(
        &self,
        source: SampleRequest<'_>,
        wanted: &[Range<u64>],
        finished: &(dyn Fn(BlockRun, &Tallies) + Sync),
    ) -> Result<Tallies> {
        let count: u64 = wanted.iter().map(|blocks| blocks.end - blocks.start).sum();
        let length = 1 << (count / (16 * rayon::current_num_threads() as u64)).clamp(1, BLOCKS_AT_ONCE).ilog2();
        let all = Mutex::new(source.empty.clone());
        let tasks = wanted.iter().flat_map(|blocks| {
            (blocks.start / length..blocks.end.div_ceil(length))
                .map(move |task| blocks.start.max(task * length)..blocks.end.min((task + 1) * length))
        });
        // Threads take tasks in order, so that finished runs lie together and can be joined.
        let tasks = Mutex::new(tasks);
        (0..count.min(rayon::current_num_threads() as u64) as usize).into_par_iter().with_max_len(1).try_for_each(
            |_| {
                let mut worker = None;
                while let Some(mut blocks) = tasks.lock().ok().and_then(|mut tasks| tasks.next()) {
                    let (worker, mut most) = (worker.get_or_insert_with(|| source.kernel.worker()), 1);
                    while !blocks.is_empty() {
                        let (run, began, mut tallies) =
                            (source.extent.run(&blocks, most), Instant::now(), source.empty.clone());
                        for index in run.first..run.first + run.blocks {
                            let (first, trials) = (
                                index * source.extent.block_size,
                                source.extent.trials_in(&(index..index + 1)) as usize,
                            );
                            worker(
                                &Block {
                                    streams: source.streams,
                                    index,
                                    first,
                                    trials,
                                    instructions: self.instructions,
                                    cancel: self.cancel,
                                },
                                &mut tallies,
                            );
                            if self.cancel.is_raised() {
                                return Err(Error::Interrupted);
                            }
                        }
                        finished(run, &tallies);
                        all.lock().iter_mut().for_each(|all| all.merge(&tallies));
                        blocks.start += run.blocks;
                        most = if began.elapsed() < LONG_RUN { 2 * run.blocks } else { run.blocks };
                    }
                }
                Ok(())
            },
        )?;
        all.into_inner().map_err(|_| Error::failed("a sampling thread panicked"))
    }
}
