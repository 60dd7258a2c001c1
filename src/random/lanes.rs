//! Random bits for vector lanes, and the choice of the instructions that carry them.
//!
//! A logical vector is always 512 bits wide. Narrower hardware works through it in pieces, so the
//! instruction set changes the speed and nothing else.

use fearless_simd::{Level, prelude::*, u8x64, u64x8};

/// How many xoshiro streams run side by side to fill a vector.
pub const STREAMS: usize = 8;

/// A 512-bit vector of whole numbers, of any lane width.
pub trait Lanes<S: Simd>: SimdInt<S, ByteVector = u8x64<S>> {}
impl<S: Simd, V: SimdInt<S, ByteVector = u8x64<S>>> Lanes<S> for V {}

/// Whether one instruction packs the chosen lanes of a vector.
#[inline(always)]
pub fn compresses<S: Simd>(simd: S) -> bool {
    match simd.level() {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512(_) => true,
        _ => false,
    }
}

/// Eight xoshiro256++ generators in step.
#[derive(Clone, Copy)]
pub struct LaneStream<S: Simd> {
    pub simd: S,
    state: [u64x8<S>; 4],
}

#[inline(always)]
fn rotate<S: Simd>(x: u64x8<S>, by: u32) -> u64x8<S> {
    x << by | x >> (64 - by)
}

impl<S: Simd> LaneStream<S> {
    #[inline(always)]
    pub fn new(simd: S, states: [[u64; 4]; STREAMS]) -> Self {
        let word = |i: usize| states.map(|state| state[i]).simd_into(simd);
        Self { simd, state: [word(0), word(1), word(2), word(3)] }
    }

    /// 512 fair bits.
    #[inline(always)]
    pub fn bits<V: Lanes<S>>(&mut self) -> V {
        let [a, b, c, d] = self.state;
        self.state = [a ^ b ^ d, a ^ b ^ c, a ^ c ^ b << 17, rotate(b ^ d, 45)];
        (rotate(a + d, 23) + a).bitcast()
    }
}

/// Random words for scalar code, made a vector at a time, which is several times cheaper than one by one.
#[derive(Default)]
pub struct Words {
    words: Vec<u64>,
    taken: usize,
}

impl Words {
    /// Forgets the words that are left, so that one block cannot affect the next.
    pub fn clear(&mut self) {
        self.words.clear();
        self.taken = 0;
    }

    /// The next `count` words.
    #[inline(always)]
    pub fn take<S: Simd>(&mut self, rng: &mut LaneStream<S>, count: usize) -> &[u64] {
        if self.taken + count > self.words.len() {
            self.words.resize(count.max(512).next_multiple_of(STREAMS), 0);
            let mut own = *rng;
            for words in self.words.as_chunks_mut().0 {
                *words = own.bits::<u64x8<S>>().to_array();
            }
            (*rng, self.taken) = (own, 0);
        }
        self.taken += count;
        &self.words[self.taken - count..self.taken]
    }
}

/// Evaluates an expression with `simd` bound to the token of an [`InstructionSet`], compiled once for each set.
macro_rules! with_instructions {
    ($set:expr, $simd:ident => $body:expr) => {{
        use fearless_simd::Simd;
        match $set.level {
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx512($simd) => $simd.vectorize(#[inline(always)] || $body),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx2($simd) => $simd.vectorize(#[inline(always)] || $body),
            #[cfg(target_arch = "x86_64")]
            level => {
                let $simd = level.as_sse2().expect("every x86-64 processor has SSE2");
                $simd.vectorize(#[inline(always)] || $body)
            }
            #[cfg(not(target_arch = "x86_64"))]
            level => fearless_simd::dispatch!(level, $simd => $body),
        }
    }};
}
pub(crate) use with_instructions;

/// A set of vector instructions that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet {
    name: &'static str,
    pub(crate) level: Level,
}

impl InstructionSet {
    /// Every set that this processor has, the fastest first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(target_arch = "x86_64")]
        let levels = [
            ("avx512", best.as_avx512().map(Level::Avx512)),
            ("avx2", best.as_avx2().map(Level::Avx2)),
            ("baseline", Some(Level::baseline())),
        ];
        #[cfg(not(target_arch = "x86_64"))]
        let levels = [("baseline", Some(best))];
        levels.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? })).collect()
    }

    /// The name that `--simd` knows it by.
    pub fn name(self) -> &'static str {
        self.name
    }
}

impl Default for InstructionSet {
    fn default() -> Self {
        Self::available()[0]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Streams;
    use crate::random::stream::stream;
    use rand::Rng;

    #[test]
    fn each_lane_is_the_scalar_generator_on_every_instruction_set() {
        let states = Streams::new(1, "lanes").lanes(0);
        for set in InstructionSet::available() {
            let mut scalars = states.map(stream);
            with_instructions!(set, simd => {
                let mut lanes = LaneStream::new(simd, states);
                for _ in 0..100 {
                    assert_eq!(*lanes.bits::<u64x8<_>>(), scalars.each_mut().map(Rng::next_u64), "{}", set.name);
                }
            });
        }
    }
}
