//! Runs of blocks: the pieces in which work is shared out and kept.

use std::ops::Range;

use crate::error::InputError;

/// A power of two of whole blocks that starts at a multiple of its length, or else one short last block.
///
/// Any two are therefore nested or disjoint, and no trial can count twice.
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

    /// How many trials some of its blocks have.
    pub fn trials_in(self, blocks: &Range<u64>) -> u64 {
        self.trials.min(blocks.end * self.block_size) - blocks.start * self.block_size
    }

    /// The longest run of at most `most` blocks at the start of some of its blocks.
    pub fn run(self, blocks: &Range<u64>, most: u64) -> BlockRun {
        let whole = blocks.end.min(self.trials / self.block_size).saturating_sub(blocks.start);
        let length = 1 << whole.min(most).max(1).ilog2().min(blocks.start.trailing_zeros());
        BlockRun { first: blocks.start, blocks: length, trials: self.trials_in(&(blocks.start..blocks.start + length)) }
    }

    /// Whether a run is a part of it.
    pub fn contains(self, run: BlockRun) -> bool {
        run.first + run.blocks <= self.blocks().end
            && run.trials == self.trials_in(&(run.first..run.first + run.blocks))
    }
}

/// One of several processes that share a study.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u64,
    count: u64,
}

impl Shard {
    /// The only one.
    pub const ALL: Self = Self { index: 0, count: 1 };

    /// The most that can share a study.
    pub const MOST: u64 = 100_000;

    /// Reads `I/K`.
    pub fn parse(text: &str) -> Result<Self, InputError> {
        let shard = text.split_once('/').and_then(|(index, count)| {
            Some(Self { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
        });
        shard.filter(|shard| shard.index < shard.count && shard.count <= Self::MOST).ok_or_else(|| {
            InputError::setting(
                "shard",
                text,
                format!("a shard is I/K, with I from 0 to K − 1 and K at most {}; write one like 0/4", Self::MOST),
            )
        })
    }

    /// How many share the study.
    pub fn count(self) -> u64 {
        self.count
    }

    /// Whether it is this one's turn.
    pub fn takes(self, turn: u64) -> bool {
        turn % self.count == self.index
    }

    /// Its share of the `wanted` blocks. Runs are dealt in turn, starting from `turn` so that small points spread out too.
    pub fn share(self, extent: Extent, wanted: &[Range<u64>], turn: u64) -> Vec<Range<u64>> {
        if self == Self::ALL {
            return wanted.to_vec();
        }
        let length = 1 << (extent.blocks().end / (16 * self.count)).max(1).ilog2();
        let deal = |blocks: &Range<u64>| {
            let Range { start, end } = *blocks;
            let ours = (start / length..end.div_ceil(length)).filter(move |run| self.takes(run + turn));
            ours.map(move |run| start.max(run * length)..end.min((run + 1) * length))
        };
        wanted.iter().flat_map(deal).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_cover_every_trial_once_in_aligned_runs() {
        for (trials, count) in [(1, 1), (95, 3), (1000, 16), (100_003, 7)] {
            let extent = Extent { trials, block_size: 10 };
            let mut runs = Vec::new();
            for mut blocks in (0..count).flat_map(|index| Shard { index, count }.share(extent, &[extent.blocks()], 5)) {
                while !blocks.is_empty() {
                    let run = extent.run(&blocks, 32);
                    assert!(
                        run.blocks.is_power_of_two() && run.first.is_multiple_of(run.blocks) && extent.contains(run)
                    );
                    assert!(run.trials == 10 * run.blocks || run.blocks == 1);
                    blocks.start += run.blocks;
                    runs.push(run);
                }
            }
            runs.sort_unstable();
            assert!(runs.windows(2).all(|pair| pair[0].first + pair[0].blocks == pair[1].first));
            assert_eq!(runs.iter().map(|run| run.trials).sum::<u64>(), trials);
        }
    }
}
