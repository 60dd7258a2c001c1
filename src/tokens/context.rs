//! What the engines share while they work on one block of trials.

use fearless_simd::Simd;

use super::clock::Clocks;
use crate::model::Cancel;
use crate::random::Stream;
use crate::random::lane_stream::LaneStream;

/// A block's two generators, the times of its trials, and the flag that abandons it.
pub struct BlockContext<'a, S: Simd> {
    pub lane_rng: LaneStream<S>,
    pub rng: Stream,
    pub clocks: &'a mut Clocks,
    pub cancel: &'a Cancel,
}
