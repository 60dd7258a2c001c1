//! Storing the chosen lanes of vectors side by side.
//!
//! AVX-512 has an instruction for it. Elsewhere a table gives the shuffle for each quarter of a vector. That is looked up
//! once for all the vectors with one choice, and avoids the bit extraction that AMD's processors before Zen 3 run in microcode.

use fearless_simd::{prelude::*, u8x64};

use crate::random::lanes::{Lanes, compresses};

/// The bytes in a quarter of a vector.
const QUARTER: usize = 16;

/// For each choice among a quarter's eight pairs of bytes, the shuffle that brings those to the front.
/// Pairs 0 to 3 have the even bits of the index, and the others the odd ones.
static SHUFFLES: [[u8; QUARTER]; 256] = {
    let (mut shuffles, mut index) = ([[0; QUARTER]; 256], 0);
    while index < 256 {
        let (mut byte, mut taken) = (0, 0);
        while byte < QUARTER {
            if index >> ((byte & 6) + byte / 8) & 1 == 1 {
                shuffles[index][taken] = byte as u8;
                taken += 1;
            }
            byte += 1;
        }
        index += 1;
    }
    shuffles
};

/// A choice among lanes of 16 or 32 bits.
pub struct Packer<S: Simd, V: Lanes<S>> {
    chosen: V::Mask,
    shuffle: u8x64<S>,
    /// Where each quarter's lanes go.
    starts: [usize; 4],
    /// How many are chosen.
    pub count: usize,
}

impl<S: Simd, V: Lanes<S>> Packer<S, V> {
    #[inline(always)]
    pub fn new(simd: S, chosen: V::Mask) -> Self {
        let none = u8x64::splat(simd, 0);
        let mut packer = Self { chosen, shuffle: none, starts: [0; 4], count: 0 };
        if compresses(simd) {
            packer.count = chosen.to_bitmask().count_ones() as usize;
            return packer;
        }
        let bytes = chosen.select((!none).bitcast::<V>(), none.bitcast()).to_bytes().simd_eq(u8::MAX).to_bitmask();
        let indices = bytes & 0x0055_0055_0055_0055 | bytes >> 7 & 0x00aa_00aa_00aa_00aa;
        let mut shuffle = [[0; QUARTER]; 4];
        for (quarter, shuffle) in shuffle.iter_mut().enumerate() {
            let index = (indices >> (QUARTER * quarter)) as u8;
            (*shuffle, packer.starts[quarter]) = (SHUFFLES[usize::from(index)], packer.count);
            packer.count += index.count_ones() as usize * V::LEN / 32;
        }
        Self { shuffle: u8x64::from_slice(simd, shuffle.as_flattened()), ..packer }
    }

    /// Writes the chosen `lanes` to the start of `cells`, and anything to the rest of a vector's length.
    #[inline(always)]
    pub fn store(&self, lanes: V, cells: &mut [V::Element]) {
        let (cells, length) = (&mut cells[..V::LEN], V::LEN / 4);
        if compresses(self.shuffle.simd) {
            return lanes.compress(self.chosen).store_slice(cells);
        }
        let packed: V = lanes.to_bytes().swizzle_dyn_within_blocks(self.shuffle).bitcast();
        for (quarter, start) in packed.as_slice().chunks_exact(length).zip(self.starts) {
            cells[start..][..length].copy_from_slice(quarter);
        }
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{u16x32, u32x16};
    use rand::Rng;

    use super::*;
    use crate::random::lanes::with_instructions;
    use crate::random::{InstructionSet, Streams};

    fn check<S: Simd, V: Lanes<S, Element: From<u16> + PartialEq + std::fmt::Debug>>(simd: S, bits: u64) {
        let (value, mut cells) = (|lane: usize| V::Element::from(257 * lane as u16 + 1), vec![0.into(); V::LEN]);
        let packer = Packer::<S, V>::new(simd, SimdMask::from_bitmask(simd, bits));
        packer.store(V::from_fn(simd, value), &mut cells);
        assert_eq!(cells[..packer.count], Vec::from_iter((0..V::LEN).filter(|lane| bits >> lane & 1 == 1).map(value)));
    }

    #[test]
    fn the_chosen_lanes_come_first_and_in_order() {
        let mut rng = Streams::new(1, "packer").block(0);
        for set in InstructionSet::available() {
            for bits in (0..2000).map(|_| rng.next_u64()).chain([0, u64::MAX]) {
                with_instructions!(set, simd => (check::<_, u16x32<_>>(simd, bits), check::<_, u32x16<_>>(simd, bits)));
            }
        }
    }
}
