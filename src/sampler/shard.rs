//! Sharing the blocks of a study among several processes.

use std::ops::Range;

use super::runs::{Extent, aligned_pieces};
use crate::error::InputError;

/// A point's blocks are cut so that each shard gets at least about this many pieces, which evens out their work.
const PIECES_PER_SHARD: u64 = 16;

/// One of several processes that share a study.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u64,
    count: u64,
}

impl Shard {
    /// The shard of a process that does all the work.
    pub const ALL: Self = Self { index: 0, count: 1 };

    /// The most shards that can share a study.
    pub const MAX_COUNT: u64 = 100_000;

    /// The shard with this `index`, from 0, among `count`. There is none if either is out of range.
    pub fn new(index: u64, count: u64) -> Option<Self> {
        (index < count && count <= Self::MAX_COUNT).then_some(Self { index, count })
    }

    /// Reads `I/K`.
    pub fn parse(text: &str) -> Result<Self, InputError> {
        let read = || {
            let (index, count) = text.split_once('/')?;
            Self::new(index.trim().parse().ok()?, count.trim().parse().ok()?)
        };
        read().ok_or_else(|| {
            let max = Self::MAX_COUNT;
            let problem = format!("a shard is I/K, with I from 0 to K − 1 and K at most {max}; write one like 0/4");
            InputError::setting("shard", text, problem)
        })
    }

    /// How many shards share the study.
    pub fn count(self) -> u64 {
        self.count
    }

    /// Work is dealt to the shards in turn. This says whether the piece with the number `turn` falls to this one.
    pub(crate) fn takes(self, turn: u64) -> bool {
        turn % self.count == self.index
    }

    /// This shard's share of the `wanted` blocks of a point.
    ///
    /// The dealing starts at `first_turn`, which differs from point to point, so that small points spread out too.
    pub(crate) fn share(self, extent: Extent, wanted: &[Range<u64>], first_turn: u64) -> Vec<Range<u64>> {
        if self == Self::ALL {
            return wanted.to_vec();
        }
        let length = 1 << (extent.blocks().end / (PIECES_PER_SHARD * self.count)).max(1).ilog2();
        let pieces = wanted.iter().flat_map(|blocks| aligned_pieces(blocks, length));
        pieces.filter(|piece| self.takes(first_turn + piece.start / length)).collect()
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
                    let run = extent.first_run(&blocks, 32);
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
