//! Runs of blocks: the pieces in which work is shared out and kept.

use std::ops::Range;

/// Consecutive full blocks, whose count is a power of two and divides the index of the first. The last block of a
/// point, if it is short, is a run of its own.
///
/// Any two runs are therefore nested or disjoint, and no trial can count twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BlockRun {
    /// The index of its first block.
    pub first: u64,
    /// How many blocks it has.
    pub blocks: u64,
    /// How many trials it has.
    pub trials: u64,
}

/// A trial count, cut into blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// All trials.
    pub trials: u64,
    /// The trials in each block but perhaps the last.
    pub block_size: u64,
}

impl Extent {
    /// The indices of its blocks.
    pub fn blocks(self) -> Range<u64> {
        0..self.trials.div_ceil(self.block_size)
    }

    /// The number of trials in a range of its blocks.
    pub fn trials_in(self, blocks: &Range<u64>) -> u64 {
        self.trials.min(blocks.end * self.block_size) - blocks.start * self.block_size
    }

    /// The longest run at the start of `blocks` that has at most `max_blocks`.
    pub fn first_run(self, blocks: &Range<u64>, max_blocks: u64) -> BlockRun {
        let first = blocks.start;
        let full_blocks = blocks.end.min(self.trials / self.block_size).saturating_sub(first);
        let available = full_blocks.min(max_blocks).max(1);
        // The length must be a power of two that divides `first`.
        let length = 1 << available.ilog2().min(first.trailing_zeros());
        BlockRun { first, blocks: length, trials: self.trials_in(&(first..first + length)) }
    }

    /// Whether all the trials of a run are among these. A run that was stored for another trial count may not be.
    pub fn contains(self, run: BlockRun) -> bool {
        run.first + run.blocks <= self.blocks().end
            && run.trials == self.trials_in(&(run.first..run.first + run.blocks))
    }
}

/// Cuts some `blocks` at the multiples of `length`.
pub(super) fn aligned_pieces(blocks: &Range<u64>, length: u64) -> impl Iterator<Item = Range<u64>> + use<> {
    let Range { start, end } = *blocks;
    (start / length..end.div_ceil(length)).map(move |piece| start.max(piece * length)..end.min((piece + 1) * length))
}
