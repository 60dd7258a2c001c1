//! Random bits, made a vector at a time.

use fearless_simd::{prelude::*, u64x8};

use super::lanes::Lanes;
use super::stream::{STREAMS_PER_VECTOR, StreamState};

/// Eight xoshiro256++ generators that run in step, one in each 64-bit lane.
#[derive(Clone, Copy)]
pub struct LaneStream<S: Simd> {
    pub simd: S,
    /// Vector i holds word i of each generator's state.
    state: [u64x8<S>; 4],
}

impl<S: Simd> LaneStream<S> {
    #[inline(always)]
    pub fn new(simd: S, states: [StreamState; STREAMS_PER_VECTOR]) -> Self {
        let word = |index: usize| states.map(|state| state[index]).simd_into(simd);
        Self { simd, state: [word(0), word(1), word(2), word(3)] }
    }

    /// 512 fair bits.
    #[inline(always)]
    pub fn bits<V: Lanes<S>>(&mut self) -> V {
        // This is one step of xoshiro256++, with each new word written in terms of the old ones.
        let [s0, s1, s2, s3] = self.state;
        self.state = [s0 ^ s1 ^ s3, s0 ^ s1 ^ s2, s0 ^ s2 ^ (s1 << 17), rotate_left(s1 ^ s3, 45)];
        (rotate_left(s0 + s3, 23) + s0).bitcast()
    }
}

#[inline(always)]
fn rotate_left<S: Simd>(words: u64x8<S>, bits: u32) -> u64x8<S> {
    (words << bits) | (words >> (64 - bits))
}

/// Random words for scalar code. They are made a vector at a time, which is several times cheaper than one by one.
#[derive(Default)]
pub struct WordBuffer {
    words: Vec<u64>,
    /// How many of the words have been handed out.
    taken: usize,
}

impl WordBuffer {
    /// The buffer is refilled with at least this many words.
    const MIN_REFILL: usize = 512;

    /// Forgets the words that are left, so that one block of trials cannot affect the next.
    pub fn clear(&mut self) {
        self.words.clear();
        self.taken = 0;
    }

    /// The next `count` words. If fewer are left, those are discarded.
    #[inline(always)]
    pub fn take<S: Simd>(&mut self, rng: &mut LaneStream<S>, count: usize) -> &[u64] {
        if self.taken + count > self.words.len() {
            self.refill(rng, count);
        }
        self.taken += count;
        &self.words[self.taken - count..self.taken]
    }

    /// Replaces all the words by at least `count` new ones.
    #[inline(always)]
    fn refill<S: Simd>(&mut self, rng: &mut LaneStream<S>, count: usize) {
        self.words.resize(count.max(Self::MIN_REFILL).next_multiple_of(STREAMS_PER_VECTOR), 0);
        // A local copy of the generator can stay in registers.
        let mut local_rng = *rng;
        let (vectors, _) = self.words.as_chunks_mut();
        for vector in vectors {
            *vector = local_rng.bits::<u64x8<S>>().to_array();
        }
        *rng = local_rng;
        self.taken = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::lanes::with_instructions;
    use crate::random::stream::stream_from_state;
    use crate::random::{InstructionSet, Streams};
    use rand::Rng;

    #[test]
    fn each_lane_is_the_scalar_generator_on_every_instruction_set() {
        let states = Streams::new(1, "lanes").lane_states(0);
        for set in InstructionSet::available() {
            let mut scalars = states.map(stream_from_state);
            with_instructions!(set, simd => {
                let mut lanes = LaneStream::new(simd, states);
                for _ in 0..100 {
                    let expected = scalars.each_mut().map(Rng::next_u64);
                    assert_eq!(*lanes.bits::<u64x8<_>>(), expected, "{}", set.name());
                }
            });
        }
    }
}
