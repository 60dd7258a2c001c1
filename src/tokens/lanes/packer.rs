//! Storing the chosen lanes of vectors side by side.
//!
//! AVX-512 has an instruction for this. Elsewhere a byte shuffle brings the chosen lanes of each 16-byte *quarter* of
//! a vector to the quarter's front, and the quarters are stored so that each starts where the chosen lanes of the last
//! one end. The shuffle is looked up once for all the vectors with one choice of lanes. That also avoids the bit
//! extraction which AMD's processors before Zen 3 run in microcode.
//!
//! A lane is one or two *pairs* of bytes, so the choice within a quarter is a set of its eight pairs. As an index into
//! the table of shuffles, pairs 0 to 3 have the even bits and pairs 4 to 7 the odd bits.

use fearless_simd::{prelude::*, u8x64};

use crate::random::lanes::{Lanes, has_compress_instruction};

const QUARTER_BYTES: usize = 16;
const PAIRS_PER_VECTOR: usize = 32;

/// For each set of a quarter's pairs, the shuffle that brings those to the front.
static SHUFFLES: [[u8; QUARTER_BYTES]; 256] = {
    let mut shuffles = [[0; QUARTER_BYTES]; 256];
    let mut pair_set = 0;
    while pair_set < 256 {
        shuffles[pair_set] = shuffle_to_front(pair_set);
        pair_set += 1;
    }
    shuffles
};

const fn shuffle_to_front(pair_set: usize) -> [u8; QUARTER_BYTES] {
    let mut shuffle = [0; QUARTER_BYTES];
    let mut chosen_bytes = 0;
    let mut byte = 0;
    while byte < QUARTER_BYTES {
        let pair = byte / 2;
        let bit_of_pair = 2 * (pair % 4) + pair / 4;
        if (pair_set >> bit_of_pair) & 1 == 1 {
            shuffle[chosen_bytes] = byte as u8;
            chosen_bytes += 1;
        }
        byte += 1;
    }
    shuffle
}

/// A choice among lanes of 16 or 32 bits, ready to be applied to several vectors.
pub struct Packer<S: Simd, V: Lanes<S>> {
    chosen: V::Mask,
    /// How many lanes are chosen.
    count: usize,
    /// The shuffles of the four quarters. The compress instruction does not need them.
    shuffle: u8x64<S>,
    /// How many lanes are chosen before each quarter. The compress instruction does not need this either.
    quarter_starts: [usize; 4],
}

impl<S: Simd, V: Lanes<S>> Packer<S, V> {
    #[inline(always)]
    pub fn new(simd: S, chosen: V::Mask) -> Self {
        let zeros = u8x64::splat(simd, 0);
        if has_compress_instruction(simd) {
            let count = chosen.to_bitmask().count_ones() as usize;
            return Self { chosen, count, shuffle: zeros, quarter_starts: [0; 4] };
        }

        // This mask has a bit for each byte of the vector, and so 16 for each quarter.
        let ones_where_chosen = chosen.select((!zeros).bitcast::<V>(), zeros.bitcast());
        let chosen_bytes = ones_where_chosen.to_bytes().simd_eq(u8::MAX).to_bitmask();
        // A pair's first byte stands for it. Pairs 0 to 3 are at the even bits already, and a shift by 7 takes
        // pairs 4 to 7 to the odd bits between them.
        let low_pairs = chosen_bytes & 0x0055_0055_0055_0055;
        let high_pairs = (chosen_bytes >> 7) & 0x00aa_00aa_00aa_00aa;
        let pair_sets = low_pairs | high_pairs;

        let mut shuffles = [[0; QUARTER_BYTES]; 4];
        let mut quarter_starts = [0; 4];
        let mut count = 0;
        for (quarter, shuffle) in shuffles.iter_mut().enumerate() {
            let pair_set = (pair_sets >> (QUARTER_BYTES * quarter)) as u8;
            *shuffle = SHUFFLES[usize::from(pair_set)];
            quarter_starts[quarter] = count;
            count += pair_set.count_ones() as usize * V::LEN / PAIRS_PER_VECTOR;
        }
        Self { chosen, count, shuffle: u8x64::from_slice(simd, shuffles.as_flattened()), quarter_starts }
    }

    /// How many lanes are chosen.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    /// Writes the chosen lanes of `vector` to the start of `cells`. The rest of a vector's length may be overwritten.
    #[inline(always)]
    pub fn store(&self, vector: V, cells: &mut [V::Element]) {
        let cells = &mut cells[..V::LEN];
        if has_compress_instruction(self.shuffle.simd) {
            vector.compress(self.chosen).store_slice(cells);
            return;
        }
        let lanes_per_quarter = V::LEN / 4;
        let shuffled: V = vector.to_bytes().swizzle_dyn_within_blocks(self.shuffle).bitcast();
        for (quarter, start) in shuffled.as_slice().chunks_exact(lanes_per_quarter).zip(self.quarter_starts) {
            cells[start..][..lanes_per_quarter].copy_from_slice(quarter);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fmt::Debug;

    use fearless_simd::{u16x32, u32x16};
    use rand::Rng;

    use super::*;
    use crate::random::lanes::with_instructions;
    use crate::random::{InstructionSet, Streams};

    /// Packs the lanes that have a bit in `chosen`.
    fn assert_packs<S: Simd, V: Lanes<S, Element: From<u16> + PartialEq + Debug>>(simd: S, chosen: u64) {
        let value = |lane: usize| V::Element::from(257 * lane as u16 + 1);
        let expected: Vec<_> = (0..V::LEN).filter(|lane| (chosen >> lane) & 1 == 1).map(value).collect();

        let packer = Packer::<S, V>::new(simd, SimdMask::from_bitmask(simd, chosen));
        let mut cells = vec![0.into(); V::LEN];
        packer.store(V::from_fn(simd, value), &mut cells);
        assert_eq!(cells[..packer.count()], expected);
    }

    #[test]
    fn the_chosen_lanes_come_first_and_in_order() {
        let mut rng = Streams::new(1, "packer").block(0);
        for set in InstructionSet::available() {
            for chosen in (0..2000).map(|_| rng.next_u64()).chain([0, u64::MAX]) {
                with_instructions!(set, simd => {
                    assert_packs::<_, u16x32<_>>(simd, chosen);
                    assert_packs::<_, u32x16<_>>(simd, chosen);
                });
            }
        }
    }
}
